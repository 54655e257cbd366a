mod formatting;
mod generate;
mod properties;
mod syntax;

/// Every construct of the language, formatted.
const TOUR: &str = include_str!("tour.rw");

/// A tree's `Debug` text without its spans.
fn shape(tree: &impl std::fmt::Debug) -> String {
    let text = format!("{tree:?}");
    let mut parts = text.split("Span {");
    let first = parts.next().into_iter();
    first.chain(parts.map(|part| part.split_once('}').map_or(part, |(_, rest)| rest))).collect()
}
