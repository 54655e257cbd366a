//! Affine maps.

use ir::{AffineExpr, AffineMap, Attr};

use super::Run;
use crate::lang::builtins::Maps;
use crate::rewrite::{Coerce, Eval, Evaluator, Stop, Val};

pub(super) fn run(builtin: Maps) -> Run {
    match builtin {
        Maps::AffineMap => build,
        Maps::DimCount => |_, a| Ok(map(&a[0])?.dims.into()),
        Maps::ResultDims => |_, a| Ok(Val::list(map(&a[0])?.results.iter().map(AffineExpr::dim))),
        Maps::Coefficients => |_, a| {
            let map = map(&a[0])?;
            let rows = map.results.iter().map(|result| result.row(map.dims).map(Val::list));
            rows.collect::<Option<_>>().map(Val::List).ok_or(Stop::Undefined("an affine map is not a sum"))
        },
        Maps::Compose => |_, a| {
            let composed = map(&a[0])?.compose(map(&a[1])?).ok_or(Stop::Undefined("two affine maps do not compose"))?;
            Ok(Val::Attr(Attr::Map(composed.into())))
        },
    }
}

fn map(val: &Val) -> Eval<&AffineMap> {
    match val {
        Val::Attr(Attr::Map(map)) => Ok(map),
        Val::None => Err(Stop::Undefined("something is absent")),
        _ => Err(Stop::expected("an affine map", val)),
    }
}

fn build(evaluator: &mut Evaluator<'_>, arguments: &[Val]) -> Eval {
    let dims = evaluator.position(&arguments[0], AffineMap::MOST_NODES / 4)?;
    let result = |result: &Val| match result {
        Val::List(row) if row.len() == dims + 1 => Ok(AffineExpr::from_row(&evaluator.ints(result)?)),
        Val::List(_) => Err(Stop::mistake(format!("gives a row that is not {dims} factors and a constant"))),
        _ => evaluator.position(result, dims).map(AffineExpr::Dim),
    };
    let results = evaluator.list(&arguments[1])?.iter().map(result).collect::<Eval<_>>()?;
    Ok(Val::Attr(Attr::Map(AffineMap { dims, symbols: 0, results }.into())))
}
