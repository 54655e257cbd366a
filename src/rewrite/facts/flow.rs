//! Follows a fact through what computes nothing: moves, branches, calls and loops.
//!
//! A fact is a claim about each element, so it holds wherever those elements go.

use indexmap::IndexMap;
use ir::ops::{Purpose, Traits};
use ir::{Block, Module, Op, Origin, Value, edit};

use super::derive::Found;
use super::{Facts, Known, Scope, is_known};
use crate::lang::RuleId;
use crate::rewrite::{Coerce, Evaluator, Val};

/// How many values may be worked out under assumptions: this many, and some for each op of the module.
const FREE_WORK: usize = 30_000;
const WORK_FOR_AN_OP: usize = 4;

/// How many loops and calls may be entered, one inside the other.
const MOST_SCOPES: usize = 32;

/// What is assumed of a carry is widened once it has changed this often, and given up after that often.
const CHANGES_BEFORE_WIDENING: usize = 2;
const MOST_CHANGES: usize = 24;

/// What is assumed of one of a loop's carries, on every trip.
pub(super) struct Carry {
    assumed: Val,
    changes: usize,
}

/// The test and the body of a loop whose operands, arguments, yields and results pair up.
fn loop_blocks(module: &Module, op: Op) -> Option<[Block; 2]> {
    module.def(op).has(Traits::LOOP).then_some(())?;
    let blocks = module.regions(op).map(|region| module.only_block(region)).collect::<Option<Vec<Block>>>()?;
    let [test, body] = blocks[..] else { return None };
    let counts = [module.arguments(test), module.arguments(body), module.yields(body)].map(<[Value]>::len);
    let count = module.operands(op).len();
    (counts == [count; 3] && module.results(op).len() == count).then_some([test, body])
}

impl Evaluator<'_> {
    pub(super) fn passed_on(&mut self, fact: RuleId, value: Value) -> Found {
        let module = self.module();
        let sources = match module.origin(value) {
            Origin::Result(op, _) if module.traits(op).intersects(Traits::MOVES) => {
                module.operands(op).first().map(|&it| vec![it])
            }
            Origin::Result(op, index) if module.def(op).has(Traits::BRANCH) => {
                let yielded = |region| module.yields(module.only_block(region)?).get(index as usize).copied();
                module.regions(op).map(yielded).collect()
            }
            Origin::Result(op, index) if module.serves(op, Purpose::Call) => {
                return self.of_call(fact, op, index as usize);
            }
            Origin::Result(op, index) => {
                loop_blocks(module, op).map(|[test, _]| vec![module.arguments(test)[index as usize]])
            }
            Origin::Argument(block, index) => match module.block_owner(block).map(|op| (op, loop_blocks(module, op))) {
                Some((op, Some([test, _]))) if block == test => return self.of_carry(fact, op, index as usize),
                Some((_, Some([test, _]))) => Some(vec![module.arguments(test)[index as usize]]),
                Some((op, None))
                    if module.serves(op, Purpose::Function) && edit::entry_block(module, op) == Some(block) =>
                {
                    return self.of_parameter(fact, op, index as usize);
                }
                _ => None,
            },
        };
        self.of_any(fact, &sources.unwrap_or_default())
    }

    /// What holds of a value that is one of these.
    fn of_any(&mut self, fact: RuleId, sources: &[Value]) -> Found {
        let mut all: Option<Val> = None;
        for &source in sources {
            if all.as_ref().is_none_or(is_known) {
                let next = self.fact(fact, source)?;
                all = Some(all.map_or(Ok(next.clone()), |so_far| self.join(fact, so_far, next))?);
            }
        }
        Ok(all.unwrap_or_else(|| self.unknown(fact)))
    }

    fn may_assume(&self) -> bool {
        self.state.facts.spent < FREE_WORK + WORK_FOR_AN_OP * self.module().op_bound()
    }

    /// Runs `run` in a new scope, unless that would recurse or go past a limit.
    fn assuming(
        &mut self,
        fact: RuleId,
        owner: Op,
        call: Option<Op>,
        run: impl FnOnce(&mut Self, usize) -> Found,
    ) -> Found {
        let Facts { scopes, current, .. } = &self.state.facts;
        let (scope, outer) = (scopes.len(), *current);
        if scope == MOST_SCOPES || !self.may_assume() || scopes.iter().any(|it| it.owner == owner && it.call == call) {
            return Ok(self.unknown(fact));
        }
        self.state.facts.scopes.push(Scope {
            owner,
            call,
            carries: IndexMap::default(),
            known: Known::default(),
            outer,
        });
        // A question that is put off in here must be answered while the scope lasts.
        let depth = std::mem::take(&mut self.state.facts.depth);
        let found = self.in_scope(Some(scope), |evaluator| run(evaluator, scope));
        self.state.facts.depth = depth;
        self.state.facts.scopes.pop();
        found
    }

    fn of_call(&mut self, fact: RuleId, call: Op, index: usize) -> Found {
        let module = self.module();
        let [Some(function)] = module.callees(call)[..] else { return Ok(self.unknown(fact)) };
        let returned =
            edit::returns(module, function).into_iter().map(|exit| module.operands(exit).get(index).copied());
        let returned = returned.collect::<Option<Vec<Value>>>().unwrap_or_default();
        self.assuming(fact, function, Some(call), |evaluator, _| evaluator.of_any(fact, &returned))
    }

    /// It is what the call at hand passes or, without one, what any call does.
    fn of_parameter(&mut self, fact: RuleId, function: Op, index: usize) -> Found {
        let (module, Facts { scopes, current, .. }) = (self.module(), &self.state.facts);
        let (calls, scope) = match current.map(|scope| &scopes[scope]) {
            Some(&Scope { call: Some(call), outer, .. }) => (vec![call], outer),
            _ if module.is_private(function) => (edit::symbol_users(module, function), None),
            _ => (Vec::new(), None),
        };
        let is_plain = |&call: &Op| module.serves(call, Purpose::Call) && module.referenced_symbols(call).len() == 1;
        let passed = calls.iter().map(|call| module.operands(*call).get(index).copied().filter(|_| is_plain(call)));
        let passed = passed.collect::<Option<Vec<Value>>>().unwrap_or_default();
        self.state.facts.has_read_callers |= !calls.is_empty();
        self.in_scope(scope, |evaluator| evaluator.of_any(fact, &passed))
    }

    fn of_carry(&mut self, fact: RuleId, op: Op, index: usize) -> Found {
        match self.state.facts.current.filter(|&scope| self.state.facts.scopes[scope].owner == op) {
            Some(scope) => self.assumed(scope, fact, index),
            None => self.assuming(fact, op, None, |evaluator, scope| evaluator.solve_loop(scope, fact, index)),
        }
    }

    /// At first a carry is assumed to stay as it starts.
    fn assumed(&mut self, scope: usize, fact: RuleId, index: usize) -> Found {
        let Scope { owner, carries, .. } = &self.state.facts.scopes[scope];
        if let Some(carry) = carries.get(&(fact, index)) {
            return Ok(carry.assumed.clone());
        }
        let assumed = self.fact(fact, self.module().operands(*owner)[index])?;
        self.state.facts.scopes[scope].carries.insert((fact, index), Carry { assumed: assumed.clone(), changes: 0 });
        Ok(assumed)
    }

    /// Weakens the assumptions until one trip keeps all of them. Then they hold on every trip, by induction.
    fn solve_loop(&mut self, scope: usize, fact: RuleId, index: usize) -> Found {
        let owner = self.state.facts.scopes[scope].owner;
        let Some([_, body]) = loop_blocks(self.module(), owner) else { return Ok(self.unknown(fact)) };
        let (start, mut is_stable) = (self.assumed(scope, fact, index)?, false);
        while !is_stable {
            if !is_known(&start) || !self.may_assume() {
                return Ok(self.unknown(fact));
            }
            self.state.facts.scopes[scope].known.clear();
            is_stable = true;
            let mut position = 0;
            while position < self.state.facts.scopes[scope].carries.len() {
                is_stable &= self.is_kept(scope, position, body)?;
                position += 1;
            }
        }
        // Widening overshoots, and one more trip takes some of that back.
        let (assumed, yielded) =
            (self.assumed(scope, fact, index)?, self.fact(fact, self.module().yields(body)[index])?);
        let narrowed = self.join(fact, start, yielded)?;
        self.better(fact, assumed, narrowed)
    }

    /// Whether a trip keeps what is assumed of a carry. If not, less is assumed.
    fn is_kept(&mut self, scope: usize, position: usize, body: Block) -> Found<bool> {
        let carry = self.state.facts.scopes[scope].carries.get_index(position);
        let Some((&(fact, index), &Carry { changes, ref assumed })) = carry else { return Ok(true) };
        let assumed = assumed.clone();
        let yielded = self.fact(fact, self.module().yields(body)[index])?;
        let joined = self.join(fact, assumed.clone(), yielded)?;
        if self.equal(&joined, &assumed) {
            return Ok(true);
        }
        let assumed = match &self.library.fact(fact).widen {
            _ if changes == MOST_CHANGES || !is_known(&joined) => self.unknown(fact),
            Some(widen) if changes >= CHANGES_BEFORE_WIDENING => {
                // Nobody vouches for `widen`, so its result must be made to cover the start.
                let widened = self.apply(fact, widen, &[assumed, joined.clone()])?;
                self.join(fact, joined, widened)?
            }
            _ => joined,
        };
        self.state.facts.scopes[scope].carries[position] = Carry { assumed, changes: changes + 1 };
        Ok(false)
    }
}
