//! The elements of inputs and constants.

use draw::scaled;
use interp::{Numerics, Rng};
use ir::ops::Datum;
use ir::tensor::{Scalar, Tensor};
use ir::{Elem, FloatKind, Module, Type, TypeKind, element_count, name};
use num_complex::Complex64;

/// What kind of numbers a tensor holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    /// Whole numbers that count up, so that a misplaced element shows.
    Counting,
    /// From -3 to 3, with many ties.
    Small,
    Signed,
    Positive,
    Negative,
    /// Of any magnitude.
    Spread,
    /// Zeros, extremes, infinities, NaN, and the neighbours of the program's own constants.
    Edges,
    /// Little but zeros of either sign and NaN, which tie with one another and yet differ.
    Ties,
    /// So large or so small that a product of two may leave the type.
    Vast,
    /// All alike, so that a sum grows as fast as it can.
    Least,
    Greatest,
}

impl Style {
    pub const TAME: [Style; 5] = [Style::Counting, Style::Small, Style::Signed, Style::Positive, Style::Negative];
}

/// Draws numbers that a rule must be right for.
#[derive(Clone, Copy)]
pub struct Numbers<'n> {
    /// Looser rules may overflow at other magnitudes, and the loosest need not handle infinities or NaN.
    pub numerics: Numerics,
    /// Numbers that the rule or the program mentions.
    pub notable: &'n [f64],
}

fn pick<T: Copy>(rng: &mut Rng, options: &[T]) -> T {
    options[below(rng, options.len() as u64) as usize]
}

fn below(rng: &mut Rng, count: u64) -> i64 {
    scaled(rng.bits(), count as usize) as i64
}

/// The float that lies `steps` representable values further from zero than `value`.
pub fn nudge(kind: FloatKind, value: f64, steps: i64) -> f64 {
    let nudged = kind.decode(kind.encode(value).wrapping_add_signed(steps) & u64::MAX >> (64 - kind.bits()));
    if nudged.is_finite() && value.is_finite() { nudged } else { value }
}

impl Numbers<'_> {
    pub fn tensor(self, elem: Elem, shape: &[i64], style: Style, rng: &mut Rng) -> Tensor {
        let (count, first) = (element_count(shape).unwrap_or(0), 1 + below(rng, 4));
        if matches!(style, Style::Least | Style::Greatest) {
            return Tensor::scalar(elem, self.scalar(elem, style, first, rng)).splat(shape);
        }
        Tensor::from_scalars(elem, shape, (0..count).map(|position| self.scalar(elem, style, first + position, rng)))
    }

    /// `turn` is the number that counting has reached.
    pub fn scalar(self, elem: Elem, style: Style, turn: i64, rng: &mut Rng) -> Scalar {
        match elem {
            Elem::Bool if matches!(style, Style::Least | Style::Greatest) => {
                Scalar::Int((style == Style::Greatest).into())
            }
            Elem::Bool => Scalar::Int(below(rng, 2)),
            Elem::Float(kind) => Scalar::Float(self.float(kind, style, turn, rng)),
            Elem::Complex(kind) => {
                Scalar::Complex(Complex64::new(self.float(kind, style, turn, rng), self.float(kind, style, 1, rng)))
            }
            Elem::Int(..) | Elem::Index => Scalar::Int(self.int(elem, style, turn, rng)),
        }
    }

    fn int(self, elem: Elem, style: Style, turn: i64, rng: &mut Rng) -> i64 {
        let bits = u64::from(elem.bits());
        match style {
            Style::Counting => turn,
            Style::Least => *elem.int_range().start() as i64,
            Style::Greatest => *elem.int_range().end() as i64,
            Style::Ties => below(rng, 2),
            Style::Small if elem.is_unsigned() => below(rng, 4),
            Style::Small => below(rng, 7) - 3,
            Style::Signed => (1 + below(rng, 20)) * pick(rng, &[1, -1]),
            Style::Positive => 1 + below(rng, 6),
            Style::Negative => -1 - below(rng, 6),
            Style::Spread | Style::Vast => rng.bits() as i64 >> (64 - bits + (below(rng, bits) * below(rng, 2)) as u64),
            Style::Edges => match below(rng, 6) {
                0 | 1 => {
                    let (least, most) = (*elem.int_range().start() as i64, *elem.int_range().end() as i64);
                    pick(rng, &[0, 1, -1, least, most, least.wrapping_add(1), most.wrapping_sub(1), bits as i64])
                }
                2 => (1i64 << below(rng, bits)).wrapping_add(below(rng, 3) - 1),
                3 if !self.notable.is_empty() => (pick(rng, self.notable) as i64).wrapping_add(below(rng, 3) - 1),
                4 => self.int(elem, Style::Spread, turn, rng),
                _ => self.int(elem, Style::Small, turn, rng),
            },
        }
    }

    fn float(self, kind: FloatKind, style: Style, turn: i64, rng: &mut Rng) -> f64 {
        let (sign, is_exact) = (pick(rng, &[1.0, -1.0]), self.numerics == Numerics::Exact);
        let value = match style {
            Style::Counting => turn as f64,
            Style::Least => -self.greatest(kind),
            Style::Greatest => self.greatest(kind),
            Style::Small => (below(rng, 7) - 3) as f64,
            Style::Signed => rng.uniform(-3.0, 3.0),
            Style::Positive => rng.uniform(0.25, 2.0),
            Style::Negative => rng.uniform(-4.0, -0.25),
            Style::Spread if is_exact => kind.decode(rng.bits() >> (64 - kind.bits())),
            Style::Spread => sign * libm::exp2(rng.uniform(-8.0, 6.0)),
            // Loose rules are judged in `f64`, where there must be room for what they compute.
            Style::Vast if kind == FloatKind::F64 && !is_exact => self.float(kind, Style::Spread, turn, rng),
            Style::Ties => sign * pick(rng, &[0.0, 0.0, 0.0, 0.0, 1.0, f64::NAN]),
            Style::Vast if below(rng, 5) == 0 => sign * 0.75 * kind.max(),
            Style::Vast => sign * libm::pow(kind.max(), pick(rng, &[0.4, 0.6, 0.9, -0.4, -0.6, -0.9])),
            Style::Edges => match below(rng, 8) {
                0 | 1 => sign * pick(rng, &[0.0, 0.0, 1.0, 0.5, 2.5]),
                2 => sign * pick(rng, &[f64::INFINITY, f64::NAN]),
                3 if is_exact => {
                    let least_normal = kind.decode(1 << kind.mantissa_bits());
                    sign * pick(rng, &[kind.max(), kind.decode(1), least_normal, 2.0 * kind.max().sqrt(), 100.0])
                }
                3 => sign * pick(rng, &[100.0, 1000.0, 0.001]),
                4 if !self.notable.is_empty() => {
                    let notable = pick(rng, self.notable);
                    if is_exact { nudge(kind, notable, pick(rng, &[0, 0, 1, -1])) } else { sign * notable }
                }
                5 => self.float(kind, Style::Spread, turn, rng),
                _ => self.float(kind, Style::Signed, turn, rng),
            },
        };
        if self.numerics == Numerics::FastMath && !kind.round(value).is_finite() {
            // Not every format has a sign.
            if kind.round(sign).is_finite() { sign } else { 1.0 }
        } else {
            value
        }
    }

    fn greatest(self, kind: FloatKind) -> f64 {
        if self.numerics == Numerics::Exact { kind.max() } else { kind.max().min(1000.0) }
    }

    /// One argument of each type. Even seeds give tame numbers, and odd ones wild numbers too.
    pub fn inputs(self, types: &[Type], seed: u64) -> Option<Vec<Datum>> {
        let mut rng = Rng::new(seed);
        let common = pick(&mut rng, if seed.is_multiple_of(2) { &Style::TAME } else { &WILD });
        let input = |&ty: &Type| {
            let style = match common {
                Style::Least | Style::Greatest => pick(&mut rng, &[Style::Least, Style::Greatest]),
                _ if below(&mut rng, 4) == 0 => pick(&mut rng, &Style::TAME),
                _ => common,
            };
            self.datum(ty, style, &mut rng)
        };
        types.iter().map(input).collect()
    }

    /// Arguments that are all of one style.
    pub fn uniform(self, types: &[Type], style: Style) -> Option<Vec<Datum>> {
        types.iter().map(|&ty| self.datum(ty, style, &mut Rng::new(0))).collect()
    }

    fn datum(self, ty: Type, style: Style, rng: &mut Rng) -> Option<Datum> {
        match ty.kind() {
            TypeKind::Token => Some(Datum::Token),
            TypeKind::Tuple(members) => {
                members.iter().map(|&member| self.datum(member, style, rng)).collect::<Option<_>>().map(Datum::Tuple)
            }
            _ if ty.is_foreign() => Some(interp::stand_in(rng)),
            _ if let Some(quantized) = ty.quantized() => {
                let Datum::Tensor(stored) = self.datum(ty.with_element(quantized.storage), style, rng)? else {
                    return None;
                };
                let within = stored
                    .ints()?
                    .iter()
                    .map(|&it| Scalar::Int(it.clamp(quantized.storage_min, quantized.storage_max)));
                Some(Tensor::from_scalars(quantized.storage, stored.shape(), within).into())
            }
            TypeKind::Scalar(elem) => Some(self.tensor(*elem, &[], style, rng).into()),
            _ => {
                let shape = ty.static_shape().filter(|shape| element_count(shape).is_some_and(|n| n <= MOST_ELEMENTS));
                Some(self.tensor(ty.elem()?, shape?, style, rng).into())
            }
        }
    }
}

const WILD: [Style; 9] = [
    Style::Edges,
    Style::Edges,
    Style::Edges,
    Style::Edges,
    Style::Spread,
    Style::Ties,
    Style::Edges,
    Style::Spread,
    Style::Least,
];

/// The largest input that is drawn.
const MOST_ELEMENTS: i64 = 1 << 20;

/// The real splats in a module.
pub fn splats_of(module: &Module) -> Vec<f64> {
    let splat = |op| match Scalar::of_splat(module.attr(op, name!("value"))?.as_dense()?)? {
        Scalar::Int(value) => Some(value as f64),
        Scalar::Float(value) => Some(value),
        Scalar::Complex(_) => None,
    };
    module.walk(module.root()).filter_map(splat).collect()
}

/// A tensor of this type whose elements are those of `source`, from `first` on and round again.
pub fn refill(source: &Tensor, first: usize, elem: Elem, shape: &[i64]) -> Tensor {
    let (source, count) = (source.convert(elem), element_count(shape).unwrap_or(0) as usize);
    match source.len() {
        0 => Tensor::scalar(elem, Scalar::Int(0)).splat(shape),
        length => source.take(shape, (0..count).map(|position| (first + position) % length)),
    }
}
