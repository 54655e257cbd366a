//! The nanoseconds that each kind of work takes. A `param` of the same name, as a target has, overrides each.

use crate::rewrite::{Coerce, Rewriter};

macro_rules! rates {
    ($($(#[$doc:meta])* $name:ident = $default:literal,)*) => {
        pub struct Rates { $($(#[$doc])* pub $name: f64,)* }

        impl Rates {
            pub fn of(rewriter: &mut Rewriter<'_>) -> Rates {
                Rates { $($name: stated(rewriter, stringify!($name)).unwrap_or($default),)* }
            }
        }
    };
}

// The defaults only rank work and memory traffic, as any backend would.
rates! {
    launch_ns = 100.0,
    /// For each byte that is written to memory and read again.
    byte_ns = 0.04,
    /// More, for each byte of a buffer that is past the cache.
    far_byte_ns = 0.04,
    /// More again, for each byte of a buffer so large that it is mapped anew on each run.
    fresh_byte_ns = 0.0,
    product_launch_ns = 400.0,
    /// For each multiplication and addition in a dot or a convolution.
    product_term_ns = 0.04,
    /// For each byte of its operands and its result.
    product_byte_ns = 0.01,
    arithmetic_ns = 0.05,
    /// More than that.
    quotient_ns = 0.15,
    function_ns = 0.8,
    /// For each element that a concatenation, a pad or a gather moves.
    copy_ns = 0.3,
    /// For each element that is read out of order.
    strided_ns = 0.3,
    /// More, for each element of a loop whose rows are too short for vectors.
    short_row_ns = 0.0,
    reduction_step_ns = 0.3,
    /// For each row that a reduction reads.
    reduction_row_ns = 0.0,
    window_step_ns = 1.0,
    /// For each element of any other op.
    serial_ns = 1.0,
}

fn stated(rewriter: &mut Rewriter<'_>, name: &str) -> Option<f64> {
    let is_rate = |it: &&crate::lang::library::Function| it.name == name && it.parameters.is_empty() && it.slots == 0;
    let param = rewriter.library.functions.iter().find(is_rate)?;
    let evaluator = &mut rewriter.evaluator();
    evaluator.eval(&param.body).and_then(|rate| evaluator.float(&rate)).ok().filter(|rate| rate.is_finite())
}
