//! Holds arithmetic on terms to arithmetic on numbers.

use std::io::ErrorKind;
use std::path::Path;
use std::rc::Rc;

use interp::{Numerics, Rng};
use ir::tensor::{Scalar, Tensor};
use ir::{Elem, FloatKind, Module, Sign};
use itertools::Itertools;
use symbolic::Session;

use super::{Forks, Kind, Tracer};
use crate::lang::Loader;
use crate::rewrite::{Frames, Rewriter, Stop, Val, link};

const EXPRESSIONS: &str = "a + b; a - b; a * b; a / b; a % b; -a; a < b; a <= b; a > b; a >= b; a == b; a.min(b); a.max(b); \
    a.abs(); a.sqrt(); a.int(); a.float(); a.to(f16); a.to(i8); a.to(ui64); a.to(f8E4M3FN); a.is_finite(); a.is_nan(); \
    a.is_power_of_two(); a < 0.1; a == 1; [a, b].contains(2); match a { 1 => 1, -0.0 => 2, _ => 3 }";

fn numbers() -> Vec<Val> {
    let whole = [0, 1, -1, 2, 64, 127, 255, i64::MAX, i64::MIN];
    let reals = [0.0, -0.0, 1.0, 0.1, -2.0, 127.5, 1e-40, 5e-324, 7e4, 2f64.powi(63), f64::INFINITY, f64::NAN];
    let ints = [
        Elem::Bool,
        Elem::Int(Sign::Signless, 8),
        Elem::Int(Sign::Unsigned, 8),
        Elem::I64,
        Elem::Int(Sign::Unsigned, 64),
    ];
    let floats =
        [FloatKind::F16, FloatKind::F32, FloatKind::F64, FloatKind::F8E4M3FNUZ, FloatKind::F4E2M1FN].map(Elem::Float);
    let typed = |(elem, scalar)| Val::Scalar(elem, Tensor::scalar(elem, scalar).get(0));
    let scalars = ints.into_iter().cartesian_product(whole.map(Scalar::Int));
    let scalars = scalars
        .chain(floats.into_iter().chain([Elem::Complex(FloatKind::F32)]).cartesian_product(reals.map(Scalar::Float)));
    scalars.map(typed).chain(whole.map(Val::Int)).chain(reals.map(Val::Float)).collect()
}

#[test]
fn some_fork_gives_what_the_numbers_do() {
    let functions = EXPRESSIONS
        .split("; ")
        .zip(0..)
        .map(|(body, n)| format!("pub fn case{n}(a: any, b: any) -> any {{ {body} }}\n"));
    let mut loader = Loader::new(&|_| Err(ErrorKind::NotFound.into()));
    loader.load_text(Path::new("all.rw"), functions.collect());
    let (library, errors) = loader.check(&[]);
    assert!(errors.is_empty(), "{}", errors[0].render(false));
    let (library, numbers, mut rng) = (link(library), numbers(), Rng::new(0));
    let (mut module, session) = (Module::new(&library.registry), Rc::new(Session::new(Numerics::Exact)));
    let mut rewriter = Rewriter::new(&library, &mut module);
    let lifter = Tracer::new(Rc::clone(&session), Forks::default());
    // Complex quotients and magnitudes stay terms even on constants, so their values are not compared.
    let spelled = |result: Result<Val, Stop>| match result {
        Ok(Val::Bool(holds)) => holds.to_string(),
        Ok(number) => format!("{:?}", lifter.lift(&number).map(|it| (it.kind, it.term))),
        Err(_) => "undefined".into(),
    };
    for (function, turn) in library.functions.iter().cartesian_product(0..1500) {
        let first = turn % numbers.len();
        let second =
            if turn % 2 == 0 { rng.bits() as usize } else { first + numbers.len() + rng.bits() as usize % 13 - 6 };
        let arguments = [first, second].map(|at| numbers[at % numbers.len()].clone());
        let mut evaluate = |arguments: [Val; 2], tracer: Option<Tracer>| {
            (rewriter.state.tracer, rewriter.state.steps) = (tracer.map(Box::new), 0);
            let result = rewriter.evaluator().in_frame(function.slots, arguments, |it| it.eval(&function.body));
            (spelled(result), rewriter.state.tracer.take())
        };
        let (expected, mut found, mut forks) = (evaluate(arguments.clone(), None).0, Vec::new(), Forks::default());
        let lifted = arguments.each_ref().map(|number| lifter.lift(number).unwrap());
        let traced = [0, 1].map(|at| if turn % 3 == at { arguments[at].clone() } else { Val::Traced(lifted[at]) });
        loop {
            let (result, tracer) = evaluate(traced.clone(), Some(Tracer::new(Rc::clone(&session), forks)));
            found.push(result);
            forks = tracer.unwrap().forks.into_inner();
            if !forks.advance() {
                break;
            }
        }
        let text = library.text(function.body.span);
        let stays_a_term = lifted.iter().any(|it| matches!(it.kind, Kind::Scalar(Elem::Complex(_))))
            && ["a / b", "a.abs()"].iter().any(|it| text.contains(it));
        let is_defined = |result: &String| result != "undefined";
        let is_met =
            found.iter().any(|it| if stays_a_term { is_defined(it) == is_defined(&expected) } else { *it == expected });
        assert!(is_met, "{text} on {arguments:?}: {expected}, but {found:?}");
    }
}
