//! Records effects, and makes up the results of ops that have no meaning.

use ir::ops::{Datum, EvalError};
use ir::{Dict, Name};

use super::{Frame, Interpreter, STEPS_PER_OP};
use crate::schedule::Step;
use crate::{Effect, MadeUp, opaque, outcome};

impl<'m> Interpreter<'_, 'm> {
    fn attributes<'s>(&self, step: &'s Step<'m>) -> &'s Dict {
        step.attributes.get_or_init(|| {
            let is_default = |name: Name| {
                step.site.as_ref().is_some_and(|site| site.def.field(name).is_some_and(|field| field.is_default(site)))
            };
            self.module.fields(step.op).filter(|name, _| !is_default(name)).merged(self.module.attrs(step.op))
        })
    }

    pub(super) fn record(&mut self, step: &Step<'m>, operands: &[Datum]) -> Result<(), EvalError> {
        let (name, attributes) = (self.module.name(step.op), self.attributes(step).clone());
        let mut seen = operands.to_vec();
        if step.takes_foreign {
            let handles = operands.iter().zip(self.module.operand_types(step.op)).filter(|(_, ty)| ty.is_foreign());
            seen.extend(handles.filter_map(|(handle, _)| self.variables.lend(handle)));
        }
        self.outcome.effects.push(Effect { op: step.op, name, attributes, operands: seen });
        // The list doubles as it grows, and each operand has a header besides its elements.
        self.memory.used += (2 * size_of::<Effect>() + 2 * size_of_val(operands)) as u64;
        operands.iter().for_each(|operand| _ = self.memory.hold(operand));
        self.spend(4 * STEPS_PER_OP + 4 * count_elements(operands))
    }

    pub(super) fn opaque(
        &mut self,
        step: &Step<'m>,
        operands: &[Datum],
        frame: &mut Frame,
    ) -> Result<Vec<Datum>, EvalError> {
        self.spend(4 * STEPS_PER_OP + 4 * count_elements(operands))?;
        if let Some(symbolic) = self.symbolic {
            return self.unknown(symbolic, step, (operands, &step.result_types), frame);
        }
        let (name, attributes) = (self.module.name(step.op), self.attributes(step));
        let own_effect =
            self.outcome.effects.len().checked_sub(1).filter(|&last| self.outcome.effects[last].op == step.op);
        let (mut shown, mut texts) = (Vec::new(), Vec::new());
        for region in 0..step.regions.len() {
            // A kernel that has run a region passes on what that gave.
            if self.outcome.entered.contains(&(step.op, region)) {
                continue;
            }
            match self.sample_region(step, region, frame) {
                Some(yields) => shown.extend(yields),
                None => texts.push(opaque::fingerprint(self.module, self.module.region(step.op, region))),
            }
        }
        if !texts.is_empty() {
            shown.extend(step.captured.iter().filter_map(|&slot| frame[slot].clone()));
        }
        own_effect.into_iter().for_each(|own| self.outcome.effects[own].operands.extend(shown.iter().cloned()));
        let identity = opaque::identity(name, attributes, &texts);
        let function = opaque::Function::of(identity, operands.iter().chain(&shown), self.options.smooth_opaque);
        let results = function.results(&step.result_types, self.room(16))?;
        self.spend(20 * count_elements(&results))?;
        self.outcome
            .made_up
            .entry(step.op)
            .or_insert_with(|| MadeUp { label: outcome::label(name, attributes), identity });
        Ok(results)
    }

    /// What a region of an opaque op yields on made-up arguments. A run that fails leaves no trace.
    fn sample_region(&mut self, step: &Step<'m>, index: usize, frame: &mut Frame) -> Option<Vec<Datum>> {
        let (module, region) = (self.module, &step.regions[index]);
        let Some(entry) = region.blocks.first() else { return Some(Vec::new()) };
        // The last op is not run, so it must do no more than yield.
        let last = module.only_block(module.region(step.op, index)).and_then(|block| module.last_op(block))?;
        (module.results(last).len() + module.regions(last).len() == 0).then_some(())?;
        let identity = opaque::identity(module.name(step.op), self.attributes(step), &[index as u64]);
        let arguments = opaque::Function::of(identity, [], false).results(&entry.argument_types, self.room(16)).ok()?;
        // Made-up arguments may keep a loop from ending.
        let (kept, turns, effects) = (self.meters.steps_left.get() / 2, self.turns, self.outcome.effects.len());
        self.spend(kept).ok()?;
        let yields = stacker::maybe_grow(256 << 10, 4 << 20, || self.run_region(region, frame, arguments, None));
        self.meters.steps_left.set(self.meters.steps_left.get() + kept);
        if yields.is_err() {
            (self.failed_at, self.turns) = (None, turns);
            self.outcome.effects.truncate(effects);
        }
        yields.ok()
    }
}

fn count_elements(data: &[Datum]) -> u64 {
    let mut count = 0;
    data.iter().for_each(|datum| datum.for_each_tensor(&mut |tensor| count += tensor.len() as u64));
    count
}
