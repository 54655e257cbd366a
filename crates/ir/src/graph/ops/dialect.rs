//! A dialect as a value: its ops, and what holds of all of them.

use std::any::Any;

use bitflags::bitflags;

use super::{Interfaces, OpDef};
use crate::data::{Attr, Dict, Name};
use crate::graph::{Module, Op};

/// An operator of the rule language, on tensors.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Negate,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    Equal,
    NotEqual,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
}

impl Comparison {
    /// The one that says the same of the operands in the other order.
    pub fn mirrored(self) -> Comparison {
        match self {
            Comparison::Equal | Comparison::NotEqual => self,
            Comparison::Less => Comparison::Greater,
            Comparison::LessEqual => Comparison::GreaterEqual,
            Comparison::Greater => Comparison::Less,
            Comparison::GreaterEqual => Comparison::LessEqual,
        }
    }
}

/// On an op that compares its two operands: the field that says how, and its case for each [`Comparison`] in turn.
pub struct Compares(pub &'static str, pub [&'static str; 6]);

/// On a dialect: what the members of its attributes are called, so that a misspelt one can be told.
pub struct MemberNames(pub Vec<&'static str>);

/// On a dialect: lets rules read and change the members of attributes that a module holds as their text.
pub struct Members {
    pub read: fn(&Attr) -> Option<Dict>,
    /// An attribute of the same kind as the first, if these members make one.
    pub write: fn(&Attr, &Dict) -> Option<Attr>,
}

/// Why the engine would build an op that no rule names. Of a dialect's ops for one purpose, the first that takes the
/// types at hand is built.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    Constant,
    /// To forget sizes.
    Cast,
    Operator(Operator),
    /// The op also has the interface [`Compares`].
    Compare,
    /// To define a function, with the fields `sym_name`, `sym_visibility` and `function_type`.
    Function,
    Return,
    Call,
    /// To go on to one block.
    Jump,
}

bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct DialectTraits: u8 {
        /// All its ops are known, so any other name is a mistake.
        const CLOSED = 1 << 0;
        /// Later releases add ops, which are read in generic form even if it is closed.
        const GROWING = 1 << 1;
        /// Its ops go with those of any dialect, and so say nothing of which one a program is in.
        const NEUTRAL = 1 << 2;
        /// Its ops dequantize their operands and quantize their results, which no rule allows for.
        const DEQUANTIZES = 1 << 3;
        /// An op that is well typed for static shapes may not be where sizes are unknown or bounded.
        const GRADUAL = 1 << 4;
        /// A rule file may declare its ops for itself, in place of these entries.
        const REDECLARABLE = 1 << 5;
    }
}

/// A discardable attribute that a compiler obeys, such as a sharding. No rewrite may make it untrue.
#[derive(Clone, Copy, Debug)]
pub struct Directive {
    /// Whether it also speaks of the axes of its op's operands.
    pub describes_operands: bool,
    /// Whether it spells out the element type of its op's results.
    pub describes_elements: bool,
}

#[derive(Clone)]
pub struct Dialect {
    pub name: &'static str,
    pub(super) ops: Vec<OpDef>,
    pub traits: DialectTraits,
    /// The dialect whose constants, casts and operators it uses. That is itself, unless it extends another.
    pub base: &'static str,
    /// Recognizes the directives of the dialect's compilers.
    pub directive: Option<fn(Name, &Attr) -> Option<Directive>>,
    /// Whether an op needs a later release of the dialect than [`Module::target`].
    pub is_too_new: Option<fn(&Module, Op) -> bool>,
    pub interfaces: Interfaces,
}

impl Dialect {
    pub fn new(name: &'static str, ops: impl IntoIterator<Item = OpDef>) -> Dialect {
        Dialect {
            name,
            ops: ops.into_iter().collect(),
            traits: DialectTraits::empty(),
            base: name,
            directive: None,
            is_too_new: None,
            interfaces: Interfaces::default(),
        }
    }

    pub fn traits(self, traits: DialectTraits) -> Dialect {
        Dialect { traits: self.traits | traits, ..self }
    }

    pub fn extends(self, base: &'static str) -> Dialect {
        Dialect { base, ..self }
    }

    pub fn directives(self, recognize: fn(Name, &Attr) -> Option<Directive>) -> Dialect {
        Dialect { directive: Some(recognize), ..self }
    }

    pub fn versioned(self, is_too_new: fn(&Module, Op) -> bool) -> Dialect {
        Dialect { is_too_new: Some(is_too_new), ..self }
    }

    pub fn with(mut self, interface: impl Any + Send + Sync) -> Dialect {
        self.interfaces.insert(interface);
        self
    }

    pub fn ops(&self) -> &[OpDef] {
        &self.ops
    }
}
