//! The structured control flow of MLIR's `scf` dialect.

mod recipes;
pub(crate) mod syntax;

use draw::Drawn;
use ir::ops::{
    Call, Cost, Datum, Dialect, EvalError, Field, FieldKind, Invalid, Machine, OpDef, RegionDef, Site, Traits, ensure,
};
use ir::tensor::{Scalar, Tensor};
use ir::{Elem, Module, Op, Sign, Type, Types};
use itertools::Itertools;
use mlir::bytecode::Encoding;
use mlir::bytecode::layout::Rows;
use mlir::text::WithSyntax;

use crate::shared::branch;
use crate::shared::control::{check_equal, int_of, no_types, operand_types, parent_among, terminator};
use crate::shared::syntax::{read_return, write_return};

const LAYOUTS: Rows = &[("execute_region", "no_inline?"), ("for", "unsignedCmp?"), ("index_switch", "cases")];

pub fn dialect() -> Dialect {
    Dialect::new("scf", ops()).with(Encoding::of_properties(LAYOUTS))
}

fn ops() -> Vec<OpDef> {
    let region = |name, arguments| RegionDef::new(name, "scf.yield", arguments);
    let scf = |name, operands, infer| {
        OpDef::new(name, operands, infer)
            .traits(Traits::CONTROL_FLOW | Traits::FORWARDS)
            .variadic_results()
            .exact(Cost::Serial)
    };
    vec![
        terminator("scf.yield", &["..results"]).syntax(read_return, write_return).verify(verify_yield),
        terminator("scf.condition", &["condition", "..args"])
            .syntax(syntax::read_condition, syntax::write_condition)
            .verify(|module, op| parent_among(module, op, &["scf.while"]).map(drop)),
        scf("scf.while", &["..inits"], infer_while)
            .region(RegionDef::new("before", "scf.condition", operand_types))
            .region(region("after", forwarded))
            .traits(Traits::MAY_TRAP)
            .eval_general(run_while)
            .symbolic()
            .syntax(syntax::read_while, syntax::write_while)
            .drawn(recipes::while_loop),
        scf("scf.for", &["lower", "upper", "step", "..inits"], infer_for)
            .fields([Field::new("unsignedCmp", FieldKind::Unit).optional()])
            .region(region("body", for_arguments))
            .traits(Traits::MAY_TRAP)
            .eval_general(run_for)
            .symbolic()
            .syntax(syntax::read_for, syntax::write_for)
            .drawn(recipes::for_loop),
        scf("scf.if", &["condition"], |site| infer_choice(site, Elem::Bool))
            .region(region("then", no_types))
            .region(RegionDef { may_be_empty: true, ..region("else", no_types) })
            .eval_general(branch::two_way)
            .symbolic()
            .syntax(syntax::read_if, syntax::write_if)
            .drawn(recipes::two_way),
        scf("scf.index_switch", &["arg"], infer_switch)
            .fields([Field::ints("cases")])
            .region(region("default", no_types))
            .region(RegionDef { variadic: true, ..region("branches", no_types) })
            .eval_general(run_switch)
            .symbolic()
            .syntax(syntax::read_switch, syntax::write_switch)
            .drawn(recipes::index_switch),
        scf("scf.execute_region", &[], infer_execute_region)
            .fields([Field::new("no_inline", FieldKind::Unit).optional(), Field::result_types()])
            .region(RegionDef { many_blocks: true, ..region("body", no_types) })
            .eval_general(|_, machine| machine.run_region(0, vec![]))
            .symbolic()
            .syntax(syntax::read_execute, syntax::write_execute)
            .drawn(recipes::execute_region),
    ]
}

fn verify_yield(module: &Module, op: Op) -> Result<(), Invalid> {
    // Ops of the dialect that the table lacks, such as `scf.parallel`, may hold one too.
    let Some(parent) = module.parent(op) else { return Ok(()) };
    let name = module.name(parent);
    ensure!(name.dialect() == "scf", "must be directly inside an op of `scf`");
    if name == "scf.execute_region" {
        check_equal(&module.operand_types(op), &module.result_types(parent), "the results of its region")?;
    }
    Ok(())
}

/// Unlike StableHLO, `scf` takes no result type but the very one that it infers.
fn exactly(site: &Site<'_>, results: &[Type]) -> Result<Types, Invalid> {
    check_equal(site.declared.as_deref().unwrap_or(results), results, "its results")?;
    Ok(results.into())
}

/// What `scf.condition` hands on.
fn forwarded(site: &Site<'_>) -> Result<Types, Invalid> {
    match site.regions.first().and_then(|before| before.yields.split_first()) {
        Some((&condition, forwarded)) if condition == Elem::Bool.into() => Ok(forwarded.into()),
        _ => Err(Invalid("needs `before` to yield an i1 first".into())),
    }
}

fn infer_while(site: &Site<'_>) -> Result<Types, Invalid> {
    let results = forwarded(site)?;
    check_equal(&site.regions[0].arguments, &site.operands, "the arguments of `before`")?;
    check_equal(&site.regions[1].arguments, &results, "the arguments of `after`")?;
    check_equal(&site.regions[1].yields, &site.operands, "what `after` yields")?;
    exactly(site, &results)
}

fn run_while(call: &Call<'_>, machine: &mut dyn Machine) -> Result<Vec<Datum>, EvalError> {
    let mut carried = call.operands.to_vec();
    loop {
        let mut yielded = machine.run_region(0, carried)?;
        let goes_on = int_of(yielded.first())? != 0;
        yielded.remove(0);
        if !goes_on {
            return Ok(yielded);
        }
        carried = machine.run_region(1, yielded)?;
    }
}

fn for_arguments(site: &Site<'_>) -> Result<Types, Invalid> {
    Ok(site.group(0).iter().chain(site.group(3)).copied().collect())
}

fn infer_for(site: &Site<'_>) -> Result<Types, Invalid> {
    let (counter, inits) = (site.operands[0], site.group(3));
    let counts = matches!(counter.elem(), Some(Elem::Index | Elem::Bool | Elem::Int(Sign::Signless, _)));
    ensure!(counts && !counter.is_tensor(), "needs an index or an integer to count with, but has {counter}");
    check_equal(&site.operands[..3], &[counter; 3], "its bounds and step")?;
    check_equal(&site.regions[0].arguments, &for_arguments(site)?, "the arguments of `body`")?;
    check_equal(&site.regions[0].yields, inits, "what `body` yields")?;
    exactly(site, inits)
}

fn run_for(call: &Call<'_>, machine: &mut dyn Machine) -> Result<Vec<Datum>, EvalError> {
    let elem = call.tensor(0)?.elem();
    let mask = if call.flag("unsignedCmp") { (1 << elem.bits()) - 1 } else { -1 };
    let operand = |index| int_of(call.operands.get(index)).map(|value| i128::from(value) & mask);
    let (mut counter, upper, step) = (operand(0)?, operand(1)?, operand(2)?);
    ensure!(step > 0 || counter >= upper, "needs a positive step, but has {step}");
    let mut carried = call.operands[3..].to_vec();
    while counter < upper {
        carried.insert(0, Tensor::scalar(elem, Scalar::Int(counter as i64)).into());
        carried = machine.run_region(0, carried)?;
        counter += step;
    }
    Ok(carried)
}

fn infer_choice(site: &Site<'_>, selector: Elem) -> Result<Types, Invalid> {
    check_equal(&site.operands, &[selector.into()], "its operand")?;
    for region in &site.regions {
        check_equal(&region.arguments, &[], "the arguments of a region")?;
        check_equal(&region.yields, &site.regions[0].yields, "what each region yields")?;
    }
    exactly(site, &site.regions[0].yields)
}

fn infer_switch(site: &Site<'_>) -> Result<Types, Invalid> {
    let cases = site.ints("cases");
    ensure!(cases.len() + 1 == site.regions.len(), "has {} cases for {} regions", cases.len(), site.regions.len());
    ensure!(cases.iter().all_unique(), "repeats a case in {cases:?}");
    infer_choice(site, Elem::Index)
}

fn run_switch(call: &Call<'_>, machine: &mut dyn Machine) -> Result<Vec<Datum>, EvalError> {
    branch::run(call, machine, call.ints("cases").iter().copied().zip(1..), 0)
}

fn infer_execute_region(site: &Site<'_>) -> Result<Types, Invalid> {
    check_equal(&site.regions[0].arguments, &[], "the arguments of `body`")?;
    Ok(site.result_types())
}
