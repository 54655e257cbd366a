//! An op's attributes, from VHLO and to it. The registry gives their kinds and defaults.

use ir::ops::{self, Field, FieldKind, Invalid, Site};
use ir::{Attr, Dense, Dict, Module, Name, Op, Type, TypeKind, name};
use mlir::bytecode::layout::{self, SlotKind};
use mlir::bytecode::{Error, Result};

use super::{Change, DOT_EXTENSIONS, Revision, require};
use crate::bundled;
use crate::stablehlo::Version;
use crate::stablehlo::attributes::{DOT_ALGORITHM, RESULT_ACCURACY, struct_named};
use crate::stablehlo::elementwise::ACCURACY_MODE;

/// A list has an entry for each axis. It may be stored as a splat, so its type can claim any length.
const LONGEST_LIST: usize = 256;

/// These reducers may be of wider types than their inputs, since version 0.17.
const REDUCTIONS: &[&str] =
    &["all_reduce", "reduce", "reduce_scatter", "reduce_window", "scatter", "select_and_scatter"];

/// Where an attribute of a VHLO op is in the original op.
#[derive(Clone, Copy)]
pub struct Source {
    /// Its name in VHLO.
    pub name: Name,
    pub attribute: Name,
    /// The struct that `attribute` is, and which member of it.
    member: Option<(&'static str, &'static str)>,
    /// Nothing for a member of a struct that is one field, or for an op that is not in the table.
    field: Option<&'static Field>,
}

/// A VHLO op's attributes.
pub struct Stored {
    /// One for each slot.
    pub inherent: Vec<Attr>,
    pub discardable: Dict,
}

pub fn sources(op: Name) -> Vec<Source> {
    let fields = &bundled().def(op).fields;
    let mut sources = Vec::new();
    for slot in layout::slots(bundled(), op) {
        let whole = Source { name: slot.name, attribute: slot.name, member: None, field: None };
        let part = |name, of, member| Source { name: Name::new(name), member: Some((of, member)), ..whole };
        match (op.as_str(), slot.name.as_str()) {
            (_, "dlti" | "no_inline") | ("func.call", "arg_attrs" | "res_attrs") => {}
            (_, "algorithm") => {
                sources.extend(DOT_ALGORITHM.members.iter().map(|(name, _)| part(name, DOT_ALGORITHM.name, name)))
            }
            (_, "channel_handle") => {
                sources.push(part("channel_id", "stablehlo.channel_handle", "handle"));
                if slot.kind == SlotKind::Required {
                    sources.push(part("channel_type", "stablehlo.channel_handle", "type"));
                }
            }
            (_, "dimension_numbers" | "dot_dimension_numbers" | "scatter_dimension_numbers") => {
                sources.extend(fields.iter().filter_map(|field| {
                    let (of, member) = field.member?;
                    Some(Source { field: Some(field), ..part(member, of.def.name, member) })
                }));
            }
            _ => sources.push(Source { field: fields.iter().find(|field| field.name == slot.name), ..whole }),
        }
    }
    sources
}

/// What VHLO stores for an attribute that is left out, where that is no default of the op's entry.
fn stand_in(name: Name) -> Option<Attr> {
    let mode = || ACCURACY_MODE.attr("DEFAULT");
    Some(match name.as_str() {
        "has_dynamic_root" | "use_global_device_ids" => Attr::Bool(false),
        "channel_id" => Attr::i64(0),
        "backend_config" | "infeed_config" | "outfeed_config" | "sym_visibility" => Attr::string(""),
        "arg_attrs"
        | "called_computations"
        | "layout"
        | "operand_layouts"
        | "output_operand_aliases"
        | "res_attrs"
        | "result_layouts"
        | "result_tilings" => Attr::Array([].into()),
        "composite_attributes" => Attr::Dict(Dict::EMPTY),
        "known_expanding_dimensions" | "known_nonexpanding_dimensions" => Attr::ints([]),
        "source_target_pairs" => Attr::Dense(Dense::from_i64s(&[0], &[])),
        "compare_type" => {
            Attr::Enum { kind: name!("stablehlo.comparison_type"), case: name!("NOTYPE"), is_qualified: false }
        }
        "result_accuracy" => RESULT_ACCURACY.attr([("mode", mode())]),
        other if DOT_EXTENSIONS.contains(&other) || DOT_ALGORITHM.members.iter().any(|(member, _)| name == *member) => {
            Attr::Type(Type::new(&TypeKind::Opaque("none".into())))
        }
        _ => return None,
    })
}

impl Source {
    /// The attribute as the original op has it, or nothing if it has none.
    fn upgrade(&self, stored: &Attr) -> Result<Option<Attr>> {
        let symbol = |attr: &Attr| attr.as_str().map_or_else(|| attr.clone(), |name| Attr::Symbol(name.into()));
        Ok(Some(match (self.field.map(|field| field.kind), self.name.as_str(), stored) {
            (Some(FieldKind::Ints | FieldKind::Bools), _, Attr::Dense(list)) => {
                let too_long = || Error(format!("`{}` is not a list of at most {LONGEST_LIST} integers", self.name));
                Attr::DenseArray(list.elem(), list.to_i64s(LONGEST_LIST).ok_or_else(too_long)?.into())
            }
            (Some(FieldKind::Int(elem)), _, Attr::Int(value, _)) if elem.wrap(*value) == *value => {
                Attr::Int(*value, elem)
            }
            (Some(FieldKind::Symbol), ..) => symbol(stored),
            (_, "called_computations", Attr::Array(names)) => Attr::Array(names.iter().map(symbol).collect()),
            (_, "has_dynamic_root" | "use_global_device_ids", Attr::Bool(set)) => return Ok(set.then_some(Attr::Unit)),
            (_, "result_tilings", Attr::Array(tilings)) if tilings.is_empty() => return Ok(None),
            (_, "backend_config", Attr::Dict(config)) if config.is_empty() => return Ok(None),
            (_, name, _) if DOT_EXTENSIONS.contains(&name) => {
                ops::ensure!(
                    stand_in(self.name).as_ref() == Some(stored),
                    "it has a dot with `{name}`, which is not supported"
                );
                return Ok(None);
            }
            _ => stored.clone(),
        }))
    }

    /// The attribute's value in an op with these inherent attributes, if it is written there.
    fn written(&self, inherent: &Dict) -> Option<Attr> {
        match (inherent.get(self.attribute)?, self.member) {
            (Attr::Struct(_, members), Some((_, member))) => members.get(member).cloned(),
            (Attr::Unit, _) => Some(Attr::Bool(true)),
            (attr, _) => Some(attr.clone()),
        }
    }

    fn default(&self, site: Option<&Site<'_>>) -> Option<Attr> {
        stand_in(self.name).or_else(|| self.field?.default_value(site?))
    }
}

impl Revision {
    /// The attributes of the original op, defaults and all, from those of this one.
    pub fn upgrade(&self, stored: &Dict) -> Result<Dict> {
        let is_inherent = |name: Name| self.slots.iter().any(|slot| slot.name == name);
        if let Some(slot) = self.slots.iter().find(|slot| stored.get(slot.name).is_none()) {
            return Err(Error(format!("a `{}` in it lacks `{}`", self.name, slot.name)));
        }
        let mut attributes: Vec<_> = stored.filter(|name, _| !is_inherent(name)).entries().to_vec();
        for sources in self.sources.chunk_by(|a, b| a.attribute == b.attribute) {
            let mut values = Vec::new();
            for source in sources.iter().filter(|source| is_inherent(source.name)) {
                let value = stored.get(source.name).map_or(Ok(None), |stored| source.upgrade(stored))?;
                values.extend(value.map(|value| (source.member.map_or("", |(_, member)| member), value)));
            }
            let Source { attribute, member, .. } = sources[0];
            let value = match (member, &values[..]) {
                (None, _) => values.pop().map(|(_, value)| value),
                (_, [] | [("handle", Attr::Int(0, _))]) => None,
                (Some((of, _)), [id @ ("handle", _)]) => {
                    struct_named(of).map(|def| def.attr([id.clone(), ("type", Attr::i64(0))]))
                }
                (_, [(_, first), ..])
                    if attribute == "algorithm" && stand_in(sources[0].name).as_ref() == Some(first) =>
                {
                    None
                }
                (Some((of, _)), _) => struct_named(of).map(|def| def.attr(values)),
            };
            attributes.extend(value.map(|value| (attribute, value)));
        }
        Ok(attributes.into_iter().collect())
    }

    /// The attributes of this op in place of `op`.
    pub fn downgrade(&self, module: &Module, op: Op, version: Version) -> Result<Stored, Invalid> {
        self.check_features(module, op, version)?;
        let def = Some(module.registry.def(self.op)).filter(|def| def.is_native());
        let site = def.map(|_| Site::of(module, op));
        let inherent = def.map_or_else(|| module.fields(op).clone(), |def| def.pack(module.fields(op)));
        let all = module.attrs(op).merged(&inherent);

        let mut stored = vec![None; self.slots.len()];
        for source in &self.sources {
            let (written, default) = (source.written(&all), source.default(site.as_ref()));
            match (self.slots.iter().position(|slot| slot.name == source.name), self.next) {
                (Some(slot), _) => {
                    let missing = || Invalid(format!("needs the field `{}`", source.attribute));
                    stored[slot] = Some(written.or(default).ok_or_else(missing)?);
                }
                (None, Some((since, _))) if written.is_some() && written != default => {
                    require(
                        version,
                        since,
                        format_args!("`{}`", source.field.map_or(source.attribute, |field| field.name)),
                    )?;
                }
                (None, _) => {}
            }
        }
        let is_typed_call = all.get("api_version").and_then(Attr::as_int) == Some(4);
        let inherent = self.slots.iter().zip(stored).map(|(slot, value)| match value {
            Some(Attr::Str(config)) if is_typed_call && slot.name == "backend_config" && config.is_empty() => {
                Attr::Dict(Dict::EMPTY)
            }
            Some(value) => value,
            // The `padding` that `dynamic_conv` once had beside its operand of that name.
            None => {
                let rank = module.operand_types(op).first().and_then(|ty| ty.rank()).unwrap_or(0);
                Attr::Dense(Dense::from_i64s(&[rank.saturating_sub(2) as i64, 2], &[0]))
            }
        });
        let discardable = all.filter(|name, _| self.sources.iter().all(|source| source.attribute != name));
        Ok(Stored { inherent: inherent.collect(), discardable })
    }

    /// Refuses what `version` lacks though it has the op and its attributes.
    fn check_features(&self, module: &Module, op: Op, version: Version) -> Result<(), Invalid> {
        match self.next {
            Some((since, Change::SeveralOperands)) if module.operands(op).len() != 1 => {
                require(version, since, "several operands")?;
            }
            Some((since, Change::Regions)) if module.regions(op).len() > 0 => require(version, since, "regions")?,
            _ => {}
        }
        if self.op == "stablehlo.custom_call" && module.attr(op, "api_version").and_then(Attr::as_int) == Some(4) {
            require(version, Version::new(1, 3), "`api_version = 4`")?;
        }
        if self.op == "stablehlo.collective_broadcast" && module.operands(op).len() != 1 {
            require(version, Version::new(1, 20), "several operands")?;
        }
        let promotes = || {
            let mut pairs = module.operands(op).iter().zip(module.results(op));
            pairs.any(|(&input, result)| module.ty(input).element() != module.ty(result).element())
        };
        if self.op.as_str().strip_prefix("stablehlo.").is_some_and(|op| REDUCTIONS.contains(&op)) && promotes() {
            require(version, Version::new(0, 17), "a result of another type than its input")?;
        }
        Ok(())
    }
}

/// Finishes reading an artifact: leaves defaults out of the ops that were VHLO, as StableHLO does, and takes away
/// the casts between VHLO's types and those of other dialects' ops.
pub fn tidy(module: &mut Module, converted: &[Op]) {
    for &op in converted {
        let fields = without_defaults(module, op);
        if fields.entries().len() < module.fields(op).entries().len() {
            module.set_attributes(op, fields, module.attrs(op).clone());
        }
    }
    let is_cast = |&op: &Op| module.name(op) == name!("builtin.unrealized_conversion_cast");
    for cast in module.walk(module.root()).filter(is_cast).collect::<Vec<_>>() {
        let plain = module.operand_types(cast) == module.result_types(cast) && module.regions(cast).len() == 0;
        if let (true, &[input]) = (plain, module.operands(cast))
            && input != module.result(cast, 0)
        {
            module.replace_all_uses(module.result(cast, 0), input);
            module.erase(cast);
        }
    }
}

fn without_defaults(module: &Module, op: Op) -> Dict {
    let (fields, def) = (module.fields(op), Some(module.def(op)).filter(|def| def.is_native()));
    let is_empty = |name: &str| fields.get(name).and_then(Attr::as_array).is_none_or(<[Attr]>::is_empty);
    let is_default = |name: Name, attr: &Attr| match (name.as_str(), attr) {
        // They come together or not at all.
        ("operand_layouts" | "result_layouts", _) => is_empty("operand_layouts") && is_empty("result_layouts"),
        ("precision_config", Attr::Array(precisions)) => {
            precisions.iter().all(|precision| matches!(precision, Attr::Enum { case, .. } if *case == "DEFAULT"))
        }
        ("source_target_pairs", Attr::Dense(pairs)) => pairs.bytes().is_empty(),
        _ => match (stand_in(name), def) {
            (Some(stand_in), _) => stand_in == *attr,
            (_, Some(def)) => def.field(name).is_some_and(|field| field.is_default(&Site::of(module, op))),
            _ => false,
        },
    };
    let slots = layout::slots(&module.registry, module.name(op));
    let is_optional = |name: Name| slots.iter().any(|slot| slot.name == name && slot.kind == SlotKind::Optional);
    fields.filter(|name, attr| !(is_optional(name) && is_default(name, attr)))
}
