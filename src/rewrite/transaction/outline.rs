//! Copying ops into a region, and a region into a function.

use indexmap::IndexSet;
use ir::ops::Purpose;
use ir::{Mapping, Name, NewOp, Op, Point, Region, Value, edit};
use rustc_hash::FxHashMap;

use super::Transaction;
use crate::rewrite::{Eval, Stop, Val};

/// The functions under each stem, so that neither a fresh name nor a twin needs a scan of the module.
#[derive(Default)]
pub struct Outlined {
    /// How many names of each stem have been looked at.
    seen: FxHashMap<Name, usize>,
    /// By stem and the hash of the body. An entry may have gone stale.
    by_body: FxHashMap<(Name, u64), IndexSet<Name>>,
}

impl Transaction<'_> {
    /// A region without an owner that takes `inputs`, holds copies of `ops` and returns `outputs`.
    pub fn region_of(&mut self, inputs: &[Value], ops: &[Op], outputs: &[Value]) -> Region {
        let (region, block) = (self.module.create_region(), self.module.create_block(&self.module.types(inputs)));
        self.module.append_block(region, block);
        let mut mapping = Mapping::default();
        mapping.extend(inputs.iter().copied().zip(self.module.arguments(block).iter().copied()).rev());
        for &op in ops {
            let copy = self.module.clone_op(op, &mut mapping);
            self.module.insert(Point::End(block), copy);
        }
        let outputs: Vec<Value> = outputs.iter().map(|&output| mapping.get(output)).collect();
        let terminator = self.module.create_op(NewOp::new(self.module.registry.op_for(Purpose::Return), &outputs, &[]));
        self.module.insert(Point::End(block), terminator);
        region
    }

    /// A private function that does what `region` does, under a fresh name from `stem` unless one
    /// there already does. Captured constants are copied in; other captures become further parameters.
    pub fn outline(&mut self, stem: Name, region: Region) -> Eval {
        let (body, captured) = self.close(region)?;
        let table = self.module.symbol_table(self.changes.scope);
        let fresh = self.catch_up(stem, table);
        let twins = self.outlined.by_body.get(&(stem, edit::region_hash(self.module, body)));
        let is_twin = |&symbol: &Name| {
            let function = self.module.lookup_in(table, symbol).filter(|&function| self.module.is_private(function));
            function
                .and_then(|function| self.module.regions(function).next())
                .is_some_and(|other| edit::same_region(self.module, body, other))
        };
        let symbol = twins.into_iter().flatten().copied().find(is_twin).unwrap_or_else(|| {
            let function = edit::private_function(self.module, fresh, body);
            self.module.insert(Point::End(table), function);
            fresh
        });
        Ok(Val::Outlined(symbol, captured.into()))
    }

    /// A copy of `region` to be the body of a function, and the captures that became its last arguments.
    pub fn close(&mut self, region: Region) -> Eval<(Region, Vec<Value>)> {
        if self.module.only_block(region).is_none() {
            return Err(Stop::Undefined("a region to outline does not have exactly one block"));
        }
        let captures = self.module.captures(region);
        let is_copied =
            |&value: &Value| self.module.definition(value).is_some_and(|op| self.module.constant(op).is_some());
        let (constants, captured): (Vec<Value>, Vec<Value>) = captures.into_iter().partition(is_copied);
        Ok((edit::closed_copy(self.module, region, &constants, &captured), captured))
    }

    /// Takes note of the functions named `stem`, `stem_1` and so on, and gives the first free name.
    fn catch_up(&mut self, stem: Name, table: ir::Block) -> Name {
        let seen = self.outlined.seen.entry(stem).or_default();
        loop {
            let symbol = edit::numbered_name(stem, *seen);
            let Some(function) = self.module.lookup_in(table, symbol) else { return symbol };
            if let Some(body) = self.module.regions(function).next() {
                self.outlined.by_body.entry((stem, edit::region_hash(self.module, body))).or_default().insert(symbol);
            }
            *seen += 1;
        }
    }
}
