//! MLIR's `linalg`. A structured op is a nest of loops with a map into each operand, and a body on their elements. For a
//! named op those follow from its name, and rules read them as the fields `indexing_maps`, `iterator_types` and `body`.
//! Ops on memrefs are read and verified, and have effects.

mod bodies;
mod named;
mod nest;
mod recipes;
mod run;
mod softmax;
mod syntax;

use draw::Drawn;
use ir::ops::{
    Cost, Dialect, DialectTraits, EnumDef, EvalError, Field, FieldKind, Invalid, OpDef, RegionDef, Site, Traits, ensure,
};
use ir::tensor::{Scalar, Tensor};
use ir::{AffineMap, Attr, Elem, Module, Op, Types};
use mlir::text::{CachedIn, DialectSyntax, WithSyntax};

use self::nest::{Maps, Nest};
use crate::shared::control::{check_equal, data, terminator};
use crate::shared::elementwise::one;
use crate::shared::syntax::{read_return, write_return};

const YIELD: &str = "linalg.yield";
const MAPS: &str = "indexing_maps";
const ITERATORS: &str = "iterator_types";

static ITERATOR: EnumDef =
    EnumDef { is_qualified: true, ..EnumDef::new("linalg.iterator_type", &["parallel", "reduction"]) };
static CAST: EnumDef =
    EnumDef { is_qualified: true, ..EnumDef::new("linalg.type_fn", &["cast_signed", "cast_unsigned"]) };

pub fn dialect() -> Dialect {
    let generic = structured("linalg.generic", &["..inputs", "..outputs"])
        .fields([Field::new(MAPS, FieldKind::Any), Field::new(ITERATORS, FieldKind::Enums(&ITERATOR))])
        .fields(["doc", "library_call"].map(|name| Field::new(name, FieldKind::Str).optional()))
        .traits(Traits::SEGMENTED | Traits::CONTROL_FLOW)
        .syntax(syntax::read_generic, syntax::write_generic)
        .drawn(recipes::generic);
    let map = derived("linalg.map", &["..inputs", "init"], Maps::Own(nest::identities))
        .named_as(&["mapped"])
        .traits(Traits::CONTROL_FLOW)
        .syntax(syntax::read_applied, syntax::write_applied)
        .drawn(recipes::map);
    let reduce = derived("linalg.reduce", &["..inputs", "..inits"], Maps::Own(reduced))
        .named_as(&["reduced"])
        .fields([Field::ints("dimensions")])
        .traits(Traits::CONTROL_FLOW)
        .syntax(syntax::read_applied, syntax::write_applied)
        .drawn(recipes::reduce);
    let index = OpDef::new("linalg.index", &[], |_| one(Elem::Index.into()))
        .fields([Field::int("dim")])
        // An equal one in another body is another loop's.
        .traits(Traits::BARRIER)
        .template("$dim attr-dict `:` type(results)")
        .verify(verify_index)
        .eval_general(|call, machine| {
            let at = machine.point().get(call.int("dim") as usize);
            let at = at.ok_or_else(|| EvalError::Unsupported("is outside its loops".into()))?;
            Ok(data([Tensor::scalar(Elem::Index, Scalar::Int(*at))]))
        })
        .symbolic()
        .exact(Cost::Indexing)
        .drawn(|n| n.int("dim", |_| Some(0)).map(drop));
    let ops = [
        generic,
        map,
        reduce,
        index,
        softmax::op(),
        terminator(YIELD, &["..values"]).syntax(read_return, write_return),
    ];
    let syntax = DialectSyntax {
        attr: |p, name| {
            let Some(def) = [&ITERATOR, &CAST].into_iter().find(|def| def.kind == name) else { return Ok(None) };
            p.between("<", ">", |p| p.one_of(def.cases)).map(|case| Some(def.attr(def.cases[case])))
        },
        ty: |_| Ok(None),
    };
    Dialect::new("linalg", ops.into_iter().chain(named::ops()))
        .extends("arith")
        .traits(DialectTraits::REDECLARABLE)
        .with(syntax)
}

trait NamedAs {
    fn named_as(self, names: &'static [&'static str]) -> Self;
}

impl NamedAs for OpDef {
    /// Names the results without saying how many there are.
    fn named_as(self, result_names: &'static [&'static str]) -> OpDef {
        OpDef { result_names, ..self }
    }
}

fn structured(name: &str, operands: &[&'static str]) -> OpDef {
    OpDef::new(name, operands, infer)
        .variadic_results()
        .region(RegionDef::new("body", YIELD, |site| Ok(body_arguments(site))))
        .pure_if(is_on_tensors)
        .verify(verify_results)
        .eval_general(run::structured)
        .symbolic()
        .exact(Cost::Serial)
        .with(CachedIn("linalg.memoized_indexing_maps"))
}

/// A structured op whose loops follow from its other parts.
fn derived(name: &str, operands: &[&'static str], maps: Maps) -> OpDef {
    let fields = [
        Field::new(MAPS, FieldKind::Any).default(nest::default_maps),
        Field::new(ITERATORS, FieldKind::Enums(&ITERATOR)).default(nest::default_iterators),
    ];
    structured(name, operands).fields(fields).with(maps)
}

fn is_on_tensors(module: &Module, op: Op) -> bool {
    !module.operands(op).iter().any(|&operand| module.ty(operand).is_memref())
}

/// An element of each operand. The body of a `map` does not see its output.
fn body_arguments(site: &Site<'_>) -> Types {
    let seen = if site.def.name == "linalg.map" { site.group(0) } else { &site.operands };
    let element = |&ty: &ir::Type| if nest::is_array(ty) { ty.any_element() } else { ty };
    seen.iter().map(element).collect()
}

fn infer(site: &Site<'_>) -> Result<Types, Invalid> {
    Nest::of(site)?.check(&site.operands)?;
    let (body, outputs) = (&site.regions[0], site.group(1));
    // Later releases give the body of a `map` its output too.
    let elements: Types = site.operands.iter().map(|ty| ty.any_element()).collect();
    if body.arguments != elements {
        check_equal(&body.arguments, &body_arguments(site), "the arguments of its body")?;
    }
    check_equal(&body.yields, &elements[elements.len() - outputs.len()..], "what its body yields")?;
    ensure!(outputs.iter().all(|&ty| nest::is_array(ty)), "needs tensors or memrefs as outputs");
    Ok(outputs.iter().copied().filter(|ty| ty.is_tensor()).collect())
}

/// Inference lets a result have more or fewer known sizes, which MLIR does not. Nor does it let the operands of `map`,
/// `reduce`, `transpose` and `broadcast`.
fn verify_results(module: &Module, op: Op) -> Result<(), Invalid> {
    let outputs = &module.operands(op)[module.operand_range(op, 1).unwrap_or_default()];
    let tensors: Types = module.types(outputs).into_iter().filter(|ty| ty.is_tensor()).collect();
    check_equal(&module.result_types(op), &tensors, "its results")?;
    let site = Site::of(module, op);
    if site.def.has(Traits::SEGMENTED) { Ok(()) } else { Nest::of(&site)?.check_strictly(&site.operands) }
}

fn verify_index(module: &Module, op: Op) -> Result<(), Invalid> {
    let is_nest = |&outer: &Op| module.def(outer).field(ITERATORS).is_some();
    // One that is being built is not inside anything yet.
    let Some(nest) = std::iter::successors(module.parent(op), |&inner| module.parent(inner)).find(is_nest) else {
        ensure!(
            module.parent(op).is_none_or(|parent| !module.def(parent).has(Traits::ISOLATED)),
            "must be in a structured op"
        );
        return Ok(());
    };
    let (loops, dim) = (Nest::of(&Site::of(module, nest))?.is_parallel.len(), Site::of(module, op).int("dim"));
    ensure!((0..loops as i64).contains(&dim), "asks for loop {dim} of {loops}");
    Ok(())
}

fn reduced(site: &Site<'_>) -> Option<Vec<AffineMap>> {
    let (rank, dimensions) = (nest::rank(*site.operands.first()?), site.ints("dimensions"));
    let (whole, kept) = (AffineMap::projection(rank, 0..rank), nest::without(rank, &dimensions)?);
    Some(site.group(0).iter().map(|_| whole.clone()).chain(site.group(1).iter().map(|_| kept.clone())).collect())
}

fn map_attrs(maps: impl IntoIterator<Item = AffineMap>) -> Attr {
    Attr::Array(maps.into_iter().map(|map| Attr::Map(map.into())).collect())
}
