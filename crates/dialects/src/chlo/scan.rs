//! Runs a region along an axis, with carries.

use draw::Drawn;
use ir::ops::constraints::{Class, check_axis, compatible_size, ranked};
use ir::ops::{Call, Cost, Datum, EvalError, Field, FieldKind, Invalid, Machine, OpDef, Site, ensure};
use ir::tensor::{Scalar, Tensor};
use ir::{Attr, DYNAMIC, Shape, Type, Types};
use mlir::text::WithSyntax;

use super::syntax;
use crate::shared::control::{check_compatible, data};
use crate::stablehlo::control::hlo_region;

pub(super) fn ops() -> Vec<OpDef> {
    vec![
        OpDef::new("chlo.scan", &["..operands"], infer_scan)
            .fields([Field::int("dimension"), Field::int("scan_dim_size").optional()])
            .fields([Field::flag("is_reverse"), Field::flag("is_associative")])
            .fields([Field::new("operandSegmentSizes", FieldKind::Any)])
            .fields([Field::new("resultSegmentSizes", FieldKind::Any).optional()])
            .region(hlo_region("body", |site| Ok(Scan::of(site)?.arguments)))
            .variadic_results()
            .syntax(syntax::read_scan, syntax::write_scan)
            .eval_general(run_scan)
            .exact(Cost::Serial)
            .drawn(draw::guess),
    ]
}

/// What the operands and fields of a scan say.
struct Scan {
    /// How many operands are scanned. The others start the carries.
    inputs: usize,
    axis: usize,
    length: i64,
    /// A slice of each input, then the carries.
    arguments: Types,
}

impl Scan {
    fn of(site: &Site<'_>) -> Result<Scan, Invalid> {
        let total = site.operands.len() as i64;
        let inputs = match *site.ints("operandSegmentSizes") {
            [inputs, inits] if (0..=total).contains(&inputs) && inits == total - inputs => inputs as usize,
            _ => return Err(Invalid("needs `operandSegmentSizes` to count its inputs and inits".into())),
        };
        let axis = site.int("dimension");
        let mut length = site.field("scan_dim_size").as_ref().and_then(Attr::as_int).unwrap_or(DYNAMIC);
        ensure!(axis >= 0 && (length >= 0 || length == DYNAMIC), "has a negative `dimension` or `scan_dim_size`");
        let mut arguments = site.operands.clone();
        for input in &mut arguments[..inputs] {
            let mut shape = Shape::from(Class::ANY.check(*input, "inputs")?);
            let size = shape.remove(check_axis(axis, shape.len(), "dimension")?);
            ensure!(compatible_size(size, length), "scans {length} slices, but {input} has {size}");
            length = length.max(size);
            *input = input.with_shape(&shape);
        }
        Ok(Scan { inputs, axis: axis as usize, length, arguments })
    }

    /// The shape of slices of this shape, stacked.
    fn stacked(&self, slice: &[i64], count: i64) -> Shape {
        let mut shape = Shape::from(slice);
        shape.insert(self.axis, count);
        shape
    }
}

fn infer_scan(site: &Site<'_>) -> Result<Types, Invalid> {
    let (scan, body) = (Scan::of(site)?, &site.regions[0]);
    check_compatible(&body.arguments, &scan.arguments, "the arguments of `body`")?;
    let inits = &site.operands[scan.inputs..];
    let (slices, carries) = body.yields.split_at(body.yields.len().saturating_sub(inits.len()));
    check_compatible(carries, inits, "the carries that `body` yields")?;
    ensure!(scan.inputs + slices.len() > 0, "needs an input or an output");
    let counts = [slices.len() as i64, carries.len() as i64];
    let counted = site.field("resultSegmentSizes").is_none_or(|sizes| sizes.as_ints() == Some(&counts));
    ensure!(counted, "needs {counts:?} as `resultSegmentSizes`");
    let output = |&slice: &Type| {
        let shape = ranked(slice, "outputs")?;
        check_axis(scan.axis as i64, shape.len() + 1, "dimension")?;
        Ok(slice.with_shape(&scan.stacked(shape, scan.length)))
    };
    slices.iter().map(output).chain(carries.iter().copied().map(Ok)).collect()
}

fn run_scan(call: &Call<'_>, machine: &mut dyn Machine) -> Result<Vec<Datum>, EvalError> {
    let (scan, operands) = (Scan::of(call)?, call.tensors()?);
    let inputs = &operands[..scan.inputs];
    call.no_fold_if(|| call.flag("is_associative") && machine.rounds(0))?;
    let declared_length = || call.declared.as_ref()?.first()?.shape()?.get(scan.axis).copied();
    let length = inputs.first().map_or(scan.length.max(declared_length().unwrap_or(DYNAMIC)), |x| x.shape()[scan.axis]);
    ensure!(length >= 0, "scans an unknown number of slices");
    let mut carries = call.operands[scan.inputs..].to_vec();
    let yields = &call.regions[0].yields;
    let mut outputs = Vec::new();
    for (index, slice) in yields[..yields.len() - carries.len()].iter().enumerate() {
        let unknown = || EvalError::Unsupported("can only be evaluated with outputs of known shape".into());
        let shape = scan.stacked(slice.static_shape().ok_or_else(unknown)?, length);
        call.reserve(&shape)?;
        outputs.push(Tensor::scalar(call.elem(index)?, Scalar::Int(0)).splat(&shape));
    }
    let slice_at = |tensor: &Tensor, at: i64| {
        let others: Shape = (0..tensor.rank() as i64).filter(|&axis| axis != scan.axis as i64).collect();
        tensor.view().narrow(scan.axis, at, 1, 1).select(&others)
    };
    let is_reverse = call.flag("is_reverse");
    for step in 0..length {
        let at = if is_reverse { length - 1 - step } else { step };
        let slices = inputs.iter().map(|input| input.read(&slice_at(input, at)).into());
        let mut yielded = machine.run_region(0, slices.chain(carries).collect())?;
        carries = yielded.split_off(outputs.len());
        for (output, slice) in outputs.iter_mut().zip(yielded.iter().filter_map(Datum::as_tensor)) {
            output.write(&slice_at(output, at), slice, &slice.view());
        }
    }
    Ok([data(outputs), carries].concat())
}
