//! Building ops. Types come from inference, so an op that is built is well typed.

use ir::ops::{Invalid, OpDef, Purpose, RegionType, SEGMENTS, Site, Traits};
use ir::{Attr, Block, Dict, Elem, Name, NewOp, Op, Region, Type, Types, Value, name};
use smallvec::SmallVec;

use super::fields::Fields;
use crate::lang::tree::{Build, Item};
use crate::rewrite::coerce::Values;
use crate::rewrite::fault::ill_typed;
use crate::rewrite::numbers::splat_attr;
use crate::rewrite::state::STEPS_OF_AN_OP;
use crate::rewrite::{Coerce, Eval, Evaluator, Frames, Stop, Val};

/// An op that is ready to be created.
pub struct Parts {
    pub fields: Dict,
    pub regions: Vec<Region>,
    pub results: Types,
}

/// Leaves out the fields that live in the result types.
fn stored_fields(def: &OpDef, fields: &Dict) -> Dict {
    fields.filter(|name, _| def.field(name).is_some_and(|field| !field.kind.is_in_results()))
}

/// The lengths of the runs of a segmented op: those among `fields`, which it takes out, or else those of its arguments.
/// Another op may hold the lengths in a field of its own.
fn segments(def: &OpDef, fields: &mut Fields, lengths: &[i64]) -> Option<Attr> {
    let own = || Attr::DenseArray(Elem::I32, lengths.into());
    if !def.has(Traits::SEGMENTED) {
        fields.extend(def.field(name!("operandSegmentSizes")).map(|field| (field.name, Val::Attr(own()))));
        return None;
    }
    let given = fields.iter().position(|(name, _)| *name == SEGMENTS);
    given.and_then(|position| fields.remove(position).1.to_attr()).or_else(|| Some(own()))
}

impl<'a> Evaluator<'a> {
    pub(super) fn eval_build(&mut self, build: &Build) -> Eval {
        let op = self.eval(&build.op).and_then(|op| self.name(&op))?;
        let mut arguments = SmallVec::<[Val; 3]>::new();
        self.each_item(&build.operands, |argument| arguments.push(argument))?;
        let (mut fields, mut attrs, mut results) = (Fields::new(), Dict::EMPTY, None);
        for (name, value) in &build.fields {
            fields.push((*name, self.eval(value)?));
        }
        for rest in &build.rest {
            let rest = match self.eval(rest)? {
                Val::Rest(rest) => rest,
                Val::Attr(Attr::Dict(dict)) => {
                    let is_field = |name| self.library.field(self.library.def(op), name).is_some();
                    let unset = dict.iter().filter(|&(name, _)| is_field(name) && fields.iter().all(|it| it.0 != name));
                    fields.extend(unset.map(|(name, attr)| (name, Val::from_attr(attr))).collect::<Vec<_>>());
                    attrs = attrs.merged(&dict.filter(|name, _| !is_field(name)));
                    continue;
                }
                other => return Err(Stop::expected("the rest of an op's fields", &other)),
            };
            let (mut carried, carried_attrs) = self.rest_contents(&rest);
            let is_same_op = op == self.module().name(rest.op);
            if is_same_op {
                carried.extend(self.spelled_fields(&rest));
                // A flat list of operands keeps the runs that it had.
                let is_flat = build.operands.iter().any(|operand| matches!(operand, Item::Spread(_)));
                let segments = self.module().segments(rest.op).filter(|_| is_flat);
                fields.extend(segments.map(|segments| (SEGMENTS.into(), Val::Attr(segments.clone()))));
            }
            let library = self.library;
            let (from, to) = (self.library.def(self.module().name(rest.op)), self.library.def(op));
            // Result types are no attribute, so an op that infers its own loses nothing without them.
            let applies = |name| {
                library.field(to, name).is_some()
                    || library.field(from, name).is_none_or(|field| !field.is_in_results())
            };
            for (name, value) in carried.into_iter().filter(|(name, _)| applies(*name)) {
                if fields.iter().all(|(given, _)| *given != name) {
                    fields.push((name, value));
                }
            }
            attrs = attrs.merged(&carried_attrs);
            // A declared op may state more or less of its results than can be inferred, and so does a copy of it.
            let is_copy = is_same_op
                && to.is_declared()
                && build.fields.is_empty()
                && self
                    .values(&Val::List(arguments.as_slice().into()))
                    .is_ok_and(|new| new[..] == *self.module().operands(rest.op));
            results = (is_copy || !to.is_known()).then(|| self.module().result_types(rest.op));
        }
        for (name, value) in &build.attrs {
            attrs = match self.eval(value)? {
                Val::None => attrs.without(*name),
                value => attrs.with(*name, self.attr(&value)?),
            };
        }
        if let Some(written) = &build.results {
            results = Some(self.eval(written).and_then(|types| self.types(&types))?);
        }
        self.build(op, &arguments, fields, attrs, results)
    }

    /// Builds an op at the insertion point. `results` overrides what would be inferred. Gives the
    /// one result of an op that always has one, the op itself if it has none, and otherwise a list.
    pub fn build(
        &mut self,
        name: Name,
        arguments: &[Val],
        mut fields: Fields,
        attrs: Dict,
        results: Option<Types>,
    ) -> Eval {
        self.point()?;
        let def = self.library.def(name);
        let (operands, successors, lengths) = self.operands(def, arguments)?;
        self.spend(STEPS_OF_AN_OP + operands.len())?;
        let is_plain =
            def.is_native() && def.regions.is_empty() && def.callees.is_empty() && !def.has(Traits::SEGMENTED);
        let segments = segments(def, &mut fields, &lengths);
        if is_plain && results.is_none() {
            let (fields, results) = self
                .remembered_build((name, &fields, &operands), |evaluator| evaluator.infer(def, &operands, &fields))?;
            let new = NewOp { fields, attrs, successors: &successors, ..NewOp::new(name, &operands, &results) };
            let op = self.transaction()?.create(new);
            return Ok(self.results_of(def, op));
        }
        self.check_arguments(def, &operands, &fields)?;
        let parts = match self.library.declaration(def) {
            Some(declaration) => self.declared_parts(declaration, (&operands, segments.as_ref()), &fields, results)?,
            None if def.is_native() => self.native_parts(def, (&operands, segments.as_ref()), &fields, results)?,
            None => self.unknown_parts(name, &fields, results)?,
        };
        let new = NewOp {
            fields: segments.map_or(parts.fields.clone(), |segments| parts.fields.with(SEGMENTS, segments)),
            attrs,
            regions: parts.regions.len(),
            successors: &successors,
            ..NewOp::new(name, &operands, &parts.results)
        };
        let op = self.transaction()?.create(new);
        for (&from, to) in parts.regions.iter().zip(self.module().regions(op)) {
            self.transaction()?.module.move_blocks(from, to);
        }
        Ok(self.results_of(def, op))
    }

    #[inline]
    fn results_of(&self, def: &OpDef, op: Op) -> Val {
        match self.module().results(op).len() {
            0 => Val::Op(op),
            1 if def.results == Some(1) => self.module().result(op, 0).into(),
            _ => Val::list(self.module().results(op)),
        }
    }

    fn check_arguments(&self, def: &'a OpDef, operands: &[Value], fields: &Fields) -> Eval<()> {
        let overflows = |ty: Type| ty.static_shape().is_some() && ty.element_count().is_none();
        if operands.iter().any(|&operand| overflows(self.module().ty(operand))) {
            return Err(Stop::Undefined("a tensor has more elements than 64 bits can count"));
        }
        match fields.iter().find(|(field, _)| def.is_known() && self.library.field(def, *field).is_none()) {
            Some((stray, _)) => {
                Err(Stop::mistake(format!("would lose `{stray}`, which is not a field of `{}`", def.name)))
            }
            None => Ok(()),
        }
    }

    /// The fields to store and the result types of a native op without regions or a callee.
    #[inline(never)]
    fn infer(&self, def: &'a OpDef, operands: &[Value], given: &Fields) -> Eval<(Dict, Types)> {
        self.check_arguments(def, operands, given)?;
        let (fields, operands) = (self.native_fields(def, given, None)?, self.module().types(operands));
        let site = Site { def, operands, fields: &fields, regions: Vec::new(), declared: None, callee: None };
        let results = site.infer().map_err(|reason| ill_typed(def.name, &site.operands, reason))?;
        Ok((stored_fields(def, &fields), results))
    }

    /// Flattens arguments into operands, successors, and the number of operands that each argument gave.
    #[inline]
    fn operands(&mut self, def: &'a OpDef, arguments: &[Val]) -> Eval<(Values, Vec<Block>, SmallVec<[i64; 4]>)> {
        let mut operands = Values::new();
        while let Some(&Val::Value(value)) = arguments.get(operands.len()) {
            operands.push(value);
        }
        if operands.len() == arguments.len() {
            return Ok((operands, Vec::new(), SmallVec::from_elem(1, arguments.len())));
        }
        self.mixed_operands(def, arguments)
    }

    #[inline(never)]
    fn mixed_operands(&mut self, def: &'a OpDef, arguments: &[Val]) -> Eval<(Values, Vec<Block>, SmallVec<[i64; 4]>)> {
        let mut operands = Values::new();
        let (mut leaves, mut successors, mut segments) = (SmallVec::new(), Vec::new(), SmallVec::new());
        for argument in arguments {
            let before = leaves.len();
            if let Val::Successor(block, passed) = argument {
                successors.push(*block);
                leaves.extend(passed.iter().copied().map(Val::Value));
            } else {
                self.flatten(argument, &mut leaves);
            }
            segments.push((leaves.len() - before) as i64);
        }
        for (index, leaf) in leaves.iter().enumerate() {
            operands.push(if leaf.is_number() {
                self.literal_operand(def, &leaves, index)?
            } else {
                self.value(leaf)?
            });
        }
        Ok((operands, successors, segments))
    }

    /// A number among operands is a splat: like its neighbours in an elementwise op, and otherwise
    /// a scalar with the elements of the first operand.
    fn literal_operand(&mut self, def: &'a OpDef, leaves: &[Val], index: usize) -> Eval<Value> {
        let mut types = leaves
            .iter()
            .filter_map(|leaf| if let Val::Value(value) = leaf { Some(self.module().ty(*value)) } else { None });
        let elementwise = def.has(Traits::ELEMENTWISE) || matches!(def.purpose, Some(Purpose::Operator(_)));
        let like = if elementwise { types.next_back() } else { types.next() };
        let own = match leaves[index] {
            Val::Scalar(elem, _) => Some(elem),
            Val::Traced(traced) => traced.own_elem(),
            _ => None,
        };
        let ty = match (like, own) {
            // A choice between two numbers has only its condition to go by.
            (Some(like), Some(own)) if elementwise && like.elem() == Some(Elem::Bool) => like.with_element(own),
            (Some(like), _) if elementwise => like,
            (Some(like), _) => like.with_shape(&[]),
            (None, Some(own)) => Type::tensor(&[], own),
            (None, None) => {
                return Err(Stop::mistake(
                    "has a number whose type nothing gives; write `x.full(n)` or `constant(n, type)`",
                ));
            }
        };
        self.build_splat(ty, &leaves[index])
    }

    pub fn build_splat(&mut self, ty: Type, number: &Val) -> Eval<Value> {
        if !number.is_number() {
            return Err(Stop::expected("a number", number));
        }
        if let Val::Traced(_) = number {
            return self.traced_splat(ty, number);
        }
        let elem = self.elem(&ty.into())?;
        let scalar = self.element(number, elem)?;
        self.transaction()?.constant(ty, splat_attr(ty, elem, scalar))
    }

    fn native_fields(&self, def: &OpDef, given: &Fields, segments: Option<&Attr>) -> Eval<Dict> {
        let mut entries = Vec::with_capacity(given.len());
        for (name, value) in given {
            if let Some(field) = def.field(*name)
                && let Some(attr) = self.to_field(field.kind, value)?
            {
                entries.push((*name, attr));
            }
        }
        // Of entries with one name, the last wins.
        entries.extend(segments.map(|segments| (SEGMENTS.into(), segments.clone())));
        Ok(entries.into())
    }

    #[inline(never)]
    fn native_parts(
        &mut self,
        def: &'a OpDef,
        (operands, segments): (&[Value], Option<&Attr>),
        given: &Fields,
        results: Option<Types>,
    ) -> Eval<Parts> {
        let fields = self.native_fields(def, given, segments)?;
        let callee = def.callee_type(self.module(), self.state.scope, &fields);
        let mut site = Site {
            def,
            operands: self.module().types(operands),
            fields: &fields,
            regions: Vec::new(),
            declared: None,
            callee,
        };
        let invalid = |site: &Site<'_>, reason| ill_typed(def.name, &site.operands, reason);
        let mut regions = Vec::new();
        for region in &def.regions {
            site.check_operands_and_fields().map_err(|reason| invalid(&site, reason))?;
            if let Some(imply) = region.implied {
                let implied = imply(self.transaction()?.module, &site).map_err(|reason| invalid(&site, reason))?;
                site.regions.push(RegionType::of(self.module(), *regions.push_mut(implied)));
                continue;
            }
            let Some((_, source)) = given.iter().find(|(name, _)| *name == region.name) else {
                if region.variadic {
                    continue;
                }
                return Err(invalid(&site, Invalid(format!("needs the region `{}`", region.name))));
            };
            let sources = if region.variadic { self.list(source)? } else { [source.clone()].into() };
            for source in sources.iter() {
                let arguments = (region.arguments)(&site).map_err(|reason| invalid(&site, reason))?;
                let arguments = if region.may_promote { self.promoted(source, arguments) } else { arguments };
                regions.push(self.build_region(source, &arguments, region.terminator.map(Name::new))?);
                site.regions.push(RegionType::of(self.module(), regions[regions.len() - 1]));
            }
        }
        let results = match results {
            Some(results) => results,
            None => site.infer().map_err(|reason| invalid(&site, reason))?,
        };
        Ok(Parts { fields: stored_fields(def, &fields), regions, results })
    }

    #[inline(never)]
    fn unknown_parts(&mut self, op: Name, given: &Fields, results: Option<Types>) -> Eval<Parts> {
        let results = results
            .ok_or_else(|| Stop::mistake(format!("builds `{op}`, which is not declared, without result types")))?;
        let (mut fields, mut regions) = (Dict::EMPTY, Vec::new());
        for (name, value) in given {
            if *name == "regions" {
                for source in self.list(value)?.iter() {
                    regions.push(self.copy_region(self.region(source)?)?);
                }
            } else if let Some(attr) = self.to_field(ir::ops::FieldKind::Any, value)? {
                fields = fields.with(*name, attr);
            }
        }
        Ok(Parts { fields, regions, results })
    }

    /// Builds a call. An outlined function is also passed the values that it captured.
    pub(super) fn build_call(&mut self, callee: &Val, arguments: &[Val]) -> Eval {
        let mut arguments = arguments.to_vec();
        if let Val::Outlined(_, captured) = callee {
            arguments.extend(captured.iter().copied().map(Val::Value));
        }
        let fields = smallvec::smallvec![(name!("callee"), Val::Symbol(self.name(callee)?))];
        self.build(self.library.registry.op_for(Purpose::Call), &arguments, fields, Dict::EMPTY, None)
    }
}
