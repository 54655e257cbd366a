//! Formats of floats with at most 8 bits, most of which SMT-LIB lacks. Each is a table, made by the kernels' own rounding.

use ir::FloatKind;

use super::floats::literal;
use super::{Encoder, integers};

/// A balanced tree of tests that finds `value(key)` for the keys from `first` on. `steps` are the keys at which that
/// changes, and `is_below` tests for a key.
fn tree(first: u64, steps: &[u64], value: &dyn Fn(u64) -> String, is_below: &dyn Fn(u64) -> String) -> String {
    let (lower, [middle, upper @ ..]) = steps.split_at(steps.len() / 2) else { return value(first) };
    format!(
        "(ite {} {} {})",
        is_below(*middle),
        tree(first, lower, value, is_below),
        tree(*middle, upper, value, is_below)
    )
}

/// The keys above `low` and up to `high` at which a function changes that never comes back to an earlier value.
fn steps(low: u64, high: u64, function: &dyn Fn(u64) -> u64, found: &mut Vec<u64>) {
    if function(low) == function(high) {
        return;
    }
    if high == low + 1 {
        found.push(high);
    } else {
        steps(low, low.midpoint(high), function, found);
        steps(low.midpoint(high), high, function, found);
    }
}

impl Encoder {
    fn helper(&mut self, name: String, parameter: String, body: impl FnOnce() -> String) -> String {
        if self.declared.insert(name.clone()) {
            self.line(format!("(define-fun {name} ((x {parameter})) (_ FloatingPoint 8 24) {})", body()));
        }
        name
    }

    /// A function from the bits of an element to its value.
    pub(super) fn decoder(&mut self, kind: FloatKind) -> String {
        self.helper(format!("decode_{}", kind.name()), format!("(_ BitVec {})", kind.bits()), || {
            let is_below = |bits| format!("(bvult x {})", integers::literal(kind.bits(), bits as i64));
            tree(0, &Vec::from_iter(1..1 << kind.bits()), &|bits| literal(kind, kind.decode(bits)), &is_below)
        })
    }

    /// A function from an `f64` to the nearest element.
    pub(super) fn rounder(&mut self, kind: FloatKind) -> String {
        let of_sign = |sign: f64| {
            let (rounded, mut found) = (|size: u64| kind.round(sign * f64::from_bits(size)), Vec::new());
            steps(0, f64::INFINITY.to_bits(), &|size| rounded(size).to_bits(), &mut found);
            let is_below = |size| format!("(fp.lt (fp.abs x) {})", literal(FloatKind::F64, f64::from_bits(size)));
            tree(0, &found, &|size| literal(kind, rounded(size)), &is_below)
        };
        self.helper(format!("round_{}", kind.name()), "(_ FloatingPoint 11 53)".into(), || {
            let nan = literal(kind, kind.round(f64::NAN));
            format!("(ite (fp.isNaN x) {nan} (ite (fp.isNegative x) {} {}))", of_sign(-1.0), of_sign(1.0))
        })
    }
}
