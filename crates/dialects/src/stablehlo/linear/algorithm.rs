//! `#stablehlo.dot_algorithm`: how a backend is to compute a `dot_general`.

use ir::FloatKind::{self, BF16, F16, F32, F64, TF32};
use ir::ops::{Invalid, ensure};
use ir::tensor::Tensor;
use ir::{Attr, Dict, Elem};

use crate::stablehlo::attributes::DOT_ALGORITHM;

#[derive(Clone, Copy)]
pub struct Algorithm {
    /// The types that the operands are rounded to, or split into.
    pub precisions: [Elem; 2],
    pub accumulation: FloatKind,
    /// Whether each operand is split into parts, whose products together come close to the whole one.
    pub splits: bool,
}

impl Algorithm {
    /// `attr` must have passed [`check`].
    pub fn of(attr: &Attr) -> Option<Algorithm> {
        let Attr::Struct(_, members) = attr else { return None };
        Some(Algorithm {
            precisions: [float(members, "lhs_precision_type")?, float(members, "rhs_precision_type")?].map(Elem::Float),
            accumulation: float(members, "accumulation_type")?,
            splits: members.get("num_primitive_operations")?.as_int()? > 1,
        })
    }

    /// The operands as the algorithm multiplies them.
    pub fn round(self, operands: [&Tensor; 2]) -> [Tensor; 2] {
        std::array::from_fn(|side| match operands[side] {
            whole if self.splits || !whole.elem().is_float() => whole.clone(),
            whole => whole.convert(self.precisions[side]),
        })
    }
}

fn float(members: &Dict, name: &str) -> Option<FloatKind> {
    if let Elem::Float(kind) = members.get(name)?.as_type()?.elem()? { Some(kind) } else { None }
}

/// Accepts the algorithms that some hardware has, as StableHLO does.
pub fn check(algorithm: &Attr) -> Result<(), Invalid> {
    let members = match algorithm {
        Attr::Struct(def, members) if **def == DOT_ALGORITHM => members,
        _ => return Err(Invalid(format!("has the wrong kind of value for `algorithm`: {algorithm}"))),
    };
    let float = |name: &str| float(members, name);
    let count = |name: &str| members.get(name).and_then(Attr::as_int).unwrap_or_default();
    let imprecise = members.get("allow_imprecise_accumulation") == Some(&Attr::Bool(true));
    let types = (float("lhs_precision_type"), float("rhs_precision_type"), float("accumulation_type"));
    let known = match (types, count("num_primitive_operations")) {
        ((Some(lhs), Some(rhs), Some(F32)), 1) if lhs.bits() == 8 && rhs.bits() == 8 => true,
        ((Some(lhs), Some(rhs), Some(sum)), operations) if lhs == rhs && !imprecise => matches!(
            (lhs, sum, operations),
            (F16, F16 | F32, 1)
                | (BF16, BF16, 1)
                | (BF16, F32, 1 | 3 | 6 | 9)
                | (TF32, F32, 1 | 3)
                | (F32, F32, 1)
                | (F64, F64, 1)
        ),
        _ => false,
    };
    let whole = count("lhs_component_count") == 1 && count("rhs_component_count") == 1;
    ensure!(known && whole, "has an algorithm that no hardware is known to support: {algorithm}");
    Ok(())
}
