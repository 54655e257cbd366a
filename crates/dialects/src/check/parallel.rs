//! `interpreter.run_parallel`, with which StableHLO's tests start several processes.

use draw::Drawn;
use ir::ops::{Cost, Field, FieldKind, Grid, Invalid, OpDef, Site, Traits, ensure};
use ir::{Attr, Name};
use itertools::Itertools;

pub fn op() -> OpDef {
    OpDef::new("interpreter.run_parallel", &["..inputs"], |site| programs(site).map(|_| site.result_types()))
        .fields([Field::new("programs", FieldKind::Any), Field::result_types()])
        .variadic_results()
        .effectful()
        .traits(Traits::CALLS_OUT)
        .exact(Cost::Serial)
        .drawn(draw::guess)
        .eval_general(|call, machine| {
            let (grid, functions) = programs(call)?;
            machine.run_parallel(grid, &functions, call.operands)
        })
}

/// A row of functions for each replica, with one for each partition.
fn programs(site: &Site<'_>) -> Result<(Grid, Vec<Name>), Invalid> {
    let row = |row: &Attr| row.as_array()?.iter().map(Attr::as_symbol).collect::<Option<Vec<Name>>>();
    let rows = site.fields.get("programs").and_then(Attr::as_array).and_then(|rows| rows.iter().map(row).collect());
    let rows: Vec<Vec<Name>> = rows.unwrap_or_default();
    let partitions = rows.iter().map(Vec::len).all_equal_value().unwrap_or(0);
    ensure!(partitions > 0, "needs equally long lists of functions as `programs`");
    Ok((Grid { replicas: rows.len(), partitions }, rows.concat()))
}
