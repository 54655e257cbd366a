//! The small mistakes that can be made in a rule, as edits of its text.

use dsl::ast::{Arm, BinaryOp, Block, Expr, ExprKind, Field, Span};
use ir::Name;
use ir::ops::{Registry, Traits};

/// Each case of an enum, with the one that is most easily taken for it.
const NEIGHBOURS: [[&str; 2]; 3] = [["LT", "LE"], ["GT", "GE"], ["EQ", "NE"]];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Kind {
    DropClause,
    SwapOperands,
    InvertPermutation,
    ChangeConstant,
    TightenLevel,
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Kind::DropClause => "drop",
            Kind::SwapOperands => "swap",
            Kind::InvertPermutation => "invert",
            Kind::ChangeConstant => "constant",
            Kind::TightenLevel => "tighten",
        }
    }
}

pub struct Edit {
    pub kind: Kind,
    pub span: Span,
    pub text: String,
}

/// Every edit of an arm of the file `source`.
pub fn of_arm(registry: &Registry, source: &str, arm: &Arm) -> Vec<Edit> {
    let permutations = walk(&arm.pattern).chain(arm.guard.iter().flat_map(walk)).filter_map(permutation_name).collect();
    let mut edits = Edits { registry, source, permutations, found: Vec::new() };
    if let Some(guard) = &arm.guard {
        edits.drop_clauses(guard);
    }
    walk(&arm.pattern).for_each(|expr| edits.change_constant(expr));
    for expr in arm.guard.iter().chain([&arm.body]).flat_map(walk) {
        edits.change_constant(expr);
        edits.swap_operands(expr);
        edits.invert_permutation(expr);
    }
    edits.found
}

/// The `p` of `op(…){permutation: p}`.
fn permutation_name(expr: &Expr) -> Option<&str> {
    let ExprKind::Call(call) = &expr.kind else { return None };
    call.fields.iter().flatten().find_map(|field| match field {
        Field::Named(name, Expr { kind: ExprKind::Name(bound), .. }) if name.text == "permutation" => {
            Some(bound.as_str())
        }
        _ => None,
    })
}

struct Edits<'a> {
    registry: &'a Registry,
    source: &'a str,
    permutations: Vec<&'a str>,
    found: Vec<Edit>,
}

impl<'a> Edits<'a> {
    fn text(&self, span: Span) -> &'a str {
        &self.source[span.start..span.end]
    }

    fn add(&mut self, kind: Kind, span: Span, text: impl ToString) {
        self.found.push(Edit { kind, span, text: text.to_string() });
    }

    fn drop_clauses(&mut self, guard: &Expr) {
        match &guard.kind {
            ExprKind::Binary(BinaryOp::And, left, right) => {
                [left, right].into_iter().for_each(|it| self.drop_clauses(it))
            }
            _ => self.add(Kind::DropClause, guard.span, true),
        }
    }

    fn change_constant(&mut self, expr: &Expr) {
        let changed = match &expr.kind {
            ExprKind::Bool(value) => (!value).to_string(),
            ExprKind::Int(value) => value.wrapping_add(1).to_string(),
            ExprKind::Float(value) if value.is_nan() => "0.0".into(),
            ExprKind::Float(value) if *value == 0.0 || value.is_infinite() => format!("{:?}", -value),
            ExprKind::Float(value) => format!("{:?}", 2.0 * value),
            ExprKind::Approximately(value) => format!("~{:?}", 2.0 * value),
            ExprKind::Name(name) => match NEIGHBOURS.iter().find(|pair| pair.contains(&name.as_str())) {
                Some(&[first, second]) => (if name == first { second } else { first }).into(),
                None => return,
            },
            _ => return,
        };
        self.add(Kind::ChangeConstant, expr.span, changed);
    }

    /// Operands whose order is known not to matter are left alone.
    fn swap_operands(&mut self, expr: &Expr) {
        use BinaryOp::*;
        match &expr.kind {
            ExprKind::Binary(
                Subtract | Divide | Remainder | Concat | Less | LessEqual | Greater | GreaterEqual,
                a,
                b,
            ) => self.swap(a, b),
            ExprKind::Index { base, index }
                if matches!((&base.kind, &index.kind), (ExprKind::Name(_), ExprKind::Name(_))) =>
            {
                let swapped = format!("{}[{}]", self.text(index.span), self.text(base.span));
                self.add(Kind::SwapOperands, expr.span, swapped);
            }
            ExprKind::Call(call) => {
                let op = Some(self.registry.def(Name::new(&format!(
                    "{}.{}",
                    self.registry.default_dialect(),
                    self.text(call.callee.span)
                ))))
                .filter(|def| def.is_known());
                if op.is_none_or(|op| !op.traits.contains(Traits::COMMUTATIVE)) {
                    let arguments = match call.arguments.as_deref().unwrap_or_default() {
                        [Expr { kind: ExprKind::List(items), .. }] if op.is_some() => items,
                        arguments => arguments,
                    };
                    arguments.windows(2).for_each(|pair| self.swap(&pair[0], &pair[1]));
                }
            }
            _ => {}
        }
    }

    fn swap(&mut self, first: &Expr, second: &Expr) {
        let between = Span { start: first.span.end, end: second.span.start };
        let [left, between, right] = [first.span, between, second.span].map(|span| self.text(span));
        if left != right {
            self.add(Kind::SwapOperands, first.span.to(second.span), format!("{right}{between}{left}"));
        }
    }

    fn invert_permutation(&mut self, expr: &Expr) {
        match &expr.kind {
            ExprKind::Name(name) if self.permutations.contains(&name.as_str()) => {
                self.add(Kind::InvertPermutation, expr.span, format!("{name}.inverse()"));
            }
            ExprKind::Call(call) => {
                for field in call.fields.iter().flatten() {
                    if let Field::Named(name, value) = field
                        && name.text == "permutation"
                        && !matches!(&value.kind, ExprKind::Name(name) if self.permutations.contains(&name.as_str()))
                    {
                        let inverse = format!("permutation: ({}).inverse()", self.text(value.span));
                        self.add(Kind::InvertPermutation, name.span.to(value.span), inverse);
                    }
                }
            }
            _ => {}
        }
    }
}

/// `expr` and all that is inside it, from left to right.
fn walk(expr: &Expr) -> impl Iterator<Item = &Expr> {
    let mut pending = vec![expr];
    std::iter::from_fn(move || {
        let expr = pending.pop()?;
        pending.extend(children(expr).into_iter().rev());
        Some(expr)
    })
}

fn children(expr: &Expr) -> Vec<&Expr> {
    fn of_fields(fields: &[Field]) -> impl Iterator<Item = &Expr> {
        fields.iter().filter_map(|field| match field {
            Field::Named(_, value) | Field::Quoted(_, value) | Field::Rest(value) => Some(value),
            Field::Ignored(_) => None,
        })
    }
    fn of_block(block: &Block) -> impl Iterator<Item = &Expr> {
        block.statements.iter().chain(block.value.as_deref())
    }
    match &expr.kind {
        ExprKind::List(items)
        | ExprKind::Tuple(items)
        | ExprKind::Alternatives(items)
        | ExprKind::Successor { arguments: items, .. } => items.iter().collect(),
        ExprKind::Member { base: inner, .. }
        | ExprKind::Spread(Some(inner))
        | ExprKind::Unary(_, inner)
        | ExprKind::At(_, inner)
        | ExprKind::Closure { body: inner, .. } => vec![inner],
        ExprKind::Repeat { value: a, count: b }
        | ExprKind::Index { base: a, index: b }
        | ExprKind::Binary(_, a, b)
        | ExprKind::Let { pattern: a, value: b, .. } => vec![a, b],
        ExprKind::For { element: a, source: b, filter: c, .. }
        | ExprKind::If { condition: a, then: b, otherwise: c } => [&**a, b].into_iter().chain(c.as_deref()).collect(),
        ExprKind::Record(fields) => of_fields(fields).collect(),
        ExprKind::Call(call) => {
            let fields = of_fields(call.fields.as_deref().unwrap_or_default());
            [&call.callee].into_iter().chain(call.arguments.iter().flatten()).chain(fields).collect()
        }
        ExprKind::Match { subject, arms } => {
            let parts = arms.iter().flat_map(|arm| [&arm.pattern].into_iter().chain(&arm.guard).chain([&arm.body]));
            [&**subject].into_iter().chain(parts).collect()
        }
        ExprKind::Block(block) => of_block(block).collect(),
        ExprKind::Blocks { entry, labelled } => {
            of_block(entry).chain(labelled.iter().flat_map(|block| of_block(&block.body))).collect()
        }
        _ => Vec::new(),
    }
}
