//! The members of meshes and shardings, under Shardy's names. A module holds these attributes as their text.

use std::fmt::Display;
use std::sync::{Arc, LazyLock};

use ir::diagnostic::Source;
use ir::ops::Registry;
use ir::{Attr, Dict};
use mlir::text::{Parser, Read};

const MESH: &str = "#sdy.mesh";
const SHARDING: &str = "#sdy.sharding";
const PER_VALUE: &str = "#sdy.sharding_per_value";

pub const NAMES: &str = "axes device_ids name size shardings mesh dim_shardings replicated_axes unreduced_axes reduction \
    is_closed priority pre_size";

/// Its kind, and what follows that.
fn split(attr: &Attr) -> Option<(&str, &str)> {
    let Attr::Opaque(text) = attr else { return None };
    Some(text.split_at(text.find('<')?))
}

pub fn read(attr: &Attr) -> Option<Dict> {
    // Nothing in these attributes is of another dialect.
    static NO_DIALECTS: LazyLock<Arc<Registry>> = LazyLock::new(Arc::default);
    let (kind, body) = split(attr)?;
    let members = match kind {
        MESH => read_mesh,
        SHARDING => read_sharding,
        PER_VALUE => |p: &mut Parser<'_>| Ok(dict([("shardings", array(p.list("[", "]", |p| nested(p, SHARDING))?))])),
        _ => return None,
    };
    Parser::new(&NO_DIALECTS, &Source::new("attribute", body), 0..body.len())
        .whole(|p| p.between("<", ">", members))
        .ok()
}

fn dict<const N: usize>(entries: [(&str, Attr); N]) -> Dict {
    entries.into_iter().collect()
}

fn array(items: Vec<Attr>) -> Attr {
    Attr::Array(items.into())
}

fn nested(p: &mut Parser<'_>, kind: &str) -> Read<Attr> {
    Ok(Attr::Opaque([kind, &p.bracketed()?].concat().into()))
}

/// `["x"=2, "y"=4], device_ids=[…]`
fn read_mesh(p: &mut Parser<'_>) -> Read<Dict> {
    let axis = |p: &mut Parser<'_>| {
        let name = Attr::Str(p.string()?.into());
        p.expect("=")?;
        Ok(Attr::Dict(dict([("name", name), ("size", Attr::i64(p.int()?))])))
    };
    let axes = p.list("[", "]", axis)?;
    let devices = if p.eat_next_key("device_ids") { p.list("[", "]", |p| p.int().map(Attr::i64))? } else { Vec::new() };
    Ok(dict([("axes", array(axes)), ("device_ids", array(devices))]))
}

/// `@mesh, [{"x", ?}p1, {}], replicated={"y"}, unreduced=max{"z"}`
fn read_sharding(p: &mut Parser<'_>) -> Read<Dict> {
    let mesh = if p.eat("mesh") { nested(p, MESH)? } else { Attr::Symbol(p.symbol()?) };
    p.expect(",")?;
    let dimensions = p.list("[", "]", read_dimension)?;
    let replicated = if p.eat_next_key("replicated") { p.list("{", "}", read_axis)? } else { Vec::new() };
    let (mut reduction, mut unreduced) = ("", Vec::new());
    if p.eat_next_key("unreduced") {
        reduction = if p.at("{") { "" } else { p.word("a reduction")? };
        unreduced = p.list("{", "}", read_axis)?;
    }
    Ok(dict([
        ("mesh", mesh),
        ("dim_shardings", array(dimensions)),
        ("replicated_axes", array(replicated)),
        ("unreduced_axes", array(unreduced)),
        ("reduction", Attr::string(reduction)),
    ]))
}

fn read_dimension(p: &mut Parser<'_>) -> Read<Attr> {
    let axes: Vec<Option<Attr>> = p.list("{", "}", |p| if p.eat("?") { Ok(None) } else { read_axis(p).map(Some) })?;
    let members =
        dict([("is_closed", Attr::Bool(!axes.contains(&None))), ("axes", array(axes.into_iter().flatten().collect()))]);
    Ok(Attr::Dict(match p.peek_word().strip_prefix('p').and_then(|digits| digits.parse().ok()) {
        Some(priority) => p.word("a priority").map(|_| members.with("priority", Attr::i64(priority)))?,
        None => members,
    }))
}

/// `"x"`, or the part `"x":(2)4` of it.
fn read_axis(p: &mut Parser<'_>) -> Read<Attr> {
    let name = Attr::Str(p.string()?.into());
    if !p.eat(":") {
        return Ok(name);
    }
    let pre_size = p.between("(", ")", |p| p.int())?;
    Ok(Attr::Dict(dict([("name", name), ("pre_size", Attr::i64(pre_size)), ("size", Attr::i64(p.int()?))])))
}

pub fn write(like: &Attr, members: &Dict) -> Option<Attr> {
    let (kind, _) = split(like)?;
    let body = match kind {
        MESH => write_mesh(members)?,
        SHARDING => write_sharding(members)?,
        PER_VALUE => format!("[{}]", joined(members, "shardings", |it| Some(body_of(it, SHARDING)?.into()))?),
        _ => return None,
    };
    let written = Attr::Opaque(format!("{kind}<{body}>").into());
    // Reading it back shows that no member was misspelt, and so left out.
    read(&written).filter(|read| members.iter().all(|(name, _)| read.get(name).is_some())).map(|_| written)
}

fn body_of<'a>(attr: &'a Attr, wanted: &str) -> Option<&'a str> {
    split(attr).filter(|&(kind, _)| kind == wanted).map(|(_, body)| body)
}

fn joined(members: &Dict, name: &str, write: impl FnMut(&Attr) -> Option<String>) -> Option<String> {
    Some(members.get(name)?.as_array()?.iter().map(write).collect::<Option<Vec<String>>>()?.join(", "))
}

fn write_mesh(members: &Dict) -> Option<String> {
    let axis = |axis: &Attr| {
        let Attr::Dict(axis) = axis else { return None };
        Some(format!("{}={}", axis.get("name")?, axis.get("size")?.as_int()?))
    };
    let devices = joined(members, "device_ids", |id| Some(id.as_int()?.to_string()))?;
    let devices = if devices.is_empty() { devices } else { format!(", device_ids=[{devices}]") };
    Some(format!("[{}]{devices}", joined(members, "axes", axis)?))
}

fn write_sharding(members: &Dict) -> Option<String> {
    let mesh = match members.get("mesh")? {
        symbol @ Attr::Symbol(_) => symbol.to_string(),
        inline => format!("mesh{}", body_of(inline, MESH)?),
    };
    let unreduced = format!(", unreduced={}", members.get("reduction")?.as_str()?);
    Some(format!(
        "{mesh}, [{}]{}{}",
        joined(members, "dim_shardings", write_dimension)?,
        labelled(", replicated=", &joined(members, "replicated_axes", write_axis)?),
        labelled(&unreduced, &joined(members, "unreduced_axes", write_axis)?),
    ))
}

/// It is closed unless it says otherwise.
fn write_dimension(dimension: &Attr) -> Option<String> {
    let Attr::Dict(members) = dimension else { return None };
    members.iter().all(|(name, _)| ["axes", "is_closed", "priority"].contains(&name.as_str())).then_some(())?;
    let is_closed = members.get("is_closed").map_or(Some(true), Attr::as_bool)?;
    let priority = members.get("priority").map_or(Some(None), |priority| priority.as_int().map(Some))?;
    Some(dimension_text(&joined(members, "axes", write_axis)?, is_closed, priority))
}

fn write_axis(axis: &Attr) -> Option<String> {
    match axis {
        Attr::Dict(part) => {
            Some(format!("{}:({}){}", part.get("name")?, part.get("pre_size")?.as_int()?, part.get("size")?.as_int()?))
        }
        _ => Some(axis.to_string()),
    }
}

/// A list in braces after its label, or nothing if it is empty.
pub fn labelled(label: &str, list: &str) -> String {
    if list.is_empty() { String::new() } else { format!("{label}{{{list}}}") }
}

pub fn dimension_text(axes: &str, is_closed: bool, priority: Option<impl Display>) -> String {
    let open = match (is_closed, axes.is_empty()) {
        (true, _) => "",
        (false, true) => "?",
        (false, false) => ", ?",
    };
    format!("{{{axes}{open}}}{}", priority.map(|priority| format!("p{priority}")).unwrap_or_default())
}
