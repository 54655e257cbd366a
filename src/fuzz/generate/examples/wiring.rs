//! Changes to how the ops of an example are connected. A test is written small, so it often uses one value for
//! several operands, and has nothing around the ops that it is about.

use draw::{Choices, Filler, STAND_IN};
use ir::edit::{self, Port, Side};
use ir::ops::{OpDef, Purpose, Traits};
use ir::{Attr, DYNAMIC, Dict, Location, Mapping, Module, NewOp, Op, Point, Shape, Value, name};
use itertools::Itertools;

use crate::fuzz::generate::main_of;

pub struct Wiring<'w> {
    pub module: &'w mut Module,
    pub draw: &'w mut Choices,
}

type Change<W> = fn(&mut W) -> Option<()>;

/// Nothing says in which order a reducer or a comparator runs, so an effect in one would show no mistake.
fn runs_in_order(module: &Module, op: Op) -> bool {
    let is_orderly = |def: &OpDef| def.traits.intersects(Traits::CONTROL_FLOW | Traits::ISOLATED);
    module
        .ancestors(op)
        .skip(1)
        .all(|outer| Some(module.def(outer)).filter(|def| def.is_native()).is_none_or(is_orderly))
}

impl Wiring<'_> {
    /// Only `@main` is run, so a function that nothing calls sometimes takes its place.
    pub fn start_elsewhere(&mut self) -> Option<()> {
        let (module, main) = (&*self.module, main_of(self.module)?);
        let is_uncalled = |function| edit::symbol_users(module, function).is_empty();
        let others = interp::functions(module).filter(|&other| other != main && is_uncalled(other)).collect_vec();
        let other = self.draw.pick(&others).filter(|_| is_uncalled(main) && self.draw.chance(50))?;
        self.module.erase(main);
        edit::rename_symbol(self.module, other, name!("main"));
        edit::set_attr(self.module, other, name!("sym_visibility"), None, true);
        Some(())
    }

    /// The module may not verify afterwards.
    pub fn change(&mut self) -> Option<()> {
        let changes: [(Change<Self>, u32); 8] = [
            (Self::separate_operand, 6),
            (Self::redirect_operand, 3),
            (Self::return_value, 2),
            (Self::repeat_op, 3),
            (Self::add_effect, 1),
            (Self::add_call, 1),
            (Self::move_attribute, 2),
            (Self::flip_visibility, 1),
        ];
        self.draw.among(changes)(self);
        self.restate_main()
    }

    /// Leaves one size of one value unknown.
    pub fn hide_size(&mut self) -> Option<()> {
        let is_constant = |value| self.module.definition(value).is_some_and(|op| self.module.constant(op).is_some());
        let values = self.values().filter(|&value| self.module.ty(value).rank() > Some(0) && !is_constant(value));
        let values = values.collect_vec();
        let value = self.draw.pick(&values)?;
        let ty = self.module.ty(value);
        let mut shape: Shape = ty.shape()?.into();
        let axis = self.draw.below(shape.len());
        shape[axis] = DYNAMIC;
        self.module.set_type(value, ty.with_shape(&shape));
        self.restate_main()
    }

    /// The ops inside functions.
    fn ops(&self) -> impl Iterator<Item = Op> + '_ {
        interp::functions(self.module).flat_map(|function| self.module.walk(function).skip(1))
    }

    fn values(&self) -> impl Iterator<Item = Value> + '_ {
        let module = &*self.module;
        module.walk(module.root()).flat_map(move |op| {
            let blocks = module.regions(op).flat_map(|region| module.blocks(region));
            module.results(op).chain(blocks.flat_map(|&block| module.arguments(block)).copied())
        })
    }

    fn in_sight_of(&self, user: Op) -> impl Iterator<Item = Value> + '_ {
        self.values().filter(move |&value| edit::may_dominate(self.module, value, user))
    }

    fn pick_op(&mut self, test: impl Fn(&Module, Op) -> bool) -> Option<Op> {
        let ops = self.ops().filter(|&op| test(self.module, op)).collect_vec();
        self.draw.pick(&ops)
    }

    fn pick_other_function(&mut self) -> Option<Op> {
        let others = interp::functions(self.module).filter(|&other| Some(other) != main_of(self.module)).collect_vec();
        self.draw.pick(&others)
    }

    fn pick_operand(&mut self) -> Option<(Op, usize)> {
        let operands = |op| (0..self.module.operands(op).len()).map(move |index| (op, index));
        let all = self.ops().flat_map(operands).collect_vec();
        self.draw.pick(&all)
    }

    fn separate_operand(&mut self) -> Option<()> {
        let ((op, index), main) = (self.pick_operand()?, main_of(self.module)?);
        self.module.ancestors(op).contains(&main).then_some(())?;
        let (entry, ty) = (edit::entry_block(self.module, main)?, self.module.ty(self.module.operands(op)[index]));
        let input = self.module.add_argument(entry, ty, Location::UNKNOWN);
        self.module.set_operand(op, index, input);
        Some(())
    }

    fn redirect_operand(&mut self) -> Option<()> {
        let (op, index) = self.pick_operand()?;
        let old = self.module.operands(op)[index];
        let is_other = |&value: &Value| value != old && self.module.ty(value) == self.module.ty(old);
        let others = self.in_sight_of(op).filter(is_other).collect_vec();
        self.module.set_operand(op, index, self.draw.pick(&others)?);
        Some(())
    }

    fn return_value(&mut self) -> Option<()> {
        let [exit] = edit::returns(self.module, main_of(self.module)?)[..] else { return None };
        let values = self.in_sight_of(exit).filter(|&value| self.module.definition(value).is_some()).collect_vec();
        let operands = [self.module.operands(exit), &[self.draw.pick(&values)?]].concat();
        self.module.set_operands(exit, &operands);
        Some(())
    }

    /// The copy takes over some users, and may take a result of the original as an operand.
    fn repeat_op(&mut self) -> Option<()> {
        let op = self.pick_op(|module, op| module.next(op).is_some())?;
        let (next, copy) = (self.module.next(op)?, self.module.clone_op(op, &mut Mapping::default()));
        self.module.insert(Point::Before(next), copy);
        for (old, new) in self.module.results(op).zip(self.module.results(copy)) {
            self.module.replace_uses_if(old, new, |_, _| !self.draw.chance(30));
            let alike = self.module.operand_types(copy).into_iter().positions(|ty| ty == self.module.ty(old));
            if let Some(index) = self.draw.pick(&alike.collect_vec()).filter(|_| !self.draw.chance(30)) {
                self.module.set_operand(copy, index, old);
            }
        }
        Some(())
    }

    fn add_effect(&mut self) -> Option<()> {
        let next = self.pick_op(runs_in_order)?;
        let values = self.in_sight_of(next).filter(|&value| self.module.ty(value).elem().is_some()).collect_vec();
        let (name, fields) = (Filler::of(&self.module.registry).effect)(&format!("{STAND_IN}effect"));
        let seen = self.draw.pick(&values);
        let effect = self.module.create_op(NewOp { fields, ..NewOp::new(name, seen.as_slice(), &[]) });
        self.module.insert(Point::Before(next), effect);
        Some(())
    }

    /// Has `@main` call another function on new inputs, and return the results if it can.
    fn add_call(&mut self) -> Option<()> {
        let (callee, main) = (self.pick_other_function()?, main_of(self.module)?);
        let next = self.pick_op(|module, op| runs_in_order(module, op) && module.ancestors(op).contains(&main))?;
        let ((takes, gives), entry) = (edit::signature(self.module, callee)?, edit::entry_block(self.module, main)?);
        let inputs = takes.iter().map(|&ty| self.module.add_argument(entry, ty, Location::UNKNOWN)).collect_vec();
        let fields = Dict::of(name!("callee"), Attr::Symbol(self.module.symbol_name(callee)?));
        let call = self
            .module
            .create_op(NewOp { fields, ..NewOp::new(self.module.registry.op_for(Purpose::Call), &inputs, gives) });
        self.module.insert(Point::Before(next), call);
        if let Some(exit) = self.module.last_op(entry).filter(|_| self.module.block(call) == Some(entry)) {
            let operands = self.module.operands(exit).iter().copied().chain(self.module.results(call)).collect_vec();
            self.module.set_operands(exit, &operands);
        }
        Some(())
    }

    /// Takes a discardable attribute from an op, or gives it to another of that dialect too.
    fn move_attribute(&mut self) -> Option<()> {
        let attributes =
            |op| self.module.attrs(op).entries().iter().map(move |(name, value)| (op, *name, value.clone()));
        let all = self.module.walk(self.module.root()).flat_map(attributes).collect_vec();
        let (owner, name, value) = self.draw.pick(&all)?;
        let dialect = self.module.name(owner).dialect();
        // On a custom call an attribute counts, as part of what is called.
        let is_kin =
            |module: &Module, op| module.name(op).dialect() == dialect && !module.def(op).has(Traits::CALLS_OUT);
        match self.pick_op(is_kin).filter(|_| self.draw.chance(70)) {
            Some(other) => edit::set_attr(self.module, other, name, Some(value), false),
            None => edit::set_attr(self.module, owner, name, None, false),
        }
        Some(())
    }

    fn flip_visibility(&mut self) -> Option<()> {
        let function = self.pick_other_function()?;
        let visibility = (!self.module.is_private(function)).then(|| Attr::string("private"));
        edit::set_attr(self.module, function, name!("sym_visibility"), visibility, true);
        Some(())
    }

    /// Makes the signature of `@main` say what it now takes and gives.
    fn restate_main(&mut self) -> Option<()> {
        let main = main_of(self.module)?;
        let takes = self.module.types(self.module.arguments(edit::entry_block(self.module, main)?));
        let gives = self.module.operand_types(*edit::returns(self.module, main).first()?);
        for (side, types) in [(Side::Arguments, takes), (Side::Results, gives)] {
            let port = |(index, ty)| Port { origin: None, ty, attrs: edit::port_attrs(self.module, main, side, index) };
            let ports = types.into_iter().enumerate().map(port).collect_vec();
            edit::describe_ports(self.module, main, side, &ports);
        }
        Some(())
    }
}
