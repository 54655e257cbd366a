//! Changing what a function takes and gives, together with its attributes, returns and callers.
//!
//! A function is any op with a `function_type`, and perhaps `arg_attrs` and `res_attrs`.

use crate::data::{Attr, Dict, Location, Name, Type};
use crate::graph::{Block, Module, Op, Value};
use crate::name;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Arguments,
    Results,
}

impl Side {
    fn attrs_field(self) -> Name {
        match self {
            Side::Arguments => name!("arg_attrs"),
            Side::Results => name!("res_attrs"),
        }
    }
}

/// An op that passes a run of its operands to a function, and has the function's results.
#[derive(Clone, Copy, Debug)]
pub struct Caller {
    pub op: Op,
    /// Where that run starts.
    pub first: usize,
}

/// One argument or result of a changed signature.
#[derive(Clone, Debug)]
pub struct Port {
    /// Its position before the change, unless it is new.
    pub origin: Option<usize>,
    pub ty: Type,
    pub attrs: Dict,
}

/// The arguments or results of `function` as they are. Edit them, and pass them to [`set_ports`].
pub fn ports(module: &Module, function: Op, side: Side) -> Option<Vec<Port>> {
    let (inputs, results) = signature(module, function)?;
    let types = if side == Side::Arguments { inputs } else { results };
    let port = |(index, &ty)| Port { origin: Some(index), ty, attrs: port_attrs(module, function, side, index) };
    Some(types.iter().enumerate().map(port).collect())
}

pub fn signature(module: &Module, function: Op) -> Option<(&'static [Type], &'static [Type])> {
    module.attr(function, name!("function_type"))?.as_type()?.signature()
}

pub fn port_attrs(module: &Module, op: Op, side: Side, index: usize) -> Dict {
    match module.attr(op, side.attrs_field()).and_then(|list| list.as_array()?.get(index)) {
        Some(Attr::Dict(attrs)) => attrs.clone(),
        _ => Dict::EMPTY,
    }
}

/// The attributes of all the arguments, or all the results, of a function or a call.
pub fn all_port_attrs(module: &Module, op: Op, side: Side) -> impl Iterator<Item = (Name, &Attr)> {
    let ports = module.attr(op, side.attrs_field()).and_then(Attr::as_array).unwrap_or_default();
    ports.iter().filter_map(|port| if let Attr::Dict(attrs) = port { Some(attrs.iter()) } else { None }).flatten()
}

pub fn entry_block(module: &Module, function: Op) -> Option<Block> {
    module.entry(module.regions(function).next()?)
}

/// The terminators that leave `function`.
pub fn returns(module: &Module, function: Op) -> Vec<Op> {
    let blocks = module.regions(function).flat_map(|region| module.blocks(region));
    blocks.filter_map(|&block| module.last_op(block)).filter(|&last| module.successors(last).is_empty()).collect()
}

/// Gives `function` these arguments or results. `supply` says what a caller passes, or a return
/// gives, for a new one. Arguments that go, and results of callers that go, must be unused.
pub fn set_ports(
    module: &mut Module,
    function: Op,
    callers: &[Caller],
    side: Side,
    new: &[Port],
    supply: impl Fn(&Module, Op) -> Option<Value>,
) {
    let Some(old) = ports(module, function, side) else { return };
    let suppliers = match side {
        Side::Arguments => callers.to_vec(),
        Side::Results => returns(module, function).into_iter().map(|op| Caller { op, first: 0 }).collect(),
    };
    for Caller { op, first } in suppliers {
        let mut operands = module.operands(op).to_vec();
        let Some(run) = operands.get(first..first + old.len()) else { continue };
        let value = |port: &Port| port.origin.map(|origin| run[origin]).or_else(|| supply(module, op));
        let run: Vec<Value> = new.iter().filter_map(value).collect();
        operands.splice(first..first + old.len(), run);
        module.set_operands(op, &operands);
    }
    for &Caller { op, .. } in callers {
        let attrs = |port: &Port| port.origin.map(|origin| port_attrs(module, op, side, origin)).unwrap_or_default();
        set_port_attrs(module, op, side, new.iter().map(attrs).collect());
        if side == Side::Results {
            set_results(module, op, new);
        }
    }
    if let Some(entry) = entry_block(module, function).filter(|_| side == Side::Arguments) {
        set_arguments(module, entry, new);
    }
    describe_ports(module, function, side, new);
}

/// Changes only what the attributes of `function` say of its arguments or results.
pub fn describe_ports(module: &mut Module, function: Op, side: Side, ports: &[Port]) {
    let Some((inputs, results)) = signature(module, function) else { return };
    let types: Vec<Type> = ports.iter().map(|port| port.ty).collect();
    let ty = if side == Side::Arguments { Type::function(&types, results) } else { Type::function(inputs, &types) };
    set_attr(module, function, name!("function_type"), Some(Attr::Type(ty)), true);
    set_port_attrs(module, function, side, ports.iter().map(|port| port.attrs.clone()).collect());
}

/// Sets or removes an attribute wherever the op has it. One that it lacks becomes a field if `is_field`.
pub fn set_attr(module: &mut Module, op: Op, name: Name, value: Option<Attr>, is_field: bool) {
    let is_field = module.fields(op).get(name).is_some() || is_field && module.attrs(op).get(name).is_none();
    let (mut fields, mut attrs) = (module.fields(op).without(name), module.attrs(op).without(name));
    if let Some(value) = value {
        let holder = if is_field { &mut fields } else { &mut attrs };
        *holder = holder.with(name, value);
    }
    module.set_attributes(op, fields, attrs);
}

fn set_port_attrs(module: &mut Module, op: Op, side: Side, attrs: Vec<Dict>) {
    let is_needed = attrs.iter().any(|attrs| !attrs.is_empty());
    let list = is_needed.then(|| Attr::Array(attrs.into_iter().map(Attr::Dict).collect()));
    set_attr(module, op, side.attrs_field(), list, true);
}

fn set_arguments(module: &mut Module, entry: Block, ports: &[Port]) {
    let mut positions = Vec::new();
    for port in ports {
        positions.push(port.origin.unwrap_or_else(|| {
            module.add_argument(entry, port.ty, Location::UNKNOWN);
            module.arguments(entry).len() - 1
        }));
    }
    module.select_arguments(entry, &positions);
}

fn set_results(module: &mut Module, call: Op, ports: &[Port]) {
    let old: Vec<Value> = module.results(call).collect();
    let kept: Vec<Option<Value>> = ports.iter().map(|port| old.get(port.origin?).copied()).collect();
    let types: Vec<Type> =
        ports.iter().zip(&kept).map(|(port, old)| old.map_or(port.ty, |old| module.ty(old))).collect();
    module.renew_results(call, &types);
    for (new, old) in module.results(call).zip(kept) {
        old.into_iter().for_each(|old| module.replace_all_uses(old, new));
    }
}
