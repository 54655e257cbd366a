//! The blobs that `dense_resource` attributes refer to, and what tools store beside a module.

use std::sync::Arc;

use ir::{Attr, Name, Resource, name};

use super::container::Container;
use crate::bytecode::Result;
use crate::bytecode::wire::Cursor;

/// The resources that have data, and the keys of all that belong to dialects.
pub fn read(
    container: &Container<'_>,
    mut sizes: Cursor<'_>,
    mut data: Cursor<'_>,
) -> Result<(Vec<Resource>, Vec<Name>)> {
    let (mut resources, mut handles) = (Vec::new(), Vec::new());
    let mut external_groups = 0..sizes.count()?;
    while !sizes.is_empty() {
        let external = external_groups.next().is_some();
        let (section, group) = match external {
            true => (name!("external_resources"), container.name(&mut sizes)?),
            false => (name!("dialect_resources"), *sizes.pick(&container.dialects, "dialect")?),
        };
        for _ in 0..sizes.count()? {
            let (key, contents, kind) = (container.name(&mut sizes)?, data.split(sizes.number()?)?, sizes.byte()?);
            if !external {
                handles.push(key);
            }
            if !contents.is_empty() {
                resources.push(Resource { section, group, key, text: spell(container, kind, contents)?.into() });
            }
        }
    }
    Ok((resources, handles))
}

fn spell(container: &Container<'_>, kind: u8, mut contents: Cursor<'_>) -> Result<String> {
    match kind {
        0 => {
            let (alignment, size) = (contents.number()?, contents.number()?);
            contents.align(alignment)?;
            let head = faster_hex::hex_string_upper(&(alignment as u32).to_le_bytes());
            Ok(format!("\"0x{head}{}\"", faster_hex::hex_string_upper(contents.split(size)?.rest())))
        }
        1 => Ok((contents.byte()? != 0).to_string()),
        2 => Ok(Attr::Str(Arc::clone(contents.pick(&container.strings, "string")?)).to_string()),
        _ => Err(contents.corrupt(format_args!("there is no kind of resource {kind}"))),
    }
}
