//! Whole programs: the ops of a pattern or random ones, with what might stand around them.

use std::ops::Range;

use draw::{Filler, Outline, Want};
use ir::ops::{Operator, Purpose, Traits};
use ir::{Attr, DYNAMIC, Dict, Elem, Mapping, Module, Name, NewOp, Op, Point, Shape, Type, Value, name};

use super::{Generator, MOST_NESTING};
use crate::lang::library::Arm;
use crate::lang::tree::{ExprKind, Literal, Slot};
use crate::rewrite::{Coerce, Frames, Val};

const ANNOTATION: &str = "fuzz.note";

/// What is known of a program once it has been generated.
#[derive(Default)]
pub struct Generated {
    /// The op that the arm's first root should match. Without one, any op may.
    pub root: Option<Op>,
    /// How many ops are then tried last, so that the first place to match does not hide the others.
    pub skipped: usize,
    /// The types of the arguments of `@main`, with every size known.
    pub inputs: Vec<Type>,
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
        let mut roots = Vec::new();
        for pattern in &arm.roots {
            roots.push(self.scoped(None, |g| g.op(pattern, &Want::default()))?);
            self.maybe_effect(if arm.roots.len() > 1 { 15 } else { 5 });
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

    /// Repeats all the ops so far on the same inputs. A guard that looks at users often looks for the like of its match.
    fn repeat_all(&mut self) {
        let (module, mut copies) = (&mut *self.rewriter.module, Mapping::default());
        for op in module.ops(self.block).collect::<Vec<_>>() {
            let copy = module.clone_op(op, &mut copies);
            module.insert(Point::End(self.block), copy);
        }
    }

    /// Adds users, and chooses what the program returns: most of what nothing uses, and some of the rest.
    fn surround(&mut self, looks_at_users: bool) -> Vec<Value> {
        let made =
            |g: &Self| g.rewriter.module.ops(g.block).flat_map(|op| g.rewriter.module.results(op)).collect::<Vec<_>>();
        if looks_at_users && self.draw.chance(15) {
            self.repeat_all();
        }
        let ends: Vec<Value> =
            made(self).into_iter().filter(|&value| self.rewriter.module.use_count(value) == 0).collect();
        // A user of a result would turn a change in its rounding into any change at all.
        if self.setting.numerics == interp::Numerics::Exact {
            for _ in 0..self.draw.weighted(if looks_at_users { &[3, 3, 1] } else { &[30, 1] }) {
                self.scoped(None, |g| {
                    let used = g.draw.pick(&made(g))?;
                    let motif = g.draw.pick(&g.setting.bias.motifs).filter(|_| g.draw.chance(70));
                    match motif {
                        Some(motif) => g.retry(2, |g| g.at_depth(1, |g| g.instance(motif, &Want::default()))),
                        None => g.user_of(used),
                    }
                });
            }
        }
        let (is_shared, mut results) = (self.draw.chance(15), Vec::new());
        for value in made(self) {
            let has_siblings =
                self.rewriter.module.definition(value).is_some_and(|op| self.rewriter.module.results(op).len() > 1);
            let is_returned = match (self.rewriter.module.use_count(value), looks_at_users) {
                (0, true) => !self.draw.chance(40),
                (0, false) => !self.draw.chance(if has_siblings { 20 } else { 0 }),
                _ => self.draw.chance(if ends.contains(&value) { 60 } else { 40 * u64::from(is_shared) }),
            };
            results.extend(is_returned.then_some(value));
        }
        results
    }

    /// Moves all the ops so far into a branch, or into the body of a loop of up to three trips.
    fn enclose(&mut self, results: &[Value]) -> Option<Vec<Value>> {
        let (ops, types): (Vec<Op>, _) =
            (self.rewriter.module.ops(self.entry).collect(), self.rewriter.module.types(results));
        let Filler { branch, repeat, .. } = *self.filler();
        let ends = self.setting.library.def(repeat.into()).regions.first()?.terminator?.into();
        let inputs = self.rewriter.module.arguments(self.entry).to_vec();
        self.visible = inputs.clone();
        let move_in = |g: &mut Self| ops.iter().for_each(|&op| g.rewriter.module.insert(Point::End(g.block), op));
        let others: Vec<Value> = types.iter().map(|&ty| self.input(&Want::of(ty))).collect::<Option<_>>()?;
        if self.draw.chance(25) {
            let predicate = self.input(&Want::of(Type::tensor(&[], Elem::Bool)))?;
            let outline = Outline::new(&[], &types);
            let taken = self.region(None, outline, ends, &mut |g, _| Some((move_in(g), results.to_vec()).1))?;
            let other = self.region(None, outline, ends, &mut |_, _| Some(others.clone()))?;
            return Some(self.adopt(branch, &[predicate], &types, [taken, other]));
        }
        let counter = Type::tensor(&[], Elem::I32);
        let trips = self.draw.among([(1, 2), (0, 2), (2, 3), (3, 1)]);
        let [start, step, limit] = [0, 1, trips].map(|number: i64| self.constant_holding(counter, &[number.into()]));
        let varying = self.draw.pick(&inputs).filter(|_| self.draw.chance(55));
        let counting = varying.and_then(|input| self.scoped(None, |g| g.counter_like(input)));
        let first = counting.map(|[first, _]| first).or(varying);
        let operands = [&[start?], &others[..], first.as_slice()].concat();
        let carried = self.rewriter.module.types(&operands);
        let cond = self.region(None, Outline::new(&carried, &[]), ends, &mut |g, carries| {
            g.erased().compare("LT", [carries[0], limit?]).map(|go| vec![go])
        })?;
        let body = self.region(None, Outline::new(&carried, &carried), ends, &mut |g, carries| {
            move_in(g);
            let mut next = [&[g.erased().operate(Operator::Add, [carries[0], step?])?], results].concat();
            if let (Some(input), Some(&carry)) = (varying, carries.last()) {
                g.rewriter.module.replace_all_uses(input, carry);
                let step = counting.map_or(carry, |[_, step]| step);
                next.push(g.erased().operate(Operator::Add, [carry, step]).unwrap_or(carry));
            }
            Some(next)
        })?;
        Some(self.adopt(repeat, &operands, &carried, [cond, body])[1..=results.len()].to_vec())
    }

    /// Most often, the start and the step of a carry that counts in place of an integer. It may wrap within a trip or two.
    fn counter_like(&mut self, input: Value) -> Option<[Value; 2]> {
        let ty = self.ty(input);
        let (least, most) = ty.elem().filter(|elem| elem.is_int() && !self.draw.chance(25))?.int_range().into_inner();
        let step: i64 = self.draw.among([(1, 3), (-1, 3), (2, 1), (-3, 1)]);
        let near_end = ((if step > 0 { most } else { least }) as i64).wrapping_sub(step * self.draw.between(0, 2));
        let start = self.draw.among([(0, 2), (3, 1), (near_end, 3)]);
        Some([self.constant_holding(ty, &[start.into()])?, self.constant_holding(ty, &[step.into()])?])
    }

    /// Gives some ops a discardable attribute, as a sharding is one.
    fn annotate(&mut self) {
        let module = &mut *self.rewriter.module;
        // On an op with effects or no meaning an attribute counts, and a rewrite may hand it to an op from a region.
        let is_inert = |op: Op| {
            let def = Some(module.def(op))
                .filter(|def| def.is_native())
                .filter(|def| def.callees.is_empty() && def.pure_if.is_none());
            def.is_some_and(|def| def.traits.intersects(Traits::PURE | Traits::TERMINATOR))
        };
        for op in module.ops(self.entry).filter(|&op| module.walk(op).all(is_inert)).collect::<Vec<_>>() {
            if self.draw.chance(40) {
                module.set_attributes(op, module.fields(op).clone(), module.attrs(op).with(ANNOTATION, Attr::Unit));
            }
        }
    }

    /// Adds an op that takes these very regions, and not copies.
    fn adopt(&mut self, name: &str, operands: &[Value], results: &[Type], regions: [ir::Region; 2]) -> Vec<Value> {
        let module = &mut *self.rewriter.module;
        let op = module.create_op(NewOp { regions: regions.len(), ..NewOp::new(Name::new(name), operands, results) });
        regions.into_iter().zip(module.regions(op)).for_each(|(from, to)| module.move_blocks(from, to));
        module.insert(Point::End(self.block), op);
        module.results(op).collect()
    }

    /// Hides one size from some of the types, as a program for any batch size does.
    fn hide_size(&mut self) {
        let module = &*self.rewriter.module;
        let is_plain = |&op: &Op| module.regions(op).len() == 0 && self.rewriter.module.constant(op).is_none();
        let made = module.ops(self.entry).filter(is_plain).flat_map(|op| module.results(op));
        let values: Vec<Value> = module.arguments(self.entry).iter().copied().chain(made).collect();
        let sizes: Vec<i64> = values.iter().filter_map(|&value| self.shape_of(value)).flatten().copied().collect();
        let (hidden, percent_kept) = (self.draw.pick(&sizes), self.draw.among([(0, 1), (50, 1)]));
        for value in values {
            if let Some(shape) = self.shape_of(value).filter(|_| !self.draw.chance(percent_kept)) {
                let shape: Shape =
                    shape.iter().map(|&size| if Some(size) == hidden { DYNAMIC } else { size }).collect();
                self.rewriter.module.set_type(value, self.ty(value).with_shape(&shape));
            }
        }
    }

    /// Makes `@main` of the ops so far, returning `results`. It loses the inputs that came to nothing.
    fn close(&mut self, results: &[Value], may_hide_sizes: bool) -> Generated {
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
        let has_dynamic_op = self.built.iter().any(|&op| module.def(op).takes_size.is_some());
        let percent = if self.setting.bias.uses(&["is_dynamic", "is_static"]) {
            35
        } else if has_dynamic_op {
            15
        } else {
            7
        };
        if may_hide_sizes && self.draw.chance(percent) {
            self.scoped(None, Generator::hide_size);
        }
        self.define("main", region, Dict::EMPTY);
        Generated { inputs, origins: std::mem::take(&mut self.bound), ..Generated::default() }
    }
}
