//! Runs a program in `f64`, as it is or with its floats shaken.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use draw::Narrowing;
use interp::{Numerics, Rng};
use ir::ops::{Datum, Grid, Purpose, Site, Traits};
use ir::tensor::{Scalar, Tensor};
use ir::{Elem, FloatKind, Module, Op, Quantized, Type, TypeKind, Types};
use num_complex::Complex64;

use super::floats::{all_floats, epsilon, expressed, floats, kind_of};
use crate::fuzz::executable::Executable;
use crate::fuzz::retype::retyped;
use crate::fuzz::subject::types_in;

fn wide_type(ty: Type) -> Type {
    match ty.elem() {
        Some(Elem::Float(_)) => ty.with_element(Elem::F64),
        Some(Elem::Complex(_)) => ty.with_element(Elem::Complex(FloatKind::F64)),
        _ if let Some(narrow) = ty.quantized() => {
            let rounded = |&bits: &u64| {
                narrow.expressed.float_kind().map_or(bits, |kind| kind.round(f64::from_bits(bits)).to_bits())
            };
            let wide = Quantized {
                expressed: Elem::F64,
                scales: narrow.scales.iter().map(rounded).collect(),
                ..narrow.clone()
            };
            ty.with_element(Type::new(&TypeKind::Quantized(wide.into())))
        }
        _ => ty,
    }
}

/// `module` in `f64`, without the fields that ask for a rounding error of up to `allowed`.
pub fn widened(module: &Module, allowed: f64) -> Module {
    let mut wide = retyped(module, &wide_type);
    for op in module.walk(module.root()) {
        if let Some(field) = asked_of(module, op).filter(|&(_, error)| error <= allowed).and_then(|(it, _)| it.field) {
            wide.set_attributes(op, module.fields(op).without(field), module.attrs(op).clone());
        }
    }
    wide
}

/// Whether the results of `op` may have been rounded. A whole number in a constant is taken as meant.
fn rounds(module: &Module, op: Op, results: &[Datum]) -> bool {
    match module.def(op) {
        def if def.has(Traits::CONSTANT) => results
            .iter()
            .filter_map(Datum::as_tensor)
            .flat_map(floats)
            .any(|value| value.re.fract() != 0.0 || value.l1_norm() > 8.0),
        def => def.is_native() && def.rounds(),
    }
}

pub fn widened_datum(datum: &Datum) -> Datum {
    match datum {
        Datum::Tensor(tensor) => {
            wide_type(tensor.ty()).elem().map_or(datum.clone(), |elem| tensor.convert(elem).into())
        }
        Datum::Tuple(members) => Datum::Tuple(members.iter().map(widened_datum).collect()),
        Datum::Token => Datum::Token,
    }
}

/// The rounding error of the coarsest type in which a program rounds or, if it never does, that it has at all.
pub fn coarsest_rounding(module: &Module) -> f64 {
    let coarsest = |types: &mut dyn Iterator<Item = Type>| {
        types.filter_map(|ty| kind_of(ty.expressed().elem()?)).map(epsilon).reduce(f64::max)
    };
    let rounding = module.walk(module.root()).filter(|&op| module.def(op).is_native() && module.def(op).rounds());
    let results = coarsest(&mut rounding.flat_map(|op| module.result_types(op)));
    results.or_else(|| coarsest(&mut types_in(module))).unwrap_or(epsilon(FloatKind::F64))
}

/// The rounding error that the fields of an op ask for.
fn asked_of(module: &Module, op: Op) -> Option<(&Narrowing, f64)> {
    let narrowing: &Narrowing = module.def(op).interfaces.get()?;
    Some((narrowing, 0.5f64.powi((narrowing.bits)(&Site::of(module, op))?.min(64) as i32)))
}

/// The greatest of those. Any value may reach that op, so each is shaken by as much.
pub fn asked_rounding(module: &Module) -> f64 {
    module.walk(module.root()).filter_map(|op| asked_of(module, op)).fold(0.0, |most, (_, error)| error.max(most))
}

pub struct Widened<'w> {
    pub narrow: &'w Module,
    pub wide: &'w Module,
    pub program: Executable<'w>,
    /// No value is shaken by more than this for its type's sake, nor by less than `least`.
    pub coarsest: f64,
    pub least: f64,
}

impl Widened<'_> {
    /// Every float that comes out. With a seed, inputs and rounded results are shaken.
    pub fn results(&self, inputs: &[Datum], seed: Option<u64>) -> Option<Vec<Complex64>> {
        let (narrow, coarsest, least, rng) =
            (self.narrow, self.coarsest, self.least, Mutex::new(Rng::new(seed.unwrap_or_default())));
        let shake = |wide: &mut Tensor, kind: FloatKind, underflows: bool| {
            let Some(mut rng) = seed.and(rng.lock().ok()) else { return };
            let (relative, absolute) = (epsilon(kind).min(coarsest).max(least), kind.decode(1));
            let moved = |value: Complex64| {
                let shaken = value * (1.0 + rng.uniform(-relative, relative));
                Scalar::Complex(if underflows { shaken + rng.uniform(-absolute, absolute) } else { shaken })
            };
            *wide = Tensor::from_scalars(wide.elem(), wide.shape(), floats(wide).map(moved));
        };
        let mut wide_inputs: Vec<Datum> = inputs.iter().map(widened_datum).collect();
        for (wide, input) in wide_inputs.iter_mut().zip(inputs) {
            if let (Datum::Tensor(wide), Some(kind)) = (wide, input.ty().elem().and_then(kind_of)) {
                shake(wide, kind, false);
            }
        }
        let tap = |op: Op, results: &mut [Datum]| {
            let types = if rounds(narrow, op, results) { narrow.result_types(op) } else { Types::new() };
            for (wide, elem) in results.iter_mut().zip(types.iter().map(|ty| ty.elem())) {
                let (Datum::Tensor(wide), Some((elem, kind))) = (wide, elem.zip(elem.and_then(kind_of))) else {
                    continue;
                };
                if epsilon(kind) > coarsest.max(least) {
                    *wide = wide.convert(elem).convert(wide.elem());
                }
                // A constant that a rule computed may also have underflowed.
                shake(wide, kind, narrow.operands(op).is_empty());
            }
        };
        let outcome = self.program.run_tapped(&wide_inputs, 100, Some(&tap))?.ok()?;
        Some(all_floats(&expressed(self.wide, &outcome)))
    }
}

/// Whether every float that a function computes, outside its regions, is finite.
pub fn stays_finite(module: &Module, inputs: &[Datum], grid: Grid) -> bool {
    let is_finite = AtomicBool::new(true);
    let watch = |op: Op, results: &mut [Datum]| {
        let is_outermost = module.parent(op).is_some_and(|parent| module.serves(parent, Purpose::Function));
        let computes =
            module.operands(op).len() + module.regions(op).len() > 0 && !module.def(op).has(Traits::REARRANGES);
        if is_outermost
            && computes
            && results.iter().filter_map(Datum::as_tensor).flat_map(floats).any(|value| !value.is_finite())
        {
            is_finite.store(false, Ordering::Relaxed);
        }
    };
    let outcome =
        Executable::new(module, Numerics::Rounding, grid).run_tapped(inputs, 100, Some(&watch)).and_then(Result::ok);
    is_finite.into_inner() && outcome.is_some_and(|outcome| all_floats(&outcome).iter().all(|value| value.is_finite()))
}
