//! Interned types.

use std::cell::RefCell;
use std::hash::{Hash, Hasher};
use std::sync::{LazyLock, Mutex};

use smallvec::SmallVec;

use super::intern::{Entry, Interned, Table, intern};
use super::{Attr, Elem};

/// The size written `?`.
pub const DYNAMIC: i64 = i64::MIN;

pub type Shape = SmallVec<[i64; 6]>;
pub type Types = SmallVec<[Type; 4]>;

/// The product of static sizes, or nothing if one is dynamic or the product overflows.
pub fn element_count(shape: &[i64]) -> Option<i64> {
    if shape.iter().any(|&size| size < 0) {
        return None;
    }
    if shape.contains(&0) { Some(0) } else { shape.iter().try_fold(1i64, |count, &size| count.checked_mul(size)) }
}

#[derive(Clone, Copy)]
pub struct Type(&'static Entry<TypeKind>);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum TypeKind {
    Scalar(Elem),
    /// Unranked without a shape.
    Tensor {
        shape: Option<Shape>,
        element: Type,
        encoding: Option<Attr>,
    },
    /// `!stablehlo.token`
    Token,
    Tuple(Vec<Type>),
    Function {
        inputs: Vec<Type>,
        results: Vec<Type>,
    },
    Quantized(Box<Quantized>),
    /// Any other type, as its text with aliases expanded.
    Opaque(Box<str>),
}

/// `!quant.uniform<…>`
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Quantized {
    pub storage: Elem,
    pub expressed: Elem,
    pub storage_min: i64,
    pub storage_max: i64,
    /// The axis along which scales and zero points vary, if they do.
    pub axis: Option<i64>,
    /// The bits of each `f64` scale.
    pub scales: Vec<u64>,
    pub zero_points: Vec<i64>,
}

pub(super) struct Summary {
    shape: Option<&'static [i64]>,
    is_static: bool,
    element_count: Option<i64>,
    elem: Option<Elem>,
    quantized: Option<&'static Quantized>,
}

impl Interned for TypeKind {
    type Summary = Summary;

    fn summarize(&'static self) -> Summary {
        let (shape, element) = match self {
            TypeKind::Tensor { shape, element, .. } => (shape.as_deref(), element.kind()),
            _ => (None, self),
        };
        Summary {
            shape,
            is_static: shape.is_some_and(|shape| !shape.contains(&DYNAMIC)),
            element_count: shape.and_then(element_count),
            elem: if let TypeKind::Scalar(elem) = element { Some(*elem) } else { None },
            quantized: if let TypeKind::Quantized(quantized) = element { Some(quantized) } else { None },
        }
    }
}

impl Type {
    pub fn new(kind: &TypeKind) -> Type {
        static SHARED: LazyLock<Mutex<Table<TypeKind>>> = LazyLock::new(Mutex::default);
        thread_local!(static CACHE: RefCell<Table<TypeKind>> = RefCell::default());
        Type(intern(kind, &CACHE, &SHARED))
    }

    pub fn tensor(shape: &[i64], element: impl Into<Type>) -> Type {
        Type::new(&TypeKind::Tensor { shape: Some(shape.into()), element: element.into(), encoding: None })
    }

    pub fn unranked(element: impl Into<Type>) -> Type {
        Type::new(&TypeKind::Tensor { shape: None, element: element.into(), encoding: None })
    }

    pub fn token() -> Type {
        Type::new(&TypeKind::Token)
    }

    pub fn function(inputs: &[Type], results: &[Type]) -> Type {
        Type::new(&TypeKind::Function { inputs: inputs.into(), results: results.into() })
    }

    #[inline]
    pub fn kind(self) -> &'static TypeKind {
        self.0.value
    }

    /// Unique to the type, and not zero. It varies between runs, so it must not decide an order.
    #[inline]
    pub fn identity(self) -> usize {
        std::ptr::from_ref(self.0).addr()
    }

    /// Whether it is a type of some dialect's own, such as a handle or a list, or a tensor of such.
    pub fn is_foreign(self) -> bool {
        matches!(self.element().kind(), TypeKind::Opaque(text) if text.starts_with('!'))
    }

    pub fn is_tensor(self) -> bool {
        matches!(self.kind(), TypeKind::Tensor { .. })
    }

    /// The sizes of a ranked tensor, some of which may be [`DYNAMIC`].
    #[inline]
    pub fn shape(self) -> Option<&'static [i64]> {
        self.0.summary.shape
    }

    /// The sizes of a tensor, if all are known.
    #[inline]
    pub fn static_shape(self) -> Option<&'static [i64]> {
        self.shape().filter(|_| self.0.summary.is_static)
    }

    pub fn rank(self) -> Option<usize> {
        self.shape().map(<[i64]>::len)
    }

    pub fn element_count(self) -> Option<i64> {
        self.0.summary.element_count
    }

    /// A tensor's element type. Any other type is its own.
    #[inline]
    pub fn element(self) -> Type {
        match self.kind() {
            TypeKind::Tensor { element, .. } => *element,
            _ => self,
        }
    }

    /// The element type, if it is one that can be computed with.
    #[inline]
    pub fn elem(self) -> Option<Elem> {
        self.0.summary.elem
    }

    /// The type in which elements are held at run time: [`Type::elem`], or the integers of a quantized type.
    #[inline]
    pub fn stored_elem(self) -> Option<Elem> {
        self.elem().or_else(|| Some(self.quantized()?.storage))
    }

    /// The type of the real numbers that a quantized type stands for. Any other is its own.
    pub fn expressed(self) -> Type {
        self.quantized().map_or(self, |quantized| self.with_element(quantized.expressed))
    }

    #[inline]
    pub fn quantized(self) -> Option<&'static Quantized> {
        self.0.summary.quantized
    }

    pub fn encoding(self) -> Option<&'static Attr> {
        match self.kind() {
            TypeKind::Tensor { encoding, .. } => encoding.as_ref(),
            _ => None,
        }
    }

    /// The inputs and results of a function type.
    pub fn signature(self) -> Option<(&'static [Type], &'static [Type])> {
        match self.kind() {
            TypeKind::Function { inputs, results } => Some((inputs, results)),
            _ => None,
        }
    }

    /// The same shape and encoding around another element type.
    pub fn with_element(self, element: impl Into<Type>) -> Type {
        let element = element.into();
        match self.kind() {
            _ if element == self.element() => self,
            TypeKind::Opaque(_) if let Some(container) = self.container() => container.around(element),
            TypeKind::Tensor { shape, encoding, .. } => {
                Type::new(&TypeKind::Tensor { shape: shape.clone(), element, encoding: encoding.clone() })
            }
            _ => element,
        }
    }

    /// A tensor of this element type in another shape, without an encoding.
    pub fn with_shape(self, shape: &[i64]) -> Type {
        Type::tensor(shape, self.element())
    }

    /// Whether this is `other`, or `other` with more of its shape known.
    pub fn refines(self, other: Type) -> bool {
        let same_elements = self.is_tensor() && other.is_tensor() && self.element() == other.element();
        self == other
            || same_elements
                && other.static_shape().is_none()
                && match (self.shape(), other.shape()) {
                    (_, None) => true,
                    (None, Some(_)) => false,
                    (Some(ours), Some(theirs)) => {
                        ours.len() == theirs.len() && ours.iter().zip(theirs).all(|(a, b)| a == b || *b == DYNAMIC)
                    }
                }
    }
}

impl From<Elem> for Type {
    fn from(elem: Elem) -> Type {
        Type::new(&TypeKind::Scalar(elem))
    }
}

impl PartialEq for Type {
    fn eq(&self, other: &Type) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl Eq for Type {}

impl Hash for Type {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.0.hash);
    }
}

/// As `Display`, which the text layer provides.
impl std::fmt::Debug for Type {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        std::fmt::Display::fmt(self, f)
    }
}
