//! Replaces declared ops by their meanings, so that the interpreter can run them.

use ir::ops::constraints::compatible;
use ir::{Attr, Dict, Module, Name, NewOp, Op, name};
use smallvec::SmallVec;

use super::build::ill_typed;
use super::{Engine, Eval, Fault};
use crate::rules::declaration::Declaration;
use crate::rules::library::Library;
use crate::rules::val::Val;

/// Meanings may be written in other declared ops, but not without end.
const MOST_EXPANSIONS: usize = 32;

/// Replaces each declared op by its meaning, and with `composites` each composite whose name is
/// declared too. Gives the names of the ops that are left without one.
pub fn expand_meanings(library: &Library, module: &mut Module, composites: bool) -> Result<Vec<Name>, Box<Fault>> {
    let mut engine = Engine::new(library, module);
    for _ in 0..MOST_EXPANSIONS {
        let mut changed = false;
        for op in engine.module.walk(engine.module.root()).collect::<Vec<_>>() {
            changed |= !engine.module.is_erased(op) && engine.expand_meaning(op, composites)?;
        }
        if !changed {
            break;
        }
    }
    let lacks_meaning = |&op: &Op| crate::ops::lookup(engine.module.name(op)).is_none();
    Ok(itertools::Itertools::unique(
        engine.module.walk(engine.module.root()).filter(lacks_meaning).map(|op| engine.module.name(op)),
    )
    .collect())
}

impl Engine<'_> {
    fn expand_meaning(&mut self, op: Op, composites: bool) -> Result<bool, Box<Fault>> {
        let is_composite = composites && self.module.name(op) == name!("stablehlo.composite");
        let name = match self.module.attr(op, "name").and_then(Attr::as_str).filter(|_| is_composite) {
            Some(name) => Name::new(name),
            None => self.module.name(op),
        };
        let Some(declaration @ Declaration { meaning: Some(meaning), .. }) = self.library.declarations.get(&name)
        else {
            return Ok(false);
        };
        let plan = self.plan_with(op, meaning.span, |engine| {
            let slots = if is_composite {
                engine.composite_slots(op, declaration)?
            } else {
                engine.declared_slots(op, declaration)?
            };
            engine
                .check_declared(declaration, &slots)
                .map_err(|reason| ill_typed(name, &engine.module.operand_types(op), reason))?;
            let meant = engine.eval_verified(declaration, &slots, meaning)?;
            engine.as_results_of(op, meant)
        })?;
        Ok(plan.map(|plan| self.commit(plan)).is_some())
    }

    /// Casts what a meaning gives where the op claims more: a size, or a foreign type. A run then checks the claim.
    fn as_results_of(&mut self, op: Op, meant: Val) -> Eval {
        let (mut leaves, claimed) = (SmallVec::new(), self.module.result_types(op));
        self.flatten(&meant, &mut leaves);
        if claimed.is_empty() && leaves.is_empty() {
            return Ok(Val::Erase);
        }
        for (leaf, ty) in leaves.iter_mut().zip(claimed) {
            if let Val::Value(value) = *leaf
                && !self.module.ty(value).refines(ty)
                && (ty.is_foreign() || compatible(self.module.ty(value), ty))
            {
                *leaf = self.create(NewOp::new(name!("builtin.unrealized_conversion_cast"), &[value], &[ty]))?.into();
            }
        }
        Ok(if matches!(meant, Val::None | Val::Erase) { meant } else { Val::list(leaves) })
    }

    fn composite_slots(&mut self, op: Op, declaration: &Declaration) -> Eval<Vec<Val>> {
        let operands = self.module.operands(op).to_vec();
        let attributes = if let Some(Attr::Dict(dict)) = self.module.attr(op, "composite_attributes") {
            dict.clone()
        } else {
            Dict::EMPTY
        };
        self.fill_slots(declaration, &operands, |engine, index, _| match declaration.fields[index].kind() {
            Some(kind) if kind.is_in_results() => Ok(engine.written_field(op, declaration, index)),
            _ => Ok(attributes.get(declaration.fields[index].name).map(Val::from_attr)),
        })
    }
}
