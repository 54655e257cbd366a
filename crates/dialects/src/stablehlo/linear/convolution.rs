//! `convolution` and `dynamic_conv`.

use std::iter::repeat_n;

use draw::Drawn;
use ir::ops::constraints::{
    Class, bounded_tensor, check_axes, compatible_elements, compatible_size, most_specific_shape,
};
use ir::ops::{
    Call, Cost, EvalError, Field, FieldKind, Invalid, OpDef, Site, StructField, ensure, estimated_elements,
    estimated_size,
};
use ir::tensor::{Padding, Scalar, Tensor, View};
use ir::{Attr, DYNAMIC, Dense, Elem, Shape, Type, Types};
use mlir::text::WithSyntax;
use smallvec::{SmallVec, smallvec};

use super::product;
use crate::stablehlo::{attributes, recipes, syntax};

static NUMBERS: StructField = StructField { attribute: "dimension_numbers", def: &attributes::CONV };

/// How many products go into each element of the result.
fn terms(site: &Site<'_>) -> f64 {
    let kernel = site.operands[1];
    estimated_elements(kernel) / estimated_size(kernel, site.int("kernel_output_feature") as usize).max(1.0)
}

pub(super) fn ops() -> Vec<OpDef> {
    let no_padding = |site: &Site<'_>| {
        let count = spatial_rank(site);
        Attr::Dense(Dense::from_i64s(&[count as i64, 2], &vec![0; 2 * count]))
    };
    vec![
        OpDef::new("stablehlo.convolution", &["lhs", "rhs"], infer_static)
            .fields(fields())
            .fields([Field::new("padding", FieldKind::Matrix).default(no_padding)])
            .syntax(syntax::read_convolution, syntax::write_convolution)
            .eval(|call| Convolution::of(call)?.evaluate(call, &static_padding(call)))
            .symbolic()
            .rounding(Cost::Product(terms))
            .drawn(recipes::linear::convolution)
            .with(product::ASKED_PRECISION),
        OpDef::new("stablehlo.dynamic_conv", &["lhs", "rhs", "padding"], infer_dynamic)
            .takes_sizes(|_, _, operand| operand >= 2)
            .fields(fields())
            .fields([Field::result_shape().optional()])
            .eval(|call| {
                Convolution::of(call)?
                    .evaluate(call, call.tensor(2)?.ints().ok_or(Invalid("needs known padding".into()))?)
            })
            .symbolic()
            .rounding(Cost::Serial)
            .drawn(recipes::dynamic::dynamic_conv)
            .with(product::ASKED_PRECISION),
    ]
}

fn fields() -> impl Iterator<Item = Field> {
    let axis = |member| Field::member(&NUMBERS, member, FieldKind::Int(Elem::I64));
    let axes = |member| Field::member(&NUMBERS, member, FieldKind::Ints);
    let ones = |name| Field::ints(name).default(|site| Attr::ints(repeat_n(1, spatial_rank(site))));
    [
        axis("input_batch_dimension"),
        axis("input_feature_dimension"),
        axes("input_spatial_dimensions"),
        axis("kernel_input_feature_dimension"),
        axis("kernel_output_feature_dimension"),
        axes("kernel_spatial_dimensions"),
        axis("output_batch_dimension"),
        axis("output_feature_dimension"),
        axes("output_spatial_dimensions"),
        ones("window_strides"),
        ones("lhs_dilation"),
        ones("rhs_dilation"),
        Field::new("window_reversal", FieldKind::Bools)
            .default(|site| Attr::DenseArray(Elem::Bool, repeat_n(0, spatial_rank(site)).collect())),
        Field::int("feature_group_count"),
        Field::int("batch_group_count"),
        product::precision_config(),
        product::elem(),
    ]
    .into_iter()
}

fn spatial_rank(site: &Site<'_>) -> usize {
    site.operands.first().and_then(|lhs| lhs.rank()).unwrap_or(0).saturating_sub(2)
}

fn check_padding_shape(site: &Site<'_>, padding: Type) -> Result<(), Invalid> {
    let count = spatial_rank(site) as i64;
    ensure!(padding.shape() == Some(&[count, 2]), "needs `padding` of shape {count}x2, but it is {padding}");
    Ok(())
}

/// The field `padding`, in which no rows mean no padding.
fn static_padding(site: &Site<'_>) -> Shape {
    let mut edges = Shape::from(&*site.ints("padding"));
    edges.resize(2 * spatial_rank(site), 0);
    edges
}

fn infer_static(site: &Site<'_>) -> Result<Types, Invalid> {
    let convolution = Convolution::of(site)?;
    let padding = site.fields.get("padding").and_then(Attr::elements_type);
    if let Some(padding) = padding.filter(|padding| padding.shape() != Some(&[0, 2])) {
        check_padding_shape(site, padding)?;
    }
    Ok(smallvec![convolution.infer(site, Some(&static_padding(site)))?])
}

fn infer_dynamic(site: &Site<'_>) -> Result<Types, Invalid> {
    let convolution = Convolution::of(site)?;
    (Class::INT | Class::INDEX).check(site.operands[2], "padding")?;
    check_padding_shape(site, site.operands[2])?;
    let inferred = convolution.infer(site, None)?;
    let stated = site.result_shape().map_or(inferred, |shape| inferred.with_shape(&shape));
    Ok(smallvec![most_specific_shape(&[inferred, stated])?])
}

/// One spatial axis: where it lies in each tensor, and how the kernel moves along it.
struct Window {
    input: usize,
    kernel: usize,
    output: usize,
    stride: i64,
    input_dilation: i64,
    kernel_dilation: i64,
    reversed: bool,
}

impl Window {
    /// How many places the kernel has in the padded input, unless that overflows.
    fn count(&self, input: i64, kernel: i64, edges: &[i64]) -> Option<i64> {
        if input == DYNAMIC || kernel == DYNAMIC {
            return Some(DYNAMIC);
        }
        let dilated = |size: i64, dilation: i64| ((i128::from(size) - 1) * i128::from(dilation) + 1).max(0);
        let padded = dilated(input, self.input_dilation) + i128::from(edges[0]) + i128::from(edges[1]);
        let slack = padded - dilated(kernel, self.kernel_dilation);
        if slack < 0 { Some(0) } else { (slack / i128::from(self.stride) + 1).try_into().ok() }
    }
}

struct Convolution {
    input_batch: usize,
    input_feature: usize,
    kernel_input_feature: usize,
    kernel_output_feature: usize,
    output_batch: usize,
    output_feature: usize,
    windows: SmallVec<[Window; 3]>,
    feature_groups: i64,
    batch_groups: i64,
}

impl Convolution {
    /// Reads the fields, and checks all that does not depend on sizes.
    fn of(site: &Site<'_>) -> Result<Convolution, Invalid> {
        let rank = Class::TENSOR.check(site.operands[0], "lhs")?.len();
        let kernel_rank = Class::ANY.check(site.operands[1], "rhs")?.len();
        ensure!(rank == kernel_rank, "needs operands of one rank, but has {rank} and {kernel_rank}");
        ensure!(rank >= 2, "needs operands of rank 2 or more, but has {rank}");
        let count = rank - 2;
        // StableHLO reads an empty list as the default, and lets `dynamic_conv` have values to spare.
        let per_window = |name: &str, default: i64| -> Result<Shape, Invalid> {
            let values = site.ints(name);
            let fits = values.len() == count || values.len() > count && site.operands.len() == 3;
            ensure!(fits || values.is_empty(), "needs {count} values in `{name}`, but has {}", values.len());
            ensure!(values.iter().all(|&value| value >= default), "needs positive values in `{name}`: {values:?}");
            Ok(if fits { values[..count].into() } else { smallvec![default; count] })
        };
        let layout = |first: &str, second: &str, rest: &str| -> Result<SmallVec<[usize; 5]>, Invalid> {
            let mut axes: Shape = smallvec![site.int(first), site.int(second)];
            axes.extend_from_slice(&site.ints(rest));
            ensure!(axes.len() == rank, "needs {count} axes in `{rest}`, but has {}", axes.len() - 2);
            check_axes(&axes, rank, "dimension_numbers")?;
            Ok(axes.iter().map(|&axis| axis as usize).collect())
        };
        let input = layout("input_batch", "input_feature", "input_spatial")?;
        let kernel = layout("kernel_input_feature", "kernel_output_feature", "kernel_spatial")?;
        let output = layout("output_batch", "output_feature", "output_spatial")?;
        let (strides, reversal) = (per_window("window_strides", 1)?, per_window("window_reversal", 0)?);
        let (input_dilation, kernel_dilation) = (per_window("lhs_dilation", 1)?, per_window("rhs_dilation", 1)?);
        let (feature_groups, batch_groups) = (site.int("feature_group_count"), site.int("batch_group_count"));
        ensure!(
            feature_groups.min(batch_groups) == 1,
            "needs positive group counts of which one is 1, but has {feature_groups} and {batch_groups}"
        );
        let window = |axis: usize| Window {
            input: input[2 + axis],
            kernel: kernel[2 + axis],
            output: output[2 + axis],
            stride: strides[axis],
            input_dilation: input_dilation[axis],
            kernel_dilation: kernel_dilation[axis],
            reversed: reversal[axis] != 0,
        };
        Ok(Convolution {
            input_batch: input[0],
            input_feature: input[1],
            kernel_input_feature: kernel[0],
            kernel_output_feature: kernel[1],
            output_batch: output[0],
            output_feature: output[1],
            windows: (0..count).map(window).collect(),
            feature_groups,
            batch_groups,
        })
    }

    fn groups(&self) -> i64 {
        self.feature_groups * self.batch_groups
    }

    fn check(&self, input: &[i64], kernel: &[i64]) -> Result<(), Invalid> {
        for (size, groups, what) in [
            (input[self.input_batch], self.batch_groups, "a batch"),
            (input[self.input_feature], self.feature_groups, "input features"),
            (kernel[self.kernel_output_feature], self.groups(), "output features"),
        ] {
            ensure!(size == DYNAMIC || size % groups == 0, "cannot split {what} of size {size} into {groups} groups");
        }
        let (given, taken) = (share(input[self.input_feature], self.feature_groups), kernel[self.kernel_input_feature]);
        ensure!(compatible_size(given, taken), "has {given} input features in a group, but a kernel for {taken}");
        ensure!(self.windows.iter().all(|window| kernel[window.kernel] != 0), "has an empty window");
        Ok(())
    }

    /// `padding` holds the low and the high edge of each window, if they are known.
    fn shape(&self, input: &[i64], kernel: &[i64], padding: Option<&[i64]>) -> Result<Shape, Invalid> {
        let mut shape: Shape = smallvec![DYNAMIC; input.len()];
        shape[self.output_batch] = share(input[self.input_batch], self.batch_groups);
        shape[self.output_feature] = kernel[self.kernel_output_feature];
        for (window, edges) in self.windows.iter().zip(padding.unwrap_or_default().chunks_exact(2)) {
            let count = window.count(input[window.input], kernel[window.kernel], edges);
            shape[window.output] = count.ok_or_else(|| Invalid("has a result whose size overflows".into()))?;
        }
        Ok(shape)
    }

    fn infer(&self, site: &Site<'_>, padding: Option<&[i64]>) -> Result<Type, Invalid> {
        let (lhs, rhs, element) = (site.operands[0], site.operands[1], site.result_elem()?);
        let (input, kernel) = (lhs.shape().unwrap_or_default(), rhs.shape().unwrap_or_default());
        self.check(input, kernel)?;
        product::precisions(site)?;
        self.check_elements(lhs, rhs, element)?;
        // A larger window gives a smaller result, so of the kernel's bounds only one carries over.
        let mut largest_kernel = Shape::from(kernel);
        largest_kernel[self.kernel_output_feature] = product::largest_shape(rhs)[self.kernel_output_feature];
        let bounds = self.shape(&product::largest_shape(lhs), &largest_kernel, padding).unwrap_or_default();
        Ok(bounded_tensor(&self.shape(input, kernel, padding)?, &bounds, element))
    }

    fn check_elements(&self, lhs: Type, rhs: Type, result: Type) -> Result<(), Invalid> {
        Class::ANY.check_elements(result, "elem")?;
        product::check_quantization(lhs, rhs, result)?;
        let may_differ = rhs.quantized().is_some();
        ensure!(may_differ || compatible_elements(lhs, rhs), "needs one element type, but has {lhs} and {rhs}");
        for (ty, feature) in [(rhs, self.kernel_output_feature), (result, self.output_feature)] {
            let axis = ty.quantized().and_then(|quantized| quantized.axis);
            ensure!(axis.is_none_or(|axis| axis == feature as i64), "needs {ty} quantized along its output features");
        }
        Ok(())
    }

    fn evaluate(&self, call: &Call<'_>, padding: &[i64]) -> Result<Tensor, EvalError> {
        let (input, kernel) = (call.tensor(0)?, call.tensor(1)?);
        ensure!(padding.len() == 2 * self.windows.len(), "needs two edges of padding for each spatial axis");
        self.check(input.shape(), kernel.shape())?;
        let shape = self.shape(input.shape(), kernel.shape(), Some(padding))?;
        if call.reserve(&shape)? == 0 || kernel.len() == 0 {
            return Ok(product::zero(call)?.splat(&shape));
        }
        product::afford(call, &shape, &[kernel.len() as i64 / shape[self.output_feature]])?;
        let padded = self.pad(call, input, padding)?;
        let patches = self.patches(&padded, kernel.shape(), &shape);
        let product = product::contract(call, (&padded, &patches), &self.filters(kernel), 1, self.windows.len() + 1)?;

        // The product's axes are the group, the batch, each window and the feature within the group.
        let mut sources: Shape = smallvec![0; shape.len()];
        sources[self.output_batch] = 1;
        self.windows.iter().zip(2..).for_each(|(window, source)| sources[window.output] = source);
        sources.insert(self.output_feature + 1, shape.len() as i64);
        Ok(product.transpose(&sources).reshaped(&shape))
    }

    /// The zeros are really there, so that a weight that is not finite makes a NaN of them.
    fn pad(&self, call: &Call<'_>, input: &Tensor, edges: &[i64]) -> Result<Tensor, EvalError> {
        let mut padding: SmallVec<[Padding; 5]> = smallvec![Padding::default(); input.rank()];
        for (window, edges) in self.windows.iter().zip(edges.chunks_exact(2)) {
            padding[window.input] = Padding { low: edges[0], high: edges[1], interior: window.input_dilation - 1 };
        }
        if padding.iter().all(|&padding| padding == Padding::default()) {
            return Ok(input.clone());
        }
        let sizes = padding.iter().zip(input.shape()).map(|(padding, &size)| padding.padded_size(size));
        let shape: Option<Shape> = sizes.collect();
        call.reserve(&shape.ok_or_else(|| EvalError::Limit("the size of the padded input overflows".into()))?)?;
        Ok(input.pad(&Tensor::scalar(input.elem(), Scalar::Int(0)), &padding))
    }

    /// The input by group, batch, place of the window, position within it, and feature.
    fn patches(&self, input: &Tensor, kernel: &[i64], output: &[i64]) -> View {
        let strides = input.view().strides;
        let (batch, features) = (output[self.output_batch], kernel[self.kernel_input_feature]);
        let (batch_stride, feature_stride) = (strides[self.input_batch], strides[self.input_feature]);
        let group_stride = if self.batch_groups > 1 { batch * batch_stride } else { features * feature_stride };
        let mut axes: SmallVec<[_; 9]> = smallvec![(self.groups(), group_stride), (batch, batch_stride)];
        // A step can overflow only along an axis with one index, where it is never taken.
        let step = |window: &Window, by: i64| strides[window.input].wrapping_mul(by);
        axes.extend(self.windows.iter().map(|window| (output[window.output], step(window, window.stride))));
        axes.extend(self.windows.iter().map(|window| (kernel[window.kernel], step(window, window.kernel_dilation))));
        axes.push((features, feature_stride));
        let (shape, strides) = axes.into_iter().unzip();
        let positions = self.windows.iter().zip(2 + self.windows.len() as i64..);
        let reversed: Shape = positions.filter(|(window, _)| window.reversed).map(|(_, axis)| axis).collect();
        View { offset: 0, shape, strides }.reverse(&reversed)
    }

    /// The kernel by group, position in the window, input feature, and output feature.
    fn filters(&self, kernel: &Tensor) -> Tensor {
        let spatial = self.windows.iter().map(|window| window.kernel);
        let order = spatial.chain([self.kernel_input_feature, self.kernel_output_feature]);
        let mut view = kernel.view().select(&order.map(|axis| axis as i64).collect::<Shape>());
        let last = kernel.rank() - 1;
        view.shape[last] /= self.groups();
        view.strides.insert(0, view.shape[last] * view.strides[last]);
        view.shape.insert(0, self.groups());
        kernel.read(&view)
    }
}

/// One group's share of a size.
fn share(size: i64, groups: i64) -> i64 {
    if size == DYNAMIC { DYNAMIC } else { size / groups }
}
