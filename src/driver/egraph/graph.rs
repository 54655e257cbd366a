//! A segment of a block as an e-graph.
//!
//! Each node has a shadow in a scratch module, so that the one matcher can read it as an op.

use egg::{EGraph, Id, Language};
use ir::ops::Traits;
use ir::{Dict, Location, Mapping, Module, Name, Op, Point, Types, Value, edit};
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::{SmallVec, smallvec};

use super::analysis::KeepKnowledge;
use crate::lang::{ArmId, RuleId};
use crate::rewrite::{self, Facts, Fault, Plan, Replacement, Rewriter, Val};

/// Closed regions with up to this many ops, such as reducers, are part of a node.
const MOST_NESTED_OPS: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Head {
    /// A value from before the segment.
    Outside(Value),
    /// An op that stays as it is. Its children are all that it uses and the fixed op before it, so
    /// every extraction without a cycle keeps effects in order.
    Fixed(Op),
    /// A pure op, by the number of its [`Form`]. With several results, it stands for all of them.
    Pure(usize),
    /// One result of its child.
    Result(usize),
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Node {
    pub head: Head,
    pub children: SmallVec<[Id; 2]>,
}

impl Language for Node {
    type Discriminant = std::mem::Discriminant<Head>;

    fn discriminant(&self) -> Self::Discriminant {
        std::mem::discriminant(&self.head)
    }

    fn matches(&self, other: &Node) -> bool {
        self.head == other.head && self.children.len() == other.children.len()
    }

    fn children(&self) -> &[Id] {
        &self.children
    }

    fn children_mut(&mut self) -> &mut [Id] {
        &mut self.children
    }
}

/// All of an op but its operands. Of its regions it has only hashes.
#[derive(PartialEq, Eq, Hash)]
struct Form(Name, Dict, Dict, Types, SmallVec<[u64; 1]>);

/// What is known of a node beyond its head and children.
#[derive(Clone, Copy, Default)]
pub struct Trace {
    /// In the scratch module. Only a pure op has one.
    pub shadow: Option<Op>,
    /// In the scratch module. Only a node that is one value has one.
    pub value: Option<Value>,
    /// The op of the input that it was read from.
    pub source: Option<Op>,
    pub built_by: Option<ArmId>,
}

pub struct Graph {
    egraph: EGraph<Node, KeepKnowledge>,
    /// For each form, its numbers with an op for each, since regions with one hash may differ.
    forms: FxHashMap<Form, SmallVec<[(usize, Op); 1]>>,
    /// By node.
    pub traces: Vec<Trace>,
    /// The node of each value of the scratch module.
    shadowed: FxHashMap<Value, Id>,
    /// The values of the input whose shadows have only a type.
    stand_ins: Vec<(Value, Id)>,
    /// The results of the segment's pure ops.
    pub replaceable: Vec<(Value, Id)>,
    /// What must be computed.
    pub roots: Vec<Id>,
    /// The merges that rules asked for.
    pub unions: Vec<(Id, ArmId)>,
    /// The nodes of the input come first.
    pub nodes_read: usize,
}

/// Whether an op can be a node that rules match and that extraction may drop, move or repeat.
fn is_transparent(rewriter: &mut Rewriter<'_>, op: Op) -> bool {
    let (module, def) = (&*rewriter.module, rewriter.library.def(rewriter.module.name(op)));
    let is_plain = |op: Op| module.def(op).callees.is_empty();
    module.results(op).len() > 0
        && !def.traits.intersects(Traits::BARRIER | Traits::LOOP | Traits::BRANCH)
        && module.walk(op).enumerate().all(|(count, op)| count <= MOST_NESTED_OPS && is_plain(op))
        && module.regions(op).all(|region| module.captures(region).is_empty())
        && rewriter.is_pure(op)
}

/// Extraction weighs only costs, and could pick a form of a size that shape refinement does not evaluate.
fn computes_size(rewriter: &mut Rewriter<'_>, op: Op) -> bool {
    rewriter.module.constant(op).is_none() && rewriter.module.results(op).any(|result| rewriter.gives_size(result))
}

impl Graph {
    /// The graph of some consecutive ops, and its scratch module. There is none if no op is
    /// transparent, or if a use precedes its definition, as graph regions allow.
    pub fn read(rewriter: &mut Rewriter<'_>, segment: &[Op]) -> Option<(Graph, Module)> {
        let transparent: Vec<bool> = segment
            .iter()
            .map(|&op| !rewriter.module.is_unused(op) && is_transparent(rewriter, op) && !computes_size(rewriter, op))
            .collect();
        if !transparent.contains(&true) {
            return None;
        }
        let graph = Graph {
            egraph: EGraph::new(KeepKnowledge),
            forms: FxHashMap::default(),
            traces: Vec::new(),
            shadowed: FxHashMap::default(),
            stand_ins: Vec::new(),
            replaceable: Vec::new(),
            roots: Vec::new(),
            unions: Vec::new(),
            nodes_read: 0,
        };
        let rewriter = &*rewriter;
        let mut reader = Reader {
            rewriter,
            graph,
            shadows: Module::new(&rewriter.library.registry),
            mapping: Mapping::default(),
            fixed: None,
        };
        reader.shadows.target = rewriter.module.target;
        for (&op, is_transparent) in segment.iter().zip(transparent) {
            if rewriter.module.results(op).any(|result| reader.mapping.contains(result)) {
                return None;
            }
            if is_transparent { reader.read_pure(op) } else { reader.read_fixed(op) }
        }
        let Reader { mut graph, shadows, fixed, .. } = reader;
        let (module, members) = (&*rewriter.module, segment.iter().copied().collect::<FxHashSet<Op>>());
        let is_outside = |user: Op| !module.ancestors(user).any(|outer| members.contains(&outer));
        let escaping = graph.replaceable.iter().filter(|&&(value, _)| module.users(value).any(is_outside));
        graph.roots = escaping.map(|&(_, id)| id).chain(fixed).collect();
        graph.nodes_read = graph.len();
        graph.egraph.rebuild();
        Some((graph, shadows))
    }

    pub fn len(&self) -> usize {
        self.traces.len()
    }

    pub fn has_equalities(&self) -> bool {
        !self.unions.is_empty()
    }

    pub fn node(&self, node: usize) -> &Node {
        &self.egraph.nodes()[node]
    }

    fn add(&mut self, head: Head, children: SmallVec<[Id; 2]>, trace: Trace) -> Id {
        let id = self.egraph.add_uncanonical(Node { head, children });
        if usize::from(id) == self.traces.len() {
            self.traces.push(trace);
        }
        self.shadowed.extend(trace.value.map(|value| (value, id)));
        id
    }

    /// Adds an op of the scratch module, whose operands have nodes already.
    fn add_shadow(&mut self, module: &Module, op: Op, trace: Trace) {
        let fresh = self.len();
        let hashes = module.regions(op).map(|region| edit::region_hash(module, region)).collect();
        let fields = edit::significant_fields(module, op);
        let form = Form(module.name(op), fields, module.attrs(op).clone(), module.result_types(op), hashes);
        let known = self.forms.entry(form).or_default();
        let is_alike =
            |other| module.regions(op).zip(module.regions(other)).all(|(a, b)| edit::same_region(module, a, b));
        let number = known.iter().find(|&&(_, other)| is_alike(other)).map_or(fresh, |&(number, _)| number);
        known.extend((number == fresh).then_some((number, op)));

        let mut children: SmallVec<[Id; 2]> =
            module.operands(op).iter().map(|operand| self.egraph.find(self.shadowed[operand])).collect();
        if module.traits(op).contains(Traits::COMMUTATIVE) {
            children.sort_unstable();
        }
        let only = (module.results(op).len() == 1).then(|| module.result(op, 0));
        let id = self.add(Head::Pure(number), children, Trace { shadow: Some(op), value: only, ..trace });
        for (index, result) in module.results(op).enumerate().filter(|_| only.is_none()) {
            self.add(Head::Result(index), smallvec![id], Trace { value: Some(result), source: None, ..trace });
        }
        for node in fresh..self.len() {
            let data = &mut self.egraph[Id::from(node)].data;
            (data.constant, data.attrs) = (module.constant(op).cloned(), module.attrs(op).clone());
        }
    }

    /// Adds what a plan built in the scratch module, and merges each root with its replacement.
    pub fn assert(&mut self, rewriter: &mut Rewriter<'_>, arm: ArmId, plan: Box<Plan>) {
        let pairs = |Replacement { op, values }: &Replacement| {
            rewriter.module.results(*op).zip(values.clone().into_iter().flatten())
        };
        let (old, new): (Vec<Value>, Vec<Value>) = plan.replacements.iter().flat_map(pairs).unzip();
        let built = edit::in_dependency_order(rewriter.module, &new, |op| plan.checkpoint.precedes(op));
        if rewriter.module.types(&old) != rewriter.module.types(&new)
            || !built.iter().all(|&op| is_transparent(rewriter, op))
        {
            return rewriter.abandon(plan);
        }
        let before = self.len();
        for &op in &built {
            self.add_shadow(rewriter.module, op, Trace { built_by: Some(arm), ..Trace::default() });
        }
        for (old, new) in old.iter().zip(&new) {
            let (old, new) = (self.shadowed[old], self.shadowed[new]);
            if self.egraph[old].data.agrees_with(&self.egraph[new].data) && self.egraph.union(old, new) {
                self.unions.push((old, arm));
            }
        }
        if self.len() == before {
            for result in built.into_iter().flat_map(|op| rewriter.module.results(op)) {
                self.shadowed.remove(&result);
            }
            rewriter.abandon(plan);
        }
    }

    /// Gives the classes that stand for values of the module, such as a loop's results, what is known of those there.
    pub fn import_facts(&mut self, rewriter: &mut Rewriter<'_>) -> Result<(), Box<Fault>> {
        for (&(value, id), fact) in self.stand_ins.iter().cartesian_product(rewriter.library.facts().collect_vec()) {
            self.egraph[id].data.learn(&[(fact, rewriter.evaluator().fact(fact, value)?)]);
        }
        Ok(())
    }

    pub fn keep_facts(&mut self, facts: &Facts) {
        for (value, known) in facts.all().sorted_unstable_by_key(|(value, _)| *value) {
            if let Some(&id) = self.shadowed.get(&value) {
                self.egraph[id].data.learn(known);
            }
        }
    }

    pub fn rebuild(&mut self) {
        self.egraph.rebuild();
    }

    /// Whether a node needs its own class, as `x * 1` does. It can't be chosen, and rules would build on it without end.
    fn is_detour(&self, node: usize) -> bool {
        let class = self.egraph.find(node.into());
        self.node(node).children.iter().any(|&child| self.egraph.find(child) == class)
    }

    /// The classes as they are now. They and their nodes are ordered by age, never by hash.
    pub fn classes(&self) -> Classes {
        let mut classes = Classes::default();
        let (mut numbers, mut seen) = (vec![None; self.len()], FxHashSet::default());
        for (node, trace) in self.traces.iter().enumerate() {
            let class = *numbers[usize::from(self.egraph.find(node.into()))].get_or_insert(classes.nodes.len());
            if class == classes.nodes.len() {
                classes.nodes.push(SmallVec::new());
                classes.values.push(SmallVec::new());
                classes.facts.push(self.egraph[Id::from(node)].data.facts.clone());
            }
            classes.of_node.push(class);
            if !self.is_detour(node)
                && seen.insert(self.node(node).clone().map_children(|child| self.egraph.find(child)))
            {
                classes.nodes[class].push(node);
                classes.values[class].extend(trace.value);
            }
        }
        classes.of_value = vec![None; self.shadowed.keys().max().map_or(0, |last| last.index() + 1)];
        for (value, &id) in &self.shadowed {
            classes.of_value[value.index()] = Some(classes.of_node[usize::from(id)]);
        }
        classes
    }
}

struct Reader<'r, 'e> {
    rewriter: &'r Rewriter<'e>,
    graph: Graph,
    shadows: Module,
    /// From the input to the scratch module.
    mapping: Mapping,
    /// The latest fixed op.
    fixed: Option<Id>,
}

impl Reader<'_, '_> {
    fn node_of(&mut self, value: Value) -> Id {
        if !self.mapping.contains(value) {
            let module = &*self.rewriter.module;
            let is_constant = |&op: &Op| self.rewriter.module.constant(op).is_some() && module.operands(op).is_empty();
            let constant = module.definition(value).filter(is_constant);
            match constant {
                Some(op) => drop(self.import(op)),
                None => self.stand_in(value),
            }
            let trace = Trace { value: Some(self.mapping.get(value)), ..Trace::default() };
            let id = self.graph.add(Head::Outside(value), smallvec![], trace);
            self.graph.egraph[id].data.constant = constant.and_then(|op| self.rewriter.module.constant(op)).cloned();
            self.graph.stand_ins.extend(constant.is_none().then_some((value, id)));
        }
        self.graph.shadowed[&self.mapping.get(value)]
    }

    /// Gives `value` a shadow of which only the type is known.
    fn stand_in(&mut self, value: Value) {
        let argument =
            self.shadows.add_argument(self.shadows.body(), self.rewriter.module.ty(value), Location::UNKNOWN);
        self.mapping.insert(value, argument);
    }

    fn import(&mut self, op: Op) -> Op {
        let shadow = self.shadows.import_op(self.rewriter.module, op, &mut self.mapping);
        self.shadows.insert(Point::End(self.shadows.body()), shadow);
        shadow
    }

    fn read_pure(&mut self, op: Op) {
        let module = &*self.rewriter.module;
        for &operand in module.operands(op) {
            self.node_of(operand);
        }
        let shadow = self.import(op);
        let trace = Trace { source: Some(op), ..Trace::default() };
        self.graph.add_shadow(&self.shadows, shadow, trace);
        for result in module.results(op) {
            let id = self.node_of(result);
            self.graph.replaceable.push((result, id));
        }
    }

    fn read_fixed(&mut self, op: Op) {
        let module = &*self.rewriter.module;
        let captures = module.regions(op).flat_map(|region| module.captures(region));
        let mut children: SmallVec<[Id; 2]> = self.fixed.into_iter().collect();
        children.extend(module.operands(op).iter().copied().chain(captures).map(|value| self.node_of(value)));
        let id = self.graph.add(Head::Fixed(op), children, Trace { source: Some(op), ..Trace::default() });
        self.fixed = Some(id);
        for (index, result) in module.results(op).enumerate() {
            self.stand_in(result);
            let trace = Trace { value: Some(self.mapping.get(result)), ..Trace::default() };
            let node = self.graph.add(Head::Result(index), smallvec![id], trace);
            self.graph.stand_ins.push((result, node));
        }
    }
}

/// The classes of a [`Graph`] at one time, numbered from zero.
#[derive(Default)]
pub struct Classes {
    /// The distinct nodes of each class, oldest first.
    pub nodes: Vec<SmallVec<[usize; 2]>>,
    /// Their shadow values.
    values: Vec<SmallVec<[Value; 2]>>,
    facts: Vec<Vec<(RuleId, Val)>>,
    of_node: Vec<usize>,
    of_value: Vec<Option<usize>>,
}

impl Classes {
    pub fn of(&self, node: impl Into<usize>) -> usize {
        self.of_node[node.into()]
    }

    /// The class of a value of the scratch module, unless the value is newer.
    pub fn of_value(&self, value: Value) -> Option<usize> {
        *self.of_value.get(value.index())?
    }
}

impl rewrite::Classes for Classes {
    fn members(&self, value: Value) -> Option<&[Value]> {
        // A pattern tries every member at each of its levels, and a class of constants can hold thousands.
        const MOST_MEMBERS: usize = 32;
        let members = &self.values[self.of_value(value)?];
        Some(&members[..members.len().min(MOST_MEMBERS)])
    }

    fn find(&self, value: Value) -> Value {
        self.members(value).map_or(value, |members| members[0])
    }

    fn facts(&self, value: Value) -> &[(RuleId, Val)] {
        self.of_value(value).map_or(&[], |class| &self.facts[class])
    }
}
