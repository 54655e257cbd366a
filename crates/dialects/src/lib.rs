//! The dialects that come with rewright, a folder to each.
//!
//! A folder has all that is known of its dialect's ops: their types, syntax, bytecode, evaluation and cost, and how the
//! fuzzer draws them. `shared` has the pieces that several dialects use.

mod arith;
mod builtin;
mod cf;
pub mod check;
mod chlo;
mod func;
mod linalg;
mod math;
mod ml_program;
mod quant;
mod scf;
mod sdy;
mod shared;
pub mod stablehlo;
mod tensor;
#[cfg(test)]
mod testing;
#[cfg(test)]
mod tests;
mod tf;
mod tosa;

use std::sync::{Arc, LazyLock};

use ir::ops::Registry;

/// All of them. StableHLO is the default dialect.
pub fn bundled() -> &'static Arc<Registry> {
    static BUNDLED: LazyLock<Arc<Registry>> = LazyLock::new(|| {
        let dialects = [
            stablehlo::dialect(),
            stablehlo::vhlo_dialect(),
            chlo::dialect(),
            sdy::dialect(),
            builtin::dialect(),
            func::dialect(),
            arith::dialect(),
            math::dialect(),
            tensor::dialect(),
            linalg::dialect(),
            scf::dialect(),
            cf::dialect(),
            quant::dialect(),
            ml_program::dialect(),
            tosa::dialect(),
        ];
        let mut registry = Registry::default();
        for dialect in dialects.into_iter().chain(check::dialects()).chain(tf::dialects()) {
            registry.register(dialect).expect("the bundled dialects are well formed");
        }
        registry.into()
    });
    &BUNDLED
}
