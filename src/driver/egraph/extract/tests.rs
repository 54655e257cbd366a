use itertools::Itertools;
use proptest::prelude::Rng as _;
use proptest::test_runner::{RngAlgorithm, TestRng};

use super::extract;
use crate::driver::egraph::cost::{Fusion, Picoseconds, Price};
use crate::driver::egraph::extraction::{Choice, Problem};

fn draw(rng: &mut TestRng, range: std::ops::Range<usize>) -> usize {
    range.start + rng.next_u32() as usize % range.len()
}

fn choice(work: Picoseconds, children: &[usize]) -> Choice {
    Choice { node: 0, children: children.to_vec(), price: Price { work, store: 0, fusion: Fusion::Kernel } }
}

/// Choices after the first may use any class, so most of these graphs have cycles.
fn random_problem(rng: &mut TestRng) -> Problem {
    let count = draw(rng, 4..10);
    let mut random_choice = |reach: usize| {
        let children = (0..draw(rng, 1..3).min(reach)).map(|_| draw(rng, 0..reach)).unique().collect();
        let fusion = [Fusion::Kernel, Fusion::Loop, Fusion::Repeated, Fusion::View][draw(rng, 0..4)];
        let store = if matches!(fusion, Fusion::Loop | Fusion::Repeated) { draw(rng, 0..30) as Picoseconds } else { 0 };
        Choice { node: 0, children, price: Price { work: draw(rng, 1..100) as Picoseconds, store, fusion } }
    };
    let mut classes: Vec<Vec<Choice>> =
        (0..count).map(|class| [class, class, count].map(&mut random_choice).into()).collect();
    for choices in &mut classes {
        choices.swap(1, draw(rng, 1..3));
        choices.truncate(draw(rng, 1..4));
    }
    Problem { classes, roots: vec![count - 1, draw(rng, count / 2..count)] }
}

/// The cost of these choices, worked out from nothing. A cycle has none.
fn cost(problem: &Problem, positions: &[usize]) -> Option<Picoseconds> {
    let chosen = |class: usize| &problem.classes[class][positions[class]];
    let (mut live, mut users) = (problem.roots.iter().copied().unique().collect_vec(), vec![0; positions.len()]);
    let mut next = 0;
    while let Some(&class) = live.get(next) {
        for &child in &chosen(class).children {
            users[child] += 1;
            live.extend((!live.contains(&child)).then_some(child));
        }
        next += 1;
    }
    let (mut waiting, mut total) = (users.clone(), 0);
    let mut is_read: Vec<bool> = (0..positions.len()).map(|class| problem.roots.contains(&class)).collect();
    while !live.is_empty() {
        let class = live.swap_remove(live.iter().position(|&class| waiting[class] == 0)?);
        let Price { work, store, fusion } = chosen(class).price;
        let is_stored = is_read[class] || users[class] > 1 && fusion != Fusion::Repeated;
        total += work + if is_stored { store } else { 0 };
        for &child in &chosen(class).children {
            waiting[child] -= 1;
            is_read[child] |= fusion == Fusion::Kernel || fusion == Fusion::View && is_stored;
        }
    }
    Some(total)
}

#[test]
fn is_optimal_on_nearly_all_small_graphs() {
    const CASES: usize = 1000;
    let rng = &mut TestRng::from_seed(RngAlgorithm::ChaCha, &[7; 32]);
    let (mut optimal, mut improvable) = (0, 0);
    for _ in 0..CASES {
        let problem = random_problem(rng);
        let extraction = extract(&problem);
        let positions = (0..problem.classes.len()).map(|class| extraction.position(class)).collect_vec();
        assert_eq!(cost(&problem, &positions), Some(extraction.total()), "{problem:?}");
        let all = problem.classes.iter().map(|choices| 0..choices.len()).multi_cartesian_product();
        let costs = all.filter_map(|positions| cost(&problem, &positions)).collect_vec();
        let (input, least) = (costs[0], costs.iter().copied().min().unwrap());
        assert!(extraction.total() <= input);
        improvable += usize::from(least < input);
        optimal += usize::from(least < input && extraction.total() == least);
    }
    println!("optimal on {optimal} of the {improvable} graphs whose input is not");
    assert!(improvable > CASES / 2 && optimal * 100 >= improvable * 95, "{optimal} of {improvable}");
}

#[test]
fn pays_once_for_each_step_of_a_long_residual_chain() {
    const STEPS: usize = 20_000;
    let mut classes = vec![vec![choice(0, &[])]];
    for input in (0..2 * STEPS).step_by(2) {
        classes.push(vec![choice(100, &[input]), choice(1, &[input])]);
        classes.push(vec![choice(1, &[input, input + 1])]);
    }
    assert_eq!(extract(&Problem { classes, roots: vec![2 * STEPS] }).total(), 2 * STEPS as Picoseconds);
}

#[test]
fn takes_a_shared_op_that_no_user_could_pay_for_alone() {
    let user = || vec![choice(10, &[0]), choice(1, &[4])];
    let classes = vec![vec![choice(0, &[])], user(), user(), user(), vec![choice(25, &[0])]];
    assert_eq!(extract(&Problem { classes, roots: vec![1, 2, 3] }).total(), 28);
}
