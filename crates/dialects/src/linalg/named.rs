//! The named ops. The layouts of a convolution or a pool are read off its name.

use draw::Drawn;
use ir::ops::{Cost, EnumDef, Field, FieldKind, Invalid, OpDef, Site, Traits, ensure};
use ir::{AffineMap, Attr, Dense, Module, Op};
use itertools::Itertools;
use mlir::text::WithSyntax;

use super::bodies::{Body, Formula};
use super::nest::{self, Maps, Nest, TakesMaps};
use super::{CAST, NamedAs, derived, recipes, syntax, verify_results};

const ELEMENTWISE: &str = "abs add ceil div div_unsigned erf exp floor log max min mul negf powf reciprocal round rsqrt select sqrt square sub tanh";

/// Each with its layouts, and whether it has the field `cast` and may be given other maps.
const PRODUCTS: [(&str, &str, bool, bool); 17] = [
    ("matmul", "mk,kn,mn", true, true),
    ("batch_matmul", "bmk,bkn,bmn", true, true),
    ("batch_reduce_matmul", "bmk,bkn,mn", true, true),
    ("contract", "mk,kn,mn", true, true),
    ("matmul_transpose_a", "km,kn,mn", true, false),
    ("matmul_transpose_b", "mk,nk,mn", true, false),
    ("batch_matmul_transpose_a", "bkm,bkn,bmn", false, false),
    ("batch_matmul_transpose_b", "bmk,bnk,bmn", false, false),
    ("quantized_matmul", "mk,kn,,,mn", false, false),
    ("quantized_batch_matmul", "bmk,bkn,,,bmn", false, false),
    ("matvec", "mk,k,m", false, false),
    ("vecmat", "k,kn,n", false, false),
    ("batch_matvec", "bmk,bk,bm", false, false),
    ("batch_vecmat", "bk,bkn,bn", false, false),
    ("dot", "k,k,", false, false),
    ("mmt4d", "mkxz,nkyz,mnxy", false, false),
    ("batch_mmt4d", "bmkxz,bnkyz,bmnxy", false, false),
];

const WINDOWS: &str = "conv_1d conv_2d conv_3d conv_1d_ncw_fcw conv_1d_nwc_wcf conv_2d_nchw_fchw conv_2d_nchw_fchw_q \
    conv_2d_ngchw_fgchw conv_2d_ngchw_gfchw conv_2d_ngchw_gfchw_q conv_2d_nhwc_fhwc conv_2d_nhwc_fhwc_q conv_2d_nhwc_hwcf \
    conv_2d_nhwc_hwcf_q conv_2d_nhwgc_gfhwc conv_2d_nhwgc_gfhwc_q conv_3d_ncdhw_fcdhw conv_3d_ndhwc_dhwcf \
    conv_3d_ndhwc_dhwcf_q depthwise_conv_1d_ncw_cw depthwise_conv_1d_nwc_wc depthwise_conv_1d_nwc_wcm \
    depthwise_conv_2d_nchw_chw depthwise_conv_2d_nhwc_hwc depthwise_conv_2d_nhwc_hwc_q depthwise_conv_2d_nhwc_hwcm \
    depthwise_conv_2d_nhwc_hwcm_q depthwise_conv_3d_ncdhw_cdhw depthwise_conv_3d_ndhwc_dhwc depthwise_conv_3d_ndhwc_dhwcm \
    pooling_nchw_max pooling_nchw_sum pooling_ncw_max pooling_ncw_sum pooling_ndhwc_max pooling_ndhwc_min pooling_ndhwc_sum \
    pooling_nhwc_max pooling_nhwc_max_unsigned pooling_nhwc_min pooling_nhwc_min_unsigned pooling_nhwc_sum pooling_nwc_max \
    pooling_nwc_max_unsigned pooling_nwc_min pooling_nwc_min_unsigned pooling_nwc_sum";

static KIND: EnumDef = EnumDef {
    is_qualified: true,
    ..EnumDef::new(
        "linalg.elementwise_kind",
        &[
            "exp",
            "log",
            "abs",
            "ceil",
            "floor",
            "negf",
            "reciprocal",
            "round",
            "sqrt",
            "rsqrt",
            "square",
            "tanh",
            "erf",
            "add",
            "sub",
            "mul",
            "div",
            "div_unsigned",
            "max_signed",
            "min_signed",
            "max_unsigned",
            "min_unsigned",
            "powf",
            "select",
        ],
    )
};

/// The function that `linalg.elementwise` applies.
pub fn kind(site: &Site<'_>) -> &'static str {
    site.fields.get("kind").and_then(|kind| KIND.case(kind)).unwrap_or_default()
}

fn implied(name: &str, operands: &[&'static str], maps: Maps, formula: Formula) -> OpDef {
    let mut def = derived(&["linalg.", name].concat(), operands, maps).with(formula).traits(Traits::SEALED);
    def.regions[0].implied = Some(|module, site| Ok(Body::of(site)?.build(module)));
    def.verify(verify_named).syntax(syntax::read_named, syntax::write_named).drawn(recipes::named)
}

/// MLIR takes any body in generic form. But rules go by the name, and would lose what another body does.
fn verify_named(module: &Module, op: Op) -> Result<(), Invalid> {
    let site = Site::of(module, op);
    ensure!(Body::of(&site)?.computes(module, module.region(op, 0)), "has a body that is not the one of its name");
    if let Some(maps @ Maps::Layouts { .. }) = site.def.interfaces.get().filter(|_| site.def.name != "linalg.contract")
    {
        for (given, usual) in Nest::of(&site)?.maps.iter().zip(maps.of(&site).unwrap_or_default()) {
            let is_part = given.results.iter().all(|result| usual.results.contains(result));
            ensure!(is_part, "can only transpose or broadcast {usual}, but has {given}");
        }
    }
    verify_results(module, op)
}

fn named(name: &str, maps: Maps, formula: Formula) -> OpDef {
    implied(name, &["..inputs", "..outputs"], maps, formula).traits(Traits::SEGMENTED)
}

fn cast() -> Field {
    Field::new("cast", FieldKind::Enum(&CAST)).default(|_| CAST.attr("cast_signed"))
}

fn function(name: &'static str) -> &'static str {
    match name {
        "sum" => "add",
        "max" => "max_signed",
        "min" => "min_signed",
        _ => name,
    }
}

pub(super) fn ops() -> Vec<OpDef> {
    let same = || Maps::Own(nest::identities);
    let elementwise = ELEMENTWISE.split(' ').map(|name| named(name, same(), Formula::Apply(function(name))));
    let products = PRODUCTS.map(|(name, layouts, casts, takes_maps)| {
        let maps = Maps::Layouts { layouts: layouts.split(',').map_into().collect(), is_window: false };
        let def = named(name, maps, Formula::Contract).fields(casts.then(cast));
        if takes_maps { def.with(TakesMaps) } else { def }
    });
    let moved = |name, field, maps, result| {
        implied(name, &["input", "init"], Maps::Own(maps), Formula::Copy).named_as(result).fields([Field::ints(field)])
    };
    let others = [
        named("fill", same(), Formula::Copy),
        named("copy", same(), Formula::Copy).fields([cast()]),
        named("elementwise", same(), Formula::Chosen)
            .fields([Field::new("kind", FieldKind::Enum(&KIND))])
            .with(TakesMaps),
        moved("transpose", "permutation", transposed, &["transposed"]).traits(Traits::TRANSPOSES).exact(Cost::Copy),
        moved("broadcast", "dimensions", broadcast, &["broadcasted"]).exact(Cost::Copy),
    ];
    elementwise.chain(products).chain(WINDOWS.split_whitespace().map(window)).chain(others).collect()
}

fn window(name: &'static str) -> OpDef {
    let (is_quantized, words) = (name.ends_with("_q"), name.trim_end_matches("_q").split('_').collect_vec());
    let (formula, [input, kernel, output]): (_, [String; 3]) = match words[..] {
        ["pooling", input, ..] => {
            let pool = function(&name["pooling_".len() + input.len() + 1..]);
            (Formula::Pool(pool), [input.into(), input.replace(['n', 'c'], ""), input.into()])
        }
        ["depthwise", _, _, input, kernel] => {
            let multiplier = if kernel.ends_with('m') { "m" } else { "" };
            (Formula::Contract, [input.into(), kernel.into(), [input, multiplier].concat()])
        }
        [_, _, input, kernel] => (Formula::Contract, [input.into(), kernel.into(), input.replace('c', "f")]),
        _ => (Formula::Contract, [(); 3].map(|()| "dhw"[usize::from(b'3' - words[1].as_bytes()[0])..].into())),
    };
    let zero_points = vec![String::new(); if is_quantized { 2 } else { 0 }];
    let layouts = [vec![input, kernel], zero_points, vec![output]].concat();
    let steps = ["strides", "dilations"].map(|name| Field::new(name, FieldKind::DenseInts).default(unit_steps));
    named(name, Maps::Layouts { layouts, is_window: true }, formula)
        .fields(steps.into_iter().filter(|_| words.len() > 2))
}

fn unit_steps(site: &Site<'_>) -> Attr {
    let Some(Maps::Layouts { layouts, .. }) = site.def.interfaces.get() else { return Attr::Unit };
    let count = layouts[0].matches(['d', 'h', 'w']).count();
    Attr::Dense(Dense::from_i64s(&[count as i64], &vec![1; count]))
}

fn transposed(site: &Site<'_>) -> Option<Vec<AffineMap>> {
    let permutation = site.ints("permutation");
    let rank = permutation.len();
    let inverse: Option<Vec<usize>> =
        (0..rank as i64).map(|axis| permutation.iter().position(|&own| own == axis)).collect();
    Some(vec![AffineMap::projection(rank, inverse?), AffineMap::projection(rank, 0..rank)])
}

fn broadcast(site: &Site<'_>) -> Option<Vec<AffineMap>> {
    let rank = nest::rank(*site.operands.last()?);
    Some(vec![nest::without(rank, &site.ints("dimensions"))?, AffineMap::projection(rank, 0..rank)])
}
