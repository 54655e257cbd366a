//! The jumps between blocks of MLIR's `cf` dialect.

mod syntax;

use std::ops::Range;

use draw::Drawn;
use ir::ops::{Cost, Datum, Dialect, EvalError, Field, FieldKind, Invalid, Jump, OpDef, Purpose, Traits, ensure};
use ir::{Attr, Elem, Module, Op, name};
use mlir::bytecode::Encoding;
use mlir::bytecode::layout::Rows;
use mlir::text::WithSyntax;

use crate::shared::control::{check_equal, int_of, no_types, terminator};

const LAYOUTS: Rows = &[
    ("assert", "msg"),
    ("cond_br", "operandSegmentSizes*3"),
    ("cond_br", "branch_weights? operandSegmentSizes*3"),
    ("switch", "case_operand_segments case_values? operandSegmentSizes*3"),
];

pub fn dialect() -> Dialect {
    Dialect::new("cf", ops()).with(Encoding::of_properties(LAYOUTS))
}

fn ops() -> Vec<OpDef> {
    let any = |name| Field::new(name, FieldKind::Any);
    let jump = |name, operands| {
        terminator(name, operands)
            .jumps(Jump { operands: successor_operands, taken: taken_successor })
            .verify(verify_jump)
    };
    vec![
        jump("cf.br", &["..operands"]).syntax(syntax::read_branch, syntax::write_branch).serves(Purpose::Jump),
        jump("cf.cond_br", &["condition", "..operands"])
            .fields([any("operandSegmentSizes"), any("branch_weights").optional()])
            .syntax(syntax::read_conditional, syntax::write_conditional),
        jump("cf.switch", &["flag", "..operands"])
            .fields([
                any("operandSegmentSizes"),
                any("case_operand_segments"),
                Field::new("case_values", FieldKind::Elements).optional(),
            ])
            .syntax(syntax::read_switch, syntax::write_switch)
            .with(syntax::SWITCH_CASES),
        OpDef::new("cf.assert", &["arg"], |site| {
            check_equal(&site.operands, &[Elem::Bool.into()], "its operand")?;
            no_types(site)
        })
        .fields([Field::new("msg", FieldKind::Str)])
        .results(0)
        .effectful()
        .traits(Traits::ASSERTS)
        .template("$arg `,` $msg attr-dict")
        .eval_general(|call, _| match int_of(call.operands.first())? {
            0 => Err(EvalError::CheckFailed(format!("failed: {}", call.field("msg").unwrap_or(Attr::Unit)))),
            _ => Ok(Vec::new()),
        })
        .exact(Cost::Serial)
        .drawn(draw::guess),
    ]
}

/// Which operands of a jump go to each of its successors, if its fields account for all of them.
fn successor_operands(module: &Module, jump: Op) -> Option<Vec<Range<usize>>> {
    let ints = |name: &str| module.attr(jump, name)?.as_ints();
    let count = module.operands(jump).len();
    let (mut end, sizes) = match (module.name(jump).as_str(), ints("operandSegmentSizes")) {
        ("cf.br", _) => (0usize, vec![count as i64]),
        ("cf.cond_br", Some(&[1, if_true, if_false])) => (1, vec![if_true, if_false]),
        ("cf.switch", Some(&[1, default, _])) => (1, [&[default], ints("case_operand_segments")?].concat()),
        _ => return None,
    };
    let next = |size: i64| {
        let start = end;
        end = end.checked_add(usize::try_from(size).ok()?)?;
        Some(start..end)
    };
    let ranges: Option<Vec<_>> = sizes.into_iter().map(next).collect();
    ranges.filter(|_| end == count)
}

fn case_values(module: &Module, switch: Op) -> Option<Vec<i64>> {
    let Some(values) = module.attr(switch, "case_values") else { return Some(Vec::new()) };
    values.as_dense()?.to_i64s(module.successors(switch).len())
}

/// Which of its successors a jump takes on these operands.
fn taken_successor(module: &Module, jump: Op, operands: &[Datum]) -> Result<usize, EvalError> {
    if module.name(jump) == name!("cf.br") {
        return Ok(0);
    }
    let selector = int_of(operands.first())?;
    if module.name(jump) == name!("cf.cond_br") {
        return Ok(usize::from(selector == 0));
    }
    let case = case_values(module, jump).and_then(|values| values.iter().position(|&value| value == selector));
    Ok(case.map_or(0, |case| case + 1))
}

fn verify_jump(module: &Module, jump: Op) -> Result<(), Invalid> {
    let (types, successors) = (module.operand_types(jump), module.successors(jump));
    let ranges = successor_operands(module, jump);
    let ranges = ranges.ok_or_else(|| Invalid("has segment sizes that do not add up to its operands".into()))?;
    ensure!(ranges.len() == successors.len(), "needs {} successors, but has {}", ranges.len(), successors.len());
    if module.name(jump) == name!("cf.cond_br") {
        check_equal(&types[..1], &[Elem::Bool.into()], "its condition")?;
    } else if module.name(jump) == name!("cf.switch") {
        let is_int = !types[0].is_tensor() && matches!(types[0].elem(), Some(Elem::Bool | Elem::Int(..)));
        ensure!(is_int, "needs an integer as `flag`, but it is {}", types[0]);
        let listed = module.attr(jump, "case_values").and_then(Attr::as_dense);
        ensure!(
            listed.is_none_or(|values| Some(values.elem()) == types[0].elem()),
            "needs `case_values` of {}",
            types[0]
        );
        let cases = successors.len() - 1;
        ensure!(case_values(module, jump).is_some_and(|values| values.len() == cases), "needs {cases} `case_values`");
    }
    ranges.into_iter().zip(successors).try_for_each(|(range, &successor)| {
        check_equal(&types[range], &module.types(module.arguments(successor)), "the arguments of a successor")
    })
}
