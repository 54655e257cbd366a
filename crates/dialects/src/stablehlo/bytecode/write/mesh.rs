//! Replica groups by the axes of a mesh. A module holds them as text, and VHLO as a tree of attributes.

use ir::ops::Invalid;
use mlir::bytecode::wire::Sink;
use mlir::text;

use super::builtin::Encoder;
use super::versioned::unversioned;
use crate::bundled;
use crate::stablehlo::Version;
use crate::stablehlo::bytecode::codes::vhlo::attr;
use crate::stablehlo::bytecode::vhlo::require;

/// The items of a list in any kind of brackets.
fn items(list: &str) -> Option<Vec<&str>> {
    let inside = list.get(list.find(['<', '['])? + 1..list.len() - 1)?;
    let (mut depth, mut quoted, mut escaped) = (0, false, false);
    let is_separator = |c: char| {
        match c {
            _ if escaped => escaped = false,
            '\\' => escaped = true,
            '"' => quoted = !quoted,
            '<' | '[' if !quoted => depth += 1,
            '>' | ']' if !quoted => depth -= 1,
            _ => return c == ',' && depth == 0 && !quoted,
        }
        false
    };
    Some(inside.split(is_separator).map(str::trim).filter(|item| !item.is_empty()).collect())
}

/// The value of `key` in `<key = value, …>`.
fn member<'t>(text: &'t str, key: &str) -> Option<&'t str> {
    items(text)?.into_iter().find_map(|item| Some(item.strip_prefix(key)?.trim_start().strip_prefix('=')?.trim_start()))
}

impl Encoder {
    pub fn mesh_attr(&mut self, text: &str) -> Result<u64, Invalid> {
        let mnemonic = text.trim_start_matches("#stablehlo.").split('<').next().unwrap_or_default();
        let position = self.mesh_part(mnemonic, text);
        let position = position.ok_or_else(|| unversioned(format_args!("the attribute `{text}`")))?;
        require(self.version, Version::new(1, 16), "replica groups by mesh axes").map(|()| position)
    }

    fn mesh_part(&mut self, mnemonic: &str, text: &str) -> Option<u64> {
        let mut out = Sink::default();
        match mnemonic {
            "replica_group_mesh_axes" => {
                let mesh = member(text, "mesh")?;
                let mesh = if mesh.starts_with('@') { self.plain(mesh)? } else { self.mesh_part("mesh", mesh)? };
                out.number(attr::MESH_GROUPS).number(mesh).number(self.axes("axis_ref", text)?)
            }
            "mesh" => {
                out.number(attr::MESH).number(self.axes("mesh_axis", text)?);
                match member(text, "device_ids") {
                    Some(devices) => out.flagged(self.plain(devices)?, true),
                    None => out.flagged(0, false),
                }
            }
            "mesh_axis" => {
                let size = member(text, "size")?.parse().ok()?;
                out.number(attr::MESH_AXIS).number(self.plain(member(text, "name")?)?).signed(size)
            }
            "axis_ref" => {
                out.number(attr::AXIS_REF).number(self.plain(member(text, "name")?)?);
                match member(text, "sub_axis_info") {
                    Some(part) => out.number(1).number(self.mesh_part("sub_axis_info", part)?),
                    None => out.number(0),
                }
            }
            "sub_axis_info" => {
                let (before, size) = text.strip_prefix('(')?.split_once(')')?;
                out.number(attr::SUB_AXIS).signed(before.trim().parse().ok()?).signed(size.trim().parse().ok()?)
            }
            _ => return None,
        };
        Some(self.add_vhlo(out))
    }

    fn axes(&mut self, mnemonic: &str, owner: &str) -> Option<u64> {
        let axes = items(member(owner, "axes")?)?.into_iter().map(|axis| self.mesh_part(mnemonic, axis));
        let mut out = Sink::default();
        out.number(attr::ARRAY).numbers(&axes.collect::<Option<Vec<_>>>()?);
        Some(self.add_vhlo(out))
    }

    fn plain(&mut self, text: &str) -> Option<u64> {
        self.vhlo_attr(&text::parse_attr(bundled(), text).ok().filter(|_| !text.starts_with('#'))?).ok()
    }
}
