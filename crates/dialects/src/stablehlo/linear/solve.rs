//! `cholesky` and `triangular_solve`. Both compute in double precision and round once.

use draw::Drawn;
use ir::ops::constraints::{Class, compatible_elements, compatible_size, compatible_sizes};
use ir::ops::{Call, Cost, EnumDef, EvalError, Field, FieldKind, Invalid, OpDef, Site, Traits, ensure};
use ir::tensor::{Data, Tensor};
use ir::{Elem, FloatKind, Shape, Types};
use mlir::text::WithSyntax;
use num_complex::ComplexFloat;
use smallvec::smallvec;

use crate::stablehlo::recipes;

static TRANSPOSE: EnumDef = EnumDef::new("stablehlo.transpose", &["NO_TRANSPOSE", "TRANSPOSE", "ADJOINT"]);

const ELEMENTS: Class = Class::INEXACT.union(Class::QUANTIZED);

pub(super) fn ops() -> Vec<OpDef> {
    vec![
        OpDef::new("stablehlo.cholesky", &["a"], infer_cholesky)
            .fields([Field::flag("lower")])
            .template("$a (`,` `lower` `=` $lower^)? attr-dict `:` custom<SameOperandsAndResultType>")
            .traits(Traits::BACKEND_DEFINED)
            .eval(cholesky)
            .rounding(Cost::Serial)
            .drawn(recipes::linear::solve),
        OpDef::new("stablehlo.triangular_solve", &["a", "b"], infer_solve)
            .fields(["left_side", "lower", "unit_diagonal"].map(|name| Field::new(name, FieldKind::Bool)))
            .fields([Field::new("transpose_a", FieldKind::Enum(&TRANSPOSE))])
            .traits(Traits::BACKEND_DEFINED)
            .eval(triangular_solve)
            .rounding(Cost::Serial)
            .drawn(recipes::linear::solve),
    ]
}

/// The order of a batch of square matrices.
fn order(a: &[i64]) -> Result<i64, Invalid> {
    let &[.., rows, columns] = a else { return Err(Invalid("needs `a` of rank 2 or more".into())) };
    ensure!(compatible_size(rows, columns), "needs square matrices in `a`, but they are {rows}x{columns}");
    Ok(rows.max(columns))
}

fn infer_cholesky(site: &Site<'_>) -> Result<Types, Invalid> {
    order(ELEMENTS.check(site.operands[0], "a")?)?;
    Ok(site.operands.clone())
}

/// Gives the order of the system.
fn check_system(site: &Site<'_>, a: &[i64], b: &[i64]) -> Result<i64, Invalid> {
    let (order, rank) = (order(a)?, a.len());
    ensure!(b.len() == rank, "needs operands of one rank, but has {rank} and {}", b.len());
    ensure!(compatible_sizes(&a[..rank - 2], &b[..rank - 2]), "needs the same batch sizes in `a` and `b`");
    let shared = b[if site.flag("left_side") { rank - 2 } else { rank - 1 }];
    ensure!(compatible_size(order, shared), "has matrices of order {order} in `a`, but `b` needs {shared}");
    Ok(order)
}

fn infer_solve(site: &Site<'_>) -> Result<Types, Invalid> {
    let (a, b) = (site.operands[0], site.operands[1]);
    check_system(site, ELEMENTS.check(a, "a")?, ELEMENTS.check(b, "b")?)?;
    ensure!(compatible_elements(a, b), "needs one element type, but has {a} and {b}");
    Ok(smallvec![b])
}

fn widened(tensor: &Tensor) -> Tensor {
    tensor.convert(if tensor.elem().is_complex() { Elem::Complex(FloatKind::F64) } else { Elem::F64 })
}

/// Transposes each matrix, if asked to.
fn flipped(matrices: Tensor, flip: bool) -> Tensor {
    let mut axes: Shape = (0..matrices.rank() as i64).collect();
    axes.swap(matrices.rank() - 2, matrices.rank() - 1);
    if flip { matrices.transpose(&axes) } else { matrices }
}

/// Reads one triangle and clears the other. A matrix that is not positive definite gives NaNs.
fn cholesky(call: &Call<'_>) -> Result<Tensor, EvalError> {
    let (a, upper) = (call.tensor(0)?, !call.flag("lower"));
    let order = order(a.shape())? as usize;
    if a.len() == 0 {
        return Ok(a.clone());
    }
    call.spend((a.len() as u64).saturating_mul(order as u64) / 6)?;
    let mut factors = flipped(widened(a), upper);
    let definite = match factors.data_mut() {
        Data::F64(values) => factorize(values, order),
        Data::Complex(values) => factorize(values, order),
        _ => unreachable!("widened to double precision"),
    };
    if !definite {
        call.caveats.unspecified.set(true);
    }
    Ok(flipped(factors, upper).convert(a.elem()))
}

/// Replaces each matrix with its lower factor, and tells whether all were positive definite.
fn factorize<T: ComplexFloat<Real = f64> + From<f64>>(matrices: &mut [T], order: usize) -> bool {
    let mut definite = true;
    for matrix in matrices.chunks_exact_mut(order * order) {
        for row in 0..order {
            for column in 0..=row {
                let (ours, theirs) = (&matrix[row * order..][..column], &matrix[column * order..][..column]);
                let products = ours.iter().zip(theirs).map(|(&a, &b)| a * b.conj());
                let rest = products.fold(matrix[row * order + column], |rest, product| rest - product);
                matrix[row * order + column] = if column < row {
                    rest / matrix[column * order + column]
                } else if rest.re() > 0.0 {
                    rest.re().sqrt().into()
                } else {
                    definite = false;
                    f64::NAN.into()
                };
            }
            matrix[row * order..][row + 1..order].fill(0.0.into());
        }
    }
    definite
}

fn triangular_solve(call: &Call<'_>) -> Result<Tensor, EvalError> {
    let (a, b) = (call.tensor(0)?, call.tensor(1)?);
    let order = check_system(call, a.shape(), b.shape())? as usize;
    if b.len() == 0 {
        return Ok(b.clone());
    }
    call.spend((b.len() as u64).saturating_mul(order as u64) / 2)?;
    // `x a = b` is `aᵀ xᵀ = bᵀ`, so every case becomes one with `a` on the left.
    let (right_side, transpose) = (!call.flag("left_side"), call.case("transpose_a"));
    let flip = right_side != (transpose != "NO_TRANSPOSE");
    let mut unknowns = flipped(widened(b), right_side);
    let system = System {
        order,
        columns: unknowns.shape()[b.rank() - 1] as usize,
        lower: call.flag("lower") != flip,
        unit_diagonal: call.flag("unit_diagonal"),
        conjugate: transpose == "ADJOINT",
    };
    match (flipped(widened(a), flip).data(), unknowns.data_mut()) {
        (Data::F64(a), Data::F64(b)) => system.substitute(a, b),
        (Data::Complex(a), Data::Complex(b)) => system.substitute(a, b),
        _ => unreachable!("both operands are widened from one type"),
    }
    Ok(flipped(unknowns, right_side).convert(b.elem()))
}

/// `a x = b`, for triangular `a`.
struct System {
    order: usize,
    columns: usize,
    lower: bool,
    unit_diagonal: bool,
    conjugate: bool,
}

impl System {
    /// Replaces each `b` with its `x`.
    fn substitute<T: ComplexFloat>(&self, a: &[T], b: &mut [T]) {
        let System { order, columns, .. } = *self;
        let nth = |step: usize| if self.lower { step } else { order - 1 - step };
        for (a, x) in a.chunks_exact(order * order).zip(b.chunks_exact_mut(order * columns)) {
            let entry = |row: usize, column: usize| {
                if self.conjugate { a[row * order + column].conj() } else { a[row * order + column] }
            };
            for step in 0..order {
                let row = nth(step);
                for column in 0..columns {
                    let products = (0..step).map(nth).map(|solved| entry(row, solved) * x[solved * columns + column]);
                    let rest = products.fold(x[row * columns + column], |rest, product| rest - product);
                    x[row * columns + column] = if self.unit_diagonal { rest } else { rest / entry(row, row) };
                }
            }
        }
    }
}
