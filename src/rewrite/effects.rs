//! Which ops have effects, also through regions and calls.

use indexmap::IndexMap;
use ir::ops::Traits;
use ir::{Module, Op, edit};
use rustc_hash::{FxBuildHasher, FxHashMap};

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
#[derive(Default)]
pub struct Effects {
    functions: FxHashMap<Op, Summary>,
}

impl Effects {
    /// Whether `op` has no effect, leaving aside its regions.
    pub fn is_pure_with_callees(&mut self, module: &Module, op: Op) -> bool {
        is_pure_itself(module, op)
            && functions_run(module, op)
                .into_iter()
                .all(|callee| callee.is_some_and(|callee| self.summary(module, callee).pure))
    }

    /// Whether `op` can be erased, repeated or moved without changing any effect. No terminator can.
    #[inline]
    pub fn is_pure(&mut self, module: &Module, op: Op) -> bool {
        let def = module.def(op);
        if def.is_native()
            && def.regions.is_empty()
            && def.callees.is_empty()
            && def.pure_if.or(def.constrains).is_none()
        {
            return def.traits.intersection(Traits::PURE | Traits::TERMINATOR) == Traits::PURE;
        }
        self.is_pure_throughout(module, op)
    }

    fn is_pure_throughout(&mut self, module: &Module, op: Op) -> bool {
        if module.is_terminator(op) || !self.is_pure_with_callees(module, op) {
            return false;
        }
        module.regions(op).len() == 0
            || module
                .walk(op)
                .skip(1)
                .all(|inner| module.is_terminator(inner) || self.is_pure_with_callees(module, inner))
    }

    /// Whether `op` has an effect of its own, and none in its regions or callees.
    pub fn acts_alone(&mut self, module: &Module, op: Op) -> bool {
        !is_pure_itself(module, op)
            && functions_run(module, op).is_empty()
            && module.walk(op).skip(1).all(|it| module.is_terminator(it) || self.is_pure_with_callees(module, it))
    }

    /// Whether `op` may also run where it would not have: it is pure, ends, and is defined for all operands.
    pub fn is_speculatable(&mut self, module: &Module, op: Op) -> bool {
        let is_safe = |op: Op| {
            let def = module.def(op);
            let on_floats = module.regions(op).len() == 0
                && module.results(op).all(|result| module.ty(result).elem().is_some_and(|elem| elem.is_float()));
            let is_static = |value| !module.ty(value).is_tensor() || module.ty(value).static_shape().is_some();
            (!def.has(Traits::MAY_TRAP) || on_floats && def.has(Traits::ELEMENTWISE))
                && !def.traits.intersects(Traits::BARRIER | Traits::CALLS_OUT)
                && def.callees.is_empty()
                && module.operands(op).iter().copied().chain(module.results(op)).all(is_static)
        };
        module.walk(op).all(is_safe) && self.is_pure(module, op)
    }

    /// Forgets what is known of functions, so that it is worked out afresh.
    pub fn forget_functions(&mut self) {
        self.functions.clear();
    }

    pub fn knows_functions(&self) -> bool {
        !self.functions.is_empty()
    }

    pub fn summary(&mut self, module: &Module, function: Op) -> Summary {
        if !self.functions.contains_key(&function) {
            self.summarize(module, function);
        }
        self.functions[&function]
    }

    /// Summarizes all that `start` reaches, without recursion: call chains can be long.
    fn summarize(&mut self, module: &Module, start: Op) {
        // Each function's own summary so far, the positions of its callers, and its calls still to be added in.
        let mut graph: IndexMap<Op, (Summary, Vec<usize>, usize), FxBuildHasher> = IndexMap::default();
        let blank = (Summary { pure: true, recursive: false, inlined_size: 0 }, Vec::new(), 0);
        graph.insert(start, blank.clone());
        let mut position = 0;
        while let Some((&function, _)) = graph.get_index(position) {
            let ops: Vec<Op> = module.walk(function).skip(1).collect();
            graph[position].0 = Summary { pure: !ops.is_empty(), recursive: false, inlined_size: ops.len() as i64 };
            for op in ops {
                graph[position].0.pure &= module.is_terminator(op) || is_pure_itself(module, op);
                for callee in functions_run(module, op) {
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

/// Whether `op` has no effect, leaving aside its regions and callees.
pub(super) fn is_pure_itself(module: &Module, op: Op) -> bool {
    let def = module.def(op);
    !(module.is_constraint(op) && module.is_unused(op))
        && def.pure_if.map_or(def.has(Traits::PURE), |test| test(module, op))
}

/// Its callees, and the functions that it hands to the backend to run, as a custom call may.
fn functions_run(module: &Module, op: Op) -> Vec<Option<Op>> {
    let (def, mut functions) = (module.def(op), module.callees(op));
    if module.fields(op).has_symbols() && def.is_native() && def.callees.is_empty() {
        let named = module.referenced_symbols(op).into_iter().filter_map(|symbol| module.lookup(op, symbol));
        functions.extend(named.filter(|&named| edit::signature(module, named).is_some()).map(Some));
    }
    functions
}
