//! Shardy's attributes, which a module holds as their text.

use itertools::Itertools;

use super::decoder::Reader;
use crate::bytecode::Result;
use crate::bytecode::wire::Cursor;
use crate::ir::Attr;

/// `i` to `z`, then `z_1` and on.
fn factor(index: i64) -> String {
    match index {
        0..=17 => char::from(b'i' + index as u8).into(),
        _ => format!("z_{}", index.wrapping_sub(17)),
    }
}

/// A list in braces after its label, or nothing if it is empty.
fn labelled(label: &str, list: &str) -> String {
    if list.is_empty() { String::new() } else { format!("{label}{{{list}}}") }
}

/// What follows the mnemonic in the text of an attribute. It is spelled so inside another.
fn body<'t>(text: &'t str, mnemonic: &str) -> Option<&'t str> {
    let rest = text.strip_prefix("#sdy")?;
    rest.strip_prefix('.').or_else(|| rest.strip_prefix('<')?.strip_suffix('>'))?.strip_prefix(mnemonic)
}

impl Reader<'_, '_> {
    pub fn sdy_attr(&mut self, code: u64) -> Result<Option<Attr>> {
        let (mnemonic, body) = match code {
            0 => ("manual_axes", format!("{{{}}}", self.joined(|reader| Ok(reader.attr()?.to_string()))?)),
            1 => ("mesh_axis", format!("{}={}", Attr::Str(self.string()?), self.signed()?)),
            2 => {
                let (axes, devices) = (self.parts("mesh_axis")?, self.joined(|reader| reader.signed())?);
                let devices = if devices.is_empty() { devices } else { format!(", device_ids=[{devices}]") };
                ("mesh", format!("<[{axes}]{devices}>"))
            }
            3 => ("sub_axis_info", format!("({}){}", self.signed()?, self.signed()?)),
            4 => {
                let (name, part) = (Attr::Str(self.string()?), self.optional_attr()?.map(|part| part.to_string()));
                let part = part.and_then(|part| Some(format!(":{}", body(&part, "sub_axis_info")?)));
                ("axis_ref", format!("{name}{}", part.unwrap_or_default()))
            }
            5 => ("dimension_sharding", self.dimension_sharding()?),
            6 | 15 | 17 => ("sharding", self.sharding(code != 6, code == 17)?),
            7 | 16 => ("sharding_per_value", format!("<[{}]>", self.parts("sharding")?)),
            8 => ("dim_mapping", format!("({})", self.list::<_, String>(|cursor| cursor.signed().map(factor))?)),
            9 => ("tensor_mapping", format!("[{}]", self.parts("dim_mapping")?.replace(['(', ')'], ""))),
            10 => ("op_sharding_rule", self.sharding_rule()?),
            11 => ("axis_ref_list", format!("{{{}}}", self.parts("axis_ref")?)),
            12 => ("list_of_axis_ref_lists", format!("[{}]", self.parts("axis_ref_list")?)),
            13 => {
                ("all_to_all_param", format!("{{{}}}: {}->{}", self.parts("axis_ref")?, self.signed()?, self.signed()?))
            }
            14 => ("all_to_all_param_list", format!("[{}]", self.parts("all_to_all_param")?)),
            _ => return Ok(None),
        };
        let text =
            if body.starts_with('<') { format!("#sdy.{mnemonic}{body}") } else { format!("#sdy<{mnemonic}{body}>") };
        Ok(Some(Attr::Opaque(text.into())))
    }

    fn joined<T: std::fmt::Display>(&mut self, item: impl FnMut(&mut Self) -> Result<T>) -> Result<String> {
        Ok(self.many::<_, Vec<_>>(item)?.iter().join(", "))
    }

    fn parts(&mut self, mnemonic: &str) -> Result<String> {
        self.joined(|reader| reader.attr_as(mnemonic, |attr| body(&attr.to_string(), mnemonic).map(str::to_owned)))
    }

    fn dimension_sharding(&mut self) -> Result<String> {
        let (axes, closed, (priority, has_priority)) = (self.parts("axis_ref")?, self.byte()? != 0, self.flagged()?);
        let open = match (closed, axes.is_empty()) {
            (true, _) => "",
            (false, true) => "?",
            (false, false) => ", ?",
        };
        Ok(if has_priority { format!("{{{axes}{open}}}p{priority}") } else { format!("{{{axes}{open}}}") })
    }

    fn sharding(&mut self, has_unreduced: bool, has_reduction: bool) -> Result<String> {
        let mesh = self.attr()?.to_string();
        let (dimensions, replicated) = (self.parts("dimension_sharding")?, self.parts("axis_ref")?);
        let unreduced = if has_unreduced { self.parts("axis_ref")? } else { String::new() };
        let reduction = if has_reduction { self.signed()? as u64 } else { 0 };
        let reduction = self.lookup(&["", "max", "min"], reduction, "reduction")?;
        Ok(format!(
            "<{}, [{dimensions}]{}{}>",
            mesh.trim_start_matches("#sdy."),
            labelled(", replicated=", &replicated),
            labelled(&format!(", unreduced={reduction}"), &unreduced),
        ))
    }

    fn sharding_rule(&mut self) -> Result<String> {
        let sizes: Vec<i64> = self.list(Cursor::signed)?;
        let sizes = (0..).zip(sizes).map(|(index, size)| format!("{}={size}", factor(index))).join(", ");
        let (operands, results) = (self.parts("tensor_mapping")?, self.parts("tensor_mapping")?);
        let mut text = format!("<({operands})->({results}){}", labelled(" ", &sizes));
        for label in [" reduction=", " need_replication=", " permutation=", " blocked_propagation="] {
            text += &labelled(label, &self.joined(|reader| reader.signed().map(factor))?);
        }
        Ok(text + if self.byte()? == 0 { ">" } else { ", custom>" })
    }
}
