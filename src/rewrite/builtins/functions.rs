//! The signatures of functions. A change waits for the commit, and takes returns and callers along.

use Side::{Arguments, Results};
use ir::edit::{self, Caller, Port, Side};
use ir::ops::{Purpose, RegionType};
use ir::{Attr, Dict, Module, Op, Point, Type, Value};
use rustc_hash::FxHashMap;

use super::Run;
use crate::lang::builtins::Functions;
use crate::rewrite::transaction::Editor;
use crate::rewrite::{Coerce, Eval, Evaluator, Stop, Val};

const NO_BODY: Stop = Stop::Undefined("a function has no body");

pub(super) fn run(builtin: Functions) -> Run {
    match builtin {
        Functions::ArgumentTypes => |e, a| types(e, a, Arguments),
        Functions::ResultTypes => |e, a| types(e, a, Results),
        Functions::ArgumentAttrs => |e, a| attrs(e, a, Arguments),
        Functions::ResultAttrs => |e, a| attrs(e, a, Results),
        Functions::HasBody => |e, a| Ok(edit::entry_block(e.module(), e.op(&a[0])?).is_some().into()),
        Functions::Returns => |e, a| Ok(Val::list(edit::returns(e.module(), e.op(&a[0])?))),
        Functions::Callers => {
            |e, a| Ok(Val::list(callers(e.module(), e.op(&a[0])?)?.into_iter().map(|caller| caller.op)))
        }
        Functions::AddArgument => add_argument,
        Functions::AddResult => add_result,
        Functions::DropArguments => |e, a| drop_ports(e, a, Arguments),
        Functions::DropResults => |e, a| drop_ports(e, a, Results),
        Functions::RetypeArgument => {
            |e, a| retype_port(e, e.op(&a[0])?, Arguments, &a[1], Some(e.ty(&a[2])?), [&a[3], &a[4]])
        }
        Functions::RetypeResult => |e, a| retype_port(e, e.op(&a[0])?, Results, &a[1], None, [&a[2], &a[3]]),
        Functions::SetArgumentAttrs => |e, a| set_attrs(e, a, Arguments),
        Functions::SetResultAttrs => |e, a| set_attrs(e, a, Results),
        Functions::SetBody => set_body,
    }
}

fn signature(module: &Module, function: Op, side: Side) -> Eval<&'static [Type]> {
    let (inputs, results) = edit::signature(module, function).ok_or(Stop::Undefined("an op is not a function"))?;
    Ok(if side == Arguments { inputs } else { results })
}

fn types(evaluator: &Evaluator<'_>, arguments: &[Val], side: Side) -> Eval {
    Ok(Val::list(signature(evaluator.module(), evaluator.op(&arguments[0])?, side)?.iter().copied()))
}

fn attrs(evaluator: &Evaluator<'_>, arguments: &[Val], side: Side) -> Eval {
    let function = evaluator.op(&arguments[0])?;
    let position = evaluator.position(&arguments[1], signature(evaluator.module(), function, side)?.len())?;
    Ok(edit::port_attrs(evaluator.module(), function, side, position).into())
}

fn dictionary(attrs: &Val) -> Eval<Dict> {
    match attrs {
        Val::Attr(Attr::Dict(attrs)) => Ok(attrs.clone()),
        Val::None => Ok(Dict::EMPTY),
        other => Err(Stop::expected("a dictionary", other)),
    }
}

/// A caller's arguments are its one run of operands.
pub(super) fn callers(module: &Module, function: Op) -> Eval<Vec<Caller>> {
    let (inputs, results) = (signature(module, function, Arguments)?, signature(module, function, Results)?);
    let as_caller = |op: Op| {
        let def = module.def(op);
        let group = def.operands.iter().position(|group| group.variadic)?;
        let run = module.operand_range(op, group)?;
        let mentions =
            module.referenced_symbols(op).into_iter().filter(|&name| Some(name) == module.symbol_name(function));
        let is_plain = module.callees(op) == [Some(function)] && mentions.count() == 1;
        (is_plain && run.len() == inputs.len() && module.results(op).len() == results.len())
            .then_some(Caller { op, first: run.start })
    };
    let callers: Option<_> = edit::symbol_users(module, function).into_iter().map(as_caller).collect();
    callers.ok_or(Stop::Undefined("a function has a reference that is not a plain call"))
}

/// The ops that supply the values of one side: callers for arguments, and returns for results.
fn suppliers(module: &Module, function: Op, side: Side) -> Eval<Vec<Caller>> {
    let callers = callers(module, function)?;
    let returns = || edit::returns(module, function).into_iter().map(|op| Caller { op, first: 0 }).collect();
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
        evaluator: &mut Evaluator<'_>,
        suppliers: &[Caller],
        mut ty: Option<Type>,
        give: &Val,
        subject: impl Fn(&Module, Caller) -> Val,
    ) -> Eval<Supply> {
        let mut held = FxHashMap::default();
        for &supplier in suppliers {
            let subject = [subject(evaluator.module(), supplier)];
            let value = evaluator.at(Point::Before(supplier.op), |evaluator| evaluator.call(give, &subject))?;
            let value = evaluator.value(&value)?;
            let (found, wanted) = (evaluator.module().ty(value), *ty.get_or_insert(evaluator.module().ty(value)));
            if !found.refines(wanted) {
                return Err(Stop::mistake(format!("gives {found} in place of {wanted}")));
            }
            held.insert(supplier.op, evaluator.hold(&[value])?);
        }
        Ok(Supply { held, ty: ty.ok_or(NO_BODY)? })
    }
}

/// Defers a change to the ports of one side. Callers are found afresh, as the plan may have replaced some.
fn change_ports(
    evaluator: &mut Evaluator<'_>,
    function: Op,
    side: Side,
    held: FxHashMap<Op, Op>,
    change: impl FnOnce(&mut Editor<'_>, &[Caller], &mut Vec<Port>) + 'static,
) -> Eval<()> {
    callers(evaluator.module(), function)?
        .iter()
        .try_for_each(|caller| evaluator.claims().ensure_undirected(caller.op))?;
    evaluator.defer_on(function, move |editor| {
        let (Ok(callers), Some(mut ports)) =
            (callers(editor.module, function), edit::ports(editor.module, function, side))
        else {
            return;
        };
        change(editor, &callers, &mut ports);
        let module = &*editor.module;
        let supplied = suppliers(editor.module, function, side).unwrap_or_default();
        let sources = supplied.iter().flat_map(|supplier| module.operands(supplier.op));
        let suspects = sources.filter_map(|&value| module.definition(value)).collect();
        let supply = |module: &Module, op| held.get(&op).map(|&holder| module.operands(holder)[0]);
        edit::set_ports(editor.module, function, &callers, side, &ports, supply);
        editor.sweep(suspects);
        // Those that it calls may have lost a use of a result.
        let callees: Vec<Op> =
            editor.module.walk(function).flat_map(|op| editor.module.callees(op)).flatten().collect();
        callees.into_iter().for_each(|callee| editor.module.note_change(callee));
    })
}

fn add_argument(evaluator: &mut Evaluator<'_>, arguments: &[Val]) -> Eval {
    let (function, ty, attrs) =
        (evaluator.op(&arguments[0])?, evaluator.ty(&arguments[1])?, dictionary(&arguments[2])?);
    let callers = callers(evaluator.module(), function)?;
    let supply = Supply::build(evaluator, &callers, Some(ty), &arguments[3], |_, caller| caller.op.into())?;
    change_ports(evaluator, function, Arguments, supply.held, move |_, _, ports| {
        ports.push(Port { origin: None, ty, attrs })
    })?;
    let last = move |module: &Module| module.arguments(edit::entry_block(module, function)?).last().copied();
    Ok(evaluator.promise(ty, last)?.into())
}

fn add_result(evaluator: &mut Evaluator<'_>, arguments: &[Val]) -> Eval {
    let (function, attrs) = (evaluator.op(&arguments[0])?, dictionary(&arguments[1])?);
    let returns = suppliers(evaluator.module(), function, Results)?;
    let Supply { held, ty } = Supply::build(evaluator, &returns, None, &arguments[2], |_, exit| exit.op.into())?;
    change_ports(evaluator, function, Results, held, move |_, _, ports| ports.push(Port { origin: None, ty, attrs }))?;
    let callers = callers(evaluator.module(), function)?.into_iter();
    let results = callers.map(|Caller { op, .. }| evaluator.promise(ty, move |module| module.results(op).next_back()));
    Ok(Val::list(results.collect::<Eval<Vec<_>>>()?))
}

fn drop_ports(evaluator: &mut Evaluator<'_>, arguments: &[Val], side: Side) -> Eval {
    let function = evaluator.op(&arguments[0])?;
    let mut dropped = vec![false; signature(evaluator.module(), function, side)?.len()];
    for position in evaluator.list(&arguments[1])?.iter() {
        let position = evaluator.position(position, dropped.len())?;
        dropped[position] = true;
    }
    callers(evaluator.module(), function)?;
    if dropped.contains(&true) {
        change_ports(evaluator, function, side, FxHashMap::default(), move |editor, callers, ports| {
            let dropped = |position: &usize| dropped.get(*position) == Some(&true);
            let values = |module: &Module, position| receivers(module, function, callers, side, position);
            let doomed = (0..ports.len()).filter(dropped).flat_map(|position| values(editor.module, position));
            sweep_users(editor, &doomed.collect::<Vec<_>>());
            let is_unused =
                |position| values(editor.module, position).iter().all(|&value| editor.module.use_count(value) == 0);
            ports.retain(|port| !port.origin.filter(dropped).is_some_and(is_unused));
        })?;
    }
    Ok(Val::None)
}

/// Erases the ops that depend on `values` and that the plan has left without a purpose.
fn sweep_users(editor: &mut Editor<'_>, values: &[Value]) {
    let module = &*editor.module;
    let mut dependents: indexmap::IndexSet<Op> = values.iter().flat_map(|&value| module.users(value)).collect();
    let mut explored = 0;
    while let Some(&op) = dependents.get_index(explored) {
        dependents.extend(module.results(op).flat_map(|result| module.users(result)));
        explored += 1;
    }
    editor.sweep(dependents.into_iter().filter(|&op| module.block(op).is_some()).collect());
}

fn retype_port(
    evaluator: &mut Evaluator<'_>,
    function: Op,
    side: Side,
    position: &Val,
    ty: Option<Type>,
    [give, receive]: [&Val; 2],
) -> Eval {
    let position = evaluator.position(position, signature(evaluator.module(), function, side)?.len())?;
    let (callers, suppliers) = (callers(evaluator.module(), function)?, suppliers(evaluator.module(), function, side)?);
    let operand = |module: &Module, Caller { op, first }| module.operands(op)[first + position].into();
    let Supply { held, ty } = Supply::build(evaluator, &suppliers, ty, give, operand)?;
    let is_directed = edit::port_attrs(evaluator.module(), function, side, position)
        .iter()
        .any(|(name, value)| evaluator.library.registry.directive(name, value).is_some());
    if is_directed && ty.shape() != signature(evaluator.module(), function, side)?[position].shape() {
        return Err(Stop::Undefined("an attribute would no longer be true"));
    }
    let mut promised = Vec::new();
    for old in receivers(evaluator.module(), function, &callers, side, position) {
        let (new, call) = (evaluator.placeholder(ty)?, evaluator.module().definition(old));
        let next = match call {
            Some(call) => evaluator.module().next(call),
            None => {
                edit::entry_block(evaluator.module(), function).and_then(|entry| evaluator.module().first_op(entry))
            }
        };
        let users = |module: &Module| module.users(old).filter(|&user| module.block(user).is_some()).count();
        let users_before = users(evaluator.module());
        let stand_in =
            evaluator.at(Point::Before(next.ok_or(NO_BODY)?), |e| e.call(receive, &[old.into(), new.into()]))?;
        let stand_in = if let Val::None = stand_in { new } else { evaluator.value(&stand_in)? };
        if stand_in == old || users(evaluator.module()) > users_before {
            return Err(Stop::mistake("goes on using a value that it retypes, where only the new one will be left"));
        }
        super::editing::replace_uses(evaluator, old, stand_in)?;
        promised.push((new, call));
    }
    change_ports(evaluator, function, side, held, move |_, _, ports| {
        ports.get_mut(position).into_iter().for_each(|port| (port.origin, port.ty) = (None, ty));
    })?;
    evaluator.defer_on(function, move |editor| {
        for (new, call) in promised {
            let callers = Vec::from_iter(call.map(|op| Caller { op, first: 0 }));
            for real in receivers(editor.module, function, &callers, side, position) {
                editor.module.replace_all_uses(new, real);
            }
        }
    })?;
    Ok(Val::None)
}

fn set_attrs(evaluator: &mut Evaluator<'_>, arguments: &[Val], side: Side) -> Eval {
    let (function, attrs) = (evaluator.op(&arguments[0])?, dictionary(&arguments[2])?);
    // An earlier edit may add the port.
    let position = evaluator.position(&arguments[1], usize::MAX)?;
    if evaluator.has_edits() || edit::port_attrs(evaluator.module(), function, side, position) != attrs {
        evaluator.defer_on(function, move |editor| {
            let mut ports = edit::ports(editor.module, function, side).unwrap_or_default();
            ports.get_mut(position).into_iter().for_each(|port| port.attrs = attrs.clone());
            edit::describe_ports(editor.module, function, side, &ports);
        })?;
    }
    Ok(Val::None)
}

fn set_body(evaluator: &mut Evaluator<'_>, arguments: &[Val]) -> Eval {
    let function = evaluator.op(&arguments[0])?;
    let (old, types) = (evaluator.region(&arguments[0])?, evaluator.types(&arguments[1])?);
    signature(evaluator.module(), function, Arguments)?;
    let terminator = edit::returns(evaluator.module(), function).first().map(|&exit| evaluator.module().name(exit));
    let body = evaluator.build_region(
        &arguments[2],
        &types,
        terminator.or(Some(evaluator.library.registry.op_for(Purpose::Return))),
    )?;
    if !evaluator.module().captures(body).is_empty() {
        return Err(Stop::mistake("gives a function a body that uses values from outside"));
    }
    evaluator.defer_on(function, move |editor| {
        let module = &mut *editor.module;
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
        editor.forget_functions();
    })?;
    Ok(Val::None)
}
