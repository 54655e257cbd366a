//! The layout of expressions and arms.

use pretty::DocAllocator;

use super::layout::{Style, flat};
use super::{Doc, INDENT, Printer};
use crate::ast::{Arm, BinaryOp, Block, Expr, ExprKind, Field, LabelledBlock};
use crate::parser::precedence;
use crate::token::Kind;

/// A chain of this many method calls breaks before each, rather than inside the last.
const LONG_CHAIN: usize = 3;

impl<'a> Printer<'a> {
    pub(super) fn expr(&mut self, expr: &Expr) -> Doc<'a> {
        self.indented(expr, INDENT)
    }

    /// An expression whose operators, if they start lines, are indented by `indent`.
    pub(super) fn indented(&mut self, expr: &Expr, indent: isize) -> Doc<'a> {
        if self.is_parenthesized(expr) {
            return self.token() + self.expr(expr) + self.token();
        }
        match &expr.kind {
            ExprKind::Binary(BinaryOp::Range, start, end) => self.expr(start) + self.token() + self.expr(end),
            ExprKind::Binary(op, ..) => {
                let (first, rest) = self.operands(expr, precedence(*op));
                (first + rest.nest(indent)).group()
            }
            ExprKind::Alternatives(alternatives) => {
                let first = self.expr(&alternatives[0]);
                let rest = alternatives[1..].iter().fold(self.arena.nil(), |rest, next| rest + self.continuation(next));
                (first + rest.nest(indent)).group()
            }
            ExprKind::Member { .. } | ExprKind::Index { .. } | ExprKind::Call(_) => self.suffixed(expr),
            ExprKind::List(elements) => {
                let style = if elements.iter().all(is_simple) { Style::Filled } else { Style::Packed };
                self.list(elements, style, Self::expr)
            }
            ExprKind::Tuple(elements) => {
                let is_single = matches!(&elements[..], [only] if !matches!(only.kind, ExprKind::Spread(_)));
                self.list(elements, if is_single { Style::TupleOfOne } else { Style::Packed }, Self::expr)
            }
            ExprKind::Record(fields) => self.list(fields, Style::Packed, Self::field),
            ExprKind::Repeat { value, count } => {
                let start = self.token() + self.expr(value);
                self.skip_comma();
                start + self.keyword() + self.expr(count) + self.token()
            }
            ExprKind::For { element, binding, source, filter } => {
                let start = self.token() + self.expr(element);
                self.skip_comma();
                let each = self.continuation(binding) + self.infix() + self.expr(source);
                (start + (each + self.guard(filter.as_deref())).nest(INDENT) + self.token()).group()
            }
            ExprKind::Spread(Some(operand)) | ExprKind::Unary(_, operand) => self.token() + self.expr(operand),
            ExprKind::At(_, pattern) => {
                let mut name = self.arena.nil();
                while self.peek() != Some(Kind::At) {
                    name += self.token();
                }
                name + self.infix() + self.expr(pattern)
            }
            ExprKind::Closure { parameters, body } => {
                let bars = if self.peek() == Some(Kind::OrOr) {
                    self.token()
                } else {
                    self.list(parameters, Style::Hugging, Self::expr)
                };
                bars + self.spaced(body)
            }
            ExprKind::Let { pattern, value, .. } => {
                self.keyword() + self.expr(pattern) + self.infix() + self.expr(value)
            }
            ExprKind::If { .. } | ExprKind::Block(_) => self.branches(expr).group(),
            ExprKind::Loop { binding, source, body } => {
                self.keyword() + self.expr(binding) + self.infix() + self.expr(source) + self.spaced(body)
            }
            ExprKind::Match { subject, arms } => self.keyword() + self.expr(subject) + self.arms(arms),
            ExprKind::Blocks { entry, labelled } => self.blocks(entry, labelled),
            ExprKind::Successor { label, arguments } => self.through(label.span) + self.label_arguments(arguments),
            _ => self.through(expr.span),
        }
    }

    /// Grouping leaves no node, but it shows as a token before the start of one.
    fn is_parenthesized(&self, expr: &Expr) -> bool {
        self.offset() < expr.span.start
    }

    pub(super) fn spaced(&mut self, expr: &Expr) -> Doc<'a> {
        self.space = true;
        self.expr(expr)
    }

    /// An operator or keyword that may start a line, and its operand.
    pub(super) fn continuation(&mut self, operand: &Expr) -> Doc<'a> {
        self.line() + self.keyword() + self.expr(operand)
    }

    /// `if condition`, whose `&&` line up under the `if`.
    pub(super) fn guard(&mut self, condition: Option<&Expr>) -> Doc<'a> {
        condition.map_or(self.arena.nil(), |condition| self.line() + self.keyword() + self.indented(condition, 0))
    }

    /// The first operand of a run of operators of one precedence, and the rest of the run.
    fn operands(&mut self, expr: &Expr, level: u8) -> (Doc<'a>, Doc<'a>) {
        match &expr.kind {
            ExprKind::Binary(op, left, right) if precedence(*op) == level && !self.is_parenthesized(expr) => {
                let (first, rest) = self.operands(left, level);
                (first, rest + self.continuation(right))
            }
            _ => (self.expr(expr), self.arena.nil()),
        }
    }

    /// An operand with its members, indices and calls.
    fn suffixed(&mut self, expr: &Expr) -> Doc<'a> {
        let mut links = Vec::new();
        let mut base = expr;
        while let Some(inner) = receiver(base).filter(|_| base.span.start == expr.span.start) {
            links.push(base);
            base = inner;
        }
        links.reverse();
        let is_method = |index: usize| {
            matches!(
                links[index..],
                [Expr { kind: ExprKind::Member { .. }, .. }, Expr { kind: ExprKind::Call(_), .. }, ..]
            )
        };
        let is_long = (0..links.len()).filter(|&index| is_method(index)).count() >= LONG_CHAIN;
        let base = self.expr(base);
        let mut rest = self.arena.nil();
        for (index, link) in links.iter().enumerate() {
            if is_long && index > 0 && is_method(index) {
                rest += self.gap().unwrap_or(self.arena.line_());
            }
            rest += self.suffix(link);
        }
        if is_long { (base + rest.nest(INDENT)).group() } else { base + rest }
    }

    fn suffix(&mut self, link: &Expr) -> Doc<'a> {
        match &link.kind {
            ExprKind::Index { index, .. } => self.token() + self.expr(index) + self.token(),
            ExprKind::Call(call) => {
                let mut doc = self.arena.nil();
                if let Some(arguments) = &call.arguments {
                    doc +=
                        self.list(arguments, if hugs(arguments) { Style::Hugging } else { Style::Packed }, Self::expr);
                }
                if let Some(fields) = &call.fields {
                    doc += self.list(fields, Style::Fields, Self::field);
                }
                doc + self.introduced(call.results.as_ref())
            }
            _ => self.through(link.span),
        }
    }

    /// An optional expression after its operator, such as `= default`.
    pub(super) fn introduced(&mut self, expr: Option<&Expr>) -> Doc<'a> {
        expr.map_or(self.arena.nil(), |expr| self.infix() + self.expr(expr))
    }

    fn field(&mut self, field: &Field) -> Doc<'a> {
        match field {
            Field::Named(name, value) if name.span == value.span => self.token(),
            Field::Named(_, value) | Field::Quoted(_, value) => self.token() + self.keyword() + self.expr(value),
            Field::Rest(rest) => self.token() + self.expr(rest),
            Field::Ignored(_) => self.token(),
        }
    }

    /// A block, or the blocks of an `if` and its `else`s.
    fn branches(&mut self, expr: &Expr) -> Doc<'a> {
        match &expr.kind {
            ExprKind::If { condition, then, otherwise } => {
                let start = self.keyword() + self.expr(condition);
                self.space = true;
                let start = start + self.branches(then);
                otherwise.iter().fold(start, |start, otherwise| start + self.infix() + self.branches(otherwise))
            }
            ExprKind::Block(block) => {
                let statements = statements(block);
                self.body(statements.len(), |printer, index| printer.statement(statements[index]))
            }
            _ => self.expr(expr),
        }
    }

    /// An expression, and its `;` if it has one.
    pub(super) fn statement(&mut self, expr: &Expr) -> Doc<'a> {
        let doc = self.expr(expr);
        if self.peek() == Some(Kind::Semicolon) { doc + self.token() } else { doc }
    }

    fn label_arguments(&mut self, arguments: &[Expr]) -> Doc<'a> {
        self.optional_list(Kind::OpenParen, arguments, Style::Packed, Self::expr)
    }

    fn blocks(&mut self, entry: &Block, labelled: &[LabelledBlock]) -> Doc<'a> {
        let entry = statements(entry);
        let print = |printer: &mut Self, index: usize| {
            if let Some(statement) = entry.get(index) {
                return printer.statement(statement);
            }
            let block = &labelled[index - entry.len()];
            let label =
                printer.through(block.label.span) + printer.label_arguments(&block.parameters) + printer.token();
            let body = statements(&block.body).into_iter();
            let body = body.fold(printer.arena.nil(), |body, next| body + printer.line() + printer.statement(next));
            label + body.nest(INDENT).group()
        };
        self.keyword() + self.body(entry.len() + labelled.len(), print).group()
    }

    pub(super) fn arms(&mut self, arms: &[Arm]) -> Doc<'a> {
        self.space = true;
        self.body(arms.len(), |printer, index| printer.arm(&arms[index])).group()
    }

    /// An arm and its comma: on one line, or with the guard and the `=>` each starting a line.
    pub(super) fn arm(&mut self, arm: &Arm) -> Doc<'a> {
        let is_alternatives = matches!(arm.pattern.kind, ExprKind::Alternatives(_));
        let pattern = self.indented(&arm.pattern, if is_alternatives { 0 } else { INDENT });
        let arrow = (self.guard(arm.guard.as_ref()) + self.line() + self.keyword()).nest(INDENT);
        let head = pattern + arrow;
        let opening = match arm.body.kind {
            _ if self.is_parenthesized(&arm.body) => None,
            ExprKind::Block(_) => Some(" {"),
            ExprKind::Blocks { .. } => Some(" blocks {"),
            ExprKind::Match { .. } => Some(" match some_subject {"),
            _ => None,
        };
        let body = self.expr(&arm.body);
        self.skip_comma();
        let stacked = (head.clone() + body.clone().nest(INDENT)).group();
        // A body in braces opens on the line of its pattern if it can, however long it is.
        let arm_doc = match opening.and_then(|opening| Some((flat(&head)?, opening))) {
            Some((head, opening)) => {
                self.if_room(head.chars().count() + opening.len(), self.arena.text(head) + body, stacked)
            }
            None => stacked,
        };
        if opening.is_some() && !matches!(arm.body.kind, ExprKind::Match { .. }) {
            arm_doc
        } else {
            arm_doc + self.final_comma()
        }
    }
}

fn statements(block: &Block) -> Vec<&Expr> {
    block.statements.iter().chain(block.value.as_deref()).collect()
}

/// What a member, an index or a call applies to.
fn receiver(expr: &Expr) -> Option<&Expr> {
    match &expr.kind {
        ExprKind::Member { base, .. } | ExprKind::Index { base, .. } => Some(base),
        ExprKind::Call(call) => Some(&call.callee),
        _ => None,
    }
}

/// Whether this is a word or so: a name, a path, a number or a spread of one.
fn is_simple(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Member { base: inner, .. } | ExprKind::Spread(Some(inner)) => is_simple(inner),
        kind => matches!(kind, ExprKind::Name(_) | ExprKind::Int(_) | ExprKind::Float(_) | ExprKind::Str(_)),
    }
}

/// Whether the last argument has brackets of its own to break in, and little stands before it.
fn hugs(arguments: &[Expr]) -> bool {
    let is_braced = |expr: &Expr| matches!(expr.kind, ExprKind::Block(_) | ExprKind::Match { .. });
    match arguments {
        [before @ .., Expr { kind: ExprKind::Closure { body, .. }, .. }] => {
            is_braced(body) && before.len() <= 2 && before.iter().all(is_simple)
        }
        [Expr { kind: ExprKind::Call(call), .. }] => call.fields.is_some(),
        [only] => matches!(only.kind, ExprKind::List(_) | ExprKind::Record(_)),
        _ => false,
    }
}
