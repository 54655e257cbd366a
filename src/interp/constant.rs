//! Constants whose elements lie in the module's resources.

use crate::ir::{Dense, Elem, Module, Name, Type};
use crate::ops::EvalError;
use crate::tensor::Tensor;

/// A blob starts with its alignment.
const HEADER_BYTES: usize = 4;

/// The value of `dense_resource<key> : ty`.
pub fn from_resource(module: &Module, ty: Type, key: Name) -> Result<Tensor, EvalError> {
    let fault = |what: &str| EvalError::Unsupported(format!("refers to the resource `{key}`, which {what}"));
    let resource = module.resources.iter().find(|resource| resource.group == "builtin" && resource.key == key);
    let text = &resource.ok_or_else(|| fault("is not in the module"))?.text;
    let digits = text.trim_matches('"').strip_prefix("0x").and_then(|digits| digits.get(2 * HEADER_BYTES..));
    let digits = digits.ok_or_else(|| fault("is no blob"))?;
    let mut bytes = vec![0; digits.len() / 2];
    faster_hex::hex_decode(digits.as_bytes(), &mut bytes).map_err(|_| fault("is not in hexadecimal"))?;
    let fits =
        |elem: &Elem| ty.element_count().and_then(|n| n.checked_mul(elem.bytes() as i64)) == Some(bytes.len() as i64);
    let elem = ty.elem().filter(fits).ok_or_else(|| fault(&format!("does not hold a {ty}")))?;
    Ok(Tensor::from_dense(&Dense::new(ty, elem, bytes)))
}
