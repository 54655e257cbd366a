//! Inferring the types in a region again, for arguments of which more is known.

use ir::ops::Site;
use ir::{Op, Point, Region, Types, Value};

use super::{Engine, Eval, Stop};
use crate::rules::declaration::Schema;
use crate::rules::val::Val;

impl Engine<'_> {
    /// The types that `region` yields when it is given `arguments`, whose constants count too.
    pub fn specialized_types(&mut self, region: Region, arguments: &[Value]) -> Eval<Types> {
        let scratch = self.module.create_block(&[]);
        let yielded =
            self.at(Point::End(scratch), |engine| engine.inline(region, &Val::list(arguments.iter().copied())))?;
        for op in self.module.ops(scratch).collect::<Vec<_>>() {
            for (result, ty) in self.module.results(op).zip(self.infer_again(op).unwrap_or_default()) {
                if ty.refines(self.module.ty(result)) {
                    self.module.set_type(result, ty);
                }
            }
        }
        self.types(&yielded)
    }

    fn infer_again(&mut self, op: Op) -> Eval<Types> {
        const UNKNOWN: Stop = Stop::Undefined("an op's types cannot be inferred");
        match self.library.schema(self.module.name(op)) {
            Schema::Table(_) => Site::of(self.module, op).infer().map_err(|_| UNKNOWN),
            Schema::Declared(declaration) => {
                self.declared_slots(op, declaration).and_then(|slots| self.declared_results(declaration, &slots))
            }
            Schema::Unknown => Err(UNKNOWN),
        }
    }
}
