//! Custom forms that an op's entry gives as a format, in the language of ODS's `assemblyFormat`.

mod compile;
mod fields;
mod read;
mod write;

pub use self::fields::{read_field, write_field};
use ir::ops::{Field, OpDef, OperandDef};
use ir::{Module, Name, Op, Types};

pub struct Template {
    def: OpDef,
    /// Single results, and at most one run of them.
    results: Vec<OperandDef>,
    pieces: Vec<Piece>,
    shown: Shown,
}

/// On a declared op: the result types that its declaration gives for an op that lacks them.
pub struct DeclaredResults(pub fn(&Module, Op) -> Option<Types>);

/// What has a piece of its own.
#[derive(Default)]
struct Shown {
    fields: Vec<Name>,
    operands: Vec<usize>,
    regions: Vec<usize>,
    /// The others are inferred.
    results: Vec<usize>,
    all_operands: bool,
    all_results: bool,
    properties: bool,
}

enum Piece {
    /// Space, which is free in input.
    Blank(&'static str),
    Newline,
    Literal(&'static str),
    /// The operand, or run of operands, at this position in the definition.
    Operand(usize),
    Operands,
    Field(Field),
    /// `qualified($field)`
    Attribute(Field),
    /// A unit field that is there if its group is.
    Flag(Name),
    Region(usize),
    Attrs {
        keyword: bool,
    },
    Properties,
    Types(Typed),
    Function(Typed, Typed),
    /// The first pieces if the one at `anchor` among them is there, and otherwise the second.
    Optional {
        anchor: usize,
        present: Vec<Piece>,
        absent: Vec<Piece>,
    },
    /// `oilist`: clauses that each start with a keyword, in any order.
    Clauses(Vec<Vec<Piece>>),
    /// `[1, %size]`: a list of integers, with operands for those that are dynamic.
    IndexList(usize, Field),
    ShortTypes(ShortTypes),
}

#[derive(Clone, Copy, PartialEq)]
enum Typed {
    Operand(usize),
    Operands,
    Result(usize),
    Results,
}

/// StableHLO's lists that give all types by one or two, where they can.
#[derive(Clone, Copy, PartialEq)]
enum ShortTypes {
    Same,
    Select,
    Complex,
    Tuple,
}

impl Template {
    fn shows_results(&self) -> bool {
        self.shown.all_results || (0..self.results.len()).all(|result| self.shown.results.contains(&result))
    }
}
