//! What each node costs: its arithmetic, and a launch and memory traffic unless it fuses into its user.
//!
//! The rates are rough figures for XLA on a CPU. `cost` items override them op by op.

use ir::ops::Traits;
use ir::{Attr, DYNAMIC, Module, Op, Type, Value};
use itertools::Itertools;

use super::graph::{Classes, Graph, Head};
use super::grow::blame;
use super::selection::{Choice, Problem, Selection};
use crate::pipeline::Halt;
use crate::rules::engine::Stop;
use crate::rules::library::Arm;
use crate::rules::{Engine, Fault, Library, Val};

/// Picoseconds. They are whole, so that sums do not depend on their order.
pub type Cost = i128;

// In nanoseconds.
const LAUNCH: f64 = 100.0;
const PRODUCT_LAUNCH: f64 = 400.0;
const BYTE: f64 = 0.02;
const PRODUCT_FLOP: f64 = 0.02;
const SIMPLE_ELEMENT: f64 = 0.05;
const QUOTIENT_ELEMENT: f64 = 0.2;
const FUNCTION_ELEMENT: f64 = 0.8;
const STRIDED_ELEMENT: f64 = 0.3;
const SERIAL_ELEMENT: f64 = 1.0;

/// What an unknown size is taken to be.
const TYPICAL_SIZE: f64 = 64.0;

/// An op on constants is computed ahead of time, unless it has this many bytes more than they do.
const FREE_GROWTH: f64 = 4096.0;

/// How an op shares a loop with its neighbours.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fusion {
    /// Reads its operands from memory, as a dot does.
    Kernel,
    /// Computes its operands in its own loop, and is computed in its user's if it has only one.
    Loop,
    /// As `Loop`, and so cheap that each of several users repeats it.
    Repeated,
    /// Another name for its operand's memory.
    View,
}

#[derive(Clone, Copy, Debug)]
pub struct Price {
    /// Always paid.
    pub work: Cost,
    /// Paid when the result must be in memory.
    pub store: Cost,
    pub fusion: Fusion,
}

impl Price {
    const FREE: Price = Price { work: 0, store: 0, fusion: Fusion::Kernel };

    /// No op is quite free, so that of two programs that are alike otherwise the shorter wins.
    fn new(work: f64, store: f64, fusion: Fusion) -> Price {
        let cost = |nanoseconds: f64| (nanoseconds * 1e3).clamp(0.0, 1e30).round() as Cost;
        Price { work: 1 + cost(work), store: cost(store), fusion }
    }
}

/// The cost of a graph to which no rule has been applied.
pub fn of_input(library: &Library, graph: &Graph, shadows: &mut Module) -> Result<Cost, Halt> {
    Ok(Selection::oldest(&price(library, graph, &graph.classes(), shadows)?).total())
}

pub fn price(library: &Library, graph: &Graph, classes: &Classes, shadows: &mut Module) -> Result<Problem, Halt> {
    let engine = &mut Engine::new(library, shadows);
    let is_bundled = |arm: &&Arm| library.files[arm.span.file].bundled.is_some();
    let overrides: Vec<&Arm> = library.costs.iter().flat_map(|item| item.arms()).sorted_by_key(is_bundled).collect();
    let mut is_constant = vec![false; classes.nodes.len()];
    let mut problem =
        Problem { roots: graph.roots.iter().map(|&root| classes.of(root)).collect(), classes: Vec::new() };
    problem.classes.resize_with(classes.nodes.len(), Vec::new);
    for node in classes.nodes.iter().flatten().copied().sorted_unstable() {
        let trace = graph.traces[node];
        let children: Vec<usize> = graph.node(node).children.iter().map(|&child| classes.of(child)).unique().collect();
        let is_known = match (trace.shadow, trace.value) {
            (Some(op), _) if !children.is_empty() => {
                children.iter().all(|&child| is_constant[child]) && !grows(engine.module, op)
            }
            (_, value) => value.is_some_and(|value| is_written(engine, value)),
        };
        is_constant[classes.of(node)] |= is_known;
        let price = match (graph.node(node).head, trace.shadow) {
            (Head::Pure(_), Some(_)) if is_known => Price::new(0.0, 0.0, Fusion::Kernel),
            (Head::Pure(_), Some(op)) => {
                let usual = usual_price(engine, op);
                let stated = stated_cost(engine, &overrides, op).map_err(|fault| blame(graph, None, fault))?;
                stated.map_or(usual, |cost| Price::new(cost, 0.0, usual.fusion))
            }
            _ => Price::FREE,
        };
        problem.classes[classes.of(node)].push(Choice { node, children, price });
    }
    Ok(problem)
}

/// The number that the first matching arm gives.
fn stated_cost(engine: &mut Engine<'_>, arms: &[&Arm], op: Op) -> Result<Option<f64>, Box<Fault>> {
    let mut cost = None;
    for arm in arms {
        let accepted = engine.match_arm(arm, op, &mut |engine| {
            cost = match engine.eval(&arm.body) {
                Ok(Val::Float(cost)) if !cost.is_nan() => Some(cost),
                Ok(Val::Int(cost)) => Some(cost as f64),
                Err(Stop::Fault(fault)) => return Err(fault),
                _ => None,
            };
            Ok(cost.is_some())
        })?;
        if accepted {
            break;
        }
    }
    Ok(cost)
}

fn size(ty: Type, axis: usize) -> f64 {
    let known = ty.shape().and_then(|shape| shape.get(axis)).filter(|&&size| size != DYNAMIC);
    known.map_or(TYPICAL_SIZE, |&size| size as f64)
}

fn elements(ty: Type) -> f64 {
    (0..ty.rank().unwrap_or(0)).map(|axis| size(ty, axis)).product::<f64>().min(1e30)
}

fn bytes(ty: Type) -> f64 {
    elements(ty) * ty.elem().map_or(4, |elem| elem.bytes()) as f64
}

/// Whether `value` is a constant whose elements are at hand.
fn is_written(engine: &Engine<'_>, value: Value) -> bool {
    engine.module.definition(value).and_then(|op| engine.constant_attr(op)).is_some() && engine.is_constant(value)
}

fn grows(module: &Module, op: Op) -> bool {
    let total = |types: &[Type]| types.iter().copied().map(bytes).sum::<f64>();
    total(&module.result_types(op)) > total(&module.operand_types(op)) + FREE_GROWTH
}

fn usual_price(engine: &Engine<'_>, op: Op) -> Price {
    let module = &*engine.module;
    let (name, operands, results) = (module.name(op), module.operand_types(op), module.result_types(op));
    let (count, written) = (elements(results[0]), results.iter().copied().map(bytes).sum::<f64>());
    let ints = |field: &str| module.fields(op).get(field).and_then(Attr::as_ints).unwrap_or_default();
    // A stored result is written, and read again.
    let store = LAUNCH + 2.0 * BYTE * written;
    let fused = |each: f64, fusion| Price::new(each * count, store, fusion);
    // Its flops bound a product's traffic, so they alone rank the ways to multiply a chain.
    let product = |terms: f64| Price::new(PRODUCT_LAUNCH + 2.0 * PRODUCT_FLOP * count * terms, 0.0, Fusion::Kernel);
    let reduction = |steps: f64, each: f64| Price::new(store + each * steps, 0.0, Fusion::Loop);
    match name.as_str().strip_prefix("stablehlo.").unwrap_or_default() {
        "reshape" => Price::new(0.0, 0.0, Fusion::View),
        "broadcast_in_dim" if !ints("broadcast_dimensions").is_sorted() => fused(STRIDED_ELEMENT, Fusion::Repeated),
        "broadcast_in_dim" | "broadcast" | "iota" | "slice" | "dynamic_slice" => fused(0.0, Fusion::Repeated),
        "transpose" => fused(STRIDED_ELEMENT, Fusion::Repeated),
        "reverse" | "concatenate" | "pad" | "gather" => fused(STRIDED_ELEMENT, Fusion::Loop),
        "divide" | "remainder" | "sqrt" | "rsqrt" => fused(QUOTIENT_ELEMENT, Fusion::Loop),
        "exponential"
        | "exponential_minus_one"
        | "exp2"
        | "log"
        | "log2"
        | "log_plus_one"
        | "logistic"
        | "tanh"
        | "sine"
        | "cosine"
        | "tan"
        | "atan2"
        | "cbrt"
        | "power" => fused(FUNCTION_ELEMENT, Fusion::Loop),
        "dot_general" => {
            product(ints("lhs_contracting").iter().map(|&axis| size(operands[0], axis as usize)).product())
        }
        "dot" => product(size(operands[1], 0)),
        "convolution" => {
            let features = module.fields(op).get("kernel_output_feature").and_then(Attr::as_int).unwrap_or(0);
            product(elements(operands[1]) / size(operands[1], features as usize).max(1.0))
        }
        "reduce" => reduction(elements(operands[0]), STRIDED_ELEMENT),
        "reduce_window" => {
            reduction(ints("window_dimensions").iter().fold(count, |steps, &size| steps * size as f64), SERIAL_ELEMENT)
        }
        _ if engine.library.schema(name).traits().contains(Traits::ELEMENTWISE) => {
            fused(if name.dialect() == "chlo" { FUNCTION_ELEMENT } else { SIMPLE_ELEMENT }, Fusion::Loop)
        }
        "select" | "clamp" => fused(SIMPLE_ELEMENT, Fusion::Loop),
        _ => {
            let read: f64 = operands.iter().copied().map(bytes).sum();
            Price::new(store + BYTE * read + SERIAL_ELEMENT * count, 0.0, Fusion::Kernel)
        }
    }
}
