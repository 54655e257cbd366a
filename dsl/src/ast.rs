//! The syntax tree of a rule file.
//!
//! Patterns, expressions and types share one grammar and so one node, [`Expr`]. Which forms make
//! sense in which role is for the rule checker to say. Sharing keeps the grammar small, and lets a
//! two-way arm read each side both ways.

/// A range of bytes in a rule file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    pub start: usize,
    pub end: usize,
}

impl Span {
    /// The span from the start of this one to the end of `last`.
    pub fn to(self, last: Span) -> Span {
        Span { start: self.start, end: last.end }
    }
}

/// A name as written. Where an op is named, it holds the dots too: `tf.BiasAdd`.
#[derive(Clone, Debug, PartialEq)]
pub struct Ident {
    pub text: String,
    pub span: Span,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct File {
    /// The `//!` lines at the top, without their markers.
    pub doc: String,
    pub items: Vec<Item>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Item {
    /// The `///` lines above the item, without their markers.
    pub doc: String,
    /// The entries of every `#[…]`: `consume`, `pure(if is_stateless)`, `sample(n in 2..5)`.
    pub attributes: Vec<Attribute>,
    pub public: bool,
    pub kind: ItemKind,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Attribute {
    pub name: Ident,
    pub arguments: Vec<AttributeArgument>,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum AttributeArgument {
    /// `value`, `"why"`
    Plain(Expr),
    /// `if is_stateless`
    If(Expr),
    /// `n in 2..5`
    In(Ident, Expr),
}

#[derive(Clone, Debug, PartialEq)]
pub enum ItemKind {
    /// `use stablehlo;`
    UseDialect(Ident),
    /// `use "shapes.rw";`, with the path unquoted.
    UseFile(Ident),
    /// `rule name<F: Class> { arms }`
    Rule(Rule),
    /// `cost name<F: Class> { arms }`, whose arms give a number instead of a replacement.
    Cost(Rule),
    /// `pat name<F: Class>(parameters) = pattern if guard;`
    Pat {
        name: Ident,
        generics: Vec<Generic>,
        parameters: Vec<Ident>,
        pattern: Expr,
        guard: Option<Expr>,
    },
    /// `fn name(parameter: Type) -> Type { body }`. The body is a block.
    Fn {
        name: Ident,
        parameters: Vec<Parameter>,
        result: Option<Expr>,
        body: Expr,
    },
    Fact(Box<Fact>),
    Op(Box<OpDeclaration>),
    /// `class Name = a | b;` or, when `extends`, `class Name += a | b;`
    Class {
        name: Ident,
        extends: bool,
        members: Vec<Ident>,
    },
    /// `retype name { arms, cast: closure, keep: closure }`: arms first, then named options.
    Retype {
        name: Ident,
        arms: Vec<Arm>,
        options: Vec<(Ident, Expr)>,
    },
    /// `set name = [a, ..b - [c]];`
    Set {
        name: Ident,
        rules: Expr,
    },
    /// `pipeline name { stage; stage; }`
    Pipeline {
        name: Ident,
        stages: Vec<Expr>,
    },
    /// `test name(x: tensor<4xf32>) by rules { input => expected }`. `unchanged` is a plain name.
    Test {
        name: Ident,
        parameters: Vec<Parameter>,
        by: Expr,
        input: Expr,
        expected: Expr,
    },
    /// `param name = default;`
    Param {
        name: Ident,
        default: Expr,
    },
    /// `hint "name";` or `hint "name" = value;`, with the name unquoted.
    Hint {
        name: Ident,
        value: Option<Expr>,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub struct Rule {
    pub name: Ident,
    pub generics: Vec<Generic>,
    pub arms: Vec<Arm>,
}

/// `fact name(subject) -> Type if domain { cases, claim: closure }`: cases first, then named options.
#[derive(Clone, Debug, PartialEq)]
pub struct Fact {
    pub name: Ident,
    pub subject: Ident,
    pub result: Option<Expr>,
    pub domain: Option<Expr>,
    pub cases: Vec<Arm>,
    pub options: Vec<(Ident, Expr)>,
}

/// `F: Elementwise`
#[derive(Clone, Debug, PartialEq)]
pub struct Generic {
    pub name: Ident,
    pub class: Ident,
}

/// `pattern if guard => body`, or `<=>` when `two_way`.
#[derive(Clone, Debug, PartialEq)]
pub struct Arm {
    pub pattern: Expr,
    pub guard: Option<Expr>,
    pub two_way: bool,
    pub body: Expr,
    pub span: Span,
}

/// `name`, `..name`, `name: Type` or `name: Type = default`.
#[derive(Clone, Debug, PartialEq)]
pub struct Parameter {
    pub name: Ident,
    pub variadic: bool,
    pub ty: Option<Expr>,
    pub default: Option<Expr>,
}

/// `op name(operands){fields} -> results yields terminator if verifier => meaning;`
///
/// Everything after the name is optional.
#[derive(Clone, Debug, PartialEq)]
pub struct OpDeclaration {
    pub name: Ident,
    pub operands: Vec<Parameter>,
    pub fields: Vec<Parameter>,
    pub results: Option<Expr>,
    pub terminator: Option<Ident>,
    pub verifier: Option<Expr>,
    pub meaning: Option<Expr>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ExprKind {
    /// `_`
    Wildcard,
    Name(String),
    Bool(bool),
    /// A leading `-` is part of a number, so `-0` is kept apart from `0` as `Float(-0.0)`.
    Int(i64),
    /// Also `inf`, `-inf` and `nan`.
    Float(f64),
    /// `~0.044715`
    Approximately(f64),
    Str(String),
    /// A type in MLIR's syntax, verbatim: `tensor<4x?xf32>`, `complex<f32>`, `!stablehlo.token`.
    MlirType(String),
    /// An attribute in MLIR's syntax, verbatim: `#tf_type.shape<2>`, `dense<0> : tensor<i32>`.
    MlirAttribute(String),
    /// `[a, ..b]`
    List(Vec<Expr>),
    /// `[value; count]`
    Repeat {
        value: Box<Expr>,
        count: Box<Expr>,
    },
    /// `[element for binding in source if filter]`
    For {
        element: Box<Expr>,
        binding: Box<Expr>,
        source: Box<Expr>,
        filter: Option<Box<Expr>>,
    },
    /// `()`, `(a,)`, `(a, b)`. Parentheses that only group leave no node.
    Tuple(Vec<Expr>),
    /// `{name: value, ..rest}` where no block can be meant: a dictionary.
    Record(Vec<Field>),
    /// `..` or `..xs`, in a list, a tuple or arguments.
    Spread(Option<Box<Expr>>),
    /// `base.name`, which may also spell an op: `scf.while`.
    Member {
        base: Box<Expr>,
        name: Ident,
    },
    /// `base[index]`
    Index {
        base: Box<Expr>,
        index: Box<Expr>,
    },
    Call(Box<Call>),
    Unary(UnaryOp, Box<Expr>),
    Binary(BinaryOp, Box<Expr>, Box<Expr>),
    /// `name @ pattern`
    At(Ident, Box<Expr>),
    /// `a | b | c`
    Alternatives(Vec<Expr>),
    /// `|a, [b, c]| body` or `|| body`
    Closure {
        parameters: Vec<Expr>,
        body: Box<Expr>,
    },
    /// `let pattern = value`, or `let pattern in list` when `each`.
    Let {
        pattern: Box<Expr>,
        value: Box<Expr>,
        each: bool,
    },
    /// `if condition { then } else { otherwise }`. `else if` nests in `otherwise`.
    If {
        condition: Box<Expr>,
        then: Box<Expr>,
        otherwise: Option<Box<Expr>>,
    },
    /// `for binding in source { body }`, which is only ever a statement.
    Loop {
        binding: Box<Expr>,
        source: Box<Expr>,
        body: Box<Expr>,
    },
    /// `match subject { arms }`
    Match {
        subject: Box<Expr>,
        arms: Vec<Arm>,
    },
    /// `{ statement; statement; value }`
    Block(Block),
    /// `blocks { entry ^label(parameter): body }`
    Blocks {
        entry: Block,
        labelled: Vec<LabelledBlock>,
    },
    /// `^label(arguments)`
    Successor {
        label: Ident,
        arguments: Vec<Expr>,
    },
    /// Stands where the parser reported an error and carried on.
    Error,
}

/// `callee(arguments){fields} -> results`, of which at least one bracket is written.
///
/// `-> results` follows only an op named in quotes, a class, or `Region(…)` in the type of a field.
#[derive(Clone, Debug, PartialEq)]
pub struct Call {
    pub callee: Expr,
    pub arguments: Option<Vec<Expr>>,
    pub fields: Option<Vec<Field>>,
    pub results: Option<Expr>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Field {
    /// `name: value`. The short form `name` has that name as its value, with the same span.
    Named(Ident, Expr),
    /// `"name": value`, a discardable attribute, with the name unquoted.
    Quoted(Ident, Expr),
    /// `..rest`
    Rest(Expr),
    /// `..`
    Ignored(Span),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Block {
    /// Each ends with `;`. A `let` is an [`ExprKind::Let`].
    pub statements: Vec<Expr>,
    pub value: Option<Box<Expr>>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct LabelledBlock {
    pub label: Ident,
    pub parameters: Vec<Expr>,
    pub body: Block,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnaryOp {
    Negate,
    Not,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryOp {
    Or,
    And,
    Equal,
    NotEqual,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
    /// `..`
    Range,
    /// `++`
    Concat,
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
}
