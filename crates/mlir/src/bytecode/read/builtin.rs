//! The attributes, locations and types of MLIR's builtin dialect.

use ir::{
    Attr, DYNAMIC, Dense, Elem, FloatKind, Handle, Location, LocationKind, Shape, Sign, Sparse, Type, TypeKind,
    clear_spare_bits,
};
use itertools::Itertools;

use super::decoder::Reader;
use crate::bytecode::Result;
use crate::bytecode::codes::attr;
use crate::bytecode::wire::{Cursor, little_endian};
use crate::text;

/// The floats with codes from 21 on.
const LATER_FLOATS: [FloatKind; 12] = {
    use FloatKind::*;
    [
        TF32,
        F8E5M2,
        F8E4M3,
        F8E4M3FN,
        F8E5M2FNUZ,
        F8E4M3FNUZ,
        F8E4M3B11FNUZ,
        F8E3M4,
        F4E2M1FN,
        F6E2M3FN,
        F6E3M2FN,
        F8E8M0FNU,
    ]
};

pub fn opaque_type(text: impl Into<Box<str>>) -> Type {
    Type::new(&TypeKind::Opaque(text.into()))
}

/// `2x?x`
pub fn spell_shape(shape: &[i64]) -> String {
    shape.iter().map(|&size| if size == DYNAMIC { "?x".into() } else { format!("{size}x") }).collect()
}

fn identity_map(rank: u64) -> String {
    let axes = (0..rank).map(|axis| format!("d{axis}")).join(", ");
    format!("affine_map<({axes}) -> ({axes})>")
}

/// What a constant's text has between `dense<` and `>`.
fn literal(constant: Attr) -> Option<String> {
    let suffix = format!("> : {}", constant.elements_type()?);
    Some(constant.to_string().strip_prefix("dense<")?.strip_suffix(&suffix)?.to_owned())
}

impl Reader<'_, '_> {
    pub fn builtin_attr(&mut self, code: u64) -> Result<Option<Attr>> {
        let spelled = |text: String| Attr::Opaque(text.into());
        Ok(Some(match code {
            attr::ARRAY => Attr::Array(self.many(Self::attr)?),
            attr::DICT => self.entries()?,
            attr::STRING => Attr::Str(self.string()?),
            attr::TYPED_STRING => spelled(format!("{} : {}", Attr::Str(self.string()?), self.ty()?)),
            attr::SYMBOL => Attr::Symbol(self.name_attr()?),
            attr::SYMBOL_PATH => {
                let outer = self.name_attr()?;
                let inner: Vec<_> = self.many(|reader| reader.attr_as("a symbol", |attr| attr.as_symbol()))?;
                Attr::SymbolPath([outer].into_iter().chain(inner).collect())
            }
            attr::TYPE => Attr::Type(self.ty()?),
            attr::UNIT => Attr::Unit,
            attr::INT | attr::FLOAT => return self.scalar(),
            attr::RESOURCE => {
                let handles = &self.decoder.container.handles;
                Attr::Resource(self.ty()?, Handle::new(*self.pick(handles, "resource")?))
            }
            attr::DENSE_ARRAY => self.dense_array()?,
            attr::DENSE => return self.dense(),
            attr::DENSE_STRINGS => {
                let ty = self.ty()?;
                if ty.elem().is_some() || ty.quantized().is_some() {
                    return Err(self.corrupt("a constant of numbers holds strings"));
                }
                let (count, is_splat) = (self.element_count(ty)?, self.number()? != 0);
                let stored = if is_splat { 1 } else { count };
                Attr::DenseStrings(ty, (0..stored).map(|_| self.string()).collect::<Result<_>>()?)
            }
            attr::SPARSE => self.sparse()?,
            attr::DISTINCT => {
                self.decoder.distinct += 1;
                spelled(format!("distinct[{}]<{}>", self.decoder.distinct - 1, self.attr()?))
            }
            // The low bits tell the identity, which memrefs hold, from other maps.
            attr::AFFINE_MAP => match self.number()? {
                header @ ..1024 if header % 4 == 0 => spelled(identity_map(header / 4)),
                _ => return Ok(None),
            },
            attr::UNKNOWN_LOCATION => Attr::Location(Location::UNKNOWN),
            _ => return Ok(self.location_kind(code)?.map(|kind| Attr::Location(Location::new(kind)))),
        }))
    }

    fn location_kind(&mut self, code: u64) -> Result<Option<LocationKind>> {
        Ok(Some(match code {
            attr::CALL_SITE => LocationKind::CallSite { callee: self.location()?, caller: self.location()? },
            attr::NAMED_LOCATION => LocationKind::Name { name: self.string_attr()?, child: self.location()? },
            attr::FUSED | attr::FUSED_WITH_METADATA => LocationKind::Fused {
                parts: self.many(Self::location)?,
                metadata: (code == attr::FUSED_WITH_METADATA).then(|| self.attr()).transpose()?,
            },
            attr::FILE_POINT | attr::FILE_RANGE => {
                let file = self.string_attr()?;
                let count = if code == attr::FILE_POINT { 2 } else { self.count()? };
                let numbers: Vec<u32> = (0..count).map(|_| self.number().map(|number| number as u32)).try_collect()?;
                let (line, column, end_line, end_column) = match numbers[..] {
                    [] => (0, 0, 0, 0),
                    [line] => (line, 0, line, 0),
                    [line, column] => (line, column, line, column),
                    [line, column, end_column] => (line, column, line, end_column),
                    [line, column, end_line, end_column] => (line, column, end_line, end_column),
                    _ => return Err(self.corrupt("a location has too many numbers")),
                };
                LocationKind::File { file, line, column, end_line, end_column }
            }
            _ => return Ok(None),
        }))
    }

    pub fn entries(&mut self) -> Result<Attr> {
        self.many(|reader| Ok((reader.name_attr()?, reader.attr()?))).map(Attr::Dict)
    }

    /// An integer or a float, unless it is wider than 64 bits.
    pub fn scalar(&mut self) -> Result<Option<Attr>> {
        let TypeKind::Scalar(elem) = *self.ty()?.kind() else { return Ok(None) };
        Ok(match elem {
            Elem::Bool => Some(Attr::Bool(self.bits(1)? == 1)),
            Elem::Int(..) | Elem::Index => Some(Attr::Int(elem.wrap(self.bits(elem.bits())? as i64), elem)),
            Elem::Float(kind) => Some(Attr::Float(self.bits(kind.bits())?, kind)),
            Elem::Complex(_) => None,
        })
    }

    fn dense_array(&mut self) -> Result<Attr> {
        let (ty, count, bytes) = (self.ty()?, self.number()?, self.blob()?.rest());
        let fits =
            |elem: &Elem| !elem.is_complex() && count.checked_mul(elem.bytes() as u64) == Some(bytes.len() as u64);
        let elem = ty.elem().filter(fits).ok_or_else(|| self.corrupt("an array does not fit its type"))?;
        let words = bytes.chunks_exact(elem.bytes()).map(|bytes| little_endian(bytes) as i64);
        Ok(Attr::DenseArray(elem, words.map(|word| if elem.is_float() { word } else { elem.wrap(word) }).collect()))
    }

    /// One that is no tensor of numbers is kept as text.
    fn sparse(&mut self) -> Result<Attr> {
        match (self.ty()?, self.attr()?, self.attr()?) {
            (ty, Attr::Dense(indices), Attr::Dense(values)) if ty.is_tensor() && ty.elem().is_some() => {
                Ok(Attr::Sparse(Sparse::new(ty, indices, values).map_err(|fault| self.corrupt(fault))?.into()))
            }
            (ty, indices, values) => match (literal(indices), literal(values)) {
                (Some(indices), Some(values)) => Ok(Attr::Opaque(format!("sparse<{indices}, {values}> : {ty}").into())),
                _ => Err(self.corrupt("an attribute is not a constant")),
            },
        }
    }

    fn element_count(&self, ty: Type) -> Result<u64> {
        let count = ty.element_count().ok_or_else(|| self.corrupt("a constant is not a tensor of known size"))?;
        Ok(count as u64)
    }

    /// Nothing, if the elements are of an opaque type.
    pub fn dense(&mut self) -> Result<Option<Attr>> {
        let ty = self.ty()?;
        let TypeKind::Opaque(vector) = ty.kind() else { return self.elements(ty) };
        // A constant of a vector type is opaque too. It is spelled as that of a tensor is.
        let tensor = vector
            .strip_prefix("vector")
            .and_then(|rest| text::parse_type(self.decoder.registry, &format!("tensor{rest}")).ok());
        let elements = tensor.map_or(Ok(None), |tensor| self.elements(tensor))?;
        Ok(elements.and_then(literal).map(|literal| Attr::Opaque(format!("dense<{literal}> : {vector}").into())))
    }

    fn elements(&mut self, ty: Type) -> Result<Option<Attr>> {
        let (count, stored) = (self.element_count(ty)?, self.blob()?.rest());
        let Some(elem) = ty.elem().or(ty.quantized().map(|quantized| quantized.storage)) else { return Ok(None) };
        let (size, width) = (stored.len() as u64, elem.bytes() as u64);
        let mut bytes = match stored {
            [0 | u8::MAX] => stored.to_vec(),
            _ if elem == Elem::Bool && size == count.div_ceil(8) => {
                (0..count as usize).map(|bit| stored[bit / 8] >> (bit % 8)).collect()
            }
            _ => stored.to_vec(),
        };
        if ![Some(width), count.checked_mul(width)].contains(&Some(bytes.len() as u64)) {
            return Err(self.corrupt("a constant does not fit its type"));
        }
        clear_spare_bits(&mut bytes, elem);
        Ok(Some(Attr::Dense(Dense::new(ty, elem, bytes))))
    }

    pub fn builtin_type(&mut self, code: u64) -> Result<Option<Type>> {
        let float = |kind| Type::from(Elem::Float(kind));
        Ok(Some(match code {
            0 => self.integer_type()?,
            1 => Elem::Index.into(),
            2 => self.function_type()?,
            3 => float(FloatKind::BF16),
            4 => float(FloatKind::F16),
            5 => float(FloatKind::F32),
            6 => float(FloatKind::F64),
            7 => opaque_type("f80"),
            8 => opaque_type("f128"),
            9 => self.complex_type()?,
            10 | 11 => {
                let (space, shape, element) = (self.memory_space(code == 11)?, self.shape()?, self.ty()?);
                let layout = self.attr()?.to_string();
                let layout =
                    if layout == identity_map(shape.len() as u64) { String::new() } else { format!(", {layout}") };
                opaque_type(format!("memref<{}{element}{layout}{space}>", spell_shape(&shape)))
            }
            12 => opaque_type("none"),
            13 | 14 => self.tensor_type(code == 14)?,
            15 => self.tuple_type()?,
            16 | 17 => {
                let space = self.memory_space(code == 17)?;
                opaque_type(format!("memref<*x{}{space}>", self.ty()?))
            }
            18 => Type::unranked(self.ty()?),
            19 => opaque_type(format!("vector<{}{}>", spell_shape(&self.shape()?), self.ty()?)),
            21..=32 => float(LATER_FLOATS[code as usize - 21]),
            _ => return Ok(None),
        }))
    }

    fn integer_type(&mut self) -> Result<Type> {
        let header = self.number()?;
        let signs = [(Sign::Signless, "i"), (Sign::Signed, "si"), (Sign::Unsigned, "ui")];
        let (sign, prefix) = *self.lookup(&signs, header % 4, "kind of integer")?;
        Ok(match header / 4 {
            1 if sign == Sign::Signless => Elem::Bool.into(),
            bits @ 1..=64 => Elem::Int(sign, bits as u8).into(),
            bits => opaque_type(format!("{prefix}{bits}")),
        })
    }

    fn memory_space(&mut self, present: bool) -> Result<String> {
        Ok(if present { format!(", {}", self.attr()?) } else { String::new() })
    }

    pub fn shape(&mut self) -> Result<Shape> {
        let shape: Shape = self.list(Cursor::signed)?;
        if shape.iter().any(|&size| size < 0 && size != DYNAMIC) {
            return Err(self.corrupt("a size is negative"));
        }
        Ok(shape)
    }

    pub fn tensor_type(&mut self, has_encoding: bool) -> Result<Type> {
        let encoding = has_encoding.then(|| self.attr()).transpose()?;
        let (shape, element) = (Some(self.shape()?), self.ty()?);
        Ok(Type::new(&TypeKind::Tensor { shape, element, encoding }))
    }

    pub fn function_type(&mut self) -> Result<Type> {
        Ok(Type::new(&TypeKind::Function { inputs: self.many(Self::ty)?, results: self.many(Self::ty)? }))
    }

    pub fn tuple_type(&mut self) -> Result<Type> {
        Ok(Type::new(&TypeKind::Tuple(self.many(Self::ty)?)))
    }

    pub fn complex_type(&mut self) -> Result<Type> {
        let part = self.ty()?;
        Ok(match part.kind() {
            TypeKind::Scalar(Elem::Float(kind)) => Elem::Complex(*kind).into(),
            _ => opaque_type(format!("complex<{part}>")),
        })
    }
}
