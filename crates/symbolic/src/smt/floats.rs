//! Floats in SMT-LIB's theory of them. Formats of up to 8 bits are carried in `f32`, as the kernels carry them.

use ir::tensor::{Binary, Function, Order, Unary};
use ir::{Elem, FloatKind};

use super::{Encoder, bit, integers};

pub(super) fn carrier(kind: FloatKind) -> FloatKind {
    if kind.bits() <= 8 { FloatKind::F32 } else { kind }
}

pub(super) fn widths(kind: FloatKind) -> String {
    format!("{} {}", carrier(kind).exponent_bits(), carrier(kind).mantissa_bits() + 1)
}

pub(super) fn literal(kind: FloatKind, value: f64) -> String {
    format!(
        "((_ to_fp {}) {})",
        widths(kind),
        integers::literal(carrier(kind).bits(), carrier(kind).encode(value) as i64)
    )
}

fn converted(x: &str, from: FloatKind, to: FloatKind) -> String {
    if carrier(from) == carrier(to) { x.into() } else { format!("((_ to_fp {}) RNE {x})", widths(to)) }
}

/// What is known of the result of a function that is left uninterpreted.
pub(super) fn axiom(function: Function, kind: FloatKind, operands: &[&str], result: &str) -> Option<String> {
    let (a, b) = (operands[0], operands[operands.len() - 1]);
    match function {
        _ if !kind.has_nan() => None,
        Function::Unary(Unary::Exp) if kind.has_infinity() => {
            Some(format!("(ite (fp.isNaN {a}) (fp.isNaN {result}) (fp.isPositive {result}))"))
        }
        Function::Binary(Binary::Add | Binary::Subtract | Binary::Multiply | Binary::Divide) => {
            Some(format!("(=> (or (fp.isNaN {a}) (fp.isNaN {b})) (fp.isNaN {result}))"))
        }
        _ => None,
    }
}

impl Encoder {
    /// The element that has these bits.
    pub(super) fn decoded(&mut self, elem: Elem, bits: &str) -> String {
        match elem {
            Elem::Float(kind) if carrier(kind) == kind => format!("((_ to_fp {}) {bits})", widths(kind)),
            Elem::Float(kind) => format!("({} {bits})", self.decoder(kind)),
            _ => bits.into(),
        }
    }

    pub(super) fn convert_to_float(&mut self, from: Elem, to: FloatKind, x: &str) -> Option<String> {
        let of_int =
            |kind| format!("((_ to_fp{} {}) RNE {x})", if from.is_unsigned() { "_unsigned" } else { "" }, widths(kind));
        Some(match from.float_kind() {
            Some(from) if carrier(to) == to => converted(x, from, to),
            None if carrier(to) == to => of_int(to),
            Some(from) => format!("({} {})", self.rounder(to), converted(x, from, FloatKind::F64)),
            // The first of the two roundings would show.
            None if from.bits() > 53 && to.max() > (1u64 << 53) as f64 => return None,
            None => format!("({} {})", self.rounder(to), of_int(FloatKind::F64)),
        })
    }

    pub(super) fn on_floats(&mut self, function: Function, kind: FloatKind, operands: &[&str]) -> Option<String> {
        use {Binary::*, Unary::*};
        let (a, b) = (operands[0], operands[operands.len() - 1]);
        let extremum = |beats: &str, on_a_tie: &str| {
            format!(
                "(ite (or (fp.isNaN {a}) (fp.{beats} {a} {b}) (and (fp.eq {a} {b}) (fp.isNegative {on_a_tie}))) {a} {b})"
            )
        };
        let unrounded = match function {
            Function::Compare(direction, order) => return Some(integers::comparison(direction, outcomes(order, a, b))),
            Function::Convert(Elem::Bool) => return Some(bit(format!("(not (fp.isZero {a}))"))),
            Function::Convert(to) => return Some(saturated(&converted(a, kind, FloatKind::F64), to)),
            Function::Unary(IsFinite) => return Some(bit(format!("(not (or (fp.isNaN {a}) (fp.isInfinite {a})))"))),
            Function::Unary(IsInfinite) => return Some(bit(format!("(fp.isInfinite {a})"))),
            Function::Unary(IsPositiveInfinity) => {
                return Some(bit(format!("(and (fp.isInfinite {a}) (fp.isPositive {a}))")));
            }
            Function::Unary(IsNegativeInfinity) => {
                return Some(bit(format!("(and (fp.isInfinite {a}) (fp.isNegative {a}))")));
            }
            Function::Binary(Maximum) => return Some(extremum("gt", b)),
            Function::Binary(Minimum) => return Some(extremum("lt", a)),
            Function::Unary(Abs) => format!("(fp.abs {a})"),
            Function::Unary(Negate) => format!("(fp.neg {a})"),
            Function::Unary(Sign) => {
                let [minus_one, one] = [-1.0, 1.0].map(|it| literal(kind, it));
                format!("(ite (or (fp.isNaN {a}) (fp.isZero {a})) {a} (ite (fp.isNegative {a}) {minus_one} {one}))")
            }
            Function::Unary(Ceil) => format!("(fp.roundToIntegral RTP {a})"),
            Function::Unary(Floor) => format!("(fp.roundToIntegral RTN {a})"),
            Function::Unary(RoundTiesAway) => format!("(fp.roundToIntegral RNA {a})"),
            Function::Unary(RoundTiesEven) => format!("(fp.roundToIntegral RNE {a})"),
            Function::Unary(Sqrt) => format!("(fp.sqrt RNE {a})"),
            Function::Binary(Add) => format!("(fp.add RNE {a} {b})"),
            Function::Binary(Subtract) => format!("(fp.sub RNE {a} {b})"),
            Function::Binary(Multiply) => format!("(fp.mul RNE {a} {b})"),
            Function::Binary(Divide) => format!("(fp.div RNE {a} {b})"),
            Function::Fma if carrier(kind) == kind => format!("(fp.fma RNE {})", operands.join(" ")),
            _ => return None,
        };
        self.convert_to_float(Elem::Float(carrier(kind)), kind, &unrounded)
    }
}

/// When `a` is less than, equal to and greater than `b`. Where a NaN stands in the total order is never asked, as a
/// run that asks is not defined.
fn outcomes(order: Order, a: &str, b: &str) -> [String; 3] {
    let less = |a: &str, b: &str| match order {
        Order::Partial => format!("(fp.lt {a} {b})"),
        Order::Total => format!("(or (fp.lt {a} {b}) (and (fp.isNegative {a}) (fp.isPositive {b})))"),
        Order::Weak => format!("(or (fp.lt {a} {b}) (and (fp.isNaN {b}) (not (fp.isNaN {a}))))"),
    };
    let equal = match order {
        Order::Partial => format!("(fp.eq {a} {b})"),
        Order::Total => format!("(= {a} {b})"),
        Order::Weak => format!("(or (fp.eq {a} {b}) (= {a} {b}))"),
    };
    [less(a, b), equal, less(b, a)]
}

/// An `f64` as the nearest integer toward zero that `to` has, and NaN as 0.
fn saturated(x: &str, to: Elem) -> String {
    let (least, most) = to.int_range().into_inner();
    let [lowest, highest, zero] = [least, most, 0].map(|it| integers::literal(to.bits(), it as i64));
    let [floor, ceiling] = [least, most + 1].map(|it| literal(FloatKind::F64, it as f64));
    let inside = format!("((_ fp.to_{}bv {}) RTZ {x})", if to.is_unsigned() { 'u' } else { 's' }, to.bits());
    format!(
        "(ite (fp.isNaN {x}) {zero} (ite (fp.leq {x} {floor}) {lowest} (ite (fp.geq {x} {ceiling}) {highest} {inside})))"
    )
}
