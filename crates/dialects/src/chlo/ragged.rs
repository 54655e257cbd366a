//! `chlo.ragged_dot`: a dot in which one axis of `lhs` is cut into groups of different sizes.

use draw::Drawn;
use ir::ops::constraints::{Class, check_axes, check_axis, compatible_size, compatible_sizes};
use ir::ops::{Call, Cost, EvalError, Field, FieldKind, Invalid, OpDef, Site, StructField, ensure};
use ir::tensor::{Tensor, View};
use ir::{MemberKind, Shape, StructDef, Type, Types};
use itertools::Itertools;
use smallvec::smallvec;

use crate::stablehlo::linear::dot::{Axes, Dot};
use crate::stablehlo::linear::product;

pub(super) static DIMENSIONS: StructDef = StructDef::sparse(
    "chlo.ragged_dot",
    &[
        ("lhs_batching_dimensions", MemberKind::Ints),
        ("rhs_batching_dimensions", MemberKind::Ints),
        ("lhs_contracting_dimensions", MemberKind::Ints),
        ("rhs_contracting_dimensions", MemberKind::Ints),
        ("lhs_ragged_dimensions", MemberKind::Ints),
        ("rhs_group_dimensions", MemberKind::Ints),
    ],
);

static NUMBERS: StructField = StructField { attribute: "ragged_dot_dimension_numbers", def: &DIMENSIONS };

pub(super) fn ops() -> Vec<OpDef> {
    let axes = |member| Field::member(&NUMBERS, member, FieldKind::Ints);
    vec![
        OpDef::new("chlo.ragged_dot", &["lhs", "rhs", "group_sizes"], infer)
            .fields(Dot::fields(&NUMBERS))
            .fields([axes("lhs_ragged_dimensions"), axes("rhs_group_dimensions")])
            .fields([product::chlo_precision_config(), product::elem()])
            .eval(evaluate)
            .rounding(Cost::Serial)
            .drawn(draw::guess),
    ]
}

/// The role of the ragged axis.
#[derive(Clone, Copy)]
enum Mode {
    /// Groups change nothing.
    Batching,
    /// Each group is summed apart, along a new first axis of the result.
    Contracting,
    /// Each group of rows meets its own slice along this axis of `rhs`.
    Free { rhs_group: usize },
}

struct Ragged {
    /// Its `rhs` lacks the group axis.
    dot: Dot,
    mode: Mode,
    /// The axes of `lhs` for which there may be sizes of their own, and then the ragged one.
    lhs_axes: Shape,
    shape: Shape,
}

impl Ragged {
    fn new(site: &Site<'_>, lhs: &[i64], rhs: &[i64], sizes: &[i64]) -> Result<Ragged, Invalid> {
        let (mut dot, group_axes) = (Dot::of(site), site.ints("rhs_group"));
        dot.check(lhs, rhs)?;
        let &[ragged] = &*site.ints("lhs_ragged") else { return Err(Invalid("needs one axis in `lhs_ragged`".into())) };
        check_axis(ragged, lhs.len(), "lhs_ragged")?;
        check_axes(&[&dot.rhs.named(), &*group_axes].concat(), rhs.len(), "rhs_group")?;
        let mode = match (&*group_axes, dot.lhs.named().contains(&ragged)) {
            ([], true) if dot.lhs.batching.contains(&ragged) => Mode::Batching,
            ([], true) => Mode::Contracting,
            (&[axis], false) => Mode::Free { rhs_group: axis as usize },
            _ => return Err(Invalid("needs one axis in `rhs_group` if the ragged axis is free, or else none".into())),
        };

        let mut lhs_axes: Shape = match mode {
            Mode::Free { .. } => dot.lhs.batching.iter().copied().chain(dot.lhs.free(lhs.len())).collect(),
            _ => dot.lhs.named(),
        };
        lhs_axes = lhs_axes.into_iter().take_while(|&axis| axis != ragged).collect();
        let outer: Shape = lhs_axes.iter().map(|&axis| lhs[axis as usize]).collect();
        lhs_axes.push(ragged);
        let (&groups, stated) = sizes.split_last().ok_or_else(|| Invalid("has a scalar as `group_sizes`".into()))?;
        ensure!(
            stated.is_empty() || compatible_sizes(stated, &outer),
            "needs `group_sizes` to be a vector, or to start with the sizes {outer:?}"
        );

        let mut rhs = Shape::from(rhs);
        if let Mode::Free { rhs_group } = mode {
            let slices = rhs.remove(rhs_group);
            ensure!(compatible_size(slices, groups), "has {groups} group sizes, but {slices} groups in `rhs`");
            let closed = |axes: &[i64]| axes.iter().map(|&axis| axis - i64::from(axis > rhs_group as i64)).collect();
            dot.rhs = Axes { batching: closed(&dot.rhs.batching), contracting: closed(&dot.rhs.contracting) };
        }
        let mut shape = dot.shape(lhs, &rhs);
        if let Mode::Contracting = mode {
            shape.insert(0, groups);
        }
        Ok(Ragged { dot, mode, lhs_axes, shape })
    }
}

fn infer(site: &Site<'_>) -> Result<Types, Invalid> {
    let (lhs, rhs) = (Class::TENSOR.check(site.operands[0], "lhs")?, Class::ANY.check(site.operands[1], "rhs")?);
    let sizes = (Class::INT | Class::INDEX).check(site.operands[2], "group_sizes")?;
    product::precisions(site)?;
    Ok(smallvec![Type::tensor(&Ragged::new(site, lhs, rhs, sizes)?.shape, site.result_elem()?)])
}

/// Which group each index of the ragged axis is in.
struct Membership<'a> {
    sizes: &'a [i64],
    groups: usize,
    /// Of the axes that have sizes of their own, and then the ragged one.
    shape: Shape,
}

impl Membership<'_> {
    /// Copies the elements of one group, given where the axes of `self.shape` lie in both tensors.
    fn copy(&self, group: usize, axes: &[i64], from: &Tensor, mut to: Tensor) -> Tensor {
        let length = self.shape.last().map_or(1, |&length| length as usize);
        let members: Vec<_> = (self.sizes.chunks_exact(self.groups))
            .map(|sizes| {
                let start = sizes[..group].iter().fold(0i64, |start, &size| start.saturating_add(size));
                start..start.saturating_add(sizes[group])
            })
            .collect();
        let places = View::of(&self.shape).broadcast(from.shape(), axes).positions();
        let is_member = |&place: &usize| members[place / length % members.len()].contains(&((place % length) as i64));
        let positions = places.iter().positions(is_member).collect_vec();
        to.put(positions.iter().copied(), &from.take(&[positions.len() as i64], positions.iter().copied()));
        to
    }
}

/// What lies past the last group adds nothing, so such rows of the result are zero.
fn evaluate(call: &Call<'_>) -> Result<Tensor, EvalError> {
    let (lhs, rhs, sizes) = (call.tensor(0)?, call.tensor(1)?, call.tensor(2)?);
    let Ragged { dot, mode, lhs_axes, shape } = Ragged::new(call, lhs.shape(), rhs.shape(), sizes.shape())?;
    let membership = Membership {
        sizes: sizes.ints().unwrap_or_default(),
        groups: sizes.shape()[sizes.rank() - 1] as usize,
        shape: lhs_axes.iter().map(|&axis| lhs.shape()[axis as usize]).collect(),
    };
    ensure!(membership.sizes.iter().all(|&size| size >= 0), "has a negative group size");
    // What lies past the last group is left to the backend.
    let covers = |sizes: &[i64]| {
        sizes.iter().try_fold(0i64, |sum, &size| sum.checked_add(size)) == membership.shape.last().copied()
    };
    call.no_fold_if(|| !membership.sizes.chunks(membership.groups.max(1)).all(covers))?;
    let is_empty = call.reserve(&shape)? == 0 || lhs.len() == 0;
    let mut result = product::zero(call)?.splat(&shape);
    match mode {
        _ if is_empty => {}
        Mode::Batching => result = dot.evaluate(call, lhs, rhs)?,
        Mode::Contracting => {
            let rhs_axes = &dot.rhs.named()[..lhs_axes.len()];
            for group in 0..membership.groups {
                let lhs = membership.copy(group, &lhs_axes, lhs, lhs.blank(lhs.shape()));
                let rhs = membership.copy(group, rhs_axes, rhs, rhs.blank(rhs.shape()));
                let part = dot.evaluate(call, &lhs, &rhs)?;
                result.put(group * part.len()..(group + 1) * part.len(), &part);
            }
        }
        Mode::Free { rhs_group } => {
            let result_axes: Shape = (0..lhs_axes.len() as i64).collect();
            let others: Shape = (0..rhs.rank() as i64).filter(|&axis| axis != rhs_group as i64).collect();
            for group in 0..membership.groups {
                let slice = rhs.read(&rhs.view().narrow(rhs_group, group as i64, 1, 1).select(&others));
                result = membership.copy(group, &result_axes, &dot.evaluate(call, lhs, &slice)?, result);
            }
        }
    }
    Ok(result)
}
