//! MLIR's `builtin`: modules, and casts that nothing explains.

mod syntax;

use draw::Drawn;
use ir::Types;
use ir::ops::{
    Call, Cost, Datum, Dialect, DialectTraits, EvalError, Field, FieldKind, Invalid, Machine, OpDef, RegionDef, Site,
    Traits,
};
use mlir::bytecode::Encoding;
use mlir::bytecode::layout::Rows;
use mlir::text::{ShortInside, WithSyntax};

use crate::shared::control::{check_equal, no_types};

const LAYOUTS: Rows = &[("module", "sym_name? sym_visibility?"), ("module", "sym_name? sym_visibility? dlti?")];

pub fn dialect() -> Dialect {
    let visibility = Field::new("sym_visibility", FieldKind::Str).optional();
    let ops = [
        OpDef::new("builtin.module", &[], infer_module)
            .fields([Field::new("sym_name", FieldKind::Str).optional(), visibility])
            .region(RegionDef { terminator: None, ..RegionDef::new("body", "", no_types) })
            .results(0)
            .traits(Traits::ISOLATED)
            .effectful()
            .syntax(syntax::read_module, syntax::write_module)
            .drawn(draw::guess),
        OpDef::new("builtin.unrealized_conversion_cast", &["..inputs"], |site| Ok(site.result_types()))
            .fields([Field::result_types()])
            .variadic_results()
            .syntax(syntax::read_cast, syntax::write_cast)
            .eval_general(run_cast)
            .symbolic()
            .drawn(draw::cast),
    ];
    Dialect::new("builtin", ops.map(|op| op.exact(Cost::Serial).with(ShortInside("builtin.module"))))
        .traits(DialectTraits::CLOSED | DialectTraits::NEUTRAL)
        .with(Encoding::of_properties(LAYOUTS))
}

/// One value can hold several, and give them back.
fn run_cast(call: &Call<'_>, _: &mut dyn Machine) -> Result<Vec<Datum>, EvalError> {
    Ok(match (call.operands, call.result_types().len()) {
        ([Datum::Tuple(members)], 2..) => members.clone(),
        (several @ [_, _, ..], 1) => vec![Datum::Tuple(several.to_vec())],
        (operands, _) => operands.to_vec(),
    })
}

fn infer_module(site: &Site<'_>) -> Result<Types, Invalid> {
    check_equal(&site.regions[0].arguments, &[], "the arguments of its body")?;
    no_types(site)
}
