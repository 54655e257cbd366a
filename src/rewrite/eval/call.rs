//! Calling built-ins, functions and closures.

use std::mem::ManuallyDrop;
use std::sync::Arc;

use ir::Dict;
use smallvec::SmallVec;

use crate::lang::FileId;
use crate::lang::builtins::{Builtin, Reach};
use crate::lang::library::FunctionId;
use crate::lang::tree::{Closure, Expr, ExprKind, Pattern, PatternKind};
use crate::rewrite::val::Captured;
use crate::rewrite::{Eval, Evaluator, Frames, Read, Role, Stop, Val, builtins};

#[inline(always)]
fn run_on<H, const N: usize>(host: &mut H, arguments: [Val; N], run: impl FnOnce(&mut H, &[Val]) -> Eval) -> Eval {
    let result = run(host, &arguments);
    arguments.into_iter().for_each(Val::discard);
    result
}

impl Evaluator<'_> {
    #[inline(never)]
    pub(super) fn eval_builtin(
        &mut self,
        overloads: &[&'static Builtin],
        arguments: &[Expr],
        call_site: FileId,
    ) -> Eval {
        let run = |evaluator: &mut Self, arguments: &[Val]| {
            let builtin = builtins::choose(overloads, arguments);
            if builtin.reach == Reach::Module {
                evaluator.state.reads.add(Read::Everything);
            }
            evaluator.state.call_site = call_site;
            if evaluator.state.tracer.is_some()
                && let Some(result) = evaluator.traced_builtin(builtin.id, arguments)
            {
                return result;
            }
            if !builtins::pays_as_it_goes(builtin.id) {
                arguments.iter().try_for_each(|argument| evaluator.weigh(argument))?;
            }
            let result = builtins::run(builtin.id)(evaluator, arguments)?;
            evaluator.paid(result)
        };
        let argument = |evaluator: &mut Self, argument: &Expr| match &argument.kind {
            // It is called only from this frame, so it needs no copy of the slots.
            ExprKind::Closure(closure) if overloads.iter().all(|builtin| builtin.calls_last_argument()) => {
                Ok(Val::Closure(Arc::clone(closure), Captured(None)))
            }
            _ => evaluator.eval(argument),
        };
        match arguments {
            // Such as `x.rank`, which is most of what guards ask.
            [Expr { kind: ExprKind::Slot(slot), .. }]
                if let &Val::Value(value) = self.slot(*slot)
                    && let [builtin] = overloads
                    && builtin.reach == Reach::Data
                    && self.state.tracer.is_none() =>
            {
                self.state.call_site = call_site;
                let result = builtins::run(builtin.id)(self, &*ManuallyDrop::new([Val::Value(value)]))?;
                self.paid(result)
            }
            [only] => self.eval(only).and_then(|only| run_on(self, [only], run)),
            [first, last] => {
                let arguments = [self.eval(first)?, argument(self, last)?];
                run_on(self, arguments, run)
            }
            [first, second, last] => {
                let arguments = [self.eval(first)?, self.eval(second)?, argument(self, last)?];
                run_on(self, arguments, run)
            }
            _ => {
                let arguments = arguments.iter().map(|argument| self.eval(argument)).collect::<Eval<Vec<_>>>()?;
                run(self, &arguments)
            }
        }
    }

    #[inline(never)]
    pub(super) fn eval_function(&mut self, id: FunctionId, arguments: &[Expr]) -> Eval {
        let (function, base) = (&self.library.functions[id], self.state.slots.len());
        let passed =
            arguments.iter().try_for_each(|argument| self.eval(argument).map(|value| self.state.slots.push(value)));
        // The frame lasts until the call has been remembered by its arguments.
        let result = passed.and_then(|()| {
            self.remembered_call(id, base, |evaluator| {
                evaluator.enter_frame(base, function.slots, |evaluator| evaluator.eval(&function.body))
            })
        });
        self.state.leave_frame(base);
        result
    }

    /// Calls a closure, inlines a region, or builds a call of a function.
    pub fn call(&mut self, callee: &Val, arguments: &[Val]) -> Eval {
        match callee {
            Val::Closure(closure, Captured(Some(slots))) => self.call_closure(closure, slots, arguments),
            Val::Closure(closure, Captured(None)) => self.apart(|evaluator| evaluator.enter(closure, arguments)),
            Val::Region(region) => self.inline(*region, &Val::List(arguments.into())),
            Val::OpName(op) => self.build(*op, arguments, super::fields::Fields::new(), Dict::EMPTY, None),
            Val::Symbol(_) | Val::Outlined(..) | Val::Op(_) => self.build_call(callee, arguments),
            _ => Err(Stop::expected("something to call", callee)),
        }
    }

    fn call_closure(&mut self, closure: &Closure, slots: &[Val], arguments: &[Val]) -> Eval {
        self.spend(slots.len() / 8)?;
        self.in_frame(slots.len(), slots.iter().cloned(), |evaluator| evaluator.enter(closure, arguments))
    }

    /// Binds a closure's parameters in the current frame, and evaluates its body.
    pub(super) fn enter(&mut self, closure: &Closure, arguments: &[Val]) -> Eval {
        if closure.parameters.len() != arguments.len() {
            return Err(Stop::mistake(format!(
                "a closure takes {} arguments, but is given {}",
                closure.parameters.len(),
                arguments.len()
            )));
        }
        if let ([Pattern { kind: PatternKind::Bind(slot), .. }], [only]) = (&closure.parameters[..], arguments)
            && let Val::Unset = self.slot(*slot)
        {
            self.spend(1)?;
            return self.with_slot(*slot, only.copy(), |evaluator| evaluator.eval(&closure.body));
        }
        let pairs: SmallVec<[_; 2]> = closure.parameters.iter().zip(arguments.iter().cloned()).collect();
        let mut value = Err(Stop::Undefined("the parameters of a closure do not match"));
        self.search(
            |matcher, found| matcher.as_role(Role::Seen, found, |matcher, next| matcher.bind_all(&pairs, next)),
            |evaluator| {
                value = evaluator.eval(&closure.body);
                Ok(true)
            },
        )?;
        value
    }
}
