//! Makes a program smaller for as long as it shows the same flaw.

use ir::verify::verify;
use ir::{Location, Module, Op, Region, Value, edit};
use itertools::Itertools;

use super::judge::{Finding, Flaw, Judge};
use crate::fuzz::entry;
use crate::lang::Library;
use crate::rewrite::Rewriter;

/// The most programs to try for one finding.
const MOST_TRIES: usize = 1000;

#[derive(Clone, Copy)]
enum Cut {
    /// The region is all that is left of `@main`.
    Promote(Region),
    /// `@main` returns only this op's results.
    ReturnOnly(Op),
    DropResult(usize),
    /// The op's results become parameters.
    Remove(Op),
    /// The op's one result is replaced by an operand.
    Bypass(Op, Value),
    DropUnusedParameters,
}

pub fn shrink(judge: &Judge<'_>, finding: Finding) -> Finding {
    if !matches!(finding.flaw, Flaw::Loop) {
        return descend(judge.library, finding, |finding, module| judge.again(finding, module));
    }
    let small = descend(judge.library, finding.clone(), |finding, module| judge.seems_to_loop(finding, module));
    judge.again(&finding, small.before).unwrap_or(finding)
}

fn descend(library: &Library, mut finding: Finding, again: impl Fn(&Finding, Module) -> Option<Finding>) -> Finding {
    let (mut next, mut tries, mut has_shrunk) = (0, 0, false);
    while tries < MOST_TRIES {
        let Some(&cut) = cuts(&finding.before).get(next) else {
            if !std::mem::take(&mut has_shrunk) {
                break;
            }
            next = 0;
            continue;
        };
        let mut module = finding.before.clone();
        let is_made = cut.make(&mut Rewriter::new(library, &mut module)).and_then(|()| entry::resign(&mut module));
        let is_smaller = |module: &Module| size(module) < size(&finding.before);
        let candidate = is_made.filter(|()| is_smaller(&module) && verify(&module).is_ok()).inspect(|()| tries += 1);
        match candidate.and_then(|()| again(&finding, module)).filter(|found| is_smaller(&found.before)) {
            Some(smaller) => (finding, has_shrunk) = (smaller, true),
            None => next += 1,
        }
    }
    finding
}

fn size(module: &Module) -> (usize, usize) {
    let ports = entry::find(module).map_or(0, |(_, block)| module.arguments(block).len() + module.yields(block).len());
    (module.walk(module.root()).count(), ports)
}

/// The boldest come first.
fn cuts(module: &Module) -> Vec<Cut> {
    let Some((main, block)) = entry::find(module) else { return Vec::new() };
    let is_inner = |&op: &Op| op != main && module.parent(op).is_some();
    let ops = module.walk(module.root()).filter(is_inner).collect_vec();
    let mut cuts = ops.iter().flat_map(|&op| module.regions(op)).map(Cut::Promote).collect_vec();
    cuts.extend(module.ops(block).map(Cut::ReturnOnly));
    cuts.extend((0..module.yields(block).len()).map(Cut::DropResult));
    cuts.extend(ops.iter().rev().copied().map(Cut::Remove));
    cuts.extend(ops.iter().flat_map(|&op| module.operands(op).iter().map(move |&operand| Cut::Bypass(op, operand))));
    cuts.push(Cut::DropUnusedParameters);
    cuts
}

impl Cut {
    /// What comes out may be invalid.
    fn make(self, rewriter: &mut Rewriter<'_>) -> Option<()> {
        let module = &mut *rewriter.module;
        let (main, block) = entry::find(module)?;
        let terminator = module.last_op(block)?;
        let mut released = module.operands(terminator).to_vec();
        match self {
            Cut::Promote(region) => {
                module.only_block(region)?;
                let is_constant = |value: &Value| {
                    rewriter.module.definition(*value).is_some_and(|op| rewriter.module.constant(op).is_some())
                };
                let (constants, others): (Vec<_>, Vec<_>) =
                    rewriter.module.captures(region).into_iter().partition(is_constant);
                let module = &mut *rewriter.module;
                let copy = edit::closed_copy(module, region, &constants, &others);
                let body = module.take_blocks(copy).pop()?;
                let results = module.yields(body).to_vec();
                module.erase(module.last_op(body)?);
                module.erase(main);
                entry::install(module, body, &results);
                return Some(());
            }
            Cut::ReturnOnly(op) => module.set_operands(terminator, &module.results(op).collect_vec()),
            Cut::DropResult(position) => {
                let mut results = released.clone();
                results.remove(position);
                module.set_operands(terminator, &results);
            }
            Cut::Remove(op) | Cut::Bypass(op, _) => {
                let is_mentioned = module.symbol_name(op).is_some_and(|symbol| module.reference_count(symbol) > 0);
                if is_mentioned || rewriter.module.is_terminator(op) {
                    return None;
                }
                let module = &mut *rewriter.module;
                for result in module.results(op).filter(|&result| module.use_count(result) > 0).collect_vec() {
                    let stand_in = match self {
                        Cut::Bypass(_, operand) => {
                            Some(operand).filter(|&operand| module.ty(operand) == module.ty(result))?
                        }
                        _ => module.add_argument(block, module.ty(result), Location::UNKNOWN),
                    };
                    module.replace_all_uses(result, stand_in);
                }
                released = module.walk(op).flat_map(|op| module.operands(op)).copied().collect();
                module.erase(op);
            }
            Cut::DropUnusedParameters => {
                let used = module.arguments(block).iter().positions(|&value| module.use_count(value) > 0).collect_vec();
                module.select_arguments(block, &used);
            }
        }
        let suspects = released.into_iter().filter_map(|value| rewriter.module.definition(value)).collect();
        rewriter.editor().sweep(suspects);
        Some(())
    }
}
