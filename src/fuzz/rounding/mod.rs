//! Tells a change in rounding from a change in meaning.
//!
//! No fixed tolerance can: cancellation makes rounding errors of any relative size, while a constant that
//! is wrong in its sixth digit makes a small one. So results that are not plainly close are computed
//! again in `f64`, where nothing narrow rounds or overflows, and then many more times with every float
//! shaken by about the rounding error of its own type. What the shaking cannot explain is a difference.
//!
//! A type that is coarser than any in which the original rounds gets no such allowance. Its roundings stay in.

mod floats;
mod widened;

use interp::{Difference, Numerics, Outcome, Tolerance};
use ir::ops::{Datum, Grid, Traits};
use ir::tensor::{Scalar, Tensor};
use ir::{FloatKind, Module, verify};

use self::floats::{epsilon, expressed, floats, kind_of, tensors};
use self::widened::{Widened, asked_rounding, coarsest_rounding, stays_finite, widened, widened_datum};
use super::executable::Executable;
use super::subject::types_in;

/// How many times each program is shaken before a difference stands.
const SHAKES: u64 = 24;

/// How many times the spread of the shaken results a difference may be.
const MARGIN: f64 = 4.0;

/// Anything smaller may be what is left of an underflow, in `f32` and in `f64`.
const NEGLIGIBLE: [f64; 2] = [1e-30, 1e-290];

/// Whether no input is large enough for two spellings of one function to overflow differently.
pub fn are_moderate(inputs: &[Datum]) -> bool {
    inputs.iter().filter_map(Datum::as_tensor).flat_map(floats).all(|value| value.l1_norm() <= 30.0)
}

/// What two programs gave on the same inputs.
pub struct Runs<'r> {
    pub programs: [&'r Module; 2],
    pub outcomes: [&'r Outcome; 2],
    pub inputs: &'r [Datum],
    pub grid: Grid,
}

pub enum Closeness {
    Near,
    /// The original is held to nothing on these inputs, or the programs cannot be run in `f64`.
    Unknown,
    Apart(Difference),
}

impl Runs<'_> {
    /// Looks for a difference that rules of this level may not make.
    pub fn compare(&self, numerics: Numerics) -> Closeness {
        self.compare_assuming(usize::from(numerics == Numerics::FastMath)).unwrap_or(Closeness::Unknown)
    }

    /// Leaves aside every case in which something is not finite in either program.
    pub fn compare_where_finite(&self) -> Closeness {
        self.compare_assuming(2).unwrap_or(Closeness::Unknown)
    }

    /// The first `finite` programs are held to nothing once one of their values is not finite.
    fn compare_assuming(&self, finite: usize) -> Option<Closeness> {
        let Runs { programs, inputs, grid, .. } = *self;
        let outcomes = [0, 1].map(|side| expressed(programs[side], self.outcomes[side]));
        let [ours, theirs] = outcomes.each_ref().map(without_floats);
        if let Some(difference) = Tolerance::default().first_difference(&ours, &theirs) {
            let is_excused = finite > 0 && !stays_finite(programs[0], inputs, grid)
                || finite > 1 && has_only_float_composites(programs[0]);
            return (!is_excused).then_some(Closeness::Apart(difference));
        }
        let pairs: Vec<(&Tensor, &Tensor)> = tensors(&outcomes[0]).into_iter().zip(tensors(&outcomes[1])).collect();
        let suspects: Vec<bool> = pairs.iter().flat_map(|(ours, theirs)| are_apart(ours, theirs)).collect();
        if !suspects.contains(&true) {
            return Some(Closeness::Near);
        }
        let (coarsest, least) = (coarsest_rounding(programs[0]), asked_rounding(programs[0]));
        let wide = programs.map(|program| widened(program, coarsest.max(least)));
        wide.iter().try_for_each(verify::verify).ok()?;
        let sides = [0, 1].map(|side| Widened {
            narrow: programs[side],
            wide: &wide[side],
            program: Executable::new(&wide[side], Numerics::Rounding, grid),
            coarsest,
            least,
        });
        let results =
            |side: usize, seed| sides[side].results(inputs, seed).filter(|floats| floats.len() == suspects.len());
        let exact = [results(0, None)?, results(1, None)?];
        let wide_inputs: Vec<Datum> = inputs.iter().map(widened_datum).collect();
        wide[..finite].iter().all(|program| stays_finite(program, &wide_inputs, grid)).then_some(())?;

        let is_f64 = |module| {
            types_in(module).filter_map(|ty| kind_of(ty.expressed().elem()?)).all(|kind| kind == FloatKind::F64)
        };
        let negligible = NEGLIGIBLE[usize::from(is_f64(programs[0]))];
        let mut spread = vec![0.0f64; suspects.len()];
        let stands = |at: usize, spread: f64| match (exact[0][at].is_finite(), exact[1][at].is_finite()) {
            (true, true) => (exact[0][at] - exact[1][at]).l1_norm() > MARGIN * spread + negligible,
            (ours, theirs) => ours != theirs && spread.is_finite(),
        };
        let mut left: Vec<usize> = (0..suspects.len()).filter(|&at| suspects[at] && stands(at, 0.0)).collect();
        for turn in 0..2 * SHAKES {
            if left.is_empty() {
                break;
            }
            let side = turn as usize % 2;
            let shaken = results(side, Some(turn))?;
            for &at in &left {
                let moved = match (exact[side][at].is_finite(), shaken[at].is_finite()) {
                    (true, true) => (shaken[at] - exact[side][at]).l1_norm(),
                    (false, false) => 0.0,
                    _ => f64::INFINITY,
                };
                spread[at] = spread[at].max(2.0 * moved);
            }
            left.retain(|&at| stands(at, spread[at]));
        }
        Some(left.first().and_then(|&at| locate(&pairs, at)).map_or(Closeness::Near, Closeness::Apart))
    }
}

/// If so, an integer can differ from what their meanings give only since a rounding flipped a later comparison.
fn has_only_float_composites(module: &Module) -> bool {
    let composites = module.walk(module.root()).filter(|&op| module.def(op).has(Traits::COMPOSITE));
    composites.flat_map(|op| module.result_types(op)).all(|ty| ty.elem().and_then(kind_of).is_some())
}

/// The outcome with its floats set to zero, so that all else can be compared exactly.
fn without_floats(outcome: &Outcome) -> Outcome {
    fn blank(datum: &mut Datum) {
        match datum {
            Datum::Tensor(tensor) if tensor.ints().is_none() => {
                *tensor = Tensor::scalar(tensor.elem(), Scalar::Int(0)).splat(tensor.shape())
            }
            Datum::Tuple(members) => members.iter_mut().for_each(blank),
            _ => {}
        }
    }
    let mut outcome = outcome.clone();
    outcome
        .results
        .iter_mut()
        .chain(outcome.effects.iter_mut().flat_map(|effect| &mut effect.operands))
        .for_each(blank);
    outcome
}

/// For each float, whether the two are further apart than a few roundings at the size of the largest.
fn are_apart(ours: &Tensor, theirs: &Tensor) -> Vec<bool> {
    let largest = floats(ours).filter(|value| value.is_finite()).map(|value| value.l1_norm()).fold(0.0, f64::max);
    let slack = MARGIN * kind_of(ours.elem()).map_or(0.0, epsilon) * largest;
    floats(ours)
        .zip(floats(theirs))
        .map(
            |(a, b)| {
                if a.is_finite() && b.is_finite() { (a - b).l1_norm() > slack } else { a.is_finite() != b.is_finite() }
            },
        )
        .collect()
}

/// Says where the float at `position` among all floats is.
fn locate(pairs: &[(&Tensor, &Tensor)], mut position: usize) -> Option<Difference> {
    for (index, (ours, theirs)) in pairs.iter().enumerate().filter(|(_, (ours, _))| ours.ints().is_none()) {
        if position < ours.len() {
            let place = format!("result {index} at {:?}", ours.index_of(position));
            return Some(Difference {
                place,
                first: ours.show_element(position),
                second: theirs.show_element(position),
                ops: [None; 2],
            });
        }
        position -= ours.len();
    }
    None
}
