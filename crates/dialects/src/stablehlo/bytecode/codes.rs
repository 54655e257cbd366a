//! The numbers by which dialects mark their attributes and types.

use ir::{Elem, FloatKind, Sign};

use crate::stablehlo::Version;

pub mod vhlo {
    pub mod attr {
        pub const ARRAY: u64 = 1;
        pub const BOOL: u64 = 2;
        pub const API_VERSION: u64 = 5;
        pub const DICT: u64 = 6;
        pub const FLOAT: u64 = 8;
        pub const INT: u64 = 9;
        pub const STRING: u64 = 14;
        pub const TENSOR: u64 = 15;
        pub const TYPE: u64 = 17;
        pub const SUB_AXIS: u64 = 21;
        pub const AXIS_REF: u64 = 22;
        pub const MESH_GROUPS: u64 = 23;
        pub const MESH_AXIS: u64 = 24;
        pub const MESH: u64 = 25;
    }

    pub mod ty {
        pub const COMPLEX: u64 = 1;
        pub const FUNCTION: u64 = 8;
        pub const TENSOR: u64 = 20;
        pub const ENCODED_TENSOR: u64 = 21;
        pub const TOKEN: u64 = 22;
        pub const TUPLE: u64 = 23;
        pub const QUANTIZED: u64 = 24;
        pub const UNRANKED: u64 = 25;
        pub const WITNESS: u64 = 26;
        pub const QUANTIZED_PER_AXIS: u64 = 30;
        pub const NONE: u64 = 33;
        pub const BUFFER: u64 = 41;
        pub const FUTURE: u64 = 42;
    }
}

/// Each scalar type of VHLO, with its code and the version that added it.
pub const VHLO_SCALARS: &[(Elem, u64, Version)] = {
    use Elem::{Float, Int};
    use FloatKind::*;
    use Sign::{Signless, Unsigned};
    const FIRST: Version = Version::OLDEST;
    &[
        (Elem::Bool, 0, FIRST),
        (Elem::Index, 9, FIRST),
        (Int(Signless, 2), 31, Version::new(1, 2)),
        (Int(Signless, 4), 10, FIRST),
        (Int(Signless, 8), 11, FIRST),
        (Int(Signless, 16), 12, FIRST),
        (Int(Signless, 32), 13, FIRST),
        (Int(Signless, 64), 14, FIRST),
        (Int(Unsigned, 2), 32, Version::new(1, 2)),
        (Int(Unsigned, 4), 15, FIRST),
        (Int(Unsigned, 8), 16, FIRST),
        (Int(Unsigned, 16), 17, FIRST),
        (Int(Unsigned, 32), 18, FIRST),
        (Int(Unsigned, 64), 19, FIRST),
        (Float(F4E2M1FN), 37, Version::new(1, 8)),
        (Float(F6E2M3FN), 38, Version::new(1, 8)),
        (Float(F6E3M2FN), 39, Version::new(1, 8)),
        (Float(F8E3M4), 36, Version::new(1, 7)),
        (Float(F8E4M3), 35, Version::new(1, 7)),
        (Float(F8E4M3FN), 6, FIRST),
        (Float(F8E4M3FNUZ), 27, Version::new(0, 10)),
        (Float(F8E4M3B11FNUZ), 29, Version::new(0, 11)),
        (Float(F8E5M2), 7, FIRST),
        (Float(F8E5M2FNUZ), 28, Version::new(0, 10)),
        (Float(F8E5M3FNU), 43, Version::new(1, 25)),
        (Float(F8E8M0FNU), 40, Version::new(1, 8)),
        (Float(BF16), 2, FIRST),
        (Float(F16), 3, FIRST),
        (Float(TF32), 34, Version::new(1, 6)),
        (Float(F32), 4, FIRST),
        (Float(F64), 5, FIRST),
    ]
};

/// An enum or struct attribute of StableHLO. VHLO stores it the same way, under another code.
pub struct Record {
    /// As in `Attr::Enum` or `Attr::Struct`.
    pub name: &'static str,
    pub code: u64,
    /// Nothing, if VHLO spreads the members over an op's attributes.
    pub vhlo: Option<(u64, Version)>,
    /// The cases of an enum, by number, where an empty one is a gap. A struct has none, and stores its members in order.
    pub cases: &'static [&'static str],
}

pub const DIRECTIONS: &[&str] = &["EQ", "NE", "GE", "GT", "LE", "LT"];
pub const ORDERS: &[&str] = &["NOTYPE", "FLOAT", "TOTALORDER", "SIGNED", "UNSIGNED", "WEAKORDER"];

pub const RECORDS: &[Record] = {
    const fn cases(name: &'static str, code: u64, vhlo: u64, cases: &'static [&'static str]) -> Record {
        Record { name, code, vhlo: Some((vhlo, Version::OLDEST)), cases }
    }
    const fn structure(name: &'static str, code: u64, vhlo: Option<(u64, Version)>) -> Record {
        Record { name, code, vhlo, cases: &[] }
    }
    &[
        cases("stablehlo.comparison_direction", 2, 3, DIRECTIONS),
        cases("stablehlo.comparison_type", 3, 4, ORDERS),
        cases("stablehlo.fft_type", 6, 7, &["FFT", "IFFT", "RFFT", "IRFFT"]),
        cases("stablehlo.precision", 8, 11, &["DEFAULT", "HIGH", "HIGHEST"]),
        cases("stablehlo.rng_algorithm", 9, 12, &["DEFAULT", "THREE_FRY", "PHILOX"]),
        cases("stablehlo.rng_distribution", 10, 13, &["", "UNIFORM", "NORMAL"]),
        cases("stablehlo.transpose", 12, 16, &["TRANSPOSE_INVALID", "NO_TRANSPOSE", "TRANSPOSE", "ADJOINT"]),
        Record {
            vhlo: Some((19, Version::new(1, 9))),
            ..cases("stablehlo.result_accuracy_mode", 16, 19, &["DEFAULT", "HIGHEST", "TOLERANCE"])
        },
        structure("stablehlo.result_accuracy", 17, Some((20, Version::new(1, 9)))),
        structure("stablehlo.bounds", 13, Some((18, Version::OLDEST))),
        structure("stablehlo.output_operand_alias", 14, Some((10, Version::OLDEST))),
        structure("stablehlo.channel_handle", 1, None),
        structure("stablehlo.conv", 4, None),
        structure("stablehlo.dot", 5, None),
        structure("stablehlo.gather", 7, None),
        structure("stablehlo.scatter", 11, None),
        structure("stablehlo.dot_algorithm", 15, None),
    ]
};
