//! Attributes and dictionaries.

use super::{Spell, SpellDense, SpellFloat, SpellLocation, SpellType};
use crate::data::{Attr, Dict, Elem, FloatKind, Name, StructDef, Type, with_stack};

impl<T: Spell> SpellAttr for T {}

pub trait SpellAttr: Spell {
    fn attr(&mut self, attr: &Attr) -> &mut Self {
        match attr {
            Attr::Unit => self.text("unit"),
            Attr::Bool(value) => self.number(i64::from(*value), Elem::Bool),
            Attr::Int(value, elem) => self.number(*value, *elem).text(" : ").elem(*elem),
            Attr::Float(bits, kind) => self.number(*bits as i64, Elem::Float(*kind)).text(" : ").text(kind.name()),
            Attr::Str(bytes) => self.string(bytes),
            Attr::Type(ty) => self.ty(*ty),
            Attr::Symbol(name) => self.symbol(name.as_str()),
            Attr::SymbolPath(path) => {
                path.iter().enumerate().fold(self, |p, (index, name)| p.text_if(index > 0, "::").symbol(name.as_str()))
            }
            Attr::DenseArray(elem, values) => {
                self.text("array<").elem(*elem).text_if(!values.is_empty(), ": ");
                self.list(values.iter(), |p, &value| p.number(value, *elem)).text(">")
            }
            Attr::Array(items) => with_stack(|| self.text("[").list(items.iter(), Self::array_item).text("]")),
            Attr::Dict(dict) => with_stack(|| self.dict(dict)),
            Attr::Dense(dense) if let Some(key) = self.key_of(dense) => self.dense_resource(key, dense.ty()),
            Attr::Dense(dense) => self.dense(dense),
            Attr::Sparse(sparse) => self.sparse(sparse),
            Attr::DenseStrings(ty, strings) => self.dense_strings(*ty, strings),
            Attr::Resource(ty, handle) => self.dense_resource(handle.key, *ty),
            Attr::Enum { kind, case, is_qualified } => match kind.as_str().split_once('.') {
                Some((dialect, short)) if !is_qualified => {
                    self.text("#").text(dialect).text("<").text(short).text(" ").text(case.as_str()).text(">")
                }
                _ => self.text("#").text(kind.as_str()).text("<").text(case.as_str()).text(">"),
            },
            Attr::Struct(def, members) => self.text("#").text(def.name).struct_body(def, members),
            Attr::Map(map) => self.text(&map.to_string()),
            Attr::Location(location) => self.text("loc(").location_in_full(location).text(")"),
            Attr::Opaque(text) => self.opaque(text),
        }
    }

    /// The `<…>` of a struct.
    fn struct_body(&mut self, def: &StructDef, members: &Dict) -> &mut Self {
        match def.spelling {
            Some(spelling) => self.text("<").text(&spelling(members)).text(">"),
            None => self.text("<").members(def, members).text(">"),
        }
    }

    /// `member = value, …`
    fn members(&mut self, def: &StructDef, members: &Dict) -> &mut Self {
        let present = def.members.iter().filter_map(|&(name, _)| Some((name, members.get(name)?)));
        self.list(present.filter(|(_, value)| def.shows(value)), |p, (name, value)| {
            p.text(name).text(" = ").bare_attr(value)
        })
    }

    fn dense_resource(&mut self, key: Name, ty: Type) -> &mut Self {
        self.text("dense_resource<").resource_key(key).text("> : ").ty(ty)
    }

    /// An attribute where its kind is known, so that numbers and arrays of them need no type.
    fn bare_attr(&mut self, attr: &Attr) -> &mut Self {
        match attr {
            Attr::Int(value, elem) => self.number(*value, *elem),
            Attr::Float(bits, kind) => self.number(*bits as i64, Elem::Float(*kind)),
            Attr::DenseArray(elem, values) => {
                self.text("[").list(values.iter(), |p, &value| p.number(value, *elem)).text("]")
            }
            _ => self.attr(attr),
        }
    }

    /// In an array, a number leaves out the type that it would have by default.
    fn array_item(&mut self, item: &Attr) -> &mut Self {
        match *item {
            Attr::Int(value, Elem::I64) => self.int(value),
            Attr::Float(bits, FloatKind::F64) => {
                let is_decimal = self.float(bits, FloatKind::F64);
                self.text_if(!is_decimal, " : f64")
            }
            _ => self.attr(item),
        }
    }

    /// A float's bits or an integer, without its type.
    fn number(&mut self, value: i64, elem: Elem) -> &mut Self {
        match elem {
            Elem::Bool => self.text(if value == 0 { "false" } else { "true" }),
            Elem::Float(kind) | Elem::Complex(kind) => {
                self.float(value as u64, kind);
                self
            }
            _ if elem.is_unsigned() => self.int(elem.wrap(value) as u64),
            _ => self.int(elem.wrap(value)),
        }
    }

    fn string(&mut self, bytes: &[u8]) -> &mut Self {
        self.buffer().push('"');
        for &byte in bytes {
            match byte {
                b'\\' => self.buffer().push_str("\\\\"),
                b' '..=b'~' if byte != b'"' => self.buffer().push(byte.into()),
                _ => {
                    let digit = |value: u8| char::from(b"0123456789ABCDEF"[usize::from(value)]);
                    self.buffer().extend(['\\', digit(byte >> 4), digit(byte & 15)]);
                }
            }
        }
        self.text("\"")
    }

    /// A name, in quotes if it needs them.
    fn identifier(&mut self, name: &str) -> &mut Self {
        let is_bare = name.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
            && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | b'.'));
        if is_bare { self.text(name) } else { self.string(name.as_bytes()) }
    }

    fn symbol(&mut self, name: &str) -> &mut Self {
        self.text("@").identifier(name)
    }

    fn dict(&mut self, dict: &Dict) -> &mut Self {
        self.entries(dict.iter())
    }

    fn entries<'e>(&mut self, entries: impl Iterator<Item = (Name, &'e Attr)>) -> &mut Self {
        self.text("{").list(entries, |p, (name, value)| match value {
            Attr::Unit => p.identifier(name.as_str()),
            _ => p.identifier(name.as_str()).text(" = ").attr(value),
        });
        self.text("}")
    }
}
