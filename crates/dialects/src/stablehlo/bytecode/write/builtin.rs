//! Locations, and the attributes and types of ops that are not VHLO. What is rare among them is stored as text.

use ir::{Attr, Handle, Location, LocationKind, Name, Type, with_stack};
use mlir::bytecode::codes::attr;
use mlir::bytecode::wire::Sink;
use rustc_hash::FxHashMap;

use super::tables::{Entry, Tables, place};
use crate::stablehlo::Version;

/// Older readers know points in a file, but no ranges.
const FILE_RANGES: Version = Version::new(1, 9);

/// Adds attributes and types to the tables. Each method gives the position of what it added.
pub struct Encoder {
    pub version: Version,
    /// Whether all that is wanted is to learn if something can be written, so that weights need not be.
    pub is_trial: bool,
    pub tables: Tables,
    pub vhlo_types: FxHashMap<Type, u64>,
    builtin_types: FxHashMap<Type, u64>,
    /// By identity, which each location is kept for.
    locations: FxHashMap<usize, (u64, Location)>,
}

impl Encoder {
    pub fn new(version: Version) -> Encoder {
        let (vhlo_types, builtin_types, locations) = Default::default();
        Encoder { version, is_trial: false, tables: Tables::default(), vhlo_types, builtin_types, locations }
    }

    pub fn encoded(&mut self, dialect: &str, bytes: Sink) -> Entry {
        Entry { dialect: self.tables.dialect(dialect), encoded: true, bytes }
    }

    /// A reader finds the dialect of text by parsing it.
    fn spelled(&mut self, text: &str) -> Entry {
        let mut bytes = Sink::default();
        bytes.text(text);
        Entry { encoded: false, ..self.encoded("builtin", bytes) }
    }

    fn add_builtin(&mut self, bytes: Sink) -> u64 {
        let entry = self.encoded("builtin", bytes);
        place(&mut self.tables.attrs, entry)
    }

    pub fn builtin_type(&mut self, ty: Type) -> u64 {
        if !self.builtin_types.contains_key(&ty) {
            let entry = self.spelled(&ty.to_string());
            self.builtin_types.insert(ty, place(&mut self.tables.types, entry));
        }
        self.builtin_types[&ty]
    }

    fn builtin_string(&mut self, bytes: &[u8]) -> u64 {
        let mut out = Sink::default();
        out.number(attr::STRING).number(self.tables.string(bytes));
        self.add_builtin(out)
    }

    /// A dictionary of values that have been added.
    pub fn builtin_dict(&mut self, entries: &[(Name, u64)]) -> u64 {
        let mut out = Sink::default();
        out.number(attr::DICT).count(entries.len());
        for (name, value) in entries {
            out.number(self.builtin_string(name.as_str().as_bytes())).number(*value);
        }
        self.add_builtin(out)
    }

    pub fn builtin_attr(&mut self, attr: &Attr) -> u64 {
        let mut out = Sink::default();
        match attr {
            Attr::Str(bytes) => return self.builtin_string(bytes),
            Attr::Location(location) => return self.location(location),
            Attr::Dict(dict) => {
                let entries =
                    with_stack(|| Vec::from_iter(dict.iter().map(|(name, value)| (name, self.builtin_attr(value)))));
                return self.builtin_dict(&entries);
            }
            Attr::Array(items) => {
                let items = with_stack(|| Vec::from_iter(items.iter().map(|item| self.builtin_attr(item))));
                out.number(attr::ARRAY).numbers(&items)
            }
            Attr::Resource(ty, Handle { key, .. }) => {
                out.number(attr::RESOURCE).number(self.builtin_type(*ty)).number(place(&mut self.tables.handles, *key))
            }
            _ => {
                let entry = self.spelled(&attr.to_string());
                return place(&mut self.tables.attrs, entry);
            }
        };
        self.add_builtin(out)
    }

    pub fn location(&mut self, location: &Location) -> u64 {
        if let Some((position, _)) = self.locations.get(&location.identity()) {
            return *position;
        }
        let bytes = with_stack(|| self.encode_location(location.kind()));
        let position = self.add_builtin(bytes);
        self.locations.insert(location.identity(), (position, location.clone()));
        position
    }

    fn encode_location(&mut self, kind: Option<&LocationKind>) -> Sink {
        let mut out = Sink::default();
        match kind {
            None => out.number(attr::UNKNOWN_LOCATION),
            Some(&LocationKind::File { ref file, line, column, end_line, end_column }) => {
                let file = self.builtin_string(file);
                if (line, column) == (end_line, end_column) || self.version < FILE_RANGES {
                    out.number(attr::FILE_POINT).number(file).number(line.into()).number(column.into())
                } else {
                    out.number(attr::FILE_RANGE)
                        .number(file)
                        .numbers(&[line, column, end_line, end_column].map(u64::from))
                }
            }
            Some(LocationKind::Name { name, child }) => {
                out.number(attr::NAMED_LOCATION).number(self.builtin_string(name)).number(self.location(child))
            }
            Some(LocationKind::CallSite { callee, caller }) => {
                out.number(attr::CALL_SITE).number(self.location(callee)).number(self.location(caller))
            }
            Some(LocationKind::Fused { parts, metadata }) => {
                let parts = Vec::from_iter(parts.iter().map(|part| self.location(part)));
                match metadata {
                    None => out.number(attr::FUSED).numbers(&parts),
                    Some(metadata) => {
                        out.number(attr::FUSED_WITH_METADATA).numbers(&parts).number(self.builtin_attr(metadata))
                    }
                }
            }
        };
        out
    }
}
