//! The names of values and blocks, chosen as MLIR chooses them.
//!
//! A region's own values are all numbered before those of the regions inside it. In custom form
//! sibling regions reuse the same numbers; in generic form every number is used once.

use ir::spell::Spell;
use ir::{Block, Module, Name, Op, Region, Results, Value, with_stack};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::Printer;
use crate::text::{ArgumentStem, Form, ResultStems};

/// The stem of each group of an op's results, and the group's size. Empty if the results are numbered.
pub type ResultNames = SmallVec<[(Name, usize); 2]>;

#[derive(Clone, Copy)]
enum Spelling {
    /// `%3`
    Number(u32),
    /// `%arg3`
    Argument(u32),
    /// `%cst`
    Word(Name),
    /// `%cst_3`
    Suffixed(Name, u32),
}

#[derive(Clone, Copy)]
struct ValueName {
    spelling: Spelling,
    /// Its position among the results that share its name, and how many do.
    index: u32,
    group_size: u32,
}

#[derive(Clone, Copy, Default)]
struct Counters {
    values: u32,
    arguments: u32,
    suffixes: u32,
}

fn next(counter: &mut u32) -> u32 {
    *counter += 1;
    *counter - 1
}

/// What has no name here is named by its index.
#[derive(Default)]
pub(super) struct Names {
    values: Vec<ValueName>,
    /// By value, one more than its place in `values`. After many rewrites most values are gone, and have zero.
    places: Vec<u32>,
    /// The position of each block but the first of its region.
    blocks: FxHashMap<Block, usize>,
}

struct Namer<'a> {
    module: &'a Module,
    form: Form,
    names: Names,
    counters: Counters,
    taken: FxHashSet<Name>,
}

impl Names {
    pub fn of(module: &Module, form: Form) -> Names {
        let names = Names {
            values: Vec::with_capacity(module.value_bound()),
            places: vec![0; module.value_bound()],
            blocks: FxHashMap::default(),
        };
        let mut namer = Namer { module, form, names, counters: Counters::default(), taken: FxHashSet::default() };
        module.regions(module.root()).for_each(|region| namer.region(region));
        namer.names
    }
}

impl Namer<'_> {
    fn region(&mut self, region: Region) {
        let module = self.module;
        let (mut words, mut inner) = (Vec::new(), Vec::new());
        let owner = module.region_owner(region).filter(|_| self.form == Form::Custom);
        let entry_stem =
            owner.and_then(|owner| module.def(owner).interfaces.get()).map(|ArgumentStem(stem)| Name::new(stem));
        for (position, &block) in module.blocks(region).iter().enumerate() {
            self.names.blocks.extend((position > 0).then_some((block, position)));
            for &argument in module.arguments(block) {
                let spelling = match (position, entry_stem) {
                    (0, Some(stem)) => self.word(stem, &mut words),
                    (0, None) => Spelling::Argument(next(&mut self.counters.arguments)),
                    _ => Spelling::Number(next(&mut self.counters.values)),
                };
                self.name(spelling, std::iter::once(argument));
            }
            for op in module.ops(block) {
                self.results(op, &mut words);
                inner.extend(module.regions(op));
            }
        }
        let counters = self.counters;
        for region in inner.into_iter().rev() {
            if self.form == Form::Custom {
                self.counters = counters;
            }
            with_stack(|| self.region(region));
        }
        for word in words {
            self.taken.remove(&word);
        }
    }

    fn results(&mut self, op: Op, words: &mut Vec<Name>) {
        let mut results = self.module.results(op);
        if self.form == Form::Custom {
            for (stem, size) in result_names(self.module, op).into_iter().filter(|(_, size)| *size > 0) {
                let spelling = self.word(stem, words);
                self.name(spelling, results.by_ref().take(size));
            }
        }
        if results.len() > 0 {
            let spelling = Spelling::Number(next(&mut self.counters.values));
            self.name(spelling, results);
        }
    }

    fn word(&mut self, stem: Name, words: &mut Vec<Name>) -> Spelling {
        if !self.taken.insert(stem) {
            return Spelling::Suffixed(stem, next(&mut self.counters.suffixes));
        }
        words.push(stem);
        Spelling::Word(stem)
    }

    fn name(&mut self, spelling: Spelling, group: impl ExactSizeIterator<Item = Value>) {
        let group_size = group.len() as u32;
        for (index, value) in (0..).zip(group) {
            self.names.values.push(ValueName { spelling, index, group_size });
            self.names.places[value.index()] = self.names.values.len() as u32;
        }
    }
}

impl Spelling {
    #[inline]
    fn write(self, out: &mut String) {
        out.push('%');
        let number = match self {
            Spelling::Number(number) => number,
            Spelling::Argument(number) => {
                out.push_str("arg");
                number
            }
            Spelling::Word(stem) => return out.push_str(stem.as_str()),
            Spelling::Suffixed(stem, suffix) => {
                out.push_str(stem.as_str());
                out.push('_');
                suffix
            }
        };
        out.push_str(itoa::Buffer::new().format(number));
    }
}

impl Names {
    #[inline]
    fn get(&self, value: Value) -> ValueName {
        let by_index = ValueName { spelling: Spelling::Number(value.index() as u32), index: 0, group_size: 1 };
        self.places
            .get(value.index())
            .and_then(|place| place.checked_sub(1))
            .map_or(by_index, |at| self.values[at as usize])
    }

    #[inline]
    pub fn write(&self, value: Value, out: &mut String) {
        let name = self.get(value);
        name.spelling.write(out);
        if name.group_size > 1 {
            out.push('#');
            out.push_str(itoa::Buffer::new().format(name.index));
        }
    }
}

impl Printer<'_> {
    pub fn value(&mut self, value: Value) -> &mut Self {
        let start = self.buffer.len();
        self.names.write(value, &mut self.buffer);
        if let Some(mentions) = &mut self.mentions {
            mentions.push((value, start..self.buffer.len()));
        }
        self
    }

    pub fn values(&mut self, values: &[Value]) -> &mut Self {
        self.list(values, |p, &value| p.value(value))
    }

    /// `%a, %b:2 = `, or nothing.
    pub(super) fn results(&mut self, results: Results) {
        let count = results.len();
        for (position, result) in results.enumerate() {
            let name = self.names.get(result);
            if name.index == 0 {
                name.spelling.write(&mut self.text_if(position > 0, ", ").buffer);
                if name.group_size > 1 {
                    self.text(":").int(name.group_size);
                }
            }
        }
        self.text_if(count > 0, " = ");
    }

    pub fn label(&mut self, block: Block) -> &mut Self {
        let position = if self.is_summary { block.index() } else { self.names.blocks.get(&block).map_or(0, |at| *at) };
        self.text("^bb").int(position)
    }
}

/// What MLIR calls an op's results, where it does not number them.
fn result_names(module: &Module, op: Op) -> ResultNames {
    let def = module.def(op);
    match def.interfaces.get() {
        Some(ResultStems(stems)) => stems(module, op),
        None if def.result_names.len() == module.results(op).len() => {
            def.result_names.iter().map(|&stem| (stem.into(), 1)).collect()
        }
        None => ResultNames::new(),
    }
}
