//! Reading a [`Val`] as what an expression needs. An op, its only result and a list of that one
//! result all stand for one another.

use std::rc::Rc;

use ir::tensor::Scalar;
use ir::{Attr, Elem, Module, Name, Op, Region, Shape, Type, Types, Value};
use smallvec::SmallVec;

use super::{Eval, Frames, Stop, Val};

pub type Values = SmallVec<[Value; 4]>;

const UNKNOWN_SIZE: Stop = Stop::Undefined("a size is not known");

/// `none` is an absent field, which is no mistake of the rule's.
#[cold]
fn mismatch(wanted: &str, found: &Val) -> Stop {
    match found {
        Val::None | Val::Unset => Stop::Undefined("something is absent"),
        _ => Stop::expected(wanted, found),
    }
}

pub trait Coerce: Frames {
    fn module(&self) -> &Module;

    #[inline]
    fn bool(&self, val: &Val) -> Eval<bool> {
        match val {
            Val::Bool(value) => Ok(*value),
            Val::Scalar(Elem::Bool, Scalar::Int(value)) => Ok(*value != 0),
            _ => Err(mismatch("a boolean", val)),
        }
    }

    #[inline]
    fn int(&self, val: &Val) -> Eval<i64> {
        match val {
            Val::Int(value) => Ok(*value),
            // Beyond any index either way, which is all that such a number can mean to a rule.
            Val::Scalar(elem, Scalar::Int(value)) if elem.is_unsigned() && *value < 0 => Ok(i64::MAX),
            Val::Scalar(_, Scalar::Int(value)) => Ok(*value),
            Val::Scalar(..) => Err(Stop::Undefined("a constant is not an integer")),
            Val::Dynamic => Err(UNKNOWN_SIZE),
            _ => Err(mismatch("an integer", val)),
        }
    }

    fn float(&self, val: &Val) -> Eval<f64> {
        match val {
            Val::Float(value) | Val::Scalar(_, Scalar::Float(value)) => Ok(*value),
            Val::Scalar(elem, Scalar::Int(value)) if elem.is_unsigned() => Ok(*value as u64 as f64),
            Val::Int(_) | Val::Scalar(..) | Val::Dynamic => Ok(self.int(val)? as f64),
            _ => Err(mismatch("a number", val)),
        }
    }

    /// A position among `len` things.
    #[inline]
    fn position(&self, val: &Val, len: usize) -> Eval<usize> {
        usize::try_from(self.int(val)?)
            .ok()
            .filter(|&index| index < len)
            .ok_or(Stop::Undefined("an index is out of range"))
    }

    fn ints(&self, val: &Val) -> Eval<Shape> {
        let mut ints = Shape::new();
        self.list(val)?.iter().try_for_each(|item| self.int(item).map(|int| ints.push(int)))?;
        Ok(ints)
    }

    /// Sizes, of which some may be unknown.
    fn shape(&self, val: &Val) -> Eval<Shape> {
        let size = |item: &Val| match item {
            Val::Dynamic => Ok(ir::DYNAMIC),
            _ => self
                .int(item)
                .and_then(|size| if size < 0 { Err(Stop::mistake(format!("a size of {size}"))) } else { Ok(size) }),
        };
        self.list(val)?.iter().map(size).collect()
    }

    fn bytes<'v>(&self, val: &'v Val) -> Eval<&'v [u8]> {
        match val {
            Val::Attr(Attr::Str(bytes)) => Ok(bytes),
            Val::Case(name) | Val::OpName(name) | Val::Symbol(name) | Val::Outlined(name, _) => {
                Ok(name.as_str().as_bytes())
            }
            _ => Err(mismatch("a string", val)),
        }
    }

    fn text<'v>(&self, val: &'v Val) -> Eval<&'v str> {
        std::str::from_utf8(self.bytes(val)?).map_err(|_| Stop::Undefined("a string is not text"))
    }

    fn name(&self, val: &Val) -> Eval<Name> {
        match val {
            Val::Case(name) | Val::OpName(name) | Val::Symbol(name) => Ok(*name),
            Val::Op(op) => self.module().symbol_name(*op).ok_or(Stop::Undefined("an op is not a symbol")),
            _ => self.text(val).map(Name::new),
        }
    }

    fn attr(&self, val: &Val) -> Eval<Attr> {
        match val {
            Val::Op(_) => self.name(val).map(Attr::Symbol),
            Val::List(items) => Ok(Attr::Array(items.iter().map(|item| self.attr(item)).collect::<Eval<_>>()?)),
            Val::Dynamic => Err(UNKNOWN_SIZE),
            Val::Outlined(_, captured) if !captured.is_empty() => {
                Err(Stop::Undefined("an outlined function uses values from outside"))
            }
            _ => val.to_attr().ok_or_else(|| mismatch("an attribute", val)),
        }
    }

    #[inline]
    fn list(&self, val: &Val) -> Eval<Rc<[Val]>> {
        match val {
            Val::List(items) => Ok(Rc::clone(items)),
            Val::Op(op) => Ok(self.module().results(*op).map(Val::Value).collect()),
            Val::Value(_) => Ok(Rc::new([val.clone()])),
            Val::Attr(Attr::DenseArray(elem, items)) => Ok(items.iter().map(|&item| element(*elem, item)).collect()),
            Val::Attr(attr @ (Attr::Dense(_) | Attr::DenseStrings(..))) => {
                crate::rewrite::numbers::elements(attr).ok_or(Stop::Undefined("a constant is too large to read"))
            }
            Val::Attr(attr) if attr.elements_type().is_some() => {
                Err(Stop::Undefined("the elements of a constant are not at hand"))
            }
            _ => Err(mismatch("a list", val)),
        }
    }

    #[inline]
    fn value(&self, val: &Val) -> Eval<Value> {
        match val {
            Val::Value(value) => Ok(*value),
            Val::Op(op) if self.module().results(*op).len() == 1 => Ok(self.module().result(*op, 0)),
            Val::List(items) if items.len() == 1 => self.value(&items[0]),
            Val::Op(_) | Val::List(_) => Err(Stop::Undefined("there is not exactly one result")),
            _ => Err(mismatch("a value", val)),
        }
    }

    /// Every value in nested lists, in order.
    fn values(&self, val: &Val) -> Eval<Values> {
        if let Val::Value(only) = val {
            return Ok(Values::from_slice(&[*only]));
        }
        let mut leaves = SmallVec::new();
        self.flatten(val, &mut leaves);
        leaves.iter().map(|leaf| self.value(leaf)).collect()
    }

    /// Opens nested lists, and ops into their results.
    fn flatten(&self, val: &Val, leaves: &mut SmallVec<[Val; 4]>) {
        match val {
            Val::List(items) => items.iter().for_each(|item| self.flatten(item, leaves)),
            Val::Op(op) => leaves.extend(self.module().results(*op).map(Val::Value)),
            leaf => leaves.push(leaf.clone()),
        }
    }

    /// An op, the op that defines a value, the op with just these results, or a symbol's definition.
    fn op(&self, val: &Val) -> Eval<Op> {
        const NO_OP: Stop = Stop::Undefined("no op defines the value");
        match val {
            Val::Op(op) => Ok(*op),
            Val::Value(value) => {
                self.state().reads.descend(*value);
                self.module().definition(*value).ok_or(NO_OP)
            }
            Val::Symbol(symbol) | Val::Outlined(symbol, _) => {
                self.state().reads.leave_dataflow();
                self.module().lookup(self.state().scope, *symbol).ok_or(Stop::Undefined("a symbol is not defined"))
            }
            Val::List(_) => {
                let values = self.values(val)?;
                values.first().into_iter().for_each(|&first| self.state().reads.descend(first));
                let owner = values.first().and_then(|&first| self.module().definition(first));
                owner.filter(|&op| self.module().results(op).eq(values)).ok_or(NO_OP)
            }
            _ => Err(mismatch("an op", val)),
        }
    }

    /// A region, or the body of a function.
    fn region(&self, val: &Val) -> Eval<Region> {
        match val {
            Val::Region(region) => Ok(*region),
            Val::Symbol(_) | Val::Outlined(..) | Val::Op(_) => {
                self.module().regions(self.op(val)?).next().ok_or(Stop::Undefined("an op has no region"))
            }
            _ => Err(mismatch("a region", val)),
        }
    }

    /// A type, or that of a value or a constant.
    #[inline]
    fn ty(&self, val: &Val) -> Eval<Type> {
        match val {
            Val::Type(ty) => Ok(*ty),
            Val::Scalar(elem, _) => Ok((*elem).into()),
            Val::Traced(traced) if let Some(elem) = traced.own_elem() => Ok(elem.into()),
            Val::Attr(attr) => attr.elements_type().ok_or_else(|| mismatch("a type", val)),
            Val::Value(value) => Ok(self.module().ty(*value)),
            Val::Op(_) | Val::List(_) => Ok(self.module().ty(self.value(val)?)),
            _ => Err(mismatch("a type", val)),
        }
    }

    fn types(&self, val: &Val) -> Eval<Types> {
        let mut leaves = SmallVec::new();
        self.flatten(val, &mut leaves);
        leaves.iter().map(|leaf| self.ty(leaf)).collect()
    }

    fn elem(&self, val: &Val) -> Eval<Elem> {
        self.ty(val)?.elem().ok_or(Stop::Undefined("the elements are not numbers"))
    }
}

fn element(elem: Elem, bits: i64) -> Val {
    match elem {
        Elem::Bool => Val::Bool(bits != 0),
        Elem::Float(kind) => Val::Scalar(elem, Scalar::Float(kind.decode(bits as u64))),
        _ => Val::Int(bits),
    }
}
