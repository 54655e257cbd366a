//! Shardy's attributes, which a module holds as their text.

use ir::Attr;
use itertools::Itertools;
use mlir::bytecode::layout::Rows;
use mlir::bytecode::wire::Cursor;
use mlir::bytecode::{Encoding, Reader, Result};

use super::members::{dimension_text, labelled};

/// `i` to `z`, then `z_1` and on.
fn factor(index: i64) -> String {
    match index {
        0..=17 => char::from(b'i' + index as u8).into(),
        _ => format!("z_{}", index.wrapping_sub(17)),
    }
}

/// What follows the mnemonic in the text of an attribute. It is spelled so inside another.
fn body<'t>(text: &'t str, mnemonic: &str) -> Option<&'t str> {
    let rest = text.strip_prefix("#sdy")?;
    rest.strip_prefix('.').or_else(|| rest.strip_prefix('<')?.strip_suffix('>'))?.strip_prefix(mnemonic)
}

fn attr(r: &mut Reader<'_, '_>, code: u64) -> Result<Option<Attr>> {
    let (mnemonic, body) = match code {
        0 => ("manual_axes", format!("{{{}}}", joined(r, |reader| Ok(reader.attr()?.to_string()))?)),
        1 => ("mesh_axis", format!("{}={}", Attr::Str(r.string()?), r.signed()?)),
        2 => {
            let (axes, devices) = (parts(r, "mesh_axis")?, joined(r, |reader| reader.signed())?);
            let devices = if devices.is_empty() { devices } else { format!(", device_ids=[{devices}]") };
            ("mesh", format!("<[{axes}]{devices}>"))
        }
        3 => ("sub_axis_info", format!("({}){}", r.signed()?, r.signed()?)),
        4 => {
            let (name, part) = (Attr::Str(r.string()?), r.optional_attr()?.map(|part| part.to_string()));
            let part = part.and_then(|part| Some(format!(":{}", body(&part, "sub_axis_info")?)));
            ("axis_ref", format!("{name}{}", part.unwrap_or_default()))
        }
        5 => ("dimension_sharding", dimension_sharding(r)?),
        6 | 15 | 17 => ("sharding", sharding(r, code != 6, code == 17)?),
        7 | 16 => ("sharding_per_value", format!("<[{}]>", parts(r, "sharding")?)),
        8 => ("dim_mapping", format!("({})", r.list::<_, String>(|cursor| cursor.signed().map(factor))?)),
        9 => ("tensor_mapping", format!("[{}]", parts(r, "dim_mapping")?.replace(['(', ')'], ""))),
        10 => ("op_sharding_rule", sharding_rule(r)?),
        11 => ("axis_ref_list", format!("{{{}}}", parts(r, "axis_ref")?)),
        12 => ("list_of_axis_ref_lists", format!("[{}]", parts(r, "axis_ref_list")?)),
        13 => ("all_to_all_param", format!("{{{}}}: {}->{}", parts(r, "axis_ref")?, r.signed()?, r.signed()?)),
        14 => ("all_to_all_param_list", format!("[{}]", parts(r, "all_to_all_param")?)),
        _ => return Ok(None),
    };
    let text = if body.starts_with('<') { format!("#sdy.{mnemonic}{body}") } else { format!("#sdy<{mnemonic}{body}>") };
    Ok(Some(Attr::Opaque(text.into())))
}

fn joined<T: std::fmt::Display>(
    r: &mut Reader<'_, '_>,
    item: impl FnMut(&mut Reader<'_, '_>) -> Result<T>,
) -> Result<String> {
    Ok(r.many::<_, Vec<_>>(item)?.iter().join(", "))
}

fn parts(r: &mut Reader<'_, '_>, mnemonic: &str) -> Result<String> {
    joined(r, |reader| reader.attr_as(mnemonic, |attr| body(&attr.to_string(), mnemonic).map(str::to_owned)))
}

fn dimension_sharding(r: &mut Reader<'_, '_>) -> Result<String> {
    let (axes, closed, (priority, has_priority)) = (parts(r, "axis_ref")?, r.byte()? != 0, r.flagged()?);
    Ok(dimension_text(&axes, closed, has_priority.then_some(priority)))
}

fn sharding(r: &mut Reader<'_, '_>, has_unreduced: bool, has_reduction: bool) -> Result<String> {
    let mesh = r.attr()?.to_string();
    let (dimensions, replicated) = (parts(r, "dimension_sharding")?, parts(r, "axis_ref")?);
    let unreduced = if has_unreduced { parts(r, "axis_ref")? } else { String::new() };
    let reduction = if has_reduction { r.signed()? as u64 } else { 0 };
    let reduction = r.lookup(&["", "max", "min"], reduction, "reduction")?;
    Ok(format!(
        "<{}, [{dimensions}]{}{}>",
        mesh.trim_start_matches("#sdy."),
        labelled(", replicated=", &replicated),
        labelled(&format!(", unreduced={reduction}"), &unreduced),
    ))
}

fn sharding_rule(r: &mut Reader<'_, '_>) -> Result<String> {
    let sizes: Vec<i64> = r.list(Cursor::signed)?;
    let sizes = (0..).zip(sizes).map(|(index, size)| format!("{}={size}", factor(index))).join(", ");
    let (operands, results) = (parts(r, "tensor_mapping")?, parts(r, "tensor_mapping")?);
    let mut text = format!("<({operands})->({results}){}", labelled(" ", &sizes));
    for label in [" reduction=", " need_replication=", " permutation=", " blocked_propagation="] {
        text += &labelled(label, &joined(r, |reader| reader.signed().map(factor))?);
    }
    Ok(text + if r.byte()? == 0 { ">" } else { ", custom>" })
}

const LAYOUTS: Rows = &[
    ("all_gather", "gathering_axes out_sharding"),
    ("all_reduce", "out_sharding reduction_axes"),
    ("all_reduce", "out_sharding reduction_axes reduction_op?"),
    ("all_slice", "out_sharding slicing_axes"),
    ("all_to_all", "out_sharding params"),
    ("collective_permute", "out_sharding"),
    ("constant", "value"),
    ("data_flow_edge", "sharding?"),
    ("manual_computation", "in_shardings manual_axes out_shardings"),
    ("mesh", "mesh sym_name"),
    ("named_computation", "in_shardings? name out_shardings?"),
    ("propagation_barrier", "allowed_direction"),
    ("reduce_scatter", "out_sharding reduce_scatter_axes"),
    ("reduce_scatter", "out_sharding reduce_scatter_axes reduction_op?"),
    ("replicated_to_unreduced sharded_to_unreduced", "axes out_sharding"),
    ("reshard sharding_constraint", "sharding"),
    ("sharding_group", "group_id"),
];

pub fn encoding() -> Encoding {
    Encoding { attr, ..Encoding::of_properties(LAYOUTS) }
}
