//! Shows rule authors what the matcher sees: where rules match, why they don't, and what they do.

mod graph;
mod misses;
mod page;
pub mod place;
mod record;
mod savings;

use ir::{Module, Op};
use itertools::Itertools;
use mlir::text;

use crate::lang::ArmId;
use crate::rewrite::{Fault, Frames, Index, Plan, Rewriter, Val};

pub use misses::{explain, subjects};
pub use page::Page;
pub use record::Record;
pub use savings::Savings;

/// One place where an arm would apply.
pub struct Match {
    pub arm: ArmId,
    /// The first root, and then the other ops that the pattern takes.
    pub ops: Vec<Op>,
    /// The names that the arm binds, each with what it stands for.
    pub bindings: Vec<(String, String)>,
}

/// The first way in which each of the indexed arms applies at each op. The module stays as it is.
pub fn find(rewriter: &mut Rewriter<'_>, index: &Index) -> Result<Vec<Match>, (ArmId, Box<Fault>)> {
    let mut matches = Vec::new();
    for op in crate::driver::greedy::rewritable_ops(rewriter.module) {
        for arm in index
            .candidates(rewriter.dataflow(), op)
            .into_iter()
            .filter(|arm| !rewriter.library.rules[arm.rule].arms().is_empty())
            .collect_vec()
        {
            let record = &mut |rewriter: &mut Rewriter<'_>| {
                let Some(plan) = rewriter.plan()? else { return Ok(false) };
                let ops = plan.matched.to_vec();
                rewriter.abandon(plan);
                let named =
                    rewriter.library.arm(arm).slots.iter().enumerate().filter(|(_, slot)| !slot.name.is_empty());
                let bound = named
                    .map(|(slot, info)| (&info.name, rewriter.slot(slot)))
                    .filter(|(_, val)| !matches!(val, Val::Unset | Val::Rest(_)));
                let bindings = bound
                    .unique_by(|(name, _)| *name)
                    .map(|(name, val)| (name.clone(), show(rewriter.module, val)))
                    .collect();
                matches.push(Match { arm, ops, bindings });
                Ok(true)
            };
            rewriter.each_match(arm, op, 1, record).map_err(|fault| (arm, fault))?;
        }
    }
    Ok(matches)
}

/// A short description. A tensor is told by what defines it, and by its type.
fn show(module: &Module, val: &Val) -> String {
    const MOST_CHARACTERS: usize = 120;
    let shown = match *val {
        Val::Value(value) => match module.origin(value) {
            ir::Origin::Result(op, _) => format!("`{}` of {}", module.name(op), module.ty(value)),
            ir::Origin::Argument(_, index) => format!("argument {index} of {}", module.ty(value)),
        },
        Val::Op(op) if module.results(op).len() == 1 => return show(module, &module.result(op, 0).into()),
        Val::Op(op) => format!("`{}`", module.name(op)),
        Val::List(ref items) => {
            format!("[{}]", items.iter().take(MOST_CHARACTERS).map(|item| show(module, item)).join(", "))
        }
        _ => val.to_string(),
    };
    shorten(&shown, MOST_CHARACTERS)
}

fn shorten(text: &str, most_characters: usize) -> String {
    text.char_indices().nth(most_characters).map_or(text.into(), |(end, _)| format!("{}…", &text[..end]))
}

/// The ops that a plan takes, and those that it builds, each in the order in which they run.
pub fn change(module: &Module, plan: &Plan) -> (Vec<Op>, Vec<Op>) {
    let mut old = plan
        .matched
        .iter()
        .copied()
        .chain(plan.replacements.iter().map(|replacement| replacement.op))
        .unique()
        .collect_vec();
    old.sort_by(|&a, &b| {
        module.block(a).cmp(&module.block(b)).then(module.is_before(b, a).cmp(&module.is_before(a, b)))
    });
    let is_outermost =
        |&op: &Op| !module.is_erased(op) && module.parent(op).is_some_and(|parent| !plan.checkpoint.precedes(parent));
    (old, module.ops_since(plan.checkpoint).filter(is_outermost).collect())
}

/// A plan as a small diff.
pub fn diff(module: &Module, plan: &Plan) -> String {
    const MOST_LINES: usize = 24;
    const MOST_COLUMNS: usize = 200;
    let side = |sign: char, ops: &[Op]| {
        let described = text::describe(module, &ops[..ops.len().min(MOST_LINES + 1)]);
        let mut lines = described.lines().map(|line| format!("{sign} {}\n", shorten(line, MOST_COLUMNS)));
        let shown: String = lines.by_ref().take(MOST_LINES).collect();
        if lines.next().is_some() { format!("{shown}{sign} …\n") } else { shown }
    };
    let (old, new) = change(module, plan);
    let forwarded = plan
        .replacements
        .iter()
        .flat_map(|replacement| module.results(replacement.op).zip(replacement.values.iter().flatten()));
    let forwarded =
        forwarded.take(MOST_LINES).map(|(old, &new)| format!("  %{} becomes %{}\n", old.index(), new.index()));
    side('-', &old) + &side('+', &new) + &forwarded.collect::<String>()
}
