//! StableHLO's ops that change the type or the precision of elements.

use draw::Drawn;
use ir::ops::constraints::{Class, bounded_tensor, bounds};
use ir::ops::{Call, Cost, Datum, EvalError, Field, FieldKind, Invalid, Machine, OpDef, Purpose, Site, Traits, ensure};
use ir::{Elem, Type, Types};
use mlir::text::WithSyntax;

use crate::shared::elementwise::{
    bitcast, bitcast_shape, common_type, computed, convert, elementwise, one, result_elem,
};
use crate::stablehlo::{recipes, syntax};

const QUANTIZED: Class = Class::QUANTIZED.union(Class::PER_AXIS);

pub(super) fn ops() -> Vec<OpDef> {
    let width = |name| Field::new(name, FieldKind::Int(Elem::I32));
    vec![
        elementwise("stablehlo.convert", &["operand"], infer_convert, |call| {
            let (operand, to) = (call.tensor(0)?, result_elem(call)?);
            call.no_fold_if(|| operand.leaves_finite_format(to))?;
            Ok(convert(call, operand, to))
        })
        .fields([Field::result_elem()])
        .template("$operand attr-dict `:` custom<SameOperandsAndResultType>")
        .rounding(Cost::Arithmetic)
        .traits(Traits::CONVERTS)
        .serves(Purpose::Cast),
        // This one and the next two are not elementwise: they may add, drop or depend on an axis.
        OpDef::new("stablehlo.bitcast_convert", &["operand"], infer_bitcast)
            .fields([Field::result_elem()])
            .template("$operand attr-dict `:` functional-type(operands, results)")
            .eval(bitcast)
            .symbolic()
            .exact(Cost::Serial)
            .drawn(recipes::elementwise::bitcast)
            .traits(Traits::REINTERPRETS),
        OpDef::new("stablehlo.uniform_quantize", &["operand"], infer_quantize)
            .traits(Traits::ADMITS_QUANTIZED)
            .fields([Field::result_elem()])
            .template("$operand attr-dict `:` custom<SameOperandsAndResultType>")
            .rounding(Cost::Serial)
            .eval_general(requantize)
            .symbolic()
            .drawn(recipes::quantized::quantize),
        OpDef::new("stablehlo.uniform_dequantize", &["operand"], |site| one(common_type(site, QUANTIZED)?.expressed()))
            .traits(Traits::ADMITS_QUANTIZED)
            .template("$operand attr-dict `:` custom<SameOperandsAndResultType>")
            .rounding(Cost::Serial)
            .eval_general(requantize)
            .symbolic()
            .drawn(recipes::quantized::dequantize),
        elementwise("stablehlo.reduce_precision", &["operand"], infer_reduce_precision, |call| {
            let (exponent, mantissa) = (call.int("exponent_bits") as u32, call.int("mantissa_bits") as u32);
            computed(call, call.tensor(0)?.reduce_precision(exponent, mantissa))
        })
        .fields([width("exponent_bits"), width("mantissa_bits")])
        .syntax(syntax::read_reduce_precision, syntax::write_reduce_precision)
        .rounding(Cost::Arithmetic)
        .drawn(recipes::elementwise::reduce_precision)
        .with(draw::Narrowing { field: None, bits: |site| u32::try_from(site.int("mantissa_bits")).ok() }),
    ]
}

/// `ty` with the field `elem` as its elements, which must be of `class`.
fn with_result_elem(site: &Site<'_>, ty: Type, class: Class) -> Result<Type, Invalid> {
    let result = ty.with_element(site.result_elem()?);
    class.check(result, "result")?;
    Ok(result)
}

fn infer_convert(site: &Site<'_>) -> Result<Types, Invalid> {
    one(with_result_elem(site, common_type(site, Class::TENSOR)?, Class::TENSOR)?)
}

fn infer_bitcast(site: &Site<'_>) -> Result<Types, Invalid> {
    let stored = |ty: Type| ty.stored_elem().ok_or_else(|| Invalid(format!("cannot cast the bits of {ty}")));
    let (operand, element) = (site.operands[0], site.result_elem()?);
    let shape = bitcast_shape(Class::ANY.check(operand, "operand")?, stored(operand)?, stored(element)?)?;
    one(with_result_elem(site, bounded_tensor(&shape, bounds(operand), element), Class::ANY)?)
}

fn infer_quantize(site: &Site<'_>) -> Result<Types, Invalid> {
    let operand = common_type(site, Class::FLOAT | QUANTIZED)?;
    let result = with_result_elem(site, operand, QUANTIZED)?;
    let wanted = operand.expressed().element();
    ensure!(result.expressed().element() == wanted, "needs a result that is expressed in {wanted}, but has {result}");
    one(result)
}

fn infer_reduce_precision(site: &Site<'_>) -> Result<Types, Invalid> {
    ensure!(site.int("exponent_bits") >= 1, "needs `exponent_bits` to be at least 1");
    ensure!(site.int("mantissa_bits") >= 0, "needs `mantissa_bits` to be at least 0");
    one(common_type(site, Class::FLOAT | Class::QUANTIZED)?)
}

fn requantize(call: &Call<'_>, _: &mut dyn Machine) -> Result<Vec<Datum>, EvalError> {
    let real = interp::dequantized(&call.operands[0], call.site.operands[0])?;
    Ok(vec![interp::quantized(real, call.result_types()[0], call.caveats)?])
}
