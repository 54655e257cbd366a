//! The element types of results. Per-axis quantization has to follow its axis wherever that goes.

use ir::ops::constraints::{check_axis, compatible_elements};
use ir::ops::{Invalid, Site, ensure};
use ir::{Quantized, Type, TypeKind, Types};
use smallvec::smallvec;

/// The most scales that a broadcast may make of one.
const MOST_SCALES: i64 = 1 << 24;

/// The axis along which a tensor's scales vary, if they do.
pub fn quantized_axis(ty: Type) -> Result<Option<usize>, Invalid> {
    let axis = ty.quantized().and_then(|quantized| quantized.axis);
    axis.map(|axis| check_axis(axis, ty.rank().unwrap_or(0), "quantization_dimension")).transpose()
}

/// The elements of `ty` once its quantized axis has become `axis`, of `size`. A lone scale is repeated.
pub fn requantized(ty: Type, axis: usize, size: i64) -> Result<Type, Invalid> {
    let Some(old) = ty.quantized() else { return Ok(ty.element()) };
    let mut new = Quantized { axis: Some(axis as i64), ..old.clone() };
    if old.scales.len() == 1 && size > 1 {
        ensure!(size <= MOST_SCALES, "would give a quantized type with over {MOST_SCALES} scales");
        new.scales = old.scales.repeat(size as usize);
        new.zero_points = old.zero_points.repeat(size as usize);
    }
    Ok(Type::new(&TypeKind::Quantized(Box::new(new))))
}

pub fn check_same_elements(first: Type, other: Type, what: &str) -> Result<(), Invalid> {
    ensure!(compatible_elements(first, other), "needs {} elements in `{what}`, but it is {other}", first.element());
    Ok(())
}

/// Checks that a declared result has these very elements, down to scales and zero points.
pub fn check_result_elements(site: &Site<'_>, element: Type) -> Result<(), Invalid> {
    for declared in site.declared.iter().flatten() {
        ensure!(declared.element() == element, "gives {element} elements, but declares {declared}");
    }
    Ok(())
}

/// The result of an op whose `shape` is a field. A declared one keeps its bounds.
pub fn shaped_result(site: &Site<'_>, shape: &[i64], element: Type) -> Types {
    smallvec![match &site.declared {
        Some(declared) => declared[0].with_element(element),
        None => Type::tensor(shape, element),
    }]
}
