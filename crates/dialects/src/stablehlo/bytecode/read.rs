//! Decodes the attributes and types of StableHLO, and those of VHLO as what they stand for.

use ir::{Attr, Elem, FloatKind, MemberKind, Type};
use itertools::Itertools;
use mlir::bytecode::wire::Cursor;
use mlir::bytecode::{Reader, Result, opaque_type, spell_shape};

use super::codes::vhlo::{attr, ty};
use super::codes::{RECORDS, Record, VHLO_SCALARS};
use crate::quant::{per_axis, per_tensor, quantized};
use crate::stablehlo::attributes::{future, struct_named};
use crate::stablehlo::elementwise::ACCURACY_MODE;

pub fn stablehlo_attr(r: &mut Reader<'_, '_>, code: u64) -> Result<Option<Attr>> {
    Ok(Some(match code {
        18 => mesh_groups(&r.attr()?, &Attr::Array(r.many(Reader::attr)?)),
        19 => sub_axis(r.signed()?, r.signed()?),
        20 => axis_ref(&Attr::Str(r.string()?), attr_after_flag(r)?),
        21 => mesh_axis(&Attr::Str(r.string()?), r.signed()?),
        22 => mesh(&r.attr()?, attr_after_flag(r)?),
        _ => return record(r, |record| record.code == code),
    }))
}

pub fn vhlo_attr(r: &mut Reader<'_, '_>, code: u64) -> Result<Option<Attr>> {
    Ok(Some(match code {
        attr::ARRAY => Attr::Array(r.many(Reader::attr)?),
        attr::BOOL => Attr::Bool(r.number()? != 0),
        attr::API_VERSION => Attr::Int(Elem::I32.wrap(r.number()? as i64), Elem::I32),
        attr::DICT => r.entries()?,
        attr::FLOAT | attr::INT => return r.scalar(),
        attr::STRING => Attr::Str(r.string()?),
        attr::TENSOR => return r.dense(),
        attr::TYPE => Attr::Type(r.ty()?),
        attr::SUB_AXIS => sub_axis(r.signed()?, r.signed()?),
        attr::AXIS_REF => axis_ref(&r.attr()?, (r.number()? != 0).then(|| r.attr()).transpose()?),
        attr::MESH_GROUPS => {
            let mesh = r.attr()?;
            mesh_groups(&mesh.as_str().map_or(mesh.clone(), |name| Attr::Symbol(name.into())), &r.attr()?)
        }
        attr::MESH_AXIS => mesh_axis(&r.attr()?, r.signed()?),
        attr::MESH => mesh(&r.attr()?, r.optional_attr()?),
        _ => return record(r, |record| record.vhlo.is_some_and(|(vhlo, _)| vhlo == code)),
    }))
}

fn attr_after_flag(r: &mut Reader<'_, '_>) -> Result<Option<Attr>> {
    (r.byte()? != 0).then(|| r.attr()).transpose()
}

pub fn case(r: &mut Reader<'_, '_>, kind: &str, cases: &[&str]) -> Result<Attr> {
    match *r.pick(cases, kind)? {
        "" => Err(r.corrupt(format_args!("there is no such {kind}"))),
        case => Ok(Attr::Enum { kind: kind.into(), case: case.into(), is_qualified: kind == ACCURACY_MODE.kind }),
    }
}

fn record(r: &mut Reader<'_, '_>, wanted: impl Fn(&Record) -> bool) -> Result<Option<Attr>> {
    let Some(record) = RECORDS.iter().find(|record| wanted(record)) else { return Ok(None) };
    let Some(def) = struct_named(record.name) else { return case(r, record.name, record.cases).map(Some) };
    let members = def.members.iter().map(|&(name, kind)| Ok((name, member(r, kind)?)));
    Ok(Some(def.attr(members.collect::<Result<Vec<_>>>()?)))
}

fn member(r: &mut Reader<'_, '_>, kind: MemberKind) -> Result<Attr> {
    Ok(match kind {
        MemberKind::Int => Attr::i64(r.signed()?),
        MemberKind::Ints => Attr::DenseArray(Elem::I64, r.list(Cursor::signed)?),
        MemberKind::Bool => Attr::Bool(r.byte()? != 0),
        MemberKind::Float => Attr::Float(r.bits(64)?, FloatKind::F64),
        MemberKind::Type => Attr::Type(r.ty()?),
        MemberKind::Attr => r.attr()?,
    })
}

pub fn stablehlo_type(r: &mut Reader<'_, '_>, code: u64) -> Result<Option<Type>> {
    match code {
        0 => Ok(Some(Type::token())),
        1 => future_type(r).map(Some),
        _ => Ok(None),
    }
}

pub fn vhlo_type(r: &mut Reader<'_, '_>, code: u64) -> Result<Option<Type>> {
    Ok(Some(match code {
        ty::COMPLEX => r.complex_type()?,
        ty::FUNCTION => r.function_type()?,
        ty::TENSOR | ty::ENCODED_TENSOR => r.tensor_type(code == ty::ENCODED_TENSOR)?,
        ty::TOKEN => Type::token(),
        ty::TUPLE => r.tuple_type()?,
        ty::QUANTIZED => quantized(r, per_tensor)?,
        ty::QUANTIZED_PER_AXIS => quantized(r, per_axis)?,
        ty::UNRANKED => Type::unranked(r.ty()?),
        ty::WITNESS => opaque_type("!shape.witness"),
        ty::NONE => opaque_type("none"),
        ty::BUFFER => opaque_type(format!("memref<{}{}>", spell_shape(&r.shape()?), r.ty()?)),
        ty::FUTURE => future_type(r)?,
        _ => return Ok(VHLO_SCALARS.iter().find(|scalar| scalar.1 == code).map(|scalar| scalar.0.into())),
    }))
}

fn future_type(r: &mut Reader<'_, '_>) -> Result<Type> {
    let types: Vec<Type> = r.many(Reader::ty)?;
    Ok(future(&types))
}

// Replica groups by the axes of a mesh. Nothing looks inside them, so they are text.

fn spelled(text: std::fmt::Arguments<'_>) -> Attr {
    Attr::Opaque(format!("#stablehlo{text}").into())
}

fn mesh_groups(mesh: &Attr, axes: &Attr) -> Attr {
    spelled(format_args!(".replica_group_mesh_axes<mesh = {mesh}, axes = {axes}>"))
}

fn sub_axis(before: i64, size: i64) -> Attr {
    spelled(format_args!("<sub_axis_info({before}){size}>"))
}

fn axis_ref(name: &Attr, sub_axis: Option<Attr>) -> Attr {
    let sub_axis = sub_axis.map_or(String::new(), |sub_axis| {
        sub_axis.to_string().replace("#stablehlo<sub_axis_info", ", sub_axis_info = ").replace('>', "")
    });
    spelled(format_args!(".axis_ref<name = {name}{sub_axis}>"))
}

fn mesh_axis(name: &Attr, size: i64) -> Attr {
    spelled(format_args!(".mesh_axis<name = {name}, size = {size}>"))
}

fn mesh(axes: &Attr, devices: Option<Attr>) -> Attr {
    let axes = axes.as_array().unwrap_or_default().iter();
    let axes = axes.map(|axis| axis.to_string().replacen("#stablehlo.mesh_axis", "", 1)).join(", ");
    let devices = devices.map_or(String::new(), |devices| format!(", device_ids={devices}"));
    spelled(format_args!(".mesh<axes=[{axes}]{devices}>"))
}
