//! The custom forms of `reduce` and `while`.

use ir::spell::{Spell, SpellType};
use ir::{Attr, Block, Location, Name, NewOp, Point, Region, Type, name};
use mlir::text::{Argument, Body, OpState, Parser, Printer, Read, View};

use crate::shared::syntax::{implied_entry, read_assignments, write_assignments};

/// The ops that MLIR writes after `applies`.
const COMMUTATIVE: [&str; 7] = ["add", "and", "maximum", "minimum", "multiply", "or", "xor"];

/// `(%input init: %zero), … across dimensions = [1] {…} : type reducer(%a: type, %b: type) … { … }`,
/// or `(%input init: %zero) applies stablehlo.add across dimensions = [1] {…} : type`.
pub fn read_reduce(p: &mut Parser<'_>, op: &mut OpState) -> Read<()> {
    let mut inits = smallvec::SmallVec::<[_; 2]>::new();
    while p.eat("(") {
        p.push_operand(op)?;
        p.expect("init")?;
        p.expect(":")?;
        inits.push((p.operand()?, None));
        p.expect(")")?;
        p.eat(",");
    }
    op.operands.extend(inits);
    let applied = if p.eat("applies") { Some((p.position(), p.custom_op_name()?)) } else { None };
    p.expect("across")?;
    p.expect_key("dimensions")?;
    op.set(name!("dimensions"), p.ints()?);
    p.attrs_and_signature(op)?;
    let body = match (applied, &op.operands[..]) {
        (None, _) => read_reducer(p)?,
        (Some((start, name)), &[(_, Some(input)), _]) => {
            p.check_known(name, start)?;
            let location = p.trailing_location()?;
            applied_body(p, name, scalar(input), op.location.insert(location), op.start)
        }
        (Some((start, _)), _) => return Err(p.error(start, "`applies` needs exactly one input")),
    };
    op.regions.push(body);
    Ok(())
}

fn scalar(input: Type) -> Type {
    input.with_shape(&[])
}

fn read_reducer(p: &mut Parser<'_>) -> Read<Region> {
    p.expect("reducer")?;
    let (mut arguments, mut seconds): (Vec<Argument>, Vec<Argument>) = Default::default();
    while p.eat("(") {
        arguments.push(p.argument()?);
        p.expect(",")?;
        seconds.push(p.argument()?);
        p.expect(")")?;
    }
    arguments.append(&mut seconds);
    p.region(&arguments)
}

/// The region that `applies name` stands for.
fn applied_body(p: &mut Parser<'_>, name: Name, ty: Type, location: &Location, start: usize) -> Region {
    let module = &mut p.module;
    let (region, block) = (module.create_region(), module.create_block(&[]));
    module.append_block(region, block);
    let arguments = [(); 2].map(|()| module.add_argument(block, ty, location.clone()));
    let placed = |new| NewOp { location: location.clone(), offset: u32::try_from(start).ok(), ..new };
    let results = [ty];
    let applied = module.create_op(placed(NewOp::new(name, &arguments, &results)));
    let yielded = [module.result(applied, 0)];
    let terminator = module.create_op(placed(NewOp::new(name!("stablehlo.return"), &yielded, &[])));
    module.insert(Point::End(block), applied);
    module.insert(Point::End(block), terminator);
    region
}

/// The op to write after `applies`, if that says all there is to the body.
pub fn applied_op(p: &Printer<'_>, op: &View<'_>) -> Option<Name> {
    let (module, location, [region]) = (op.module, op.module.location(op.op), op.regions()?);
    let body = op.get("dimensions").and_then(Attr::as_ints).and(module.only_block(region))?;
    let (&[input, _], applied) = (op.operands, module.first_op(body)?) else { return None };
    let (terminator, ty) = (module.next(applied)?, scalar(module.ty(input)));
    let fits = COMMUTATIVE.contains(&module.name(applied).as_str().strip_prefix("stablehlo.")?)
        && module.operands(applied) == module.arguments(body)
        && module.operand_types(applied)[..] == [ty, ty]
        && module.result_types(applied)[..] == [ty]
        && module.name(terminator) == name!("stablehlo.return")
        && module.operands(terminator) == [module.result(applied, 0)]
        && module.next(terminator).is_none()
        && [applied, terminator].iter().all(|&inner| p.is_unadorned(module, inner, location))
        && p.implies_argument_locations(module, body, location);
    fits.then(|| module.name(applied))
}

pub fn write_reduce(p: &mut Printer<'_>, op: &View<'_>) -> Option<()> {
    let (module, [region], count) = (op.module, op.regions()?, op.operands.len() / 2);
    let fits = |block: &Block| module.arguments(*block).len() == 2 * count && op.operands.len() == 2 * count;
    let (body, dimensions) = (module.only_block(region).filter(fits)?, op.get("dimensions")?.as_ints()?);
    let pairs = op.operands.iter().zip(&op.operands[count..]);
    p.list(pairs, |p, (&input, &init)| p.text("(").value(input).text(" init: ").value(init).text(")"));
    let applied = applied_op(p, op);
    if let Some(name) = applied {
        p.text(" applies ").text(name.as_str());
    }
    p.text(" across dimensions = ").ints(dimensions).attrs_and_signature(op, &["dimensions"]);
    if applied.is_none() {
        p.newline().text(" reducer");
        for index in 0..count {
            p.text("(").list([index, count + index], |p, index| p.argument(module, body, index)).text(") ");
        }
        p.text(" ").region(module, region, Body::Bare);
    }
    p.done()
}

/// `(%iterArg = %init, …) : type, … attributes {…} cond { … } do { … }`
pub fn read_while(p: &mut Parser<'_>, op: &mut OpState) -> Read<()> {
    let arguments = read_assignments(p, op)?;
    if !op.operands.is_empty() {
        p.expect(":")?;
    }
    op.results = p.last_operand_types(op, op.operands.len())?;
    p.keyword_attrs(op)?;
    for keyword in ["cond", "do"] {
        p.expect(keyword)?;
        op.regions.push(p.region(&arguments(&op.results))?);
    }
    Ok(())
}

pub fn write_while(p: &mut Printer<'_>, op: &View<'_>) -> Option<()> {
    let [condition, body] = op.regions().filter(|_| op.operand_types() == op.results)?;
    let entry = implied_entry(p, op, condition, &op.results).and(implied_entry(p, op, body, &op.results))?;
    write_assignments(p, op.module.arguments(entry), op.operands);
    p.text_if(!op.results.is_empty(), " : ").types(&op.results).keyword_attrs(op, &[]);
    p.newline().text("cond ").region(op.module, condition, Body::Bare);
    p.text(" do ").region(op.module, body, Body::Bare).done()
}
