//! Runs a nest of loops.

use ir::ops::{Call, Datum, EvalError, Invalid, Machine};
use ir::tensor::{Tensor, View, next_index};
use ir::{AffineExpr, AffineMap, Shape, element_count};
use itertools::Itertools;

use super::nest::Nest;
use crate::shared::control::data;

/// The most points that one run of the body takes, so that its values stay in the cache.
const MOST_LANES: usize = 4096;

/// Finds an operand's element for a point.
enum Access<'a> {
    /// Its position is a sum: a step for each loop, and last an offset.
    Strided(Vec<i64>),
    General(&'a AffineMap, View),
}

impl<'a> Access<'a> {
    fn new(map: &'a AffineMap, operand: &Tensor) -> Access<'a> {
        let view = operand.view();
        let rows: Option<Vec<Vec<i64>>> = map.results.iter().map(|result| result.row(map.dims)).collect();
        let Some(rows) = rows else { return Access::General(map, view) };
        // Inference has found each index in range, so what wraps here is multiplied by 0.
        let step = |dim: usize| {
            rows.iter()
                .zip(&view.strides)
                .fold(0i64, |sum, (row, &by): (&Vec<i64>, _)| sum.wrapping_add(row[dim].wrapping_mul(by)))
        };
        Access::Strided((0..=map.dims).map(step).collect())
    }

    fn position(&self, point: &[i64]) -> Option<usize> {
        match self {
            Access::Strided(steps) => {
                Some((steps[point.len()] + point.iter().zip(steps).map(|(at, by)| at * by).sum::<i64>()) as usize)
            }
            Access::General(map, view) => {
                let within =
                    |(result, &size): (&AffineExpr, &i64)| result.at(point).filter(|at| (0..size).contains(at));
                map.results
                    .iter()
                    .zip(&view.shape)
                    .map(within)
                    .collect::<Option<Shape>>()
                    .map(|index| view.position(&index))
            }
        }
    }
}

/// Each element of an output sees its points in the order of the loops. Points that differ in a loop which every output has
/// as an axis write different elements, so they run side by side.
pub fn structured(call: &Call<'_>, machine: &mut dyn Machine) -> Result<Vec<Datum>, EvalError> {
    let (nest, mut operands, first_output) = (Nest::of(call)?, call.tensors()?, call.group(0).len());
    let loops = nest.sizes(&operands.iter().map(|operand| operand.shape().into()).collect_vec())?;
    let is_free =
        |&dim: &usize| nest.maps[first_output..].iter().all(|map| map.results.contains(&AffineExpr::Dim(dim)));
    let (free, serial): (Vec<usize>, Vec<usize>) = (0..loops.len()).partition(is_free);
    let points = element_count(&loops).ok_or(EvalError::OutOfSteps)? as u64;
    if points == 0 {
        return Ok(data(operands.split_off(first_output)));
    }
    call.spend(points.saturating_mul(2 * operands.len() as u64))?;
    if races(&nest, first_output, &loops) {
        call.break_promise("calls a loop parallel, but writes one element in several of its turns");
    }
    let accesses = nest.maps.iter().zip(&operands).map(|(map, operand)| Access::new(map, operand)).collect_vec();
    let [free_sizes, serial_sizes] = [&free, &serial].map(|dims| dims.iter().map(|&dim| loops[dim]).collect::<Shape>());
    let place = |dims: &[usize], index: &[i64], point: &mut Shape| {
        dims.iter().zip(index).for_each(|(&dim, &at)| point[dim] = at)
    };
    let (origin, mut outer, mut has_more) = (Shape::from_elem(0, loops.len()), Shape::from_elem(0, free.len()), true);
    while has_more {
        let mut lanes: Vec<Shape> = Vec::new();
        while has_more && lanes.len() < MOST_LANES {
            place(&free, &outer, lanes.push_mut(origin.clone()));
            has_more = next_index(&mut outer, &free_sizes);
        }
        let mut inner = Shape::from_elem(0, serial.len());
        loop {
            lanes.iter_mut().for_each(|point| place(&serial, &inner, point));
            let positions =
                |access: &Access<'_>| lanes.iter().map(|point| access.position(point)).collect::<Option<Vec<_>>>();
            let positions: Option<Vec<_>> = accesses.iter().map(positions).collect();
            let positions = positions.ok_or_else(|| Invalid("reaches outside an operand".into()))?;
            let elements = operands.iter().zip(&positions).take(call.regions[0].arguments.len());
            let elements = elements.map(|(operand, at)| operand.take(&[at.len() as i64], at.iter().copied())).collect();
            let yielded = machine.run_points(0, (lanes.len(), &|lane| lanes[lane].clone()), elements)?;
            for ((output, at), elements) in operands.iter_mut().zip(positions).skip(first_output).zip(&yielded) {
                output.put(at, elements);
            }
            if !next_index(&mut inner, &serial_sizes) {
                break;
            }
        }
    }
    Ok(data(operands.split_off(first_output)))
}

/// Whether a parallel loop that turns more than once is missing from an output.
fn races(nest: &Nest, first_output: usize, loops: &[i64]) -> bool {
    let ignores =
        |map: &AffineMap, dim: usize| map.results.iter().all(|it| it.row(map.dims).is_some_and(|row| row[dim] == 0));
    let is_racing = |dim| nest.maps[first_output..].iter().any(|map| ignores(map, dim));
    (0..loops.len()).any(|dim| nest.is_parallel[dim] && loops[dim] > 1 && is_racing(dim))
}
