//! Making functions out of regions.

use crate::data::{Attr, Dict, Location, Name, Type};
use crate::graph::ops::RegionType;
use crate::graph::{Mapping, Module, NewOp, Op, Point, Region, Value};
use crate::ops::Purpose;

/// `stem`, `stem_1`, `stem_2` and so on.
pub fn numbered_name(stem: Name, number: usize) -> Name {
    if number == 0 { stem } else { Name::new(&format!("{stem}_{number}")) }
}

/// A copy of a region of one block that ends in a return and uses nothing from outside: the
/// ops that define `copied` are copied in, and `passed` become further arguments.
pub fn closed_copy(module: &mut Module, region: Region, copied: &[Value], passed: &[Value]) -> Region {
    let (copy, block) = (module.create_region(), module.create_block(&[]));
    module.append_block(copy, block);
    let (source, mut mapping) = (module.blocks(region)[0], Mapping::default());
    for value in [module.arguments(source), passed].concat() {
        mapping.insert(value, module.add_argument(block, module.ty(value), Location::UNKNOWN));
    }
    let mut ops: Vec<Op> =
        copied.iter().filter_map(|&value| module.definition(value)).chain(module.ops(source)).collect();
    ops.pop();
    for op in ops {
        let op = module.clone_op(op, &mut mapping);
        module.insert(Point::End(block), op);
    }
    let results: Vec<Value> = module.yields(source).iter().map(|&value| mapping.get(value)).collect();
    let terminator = module.create_op(NewOp::new(module.registry.op_for(Purpose::Return), &results, &[]));
    module.insert(Point::End(block), terminator);
    copy
}

/// A detached private function that takes over the blocks of `body`.
pub fn private_function(module: &mut Module, symbol: Name, body: Region) -> Op {
    let RegionType { arguments, yields } = RegionType::of(module, body);
    let fields = Dict::from_iter([
        ("sym_name", Attr::string(symbol.as_str())),
        ("sym_visibility", Attr::string("private")),
        ("function_type", Attr::Type(Type::function(&arguments, &yields))),
    ]);
    let function = module.create_op(NewOp {
        fields,
        regions: 1,
        ..NewOp::new(module.registry.op_for(Purpose::Function), &[], &[])
    });
    module.move_blocks(body, module.region(function, 0));
    function
}
