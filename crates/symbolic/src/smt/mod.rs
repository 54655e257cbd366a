//! Writes a formula in SMT-LIB.
//!
//! Integers and booleans are bit vectors. A function that has no encoding is left uninterpreted, which can lose a
//! proof and never makes one.

mod floats;
mod integers;
mod narrow;
pub mod reals;

use std::fmt::Write;

use indexmap::IndexSet;
use ir::Elem;
use ir::tensor::{Binary, Function, Scalar, Unary};
use itertools::Itertools;

use crate::formula::{Formula, Node};
use crate::terms::{Head, commutes, scalar_of};

/// What the solver is told of the arithmetic of floats. Many a question about indices needs none of it.
#[derive(Clone, Copy, PartialEq)]
pub enum Arithmetic {
    All,
    OnlySums,
    None,
}

/// An expression, and the type that it stands for. A complex number has two, and a list one for each item.
type Parts = Vec<(String, Elem)>;

pub struct Script {
    pub text: String,
    /// The first function that was left uninterpreted.
    pub uninterpreted: Option<String>,
}

struct Encoder {
    text: String,
    arithmetic: Arithmetic,
    /// The functions that have been declared or defined.
    declared: IndexSet<String>,
    uninterpreted: Option<String>,
    names: usize,
}

fn sort(elem: Elem) -> String {
    match elem.float_kind() {
        Some(kind) => format!("(_ FloatingPoint {})", floats::widths(kind)),
        None => format!("(_ BitVec {})", elem.bits()),
    }
}

fn literal(elem: Elem, value: Scalar) -> String {
    match (value, elem.float_kind()) {
        (Scalar::Float(value), Some(kind)) => floats::literal(kind, value),
        (Scalar::Int(value), _) => integers::literal(elem.bits(), value),
        _ => unreachable!("a constant is real, and of its type"),
    }
}

fn bit(condition: impl std::fmt::Display) -> String {
    format!("(ite {condition} #b1 #b0)")
}

/// Asks for inputs on which the first root is true, as the bits of each variable in order.
pub fn script(formula: &Formula, arithmetic: Arithmetic) -> Script {
    let text = "(set-option :produce-models true)\n(set-logic ALL)\n".to_owned();
    let mut encoder = Encoder { text, arithmetic, declared: IndexSet::new(), uninterpreted: None, names: 0 };
    let (mut encoded, mut variables) = (Vec::<Parts>::new(), Vec::new());
    for node in &formula.nodes {
        let operands: Parts = node.operands.iter().flat_map(|&at| encoded[at as usize].clone()).collect();
        encoded.push(encoder.node(node, operands, &mut variables));
    }
    encoder.line(format!("(assert (= {} #b1))\n(check-sat)", encoded[formula.roots[0]][0].0));
    if !variables.is_empty() {
        encoder.line(format!("(get-value ({}))", variables.join(" ")));
    }
    Script { text: encoder.text, uninterpreted: encoder.uninterpreted }
}

impl Encoder {
    fn line(&mut self, line: String) {
        writeln!(self.text, "{line}").expect("a string can grow");
    }

    fn fresh_name(&mut self) -> String {
        self.names += 1;
        format!("n{}", self.names)
    }

    fn define(&mut self, elem: Elem, expression: String) -> String {
        let name = self.fresh_name();
        self.line(format!("(define-fun {name} () {} {expression})", sort(elem)));
        name
    }

    fn declare_bits(&mut self, width: u32) -> String {
        let name = self.fresh_name();
        self.line(format!("(declare-const {name} (_ BitVec {width}))"));
        name
    }

    fn node(&mut self, node: &Node, operands: Parts, variables: &mut Vec<String>) -> Parts {
        let elem = node.elem;
        let expression = match node.head {
            Head::List(_) | Head::Function(Function::Complex) => return operands,
            Head::Function(Function::Unary(Unary::RealPart)) => return operands[..1].to_vec(),
            Head::Function(Function::Unary(Unary::ImaginaryPart)) => return operands[1..].to_vec(),
            Head::Constant(bits) => Some(literal(elem, scalar_of(elem, bits))),
            Head::Variable => {
                variables.push(self.declare_bits(elem.bits()));
                Some(self.decoded(elem, &variables[variables.len() - 1]))
            }
            Head::Same => Some(bit(format!("(= {} {})", operands[0].0, operands[1].0))),
            Head::Pick => Some(integers::pick(&operands)),
            Head::Function(function) if operands.len() == node.operands.len() => {
                self.function(function, elem, &operands)
            }
            _ => None,
        };
        match expression {
            Some(expression) => vec![(self.define(elem, expression), elem)],
            None => {
                (0..=usize::from(elem.is_complex())).map(|part| self.uninterpreted(node, part, &operands)).collect()
            }
        }
    }

    fn function(&mut self, function: Function, result: Elem, operands: &Parts) -> Option<String> {
        let (first, names) = (operands[0].1, operands.iter().map(|(name, _)| name.as_str()).collect_vec());
        match (function, first) {
            (Function::Select, _) => Some(format!("(ite (= {} #b1) {} {})", names[0], names[1], names[2])),
            (Function::Bitcast(_), Elem::Float(_)) => {
                let bits = self.declare_bits(first.bits());
                let value = self.decoded(first, &bits);
                self.line(format!("(assert (= {value} {}))", names[0]));
                Some(self.decoded(result, &bits))
            }
            (Function::Bitcast(_), _) => Some(self.decoded(result, names[0])),
            (Function::Convert(Elem::Float(to)), _) => self.convert_to_float(first, to, names[0]),
            (Function::Binary(Binary::Add | Binary::Subtract), Elem::Float(_))
                if self.arithmetic == Arithmetic::None =>
            {
                None
            }
            (Function::Binary(Binary::Multiply | Binary::Divide) | Function::Unary(Unary::Sqrt), Elem::Float(_))
                if self.arithmetic != Arithmetic::All =>
            {
                None
            }
            (_, Elem::Float(kind)) => self.on_floats(function, kind, &names),
            _ => integers::function(function, first, &names),
        }
    }

    fn uninterpreted(&mut self, node: &Node, part: usize, operands: &Parts) -> (String, Elem) {
        let what = match node.head {
            Head::Function(Function::Unary(op)) => format!("`{op:?}`").to_lowercase(),
            Head::Function(Function::Binary(op)) => format!("`{op:?}`").to_lowercase(),
            Head::Function(Function::ReducePrecision { .. }) => "`reduce_precision`".into(),
            _ => "an op".into(),
        };
        self.uninterpreted.get_or_insert(what);
        let (elem, types) = (node.elem.part(), operands.iter().map(|(_, elem)| elem).join(" "));
        let (index, is_new) = self.declared.insert_full(format!("{:?} {part} {types} {elem}", node.head));
        if is_new {
            let sorts = operands.iter().map(|&(_, elem)| sort(elem)).join(" ");
            self.line(format!("(declare-fun f{index} ({sorts}) {})", sort(elem)));
        }
        let name = self.define(elem, format!("(f{index} {})", operands.iter().map(|(name, _)| name).join(" ")));
        if let (Head::Function(function), [(a, _), (b, _)], false) = (node.head, &operands[..], node.elem.is_complex())
            && commutes(function)
        {
            self.line(format!("(assert (= {name} (f{index} {b} {a})))"));
        }
        if let (Head::Function(function), Elem::Float(kind)) = (node.head, node.elem)
            && operands.len() == node.operands.len()
        {
            let names = operands.iter().map(|(name, _)| name.as_str()).collect_vec();
            floats::axiom(function, kind, &names, &name)
                .into_iter()
                .for_each(|axiom| self.line(format!("(assert {axiom})")));
        }
        (name, elem)
    }
}
