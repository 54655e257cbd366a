//! Checks that edits in place leave their ops well typed, before any of them is made.

use ir::ops::constraints::{all_compatible, compatible};
use ir::ops::{Site, Traits};
use ir::{Op, Types, Value};
use itertools::Itertools;

use super::{Footprint, Validator};
use crate::rewrite::{Eval, Plan, Stop};

impl Validator<'_> {
    #[inline]
    pub(super) fn check_edits(&self, plan: &Plan, footprint: &Footprint) -> Eval<()> {
        let Footprint { redirected, operands_set, attrs_set, .. } = footprint;
        // An edit of any other kind may yet mend an op.
        if plan.edits.is_empty() || plan.edits.len() != redirected.len() + operands_set.len() + attrs_set.len() {
            return Ok(());
        }
        let module = &*self.module;
        for &(old, new) in redirected.iter().filter(|(old, new)| !compatible(module.ty(*old), module.ty(*new))) {
            if module.users(old).any(|user| self.objection(user, plan, footprint).is_some()) {
                return Err(Stop::mistake(format!("gives {} in place of {}", module.ty(new), module.ty(old))));
            }
        }
        let edited = operands_set.iter().map(|edit| edit.0).chain(attrs_set.iter().map(|edit| edit.0));
        let objection = edited.unique().find_map(|op| Some((module.name(op), self.objection(op, plan, footprint)?)));
        objection.map_or(Ok(()), |(op, why)| Err(Stop::mistake(format!("leaves a `{op}` that {why}"))))
    }

    /// Why `op` would not be valid after the edits, with the results that it has.
    fn objection(&self, op: Op, plan: &Plan, footprint: &Footprint) -> Option<String> {
        let (module, def) = (&*self.module, self.module.def(op));
        let goes = plan.replacements.iter().any(|it| it.op == op && !it.keeps_op(module));
        (module.block(op).is_some() && def.is_native() && !goes).then_some(())?;
        let set = footprint.operands_set.iter().rfind(|edit| edit.0 == op).map(|edit| &edit.1[..]);
        let is_redirected =
            |value: Value| footprint.redirected.iter().find(|(old, _)| *old == value).filter(|_| set.is_none());
        let operands = set.unwrap_or(module.operands(op)).iter();
        let operands: Types =
            operands.map(|&value| module.ty(is_redirected(value).map_or(value, |pair| pair.1))).collect();
        let set_fields =
            footprint.attrs_set.iter().filter(|(owner, name, _)| *owner == op && def.field(*name).is_some());
        let fields = set_fields.fold(module.fields(op).clone(), |fields, (_, name, value)| match value {
            Some(value) => fields.with(*name, value.clone()),
            None => fields.without(*name),
        });
        // What a terminator yields must suit its parent, unless the rule sees to that too.
        let is_parent_edited = footprint.attrs_set.iter().any(|edit| Some(edit.0) == module.parent(op));
        if def.has(Traits::TERMINATOR) && !is_parent_edited && !all_compatible(&operands, &module.operand_types(op)) {
            return Some(format!(
                "yields ({}) in place of ({})",
                operands.iter().join(", "),
                module.operand_types(op).iter().join(", ")
            ));
        }
        let site =
            Site { operands, fields: &fields, callee: def.callee_type(module, op, &fields), ..Site::of(module, op) };
        match site.infer() {
            Ok(types) if all_compatible(&types, &module.result_types(op)) => None,
            Ok(types) => Some(format!(
                "gives ({}) in place of ({})",
                types.iter().join(", "),
                module.result_types(op).iter().join(", ")
            )),
            Err(invalid) => Some(invalid.0),
        }
    }
}
