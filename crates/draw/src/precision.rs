//! What an op's fields say of its precision, which its types do not show.

use ir::ops::Site;

/// On an op whose fields let a backend compute in fewer bits: what they ask for, for each operand that has bits to lose.
pub struct Precision(pub fn(&Site<'_>) -> Vec<Option<Level>>);

/// The greater is the more precise.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Level(pub u8, pub &'static str);

/// On an op whose fields may have it round to other bits than its types have.
pub struct Narrowing {
    /// How many bits of mantissa are left.
    pub bits: fn(&Site<'_>) -> Option<u32>,
    /// The field that says so, if the op can do without it.
    pub field: Option<&'static str>,
}
