//! The one entry of an op.

use std::any::Any;
use std::ops::Range;

use super::{Call, Cost, Datum, EvalError, Field, Interfaces, Invalid, Machine, Purpose, Site, Traits, Work};
use crate::data::{Attr, Dict, Name, Shape, Type, Types};
use crate::graph::{Module, Op, Region, Value};
use crate::tensor::Tensor;

/// The attribute of a [segmented](Traits::SEGMENTED) op. It is no field, since rules give runs as lists.
pub const SEGMENTS: &str = "operandSegmentSizes";

/// A named operand or, when variadic, a run of them.
#[derive(Clone, Copy, Debug)]
pub struct OperandDef {
    pub name: &'static str,
    pub variadic: bool,
}

#[derive(Clone, Copy)]
pub struct RegionDef {
    pub name: &'static str,
    /// Stands for any number of regions. Only the last may.
    pub variadic: bool,
    /// The op that ends the region, if one does.
    pub terminator: Option<&'static str>,
    /// Whether the region may hold several blocks.
    pub many_blocks: bool,
    /// Whether it may hold none.
    pub may_be_empty: bool,
    /// Whether it is a reducer, which may work in a wider type than its op's operands have.
    pub may_promote: bool,
    /// The argument types of a region that a rule builds. The site holds the regions before it.
    pub arguments: fn(&Site<'_>) -> Result<Types, Invalid>,
    /// Builds a region that follows from the rest of its op, and that rules therefore need not name.
    pub implied: Option<Imply>,
}

pub type Imply = fn(&mut Module, &Site<'_>) -> Result<Region, Invalid>;

impl RegionDef {
    /// A region of one block.
    pub fn new(
        name: &'static str,
        terminator: &'static str,
        arguments: fn(&Site<'_>) -> Result<Types, Invalid>,
    ) -> RegionDef {
        RegionDef {
            name,
            variadic: false,
            terminator: Some(terminator),
            many_blocks: false,
            may_be_empty: false,
            may_promote: false,
            arguments,
            implied: None,
        }
    }

    pub fn promoting(self) -> RegionDef {
        RegionDef { may_promote: true, ..self }
    }
}

#[derive(Clone, Copy)]
pub enum Kernel {
    /// The op has no meaning on one process, or the interpreter itself gives it one.
    None,
    /// One tensor from tensors.
    Tensor(fn(&Call<'_>) -> Result<Tensor, EvalError>),
    /// Anything else: several results, regions, calls or effects.
    General(fn(&Call<'_>, &mut dyn Machine) -> Result<Vec<Datum>, EvalError>),
}

/// Checks a site against the op's constraints, and gives its result types.
pub type Infer = fn(&Site<'_>) -> Result<Types, Invalid>;

/// Checks what a [`Site`] does not show, such as the op's parent or its successors.
pub type Verify = fn(&Module, Op) -> Result<(), Invalid>;

/// Who has said what an op is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Provenance {
    /// A dialect in Rust.
    Native,
    /// An `op` item. A module may have been read before it, and so hold the op's fields among its attributes.
    Declared,
    /// Nobody. It has effects and any operands, and at most its syntax is known.
    Unknown,
}

/// How a terminator goes on to other blocks.
#[derive(Clone, Copy)]
pub struct Jump {
    /// Which operands go to each successor, if the op's fields account for all of them.
    pub operands: fn(&Module, Op) -> Option<Vec<Range<usize>>>,
    /// Which successor it takes on these operands.
    pub taken: fn(&Module, Op, &[Datum]) -> Result<usize, EvalError>,
}

/// All that is known of the ops of one name.
#[derive(Clone)]
pub struct OpDef {
    pub name: Name,
    pub provenance: Provenance,
    pub operands: Vec<OperandDef>,
    pub fields: Vec<Field>,
    pub regions: Vec<RegionDef>,
    /// How many results there are, unless that varies.
    pub results: Option<usize>,
    /// What MLIR's printer calls the results, such as `values` and `indices`.
    pub result_names: &'static [&'static str],
    pub traits: Traits,
    /// What its dialect builds it for.
    pub purpose: Option<Purpose>,
    /// A native op must state it.
    pub work: Option<Work>,
    /// The field that holds the value of a constant.
    pub constant: Option<Name>,
    /// The fields that name functions which the op runs.
    pub callees: Vec<Name>,
    pub jump: Option<Jump>,
    /// Overrides [`Traits::PURE`] for an op whose attributes decide.
    pub pure_if: Option<fn(&Module, Op) -> bool>,
    /// Whether an op that is pure while it has users says something of its operand when it has none.
    pub constrains: Option<fn(&Module, Op) -> bool>,
    /// Whether shape refinement must be able to make a constant of the operand at this position. If it holds
    /// of any position, it holds of all later ones.
    pub takes_size: Option<fn(&Module, Op, usize) -> bool>,
    /// Whether shape refinement reads a size from the form of the op that defines this operand, which must stay.
    pub reads_form: Option<fn(&Module, Op, Value) -> bool>,
    /// For an op that broadcasts its first operand: each way to say where the axes of that end up.
    pub placements: Option<fn(&Module, Op) -> Vec<Shape>>,
    /// Whether a field that is written has its default, where no [`Absent::Default`](super::Absent) can say.
    pub has_default: Option<fn(&Module, Op, Name) -> bool>,
    pub infer: Infer,
    pub verify: Option<Verify>,
    pub kernel: Kernel,
    /// What the layers above know of it, such as its syntax and how the fuzzer draws it.
    pub interfaces: Interfaces,
}

impl OpDef {
    /// A pure op with one result. A leading `..` makes an operand variadic.
    pub fn new(name: &str, operands: &[&'static str], infer: Infer) -> OpDef {
        let operand =
            |name: &&'static str| OperandDef { name: name.trim_start_matches('.'), variadic: name.starts_with("..") };
        OpDef {
            name: Name::new(name),
            provenance: Provenance::Native,
            operands: operands.iter().map(operand).collect(),
            fields: Vec::new(),
            regions: Vec::new(),
            results: Some(1),
            result_names: &[],
            traits: Traits::PURE,
            purpose: None,
            work: None,
            constant: None,
            callees: Vec::new(),
            jump: None,
            pure_if: None,
            constrains: None,
            takes_size: None,
            reads_form: None,
            placements: None,
            has_default: None,
            infer,
            verify: None,
            kernel: Kernel::None,
            interfaces: Interfaces::default(),
        }
    }

    /// An op of which nothing is known, to give a syntax or to be declared.
    pub fn unknown(name: &str) -> OpDef {
        let def = OpDef::new(name, &["..operands"], |site| Ok(site.declared.clone().unwrap_or_default()));
        OpDef { provenance: Provenance::Unknown, ..def.effectful().variadic_results() }
    }

    pub fn fields(mut self, fields: impl IntoIterator<Item = Field>) -> OpDef {
        self.fields.extend(fields);
        self
    }

    pub fn region(mut self, region: RegionDef) -> OpDef {
        self.regions.push(region);
        self
    }

    pub fn results(self, count: usize) -> OpDef {
        OpDef { results: Some(count), ..self }
    }

    pub fn named_results(self, names: &'static [&'static str]) -> OpDef {
        OpDef { results: Some(names.len()), result_names: names, ..self }
    }

    pub fn variadic_results(self) -> OpDef {
        OpDef { results: None, ..self }
    }

    pub fn traits(self, traits: Traits) -> OpDef {
        OpDef { traits: self.traits | traits, ..self }
    }

    /// See [`Traits::SYMBOLIC`].
    pub fn symbolic(self) -> OpDef {
        self.traits(Traits::SYMBOLIC)
    }

    pub fn effectful(self) -> OpDef {
        OpDef { traits: self.traits - Traits::PURE, ..self }
    }

    pub fn pure_if(self, test: fn(&Module, Op) -> bool) -> OpDef {
        OpDef { pure_if: Some(test), ..self }
    }

    pub fn constrains(self, test: fn(&Module, Op) -> bool) -> OpDef {
        OpDef { constrains: Some(test), ..self }
    }

    pub fn takes_sizes(self, test: fn(&Module, Op, usize) -> bool) -> OpDef {
        OpDef { takes_size: Some(test), ..self }
    }

    pub fn calls(self, field: &str) -> OpDef {
        OpDef { callees: vec![Name::new(field)], ..self }
    }

    /// Makes it a constant, whose value is in this field.
    pub fn holds(self, field: &str) -> OpDef {
        OpDef { constant: Some(Name::new(field)), ..self.traits(Traits::CONSTANT) }
    }

    pub fn jumps(self, jump: Jump) -> OpDef {
        OpDef { jump: Some(jump), ..self }
    }

    pub fn reads_forms(self, test: fn(&Module, Op, Value) -> bool) -> OpDef {
        OpDef { reads_form: Some(test), ..self }
    }

    pub fn places_axes(self, placements: fn(&Module, Op) -> Vec<Shape>) -> OpDef {
        OpDef { placements: Some(placements), ..self }
    }

    pub fn serves(self, purpose: Purpose) -> OpDef {
        OpDef { purpose: Some(purpose), ..self }
    }

    /// States that the op never rounds, and what it costs.
    pub fn exact(self, cost: Cost) -> OpDef {
        OpDef { work: Some(Work { rounds: false, cost }), ..self }
    }

    /// States that the op may round, and what it costs.
    pub fn rounding(self, cost: Cost) -> OpDef {
        OpDef { work: Some(Work { rounds: true, cost }), ..self }
    }

    pub fn with(mut self, interface: impl Any + Send + Sync) -> OpDef {
        self.interfaces.insert(interface);
        self
    }

    pub fn verify(self, verify: Verify) -> OpDef {
        OpDef { verify: Some(verify), ..self }
    }

    pub fn eval(self, eval: fn(&Call<'_>) -> Result<Tensor, EvalError>) -> OpDef {
        OpDef { kernel: Kernel::Tensor(eval), ..self }
    }

    pub fn eval_general(self, eval: fn(&Call<'_>, &mut dyn Machine) -> Result<Vec<Datum>, EvalError>) -> OpDef {
        OpDef { kernel: Kernel::General(eval), ..self }
    }
}

impl OpDef {
    #[inline]
    pub fn is_native(&self) -> bool {
        self.provenance == Provenance::Native
    }

    #[inline]
    pub fn is_declared(&self) -> bool {
        self.provenance == Provenance::Declared
    }

    #[inline]
    pub fn is_known(&self) -> bool {
        self.provenance != Provenance::Unknown
    }

    #[inline]
    pub fn has(&self, traits: Traits) -> bool {
        self.traits.contains(traits)
    }

    /// Whether a float that it gives may have been rounded. It may if nobody has said otherwise.
    pub fn rounds(&self) -> bool {
        self.work.is_none_or(|work| work.rounds)
    }

    /// Whether the op can give `result` with these operands and fields. A declaration is asked once the op exists.
    pub fn accepts(&self, operands: &[Type], fields: &Dict, result: Type) -> bool {
        let declared = Some(Types::from_slice(&[result]));
        let site = Site { def: self, operands: operands.into(), fields, regions: Vec::new(), declared, callee: None };
        if self.is_native() { site.infer().is_ok() } else { result.is_tensor() }
    }

    /// Where operand `group` lies among `count` operands, if that many fit. Runs are equally long, unless the op is
    /// [segmented](Traits::SEGMENTED).
    #[inline]
    pub fn operand_range(&self, count: usize, segments: Option<&Attr>, group: usize) -> Option<Range<usize>> {
        let groups = &self.operands;
        if self.has(Traits::SEGMENTED) {
            return self.segment(count, segments?.as_ints()?, group);
        }
        let variadic = groups.iter().filter(|group| group.variadic).count();
        if variadic == 0 {
            return (count == groups.len() && group <= count).then(|| group..count.min(group + 1));
        }
        let spare = count.checked_sub(groups.len() - variadic)?;
        let each = spare.checked_div(variadic).unwrap_or(0);
        let width = |group: &OperandDef| if group.variadic { each } else { 1 };
        let start = groups.get(..group)?.iter().map(width).sum();
        (each * variadic == spare).then(|| start..start + groups.get(group).map_or(0, width))
    }

    fn segment(&self, count: usize, sizes: &[i64], group: usize) -> Option<Range<usize>> {
        let fits =
            |(&size, group): (&i64, &OperandDef)| size == 1 || group.variadic && (0..=count as i64).contains(&size);
        let all_fit = sizes.len() == self.operands.len() && sizes.iter().zip(&self.operands).all(fits);
        (all_fit && sizes.iter().sum::<i64>() == count as i64).then_some(())?;
        let start = sizes.get(..group)?.iter().sum::<i64>() as usize;
        Some(start..start + sizes.get(group).map_or(0, |&size| size as usize))
    }

    /// Whether an attribute of this name is the op's own, and not a discardable one.
    pub fn is_inherent(&self, name: Name) -> bool {
        self.field(name).is_some_and(|field| field.member.is_none() && !field.kind.is_in_results())
            || self.has(Traits::SEGMENTED) && name == SEGMENTS
    }

    /// Looks up a field by [`Name`] or `&str`.
    pub fn field<K>(&self, name: K) -> Option<&Field>
    where
        Name: PartialEq<K>,
    {
        self.fields.iter().find(|field| field.name == name)
    }
}
