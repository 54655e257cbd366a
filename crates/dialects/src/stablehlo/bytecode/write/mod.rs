//! From a module to a portable artifact.

mod builtin;
mod mesh;
mod tables;
mod versioned;

use ir::ops::constraints::Class;
use ir::ops::{self, Invalid};
use ir::verify::{Violation, verify_op};
use ir::{Block, Module, Name, Op, Region, Type, Value, name, with_stack};
use mlir::bytecode::wire::{Sink, has, since};

use self::builtin::Encoder;
use self::tables::place;
use super::vhlo::Revision;
use crate::stablehlo::Version;

/// Writes a valid module so that StableHLO `version`, and any later one, can read it.
///
/// Ops of `sdy` and `chlo` are stored as they are. The error names an op that `version` can't express.
pub fn write_portable(module: &Module, version: Version) -> Result<Vec<u8>, Violation> {
    let mut writer = Writer {
        module,
        encoder: Encoder::new(version),
        out: Sink::default(),
        numbers: vec![(0, Family::Builtin); module.value_bound()],
        visible: 0,
    };
    writer.out.flagged(1, false);
    writer.op(module.root(), &mut 0)?;
    let file = writer.encoder.tables.into_file(version, &writer.out, &module.resources);
    file.map_err(|reason| Violation { op: module.root(), reason })
}

/// Whether `op` itself needs a later StableHLO than `version`. An op that no version has does not.
pub fn is_too_new(module: &Module, op: Op, version: Version) -> bool {
    let name = module.name(op);
    let is_written = |version| {
        let mut encoder = Encoder::new(version);
        encoder.is_trial = true;
        Writer { module, encoder, out: Sink::default(), numbers: Vec::new(), visible: 0 }.head(op, Family::Vhlo).is_ok()
    };
    // The defaults of an op's fields can be asked for only if it is valid, which it need not be yet.
    Revision::of(name, Version::NEWEST).is_ok()
        && (Revision::of(name, version).is_err()
            || verify_op(module, op).is_ok() && !is_written(version) && is_written(Version::NEWEST))
}

/// Whose types and attributes an op has. A value passes from one family to the other through a cast.
#[derive(Clone, Copy, PartialEq)]
enum Family {
    Builtin,
    Vhlo,
}

impl Family {
    fn of(op: Name) -> Family {
        let stays = op == name!("builtin.module") || matches!(op.dialect(), "chlo" | "sdy");
        if stays { Family::Builtin } else { Family::Vhlo }
    }
}

struct Writer<'m> {
    module: &'m Module,
    encoder: Encoder,
    out: Sink,
    /// What operands call each value of the open regions, and the family of its type.
    numbers: Vec<(u64, Family)>,
    /// How many values the open regions have, casts included.
    visible: u64,
}

/// What comes before an op's operands.
struct Head {
    name: Name,
    attrs: Option<u64>,
    properties: Option<u64>,
    results: Vec<u64>,
}

impl Writer<'_> {
    fn ty(&mut self, ty: Type, family: Family) -> Result<u64, Invalid> {
        if family == Family::Vhlo { self.encoder.vhlo_type(ty) } else { Ok(self.encoder.builtin_type(ty)) }
    }

    /// How many of an op's operands need a cast.
    fn casts(&self, op: Op) -> u64 {
        let family = Family::of(self.module.name(op));
        let family_of = |value: Value| {
            let block_owner = || self.module.block_owner(self.module.value_block(value)?);
            self.module.definition(value).or_else(block_owner).map(|owner| Family::of(self.module.name(owner)))
        };
        self.module.operands(op).iter().filter(|&&operand| family_of(operand) != Some(family)).count() as u64
    }

    fn region(&mut self, owner: Op, region: Region) -> Result<(), Violation> {
        let (module, first) = (self.module, self.visible);
        let blocks = module.blocks(region);
        self.out.count(blocks.len());
        if blocks.is_empty() {
            return Ok(());
        }
        for &block in blocks {
            self.number(module.arguments(block).iter().copied(), owner);
            for op in module.ops(block) {
                self.visible += self.casts(op);
                self.number(module.results(op), op);
            }
        }
        self.out.number(self.visible - first);
        let mut next = first;
        for &block in blocks {
            self.block_header(owner, block).map_err(|reason| Violation { op: owner, reason })?;
            next += module.arguments(block).len() as u64;
            module.ops(block).try_for_each(|op| self.op(op, &mut next))?;
        }
        self.visible = first;
        Ok(())
    }

    fn number(&mut self, values: impl Iterator<Item = Value>, owner: Op) {
        let family = Family::of(self.module.name(owner));
        for value in values {
            self.numbers[value.index()] = (self.visible, family);
            self.visible += 1;
        }
    }

    fn block_header(&mut self, owner: Op, block: Block) -> Result<(), Invalid> {
        let (module, container) = (self.module, self.encoder.version.container());
        let arguments = module.arguments(block);
        let ops = module.ops(block).map(|op| 1 + self.casts(op)).sum();
        self.out.flagged(ops, !arguments.is_empty());
        if arguments.is_empty() {
            return Ok(());
        }
        self.out.count(arguments.len());
        for (index, &argument) in arguments.iter().enumerate() {
            let ty = self.ty(module.ty(argument), Family::of(module.name(owner)))?;
            let location = self.encoder.location(module.argument_location(block, index));
            self.out.flagged_if(container >= since::OPTIONAL_LOCATIONS, ty, true).number(location);
        }
        if container >= since::USE_LIST_ORDERS {
            self.out.raw(&[0]);
        }
        Ok(())
    }

    /// `next` is the number of the next value that the op's region defines.
    fn op(&mut self, op: Op, next: &mut u64) -> Result<(), Violation> {
        self.op_itself(op, next).map_err(|reason| Violation { op, reason })?;
        self.module.regions(op).try_for_each(|region| with_stack(|| self.region(op, region)))
    }

    fn op_itself(&mut self, op: Op, next: &mut u64) -> Result<(), Invalid> {
        let (module, family) = (self.module, Family::of(self.module.name(op)));
        let head = self.head(op, family)?;
        let location = self.encoder.location(module.location(op));
        let mut operands = Vec::new();
        for &operand in module.operands(op) {
            let (mut number, its_family) = self.numbers[operand.index()];
            if its_family != family {
                let (name, results) =
                    (name!("builtin.unrealized_conversion_cast"), vec![self.ty(module.ty(operand), family)?]);
                self.emit(&Head { name, attrs: None, properties: None, results }, location, &[number], 0);
                (number, *next) = (*next, *next + 1);
            }
            operands.push(number);
        }
        self.emit(&head, location, &operands, module.regions(op).len());
        *next += head.results.len() as u64;
        Ok(())
    }

    fn head(&mut self, op: Op, family: Family) -> Result<Head, Invalid> {
        let (module, encoder) = (self.module, &mut self.encoder);
        ops::ensure!(module.successors(op).is_empty(), "has successors, which no portable artifact can hold");
        let (mut name, mut attrs, mut properties) = (module.name(op), Vec::new(), None);
        if family == Family::Vhlo {
            // torch-mlir leaves these among StableHLO's ops.
            if name == name!("arith.constant") && Class::ANY.check(module.ty(module.result(op, 0)), "value").is_ok() {
                name = name!("stablehlo.constant");
            }
            let revision = Revision::of(name, encoder.version)?;
            let stored = revision.downgrade(module, op, encoder.version)?;
            name = revision.name;
            for (slot, value) in revision.slots.iter().zip(&stored.inherent) {
                attrs.push((slot.name, encoder.vhlo_property(slot.name, value)?));
            }
            if encoder.version.container() >= since::PROPERTIES && !attrs.is_empty() {
                let mut set = Sink::default();
                attrs.drain(..).fold(&mut set, |set, (_, value)| set.number(value));
                properties = Some(place(&mut encoder.tables.properties, set));
            }
            for (name, value) in stored.discardable.iter() {
                attrs.push((name, encoder.vhlo_attr(value)?));
            }
            attrs.sort_unstable();
        } else {
            // Such a region ends in `stablehlo.return`, and its op would not take VHLO's.
            let is_stuck = name.dialect() == "chlo" && module.regions(op).len() > 0;
            ops::ensure!(!is_stuck, "has a region, which no portable artifact can hold");
            // By name, these survive a change to the op's layout, which no version of StableHLO pins down.
            let inherent = module.registry.def(name).pack(module.fields(op));
            attrs.extend(
                module.attrs(op).merged(&inherent).iter().map(|(name, value)| (name, encoder.builtin_attr(value))),
            );
        }
        let attrs = (!attrs.is_empty()).then(|| encoder.builtin_dict(&attrs));
        let results = module.results(op).map(|result| self.ty(module.ty(result), family)).collect::<Result<_, _>>()?;
        Ok(Head { name, attrs, properties, results })
    }

    /// No region is marked as isolated: that would only let a reader put off reading it.
    fn emit(&mut self, head: &Head, location: u64, operands: &[u64], regions: usize) {
        let mut parts = Sink::default();
        let mut mask = 0;
        for (part, position) in [(has::ATTRIBUTES, head.attrs), (has::PROPERTIES, head.properties)] {
            if let Some(position) = position {
                mask |= part;
                parts.number(position);
            }
        }
        for (part, list) in [(has::RESULTS, &head.results[..]), (has::OPERANDS, operands)] {
            if !list.is_empty() {
                mask |= part;
                parts.numbers(list);
            }
        }
        if regions > 0 {
            mask |= has::REGIONS;
            parts.flagged(regions as u64, false);
        }
        self.out.number(self.encoder.tables.op_name(head.name)).raw(&[mask]).number(location).raw(&parts.0);
    }
}
