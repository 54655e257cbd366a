//! The file that JAX's `Exported.serialize()` saves: a flatbuffer that holds an artifact and says how to call it.
//!
//! Its schema grows with JAX, and without all of that nothing in a flatbuffer can be moved. So the file is kept as it
//! is, and a new artifact goes where the old one was or, if it is longer, at the end.

use std::ops::Range;

use flatbuffers::{
    FLATBUFFERS_MAX_BUFFER_SIZE, ForwardsUOffset, InvalidFlatbuffer, SIZE_UOFFSET, Vector, Verifier, VerifierOptions,
    field_index_to_field_offset,
};
use ir::ops::ensure;
use ir::{Attr, Module, name};
use mlir::bytecode::wire::MAGIC;
use mlir::bytecode::{Error, Result};

use crate::stablehlo::portable_version;

/// Fields of the table `Exported`.
const FUNCTION_NAME: u16 = 1;
const PLATFORMS: u16 = 9;
const ARTIFACT: u16 = 13;

/// An export without its artifact.
pub struct Export {
    before: Vec<u8>,
    after: Vec<u8>,
    place: Place,
    /// The type of `@main`, which the rest of the file describes.
    signature: Option<Attr>,
}

/// Where in an export its artifact is.
pub struct Place {
    /// The offset that leads to it.
    pointer: usize,
    /// Its length comes just before.
    pub contents: Range<usize>,
}

impl Export {
    /// Such a file has no signature, but starts with the short way to its root table and has an artifact in it.
    pub fn is_one(bytes: &[u8]) -> bool {
        matches!(bytes, [root, 0, 0, 0, ..] if root % 4 == 0)
            && bytes.get(4..8) != Some(b"TFL3")
            && memchr::memmem::find_iter(bytes, MAGIC).any(|start| portable_version(&bytes[start..]).is_some())
    }

    pub fn artifact(file: &[u8]) -> Result<Place> {
        let damaged = |error: InvalidFlatbuffer| {
            Error(format!("it is cut short or corrupt ({})", error.to_string().lines().next().unwrap_or_default()))
        };
        locate(file).map_err(damaged)?.ok_or_else(|| Error("it holds no module".into()))
    }

    /// What is left of `file` without the artifact at `place`, which was read as `module`.
    pub fn around(file: &[u8], place: Place, module: &Module) -> Export {
        let (before, after) = (file[..place.contents.start].to_vec(), file[place.contents.end..].to_vec());
        Export { before, after, place, signature: signature(module) }
    }

    /// The file, holding `artifact`, which is `module`.
    pub fn with(&self, module: &Module, artifact: &[u8]) -> Result<Vec<u8>> {
        ensure!(signature(module) == self.signature, "the type of `@main` has changed");
        let mut file = self.before.clone();
        let mut start = file.len();
        // With nothing after it, as when it has been moved before, an artifact has all the room it needs.
        if !self.after.is_empty() {
            file.resize(self.place.contents.end, 0);
            file.extend(&self.after);
            if artifact.len() > self.place.contents.len() {
                start = file.len().next_multiple_of(SIZE_UOFFSET) + SIZE_UOFFSET;
            }
        }
        let end = start + artifact.len();
        ensure!(end < FLATBUFFERS_MAX_BUFFER_SIZE, "a flatbuffer holds at most 2 GiB");
        file.resize(file.len().max(end), 0);
        file[start..end].copy_from_slice(artifact);
        let (pointer, length) = (self.place.pointer, start - SIZE_UOFFSET);
        for (position, number) in [(pointer, length - pointer), (length, artifact.len())] {
            file[position..][..SIZE_UOFFSET].copy_from_slice(&(number as u32).to_le_bytes());
        }
        Ok(file)
    }
}

fn signature(module: &Module) -> Option<Attr> {
    module.attr(module.lookup_in(module.body(), name!("main"))?, "function_type").cloned()
}

/// The function's name is the last thing that JAX puts in the file, so a file that is cut short lacks it.
fn locate(file: &[u8]) -> Result<Option<Place>, InvalidFlatbuffer> {
    let (options, field) = (VerifierOptions::default(), field_index_to_field_offset);
    let mut verifier = Verifier::new(&options, file);
    let root = verifier.get_uoffset(0)? as usize;
    let mut table = verifier
        .visit_table(root)?
        .visit_field::<ForwardsUOffset<Vector<'_, u8>>>("mlir_module_serialized", field(ARTIFACT), false)?
        .visit_field::<ForwardsUOffset<Vector<'_, ForwardsUOffset<&str>>>>("platforms", field(PLATFORMS), true)?
        .visit_field::<ForwardsUOffset<&str>>("function_name", field(FUNCTION_NAME), true)?;
    let Some(pointer) = table.deref(field(ARTIFACT))? else { return Ok(None) };
    let length = pointer + verifier.get_uoffset(pointer)? as usize;
    let start = length + SIZE_UOFFSET;
    Ok(Some(Place { pointer, contents: start..start + verifier.get_uoffset(length)? as usize }))
}
