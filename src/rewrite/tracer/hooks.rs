//! Where the matcher and the evaluator turn to a tracer. Each hook gives nothing if they can go on as they always do.

use std::cmp::Ordering;

use ir::ops::Operator;
use ir::tensor::{Direction, Scalar, Unary};
use ir::{Type, Value};

use super::{Kind, Traced, Tracer};
use crate::lang::RuleId;
use crate::lang::builtins::{BuiltinId, Types};
use crate::lang::tree::{BinaryOp, Expr, ExprKind, Item, Pattern, PatternKind};
use crate::lang::ty::{self, Ty};
use crate::rewrite::matcher::Next;
use crate::rewrite::{Accepted, Coerce, Eval, Evaluator, Matcher, Role, State, Val, splat_attr};

const LOOKS_FURTHER: &str = "it looks at more of the program than its pattern";

fn is_traced(val: &Val) -> bool {
    matches!(val, Val::Traced(_))
}

impl State {
    /// A declaration's verifier only refuses ops, and so is not traced.
    #[inline]
    pub fn tracer(&self) -> Option<&Tracer> {
        self.tracer.as_deref().filter(|_| !self.lenient)
    }

    /// Whether it is in the pattern of a root. Each way in which that can match is traced on a program of its own.
    fn is_in_root(&self) -> bool {
        self.depth == 0 && self.role != Role::Seen
    }
}

impl<'a> Matcher<'a> {
    #[cold]
    pub(in crate::rewrite) fn traced_bind(
        &mut self,
        pattern: &Pattern,
        subject: &Val,
        next: Next<'_, 'a>,
    ) -> Option<Accepted> {
        let tracer = self.state.tracer()?;
        match (&pattern.kind, subject) {
            (PatternKind::Splat(scalar), _) if self.state.is_in_root() => {
                let value = self.value(subject).ok()?;
                let element = Tracer::scalar(self.elem(subject).ok()?, *tracer.splats.get(&value)?);
                Some(self.bind(scalar, &element, next))
            }
            _ if self.state.is_in_root() && !is_traced(subject) => None,
            (PatternKind::Any | PatternKind::Bind(_) | PatternKind::Named(..), _) => None,
            (PatternKind::Either(_) | PatternKind::Guarded { .. }, _) => None,
            (PatternKind::List(_) | PatternKind::Each(_), Val::List(_) | Val::None) => None,
            (PatternKind::Equal(_), _) if !matches!(subject, Val::Value(_) | Val::Op(_) | Val::List(_)) => None,
            _ => {
                tracer.lose(LOOKS_FURTHER);
                Some(Ok(false))
            }
        }
    }

    /// A clause of a guard that loses the trail is taken to hold, which only makes for more to prove.
    #[cold]
    pub(in crate::rewrite) fn traced_test(&mut self, test: &Expr) -> Eval<bool> {
        let earlier = self.state.tracer().and_then(|tracer| tracer.lost.take());
        let holds = self.test(test);
        let Some(tracer) = self.state.tracer() else { return holds };
        let lost = tracer.lost.replace(earlier);
        tracer.skipped.set(tracer.skipped.get().or(lost));
        if lost.is_some() { Ok(true) } else { holds }
    }
}

/// The value whose shape an expression is.
fn shape_of(expr: &Expr) -> Option<&Expr> {
    let ExprKind::Builtin(named, arguments) = &expr.kind else { return None };
    named.iter().all(|builtin| builtin.id == BuiltinId::Types(Types::Shape)).then(|| &arguments[0])
}

impl Evaluator<'_> {
    /// The forms of expression that a tracer takes over whole.
    #[cold]
    pub(in crate::rewrite) fn traced_expr(&mut self, expr: &Expr) -> Option<Eval> {
        let tracer = self.state.tracer()?;
        Some(match &expr.kind {
            ExprKind::Binary(BinaryOp::Equal, lhs, rhs) => {
                let sides = [shape_of(lhs)?, shape_of(rhs)?];
                let [a, b] = sides.map(|side| self.eval(side).and_then(|typed| self.ty(&typed)));
                a.and_then(|a| Ok(self.equal(&a.into(), &b?.with_element(a.element()).into()).into()))
            }
            ExprKind::Fact(fact, value) => {
                self.eval(value).and_then(|value| self.value(&value)).and_then(|value| self.traced_fact(*fact, value))
            }
            ExprKind::Literal(literal) if matches!(literal.into(), Val::Type(ty) if ty.is_tensor()) => {
                Err(tracer.lose("it reads a shape"))
            }
            ExprKind::Field(..) | ExprKind::Record(..) | ExprKind::Blocks(..) => Err(tracer.lose(LOOKS_FURTHER)),
            _ => return None,
        })
    }

    #[cold]
    pub(in crate::rewrite) fn traced_binary(&self, operator: BinaryOp, left: &Val, right: &Val) -> Option<Eval> {
        let tracer = self.state.tracer()?;
        let direction = match operator {
            BinaryOp::Concat if !matches!((left, right), (Val::List(_), Val::List(_))) => {
                return Some(Err(tracer.lose(LOOKS_FURTHER)));
            }
            _ if !(left.is_number() && right.is_number() && (is_traced(left) || is_traced(right))) => return None,
            BinaryOp::Less => Direction::LT,
            BinaryOp::LessEqual => Direction::LE,
            BinaryOp::Greater => Direction::GT,
            BinaryOp::GreaterEqual => Direction::GE,
            _ => return None,
        };
        Some(tracer.relates(direction, left, right).map(Val::Bool))
    }

    #[cold]
    pub(in crate::rewrite) fn traced_arithmetic(&self, operator: Operator, left: &Val, right: &Val) -> Eval {
        self.own_tracer().arithmetic(operator, left, right)
    }

    #[cold]
    pub(in crate::rewrite) fn traced_negation(&self, number: Traced) -> Eval {
        self.own_tracer().unary(Unary::Negate, number)
    }

    #[cold]
    pub(in crate::rewrite) fn traced_order(&self, left: &Val, right: &Val) -> Eval<Option<Ordering>> {
        self.own_tracer().order(left, right)
    }

    #[cold]
    pub(in crate::rewrite) fn traced_literal(&self, subject: &Val, literal: &Val) -> bool {
        self.own_tracer().is_literal(subject, literal)
    }

    fn own_tracer(&self) -> &Tracer {
        self.state.tracer.as_deref().expect("only it makes terms")
    }

    #[cold]
    pub(in crate::rewrite) fn traced_equality(&self, left: &Val, right: &Val) -> Option<bool> {
        if is_traced(left) || is_traced(right) {
            return Some(self.own_tracer().equal_numbers(left, right));
        }
        let tracer = self.state.tracer()?;
        match (left, right) {
            // Two values that differ here may be one in another program, and a size that is known here may not be.
            (Val::Value(_) | Val::Op(_), _) | (_, Val::Value(_) | Val::Op(_)) if !self.state.is_in_root() => {
                Some(matches!((self.values(left), self.values(right)), (Ok(a), Ok(b)) if a == b || tracer.guess()))
            }
            (Val::Type(a), Val::Type(b)) if a.is_tensor() => Some(a == b && tracer.guess()),
            (Val::Rest(_), _) => {
                tracer.lose("it compares fields that it does not name");
                Some(false)
            }
            _ => None,
        }
    }

    /// A constant that stands for the splat of a term.
    #[cold]
    pub(in crate::rewrite) fn traced_splat(&mut self, ty: Type, number: &Val) -> Eval<Value> {
        let elem = self.elem(&ty.into())?;
        let term = self.own_tracer().number_as(number, elem)?;
        let splat = self.transaction()?.constant(ty, splat_attr(ty, elem, Scalar::Int(0)))?;
        self.state.tracer.iter_mut().for_each(|tracer| _ = tracer.splats.insert(splat, term));
        Ok(splat)
    }

    /// A fact may know nothing, or anything of which its claim is true.
    fn traced_fact(&mut self, id: RuleId, value: Value) -> Eval {
        let (fact, tracer) = (self.library.fact(id), self.own_tracer());
        if let Some((.., known)) = tracer.facts.borrow().iter().find(|it| (it.0, it.1) == (id, value)) {
            return Ok(known.clone());
        }
        let element = *tracer.elements.get(&value).ok_or_else(|| tracer.lose(LOOKS_FURTHER))?;
        let element = Tracer::scalar(self.elem(&value.into())?, element);
        let mut known = self.unknown(id);
        if self.speaks_of(id, value)? && self.own_tracer().guess() {
            let tracer = self.own_tracer();
            let form = fact.claim.iter().find_map(|claim| match &claim.kind {
                ExprKind::Closure(closure) => closure.parameters.first(),
                _ => None,
            });
            known = tracer.anything(fact.ty, form).ok_or_else(|| tracer.lose("it reads a fact of no fixed form"))?;
            let steps = self.state.steps;
            if !self.is_as_claimed(id, &known, element)? && self.own_tracer().lost.get().is_none() {
                self.own_tracer().is_impossible.set(true);
            }
            self.state.steps = steps;
        }
        self.own_tracer().facts.borrow_mut().push((id, value, known.clone()));
        Ok(known)
    }
}

impl Tracer {
    /// Any known value of a fact of this type. The pattern that its claim takes it by tells the length of a list.
    fn anything(&self, ty: Ty, form: Option<&Pattern>) -> Option<Val> {
        let any = |kind: Kind| Some(kind.of(self.with(|terms| terms.variable(kind.elem()))));
        match form.map(|form| &form.kind) {
            _ if ty.is(ty::Kind::Bool) => Some(true.into()),
            _ if ty.is(ty::Kind::Int) => any(Kind::Int),
            _ if ty.is(ty::Kind::Float) => any(Kind::Float),
            Some(PatternKind::List(items)) => {
                let item = |item: &Item<Pattern>| match item {
                    Item::One(form) => self.anything(ty.element().filter(|item| !item.is(ty::Kind::Bool))?, Some(form)),
                    _ => None,
                };
                items.iter().map(item).collect::<Option<Vec<Val>>>().map(Val::list)
            }
            _ => None,
        }
    }
}
