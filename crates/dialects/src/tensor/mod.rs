//! MLIR's `tensor`. Of `gather`, `scatter` and `parallel_insert_slice`, only the syntax is known.

mod create;
mod elements;
mod recipes;
mod reshape;
mod slice;

use ir::ops::{Call, Dialect, DialectTraits, EvalError, Field, FieldKind, Invalid, OpDef, Provenance, Site, ensure};
use ir::{DYNAMIC, Elem, Shape, Type};
use mlir::text::WithSyntax;

use crate::shared::elementwise::declared_result;

pub fn dialect() -> Dialect {
    let indexed = |name, operands, field, results| {
        let def = OpDef::new(name, operands, |site| Ok(site.result_types())).named_results(results);
        spelled(def.fields([Field::ints(field), Field::new("unique", FieldKind::Unit).optional()]))
    };
    let spelled = [
        indexed("tensor.gather", &["source", "indices"], "gather_dims", &["gather"]).template(
            "$source `[` $indices `]` `gather_dims` `(` $gather_dims `)` (`unique` $unique^)? attr-dict `:` \
             functional-type(operands, results)",
        ),
        indexed("tensor.scatter", &["source", "dest", "indices"], "scatter_dims", &["scatter"]).template(
            "$source `into` $dest `[` $indices `]` `scatter_dims` `(` $scatter_dims `)` (`unique` $unique^)? attr-dict \
             `:` functional-type(operands, results)",
        ),
        spelled(slice::insertion("tensor.parallel_insert_slice").results(0)),
    ];
    let ops = [elements::ops(), create::ops(), reshape::ops(), slice::ops()].into_iter().flatten();
    Dialect::new("tensor", ops.chain(spelled)).traits(DialectTraits::NEUTRAL | DialectTraits::REDECLARABLE)
}

/// An entry that gives only a syntax.
fn spelled(def: OpDef) -> OpDef {
    OpDef { provenance: Provenance::Unknown, traits: def.traits & ir::ops::Traits::SEGMENTED, ..def }
}

fn check_indices(indices: &[Type]) -> Result<(), Invalid> {
    for &ty in indices {
        ensure!(ty == Elem::Index.into(), "needs an `index`, but has {ty}");
    }
    Ok(())
}

/// Checks that the operands of `group` are an index for each dynamic entry of a list.
fn check_dynamic(site: &Site<'_>, entries: &[i64], group: usize) -> Result<(), Invalid> {
    let (wanted, given) = (entries.iter().filter(|&&entry| entry == DYNAMIC).count(), site.group(group));
    let name = site.def.operands[group].name;
    ensure!(given.len() == wanted, "needs {wanted} operands as `{name}`, but has {}", given.len());
    check_indices(given)
}

/// A list, with the values of the operands of `group` for its dynamic entries.
fn resolved(call: &Call<'_>, entries: &[i64], group: usize) -> Result<Shape, EvalError> {
    let mut operands = call.operand_range(group).unwrap_or_default();
    let mut next = || crate::shared::control::int_of(operands.next().map(|operand| &call.operands[operand]));
    entries.iter().map(|&entry| if entry == DYNAMIC { next() } else { Ok(entry) }).collect()
}

/// The result type of an op whose own may have other unknown sizes than `inferred`, or an encoding.
fn result_like(site: &Site<'_>, inferred: Type) -> Result<ir::Types, Invalid> {
    let result = declared_result(site).unwrap_or(inferred);
    let fits = result.is_tensor() && result.element() == inferred.element();
    let sizes = result.shape().zip(inferred.shape());
    ensure!(
        fits && sizes.is_none_or(|(own, others)| ir::ops::constraints::compatible_sizes(own, others)),
        "gives {inferred}, but declares {result}"
    );
    crate::shared::elementwise::one(result)
}
