//! The decision tree that a set's patterns share.
//!
//! Each pattern is lowered to tests of the form "the op at this position has this name". Arms with
//! the same tests share nodes, so an op pays once for each position, however many rules look there.
//! The tree only narrows the arms down: binding names, fields and guards is the matcher's work.

mod forms;

use bitflags::bitflags;
use ir::tensor::Scalar;
use ir::{Name, Op, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use self::forms::{forms, guard_key, untested};
use crate::lang::library::{Arm, ArmId, Library, Rule, RuleId, RuleKind};
use crate::rewrite::Dataflow;

/// How far below the root the tree looks.
const MOST_DEPTH: usize = 4;

/// Operand indices, from the root down.
type Position = SmallVec<[u8; MOST_DEPTH]>;

/// In a position, it stands for each operand in turn.
const ANY_OPERAND: u8 = u8::MAX;

#[derive(Clone, Copy, PartialEq)]
enum Key {
    Op(Name),
    Splat,
    /// A splat of this small whole number.
    Number(i8),
    /// Its two operands are one value.
    Twins,
    /// Nothing uses the root.
    Unused,
    /// The root gives a tensor without elements.
    Empty,
    /// There is no such operand, which an empty list pattern allows.
    Absent,
}

impl Key {
    #[inline(always)]
    fn code(self) -> u32 {
        match self {
            Key::Splat => 0,
            Key::Twins => 1,
            Key::Unused => 2,
            Key::Empty => 3,
            Key::Absent => 4,
            Key::Number(number) => 5 + u32::from(number as u8),
            Key::Op(name) => 5 + 256 + name.index() as u32,
        }
    }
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
    /// Whether it names one operand at each step.
    is_single: bool,
    /// From the code of a key to a node.
    cases: FxHashMap<u32, u32>,
    /// A bit for the code of each case, modulo 64, which rules most other keys out.
    filter: u64,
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
        const EMPTY = 1 << 4;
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
                if let Some(key) = guard_key(definition) {
                    forms.iter_mut().for_each(|form| form.push((Position::new(), key)));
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
            let is_single = !position.contains(&ANY_OPERAND);
            switches.push(Switch {
                position,
                is_single,
                cases: FxHashMap::default(),
                filter: 0,
                tests: Tests::empty(),
            });
            switches.len() - 1
        });
        switches[at].tests |= match key {
            Key::Splat => Tests::SPLAT,
            Key::Number(_) => Tests::NUMBER,
            Key::Twins => Tests::TWINS,
            Key::Unused => Tests::UNUSED,
            Key::Empty => Tests::EMPTY,
            Key::Op(_) | Key::Absent => Tests::empty(),
        };
        switches[at].filter |= 1 << (key.code() % 64);
        let child = *switches[at].cases.entry(key.code()).or_insert(fresh as u32) as usize;
        if child == fresh {
            self.nodes.push(Node::default());
        }
        child
    }

    /// False only if no op of this name has any candidate.
    #[inline]
    pub fn may_match(&self, name: Name) -> bool {
        let passes = |switch: &Switch| {
            !switch.position.is_empty() || !switch.tests.is_empty() || switch.case(Key::Op(name)).is_some()
        };
        !self.nodes[0].accepted.is_empty() || self.nodes[0].switches.iter().any(passes)
    }

    /// The arms that may match with `op` as their first root, in order of priority.
    pub fn candidates(&self, flow: Dataflow<'_>, op: Op) -> Vec<ArmId> {
        let mut found = Candidates::default();
        self.find_candidates(flow, op, &mut found);
        self.arms(&found).collect()
    }

    /// As [`Index::candidates`], in the memory of an earlier answer.
    #[inline]
    pub fn find_candidates(&self, flow: Dataflow<'_>, op: Op, Candidates(priorities): &mut Candidates) {
        priorities.clear();
        self.descend(0, flow, op, priorities);
        if !priorities.is_sorted_by(|a, b| a < b) {
            priorities.sort_unstable();
            priorities.dedup();
        }
    }

    pub fn arms(&self, Candidates(priorities): &Candidates) -> impl Iterator<Item = ArmId> {
        priorities.iter().map(|&priority| self.arms[priority])
    }

    /// Most nodes are leaves, which are not worth a call.
    #[inline(always)]
    fn descend(&self, node: usize, flow: Dataflow<'_>, root: Op, priorities: &mut Vec<usize>) {
        let Node { accepted, switches } = &self.nodes[node];
        accepted.iter().for_each(|&priority| priorities.push(priority));
        if !switches.is_empty() {
            self.take_switches(switches, flow, root, priorities);
        }
    }

    fn take_switches(&self, switches: &[Switch], flow: Dataflow<'_>, root: Op, priorities: &mut Vec<usize>) {
        for switch in switches {
            if flow.classes.is_some() || !switch.is_single {
                self.take_switch_on_several(switch, flow, root, priorities);
                continue;
            }
            // One op at most is at the position, so no key comes twice.
            let op = switch.op_at(Dataflow { classes: None, ..flow }, root, &mut |key| {
                switch.case(key).into_iter().for_each(|child| self.descend(child, flow, root, priorities));
            });
            if let Some(child) = op.and_then(|op| switch.case(Key::Op(flow.module.name(op)))) {
                self.descend(child, flow, root, priorities);
            }
        }
    }

    #[inline(never)]
    fn take_switch_on_several(&self, switch: &Switch, flow: Dataflow<'_>, root: Op, priorities: &mut Vec<usize>) {
        let mut children = SmallVec::<[usize; 8]>::new();
        // In an e-graph each level multiplies the ops at a position, so deep tests cost more than they save.
        if flow.classes.is_some() && switch.position.len() > 2 {
            children.extend(switch.cases.values().map(|&child| child as usize));
        } else {
            switch.keys_below(flow, root, &switch.position, &mut |key| {
                if let Some(child) = switch.case(key).filter(|child| !children.contains(child)) {
                    children.push(child);
                }
            });
        }
        children.iter().for_each(|&child| self.descend(child, flow, root, priorities));
    }
}

impl Switch {
    #[inline(always)]
    fn case(&self, key: Key) -> Option<usize> {
        if self.filter & 1 << (key.code() % 64) == 0 {
            return None;
        }
        self.cases.get(&key.code()).map(|&child| child as usize)
    }

    /// The op at the switch's position, where every value has one definition. `found` hears of the other keys there.
    #[inline(always)]
    fn op_at(&self, flow: Dataflow<'_>, root: Op, found: &mut impl FnMut(Key)) -> Option<Op> {
        let (mut op, mut position) = (root, &self.position[..]);
        while let Some((&first, below)) = position.split_first() {
            (op, position) = (flow.module.definition(*self.operand(flow, op, first.into(), below, found)?)?, below);
        }
        if self.tests.intersects(Tests::TWINS | Tests::UNUSED | Tests::EMPTY) {
            self.properties_of(flow, op, found);
        }
        Some(op)
    }

    /// Tells `found` of each key that holds at `position` below `op`, through all the operands and definitions that it may mean.
    fn keys_below(&self, flow: Dataflow<'_>, op: Op, position: &[u8], found: &mut impl FnMut(Key)) {
        let Some((&first, below)) = position.split_first() else {
            self.properties_of(flow, op, found);
            return found(Key::Op(flow.module.name(op)));
        };
        let (all, first) = (0..flow.module.operands(op).len(), usize::from(first));
        for index in if first == usize::from(ANY_OPERAND) { all } else { first..first + 1 } {
            let members =
                self.operand(flow, op, index, below, found).map_or(&[][..], |operand| flow.definitions(operand));
            for definition in members.iter().filter_map(|&value| flow.module.definition(value)) {
                self.keys_below(flow, definition, below, found);
            }
        }
    }

    /// One step down, with the keys that speak of the operand itself.
    #[inline(always)]
    fn operand<'e>(
        &self,
        flow: Dataflow<'e>,
        op: Op,
        index: usize,
        below: &[u8],
        found: &mut impl FnMut(Key),
    ) -> Option<&'e Value> {
        let operand = flow.module.operands(op).get(index);
        match operand {
            None => found(Key::Absent),
            Some(&operand)
                if below.is_empty()
                    && self.tests.intersects(Tests::SPLAT | Tests::NUMBER)
                    && flow.may_be_splat(operand) =>
            {
                found(Key::Splat);
                let splat = self.tests.contains(Tests::NUMBER).then(|| flow.splat(operand)).flatten();
                splat.and_then(|(_, scalar)| number_key(scalar)).into_iter().for_each(found);
            }
            Some(_) => {}
        }
        operand
    }

    #[inline(always)]
    fn properties_of(&self, flow: Dataflow<'_>, op: Op, found: &mut impl FnMut(Key)) {
        let module = flow.module;
        if self.tests.contains(Tests::TWINS) && matches!(*module.operands(op), [a, b] if flow.same_value(a, b)) {
            found(Key::Twins);
        }
        if self.tests.contains(Tests::UNUSED) && module.is_unused(op) {
            found(Key::Unused);
        }
        if self.tests.contains(Tests::EMPTY)
            && module.results(op).any(|result| module.ty(result).element_count() == Some(0))
        {
            found(Key::Empty);
        }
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
