//! The attributes and types of StableHLO, CHLO and `quant`, and those of VHLO as what they stand for.

use itertools::Itertools;

use super::builtin::{opaque_type, spell_shape};
use super::decoder::Reader;
use crate::bytecode::codes::vhlo::{attr, ty};
use crate::bytecode::codes::{DIRECTIONS, ORDERS, RECORDS, Record, VHLO_SCALARS};
use crate::bytecode::wire::Cursor;
use crate::bytecode::{Error, Result};
use crate::ir::{Attr, Elem, FloatKind, Name, Quantized, Sign, Type, TypeKind};
use crate::text::structs::{self, Kind};

impl Reader<'_, '_> {
    pub fn chlo_attr(&mut self, code: u64) -> Result<Option<Attr>> {
        match code {
            0 => self.case("chlo.comparison_direction", DIRECTIONS).map(Some),
            1 => self.case("chlo.comparison_type", ORDERS).map(Some),
            _ => Ok(None),
        }
    }

    pub fn stablehlo_attr(&mut self, code: u64) -> Result<Option<Attr>> {
        Ok(Some(match code {
            18 => mesh_groups(&self.attr()?, &Attr::Array(self.many(Self::attr)?)),
            19 => sub_axis(self.signed()?, self.signed()?),
            20 => axis_ref(&Attr::Str(self.string()?), self.attr_after_flag()?),
            21 => mesh_axis(&Attr::Str(self.string()?), self.signed()?),
            22 => mesh(&self.attr()?, self.attr_after_flag()?),
            _ => return self.record(|record| record.code == code),
        }))
    }

    pub fn vhlo_attr(&mut self, code: u64) -> Result<Option<Attr>> {
        Ok(Some(match code {
            attr::ARRAY => Attr::Array(self.many(Self::attr)?),
            attr::BOOL => Attr::Bool(self.number()? != 0),
            attr::API_VERSION => Attr::Int(Elem::I32.wrap(self.number()? as i64), Elem::I32),
            attr::DICT => self.entries()?,
            attr::FLOAT | attr::INT => return self.scalar(),
            attr::STRING => Attr::Str(self.string()?),
            attr::TENSOR => return self.dense(),
            attr::TYPE => Attr::Type(self.ty()?),
            attr::SUB_AXIS => sub_axis(self.signed()?, self.signed()?),
            attr::AXIS_REF => axis_ref(&self.attr()?, (self.number()? != 0).then(|| self.attr()).transpose()?),
            attr::MESH_GROUPS => {
                let mesh = self.attr()?;
                mesh_groups(&mesh.as_str().map_or(mesh.clone(), |name| Attr::Symbol(name.into())), &self.attr()?)
            }
            attr::MESH_AXIS => mesh_axis(&self.attr()?, self.signed()?),
            attr::MESH => mesh(&self.attr()?, self.optional_attr()?),
            _ => return self.record(|record| record.vhlo.is_some_and(|(vhlo, _)| vhlo == code)),
        }))
    }

    fn attr_after_flag(&mut self) -> Result<Option<Attr>> {
        (self.byte()? != 0).then(|| self.attr()).transpose()
    }

    fn case(&mut self, kind: &str, cases: &[&str]) -> Result<Attr> {
        match *self.pick(cases, kind)? {
            "" => Err(self.corrupt(format_args!("there is no such {kind}"))),
            case => Ok(Attr::Enum { kind: Name::new(kind), case: Name::new(case) }),
        }
    }

    fn record(&mut self, wanted: impl Fn(&Record) -> bool) -> Result<Option<Attr>> {
        let Some(record) = RECORDS.iter().find(|record| wanted(record)) else { return Ok(None) };
        if !record.cases.is_empty() {
            return self.case(record.name, record.cases).map(Some);
        }
        let members = structs::members(record.name).iter().map(|&(name, kind)| Ok((name, self.member(kind)?)));
        Ok(Some(structs::build(record.name, members.collect::<Result<Vec<_>>>()?)))
    }

    fn member(&mut self, kind: Kind) -> Result<Attr> {
        Ok(match kind {
            Kind::Int => Attr::i64(self.signed()?),
            Kind::Ints => Attr::DenseArray(Elem::I64, self.list(Cursor::signed)?),
            Kind::Bool => Attr::Bool(self.byte()? != 0),
            Kind::Float => Attr::Float(self.bits(64)?, FloatKind::F64),
            Kind::Type => Attr::Type(self.ty()?),
            Kind::Attr => self.attr()?,
        })
    }

    pub fn stablehlo_type(&mut self, code: u64) -> Result<Option<Type>> {
        match code {
            0 => Ok(Some(Type::token())),
            1 => self.future_type().map(Some),
            _ => Ok(None),
        }
    }

    pub fn vhlo_type(&mut self, code: u64) -> Result<Option<Type>> {
        Ok(Some(match code {
            ty::COMPLEX => self.complex_type()?,
            ty::FUNCTION => self.function_type()?,
            ty::TENSOR | ty::ENCODED_TENSOR => self.tensor_type(code == ty::ENCODED_TENSOR)?,
            ty::TOKEN => Type::token(),
            ty::TUPLE => self.tuple_type()?,
            ty::QUANTIZED => self.quantized(Self::per_tensor)?,
            ty::QUANTIZED_PER_AXIS => self.quantized(Self::per_axis)?,
            ty::UNRANKED => Type::unranked(self.ty()?),
            ty::WITNESS => opaque_type("!shape.witness"),
            ty::NONE => opaque_type("none"),
            ty::BUFFER => opaque_type(format!("memref<{}{}>", spell_shape(&self.shape()?), self.ty()?)),
            ty::FUTURE => self.future_type()?,
            _ => return Ok(VHLO_SCALARS.iter().find(|scalar| scalar.1 == code).map(|scalar| scalar.0.into())),
        }))
    }

    fn future_type(&mut self) -> Result<Type> {
        let types: Vec<Type> = self.many(Self::ty)?;
        Ok(opaque_type(format!("!stablehlo.future<{}>", types.iter().format(", "))))
    }

    pub fn quant_type(&mut self, code: u64) -> Result<Option<Type>> {
        match code {
            4 => self.quantized(Self::per_tensor).map(Some),
            5 => self.quantized(Self::per_axis).map(Some),
            _ => Ok(None),
        }
    }

    fn quantized(&mut self, parameters: fn(&mut Self, Elem, Elem) -> Result<Quantized>) -> Result<Type> {
        let sign = if self.number()? & 1 == 1 { Sign::Signless } else { Sign::Unsigned };
        let (&TypeKind::Scalar(Elem::Int(_, bits @ ..=32)), &TypeKind::Scalar(expressed @ Elem::Float(_))) =
            (self.ty()?.kind(), self.ty()?.kind())
        else {
            return Err(Error(
                "it has a quantized type that does not store floats in integers of up to 32 bits".into(),
            ));
        };
        let quantized = parameters(self, Elem::Int(sign, bits), expressed)?;
        Ok(Type::new(&TypeKind::Quantized(quantized.into())))
    }

    fn per_tensor(&mut self, storage: Elem, expressed: Elem) -> Result<Quantized> {
        let (scales, zero_points) = (vec![self.bits(64)?], vec![self.signed()?]);
        let (storage_min, storage_max) = (self.signed()?, self.signed()?);
        Ok(Quantized { storage, expressed, storage_min, storage_max, axis: None, scales, zero_points })
    }

    fn per_axis(&mut self, storage: Elem, expressed: Elem) -> Result<Quantized> {
        let (axis, storage_min, storage_max) = (Some(self.number()? as i64), self.signed()?, self.signed()?);
        let (scales, zero_points): (Vec<_>, Vec<_>) =
            (self.list(|cursor| cursor.bits(64))?, self.list(Cursor::signed)?);
        Ok(Quantized { storage, expressed, storage_min, storage_max, axis, scales, zero_points })
    }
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
