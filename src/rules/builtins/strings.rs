//! Strings. `++` joins them, and spells out a number or a type beside one.

use super::Builtin;
use crate::rules::val::Val;

pub(super) fn all() -> Vec<Builtin> {
    vec![
        Builtin::new("string.len() -> int", "How many bytes there are.", |e, a| Ok(e.bytes(&a[0])?.len().into())),
        Builtin::new("string.is_empty() -> bool", "Whether there are none.", |e, a| {
            Ok(e.bytes(&a[0])?.is_empty().into())
        }),
        Builtin::new("string.starts_with(prefix: string) -> bool", "Whether it starts so.", |e, a| {
            Ok(e.bytes(&a[0])?.starts_with(e.bytes(&a[1])?).into())
        }),
        Builtin::new("string.ends_with(suffix: string) -> bool", "Whether it ends so.", |e, a| {
            Ok(e.bytes(&a[0])?.ends_with(e.bytes(&a[1])?).into())
        }),
        Builtin::new("string.contains(part: string) -> bool", "Whether the part occurs in it.", |e, a| {
            Ok(e.text(&a[0])?.contains(e.text(&a[1])?).into())
        }),
        Builtin::new("string.split(separator: string) -> [string]", "The parts between separators.", |e, a| {
            Ok(Val::list(e.text(&a[0])?.split(e.text(&a[1])?).map(Val::string)))
        }),
        Builtin::new(
            "[T].join(separator: string) -> string",
            "The items spelled out, with the separator between them.",
            |e, a| {
                let items = e.list(&a[0])?;
                let spelled = items.iter().map(|item| e.text(item).map_or_else(|_| item.to_string(), String::from));
                Ok(Val::string(&itertools::join(spelled, e.text(&a[1])?)))
            },
        ),
    ]
}
