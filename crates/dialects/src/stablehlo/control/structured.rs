//! StableHLO's loops and conditionals, and its barrier.

use draw::Drawn;
use ir::ops::constraints::{Class, bound, bounded_tensor};
use ir::ops::{Call, Cost, Datum, EvalError, Invalid, Machine, OpDef, RegionDef, Site, Traits, ensure};
use ir::{DYNAMIC, Elem, Shape, Type, Types};
use mlir::text::{ArgumentStem, WithSyntax};

use super::{buffer_contents, check_predicate, check_values, hlo_region};
use crate::shared::branch;
use crate::shared::control::{check_compatible, check_equal, int_of, no_types, operand_types, terminator};
use crate::stablehlo::{recipes, syntax};

pub(super) fn ops() -> Vec<OpDef> {
    let flow = Traits::CONTROL_FLOW | Traits::ADMITS_QUANTIZED;
    vec![
        terminator("stablehlo.return", &["..results"]).syntax(syntax::read_return, syntax::write_return),
        OpDef::new("stablehlo.while", &["..operand"], infer_while)
            .region(hlo_region("cond", operand_types))
            .region(hlo_region("body", operand_types))
            .traits(Traits::MAY_TRAP | Traits::LOOP | flow)
            .variadic_results()
            .syntax(syntax::read_while, syntax::write_while)
            .eval_general(run_while)
            .symbolic()
            .exact(Cost::Serial)
            .with(ArgumentStem("iterArg"))
            .drawn(recipes::control::while_loop),
        OpDef::new("stablehlo.if", &["pred"], |site| infer_branches(site, Elem::Bool))
            .region(hlo_region("true_branch", no_types))
            .region(hlo_region("false_branch", no_types))
            .traits(Traits::BRANCH | flow)
            .variadic_results()
            .eval_general(branch::two_way)
            .symbolic()
            .exact(Cost::Serial)
            .drawn(recipes::control::two_way),
        OpDef::new("stablehlo.case", &["index"], |site| infer_branches(site, Elem::I32))
            .region(RegionDef { variadic: true, ..hlo_region("branches", no_types) })
            .traits(Traits::BRANCH | flow)
            .variadic_results()
            .eval_general(run_case)
            .symbolic()
            .exact(Cost::Serial)
            .drawn(recipes::control::case),
        OpDef::new("stablehlo.optimization_barrier", &["..operand"], infer_barrier)
            .variadic_results()
            .traits(Traits::BARRIER)
            .syntax(syntax::read_barrier, syntax::write_barrier)
            .eval_general(|call, _| Ok(call.operands.to_vec()))
            .symbolic()
            .exact(Cost::Serial)
            .drawn(recipes::tuples::passing),
    ]
}

fn infer_while(site: &Site<'_>) -> Result<Types, Invalid> {
    let (cond, body) = (&site.regions[0], &site.regions[1]);
    let mut carried = site.operands.iter().filter(|&&ty| buffer_contents(ty).is_none());
    carried.try_for_each(|&ty| check_values(&[ty], Class::ANY, "operand"))?;
    check_compatible(&cond.arguments, &site.operands, "the arguments of `cond`")?;
    check_compatible(&body.arguments, &site.operands, "the arguments of `body`")?;
    check_compatible(&body.yields, &site.operands, "what `body` yields")?;
    check_predicate(cond, "cond")?;
    operand_types(site)
}

fn run_while(call: &Call<'_>, machine: &mut dyn Machine) -> Result<Vec<Datum>, EvalError> {
    let mut carried = call.operands.to_vec();
    while int_of(machine.run_region(0, carried.clone())?.first())? != 0 {
        carried = machine.run_region(1, carried)?;
    }
    Ok(carried)
}

fn infer_branches(site: &Site<'_>, selector: Elem) -> Result<Types, Invalid> {
    check_equal(&site.operands, &[Type::tensor(&[], selector)], "its operand")?;
    ensure!(!site.regions.is_empty(), "needs at least one branch");
    let mut results = site.regions[0].yields.clone();
    for branch in &site.regions {
        check_equal(&branch.arguments, &[], "the arguments of a branch")?;
        check_compatible(&branch.yields, &site.regions[0].yields, "what each branch yields")?;
        results.iter_mut().zip(&branch.yields).for_each(|(result, &other)| *result = least_specific(*result, other));
    }
    check_values(&results, Class::ANY, "results")?;
    Ok(results)
}

/// What is known of a value that has one of two compatible types.
fn least_specific(a: Type, b: Type) -> Type {
    let (Some(ours), Some(theirs)) = (a.shape(), b.shape()) else { return if a.shape().is_none() { a } else { b } };
    if a == b {
        return a;
    }
    let shape: Shape = ours.iter().zip(theirs).map(|(&a, &b)| if a == b { a } else { DYNAMIC }).collect();
    // `DYNAMIC` is the least `i64`, and as a `u64` it exceeds every bound.
    let looser = |axis: usize| (ours[axis].max(bound(a, axis)) as u64).max(theirs[axis].max(bound(b, axis)) as u64);
    bounded_tensor(&shape, &(0..shape.len()).map(|axis| looser(axis) as i64).collect::<Shape>(), a.element())
}

fn run_case(call: &Call<'_>, machine: &mut dyn Machine) -> Result<Vec<Datum>, EvalError> {
    let last = call.regions.len() - 1;
    branch::run(call, machine, (0..).zip(0..last), last)
}

fn infer_barrier(site: &Site<'_>) -> Result<Types, Invalid> {
    check_values(&site.operands, Class::TENSOR, "operand")?;
    operand_types(site)
}
