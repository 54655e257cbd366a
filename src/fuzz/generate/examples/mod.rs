//! Variations on the inputs of a rule's own `test` items, which reach what is hard to draw.

mod wiring;

use draw::{Choices, Elems, Want};
use interp::with_sizes;
use ir::ops::FieldKind;
use ir::{Attr, Elem, Module, Op, Shape, Type};
use itertools::Itertools;

use self::wiring::Wiring;
use super::{Generated, Generator, Setting, main_of};
use crate::fuzz::retype::retyped;
use crate::lang::declaration::FieldInfo;

/// The fields that hold sizes, and so change along with the types.
const SIZES: [&str; 3] = ["slice_sizes", "limit_indices", "broadcast_sizes"];

/// `example` with other sizes, element types, constants, fields or connections. It may not verify.
pub fn variation(setting: Setting<'_>, example: &Module, draw: &mut Choices) -> Option<(Module, Generated)> {
    let types: Vec<Type> = example.walk(example.root()).flat_map(|op| example.operand_types(op)).collect();
    let mut scratch = Module::new(&setting.library.registry);
    let mut g = Generator::new(setting, &mut scratch, draw);
    let mut module = example.clone();
    g.scoped(None, |g| Wiring { module: &mut module, draw: g.draw }.start_elsewhere());
    for _ in 0..g.draw.weighted(&[1, 3, 2, 1]) {
        g.scoped(None, |g| {
            let ops: Vec<Op> = module.walk(module.root()).collect();
            match g.draw.weighted(&[3, 3, 3, 2]) {
                0 => g.vary_constant(&mut module, &ops),
                1 => g.vary_elem(&mut module, &types),
                2 => g.vary_size(&mut module, &ops, &types),
                _ => g.vary_field(&mut module, &ops),
            }
        });
    }
    // A test would otherwise be of no use to a search in one other format.
    if let Ok(only @ Elem::Float(_)) = setting.elems.iter().exactly_one() {
        let own = types.iter().filter_map(|ty| ty.elem()).find(|elem| elem.is_float());
        module = retyped(&module, &|ty| if own.is_some() && ty.elem() == own { ty.with_element(only) } else { ty });
    }
    for _ in 0..g.draw.weighted(&[4, 3, 2, 2, 1, 1]) {
        g.scoped(None, |g| Wiring { module: &mut module, draw: g.draw }.change());
    }
    let size = g.size().max(1);
    let inputs: Vec<Type> =
        interp::parameters(&module, main_of(&module)?).iter().map(|&ty| with_sizes(ty, || size)).collect();
    if g.draw.chance(10) {
        g.scoped(None, |g| Wiring { module: &mut module, draw: g.draw }.hide_size());
    }
    let skipped = g.draw.below(module.op_bound());
    let is_allowed = |ty: &Type| ty.elem().is_none_or(|elem| setting.elems.contains(elem));
    inputs.iter().all(is_allowed).then(|| (module, Generated { inputs, skipped, ..Generated::default() }))
}

impl Generator<'_> {
    fn vary_constant(&mut self, module: &mut Module, ops: &[Op]) -> Option<()> {
        let constants: Vec<(Op, Type)> =
            ops.iter().filter_map(|&op| Some((op, module.fields(op).get("value")?.as_dense()?.ty()))).collect();
        let (op, ty) =
            self.draw.pick(&constants).filter(|(_, ty)| ty.element_count() <= Some(super::shapes::MOST_ELEMENTS))?;
        let fields = module.fields(op).with("value", self.elements(ty, &Want::default())?);
        module.set_attributes(op, fields, module.attrs(op).clone());
        Some(())
    }

    fn vary_elem(&mut self, module: &mut Module, types: &[Type]) -> Option<()> {
        let from = self.draw.pick(types)?.elem()?;
        let is_alike = !self.draw.chance(30);
        let to = self.elem(if is_alike { Elems::such_that(|to| to.is_float() == from.is_float()) } else { Elems::ALL });
        *module = retyped(module, &|ty| if ty.elem() == Some(from) { ty.with_element(to) } else { ty });
        Some(())
    }

    fn vary_size(&mut self, module: &mut Module, ops: &[Op], types: &[Type]) -> Option<()> {
        let shape = self.draw.pick(types)?.static_shape()?;
        let (from, to) = (self.draw.pick(shape)?, self.size());
        let resized = |sizes: &[i64]| sizes.iter().map(|&size| if size == from { to } else { size }).collect::<Shape>();
        *module = retyped(module, &|ty| ty.shape().map_or(ty, |shape| ty.with_shape(&resized(shape))));
        for (&op, name) in itertools::iproduct!(ops, SIZES) {
            if let Some(sizes) = module.fields(op).get(name).and_then(Attr::as_ints) {
                module.set_attributes(
                    op,
                    module.fields(op).with(name, Attr::ints(resized(sizes))),
                    module.attrs(op).clone(),
                );
            }
        }
        Some(())
    }

    fn vary_field(&mut self, module: &mut Module, ops: &[Op]) -> Option<()> {
        let library = self.setting.library;
        let is_open = |field: &FieldInfo| {
            use FieldKind::*;
            matches!(field.kind, Some(Bool | Int(_) | Ints | Float(_) | Enum(_)))
        };
        let fields_of = |&op: &Op| library.fields(module.def(op)).filter(is_open).map(move |field| (op, field));
        let (op, field) = self.draw.pick(&ops.iter().flat_map(fields_of).collect::<Vec<_>>())?;
        let kind = field.kind?;
        let changed = match module.fields(op).get(field.name)?.as_ints() {
            Some(items) if self.draw.chance(50) => {
                Attr::ints(draw::select(items, &self.draw.permutation(items.len()))?)
            }
            Some(items) => {
                let (at, by) = (self.draw.below(items.len()), self.draw.among([(1, 1), (-1, 1)]));
                Attr::ints(
                    items
                        .iter()
                        .enumerate()
                        .map(|(position, item)| item.saturating_add(if position == at { by } else { 0 })),
                )
            }
            None => self.of_kind(kind, 0).and_then(|value| self.rewriter.evaluator().to_field(kind, &value).ok()?)?,
        };
        module.set_attributes(op, module.fields(op).with(field.name, changed), module.attrs(op).clone());
        Some(())
    }
}
