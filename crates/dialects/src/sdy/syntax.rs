//! Shardy's ops. Their attributes are kept as text, and written without the part that names their kind.

use ir::spell::{Spell, SpellAttr};
use ir::{Attr, Elem, Name};
use mlir::text::{Body, OpState, Parser, Printer, Read, View};

use crate::shared::syntax::read_symbol_name;

/// An attribute of an op, and the text around the bracketed part that the op's form shows.
#[derive(Clone, Copy)]
struct Stripped {
    name: &'static str,
    prefix: &'static str,
    suffix: &'static str,
    /// Whether it is written after `name=`, and then only if it is there.
    is_keyed: bool,
}

impl Stripped {
    const fn new(name: &'static str, prefix: &'static str, suffix: &'static str) -> Stripped {
        Stripped { name, prefix, suffix, is_keyed: false }
    }

    const fn keyed(self) -> Stripped {
        Stripped { is_keyed: true, ..self }
    }

    fn read(self, p: &mut Parser<'_>, op: &mut OpState) -> Read<()> {
        if self.is_keyed {
            if !p.at(self.name) {
                return Ok(());
            }
            p.expect_key(self.name)?;
        }
        op.set(self.name, Attr::Opaque([self.prefix, &p.bracketed()?, self.suffix].concat().into()));
        Ok(())
    }

    fn write(self, p: &mut Printer<'_>, op: &View<'_>) -> Option<()> {
        let text = match op.get(self.name) {
            None if self.is_keyed => return p.done(),
            Some(Attr::Opaque(text)) => text.strip_prefix(self.prefix)?.strip_suffix(self.suffix)?.trim(),
            _ => return None,
        };
        text.starts_with(['<', '[', '{']).then_some(())?;
        p.text(" ").text_if(self.is_keyed, self.name).text_if(self.is_keyed, "=").text(text).done()
    }
}

const MESH: Stripped = Stripped::new("mesh", "#sdy.mesh", "");
const SHARDING: Stripped = Stripped::new("sharding", "#sdy.sharding", "");
const COMPUTATION: [Stripped; 3] = [
    Stripped::new("in_shardings", "#sdy.sharding_per_value<", ">").keyed(),
    Stripped::new("out_shardings", "#sdy.sharding_per_value<", ">").keyed(),
    Stripped::new("manual_axes", "#sdy<manual_axes", ">").keyed(),
];

/// What an op with one operand shows before it and after it.
fn around_operand(op: Name) -> (Option<Stripped>, Stripped) {
    let (lists, list) = ("#sdy<list_of_axis_ref_lists", "#sdy<axis_ref_list");
    let axes = match op.as_str() {
        "sdy.sharding_constraint" | "sdy.reshard" => return (None, SHARDING),
        "sdy.data_flow_edge" | "sdy.func_data_flow_edge" => return (None, SHARDING.keyed()),
        "sdy.all_gather" => Some(("gathering_axes", lists)),
        "sdy.all_slice" => Some(("slicing_axes", lists)),
        "sdy.reduce_scatter" => Some(("reduce_scatter_axes", lists)),
        "sdy.sharded_to_unreduced" => Some(("axes", lists)),
        "sdy.all_reduce" => Some(("reduction_axes", list)),
        "sdy.replicated_to_unreduced" => Some(("axes", list)),
        "sdy.all_to_all" => Some(("params", "#sdy<all_to_all_param_list")),
        _ => None,
    };
    (axes.map(|(name, prefix)| Stripped::new(name, prefix, ">")), Stripped { name: "out_sharding", ..SHARDING.keyed() })
}

/// ` @mesh = <["x"=2]> {…}`
pub fn read_mesh(p: &mut Parser<'_>, op: &mut OpState) -> Read<()> {
    read_symbol_name(p, op)?;
    p.expect("=")?;
    MESH.read(p, op)?;
    p.attrs(op)
}

pub fn write_mesh(p: &mut Printer<'_>, op: &View<'_>) -> Option<()> {
    let [] = op.plain().filter(|_| op.results.is_empty())?;
    MESH.write(p.text(" ").symbol(op.get("sym_name")?.as_str()?).text(" ="), op)?;
    p.attrs(op, &["sym_name", MESH.name]).done()
}

/// ` {…} : type`, which is that of the operand and of the result.
pub fn read_same_type(p: &mut Parser<'_>, op: &mut OpState) -> Read<()> {
    let ty = p.attrs_and_type(op)?;
    op.type_all_operands(ty);
    op.results.push(ty);
    Ok(())
}

fn write_same_type(p: &mut Printer<'_>, op: &View<'_>, shown: &[&str]) -> Option<()> {
    let result = op.result().filter(|_| op.operand_types() == op.results)?;
    p.attrs(op, shown).text(" : ").ty(result).done()
}

/// ` [{"x"}, {}] %operand out_sharding=<@mesh, […]> {…} : type`, or a part of that.
pub fn read_unary(p: &mut Parser<'_>, op: &mut OpState) -> Read<()> {
    let (before, after) = around_operand(op.name);
    before.map_or(Ok(()), |axes| axes.read(p, op))?;
    p.push_operand(op)?;
    after.read(p, op)?;
    read_same_type(p, op)
}

pub fn write_unary(p: &mut Printer<'_>, op: &View<'_>) -> Option<()> {
    let ((before, after), [operand]) = (around_operand(op.module.name(op.op)), op.plain()?);
    before.map_or(Some(()), |axes| axes.write(p, op))?;
    after.write(p.text(" ").value(operand), op)?;
    write_same_type(p, op, &[before.unwrap_or(after).name, after.name])
}

/// ` %operand group_id=0 {…} : type`
pub fn read_group(p: &mut Parser<'_>, op: &mut OpState) -> Read<()> {
    p.push_operand(op)?;
    p.expect_key("group_id")?;
    op.set("group_id", Attr::i64(p.int()?));
    p.attrs_and_type(op).map(|ty| op.type_all_operands(ty))
}

pub fn write_group(p: &mut Printer<'_>, op: &View<'_>) -> Option<()> {
    let [operand] = op.plain().filter(|_| op.results.is_empty())?;
    p.text(" ").value(operand).text(" group_id=").int(op.get("group_id")?.as_int()?);
    p.attrs(op, &["group_id"]).text(" : ").ty(op.module.ty(operand)).done()
}

const DIRECTIONS: [&str; 4] = ["NONE", "FORWARD", "BACKWARD", "BOTH"];

/// ` %operand allowed_direction=FORWARD {…} : type`
pub fn read_barrier(p: &mut Parser<'_>, op: &mut OpState) -> Read<()> {
    p.push_operand(op)?;
    p.expect_key("allowed_direction")?;
    op.set("allowed_direction", Attr::Int(p.one_of(&DIRECTIONS)? as i64, Elem::I32));
    read_same_type(p, op)
}

pub fn write_barrier(p: &mut Printer<'_>, op: &View<'_>) -> Option<()> {
    let ([operand], direction) = (op.plain()?, usize::try_from(op.get("allowed_direction")?.as_int()?).ok()?);
    p.text(" ").value(operand).text(" allowed_direction=").text(DIRECTIONS.get(direction)?);
    write_same_type(p, op, &["allowed_direction"])
}

/// `<"name">(%a) in_shardings=[…] out_shardings=[…] manual_axes={…} (%arg: type) { … } {…} : type`
pub fn read_computation(p: &mut Parser<'_>, op: &mut OpState) -> Read<()> {
    if op.name == "sdy.named_computation" {
        op.set("name", Attr::Str(p.between("<", ">", Parser::string)?.into()));
    }
    p.parenthesized_operands(op)?;
    COMPUTATION.iter().try_for_each(|attribute| attribute.read(p, op))?;
    let arguments: Vec<_> = p.list("(", ")", Parser::argument)?;
    op.regions.push(p.shadowing(|p| p.region(&arguments))?);
    p.attrs_and_signature(op)
}

pub fn write_computation(p: &mut Printer<'_>, op: &View<'_>) -> Option<()> {
    let [body] = op.regions()?;
    let (entry, mut shown) = (op.module.only_block(body)?, COMPUTATION.map(|attribute| attribute.name).to_vec());
    if op.module.name(op.op) == "sdy.named_computation" {
        p.text("<").string(op.get("name")?.as_str()?.as_bytes()).text(">");
        shown.push("name");
    }
    p.text("(").values(op.operands).text(")");
    COMPUTATION.iter().try_for_each(|attribute| attribute.write(p, op))?;
    p.text(" ")
        .arguments(op.module, entry)
        .text(" ")
        .region(op.module, body, Body::Bare)
        .attrs_and_signature(op, &shown)
}
