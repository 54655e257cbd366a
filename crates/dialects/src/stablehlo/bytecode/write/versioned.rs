//! Attributes and types as VHLO has them.

use ir::ops::Invalid;
use ir::{Attr, Dense, Elem, MemberKind, Name, Quantized, Sign, Type, TypeKind, with_stack};
use mlir::bytecode::wire::Sink;
use mlir::text;

use super::builtin::Encoder;
use super::tables::place;
use crate::bundled;
use crate::stablehlo::Version;
use crate::stablehlo::bytecode::codes::vhlo::{attr, ty};
use crate::stablehlo::bytecode::codes::{RECORDS, VHLO_SCALARS};
use crate::stablehlo::bytecode::vhlo::require;

pub fn unversioned(what: impl std::fmt::Display) -> Invalid {
    Invalid(format!("has {what}, which no portable artifact can hold"))
}

impl Encoder {
    pub fn add_vhlo(&mut self, bytes: Sink) -> u64 {
        let entry = self.encoded("vhlo", bytes);
        place(&mut self.tables.attrs, entry)
    }

    /// The value of an op's own attribute `name`.
    pub fn vhlo_property(&mut self, name: Name, value: &Attr) -> Result<u64, Invalid> {
        let ("api_version", Attr::Int(case, _)) = (name.as_str(), value) else { return self.vhlo_attr(value) };
        let mut out = Sink::default();
        out.number(attr::API_VERSION).number(*case as u64);
        Ok(self.add_vhlo(out))
    }

    /// An attribute of another dialect, or a builtin one that VHLO has no copy of, stays as it is.
    pub fn vhlo_attr(&mut self, attr: &Attr) -> Result<u64, Invalid> {
        let mut out = Sink::default();
        match attr {
            Attr::Bool(value) => out.number(attr::BOOL).number((*value).into()),
            Attr::Int(value, elem) => {
                out.number(attr::INT).number(self.vhlo_type((*elem).into())?).bits(elem.bits(), *value as u64)
            }
            Attr::Float(bits, kind) => {
                out.number(attr::FLOAT).number(self.vhlo_type(Elem::Float(*kind).into())?).bits(kind.bits(), *bits)
            }
            Attr::Str(bytes) => out.number(attr::STRING).number(self.tables.string(bytes)),
            Attr::Symbol(name) => return self.vhlo_attr(&Attr::string(name.as_str())),
            Attr::Type(ty) => out.number(attr::TYPE).number(self.vhlo_type(*ty)?),
            Attr::DenseArray(elem, values) if matches!(*elem, Elem::Bool | Elem::I64) => {
                let bytes = values.iter().flat_map(|value| value.to_le_bytes().into_iter().take(elem.bytes()));
                let list = Dense::new(Type::tensor(&[values.len() as i64], *elem), *elem, bytes.collect());
                return self.vhlo_attr(&Attr::Dense(list));
            }
            Attr::Dense(dense) if self.is_trial => out.number(self.vhlo_type(dense.ty())?),
            Attr::Dense(dense) => {
                out.number(attr::TENSOR).number(self.vhlo_type(dense.ty())?);
                if dense.elem() == Elem::Bool { out.blob(&packed(dense)) } else { out.blob(&dense.transient_bytes()) }
            }
            Attr::Array(items) => {
                let items =
                    with_stack(|| items.iter().map(|item| self.vhlo_attr(item)).collect::<Result<Vec<_>, _>>())?;
                out.number(attr::ARRAY).numbers(&items)
            }
            Attr::Dict(dict) => {
                out.number(attr::DICT).count(dict.entries().len());
                for (name, value) in dict.iter() {
                    out.number(self.vhlo_attr(&Attr::Symbol(name))?).number(with_stack(|| self.vhlo_attr(value))?);
                }
                &mut out
            }
            Attr::Enum { kind, .. } if kind.dialect() == "stablehlo" => return self.record(*kind, attr),
            Attr::Struct(def, _) if def.name.starts_with("stablehlo.") => return self.record(def.name.into(), attr),
            Attr::Opaque(text) if text.starts_with("#stablehlo") => return self.mesh_attr(text),
            _ => return Ok(self.builtin_attr(attr)),
        };
        Ok(self.add_vhlo(out))
    }

    fn record(&mut self, name: Name, attr: &Attr) -> Result<u64, Invalid> {
        let refused = || unversioned(format_args!("the attribute `{attr}`"));
        let record = RECORDS.iter().find(|record| name == record.name).ok_or_else(refused)?;
        let (code, since) = record.vhlo.ok_or_else(refused)?;
        require(self.version, since, format_args!("`#{name}`"))?;
        let mut out = Sink::default();
        out.number(code);
        match attr {
            Attr::Enum { case, .. } => {
                if *case == "WEAKORDER" {
                    require(self.version, Version::new(1, 22), "`WEAKORDER`")?;
                }
                out.count(record.cases.iter().position(|known| case == known).ok_or_else(refused)?);
            }
            Attr::Struct(def, values) if record.cases.is_empty() => {
                for &(name, kind) in def.members {
                    match (kind, values.get(name)) {
                        (MemberKind::Int | MemberKind::Ints | MemberKind::Float, None) => out.number(0),
                        (MemberKind::Int, Some(Attr::Int(value, _))) => out.signed(*value),
                        (MemberKind::Ints, Some(Attr::DenseArray(_, values))) => out.signeds(values),
                        (MemberKind::Float, Some(Attr::Float(bits, _))) => out.bits(64, *bits),
                        (MemberKind::Attr, Some(value)) => out.number(self.vhlo_attr(value)?),
                        _ => return Err(refused()),
                    };
                }
            }
            _ => return Err(refused()),
        }
        Ok(self.add_vhlo(out))
    }

    pub fn vhlo_type(&mut self, ty: Type) -> Result<u64, Invalid> {
        if let Some(&position) = self.vhlo_types.get(&ty) {
            return Ok(position);
        }
        let mut out = Sink::default();
        let since = with_stack(|| self.encode_type(ty, &mut out))?;
        require(self.version, since, format_args!("the type `{ty}`"))?;
        let entry = self.encoded("vhlo", out);
        let position = place(&mut self.tables.types, entry);
        self.vhlo_types.insert(ty, position);
        Ok(position)
    }

    fn vhlo_types(&mut self, types: &[Type]) -> Result<Vec<u64>, Invalid> {
        types.iter().map(|&ty| self.vhlo_type(ty)).collect()
    }

    /// Gives the version that added such types.
    fn encode_type(&mut self, ty: Type, out: &mut Sink) -> Result<Version, Invalid> {
        let refused = || unversioned(format_args!("the type `{ty}`"));
        match ty.kind() {
            TypeKind::Scalar(Elem::Complex(kind)) => {
                out.number(ty::COMPLEX).number(self.vhlo_type(Elem::Float(*kind).into())?);
                return Ok(if kind.bits() < 32 { Version::new(1, 27) } else { Version::OLDEST });
            }
            TypeKind::Scalar(elem) => {
                let &(_, code, since) = VHLO_SCALARS.iter().find(|scalar| scalar.0 == *elem).ok_or_else(refused)?;
                out.number(code);
                return Ok(since);
            }
            TypeKind::Tensor { shape: None, element, .. } => out.number(ty::UNRANKED).number(self.vhlo_type(*element)?),
            TypeKind::Tensor { shape: Some(shape), element, encoding } => {
                match encoding {
                    Some(bounds @ Attr::Struct(..)) => out.number(ty::ENCODED_TENSOR).number(self.vhlo_attr(bounds)?),
                    Some(_) => return Err(refused()),
                    None => out.number(ty::TENSOR),
                };
                out.signeds(shape).number(self.vhlo_type(*element)?)
            }
            TypeKind::Token => out.number(ty::TOKEN),
            TypeKind::Tuple(types) => out.number(ty::TUPLE).numbers(&self.vhlo_types(types)?),
            TypeKind::Function { inputs, results } => {
                out.number(ty::FUNCTION).numbers(&self.vhlo_types(inputs)?).numbers(&self.vhlo_types(results)?)
            }
            TypeKind::Quantized(quantized) => return self.encode_quantized(quantized, out),
            TypeKind::Opaque(text) => return self.encode_opaque(text, out)?.ok_or_else(refused),
        };
        Ok(Version::OLDEST)
    }

    fn encode_quantized(&mut self, quantized: &Quantized, out: &mut Sink) -> Result<Version, Invalid> {
        let Quantized { storage, expressed, storage_min, storage_max, axis, ref scales, ref zero_points } = *quantized;
        let signless = if let Elem::Int(_, bits) = storage { Elem::Int(Sign::Signless, bits) } else { storage };
        out.number(if axis.is_some() { ty::QUANTIZED_PER_AXIS } else { ty::QUANTIZED });
        out.number((!storage.is_unsigned()).into());
        out.number(self.vhlo_type(signless.into())?).number(self.vhlo_type(expressed.into())?);
        let Some(axis) = axis else {
            out.bits(64, scales[0]).signed(zero_points[0]).signed(storage_min).signed(storage_max);
            return Ok(Version::OLDEST);
        };
        out.number(axis as u64).signed(storage_min).signed(storage_max).count(scales.len());
        scales.iter().fold(out, |out, &scale| out.bits(64, scale)).signeds(zero_points);
        Ok(Version::new(0, 18))
    }

    /// A buffer is spelled as a tensor is, and a future as a tuple is.
    fn encode_opaque(&mut self, text: &str, out: &mut Sink) -> Result<Option<Version>, Invalid> {
        let read_as =
            |keyword, other| text::parse_type(bundled(), &format!("{other}{}", text.strip_prefix(keyword)?)).ok();
        let like = read_as("memref", "tensor").or_else(|| read_as("!stablehlo.future", "tuple"));
        let (_, since) = match (text, like.map(Type::kind)) {
            ("!shape.witness", _) => (out.number(ty::WITNESS), Version::OLDEST),
            ("none", _) => (out.number(ty::NONE), Version::new(1, 6)),
            (_, Some(TypeKind::Tensor { shape: Some(shape), element, encoding: None })) => {
                (out.number(ty::BUFFER).signeds(shape).number(self.vhlo_type(*element)?), Version::new(1, 13))
            }
            (_, Some(TypeKind::Tuple(types))) => {
                (out.number(ty::FUTURE).numbers(&self.vhlo_types(types)?), Version::new(1, 15))
            }
            _ => return Ok(None),
        };
        Ok(Some(since))
    }
}

/// Eight booleans to a byte. A splat fills one.
fn packed(dense: &Dense) -> Vec<u8> {
    match dense.bytes() {
        [splat] => vec![splat.wrapping_neg()],
        all => all.chunks(8).map(|bits| bits.iter().rfold(0, |byte, bit| byte << 1 | bit)).collect(),
    }
}
