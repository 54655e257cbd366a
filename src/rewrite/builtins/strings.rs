//! Strings. `++` joins them, and spells out a number or a type beside one.

use heck::{ToSnakeCase, ToUpperCamelCase};

use super::Run;
use crate::lang::builtins::Strings;
use crate::rewrite::{Coerce, Val};

pub(super) fn run(builtin: Strings) -> Run {
    match builtin {
        Strings::Len => |e, a| Ok(e.bytes(&a[0])?.len().into()),
        Strings::IsEmpty => |e, a| Ok(e.bytes(&a[0])?.is_empty().into()),
        Strings::StartsWith => |e, a| Ok(e.bytes(&a[0])?.starts_with(e.bytes(&a[1])?).into()),
        Strings::EndsWith => |e, a| Ok(e.bytes(&a[0])?.ends_with(e.bytes(&a[1])?).into()),
        Strings::Contains => |e, a| Ok(e.text(&a[0])?.contains(e.text(&a[1])?).into()),
        Strings::SnakeCase => |e, a| Ok(Val::string(&e.text(&a[0])?.to_snake_case())),
        Strings::CamelCase => |e, a| Ok(Val::string(&e.text(&a[0])?.to_upper_camel_case())),
        Strings::Split => |e, a| Ok(Val::list(e.text(&a[0])?.split(e.text(&a[1])?).map(Val::string))),
        Strings::Join => |e, a| {
            let items = e.list(&a[0])?;
            let spelled = items.iter().map(|item| e.text(item).map_or_else(|_| item.to_string(), String::from));
            Ok(Val::string(&itertools::join(spelled, e.text(&a[1])?)))
        },
    }
}
