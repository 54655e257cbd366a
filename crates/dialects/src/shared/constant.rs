//! Constants, which every dialect holds in much the same way.

use draw::Drawn;
use ir::ops::constraints::Class;
use ir::ops::{Call, Cost, EvalError, Field, FieldKind, Infer, Invalid, OpDef, Site, ensure};
use ir::tensor::{Scalar, Tensor};
use ir::{Attr, Elem, Handle, Type, Types};
use mlir::text::WithSyntax;
use num_complex::Complex64;

use super::elementwise::{declared_result, one};
use super::syntax::{read_constant, write_constant};

/// A constant whose field `value` is of this kind.
pub fn op(name: &str, kind: FieldKind, infer: Infer) -> OpDef {
    let def = OpDef::new(name, &[], infer).fields([Field::new("value", kind)]).holds("value").exact(Cost::Serial);
    def.syntax(read_constant, write_constant).drawn(draw::constant).eval(evaluate)
}

fn value<'a>(site: &Site<'a>) -> &'a Attr {
    site.fields.get("value").unwrap_or(&Attr::Unit)
}

fn as_scalar(attr: &Attr) -> Option<(Elem, Scalar)> {
    Some(match *attr {
        Attr::Bool(value) => (Elem::Bool, Scalar::Int(value.into())),
        Attr::Int(value, elem) => (elem, Scalar::Int(value)),
        Attr::Float(bits, kind) => (Elem::Float(kind), Scalar::Float(kind.decode(bits))),
        Attr::Opaque(ref text) => return complex_number(text),
        _ => return None,
    })
}

/// Reads `#complex.number<:f32 1.0, 0x7F800000>`.
fn complex_number(text: &str) -> Option<(Elem, Scalar)> {
    let (inside, _) = text.strip_prefix("#complex.number<:")?.split_once('>')?;
    let mut words = inside.split([' ', ',']).filter(|word| !word.is_empty());
    let Elem::Float(kind) = Elem::from_keyword(words.next()?)? else { return None };
    let mut parts = words.map(|word| match word.strip_prefix("0x") {
        Some(digits) => u64::from_str_radix(digits, 16).ok().map(|bits| kind.decode(bits)),
        None => word.parse().ok(),
    });
    Some((Elem::Complex(kind), Scalar::Complex(Complex64::new(parts.next()??, parts.next()??))))
}

pub fn value_type(site: &Site<'_>) -> Result<Type, Invalid> {
    let value = value(site);
    let ty = value.elements_type().or_else(|| Some(as_scalar(value)?.0.into()));
    ty.ok_or_else(|| Invalid(format!("needs a number or a tensor as `value`, but has {value}")))
}

/// A quantized constant may give its value in the type that stores it.
pub fn infer_tensor(site: &Site<'_>) -> Result<Types, Invalid> {
    let written = value_type(site)?;
    let result = declared_result(site).unwrap_or(written);
    let stored = result.quantized().map(|quantized| result.with_element(quantized.storage));
    ensure!(result == written || stored == Some(written), "has a value of type {written}, but declares {result}");
    Class::ANY.check(result, "value")?;
    ensure!(result.static_shape().is_some(), "needs a static shape, but has {result}");
    one(result)
}

pub fn evaluate(call: &Call<'_>) -> Result<Tensor, EvalError> {
    if let Attr::Dense(dense) = value(call) {
        call.reserve(dense.ty().shape().unwrap_or_default())?;
        return Ok(Tensor::from_dense(dense));
    }
    if let Attr::Sparse(sparse) = value(call) {
        call.reserve(sparse.ty().shape().unwrap_or_default())?;
        return Ok(Tensor::from_dense(&sparse.to_dense()));
    }
    if let Attr::Resource(ty, Handle { key, .. }) = value(call) {
        let fault = format!("refers to the resource `{key}`, which is not in the module or does not hold a {ty}");
        return Err(EvalError::Unsupported(fault));
    }
    let scalar = as_scalar(value(call)).map(|(elem, value)| Tensor::scalar(elem, value));
    scalar.ok_or_else(|| EvalError::Unsupported("has a value whose elements are not at hand".into()))
}
