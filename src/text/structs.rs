//! The dialect attributes that the op table looks into, in both directions.

use smallvec::SmallVec;

use super::read::{Parser, Read};
use super::write::Printer;
use crate::ir::{Attr, BOUNDS, DYNAMIC, Dict, Elem, FloatKind, Name};

/// The one enum that is spelled `#kind<CASE>`.
pub const ACCURACY_MODE: &str = "stablehlo.result_accuracy_mode";
pub const CONV: &str = "stablehlo.conv";

/// What a member of a struct holds.
#[derive(Clone, Copy)]
pub enum Kind {
    Int,
    Ints,
    Float,
    Bool,
    Type,
    Attr,
}

struct Schema {
    name: &'static str,
    /// Whether members that are zero or empty are left out, in text and in memory.
    is_sparse: bool,
    members: &'static [(&'static str, Kind)],
}

const SCHEMAS: &[Schema] = &[
    Schema {
        name: "stablehlo.dot",
        is_sparse: true,
        members: &[
            ("lhs_batching_dimensions", Kind::Ints),
            ("rhs_batching_dimensions", Kind::Ints),
            ("lhs_contracting_dimensions", Kind::Ints),
            ("rhs_contracting_dimensions", Kind::Ints),
        ],
    },
    Schema {
        name: "chlo.ragged_dot",
        is_sparse: true,
        members: &[
            ("lhs_batching_dimensions", Kind::Ints),
            ("rhs_batching_dimensions", Kind::Ints),
            ("lhs_contracting_dimensions", Kind::Ints),
            ("rhs_contracting_dimensions", Kind::Ints),
            ("lhs_ragged_dimensions", Kind::Ints),
            ("rhs_group_dimensions", Kind::Ints),
        ],
    },
    Schema {
        name: "stablehlo.gather",
        is_sparse: true,
        members: &[
            ("offset_dims", Kind::Ints),
            ("collapsed_slice_dims", Kind::Ints),
            ("operand_batching_dims", Kind::Ints),
            ("start_indices_batching_dims", Kind::Ints),
            ("start_index_map", Kind::Ints),
            ("index_vector_dim", Kind::Int),
        ],
    },
    Schema {
        name: "stablehlo.scatter",
        is_sparse: true,
        members: &[
            ("update_window_dims", Kind::Ints),
            ("inserted_window_dims", Kind::Ints),
            ("input_batching_dims", Kind::Ints),
            ("scatter_indices_batching_dims", Kind::Ints),
            ("scatter_dims_to_operand_dims", Kind::Ints),
            ("index_vector_dim", Kind::Int),
        ],
    },
    Schema {
        name: CONV,
        is_sparse: true,
        members: &[
            ("input_batch_dimension", Kind::Int),
            ("input_feature_dimension", Kind::Int),
            ("input_spatial_dimensions", Kind::Ints),
            ("kernel_input_feature_dimension", Kind::Int),
            ("kernel_output_feature_dimension", Kind::Int),
            ("kernel_spatial_dimensions", Kind::Ints),
            ("output_batch_dimension", Kind::Int),
            ("output_feature_dimension", Kind::Int),
            ("output_spatial_dimensions", Kind::Ints),
        ],
    },
    Schema {
        name: "stablehlo.result_accuracy",
        is_sparse: true,
        members: &[("atol", Kind::Float), ("rtol", Kind::Float), ("ulps", Kind::Int), ("mode", Kind::Attr)],
    },
    Schema {
        name: "stablehlo.channel_handle",
        is_sparse: false,
        members: &[("handle", Kind::Int), ("type", Kind::Int)],
    },
    Schema {
        name: "stablehlo.dot_algorithm",
        is_sparse: false,
        members: &[
            ("lhs_precision_type", Kind::Type),
            ("rhs_precision_type", Kind::Type),
            ("accumulation_type", Kind::Type),
            ("lhs_component_count", Kind::Int),
            ("rhs_component_count", Kind::Int),
            ("num_primitive_operations", Kind::Int),
            ("allow_imprecise_accumulation", Kind::Bool),
        ],
    },
    Schema {
        name: "stablehlo.output_operand_alias",
        is_sparse: false,
        members: &[
            ("output_tuple_indices", Kind::Ints),
            ("operand_index", Kind::Int),
            ("operand_tuple_indices", Kind::Ints),
        ],
    },
];

fn schema(name: &str) -> Option<&'static Schema> {
    SCHEMAS.iter().find(|schema| schema.name == name)
}

/// The members of the struct `#name`, in MLIR's order.
pub fn members(name: &str) -> &'static [(&'static str, Kind)] {
    if name == BOUNDS { &[("bounds", Kind::Ints)] } else { schema(name).map_or(&[], |schema| schema.members) }
}

/// The struct `#name`, as reading its text would give it.
pub fn build<N: Into<Name>>(name: &str, members: impl IntoIterator<Item = (N, Attr)>) -> Attr {
    match schema(name) {
        Some(Schema { is_sparse: true, .. }) => sparse(name, members),
        _ => Attr::Struct(name.into(), members.into_iter().collect()),
    }
}

fn is_blank(member: &Attr) -> bool {
    matches!(member, Attr::Int(0, _) | Attr::Float(0, _)) || member.as_ints().is_some_and(<[i64]>::is_empty)
}

/// Reads the `<…>` of the attribute `#name`, if it is one of those here.
pub fn read(p: &mut Parser<'_>, name: &str) -> Read<Option<Attr>> {
    let bounds = |p: &mut Parser<'_>, open, close| {
        let sizes: Vec<i64> = p.list(open, close, |p| if p.eat("?") { Ok(DYNAMIC) } else { p.int() })?;
        Ok(Attr::Struct(BOUNDS.into(), [("bounds", Attr::ints(sizes))].into_iter().collect()))
    };
    let attr = match (name, schema(name)) {
        (BOUNDS, _) => bounds(p, "<", ">"),
        ("stablehlo.type_extensions", _) => {
            p.between("<", ">", |p| p.expect_key("bounds").and_then(|()| bounds(p, "[", "]")))
        }
        (ACCURACY_MODE, _) => {
            let case = p.between("<", ">", |p| p.word("a mode"))?;
            Ok(Attr::Enum { kind: name.into(), case: case.into() })
        }
        (CONV, Some(schema)) => p.between("<", ">", |p| if p.eat("raw") { schema.read(p) } else { read_layouts(p) }),
        (_, Some(schema)) => p.between("<", ">", |p| schema.read(p)),
        (_, None) => return Ok(None),
    };
    attr.map(Some)
}

/// Writes the `<…>` of the attribute `#name`.
pub fn write<'p, 'a>(p: &'p mut Printer<'a>, name: Name, members: &Dict) -> &'p mut Printer<'a> {
    p.text("<");
    match members.get("bounds").and_then(Attr::as_ints) {
        Some(bounds) if name == BOUNDS => p.list(bounds, |p, &bound| p.size(bound)),
        _ if name == CONV && write_layouts(p, members).is_some() => p,
        _ => {
            let order = |member: Name| schema(name.as_str())?.members.iter().position(|(known, _)| member == *known);
            let is_sparse = schema(name.as_str()).is_some_and(|schema| schema.is_sparse);
            let mut shown: SmallVec<[_; 8]> =
                members.iter().filter(|(_, item)| !(is_sparse && is_blank(item))).collect();
            shown.sort_by_key(|(member, _)| order(*member));
            p.text_if(name == CONV, "raw ")
                .list(shown, |p, (member, value)| p.text(member.as_str()).text(" = ").bare_attr(value))
        }
    };
    p.text(">")
}

impl Schema {
    /// `member = value, …`
    fn read(&self, p: &mut Parser<'_>) -> Read<Attr> {
        let start = p.position();
        let names: SmallVec<[&str; 9]> = self.members.iter().map(|(name, _)| *name).collect();
        let mut members = SmallVec::<[(Name, Attr); 6]>::new();
        while !p.at(">") {
            let (name, kind) = self.members[p.one_of(&names)?];
            p.expect("=")?;
            let value = match kind {
                Kind::Int => Attr::i64(p.int()?),
                Kind::Ints => p.ints()?,
                Kind::Float => Attr::Float(p.number(Elem::F64)? as u64, FloatKind::F64),
                Kind::Bool => Attr::Bool(p.boolean()?),
                Kind::Type => Attr::Type(p.ty()?),
                Kind::Attr => p.attr()?,
            };
            members.push((name.into(), value));
            if !p.eat(",") {
                break;
            }
        }
        let members = p.distinct_entries(&members, start)?;
        match names.iter().find(|name| !self.is_sparse && members.get(**name).is_none()) {
            Some(missing) => Err(p.error(start, format!("`#{}` needs `{missing}`", self.name))),
            None if self.is_sparse => Ok(sparse(self.name, members.entries().iter().cloned())),
            None => Ok(Attr::Struct(self.name.into(), members)),
        }
    }
}

/// A struct without its blank members.
pub fn sparse<N: Into<Name>>(name: &str, members: impl IntoIterator<Item = (N, Attr)>) -> Attr {
    Attr::Struct(name.into(), members.into_iter().filter(|(_, member)| !is_blank(member)).collect())
}

/// For each tensor of a convolution: what precedes its layout, and the letters of its two named axes.
const LAYOUTS: [(&str, [&str; 2]); 3] = [("", ["b", "f"]), ("x", ["i", "o"]), ("->", ["b", "f"])];

/// The members that each of [`LAYOUTS`] spells: its two named axes, then its spatial ones.
fn layout_members() -> impl Iterator<Item = [&'static str; 3]> {
    let members = schema(CONV).map_or(&[][..], |schema| schema.members);
    members.chunks_exact(3).map(|three| [three[0].0, three[1].0, three[2].0])
}

/// `[b, 0, 1, f]x[0, 1, i, o]->[b, 0, 1, f]`
pub fn read_layouts(p: &mut Parser<'_>) -> Read<Attr> {
    let mut members = Vec::new();
    for ((separator, letters), names) in LAYOUTS.into_iter().zip(layout_members()) {
        p.expect(separator)?;
        let start = p.position();
        // The two letters count as roles 0 and 1, and spatial axes follow.
        let roles: Vec<Option<i64>> = p.list("[", "]", |p| match p.peek() {
            b'?' => p.expect("?").map(|()| None),
            b'0'..=b'9' => Ok(Some(p.int()?.saturating_add(2))),
            _ => Ok(Some(p.one_of(&letters)? as i64)),
        })?;
        let mut axes: Vec<(i64, i64)> = (0..).zip(roles).filter_map(|(axis, role)| Some((role?, axis))).collect();
        axes.sort_unstable();
        if axes.len() < 2 || !axes.iter().map(|(role, _)| *role).eq(0..axes.len() as i64) {
            let [first, second] = letters;
            return Err(p.error(start, format!("a layout needs `{first}`, `{second}` and 0, 1, … once each")));
        }
        let spatial = Attr::ints(axes[2..].iter().map(|(_, axis)| *axis));
        members.extend(names.into_iter().zip([Attr::i64(axes[0].1), Attr::i64(axes[1].1), spatial]));
    }
    Ok(sparse(CONV, members))
}

/// Writes nothing unless each tensor's axes are a permutation.
pub fn write_layouts(p: &mut Printer<'_>, members: &Dict) -> Option<()> {
    let roles_by_axis = |[first, second, spatial]: [&str; 3]| {
        let axis = |name| members.get(name).map_or(Some(0), Attr::as_int);
        let spatial = members.get(spatial).map_or(Some(&[][..]), Attr::as_ints)?;
        let mut roles: Vec<(i64, usize)> =
            [axis(first)?, axis(second)?].iter().chain(spatial).copied().zip(0..).collect();
        roles.sort_unstable();
        roles.iter().map(|(axis, _)| *axis).eq(0..roles.len() as i64).then_some(roles)
    };
    let layouts: Vec<_> = layout_members().map(roles_by_axis).collect::<Option<_>>()?;
    for ((separator, letters), roles) in LAYOUTS.into_iter().zip(layouts) {
        p.text(separator).text("[").list(roles, |p, (_, role)| match letters.get(role) {
            Some(letter) => p.text(letter),
            None => p.int(role - 2),
        });
        p.text("]");
    }
    p.done()
}
