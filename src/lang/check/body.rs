//! The names in scope while one arm, function or declaration is lowered.

use std::sync::Arc;

use dsl::ast;
use ir::{Elem, Name};
use rustc_hash::FxHashMap;

use super::{Checker, span};
use crate::lang::library::{FileId, SlotInfo};
use crate::lang::tree::{Expr, ExprKind, Literal, Pattern, Slot, Span};
use crate::lang::ty::{Kind, Ty};

#[derive(Clone)]
pub(super) enum Binding {
    Slot(Slot),
    /// `F` in `<F: Class>`.
    Generic {
        slot: Slot,
        members: Option<Arc<[Name]>>,
    },
    /// A parameter of a `pat`, with the pattern that it was given.
    Argument {
        slot: Slot,
        pattern: Arc<Pattern>,
    },
}

impl Binding {
    pub fn slot(&self) -> Slot {
        let (Binding::Slot(slot) | Binding::Generic { slot, .. } | Binding::Argument { slot, .. }) = self;
        *slot
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Usage {
    /// In patterns and in expressions.
    pub mentions: usize,
    /// Whether a pattern so far binds it.
    pub bound: bool,
    /// Whether it is local to one use of a `pat`.
    pub hidden: bool,
}

pub(super) struct Body<'l, 'a> {
    pub checker: &'l mut Checker<'a>,
    /// Where the text being lowered is. It changes inside an imported `pat`.
    pub file: FileId,
    pub slots: Vec<SlotInfo>,
    pub usage: Vec<Usage>,
    /// For a name that is only ever bound by `name @ op(…)`: which ops it can be.
    pub ops: FxHashMap<Slot, Option<Vec<Name>>>,
    /// Innermost last.
    pub scope: Vec<(String, Binding)>,
    /// A pattern's name binds anew unless it is in scope at or after this position.
    pub shadow_from: usize,
    /// Slots that expressions have read, in order.
    pub reads: Vec<Slot>,
    pub in_guard: bool,
    pub builds: bool,
    pub reads_facts: bool,
    pub not_equality: Option<Span>,
    /// How many patterns were lowered, for the limit on what `pat`s expand to.
    pub size: usize,
    pub is_too_large: bool,
}

impl<'l, 'a> Body<'l, 'a> {
    pub fn new(checker: &'l mut Checker<'a>, file: FileId) -> Body<'l, 'a> {
        Body {
            checker,
            file,
            slots: Vec::new(),
            usage: Vec::new(),
            ops: FxHashMap::default(),
            scope: Vec::new(),
            shadow_from: 0,
            reads: Vec::new(),
            in_guard: false,
            builds: false,
            reads_facts: false,
            not_equality: None,
            size: 0,
            is_too_large: false,
        }
    }

    pub fn span(&self, at: ast::Span) -> Span {
        span(self.file, at)
    }

    pub fn error(&mut self, at: ast::Span, message: impl Into<String>, label: impl Into<String>) {
        self.checker.error(self.span(at), message, label);
    }

    pub fn new_slot(&mut self, name: &str, ty: Ty, at: ast::Span) -> Slot {
        self.slots.push(SlotInfo { name: name.to_owned(), ty, span: self.span(at) });
        self.usage.push(Usage { hidden: name.is_empty(), ..Usage::default() });
        self.slots.len() - 1
    }

    /// Brings a new name into scope.
    pub fn declare(&mut self, name: &str, ty: Ty, at: ast::Span) -> Slot {
        let slot = self.new_slot(name, ty, at);
        self.scope.push((name.to_owned(), Binding::Slot(slot)));
        slot
    }

    pub fn declare_generics(&mut self, generics: &[ast::Generic]) {
        for ast::Generic { name, class } in generics {
            let members = self.checker.class(self.file, class);
            let slot = self.new_slot(&name.text, Kind::OpName.into(), name.span);
            self.usage[slot].hidden = true;
            self.scope.push((name.text.clone(), Binding::Generic { slot, members }));
        }
    }

    pub fn local(&self, name: &str) -> Option<&Binding> {
        self.scope.iter().rev().find(|(other, _)| other == name).map(|(_, binding)| binding)
    }

    /// Runs `lower`, and then forgets the names that it declared.
    pub fn scoped<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        let depth = self.scope.len();
        let lowered = lower(self);
        self.scope.truncate(depth);
        lowered
    }

    /// Runs `lower` with every name in a pattern binding anew.
    pub fn shadowing<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.shadow_from, self.scope.len());
        let lowered = lower(self);
        self.shadow_from = outer;
        lowered
    }

    pub fn literal(&self, literal: Literal, at: ast::Span) -> Expr {
        Expr { kind: ExprKind::Literal(literal), span: self.span(at) }
    }

    pub fn expect(&mut self, at: ast::Span, found: Ty, wanted: Ty) {
        // A value stands for its type.
        if !(found.fits(wanted) || wanted.is(Kind::Type) && found.is_tensor()) {
            self.error(at, format!("expected `{wanted}`, found `{found}`"), format!("this is `{found}`"));
        }
    }

    /// Notes that ops are built here.
    pub fn note_build(&mut self, at: ast::Span) {
        self.builds = true;
        if self.in_guard {
            let report = self.checker.report(self.span(at), "a guard cannot build ops", "this builds one");
            self.checker.errors.push(report.help("to look at an op, match it: `let PATTERN = value`"));
        }
    }

    pub fn note_not_equality(&mut self, at: ast::Span) {
        self.not_equality.get_or_insert(span(self.file, at));
    }

    /// The dotted name that an expression spells, unless it starts with a local name.
    pub fn path(&self, expr: &ast::Expr) -> Option<String> {
        match &expr.kind {
            ast::ExprKind::Name(name) => self.local(name).is_none().then(|| name.clone()),
            ast::ExprKind::Member { base, name } => Some(format!("{}.{}", self.path(base)?, name.text)),
            _ => None,
        }
    }
}

/// The names that are literals: element types, enum cases and a few words.
pub(super) fn named_literal(cases: &[&str], name: &str) -> Option<(Literal, Ty)> {
    let (literal, kind) = match name {
        "none" => (Literal::None, Kind::Any),
        "erase" => (Literal::Erase, Kind::Any),
        "dynamic" => (Literal::Dynamic, Kind::Int),
        _ if name.len() > 1 && name.starts_with(char::is_uppercase) && cases.contains(&name) => {
            (Literal::Case(Name::new(name)), Kind::Case)
        }
        // `i0` and `i2` are fine names for indices, so odd widths are spelled as in `tensor<i3>.elem`.
        _ => match Elem::from_keyword(name)? {
            Elem::Int(_, bits) if !matches!(bits, 4 | 8 | 16 | 32 | 64) => return None,
            elem => (Literal::Type(elem.into()), Kind::Type),
        },
    };
    Some((literal, kind.into()))
}
