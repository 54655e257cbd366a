//! Floats are spelled as MLIR spells them, and read back.

use ir::{Attr, FloatKind};
use mlir::text::parse_attr;

use crate::bundled;

#[test]
fn spells_floats_as_mlir_does() {
    for text in [
        "0.899999976 : f32",
        "4.471500e-02 : f32",
        "9.99999997E-7 : f32",
        "9.9999999999999995E-7 : f64",
        "-0.000000e+00 : f32",
        "3.40282347E+38 : f32",
        "0x4B7FFFFF : f32",
        "0xFF800000 : f32",
        "4.940660e-324 : f64",
        "1.7976931348623157E+308 : f64",
        "0.00392156886 : f32",
        "123.456703 : f32",
    ] {
        assert_eq!(parse_attr(bundled(), text).unwrap().to_string(), text);
    }
}

#[test]
fn every_narrow_float_reads_back() {
    for kind in FloatKind::ALL.into_iter().filter(|kind| kind.bits() <= 16) {
        for attr in (0..1 << kind.bits()).step_by(if kind.bits() > 8 { 37 } else { 1 }) {
            let attr = Attr::Float(attr, kind);
            assert_eq!(parse_attr(bundled(), &attr.to_string()).unwrap(), attr);
        }
    }
}
