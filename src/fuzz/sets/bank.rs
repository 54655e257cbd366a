//! Small programs in which the rules of a set fire, to weave larger ones from.

use draw::mix;
use interp::Distribution;
use ir::{Block, Module, Name, Op, Type, edit};
use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::fuzz::entry;
use crate::fuzz::search::Search;
use crate::fuzz::subject::Subject;
use crate::fuzz::vary::Corpus;
use crate::lang::{Library, RuleId};
use crate::test_items;

/// A fragment that takes more steps than this would slow down every program that it is in.
const MOST_STEPS: u64 = 200_000;

/// How many programs in which an arm fires are wanted, and how many may be generated to find them.
const PER_ARM: usize = 6;
const MOST_GENERATED: u64 = 60;

pub struct Fragment {
    pub module: Module,
    /// The one block of its `@main`.
    pub body: Block,
    pub results: Vec<Type>,
    /// Its other functions, under names that no other fragment uses.
    pub helpers: Vec<Op>,
}

#[derive(Default)]
pub struct Bank {
    pub fragments: Vec<Fragment>,
    /// The fragments with a result of each type, and which result it is.
    givers: FxHashMap<Type, Vec<(usize, usize)>>,
}

impl Bank {
    /// The inputs of the rules' tests, and programs generated from each of their arms.
    pub fn new(library: &Library, rules: &[RuleId], seed: u64) -> Bank {
        let is_ours = |test: &&_| test_items::runs_any(test, rules);
        let examples = library.tests.iter().filter(is_ours).filter_map(|test| test_items::input(library, test).ok());
        let generated: Vec<Module> = rules.par_iter().flat_map_iter(|&rule| generated(library, rule, seed)).collect();
        let mut bank = Bank::default();
        for module in examples.map(|program| program.module).chain(generated) {
            if let Some(fragment) = Fragment::new(library, module, bank.fragments.len(), seed) {
                for (result, &ty) in fragment.results.iter().enumerate() {
                    bank.givers.entry(ty).or_default().push((bank.fragments.len(), result));
                }
                bank.fragments.push(fragment);
            }
        }
        bank
    }

    pub fn giving(&self, ty: Type) -> &[(usize, usize)] {
        self.givers.get(&ty).map_or(&[], Vec::as_slice)
    }
}

fn generated(library: &Library, rule: RuleId, seed: u64) -> Vec<Module> {
    let of_arm = |subject: Subject<'_>| {
        let mut search = Search::new(&subject, mix(mix(seed, rule as u64), subject.id.arm as u64), Corpus::default());
        std::iter::from_fn(|| search.next(MOST_GENERATED).inspect(|_| search.follow_up()))
            .take(PER_ARM)
            .map(|(_, case)| case.before)
            .collect_vec()
    };
    Subject::all_of(library, rule, &[]).into_iter().flat_map(of_arm).collect()
}

impl Fragment {
    /// Nothing unless the program is one block that runs, and quickly, on arguments of known sizes.
    fn new(library: &Library, mut module: Module, number: usize, seed: u64) -> Option<Fragment> {
        let (main, _) = entry::find(&module)?;
        let body = module.only_block(module.region(main, 0))?;
        let is_known = |ty: &Type| !ty.is_tensor() || ty.static_shape().is_some();
        entry::parameters(&module).iter().all(is_known).then_some(())?;
        let (_, outcome) = entry::run(library, &module, Distribution::UnitInterval, seed)?;
        (outcome.steps <= MOST_STEPS && outcome.unspecified.is_none()).then_some(())?;
        let helpers = module.ops(module.body()).filter(|&op| op != main).collect_vec();
        for (position, &helper) in helpers.iter().enumerate() {
            module.symbol_name(helper)?;
            edit::rename_symbol(&mut module, helper, Name::new(&format!("part{number}_{position}")));
        }
        Some(Fragment { results: module.types(module.yields(body)).to_vec(), module, body, helpers })
    }
}
