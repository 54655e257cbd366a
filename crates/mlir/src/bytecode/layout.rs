//! The order in which each op's properties are stored. A file does not say it.
//!
//! A slot that ends in `?` may be empty. One that ends in `*N` holds the sizes of N runs of values.

use std::sync::OnceLock;

use ir::Name;
use ir::ops::Registry;
use rustc_hash::FxHashMap;

use super::Encoding;

#[derive(Clone, Copy, PartialEq)]
pub enum SlotKind {
    Required,
    Optional,
    Segments(usize),
}

#[derive(Clone, Copy)]
pub struct Slot {
    pub name: Name,
    pub kind: SlotKind,
}

/// Ops and their slots. An op that has gained slots over time is listed with each set, oldest first.
pub type Rows = &'static [(&'static str, &'static str)];

/// The rows of one dialect, parsed when they are first needed.
pub struct Layouts {
    rows: Rows,
    by_op: OnceLock<FxHashMap<&'static str, Vec<Vec<Slot>>>>,
}

impl Layouts {
    pub fn new(rows: Rows) -> Layouts {
        Layouts { rows, by_op: OnceLock::new() }
    }

    fn of(&self, op: &str) -> &[Vec<Slot>] {
        let by_op = self.by_op.get_or_init(|| {
            let mut by_op = FxHashMap::<_, Vec<_>>::default();
            for (ops, slots) in self.rows {
                for op in ops.split(' ') {
                    by_op.entry(op).or_default().push(slots.split(' ').map(Slot::parse).collect());
                }
            }
            by_op
        });
        by_op.get(op).map_or(&[], Vec::as_slice)
    }
}

/// Every layout that an op has had, oldest first.
pub fn layouts(registry: &Registry, op: Name) -> &[Vec<Slot>] {
    let (dialect, short) = op.as_str().split_once('.').unwrap_or_default();
    let encoding = registry.dialect(dialect).and_then(|dialect| dialect.interfaces.get::<Encoding>());
    encoding.map_or(&[], |encoding| encoding.layouts.of(short))
}

/// The slots that an op has in its newest layout.
pub fn slots(registry: &Registry, op: Name) -> &[Slot] {
    layouts(registry, op).last().map_or(&[], Vec::as_slice)
}

impl Slot {
    fn parse(word: &str) -> Slot {
        let (name, kind) = match (word.strip_suffix('?'), word.split_once('*')) {
            (Some(name), _) => (name, SlotKind::Optional),
            (_, Some((name, runs))) => (name, SlotKind::Segments(runs.parse().expect("the table gives a count"))),
            _ => (word, SlotKind::Required),
        };
        Slot { name: Name::new(name), kind }
    }
}
