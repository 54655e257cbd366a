//! Shows that a boolean is never true by trying each way in which its selects and picks can go.

use ir::tensor::{Function, Scalar, Term};
use rustc_hash::FxHashMap;

use crate::normal::{Dots, Normalizer, Zeros};
use crate::terms::{Head, Terms};

/// The most terms that are rebuilt in all cases together.
const MOST_WORK: usize = 100_000;

pub fn is_never_true(terms: &mut Terms, root: Term) -> bool {
    let (mut pending, mut work) = (vec![root], 0);
    while let Some(root) = pending.pop() {
        if terms.as_boolean(root) == Some(false) {
            continue;
        }
        let cone = terms.cone([root], |_| false);
        let chooser = |&term: &Term| match terms.head(term) {
            Head::Function(Function::Select) => Some((terms.operands(term)[0], None)),
            Head::Pick => Some((terms.operands(term)[1], Some(terms.operands(terms.operands(term)[0]).len()))),
            _ => None,
        };
        // The oldest comes first, as the others may be computed from it, and with the most items that it picks from.
        let first = cone.iter().filter_map(chooser).min_by_key(|&(by, items)| (by, std::cmp::Reverse(items)));
        let Some((by, items)) = first else { return false };
        work += cone.len() * items.unwrap_or(2);
        if work > MOST_WORK || terms.room() == 0 {
            return false;
        }
        for case in 0..items.unwrap_or(2) {
            let mut new: FxHashMap<Term, Term> = FxHashMap::default();
            for &term in &cone {
                let operands: Vec<Term> = terms.operands(term).iter().map(|operand| new[operand]).collect();
                let rebuilt = match items {
                    None if term == by => terms.boolean(case == 1),
                    // An index that is out of range picks as the nearest one does, but differs from it elsewhere.
                    Some(_) if terms.head(term) == Head::Pick && terms.operands(term)[1] == by => {
                        let index = terms.constant(ir::Elem::I64, Scalar::Int(case as i64));
                        terms.pick(operands[0], index)
                    }
                    _ => terms.rebuild(term, &operands),
                };
                new.insert(term, rebuilt);
            }
            pending.push(Normalizer::new(terms, Dots::Expanded).normal(new[&root], Zeros::Signed));
        }
    }
    true
}
