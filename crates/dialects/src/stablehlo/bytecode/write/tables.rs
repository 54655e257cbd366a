//! The strings, names, attributes and types of a file being written, each stored once, and the file's frame.

use std::sync::Arc;

use indexmap::IndexSet;
use ir::ops::{Invalid, ensure};
use ir::{Attr, Name, Resource};
use mlir::bytecode::wire::{MAGIC, Section, Sink, since};
use mlir::text;
use rustc_hash::FxBuildHasher;

use crate::bundled;
use crate::stablehlo::Version;
use crate::stablehlo::bytecode::PRODUCER;

type Table<T> = IndexSet<T, FxBuildHasher>;

/// An attribute or a type.
#[derive(PartialEq, Eq, Hash)]
pub struct Entry {
    pub dialect: u64,
    /// Whether the bytes are in the dialect's own encoding, and not text.
    pub encoded: bool,
    pub bytes: Sink,
}

#[derive(Default)]
pub struct Tables {
    strings: Table<Arc<[u8]>>,
    /// The string that names each.
    dialects: Table<u64>,
    /// A dialect and a string.
    op_names: Table<(u64, u64)>,
    pub attrs: Table<Entry>,
    pub types: Table<Entry>,
    pub properties: Table<Sink>,
    /// The keys of the blobs that attributes refer to.
    pub handles: Table<Name>,
}

/// The position of `item`, which is added if it is new.
pub fn place<T: Eq + std::hash::Hash>(table: &mut Table<T>, item: T) -> u64 {
    table.insert_full(item).0 as u64
}

impl Tables {
    pub fn string(&mut self, bytes: &[u8]) -> u64 {
        self.strings.get_index_of(bytes).map_or_else(|| place(&mut self.strings, bytes.into()), |index| index as u64)
    }

    pub fn dialect(&mut self, name: &str) -> u64 {
        let name = self.string(name.as_bytes());
        place(&mut self.dialects, name)
    }

    pub fn op_name(&mut self, name: Name) -> u64 {
        let (dialect, mnemonic) = name.as_str().split_once('.').unwrap_or_default();
        let parts = (self.dialect(dialect), self.string(mnemonic.as_bytes()));
        place(&mut self.op_names, parts)
    }

    pub fn into_file(mut self, version: Version, ops: &Sink, resources: &[Resource]) -> Result<Vec<u8>, Invalid> {
        let container = version.container();
        let (resource_sizes, blobs, alignment) = self.resources(resources)?;
        let (entry_sizes, entries) = self.entries();
        let mut file = Sink::default();
        file.raw(MAGIC).number(container).text(&format!("{PRODUCER}{version}"));
        file.section(Section::Dialects, &self.dialect_section(container), 1);
        file.section(Section::EntrySizes, &entry_sizes, 1).section(Section::Entries, &entries, 1);
        file.section(Section::Ops, ops, 1);
        file.section(Section::ResourceSizes, &resource_sizes, 1).section(Section::Resources, &blobs, alignment);
        file.section(Section::Strings, &self.string_section(), 1);
        if container >= since::PROPERTIES {
            let mut section = Sink::default();
            self.properties.iter().fold(section.count(self.properties.len()), |section, set| section.blob(&set.0));
            file.section(Section::Properties, &section, 1);
        }
        Ok(file.0)
    }

    fn string_section(&self) -> Sink {
        let mut section = Sink::default();
        let lengths: Vec<u64> = self.strings.iter().rev().map(|string| string.len() as u64 + 1).collect();
        self.strings.iter().fold(section.numbers(&lengths), |section, string| section.raw(string).raw(&[0]));
        section
    }

    fn dialect_section(&self, container: u64) -> Sink {
        let mut section = Sink::default();
        section.count(self.dialects.len());
        for &name in &self.dialects {
            section.flagged_if(container >= since::DIALECT_VERSIONS, name, false);
        }
        if container >= since::OP_NAME_COUNT {
            section.count(self.op_names.len());
        }
        for run in Vec::from_iter(&self.op_names).chunk_by(|a, b| a.0 == b.0) {
            section.number(run[0].0).count(run.len());
            for (_, name) in run {
                section.flagged_if(container >= since::PROPERTIES, *name, true);
            }
        }
        section
    }

    /// The sizes of all attributes and types, and their bytes.
    fn entries(&self) -> (Sink, Sink) {
        let (mut sizes, mut data) = (Sink::default(), Sink::default());
        sizes.count(self.attrs.len()).count(self.types.len());
        for table in [&self.attrs, &self.types] {
            for run in Vec::from_iter(table).chunk_by(|a, b| a.dialect == b.dialect) {
                sizes.number(run[0].dialect).count(run.len());
                for entry in run {
                    sizes.flagged(entry.bytes.0.len() as u64, entry.encoded);
                    data.raw(&entry.bytes.0);
                }
            }
        }
        (sizes, data)
    }

    /// The sizes of the resources, their bytes, and the alignment that those need. As MLIR does, it keeps the
    /// external ones and the blobs that are in use.
    fn resources(&mut self, resources: &[Resource]) -> Result<(Sink, Sink, usize), Invalid> {
        let mut out = ResourceSections { sizes: Sink::default(), data: Sink::default(), alignment: 1 };
        let (external, of_dialects): (Vec<_>, Vec<_>) =
            resources.iter().partition(|resource| resource.section == "external_resources");
        let groups = Vec::from_iter(external.chunk_by(|a, b| a.group == b.group));
        out.sizes.count(groups.len());
        for group in groups {
            out.sizes.number(self.string(group[0].group.as_str().as_bytes())).count(group.len());
            group.iter().try_for_each(|resource| out.add(self, resource.key, Some(&resource.text)))?;
        }
        if !self.handles.is_empty() {
            let blobs = of_dialects.iter().filter(|resource| resource.is_blob() && !resource.text.is_empty());
            let blobs: rustc_hash::FxHashMap<_, _> = blobs.map(|resource| (resource.key, &*resource.text)).collect();
            out.sizes.number(self.dialect("builtin")).count(self.handles.len());
            for key in std::mem::take(&mut self.handles) {
                out.add(self, key, blobs.get(&key).copied())?;
            }
        }
        Ok((out.sizes, out.data, out.alignment))
    }
}

struct ResourceSections {
    sizes: Sink,
    data: Sink,
    alignment: usize,
}

/// A page. More would only be padding.
const LARGEST_ALIGNMENT: usize = 1 << 16;

impl ResourceSections {
    fn add(&mut self, tables: &mut Tables, key: Name, text: Option<&str>) -> Result<(), Invalid> {
        let start = self.data.0.len();
        let malformed = || Invalid(format!("has the malformed resource `{key}`"));
        let kind = match text.map(|text| (text, text.strip_prefix("\"0x").and_then(|hex| hex.strip_suffix('"')))) {
            None => 0,
            Some((_, Some(hex))) => {
                let mut bytes = vec![0; hex.len() / 2];
                faster_hex::hex_decode(hex.as_bytes(), &mut bytes).map_err(|_| malformed())?;
                let (alignment, blob) = bytes.split_first_chunk().ok_or_else(malformed)?;
                let alignment = u32::from_le_bytes(*alignment) as usize;
                ensure!(alignment.is_power_of_two() && alignment <= LARGEST_ALIGNMENT, "{}", malformed());
                self.alignment = self.alignment.max(alignment);
                self.data.count(alignment).count(blob.len()).align(alignment).raw(blob);
                0
            }
            Some((text, None)) => match text::parse_attr(bundled(), text) {
                Ok(Attr::Bool(value)) => {
                    self.data.raw(&[value.into()]);
                    1
                }
                Ok(Attr::Str(bytes)) => {
                    self.data.number(tables.string(&bytes));
                    2
                }
                _ => return Err(malformed()),
            },
        };
        self.sizes.number(tables.string(key.as_str().as_bytes())).count(self.data.0.len() - start).raw(&[kind]);
        Ok(())
    }
}
