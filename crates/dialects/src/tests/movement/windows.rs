//! `gather` and `scatter` against their definitions, followed one element at a time.

use interp::Rng;
use ir::tensor::{Tensor, View, for_each_index};
use ir::{Attr, element_count};
use itertools::Itertools;

use super::{Case, defined, ints, numbered, op, run_program, vector};

const CASES: usize = 400;
const GATHER: [&str; 5] =
    ["offset_dims", "collapsed_slice_dims", "operand_batching_dims", "start_indices_batching_dims", "start_index_map"];

struct Dice(Rng);

impl Dice {
    fn new() -> Dice {
        Dice(Rng::new(0))
    }

    fn below(&mut self, limit: usize) -> i64 {
        (self.0.bits() % limit as u64) as i64
    }

    fn shuffled<T>(&mut self, items: impl IntoIterator<Item = T>) -> Vec<T> {
        items.into_iter().sorted_by_cached_key(|_| self.0.bits()).collect()
    }
}

/// Random dimension numbers, under the names that `gather` has for them, and tensors to fit.
#[derive(Debug)]
struct Problem {
    operand: Vec<i64>,
    slice: Vec<i64>,
    indices: Tensor,
    stack: Vec<i64>,
    offset_dims: Vec<i64>,
    collapsed: Vec<i64>,
    operand_batching: Vec<i64>,
    indices_batching: Vec<i64>,
    start_index_map: Vec<i64>,
    vector_dim: i64,
}

impl Problem {
    fn new(dice: &mut Dice) -> Problem {
        let operand = (0..dice.below(5)).map(|_| 1 + dice.below(4)).collect_vec();
        let roles = operand.iter().map(|_| dice.below(4)).collect_vec();
        let having = |role| roles.iter().positions(|&each| each == role).map(|axis| axis as i64).collect_vec();
        let (collapsed, operand_batching) = (having(0), having(1));
        let spanned = (0..operand.len()).filter(|&axis| roles[axis] > 1).collect_vec();
        let mut slice = vec![1; operand.len()];
        spanned.iter().for_each(|&axis| slice[axis] = 1 + dice.below(operand[axis] as usize));
        let mut start_index_map = dice.shuffled((0..operand.len() as i64).filter(|&axis| roles[axis as usize] != 1));
        start_index_map.truncate(1 + dice.below(3) as usize);

        let free = (0..dice.below(3)).map(|_| (None, dice.below(4))).collect_vec();
        let batch =
            dice.shuffled(operand_batching.iter().map(|&axis| (Some(axis), operand[axis as usize])).chain(free));
        let vector_dim = dice.below(batch.len() + 1);
        let place = |axis| batch.iter().position(|&(tied, _)| tied == Some(axis)).unwrap() as i64;
        let indices_batching = operand_batching.iter().map(|&axis| place(axis) + i64::from(place(axis) >= vector_dim));
        let indices_batching = indices_batching.collect();

        let mut stack = batch.iter().map(|&(_, size)| size).collect_vec();
        let mut shape = stack.clone();
        if start_index_map.len() != 1 || vector_dim < batch.len() as i64 || dice.below(2) == 0 {
            shape.insert(vector_dim as usize, start_index_map.len() as i64);
        }
        let indices = ints(&shape, (0..element_count(&shape).unwrap()).map(|_| dice.below(5) - 1));
        let offset_dims = dice.shuffled(0..(batch.len() + spanned.len()) as i64);
        let offset_dims = offset_dims.into_iter().take(spanned.len()).sorted().collect_vec();
        offset_dims.iter().zip(&spanned).for_each(|(&at, &axis)| stack.insert(at as usize, slice[axis]));
        Problem {
            operand,
            slice,
            indices,
            stack,
            offset_dims,
            collapsed,
            operand_batching,
            indices_batching,
            start_index_map,
            vector_dim,
        }
    }

    fn gather(&self) -> Case {
        let lists =
            [&self.offset_dims, &self.collapsed, &self.operand_batching, &self.indices_batching, &self.start_index_map];
        let case = op("gather").int("index_vector_dim", self.vector_dim).list("slice_sizes", &self.slice);
        GATHER.into_iter().zip(lists).fold(case, |case, (field, list)| case.list(field, list))
    }

    /// A scatter whose body gives `update - total`, so that the order of updates shows.
    fn scatter(&self) -> String {
        let Problem { offset_dims, collapsed, operand_batching, indices_batching, start_index_map, vector_dim, .. } =
            self;
        let (input, indices, updates) = (numbered(&self.operand).ty(), self.indices.ty(), numbered(&self.stack).ty());
        format!(
            r#"func.func @main(%x: {input}, %i: {indices}, %u: {updates}) -> {input} {{
                 %0 = "stablehlo.scatter"(%x, %i, %u) ({{
                 ^bb0(%total: tensor<i64>, %update: tensor<i64>):
                   %1 = stablehlo.subtract %update, %total : tensor<i64>
                   stablehlo.return %1 : tensor<i64>
                 }}) {{scatter_dimension_numbers = #stablehlo.scatter<
                   update_window_dims = {offset_dims:?}, inserted_window_dims = {collapsed:?},
                   input_batching_dims = {operand_batching:?}, scatter_indices_batching_dims = {indices_batching:?},
                   scatter_dims_to_operand_dims = {start_index_map:?}, index_vector_dim = {vector_dim}>
                 }} : ({input}, {indices}, {updates}) -> {input}
                 return %0 : {input}
               }}"#
        )
    }

    /// The index in the operand for an index in the stack. `adjust` may change the start on each axis.
    fn operand_index(&self, index: &[i64], adjust: impl Fn(usize, i64) -> i64) -> Vec<i64> {
        let on_axes = |in_window| {
            (0..).zip(index).filter(move |(axis, _)| self.offset_dims.contains(axis) == in_window).map(|(_, &at)| at)
        };
        let mut in_indices = on_axes(false).collect_vec();
        in_indices.insert(self.vector_dim as usize, 0);
        let mut offsets = on_axes(true);
        let on_axis = |axis: i64| {
            let start = self.start_index_map.iter().position(|&each| each == axis).map_or(0, |entry| {
                in_indices[self.vector_dim as usize] = entry as i64;
                adjust(axis as usize, self.indices.ints().unwrap()[self.indices.view().position(&in_indices)])
            });
            match self.operand_batching.iter().position(|&each| each == axis) {
                Some(pair) => in_indices[self.indices_batching[pair] as usize],
                None if self.collapsed.contains(&axis) => start,
                None => start + offsets.next().unwrap(),
            }
        };
        (0..self.operand.len() as i64).map(on_axis).collect()
    }
}

#[test]
fn gather_follows_its_definition() {
    let mut dice = Dice::new();
    for problem in (0..CASES).map(|_| Problem::new(&mut dice)) {
        let mut expected = Vec::new();
        for_each_index(&problem.stack, |index| {
            let clamp = |axis: usize, start: i64| start.clamp(0, problem.operand[axis] - problem.slice[axis]);
            expected.push(View::of(&problem.operand).position(&problem.operand_index(index, clamp)) as i64);
        });
        let gather = problem.gather();
        let outcome = gather.run(&[numbered(&problem.operand), problem.indices.clone()]);
        assert_eq!(outcome, defined(&problem.stack, &expected), "{problem:?}");
    }
}

#[test]
fn scatter_follows_its_definition() {
    let mut dice = Dice::new();
    for problem in (0..CASES).map(|_| Problem::new(&mut dice)) {
        let (input, updates) = (numbered(&problem.operand), numbered(&problem.stack));
        let mut expected = input.ints().unwrap().to_vec();
        for_each_index(&problem.stack, |index| {
            let target = problem.operand_index(index, |_, start| start);
            if target.iter().zip(input.shape()).all(|(at, &size)| (0..size).contains(at)) {
                let total = &mut expected[input.view().position(&target)];
                *total = updates.view().position(index) as i64 - *total;
            }
        });
        let outcome = run_program(&problem.scatter(), &[input, problem.indices.clone(), updates]);
        assert_eq!(outcome.values, expected, "{problem:?}");
    }
}

#[test]
fn gather_is_open_on_a_false_promise_or_an_empty_operand() {
    let gather = op("gather").list("collapsed_slice_dims", &[0]).list("start_index_map", &[0]);
    let gather = gather.int("index_vector_dim", 1).with("indices_are_sorted", Attr::Bool(true));
    let is_open = |size: i64, indices| {
        gather.list("slice_sizes", &[size.min(1)]).run(&[numbered(&[size]), vector(indices)]).unwrap().unspecified
    };
    assert!(!is_open(3, &[0, 0, 2]) && is_open(3, &[1, 0]) && is_open(0, &[0]));
}

#[test]
fn damaged_dimension_numbers_are_refused_or_still_safe() {
    let (mut dice, mut refused) = (Dice::new(), 0);
    for _ in 0..CASES {
        let problem = Problem::new(&mut dice);
        let gather = problem.gather();
        let list = (0..dice.below(3)).map(|_| dice.below(5) - 1).collect_vec();
        let gather = gather.list(GATHER[dice.below(GATHER.len()) as usize], &list);
        let operands = [numbered(&problem.operand), problem.indices];
        match gather.infer(&[operands[0].ty(), operands[1].ty()]) {
            Ok(result) => assert_eq!(gather.run(&operands).unwrap().shape, result.shape().unwrap()),
            Err(_) => refused += 1,
        }
    }
    assert!(refused > CASES / 2);
}
