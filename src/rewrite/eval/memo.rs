//! Results that the evaluator remembers. A model has few distinct shapes, and rules ask the same of each many times.

use std::rc::Rc;
use std::sync::Arc;

use ir::{Dict, Module, Name, Type, Types, Value};
use rustc_hash::FxHashMap;
use smallvec::smallvec;

use super::Fields;
use crate::lang::library::FunctionId;
use crate::lang::ty::Kind;
use crate::rewrite::{Coerce, Eval, Evaluator, Stop, Val};

/// A table that has this many entries starts afresh, which bounds its memory.
const MOST_ENTRIES: usize = 1 << 14;

/// The longest list that is part of a key, and the most work that a result which is kept may have taken.
const LONGEST_LIST: usize = 16;
const MOST_STEPS: u64 = 4096;

/// In words, for an op that is built.
const LONGEST_KEY: usize = 128;

/// The least work for which a call that looks at ops is kept.
const COSTLY_STEPS: u64 = 512;

/// An error says why a call has no value.
type Calls = FxHashMap<Box<[i64]>, Result<Val, &'static str>>;

/// The integers of a field, kept alive so that no others get their address, and the same as a list.
type IntList = (Arc<[i64]>, Rc<[Val]>);

#[derive(Default)]
pub struct Memo {
    shapes: FxHashMap<Type, Rc<[Val]>>,
    /// By the address of the integers.
    int_lists: FxHashMap<usize, IntList>,
    data_calls: Calls,
    /// The costly calls in the guards of the arm at hand. It may make the same one for each of an op's operands.
    guard_calls: Calls,
    /// See [`Evaluator::spell_call`] and [`Evaluator::spell_build`].
    key: Vec<i64>,
    /// From an op's name, given fields and operand types, to the fields that it stores and its result types.
    builds: FxHashMap<Box<[i64]>, (Dict, Types)>,
    /// For a field of a declared op: its first value in the module.
    pub examples: FxHashMap<(Name, Name), Option<ir::Attr>>,
    /// The latest long run of operands that was matched as a list. Each user of a wide op asks for it again.
    operands: (Vec<Value>, Rc<[Val]>),
    /// The latest list of parts that was searched, with the axis and where each part ends.
    ends: (Rc<[Val]>, usize, Rc<[i64]>),
    /// Other modules, by their text or bytecode.
    modules: FxHashMap<Box<[u8]>, Rc<Module>>,
}

/// How long the result of a call holds.
#[derive(Clone, Copy, PartialEq)]
enum Holds {
    /// It is of a function of data, to which a value stands for its type.
    Always,
    ForThisMatch,
}

impl Memo {
    pub fn list_of(&mut self, operands: &[Value]) -> Val {
        if operands.len() <= LONGEST_LIST {
            return Val::list(operands.iter().copied());
        }
        // Without an early exit this compares many at a time.
        let (known, _) = &self.operands;
        if known.len() != operands.len() || known.iter().zip(operands).fold(false, |differ, (a, b)| differ | (a != b)) {
            self.operands = (operands.to_vec(), operands.iter().copied().map(Val::Value).collect());
        }
        Val::List(Rc::clone(&self.operands.1))
    }

    pub(super) fn list_of_ints(&mut self, ints: &Arc<[i64]>) -> Val {
        let address = Arc::as_ptr(ints).addr();
        if let Some((_, list)) = self.int_lists.get(&address) {
            return Val::List(Rc::clone(list));
        }
        let list: Rc<[Val]> = ints.iter().copied().map(Val::Int).collect();
        if ints.len() <= LONGEST_LIST {
            insert(&mut self.int_lists, address, (Arc::clone(ints), Rc::clone(&list)));
        }
        Val::List(list)
    }

    fn calls(&mut self, holds: Holds) -> (&mut Calls, &[i64]) {
        (if holds == Holds::Always { &mut self.data_calls } else { &mut self.guard_calls }, &self.key)
    }

    fn remember_call(&mut self, holds: Holds, result: &Eval) {
        let known = match result {
            Ok(value) => Ok(value.clone()),
            Err(Stop::Undefined(why)) => Err(*why),
            Err(Stop::Fault(_)) => return,
        };
        let (calls, key) = self.calls(holds);
        insert(calls, key.into(), known);
    }

    /// Forgets what held only while the module stood still.
    #[inline]
    pub fn forget_match(&mut self) {
        if !self.guard_calls.is_empty() {
            self.guard_calls = FxHashMap::default();
        }
    }
}

fn insert<K: Eq + std::hash::Hash, V>(table: &mut FxHashMap<K, V>, key: K, value: V) {
    if table.len() == MOST_ENTRIES {
        table.clear();
    }
    table.insert(key, value);
}

impl Evaluator<'_> {
    /// The sizes of a ranked tensor.
    pub fn shape_of(&mut self, ty: Type) -> Option<Val> {
        let sizes = ty.shape()?.iter().copied().map(Val::size);
        Some(Val::List(Rc::clone(self.state.memo.shapes.entry(ty).or_insert_with(|| sizes.collect()))))
    }

    /// Where each of these tensors ends if they are joined along `axis`, as far as their sizes are known.
    pub fn remembered_ends(&mut self, parts: &Rc<[Val]>, axis: usize) -> Rc<[i64]> {
        let (known, known_axis, ends) = &self.state.memo.ends;
        if !Rc::ptr_eq(known, parts) || *known_axis != axis || ends.len() < parts.len() {
            let size = |part| self.ty(part).ok()?.shape()?.get(axis).copied().filter(|&size| size != ir::DYNAMIC);
            let ends = parts.iter().scan(0i64, |end, part| end.checked_add(size(part)?).inspect(|&next| *end = next));
            self.state.memo.ends = (Rc::clone(parts), axis, ends.collect());
            self.state.steps += parts.len() as u64;
        }
        Rc::clone(&self.state.memo.ends.2)
    }

    /// What `run` gives for a function whose arguments are the slots from `base` on.
    #[inline]
    pub(super) fn remembered_call(&mut self, id: FunctionId, base: usize, run: impl FnOnce(&mut Self) -> Eval) -> Eval {
        let holds = match self.library.functions[id].is_data {
            _ if self.state.tracer.is_some() => return run(self),
            true if !self.state.lenient => Holds::Always,
            false if !self.state.lenient && self.state.arm.is_some() && !self.state.is_building => Holds::ForThisMatch,
            _ => return run(self),
        };
        if !self.state.memo.calls(holds).0.is_empty()
            && self.spell_call(id, base, holds)
            && let (calls, key) = self.state.memo.calls(holds)
            && let Some(known) = calls.get(key)
        {
            return known.clone().map_err(Stop::Undefined);
        }
        let before = self.state.steps;
        let result = run(self);
        let is_worth_keeping = match holds {
            Holds::Always => self.state.steps <= before.saturating_add(MOST_STEPS),
            Holds::ForThisMatch => self.state.steps >= before.saturating_add(COSTLY_STEPS),
        };
        if is_worth_keeping && self.spell_call(id, base, holds) {
            self.state.memo.remember_call(holds, &result);
        }
        result
    }

    /// Spells a call as the memo's key, if its arguments are integers, short lists of them, and values.
    fn spell_call(&mut self, id: FunctionId, base: usize, holds: Holds) -> bool {
        const INTEGER: i64 = -1;
        let mut key = std::mem::take(&mut self.state.memo.key);
        key.clear();
        key.push(id as i64);
        let mut arguments = self.state.slots[base..].iter().zip(&self.library.functions[id].parameters);
        let spelled = arguments.try_for_each(|(argument, declared)| {
            match argument {
                Val::Value(_) | Val::Op(_) if declared.is(Kind::Value) => {
                    let value = self.value(argument).ok()?;
                    let identity = 2 * value.index() + usize::from(matches!(argument, Val::Op(_)));
                    key.push(if holds == Holds::Always { self.module().ty(value).identity() } else { identity } as i64);
                }
                _ if declared.is(Kind::Value) => return None,
                Val::Int(value) => key.extend_from_slice(&[INTEGER, *value]),
                Val::List(items) if items.len() <= LONGEST_LIST => {
                    key.push(items.len() as i64);
                    for item in items.iter() {
                        key.push(if let Val::Int(value) = item { *value } else { return None });
                    }
                }
                _ => return None,
            }
            Some(())
        });
        self.state.memo.key = key;
        spelled.is_some()
    }

    /// What `read` gives for the module that `bytes` hold.
    pub fn remembered_module(&mut self, bytes: &[u8], read: impl FnOnce() -> Eval<Module>) -> Eval<Rc<Module>> {
        if !self.state.memo.modules.contains_key(bytes) {
            insert(&mut self.state.memo.modules, bytes.into(), Rc::new(read()?));
        }
        Ok(Rc::clone(&self.state.memo.modules[bytes]))
    }

    /// What `infer` gives for an op without regions or a callee: the fields that it stores, and its result types.
    #[inline]
    pub(super) fn remembered_build(
        &mut self,
        (name, fields, operands): (Name, &Fields, &[Value]),
        infer: impl FnOnce(&Self) -> Eval<(Dict, Types)>,
    ) -> Eval<(Dict, Types)> {
        if self.spell_build(name, fields, operands).is_none() {
            return infer(self);
        }
        if let Some((fields, results)) = self.state.memo.builds.get(&self.state.memo.key[..]) {
            return Ok((fields.clone(), if let [only] = results[..] { smallvec![only] } else { results.clone() }));
        }
        let built = infer(self)?;
        let Memo { builds, key, .. } = &mut self.state.memo;
        insert(builds, key[..].into(), built.clone());
        Ok(built)
    }

    /// Spells an op as the memo's key, if its fields are plain data.
    #[inline]
    fn spell_build(&mut self, name: Name, fields: &Fields, operands: &[Value]) -> Option<()> {
        let (module, key) = (self.access.module(), &mut self.state.memo.key);
        key.clear();
        key.extend([name.index() as i64, Some(operands.len()).filter(|&count| count <= LONGEST_LIST)? as i64]);
        operands.iter().for_each(|&operand| key.push(module.ty(operand).identity() as i64));
        fields.iter().try_for_each(|(field, value)| {
            key.push(field.index() as i64);
            spell_data(value, key)
        })
    }
}

/// Adds a tag for the kind of `value`, and then its contents.
fn spell_data(value: &Val, key: &mut Vec<i64>) -> Option<()> {
    let (tag, word) = match value {
        Val::None => (0, 0),
        Val::Bool(value) => (1, i64::from(*value)),
        Val::Int(value) => (2, *value),
        Val::Case(case) => (3, case.index() as i64),
        Val::Type(ty) => (4, ty.identity() as i64),
        Val::List(items) if key.len() + items.len() <= LONGEST_KEY => (5, items.len() as i64),
        _ => return None,
    };
    key.extend([tag, word]);
    if let Val::List(items) = value { items.iter().try_for_each(|item| spell_data(item, key)) } else { Some(()) }
}
