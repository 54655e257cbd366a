//! Ops and regions: the generic form, and the pieces that custom forms share.

use std::io;

use ir::spell::{Spell, SpellAttr, SpellType};
use ir::{Attr, Block, Dict, Location, Module, Name, Op, Region, Type, Types, Value, name, with_stack};
use rustc_hash::FxHashMap;

use super::{BUFFER_SIZE, Printer};
use crate::text::{CustomForm, FieldEncoding, Form, ShortInside};

/// An op that is being written.
pub struct View<'a> {
    pub module: &'a Module,
    pub op: Op,
    pub operands: &'a [Value],
    pub results: Types,
    /// Attributes of both kinds, as MLIR has them.
    pub attrs: Dict,
}

impl<'a> View<'a> {
    pub fn of(module: &'a Module, op: Op) -> View<'a> {
        let attrs = inherent(module, op).merged(module.attrs(op));
        View { module, op, operands: module.operands(op), results: module.result_types(op), attrs }
    }

    pub fn get(&self, name: &str) -> Option<&Attr> {
        self.attrs.get(name)
    }

    pub fn operand_types(&self) -> Types {
        self.module.types(self.operands)
    }

    /// The regions, if there are exactly `N` and no successors.
    pub fn regions<const N: usize>(&self) -> Option<[Region; N]> {
        let fits = self.module.regions(self.op).len() == N && self.module.successors(self.op).is_empty();
        fits.then(|| std::array::from_fn(|index| self.module.region(self.op, index)))
    }

    /// The operands of an op that has exactly `N`, and neither regions nor successors.
    pub fn plain<const N: usize>(&self) -> Option<[Value; N]> {
        self.regions::<0>().and(self.operands.try_into().ok())
    }

    /// The type of the only result.
    pub fn result(&self) -> Option<Type> {
        if let [only] = *self.results { Some(only) } else { None }
    }

    pub fn has_attrs_besides(&self, shown: &[&str]) -> bool {
        self.attrs.iter().any(|(name, _)| !shown.contains(&name.as_str()))
    }
}

/// What a region's text shows.
#[derive(Clone, Copy, PartialEq)]
pub enum Body {
    /// Everything, down to an empty entry block.
    Generic,
    /// Not the entry block's arguments, which the op has shown.
    Bare,
    /// Neither those nor a final op of this name that has nothing to say.
    Implying(&'static str),
}

fn inherent(module: &Module, op: Op) -> Dict {
    module.def(op).pack(module.fields(op))
}

impl Printer<'_> {
    pub(super) fn op(&mut self, module: &Module, op: Op) {
        self.results(module.results(op));
        let write = |p: &mut Self| {
            if p.form == Form::Generic || p.custom_op(module, op).is_none() {
                p.generic_op(module, op);
            }
        };
        // How much of such a name is written depends on where the op is.
        if module.def(op).interfaces.get::<ShortInside>().is_some() || self.is_summary {
            write(self)
        } else {
            self.like_the_last(module, op, write)
        }
        self.op_location(module.location(op));
    }

    fn custom_op(&mut self, module: &Module, op: Op) -> Option<()> {
        let def = module.def(op);
        let form = def.interfaces.get::<CustomForm>()?;
        let start = self.flushed + self.buffer.len();
        let written = form.write(def, self.text(short_name(module, op)), &View::of(module, op));
        if written.is_none() {
            // A form declines before it writes anything large, so what it wrote is still in the buffer.
            match start.checked_sub(self.flushed) {
                Some(length) => self.buffer.truncate(length),
                None => self.error = Some(io::Error::other(format!("`{}` can't be printed", module.name(op)))),
            }
        }
        written
    }

    pub fn generic_op(&mut self, module: &Module, op: Op) -> &mut Self {
        self.string(module.name(op).as_str().as_bytes()).text("(").values(module.operands(op)).text(")");
        if let successors @ [_, ..] = module.successors(op) {
            self.text("[").list(successors, |p, &block| p.label(block)).text("]");
        }
        self.generic_tail(module, op)
    }

    /// ` <{properties}> (regions) {attributes} : type`
    pub fn generic_tail(&mut self, module: &Module, op: Op) -> &mut Self {
        let mut properties = inherent(module, op);
        if let Some(encoding) = module.def(op).interfaces.get::<FieldEncoding>() {
            properties = (encoding.export)(properties);
        }
        if !properties.is_empty() {
            self.text(" <").dict(&properties).text(">");
        }
        if module.regions(op).len() > 0 {
            self.text(" (").list(module.regions(op), |p, region| p.region(module, region, Body::Generic)).text(")");
        }
        self.optional_dict(module.attrs(op));
        self.text(" : ").function_type(&module.operand_types(op), &module.result_types(op))
    }

    pub fn region(&mut self, module: &Module, region: Region, body: Body) -> &mut Self {
        if self.is_summary {
            return self.text("{…}");
        }
        self.text("{");
        let blocks = module.blocks(region);
        let predecessors = if blocks.len() > 1 { predecessors(module, blocks) } else { FxHashMap::default() };
        for (position, &block) in blocks.iter().enumerate() {
            let says_something = !module.arguments(block).is_empty() || module.first_op(block).is_none();
            if position > 0 {
                self.block_header(module, block).predecessors(predecessors.get(&block).map_or(&[], Vec::as_slice));
            } else if body == Body::Generic && says_something {
                self.block_header(module, block);
            }
            let implied =
                module.last_op(block).filter(|&last| blocks.len() == 1 && self.is_implied(module, last, body));
            self.indent += 1;
            with_stack(|| {
                for op in module.ops(block).filter(|&op| Some(op) != implied) {
                    if self.error.is_some() {
                        break;
                    }
                    self.newline().op(module, op);
                    self.flush_if_full();
                }
            });
            self.indent -= 1;
        }
        self.newline().text("}")
    }

    pub(super) fn flush_if_full(&mut self) {
        if self.buffer.len() >= BUFFER_SIZE {
            self.flush();
        }
    }

    fn is_implied(&self, module: &Module, op: Op, body: Body) -> bool {
        matches!(body, Body::Implying(name) if module.name(op) == name)
            && module.operands(op).is_empty()
            && self.is_unadorned(module, op, &Location::UNKNOWN)
    }

    /// Whether `op` has no attributes, and no location but `shown`.
    pub fn is_unadorned(&self, module: &Module, op: Op, shown: &Location) -> bool {
        module.fields(op).is_empty() && module.attrs(op).is_empty() && self.implies_location(shown, module.location(op))
    }

    fn block_header(&mut self, module: &Module, block: Block) -> &mut Self {
        self.newline().label(block);
        if !module.arguments(block).is_empty() {
            self.arguments(module, block);
        }
        self.text(":")
    }

    fn predecessors(&mut self, blocks: &[Block]) -> &mut Self {
        match blocks.len() {
            0 => self.text("  // no predecessors"),
            1 => self.text("  // pred: "),
            count => self.text("  // ").int(count).text(" preds: "),
        };
        self.list(blocks, |p, &block| p.label(block))
    }

    /// `%name: type loc(…)`
    pub fn argument(&mut self, module: &Module, block: Block, index: usize) -> &mut Self {
        let value = module.arguments(block)[index];
        self.value(value).text(": ").ty(module.ty(value)).argument_location(module.argument_location(block, index))
    }

    /// All of a block's arguments, in parentheses.
    pub fn arguments(&mut self, module: &Module, block: Block) -> &mut Self {
        self.text("(").list(0..module.arguments(block).len(), |p, index| p.argument(module, block, index)).text(")")
    }

    /// `%a, %b : type, type`
    pub fn typed_values(&mut self, module: &Module, values: &[Value]) -> &mut Self {
        self.values(values).text(" : ").types(&module.types(values))
    }

    /// ` {…}`, unless it is empty.
    pub fn optional_dict(&mut self, dict: &Dict) -> &mut Self {
        if dict.is_empty() { self } else { self.text(" ").dict(dict) }
    }

    /// ` {…}` with the attributes that `is_shown` does not accept, if there are any.
    #[inline]
    pub fn attrs_unless(&mut self, op: &View<'_>, is_shown: impl Fn(Name) -> bool) -> &mut Self {
        let mut rest = op.attrs.iter().filter(|(name, _)| !is_shown(*name)).peekable();
        if rest.peek().is_some() { self.text(" ").entries(rest) } else { self }
    }

    /// ` {…}` with the attributes that are not `shown`, if there are any.
    pub fn attrs(&mut self, op: &View<'_>, shown: &[&str]) -> &mut Self {
        self.attrs_unless(op, |name| shown.contains(&name.as_str()))
    }

    /// Likewise, after the word `attributes`.
    pub fn keyword_attrs(&mut self, op: &View<'_>, shown: &[&str]) -> &mut Self {
        self.text_if(op.has_attrs_besides(shown), " attributes").attrs(op, shown)
    }

    /// `(operand types) -> result types`
    pub fn signature(&mut self, op: &View<'_>) -> &mut Self {
        self.text("(").list(op.operands, |p, &operand| p.ty(op.module.ty(operand)));
        self.text(") -> ").result_types(&op.results)
    }

    /// ` {…} : (operand types) -> result types`, which ends many forms.
    pub fn attrs_and_signature(&mut self, op: &View<'_>, shown: &[&str]) -> Option<()> {
        self.attrs(op, shown).text(" : ").signature(op).done()
    }

    /// Ends a custom form that could express its op.
    pub fn done(&mut self) -> Option<()> {
        Some(())
    }
}

fn short_name(module: &Module, op: Op) -> &'static str {
    let name = module.name(op).as_str();
    let parent = module.parent(op).map_or(name!("builtin.module"), |parent| module.name(parent));
    let is_short = module.def(op).interfaces.get::<ShortInside>().is_some_and(|inside| parent == inside.0);
    name.split_once('.').filter(|_| is_short).map_or(name, |(_, short)| short)
}

fn predecessors(module: &Module, blocks: &[Block]) -> FxHashMap<Block, Vec<Block>> {
    let mut predecessors = FxHashMap::<Block, Vec<Block>>::default();
    for &block in blocks {
        for &successor in module.last_op(block).map_or(&[][..], |last| module.successors(last)) {
            predecessors.entry(successor).or_default().push(block);
        }
    }
    predecessors
}
