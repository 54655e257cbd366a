//! Types.

use super::{Spell, SpellAttr, SpellFloat};
use crate::data::{DYNAMIC, Elem, FloatKind, Quantized, Type, TypeKind};

impl<T: Spell> SpellType for T {}

pub trait SpellType: Spell {
    fn spell_type(&mut self, ty: Type) -> &mut Self {
        match ty.kind() {
            TypeKind::Scalar(elem) => self.elem(*elem),
            TypeKind::Tensor { shape, element, encoding } => {
                self.text("tensor<").text_if(shape.is_none(), "*x");
                for &size in shape.iter().flatten() {
                    self.size(size).text("x");
                }
                self.spell_type(*element);
                if let Some(encoding) = encoding {
                    self.text(", ").attr(encoding);
                }
                self.text(">")
            }
            TypeKind::Token => self.text("!stablehlo.token"),
            TypeKind::Tuple(parts) => self.text("tuple<").types(parts).text(">"),
            TypeKind::Function { inputs, results } => self.function_type(inputs, results),
            TypeKind::Quantized(quantized) => self.quantized(quantized),
            TypeKind::Opaque(text) => self.opaque(text),
        }
    }

    fn elem(&mut self, elem: Elem) -> &mut Self {
        match elem {
            Elem::I64 => self.text("i64"),
            _ => self.text(&elem.to_string()),
        }
    }

    /// A number or `?`.
    fn size(&mut self, size: i64) -> &mut Self {
        if size == DYNAMIC { self.text("?") } else { self.int(size) }
    }

    fn quantized(&mut self, quantized: &Quantized) -> &mut Self {
        let Quantized { storage, expressed, storage_min, storage_max, axis, scales, zero_points } = quantized;
        self.text("!quant.uniform<");
        if storage.is_unsigned() {
            self.text("u").int(storage.bits())
        } else {
            self.elem(*storage)
        };
        if storage.int_range() != (i128::from(*storage_min)..=i128::from(*storage_max)) {
            self.text("<").int(*storage_min).text(":").int(*storage_max).text(">");
        }
        self.text(":").elem(*expressed);
        if let Some(axis) = axis {
            self.text(":").int(*axis);
        }
        self.text(", ").text_if(axis.is_some(), "{");
        for (index, (&scale, &zero_point)) in scales.iter().zip(zero_points).enumerate() {
            self.text_if(index > 0, ",").float(scale, FloatKind::F64);
            if zero_point != 0 {
                self.text(":").int(zero_point);
            }
        }
        self.text_if(axis.is_some(), "}").text(">")
    }

    fn types(&mut self, types: &[Type]) -> &mut Self {
        self.list(types, |p, &ty| p.ty(ty))
    }

    /// What follows an arrow.
    fn result_types(&mut self, types: &[Type]) -> &mut Self {
        match types {
            [only] if only.signature().is_none() => self.ty(*only),
            _ => self.text("(").types(types).text(")"),
        }
    }

    fn function_type(&mut self, inputs: &[Type], results: &[Type]) -> &mut Self {
        self.text("(").types(inputs).text(") -> ").result_types(results)
    }
}
