//! What the cases that were compared took in: types, sizes, and the branches of the rule.

use std::collections::BTreeSet;
use std::fmt;

use draw::{Elems, mix, mix_text};
use indexmap::IndexSet;
use ir::Elem;
use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::subject::{Case, types_in};
use super::syntax::{Part, reach};
use crate::lang::Library;
use crate::lang::library::Rule;
use crate::lang::tree::{BinaryOp, Expr, ExprKind, Literal, Pattern, PatternKind, Span};

#[derive(Clone, Default)]
pub struct Coverage {
    pub elems: IndexSet<Elem>,
    pub has_quantized: bool,
    pub ranks: BTreeSet<usize>,
    pub longest_axis: i64,
    pub most_processes: usize,
    taken: FxHashSet<Span>,
    /// See [`paths`].
    paths: FxHashSet<u64>,
}

/// The ways through a rule that a case took: each branch with the two before it, and each op that was matched.
pub fn paths(case: &Case) -> Vec<u64> {
    let key = |span: &Span| mix(mix(span.file as u64, span.start as u64), span.end as u64);
    let turns = [0, 0].into_iter().chain(case.taken.iter().map(key)).tuple_windows().map(|(a, b, c)| mix(mix(a, b), c));
    turns.chain(case.matched.iter().map(|&op| mix_text(0, case.before.name(op).as_str()))).unique().collect()
}

impl Coverage {
    pub fn add(&mut self, case: &Case, processes: usize) {
        let module = &case.before;
        let mut types = case
            .matched
            .iter()
            .flat_map(|&op| [module.operand_types(op), module.result_types(op)])
            .flatten()
            .collect_vec();
        if types.is_empty() {
            types.extend(types_in(module));
        }
        for ty in types {
            self.elems.extend(ty.elem());
            self.has_quantized |= ty.quantized().is_some();
            self.ranks.extend(ty.rank());
            self.longest_axis = ty.shape().into_iter().flatten().fold(self.longest_axis, |most, &size| most.max(size));
        }
        self.most_processes = self.most_processes.max(processes);
        self.taken.extend(&case.taken);
        self.paths.extend(paths(case));
    }

    pub fn merge(&mut self, other: &Coverage) {
        self.elems.extend(&other.elems);
        self.has_quantized |= other.has_quantized;
        self.ranks.extend(&other.ranks);
        self.longest_axis = self.longest_axis.max(other.longest_axis);
        self.most_processes = self.most_processes.max(other.most_processes);
        self.taken.extend(&other.taken);
        self.paths.extend(&other.paths);
    }

    /// A search goes on while this grows.
    pub fn extent(&self) -> usize {
        self.paths.len() + self.ranks.len()
    }

    /// The branches of a rule, and of the functions that it calls, that no case took. Those that only say no are left
    /// out, and so is bundled code that a user's rule calls.
    pub fn untaken(&self, library: &Library, rule: &Rule) -> Vec<Span> {
        let own = rule.arms().iter().flat_map(Part::of_arm);
        let is_bundled = |span: &Span| library.files[span.file].bundled.is_some();
        let is_authors = |span: &Span| !is_bundled(span) || rule.span.as_ref().is_some_and(is_bundled);
        let all = own.flat_map(|part| reach(library, part)).flat_map(branches);
        let untaken: BTreeSet<Span> =
            all.filter(|span| span.end > span.start && is_authors(span) && !self.taken.contains(span)).collect();
        let encloses = |outer: &Span, inner: &Span| {
            outer != inner && outer.file == inner.file && outer.start <= inner.start && inner.end <= outer.end
        };
        untaken.iter().filter(|inner| !untaken.iter().any(|outer| encloses(outer, inner))).copied().collect()
    }

    /// The element types, simplest first.
    pub fn type_names(&self) -> Vec<String> {
        let known = Elems::ALL.iter().filter(|elem| self.elems.contains(elem));
        let all = known.chain(self.elems.iter().copied()).unique().map(|elem| elem.to_string());
        all.chain(self.has_quantized.then(|| "quantized".into())).collect()
    }
}

fn branches(part: Part<'_>) -> Vec<Span> {
    let says_no = |expr: &Expr| matches!(expr.kind, ExprKind::Literal(Literal::Bool(false) | Literal::None));
    let is_or = |expr: &Expr| matches!(expr.kind, ExprKind::Binary(BinaryOp::Or, ..));
    match part {
        Part::Pattern(Pattern { kind: PatternKind::Either(alternatives), .. }) => {
            alternatives.iter().map(|one| one.span).collect()
        }
        Part::Expr(Expr { kind, .. }) => match kind {
            ExprKind::Match(_, cases) => {
                cases.iter().filter(|case| !says_no(&case.body)).map(|case| case.pattern.span).collect()
            }
            ExprKind::If { then, otherwise, .. } => {
                [then, otherwise].into_iter().filter(|it| !says_no(it)).map(|it| it.span).collect()
            }
            ExprKind::Binary(BinaryOp::Or, lhs, rhs) => {
                [lhs, rhs].into_iter().filter(|it| !is_or(it)).map(|it| it.span).collect()
            }
            _ => Vec::new(),
        },
        _ => Vec::new(),
    }
}

/// One line, such as `types f32 f64; ranks 0 to 6; axes up to 260`.
impl fmt::Display for Coverage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const MOST_NAMED: usize = 8;
        let names = self.type_names();
        let count = |test: fn(Elem) -> bool| self.elems.iter().filter(|&&elem| test(elem)).count();
        let classes = [
            (count(|elem| elem == Elem::Bool), "boolean"),
            (count(Elem::is_int), "integer"),
            (count(Elem::is_float), "float"),
            (count(Elem::is_complex), "complex"),
        ];
        let mut parts = vec![match names.len() {
            0 => "no numbers".into(),
            1..=MOST_NAMED => format!("types {}", names.join(" ")),
            _ => {
                let counted =
                    classes.iter().filter(|(count, _)| *count > 0).map(|(count, class)| format!("{count} {class}"));
                format!("types {}", counted.chain(self.has_quantized.then(|| "quantized".into())).join(", "))
            }
        }];
        if let (Some(least), Some(most)) = (self.ranks.first(), self.ranks.last()) {
            parts.push(match self.ranks.len() {
                1 => format!("rank {least}"),
                count if count == most - least + 1 => format!("ranks {least} to {most}"),
                _ => format!("ranks {}", self.ranks.iter().join(" ")),
            });
        }
        parts.extend((self.longest_axis > 0).then(|| format!("axes up to {}", self.longest_axis)));
        parts.extend((self.most_processes > 1).then(|| format!("up to {} processes", self.most_processes)));
        f.write_str(&parts.join("; "))
    }
}
