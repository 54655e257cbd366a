//! What a replacement adds to its plan besides ops: which ops go, and the edits that wait for the commit.
//!
//! The values that edits need, or make, hang on ops that are in no block, and so go with the rest of the scaffolding.

use ir::{Module, NewOp, Op, Point, Type, Value, name};
use smallvec::SmallVec;

use super::Access;
use crate::rewrite::coerce::Values;
use crate::rewrite::transaction::{Editor, Replacement, Transaction};
use crate::rewrite::{Coerce, Eval, Evaluator, Stop, Val};

impl Evaluator<'_> {
    /// Where new ops go.
    pub fn point(&mut self) -> Eval<Point> {
        Ok(self.changes()?.point)
    }

    /// Runs `build` with new ops going to `point`, which must be before an op or at the end of a block.
    pub fn at<T>(&mut self, point: Point, build: impl FnOnce(&mut Self) -> Eval<T>) -> Eval<T> {
        let outer = std::mem::replace(&mut self.changes()?.point, point);
        let built = build(self);
        self.changes()?.point = outer;
        built
    }

    /// Adds to the plan that `ops` are replaced by `with`: `erase`, `none` to leave them, or a value
    /// or number for each result. A result can do with `none` if only ops use it that the plan already erases.
    pub fn replace(&mut self, ops: &[Op], with: &Val) -> Eval<()> {
        let mut leaves = SmallVec::new();
        match with {
            Val::Value(value)
                if let [op] = *ops
                    && self.module().results(op).len() == 1 =>
            {
                self.changes()?.replacements.push(Replacement { op, values: Some(Values::from_slice(&[*value])) });
                return Ok(());
            }
            Val::None => return Ok(()),
            Val::Erase => {
                self.changes()?.replacements.extend(ops.iter().map(|&op| Replacement { op, values: None }));
                return Ok(());
            }
            _ => self.flatten(with, &mut leaves),
        }
        let wanted: usize = ops.iter().map(|&op| self.module().results(op).len()).sum();
        if leaves.len() != wanted {
            return Err(Stop::mistake(format!("gives {} values for {wanted} results", leaves.len())));
        }
        let mut leaves = leaves.into_iter();
        for &op in ops {
            let results = self.module().results(op);
            let value = |(result, leaf): (Value, Val)| match leaf {
                Val::None if self.loses_its_users(result) => self.placeholder(self.module().ty(result)),
                _ if leaf.is_number() => self.build_splat(self.module().ty(result), &leaf),
                _ => self.value(&leaf),
            };
            let values = results.zip(&mut leaves).map(value).collect::<Eval<_>>()?;
            self.changes()?.replacements.push(Replacement { op, values: Some(values) });
        }
        Ok(())
    }

    fn loses_its_users(&self, value: Value) -> bool {
        let Access::Write(Transaction { changes, .. }) = &self.access else { return false };
        let planned = changes.replacements.iter();
        self.module().users(value).all(|user| planned.clone().any(|other| other.op == user && other.values.is_none()))
    }

    /// Adds a change to existing IR to the plan. Edits run in order, after the replacements.
    pub fn defer(&mut self, edit: impl FnOnce(&mut Editor<'_>) + 'static) -> Eval<()> {
        self.changes()?.edits.push(Box::new(edit));
        Ok(())
    }

    /// An op whose operands are `values`, and later whatever has replaced them. They stay alive meanwhile.
    pub fn hold(&mut self, values: &[Value]) -> Eval<Op> {
        self.scaffold(values, &[])
    }

    /// A value to build with now. Once the edits deferred so far have run, `real` says what it stands for.
    pub fn promise(&mut self, ty: Type, real: impl FnOnce(&Module) -> Option<Value> + 'static) -> Eval<Value> {
        let promised = self.placeholder(ty)?;
        self.defer(move |editor| {
            real(editor.module).into_iter().for_each(|real| editor.module.replace_all_uses(promised, real))
        })?;
        Ok(promised)
    }

    /// A value to build with now, which an edit must replace.
    pub fn placeholder(&mut self, ty: Type) -> Eval<Value> {
        self.scaffold(&[], &[ty]).map(|op| self.module().result(op, 0))
    }

    fn scaffold(&mut self, operands: &[Value], results: &[Type]) -> Eval<Op> {
        Ok(self.transaction()?.module.create_op(NewOp::new(
            name!("builtin.unrealized_conversion_cast"),
            operands,
            results,
        )))
    }

    /// Defers an edit of `op`, which is skipped if the op has gone by then.
    pub fn defer_on(&mut self, op: Op, edit: impl FnOnce(&mut Editor<'_>) + 'static) -> Eval<()> {
        self.defer(move |editor| {
            if !editor.module.is_erased(op) {
                edit(editor);
            }
        })
    }
}
