//! The library's enums, as the values of options.

use std::fmt::Display;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use interp::Numerics;
use ir::Name;

use crate::driver::egraph::Driver;

pub fn numerics() -> impl TypedValueParser<Value = Numerics> {
    one_of(&[
        (Numerics::Exact, "The same bits for every input"),
        (Numerics::Rounding, "The same function over the reals; rounding and the sign of a zero may change"),
        (Numerics::FastMath, "As `rounding`, assuming that no value is NaN or infinite"),
    ])
}

pub fn driver() -> impl TypedValueParser<Value = Driver> {
    one_of(&[
        (Driver::Greedy, "Apply each rule as soon as it matches"),
        (Driver::Egraph, "Then search an e-graph for a cheaper program"),
    ])
}

fn one_of<T: Copy + Display + Send + Sync>(choices: &'static [(T, &str)]) -> impl TypedValueParser<Value = T> {
    let values =
        choices.iter().map(|(choice, help)| PossibleValue::new(Name::new(&choice.to_string()).as_str()).help(help));
    PossibleValuesParser::new(values).try_map(|word| {
        choices.iter().map(|&(choice, _)| choice).find(|choice| choice.to_string() == word).ok_or("unknown value")
    })
}
