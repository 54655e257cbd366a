//! `einsum` and `unary_einsum`, in NumPy's notation.

use std::collections::BTreeMap;

use draw::Drawn;
use ir::ops::constraints::Class;
use ir::ops::{Call, Cost, EvalError, Field, FieldKind, Invalid, OpDef, Site, ensure};
use ir::tensor::{Scalar, Tensor, View};
use ir::{DYNAMIC, Shape, Type, Types};
use itertools::Itertools;
use mlir::text::WithSyntax;
use smallvec::smallvec;

use super::product;

pub(super) fn ops() -> Vec<OpDef> {
    let op = |name, operands| {
        OpDef::new(name, operands, infer)
            .drawn(draw::guess)
            .fields([Field::new("einsum_config", FieldKind::Str), product::elem()])
            .template("operands `,` `config` `=` $einsum_config attr-dict `:` functional-type(operands, results)")
            .rounding(Cost::Serial)
            .eval(evaluate)
            .symbolic()
    };
    vec![op("stablehlo.einsum", &["lhs", "rhs"]), op("stablehlo.unary_einsum", &["operand"])]
}

/// What a subscript calls an axis.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
enum Label {
    /// One of the axes that `...` stands for. The last is -1, so that operands align at the end.
    Elided(isize),
    Letter(char),
}

/// The labels of a subscript, in which `...` stands for as many axes as `elided` says, given the
/// number of letters.
fn labels(subscript: &str, elided: impl Fn(usize) -> usize) -> Result<Vec<Label>, Invalid> {
    let (before, after) = subscript.split_once("...").unwrap_or((subscript, ""));
    let is_word = |text: &str| text.chars().all(char::is_alphabetic);
    ensure!(is_word(before) && is_word(after), "cannot read the subscript `{subscript}`");
    let count = if subscript.contains("...") { elided(before.chars().count() + after.chars().count()) } else { 0 };
    let middle = (-(count as isize)..0).map(Label::Elided);
    Ok(before.chars().map(Label::Letter).chain(middle).chain(after.chars().map(Label::Letter)).collect())
}

struct Equation {
    inputs: Vec<Vec<Label>>,
    output: Vec<Label>,
    sizes: BTreeMap<Label, i64>,
}

impl Equation {
    fn new(site: &Site<'_>, shapes: &[&[i64]]) -> Result<Equation, Invalid> {
        let config = site.fields.get("einsum_config").and_then(|config| config.as_str());
        let config = config.unwrap_or_default().replace(' ', "");
        let (left, right) = config.split_once("->").map_or((&*config, None), |(left, right)| (left, Some(right)));
        ensure!(left.split(',').count() == shapes.len(), "needs a subscript for each operand in `{config}`");
        let (mut inputs, mut sizes) = (Vec::new(), BTreeMap::new());
        for (subscript, shape) in left.split(',').zip(shapes) {
            let input = labels(subscript, |letters| shape.len().saturating_sub(letters))?;
            ensure!(input.len() == shape.len(), "has the subscript `{subscript}` for rank {}", shape.len());
            for (&label, &size) in input.iter().zip(*shape) {
                let known = sizes.entry(label).or_insert(size);
                *known = match (*known, size) {
                    (1, size) | (size, 1) | (DYNAMIC, size) | (size, DYNAMIC) => size,
                    (known, size) if known == size => size,
                    (known, size) => return Err(Invalid(format!("gives one label to the sizes {known} and {size}"))),
                };
            }
            inputs.push(input);
        }
        let is_elided = |label: &Label| matches!(label, Label::Elided(_));
        let is_single = |label: &Label| inputs.iter().flatten().filter(|&other| other == label).count() == 1;
        let output = match right {
            Some(subscript) => labels(subscript, |_| sizes.keys().copied().filter(is_elided).count())?,
            None => sizes.keys().copied().filter(|label| is_elided(label) || is_single(label)).collect(),
        };
        ensure!(
            output.iter().all_unique() && output.iter().all(|label| sizes.contains_key(label)),
            "needs distinct labels of its operands in the result of `{config}`"
        );
        Ok(Equation { inputs, output, sizes })
    }

    fn shape(&self, labels: &[Label]) -> Shape {
        labels.iter().map(|label| self.sizes[label]).collect()
    }

    fn mentions(&self, input: usize, label: Label) -> bool {
        self.inputs.get(input).is_some_and(|labels| labels.contains(&label))
    }

    /// An operand along these labels. It repeats along one that it lacks, and one that it has twice
    /// walks its diagonal.
    fn view(&self, input: usize, tensor: &Tensor, labels: &[Label]) -> View {
        let layout = tensor.view();
        let stride = |label: &Label| {
            let axes = self.inputs.get(input).into_iter().flatten().positions(|other| other == label);
            axes.filter(|&axis| layout.shape[axis] > 1).fold(0i64, |sum, axis| sum.wrapping_add(layout.strides[axis]))
        };
        View { offset: 0, shape: self.shape(labels), strides: labels.iter().map(stride).collect() }
    }
}

fn infer(site: &Site<'_>) -> Result<Types, Invalid> {
    let shapes: Vec<_> = site.operands.iter().map(|&ty| Class::TENSOR.check(ty, "operands")).try_collect()?;
    let (equation, element) = (Equation::new(site, &shapes)?, site.result_elem()?);
    Class::TENSOR.check_elements(element, "elem")?;
    Ok(smallvec![Type::tensor(&equation.shape(&equation.output), element)])
}

/// Labels are summed in the order in which they first appear. A lone operand is multiplied by one.
fn evaluate(call: &Call<'_>) -> Result<Tensor, EvalError> {
    let operands = call.tensors()?;
    let equation = Equation::new(call, &operands.iter().map(|operand| operand.shape()).collect_vec())?;
    let lhs = &operands[0];
    let rhs = operands.get(1).cloned().unwrap_or_else(|| Tensor::scalar(lhs.elem(), Scalar::Int(1)));

    let kept = |sides: (bool, bool)| {
        let has_sides = |&label: &Label| (equation.mentions(0, label), equation.mentions(1, label)) == sides;
        equation.output.iter().copied().filter(has_sides).collect_vec()
    };
    let (batch, rows, columns) = (kept((true, true)), kept((true, false)), kept((false, true)));
    let terms = equation.inputs.concat().into_iter().filter(|label| !equation.output.contains(label));
    let terms = terms.unique().collect_vec();
    let lhs_view = equation.view(0, lhs, &[&batch[..], &rows, &terms].concat());
    let rhs_view = equation.view(1, &rhs, &[&batch[..], &terms, &columns].concat());
    call.reserve(&rhs_view.shape)?;
    product::afford(call, &equation.shape(&equation.output), &equation.shape(&terms))?;

    let product = product::contract(call, (lhs, &lhs_view), &rhs.read(&rhs_view), batch.len(), terms.len())?;
    let axes = [batch, rows, columns].concat();
    let order = equation.output.iter().filter_map(|label| axes.iter().position(|axis| axis == label));
    Ok(product.transpose(&order.map(|axis| axis as i64).collect::<Shape>()))
}
