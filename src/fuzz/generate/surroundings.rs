//! What may stand around the ops of a pattern: users, copies, loops, attributes, unknown sizes and resources.

use draw::{Filler, Outline, Want};
use ir::ops::{Operator, Traits};
use ir::tensor::Scalar;
use ir::{Attr, DYNAMIC, Dense, Elem, Handle, Mapping, Name, NewOp, Op, Point, Shape, Type, Value, edit};
use itertools::Itertools;

use super::Generator;
use crate::lang::tree::{Pattern, PatternKind};
use crate::rewrite::{Val, splat_attr};

const ANNOTATION: &str = "fuzz.note";

impl<'a> Generator<'a> {
    /// Repeats all the ops so far on the same inputs. A guard that looks at users often looks for the like of its match,
    /// and may overlook that a constant differs.
    fn repeat_all(&mut self) {
        let (module, mut copies, mut constants) = (&mut *self.rewriter.module, Mapping::default(), Vec::new());
        for op in module.ops(self.block).collect::<Vec<_>>() {
            let copy = module.clone_op(op, &mut copies);
            module.insert(Point::End(self.block), copy);
            constants.extend(module.walk(copy).filter(|&op| module.constant(op).is_some()));
        }
        self.scoped(None, |g| {
            g.draw.pick(&constants).filter(|_| g.draw.chance(60)).and_then(|constant| g.nudge(constant))
        });
    }

    /// Moves a splat of integers by one, or doubles it.
    fn nudge(&mut self, constant: Op) -> Option<()> {
        let module = &mut *self.rewriter.module;
        let (field, dense) = (module.def(constant).constant?, module.constant(constant)?.as_dense()?);
        let Scalar::Int(number) = Scalar::of_splat(dense)? else { return None };
        let near = self.draw.pick(&[number.wrapping_add(1), number.wrapping_sub(1), number.wrapping_mul(2)])?;
        let fields = module.fields(constant).with(field, splat_attr(dense.ty(), dense.elem(), Scalar::Int(near)));
        module.set_attributes(constant, fields, module.attrs(constant).clone());
        Some(())
    }

    /// Puts the ops so far in another order in which each still follows those that it uses.
    pub(super) fn shuffle(&mut self) {
        let module = &mut *self.rewriter.module;
        let mut left: Vec<Op> = module.ops(self.block).collect();
        while !left.is_empty() {
            let is_left = |&value: &Value| module.definition(value).is_some_and(|op| left.contains(&op));
            let is_ready = |&op: &Op| !module.walk(op).flat_map(|op| module.operands(op)).any(is_left);
            let ready: Vec<usize> = left.iter().positions(is_ready).collect();
            module.insert(Point::End(self.block), left.remove(self.draw.pick(&ready).unwrap_or(0)));
        }
    }

    /// Adds users, and chooses what the program returns: most of what nothing uses, and some of the rest.
    pub(super) fn surround(&mut self, looks_at_users: bool) -> Vec<Value> {
        let made =
            |g: &Self| g.rewriter.module.ops(g.block).flat_map(|op| g.rewriter.module.results(op)).collect::<Vec<_>>();
        let looks_around = self.setting.bias.uses(&["ops", "nested_ops"]) && self.setting.bias.uses(&["parent"]);
        if (looks_at_users || looks_around) && self.draw.chance(if looks_around { 60 } else { 15 }) {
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
    pub(super) fn enclose(&mut self, results: &[Value]) -> Option<Vec<Value>> {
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

    /// Gives some ops a sharding, or a discardable attribute that means nothing.
    pub(super) fn annotate(&mut self) {
        let (filler, module) = (self.filler(), &mut *self.rewriter.module);
        // On an op with effects or no meaning an attribute counts, and a rewrite may hand it to an op from a region.
        let is_inert = |op: Op| {
            let def = Some(module.def(op))
                .filter(|def| def.is_native())
                .filter(|def| def.callees.is_empty() && def.pure_if.is_none());
            def.is_some_and(|def| def.traits.intersects(Traits::PURE | Traits::TERMINATOR))
        };
        for op in module.ops(self.entry).filter(|&op| module.walk(op).all(is_inert)).collect::<Vec<_>>() {
            if self.draw.chance(40) {
                let obeyed = self.draw.pick(filler.directives).filter(|_| self.draw.chance(50));
                let directive = obeyed
                    .and_then(|name| Some((name, (filler.directive)(name, &module.result_types(op), self.draw)?)));
                let (name, value) = directive.unwrap_or((ANNOTATION, Attr::Unit));
                module.set_attributes(op, module.fields(op).clone(), module.attrs(op).with(name, value));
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

    /// Hides one size from some of the types, as a program for any batch size does, or every size.
    pub(super) fn hide_size(&mut self) {
        let module = &*self.rewriter.module;
        let is_plain = |&op: &Op| module.regions(op).len() == 0 && self.rewriter.module.constant(op).is_none();
        let made = module.ops(self.entry).filter(is_plain).flat_map(|op| module.results(op));
        let values: Vec<Value> = module.arguments(self.entry).iter().copied().chain(made).collect();
        let sizes: Vec<i64> = values.iter().filter_map(|&value| self.shape_of(value)).flatten().copied().collect();
        let (hidden, percent_kept) = (self.draw.pick(&sizes), self.draw.among([(0, 2), (50, 3)]));
        let hides_all = self.draw.chance(35);
        for value in values {
            if let Some(shape) =
                self.shape_of(value).filter(|_| self.ty(value).elem().is_some() && !self.draw.chance(percent_kept))
            {
                let shape: Shape =
                    shape.iter().map(|&size| if hides_all || Some(size) == hidden { DYNAMIC } else { size }).collect();
                self.rewriter.module.set_type(value, self.ty(value).with_shape(&shape));
            }
        }
    }

    /// Where a pattern has just bound a directive to a name, gives that a value which fits the op.
    pub(super) fn fit_directive(&mut self, op: Op, name: Name, pattern: &Pattern, since: usize) {
        let is_new = |slot| self.bound.iter().any(|(bound, made)| *bound == slot && made.start >= since);
        let slot = match pattern.kind {
            PatternKind::Any => None,
            PatternKind::Bind(slot) if is_new(slot) => Some(slot),
            _ => return,
        };
        let Some(value) = (self.filler().directive)(name.as_str(), &self.rewriter.module.result_types(op), self.draw)
        else {
            return;
        };
        slot.into_iter().for_each(|slot| self.preset(slot, Val::from_attr(&value)));
        edit::set_attr(self.rewriter.module, op, name, Some(value), false);
    }

    /// Moves constants into resources, as exports with large weights do. At times the elements are left out.
    pub(super) fn use_resources(&mut self) {
        let module = &mut *self.rewriter.module;
        for op in module.ops(self.entry).collect::<Vec<_>>() {
            // MLIR reads a zero point or a shape only if it is written in place.
            let is_weight = |dense: &&Dense| {
                dense.ty() == module.ty(module.result(op, 0)) && dense.ty().element_count().is_some_and(|n| n != 1)
            };
            let dense = module.constant(op).and_then(Attr::as_dense).filter(is_weight).cloned();
            let Some((field, dense)) = module.def(op).constant.zip(dense) else { continue };
            let value = match self.draw.weighted(&[1, 4, 1]) {
                1 => module.add_blob(&dense).map(Attr::Dense),
                2 => Some(Attr::Resource(dense.ty(), Handle::new("__elided__".into()))),
                _ => None,
            };
            value.into_iter().for_each(|value| edit::set_attr(module, op, field, Some(value), true));
        }
    }
}
