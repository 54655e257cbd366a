//! MLIR's `quant`, of which only the uniform types are known. VHLO stores them in the same way.

use ir::ops::Dialect;
use ir::{Elem, Quantized, Sign, Type, TypeKind};
use mlir::bytecode::wire::Cursor;
use mlir::bytecode::{Encoding, Error, Reader, Result};

pub fn dialect() -> Dialect {
    Dialect::new("quant", []).with(Encoding { ty, ..Encoding::of_properties(&[]) })
}

fn ty(r: &mut Reader<'_, '_>, code: u64) -> Result<Option<Type>> {
    match code {
        4 => quantized(r, per_tensor).map(Some),
        5 => quantized(r, per_axis).map(Some),
        _ => Ok(None),
    }
}

pub fn quantized(
    r: &mut Reader<'_, '_>,
    parameters: fn(&mut Reader<'_, '_>, Elem, Elem) -> Result<Quantized>,
) -> Result<Type> {
    let sign = if r.number()? & 1 == 1 { Sign::Signless } else { Sign::Unsigned };
    let (&TypeKind::Scalar(Elem::Int(_, bits @ ..=32)), &TypeKind::Scalar(expressed @ Elem::Float(_))) =
        (r.ty()?.kind(), r.ty()?.kind())
    else {
        return Err(Error("it has a quantized type that does not store floats in integers of up to 32 bits".into()));
    };
    let quantized = parameters(r, Elem::Int(sign, bits), expressed)?;
    Ok(Type::new(&TypeKind::Quantized(quantized.into())))
}

pub fn per_tensor(r: &mut Reader<'_, '_>, storage: Elem, expressed: Elem) -> Result<Quantized> {
    let (scales, zero_points) = (vec![r.bits(64)?], vec![r.signed()?]);
    let (storage_min, storage_max) = (r.signed()?, r.signed()?);
    Ok(Quantized { storage, expressed, storage_min, storage_max, axis: None, scales, zero_points })
}

pub fn per_axis(r: &mut Reader<'_, '_>, storage: Elem, expressed: Elem) -> Result<Quantized> {
    let (axis, storage_min, storage_max) = (Some(r.number()? as i64), r.signed()?, r.signed()?);
    let (scales, zero_points): (Vec<_>, Vec<_>) = (r.list(|cursor| cursor.bits(64))?, r.list(Cursor::signed)?);
    Ok(Quantized { storage, expressed, storage_min, storage_max, axis, scales, zero_points })
}
