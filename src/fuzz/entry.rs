//! The `@main` of a generated program.

use std::collections::BTreeSet;

use interp::{Distribution, Limits, Numerics, Outcome};
use ir::ops::{Datum, Grid, Purpose};
use ir::{Attr, Block, Dict, Module, NewOp, Op, Point, Type, Value, edit, name};

use super::executable::{Executable, runnable};
use super::generate::main_of;
use crate::lang::Library;

pub fn find(module: &Module) -> Option<(Op, Block)> {
    let main = main_of(module)?;
    Some((main, module.entry(module.regions(main).next()?)?))
}

pub fn parameters(module: &Module) -> &'static [Type] {
    main_of(module).map_or(&[], |main| interp::parameters(module, main))
}

/// The processes on which these programs are compared.
pub fn grid(modules: &[&Module]) -> Grid {
    interp::grid_of(&modules.iter().filter_map(|&module| Some((module, main_of(module)?))).collect::<Vec<_>>())
}

/// Runs `@main` on moderate arguments, with declared ops replaced by their meanings.
pub fn run(library: &Library, module: &Module, distribution: Distribution, seed: u64) -> Option<(Vec<Datum>, Outcome)> {
    let grid = grid(&[module]);
    let arguments = interp::draw(
        &parameters(module).repeat(grid.count()),
        distribution,
        seed,
        Limits { memory: 1 << 20, ..Limits::DEFAULT },
    )
    .ok()?;
    let module = runnable(library, module, &mut BTreeSet::new()).ok()?;
    let outcome = Executable::new(&module, Numerics::Rounding, grid).run(&arguments, 1)?.ok()?;
    Some((arguments, outcome))
}

/// Makes `block`, which is in no region and has no terminator, the body of a new `@main`.
pub fn install(module: &mut Module, block: Block, results: &[Value]) {
    let (body, terminator) =
        (module.create_region(), module.create_op(NewOp::new(module.registry.op_for(Purpose::Return), results, &[])));
    module.append_block(body, block);
    module.insert(Point::End(block), terminator);
    let main = edit::private_function(module, name!("main"), body);
    module.set_attributes(main, module.fields(main).without("sym_visibility"), Dict::EMPTY);
    module.insert(module.first_op(module.body()).map_or(Point::End(module.body()), Point::Before), main);
}

/// Brings the signature of `@main` into line with its entry block.
pub fn resign(module: &mut Module) -> Option<()> {
    let (main, block) = find(module)?;
    let ty = Type::function(&module.types(module.arguments(block)), &module.types(module.yields(block)));
    module.set_attributes(main, module.fields(main).with("function_type", Attr::Type(ty)), Dict::EMPTY);
    Some(())
}
