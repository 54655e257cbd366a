//! Ops that slide a window over a tensor: `reduce_window` and `select_and_scatter`.

use draw::Drawn;
use ir::ops::constraints::{Class, bound, bounded_tensor, compatible};
use ir::ops::{Call, Cost, Datum, EvalError, Field, FieldKind, Invalid, Machine, OpDef, Site, Traits, ensure};
use ir::tensor::{Tensor, View, next_index};
use ir::{Attr, DYNAMIC, Dense, Shape, Type, Types};

use super::reduce::{body, check_reducer, common_input, promoted_operands, reducer_arguments};
use super::{check_predicate, combine, hlo_region, schedule};
use crate::shared::control::{check_compatible, data};
use crate::stablehlo::recipes;

pub(super) fn ops() -> Vec<OpDef> {
    fn rank(site: &Site<'_>) -> usize {
        site.operands.first().and_then(|input| input.rank()).unwrap_or(0)
    }
    let ones = |name| Field::ints(name).default(|site| Attr::ints(std::iter::repeat_n(1, rank(site))));
    let padding = Field::new("padding", FieldKind::Matrix)
        .default(|site| Attr::Dense(Dense::from_i64s(&[rank(site) as i64, 2], &[0])));
    vec![
        OpDef::new("stablehlo.reduce_window", &["..inputs", "..init_values"], infer_reduce_window)
            .fields([Field::ints("window_dimensions"), padding])
            .fields(["window_strides", "base_dilations", "window_dilations"].map(ones))
            .region(body())
            .variadic_results()
            .eval_general(run_reduce_window)
            .symbolic()
            .rounding(Cost::Window(|site| site.ints("window_dimensions").iter().map(|&size| size as f64).product()))
            .drawn(recipes::reduction::reduce_window),
        OpDef::new("stablehlo.select_and_scatter", &["operand", "source", "init_value"], infer_select_and_scatter)
            .fields([Field::ints("window_dimensions").default(|_| Attr::ints([])), ones("window_strides"), padding])
            .region(hlo_region("select", |site| Ok(reducer_arguments(site.group(0)))))
            .region(hlo_region("scatter", |site| Ok(reducer_arguments(site.group(2)))).promoting())
            // Which of equal elements is selected, and whether padding can be, differs.
            .traits(Traits::BACKEND_DEFINED)
            .eval_general(run_select_and_scatter)
            .rounding(Cost::Serial)
            .drawn(recipes::reduction::select_and_scatter),
    ]
}

/// How the window moves along one axis.
#[derive(Clone, Copy)]
struct Sweep {
    size: i64,
    stride: i64,
    base_dilation: i64,
    window_dilation: i64,
    low: i64,
    high: i64,
}

impl Sweep {
    fn of(site: &Site<'_>, rank: usize) -> Result<Vec<Sweep>, Invalid> {
        let positive = |name: &str| {
            let values = if site.def.field(name).is_some() { site.ints(name) } else { [].into() };
            if values.is_empty() && name != "window_dimensions" {
                return Ok(vec![1; rank].into());
            }
            ensure!(values.len() == rank, "needs {rank} entries in `{name}`, but has {}", values.len());
            ensure!(values.iter().all(|&value| value > 0), "needs positive entries in `{name}`, but has {values:?}");
            Ok::<_, Invalid>(values)
        };
        let (sizes, strides) = (positive("window_dimensions")?, positive("window_strides")?);
        let (base, window) = (positive("base_dilations")?, positive("window_dilations")?);
        let padding_shape = site.field("padding").and_then(|attr| attr.elements_type()?.shape());
        let padding = site.ints("padding");
        ensure!(padding_shape == Some(&[rank as i64, 2]) && padding.len() == 2 * rank, "needs {rank}x2 `padding`");
        let sweep = |axis: usize| Sweep {
            size: sizes[axis],
            stride: strides[axis],
            base_dilation: base[axis],
            window_dilation: window[axis],
            low: padding[2 * axis],
            high: padding[2 * axis + 1],
        };
        Ok((0..rank).map(sweep).collect())
    }

    /// How many windows fit along an axis of this size.
    fn count(self, size: i64) -> Result<i64, Invalid> {
        if size == DYNAMIC {
            return Ok(DYNAMIC);
        }
        let dilated = |size: i64, dilation: i64| ((i128::from(size) - 1) * i128::from(dilation) + 1).max(0);
        let padded = dilated(size, self.base_dilation) + i128::from(self.low) + i128::from(self.high);
        let room = padded - dilated(self.size, self.window_dilation);
        let count = if room < 0 { 0 } else { room / i128::from(self.stride) + 1 };
        i64::try_from(count).map_err(|_| Invalid("has too many windows".into()))
    }

    /// The index in an axis of `size` that lies at `offset` in a window, unless that is padding.
    fn source(self, size: i64, window: i64, offset: i64) -> Option<i64> {
        let wide = i128::from;
        let padded = wide(window) * wide(self.stride) + wide(offset) * wide(self.window_dilation) - wide(self.low);
        let index = padded / wide(self.base_dilation);
        (padded >= 0 && padded % wide(self.base_dilation) == 0 && index < wide(size)).then_some(index as i64)
    }
}

/// The type of a tensor with one element for each window over `input`.
fn windows_type(site: &Site<'_>, input: Type, shape: &[i64]) -> Result<Type, Invalid> {
    let (mut sizes, mut bounds) = (Shape::new(), Shape::new());
    for (axis, sweep) in Sweep::of(site, shape.len())?.into_iter().enumerate() {
        sizes.push(sweep.count(shape[axis])?);
        bounds.push(sweep.count(bound(input, axis))?);
    }
    Ok(bounded_tensor(&sizes, &bounds, input.element()))
}

fn infer_reduce_window(site: &Site<'_>) -> Result<Types, Invalid> {
    let (input, shape) = common_input(site.group(0))?;
    let windows = windows_type(site, input, shape)?;
    let elements = check_reducer(&site.regions[0], site.group(0), site.group(1), &site.ints("window_dimensions"))?;
    Ok(elements.into_iter().map(|element| windows.with_element(element)).collect())
}

fn infer_select_and_scatter(site: &Site<'_>) -> Result<Types, Invalid> {
    let (operand, source) = (site.operands[0], site.operands[1]);
    let windows = windows_type(site, operand, Class::TENSOR.check(operand, "operand")?)?;
    ensure!(compatible(source, windows), "needs {windows} as `source`, but it is {source}");
    check_compatible(&site.regions[0].arguments, &reducer_arguments(&[operand]), "the arguments of `select`")?;
    check_predicate(&site.regions[0], "select")?;
    let elements = check_reducer(&site.regions[1], &[source], site.group(2), &[])?;
    Ok(elements.into_iter().map(|element| operand.with_element(element)).collect())
}

/// All the windows over a tensor of one shape.
struct Windows {
    sweeps: Vec<Sweep>,
    input: View,
    /// How many there are along each axis.
    shape: Shape,
    count: usize,
}

impl Windows {
    fn over(call: &Call<'_>, input: &Tensor) -> Result<Windows, EvalError> {
        let sweeps = Sweep::of(call, input.rank())?;
        let counts = sweeps.iter().zip(input.shape()).map(|(sweep, &size)| sweep.count(size));
        let shape: Shape = counts.collect::<Result<_, _>>()?;
        Ok(Windows { count: call.reserve(&shape)?, sweeps, input: input.view(), shape })
    }

    /// For each place in a window, in row-major order, visits the position in the input that every
    /// window has there. Padding is given as the position one past the last.
    fn for_each_place(
        &self,
        call: &Call<'_>,
        mut visit: impl FnMut(&[usize]) -> Result<(), EvalError>,
    ) -> Result<(), EvalError> {
        if self.count == 0 {
            return Ok(());
        }
        let extent: Shape = self.sweeps.iter().map(|sweep| sweep.size).collect();
        let per_place = 4 * self.count as u64 + 200;
        call.spend(extent.iter().fold(per_place, |steps, &size| steps.saturating_mul(size as u64)))?;
        let padding = self.input.len();
        let mut place = Shape::from_elem(0, extent.len());
        loop {
            let mut positions = vec![0];
            for (axis, sweep) in self.sweeps.iter().enumerate() {
                let offset = |window| {
                    let index = sweep.source(self.input.shape[axis], window, place[axis]);
                    index.map_or(padding, |index| index.wrapping_mul(self.input.strides[axis]) as usize).min(padding)
                };
                let offsets: Vec<usize> = (0..self.shape[axis]).map(offset).collect();
                let outer = std::mem::replace(&mut positions, Vec::with_capacity(self.count));
                for start in outer {
                    positions.extend(offsets.iter().map(|offset| padding.min(start + offset)));
                }
            }
            visit(&positions)?;
            if !next_index(&mut place, &extent) {
                return Ok(());
            }
        }
    }
}

fn run_reduce_window(call: &Call<'_>, machine: &mut dyn Machine) -> Result<Vec<Datum>, EvalError> {
    let (inputs, inits) = promoted_operands(call)?;
    let windows = Windows::over(call, &inputs[0])?;
    let mut totals: Vec<Tensor> = inits.iter().map(|init| init.splat(&windows.shape)).collect();
    let with_padding = |(input, init): (&Tensor, &Tensor)| {
        Tensor::concatenate(&[&input.reshaped(&[input.len() as i64]), &init.reshaped(&[1])], 0)
    };
    let padded: Vec<Tensor> = inputs.iter().zip(&inits).map(with_padding).collect();
    if call.is_folding {
        let mut pairs = Vec::new();
        windows.for_each_place(call, |from| {
            pairs.extend(from.iter().copied().enumerate());
            Ok(())
        })?;
        schedule::check_inits(call, machine, 0, &inits)?;
        schedule::check_order(call, machine, 0, (&totals, &padded), pairs.into_iter())?;
    }
    windows.for_each_place(call, |from| combine(machine, 0, &mut totals, &padded, from.iter().copied().enumerate()))?;
    Ok(data(totals))
}

fn run_select_and_scatter(call: &Call<'_>, machine: &mut dyn Machine) -> Result<Vec<Datum>, EvalError> {
    let operand = call.tensor(0)?;
    let windows = Windows::over(call, operand)?;
    let none = operand.len();
    let mut selected = vec![none; windows.count];
    windows.for_each_place(call, |candidates| {
        let contested = (0..windows.count).filter(|&window| selected[window] != none && candidates[window] != none);
        let contested: Vec<usize> = contested.collect();
        let lanes = |from: &[usize]| operand.take(&[contested.len() as i64], contested.iter().map(|&at| from[at]));
        let verdicts = machine.run_lanes(0, vec![lanes(&selected), lanes(candidates)])?;
        for (&window, &keep) in contested.iter().zip(verdicts[0].ints().unwrap_or_default()) {
            if keep == 0 {
                selected[window] = none;
            }
        }
        let open = selected.iter_mut().zip(candidates).filter(|(selected, _)| **selected == none);
        open.for_each(|(selected, &candidate)| *selected = candidate);
        Ok(())
    })?;
    let elem = call.elem(0)?;
    ensure!(call.tensor(2)?.rank() == 0, "can only be evaluated with an initial value of rank 0");
    let mut totals = [call.tensor(2)?.convert(elem).splat(operand.shape())];
    let pairs = selected.into_iter().zip(0..).filter(|&(to, _)| to != none);
    combine(machine, 1, &mut totals, &[call.tensor(1)?.convert(elem)], pairs)?;
    Ok(data(totals))
}
