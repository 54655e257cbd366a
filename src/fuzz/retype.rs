//! Copies of a module at other types.

use ir::tensor::Tensor;
use ir::{Attr, Elem, Module, Op, Type, TypeKind};

use super::data::refill;

/// `module` with `change` applied to every tensor and scalar type. Constants are converted, and cut or
/// repeated to their new size. The copy may not verify.
pub fn retyped(module: &Module, change: &dyn Fn(Type) -> Type) -> Module {
    let mut copy = module.clone();
    for op in module.walk(module.root()) {
        let blocks = module.regions(op).flat_map(|region| module.blocks(region));
        for value in module.results(op).chain(blocks.flat_map(|&block| module.arguments(block)).copied()) {
            copy.set_type(value, deeply(module.ty(value), change));
        }
        if let Some((name, attr)) = typed_field(module, op, change) {
            copy.set_attributes(op, module.fields(op).with(name, attr), module.attrs(op).clone());
        }
    }
    copy
}

fn deeply(ty: Type, change: &dyn Fn(Type) -> Type) -> Type {
    let all = |types: &[Type]| types.iter().map(|&ty| deeply(ty, change)).collect::<Vec<_>>();
    match ty.kind() {
        TypeKind::Tuple(members) => Type::new(&TypeKind::Tuple(all(members))),
        TypeKind::Function { inputs, results } => Type::function(&all(inputs), &all(results)),
        _ => change(ty),
    }
}

/// The field of `op` that spells a type, as it must become.
fn typed_field(module: &Module, op: Op, change: &dyn Fn(Type) -> Type) -> Option<(&'static str, Attr)> {
    if let Some(signature) = module.fields(op).get("function_type").and_then(Attr::as_type) {
        return Some(("function_type", Attr::Type(deeply(signature, change))));
    }
    let value = match module.fields(op).get("value")? {
        Attr::Dense(dense) => {
            let ty = change(dense.ty());
            Attr::Dense(refill(&Tensor::from_dense(dense), 0, ty.elem()?, ty.static_shape()?).to_dense())
        }
        Attr::Float(bits, kind) => match change(Elem::Float(*kind).into()).elem()? {
            Elem::Float(to) => Attr::float(kind.decode(*bits), to),
            _ => return None,
        },
        _ => return None,
    };
    Some(("value", value))
}
