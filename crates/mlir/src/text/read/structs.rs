//! The pieces of dialect attributes: enums, and structs of named members.

use ir::{Attr, Elem, FloatKind, MemberKind, Name, StructDef};
use smallvec::SmallVec;

use super::{Parser, Read};
use crate::text::DialectSyntax;

impl<'a> Parser<'a> {
    /// That of the dialect which the name of an attribute or a type starts with.
    pub(super) fn syntax_of(&self, name: &str) -> Option<&'a DialectSyntax> {
        self.registry.dialect(name.split('.').next()?)?.interfaces.get()
    }

    /// The `<kind CASE>` of `#dialect<kind CASE>`, if that is what follows.
    pub fn dialect_enum(&mut self, dialect: &str) -> Option<Attr> {
        self.eat("<").then_some(())?;
        let (kind, case) = (self.word("the kind of an enum").ok()?, self.word("a case").ok()?);
        let (kind, case) = (Name::new(&format!("{dialect}.{kind}")), Name::new(case));
        self.eat(">").then_some(Attr::Enum { kind, case, is_qualified: false })
    }

    /// `member = value, …`
    pub fn members(&mut self, def: &'static StructDef) -> Read<Attr> {
        let start = self.position();
        let names: SmallVec<[&str; 9]> = def.members.iter().map(|(name, _)| *name).collect();
        let mut members = SmallVec::<[(Name, Attr); 6]>::new();
        while !self.at(">") {
            let (name, kind) = def.members[self.one_of(&names)?];
            self.expect("=")?;
            let value = match kind {
                MemberKind::Int => Attr::i64(self.int()?),
                MemberKind::Ints => self.ints()?,
                MemberKind::Float => Attr::Float(self.number(Elem::F64)? as u64, FloatKind::F64),
                MemberKind::Bool => Attr::Bool(self.boolean()?),
                MemberKind::Type => Attr::Type(self.ty()?),
                MemberKind::Attr => self.attr()?,
            };
            members.push((name.into(), value));
            if !self.eat(",") {
                break;
            }
        }
        let members = self.distinct_entries(&members, start)?;
        match names.iter().find(|name| !def.is_sparse && members.get(**name).is_none()) {
            Some(missing) => Err(self.error(start, format!("`#{}` needs `{missing}`", def.name))),
            None => Ok(def.attr(members.entries().iter().cloned())),
        }
    }
}
