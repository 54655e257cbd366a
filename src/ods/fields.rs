//! The kinds and defaults of attributes.

use itertools::Itertools;

use super::records::Record;

/// The most cases of an enum that is held as an integer, counting those that its numbers skip.
const MOST_CASES: i64 = 256;

pub fn quoted(text: &str) -> String {
    format!("{text:?}")
}

fn enumeration(attr: Record<'_>) -> Option<Record<'_>> {
    attr.chain("baseAttr")
        .map(|base| base.record("enum").unwrap_or(base))
        .find(|it| it.records("enumerants").next().is_some())
}

/// The kind of field, and whether that says less than the attribute's own constraint.
pub fn kind(attr: Record<'_>) -> (String, bool) {
    let is_any = |class| attr.chain("baseAttr").any(|base| base.is(class) || base.name() == class);
    let found = |field| attr.chain("baseAttr").find_map(|base| base.record(field));
    let own_type = || found("valueType").and_then(Record::scalar_type);
    let storage = attr.text("storageType").rsplit("::").next().unwrap_or_default();
    let array = storage.strip_prefix("Dense").and_then(|rest| rest.strip_suffix("ArrayAttr"));
    let kind = match (storage, array) {
        _ if let Some(kind) = dialect_kind(attr) => Some(kind),
        (_, Some("Bool")) => Some("array<i1>".into()),
        (_, Some(elem)) => Some(format!("array<{}>", elem.to_lowercase())),
        ("IntegerAttr" | "FloatAttr", _) => own_type(),
        ("BoolAttr", _) => Some("bool".into()),
        ("UnitAttr", _) => Some("Unit".into()),
        ("TypeAttr", _) => Some("Type".into()),
        ("StringAttr", _) => Some(if is_any("SymbolNameAttr") { "SymbolName" } else { "string" }.into()),
        ("FlatSymbolRefAttr" | "SymbolRefAttr", _) => Some("Func".into()),
        ("ArrayAttr", _) => found("elementAttr").and_then(|item| match item.name() {
            "BoolAttr" => Some("[bool]".into()),
            "StrAttr" => Some("[string]".into()),
            _ => Some(format!("[{}]", item.record("valueType")?.scalar_type()?)),
        }),
        _ => storage.ends_with("ElementsAttr").then(|| "Elements".into()),
    };
    let is_looser = is_any("ConfinedAttr") || kind.is_none() && !is_any("AnyAttr");
    (kind.unwrap_or_else(|| "Attr".into()), is_looser)
}

/// An enum, or another attribute that its dialect defines.
fn dialect_kind(attr: Record<'_>) -> Option<String> {
    let cases = enumeration(attr).filter(|own| !own.is("BitEnum") && !own.is("BitEnumBase") && !own.is("BitEnumAttr"));
    let Some(def) = attr.chain("baseAttr").find(|base| base.is("AttrDef") && !base.text("mnemonic").is_empty()) else {
        let (width, cases) = (cases?.int("bitwidth")?, cases?.records("enumerants").collect_vec());
        let numbers = cases.iter().map(|case| case.int("value").filter(|number| (0..MOST_CASES).contains(number)));
        let case =
            |number| cases.iter().find(|case| case.int("value") == Some(number)).map_or("", |case| case.text("str"));
        let last = numbers.collect::<Option<Vec<_>>>()?.into_iter().max()?;
        return Some(format!("Enum(i{width}, [{}])", (0..=last).map(case).map(quoted).join(", ")));
    };
    let (dialect, mnemonic) = (def.record("dialect")?.text("name"), def.text("mnemonic"));
    let is_bracketed = def.text("assemblyFormat").starts_with("`<`");
    let spelling =
        quoted(&if is_bracketed { format!("#{dialect}.{mnemonic}<_>") } else { format!("#{dialect}<{mnemonic} _>") });
    match cases {
        Some(cases) => Some(format!(
            "Enum({spelling}, [{}])",
            cases.records("enumerants").map(|it| quoted(it.text("str"))).join(", ")
        )),
        None => is_bracketed.then(|| format!("Attr({spelling})")),
    }
}

/// A default, if its C++ is a literal or the case of an enum.
pub fn default(attr: Record<'_>, kind: &str) -> Option<String> {
    let code = attr.text("defaultValue");
    if let Some(cases) = enumeration(attr) {
        let case =
            cases.records("enumerants").find(|case| code.rsplit("::").next() == Some(case.text("symbol")))?.text("str");
        return Some(
            kind.strip_prefix("Attr(\"")
                .map_or_else(|| quoted(case), |rest| rest.replace("_>\")", &format!("{case}>"))),
        );
    }
    let items = code.strip_prefix('{').and_then(|rest| rest.strip_suffix('}'));
    let literal = items.map_or_else(|| code.strip_suffix('f').unwrap_or(code).to_owned(), |items| format!("[{items}]"));
    serde_json::from_str::<serde_json::Value>(&literal).is_ok_and(|value| !value.is_null()).then_some(literal)
}
