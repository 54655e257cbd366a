//! What a rewrite may get wrong without changing any result of the interpreter.

use draw::{Filler, Level, Precision};
use interp::{Difference, Outcome};
use ir::ops::{FieldKind, Site, Traits};
use ir::{Module, Name, Op, Value};
use itertools::Itertools;

use super::generate::main_of;
use super::subject::Case;

/// An attribute such as a sharding that no longer fits its op.
pub fn misfit(before: &Module, after: &Module) -> Option<String> {
    let first = |module: &Module| {
        let (misfit, mut ops) = (Filler::of(&module.registry).misfit, module.walk(module.root()));
        ops.find_map(|op| Some(format!("`{}` {}", module.name(op), misfit(module, op)?)))
    };
    first(after).filter(|_| first(before).is_none())
}

/// What an op asks for each of its operands.
struct Asked<'m> {
    name: Name,
    operands: &'m [Value],
    levels: Vec<Option<Level>>,
}

impl Asked<'_> {
    fn of(module: &Module, op: Op) -> Option<Asked<'_>> {
        let levels = module.def(op).interfaces.get::<Precision>()?.0(&Site::of(module, op));
        Some(Asked { name: module.name(op), operands: module.operands(op), levels })
    }

    /// A level of `old`, and the lower one that takes its place. Operands pair up by value where they have only changed
    /// places, and otherwise in the way that suits the rewrite best.
    fn falls_short_of(&self, old: &Asked<'_>) -> Option<[Level; 2]> {
        let shortfall = |order: Vec<usize>| {
            let pair =
                |(new, &was): (&Option<Level>, &usize)| Some([old.levels[was]?, (*new)?]).filter(|[was, is]| is < was);
            self.levels.iter().zip(&order).find_map(pair)
        };
        let orders = (0..old.levels.len()).permutations(old.levels.len());
        let keeps_values =
            |order: &Vec<usize>| order.iter().zip(self.operands).all(|(&was, &is)| old.operands[was] == is);
        let by_value = orders.clone().filter(keeps_values).collect_vec();
        let orders = if by_value.is_empty() { orders.collect() } else { by_value };
        orders.into_iter().map(shortfall).collect::<Option<Vec<_>>>()?.pop()
    }
}

/// Says how the new ops ask for less precision than the matched ones that they replace.
pub fn lowered_precision(case: &Case, after: &Module) -> Option<String> {
    let replaced = case.matched.iter().filter(|&&op| after.is_erased(op));
    let old = replaced.filter_map(|&op| Asked::of(&case.before, op)).collect_vec();
    let built = after.walk(after.root()).filter(|op| op.index() >= case.before.op_bound());
    let new = built.filter_map(|op| Asked::of(after, op)).collect_vec();
    let in_every = |pairs: Vec<(&Asked<'_>, &Asked<'_>)>| {
        pairs
            .into_iter()
            .map(|(old, new)| Some((new.name, new.falls_short_of(old)?)))
            .collect::<Option<Vec<_>>>()?
            .pop()
    };
    let unserved = old.iter().find_map(|old| in_every(new.iter().map(|new| (old, new)).collect()));
    let (op, [was, is]) =
        unserved.or_else(|| new.iter().find_map(|new| in_every(old.iter().map(|old| (old, new)).collect())))?;
    Some(format!("{} becomes {} on a `{op}`, which lets a backend compute in fewer bits", was.1, is.1))
}

/// Says which flag that lets a backend give other bits a new op has, though no op had it.
pub fn invented_flag(case: &Case, after: &Module) -> Option<String> {
    let flags = |module: &Module, op: Op| {
        let kinds =
            module.fields(op).iter().filter_map(|(name, value)| Some((module.def(op).field(name)?.kind, value)));
        let sets = kinds
            .filter_map(|(kind, value)| if let FieldKind::Bracketed(def) = kind { Some((def, value)) } else { None });
        sets.flat_map(|(def, value)| def.loosening.iter().filter(move |flag| def.has(value, flag))).collect_vec()
    };
    let had = |flag| case.before.walk(case.before.root()).any(|op| flags(&case.before, op).contains(&flag));
    let mut built = after.walk(after.root()).filter(|op| op.index() >= case.before.op_bound());
    let (op, flag) =
        built.find_map(|op| Some((after.name(op), flags(after, op).into_iter().find(|&flag| !had(flag))?)))?;
    Some(format!("a `{op}` gains the flag `{flag}`, which lets a backend give other bits"))
}

/// An op that now runs on operands for which it is not defined.
pub fn new_undefined_op(before: &Module, after: &Module, found: &Outcome) -> Option<Difference> {
    // One that only ran where it was safe may now run in vain, as the language allows unless it may trap.
    let was_guarded = |&(op, _): &(Op, &str)| {
        let is_nested = |old| before.parent(old) != main_of(before);
        before
            .walk(before.root())
            .any(|old| before.name(old) == after.name(op) && before.fields(old) == after.fields(op) && is_nested(old))
    };
    let broken =
        Difference::of_promise(found, after).filter(|_| !found.broken_promise.as_ref().is_some_and(was_guarded));
    broken.or_else(|| {
        let op = found.unspecified.filter(|&op| after.def(op).has(Traits::MAY_TRAP))?;
        Some(Difference {
            place: format!("a `{}`", after.name(op)),
            first: "defined".into(),
            second: "run on operands for which it is not defined".into(),
            ops: [None; 2],
        })
    })
}
