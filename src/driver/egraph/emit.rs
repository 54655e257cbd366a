//! Turns a segment into the selected program, one replaced value at a time.
//!
//! Finished ops gather at the start of the segment and use only one another. The others follow in
//! their old order, so the module is valid after every step, and a run can stop at any of them.

use std::collections::VecDeque;

use ir::{Mapping, Module, NewOp, Op, Point, Value};
use rustc_hash::FxHashSet;

use super::extraction::Extraction;
use super::graph::{Classes, Graph, Head};
use crate::driver::{Halt, Progress};
use crate::lang::{ArmId, Library};
use crate::rewrite::{Rewriter, Val};

/// What stands for a class in the module.
#[derive(Clone, Copy)]
enum Built {
    Value(Value),
    Op(Op),
}

struct Emitter<'a> {
    graph: &'a Graph,
    classes: &'a Classes,
    shadows: &'a Module,
    extraction: &'a Extraction<'a>,
    /// The ops of the segment in their old order. Finished ones are dropped when they reach the front.
    waiting: VecDeque<Op>,
    finished: FxHashSet<Op>,
    /// By class.
    built: Vec<Option<Built>>,
    is_built: Vec<bool>,
}

pub fn emit(
    rewriter: &mut Rewriter<'_>,
    segment: &[Op],
    (graph, classes, shadows): (&Graph, &Classes, &Module),
    extraction: &Extraction<'_>,
    progress: &mut Progress<'_>,
) -> Result<(), Halt> {
    // A value that has lost its last old user may yet get a new one, so all are held until the end.
    let module = &*rewriter.module;
    let used = segment.iter().flat_map(|&op| module.operands(op).iter().copied().chain(module.results(op)));
    let held: Vec<Value> = used.filter(|&value| module.use_count(value) > 0).collect();
    let holder = rewriter.module.create_op(NewOp::new("rewright.hold", &held, &[]));
    let mut emitter = Emitter {
        graph,
        classes,
        shadows,
        extraction,
        waiting: segment.iter().copied().collect(),
        finished: FxHashSet::default(),
        built: vec![None; classes.nodes.len()],
        is_built: vec![false; classes.nodes.len()],
    };
    let emitted = emitter.run(rewriter, progress);
    // An op whose results were replaced one by one is still there, and the holder has moved on from it.
    let released = held.iter().chain(rewriter.module.operands(holder));
    let suspects = released.filter_map(|&value| rewriter.module.definition(value)).collect();
    rewriter.module.erase(holder);
    rewriter.editor().sweep(suspects);
    emitted
}

/// The first of the arms with the loosest numerics.
fn loosest(library: &Library, arms: impl IntoIterator<Item = ArmId>) -> Option<ArmId> {
    arms.into_iter().min_by_key(|arm| std::cmp::Reverse(library.rules[arm.rule].numerics))
}

impl Emitter<'_> {
    fn run(&mut self, rewriter: &mut Rewriter<'_>, progress: &mut Progress<'_>) -> Result<(), Halt> {
        let (graph, classes, extraction) = (self.graph, self.classes, self.extraction);
        let mut olds = vec![Vec::new(); classes.nodes.len()];
        graph.replaceable.iter().for_each(|&(value, id)| olds[classes.of(id)].push(value));
        let mut causes = vec![Vec::new(); classes.nodes.len()];
        graph.unions.iter().for_each(|&(id, arm)| causes[classes.of(id)].push(arm));
        // Values also merge because their operands did, by a rule that is not on record for them.
        let Some(any_cause) = loosest(rewriter.library, graph.unions.iter().map(|&(_, arm)| arm)) else {
            return Ok(());
        };

        let mut listed = vec![false; classes.nodes.len()];
        let live = (0..classes.nodes.len()).filter(|&class| extraction.is_live(class));
        for class in live.flat_map(|class| extraction.post_order(class, &mut listed)) {
            let node = extraction.choice(class).node;
            if node < graph.nodes_read {
                self.build(rewriter.module, class);
            }
            let arms = graph.traces[node].built_by.into_iter().chain(causes[class].iter().copied());
            let arm = loosest(rewriter.library, arms).unwrap_or(any_cause);
            for &old in &olds[class] {
                self.replace(rewriter, old, class, arm, progress)?;
            }
        }
        Ok(())
    }

    fn replace(
        &mut self,
        rewriter: &mut Rewriter<'_>,
        old: Value,
        class: usize,
        arm: ArmId,
        progress: &mut Progress<'_>,
    ) -> Result<(), Halt> {
        let is_kept = self.is_built[class] && self.value(class) == old;
        let Some(op) = rewriter.module.definition(old).filter(|_| !is_kept) else { return Ok(()) };
        let plan = rewriter.plan_with(op, rewriter.library.arm(arm).span, |evaluator| {
            let module = &mut *evaluator.transaction()?.module;
            self.build(module, class);
            Ok(Val::list(module.results(op).map(|result| if result == old { self.value(class) } else { result })))
        });
        let plan = plan.map_err(|fault| Halt::Fault(Some(arm), fault))?;
        plan.map_or(Ok(()), |plan| progress.commit(rewriter, arm, plan))
    }

    fn value(&self, class: usize) -> Value {
        let Some(Built::Value(value)) = self.built[class] else { unreachable!("operands are built first") };
        value
    }

    /// Finishes the ops that `class` needs.
    fn build(&mut self, module: &mut Module, class: usize) {
        for class in self.extraction.post_order(class, &mut self.is_built) {
            let choice = self.extraction.choice(class);
            let built = match self.graph.node(choice.node).head {
                Head::Outside(value) => Built::Value(value),
                Head::Fixed(op) => {
                    // The last op of a block stays last.
                    if module.next(op).is_some() {
                        self.finish(module, op);
                    }
                    Built::Op(op)
                }
                Head::Pure(_) => self.build_pure(module, choice.node),
                Head::Result(index) => {
                    let Some(Built::Op(op)) = self.built[choice.children[0]] else {
                        unreachable!("its child is an op")
                    };
                    Built::Value(module.result(op, index))
                }
            };
            self.built[class] = Some(built);
        }
    }

    fn build_pure(&mut self, module: &mut Module, node: usize) -> Built {
        let trace = self.graph.traces[node];
        let shadow = trace.shadow.expect("a pure op has a shadow");
        let value = |&operand: &Value| self.value(self.classes.of_value(operand).expect("an operand has a class"));
        let operands: Vec<Value> = self.shadows.operands(shadow).iter().map(value).collect();
        let op = trace.source.unwrap_or_else(|| {
            let mut mapping = Mapping::default();
            mapping.extend(self.shadows.operands(shadow).iter().copied().zip(operands.iter().copied()));
            module.import_op(self.shadows, shadow, &mut mapping)
        });
        if module.operands(op) != operands {
            module.set_operands(op, &operands);
        }
        self.finish(module, op);
        if trace.value.is_some() { Built::Value(module.result(op, 0)) } else { Built::Op(op) }
    }

    /// Puts `op` before the first op that is not finished.
    fn finish(&mut self, module: &mut Module, op: Op) {
        while self.waiting.front().is_some_and(|&first| self.finished.contains(&first) || module.is_erased(first)) {
            self.waiting.pop_front();
        }
        self.finished.insert(op);
        if let Some(&first) = self.waiting.front().filter(|&&first| first != op) {
            module.insert(Point::Before(first), op);
        }
    }
}
