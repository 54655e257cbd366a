//! Ops: their results, the generic form, and the pieces that custom forms share.

use std::ops::Range;

use ir::ops::{Invalid, OpDef, Site};
use ir::{Attr, Block, Dict, Elem, Location, Name, NewOp, Op, Point, Region, Sign, Type, Types, Value};
use smallvec::SmallVec;

use super::values::{Operand, ValueName};
use super::{Parser, Read};
use crate::text::DeclaredResults;
use crate::text::syntax::{CachedIn, CustomForm, ShortInside, import_fields, is_generic_op_name, is_op_name};

const HOW_TO_GET_GENERIC: &str = "any op can be read in generic form: pass `--via mlir-opt` or your dialect's own tool, print the module with \
    `--mlir-print-op-generic`, or in Python with `module.operation.get_asm(print_generic_op_form=True)`";

/// An op that is being read.
pub struct OpState {
    pub name: Name,
    /// Where its name is.
    pub start: usize,
    /// Each with its type, if that is written.
    pub operands: SmallVec<[(Operand, Option<Type>); 4]>,
    pub results: Types,
    /// Whether inference is to supply the result types.
    pub infers_results: bool,
    /// Whether a template reads it, whose `{…}` also holds fields.
    pub(crate) is_formatted: bool,
    /// Attributes that the syntax spells, under the names that MLIR gives them.
    inherent: SmallVec<[(Name, Attr); 4]>,
    /// What is in its `{…}`.
    pub attrs: Dict,
    pub regions: Vec<Region>,
    pub successors: Vec<Block>,
    /// Set by a form that needs the location before it ends.
    pub location: Option<Location>,
}

impl OpState {
    fn new(name: Name, start: usize) -> OpState {
        OpState {
            name,
            start,
            operands: SmallVec::new(),
            results: Types::new(),
            infers_results: false,
            is_formatted: false,
            inherent: SmallVec::new(),
            attrs: Dict::EMPTY,
            regions: Vec::new(),
            successors: Vec::new(),
            location: None,
        }
    }

    pub fn set(&mut self, name: impl Into<Name>, value: Attr) {
        self.inherent.push((name.into(), value));
    }

    /// Gives every operand the type `ty`.
    pub fn type_all_operands(&mut self, ty: Type) {
        self.operands.iter_mut().for_each(|(_, written)| *written = Some(ty));
    }

    /// Gives types to as many operands as there are types.
    pub fn type_first_operands(&mut self, types: &[Type]) {
        self.operands.iter_mut().zip(types).for_each(|((_, written), ty)| *written = Some(*ty));
    }

    /// The fields and the discardable attributes.
    fn take_attributes(&mut self, def: &OpDef) -> (Dict, Dict) {
        let inherent = if self.inherent.is_empty() { Dict::EMPTY } else { self.inherent.drain(..).collect() };
        let attrs = std::mem::take(&mut self.attrs);
        if !def.is_native() && !self.is_formatted {
            return (inherent, attrs);
        }
        if attrs.is_empty() && inherent.iter().all(|(name, _)| def.is_inherent(name)) {
            return (inherent, attrs);
        }
        let all = attrs.merged(&inherent);
        def.unpack(&def.interfaces.get().map_or(all.clone(), |&CachedIn(cache)| all.without(cache)))
    }
}

impl Parser<'_> {
    /// Reads an op onto the end of `block`.
    pub fn op(&mut self, block: Block) -> Read<Op> {
        let start = self.position;
        let mut names = SmallVec::<[(ValueName, u32); 2]>::new();
        if self.peek() == b'%' {
            self.separated(|p| p.result_group().map(|group| names.push(group)))?;
            if self.peek() != b'=' {
                return Err(self.expected("`=`"));
            }
            self.advance(1);
        }
        let op = self.op_after_results(start, !names.is_empty())?;
        self.module.insert(Point::End(block), op);
        let (named, results) =
            (names.iter().map(|(_, count)| *count as usize).sum::<usize>(), self.module.results(op).len());
        if results != named && !names.is_empty() {
            let message = format!("`{}` has {results} results, but {named} are named", self.module.name(op));
            return Err(Box::new(self.report(self.token_at(start), message)));
        }
        let mut index = 0;
        for &(name, count) in &names {
            self.define(name, self.module.result(op, index), count)?;
            index += count as usize;
        }
        Ok(op)
    }

    #[inline]
    fn op_after_results(&mut self, start: usize, has_results: bool) -> Read<Op> {
        let resume = (self.position, self.previous_end);
        let line_end = if has_results { self.scan_line() } else { None };
        if line_end.is_some()
            && let Some(op) = self.repeat(start)?
        {
            return Ok(op);
        }
        (self.position, self.previous_end) = resume;
        self.new_op(start, line_end)
    }

    #[inline(never)]
    fn new_op(&mut self, start: usize, line_end: Option<usize>) -> Read<Op> {
        let (is_generic, name_start, aliases) = (self.peek() == b'"', self.position, self.aliases.used);
        let mut state = OpState::new(if is_generic { self.name("an op")? } else { self.custom_op_name()? }, name_start);
        if is_generic { self.generic_form(&mut state) } else { self.custom_form(&mut state) }?;
        let is_whole_line = line_end == Some(self.previous_end) && self.position > self.previous_end;
        // Each use of an alias is charged for, so a line with one is read every time.
        let can_repeat = is_whole_line && self.aliases.used == aliases && aliases < usize::MAX;
        let op = self.create(&mut state, start)?;
        if can_repeat {
            self.remember_line(&state, op);
        }
        Ok(op)
    }

    /// `%name` or `%name:2`
    #[inline(always)]
    fn result_group(&mut self) -> Read<(ValueName, u32)> {
        let (start, name) = (self.position, self.value_name()?);
        match if self.eat(":") { self.number(Elem::Int(Sign::Unsigned, 32))? } else { 1 } {
            0 => Err(self.error(start, "a name must stand for at least one result")),
            count => Ok((name, count as u32)),
        }
    }

    pub fn custom_op_name(&mut self) -> Read<Name> {
        let word = self.word("an op")?;
        if word.contains('.') {
            return Ok(Name::new(word));
        }
        let short_names = self.short_names.get_or_insert_with(|| {
            let shortened = self.registry.entries().filter(|def| def.interfaces.get::<ShortInside>().is_some());
            shortened.filter_map(|def| Some((def.name.as_str().split_once('.')?.1, def.name))).collect()
        });
        Ok(short_names.iter().find(|(short, _)| *short == word).map_or_else(|| Name::new(word), |&(_, name)| name))
    }

    fn known_ops(&self) -> impl Iterator<Item = &'static str> {
        self.registry.entries().map(|def| def.name.as_str())
    }

    fn custom_form(&mut self, state: &mut OpState) -> Read<()> {
        let (name, def) = (state.name, self.registry.def(state.name));
        let Some(form) = def.interfaces.get::<CustomForm>() else {
            self.check_known(name, state.start)?;
            let message = match def.is_native() {
                true => format!("`{name}` has no custom form"),
                false => format!("the custom form of `{name}` can't be read"),
            };
            let report = self.report(self.token_at(state.start), message).note(HOW_TO_GET_GENERIC);
            let others =
                self.known_ops().filter(|other| name != *other && other.split('.').next() == Some(name.dialect()));
            return Err(Box::new(report.suggest(name.as_str(), others)));
        };
        form.read(def, self, state).map_err(|error| match self.inner_op_failed {
            true => error,
            false => Box::new(error.note(format!("this is in the custom form of `{name}`; {HOW_TO_GET_GENERIC}"))),
        })
    }

    /// Refuses a name, written at `start`, that can't be that of an op.
    pub fn check_known(&self, name: Name, start: usize) -> Read<()> {
        if is_op_name(self.registry, name) {
            return Ok(());
        }
        let report = self.error(start, format!("there is no op `{}`", name.as_str().escape_debug()));
        // A dialect that is spelled right must not make every one of its ops seem near.
        let (dialect, written) = name.as_str().split_at(name.as_str().find('.').map_or(0, |dot| dot + 1));
        let nearest = self
            .known_ops()
            .filter_map(|known| Some((known, known.strip_prefix(dialect)?.rsplit('.').next()?)))
            .map(|(known, short)| (strsim::damerau_levenshtein(written, short), known))
            .filter(|(distance, _)| *distance <= written.len().div_ceil(3))
            .min();
        Err(match nearest {
            Some((_, known)) => Box::new(report.help(format!("did you mean `{known}`?"))),
            None if !dialect.is_empty() && is_generic_op_name(self.registry, name) => {
                Box::new(report.note(HOW_TO_GET_GENERIC))
            }
            None => report,
        })
    }

    /// `(operands)[successors] <{properties}> (regions) {attributes} : type`
    fn generic_form(&mut self, state: &mut OpState) -> Read<()> {
        if !is_generic_op_name(self.registry, state.name) {
            self.check_known(state.name, state.start)?;
        }
        self.parenthesized_operands(state)?;
        if self.at("[") {
            state.successors = self.list("[", "]", Parser::label)?;
        }
        self.properties(state)?;
        if self.at("(") {
            state.regions = self.list("(", ")", |p| p.region(&[]))?;
        }
        self.attrs_and_signature(state)
    }

    /// `<{…}>`, if that is next.
    pub fn properties(&mut self, state: &mut OpState) -> Read<()> {
        let start = self.position;
        if self.at("<") {
            let Attr::Dict(properties) = self.between("<", ">", Parser::attr)? else {
                return Err(self.error(start, "properties must be a dictionary"));
            };
            state.inherent.extend(properties.entries().iter().cloned());
        }
        Ok(())
    }

    /// `<name = value, flag>` or `<{…}>`, if that is next. Newer custom forms keep properties out of their `{…}` so.
    pub fn custom_properties(&mut self, state: &mut OpState) -> Read<()> {
        if self.at("<") && !self.at("<{") {
            state.inherent.extend(self.entries("<", ">")?.entries().iter().cloned());
            return Ok(());
        }
        self.properties(state)
    }

    fn create(&mut self, state: &mut OpState, start: usize) -> Read<Op> {
        let location = state.location.take().map_or_else(|| self.trailing_location(), Ok)?;
        let mut operands = SmallVec::<[Value; 8]>::new();
        for &(operand, written) in &state.operands {
            operands.push(self.resolve(operand, written)?);
        }
        let def = self.registry.def(state.name);
        let (fields, attrs) = state.take_attributes(def);
        let fields = import_fields(self.registry, state.name, fields);
        let refuse = |p: &Self, fault: Invalid| p.error(state.start, format!("`{}` {fault}", def.name));
        let implied = def.regions.first().and_then(|region| region.implied).filter(|_| state.regions.is_empty());
        if state.infers_results || implied.is_some() {
            let types = self.module.types(&operands);
            let site =
                Site { def, operands: types, fields: &fields, regions: Vec::new(), declared: None, callee: None };
            if let Some(imply) = implied {
                let region = site.check_operands_and_fields().and_then(|()| imply(&mut self.module, &site));
                state.regions.push(region.map_err(|fault| refuse(self, fault))?);
            } else if let Some(DeclaredResults(declared)) = def.interfaces.get() {
                let draft = self
                    .module
                    .create_op(NewOp { fields: fields.clone(), ..NewOp::new(def.name, &operands, &state.results) });
                let results = declared(&self.module, draft);
                self.module.erase(draft);
                state.results = results.ok_or_else(|| {
                    refuse(self, Invalid("has operands or fields from which no result types follow".into()))
                })?;
            } else {
                state.results = site.infer().map_err(|fault| refuse(self, fault))?;
            }
        }
        let op = self.module.create_op(NewOp {
            name: state.name,
            operands: &operands,
            results: &state.results,
            fields,
            attrs,
            regions: state.regions.len(),
            successors: &state.successors,
            location,
            offset: u32::try_from(start).ok(),
        });
        for (&read, own) in state.regions.iter().zip(self.module.regions(op)) {
            self.module.move_blocks(read, own);
        }
        Ok(op)
    }

    pub fn push_operand(&mut self, state: &mut OpState) -> Read<()> {
        self.operand().map(|operand| state.operands.push((operand, None)))
    }

    /// `%a, %b`, or nothing. A comma that no value follows is left. Returns how many there were.
    pub fn operands(&mut self, state: &mut OpState) -> Read<usize> {
        let (earlier, mut resume) = (state.operands.len(), self.position);
        while self.peek() == b'%' {
            self.push_operand(state)?;
            resume = self.position;
            if !self.eat(",") {
                break;
            }
        }
        self.rewind(resume);
        Ok(state.operands.len() - earlier)
    }

    /// `(%a, %b)`. Returns how many there were.
    pub fn parenthesized_operands(&mut self, state: &mut OpState) -> Read<usize> {
        let earlier = state.operands.len();
        self.delimited("(", ")", |p| p.push_operand(state))?;
        Ok(state.operands.len() - earlier)
    }

    /// `%a, %b : type, type`, or nothing. Returns how many there were.
    pub fn typed_operands(&mut self, state: &mut OpState) -> Read<usize> {
        let count = self.operands(state)?;
        if count > 0 {
            self.expect(":")?;
            self.last_operand_types(state, count)?;
        }
        Ok(count)
    }

    /// The list of types of the last `count` operands.
    pub fn last_operand_types(&mut self, state: &mut OpState, count: usize) -> Read<Types> {
        let types = if count == 0 { Types::new() } else { self.types()? };
        let first = state.operands.len() - count;
        self.assign_types(state, first, &types)?;
        Ok(types)
    }

    /// Gives types to the operands from `first` on.
    pub fn assign_types(&self, state: &mut OpState, first: usize, types: &[Type]) -> Read<()> {
        self.assign_types_to(state, first..state.operands.len(), types)
    }

    pub fn assign_types_to(&self, state: &mut OpState, run: Range<usize>, types: &[Type]) -> Read<()> {
        let operands = &mut state.operands[run];
        if operands.len() != types.len() {
            let (name, operands, types) = (state.name, operands.len(), types.len());
            let message = format!("`{name}` is given {operands} operands, but {types} types for them");
            return Err(Box::new(self.report(self.token_at(state.start), message)));
        }
        operands.iter_mut().zip(types).for_each(|((_, written), ty)| *written = Some(*ty));
        Ok(())
    }

    /// `(operand types) -> result types`
    pub fn signature(&mut self, state: &mut OpState) -> Read<()> {
        let (inputs, results) = self.function_type()?;
        state.results = results;
        self.assign_types(state, 0, &inputs)
    }

    /// `{…}`, if that is next.
    #[inline]
    pub fn attrs(&mut self, state: &mut OpState) -> Read<()> {
        if self.peek() == b'{' {
            state.attrs = state.attrs.merged(&self.optional_dict()?);
        }
        Ok(())
    }

    /// `attributes {…}`, if that is next.
    pub fn keyword_attrs(&mut self, state: &mut OpState) -> Read<()> {
        if self.eat("attributes") {
            state.attrs = self.dict()?;
        }
        Ok(())
    }

    /// `{…} : (operand types) -> result types`, which ends many forms.
    pub fn attrs_and_signature(&mut self, state: &mut OpState) -> Read<()> {
        self.attrs(state)?;
        self.expect(":")?;
        self.signature(state)
    }

    /// `{…} : type`, which ends many others.
    pub fn attrs_and_type(&mut self, state: &mut OpState) -> Read<Type> {
        self.attrs(state)?;
        self.colon_type()
    }
}
