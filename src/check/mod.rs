//! Checks of rules: their `test` items, and fuzzing.

pub mod tests;
