//! Where ops are, as `file:line`.

use ir::diagnostic::Source;
use ir::{Location, LocationKind, Module, Op};

/// The line of the module's text that `op`, or the op that it was rewritten from, is on.
pub fn line(source: &Source, module: &Module, op: Op) -> Option<usize> {
    module.offset(op).map(|offset| source.line_at(offset as usize))
}

/// That line, and then the source line that the op's location names, if it has one.
pub fn of(source: &Source, module: &Module, op: Op) -> String {
    at(source, module.offset(op), module.location(op))
}

pub fn at(source: &Source, offset: Option<u32>, location: &Location) -> String {
    let name = &source.name;
    let place = offset.map_or(name.clone(), |offset| format!("{name}:{}", source.line_at(offset as usize)));
    origin(location).map_or(place.clone(), |origin| format!("{place}, from {origin}"))
}

/// The innermost file and line in a location.
fn origin(mut location: &Location) -> Option<String> {
    loop {
        location = match location.kind()? {
            LocationKind::File { file, line, .. } => return Some(format!("{}:{line}", String::from_utf8_lossy(file))),
            LocationKind::Name { child, .. } => child,
            LocationKind::CallSite { callee, .. } => callee,
            LocationKind::Fused { parts, .. } => parts.first()?,
        };
    }
}
