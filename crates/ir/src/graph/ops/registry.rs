//! The dialects and ops that a module may use.

use std::sync::Arc;

use super::{
    Compares, Comparison, Dialect, DialectTraits, Directive, Interfaces, Invalid, Members, OpDef, Operator, Purpose,
    ensure,
};
use crate::data::{Attr, Dict, Elem, Name, Type};

/// Filled by dialects in Rust and by `op` items alike. A copy shares the entries.
#[derive(Clone)]
pub struct Registry {
    /// Their ops have moved to `ops`.
    dialects: Vec<Arc<Dialect>>,
    /// In the order in which they came.
    ops: Vec<Arc<OpDef>>,
    /// By [`Name::index`].
    by_name: Vec<Option<Arc<OpDef>>>,
    /// The ops that have a purpose, with their dialects.
    servers: Vec<(Purpose, &'static str, Name)>,
    unknown: Arc<OpDef>,
    pub interfaces: Interfaces,
}

impl Default for Registry {
    fn default() -> Registry {
        let ((dialects, ops, by_name, servers, interfaces), unknown) = (Default::default(), OpDef::unknown("").into());
        Registry { dialects, ops, by_name, servers, unknown, interfaces }
    }
}

impl Registry {
    /// Adds a dialect. The first is the default one, for rules that open none with operators.
    pub fn register(&mut self, mut dialect: Dialect) -> Result<(), Invalid> {
        ensure!(self.dialect(dialect.name).is_none(), "the dialect `{}` is registered twice", dialect.name);
        for def in &dialect.ops {
            ensure!(def.name.dialect() == dialect.name, "`{}` is not of the dialect `{}`", def.name, dialect.name);
            ensure!(!def.is_native() || def.work.is_some(), "`{}` must say whether it rounds, and its cost", def.name);
        }
        std::mem::take(&mut dialect.ops).into_iter().for_each(|def| self.define(def));
        self.dialects.push(dialect.into());
        Ok(())
    }

    /// Adds one op, in place of any entry of its name.
    pub fn define(&mut self, def: OpDef) {
        let (name, def) = (def.name, Arc::new(def));
        self.by_name.resize(self.by_name.len().max(name.index() + 1), None);
        if self.by_name[name.index()].replace(Arc::clone(&def)).is_some() {
            self.ops.retain(|other| other.name != name);
            self.servers.retain(|&(.., other)| other != name);
        }
        self.servers.extend(def.purpose.map(|purpose| (purpose, name.dialect(), name)));
        self.ops.push(def);
    }

    /// The entry for a name. Those that have none share one, which has no name and is not [known](OpDef::is_known).
    #[inline]
    pub fn def(&self, name: Name) -> &OpDef {
        self.by_name.get(name.index()).and_then(Option::as_deref).unwrap_or(&self.unknown)
    }

    /// Every entry, in a fixed order. Some give only the syntax of an unknown op.
    pub fn entries(&self) -> impl Iterator<Item = &OpDef> + Clone {
        self.ops.iter().map(|def| &**def)
    }

    /// The ops that are known, in a fixed order.
    pub fn ops(&self) -> impl Iterator<Item = &OpDef> + Clone {
        self.entries().filter(|def| def.is_known())
    }

    pub fn dialects(&self) -> impl Iterator<Item = &Dialect> {
        self.dialects.iter().map(|dialect| &**dialect)
    }

    /// A dialect that only `op` items fill has no value of its own.
    pub fn dialect(&self, name: &str) -> Option<&Dialect> {
        self.dialects().find(|dialect| dialect.name == name)
    }

    pub fn default_dialect(&self) -> &'static str {
        self.dialects.first().map_or("", |dialect| dialect.name)
    }

    /// Whether the dialect of `op` has these traits.
    pub fn dialect_is(&self, op: Name, traits: DialectTraits) -> bool {
        self.dialect(op.dialect()).is_some_and(|dialect| dialect.traits.contains(traits))
    }

    /// See [`Dialect::base`].
    pub fn base_of(&self, dialect: &'static str) -> &'static str {
        self.dialect(dialect).map_or(dialect, |dialect| dialect.base)
    }

    /// The ops of any dialect for a purpose.
    pub fn all_serving(&self, purpose: Purpose) -> impl Iterator<Item = &OpDef> {
        self.servers.iter().filter(move |server| server.0 == purpose).map(|&(.., name)| self.def(name))
    }

    /// The ops that one dialect has for a purpose.
    pub fn serving(&self, purpose: Purpose, dialect: &'static str) -> impl Iterator<Item = &OpDef> {
        let base = self.base_of(dialect);
        let servers = self.servers.iter().filter(move |server| (server.0, server.1) == (purpose, base));
        servers.map(|&(.., name)| self.def(name))
    }

    /// The ops of a dialect for a comparison, each with the field and the case that make it that one.
    pub fn comparing(&self, comparison: Comparison, dialect: &'static str) -> impl Iterator<Item = [Name; 3]> {
        self.serving(Purpose::Compare, dialect).filter_map(move |def| {
            let Compares(field, cases) = def.interfaces.get()?;
            Some([def.name, Name::new(field), Name::new(cases[comparison as usize])])
        })
    }

    /// The entries of a dictionary, or the members of a dialect's attribute.
    pub fn members(&self, attr: &Attr) -> Option<Dict> {
        match attr {
            Attr::Dict(members) | Attr::Struct(_, members) => Some(members.clone()),
            _ => self.dialects().find_map(|dialect| (dialect.interfaces.get::<Members>()?.read)(attr)),
        }
    }

    /// For a dialect that can negate floats alone, or nothing: the op with which `0 - x` negates integers.
    pub fn subtraction_that_negates(&self, dialect: &'static str) -> Option<Name> {
        let ints = Type::tensor(&[], Elem::I32);
        let on_ints = |operator, count| {
            let mut ops = self.serving(Purpose::Operator(operator), dialect);
            ops.find(|def| def.accepts(&[ints; 2][..count], &Dict::EMPTY, ints)).map(|def| def.name)
        };
        on_ints(Operator::Subtract, 2).filter(|&op| self.def(op).is_native() && on_ints(Operator::Negate, 1).is_none())
    }

    /// The op for a purpose that does not vary by dialect, such as a call. Panics if no dialect has one.
    pub fn op_for(&self, purpose: Purpose) -> Name {
        self.all_serving(purpose).next().unwrap_or_else(|| panic!("no dialect has an op for {purpose:?}")).name
    }

    /// The op that holds `value`, and its fields. It is of the first of these dialects that has one, or else of any.
    pub fn constant(
        &self,
        homes: impl IntoIterator<Item = &'static str>,
        ty: Type,
        value: &Attr,
    ) -> Option<(Name, Dict)> {
        let own = homes.into_iter().flat_map(|home| self.serving(Purpose::Constant, home));
        own.chain(self.all_serving(Purpose::Constant)).find_map(|def| {
            let fields = Dict::of(def.constant?, value.clone());
            def.accepts(&[], &fields, ty).then_some((def.name, fields))
        })
    }

    /// The op that casts between two types beside these ops. The first that is not neutral decides the dialect.
    pub fn cast(&self, neighbours: impl IntoIterator<Item = Name>, from: Type, to: Type) -> Option<Name> {
        let fits = |def: &&OpDef| def.accepts(&[from], &Dict::EMPTY, to);
        let is_neutral = |op: Name| self.dialect_is(op, DialectTraits::NEUTRAL);
        let has_cast = |op: Name| self.serving(Purpose::Cast, op.dialect()).next().is_some();
        let home = neighbours.into_iter().find(|&op| has_cast(op) || !is_neutral(op));
        let own = self.serving(Purpose::Cast, home.map_or(self.default_dialect(), Name::dialect));
        own.chain(self.all_serving(Purpose::Cast).filter(|def| is_neutral(def.name))).find(fits).map(|def| def.name)
    }

    /// What a discardable attribute says to a compiler, if a program would be compiled differently without it.
    pub fn directive(&self, name: Name, value: &Attr) -> Option<Directive> {
        self.dialects().find_map(|dialect| dialect.directive?(name, value))
    }
}
