//! `scatter`, which combines windows of updates into its inputs at computed places.

use draw::Drawn;
use ir::ops::constraints::{Class, compatible_sizes, most_specific_shape};
use ir::ops::{
    Call, Cost, Datum, EvalError, Field, Invalid, Machine, OpDef, RegionDef, Site, StructField, Traits, ensure,
};
use ir::tensor::{Binary, Direction, Scalar, Tensor, View};
use ir::{Elem, Shape, Type, Types};
use itertools::{Itertools, izip};

use super::indexing::{Indexing, Names, UNSORTED};
use super::sizes::{self, Sizes};
use crate::stablehlo::control::{combine, reducer_arguments, reducer_elements, schedule};
use crate::stablehlo::{attributes, recipes};

static NAMES: Names = Names {
    of: StructField { attribute: "scatter_dimension_numbers", def: &attributes::SCATTER },
    window: "update_window_dims",
    dropped: "inserted_window_dims",
    operand_batching: "input_batching_dims",
    indices_batching: "scatter_indices_batching_dims",
    indexed: "scatter_dims_to_operand_dims",
};

pub(super) fn ops() -> Vec<OpDef> {
    vec![
        OpDef::new("stablehlo.scatter", &["..inputs", "scatter_indices", "..updates"], infer)
            .fields(NAMES.fields().chain([Field::flag("unique_indices")]))
            .region(
                RegionDef::new("update_computation", "stablehlo.return", |site| Ok(reducer_arguments(site.group(0))))
                    .promoting(),
            )
            .variadic_results()
            .eval_general(scatter)
            .symbolic()
            .rounding(Cost::Serial)
            .drawn(recipes::indexing::scatter),
    ]
}

/// Checks the three shapes against the dimension numbers, and gives those.
fn check_shapes(site: &Site<'_>, input: &[i64], indices: &[i64], updates: &[i64]) -> Result<Indexing, Invalid> {
    let indexing = Indexing::of(site, &NAMES, input, indices)?;
    let batch = sizes::pick(indices, &indexing.batch_axes(indices.len()));
    let rank = batch.len() + indexing.window.len();
    ensure!(updates.len() == rank, "needs updates of rank {rank}, but their shape is {}", Sizes(updates));
    let stacked = sizes::pick(updates, &indexing.stacking_axes(rank));
    ensure!(compatible_sizes(&batch, &stacked), "has {} index vectors, but {} windows", Sizes(&batch), Sizes(&stacked));
    let room = sizes::pick(input, &indexing.spanned_axes());
    sizes::check_box_fits(&room, &sizes::pick(updates, &indexing.window), "update_window_dims")?;
    Ok(indexing)
}

/// All that is known of the one shape that `types` must have.
fn common_shape(types: &[Type], what: &str) -> Result<&'static [i64], Invalid> {
    types.iter().try_for_each(|&ty| Class::TENSOR.check(ty, what).map(drop))?;
    Class::TENSOR.check(most_specific_shape(types)?, what)
}

fn infer(site: &Site<'_>) -> Result<Types, Invalid> {
    let (inputs, updates) = (site.group(0), site.group(2));
    let indices = (Class::INT | Class::INDEX).check(site.group(1)[0], "scatter_indices")?;
    check_shapes(site, common_shape(inputs, "inputs")?, indices, common_shape(updates, "updates")?)?;
    reducer_elements(&site.regions[0], updates)?;
    let elements = reducer_elements(&site.regions[0], inputs)?;
    Ok(inputs.iter().zip(elements).map(|(input, element)| input.with_element(element)).collect())
}

/// Where the updates go.
struct Placement {
    /// For each update in row-major order, its position in the inputs, or [`Placement::OUTSIDE`].
    targets: Vec<usize>,
    sorted: bool,
    /// Whether a window lies partly inside. The specification applies that part, while XLA skips it.
    straddles: bool,
}

impl Placement {
    const OUTSIDE: usize = usize::MAX;

    fn new(indexing: &Indexing, input: &View, indices: &Tensor, stack: &View) -> Result<Placement, Invalid> {
        let spanned = indexing.spanned_axes();
        let from = stack.select(&indexing.window);
        let to = input.select(&spanned).resized(&from.shape);
        let whole: Vec<(usize, usize)> = from.positions().into_iter().zip(to.positions()).collect();
        let mut window = Shape::from_elem(1, input.shape.len());
        spanned.iter().zip(&from.shape).for_each(|(&axis, &size)| window[axis as usize] = size);

        let (mut targets, mut straddles) = (vec![Placement::OUTSIDE; stack.len()], false);
        let sorted = indexing.for_each_window(indices, stack, |place, corner| {
            let axes = || izip!(corner, &window, &input.shape);
            if axes().all(|(&start, size, room)| (0..=room - size).contains(&start)) {
                let origin = input.position(corner);
                whole.iter().for_each(|&(from, to)| targets[place + from] = origin + to);
            } else if axes().all(|(&start, size, &room)| (1 - size..room).contains(&start)) {
                straddles = true;
                let inside: Shape = corner.iter().map(|&start| start.max(0)).collect();
                let skipped: Shape = corner.iter().map(|&start| -start.min(0)).collect();
                let kept: Shape = axes().map(|(&start, size, &room)| room.min(start + size) - start.max(0)).collect();
                let from = from.clone().window(&sizes::pick(&skipped, &spanned), &sizes::pick(&kept, &spanned));
                let to = input.clone().window(&inside, &kept).select(&spanned);
                izip!(from.positions(), to.positions()).for_each(|(from, to)| targets[place + from] = to);
            }
        })?;
        Ok(Placement { targets, sorted, straddles })
    }

    /// The position in the inputs and in the updates of each update that applies.
    fn pairs(&self) -> impl Iterator<Item = (usize, usize)> {
        self.targets.iter().copied().zip(0..).filter(|&(to, _)| to != Placement::OUTSIDE)
    }

    /// Whether two updates meet in inputs of `count` elements.
    fn collides(&self, count: usize) -> bool {
        let mut hit = vec![false; count];
        self.pairs().any(|(to, _)| std::mem::replace(&mut hit[to], true))
    }

    /// Says where another implementation may give another result.
    fn note_caveats(&self, call: &Call<'_>, machine: &dyn Machine, count: usize) {
        let collides = self.collides(count);
        if !self.sorted && call.flag("indices_are_sorted") {
            call.break_promise(UNSORTED);
        } else if collides && call.flag("unique_indices") {
            call.break_promise("has `unique_indices` on indices that repeat");
        } else if self.straddles || collides && !commutes(machine) {
            call.caveats.unspecified.set(true);
        }
        call.caveats.unordered.set(collides && machine.rounds(0));
    }
}

fn commutes(machine: &dyn Machine) -> bool {
    machine.sole_op(0).is_some_and(|def| def.has(Traits::COMMUTATIVE))
}

/// The operands at `range`, which must have one shape, in the element types of the results.
fn promoted(call: &Call<'_>, range: std::ops::Range<usize>) -> Result<Vec<Tensor>, EvalError> {
    let shape = call.tensor(range.start)?.shape();
    let promote = |(result, operand)| {
        let tensor = call.tensor(operand)?;
        ensure!(tensor.shape() == shape, "needs one shape, but has {shape:?} and {:?}", tensor.shape());
        Ok(tensor.convert(call.elem(result)?))
    };
    range.enumerate().map(promote).collect()
}

fn scatter(call: &Call<'_>, machine: &mut dyn Machine) -> Result<Vec<Datum>, EvalError> {
    let count = call.operands.len() / 2;
    let (mut results, indices) = (promoted(call, 0..count)?, call.tensor(count)?);
    let updates = promoted(call, count + 1..call.operands.len())?;
    let (input, stack) = (results[0].view(), updates[0].view());
    let indexing = check_shapes(call, &input.shape, indices.shape(), &stack.shape)?;
    if input.len() > 0 && stack.len() > 0 && indices.has_terms() {
        scatter_anywhere(call, machine, (&indexing, indices), &mut results, &updates)?;
    } else if input.len() > 0 && stack.len() > 0 {
        let placement = Placement::new(&indexing, &input, indices, &stack)?;
        placement.note_caveats(call, machine, input.len());
        schedule::check_order(call, machine, 0, (&results, &updates), placement.pairs())?;
        combine(machine, 0, &mut results, &updates, placement.pairs())?;
    }
    Ok(results.into_iter().map(Datum::from).collect())
}

/// At indices that are terms, each update is tried at each place that it can have, and counts where its indices say so.
fn scatter_anywhere(
    call: &Call<'_>,
    machine: &mut dyn Machine,
    (indexing, indices): (&Indexing, &Tensor),
    results: &mut [Tensor],
    updates: &[Tensor],
) -> Result<(), EvalError> {
    let algebra = indices.algebra().expect("the indices are terms");
    let (input, stack, no) = (results[0].view(), updates[0].view(), Tensor::scalar(Elem::Bool, Scalar::Int(0)));
    let (entries, spanned) = (indexing.entries_over(indices, &stack.shape), indexing.spanned_axes());
    let starts = |&axis: &i64| {
        let size =
            spanned.iter().position(|&own| own == axis).map_or(1, |at| stack.shape[indexing.window[at] as usize]);
        (if indices.elem().is_unsigned() { 0 } else { 1 - size })..input.shape[axis as usize]
    };
    let counts = indexing.indexed.iter().map(|axis| starts(axis).count() as i64);
    call.spend(500 * call.reserve(&counts.chain([stack.len() as i64, 8]).collect::<Shape>())? as u64)?;
    let mut places = Vec::new();
    for vector in indexing.indexed.iter().map(starts).multi_cartesian_product() {
        let placement = Placement::new(indexing, &input, &indexing.all_alike(indices.shape(), &vector), &stack)?;
        let is_here = izip!(&entries, vector).fold(
            no.compare_with(Direction::EQ, Scalar::Int(0)).splat(&stack.shape),
            |all, (entry, start)| {
                all.logical(Binary::And, &entry.convert(Elem::I64).compare_with(Direction::EQ, Scalar::Int(start)))
            },
        );
        if placement.straddles {
            call.caveats.unspecified.update(|earlier| earlier | is_here.spoils_run());
        }
        places.push((placement.targets, is_here.terms_in(&**algebra).into_owned()));
    }
    let (mut is_hit, mut collisions) = (no.splat(&input.shape), Vec::new());
    let outside = algebra.take_ruled_out();
    for from in 0..stack.len() {
        let inside = places.iter().filter(|(targets, _)| targets[from] != Placement::OUTSIDE);
        let (targets, counts): (Vec<usize>, Vec<_>) = inside.map(|(to, is_here)| (to[from], is_here[from])).unzip();
        let lanes = [targets.len() as i64];
        let (counts, read) =
            (Tensor::of_terms(Elem::Bool, &lanes, counts, algebra), |it: &Tensor| it.take(&lanes, targets.clone()));
        let arguments =
            results.iter().map(read).chain(updates.iter().map(|update| update.take(&[], [from]).splat(&lanes)));
        let combined = machine.run_lanes(0, arguments.collect()).inspect_err(|_| algebra.rule_out(&outside))?;
        for (result, combined) in results.iter_mut().zip(combined) {
            result.put(targets.clone(), &counts.select(&combined, &read(result)).expect("all have one shape"));
        }
        collisions.push(read(&is_hit).logical(Binary::And, &counts));
        is_hit.put(targets.clone(), &read(&is_hit).logical(Binary::Or, &counts));
    }
    let is_partial = !algebra.take_ruled_out().is_empty();
    algebra.rule_out(&outside);
    if is_partial {
        return Err(EvalError::Unsupported("has a region that is not defined everywhere".into()));
    }
    if call.flag("indices_are_sorted") {
        indexing.rule_out_unsorted(indices);
    }
    if call.flag("unique_indices") || !commutes(machine) {
        collisions.iter().for_each(|collides| _ = collides.spoils_run());
    }
    Ok(())
}
