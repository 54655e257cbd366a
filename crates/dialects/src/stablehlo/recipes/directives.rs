//! Shardings, as GSPMD and Shardy spell them.

use draw::Choices;
use ir::{Attr, Module, Op, Type};
use itertools::Itertools;

pub const NAMES: [&str; 2] = ["mhlo.sharding", "sdy.sharding"];

/// Splits one axis of a sole result between two devices.
pub fn draw(name: &str, results: &[Type], draw: &mut Choices) -> Option<Attr> {
    let rank = results.iter().exactly_one().ok()?.rank().filter(|&rank| rank > 0)?;
    let split = draw.below(rank);
    let axes = |[whole, halved]: [&str; 2], between| {
        (0..rank).map(|axis| if axis == split { halved } else { whole }).join(between)
    };
    match NAMES.iter().position(|&known| known == name)? {
        0 => Some(Attr::string(&format!("{{devices=[{}]<=[2]}}", axes(["1", "2"], ",")))),
        _ => Some(Attr::Opaque(
            format!("#sdy.sharding_per_value<[<mesh<[\"x\"=2]>, [{}]>]>", axes(["{}", "{\"x\"}"], ", ")).into(),
        )),
    }
}

/// How many axes a sharding of one tensor speaks of.
fn rank_of(sharding: &Attr) -> Option<usize> {
    if let Attr::Opaque(text) = sharding {
        let (_, axes) = text.strip_prefix("#sdy.sharding_per_value<[")?.split_once(", [")?;
        return Some(axes.split_once(']').filter(|(_, rest)| !rest.contains('<'))?.0.matches('{').count());
    }
    let (tiles, rest) = sharding.as_str()?.strip_prefix("{devices=[")?.split_once(']')?;
    (!rest.contains("last_tile")).then(|| tiles.split(',').count())
}

pub fn misfit(module: &Module, op: Op) -> Option<String> {
    let ty = module.ty(module.results(op).exactly_one().ok()?);
    NAMES.iter().find_map(|&name| {
        let axes = rank_of(module.attrs(op).get(name)?).filter(|&axes| ty.rank().is_some_and(|rank| rank != axes))?;
        Some(format!("gives {ty}, but its `{name}` is for a tensor of rank {axes}"))
    })
}
