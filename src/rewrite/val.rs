//! What the expressions of a rule compute with.

use std::fmt;
use std::rc::Rc;
use std::sync::Arc;

use ir::tensor::Scalar;
use ir::{Attr, Block, DYNAMIC, Dict, Elem, Name, Op, Region, Type, Value};

use super::Traced;
use crate::lang::tree::{Closure, Literal};

#[derive(Clone, Debug, Default)]
#[repr(u8)]
pub enum Val {
    /// In a slot that nothing has bound.
    #[default]
    Unset,
    None,
    Bool(bool),
    Int(i64),
    Float(f64),
    /// A size that is not known. It equals nothing, not even itself.
    Dynamic,
    /// A number that computes as its element type does.
    Scalar(Elem, Scalar),
    /// A number that is a term, which only the prover makes.
    Traced(Traced),
    Case(Name),
    Type(Type),
    Value(Value),
    Op(Op),
    OpName(Name),
    Region(Region),
    Symbol(Name),
    Label(Block),
    Erase,
    // Those that own memory come last, so that one comparison tells them apart.
    List(Rc<[Val]>),
    /// Strings, and any attribute that no other variant holds without loss.
    Attr(Attr),
    /// A function made by `outline`, with the values that a call must pass after its own.
    Outlined(Name, Rc<[Value]>),
    Rest(Rc<Rest>),
    Closure(Arc<Closure>, Captured),
    Successor(Block, Rc<[Value]>),
}

/// A copy of the slots where a closure was made, unless it is called only there.
#[derive(Clone, Debug)]
pub struct Captured(pub Option<Rc<[Val]>>);

/// One closure may hold another, in a chain that is longer than a thread's stack is deep.
impl Drop for Captured {
    fn drop(&mut self) {
        if let Some(slots) = self.0.take() {
            stacker::maybe_grow(256 << 10, 4 << 20, || drop(slots));
        }
    }
}

/// What `..rest` binds.
#[derive(Debug)]
pub struct Rest {
    pub op: Op,
    /// The fields and discardable attributes that the pattern names, which are not in the rest.
    pub named: smallvec::SmallVec<[Name; 4]>,
}

/// As [`Vec::truncate`], through [`Val::discard`].
#[inline(always)]
pub(super) fn truncate<T>(items: &mut Vec<T>, len: usize, value_of: impl Fn(T) -> Val) {
    while let Some(item) = (items.len() > len).then(|| items.pop()).flatten() {
        value_of(item).discard();
    }
}

impl Val {
    /// Drops it. Most values own nothing, and a call to find that out would cost more than the work around it.
    #[inline(always)]
    pub fn discard(self) {
        use Val::*;
        if !matches!(self, List(_) | Attr(_) | Outlined(..) | Rest(_) | Closure(..) | Successor(..)) {
            std::mem::forget(self);
        }
    }

    /// As `clone`, with the commonest kinds done in line.
    #[inline(always)]
    pub fn copy(&self) -> Val {
        match self {
            Val::Value(value) => Val::Value(*value),
            Val::List(items) => Val::List(Rc::clone(items)),
            _ => self.clone(),
        }
    }

    pub fn list<T: Into<Val>>(items: impl IntoIterator<Item = T>) -> Val {
        Val::List(items.into_iter().map(Into::into).collect())
    }

    pub fn size(size: i64) -> Val {
        if size == DYNAMIC { Val::Dynamic } else { Val::Int(size) }
    }

    pub fn string(text: &str) -> Val {
        Val::Attr(Attr::string(text))
    }

    pub fn is_number(&self) -> bool {
        matches!(self, Val::Int(_) | Val::Float(_) | Val::Bool(_) | Val::Scalar(..) | Val::Traced(_))
    }

    /// Loses nothing: [`Val::to_attr`] gives `attr` back.
    pub fn from_attr(attr: &Attr) -> Val {
        match attr {
            Attr::Bool(value) => Val::Bool(*value),
            Attr::Int(value, Elem::I64) => Val::Int(*value),
            Attr::Int(value, elem) => Val::Scalar(*elem, Scalar::Int(*value)),
            Attr::Float(bits, kind) => Val::Scalar(Elem::Float(*kind), Scalar::Float(kind.decode(*bits))),
            Attr::Type(ty) => Val::Type(*ty),
            Attr::Symbol(symbol) => Val::Symbol(*symbol),
            Attr::Array(items) => Val::list(items.iter().map(Val::from_attr)),
            other => Val::Attr(other.clone()),
        }
    }

    /// Where no declaration says otherwise, integers are `i64`, floats `f64` and lists arrays.
    pub fn to_attr(&self) -> Option<Attr> {
        Some(match self {
            Val::Bool(value) => Attr::Bool(*value),
            Val::Int(value) => Attr::i64(*value),
            Val::Float(value) => Attr::float(*value, ir::FloatKind::F64),
            Val::Scalar(Elem::Bool, Scalar::Int(value)) => Attr::Bool(*value != 0),
            Val::Scalar(Elem::Float(kind), Scalar::Float(value)) => Attr::float(*value, *kind),
            Val::Scalar(elem, Scalar::Int(value)) => Attr::Int(*value, *elem),
            Val::Case(text) | Val::OpName(text) => Attr::string(text.as_str()),
            Val::Type(ty) => Attr::Type(*ty),
            Val::Attr(attr) => attr.clone(),
            Val::Symbol(symbol) => Attr::Symbol(*symbol),
            Val::Outlined(symbol, captured) if captured.is_empty() => Attr::Symbol(*symbol),
            Val::List(items) => Attr::Array(items.iter().map(Val::to_attr).collect::<Option<_>>()?),
            _ => return None,
        })
    }

    /// What kind of thing this is, for errors.
    pub fn kind(&self) -> &'static str {
        match self {
            Val::Unset | Val::None => "`none`",
            Val::Bool(_) => "a boolean",
            Val::Int(_) | Val::Dynamic => "an integer",
            Val::Float(_) => "a float",
            Val::Scalar(..) => "a scalar",
            Val::Traced(_) => "a number that is not known",
            Val::Case(_) => "a case",
            Val::Type(_) => "a type",
            Val::Attr(Attr::Str(_)) => "a string",
            Val::Attr(_) => "an attribute",
            Val::List(_) => "a list",
            Val::Value(_) => "a value",
            Val::Op(_) => "an op",
            Val::OpName(_) => "an op's name",
            Val::Region(_) => "a region",
            Val::Symbol(_) | Val::Outlined(..) => "a function",
            Val::Rest(_) => "some fields",
            Val::Closure(..) => "a closure",
            Val::Label(_) | Val::Successor(..) => "a block",
            Val::Erase => "`erase`",
        }
    }
}

/// As a rule would write it. What has no such spelling is shown by its kind.
impl fmt::Display for Val {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Val::Unset | Val::None => f.write_str("none"),
            Val::Bool(value) => value.fmt(f),
            Val::Scalar(Elem::Bool, Scalar::Int(value)) => (*value != 0).fmt(f),
            Val::Scalar(elem, Scalar::Int(value)) if elem.is_unsigned() => (*value as u64).fmt(f),
            Val::Int(value) | Val::Scalar(_, Scalar::Int(value)) => value.fmt(f),
            Val::Float(value) | Val::Scalar(_, Scalar::Float(value)) if value.is_nan() => f.write_str("nan"),
            Val::Scalar(Elem::F32, Scalar::Float(value)) => write!(f, "{:?}", *value as f32),
            Val::Float(value) | Val::Scalar(_, Scalar::Float(value)) => write!(f, "{value:?}"),
            Val::Scalar(_, Scalar::Complex(value)) => value.fmt(f),
            Val::Dynamic => f.write_str("dynamic"),
            Val::Case(name) | Val::OpName(name) => name.fmt(f),
            Val::Type(ty) => ty.fmt(f),
            Val::Attr(attr) => attr.fmt(f),
            Val::List(items) => write!(f, "[{}]", itertools::join(items.iter(), ", ")),
            Val::Symbol(symbol) | Val::Outlined(symbol, _) => write!(f, "@{symbol}"),
            Val::Erase => f.write_str("erase"),
            _ => f.write_str(self.kind()),
        }
    }
}

impl From<&Literal> for Val {
    fn from(literal: &Literal) -> Val {
        match literal {
            Literal::None => Val::None,
            Literal::Bool(value) => Val::Bool(*value),
            Literal::Int(value) => Val::Int(*value),
            Literal::Float(value) => Val::Float(*value),
            Literal::Dynamic => Val::Dynamic,
            Literal::Case(case) => Val::Case(*case),
            Literal::Type(ty) => Val::Type(*ty),
            Literal::Attr(attr) => Val::from_attr(attr),
            Literal::OpName(op) => Val::OpName(*op),
            Literal::Erase => Val::Erase,
        }
    }
}

macro_rules! val_from {
    ($($source:ty => $convert:expr),* $(,)?) => {$(
        impl From<$source> for Val {
            fn from(source: $source) -> Val {
                $convert(source)
            }
        }
    )*};
}

val_from! {
    bool => Val::Bool,
    i64 => Val::Int,
    usize => |count| Val::Int(count as i64),
    f64 => Val::Float,
    Type => Val::Type,
    Value => Val::Value,
    Op => Val::Op,
    Region => Val::Region,
    Dict => |dict| Val::Attr(Attr::Dict(dict)),
}

impl<T: Into<Val>> From<Option<T>> for Val {
    fn from(option: Option<T>) -> Val {
        option.map_or(Val::None, Into::into)
    }
}
