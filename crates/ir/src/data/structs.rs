//! Attributes with named members. Each carries its definition, so it can be spelled without a registry.

use std::hash::{Hash, Hasher};

use super::{Attr, DYNAMIC, Dict, FloatKind, Name};

/// What a member of a struct holds.
#[derive(Clone, Copy, Debug)]
pub enum MemberKind {
    Int,
    Ints,
    Float,
    Bool,
    Type,
    Attr,
}

/// One kind of [`Attr::Struct`]. Two are the same if their names are.
#[derive(Debug)]
pub struct StructDef {
    /// With its dialect, and without `#`.
    pub name: &'static str,
    /// In MLIR's order.
    pub members: &'static [(&'static str, MemberKind)],
    /// Whether members that are zero or empty are left out, in text and in memory.
    pub is_sparse: bool,
    /// What stands between its angle brackets, if that is not `member = value, …`.
    pub spelling: Option<fn(&Dict) -> String>,
}

/// As a tensor's encoding, it gives the most that each dynamic size can be.
pub static BOUNDS: StructDef = StructDef {
    spelling: Some(|members| {
        let bounds = members.get("bounds").and_then(Attr::as_ints).unwrap_or_default();
        itertools::join(bounds.iter().map(|&bound| if bound == DYNAMIC { "?".into() } else { bound.to_string() }), ", ")
    }),
    ..StructDef::dense("stablehlo.bounds", &[("bounds", MemberKind::Ints)])
};

impl StructDef {
    /// One that needs all its members.
    pub const fn dense(name: &'static str, members: &'static [(&'static str, MemberKind)]) -> StructDef {
        StructDef { name, members, is_sparse: false, spelling: None }
    }

    pub const fn sparse(name: &'static str, members: &'static [(&'static str, MemberKind)]) -> StructDef {
        StructDef { is_sparse: true, ..StructDef::dense(name, members) }
    }

    /// The attribute with these members, as reading its text would give it.
    pub fn attr<N: Into<Name>>(&'static self, members: impl IntoIterator<Item = (N, Attr)>) -> Attr {
        Attr::Struct(self, members.into_iter().filter(|(_, member)| self.shows(member)).collect())
    }

    /// As [`StructDef::attr`], if each member is one of its own and of the right kind.
    pub fn checked(&'static self, members: &Dict) -> Option<Attr> {
        let member = |(name, value): (Name, &Attr)| {
            let value = match (self.members.iter().find(|(own, _)| name == *own)?.1, value) {
                (MemberKind::Int, Attr::Int(value, _)) => Attr::i64(*value),
                (MemberKind::Ints, Attr::Array(items)) => {
                    Attr::ints(items.iter().map(Attr::as_int).collect::<Option<Vec<_>>>()?)
                }
                (MemberKind::Ints, Attr::DenseArray(..))
                | (MemberKind::Float, Attr::Float(_, FloatKind::F64))
                | (MemberKind::Bool, Attr::Bool(_))
                | (MemberKind::Type, Attr::Type(_))
                | (MemberKind::Attr, _) => value.clone(),
                _ => return None,
            };
            Some((name, value))
        };
        Some(self.attr(members.iter().map(member).collect::<Option<Vec<_>>>()?))
    }

    pub(super) fn shows(&self, member: &Attr) -> bool {
        let is_zero = matches!(member, Attr::Int(0, _) | Attr::Float(0, _));
        !(self.is_sparse && (is_zero || member.as_ints().is_some_and(<[i64]>::is_empty)))
    }
}

impl PartialEq for StructDef {
    fn eq(&self, other: &StructDef) -> bool {
        self.name == other.name
    }
}

impl Eq for StructDef {}

impl Hash for StructDef {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.name.hash(state);
    }
}
