//! A harness that builds one op as a rule would, infers its type and evaluates it.

mod inference;
mod programs;
mod values;
mod windows;

use std::cell::Cell;

use interp::Options;
use ir::ops::{Call, Caveats, Datum, EvalError, Invalid, Kernel, Site};
use ir::tensor::{Data, Tensor};
use ir::{Attr, DYNAMIC, Dict, Elem, Name, Type, element_count};

use crate::testing;

const ANY: i64 = DYNAMIC;
const MOST_ELEMENTS: i64 = 1 << 16;

fn ints(shape: &[i64], values: impl IntoIterator<Item = i64>) -> Tensor {
    Tensor::new(Elem::I64, shape, Data::Int(values.into_iter().collect()))
}

/// A tensor in which each element is its own position.
fn numbered(shape: &[i64]) -> Tensor {
    ints(shape, 0..element_count(shape).unwrap())
}

fn vector(values: &[i64]) -> Tensor {
    ints(&[values.len() as i64], values.iter().copied())
}

#[derive(Clone, Debug)]
struct Case {
    name: Name,
    fields: Dict,
}

#[derive(Debug, PartialEq)]
struct Outcome {
    shape: Vec<i64>,
    values: Vec<i64>,
    unspecified: bool,
}

impl Outcome {
    fn of(result: &Tensor, unspecified: bool) -> Outcome {
        Outcome { shape: result.shape().into(), values: result.ints().unwrap().into(), unspecified }
    }
}

/// Runs a module's one function, which gives one tensor.
fn run_program(text: &str, arguments: &[Tensor]) -> Outcome {
    let module = testing::parse(text).unwrap();
    let (main, arguments) = (interp::functions(&module).next().unwrap(), arguments.iter().cloned().map(Datum::from));
    let outcome = interp::run(&module, main, arguments.collect(), Options::default()).unwrap();
    Outcome::of(outcome.results[0].as_tensor().unwrap(), outcome.unspecified.is_some())
}

fn op(name: &str) -> Case {
    Case { name: Name::new(&format!("stablehlo.{name}")), fields: Dict::EMPTY }
}

fn defined(shape: &[i64], values: &[i64]) -> Result<Outcome, EvalError> {
    Ok(Outcome { shape: shape.into(), values: values.into(), unspecified: false })
}

impl Case {
    fn with(&self, field: &str, value: Attr) -> Case {
        Case { fields: self.fields.with(field, value), ..*self }
    }

    fn int(&self, field: &str, value: i64) -> Case {
        self.with(field, Attr::i64(value))
    }

    fn list(&self, field: &str, values: &[i64]) -> Case {
        self.with(field, Attr::ints(values.iter().copied()))
    }

    fn site(&self, operands: &[Type], declared: Option<Type>) -> Site<'_> {
        testing::site(self.name, &self.fields, operands, declared)
    }

    fn infer(&self, operands: &[Type]) -> Result<Type, Invalid> {
        Ok(self.site(operands, None).infer()?[0])
    }

    /// Evaluates the op with its first operand's sizes hidden from inference.
    fn run(&self, operands: &[Tensor]) -> Result<Outcome, EvalError> {
        let mut types: Vec<Type> = operands.iter().map(Tensor::ty).collect();
        if let Some(first) = operands.first().filter(|_| self.name != "stablehlo.dynamic_iota") {
            types[0] = Type::tensor(&vec![ANY; first.rank()], first.elem());
        }
        self.run_as(&types, self.infer(&types)?, operands)
    }

    fn run_as(&self, types: &[Type], result: Type, operands: &[Tensor]) -> Result<Outcome, EvalError> {
        let (site, caveats) = (self.site(types, Some(result)), Caveats::default());
        site.infer()?;
        let Kernel::Tensor(eval) = site.def.kernel else { panic!("{} gives no lone tensor", self.name) };
        let result = eval(&Call {
            site: &site,
            operands: &operands.iter().cloned().map(Datum::from).collect::<Vec<_>>(),
            most_elements: MOST_ELEMENTS,
            caveats: &caveats,
            steps_left: &Cell::new(u64::MAX),
            is_folding: false,
        })?;
        Ok(Outcome::of(&result, caveats.unspecified.get()))
    }
}
