//! An op that stands for another, with a function that decomposes it.

use draw::Drawn;
use ir::ops::{Cost, Field, FieldKind, Invalid, OpDef, RegionDef, Site, Traits, ensure};
use ir::{Attr, Dict, Elem, Types};
use mlir::text::WithSyntax;

use super::hlo_region;
use crate::shared::call::{callee, infer_application, run_callee};
use crate::shared::control::no_types;
use crate::stablehlo::{recipes, syntax};

pub(super) fn ops() -> Vec<OpDef> {
    vec![
        OpDef::new("stablehlo.composite", &["..inputs"], infer_composite)
            .traits(Traits::ADMITS_QUANTIZED | Traits::COMPOSITE)
            .fields([
                Field::new("name", FieldKind::Str),
                Field::new("composite_attributes", FieldKind::Any).default(|_| Attr::Dict(Dict::EMPTY)),
                Field::new("decomposition", FieldKind::Symbol),
                Field::new("version", FieldKind::Int(Elem::I32)).default(|_| Attr::Int(0, Elem::I32)),
            ])
            .region(RegionDef { variadic: true, many_blocks: true, ..hlo_region("regions", no_types) })
            .variadic_results()
            .calls("decomposition")
            .syntax(syntax::read_composite, syntax::write_composite)
            .eval_general(run_callee)
            .symbolic()
            .exact(Cost::Serial)
            .drawn(recipes::control::composite),
    ]
}

fn infer_composite(site: &Site<'_>) -> Result<Types, Invalid> {
    let name = site.fields.get("name").and_then(Attr::as_str).unwrap_or_default();
    let is_word = |word: &str| !word.is_empty() && word.chars().all(|c| c.is_ascii_alphanumeric() || "_$".contains(c));
    let starts_well = name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_');
    let namespaced = starts_well && name.contains('.') && name.split('.').all(is_word);
    ensure!(namespaced, "needs a name with a namespace, such as \"nn.gelu\", but has {name:?}");
    let is_dict = matches!(site.field("composite_attributes"), Some(Attr::Dict(_)));
    ensure!(is_dict, "needs a dictionary as `composite_attributes`");
    infer_application(site, callee(site)?, &site.operands)
}
