//! A naive matcher, which the decision tree and the matcher must agree with on random patterns and programs.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use ir::{Module, Op, Value};
use itertools::Itertools;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use crate::lang::{ArmId, Loader};
use crate::program::Program;
use crate::rewrite::coerce::Coerce;
use crate::rewrite::state::Frames;
use crate::rewrite::{Index, Rewriter, Val};

const UNARY: [&str; 2] = ["negate", "tanh"];
const BINARY: [&str; 3] = ["add", "multiply", "subtract"];

#[derive(Clone, Debug)]
enum Shape {
    Any,
    Name(usize),
    Number(u8),
    Op(&'static str, Vec<Shape>),
    /// A member of the class `Pair`, which holds `add` and `subtract`.
    Pair(Box<Shape>, Box<Shape>),
    Transpose(Box<Shape>, bool),
    Named(usize, Box<Shape>),
    Either(Box<Shape>, Box<Shape>),
    /// `concatenate([.., shape, ..])`
    Among(Box<Shape>),
    /// `concatenate([shape for _ in _])`
    Every(Box<Shape>),
}

type Bindings = BTreeMap<String, Value>;

impl Shape {
    fn spell(&self) -> String {
        match self {
            Shape::Any => "_".into(),
            Shape::Name(name) => format!("v{name}"),
            Shape::Number(number) => number.to_string(),
            Shape::Op(op, operands) => format!("{op}({})", operands.iter().map(Shape::spell).join(", ")),
            Shape::Pair(lhs, rhs) => format!("Pair({}, {})", lhs.spell(), rhs.spell()),
            Shape::Transpose(x, swaps) => format!("transpose({}){{permutation: {:?}}}", x.spell(), permutation(*swaps)),
            Shape::Named(name, inner) => format!("v{name} @ ({})", inner.spell()),
            Shape::Either(first, second) => format!("({} | {})", first.spell(), second.spell()),
            Shape::Among(part) => format!("slice(concatenate([.., {}, ..]){{..}}){{..}}", part.spell()),
            Shape::Every(part) => format!("slice(concatenate([({}) for _ in _]){{..}}){{..}}", part.spell()),
        }
    }

    /// Every extension of `bound` under which this matches `value`.
    fn matches(&self, module: &Module, value: Value, bound: &Bindings) -> Vec<Bindings> {
        let op = module.definition(value);
        let is = |name: &str| op.is_some_and(|op| module.name(op).as_str().strip_prefix("stablehlo.") == Some(name));
        let operands = op.map_or(&[][..], |op| module.operands(op));
        let all = |shapes: Vec<&Shape>, values: &[Value]| {
            let extend = |found: Vec<Bindings>, (shape, &value): (&Shape, _)| {
                found.iter().flat_map(|bound| shape.matches(module, value, bound)).collect()
            };
            shapes.into_iter().zip(values).fold(vec![bound.clone()], extend)
        };
        let either_way = |shapes: Vec<&Shape>| {
            let swapped =
                if is("add") || is("multiply") { all(shapes.clone(), &[operands[1], operands[0]]) } else { Vec::new() };
            [all(shapes, operands), swapped].concat()
        };
        let parts = || module.operands(module.definition(operands[0]).unwrap());
        match self {
            Shape::Any => vec![bound.clone()],
            Shape::Name(name) => {
                let mut bound = bound.clone();
                if *bound.entry(format!("v{name}")).or_insert(value) == value { vec![bound] } else { Vec::new() }
            }
            Shape::Number(number) if is("constant") => {
                let written = module.attr(op.unwrap(), "value").unwrap().to_string();
                if written.starts_with(&format!("dense<{number}.0")) { vec![bound.clone()] } else { Vec::new() }
            }
            Shape::Number(_) if is("transpose") => self.matches(module, operands[0], bound),
            Shape::Op(name, shapes) if is(name) => either_way(shapes.iter().collect()),
            Shape::Pair(lhs, rhs) if is("add") || is("subtract") => either_way(vec![lhs, rhs]),
            Shape::Transpose(x, swaps)
                if is("transpose")
                    && module.attr(op.unwrap(), "permutation").unwrap().as_ints() == Some(&permutation(*swaps)) =>
            {
                all(vec![x], operands)
            }
            Shape::Named(name, inner) => all(vec![&Shape::Name(*name), inner], &[value, value]),
            Shape::Either(first, second) => {
                [first.matches(module, value, bound), second.matches(module, value, bound)].concat()
            }
            Shape::Among(part) if is("slice") => {
                parts().iter().flat_map(|&value| part.matches(module, value, bound)).collect()
            }
            Shape::Every(part) if is("slice") => all(vec![part; parts().len()], parts()),
            _ => Vec::new(),
        }
    }
}

fn permutation(swaps: bool) -> [i64; 2] {
    if swaps { [1, 0] } else { [0, 1] }
}

fn shape() -> impl Strategy<Value = Shape> {
    let leaf = prop_oneof![2 => Just(Shape::Any), 4 => (0..3usize).prop_map(Shape::Name), 1 => (1..3u8).prop_map(Shape::Number)];
    leaf.prop_recursive(5, 12, 2, |inner| {
        let boxed = || inner.clone().prop_map(Box::new);
        prop_oneof![
            2 => (prop::sample::select(&UNARY[..]), inner.clone()).prop_map(|(op, x)| Shape::Op(op, vec![x])),
            4 => (prop::sample::select(&BINARY[..]), inner.clone(), inner.clone()).prop_map(|(op, a, b)| Shape::Op(op, vec![a, b])),
            1 => (boxed(), boxed()).prop_map(|(lhs, rhs)| Shape::Pair(lhs, rhs)),
            1 => (boxed(), any::<bool>()).prop_map(|(x, swaps)| Shape::Transpose(x, swaps)),
            1 => (0..3usize, boxed()).prop_map(|(name, inner)| Shape::Named(name, inner)),
            2 => (boxed(), boxed()).prop_map(|(first, second)| Shape::Either(first, second)),
            1 => boxed().prop_map(Shape::Among),
            1 => boxed().prop_map(Shape::Every),
        ]
    })
}

/// Each op is its kind, and how far back its two operands are.
fn program(ops: &[(usize, usize, usize)]) -> Program {
    const T: &str = "tensor<2x2xf32>";
    let mut text = format!("func.func @main(%0: {T}) {{\n");
    for (id, &(kind, first, second)) in (1usize..).zip(ops) {
        let (a, b) = (id.saturating_sub(first), id.saturating_sub(second));
        text += &match kind {
            0..2 => format!("%{id} = stablehlo.{} %{a} : {T}\n", UNARY[kind]),
            2..8 => format!("%{id} = stablehlo.{} %{a}, %{b} : {T}\n", BINARY[kind % 3]),
            8..10 => format!("%{id} = stablehlo.transpose %{a}, dims = {:?} : ({T}) -> {T}\n", permutation(kind == 8)),
            10..12 => format!("%{id} = stablehlo.constant dense<{}.0> : {T}\n", kind - 9),
            _ => format!(
                "%both{id} = stablehlo.concatenate %{a}, %{b}, dim = 0 : ({T}, {T}) -> tensor<4x2xf32>
                 %{id} = stablehlo.slice %both{id} [1:3, 0:2] : (tensor<4x2xf32>) -> {T}\n"
            ),
        };
    }
    Program::parse(&(text + "return\n}")).unwrap()
}

fn compiled_matches(shapes: &[Shape], module: &mut Module, ops: &[Op]) -> BTreeSet<(usize, Op, Bindings)> {
    let arms = shapes.iter().map(|shape| format!("{} => erase", shape.spell())).join(",\n");
    let mut loader = Loader::new(&|_| Err(std::io::ErrorKind::NotFound.into()));
    let file = loader.load_text(
        Path::new("random.rw"),
        format!("use stablehlo; class Pair = add | subtract; rule random {{\n{arms} }}"),
    );
    let (library, errors) = loader.check(&[]);
    let refusals = errors.iter().join("");
    assert_eq!(refusals.matches("this pattern can never match").count(), errors.len(), "{refusals}");
    let (index, mut rewriter) = (Index::new(&library, &library.rules_of(file)), Rewriter::new(&library, module));
    let mut found = BTreeSet::new();
    for &op in ops {
        for id @ ArmId { arm, .. } in index.candidates(rewriter.dataflow(), op) {
            let record = &mut |rewriter: &mut Rewriter<'_>| {
                let slots = library
                    .arm(id)
                    .slots
                    .iter()
                    .enumerate()
                    .map(|(slot, info)| (info.name.clone(), rewriter.slot(slot)));
                let values = slots.filter(|(_, bound)| matches!(bound, Val::Value(_) | Val::Op(_)));
                found.insert((arm, op, values.map(|(name, bound)| (name, rewriter.value(bound).unwrap())).collect()));
                Ok(false)
            };
            rewriter.each_match(id, op, 1, record).unwrap();
        }
    }
    let is_refused = |arm: usize| refusals.contains(&format!("│ {} => erase", shapes[arm].spell()));
    assert!(!found.iter().any(|&(arm, ..)| is_refused(arm)), "an arm matches, but:\n{refusals}");
    found
}

#[test]
fn the_compiled_matcher_finds_exactly_what_a_naive_one_does() {
    let cases =
        (prop::collection::vec(shape(), 1..12), prop::collection::vec((0..13usize, 1..4usize, 1..4usize), 1..30));
    let config = Config { cases: 250, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() };
    let deep_matches = std::cell::Cell::new(0);
    let check = |(shapes, ops): (Vec<Shape>, Vec<_>)| {
        let mut module = program(&ops).module;
        let ops: Vec<Op> = module.walk(module.root()).filter(|&op| module.results(op).len() == 1).collect();
        let naive: BTreeSet<_> = itertools::iproduct!(shapes.iter().enumerate(), &ops)
            .flat_map(|((arm, shape), &op)| {
                shape
                    .matches(&module, module.result(op, 0), &Bindings::new())
                    .into_iter()
                    .map(move |bound| (arm, op, bound))
            })
            .collect();
        deep_matches.set(
            deep_matches.get() + naive.iter().filter(|(arm, ..)| shapes[*arm].spell().matches('(').count() > 2).count(),
        );
        prop_assert_eq!(compiled_matches(&shapes, &mut module, &ops), naive);
        Ok(())
    };
    TestRunner::new(config).run(&cases, check).unwrap();
    assert!(deep_matches.get() > 500, "only {} matches of nested patterns were compared", deep_matches.get());
}
