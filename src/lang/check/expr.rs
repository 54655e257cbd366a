//! Expressions and guards.

use std::sync::Arc;

use dsl::ast::{self, BinaryOp, ExprKind as Syntax, ItemKind, UnaryOp};
use ir::{Attr, Name};
use mlir::text;

use super::Namespace;
use super::body::{Binding, Body, named_literal};
use crate::lang::tree::{
    self, Clause, ClauseKind, Closure, Expr, ExprKind, Item, Literal, MatchArm, Pattern, PatternKind,
};
use crate::lang::ty::{Kind, Ty};

/// An expression's lowered form and its type.
pub(super) type Typed = (ExprKind, Ty);

/// Stands for an expression whose mistake has been reported.
pub(super) const BROKEN: Typed = (ExprKind::Literal(Literal::None), Ty::ANY);

pub(super) fn is_spread(item: &ast::Expr) -> bool {
    matches!(item.kind, Syntax::Spread(_))
}

fn literal(literal: Literal, kind: Kind) -> Typed {
    (ExprKind::Literal(literal), kind.into())
}

impl Body<'_, '_> {
    pub fn expr(&mut self, syntax: &ast::Expr) -> (Expr, Ty) {
        let (kind, ty) = stacker::maybe_grow(256 << 10, 4 << 20, || self.expr_kind(syntax));
        (Expr { kind, span: self.span(syntax.span) }, ty)
    }

    pub fn expr_of(&mut self, syntax: &ast::Expr, wanted: impl Into<Ty>) -> Expr {
        let wanted = wanted.into();
        if let (Syntax::Closure { parameters, body }, Some((types, result))) = (&syntax.kind, wanted.signature()) {
            let (kind, found) = self.closure(parameters, body, types);
            match found.signature().filter(|(found, _)| found.len() == types.len()) {
                Some((_, gives)) => self.expect(body.span, gives, result),
                None => self.expect(syntax.span, found, wanted),
            }
            return Expr { kind, span: self.span(syntax.span) };
        }
        let (expr, found) = self.expr(syntax);
        self.expect(syntax.span, found, wanted);
        self.check_op_name(syntax, wanted);
        expr
    }

    /// What stands for tensors is values, or numbers to make splats of.
    pub fn expect_values(&mut self, syntax: &ast::Expr, found: Ty) {
        for ty in found.members().unwrap_or(&[found]) {
            if !(matches!(ty.kind, Kind::Any | Kind::Value | Kind::Op | Kind::Bool) || Ty::from(ty.kind).is_number()) {
                self.expect(syntax.span, *ty, Kind::Value.into());
            }
        }
    }

    /// Checks the strings that are compared with something of the type `other`, if that is the name of an op.
    pub fn check_op_name(&mut self, syntax: &ast::Expr, other: Ty) {
        match &syntax.kind {
            _ if other.kind != Kind::OpName => {}
            Syntax::Str(name) => self.checker.check_quoted_op(self.span(syntax.span), name),
            Syntax::List(items) => items.iter().for_each(|item| self.check_op_name(item, other)),
            _ => {}
        }
    }

    fn expr_kind(&mut self, syntax: &ast::Expr) -> Typed {
        let at = syntax.span;
        match &syntax.kind {
            Syntax::Error => BROKEN,
            Syntax::Bool(value) => literal(Literal::Bool(*value), Kind::Bool),
            Syntax::Int(value) => literal(Literal::Int(*value), Kind::Int),
            Syntax::Float(value) => literal(Literal::Float(*value), Kind::Float),
            Syntax::Str(text) => literal(Literal::Attr(Attr::string(text)), Kind::Str),
            Syntax::MlirType(written) => {
                self.mlir(text::parse_type(&self.checker.library.registry, written).map(Literal::Type), Kind::Type, at)
            }
            Syntax::MlirAttribute(written) => {
                self.mlir(text::parse_attr(&self.checker.library.registry, written).map(Literal::Attr), Kind::Attr, at)
            }
            Syntax::Name(name) => self.name(name, at),
            Syntax::Tuple(members) if !members.iter().any(is_spread) => {
                let (members, types): (Vec<Expr>, Vec<Ty>) = members.iter().map(|member| self.expr(member)).unzip();
                (ExprKind::List(members.into_iter().map(Item::One).collect()), Ty::tuple(&types))
            }
            Syntax::List(items) | Syntax::Tuple(items) => {
                let (items, element) = self.items(items);
                (ExprKind::List(items), element.list())
            }
            Syntax::Repeat { value, count } => {
                let (value, ty) = self.expr(value);
                (ExprKind::Repeat { value: value.into(), count: self.expr_of(count, Kind::Int).into() }, ty.list())
            }
            Syntax::For { element, binding, source, filter } => self.scoped(|body| {
                let mut clauses = vec![body.shadowing_let(binding, source, true)];
                clauses.extend(filter.iter().flat_map(|filter| body.clauses(filter)));
                let (element, ty) = body.expr(element);
                (ExprKind::For { element: element.into(), clauses }, ty.list())
            }),
            Syntax::Loop { binding, source, body: statements } => self.scoped(|body| {
                let clauses = vec![body.shadowing_let(binding, source, true)];
                let (kind, span) = (ExprKind::For { element: body.expr(statements).0.into(), clauses }, body.span(at));
                let run = Clause { kind: ClauseKind::Test(Expr { kind, span }), span };
                (ExprKind::Block(vec![run], body.literal(Literal::None, at).into()), Ty::ANY)
            }),
            Syntax::Record(fields) => self.record(fields),
            Syntax::Member { base, name } => self.member(syntax, base, name),
            Syntax::Index { base, index } => self.index(base, index),
            Syntax::Call(call) => self.call(call, at),
            Syntax::Unary(UnaryOp::Not, operand) => {
                (ExprKind::Not(self.expr_of(operand, Kind::Bool).into()), Kind::Bool.into())
            }
            Syntax::Unary(UnaryOp::Negate, operand) => {
                let (operand, ty) = self.expr(operand);
                (ExprKind::Negate(operand.into()), self.arithmetic(ty, ty, at))
            }
            Syntax::Binary(BinaryOp::And, ..) | Syntax::Let { .. } => {
                (ExprKind::Holds(self.scoped(|body| body.clauses(syntax))), Kind::Bool.into())
            }
            Syntax::Binary(operator, lhs, rhs) => self.binary(*operator, lhs, rhs, at),
            Syntax::If { condition, then, otherwise } => {
                let (condition, (then, ty)) = self.scoped(|body| (body.clauses(condition), body.expr(then)));
                let (otherwise, other) = match otherwise {
                    Some(otherwise) => self.expr(otherwise),
                    None => (self.literal(Literal::None, at), Ty::ANY),
                };
                (ExprKind::If { condition, then: then.into(), otherwise: otherwise.into() }, ty.join(other))
            }
            Syntax::Match { subject, arms } => {
                let (subject, subject_ty) = self.expr(subject);
                let (cases, types): (Vec<MatchArm>, Vec<Ty>) =
                    arms.iter().map(|arm| self.case(arm, subject_ty)).unzip();
                (ExprKind::Match(subject.into(), cases), types.into_iter().reduce(Ty::join).unwrap_or(Ty::ANY))
            }
            Syntax::Block(block) => self.block(block, at),
            Syntax::Closure { parameters, body } => self.closure(parameters, body, &[]),
            Syntax::Blocks { entry, labelled } => self.scoped(|body| body.blocks(entry, labelled, at)),
            Syntax::Successor { label, arguments } => {
                match self.local(&format!("^{}", label.text)).map(Binding::slot) {
                    Some(slot) => (ExprKind::Successor(slot, self.items(arguments).0), Ty::ANY),
                    None => self.broken(label.span, format!("unknown block `^{}`", label.text), "not found"),
                }
            }
            Syntax::Spread(_) => self.broken(at, "`..` needs a list or arguments around it", "nothing to spread into"),
            Syntax::Wildcard | Syntax::Approximately(_) | Syntax::At(..) | Syntax::Alternatives(_) => {
                self.broken(at, "this can only be written in a pattern", "not an expression")
            }
        }
    }

    pub fn broken(&mut self, at: ast::Span, message: impl Into<String>, label: impl Into<String>) -> Typed {
        self.error(at, message, label);
        BROKEN
    }

    fn mlir(&mut self, parsed: Result<Literal, Box<ir::diagnostic::Diagnostic>>, kind: Kind, at: ast::Span) -> Typed {
        match parsed {
            Ok(parsed) => literal(parsed, kind),
            Err(error) => self.broken(at, error.message, "read as MLIR"),
        }
    }

    fn name(&mut self, name: &str, at: ast::Span) -> Typed {
        if let Some(binding) = self.local(name).cloned() {
            return self.read(&binding);
        }
        let span = self.span(at);
        match self.checker.resolve(span, Namespace::Values, name) {
            Some(found) if matches!(found.item.kind, ItemKind::Param { .. }) => {
                return self.call_function(found, Vec::new(), at);
            }
            Some(_) => return self.broken(at, format!("`{name}` is not a value"), "it can only be called or matched"),
            None => {}
        }
        if let Some((literal, ty)) = named_literal(&self.checker.cases, name) {
            if literal == Literal::Erase {
                self.note_not_equality(at);
            }
            return (ExprKind::Literal(literal), ty);
        }
        if let Some(op) = self.checker.op(span, name) {
            return literal(Literal::OpName(op), Kind::OpName);
        }
        let candidates = self
            .scope
            .iter()
            .map(|(name, _)| name.clone())
            .chain(self.checker.cases.iter().map(|&case| match named_literal(&self.checker.cases, case) {
                Some(_) => case.to_owned(),
                None => format!("\"{case}\""),
            }))
            .collect();
        self.checker.unknown(span, "name", name, Namespace::Values, candidates);
        BROKEN
    }

    fn read(&mut self, binding: &Binding) -> Typed {
        let slot = binding.slot();
        if let Binding::Argument { pattern, .. } = binding
            && !self.usage[slot].bound
            && let Some(constant) = as_expr(pattern)
        {
            return (constant.kind, Ty::ANY);
        }
        self.usage[slot].mentions += 1;
        self.reads.push(slot);
        (ExprKind::Slot(slot), self.slots[slot].ty)
    }

    /// The entries of a list, and the type that they share.
    pub fn items(&mut self, items: &[ast::Expr]) -> (Vec<Item<Expr>>, Ty) {
        let lower = |item: &ast::Expr| match &item.kind {
            Syntax::Spread(Some(inner)) => {
                let (expr, ty) = self.expr(inner);
                (Item::Spread(expr), self.element_of(inner.span, ty))
            }
            _ => {
                let (expr, ty) = self.expr(item);
                (Item::One(expr), ty)
            }
        };
        let (items, types): (Vec<_>, Vec<Ty>) = items.iter().map(lower).unzip();
        (items, types.into_iter().reduce(Ty::join).unwrap_or(Ty::ANY))
    }

    fn record(&mut self, fields: &[ast::Field]) -> Typed {
        let (mut merged, mut entries) = (Vec::new(), Vec::new());
        for field in fields {
            match field {
                ast::Field::Named(name, value) | ast::Field::Quoted(name, value) => {
                    entries.push((Name::new(&name.text), self.expr_of(value, Kind::Attr)));
                }
                ast::Field::Rest(other) => merged.push(self.expr_of(other, Kind::Attr)),
                ast::Field::Ignored(at) => self.error(*at, "`..` needs something to copy from", "add a name"),
            }
        }
        (ExprKind::Record(merged, entries), Kind::Attr.into())
    }

    fn index(&mut self, base: &ast::Expr, index: &ast::Expr) -> Typed {
        let ((list, list_ty), (position, position_ty)) = (self.expr(base), self.expr(index));
        let element = self.element_of(base.span, list_ty);
        if !(position_ty.is(Kind::Str) && element == Ty::ANY) {
            self.expect(index.span, position_ty, Ty::new(Kind::Int, position_ty.depth.min(1)));
        }
        let ty = match position_ty {
            _ if let (Some(members), &Syntax::Int(position)) = (list_ty.members(), &index.kind) => {
                let member = usize::try_from(position).ok().and_then(|position| members.get(position).copied());
                member.unwrap_or_else(|| {
                    self.broken(index.span, format!("`{list_ty}` has no such member"), "out of range").1
                })
            }
            Ty { kind: Kind::Any, depth: 0, .. } => Ty::ANY,
            Ty { depth: 0, .. } => element,
            _ => element.list(),
        };
        (ExprKind::Index(list.into(), position.into()), ty)
    }

    fn binary(&mut self, operator: BinaryOp, lhs: &ast::Expr, rhs: &ast::Expr, at: ast::Span) -> Typed {
        let ((left, left_ty), (right, right_ty)) = (self.expr(lhs), self.expr(rhs));
        if tree::comparison(operator).is_some() {
            self.check_op_name(lhs, right_ty);
            self.check_op_name(rhs, left_ty);
        }
        let mut both = |wanted: Ty, result: Ty| {
            self.expect(lhs.span, left_ty, wanted);
            self.expect(rhs.span, right_ty, wanted);
            result
        };
        let boolean = Ty::from(Kind::Bool);
        let ty = match operator {
            BinaryOp::And | BinaryOp::Or => both(boolean, boolean),
            BinaryOp::Less | BinaryOp::LessEqual | BinaryOp::Greater | BinaryOp::GreaterEqual
                if [left_ty, right_ty].iter().any(|ty| ty.is(Kind::Value) || ty.is(Kind::Op)) =>
            {
                self.arithmetic(left_ty, right_ty, at)
            }
            BinaryOp::Less | BinaryOp::LessEqual | BinaryOp::Greater | BinaryOp::GreaterEqual => {
                both(Kind::Float.into(), boolean)
            }
            BinaryOp::Range => both(Kind::Int.into(), Ty::from(Kind::Int).list()),
            BinaryOp::Concat if left_ty.is(Kind::Str) || right_ty.is(Kind::Str) => Kind::Str.into(),
            BinaryOp::Concat if left_ty == Ty::ANY && right_ty == Ty::ANY => Ty::ANY,
            BinaryOp::Concat => self.element_of(lhs.span, left_ty).join(self.element_of(rhs.span, right_ty)).list(),
            BinaryOp::Equal | BinaryOp::NotEqual => {
                if !left_ty.fits(right_ty) && !right_ty.fits(left_ty) {
                    self.error(at, format!("cannot compare `{left_ty}` with `{right_ty}`"), "never equal");
                }
                boolean
            }
            _ => self.arithmetic(left_ty, right_ty, at),
        };
        (ExprKind::Binary(operator, left.into(), right.into()), ty)
    }

    fn arithmetic(&mut self, left: Ty, right: Ty, at: ast::Span) -> Ty {
        let either = |kind: Kind| left.is(kind) || right.is(kind);
        let computes = |ty: &Ty| ty.is_number() || ty.is_tensor() || ty.is(Kind::Any) || ty.is(Kind::Attr);
        if let Some(odd) = [left, right].into_iter().find(|ty| !computes(ty)) {
            self.error(at, format!("there is no arithmetic on `{odd}`"), "only on numbers and tensors");
            return Ty::ANY;
        }
        if left.is_tensor() || right.is_tensor() {
            self.note_build(at);
            return Kind::Value.into();
        }
        let widest = [Kind::Any, Kind::Attr, Kind::Scalar, Kind::Float].into_iter().find(|&kind| either(kind));
        widest.map_or(Kind::Int, |kind| if kind == Kind::Attr { Kind::Any } else { kind }).into()
    }

    /// Lowers a guard, whose names stay in scope.
    pub fn guard(&mut self, syntax: &ast::Expr) -> Vec<Clause> {
        let outer = std::mem::replace(&mut self.in_guard, true);
        let clauses = self.clauses(syntax);
        self.in_guard = outer;
        clauses
    }

    fn clauses(&mut self, syntax: &ast::Expr) -> Vec<Clause> {
        let kind = match &syntax.kind {
            Syntax::Binary(BinaryOp::And, lhs, rhs) => return [self.clauses(lhs), self.clauses(rhs)].concat(),
            Syntax::Let { pattern, value, each } => self.let_clause(value, *each, |body, ty| body.pattern(pattern, ty)),
            _ => ClauseKind::Test(self.expr_of(syntax, Kind::Bool)),
        };
        vec![Clause { kind, span: self.span(syntax.span) }]
    }

    fn let_clause(
        &mut self,
        value: &ast::Expr,
        each: bool,
        pattern: impl FnOnce(&mut Self, Ty) -> Pattern,
    ) -> ClauseKind {
        let (lowered, ty) = self.expr(value);
        if each {
            let element = self.element_of(value.span, ty);
            ClauseKind::LetEach(pattern(self, element), lowered)
        } else {
            ClauseKind::Let(pattern(self, ty), lowered)
        }
    }

    fn shadowing_let(&mut self, pattern: &ast::Expr, value: &ast::Expr, each: bool) -> Clause {
        let kind = self.let_clause(value, each, |body, ty| body.shadowing(|body| body.pattern(pattern, ty)));
        Clause { kind, span: self.span(pattern.span.to(value.span)) }
    }

    pub fn case(&mut self, arm: &ast::Arm, subject: Ty) -> (MatchArm, Ty) {
        self.scoped(|body| {
            let pattern = body.shadowing(|body| body.pattern(&arm.pattern, subject));
            let guard = arm.guard.as_ref().map(|guard| body.guard(guard)).unwrap_or_default();
            let (value, ty) = body.expr(&arm.body);
            (MatchArm { pattern, guard, body: value }, ty)
        })
    }

    fn block(&mut self, block: &ast::Block, at: ast::Span) -> Typed {
        self.scoped(|body| {
            let lower = |statement: &ast::Expr| match &statement.kind {
                Syntax::Let { pattern, value, each } => body.shadowing_let(pattern, value, *each),
                _ => Clause { kind: ClauseKind::Test(body.expr(statement).0), span: body.span(statement.span) },
            };
            let statements = block.statements.iter().map(lower).collect();
            let (value, ty) = match &block.value {
                Some(value) => body.expr(value),
                None => (body.literal(Literal::None, at), Ty::ANY),
            };
            (ExprKind::Block(statements, value.into()), ty)
        })
    }

    /// A closure whose parameters have these types, if there are as many.
    pub fn closure(&mut self, parameters: &[ast::Expr], body: &ast::Expr, types: &[Ty]) -> Typed {
        let types = if types.len() == parameters.len() { types } else { &vec![Ty::ANY; parameters.len()] };
        self.scoped(|inner| {
            let parameters = inner.parameters(parameters, types);
            let (body, result) = inner.expr(body);
            (ExprKind::Closure(Arc::new(Closure { parameters, body })), Ty::closure(types, result))
        })
    }

    fn parameters(&mut self, parameters: &[ast::Expr], types: &[Ty]) -> Vec<Pattern> {
        self.shadowing(|body| {
            parameters.iter().zip(types).map(|(parameter, &ty)| body.pattern(parameter, ty)).collect()
        })
    }

    fn blocks(&mut self, entry: &ast::Block, labelled: &[ast::LabelledBlock], at: ast::Span) -> Typed {
        self.note_build(at);
        self.note_not_equality(at);
        let mut declare = |label: &ast::Ident| {
            let slot = self.declare(&format!("^{}", label.text), Ty::ANY, label.span);
            self.usage[slot].hidden = true;
            slot
        };
        let slots: Vec<_> = labelled.iter().map(|block| declare(&block.label)).collect();
        // What the entry computes dominates every block, so its names stay in scope.
        let statement = |statement: &ast::Expr| match &statement.kind {
            Syntax::Let { pattern, value, each } => self.shadowing_let(pattern, value, *each),
            _ => Clause { kind: ClauseKind::Test(self.expr(statement).0), span: self.span(statement.span) },
        };
        let statements = entry.statements.iter().chain(entry.value.as_deref()).map(statement).collect();
        let entry =
            Expr { kind: ExprKind::Block(statements, self.literal(Literal::None, at).into()), span: self.span(at) };
        let lower = |block: &ast::LabelledBlock| {
            self.scoped(|body| {
                let ty = if block.parameters.len() == 1 { Ty::from(Kind::Value).list() } else { Ty::ANY };
                let parameters = body.parameters(&block.parameters, &vec![ty; block.parameters.len()]);
                Closure {
                    parameters,
                    body: Expr { kind: body.block(&block.body, at).0, span: body.span(block.label.span) },
                }
            })
        };
        (ExprKind::Blocks(entry.into(), slots.into_iter().zip(labelled.iter().map(lower)).collect()), Ty::ANY)
    }
}

/// The value of a pattern that is made of literals and names, for a `pat` that only reads it.
fn as_expr(pattern: &Pattern) -> Option<Expr> {
    let kind = match &pattern.kind {
        PatternKind::Equal(expr) => return Some(expr.clone()),
        PatternKind::Bind(slot) => ExprKind::Slot(*slot),
        PatternKind::List(items) => {
            let item = |item: &Item<Pattern>| match item {
                Item::One(one) => as_expr(one).map(Item::One),
                Item::Spread(many) => as_expr(many).map(Item::Spread),
            };
            ExprKind::List(items.iter().map(item).collect::<Option<_>>()?)
        }
        _ => return None,
    };
    Some(Expr { kind, span: pattern.span })
}
