//! Holds the laws, the reals and the solver's encoding to the kernels.

use std::time::Duration;

use interp::Numerics;
use ir::tensor::{Binary, Direction, Function, Order, Scalar, Term, Unary};
use ir::{Elem, FloatKind, Sign};
use itertools::{Itertools, iproduct};
use proptest::prelude::*;

use crate::formula::Formula;
use crate::normal::{Dots, Normalizer, Zeros};
use crate::smt::{Arithmetic, script};
use crate::solver::{Reply, Tactic};
use crate::{Answer, Decider, Goal, Solver, Terms};

const UNARY: [Unary; 19] = {
    use Unary::*;
    [
        Abs,
        Negate,
        Sign,
        Not,
        CountOnes,
        CountLeadingZeros,
        Ceil,
        Floor,
        RoundTiesAway,
        RoundTiesEven,
        Sqrt,
        Exp,
        Cos,
        Cosh,
        IsFinite,
        IsInfinite,
        IsPositiveInfinity,
        IsNegativeInfinity,
        Log,
    ]
};

const BINARY: [Binary; 17] = {
    use Binary::*;
    [
        Add,
        Subtract,
        Multiply,
        Divide,
        DivideUp,
        DivideDown,
        Remainder,
        Maximum,
        Minimum,
        Power,
        And,
        Or,
        Xor,
        ShiftLeft,
        ShiftRightArithmetic,
        ShiftRightLogical,
        MultiplyHigh,
    ]
};

fn elems() -> Vec<Elem> {
    let ints = iproduct!([Sign::Signless, Sign::Unsigned], [2, 8, 32, 64]).map(|(sign, bits)| Elem::Int(sign, bits));
    ints.chain([Elem::Bool]).chain(FloatKind::ALL.map(Elem::Float)).collect()
}

/// Each step applies a function to some earlier terms. The ones that the laws know of come most often.
fn grow(terms: &mut Terms, elem: Elem, steps: &[[usize; 4]]) -> Vec<Term> {
    use {Binary::*, Unary::*};
    let constants =
        [0.0, -0.0, 1.0, -1.0, 2.0, f64::NEG_INFINITY].map(|value| terms.number(elem, Scalar::Float(value)));
    let mut pool = [terms.variable(elem), terms.variable(elem)].repeat(3).into_iter().chain(constants).collect_vec();
    let common = [Add, Add, Add, Subtract, Subtract, Multiply, Multiply, Divide, Maximum, Minimum, Power, And, Or];
    for &[kind, a, b, c] in steps {
        let [a, b, c] = [a, b, c].map(|at| pool[pool.len() - 1 - at % if at % 3 == 0 { pool.len() } else { 3 }]);
        let other = if elem.is_float() {
            [Elem::F32, Elem::Float(FloatKind::F16), Elem::I32]
        } else {
            [Elem::I32, Elem::Int(ir::Sign::Unsigned, 4), Elem::Bool]
        }[kind / 32];
        let function = match kind % 32 {
            at @ 0..13 => Function::Binary(common[at]),
            at @ 13..21 => Function::Unary([Negate, Negate, Negate, Abs, Exp, Sqrt, Cos, Cosh][at - 13]),
            21 | 22 => {
                let choice = terms.compare([Direction::LT, Direction::NE][kind % 2], a, b);
                pool.push(terms.apply(Function::Select, &[choice, b, c]));
                continue;
            }
            23 | 25 | 26 => {
                let [a, b] = [a, b].map(|it| terms.convert(it, other));
                let converted = if kind % 2 == 0 { terms.binary(Add, a, b) } else { a };
                pool.push(terms.convert(converted, elem));
                continue;
            }
            24 => {
                let (list, index) = (terms.list(&[a, b, c]), terms.convert(pool[0], Elem::I32));
                pool.push(terms.pick(list, index));
                continue;
            }
            _ => Function::Binary(Add),
        };
        let operands = &[a, b][..if let Function::Unary(_) = function { 1 } else { 2 }];
        pool.extend(function.result(operands.iter().map(|_| elem)).map(|_| terms.apply(function, operands)));
    }
    pool
}

/// Without any law.
fn differs(terms: &mut Terms, a: Term, b: Term) -> Formula {
    let same = terms.same(a, b);
    let differs = terms.not(same);
    Formula::of(terms, &[differs])
}

fn steps() -> impl Strategy<Value = Vec<[usize; 4]>> {
    prop::collection::vec(prop::array::uniform4(0..96usize), 1..8)
}

fn without_solver() -> Decider {
    Decider::new(Vec::new(), Duration::ZERO)
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 4000, rng_seed: prop::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn a_normal_form_has_the_same_bits(elem in prop::sample::select([elems(), vec![Elem::F32; 20]].concat()), steps in steps()) {
        let terms = &mut Terms::default();
        let term = grow(terms, elem, &steps).pop().unwrap();
        let normal = Normalizer::new(terms, Dots::Expanded).normal(term, Zeros::Signed);
        prop_assert_eq!(differs(terms, term, normal).try_samples(), None);
    }

    #[test]
    fn a_decision_agrees_with_trying_every_input(is_float: bool, steps in steps()) {
        let terms = &mut Terms::default();
        let pool = grow(terms, if is_float { Elem::Float(FloatKind::F4E2M1FN) } else { Elem::Int(Sign::Signless, 4) }, &steps);
        let (a, b) = (pool[pool.len() - 1], pool[pool.len() - 2]);
        let answer = without_solver().decide(terms, &[Goal { pairs: vec![(a, b)], ..Goal::default() }], Numerics::Exact);
        prop_assert_eq!(matches!(answer, Answer::Holds(_)), differs(terms, a, b).exhaust().is_none());
    }
}

#[test]
fn the_reals_know_algebra_and_no_more() {
    use Binary::*;
    let terms = &mut Terms::default();
    terms.keeps_reals = true;
    let [x, y] = [(); 2].map(|()| terms.variable(Elem::F64));
    let mut holds = |build: &dyn Fn(&mut Terms) -> (Term, Term)| {
        let pairs = vec![build(terms)];
        matches!(
            without_solver().decide(terms, &[Goal { pairs, ..Goal::default() }], Numerics::Rounding),
            Answer::Holds(_)
        )
    };
    let times = |terms: &mut Terms, term, factor| {
        let factor = terms.number(Elem::F64, Scalar::Float(factor));
        terms.binary(Multiply, term, factor)
    };
    let tripled = |it: &mut Terms, term| {
        let doubled = it.binary(Add, term, term);
        it.binary(Add, doubled, term)
    };
    assert!(holds(&|it| (times(it, x, 3.0), tripled(it, x))));
    assert!(!holds(&|it| (times(it, x, 3.0f64.next_up()), tripled(it, x))));
    assert!(!holds(&|it| (times(it, x, 3.0), tripled(it, y))));
    assert!((1..200).all(|exponent| !holds(&|it| (times(it, x, 2f64.powi(exponent)), x))));
    assert!(!holds(&|it| {
        let narrow = it.convert(x, Elem::F32);
        (x, it.convert(narrow, Elem::F64))
    }));
}

fn edges(elem: Elem) -> Vec<Scalar> {
    match elem {
        Elem::Float(kind) => {
            let sizes = [
                0.0,
                kind.decode(1),
                kind.least_normal(),
                0.5,
                1.0,
                1.5,
                2.5,
                3.0,
                127.5,
                2f64.powi(63),
                kind.max(),
                f64::INFINITY,
            ];
            sizes.into_iter().flat_map(|size| [size, -size]).chain([f64::NAN]).map(Scalar::Float).collect()
        }
        _ => {
            let (least, most) = elem.int_range().into_inner();
            [0, 1, -1, 2, 7, -7, elem.bits().into(), least as i64, most as i64, (1 << 60) + (1 << 36) + 1]
                .map(Scalar::Int)
                .into()
        }
    }
}

/// What is encoded must be what the kernel gives, and what is only said of a function must be true of that.
#[test]
#[ignore = "needs an SMT solver"]
fn the_encoding_agrees_with_the_kernels_on_edge_values() {
    let solver = Solver::NAMES.into_iter().find_map(Solver::on_path).expect("a solver is on the PATH");
    let orders = [Order::Partial, Order::Total, Order::Weak];
    let compares = iproduct!([Direction::LT, Direction::GE, Direction::NE], orders)
        .map(|(it, order)| (Function::Compare(it, order), 2));
    let unary = UNARY
        .map(Function::Unary)
        .into_iter()
        .chain(elems().into_iter().flat_map(|to| [Function::Convert(to), Function::Bitcast(to)]));
    let functions = unary
        .map(|it| (it, 1))
        .chain(BINARY.map(|op| (Function::Binary(op), 2)))
        .chain(compares)
        .chain([(Function::Fma, 3)]);
    let (functions, mut rng) = (functions.collect_vec(), interp::Rng::new(0));
    for elem in elems() {
        let (terms, mut agreements) = (&mut Terms::default(), [Vec::new(), Vec::new(), Vec::new()]);
        let pool = edges(elem).into_iter().map(|value| terms.number(elem, value)).unique().collect_vec();
        for &(function, arity) in functions.iter().filter(|(it, arity)| it.result(vec![elem; *arity]).is_some()) {
            let is_table =
                function.result(vec![elem; arity]).is_some_and(|result| result.is_float() && result.bits() <= 8);
            // A table is long, and conversions from all types use the same one.
            let rows = match function {
                Function::Convert(_) if is_table => {
                    if elem.bits() == 64 {
                        8
                    } else {
                        0
                    }
                }
                _ => {
                    if is_table {
                        2
                    } else {
                        24
                    }
                }
            };
            for _ in 0..rows {
                let operands = (0..arity).map(|_| pool[rng.bits() as usize % pool.len()]).collect_vec();
                let is_nan = |it: &Term| matches!(terms.as_constant(*it), Some(Scalar::Float(value)) if value.is_nan());
                let is_undefined = matches!(function, Function::Bitcast(_) | Function::Compare(_, Order::Total))
                    && operands.iter().any(is_nan);
                let is_rewritten = matches!(function, Function::Bitcast(to) if to.bits() != elem.bits())
                    || elem == Elem::Bool && function == Function::Binary(Binary::Add);
                if is_undefined || is_rewritten {
                    continue;
                }
                let (encoded, computed) = (terms.plain(function, &operands), terms.apply(function, &operands));
                let (formula, agrees) = (Formula::of(terms, &[encoded]), terms.same(encoded, computed));
                let [is_unknown, is_hidden] =
                    [Arithmetic::All, Arithmetic::None].map(|it| script(&formula, it).uninterpreted.is_some());
                agreements[usize::from(is_unknown)].push(agrees);
                agreements[2].extend((is_hidden && !is_unknown).then_some(agrees));
            }
        }
        let [encoded, uninterpreted, hidden] = agreements.map(|each| terms.all(each));
        let questions =
            [(terms.not(encoded), Arithmetic::All), (uninterpreted, Arithmetic::All), (hidden, Arithmetic::None)];
        let [wrong, others @ ..] = questions.map(|(root, arithmetic)| {
            solver.ask(&script(&Formula::of(terms, &[root]), arithmetic).text, Tactic::Bits, Duration::from_secs(60))
        });
        assert!(matches!(wrong, Some(Reply::Unsatisfiable)), "{elem}: {wrong:?}");
        assert!(others.iter().all(|reply| matches!(reply, Some(Reply::Satisfiable(_)))), "{elem}: {others:?}");
    }
}
