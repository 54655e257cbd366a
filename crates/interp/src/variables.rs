//! The state that meanings give to another dialect's variables.

use std::collections::BTreeMap;

use ir::ops::{Datum, EvalError};
use ir::tensor::{Scalar, Tensor};
use ir::{Attr, Dict, Elem, Module, Op, name};

use crate::{Effect, Outcome};

/// The targets by which a meaning's calls to outside code reach a variable.
pub const READ_VARIABLE: &str = "rewright.read_variable";
pub const WRITE_VARIABLE: &str = "rewright.write_variable";

/// An op interface: whether the op only creates, reads or writes a variable, which a run does not record as an effect.
pub struct AccessesVariable(pub fn(&Module, Op) -> bool);

/// A handle is a number. Made-up ones are not negative, and those of the run's own variables count up from this.
const FIRST_LOCAL: i64 = -0x5eed << 48;

#[derive(Default)]
pub struct Variables {
    /// Each variable's value, and the op that wrote it.
    written: BTreeMap<i64, (Datum, Op)>,
    /// How often each was handed to an op that may have written it.
    lendings: BTreeMap<i64, i64>,
    /// The op that created each of the run's own.
    creators: Vec<Op>,
}

pub enum Reading {
    Known(Datum),
    /// What to make the value up from.
    Unknown([Datum; 2]),
}

fn scalar(number: i64) -> Datum {
    Tensor::scalar(Elem::I64, Scalar::Int(number)).into()
}

fn number(handle: &Datum) -> Result<i64, EvalError> {
    match handle.as_tensor().and_then(Tensor::ints) {
        Some(&[number]) => Ok(number),
        _ => Err(EvalError::Unsupported("needs the handle of one variable".into())),
    }
}

impl Variables {
    pub fn create(&mut self, op: Op) -> Datum {
        self.creators.push(op);
        scalar(FIRST_LOCAL + self.creators.len() as i64 - 1)
    }

    pub fn read(&self, variable: &Datum) -> Result<Reading, EvalError> {
        let number = number(variable)?;
        match (self.written.get(&number), self.lendings.get(&number)) {
            (Some((value, _)), _) => Ok(Reading::Known(value.clone())),
            (None, None) if number < 0 => Err(EvalError::CheckFailed("reads a variable that has no value yet".into())),
            (None, lendings) => Ok(Reading::Unknown([number, lendings.copied().unwrap_or(0)].map(scalar))),
        }
    }

    /// An unknown effect that is handed a variable may read and write it. Gives the written value that it would read.
    pub fn lend(&mut self, variable: &Datum) -> Option<Datum> {
        let number = number(variable).ok()?;
        *self.lendings.entry(number).or_default() += 1;
        self.written.remove(&number).map(|(value, _)| value)
    }

    /// Gives the value that is overwritten.
    pub fn write(&mut self, op: Op, handle: &Datum, value: Datum) -> Result<Option<Datum>, EvalError> {
        Ok(self.written.insert(number(handle)?, (value, op)).map(|(old, _)| old))
    }

    /// Adds the last write of each variable that outlives the run to its effects. The order of writes does not show.
    pub fn publish(self, module: &Module, outcome: &mut Outcome) {
        if self.written.is_empty() && self.creators.is_empty() {
            return;
        }
        let attributes = || Dict::of(name!("call_target_name"), Attr::string(WRITE_VARIABLE));
        for (&number, &(ref value, op)) in self.written.range(0..) {
            let operands = vec![scalar(number), value.clone()];
            outcome.effects.push(Effect { op, name: module.name(op), attributes: attributes(), operands });
        }
        // Nothing says which number the handle of a new variable has.
        let creator = |datum| self.creators.get(usize::try_from(number(datum).ok()?.checked_sub(FIRST_LOCAL)?).ok()?);
        let shown = outcome.results.iter().chain(outcome.effects.iter().flat_map(|effect| &effect.operands));
        let escaped = shown.filter_map(creator).next().copied();
        outcome.unspecified = outcome.unspecified.or(escaped);
    }
}
