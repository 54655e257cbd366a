//! How far a rewrite may change results.

use std::fmt;

/// What a rule promises about results, from the strictest level to the loosest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Numerics {
    /// The same bits for every input
    #[default]
    Exact,
    /// The same function over the reals; rounding and the sign of a zero may change
    Rounding,
    /// As `rounding`, assuming that no value is NaN or infinite
    FastMath,
}

/// As spelled on the command line.
impl fmt::Display for Numerics {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Numerics::Exact => "exact",
            Numerics::Rounding => "rounding",
            Numerics::FastMath => "fast-math",
        })
    }
}
