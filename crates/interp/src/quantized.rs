//! How an op runs on quantized tensors, which hold the integers that store them.

use ir::ops::{Caveats, Datum, DialectTraits, EvalError, Invalid, Traits};
use ir::{Module, Op, Type, Value};

#[derive(Clone, Copy, PartialEq)]
pub enum Quantization {
    /// No operand or result is quantized.
    Absent,
    /// Its kernel takes the stored integers, as it only moves them or knows of quantization.
    Stored,
    /// It runs on the real numbers that they stand for, and its results are quantized.
    Expressed,
    /// Its region works in another quantized type than its operands have.
    Promoted,
}

impl Quantization {
    pub fn of(module: &Module, op: Op) -> Quantization {
        let is_quantized = |value| module.ty(value).quantized().is_some();
        let (def, operands) = (module.def(op), module.operands(op));
        let mut elements = operands
            .iter()
            .copied()
            .chain(module.results(op))
            .filter(|&value| is_quantized(value))
            .map(|value| module.ty(value).element());
        let Some(first) = elements.next() else { return Quantization::Absent };
        let keeps_bits =
            Traits::ADMITS_QUANTIZED | Traits::CONSTANT | Traits::FORWARDS | Traits::BARRIER | Traits::REINTERPRETS;
        if !module.registry.dialect_is(def.name, DialectTraits::DEQUANTIZES)
            || def.traits.intersects(keeps_bits)
            || !def.callees.is_empty()
        {
            return Quantization::Stored;
        }
        let is_like_operand = |&argument: &Value| {
            operands.iter().any(|&operand| module.ty(operand).element() == module.ty(argument).element())
        };
        if !def.regions.is_empty() {
            let mut arguments =
                module.regions(op).filter_map(|region| module.entry(region)).flat_map(|block| module.arguments(block));
            return if arguments.all(is_like_operand) { Quantization::Stored } else { Quantization::Promoted };
        }
        let computes = def.has(Traits::ELEMENTWISE)
            || def.rounds()
            || operands.len() > 1 && elements.any(|other| other != first)
            || !operands.iter().any(|&operand| is_quantized(operand));
        let is_on_tensors =
            operands.iter().copied().chain(module.results(op)).all(|value| module.ty(value).is_tensor());
        if computes && is_on_tensors { Quantization::Expressed } else { Quantization::Stored }
    }
}

fn misfit(ty: Type) -> EvalError {
    Invalid(format!("has too few scales in {ty} for the sizes that it has at run time")).into()
}

/// The real numbers that a value of this type stands for.
pub fn dequantized(datum: &Datum, ty: Type) -> Result<Datum, EvalError> {
    match (datum, ty.quantized()) {
        (Datum::Tensor(stored), Some(quantized)) => {
            stored.dequantize(quantized).map(Datum::from).ok_or_else(|| misfit(ty))
        }
        _ => Ok(datum.clone()),
    }
}

/// The value of this type that is nearest to some real numbers.
pub fn quantized(datum: Datum, ty: Type, caveats: &Caveats) -> Result<Datum, EvalError> {
    let (Datum::Tensor(real), Some(quantized)) = (&datum, ty.quantized()) else { return Ok(datum) };
    if real.nan_spoils_run() {
        caveats.unspecified.set(true);
    }
    real.quantize(quantized).map(Datum::from).ok_or_else(|| misfit(ty))
}
