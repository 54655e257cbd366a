//! The signatures of functions. A change waits for the commit, and takes returns and callers along.

use Side::{Arguments, Results};
use ir::edit::{self, Caller, Port, Side};
use ir::ops::RegionType;
use ir::{Attr, Dict, Module, Op, Point, Type, Value, name};
use rustc_hash::FxHashMap;

use super::Builtin;
use crate::rules::engine::{Engine, Eval, Stop};
use crate::rules::val::Val;

const NO_BODY: Stop = Stop::Undefined("a function has no body");

pub(super) fn all() -> Vec<Builtin> {
    let reading = [
        Builtin::new("Func.argument_types -> [Type]", "What it takes.", |e, a| types(e, a, Arguments)),
        Builtin::new("Func.result_types -> [Type]", "What it gives.", |e, a| types(e, a, Results)),
        Builtin::new("Func.argument_attrs(at: int) -> Attr", "The attributes of one argument.", |e, a| {
            attrs(e, a, Arguments)
        }),
        Builtin::new("Func.result_attrs(at: int) -> Attr", "Those of one result.", |e, a| attrs(e, a, Results)),
        Builtin::new("Func.has_body() -> bool", "Whether it is more than a declaration.", |e, a| {
            Ok(edit::entry_block(e.module, e.op(&a[0])?).is_some().into())
        }),
        Builtin::new("Func.returns -> [Op]", "The terminators that leave it.", |e, a| {
            Ok(Val::list(edit::returns(e.module, e.op(&a[0])?)))
        }),
        Builtin::new(
            "Func.callers -> [Op]",
            "Its references, if each is an op that calls it and no other function. Only then can its signature change.",
            |e, a| Ok(Val::list(callers(e, e.op(&a[0])?)?.into_iter().map(|caller| caller.op))),
        ),
    ];
    let changing = [
        Builtin::new(
            "Func.add_argument(type: Type, attrs: Attr, pass: Fn) -> Value",
            "Appends an argument, and gives it. Each caller passes `pass(call)`.",
            add_argument,
        ),
        Builtin::new(
            "Func.add_result(attrs: Attr, give: Fn) -> [Value]",
            "Appends a result, for which each return gives `give(return)`. Gives the new result of each caller.",
            add_result,
        ),
        Builtin::new(
            "Func.drop_arguments(positions: [int])",
            "Removes those of these that are unused by then.",
            |e, a| drop_ports(e, a, Arguments),
        ),
        Builtin::new(
            "Func.drop_results(positions: [int])",
            "Removes those of these that no caller uses by then.",
            |e, a| drop_ports(e, a, Results),
        ),
        Builtin::new(
            "Func.retype_argument(at: int, type: Type, pass: Fn, receive: Fn)",
            "Callers pass `pass(operand)`, and in the body `receive(old, new)` stands for the old argument.",
            |e, a| retype_port(e, e.op(&a[0])?, Arguments, &a[1], Some(e.ty(&a[2])?), [&a[3], &a[4]]),
        ),
        Builtin::new(
            "Func.retype_result(at: int, give: Fn, receive: Fn)",
            "Returns give `give(value)`, and after each call `receive(old, new)` stands for the old result.",
            |e, a| retype_port(e, e.op(&a[0])?, Results, &a[1], None, [&a[2], &a[3]]),
        ),
        Builtin::new(
            "Func.set_argument_attrs(at: int, attrs: Attr)",
            "Replaces the attributes of one argument.",
            |e, a| set_attrs(e, a, Arguments),
        ),
        Builtin::new("Func.set_result_attrs(at: int, attrs: Attr)", "Replaces those of one result.", |e, a| {
            set_attrs(e, a, Results)
        }),
        Builtin::new(
            "Func.set_body(arguments: [any], body: Fn)",
            "Replaces the body, and the signature by that of the new one. Callers are the rule's to mend.",
            set_body,
        ),
    ];
    reading.into_iter().chain(changing.map(Builtin::builds)).map(Builtin::not_equality).collect()
}

fn signature(module: &Module, function: Op, side: Side) -> Eval<&'static [Type]> {
    let (inputs, results) = edit::signature(module, function).ok_or(Stop::Undefined("an op is not a function"))?;
    Ok(if side == Arguments { inputs } else { results })
}

fn types(engine: &Engine<'_>, arguments: &[Val], side: Side) -> Eval {
    Ok(Val::list(signature(engine.module, engine.op(&arguments[0])?, side)?.iter().copied()))
}

fn attrs(engine: &Engine<'_>, arguments: &[Val], side: Side) -> Eval {
    let function = engine.op(&arguments[0])?;
    let position = engine.position(&arguments[1], signature(engine.module, function, side)?.len())?;
    Ok(edit::port_attrs(engine.module, function, side, position).into())
}

fn dictionary(attrs: &Val) -> Eval<Dict> {
    match attrs {
        Val::Attr(Attr::Dict(attrs)) => Ok(attrs.clone()),
        Val::None => Ok(Dict::EMPTY),
        other => Err(Stop::expected("a dictionary", other)),
    }
}

/// A caller's arguments are its one run of operands.
pub(super) fn callers(engine: &Engine<'_>, function: Op) -> Eval<Vec<Caller>> {
    let module = &*engine.module;
    let (inputs, results) = (signature(module, function, Arguments)?, signature(module, function, Results)?);
    let as_caller = |op: Op| {
        let schema = engine.library.schema(module.name(op));
        let group = schema.operands().iter().position(|group| group.variadic)?;
        let run = schema.operand_range(module.operands(op).len(), group)?;
        let mentions =
            module.referenced_symbols(op).into_iter().filter(|&name| Some(name) == module.symbol_name(function));
        let is_plain = engine.callees(op) == [Some(function)] && mentions.count() == 1;
        (is_plain && run.len() == inputs.len() && module.results(op).len() == results.len())
            .then_some(Caller { op, first: run.start })
    };
    let callers: Option<_> = edit::symbol_users(module, function).into_iter().map(as_caller).collect();
    callers.ok_or(Stop::Undefined("a function has a reference that is not a plain call"))
}

/// The ops that supply the values of one side: callers for arguments, and returns for results.
fn suppliers(engine: &Engine<'_>, function: Op, side: Side) -> Eval<Vec<Caller>> {
    let callers = callers(engine, function)?;
    let returns = || edit::returns(engine.module, function).into_iter().map(|op| Caller { op, first: 0 }).collect();
    Ok(if side == Arguments { callers } else { returns() })
}

/// The values that stand for one argument in the body, or for one result in each caller.
fn receivers(module: &Module, function: Op, callers: &[Caller], side: Side, position: usize) -> Vec<Value> {
    match side {
        Arguments => Vec::from_iter(
            edit::entry_block(module, function).and_then(|entry| module.arguments(entry).get(position).copied()),
        ),
        Results => callers.iter().filter_map(|caller| module.results(caller.op).nth(position)).collect(),
    }
}

/// What each supplier gives for a new port, as a held value, and the port's type.
struct Supply {
    held: FxHashMap<Op, Op>,
    ty: Type,
}

impl Supply {
    /// Calls `give` before each supplier, on what `subject` picks from it.
    fn build(
        engine: &mut Engine<'_>,
        suppliers: &[Caller],
        mut ty: Option<Type>,
        give: &Val,
        subject: impl Fn(&Module, Caller) -> Val,
    ) -> Eval<Supply> {
        let mut held = FxHashMap::default();
        for &supplier in suppliers {
            let subject = [subject(engine.module, supplier)];
            let value = engine.at(Point::Before(supplier.op), |engine| engine.call(give, &subject))?;
            let value = engine.value(&value)?;
            let (found, wanted) = (engine.module.ty(value), *ty.get_or_insert(engine.module.ty(value)));
            if !found.refines(wanted) {
                return Err(Stop::mistake(format!("gives {found} in place of {wanted}")));
            }
            held.insert(supplier.op, engine.hold(&[value])?);
        }
        Ok(Supply { held, ty: ty.ok_or(NO_BODY)? })
    }
}

/// Defers a change to the ports of one side. Callers are found afresh, as the plan may have replaced some.
fn change_ports(
    engine: &mut Engine<'_>,
    function: Op,
    side: Side,
    held: FxHashMap<Op, Op>,
    change: impl FnOnce(&mut Engine<'_>, &[Caller], &mut Vec<Port>) + 'static,
) -> Eval<()> {
    callers(engine, function)?.iter().try_for_each(|caller| engine.ensure_undirected(caller.op))?;
    engine.defer_on(function, move |engine| {
        let (Ok(callers), Some(mut ports)) = (callers(engine, function), edit::ports(engine.module, function, side))
        else {
            return;
        };
        change(engine, &callers, &mut ports);
        let module = &*engine.module;
        let supplied = suppliers(engine, function, side).unwrap_or_default();
        let sources = supplied.iter().flat_map(|supplier| module.operands(supplier.op));
        let suspects = sources.filter_map(|&value| module.definition(value)).collect();
        let supply = |module: &Module, op| held.get(&op).map(|&holder| module.operands(holder)[0]);
        edit::set_ports(engine.module, function, &callers, side, &ports, supply);
        engine.sweep(suspects);
        // Those that it calls may have lost a use of a result.
        let callees: Vec<Op> = engine.module.walk(function).flat_map(|op| engine.callees(op)).flatten().collect();
        callees.into_iter().for_each(|callee| engine.module.note_change(callee));
    })
}

fn add_argument(engine: &mut Engine<'_>, arguments: &[Val]) -> Eval {
    let (function, ty, attrs) = (engine.op(&arguments[0])?, engine.ty(&arguments[1])?, dictionary(&arguments[2])?);
    let callers = callers(engine, function)?;
    let supply = Supply::build(engine, &callers, Some(ty), &arguments[3], |_, caller| caller.op.into())?;
    change_ports(engine, function, Arguments, supply.held, move |_, _, ports| {
        ports.push(Port { origin: None, ty, attrs })
    })?;
    let last =
        move |engine: &Engine<'_>| engine.module.arguments(edit::entry_block(engine.module, function)?).last().copied();
    Ok(engine.promise(ty, last)?.into())
}

fn add_result(engine: &mut Engine<'_>, arguments: &[Val]) -> Eval {
    let (function, attrs) = (engine.op(&arguments[0])?, dictionary(&arguments[1])?);
    let returns = suppliers(engine, function, Results)?;
    let Supply { held, ty } = Supply::build(engine, &returns, None, &arguments[2], |_, exit| exit.op.into())?;
    change_ports(engine, function, Results, held, move |_, _, ports| ports.push(Port { origin: None, ty, attrs }))?;
    let callers = callers(engine, function)?.into_iter();
    let results =
        callers.map(|Caller { op, .. }| engine.promise(ty, move |engine| engine.module.results(op).next_back()));
    Ok(Val::list(results.collect::<Eval<Vec<_>>>()?))
}

fn drop_ports(engine: &mut Engine<'_>, arguments: &[Val], side: Side) -> Eval {
    let function = engine.op(&arguments[0])?;
    let mut dropped = vec![false; signature(engine.module, function, side)?.len()];
    for position in engine.list(&arguments[1])?.iter() {
        let position = engine.position(position, dropped.len())?;
        dropped[position] = true;
    }
    callers(engine, function)?;
    if dropped.contains(&true) {
        change_ports(engine, function, side, FxHashMap::default(), move |engine, callers, ports| {
            let dropped = |position: &usize| dropped.get(*position) == Some(&true);
            let values = |module: &Module, position| receivers(module, function, callers, side, position);
            let doomed = (0..ports.len()).filter(dropped).flat_map(|position| values(engine.module, position));
            sweep_users(engine, &doomed.collect::<Vec<_>>());
            let is_unused =
                |position| values(engine.module, position).iter().all(|&value| engine.module.use_count(value) == 0);
            ports.retain(|port| !port.origin.filter(dropped).is_some_and(is_unused));
        })?;
    }
    Ok(Val::None)
}

/// Erases the ops that depend on `values` and that the plan has left without a purpose.
fn sweep_users(engine: &mut Engine<'_>, values: &[Value]) {
    let module = &*engine.module;
    let mut dependents: indexmap::IndexSet<Op> = values.iter().flat_map(|&value| module.users(value)).collect();
    let mut explored = 0;
    while let Some(&op) = dependents.get_index(explored) {
        dependents.extend(module.results(op).flat_map(|result| module.users(result)));
        explored += 1;
    }
    engine.sweep(dependents.into_iter().filter(|&op| module.block(op).is_some()).collect());
}

fn retype_port(
    engine: &mut Engine<'_>,
    function: Op,
    side: Side,
    position: &Val,
    ty: Option<Type>,
    [give, receive]: [&Val; 2],
) -> Eval {
    let position = engine.position(position, signature(engine.module, function, side)?.len())?;
    let (callers, suppliers) = (callers(engine, function)?, suppliers(engine, function, side)?);
    let operand = |module: &Module, Caller { op, first }| module.operands(op)[first + position].into();
    let Supply { held, ty } = Supply::build(engine, &suppliers, ty, give, operand)?;
    let is_directed = edit::port_attrs(engine.module, function, side, position)
        .iter()
        .any(|(name, value)| dialects::bundled().directive(name, value).is_some());
    if is_directed && ty.shape() != signature(engine.module, function, side)?[position].shape() {
        return Err(Stop::Undefined("an attribute would no longer be true"));
    }
    let mut promised = Vec::new();
    for old in receivers(engine.module, function, &callers, side, position) {
        let (new, call) = (engine.placeholder(ty)?, engine.module.definition(old));
        let next = match call {
            Some(call) => engine.module.next(call),
            None => edit::entry_block(engine.module, function).and_then(|entry| engine.module.first_op(entry)),
        };
        let users = |module: &Module| module.users(old).filter(|&user| module.block(user).is_some()).count();
        let users_before = users(engine.module);
        let stand_in =
            engine.at(Point::Before(next.ok_or(NO_BODY)?), |e| e.call(receive, &[old.into(), new.into()]))?;
        let stand_in = if let Val::None = stand_in { new } else { engine.value(&stand_in)? };
        if stand_in == old || users(engine.module) > users_before {
            return Err(Stop::mistake("goes on using a value that it retypes, where only the new one will be left"));
        }
        super::editing::replace_uses(engine, old, stand_in)?;
        promised.push((new, call));
    }
    change_ports(engine, function, side, held, move |_, _, ports| {
        ports.get_mut(position).into_iter().for_each(|port| (port.origin, port.ty) = (None, ty));
    })?;
    engine.defer_on(function, move |engine| {
        for (new, call) in promised {
            let callers = Vec::from_iter(call.map(|op| Caller { op, first: 0 }));
            for real in receivers(engine.module, function, &callers, side, position) {
                engine.module.replace_all_uses(new, real);
            }
        }
    })?;
    Ok(Val::None)
}

fn set_attrs(engine: &mut Engine<'_>, arguments: &[Val], side: Side) -> Eval {
    let (function, attrs) = (engine.op(&arguments[0])?, dictionary(&arguments[2])?);
    // An earlier edit may add the port.
    let position = engine.position(&arguments[1], usize::MAX)?;
    if engine.has_edits() || edit::port_attrs(engine.module, function, side, position) != attrs {
        engine.defer_on(function, move |engine| {
            let mut ports = edit::ports(engine.module, function, side).unwrap_or_default();
            ports.get_mut(position).into_iter().for_each(|port| port.attrs = attrs.clone());
            edit::describe_ports(engine.module, function, side, &ports);
        })?;
    }
    Ok(Val::None)
}

fn set_body(engine: &mut Engine<'_>, arguments: &[Val]) -> Eval {
    let function = engine.op(&arguments[0])?;
    let (old, types) = (engine.region(&arguments[0])?, engine.types(&arguments[1])?);
    signature(engine.module, function, Arguments)?;
    let terminator = edit::returns(engine.module, function).first().map(|&exit| engine.module.name(exit));
    let body = engine.build_region(&arguments[2], &types, terminator.or(Some(name!("func.return"))))?;
    if !engine.module.captures(body).is_empty() {
        return Err(Stop::mistake("gives a function a body that uses values from outside"));
    }
    engine.defer_on(function, move |engine| {
        let module = &mut *engine.module;
        let ops: Vec<Op> =
            module.take_blocks(old).into_iter().flat_map(|block| module.ops(block).collect::<Vec<_>>()).collect();
        ops.into_iter().for_each(|op| module.erase(op));
        module.move_blocks(body, old);
        let RegionType { arguments, yields } = RegionType::of(module, old);
        for (side, types) in [(Arguments, arguments), (Results, yields)] {
            let port =
                |(position, ty)| Port { origin: None, ty, attrs: edit::port_attrs(module, function, side, position) };
            let ports: Vec<Port> = types.into_iter().enumerate().map(port).collect();
            edit::describe_ports(module, function, side, &ports);
        }
        engine.forget_functions();
    })?;
    Ok(Val::None)
}
