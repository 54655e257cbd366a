//! The field `result_accuracy`. The interpreter gives its best whatever that asks for.

use std::sync::LazyLock;

use crate::ir::Attr;
use crate::ops::{Field, FieldKind, Invalid, Site, ensure};

const NAME: &str = "result_accuracy";

pub(super) fn field() -> Field {
    static DEFAULT: LazyLock<Attr> = LazyLock::new(|| {
        Attr::Opaque("#stablehlo.result_accuracy<mode = #stablehlo.result_accuracy_mode<DEFAULT>>".into())
    });
    Field::new(NAME, FieldKind::Any).default(|_| DEFAULT.clone())
}

pub(super) fn check(site: &Site<'_>) -> Result<(), Invalid> {
    let Some(attr) = site.fields.get(NAME) else { return Ok(()) };
    let text = attr.to_string();
    let members = text.strip_prefix("#stablehlo.result_accuracy<");
    let members = members.ok_or_else(|| Invalid(format!("has the wrong kind of value for `{NAME}`: {attr}")))?;
    let tolerances = members.split(',').filter_map(|member| member.split_once('=')?.1.trim().parse::<f64>().ok());
    ensure!(tolerances.clone().all(|tolerance| tolerance >= 0.0), "has a negative tolerance in `{NAME}`");
    ensure!(
        members.contains("TOLERANCE") || tolerances.clone().all(|tolerance| tolerance == 0.0),
        "has a tolerance in `{NAME}`, whose mode is not TOLERANCE"
    );
    Ok(())
}
