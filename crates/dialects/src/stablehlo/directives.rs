//! The discardable attributes that XLA obeys: shardings, layouts, frontend attributes and execution threads.

use ir::ops::Directive;
use ir::{Attr, Name};

pub fn recognize(name: Name, value: &Attr) -> Option<Directive> {
    let name = name.as_str();
    let says_nothing = match value {
        Attr::Dict(entries) => entries.is_empty(),
        _ => {
            matches!((name, value.as_str()), ("mhlo.layout_mode", Some("default")) | ("execution_thread", Some("main")))
        }
    };
    let is_obeyed = ["sdy.", "mhlo.", "xla."].iter().any(|prefix| name.starts_with(prefix))
        || ["execution_thread", "xla_shape", "result_layout", "source_layout"].contains(&name);
    let holds_rule = || matches!(value, Attr::Dict(entries) if entries.get("xla.sdy.sharding_rule").is_some());
    (is_obeyed && !says_nothing).then(|| Directive {
        describes_operands: name == "sdy.sharding_rule" || name == "source_layout" || holds_rule(),
        describes_elements: name == "xla_shape",
    })
}
