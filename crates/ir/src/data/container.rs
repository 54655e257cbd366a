//! The parts of `vector` and `memref` types. Nothing computes on their elements, so they are held as canonical text.

use super::{DYNAMIC, Elem, Shape, Type, TypeKind};

pub struct Container {
    /// `vector<2x[4]x`
    opening: &'static str,
    pub element: Type,
    /// `, strided<[1]>>`
    closing: &'static str,
}

impl Type {
    pub fn vector(shape: &[i64], element: Type) -> Type {
        let sizes: String = shape.iter().map(|size| format!("{size}x")).collect();
        Type::new(&TypeKind::Opaque(format!("vector<{sizes}{element}>").into()))
    }

    /// Its parts, if it is a vector or a memref.
    pub fn container(self) -> Option<Container> {
        let TypeKind::Opaque(text) = self.kind() else { return None };
        let mut rest = text.strip_prefix("vector<").or(text.strip_prefix("memref<"))?;
        while rest.starts_with(|first: char| first.is_ascii_digit() || "?*[".contains(first)) {
            rest = rest.split_once('x')?.1;
        }
        let mut depth = 0;
        let length = rest.find(|next: char| {
            depth += i32::from(next == '<') - i32::from(next == '>');
            depth < 0 || depth == 0 && next == ','
        })?;
        let (element, closing) = rest.split_at(length);
        let part = element.strip_prefix("complex<").and_then(|part| Elem::from_keyword(part.strip_suffix('>')?));
        let element = match (Elem::from_keyword(element), part) {
            (Some(elem), _) => elem.into(),
            (_, Some(Elem::Float(kind))) => Elem::Complex(kind).into(),
            _ => Type::new(&TypeKind::Opaque(element.into())),
        };
        Some(Container { opening: &text[..text.len() - rest.len()], element, closing })
    }

    pub fn is_memref(self) -> bool {
        matches!(self.kind(), TypeKind::Opaque(text) if text.starts_with("memref<"))
    }

    /// The element type of a tensor, a vector or a memref. Any other type is its own.
    pub fn any_element(self) -> Type {
        self.container().map_or(self.element(), |container| container.element)
    }

    /// The sizes of a ranked tensor, vector or memref. A scalable size is [`DYNAMIC`].
    pub fn any_shape(self) -> Option<Shape> {
        let Some(container) = self.container() else { return self.shape().map(Shape::from) };
        let sizes = container.opening.split_once('<')?.1.split_terminator('x');
        sizes.map(|size| (size != "*").then(|| size.parse().unwrap_or(DYNAMIC))).collect()
    }
}

impl Container {
    pub(super) fn around(&self, element: Type) -> Type {
        Type::new(&TypeKind::Opaque(format!("{}{element}{}", self.opening, self.closing).into()))
    }
}
