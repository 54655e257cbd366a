//! Runs programs on unknown inputs.

use std::cell::{Cell, RefCell};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use indexmap::IndexSet;
use interp::{Failure, Limits, Numerics, Outcome, Symbolic};
use ir::ops::{Datum, EvalError, Machine, Traits};
use ir::tensor::{Algebra, Direction, Function, Scalar, Tensor, Term};
use ir::{Dict, Elem, Module, Name, Op, Type, TypeKind, edit};
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use crate::terms::{Head, Terms};

/// A dot is charged for its products, although on terms it makes none.
const LIMITS: Limits = Limits { steps: 20_000_000_000, memory: 256 << 20, call_depth: 64, turns: 1000 };

#[derive(Debug, Default)]
struct Shared {
    terms: Mutex<Terms>,
    ruled_out: Mutex<Vec<Term>>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Shared {
    /// Once there is no room it gives any term at all, and [`Session::review`] ends the run.
    fn make(&self, count: usize, mut make: impl FnMut(&mut Terms, usize) -> Term) -> Vec<Term> {
        let terms = &mut *lock(&self.terms);
        (0..count).map(|at| if terms.room() == 0 { Term(0) } else { make(terms, at) }).collect()
    }

    fn make_one(&self, make: impl FnOnce(&mut Terms) -> Term) -> Term {
        let terms = &mut *lock(&self.terms);
        if terms.room() == 0 { Term(0) } else { make(terms) }
    }
}

impl Algebra for Shared {
    fn constants(&self, tensor: &Tensor) -> Vec<Term> {
        self.make(tensor.len(), |terms, at| terms.constant(tensor.elem(), tensor.get(at)))
    }

    fn map(&self, function: Function, operands: &[&[Term]]) -> Vec<Term> {
        self.make(operands[0].len(), |terms, at| {
            terms.apply(function, &operands.iter().map(|operand| operand[at]).collect::<SmallVec<[Term; 3]>>())
        })
    }

    fn list(&self, items: &[Term]) -> Term {
        self.make_one(|terms| terms.list(items))
    }

    fn dot(&self, row: Term, column: Term) -> Term {
        self.make_one(|terms| terms.dot(row, column))
    }

    fn pick(&self, list: Term, index: Term) -> Term {
        self.make_one(|terms| terms.pick(list, index))
    }

    fn rule_out(&self, conditions: &[Term]) {
        let terms = lock(&self.terms);
        lock(&self.ruled_out).extend(conditions.iter().filter(|&&it| terms.as_boolean(it) != Some(false)));
    }

    fn take_ruled_out(&self) -> Vec<Term> {
        std::mem::take(&mut lock(&self.ruled_out))
    }
}

/// What tells unknown functions apart: an op's name and attributes, all its types, and which result is meant.
type Signature = (Name, Dict, Vec<Type>, usize);

/// The terms of several runs, which can be compared with one another.
pub struct Session {
    shared: Arc<Shared>,
    algebra: Arc<dyn Algebra>,
    functions: RefCell<IndexSet<Signature, FxBuildHasher>>,
    /// The arguments of the regions of unknown functions, by depth, position and type.
    bound: RefCell<FxHashMap<(usize, usize, Type), Datum>>,
    depth: Cell<usize>,
    unknown_ops: RefCell<Vec<Op>>,
}

pub struct Run {
    pub outcome: Outcome,
    /// Booleans, each true on inputs for which the run is not defined.
    pub undefined: Vec<Term>,
    /// The ops that were taken for unknown functions.
    pub unknown_ops: Vec<Op>,
}

fn unsupported(why: &str) -> EvalError {
    EvalError::Unsupported(why.into())
}

impl Session {
    pub fn new(numerics: Numerics) -> Session {
        let shared = Arc::<Shared>::default();
        lock(&shared.terms).keeps_reals = numerics != Numerics::Exact;
        let (functions, bound, depth, unknown_ops) = Default::default();
        Session { algebra: shared.clone(), shared, functions, bound, depth, unknown_ops }
    }

    /// It must be dropped before any kernel is given a tensor of these terms.
    pub fn terms(&self) -> MutexGuard<'_, Terms> {
        lock(&self.shared.terms)
    }

    pub fn tensor(&self, elem: Elem, shape: &[i64], terms: Vec<Term>) -> Tensor {
        Tensor::of_terms(elem, shape, terms, &self.algebra)
    }

    pub fn elements(&self, tensor: &Tensor) -> Vec<Term> {
        tensor.terms_in(&*self.algebra).into_owned()
    }

    /// What has been ruled out since the last run or call.
    pub fn take_ruled_out(&self) -> Vec<Term> {
        self.algebra.take_ruled_out()
    }

    /// A value of this type that may be any. What is out of a quantized type's range is ruled out of the next run.
    pub fn input(&self, ty: Type) -> Result<Datum, EvalError> {
        let input = self.filled(ty, &mut |terms, elem| terms.variable(elem))?;
        if let Some((stored, quantized)) = input.as_tensor().zip(ty.quantized()) {
            for (direction, limit) in [(Direction::LT, quantized.storage_min), (Direction::GT, quantized.storage_max)] {
                let can_pass = stored
                    .elem()
                    .int_range()
                    .contains(&(i128::from(limit) + if direction == Direction::LT { -1 } else { 1 }));
                _ = can_pass && stored.compare_with(direction, Scalar::Int(limit)).spoils_run();
            }
        }
        Ok(input)
    }

    fn filled(&self, ty: Type, element: &mut dyn FnMut(&mut Terms, Elem) -> Term) -> Result<Datum, EvalError> {
        match (ty.kind(), ty.stored_elem()) {
            (TypeKind::Token, _) => Ok(Datum::Token),
            (TypeKind::Tuple(members), _) => {
                members.iter().map(|&member| self.filled(member, element)).collect::<Result<_, _>>().map(Datum::Tuple)
            }
            (_, None) => Err(unsupported("has a type that holds no numbers")),
            (_, Some(elem)) => {
                let shape = if ty.is_tensor() { ty.static_shape() } else { Some(&[][..]) };
                let shape = shape.ok_or_else(|| unsupported("has a size that is not known"))?;
                let count = ir::element_count(shape).filter(|&count| (count as usize) < self.terms().room());
                let count = count.ok_or(EvalError::OutOfMemory)? as usize;
                Ok(self.tensor(elem, shape, self.shared.make(count, |terms, _| element(terms, elem))).into())
            }
        }
    }

    pub fn run(&self, module: &Module, function: Op, arguments: Vec<Datum>) -> Result<Run, Failure> {
        let outcome = interp::run_on_terms(module, function, arguments, LIMITS, self);
        let (mut undefined, unknown_ops) = (self.take_ruled_out(), self.unknown_ops.take());
        undefined.sort_unstable();
        undefined.dedup();
        Ok(Run { outcome: outcome?, undefined, unknown_ops })
    }

    /// The elements that must be equal for two runs to be, leaving out those that plainly are. Nothing if the runs
    /// differ in more than elements.
    pub fn pair_up(&self, before: &Outcome, after: &Outcome) -> Option<Vec<(Term, Term)>> {
        let mut pairs = Vec::new();
        self.pair_data(&before.results, &after.results, &mut pairs)?;
        (before.effects.len() == after.effects.len()).then_some(())?;
        for (ours, theirs) in before.effects.iter().zip(&after.effects) {
            (ours.name == theirs.name && ours.attributes == theirs.attributes).then_some(())?;
            self.pair_data(&ours.operands, &theirs.operands, &mut pairs)?;
        }
        Some(pairs)
    }

    fn pair_data(&self, ours: &[Datum], theirs: &[Datum], pairs: &mut Vec<(Term, Term)>) -> Option<()> {
        (ours.len() == theirs.len()).then_some(())?;
        ours.iter().zip(theirs).try_for_each(|pair| match pair {
            (Datum::Tensor(ours), Datum::Tensor(theirs)) if ours.ty() == theirs.ty() => {
                if !ours.has_same_bits(theirs) {
                    let [ours, theirs] = [ours, theirs].map(|tensor| tensor.terms_in(&*self.algebra));
                    pairs.extend(ours.iter().copied().zip(theirs.iter().copied()).filter(|(a, b)| a != b));
                }
                Some(())
            }
            (Datum::Tuple(ours), Datum::Tuple(theirs)) => self.pair_data(ours, theirs, pairs),
            (Datum::Token, Datum::Token) => Some(()),
            _ => None,
        })
    }

    /// Whether there was room for every term. If not, none of them means anything.
    pub fn is_whole(&self) -> bool {
        self.terms().room() > 0
    }

    /// What the regions of an op yield on arguments that may be any, and where they are undefined.
    fn describe_regions(&self, module: &Module, op: Op, machine: &mut dyn Machine) -> Result<Vec<Datum>, EvalError> {
        let (outside, effects, depth) = (self.take_ruled_out(), machine.effects_so_far(), self.depth.get());
        self.depth.set(depth + 1);
        let describe = |(index, region)| {
            let types = module.entry(region).map(|entry| module.types(module.arguments(entry))).unwrap_or_default();
            let arguments = types.into_iter().enumerate().map(|(position, ty)| self.bound((depth, position, ty)));
            let mut yields = machine.run_region(index, arguments.collect::<Result<_, _>>()?)?;
            let conditions = self.take_ruled_out();
            let is_undefined = self.shared.make_one(|terms| terms.any(conditions));
            yields.push(self.tensor(Elem::Bool, &[], vec![is_undefined]).into());
            Ok(Datum::Tuple(yields))
        };
        let described: Result<Vec<Datum>, EvalError> = module.regions(op).enumerate().map(describe).collect();
        self.depth.set(depth);
        self.take_ruled_out();
        self.algebra.rule_out(&outside);
        if machine.effects_so_far() > effects {
            Err(unsupported("has effects that depend on the inputs"))
        } else {
            described
        }
    }

    fn bound(&self, key @ (_, _, ty): (usize, usize, Type)) -> Result<Datum, EvalError> {
        let known = self.bound.borrow().get(&key).cloned();
        let argument = known.map_or_else(|| self.filled(ty, &mut |terms, elem| terms.variable(elem)), Ok)?;
        self.bound.borrow_mut().insert(key, argument.clone());
        Ok(argument)
    }
}

impl Symbolic for Session {
    fn unknown(
        &self,
        (module, op): (&Module, Op),
        operands: &[Datum],
        results: &[Type],
        machine: &mut dyn Machine,
    ) -> Result<Vec<Datum>, EvalError> {
        let (def, regions) = (module.def(op), self.describe_regions(module, op, machine)?);
        let is_pure = def.pure_if.map_or(def.has(Traits::PURE), |is_pure| is_pure(module, op));
        if !is_pure && !regions.is_empty() {
            return Err(unsupported("has both effects and regions"));
        }
        self.unknown_ops.borrow_mut().push(op);
        let (mut items, mut types) = (Vec::new(), [&module.operand_types(op)[..], results].concat());
        for datum in operands.iter().chain(&regions) {
            types.push(datum.ty());
            datum.for_each_tensor(&mut |tensor| items.extend_from_slice(&tensor.terms_in(&*self.algebra)));
        }
        // What an op with effects gives also depends on those before it.
        let moment = if is_pure { 0 } else { machine.effects_so_far() as i64 };
        items.push(self.shared.make_one(|terms| terms.constant(Elem::I64, Scalar::Int(moment))));
        let list = self.shared.list(&items);
        let attributes = if def.is_native() {
            edit::significant_fields(module, op)
        } else {
            module.fields(op).merged(module.attrs(op))
        };
        let function = |result| {
            self.functions.borrow_mut().insert_full((def.name, attributes.clone(), types.clone(), result)).0 as u32
        };
        if def.constant.is_none() {
            let head = Head::Undefined(function(0));
            self.algebra.rule_out(&[self.shared.make_one(|terms| terms.node(head, Elem::Bool, &[list]))]);
        }
        let result = |(index, &ty): (usize, &Type)| {
            let (function, mut elements) = (function(index), 0..);
            self.filled(ty, &mut |terms, elem| {
                let whole =
                    terms.node(Head::Unknown { function, element: elements.next().unwrap_or_default() }, elem, &[list]);
                terms.in_parts(whole)
            })
        };
        results.iter().enumerate().map(result).collect()
    }

    fn review(&self, results: &mut [Datum]) -> Result<(), EvalError> {
        if self.terms().keeps_reals {
            for result in results {
                if let Datum::Tensor(tensor) = result
                    && tensor.elem().float_kind().is_some()
                {
                    *tensor = tensor.lifted(&self.algebra);
                }
            }
        }
        if self.is_whole() { Ok(()) } else { Err(EvalError::OutOfMemory) }
    }
}
