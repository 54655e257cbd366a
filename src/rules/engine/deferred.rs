//! Values that edits need, or make, after a plan's replacements have gone in.
//!
//! Both kinds hang on ops that are in no block, and so go with the rest of the scaffolding on commit.

use ir::{NewOp, Op, Type, Value, name};

use super::{Engine, Eval};

impl Engine<'_> {
    /// An op whose operands are `values`, and later whatever has replaced them. They stay alive meanwhile.
    pub fn hold(&mut self, values: &[Value]) -> Eval<Op> {
        self.scaffold(values, &[])
    }

    /// A value to build with now. Once the edits deferred so far have run, `real` says what it stands for.
    pub fn promise(&mut self, ty: Type, real: impl FnOnce(&Engine<'_>) -> Option<Value> + 'static) -> Eval<Value> {
        let promised = self.placeholder(ty)?;
        self.defer(move |engine| {
            real(engine).into_iter().for_each(|real| engine.module.replace_all_uses(promised, real))
        })?;
        Ok(promised)
    }

    /// A value to build with now, which an edit must replace.
    pub fn placeholder(&mut self, ty: Type) -> Eval<Value> {
        self.scaffold(&[], &[ty]).map(|op| self.module.result(op, 0))
    }

    fn scaffold(&mut self, operands: &[Value], results: &[Type]) -> Eval<Op> {
        self.point()?;
        Ok(self.module.create_op(NewOp::new(name!("builtin.unrealized_conversion_cast"), operands, results)))
    }

    /// Defers an edit of `op`, which is skipped if the op has gone by then.
    pub fn defer_on(&mut self, op: Op, edit: impl FnOnce(&mut Engine<'_>) + 'static) -> Eval<()> {
        self.defer(move |engine| {
            if !engine.module.is_erased(op) {
                edit(engine);
            }
        })
    }
}
