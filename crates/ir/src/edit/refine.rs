//! Replacing a value by one of whose type more is known.

use crate::data::{Type, Types};
use crate::graph::ops::{self, Site, Traits};
use crate::graph::{Module, NewOp, Op, Point, Use, Value};
use crate::name;
use crate::ops::Purpose;

/// Redirects every use of `old`. If `new` has a refinement of its type, users are inferred again,
/// and those that cannot be get a cast back to the old type.
pub fn replace_value(module: &mut Module, old: Value, new: Value) {
    if module.ty(old) == module.ty(new) {
        return module.replace_all_uses(old, new);
    }
    let mut pending = vec![(module.uses(old).collect::<Vec<Use>>(), module.ty(old), new)];
    while let Some((sites, old_type, new)) = pending.pop() {
        let mut cast = None;
        for site in sites {
            let Some(inferred) = reinfer(module, site, module.ty(new)) else {
                let cast = *cast.get_or_insert_with(|| build_cast(module, new, old_type, old, module.user(site)));
                module.set_use(site, cast);
                continue;
            };
            module.set_use(site, new);
            for (result, refined) in module.results(module.user(site)).zip(inferred) {
                if refined != module.ty(result) && refined.refines(module.ty(result)) {
                    pending.push((module.uses(result).collect(), module.ty(result), result));
                    module.set_type(result, refined);
                }
            }
        }
    }
}

/// Whether the user at `site` could take an operand of type `ty` there.
pub fn accepts(module: &Module, site: Use, ty: Type) -> bool {
    reinfer(module, site, ty).is_some()
}

/// Whether `op` only forgets sizes, as the casts that [`replace_value`] adds do.
pub fn is_cast(module: &Module, op: Op) -> bool {
    module.serves(op, Purpose::Cast) && module.ty(module.operands(op)[0]).refines(module.ty(module.result(op, 0)))
}

fn reinfer(module: &Module, site: Use, ty: Type) -> Option<Types> {
    let user = module.user(site);
    let def = module.def(user);
    if !def.is_native() {
        // Dialects that are declared in rule files let an unknown size stand for any.
        return module.next(user).is_some().then(Types::new);
    }
    // What these are given is tied to a signature elsewhere.
    if def.traits.intersects(Traits::TERMINATOR | Traits::CONTROL_FLOW) || !def.callees.is_empty() {
        return None;
    }
    let mut changed = Site::of(module, user);
    changed.operands[module.operand_index(site)] = ty;
    let inferred = changed.infer().ok()?;
    inferred
        .iter()
        .zip(module.result_types(user))
        .all(|(&new, old)| ops::constraints::compatible(new, old))
        .then_some(inferred)
}

/// A value that an edit has yet to supply is in no block, so its cast goes where the `replaced` value is.
fn build_cast(module: &mut Module, value: Value, to: Type, replaced: Value, user: Op) -> Value {
    let neighbours = [module.definition(value), module.definition(replaced), Some(user)].into_iter().flatten();
    let name = module.registry.cast(neighbours.map(|op| module.name(op)), module.ty(value), to);
    let name = name.unwrap_or(name!("builtin.unrealized_conversion_cast"));
    let cast = module.create_op(NewOp { location: module.location(user).clone(), ..NewOp::new(name, &[value], &[to]) });
    let after = |value| {
        module.value_block(value).map(|block| module.definition(value).map_or(Point::Start(block), Point::After))
    };
    let point = after(value).or_else(|| after(replaced));
    module.insert(point.unwrap_or(Point::Before(user)), cast);
    module.result(cast, 0)
}
