//! Which ops have effects, also through regions and calls.

use indexmap::IndexMap;
use ir::ops::Traits;
use ir::{Op, edit};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::Engine;
use crate::ops;
use crate::rules::declaration::Schema;

/// What holds of a function together with all that it calls.
#[derive(Clone, Copy, Debug)]
pub struct Summary {
    pub pure: bool,
    /// Whether it can reach a cycle of calls.
    pub recursive: bool,
    /// How many ops it would have with every call inlined. It saturates.
    pub inlined_size: i64,
}

/// Rewrites keep effects, so a stale summary is only ever too cautious.
pub(super) type Summaries = FxHashMap<Op, Summary>;

impl Engine<'_> {
    pub fn is_terminator(&self, op: Op) -> bool {
        let name = self.module.name(op);
        match self.library.schema(name) {
            Schema::Unknown => {
                let owner = self.module.parent(op).map(|parent| self.library.schema(self.module.name(parent)));
                matches!(owner, Some(Schema::Declared(owner)) if owner.terminator == Some(name))
            }
            schema => schema.traits().contains(Traits::TERMINATOR),
        }
    }

    /// Whether `op` has no effect, leaving aside its regions and callees.
    pub(super) fn is_pure_itself(&mut self, op: Op) -> bool {
        match self.library.schema(self.module.name(op)) {
            Schema::Table(_) if self.is_constraint(op) && self.module.is_unused(op) => false,
            Schema::Table(def) => def.pure_if.map_or(def.traits.contains(Traits::PURE), |test| test(self.module, op)),
            Schema::Declared(declaration) => self.is_declared_pure(op, declaration),
            Schema::Unknown => false,
        }
    }

    /// Whether `op` is a sharding constraint or the like. One without users is meant for its operand, and stays.
    #[inline]
    pub(super) fn is_constraint(&self, op: Op) -> bool {
        ops::lookup(self.module.name(op)).and_then(|def| def.constrains).is_some_and(|test| test(self.module, op))
    }

    /// The functions that `op` runs. One that is not defined is `None`.
    #[inline]
    pub fn callees(&self, op: Op) -> Vec<Option<Op>> {
        let mut callees = Vec::new();
        for attr in
            self.library.schema(self.module.name(op)).callees().iter().filter_map(|&field| self.module.attr(op, field))
        {
            attr.for_each_symbol(&mut |symbol| callees.push(self.module.lookup(op, symbol)));
        }
        callees
    }

    /// Its callees, and the functions that it hands to the backend to run, as a custom call may.
    fn functions_run(&self, op: Op) -> Vec<Option<Op>> {
        let (module, mut functions) = (&*self.module, self.callees(op));
        if module.fields(op).has_symbols() && ops::lookup(module.name(op)).is_some_and(|def| def.callees.is_empty()) {
            let named = module.referenced_symbols(op).into_iter().filter_map(|symbol| module.lookup(op, symbol));
            functions.extend(named.filter(|&named| edit::signature(module, named).is_some()).map(Some));
        }
        functions
    }

    /// Whether `op` has no effect, leaving aside its regions.
    pub fn is_pure_with_callees(&mut self, op: Op) -> bool {
        self.is_pure_itself(op)
            && self.functions_run(op).into_iter().all(|callee| callee.is_some_and(|callee| self.summary(callee).pure))
    }

    /// Whether `op` can be erased, repeated or moved without changing any effect. No terminator can.
    #[inline]
    pub fn is_pure(&mut self, op: Op) -> bool {
        match ops::lookup(self.module.name(op)) {
            Some(def)
                if def.regions.is_empty() && def.callees.is_empty() && def.pure_if.or(def.constrains).is_none() =>
            {
                def.traits.intersection(Traits::PURE | Traits::TERMINATOR) == Traits::PURE
            }
            _ => self.is_pure_throughout(op),
        }
    }

    fn is_pure_throughout(&mut self, op: Op) -> bool {
        if self.is_terminator(op) || !self.is_pure_with_callees(op) {
            return false;
        }
        self.module.regions(op).len() == 0
            || self
                .module
                .walk(op)
                .skip(1)
                .collect::<Vec<_>>()
                .into_iter()
                .all(|inner| self.is_terminator(inner) || self.is_pure_with_callees(inner))
    }

    /// Whether `op` may also run where it would not have: it is pure, ends, and is defined for all operands.
    pub fn is_speculatable(&mut self, op: Op) -> bool {
        let is_safe = |op: Op| {
            let (module, schema) = (&*self.module, self.library.schema(self.module.name(op)));
            let on_floats = module.regions(op).len() == 0
                && module.results(op).all(|result| module.ty(result).elem().is_some_and(|elem| elem.is_float()));
            let is_static = |value| !module.ty(value).is_tensor() || module.ty(value).static_shape().is_some();
            (!schema.traits().contains(Traits::MAY_TRAP) || on_floats && schema.traits().contains(Traits::ELEMENTWISE))
                && !schema.traits().contains(Traits::BARRIER)
                && schema.callees().is_empty()
                && module.name(op) != "stablehlo.custom_call"
                && module.operands(op).iter().copied().chain(module.results(op)).all(is_static)
        };
        self.module.walk(op).all(is_safe) && self.is_pure(op)
    }

    /// Forgets what is known of functions, so that it is worked out afresh.
    pub fn forget_functions(&mut self) {
        self.functions.clear();
    }

    pub fn summary(&mut self, function: Op) -> Summary {
        if !self.functions.contains_key(&function) {
            self.summarize(function);
        }
        self.functions[&function]
    }

    /// Summarizes all that `start` reaches, without recursion: call chains can be long.
    fn summarize(&mut self, start: Op) {
        // Each function's own summary so far, the positions of its callers, and its calls still to be added in.
        let mut graph: IndexMap<Op, (Summary, Vec<usize>, usize), FxBuildHasher> = IndexMap::default();
        let blank = (Summary { pure: true, recursive: false, inlined_size: 0 }, Vec::new(), 0);
        graph.insert(start, blank.clone());
        let mut position = 0;
        while let Some((&function, _)) = graph.get_index(position) {
            let ops: Vec<Op> = self.module.walk(function).skip(1).collect();
            graph[position].0 = Summary { pure: !ops.is_empty(), recursive: false, inlined_size: ops.len() as i64 };
            for op in ops {
                graph[position].0.pure &= self.is_terminator(op) || self.is_pure_itself(op);
                for callee in self.functions_run(op) {
                    match callee.map(|callee| (callee, self.functions.get(&callee))) {
                        None => graph[position].0.pure = false,
                        Some((_, Some(known))) => graph[position].0.include(*known),
                        Some((callee, None)) => {
                            graph.entry(callee).or_insert_with(|| blank.clone()).1.push(position);
                            graph[position].2 += 1;
                        }
                    }
                }
            }
            position += 1;
        }
        let mut finished: Vec<usize> = (0..graph.len()).filter(|&node| graph[node].2 == 0).collect();
        while let Some(node) = finished.pop() {
            for caller in std::mem::take(&mut graph[node].1) {
                let summary = graph[node].0;
                graph[caller].0.include(summary);
                graph[caller].2 -= 1;
                finished.extend((graph[caller].2 == 0).then_some(caller));
            }
        }
        // What is left waits on a cycle. Effects still flow to its callers.
        let mut impure: Vec<usize> = (0..graph.len()).filter(|&node| !graph[node].0.pure).collect();
        while let Some(node) = impure.pop() {
            for caller in std::mem::take(&mut graph[node].1) {
                graph[caller].0.pure = false;
                impure.push(caller);
            }
        }
        for (function, (summary, _, waiting)) in graph {
            let in_cycle = Summary { recursive: true, inlined_size: i64::MAX, ..summary };
            self.functions.insert(function, if waiting > 0 { in_cycle } else { summary });
        }
    }
}

impl Summary {
    fn include(&mut self, callee: Summary) {
        self.pure &= callee.pure;
        self.recursive |= callee.recursive;
        self.inlined_size = self.inlined_size.saturating_add(callee.inlined_size);
    }
}
