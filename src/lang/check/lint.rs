//! Warnings: unused names, and arms that an earlier arm hides.

use dsl::ast::{self, ItemKind};
use rustc_hash::FxHashMap;

use super::body::Body;
use super::{Checker, Namespace, item_name, span};
use crate::lang::library::{Arm, FileId};
use crate::lang::tree::{Expr, ExprKind, Head, Item, Operands, Others, Pattern, PatternKind, Slot, Span};
use crate::lang::ty::Kind;

impl Body<'_, '_> {
    /// Leaving `..rest` unused would drop fields by omission, so that is an error.
    pub fn warn_of_unused_names(&mut self) {
        for (slot, usage) in self.slots.iter().zip(&self.usage) {
            if usage.mentions > 1 || usage.hidden || slot.name.starts_with('_') {
                continue;
            }
            let report = self.checker.report(slot.span, format!("`{}` is never used", slot.name), "bound here");
            match slot.ty.kind {
                Kind::Fields(_) => {
                    self.checker.errors.push(report.help("pass it on, or write `..` to drop these fields on purpose"))
                }
                _ => self.checker.warn(report.help("write `_` instead")),
            }
        }
    }
}

impl<'a> Checker<'a> {
    pub(super) fn lint_item(&mut self, file: FileId, item: &'a ast::Item) {
        let Some((namespace, name)) = item_name(item).filter(|_| self.needs_of(file).is_none()) else { return };
        let at = span(file, name.span);
        // A fact is of use on its own, to be fuzzed.
        if namespace == Namespace::Values
            && !matches!(item.kind, ItemKind::Fact(_))
            && !item.public
            && !self.used.contains(&at)
        {
            self.warn(
                self.report(at, format!("`{}` is never used", name.text), "defined here")
                    .help("remove it, or make it `pub`"),
            );
        }
        let Some(&rule) = self.rules.get(&at) else { return };
        self.check_possible(rule);
        let ItemKind::Rule(_) = item.kind else { return };
        for (arm, earlier) in hidden_arms(self.library.rules[rule].arms()) {
            let report = self.report(arm, "an earlier arm hides this one", "never reached");
            self.warn(self.library.label(report, earlier, "this matches whatever it would"));
        }
    }
}

/// Each arm that is hidden, with the first that hides it.
fn hidden_arms(arms: &[Arm]) -> Vec<(Span, Span)> {
    // An arm hides only those that have all its literals, so it is filed under one of them.
    let mut filed: FxHashMap<Option<String>, Vec<usize>> = FxHashMap::default();
    let mut hidden = Vec::new();
    for (position, arm) in arms.iter().enumerate() {
        let keys = |in_alternatives| arm.roots.iter().flat_map(move |root| literals(root, in_alternatives)).map(Some);
        let candidates = keys(true).chain([None]).filter_map(|key| filed.get(&key)).flatten();
        let earlier = candidates.filter(|&&earlier| hides(&arms[earlier], arm)).min();
        hidden.extend(earlier.map(|&earlier| (arm.span, arms[earlier].span)));
        if arm.guard.is_empty() && earlier.is_none() {
            let rarest = keys(false).min_by_key(|key| filed.get(key).map_or(0, Vec::len));
            filed.entry(rarest.flatten()).or_default().push(position);
        }
    }
    hidden
}

fn literals(pattern: &Pattern, in_alternatives: bool) -> Vec<String> {
    match &pattern.kind {
        PatternKind::Equal(Expr { kind: ExprKind::Literal(literal), .. }) => vec![format!("{literal:?}")],
        PatternKind::Either(_) if !in_alternatives => Vec::new(),
        _ => pattern.children().into_iter().flat_map(|child| literals(child, in_alternatives)).collect(),
    }
}

fn hides(earlier: &Arm, later: &Arm) -> bool {
    let mut bound = Vec::new();
    !earlier.two_way
        && earlier.roots.len() == later.roots.len()
        && earlier.roots.iter().zip(&later.roots).all(|(general, special)| covers(general, special, &mut bound))
}

/// Whether `general` surely matches all that `special` does. `bound` pairs the slots of `general`
/// with those of `special` that they stand for.
fn covers(general: &Pattern, special: &Pattern, bound: &mut Vec<(Slot, Option<Slot>)>) -> bool {
    use PatternKind::*;
    let mut all = |general: Vec<&Pattern>, special: Vec<&Pattern>| {
        general.len() == special.len()
            && general.into_iter().zip(special).all(|(general, special)| covers(general, special, bound))
    };
    match (&general.kind, &special.kind) {
        (Any, _) => true,
        (Bind(slot), special) => {
            let theirs = if let Bind(theirs) | Named(theirs, _) = special { Some(*theirs) } else { None };
            let earlier = bound.iter().find(|(ours, _)| ours == slot).map(|(_, theirs)| *theirs);
            bound.push((*slot, theirs));
            earlier.is_none_or(|earlier| earlier.is_some() && earlier == theirs)
        }
        (Named(slot, inner), _) => {
            covers(&Pattern { kind: Bind(*slot), span: general.span }, special, bound) && covers(inner, special, bound)
        }
        (_, Named(_, inner) | Guarded { pattern: inner, .. }) => covers(general, inner, bound),
        (_, Either(alternatives)) => alternatives.iter().all(|special| covers(general, special, &mut bound.clone())),
        (Either(alternatives), _) => alternatives.iter().any(|general| covers(general, special, &mut bound.clone())),
        (Equal(ours), Equal(theirs)) => match (&ours.kind, &theirs.kind) {
            (ExprKind::Literal(ours), ExprKind::Literal(theirs)) => format!("{ours:?}") == format!("{theirs:?}"),
            _ => false,
        },
        (Splat(ours), Splat(theirs)) => covers(ours, theirs, bound),
        (List(ours), List(theirs)) => is_fixed(ours) && is_fixed(theirs) && all(general.children(), special.children()),
        (Op(ours), Op(theirs)) => {
            let field = |name| theirs.fields.iter().find(|(other, _)| other == name).map(|(_, pattern)| pattern);
            let fields: Option<Vec<&Pattern>> = ours.fields.iter().map(|(name, _)| field(name)).collect();
            let same_fields = theirs.others == Others::MustBeDefault && ours.fields.len() == theirs.fields.len();
            matches!((&ours.head, &theirs.head), (Head::Named(ours), Head::Named(theirs)) if ours == theirs)
                && matches!((&ours.operands, &theirs.operands), (Operands::Grouped(_), Operands::Grouped(_)))
                && ours.attrs.is_empty()
                && theirs.attrs.is_empty()
                && (ours.others != Others::MustBeDefault || same_fields)
                && all(ours.operand_patterns(), theirs.operand_patterns())
                && fields.is_some_and(|fields| all(ours.fields.iter().map(|(_, pattern)| pattern).collect(), fields))
        }
        _ => false,
    }
}

fn is_fixed(items: &[Item<Pattern>]) -> bool {
    items.iter().all(|item| matches!(item, Item::One(_)))
}
