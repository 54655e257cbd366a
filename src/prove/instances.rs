//! The programs that a sketch stands for: one for each way to give it element types, and to make some operands scalars.

use std::sync::{Arc, Mutex, PoisonError};

use draw::Elems;
use ir::tensor::Scalar;
use ir::{Dict, Elem, Module, Name, Point, Type, Value, name};
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::sketch::{Node, Setting, Sketch};
use crate::fuzz::entry;
use crate::lang::Library;
use crate::rewrite::{Coerce, Eval, Evaluator, Fields, Frames, Home, Rewriter, Val};

/// Since every op is elementwise, one element stands for each of a tensor of any shape.
const SHAPE: [i64; 1] = [1];

const MOST_TYPINGS: usize = 100_000;
const MOST_LEAVES: usize = 12;

/// The types of an op's operands, and last that of its result.
type Signature = Vec<Elem>;

/// An op's name, its fields as text, and the element types to try.
type Question = (Name, String, Elems);

/// The signatures that each op has, which are found by trying all.
#[derive(Default)]
pub struct Signatures(Mutex<FxHashMap<Question, Arc<[Signature]>>>);

/// The type of each node of a sketch.
pub type Typing = Vec<Type>;

/// A sketch as the `@main` of a module.
pub struct Instance {
    pub module: Module,
    /// One for each node.
    pub values: Vec<Value>,
}

fn build_op(
    evaluator: &mut Evaluator<'_>,
    name: Name,
    operands: &[Value],
    settings: &[Setting],
    elem: Option<Elem>,
) -> Eval<Value> {
    let mut fields: Fields = settings.iter().map(|(field, value)| (*field, value.into())).collect();
    fields.extend(
        elem.filter(|_| takes_elem(evaluator.library, name)).map(|elem| (name!("elem"), Val::Type(elem.into()))),
    );
    let operands = operands.iter().copied().map(Val::Value).collect_vec();
    evaluator.build(name, &operands, fields, Dict::EMPTY, None).and_then(|result| evaluator.value(&result))
}

fn takes_elem(library: &Library, op: Name) -> bool {
    library.fields(library.def(op)).any(|field| field.is_in_results())
}

impl Signatures {
    fn of(&self, library: &Library, name: Name, settings: &[Setting], elems: Elems) -> Arc<[Signature]> {
        let (key, known) =
            ((name, format!("{settings:?}"), elems), || self.0.lock().unwrap_or_else(PoisonError::into_inner));
        if let Some(signatures) = known().get(&key) {
            return Arc::clone(signatures);
        }
        let (mut module, all) = (Module::new(&library.registry), elems.iter().collect_vec());
        let block = module.create_block(&all.iter().map(|&elem| Type::tensor(&SHAPE, elem)).collect_vec());
        let (arguments, count) = (module.arguments(block).to_vec(), library.def(name).operands.len());
        let mut rewriter = Rewriter::new(library, &mut module);
        let choices =
            vec![0..all.len(); count + usize::from(takes_elem(library, name))].into_iter().multi_cartesian_product();
        let signature = |chosen: Vec<usize>| {
            let operands = chosen[..count].iter().map(|&at| arguments[at]).collect_vec();
            let build =
                |it: &mut Evaluator<'_>| build_op(it, name, &operands, settings, chosen.get(count).map(|&at| all[at]));
            let result = rewriter.build_at(Point::End(block), None, build).ok()?;
            chosen[..count].iter().map(|&at| Some(all[at])).chain([rewriter.module.ty(result).elem()]).collect()
        };
        let signatures: Arc<[Signature]> = choices.filter_map(signature).collect();
        known().insert(key, Arc::clone(&signatures));
        signatures
    }
}

impl Sketch<'_> {
    /// Nothing if there are too many.
    pub fn typings(&self, library: &Library, signatures: &Signatures, elems: Elems) -> Option<Vec<Typing>> {
        let mut partial: Vec<Vec<Option<Elem>>> = vec![vec![None; self.nodes.len()]];
        for (position, node) in self.nodes.iter().enumerate() {
            let Node::Op { name, operands, settings } = node else { continue };
            let signatures = signatures.of(library, *name, settings, elems);
            let extend = |(known, signature): (&Vec<Option<Elem>>, &Signature)| {
                let places = || operands.iter().chain([&position]).zip(signature);
                places().all(|(&node, &elem)| known[node].is_none_or(|own| own == elem)).then_some(())?;
                let mut typed = known.clone();
                places().all(|(&node, &elem)| *typed[node].get_or_insert(elem) == elem).then_some(typed)
            };
            partial = itertools::iproduct!(&partial, &*signatures).filter_map(extend).take(MOST_TYPINGS + 1).collect();
            (partial.len() <= MOST_TYPINGS).then_some(())?;
        }
        let whole: Vec<Vec<Elem>> = match self.nodes[..] {
            [Node::Input | Node::Splat | Node::Literal(_)] => elems.iter().map(|elem| vec![elem]).collect(),
            _ => partial.into_iter().map(|typed| typed.into_iter().flatten().collect()).collect(),
        };
        let leaves = self.nodes.iter().positions(|node| !matches!(node, Node::Op { .. })).collect_vec();
        (leaves.len() <= MOST_LEAVES).then_some(())?;
        let typing = |elems: &[Elem], scalars: &[usize]| -> Typing {
            let shape = |node| if scalars.contains(&node) { &[][..] } else { &SHAPE };
            elems.iter().enumerate().map(|(node, &elem)| Type::tensor(shape(node), elem)).collect()
        };
        // With only scalars, it is the program with none again.
        let mut layouts =
            leaves.iter().copied().powerset().filter(|scalars| scalars.len() < leaves.len()).collect_vec();
        let sample = whole.iter().find(|elems| self.build(library, &typing(elems, &[]), |_| None).is_some());
        layouts.retain(|scalars| {
            sample.is_some_and(|elems| self.build(library, &typing(elems, scalars), |_| None).is_some())
        });
        Some(itertools::iproduct!(&whole, &layouts).map(|(elems, scalars)| typing(elems, scalars)).collect())
    }

    /// An input or a splat becomes the constant that `number` gives for its position, or else an argument. Only the
    /// leaves have the shapes of `typing`. Nothing if a literal is not of its type.
    pub fn build(
        &self,
        library: &Library,
        typing: &[Type],
        number: impl Fn(usize) -> Option<Scalar>,
    ) -> Option<Instance> {
        let mut module = Module::new(&library.registry);
        let (block, mut values) = (module.create_block(&[]), Vec::new());
        let home = self.nodes.iter().find_map(|node| match node {
            Node::Op { name, .. } if library.def(*name).is_native() => Some(Home(name.dialect(), None)),
            _ => None,
        });
        let mut rewriter = Rewriter::new(library, &mut module);
        for (position, (node, &ty)) in self.nodes.iter().zip(typing).enumerate() {
            let (elem, known) = (ty.elem()?, number(position));
            if matches!(node, Node::Input | Node::Splat) && known.is_none() {
                values.push(rewriter.module.add_argument(block, ty, ir::Location::UNKNOWN));
                continue;
            }
            let build = |evaluator: &mut Evaluator<'_>| match node {
                Node::Op { name, operands, settings } => build_op(
                    evaluator,
                    *name,
                    &operands.iter().map(|&at| values[at]).collect_vec(),
                    settings,
                    Some(elem),
                ),
                Node::Literal(expr) => {
                    evaluator.in_frame(0, [], |it| it.eval(expr)).and_then(|it| evaluator.build_splat(ty, &it))
                }
                _ => evaluator.build_splat(ty, &known.map_or(Val::None, |number| Val::Scalar(elem, number))),
            };
            values.push(rewriter.build_at(Point::End(block), home, build).ok()?);
        }
        entry::install(&mut module, block, &values[values.len() - 1..]);
        Some(Instance { module, values })
    }
}
