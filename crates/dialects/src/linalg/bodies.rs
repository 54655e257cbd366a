//! The bodies of named ops, as MLIR builds them.

use ir::ops::{Invalid, Site, ensure};
use ir::{Attr, Dict, Elem, Module, Name, NewOp, Op, Point, Region, Type, Types, Value};

use super::{YIELD, body_arguments};

/// On a named op: what it computes of the elements of its operands.
#[derive(Clone, Copy)]
pub enum Formula {
    /// Its first operand, cast to the type of its output.
    Copy,
    /// The function of this name, of its inputs.
    Apply(&'static str),
    /// The one that its field `kind` names.
    Chosen,
    /// The product of two inputs, less their zero points if there are any, added to its output.
    Contract,
    /// This function of its output and its first operand.
    Pool(&'static str),
}

/// The ops for each function: on floats, integers, booleans and complex numbers.
const FUNCTIONS: &[(&str, [&str; 4])] = &[
    ("add", ["arith.addf", "arith.addi", "arith.ori", "complex.add"]),
    ("sub", ["arith.subf", "arith.subi", "", "complex.sub"]),
    ("mul", ["arith.mulf", "arith.muli", "arith.andi", "complex.mul"]),
    ("div", ["arith.divf", "arith.divsi", "", "complex.div"]),
    ("div_unsigned", ["", "arith.divui", "", ""]),
    ("max_signed", ["arith.maximumf", "arith.maxsi", "arith.maxsi", ""]),
    ("min_signed", ["arith.minimumf", "arith.minsi", "arith.minsi", ""]),
    ("max_unsigned", ["arith.maximumf", "arith.maxui", "arith.maxui", ""]),
    ("min_unsigned", ["arith.minimumf", "arith.minui", "arith.minui", ""]),
    ("select", ["arith.select"; 4]),
    ("abs", ["math.absf", "", "", ""]),
    ("negf", ["arith.negf", "", "", ""]),
];

/// A body that is yet to be built. Its values are numbered: the arguments, and then the result of each step.
pub struct Body {
    arguments: Types,
    steps: Vec<Step>,
    result: usize,
}

struct Step {
    name: Name,
    operands: Vec<usize>,
    ty: Type,
    fields: Dict,
}

impl Body {
    pub fn of(site: &Site<'_>) -> Result<Body, Invalid> {
        let (arguments, inputs) = (body_arguments(site), site.group(0).len());
        ensure!(arguments.len() == inputs + 1 && inputs > 0, "needs inputs and one output");
        let (mut body, output) = (Body { arguments, steps: Vec::new(), result: 0 }, inputs);
        let is_unsigned = site.def.field("cast").is_some() && site.case("cast") == "cast_unsigned";
        body.result = match site.def.interfaces.get().copied().unwrap_or(Formula::Copy) {
            Formula::Copy => body.cast(0, output, is_unsigned)?,
            Formula::Apply(function) => body.apply(function, (0..inputs).collect())?,
            Formula::Chosen => body.apply(super::named::kind(site), (0..inputs).collect())?,
            Formula::Pool(function) => {
                let element = body.cast(0, output, function.ends_with("unsigned"))?;
                body.apply(function, vec![output, element])?
            }
            Formula::Contract => {
                ensure!(inputs == 2 || inputs == 4, "has {inputs} inputs");
                let mut factor = |input: usize| {
                    let element = body.cast(input, output, is_unsigned)?;
                    if inputs == 2 {
                        return Ok(element);
                    }
                    let zero_point = body.cast(input + 2, output, false)?;
                    body.apply("sub", vec![element, zero_point])
                };
                let factors = vec![factor(0)?, factor(1)?];
                let product = body.apply("mul", factors)?;
                body.apply("add", vec![output, product])?
            }
        };
        Ok(body)
    }

    fn ty(&self, value: usize) -> Type {
        self.arguments.get(value).copied().unwrap_or_else(|| self.steps[value - self.arguments.len()].ty)
    }

    fn push(&mut self, name: &str, operands: Vec<usize>, ty: Type, fields: Dict) -> usize {
        self.steps.push(Step { name: name.into(), operands, ty, fields });
        self.arguments.len() + self.steps.len() - 1
    }

    fn apply(&mut self, function: &str, operands: Vec<usize>) -> Result<usize, Invalid> {
        let ty = self.ty(operands[operands.len() - 1]);
        let column = match (function, ty.elem()) {
            ("square", Some(Elem::Float(_))) => return self.apply("mul", operands.repeat(2)),
            ("reciprocal", Some(Elem::Float(kind))) => {
                let one = self.push("arith.constant", Vec::new(), ty, Dict::of("value".into(), Attr::float(1.0, kind)));
                return self.apply("div", [vec![one], operands].concat());
            }
            (_, Some(Elem::Float(_))) => 0,
            (_, Some(Elem::Bool)) => 2,
            (_, Some(Elem::Complex(_))) => 3,
            _ => 1,
        };
        let name = match FUNCTIONS.iter().find(|(own, _)| *own == function) {
            Some((_, ops)) => ops[column].to_owned(),
            None if column == 0 => format!("math.{function}"),
            None => String::new(),
        };
        ensure!(!name.is_empty(), "cannot compute `{function}` on {ty}");
        Ok(self.push(&name, operands, ty, Dict::EMPTY))
    }

    /// `value` in the type of `like`.
    fn cast(&mut self, value: usize, like: usize, is_unsigned: bool) -> Result<usize, Invalid> {
        let (from, to) = (self.ty(value), self.ty(like));
        if from == to {
            return Ok(value);
        }
        let name = from.elem().zip(to.elem()).and_then(|(from, to)| cast_op(from, to, is_unsigned));
        let name = name.ok_or_else(|| Invalid(format!("cannot cast {from} to {to}")))?;
        Ok(self.push(name, vec![value], to, Dict::EMPTY))
    }

    pub fn build(&self, module: &mut Module) -> Region {
        let (region, block) = (module.create_region(), module.create_block(&self.arguments));
        module.append_block(region, block);
        let mut values: Vec<Value> = module.arguments(block).to_vec();
        for step in &self.steps {
            let operands: Vec<Value> = step.operands.iter().map(|&operand| values[operand]).collect();
            let op =
                module.create_op(NewOp { fields: step.fields.clone(), ..NewOp::new(step.name, &operands, &[step.ty]) });
            module.insert(Point::End(block), op);
            values.push(module.result(op, 0));
        }
        let terminator = module.create_op(NewOp::new(YIELD, &[values[self.result]], &[]));
        module.insert(Point::End(block), terminator);
        region
    }

    /// Whether `region` is what [`Body::build`] gives.
    pub fn is(&self, module: &Module, region: Region) -> bool {
        let is_plain = |(op, step): (Op, &Step)| {
            module.attrs(op).is_empty()
                && ir::edit::significant_fields(module, op).filter(|_, value| !is_no_flags(value)) == step.fields
        };
        self.computes(module, region)
            && module.entry(region).is_some_and(|block| module.ops(block).zip(&self.steps).all(is_plain))
    }

    /// Whether it is that, but for flags and other attributes.
    pub fn computes(&self, module: &Module, region: Region) -> bool {
        let Some(block) = module.only_block(region) else { return false };
        let ops: Vec<_> = module.ops(block).collect();
        let results = ops.iter().flat_map(|&op| module.results(op));
        let values: Vec<Value> = module.arguments(block).iter().copied().chain(results).collect();
        let is_step = |(&op, step): (&Op, &Step)| {
            module.name(op) == step.name
                && module.operands(op).iter().eq(step.operands.iter().map(|&operand| &values[operand]))
                && module.result_types(op)[..] == [step.ty]
                && step.fields.iter().all(|(name, value)| module.fields(op).get(name) == Some(value))
        };
        ops.len() == self.steps.len() + 1
            && values.len() == self.arguments.len() + self.steps.len()
            && ops.iter().zip(&self.steps).all(is_step)
            && module.yields(block) == [values[self.result]]
    }
}

/// As the ops of `complex`, which are not known, spell it out.
fn is_no_flags(value: &Attr) -> bool {
    matches!(value, Attr::Opaque(text) if text.ends_with("<none>"))
}

/// The op of `arith` that converts between two types.
pub fn cast_op(from: Elem, to: Elem, is_unsigned: bool) -> Option<&'static str> {
    let by_sign = |signed, unsigned| if is_unsigned { unsigned } else { signed };
    let is_wider = to.bits() > from.bits();
    Some(match (from, to) {
        (Elem::Complex(_), _) | (_, Elem::Complex(_)) => return None,
        (Elem::Float(_), Elem::Index) | (Elem::Index, Elem::Float(_)) => return None,
        (Elem::Index, _) | (_, Elem::Index) => "arith.index_cast",
        (Elem::Float(_), Elem::Float(_)) if to.bits() != from.bits() => {
            if is_wider {
                "arith.extf"
            } else {
                "arith.truncf"
            }
        }
        (Elem::Float(_), Elem::Float(_)) => return None,
        (Elem::Float(_), _) => by_sign("arith.fptosi", "arith.fptoui"),
        (_, Elem::Float(_)) => by_sign("arith.sitofp", "arith.uitofp"),
        _ if is_wider => by_sign("arith.extsi", "arith.extui"),
        _ => "arith.trunci",
    })
}
