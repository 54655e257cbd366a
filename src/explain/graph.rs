//! A few ops as an SVG picture, with operands above their users.

use std::fmt::Write;

use indexmap::IndexMap;
use ir::{Module, Op, Value};
use mlir::text;

use super::page::escape;

const MOST_OPS: usize = 14;
const MOST_OPERANDS: usize = 6;
const MOST_CHARACTERS: usize = 24;
const WIDTH: usize = 168;
const HEIGHT: usize = 40;
const GAP: usize = 26;

struct Node {
    class: &'static str,
    lines: [String; 2],
    tooltip: String,
    sources: Vec<usize>,
    row: usize,
}

/// Draws `ops`, which are in the order in which they run. What they use from elsewhere, and any of
/// `results` that they don't define, is drawn as an input.
pub fn draw(module: &Module, ops: &[Op], results: &[Value], class: &'static str) -> String {
    let mut nodes: IndexMap<Result<Op, Value>, Node> = IndexMap::new();
    let node_of = |nodes: &mut IndexMap<_, Node>, value: Value| {
        module.definition(value).and_then(|op| nodes.get_index_of(&Ok(op))).unwrap_or_else(|| {
            let lines = [format!("%{}", value.index()), module.ty(value).to_string()];
            nodes
                .insert_full(
                    Err(value),
                    Node { class: "input", tooltip: lines.join(": "), lines, sources: Vec::new(), row: 0 },
                )
                .0
        })
    };
    let shown = &ops[ops.len().saturating_sub(MOST_OPS)..];
    for &op in shown {
        let sources: Vec<usize> =
            module.operands(op).iter().take(MOST_OPERANDS).map(|&operand| node_of(&mut nodes, operand)).collect();
        let row = sources.iter().map(|&source| nodes[source].row + 1).max().unwrap_or(0);
        let (name, usual) = (module.name(op).as_str(), format!("{}.", module.registry.default_dialect()));
        let lines = [name.strip_prefix(&usual).unwrap_or(name).into(), itertools::join(module.result_types(op), ", ")];
        nodes.insert(Ok(op), Node { class, lines, tooltip: text::describe(module, &[op]), sources, row });
    }
    for &result in results.iter().take(MOST_OPERANDS) {
        node_of(&mut nodes, result);
    }
    let mut nodes: Vec<Node> = nodes.into_values().collect();
    // An input sits just above its first user, so that edges stay short.
    for position in 0..nodes.len() {
        let first_user = nodes.iter().filter(|user| user.sources.contains(&position)).map(|user| user.row).min();
        if let Some(row) = first_user.filter(|_| nodes[position].sources.is_empty()) {
            nodes[position].row = row - 1;
        }
    }
    let omitted = if shown.len() < ops.len() {
        format!("<p>The last {MOST_OPS} of {} ops.</p>", ops.len())
    } else {
        String::new()
    };
    if nodes.is_empty() { "<p>Nothing.</p>".into() } else { render(&nodes) + &omitted }
}

fn render(nodes: &[Node]) -> String {
    let in_row = |nodes: &[Node], row| nodes.iter().filter(|node| node.row == row).count();
    let columns = nodes.iter().map(|node| in_row(nodes, node.row)).max().unwrap_or(1);
    let rows = nodes.iter().map(|node| node.row + 1).max().unwrap_or(1);
    let corner = |position: usize| {
        let row = nodes[position].row;
        let half_columns = columns - in_row(nodes, row) + 2 * in_row(&nodes[..position], row);
        (half_columns * (WIDTH + GAP) / 2 + 1, row * (HEIGHT + GAP) + 1)
    };
    let (width, height) = (columns * (WIDTH + GAP) - GAP + 2, rows * (HEIGHT + GAP) - GAP + 2);
    let (mut edges, mut boxes) = (String::new(), String::new());
    for (position, node) in nodes.iter().enumerate() {
        let (x, y) = corner(position);
        for (operand, &source) in node.sources.iter().enumerate() {
            let (from_x, from_y) = (corner(source).0 + WIDTH / 2, corner(source).1 + HEIGHT);
            let (to_x, bend) = (x + WIDTH * (operand + 1) / (node.sources.len() + 1), from_y.midpoint(y));
            let _ = write!(edges, r#"<path d="M{from_x} {from_y}C{from_x} {bend} {to_x} {bend} {to_x} {y}"/>"#);
        }
        let [title, subtitle] = node.lines.each_ref().map(|line| escape(&super::shorten(line, MOST_CHARACTERS)));
        let (tooltip, middle) = (escape(&super::shorten(&node.tooltip, 400)), WIDTH / 2);
        let _ = write!(
            boxes,
            r#"<g class="{}" transform="translate({x} {y})"><title>{tooltip}</title><rect width="{WIDTH}" height="{HEIGHT}" rx="6"/><text x="{middle}" y="17">{title}</text><text class="type" x="{middle}" y="32">{subtitle}</text></g>"#,
            node.class
        );
    }
    format!(r#"<svg viewBox="0 0 {width} {height}" width="{width}">{edges}{boxes}</svg>"#)
}
