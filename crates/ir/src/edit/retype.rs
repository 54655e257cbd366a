//! Replacing types throughout a module: what changes in place, and where casts have to go.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{entry_block, mentioned_symbols, returns, signature, symbol_users};
use crate::data::{Attr, Dense, Dict, Elem, Type};
use crate::graph::{Module, Op, Origin, Value};
use crate::name;
use crate::tensor::{Scalar, Tensor};

/// The new type for each type that changes.
pub type TypeMap = FxHashMap<Type, Type>;

/// Types and attributes to put in place.
#[derive(Default)]
pub struct Changes {
    values: Vec<(Value, Type)>,
    attributes: Vec<(Op, Dict, Dict)>,
}

impl Changes {
    /// Applies the changes, and turns them into those that would undo it.
    pub fn swap(&mut self, module: &mut Module) {
        for (value, ty) in &mut self.values {
            let old = module.ty(*value);
            module.set_type(*value, std::mem::replace(ty, old));
        }
        for (op, fields, attrs) in &mut self.attributes {
            let old = (module.fields(*op).clone(), module.attrs(*op).clone());
            module.set_attributes(*op, std::mem::replace(fields, old.0), std::mem::replace(attrs, old.1));
        }
    }

    pub fn is_empty(&self) -> bool {
        self.values.is_empty() && self.attributes.is_empty()
    }
}

/// The types of an op's operands, results and block arguments, and those of its signature.
pub fn types_around(module: &Module, op: Op) -> impl Iterator<Item = Type> {
    let values = module.operands(op).iter().copied().chain(defined_values(module, op));
    let declared = signature(module, op).into_iter().flat_map(|(inputs, results)| inputs.iter().chain(results));
    values.map(|value| module.ty(value)).chain(declared.copied())
}

fn defined_values(module: &Module, op: Op) -> impl Iterator<Item = Value> {
    let blocks = module.regions(op).flat_map(|region| module.blocks(region));
    blocks.flat_map(|&block| module.arguments(block).iter().copied()).chain(module.results(op))
}

/// A change of types, and the ops that it passes over. A function that stays keeps only its
/// signature; any other op keeps all that is inside it too.
pub struct Retyping {
    pub types: TypeMap,
    staying: FxHashSet<Op>,
    /// Ops that already convert between an op that stays and the rest.
    casts: FxHashSet<Op>,
}

impl Retyping {
    /// `ops` are all of the module's, and `staying` those known to stay. What is tied to them stays too.
    pub fn new(module: &Module, types: TypeMap, ops: &[Op], mut staying: Vec<Op>) -> Retyping {
        let mut retyping = Retyping { types, staying: FxHashSet::default(), casts: FxHashSet::default() };
        while let Some(op) = staying.pop() {
            if retyping.staying.insert(op) {
                staying.extend(retyping.tied_to(module, op));
            }
        }
        if !retyping.staying.is_empty() {
            retyping.casts = ops.iter().copied().filter(|&op| retyping.is_cast(module, op)).collect();
        }
        retyping
    }

    fn tied_to(&self, module: &Module, op: Op) -> Vec<Op> {
        if signature(module, op).is_some() {
            return [returns(module, op), symbol_users(module, op)].concat();
        }
        let blocks = module.regions(op).flat_map(|region| module.blocks(region));
        let is_last = module.next(op).is_none() && module.successors(op).is_empty();
        let affected = |&op: &Op| types_around(module, op).any(|ty| self.types.contains_key(&ty));
        let callees = mentioned_symbols(module, op).into_iter().filter_map(|symbol| module.lookup(op, symbol));
        let parent = module.parent(op).filter(|&parent| is_last && module.name(parent) != name!("builtin.module"));
        blocks.flat_map(|&block| module.ops(block)).chain(callees.filter(affected)).chain(parent).collect()
    }

    fn is_cast(&self, module: &Module, op: Op) -> bool {
        let (&[operand], 1) = (module.operands(op), module.results(op).len()) else { return false };
        let result = module.result(op, 0);
        let becomes = |old, new| self.types.get(&module.ty(old)) == Some(&module.ty(new));
        let leaves = becomes(operand, result) && self.keeps_type(module, operand);
        let enters = becomes(result, operand) && module.users(result).all(|user| self.staying.contains(&user));
        (leaves || enters) && !self.staying.contains(&op) && mentioned_symbols(module, op).is_empty()
    }

    fn keeps_type(&self, module: &Module, value: Value) -> bool {
        match module.origin(value) {
            Origin::Result(op, _) => self.staying.contains(&op) || self.casts.contains(&op),
            Origin::Argument(block, _) => module.block_owner(block).is_some_and(|owner| {
                self.staying.contains(&owner)
                    && (signature(module, owner).is_none() || entry_block(module, owner) == Some(block))
            }),
        }
    }

    /// What changes in place. Numeric constants are converted.
    pub fn changes(&self, module: &Module, ops: &[Op], is_constant: impl Fn(Op) -> bool) -> Changes {
        let mut changes = Changes::default();
        for &op in ops {
            let changing = defined_values(module, op).filter(|&value| !self.keeps_type(module, value));
            changes.values.extend(changing.filter_map(|value| Some((value, *self.types.get(&module.ty(value))?))));
            if (is_constant(op) || signature(module, op).is_some()) && !self.staying.contains(&op) {
                let convert = |dict: &Dict| dict.iter().map(|(name, attr)| (name, self.convert(attr))).collect();
                let (fields, attrs): (Dict, Dict) = (convert(module.fields(op)), convert(module.attrs(op)));
                if (&fields, &attrs) != (module.fields(op), module.attrs(op)) {
                    changes.attributes.push((op, fields, attrs));
                }
            }
        }
        changes
    }

    fn convert(&self, attr: &Attr) -> Attr {
        let new = |ty: Type| self.types.get(&ty).copied().unwrap_or(ty);
        let all_new = |types: &[Type]| types.iter().copied().map(new).collect::<Vec<_>>();
        match attr {
            Attr::Type(ty) if let Some((inputs, results)) = ty.signature() => {
                Attr::Type(Type::function(&all_new(inputs), &all_new(results)))
            }
            Attr::Dense(dense) if let Some(elem) = self.types.get(&dense.ty()).and_then(|new| new.elem()) => {
                Attr::Dense(convert_elements(dense, elem))
            }
            other => other.clone(),
        }
    }

    /// What has to be cast for operand `index` of `user` to have the type that `user` will want.
    pub fn crossing(&self, module: &Module, user: Op, index: usize) -> Option<Crossing> {
        let value = module.operands(user)[index];
        let new = *self.types.get(&module.ty(value))?;
        let is_sealed = |op: &Op| self.staying.contains(op) && signature(module, *op).is_none();
        let is_internal =
            module.value_block(value).and_then(|block| module.block_owner(block)).is_some_and(|op| is_sealed(&op));
        let is_cast = module.definition(value).is_some_and(|op| self.casts.contains(&op));
        if is_internal || is_cast || self.casts.contains(&user) {
            return None;
        }
        let (leaves, enters) = (self.keeps_type(module, value), module.ancestors(user).take_while(is_sealed).last());
        (leaves || enters.is_some()).then_some(Crossing { value, new, leaves, enters })
    }
}

/// A use of a value between an op that stays and another op.
#[derive(Clone, Copy)]
pub struct Crossing {
    pub value: Value,
    pub new: Type,
    /// Whether the value keeps its type, and so is cast to the new one where it is defined.
    pub leaves: bool,
    /// The op that stays, and before which the value is cast back.
    pub enters: Option<Op>,
}

/// A splat is converted without being written out.
fn convert_elements(dense: &Dense, elem: Elem) -> Dense {
    let elements = match Scalar::of_splat(dense) {
        Some(scalar) => Tensor::scalar(dense.elem(), scalar),
        None => Tensor::from_dense(dense),
    };
    Dense::new(dense.ty().with_element(elem), elem, elements.convert(elem).to_bytes())
}
