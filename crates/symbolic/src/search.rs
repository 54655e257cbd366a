//! Looks for inputs on which a formula is true: at corners and edges, at random, or among all there are.

use interp::Rng;
use ir::tensor::{Scalar, Tensor};
use ir::{Elem, FloatKind};

use crate::formula::Formula;
use crate::terms::{Head, scalar_of};

/// The most values that are held at once.
const MOST_VALUES: usize = 1 << 20;

/// A value for each variable of a formula.
pub type Row = Vec<Scalar>;

/// Which floats samples hold.
#[derive(Clone, Copy, PartialEq)]
pub enum Draw {
    Any,
    /// An `f64` has only the range of `f32`. A loose rule may overflow elsewhere than its original, and only in a
    /// wider type can that be told from a mistake.
    Moderate,
}

pub fn decode(elem: Elem, bits: u64) -> Scalar {
    match elem {
        Elem::Float(kind) => Scalar::Float(kind.decode(bits & u64::MAX >> (64 - kind.bits()))),
        _ => Scalar::Int(elem.wrap(bits as i64)),
    }
}

fn below(rng: &mut Rng, count: usize) -> usize {
    (rng.bits() % count as u64) as usize
}

/// The first few rows give every variable the same one of these.
fn corner(elem: Elem, row: usize) -> Option<Scalar> {
    Some(match elem {
        Elem::Float(kind) => Scalar::Float(*[1.0, 0.0, -0.0, kind.max(), -kind.max()].get(row)?),
        _ => Scalar::Int(*[1, 0, -1, *elem.int_range().end() as i64, *elem.int_range().start() as i64].get(row)?),
    })
}

fn draw_float(rng: &mut Rng, kind: FloatKind, is_tame: bool, notable: &[f64]) -> f64 {
    let (sign, least) = (if rng.bits().is_multiple_of(3) { -1.0 } else { 1.0 }, kind.least_normal());
    let scale =
        |rng: &mut Rng, share: f64| libm::exp2(rng.uniform(share * libm::log2(least), share * libm::log2(kind.max())));
    sign * match below(rng, if is_tame { 3 } else { 12 }) {
        0 => below(rng, 5) as f64,
        1 => rng.uniform(0.0, 2.0),
        2 => libm::exp2(rng.uniform(-7.0, 7.0)),
        3 | 4 => [0.0, 0.0, f64::INFINITY, f64::NAN, kind.max(), least, kind.decode(1), 0.5][below(rng, 8)],
        5 | 6 if !notable.is_empty() => {
            let bits = kind.encode(notable[below(rng, notable.len())].abs());
            kind.decode((bits + below(rng, 3) as u64).saturating_sub(1).min(kind.encode(kind.max())))
        }
        7 => libm::exp2(libm::round(libm::log2(scale(rng, 1.0)))),
        8 | 9 => scale(rng, 0.55),
        _ => scale(rng, 1.02),
    }
}

fn draw_int(rng: &mut Rng, elem: Elem, is_tame: bool, notable: &[f64]) -> i64 {
    let nearby = below(rng, 3) as i64 - 1;
    match below(rng, if is_tame { 1 } else { 7 }) {
        0 | 1 => below(rng, 9) as i64 - 2,
        2 => ([*elem.int_range().start(), *elem.int_range().end()][below(rng, 2)] as i64).wrapping_add(nearby),
        3 if !notable.is_empty() => (notable[below(rng, notable.len())] as i64).wrapping_add(nearby),
        4 => (1i64 << below(rng, elem.bits() as usize)).wrapping_add(nearby),
        5 => rng.bits() as i64 >> below(rng, 64),
        _ => rng.bits() as i64,
    }
}

impl Formula {
    fn most_rows(&self) -> usize {
        (MOST_VALUES / self.nodes.len()).max(8)
    }

    /// At most `rows` rows, as a column for each variable.
    pub fn samples(&self, rows: usize, draw: Draw) -> (usize, Vec<Tensor>) {
        let rows = if self.variables.is_empty() { 1 } else { rows.min(self.most_rows()) };
        let constants = self.nodes.iter().filter_map(|node| match node.head {
            Head::Constant(bits) => Some(scalar_of(node.elem, bits)),
            _ => None,
        });
        let notable: Vec<f64> =
            constants.map(|it| if let Scalar::Int(it) = it { it as f64 } else { it.magnitude() }).collect();
        let (mut rng, mut columns) = (Rng::new(1), Vec::<Tensor>::new());
        for &(_, elem) in &self.variables {
            let range = if draw == Draw::Moderate && elem == Elem::F64 { Elem::F32 } else { elem };
            let column = (0..rows).map(|row| {
                // Values that tie are rare by chance, and so is a whole row of moderate ones or of zeros.
                let twin = columns.get(below(&mut rng, 8 * columns.len().max(1))).filter(|twin| twin.elem() == elem);
                let is_tame = row % 4 == 0 || row % 4 == 1 && rng.bits() % 4 > 0;
                let zero = (row % 8 == 7)
                    .then(|| corner(elem, 1 + usize::from(rng.bits() % 8 < 1 + row as u64 / 8 % 7)))
                    .flatten();
                corner(range, row).or(zero).or(twin.map(|twin| twin.get(row))).unwrap_or_else(|| match range {
                    Elem::Float(kind) => Scalar::Float(draw_float(&mut rng, kind, is_tame, &notable)),
                    _ => Scalar::Int(draw_int(&mut rng, elem, is_tame, &notable)),
                })
            });
            let column = Tensor::from_scalars(elem, &[rows as i64], column);
            columns.push(column);
        }
        (rows, columns)
    }

    /// The first of these rows on which the first root is true.
    pub fn first_true(&self, rows: usize, columns: &[Tensor]) -> Option<Row> {
        let row = self.evaluate(rows, columns)[0].ints()?.iter().position(|&is_true| is_true != 0)?;
        Some(columns.iter().map(|column| column.get(row)).collect())
    }

    pub fn try_samples(&self) -> Option<Row> {
        let (rows, columns) = self.samples(512, Draw::Any);
        self.first_true(rows, &columns)
    }

    pub fn is_true_at(&self, row: &Row) -> bool {
        let columns =
            self.variables.iter().zip(row).map(|(&(_, elem), &value)| Tensor::from_scalars(elem, &[1], [value]));
        self.first_true(1, &columns.collect::<Vec<_>>()).is_some()
    }

    /// How many values it takes to try every input, unless that would settle nothing.
    pub fn work_to_exhaust(&self) -> Option<u64> {
        let rows = 1u64.checked_shl(self.variables.iter().map(|(_, elem)| elem.bits()).sum())?;
        rows.checked_mul(self.nodes.len() as u64).filter(|_| !self.has_unknown_function())
    }

    /// Tries every input.
    pub fn exhaust(&self) -> Option<Row> {
        let count = 1u64 << self.variables.iter().map(|(_, elem)| elem.bits()).sum::<u32>();
        let step = self.most_rows().min(4096);
        (0..count).step_by(step).find_map(|first| {
            let (rows, mut shift) = (first..count.min(first + step as u64), 0);
            let column = |&(_, elem): &(_, Elem)| {
                shift += elem.bits();
                let values = rows.clone().map(|row| decode(elem, row >> (shift - elem.bits())));
                Tensor::from_scalars(elem, &[(rows.end - first) as i64], values)
            };
            self.first_true((rows.end - first) as usize, &self.variables.iter().map(column).collect::<Vec<_>>())
        })
    }
}
