//! Tries an elementwise rewrite on every value of its inputs, where they have at most 16 bits in all.

use interp::Numerics;
use ir::ops::{Datum, Purpose, Traits};
use ir::tensor::{Scalar, Tensor};
use ir::verify::verify;
use ir::{Attr, Elem, Module, Type, name};

use super::judge::{Evidence, Pair};
use super::retype::retyped;

const MOST_BITS: u32 = 16;

/// Whether each element of each result depends only on the same element of the inputs.
fn is_elementwise(module: &Module) -> bool {
    module.walk(module.root()).all(|op| match module.fields(op).get(name!("value")) {
        Some(value) => matches!(value, Attr::Dense(dense) if dense.is_splat()),
        None => {
            let is_structure = op == module.root() || module.serves(op, Purpose::Function) || module.is_terminator(op);
            is_structure
                || Some(module.def(op))
                    .filter(|def| def.is_native())
                    .is_some_and(|def| def.traits.contains(Traits::ELEMENTWISE))
        }
    })
}

/// Whether a pair with these inputs can be tried on all their values.
pub fn applies(pair: &Pair<'_>, inputs: &[Type]) -> bool {
    let bits: Option<u32> = inputs.iter().map(|ty| ty.elem().filter(|_| ty.is_tensor()).map(Elem::bits)).sum();
    let is_narrow = bits.is_some_and(|bits| (2..=MOST_BITS).contains(&bits));
    is_narrow && pair.numerics == Numerics::Exact && is_elementwise(&pair.before) && is_elementwise(&pair.after)
}

fn decode(elem: Elem, bits: i64) -> Scalar {
    let bits = bits & ((1 << elem.bits()) - 1);
    if let Elem::Float(kind) = elem { Scalar::Float(kind.decode(bits as u64)) } else { Scalar::Int(bits) }
}

/// Inputs of these types on which the pair differs, if there are any. Each is a splat.
pub fn refute(pair: &Pair<'_>, types: &[Type]) -> Option<Vec<Datum>> {
    let elems: Vec<Elem> = types.iter().map(|ty| ty.elem()).collect::<Option<_>>()?;
    let column = |input: usize, rows: &[i64]| {
        let shift: u32 = elems[..input].iter().map(|elem| elem.bits()).sum();
        Tensor::from_scalars(
            elems[input],
            &[rows.len() as i64],
            rows.iter().map(|row| decode(elems[input], row >> shift)),
        )
    };
    let all: Vec<i64> = (0..1 << elems.iter().map(|elem| elem.bits()).sum::<u32>()).collect();
    // One row that is not defined, as a division by zero, spoils its whole run. So such runs are halved.
    let (mut pending, mut runs_left) = (vec![&all[..]], 0..48);
    while let Some(rows) = pending.pop().filter(|_| runs_left.next().is_some()) {
        let stretch =
            |module| retyped(module, &|ty| if ty.is_tensor() { ty.with_shape(&[rows.len() as i64]) } else { ty });
        let (before, after) = (stretch(&pair.before), stretch(&pair.after));
        verify(&before).and(verify(&after)).ok()?;
        let (first, second) = rows.split_at(rows.len() / 2);
        match pair.with(before, after).try_inputs((0..elems.len()).map(|input| column(input, rows).into()).collect()) {
            Evidence::Differs(_) if rows.len() == 1 => {
                let splat = |(input, ty): (usize, &Type)| {
                    Some(column(input, rows).reshaped(&[]).splat(ty.static_shape()?).into())
                };
                return types.iter().enumerate().map(splat).collect();
            }
            Evidence::Differs(_) => (pending, runs_left) = (vec![second, first], 0..48),
            Evidence::Nothing if rows.len() > 64 => pending.extend([first, second]),
            _ => {}
        }
    }
    None
}
