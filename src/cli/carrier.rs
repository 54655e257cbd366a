//! How element types that NumPy lacks travel as ones that it has.

use ir::tensor::{Scalar, Tensor};
use ir::{Elem, FloatKind, Sign};

/// Why an array can't stand for a tensor.
#[derive(Debug, PartialEq)]
pub enum Misfit {
    Type,
    /// The first element that is out of range: its position in row-major order, and its text.
    Element(usize, String),
}

/// The type that `elem` travels as: its own, or one of NumPy's that holds all its values.
pub fn carrier(elem: Elem) -> Elem {
    match elem {
        Elem::Bool | Elem::Int(Sign::Unsigned, 8 | 16 | 32 | 64) => elem,
        Elem::Int(_, bits @ (8 | 16 | 32 | 64)) => Elem::Int(Sign::Signless, bits),
        Elem::Int(_, 25..) | Elem::Index => Elem::I64,
        Elem::Float(FloatKind::F16 | FloatKind::F64) | Elem::Complex(FloatKind::F64) => elem,
        Elem::Complex(_) => Elem::Complex(FloatKind::F32),
        Elem::Int(..) | Elem::Float(_) => Elem::F32,
    }
}

/// An array as a tensor of `elem`. Floats are rounded to it as a literal would be, and nothing wraps or overflows.
pub fn adapt(array: &Tensor, elem: Elem) -> Result<Tensor, Misfit> {
    let (held, carrier) = (array.elem(), carrier(elem));
    // An integer type that NumPy lacks is as well served by one that it has.
    let is_narrow_int = elem.is_int() && carrier.bits() != elem.bits();
    if held != carrier && !(is_narrow_int && held.is_int()) {
        return Err(Misfit::Type);
    }
    if held != elem
        && let Some(position) = array.scalars().position(|value| !holds(elem, value, held))
    {
        return Err(Misfit::Element(position, array.show_element(position)));
    }
    Ok(array.convert(elem))
}

fn holds(elem: Elem, value: Scalar, held: Elem) -> bool {
    match (value, elem) {
        (Scalar::Float(value), Elem::Float(kind)) => is_in_range(kind, value),
        (Scalar::Complex(value), Elem::Complex(kind)) => is_in_range(kind, value.re) && is_in_range(kind, value.im),
        (Scalar::Float(value), _) => value.fract() == 0.0 && elem.int_range().contains(&(value as i128)),
        (Scalar::Int(value), _) if held.is_unsigned() => elem.int_range().contains(&i128::from(value as u64)),
        (Scalar::Int(value), _) => elem.int_range().contains(&i128::from(value)),
        (Scalar::Complex(_), _) => false,
    }
}

fn is_in_range(kind: FloatKind, value: f64) -> bool {
    match value {
        _ if value.is_nan() => kind.has_nan(),
        _ if value.is_infinite() => kind.has_infinity(),
        // A format without a sign or a zero rounds such values further than to zero.
        _ => value.abs() <= kind.max() && (kind.round(value) - value).abs() <= value.abs(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fits(held: &str, value: Scalar, elem: &str) -> bool {
        let [held, elem] = [held, elem].map(|word| Elem::from_keyword(word).unwrap());
        adapt(&Tensor::scalar(held, value), elem).inspect_err(|misfit| assert_ne!(*misfit, Misfit::Type)).is_ok()
    }

    #[test]
    fn integers_fit_from_their_least_to_their_most() {
        for (elem, least, most) in [("i2", -2, 1), ("i4", -8, 7), ("si4", -8, 7), ("ui4", 0, 15), ("ui2", 0, 3)] {
            for value in least - 2..most + 3 {
                let expected = (least..=most).contains(&value);
                assert_eq!(fits("i8", Scalar::Int(value), elem), expected, "{value} as {elem}");
                assert_eq!(fits("f32", Scalar::Float(value as f64), elem), expected, "{value}.0 as {elem}");
            }
        }
        assert!(fits("i64", Scalar::Int((1 << 47) - 1), "i48") && !fits("i64", Scalar::Int(1 << 47), "i48"));
        assert!(!fits("ui64", Scalar::Int(-1), "i4") && !fits("i64", Scalar::Int(-1), "ui48"));
        assert!([1.5, f64::NAN, f64::INFINITY].into_iter().all(|value| !fits("f32", Scalar::Float(value), "i4")));
    }

    #[test]
    fn floats_round_but_stay_in_range() {
        let (nan, infinity) = (f64::NAN, f64::INFINITY);
        for (elem, held, refused) in [
            ("bf16", &[0.1, -0.0, nan, -infinity][..], &[f32::MAX.into()][..]),
            ("f8E4M3FN", &[448.0, 1e-10, nan], &[1000.0, infinity]),
            ("f4E2M1FN", &[-6.0, 0.7], &[100.0, nan, infinity]),
            ("f8E8M0FNU", &[0.25, 3.0], &[0.0, -2.0]),
        ] {
            assert!(held.iter().all(|&value| fits("f32", Scalar::Float(value), elem)), "{elem}");
            assert!(refused.iter().all(|&value| !fits("f32", Scalar::Float(value), elem)), "{elem}");
        }
    }

    #[test]
    fn doubles_are_not_silently_rounded() {
        assert_eq!(adapt(&Tensor::scalar(Elem::F64, Scalar::Float(0.1)), Elem::F32).unwrap_err(), Misfit::Type);
    }
}
