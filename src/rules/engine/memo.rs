//! Results that the engine remembers. A model has few distinct shapes, and rules ask the same of them again and again.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::{Engine, Eval, Stop};
use crate::ir::{Dict, Module, Name, Type, Types};
use crate::rules::library::FunctionId;
use crate::rules::ty::Kind;
use crate::rules::val::Val;

/// A table that has this many entries starts afresh, which bounds its memory.
const MOST_ENTRIES: usize = 1 << 14;

/// The longest list that is part of a key, and the most work that a result which is kept may have taken.
const LONGEST_LIST: usize = 16;
const MOST_STEPS: u64 = 4096;

/// The least work for which a call that looks at ops is kept.
const COSTLY_STEPS: u64 = 512;

#[derive(Default)]
pub(super) struct Memo {
    shapes: FxHashMap<Type, Rc<[Val]>>,
    /// By [`Engine::call_key`]. An error says why there is no value.
    calls: FxHashMap<Box<[i64]>, Result<Val, &'static str>>,
    /// Likewise, the costly calls in the guards of the arm at hand. It may make one for each of an op's operands.
    guard_calls: FxHashMap<Box<[i64]>, Result<Val, &'static str>>,
    key: Vec<i64>,
    /// From an op's name, given fields and operand types, to the fields that it stores and its result types.
    builds: FxHashMap<(Name, Dict, Types), (Dict, Types)>,
    /// Other modules, by their text or bytecode.
    modules: FxHashMap<Box<[u8]>, Rc<Module>>,
}

impl Memo {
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

impl Engine<'_> {
    /// The sizes of a ranked tensor.
    pub fn shape_of(&mut self, ty: Type) -> Option<Val> {
        let sizes = ty.shape()?.iter().copied().map(Val::size);
        Some(Val::List(Rc::clone(self.memo.shapes.entry(ty).or_insert_with(|| sizes.collect()))))
    }

    /// What `run` gives for a function whose arguments are the slots from `base` on.
    #[inline]
    pub(super) fn remembered_call(&mut self, id: FunctionId, base: usize, run: impl FnOnce(&mut Self) -> Eval) -> Eval {
        let is_data = self.library.functions[id].is_data && !self.lenient;
        let in_guard = self.arm.is_some() && self.draft.is_none() && !self.lenient;
        if (is_data || in_guard && !self.memo.guard_calls.is_empty())
            && self.call_key(id, base, is_data).is_some()
            && let Some(known) =
                if is_data { &self.memo.calls } else { &self.memo.guard_calls }.get(self.memo.key.as_slice())
        {
            return known.clone().map_err(Stop::Undefined);
        }
        let before = self.steps;
        let result = run(self);
        let steps = self.steps.saturating_sub(before);
        let is_worth_keeping = if is_data { steps <= MOST_STEPS } else { in_guard && steps >= COSTLY_STEPS };
        if is_worth_keeping {
            self.remember_call(id, base, is_data, &result);
        }
        result
    }

    fn remember_call(&mut self, id: FunctionId, base: usize, is_data: bool, result: &Eval) -> Option<()> {
        self.call_key(id, base, is_data)?;
        let known = match result {
            Ok(value) => Ok(value.clone()),
            Err(Stop::Undefined(why)) => Err(*why),
            Err(Stop::Fault(_)) => return None,
        };
        let table = if is_data { &mut self.memo.calls } else { &mut self.memo.guard_calls };
        insert(table, self.memo.key.as_slice().into(), known);
        Some(())
    }

    /// Spells a call as numbers, if its arguments are integers, short lists of them, and values. To a function of data a
    /// value stands for its type.
    fn call_key(&mut self, id: FunctionId, base: usize, is_data: bool) -> Option<()> {
        const INTEGER: i64 = -1;
        let mut key = std::mem::take(&mut self.memo.key);
        key.clear();
        key.push(id as i64);
        let mut arguments = self.slots[base..].iter().zip(&self.library.functions[id].parameters);
        let spelled = arguments.try_for_each(|(argument, declared)| {
            match argument {
                Val::Value(_) | Val::Op(_) if declared.is(Kind::Value) => {
                    let value = self.value(argument).ok()?;
                    let identity = 2 * value.index() + usize::from(matches!(argument, Val::Op(_)));
                    key.push(if is_data { self.module.ty(value).identity() } else { identity } as i64);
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
        self.memo.key = key;
        spelled
    }

    /// What `read` gives for the module that `bytes` hold.
    pub fn remembered_module(&mut self, bytes: &[u8], read: impl FnOnce() -> Eval<Module>) -> Eval<Rc<Module>> {
        if !self.memo.modules.contains_key(bytes) {
            insert(&mut self.memo.modules, bytes.into(), Rc::new(read()?));
        }
        Ok(Rc::clone(&self.memo.modules[bytes]))
    }

    /// What `infer` gives for an op without regions or a callee.
    pub(super) fn remembered_build(
        &mut self,
        op: (Name, Dict, Types),
        infer: impl FnOnce(&Dict, &Types) -> Eval<(Dict, Types)>,
    ) -> Eval<(Dict, Types)> {
        if !op.1.is_small() || op.2.spilled() {
            return infer(&op.1, &op.2);
        }
        if let Some((fields, results)) = self.memo.builds.get(&op) {
            return Ok((fields.clone(), Types::from_slice(results)));
        }
        let built = infer(&op.1, &op.2)?;
        insert(&mut self.memo.builds, op, built.clone());
        Ok(built)
    }
}
