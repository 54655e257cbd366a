//! Puts the ops of a pattern on quantized tensors, for a `#[quantized]` rule. Recipes draw them on floats.

use std::collections::hash_map::Entry;

use draw::Want;
use ir::ops::Traits;
use ir::{Elem, Quantized, Type, TypeKind};
use rustc_hash::FxHashMap;

use super::Generator;

impl Generator<'_> {
    /// Gives the ops built so far quantized results, and quantized inputs in place of their other operands.
    pub(super) fn quantize_ops(&mut self) -> Option<()> {
        let (model, mut inputs) = (self.draw.quantized(&[], Elem::F32), FxHashMap::default());
        for op in self.built.clone() {
            let module = &*self.rewriter.module;
            let (traits, operands) = (module.traits(op), module.operands(op).to_vec());
            if operands.is_empty() || traits.contains(Traits::ADMITS_QUANTIZED) || module.regions(op).len() > 0 {
                continue;
            }
            // Weights alone may be quantized. An op that computes nothing has one type throughout.
            let is_hybrid = !traits.intersects(Traits::ELEMENTWISE | Traits::MOVES) && self.draw.chance(20);
            let (is_uniform, mut shared) = (traits.intersects(Traits::MOVES) || self.draw.chance(25), None);
            let mut retyped = |g: &mut Self, ty: Type| {
                let own = g.quantized_like(model, ty)?;
                Some(if is_uniform { ty.with_element(*shared.get_or_insert(own.element())) } else { own })
            };
            for (index, operand) in operands.into_iter().enumerate().skip(is_hybrid.into()) {
                if self.ty(operand).elem().is_some_and(Elem::is_float) {
                    if let Entry::Vacant(input) = inputs.entry(operand) {
                        let ty = retyped(self, self.ty(operand))?;
                        input.insert(self.input(&Want::of(ty))?);
                    }
                    self.rewriter.module.set_operand(op, index, inputs[&operand]);
                }
            }
            for result in self.rewriter.module.results(op).filter(|_| !is_hybrid) {
                if self.ty(result).elem().is_some_and(Elem::is_float) {
                    let ty = retyped(self, self.ty(result))?;
                    self.rewriter.module.set_type(result, ty);
                }
            }
        }
        Some(())
    }

    /// Most ops want one type of storage throughout, so it is most often that of `model`.
    fn quantized_like(&mut self, model: Type, ty: Type) -> Option<Type> {
        let (drawn, model) = (self.draw.quantized(ty.static_shape()?, ty.elem()?), model.quantized()?);
        if self.draw.chance(15) {
            return Some(drawn);
        }
        let Quantized { storage, storage_min, storage_max, .. } = *model;
        let drawn = drawn.quantized()?.clone();
        let zero_points = drawn.zero_points.iter().map(|&point| point.clamp(storage_min, storage_max)).collect();
        let parts = Quantized { storage, storage_min, storage_max, zero_points, ..drawn };
        Some(ty.with_element(Type::new(&TypeKind::Quantized(parts.into()))))
    }
}
