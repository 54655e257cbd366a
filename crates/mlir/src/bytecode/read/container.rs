//! The tables of a file, which its ops refer to by position. Nothing in them is decoded yet.

use std::sync::Arc;

use ir::ops::ensure;
use ir::{Name, Resource};

use super::resources;
use crate::bytecode::wire::{Cursor, MAGIC, Section, since};
use crate::bytecode::{Error, Result};

/// An attribute or a type.
pub struct Entry<'a> {
    pub dialect: Name,
    /// Whether the bytes are in the dialect's own encoding, and not text.
    pub encoded: bool,
    pub bytes: Cursor<'a>,
}

pub struct OpName {
    pub name: Name,
    /// The properties of an op that its writer did not know are one dictionary.
    pub registered: bool,
}

#[derive(Default)]
pub struct Container<'a> {
    pub size: usize,
    pub version: u64,
    pub strings: Vec<Arc<[u8]>>,
    pub dialects: Vec<Name>,
    pub op_names: Vec<OpName>,
    pub attrs: Vec<Entry<'a>>,
    pub types: Vec<Entry<'a>>,
    pub properties: Vec<Cursor<'a>>,
    pub resources: Vec<Resource>,
    /// The keys of dialects' resources, even of those that come without data.
    pub handles: Vec<Name>,
    pub ops: Cursor<'a>,
}

impl<'a> Container<'a> {
    pub fn open(bytes: &'a [u8]) -> Result<Container<'a>> {
        let mut file = Cursor::new(bytes);
        ensure!(file.split(MAGIC.len() as u64)?.rest() == MAGIC, "it does not start as MLIR bytecode does");
        let version = file.number()?;
        ensure!(
            version <= since::NEWEST,
            "its format has version {version}, and {} is the newest known",
            since::NEWEST
        );
        file.text()?;

        let mut sections = [None; Section::COUNT];
        while !file.is_empty() {
            let (id, contents) = file.section()?;
            let slot = sections.get_mut(id).filter(|slot| slot.is_none());
            *slot.ok_or_else(|| contents.corrupt(format_args!("section {id} is unknown or comes twice")))? =
                Some(contents);
        }
        let section = |id: Section| sections[id as usize].ok_or_else(|| file.corrupt("a section is missing"));

        let mut container = Container { size: bytes.len(), version, ops: section(Section::Ops)?, ..Default::default() };
        container.read_strings(section(Section::Strings)?)?;
        container.read_dialects(section(Section::Dialects)?)?;
        container.read_entries(section(Section::EntrySizes)?, section(Section::Entries)?)?;
        if version >= since::PROPERTIES {
            container.properties = section(Section::Properties)?.list(Cursor::blob)?;
        }
        if let Ok(sizes) = section(Section::ResourceSizes) {
            (container.resources, container.handles) =
                resources::read(&container, sizes, section(Section::Resources)?)?;
        }
        Ok(container)
    }

    /// The string at `index`, which has just been read from `cursor`.
    pub fn name_at(&self, cursor: &Cursor<'_>, index: u64) -> Result<Name> {
        to_name(cursor.lookup(&self.strings, index, "string")?)
    }

    pub fn name(&self, cursor: &mut Cursor<'_>) -> Result<Name> {
        to_name(cursor.pick(&self.strings, "string")?)
    }

    fn read_strings(&mut self, mut section: Cursor<'_>) -> Result<()> {
        let lengths: Vec<u64> = section.list(Cursor::number)?;
        for &length in lengths.iter().rev() {
            let string = section.split(length)?.rest().strip_suffix(&[0]);
            self.strings.push(string.ok_or_else(|| section.corrupt("a string has no end"))?.into());
        }
        section.finish()
    }

    fn read_dialects(&mut self, mut section: Cursor<'_>) -> Result<()> {
        self.dialects = section.list(|section| {
            let (index, versioned) = section.flagged_if(self.version >= since::DIALECT_VERSIONS, false)?;
            let dialect = self.name_at(section, index)?;
            if versioned {
                section.expect_section(Section::DialectVersion)?;
            }
            Ok(dialect)
        })?;
        if self.version >= since::OP_NAME_COUNT {
            section.count()?;
        }
        while !section.is_empty() {
            let dialect = *section.pick(&self.dialects, "dialect")?;
            for _ in 0..section.count()? {
                let (index, registered) = section.flagged_if(self.version >= since::PROPERTIES, true)?;
                let name = format!("{dialect}.{}", self.name_at(&section, index)?);
                ensure!(name.len() <= LONGEST_OP_NAME, "an op's name is longer than {LONGEST_OP_NAME} bytes");
                self.op_names.push(OpName { name: Name::new(&name), registered });
            }
        }
        Ok(())
    }

    fn read_entries(&mut self, mut sizes: Cursor<'a>, mut data: Cursor<'a>) -> Result<()> {
        let counts = [sizes.count()?, sizes.count()?];
        for (entries, count) in [&mut self.attrs, &mut self.types].into_iter().zip(counts) {
            while entries.len() < count {
                let dialect = *sizes.pick(&self.dialects, "dialect")?;
                for _ in 0..sizes.count()? {
                    let (size, encoded) = sizes.flagged()?;
                    entries.push(Entry { dialect, encoded, bytes: data.split(size)? });
                }
            }
        }
        sizes.finish()
    }
}

/// Every pair of a dialect and a string can make a new name, and names are never freed.
const LONGEST_OP_NAME: usize = 256;

pub fn to_name(bytes: &[u8]) -> Result<Name> {
    std::str::from_utf8(bytes).map(Name::new).map_err(|_| Error("a name in it is not UTF-8".into()))
}
