//! Replaces declared ops by their meanings, so that the interpreter can run them.

use ir::ops::{Purpose, Traits};
use ir::tensor::Tensor;
use ir::verify::verify;
use ir::{Attr, Mapping, Module, Name, NewOp, Op, Point, Value, edit, name};

use super::fault::ill_typed;
use super::{Coerce, Fault, Rewriter};
use crate::lang::declaration::Declaration;
use crate::lang::library::Library;

/// Meanings may be written in other declared ops, but not without end.
const MOST_EXPANSIONS: usize = 32;

/// Replaces each declared op and each call of a declared target by its meaning, and with `composites` each composite whose name is
/// declared too. Gives the names of the ops that are left without one.
pub fn expand_meanings(library: &Library, module: &mut Module, composites: bool) -> Result<Vec<Name>, Box<Fault>> {
    expand_with(&mut Rewriter::new(library, module), composites)
}

/// As [`expand_meanings`], by a rewriter that may have a tracer.
pub fn expand_with(rewriter: &mut Rewriter<'_>, composites: bool) -> Result<Vec<Name>, Box<Fault>> {
    for _ in 0..MOST_EXPANSIONS {
        let mut changed = false;
        for op in rewriter.module.walk(rewriter.module.root()).collect::<Vec<_>>() {
            changed |= !rewriter.module.is_erased(op) && rewriter.expand_meaning(op, composites)?;
        }
        if !changed {
            break;
        }
    }
    let lacks_meaning = |&op: &Op| !rewriter.module.def(op).is_native();
    Ok(itertools::Itertools::unique(
        rewriter.module.walk(rewriter.module.root()).filter(lacks_meaning).map(|op| rewriter.module.name(op)),
    )
    .collect())
}

/// As [`interp::fold`], for an op that is declared, holds one that is, or takes constants that are no tensors. `operands` are those that are tensors.
pub(super) fn fold(
    library: &Library,
    source: &Module,
    op: Op,
    operands: &[Tensor],
    most_elements: i64,
) -> Option<Vec<Tensor>> {
    let (mut module, mut mapping) = (Module::new(&library.registry), Mapping::default());
    let (body, block) = (module.create_region(), module.create_block(&[]));
    module.append_block(body, block);
    // A meaning may read an operand's elements, so each is a constant and not an argument.
    let (tensors, others): (Vec<Value>, Vec<Value>) =
        source.operands(op).iter().partition(|&&operand| source.ty(operand).is_tensor());
    for parameter in others.into_iter().chain(source.regions(op).flat_map(|region| source.captures(region))) {
        let constant = module.import_op(source, source.definition(parameter)?, &mut mapping);
        module.insert(Point::End(block), constant);
    }
    for (operand, tensor) in tensors.into_iter().zip(operands) {
        let ty = source.ty(operand);
        let (name, fields) = library.registry.constant([], ty, &Attr::Dense(tensor.to_dense()))?;
        let constant = module.create_op(NewOp { fields, ..NewOp::new(name, &[], &[ty]) });
        module.insert(Point::End(block), constant);
        mapping.insert(operand, module.result(constant, 0));
    }
    let copy = module.import_op(source, op, &mut mapping);
    module.insert(Point::End(block), copy);
    let results: Vec<Value> = module.results(copy).collect();
    let exit = module.create_op(NewOp::new(library.registry.op_for(Purpose::Return), &results, &[]));
    module.insert(Point::End(block), exit);
    let function = edit::private_function(&mut module, name!("fold"), body);
    module.insert(Point::End(module.body()), function);
    expand_meanings(library, &mut module, false).ok().filter(Vec::is_empty)?;
    verify(&module).ok()?;
    interp::fold_function(&module, function, operands, most_elements)
}

impl Rewriter<'_> {
    /// Whether a composite has the operands and the attributes of the declared op `name`, and nothing else.
    pub fn fits_declaration(&mut self, composite: Op, name: Name) -> bool {
        let Some(declaration) = self.library.declarations.get(&name) else { return false };
        let is_field = |key: Name| declaration.fields.iter().any(|field| field.name == key);
        let attributes = self.module.attr(composite, "composite_attributes");
        let is_plain = self.module.regions(composite).len() == 0
            && !matches!(attributes, Some(Attr::Dict(dict)) if !dict.iter().all(|(key, _)| is_field(key)));
        let evaluator = &mut self.evaluator();
        let slots = evaluator.slots_from_dict(composite, declaration, "composite_attributes");
        is_plain && slots.is_ok_and(|slots| evaluator.check_declared(declaration, &slots).is_ok())
    }

    pub fn expand_meaning(&mut self, op: Op, composites: bool) -> Result<bool, Box<Fault>> {
        let is_composite = composites && self.module.def(op).has(Traits::COMPOSITE);
        let called = self.library.called_out(self.module, op).map(|declaration| declaration.name);
        let name = match self.module.attr(op, "name").and_then(Attr::as_str).filter(|_| is_composite) {
            Some(name) => Name::new(name),
            None => called.unwrap_or(self.module.name(op)),
        };
        let Some(declaration @ Declaration { meaning: Some(meaning), .. }) = self.library.declarations.get(&name)
        else {
            return Ok(false);
        };
        let plan = self.plan_at(op, meaning.span, None, |evaluator| {
            let slots = if is_composite {
                evaluator.slots_from_dict(op, declaration, "composite_attributes")?
            } else if called.is_some() {
                evaluator.slots_from_dict(op, declaration, "backend_config")?
            } else {
                evaluator.declared_slots(op, declaration)?
            };
            evaluator
                .check_declared(declaration, &slots)
                .map_err(|reason| ill_typed(name, &evaluator.module().operand_types(op), reason))?;
            let meant = evaluator.eval_verified(declaration, &slots, meaning)?;
            evaluator.as_results_of(op, meant)
        })?;
        Ok(plan.map(|plan| self.commit(plan)).is_some())
    }
}
