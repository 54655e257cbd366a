//! Checked patterns and expressions. Names are resolved to slots, items and table entries.

use std::sync::Arc;

use ir::ops::{Comparison, Operator};
use ir::{Attr, Name, Type};

use super::builtins::Builtin;
use super::library::{FunctionId, RuleId};

pub use dsl::ast::BinaryOp;

/// A range of bytes in one of a library's files.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    pub file: usize,
    pub start: usize,
    pub end: usize,
}

/// Where a name's value is kept while its arm or function runs.
pub type Slot = usize;

#[derive(Clone, Debug, PartialEq)]
pub enum Literal {
    /// What an absent optional field holds, and what a statement gives.
    None,
    Bool(bool),
    Int(i64),
    Float(f64),
    /// `dynamic`, the size written `?`.
    Dynamic,
    /// A case of an enum, such as `HIGHEST`.
    Case(Name),
    Type(Type),
    /// Strings too.
    Attr(Attr),
    OpName(Name),
    Erase,
}

/// An entry of a list, or an argument.
#[derive(Clone, Debug)]
pub enum Item<T> {
    One(T),
    /// `..xs`
    Spread(T),
}

impl<T> Item<T> {
    pub fn inner(&self) -> &T {
        let (Item::One(inner) | Item::Spread(inner)) = self;
        inner
    }
}

#[derive(Clone, Debug)]
pub struct Pattern {
    pub kind: PatternKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum PatternKind {
    Any,
    /// Binds the slot or, if it is bound, demands equality.
    Bind(Slot),
    /// `name @ pattern`
    Named(Slot, Box<Pattern>),
    /// A literal or a `param`. A number or a boolean also matches a splat of it.
    Equal(Expr),
    /// `~0.044715`
    Near(f64),
    List(Vec<Item<Pattern>>),
    Each(Box<Each>),
    Op(Box<OpPattern>),
    /// `pattern[index]`
    Result {
        op: Box<Pattern>,
        index: Box<Pattern>,
    },
    Either(Vec<Pattern>),
    /// A `pat` with a guard. If that reads names which are bound further on, it waits for them.
    Guarded {
        pattern: Box<Pattern>,
        guard: Arc<[Clause]>,
        waits: bool,
    },
    /// `splat(c)`
    Splat(Box<Pattern>),
    /// `values(list)`
    Values(Box<Pattern>),
    /// `expanded(source, axes)`
    Expanded {
        source: Box<Pattern>,
        axes: Box<Pattern>,
    },
    /// `tensor(shape, elem)`, which matches a type.
    Tensor {
        shape: Box<Pattern>,
        elem: Box<Pattern>,
    },
    /// `|arguments| yields`. Both match lists.
    Region {
        arguments: Box<Pattern>,
        yields: Box<Pattern>,
    },
    /// `{name: pattern}`, which matches a dictionary that has at least those entries.
    Record(Vec<(Name, Pattern)>),
}

/// `[element for item in items]`
#[derive(Clone, Debug)]
pub struct Each {
    pub element: Pattern,
    /// The slots that take a new value for each element.
    pub varying: Vec<Slot>,
    /// What to collect of each element.
    pub item: Expr,
    pub items: Pattern,
}

#[derive(Clone, Debug)]
pub struct OpPattern {
    pub head: Head,
    pub operands: Operands,
    /// Attributes and regions.
    pub fields: Vec<(Name, Pattern)>,
    /// Discardable attributes.
    pub attrs: Vec<(Name, Pattern)>,
    pub others: Others,
    /// The result types of an op named in quotes.
    pub results: Option<Pattern>,
}

#[derive(Clone, Debug)]
pub enum Head {
    Named(Name),
    /// The slot takes the op's name. Without members, any op will do.
    Class {
        slot: Slot,
        members: Option<Arc<[Name]>>,
    },
}

#[derive(Clone, Debug)]
pub enum Operands {
    /// One pattern for each operand in the op's definition. That of a variadic one matches a list.
    Grouped(Vec<Pattern>),
    /// A list pattern over all operands.
    Flat(Vec<Item<Pattern>>),
}

/// What a pattern says of the fields that it does not name.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Others {
    MustBeDefault,
    /// `..rest`
    Bound(Slot),
    /// `..`
    Dropped,
}

/// One of the conditions that `&&` joins.
#[derive(Clone, Debug)]
pub struct Clause {
    pub kind: ClauseKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum ClauseKind {
    Test(Expr),
    /// `let pattern = value`
    Let(Pattern, Expr),
    /// `let pattern in list`
    LetEach(Pattern, Expr),
}

#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum ExprKind {
    Literal(Literal),
    Slot(Slot),
    /// Tuples too.
    List(Vec<Item<Expr>>),
    Repeat {
        value: Box<Expr>,
        count: Box<Expr>,
    },
    /// The first clause draws from the source.
    For {
        element: Box<Expr>,
        clauses: Vec<Clause>,
    },
    /// Dictionaries to merge, then entries.
    Record(Vec<Expr>, Vec<(Name, Expr)>),
    /// A field of an op, of `..rest` or of a dictionary.
    Field(Box<Expr>, Name),
    Index(Box<Expr>, Box<Expr>),
    /// Built-ins of one name. The first argument picks among them.
    Builtin(Vec<&'static Builtin>, Vec<Expr>),
    Function(FunctionId, Vec<Expr>),
    /// What a fact says of a value.
    Fact(RuleId, Box<Expr>),
    /// Calls a closure, inlines a region, or builds a call of a function.
    Call(Box<Expr>, Vec<Item<Expr>>),
    Build(Box<Build>),
    Not(Box<Expr>),
    Negate(Box<Expr>),
    /// Any but `&&`.
    Binary(BinaryOp, Box<Expr>, Box<Expr>),
    Holds(Vec<Clause>),
    If {
        condition: Vec<Clause>,
        then: Box<Expr>,
        otherwise: Box<Expr>,
    },
    Match(Box<Expr>, Vec<MatchArm>),
    /// Statements, of which a test is run for its effect, and then a value.
    Block(Vec<Clause>, Box<Expr>),
    Closure(Arc<Closure>),
    /// The entry, then each label's slot and body.
    Blocks(Box<Expr>, Vec<(Slot, Closure)>),
    Successor(Slot, Vec<Item<Expr>>),
}

/// `op(operands){fields}` in a replacement.
#[derive(Clone, Debug)]
pub struct Build {
    /// Gives the op's name.
    pub op: Expr,
    pub operands: Vec<Item<Expr>>,
    pub fields: Vec<(Name, Expr)>,
    pub attrs: Vec<(Name, Expr)>,
    pub rest: Vec<Expr>,
    pub results: Option<Expr>,
}

/// `pattern if guard => body`
#[derive(Clone, Debug)]
pub struct MatchArm {
    pub pattern: Pattern,
    pub guard: Vec<Clause>,
    pub body: Expr,
}

#[derive(Clone, Debug)]
pub struct Closure {
    pub parameters: Vec<Pattern>,
    pub body: Expr,
}

impl Pattern {
    /// The ops that it can match, or a result of, unless that may be any.
    pub fn ops(&self) -> Option<Vec<Name>> {
        match &self.kind {
            PatternKind::Op(op) => op.head.members().map(<[Name]>::to_vec),
            PatternKind::Result { op, .. } => op.ops(),
            PatternKind::Named(..) | PatternKind::Guarded { .. } | PatternKind::Either(_) => {
                self.children().into_iter().map(Pattern::ops).collect::<Option<Vec<_>>>().map(|ops| ops.concat())
            }
            _ => None,
        }
    }

    /// The patterns directly inside this one.
    pub fn children(&self) -> Vec<&Pattern> {
        match &self.kind {
            PatternKind::Any | PatternKind::Bind(_) | PatternKind::Equal(_) | PatternKind::Near(_) => Vec::new(),
            PatternKind::Named(_, inner)
            | PatternKind::Guarded { pattern: inner, .. }
            | PatternKind::Splat(inner)
            | PatternKind::Values(inner) => vec![inner],
            PatternKind::Result { op: first, index: second }
            | PatternKind::Expanded { source: first, axes: second }
            | PatternKind::Tensor { shape: first, elem: second }
            | PatternKind::Region { arguments: first, yields: second } => vec![first, second],
            PatternKind::List(items) => items.iter().map(Item::inner).collect(),
            PatternKind::Each(each) => vec![&each.element, &each.items],
            PatternKind::Either(alternatives) => alternatives.iter().collect(),
            PatternKind::Record(entries) => entries.iter().map(|(_, pattern)| pattern).collect(),
            PatternKind::Op(op) => {
                let named = op.fields.iter().chain(&op.attrs).map(|(_, pattern)| pattern);
                op.operand_patterns().into_iter().chain(named).chain(&op.results).collect()
            }
        }
    }
}

impl Head {
    /// Nothing for the class of all ops.
    pub fn members(&self) -> Option<&[Name]> {
        match self {
            Head::Named(op) => Some(std::slice::from_ref(op)),
            Head::Class { members, .. } => members.as_deref(),
        }
    }
}

impl OpPattern {
    pub fn operand_patterns(&self) -> Vec<&Pattern> {
        match &self.operands {
            Operands::Grouped(patterns) => patterns.iter().collect(),
            Operands::Flat(items) => items.iter().map(Item::inner).collect(),
        }
    }
}

/// What a binary operator means on tensors, if anything.
pub fn arithmetic(operator: BinaryOp) -> Option<Operator> {
    Some(match operator {
        BinaryOp::Add => Operator::Add,
        BinaryOp::Subtract => Operator::Subtract,
        BinaryOp::Multiply => Operator::Multiply,
        BinaryOp::Divide => Operator::Divide,
        BinaryOp::Remainder => Operator::Remainder,
        _ => return None,
    })
}

pub fn comparison(operator: BinaryOp) -> Option<Comparison> {
    Some(match operator {
        BinaryOp::Equal => Comparison::Equal,
        BinaryOp::NotEqual => Comparison::NotEqual,
        BinaryOp::Less => Comparison::Less,
        BinaryOp::LessEqual => Comparison::LessEqual,
        BinaryOp::Greater => Comparison::Greater,
        BinaryOp::GreaterEqual => Comparison::GreaterEqual,
        _ => return None,
    })
}
