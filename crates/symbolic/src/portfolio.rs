//! Puts one formula to the solvers, in the forms and for the times that suit it.

use std::fmt;
use std::time::Duration;

use ir::tensor::{Binary, Function, Term, Unary};
use ir::{Elem, FloatKind};
use itertools::{Itertools, iproduct};

use crate::decide::Decider;
use crate::formula::{Formula, Node};
use crate::search::{Draw, Row, decode};
use crate::smt::{Arithmetic, script};
use crate::solver::{Reply, Tactic};
use crate::terms::{Head, Terms, is_test};

/// When the solvers fail, every input is tried if that takes at most this many values. Without any it would be
/// tried for every type, and so gets less.
const SLOW_EXHAUSTION: u64 = 400 << 20;

/// How much work goes into a formula.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Effort {
    /// None of a solver's.
    Search,
    Brief,
    Full,
}

/// Why a goal was not decided.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Gap {
    NeedsSolver,
    TimedOut,
    SolverFailed(&'static str, String),
    Uninterpreted(String),
    TooLarge,
}

impl fmt::Display for Gap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Gap::NeedsSolver => f.write_str("it needs a solver"),
            Gap::TimedOut => f.write_str("the solver timed out"),
            Gap::SolverFailed(solver, said) => write!(f, "{solver} failed: {said}"),
            Gap::Uninterpreted(what) => write!(f, "it depends on what {what} computes"),
            Gap::TooLarge => f.write_str("it is too large"),
        }
    }
}

/// Whether a formula can be true.
#[derive(Clone)]
pub enum Finding {
    Never(Option<&'static str>),
    At(Row),
    Open(Gap),
}

impl Formula {
    /// The same in `f32`, if it only compares and picks floats of one narrower format. That has more values, and so what
    /// is never true of it is never true in any of those.
    fn in_f32(&self) -> Option<Formula> {
        let kind = self.nodes.iter().filter_map(|node| node.elem.float_kind()).all_equal_value().ok()?;
        let is_float = |&at: &u32| self.nodes[at as usize].elem.is_float();
        let only_picks = |node: &Node| match node.head {
            Head::Function(
                Function::Select | Function::Compare(..) | Function::Binary(Binary::Maximum | Binary::Minimum),
            ) => true,
            Head::Function(Function::Unary(op)) if is_test(op) => true,
            Head::Function(_) | Head::Unknown { .. } | Head::Undefined(_) => {
                node.elem.float_kind().is_none() && !node.operands.iter().any(is_float)
            }
            _ => true,
        };
        (kind.bits() < FloatKind::F32.bits() && self.nodes.iter().all(only_picks)).then_some(())?;
        let widened = |elem: Elem| if elem.is_float() { Elem::F32 } else { elem };
        let nodes = self.nodes.iter().map(|node| Node { elem: widened(node.elem), ..node.clone() }).collect();
        let variables = self.variables.iter().map(|&(variable, elem)| (variable, widened(elem))).collect();
        Some(Formula { nodes, roots: self.roots.clone(), variables })
    }

    /// How much of the arithmetic of floats is worth hiding from a solver at first, because the formula chooses.
    fn hidden_arithmetic(&self) -> Option<Arithmetic> {
        use Binary::*;
        let floats = |wanted: &[Function]| {
            self.nodes
                .iter()
                .filter(|node| node.elem.is_float() && matches!(node.head, Head::Function(it) if wanted.contains(&it)))
                .count()
        };
        let chooses = self.nodes.iter().any(|node| matches!(node.head, Head::Pick | Head::Function(Function::Select)));
        let products = floats(&[Function::Binary(Multiply), Function::Binary(Divide), Function::Unary(Unary::Sqrt)]);
        match floats(&[Add, Subtract].map(Function::Binary)) {
            3.. if chooses => Some(Arithmetic::None),
            _ => (chooses && products > 0).then_some(Arithmetic::OnlySums),
        }
    }
}

impl Decider {
    pub(crate) fn solve(&self, terms: &mut Terms, root: Term, effort: Effort) -> Finding {
        let (formula, short) = (Formula::of(terms, &[root]), self.timeout / 8);
        let in_f32 =
            |wide: Formula| self.remembered(&wide, Effort::Brief, || Some(self.ask(&wide, Arithmetic::All, short)));
        if let Some(never @ Finding::Never(_)) = formula.in_f32().and_then(in_f32) {
            return never;
        }
        if let Some(found @ (Finding::Never(_) | Finding::At(_))) =
            formula.hidden_arithmetic().map(|it| self.ask(&formula, it, short))
        {
            return found;
        }
        let mut finding = self.ask(&formula, Arithmetic::All, short);
        if effort != Effort::Full || !matches!(finding, Finding::Open(_)) {
            return finding;
        }
        let most_work = if self.solvers.is_empty() { SLOW_EXHAUSTION / 16 } else { SLOW_EXHAUSTION };
        if formula.work_to_exhaust().is_some_and(|work| work <= most_work) {
            return formula.exhaust().map_or(Finding::Never(None), Finding::At);
        }
        if let Finding::Open(Gap::TimedOut) = finding {
            finding = self.ask(&formula, Arithmetic::All, self.timeout);
        }
        if let Finding::Open(Gap::TimedOut) = finding
            && let Some(row) = self.ask_of_one_variable(terms, root, &formula)
        {
            return Finding::At(row);
        }
        finding
    }

    /// Gives each solver and tactic a turn, until one answers.
    fn ask(&self, formula: &Formula, arithmetic: Arithmetic, limit: Duration) -> Finding {
        let suits_integers = formula.nodes.iter().all(|node| node.elem.float_kind().is_none());
        let (script, mut gap) = (script(formula, arithmetic), Gap::NeedsSolver);
        for (solver, &tactic) in
            iproduct!(&self.solvers, &[Tactic::Bits, Tactic::Integers][..=usize::from(suits_integers)])
        {
            match solver.ask(&script.text, tactic, limit) {
                Some(Reply::Unsatisfiable) => return Finding::Never(Some(solver.name)),
                Some(Reply::Satisfiable(bits)) => {
                    let row: Row =
                        formula.variables.iter().zip(bits).map(|(&(_, elem), bits)| decode(elem, bits)).collect();
                    match script.uninterpreted.clone() {
                        _ if row.len() == formula.variables.len() && formula.is_true_at(&row) => {
                            return Finding::At(row);
                        }
                        Some(what) => return Finding::Open(Gap::Uninterpreted(what)),
                        None => gap = Gap::SolverFailed(solver.name, "its counterexample is none".into()),
                    }
                }
                Some(Reply::TimedOut) => gap = Gap::TimedOut,
                Some(Reply::Failed(said)) if gap == Gap::NeedsSolver => gap = Gap::SolverFailed(solver.name, said),
                Some(Reply::Failed(_)) | None => {}
            }
        }
        Finding::Open(gap)
    }

    /// Looks for a counterexample only, with all variables but one fixed at values that meet what is given.
    fn ask_of_one_variable(&self, terms: &mut Terms, root: Term, formula: &Formula) -> Option<Row> {
        const TRIES: usize = 4;
        let ((rows, columns), mut tried) = (formula.samples(256, Draw::Any), 0);
        for (row, free) in iproduct!(0..rows, 0..formula.variables.len()).filter(|_| formula.variables.len() > 1) {
            let mut values: Row = columns.iter().map(|column| column.get(row)).collect();
            let fixed = formula.variables.iter().zip(&values).enumerate().filter(|&(at, _)| at != free);
            let fixed = fixed.map(|(_, (&(variable, elem), &value))| (variable, terms.constant(elem, value))).collect();
            let narrowed = terms.substitute(&[root], &fixed);
            let narrowed = Formula::of(terms, &narrowed);
            // Most rows break what is given, and leave nothing to ask. The first are corners.
            if narrowed.variables.is_empty() || row < 8 || row % 4 != 0 {
                continue;
            }
            if let Finding::At(found) = self.ask(&narrowed, Arithmetic::All, self.timeout / 16) {
                values[free] = found[0];
                return Some(values).filter(|values| formula.is_true_at(values));
            }
            tried += 1;
            (tried < TRIES).then_some(())?;
        }
        None
    }
}
