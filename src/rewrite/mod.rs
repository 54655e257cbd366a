//! Runs rules on a module.
//!
//! The `matcher` finds where an arm applies, the evaluator in `eval` builds its replacement, and a `transaction`
//! validates that and commits it. A [`Rewriter`] takes a driver's module through the three.

mod builtins;
mod claims;
mod coerce;
mod dataflow;
mod declared;
mod effects;
mod eval;
mod facts;
mod fault;
mod fold;
mod matcher;
mod meanings;
mod miss;
mod numbers;
mod read_set;
mod rewriter;
mod roundings;
mod state;
mod tracer;
mod transaction;
mod val;

use self::claims::Claims;
pub use self::coerce::Coerce;
pub use self::dataflow::{Classes, Dataflow};
pub use self::declared::link;
pub use self::effects::Effects;
pub use self::eval::{Evaluator, Fields};
pub use self::facts::{Facts, is_known};
pub use self::fault::{Fault, FaultKind, Stop};
use self::fold::Folder;
pub use self::matcher::{Candidates, Index, Matcher};
pub use self::meanings::{expand_meanings, expand_with};
pub use self::miss::{Miss, Probe, Reason};
pub use self::numbers::{number_as, splat_attr};
pub use self::read_set::{Read, ReadSet, WATCHED_DEPTH};
pub use self::rewriter::Rewriter;
pub use self::roundings::{Roundings, Step};
pub use self::state::{Frames, Matched, Role, State};
pub use self::tracer::{Forks, Traced, Tracer};
pub use self::transaction::{Home, Plan, Replacement};
pub use self::val::Val;

pub type Eval<T = Val> = Result<T, Stop>;

/// Whether a match was accepted. `false` asks for the next way of matching.
pub type Accepted = Result<bool, Box<Fault>>;
