//! Running the one region that a selector chooses.

use ir::ops::{Call, Datum, EvalError, Machine};
use ir::tensor::{Binary, Direction, Scalar, Tensor, Unary};

use super::control::int_of;

/// Runs the region that `cases` pairs with the value of the first operand, or else the region `otherwise`.
pub fn run(
    call: &Call<'_>,
    machine: &mut dyn Machine,
    cases: impl IntoIterator<Item = (i64, usize)>,
    otherwise: usize,
) -> Result<Vec<Datum>, EvalError> {
    let selector = call.tensor(0)?;
    if selector.has_terms() {
        return run_all(machine, selector, cases.into_iter().collect(), otherwise);
    }
    let value = int_of(call.operands.first())?;
    let chosen = cases.into_iter().find(|&(case, _)| case == value).map_or(otherwise, |(_, region)| region);
    machine.run_region(chosen, Vec::new())
}

/// Runs the first region if the first operand is true, and otherwise the second.
pub fn two_way(call: &Call<'_>, machine: &mut dyn Machine) -> Result<Vec<Datum>, EvalError> {
    run(call, machine, [(0, 1)], 0)
}

/// With a term as the selector, every region runs and the results are chosen afterwards.
fn run_all(
    machine: &mut dyn Machine,
    selector: &Tensor,
    cases: Vec<(i64, usize)>,
    otherwise: usize,
) -> Result<Vec<Datum>, EvalError> {
    let is = |direction, case| selector.compare_with(direction, Scalar::Int(case));
    let is_named = cases
        .iter()
        .fold(is(Direction::empty(), 0), |any, &(case, _)| any.logical(Binary::Or, &is(Direction::EQ, case)));
    let mut results = run_where(machine, otherwise, &is_named.unary(Unary::Not).expect("it is a boolean"))?;
    for (case, region) in cases {
        let is_taken = is(Direction::EQ, case);
        for (result, yielded) in results.iter_mut().zip(run_where(machine, region, &is_taken)?) {
            let chosen = match (&yielded, &*result) {
                (Datum::Tensor(ours), Datum::Tensor(theirs)) => is_taken.select(ours, theirs).map(Datum::from),
                _ => None,
            };
            *result = chosen.ok_or_else(|| EvalError::Unsupported("chooses among more than elements".into()))?;
        }
    }
    Ok(results)
}

/// What is undefined in a region matters only where it is taken.
fn run_where(machine: &mut dyn Machine, region: usize, is_taken: &Tensor) -> Result<Vec<Datum>, EvalError> {
    let algebra = is_taken.algebra().expect("the selector is a term");
    let (outside, effects) = (algebra.take_ruled_out(), machine.effects_so_far());
    let results = machine.run_region(region, Vec::new());
    let inside = algebra.take_ruled_out();
    let shape = [inside.len() as i64];
    algebra.rule_out(&outside);
    Tensor::of_terms(is_taken.elem(), &shape, inside, algebra)
        .logical(Binary::And, &is_taken.splat(&shape))
        .spoils_run();
    if machine.effects_so_far() > effects {
        return Err(EvalError::Unsupported("has effects that depend on the inputs".into()));
    }
    results
}
