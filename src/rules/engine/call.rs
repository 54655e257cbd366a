//! Calling built-ins, functions and closures.

use std::sync::Arc;

use ir::Dict;
use smallvec::SmallVec;

use super::{Engine, Eval, Sight, Stop};
use crate::rules::builtins::{Builtin, Reach};
use crate::rules::library::FunctionId;
use crate::rules::tree::{Closure, Expr, ExprKind, Pattern, PatternKind};
use crate::rules::val::Val;

impl Engine<'_> {
    #[inline(never)]
    pub(super) fn eval_builtin(&mut self, overloads: &[&'static Builtin], arguments: &[Expr]) -> Eval {
        let run = |engine: &mut Self, arguments: &[Val]| {
            let builtin = Builtin::choose(overloads, arguments);
            if builtin.reach == Reach::Module {
                engine.see(Sight::Everything);
            }
            (builtin.run)(engine, arguments)
        };
        let argument = |engine: &mut Self, argument: &Expr| match &argument.kind {
            // It is called only from this frame, so it needs no copy of the slots.
            ExprKind::Closure(closure) if overloads.iter().all(|builtin| builtin.calls_last_argument()) => {
                Ok(Val::Closure(Arc::clone(closure), None))
            }
            _ => engine.eval(argument),
        };
        match arguments {
            [only] => self.eval(only).and_then(|only| run(self, &[only])),
            [first, last] => {
                let arguments = [self.eval(first)?, argument(self, last)?];
                run(self, &arguments)
            }
            [first, second, last] => {
                let arguments = [self.eval(first)?, self.eval(second)?, argument(self, last)?];
                run(self, &arguments)
            }
            _ => {
                let arguments = arguments.iter().map(|argument| self.eval(argument)).collect::<Eval<Vec<_>>>()?;
                run(self, &arguments)
            }
        }
    }

    #[inline(never)]
    pub(super) fn eval_function(&mut self, id: FunctionId, arguments: &[Expr]) -> Eval {
        let (function, base) = (&self.library.functions[id], self.slots.len());
        let passed = arguments.iter().try_for_each(|argument| self.eval(argument).map(|value| self.slots.push(value)));
        // The frame lasts until the call has been remembered by its arguments.
        let result = passed.and_then(|()| {
            self.remembered_call(id, base, |engine| {
                engine.enter_frame(base, function.slots, |engine| engine.eval(&function.body))
            })
        });
        self.slots.truncate(base);
        result
    }

    /// Calls a closure, inlines a region, or builds a call of a function.
    pub fn call(&mut self, callee: &Val, arguments: &[Val]) -> Eval {
        match callee {
            Val::Closure(closure, Some(slots)) => self.call_closure(closure, slots, arguments),
            Val::Closure(closure, None) => self.apart(|engine| engine.enter(closure, arguments)),
            Val::Region(region) => self.inline(*region, &Val::List(arguments.into())),
            Val::OpName(op) => self.build(*op, arguments, super::fields::Fields::new(), Dict::EMPTY, None),
            Val::Symbol(_) | Val::Outlined(..) | Val::Op(_) => self.build_call(callee, arguments),
            _ => Err(Stop::expected("something to call", callee)),
        }
    }

    fn call_closure(&mut self, closure: &Closure, slots: &[Val], arguments: &[Val]) -> Eval {
        self.spend(slots.len() / 8)?;
        self.in_frame(slots.len(), slots.iter().cloned(), |engine| engine.enter(closure, arguments))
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
            return self.with_slot(*slot, only.clone(), |engine| engine.eval(&closure.body));
        }
        let pairs: SmallVec<[_; 2]> = closure.parameters.iter().zip(arguments.iter().cloned()).collect();
        let mut value = Err(Stop::Undefined("the parameters of a closure do not match"));
        self.as_role(
            super::Role::Seen,
            &mut |engine| {
                value = engine.eval(&closure.body);
                Ok(true)
            },
            |engine, next| engine.bind_all(&pairs, next),
        )?;
        value
    }
}
