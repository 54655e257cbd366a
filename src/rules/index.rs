//! The decision tree that a set's patterns share.
//!
//! Each pattern is lowered to tests of the form "the op at this position has this name". Arms with
//! the same tests share nodes, so an op pays once for each position, however many rules look there.
//! The tree only narrows the arms down: binding names, fields and guards is the matcher's work.

use bitflags::bitflags;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Engine;
use super::library::{Arm, ArmId, Library, Rule, RuleId, RuleKind};
use super::tree::{ClauseKind, Expr, ExprKind, Head, Item, Literal, OpPattern, Operands, Pattern, PatternKind};
use crate::ir::{Name, Op, Value};
use crate::ops::Traits;
use crate::tensor::Scalar;

/// How far below the root the tree looks.
const MOST_DEPTH: usize = 4;

/// Alternatives and operand orders multiply. Past this many forms a part is left to the matcher.
const MOST_FORMS: usize = 64;

/// Operand indices, from the root down.
type Position = SmallVec<[u8; MOST_DEPTH]>;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Key {
    Op(Name),
    Splat,
    /// A splat of this small whole number.
    Number(i8),
    /// Its two operands are one value.
    Twins,
    /// Nothing uses the root.
    Unused,
    /// There is no such operand, which an empty list pattern allows.
    Absent,
}

/// Tests that must all hold.
type Form = Vec<(Position, Key)>;

#[derive(Default)]
struct Node {
    /// The priorities of the arms whose tests end here.
    accepted: Vec<usize>,
    /// Every switch is taken, since arms that test different positions don't exclude one another.
    switches: Vec<Switch>,
}

struct Switch {
    position: Position,
    cases: FxHashMap<Key, usize>,
    tests: Tests,
}

bitflags! {
    /// The kinds of key that take work to find, and that a switch has a case for.
    #[derive(Clone, Copy)]
    struct Tests: u8 {
        const SPLAT = 1 << 0;
        const NUMBER = 1 << 1;
        const TWINS = 1 << 2;
        const UNUSED = 1 << 3;
    }
}

pub struct Index {
    nodes: Vec<Node>,
    /// In order of priority. A built-in rule that works on ops stands here once, and is offered every op.
    arms: Vec<ArmId>,
}

/// Some arms of an index. See [`Index::arms`].
#[derive(Default)]
pub struct Candidates(Vec<usize>);

impl Index {
    pub fn new(library: &Library, rules: &[RuleId]) -> Index {
        Index::with_arms(library, rules, |_, _| true)
    }

    /// Leaves out the arms that are not `wanted`.
    pub fn with_arms(library: &Library, rules: &[RuleId], wanted: impl Fn(&Rule, &Arm) -> bool) -> Index {
        let mut index = Index { nodes: vec![Node::default()], arms: Vec::new() };
        for &rule in rules {
            if matches!(library.rules[rule].kind, RuleKind::FoldConstants | RuleKind::MergeDuplicates) {
                index.insert(ArmId { rule, arm: 0 }, untested());
            }
            let arms = library.rules[rule].arms().iter().enumerate();
            for (arm, definition) in arms.filter(|(_, arm)| wanted(&library.rules[rule], arm)) {
                let mut forms = forms(library, &definition.roots[0], &Position::new());
                if demands_unused_root(definition) {
                    forms.iter_mut().for_each(|form| form.push((Position::new(), Key::Unused)));
                }
                index.insert(ArmId { rule, arm }, forms);
            }
        }
        index
    }

    fn insert(&mut self, arm: ArmId, forms: Vec<Form>) {
        for mut form in forms {
            form.sort_by(|(a, _), (b, _)| (a.len(), a).cmp(&(b.len(), b)));
            let node = form.into_iter().fold(0, |node, (position, key)| self.child(node, position, key));
            if self.nodes[node].accepted.last() != Some(&self.arms.len()) {
                self.nodes[node].accepted.push(self.arms.len());
            }
        }
        self.arms.push(arm);
    }

    fn child(&mut self, node: usize, position: Position, key: Key) -> usize {
        let fresh = self.nodes.len();
        let switches = &mut self.nodes[node].switches;
        let at = switches.iter().position(|switch| switch.position == position).unwrap_or_else(|| {
            switches.push(Switch { position, cases: FxHashMap::default(), tests: Tests::empty() });
            switches.len() - 1
        });
        switches[at].tests |= match key {
            Key::Splat => Tests::SPLAT,
            Key::Number(_) => Tests::NUMBER,
            Key::Twins => Tests::TWINS,
            Key::Unused => Tests::UNUSED,
            Key::Op(_) | Key::Absent => Tests::empty(),
        };
        let child = *switches[at].cases.entry(key).or_insert(fresh);
        if child == fresh {
            self.nodes.push(Node::default());
        }
        child
    }

    /// The arms that may match with `op` as their first root, in order of priority.
    pub fn candidates(&self, engine: &Engine<'_>, op: Op) -> Vec<ArmId> {
        let mut found = Candidates::default();
        self.find_candidates(engine, op, &mut found);
        self.arms(&found).collect()
    }

    /// As [`Index::candidates`], in the memory of an earlier answer.
    #[inline]
    pub fn find_candidates(&self, engine: &Engine<'_>, op: Op, Candidates(priorities): &mut Candidates) {
        priorities.clear();
        self.descend(0, engine, op, priorities);
        priorities.sort_unstable();
        priorities.dedup();
    }

    pub fn arms(&self, Candidates(priorities): &Candidates) -> impl Iterator<Item = ArmId> {
        priorities.iter().map(|&priority| self.arms[priority])
    }

    fn descend(&self, node: usize, engine: &Engine<'_>, root: Op, priorities: &mut Vec<usize>) {
        let Node { accepted, switches } = &self.nodes[node];
        accepted.iter().for_each(|&priority| priorities.push(priority));
        for switch in switches {
            if engine.classes.is_none() {
                // One op at most is at the position, so no key comes twice.
                switch.keys_at(engine, root, &mut |key| {
                    switch.cases.get(&key).into_iter().for_each(|&child| self.descend(child, engine, root, priorities));
                });
                continue;
            }
            let mut children = SmallVec::<[usize; 8]>::new();
            // In an e-graph each level multiplies the ops at a position, so deep tests cost more than they save.
            if switch.position.len() > 2 {
                children.extend(switch.cases.values().copied());
            } else {
                switch.keys_below(engine, root, &switch.position, &mut |key| {
                    children.extend(switch.cases.get(&key).copied().filter(|child| !children.contains(child)));
                });
            }
            children.iter().for_each(|&child| self.descend(child, engine, root, priorities));
        }
    }
}

impl Switch {
    /// Tells `found` of each key that holds at the switch's position, where every value has one definition.
    #[inline(always)]
    fn keys_at(&self, engine: &Engine<'_>, root: Op, found: &mut impl FnMut(Key)) {
        let (mut op, mut position) = (root, &self.position[..]);
        while let Some((&first, below)) = position.split_first() {
            let Some(operand) = self.operand(engine, op, first, below, found) else { return };
            let Some(definition) = engine.module.definition(*operand) else { return };
            (op, position) = (definition, below);
        }
        self.keys_of(engine, op, found);
    }

    /// Likewise at `position` below `op`, through all the definitions of each value.
    fn keys_below(&self, engine: &Engine<'_>, op: Op, position: &[u8], found: &mut impl FnMut(Key)) {
        let Some((&first, below)) = position.split_first() else { return self.keys_of(engine, op, found) };
        let members =
            self.operand(engine, op, first, below, found).map_or(&[][..], |operand| engine.definitions(operand));
        for definition in members.iter().filter_map(|&value| engine.module.definition(value)) {
            self.keys_below(engine, definition, below, found);
        }
    }

    /// One step down, with the keys that speak of the operand itself.
    #[inline(always)]
    fn operand<'e>(
        &self,
        engine: &'e Engine<'_>,
        op: Op,
        index: u8,
        below: &[u8],
        found: &mut impl FnMut(Key),
    ) -> Option<&'e Value> {
        let operand = engine.module.operands(op).get(usize::from(index));
        match operand {
            None => found(Key::Absent),
            Some(&operand)
                if below.is_empty()
                    && self.tests.intersects(Tests::SPLAT | Tests::NUMBER)
                    && engine.may_be_splat(operand) =>
            {
                found(Key::Splat);
                let splat = self.tests.contains(Tests::NUMBER).then(|| engine.splat(operand)).flatten();
                splat.and_then(|(_, scalar)| number_key(scalar)).into_iter().for_each(found);
            }
            Some(_) => {}
        }
        operand
    }

    #[inline(always)]
    fn keys_of(&self, engine: &Engine<'_>, op: Op, found: &mut impl FnMut(Key)) {
        let module = &*engine.module;
        if self.tests.contains(Tests::TWINS) && matches!(*module.operands(op), [a, b] if engine.same_value(a, b)) {
            found(Key::Twins);
        }
        if self.tests.contains(Tests::UNUSED) && module.is_unused(op) {
            found(Key::Unused);
        }
        found(Key::Op(module.name(op)));
    }
}

/// The key of the few numbers that no element type rounds to another.
fn number_key(number: Scalar) -> Option<Key> {
    let real = match number {
        Scalar::Int(value) => value as f64,
        Scalar::Float(value) => value,
        Scalar::Complex(value) => value.re,
    };
    [-1, 0, 1, 2].into_iter().find(|&small| f64::from(small) == real).map(Key::Number)
}

/// Whether the guard starts with `root.is_unused()`.
fn demands_unused_root(arm: &Arm) -> bool {
    let (PatternKind::Named(root, _) | PatternKind::Bind(root)) = arm.roots[0].kind else { return false };
    let Some(ClauseKind::Test(Expr { kind: ExprKind::Builtin(overloads, arguments), .. })) =
        arm.guard.first().map(|clause| &clause.kind)
    else {
        return false;
    };
    overloads[0].name == "is_unused" && matches!(arguments[0].kind, ExprKind::Slot(slot) if slot == root)
}

fn untested() -> Vec<Form> {
    vec![Form::new()]
}

/// Forms of which one holds wherever `pattern` matches at `position`.
fn forms(library: &Library, pattern: &Pattern, position: &Position) -> Vec<Form> {
    let found = match &pattern.kind {
        PatternKind::Named(_, inner)
        | PatternKind::Guarded { pattern: inner, .. }
        | PatternKind::Result { op: inner, .. } => forms(library, inner, position),
        PatternKind::Either(alternatives) => {
            alternatives.iter().flat_map(|one| forms(library, one, position)).collect()
        }
        PatternKind::Op(op) => op_forms(library, op, position),
        _ => vec![
            splat_key(pattern)
                .filter(|_| !position.is_empty())
                .map(|key| (position.clone(), key))
                .into_iter()
                .collect(),
        ],
    };
    let too_many = found.len() > MOST_FORMS && !position.is_empty();
    if too_many || found.iter().any(Form::is_empty) { untested() } else { found }
}

fn splat_key(pattern: &Pattern) -> Option<Key> {
    let number = match &pattern.kind {
        PatternKind::Splat(_) | PatternKind::Near(_) => return Some(Key::Splat),
        PatternKind::Equal(Expr { kind: ExprKind::Literal(literal), .. }) => match *literal {
            Literal::Int(value) => Scalar::Int(value),
            Literal::Bool(value) => Scalar::Int(value.into()),
            Literal::Float(value) => Scalar::Float(value),
            _ => return None,
        },
        _ => return None,
    };
    number_key(number).or(Some(Key::Splat))
}

fn op_forms(library: &Library, op: &OpPattern, position: &Position) -> Vec<Form> {
    let names = match &op.head {
        Head::Named(name) => std::slice::from_ref(name),
        Head::Class { members: Some(members), .. } => members,
        Head::Class { members: None, .. } => return untested(),
    };
    let leading = leading_operands(library, op);
    // For each of the orders in which operands may match, computed once for a whole class.
    let mut by_order: [Option<Vec<Form>>; 2] = [None, None];
    let mut found = Vec::new();
    let twins = has_twin_operands(library, op).then(|| (position.clone(), Key::Twins));
    for &name in names {
        let orders = if library.schema(name).traits().contains(Traits::COMMUTATIVE) { 2 } else { 1 };
        for (swapped, below) in by_order.iter_mut().enumerate().take(orders) {
            let below = below.get_or_insert_with(|| operand_forms(library, &leading, position, swapped));
            found.extend(
                below.iter().map(|form| [&[(position.clone(), Key::Op(name))], twins.as_slice(), form].concat()),
            );
        }
    }
    found
}

/// Whether the pattern is like `x - x`.
fn has_twin_operands(library: &Library, op: &OpPattern) -> bool {
    let is_plain = match (&op.operands, &op.head) {
        (Operands::Flat(items), _) => items.iter().all(|item| matches!(item, Item::One(_))),
        (Operands::Grouped(_), Head::Named(name)) => {
            library.schema(*name).operands().iter().all(|group| !group.variadic)
        }
        (Operands::Grouped(_), Head::Class { .. }) => false,
    };
    is_plain
        && matches!(op.operand_patterns()[..], [Pattern { kind: PatternKind::Bind(a), .. }, Pattern { kind: PatternKind::Bind(b), .. }] if a == b)
}

/// An operand's pattern, and whether the operand may be missing.
type Leading<'a> = (&'a Pattern, bool);

fn operand_forms(library: &Library, leading: &[Leading<'_>], position: &Position, swapped: usize) -> Vec<Form> {
    let mut product = untested();
    for (index, &(pattern, optional)) in
        leading.iter().enumerate().take(if position.len() < MOST_DEPTH { 8 } else { 0 })
    {
        let below: Position = position.iter().copied().chain([(index ^ swapped) as u8]).collect();
        let mut choices = forms(library, pattern, &below);
        if optional && choices != untested() {
            choices.push(vec![(below, Key::Absent)]);
        }
        if product.len() * choices.len() <= MOST_FORMS / 2 {
            product = itertools::iproduct!(&product, &choices)
                .map(|(first, second)| [first.as_slice(), second].concat())
                .collect();
        }
    }
    product
}

/// The patterns of the first operands, as far as their positions are fixed.
fn leading_operands<'a>(library: &Library, op: &'a OpPattern) -> Vec<Leading<'a>> {
    let mut leading = Vec::new();
    match (&op.operands, &op.head) {
        (Operands::Flat(items), _) => drop(push_items(items, true, &mut leading)),
        (Operands::Grouped(patterns), Head::Named(name)) => {
            let groups = library.schema(*name).operands();
            for (group, pattern) in groups.iter().zip(patterns) {
                if !group.variadic {
                    leading.push((pattern, false));
                } else if !push_list(pattern, std::ptr::eq(group, &groups[groups.len() - 1]), &mut leading) {
                    break;
                }
            }
        }
        (Operands::Grouped(_), Head::Class { .. }) => {}
    }
    leading
}

/// Says whether the list's length is fixed, so that what follows it has a position too.
fn push_list<'a>(list: &'a Pattern, is_last: bool, leading: &mut Vec<Leading<'a>>) -> bool {
    match &list.kind {
        PatternKind::List(items) => return push_items(items, is_last, leading),
        // If the list is empty and something follows it, that takes the position.
        PatternKind::Each(each) if is_last => leading.push((&each.element, true)),
        _ => {}
    }
    false
}

fn push_items<'a>(items: &'a [Item<Pattern>], is_last: bool, leading: &mut Vec<Leading<'a>>) -> bool {
    items.iter().enumerate().all(|(index, item)| match item {
        Item::One(pattern) => {
            leading.push((pattern, false));
            true
        }
        Item::Spread(list) => push_list(list, is_last && index + 1 == items.len(), leading),
    })
}
