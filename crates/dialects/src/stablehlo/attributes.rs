//! StableHLO's types, and the attributes that its ops look into.

use ir::MemberKind::{self, Bool, Float, Int, Ints};
use ir::spell::{Spell, SpellAttr};
use ir::{Attr, BOUNDS, DYNAMIC, Dict, StructDef, Type, TypeKind};
use mlir::text::{DialectSyntax, Parser, Read};

use super::elementwise::ACCURACY_MODE;

pub static DOT: StructDef = StructDef::sparse(
    "stablehlo.dot",
    &[
        ("lhs_batching_dimensions", Ints),
        ("rhs_batching_dimensions", Ints),
        ("lhs_contracting_dimensions", Ints),
        ("rhs_contracting_dimensions", Ints),
    ],
);

pub static GATHER: StructDef = StructDef::sparse(
    "stablehlo.gather",
    &[
        ("offset_dims", Ints),
        ("collapsed_slice_dims", Ints),
        ("operand_batching_dims", Ints),
        ("start_indices_batching_dims", Ints),
        ("start_index_map", Ints),
        ("index_vector_dim", Int),
    ],
);

pub static SCATTER: StructDef = StructDef::sparse(
    "stablehlo.scatter",
    &[
        ("update_window_dims", Ints),
        ("inserted_window_dims", Ints),
        ("input_batching_dims", Ints),
        ("scatter_indices_batching_dims", Ints),
        ("scatter_dims_to_operand_dims", Ints),
        ("index_vector_dim", Int),
    ],
);

pub static CONV: StructDef = StructDef {
    spelling: Some(spell_conv),
    ..StructDef::sparse(
        "stablehlo.conv",
        &[
            ("input_batch_dimension", Int),
            ("input_feature_dimension", Int),
            ("input_spatial_dimensions", Ints),
            ("kernel_input_feature_dimension", Int),
            ("kernel_output_feature_dimension", Int),
            ("kernel_spatial_dimensions", Ints),
            ("output_batch_dimension", Int),
            ("output_feature_dimension", Int),
            ("output_spatial_dimensions", Ints),
        ],
    )
};

pub static RESULT_ACCURACY: StructDef = StructDef::sparse(
    "stablehlo.result_accuracy",
    &[("atol", Float), ("rtol", Float), ("ulps", Int), ("mode", MemberKind::Attr)],
);

pub static CHANNEL_HANDLE: StructDef = StructDef::dense("stablehlo.channel_handle", &[("handle", Int), ("type", Int)]);

pub static DOT_ALGORITHM: StructDef = StructDef::dense(
    "stablehlo.dot_algorithm",
    &[
        ("lhs_precision_type", MemberKind::Type),
        ("rhs_precision_type", MemberKind::Type),
        ("accumulation_type", MemberKind::Type),
        ("lhs_component_count", Int),
        ("rhs_component_count", Int),
        ("num_primitive_operations", Int),
        ("allow_imprecise_accumulation", Bool),
    ],
);

pub static OUTPUT_OPERAND_ALIAS: StructDef = StructDef::dense(
    "stablehlo.output_operand_alias",
    &[("output_tuple_indices", Ints), ("operand_index", Int), ("operand_tuple_indices", Ints)],
);

pub static STRUCTS: [&StructDef; 9] =
    [&DOT, &GATHER, &SCATTER, &CONV, &RESULT_ACCURACY, &CHANNEL_HANDLE, &DOT_ALGORITHM, &OUTPUT_OPERAND_ALIAS, &BOUNDS];

pub fn struct_named(name: &str) -> Option<&'static StructDef> {
    STRUCTS.into_iter().find(|def| def.name == name)
}

pub const SYNTAX: DialectSyntax = DialectSyntax { attr: read_attr, ty: read_type };

pub fn read_attr(p: &mut Parser<'_>, name: &str) -> Read<Option<Attr>> {
    let bounds = |p: &mut Parser<'_>, open, close| {
        let sizes: Vec<i64> = p.list(open, close, |p| if p.eat("?") { Ok(DYNAMIC) } else { p.int() })?;
        Ok(BOUNDS.attr([("bounds", Attr::ints(sizes))]))
    };
    let attr = match (name, struct_named(name)) {
        ("stablehlo", _) => return Ok(p.dialect_enum(name)),
        ("stablehlo.type_extensions", _) => {
            p.between("<", ">", |p| p.expect_key("bounds").and_then(|()| bounds(p, "[", "]")))
        }
        _ if name == ACCURACY_MODE.kind => Ok(ACCURACY_MODE.attr(p.between("<", ">", |p| p.word("a mode"))?)),
        (_, Some(def)) if *def == BOUNDS => bounds(p, "<", ">"),
        (_, Some(def)) => {
            p.between("<", ">", |p| if *def != CONV || p.eat("raw") { p.members(def) } else { read_layouts(p) })
        }
        (_, None) => return Ok(None),
    };
    attr.map(Some)
}

fn read_type(p: &mut Parser<'_>) -> Read<Option<Type>> {
    if p.eat("!stablehlo.token") {
        Ok(Some(Type::token()))
    } else if p.eat("!stablehlo.future") {
        Ok(Some(future(&p.list::<_, Vec<_>>("<", ">", Parser::ty)?)))
    } else if p.rest().starts_with(b"!stablehlo.") {
        Err(p.expected("`!stablehlo.token` or `!stablehlo.future`"))
    } else {
        Ok(None)
    }
}

pub fn future(parts: &[Type]) -> Type {
    Type::new(&TypeKind::Opaque(format!("!stablehlo.future<{}>", itertools::join(parts, ", ")).into()))
}

fn spell_conv(members: &Dict) -> String {
    let mut text = String::new();
    if write_layouts(&mut text, members).is_none() {
        text.text("raw ").members(&CONV, members);
    }
    text
}

/// The members that each of [`LAYOUTS`] spells: its two named axes, then its spatial ones.
fn layout_members() -> impl Iterator<Item = [&'static str; 3]> {
    CONV.members.chunks_exact(3).map(|three| [three[0].0, three[1].0, three[2].0])
}

/// For each tensor of a convolution: what precedes its layout, and the letters of its two named axes.
const LAYOUTS: [(&str, [&str; 2]); 3] = [("", ["b", "f"]), ("x", ["i", "o"]), ("->", ["b", "f"])];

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
    Ok(CONV.attr(members))
}

/// Writes nothing unless each tensor's axes are a permutation.
pub fn write_layouts(p: &mut impl Spell, members: &Dict) -> Option<()> {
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
    Some(())
}
