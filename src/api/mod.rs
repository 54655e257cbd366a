//! The public way to compile and apply rules.

mod checks;
mod inspect;

use std::sync::Arc;

use interp::Numerics;
use ir::ops::Dialect;

pub use self::checks::{Effort, Fuzzed, Proved};
pub use self::inspect::{Explanation, Found};
use crate::driver::egraph::Driver;
use crate::driver::{self, Progress, Rules, Selection};
use crate::error::Error;
use crate::lang::{Argument, Native};
use crate::program::{Program, Unread};
use crate::test_items::canonical;

/// Says which rules to compile. See [`Rules::builder`].
#[derive(Clone, Default)]
#[must_use]
pub struct RulesBuilder(Selection);

/// A program after rules have run on it.
#[derive(Debug)]
#[non_exhaustive]
pub struct Rewritten {
    pub program: Program,
    /// The name of each rule that applied, and how often it did.
    pub rewrites: Vec<(String, usize)>,
}

impl Program {
    /// Reads and verifies MLIR text.
    pub fn parse(text: &str) -> Result<Program, Error> {
        Program::from_bytes("<module>", text.into())
    }

    /// Reads and verifies the contents of a file, which reports will call `name`. They may be text, MLIR bytecode, a
    /// StableHLO portable artifact, or what JAX's `Exported.serialize()` gives.
    pub fn from_bytes(name: &str, bytes: Vec<u8>) -> Result<Program, Error> {
        driver::read(&Unread::new(name, bytes)?.whole()?, dialects::bundled())
    }
}

impl Rules {
    /// Compiles bundled rules such as `optimize` or a `.rw` file, with an optional `:ITEM`.
    pub fn load(name: &str) -> Result<Rules, Error> {
        Rules::builder().load(name).compile()
    }

    /// Compiles the text of a rule file.
    pub fn parse(text: &str) -> Result<Rules, Error> {
        Rules::builder().text("rules.rw", text).compile()
    }

    /// For several files, options, or functions written in Rust.
    pub fn builder() -> RulesBuilder {
        RulesBuilder::default()
    }

    /// As [`Program::from_bytes`], with the dialects and the declared ops that these rules know.
    pub fn read(&self, name: &str, bytes: Vec<u8>) -> Result<Program, Error> {
        driver::read(&Unread::new(name, bytes)?.whole()?, &self.library.registry)
    }

    /// What the user should hear of, such as a rule of theirs that is too loose to run.
    pub fn remarks(&self) -> Vec<String> {
        self.remarks.iter().map(|remark| remark.message.clone()).collect()
    }

    /// Rewrites a copy of `program`.
    pub fn apply(&self, program: &Program) -> Result<Rewritten, Error> {
        let (mut program, mut progress) = (program.clone(), Progress::new(&self.library));
        self.apply_with(&mut program, &mut progress)?;
        let applied = self.library.rules.iter().zip(progress.rules).filter(|(_, stats)| stats.rewrites > 0);
        Ok(Rewritten { program, rewrites: applied.map(|(rule, stats)| (rule.name.clone(), stats.rewrites)).collect() })
    }

    /// One text for all programs that are the same graph, to compare them by, as `test` items do. It hides names,
    /// defaults, repeated constants and the order of independent pure ops. These rules say what their dialects' ops are.
    pub fn canonical_text(&self, program: &Program) -> String {
        canonical::text(&self.library, program.clone())
    }
}

impl RulesBuilder {
    /// Runs these rules after those named so far, as `--rules` does.
    pub fn load(mut self, name: &str) -> Self {
        self.0.rules.push(name.into());
        self
    }

    /// As [`load`](Self::load), with `text` standing for the file at `path`, which ends in `.rw`.
    pub fn text(mut self, path: &str, text: &str) -> Self {
        self.0.texts.push((path.into(), text.into()));
        self.load(path)
    }

    /// Adds these rules to every fixed point at top priority, as `--with` does.
    pub fn with(mut self, name: &str) -> Self {
        self.0.with.push(name.into());
        self
    }

    /// As [`with`](Self::with), with `text` standing for the file at `path`, which ends in `.rw`.
    pub fn with_text(mut self, path: &str, text: &str) -> Self {
        self.0.texts.push((path.into(), text.into()));
        self.with(path)
    }

    /// Runs this rule or set even if it is looser than [`numerics`](Self::numerics) allows.
    pub fn allow(mut self, name: &str) -> Self {
        self.0.allow.push(name.into());
        self
    }

    /// Leaves out a rule or a set.
    pub fn skip(mut self, name: &str) -> Self {
        self.0.skip.push(name.into());
        self
    }

    /// Lets rules import from the module in this file, as `--link` does.
    pub fn link(mut self, path: impl Into<std::path::PathBuf>) -> Self {
        self.0.linked.push(path.into());
        self
    }

    /// Overrides a `param`.
    pub fn set(mut self, name: &str, value: &str) -> Self {
        self.0.settings.push((name.into(), value.into()));
        self
    }

    /// Allows rules up to this level. Only exact ones run by default.
    pub fn numerics(mut self, numerics: Numerics) -> Self {
        self.0.numerics = numerics;
        self
    }

    /// Chooses how sets of rules are applied, as `--driver` does.
    pub fn driver(mut self, driver: Driver) -> Self {
        self.0.driver = driver;
        self
    }

    /// Chooses the costs and forms of a backend, as `--target` does.
    pub fn target(mut self, target: &str) -> Self {
        self.0.target = Some(target.into());
        self
    }

    /// Lets rules call a function written in Rust. Giving `None` means that there is no match.
    ///
    /// ```
    /// use rewright::{Argument, Program, Rules};
    ///
    /// let fits_cache = |arguments: &[Argument]| match arguments {
    ///     [Argument::Int(size)] => Some(Argument::Bool(*size <= 1024)),
    ///     _ => None,
    /// };
    /// let rules = Rules::builder()
    ///     .function("fits_cache", fits_cache)
    ///     .text("my.rw", "use stablehlo; rule square { power(x, 2) if fits_cache(x.size) => x * x }")
    ///     .compile()?;
    /// let program = Program::parse(
    ///     "func.func @main(%x: tensor<8xi32>) -> tensor<8xi32> {
    ///        %two = stablehlo.constant dense<2> : tensor<8xi32>
    ///        %0 = stablehlo.power %x, %two : tensor<8xi32>
    ///        return %0 : tensor<8xi32>
    ///      }",
    /// )?;
    /// assert_eq!(rules.apply(&program)?.rewrites, [("square".to_string(), 1)]);
    /// # Ok::<(), rewright::Error>(())
    /// ```
    pub fn function(
        mut self,
        name: &str,
        run: impl Fn(&[Argument]) -> Option<Argument> + Send + Sync + 'static,
    ) -> Self {
        self.0.natives.push(Native { name: name.into(), run: Arc::new(run) });
        self
    }

    /// Adds a dialect that is written in Rust. [`Rules::read`] then reads programs that use it.
    pub fn dialect(mut self, dialect: Dialect) -> Self {
        self.0.dialects.push(dialect);
        self
    }

    /// Reads and checks the rules. The error holds every mistake in them.
    pub fn compile(self) -> Result<Rules, Error> {
        self.0.compile()
    }
}

/// Lays out the text of a rule file, as `rewright fmt` does. Nothing if it does not parse.
pub fn format(rules: &str) -> Option<String> {
    dsl::format(rules).ok()
}
