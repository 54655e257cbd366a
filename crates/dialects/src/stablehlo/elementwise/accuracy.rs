//! The field `result_accuracy`. The interpreter gives the same results whatever that asks for.

use std::sync::LazyLock;

use ir::Attr;
use ir::ops::{EnumDef, Field, FieldKind, Invalid, Site, ensure};

use crate::stablehlo::attributes::RESULT_ACCURACY;

const NAME: &str = "result_accuracy";

pub static MODE: EnumDef = EnumDef {
    is_qualified: true,
    ..EnumDef::new("stablehlo.result_accuracy_mode", &["DEFAULT", "HIGHEST", "TOLERANCE"])
};

pub(super) fn field() -> Field {
    static DEFAULT: LazyLock<Attr> = LazyLock::new(|| RESULT_ACCURACY.attr([("mode", MODE.attr("DEFAULT"))]));
    Field::new(NAME, FieldKind::Any).default(|_| DEFAULT.clone())
}

pub(super) fn check(site: &Site<'_>) -> Result<(), Invalid> {
    let members = match site.fields.get(NAME) {
        None => return Ok(()),
        Some(Attr::Struct(def, members)) if **def == RESULT_ACCURACY => members,
        Some(other) => return Err(Invalid(format!("has the wrong kind of value for `{NAME}`: {other}"))),
    };
    let mode = members.get("mode").filter(|mode| FieldKind::Enum(&MODE).admits(mode));
    ensure!(mode.is_some(), "needs one of the modes {} in `{NAME}`", MODE.cases.join(", "));
    for (member, value) in members.iter() {
        let tolerance = value.as_float().or(value.as_int().map(|ulps| ulps as f64)).unwrap_or(0.0);
        ensure!(tolerance.is_sign_positive(), "has a negative `{member}` in `{NAME}`");
        let allowed = tolerance == 0.0 || mode == Some(&MODE.attr("TOLERANCE"));
        ensure!(allowed, "gives `{member}` in `{NAME}`, whose mode is not TOLERANCE");
    }
    Ok(())
}
