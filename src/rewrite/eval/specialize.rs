//! Inferring the types in a region again, for arguments of which more is known.

use ir::ops::Site;
use ir::{Op, Point, Region, Types, Value};

use crate::rewrite::{Coerce, Eval, Evaluator, Val};

impl Evaluator<'_> {
    /// The types that `region` yields when it is given `arguments`, whose constants count too.
    pub fn specialized_types(&mut self, region: Region, arguments: &[Value]) -> Eval<Types> {
        let scratch = self.transaction()?.module.create_block(&[]);
        let yielded =
            self.at(Point::End(scratch), |evaluator| evaluator.inline(region, &Val::list(arguments.iter().copied())))?;
        for op in self.module().ops(scratch).collect::<Vec<_>>() {
            for (result, ty) in self.module().results(op).zip(self.infer_again(op).unwrap_or_default()) {
                if ty.refines(self.module().ty(result)) {
                    self.transaction()?.module.set_type(result, ty);
                }
            }
        }
        self.types(&yielded)
    }

    fn infer_again(&mut self, op: Op) -> Option<Types> {
        let def = self.library.def(self.module().name(op));
        match self.library.declaration(def) {
            Some(it) => self.declared_slots(op, it).and_then(|slots| self.declared_results(it, &slots)).ok(),
            None => def.is_native().then(|| Site::of(self.module(), op).infer().ok())?,
        }
    }
}
