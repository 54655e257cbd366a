//! What each node costs: its arithmetic, and a launch and memory traffic unless it fuses into its user.
//!
//! A target sets the rates, and its `cost` items override the price op by op.

use ir::ops::{Cost, Site, estimated_elements};
use ir::{Module, Op, Type, Value};
use itertools::Itertools;

use super::extraction::{Choice, Extraction, Problem};
use super::graph::{Classes, Graph, Head};
use super::grow::blame;
use super::rates::Rates;
use crate::driver::Halt;
use crate::lang::Library;
use crate::lang::library::Arm;
use crate::rewrite::{Fault, Rewriter, Stop, Val};

/// They are whole, so that sums do not depend on their order.
pub type Picoseconds = i128;

/// A buffer with more bytes than this does not stay in the cache.
const CACHE: f64 = (1 << 20) as f64;

/// From this size on, glibc's allocator keeps no buffer for the next run.
const FRESH: f64 = (32 << 20) as f64;

/// A row with fewer elements than this does not fill a vector.
const VECTOR: f64 = 8.0;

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
    pub work: Picoseconds,
    /// Paid when the result must be in memory.
    pub store: Picoseconds,
    pub fusion: Fusion,
}

impl Price {
    const FREE: Price = Price { work: 0, store: 0, fusion: Fusion::Kernel };

    /// No op is quite free, so that of two programs that are alike otherwise the shorter wins.
    fn new(work: f64, store: f64, fusion: Fusion) -> Price {
        let cost = |nanoseconds: f64| (nanoseconds * 1e3).clamp(0.0, 1e30).round() as Picoseconds;
        Price { work: 1 + cost(work), store: cost(store), fusion }
    }
}

/// The cost of a graph to which no rule has been applied.
pub fn of_input(library: &Library, graph: &Graph, shadows: &mut Module) -> Result<Picoseconds, Halt> {
    Ok(Extraction::oldest(&price(library, graph, &graph.classes(), shadows)?).total())
}

pub fn price(library: &Library, graph: &Graph, classes: &Classes, shadows: &mut Module) -> Result<Problem, Halt> {
    let rewriter = &mut Rewriter::new(library, shadows);
    let rates = Rates::of(rewriter);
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
                children.iter().all(|&child| is_constant[child]) && !grows(rewriter.module, op)
            }
            (_, value) => value.is_some_and(|value| is_written(rewriter, value)),
        };
        is_constant[classes.of(node)] |= is_known;
        let price = match (graph.node(node).head, trace.shadow) {
            (Head::Pure(_), Some(_)) if is_known => Price::new(0.0, 0.0, Fusion::Kernel),
            (Head::Pure(_), Some(op)) => {
                let usual = usual_price(rewriter.module, op, &rates);
                let stated = stated_cost(rewriter, &overrides, op).map_err(|fault| blame(graph, None, fault))?;
                stated.map_or(usual, |cost| Price::new(cost, 0.0, usual.fusion))
            }
            _ => Price::FREE,
        };
        problem.classes[classes.of(node)].push(Choice { node, children, price });
    }
    Ok(problem)
}

/// The number that the first matching arm gives.
fn stated_cost(rewriter: &mut Rewriter<'_>, arms: &[&Arm], op: Op) -> Result<Option<f64>, Box<Fault>> {
    let mut cost = None;
    for arm in arms {
        let accepted = rewriter.in_arm(arm, op, |rewriter| {
            rewriter.matcher().match_arm(arm, op, &mut |matcher| {
                cost = match matcher.eval(&arm.body) {
                    Ok(Val::Float(cost)) if !cost.is_nan() => Some(cost),
                    Ok(Val::Int(cost)) => Some(cost as f64),
                    Err(Stop::Fault(fault)) => return Err(fault),
                    _ => None,
                };
                Ok(cost.is_some())
            })
        })?;
        if accepted {
            break;
        }
    }
    Ok(cost)
}

fn bytes(ty: Type) -> f64 {
    estimated_elements(ty) * ty.elem().map_or(4, |elem| elem.bytes()) as f64
}

fn row_length(ty: Type) -> f64 {
    ty.static_shape().and_then(<[i64]>::last).map_or(VECTOR, |&size| size.max(1) as f64)
}

/// Whether `value` is a constant whose elements are at hand.
fn is_written(rewriter: &Rewriter<'_>, value: Value) -> bool {
    rewriter.module.definition(value).and_then(|op| rewriter.module.constant(op)).is_some()
        && rewriter.dataflow().is_constant(value)
}

fn grows(module: &Module, op: Op) -> bool {
    total(&module.result_types(op)) > total(&module.operand_types(op)) + FREE_GROWTH
}

/// An op whose entry states no cost, as a declared one does not, is a kernel of its own.
fn usual_price(module: &Module, op: Op, rates: &Rates) -> Price {
    let (site, results) = (Site::of(module, op), module.result_types(op));
    let (count, written) = (estimated_elements(results[0]), total(&results));
    let fresh = if written >= FRESH { rates.fresh_byte_ns * written } else { 0.0 };
    let misses = rates.far_byte_ns * (written - CACHE).max(0.0) + fresh;
    let store = rates.launch_ns + rates.byte_ns * written + misses;
    let short_rows = if row_length(results[0]) < VECTOR { rates.short_row_ns } else { 0.0 };
    let fused = |each: f64, fusion| Price::new((each + short_rows) * count, store, fusion);
    let mut cost = site.def.work.map_or(Cost::Serial, |work| work.cost);
    loop {
        return match cost {
            Cost::View => Price::new(0.0, 0.0, Fusion::View),
            Cost::Indexing => Price::new(0.0, store, Fusion::Repeated),
            Cost::StridedIndexing => fused(rates.strided_ns, Fusion::Repeated),
            Cost::Copy => fused(rates.copy_ns, Fusion::Loop),
            Cost::Arithmetic => fused(rates.arithmetic_ns, Fusion::Loop),
            Cost::Quotient => fused(rates.arithmetic_ns + rates.quotient_ns, Fusion::Loop),
            Cost::Function => fused(rates.function_ns, Fusion::Loop),
            Cost::Product(terms) => {
                let traffic = rates.product_byte_ns * (total(&site.operands) + written);
                let work = rates.product_launch_ns + rates.product_term_ns * count * terms(&site) + traffic;
                Price::new(work + misses, 0.0, Fusion::Kernel)
            }
            Cost::Reduction => {
                let each = rates.reduction_step_ns + rates.reduction_row_ns / row_length(site.operands[0]);
                Price::new(store + each * estimated_elements(site.operands[0]), 0.0, Fusion::Loop)
            }
            Cost::Window(steps) => Price::new(store + rates.window_step_ns * count * steps(&site), 0.0, Fusion::Loop),
            Cost::Serial => {
                let read = rates.byte_ns / 2.0 * total(&site.operands);
                Price::new(store + read + rates.serial_ns * count, 0.0, Fusion::Kernel)
            }
            Cost::Varying(choose) => {
                cost = choose(&site);
                continue;
            }
        };
    }
}

fn total(types: &[Type]) -> f64 {
    types.iter().copied().map(bytes).sum()
}
