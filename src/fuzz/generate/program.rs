//! Whole programs: the ops of a pattern or random ones, with what might stand around them.

use std::ops::Range;

use draw::{Elems, Want};
use ir::ops::{OpDef, Purpose, Traits};
use ir::{Dict, Mapping, Module, NewOp, Op, Point, Type, Value, name};

use super::{Generator, MOST_NESTING};
use crate::lang::library::Arm;
use crate::lang::tree::{ExprKind, Literal, Slot};
use crate::rewrite::{Coerce, Frames, Val};

/// What is known of a program once it has been generated.
#[derive(Default)]
pub struct Generated {
    /// The op that the arm's first root should match. Without one, any op may.
    pub root: Option<Op>,
    /// How many ops are then tried last, so that the first place to match does not hide the others.
    pub skipped: usize,
    /// The types of the arguments of `@main`, with every size known.
    pub inputs: Vec<Type>,
    /// How many of its sizes were drawn freely.
    pub sizes_drawn: usize,
    /// Each name of the pattern, with the positions of the choices that made its value.
    pub origins: Vec<(Slot, Range<usize>)>,
}

pub fn main_of(module: &Module) -> Option<Op> {
    module.lookup_in(module.body(), name!("main"))
}

impl<'a> Generator<'a> {
    /// A program in which the pattern of `arm` matches, though its guard may not hold.
    pub fn program_for(&mut self, arm: &'a Arm) -> Option<Generated> {
        for (slot, options) in &arm.samples {
            let options = self.rewriter.in_frame(arm.slots.len(), [], |rewriter| {
                rewriter.evaluator().eval(options).and_then(|list| rewriter.list(&list))
            });
            if let Some(sample) = self.draw.pick(&options.unwrap_or_default()) {
                self.preset(*slot, sample);
            }
        }
        self.maybe_effect(5);
        let (mut roots, mut want) = (Vec::new(), Want::default());
        if self.setting.bias.is_quantized && !self.draw.chance(15) {
            want = want.with_elems(Elems::such_that(|elem| elem.is_float() && elem.bits() >= 16));
        }
        for pattern in &arm.roots {
            roots.push(self.scoped(None, |g| g.op(pattern, &want))?);
            self.maybe_effect(if arm.roots.len() > 1 { 15 } else { 5 });
        }
        if self.setting.bias.is_quantized && !self.draw.chance(15) {
            self.scoped(None, Generator::quantize_ops)?;
        }
        self.add_sought_users();
        if self.draw.chance(if self.setting.bias.uses(&["is_before"]) { 60 } else { 5 }) {
            self.scoped(None, Generator::shuffle);
        }
        if self.draw.chance(if self.setting.bias.uses(&["has_attrs", "attrs"]) { 12 } else { 3 }) {
            self.scoped(None, Generator::annotate);
        }
        let erases = matches!(arm.body.kind, ExprKind::Literal(Literal::Erase));
        let looks_at_users = erases || self.setting.bias.uses(&["is_unused", "users", "use_count"]);
        let mut results = self.scoped(None, |g| g.surround(looks_at_users));
        if self.draw.chance(if self.setting.bias.uses(&["parent", "is_outside", "hoist"]) { 75 } else { 4 }) {
            results = self.scoped(None, |g| g.enclose(&results))?;
        }
        Some(Generated { root: roots.first().copied(), ..self.close(&results, true) })
    }

    /// A program of about `count` random ops, and the instances of the bias' motifs that come among them.
    pub fn random_program(&mut self, count: usize) -> Generated {
        for _ in 0..count {
            self.scoped(None, |g| {
                // Zero leaves the op out, so that shrinking can drop any one.
                g.draw.chance(95).then_some(())?;
                let (motifs, seen) = (&g.setting.bias.motifs, g.in_sight(&Want::default()));
                let kind = g.draw.weighted(&[4, 4, 1, 1, if motifs.is_empty() { 0 } else { 6 }]);
                g.at_depth(1, |g| match (kind, seen) {
                    (1, Some(seen)) => g.user_of(seen),
                    (2, _) => g.effect(),
                    (3, _) => g.duplicate(),
                    (4, _) => g.draw.pick(motifs).and_then(|motif| g.retry(2, |g| g.instance(motif, &Want::default()))),
                    _ => g.any_op(&Want::default()),
                })
            });
        }
        let results = self.scoped(None, |g| g.surround(true));
        self.close(&results, true)
    }

    /// A program that gives a value of this type from its inputs, by one op that calls nothing.
    pub fn one_op(&mut self, ty: Type) -> Option<()> {
        self.nesting = MOST_NESTING;
        let result = self.computed(&Want::of(ty))?;
        self.close(&[result], false);
        Some(())
    }

    /// Repeats an op. In a constant, a zero may change its sign, which makes it another constant.
    fn duplicate(&mut self) -> Option<Op> {
        let ops: Vec<Op> = self.rewriter.module.ops(self.block).collect();
        let original = self.draw.pick(&ops)?;
        if self.rewriter.module.constant(original).is_some() && self.draw.chance(50) {
            let ty = self.sole_result(original).map(|value| self.ty(value))?;
            self.constant_holding(ty, &[Val::Float(0.0)])?;
            return self
                .constant_holding(ty, &[Val::Float(-0.0)])
                .and_then(|zero| self.rewriter.module.definition(zero));
        }
        let copy = self.rewriter.module.clone_op(original, &mut Mapping::default());
        self.rewriter.module.insert(Point::End(self.block), copy);
        Some(copy)
    }

    /// Makes `@main` of the ops so far, returning `results`. It loses the inputs that came to nothing.
    /// A program that `is_whole` is not to be spliced into another, and so may hide sizes and have resources.
    fn close(&mut self, results: &[Value], is_whole: bool) -> Generated {
        let module = &mut *self.rewriter.module;
        let (region, terminator) = (
            module.create_region(),
            module.create_op(NewOp::new(module.registry.op_for(Purpose::Return), results, &[])),
        );
        module.insert(Point::End(self.entry), terminator);
        module.append_block(region, self.entry);
        let is_used = module.arguments(self.entry).iter().map(|&input| module.use_count(input) > 0);
        module.select_arguments(
            self.entry,
            &itertools::Itertools::positions(is_used, |is_used| is_used).collect::<Vec<_>>(),
        );
        let inputs = module.types(module.arguments(self.entry)).to_vec();
        // The types of a loop need only be compatible with those of its operands.
        let is_telling = |def: &OpDef| def.takes_size.is_some() && !def.has(Traits::CALLS_OUT) || def.has(Traits::LOOP);
        let has_dynamic_op = self.built.iter().any(|&op| is_telling(module.def(op)));
        let percent = if self.setting.bias.uses(&["is_dynamic", "is_static"]) {
            35
        } else if has_dynamic_op {
            20
        } else {
            7
        };
        if is_whole && self.draw.chance(percent) {
            self.scoped(None, Generator::hide_size);
        }
        if is_whole && self.draw.chance(4) {
            self.scoped(None, Generator::use_resources);
        }
        if let (grid, true) = self.grid {
            (self.filler().state_grid)(self.rewriter.module, grid);
        }
        self.define("main", region, Dict::EMPTY);
        Generated {
            inputs,
            sizes_drawn: self.sizes_drawn,
            origins: std::mem::take(&mut self.bound),
            ..Generated::default()
        }
    }
}
