//! Built-ins on lists, numbers, strings and types.

signatures! {
    pub enum Lists => DATA {
        /// How many items there are.
        Len = "[T].len() -> int",
        /// Whether there are none.
        IsEmpty = "[T].is_empty() -> bool",
        /// The first item.
        First = "[T].first() -> T",
        /// The last item.
        Last = "[T].last() -> T",
        /// `0..len`.
        Indices = "[T].indices() -> [int]",
        /// Whether an item equals this one.
        Contains = "[T].contains(item: T) -> bool",
        /// Where the first equal item is.
        IndexOf = "[T].index_of(item: T) -> int",
        /// Whether the test holds of every item.
        All = "[T].all(test: Fn(T) -> bool) -> bool",
        /// Whether it holds of some item.
        Any = "[T].any(test: Fn(T) -> bool) -> bool",
        /// Applies `step(so_far, item)` to each item in turn.
        Fold = "[T].fold(start: any, step: Fn(any, T)) -> any",
        /// Without the items at these positions.
        RemoveAt = "[T].remove_at(positions: [int]) -> [T]",
        /// Without the items that equal one of these.
        Without = "[T].without(items: [T]) -> [T]",
        /// With one more item.
        Insert = "[T].insert(at: int, item: T) -> [T]",
        /// With one item replaced.
        Set = "[T].set(at: int, item: T) -> [T]",
        /// With the item at each position replaced.
        SetAt = "[T].set_at(positions: [int], items: [T]) -> [T]",
        /// Last item first.
        Reversed = "[T].reversed() -> [T]",
        /// Only the first of equal items.
        Unique = "[T].unique() -> [T]",
        /// For each item, where the first equal one is.
        Firsts = "[T].firsts() -> [int]" => NOT_EQUALITY,
        /// The items of each item.
        Flatten = "[T].flatten() -> [any]",
        /// Pairs of items, from lists of one length.
        Zip = "[T].zip(other: [any]) -> [(T, any)]",
        /// Each item as `(position, item)`.
        Enumerate = "[T].enumerate() -> [(int, T)]",
        /// In ascending order.
        Sorted = "[T].sorted() -> [T]",
        /// Whether it ascends. A sorted permutation is the identity.
        IsSorted = "[T].is_sorted() -> bool",
        /// Each item's place in ascending order: `[7, 2, 4]` gives `[2, 0, 1]`.
        Ranks = "[T].ranks() -> [int]",
        /// The inverse of a permutation.
        Inverse = "[int].inverse() -> [int]",
        /// Which of these tensors, joined along `axis`, holds the layer `index`, and where in that one.
        Locate = "[Value].locate(axis: int, index: int) -> (int, int)",
        /// The sum, which is 0 for no items.
        Sum = "[T].sum() -> T",
        /// The product, which is 1 for no items.
        Product = "[T].product() -> T",
        /// The least item.
        Min = "[T].min() -> T",
        /// The greatest item.
        Max = "[T].max() -> T",
    }
}

signatures! {
    pub enum Numbers => DATA {
        /// The lesser of two numbers.
        Min = "Scalar.min(other: Scalar) -> any",
        /// The greater of two numbers.
        Max = "Scalar.max(other: Scalar) -> any",
        /// `max(low).min(high)`.
        Clamp = "Scalar.clamp(low: Scalar, high: Scalar) -> any",
        /// The magnitude.
        Abs = "Scalar.abs() -> any",
        /// The quotient, rounded up. The divisor must be positive.
        DivCeil = "int.div_ceil(divisor: int) -> int",
        /// The square root, in `f64`.
        Sqrt = "Scalar.sqrt() -> float",
        /// A whole number as a plain integer, which does not wrap.
        Int = "Scalar.int() -> int",
        /// A real number as a plain `f64`.
        Float = "Scalar.float() -> float",
        /// What `convert` makes of it.
        To = "Scalar.to(elem: Type) -> Scalar",
        /// Whether it is neither NaN nor infinite.
        IsFinite = "Scalar.is_finite() -> bool",
        /// Whether it is NaN.
        IsNan = "Scalar.is_nan() -> bool",
        /// Whether it is 2 to a whole power, which may be negative.
        IsPowerOfTwo = "Scalar.is_power_of_two() -> bool",
        /// Whether a size is unknown.
        IsDynamic = "int.is_dynamic() -> bool",
    }
}

signatures! {
    pub enum Strings => NEARBY {
        /// How many bytes there are.
        Len = "string.len() -> int",
        /// Whether there are none.
        IsEmpty = "string.is_empty() -> bool",
        /// Whether it starts so.
        StartsWith = "string.starts_with(prefix: string) -> bool",
        /// Whether it ends so.
        EndsWith = "string.ends_with(suffix: string) -> bool",
        /// Whether the part occurs in it.
        Contains = "string.contains(part: string) -> bool",
        /// `ExpTwice` gives `exp_twice`.
        SnakeCase = "string.snake_case() -> string",
        /// `exp_twice` gives `ExpTwice`.
        CamelCase = "string.camel_case() -> string",
        /// The parts between separators.
        Split = "string.split(separator: string) -> [string]",
        /// The items spelled out, with the separator between them.
        Join = "[T].join(separator: string) -> string",
    }
}

signatures! {
    pub enum Types => DATA {
        /// A tensor type. A size may be `dynamic`, and the shape `none`.
        Tensor = "tensor(shape: [int], elem: Type) -> Type",
        /// The type of a value or a constant.
        Type = "Typed.type -> Type",
        /// The type of each.
        Types = "[T].types -> [Type]",
        /// How many axes there are.
        Rank = "Typed.rank -> int",
        /// The size of each axis.
        Shape = "Typed.shape -> [int]",
        /// How many elements there are.
        Size = "Typed.size -> int",
        /// The element type.
        Elem = "Typed.elem -> Type",
        /// The same shape with other elements.
        WithElem = "Typed.with_elem(elem: Type) -> Type",
        /// A tensor, or a vector, of the same elements in another shape.
        WithShape = "Typed.with_shape(shape: [int]) -> Type",
        /// Whether the types are spelled the same, unknown sizes included.
        HasType = "Typed.has_type(other: Type) -> bool",
        /// Whether it is that type, or that with more of its shape known.
        Refines = "Typed.refines(other: Type) -> bool",
        /// Whether it is a tensor.
        IsTensor = "Typed.is_tensor() -> bool",
        /// Whether it is a tensor of known rank.
        IsRanked = "Typed.is_ranked() -> bool",
        /// Whether it is a tensor of known sizes.
        IsStatic = "Typed.is_static() -> bool",
        /// Whether the elements are floats.
        IsFloat = "Typed.is_float() -> bool",
        /// Whether they are integers. Booleans are not.
        IsInt = "Typed.is_int() -> bool",
        /// Whether they are booleans.
        IsBool = "Typed.is_bool() -> bool",
        /// Whether they are complex.
        IsComplex = "Typed.is_complex() -> bool",
        /// Whether they are unsigned integers or booleans.
        IsUnsigned = "Typed.is_unsigned() -> bool",
        /// Whether they are quantized.
        IsQuantized = "Typed.is_quantized() -> bool",
        /// The width of an element.
        Bits = "Type.bits -> int",
        /// The types in a tuple, or those that are all the parameters of another dialect's type.
        InnerTypes = "Type.inner_types -> [Type]",
        /// The least finite element.
        Min = "Type.min -> Scalar",
        /// The greatest finite element.
        Max = "Type.max -> Scalar",
        /// Whether every element of `other` is exactly an element of this.
        Holds = "Type.holds(other: Type) -> bool",
    }
}

signatures! {
    pub enum Structures => DATA {
        /// The integers in which a quantized type is stored.
        Storage = "Typed.storage() -> Type",
        /// The least and the greatest of them that it uses.
        StorageRange = "Typed.storage_range() -> (int, int)",
        /// The floats that they stand for.
        Expressed = "Typed.expressed() -> Type",
        /// One scale, or one for each position along the quantized axis.
        Scales = "Typed.scales() -> [float]",
        /// As many zero points.
        ZeroPoints = "Typed.zero_points() -> [int]",
        /// The axis along which those vary, or `none`.
        QuantizedAxis = "Typed.quantized_axis() -> any",
        /// The quantized element type with these parts.
        Quantized = "quantized(storage: Type, range: [int], expressed: Type, scales: [float], zero_points: [int], axis: any) -> Type",
        /// A copy of a dictionary or of a dialect's attribute, such as a sharding, with these members changed.
        WithMembers = "Attr.with_members(members: Attr) -> Attr",
        /// The name of a dialect's type, or of the elements of a tensor of those: `tf_type.resource`. For any other it is empty.
        TypeName = "Typed.type_name -> string",
        /// What stands between the commas in the brackets of such a type, as text.
        TypeParameters = "Typed.type_parameters -> [string]",
        /// The type of a function.
        FunctionType = "function_type(arguments: [Type], results: [Type]) -> Type",
        /// The dictionary of these `(name, value)` pairs.
        Dictionary = "dictionary(entries: [any]) -> Attr",
        /// The names in a dictionary, or those of the members of a dialect's attribute.
        MemberNames = "Attr.member_names() -> [string]",
        /// `!name<parameters>`
        DialectType = "dialect_type(name: string, parameters: [any]) -> Type",
    }
}

signatures! {
    pub enum Maps => DATA {
        /// A map of this many dimensions. Each result is one of them, or a row as `coefficients()` gives it.
        AffineMap = "affine_map(dims: int, results: [any]) -> Attr",
        /// How many dimensions it takes.
        DimCount = "Attr.dim_count() -> int",
        /// For each result: the dimension that it is, or `none` if it is any other expression.
        ResultDims = "Attr.result_dims() -> [any]",
        /// For each result: its factor for each dimension, and last its constant. No match if one divides or has a symbol.
        Coefficients = "Attr.coefficients() -> [[int]]",
        /// The map that applies `inner` and then this one.
        Compose = "Attr.compose(inner: Attr) -> Attr",
    }
}
