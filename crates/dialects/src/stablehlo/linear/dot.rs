//! `dot_general`, and `dot`, its special case for vectors and matrices.

use std::sync::Arc;

use draw::Drawn;
use ir::ops::constraints::{Class, bounded_tensor, check_axes, compatible_size};
use ir::ops::{Call, Cost, EvalError, Field, FieldKind, Invalid, OpDef, Site, StructField, ensure, estimated_size};
use ir::tensor::Tensor;
use ir::{Attr, Shape, Types};
use mlir::text::WithSyntax;
use smallvec::smallvec;

use super::{algorithm, product};
use crate::stablehlo::{attributes, recipes, syntax};

static NUMBERS: StructField = StructField { attribute: "dot_dimension_numbers", def: &attributes::DOT };

/// How many products go into each element of the result.
fn terms(site: &Site<'_>) -> f64 {
    site.ints("lhs_contracting").iter().map(|&axis| estimated_size(site.operands[0], axis as usize)).product()
}

pub(super) fn ops() -> Vec<OpDef> {
    vec![
        OpDef::new("stablehlo.dot_general", &["lhs", "rhs"], infer_general)
            .fields(Dot::fields(&NUMBERS))
            .fields([product::precision_config(), Field::new("algorithm", FieldKind::Any).optional(), product::elem()])
            .syntax(syntax::read_dot_general, syntax::write_dot_general)
            .eval(|call| Dot::of(call).evaluate(call, call.tensor(0)?, call.tensor(1)?))
            .symbolic()
            .rounding(Cost::Product(terms))
            .drawn(recipes::linear::dot_general)
            .with(product::ASKED_PRECISION)
            .with(product::NARROWING),
        OpDef::new("stablehlo.dot", &["lhs", "rhs"], |site| Dot::plain(site)?.infer(site))
            .fields([product::precision_config(), product::elem()])
            .syntax(syntax::read_dot, syntax::write_dot)
            .eval(|call| Dot::plain(call)?.evaluate(call, call.tensor(0)?, call.tensor(1)?))
            .symbolic()
            .rounding(Cost::Product(|site| estimated_size(site.operands[1], 0)))
            .drawn(recipes::linear::dot)
            .with(product::ASKED_PRECISION),
    ]
}

/// The roles of one operand's axes.
pub struct Axes {
    pub batching: Arc<[i64]>,
    pub contracting: Arc<[i64]>,
}

impl Axes {
    /// The axes that are neither batching nor contracting, in order.
    pub fn free(&self, rank: usize) -> impl Iterator<Item = i64> + '_ {
        (0..rank as i64).filter(|axis| !self.batching.contains(axis) && !self.contracting.contains(axis))
    }

    pub fn named(&self) -> Shape {
        self.batching.iter().chain(&*self.contracting).copied().collect()
    }
}

pub struct Dot {
    pub lhs: Axes,
    pub rhs: Axes,
}

impl Dot {
    pub fn fields(numbers: &'static StructField) -> [Field; 4] {
        [
            "lhs_batching_dimensions",
            "rhs_batching_dimensions",
            "lhs_contracting_dimensions",
            "rhs_contracting_dimensions",
        ]
        .map(|member| Field::member(numbers, member, FieldKind::Ints))
    }

    pub fn of(site: &Site<'_>) -> Dot {
        Dot {
            lhs: Axes { batching: site.ints("lhs_batching"), contracting: site.ints("lhs_contracting") },
            rhs: Axes { batching: site.ints("rhs_batching"), contracting: site.ints("rhs_contracting") },
        }
    }

    fn plain(site: &Site<'_>) -> Result<Dot, Invalid> {
        let (Some(rank @ 1..=2), Some(1..=2)) = (site.operands[0].rank(), site.operands[1].rank()) else {
            return Err(Invalid("needs vectors or matrices as its operands".into()));
        };
        let contracting = |axis: i64| Axes { batching: Arc::default(), contracting: [axis].into() };
        Ok(Dot { lhs: contracting(rank as i64 - 1), rhs: contracting(0) })
    }

    pub fn check(&self, lhs: &[i64], rhs: &[i64]) -> Result<(), Invalid> {
        check_axes(&self.lhs.named(), lhs.len(), "lhs_batching ++ lhs_contracting")?;
        check_axes(&self.rhs.named(), rhs.len(), "rhs_batching ++ rhs_contracting")?;
        for (role, ours, theirs) in [
            ("batching", &self.lhs.batching, &self.rhs.batching),
            ("contracting", &self.lhs.contracting, &self.rhs.contracting),
        ] {
            ensure!(
                ours.len() == theirs.len(),
                "has {} {role} axes in `lhs` but {} in `rhs`",
                ours.len(),
                theirs.len()
            );
            for (&ours, &theirs) in ours.iter().zip(&**theirs) {
                let (a, b) = (lhs[ours as usize], rhs[theirs as usize]);
                ensure!(compatible_size(a, b), "pairs {role} axes of the sizes {a} and {b}");
            }
        }
        Ok(())
    }

    /// The result's shape, for operands that passed [`Dot::check`].
    pub fn shape(&self, lhs: &[i64], rhs: &[i64]) -> Shape {
        // A dynamic size is less than any known one.
        let batch = self.lhs.batching.iter().zip(&*self.rhs.batching);
        let batch = batch.map(|(&ours, &theirs)| lhs[ours as usize].max(rhs[theirs as usize]));
        let rows = self.lhs.free(lhs.len()).map(|axis| lhs[axis as usize]);
        batch.chain(rows).chain(self.rhs.free(rhs.len()).map(|axis| rhs[axis as usize])).collect()
    }

    fn infer(&self, site: &Site<'_>) -> Result<Types, Invalid> {
        let (lhs, rhs) = (site.operands[0], site.operands[1]);
        let (lhs_shape, rhs_shape) = (Class::TENSOR.check(lhs, "lhs")?, Class::ANY.check(rhs, "rhs")?);
        self.check(lhs_shape, rhs_shape)?;
        product::precisions(site)?;
        let element = site.result_elem()?;
        Class::ANY.check_elements(element, "elem")?;
        let bounds = self.shape(&product::largest_shape(lhs), &product::largest_shape(rhs));
        Ok(smallvec![bounded_tensor(&self.shape(lhs_shape, rhs_shape), &bounds, element)])
    }

    pub fn evaluate(&self, call: &Call<'_>, lhs: &Tensor, rhs: &Tensor) -> Result<Tensor, EvalError> {
        self.check(lhs.shape(), rhs.shape())?;
        let (batching, contracting) = (&self.lhs.batching, &self.lhs.contracting);
        product::afford(call, &self.shape(lhs.shape(), rhs.shape()), &lhs.view().select(contracting).shape)?;
        let lhs_order = batching.iter().copied().chain(self.lhs.free(lhs.rank())).chain(contracting.iter().copied());
        let rhs_order: Shape = self.rhs.named().into_iter().chain(self.rhs.free(rhs.rank())).collect();
        let rows = lhs.view().select(&lhs_order.collect::<Shape>());
        product::contract(call, (lhs, &rows), &rhs.transpose(&rhs_order), batching.len(), contracting.len())
    }
}

fn infer_general(site: &Site<'_>) -> Result<Types, Invalid> {
    let dot = Dot::of(site);
    let types = dot.infer(site)?;
    if let Some(algorithm) = site.fields.get("algorithm") {
        let is_default = |precision: &Attr| matches!(precision, Attr::Enum { case, .. } if *case == "DEFAULT");
        ensure!(product::precisions(site)?.iter().all(is_default), "needs DEFAULT precision with an algorithm");
        algorithm::check(algorithm)?;
    }
    product::check_quantization(site.operands[0], site.operands[1], types[0])?;
    if let Some(weights) = site.operands[1].quantized() {
        ensure!(weights.zero_points.iter().all(|&point| point == 0), "needs zero points of 0 in `rhs`");
        let contracted = weights.axis.is_some_and(|axis| dot.rhs.contracting.contains(&axis));
        ensure!(!contracted, "contracts the axis along which `rhs` is quantized");
    }
    Ok(types)
}
