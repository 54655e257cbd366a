//! The loops of a structured op, and how they index its operands.

use std::sync::Arc;

use ir::ops::{Invalid, Site, ensure};
use ir::{AffineExpr, AffineMap, Attr, DYNAMIC, Shape, Type};
use itertools::Itertools;

use super::{ITERATOR, ITERATORS, MAPS, map_attrs};

/// The letters of the axes along which a window slides.
const SPATIAL: &str = "dhw";

/// On a named op: where its maps come from.
#[derive(Clone)]
pub enum Maps {
    Own(fn(&Site<'_>) -> Option<Vec<AffineMap>>),
    /// The axes of each operand, as in an einsum. In a window's second operand, `d`, `h` and `w` are loops of their own, which
    /// the first operand adds to those of the output.
    Layouts {
        layouts: Vec<String>,
        is_window: bool,
    },
}

/// On a named op that may be given other maps.
pub struct TakesMaps;

pub struct Nest {
    pub maps: Vec<Arc<AffineMap>>,
    pub is_parallel: Vec<bool>,
}

pub fn is_array(ty: Type) -> bool {
    ty.is_tensor() || ty.is_memref()
}

/// A scalar has no axes, and neither has a vector, which is an element here.
fn shape(ty: Type) -> Option<Shape> {
    if is_array(ty) { ty.any_shape() } else { Some(Shape::new()) }
}

pub fn rank(ty: Type) -> usize {
    shape(ty).map_or(0, |shape| shape.len())
}

/// The map that leaves out some of `rank` dimensions, which must ascend.
pub fn without(rank: usize, dropped: &[i64]) -> Option<AffineMap> {
    let is_valid = dropped.iter().all_unique() && dropped.iter().all(|dim| (0..rank as i64).contains(dim));
    is_valid.then(|| AffineMap::projection(rank, (0..rank).filter(|&dim| !dropped.contains(&(dim as i64)))))
}

/// Each operand has the axes of the last, or none.
pub fn identities(site: &Site<'_>) -> Option<Vec<AffineMap>> {
    let loops = rank(*site.operands.last()?);
    Some(
        site.operands
            .iter()
            .map(|&ty| AffineMap::projection(loops, 0..if rank(ty) == 0 { 0 } else { loops }))
            .collect(),
    )
}

impl Maps {
    pub fn of(&self, site: &Site<'_>) -> Option<Vec<AffineMap>> {
        let (layouts, is_window) = match self {
            Maps::Own(maps) => return maps(site),
            Maps::Layouts { layouts, is_window } => (layouts, *is_window),
        };
        let is_spatial = |letter: char| is_window && SPATIAL.contains(letter);
        let sliding = |letter: char| if is_spatial(letter) { letter.to_ascii_uppercase() } else { letter };
        // A batch comes first, even where it is summed over.
        let batch = layouts[0].chars().take_while(|&letter| letter == 'b');
        let loops = batch.chain(layouts.last()?.chars()).chain(layouts[1].chars().map(sliding)).unique().collect_vec();
        let dim = |letter: char| loops.iter().position(|&own| own == letter);
        let step = |name, letter| match site.def.field(name).and_then(|_| site.fields.get(name)) {
            Some(steps) => steps
                .dense_ints()?
                .get(layouts[0].chars().filter(|&it| is_spatial(it)).position(|it| it == letter)?)
                .copied(),
            None => Some(1),
        };
        let result = |operand: usize, letter: char| match operand {
            0 if is_spatial(letter) => {
                let mut row = vec![0; loops.len() + 1];
                (row[dim(letter)?], row[dim(sliding(letter))?]) =
                    (step("strides", letter)?, step("dilations", letter)?);
                Some(AffineExpr::from_row(&row))
            }
            _ => dim(if operand == 1 { sliding(letter) } else { letter }).map(AffineExpr::Dim),
        };
        let map = |(operand, layout): (usize, &String)| {
            let results = layout.chars().map(|letter| result(operand, letter)).collect::<Option<_>>()?;
            Some(AffineMap { dims: loops.len(), symbols: 0, results })
        };
        layouts.iter().enumerate().map(map).collect()
    }
}

pub fn default_maps(site: &Site<'_>) -> Attr {
    map_attrs(site.def.interfaces.get::<Maps>().and_then(|maps| maps.of(site)).unwrap_or_default())
}

/// The loops that the output has are parallel.
pub fn default_iterators(site: &Site<'_>) -> Attr {
    let maps = site.field(MAPS);
    let output = maps.as_ref().and_then(|maps| maps.as_array()?.last()?.as_map());
    let is_parallel = |map: &AffineMap, dim| map.results.contains(&AffineExpr::Dim(dim));
    let kinds = output.into_iter().flat_map(|map| (0..map.dims).map(move |dim| usize::from(!is_parallel(map, dim))));
    Attr::Array(kinds.map(|kind| ITERATOR.attr(ITERATOR.cases[kind])).collect())
}

impl Nest {
    pub fn of(site: &Site<'_>) -> Result<Nest, Invalid> {
        if site.def.interfaces.get::<Maps>().is_some() {
            let is_fixed = |name| name != MAPS || site.def.interfaces.get::<TakesMaps>().is_none();
            let stray = [MAPS, ITERATORS].into_iter().find(|&name| is_fixed(name) && site.fields.get(name).is_some());
            ensure!(stray.is_none(), "cannot be given `{}`, which follows from its name", stray.unwrap_or_default());
        }
        let items = |name| site.field(name).and_then(|attr| attr.as_array().map(<[Attr]>::to_vec)).unwrap_or_default();
        let map = |attr| if let Attr::Map(map) = attr { Some(map) } else { None };
        let maps: Option<Vec<_>> = items(MAPS).into_iter().map(map).collect();
        let maps = maps.filter(|maps| maps.len() == site.operands.len());
        let maps =
            maps.ok_or_else(|| Invalid("has operands or fields that do not give a map for each operand".into()))?;
        let is_parallel = items(ITERATORS).iter().map(|kind| ITERATOR.case(kind) == Some("parallel")).collect_vec();
        let stray = maps.iter().find(|map| map.dims != is_parallel.len() || map.symbols > 0);
        stray.map_or(Ok(()), |map| {
            Err(Invalid(format!("has {} loops, which {map} does not take", is_parallel.len())))
        })?;
        Ok(Nest { maps, is_parallel })
    }

    /// How often each loop turns: as often as the first axis that it alone indexes is long.
    pub fn sizes(&self, shapes: &[Shape]) -> Result<Shape, Invalid> {
        let axes = || self.maps.iter().zip(shapes).flat_map(|(map, shape)| map.results.iter().zip(shape));
        let size = |dim| axes().find(|(result, _)| result.dim() == Some(dim)).map(|(_, &size)| size);
        let unsized_loop = |dim| Invalid(format!("has no axis that gives the size of loop {dim}"));
        (0..self.is_parallel.len()).map(|dim| size(dim).ok_or_else(|| unsized_loop(dim))).collect()
    }

    pub fn check(&self, operands: &[Type]) -> Result<(), Invalid> {
        let shapes: Option<Vec<Shape>> = operands.iter().copied().map(shape).collect();
        let shapes = shapes.ok_or_else(|| Invalid("needs operands of known rank".into()))?;
        for ((map, shape), ty) in self.maps.iter().zip(&shapes).zip(operands) {
            ensure!(map.results.len() == shape.len(), "cannot index {ty} with {map}");
        }
        let loops = self.sizes(&shapes)?;
        if loops.contains(&DYNAMIC) {
            return Ok(());
        }
        for ((map, shape), ty) in self.maps.iter().zip(&shapes).zip(operands) {
            for (result, &size) in map.results.iter().zip(shape).filter(|&(_, &size)| size != DYNAMIC) {
                ensure!(
                    fits(result, &loops, size),
                    "has loops of the sizes {loops:?}, with which {map} does not fit {ty}"
                );
            }
        }
        Ok(())
    }

    /// That no operand is a scalar, and that the axes of one loop are all known or all unknown.
    pub fn check_strictly(&self, operands: &[Type]) -> Result<(), Invalid> {
        ensure!(operands.iter().all(|&ty| is_array(ty)), "needs tensors or memrefs as operands");
        let shapes: Vec<Shape> = operands.iter().copied().filter_map(shape).collect();
        let loops = self.sizes(&shapes)?;
        for ((map, shape), ty) in self.maps.iter().zip(&shapes).zip(operands) {
            let is_alike = |(result, &size): (&AffineExpr, &i64)| result.dim().is_none_or(|dim| loops[dim] == size);
            ensure!(
                map.results.iter().zip(shape).all(is_alike),
                "needs {ty} to know just the sizes that the others do"
            );
        }
        Ok(())
    }
}

/// Whether an index stays within an axis, and covers it if it is a loop's own. One with a division is checked as it runs.
fn fits(index: &AffineExpr, loops: &[i64], size: i64) -> bool {
    if let Some(dim) = index.dim() {
        return loops[dim] == size;
    }
    let Some(row) = index.row(loops.len()).filter(|_| !loops.contains(&0)) else { return true };
    let reaches = || row.iter().zip(loops).map(|(&factor, &count)| i128::from(factor) * i128::from(count - 1));
    let end = |pick: fn(i128, i128) -> i128| {
        reaches().fold(row[loops.len()].into(), |sum: i128, it| sum.saturating_add(pick(it, 0)))
    };
    end(i128::min) >= 0 && end(i128::max) < size.into()
}
