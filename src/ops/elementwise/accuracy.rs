//! The field `result_accuracy`. The interpreter gives the same results whatever that asks for.

use std::sync::LazyLock;

use crate::ir::{Attr, name};
use crate::ops::{EnumDef, Field, FieldKind, Invalid, Site, ensure};

const NAME: &str = "result_accuracy";

static MODE: EnumDef =
    EnumDef { kind: "stablehlo.result_accuracy_mode", cases: &["DEFAULT", "HIGHEST", "TOLERANCE"], unset: None };

pub(super) fn field() -> Field {
    static DEFAULT: LazyLock<Attr> = LazyLock::new(|| {
        Attr::Struct(name!("stablehlo.result_accuracy"), [("mode", MODE.attr("DEFAULT"))].into_iter().collect())
    });
    Field::new(NAME, FieldKind::Any).default(|_| DEFAULT.clone())
}

pub(super) fn check(site: &Site<'_>) -> Result<(), Invalid> {
    let members = match site.fields.get(NAME) {
        None => return Ok(()),
        Some(Attr::Struct(mnemonic, members)) if *mnemonic == "stablehlo.result_accuracy" => members,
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
