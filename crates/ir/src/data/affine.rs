//! Affine maps, which say where in an operand each point of a loop nest is.

use std::fmt;

use itertools::Itertools;

/// A tree as it was written, so that it prints the same.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum AffineExpr {
    Dim(usize),
    Symbol(usize),
    Constant(i64),
    Negated(Box<AffineExpr>),
    Binary(AffineOp, Box<[AffineExpr; 2]>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AffineOp {
    Add,
    Subtract,
    Multiply,
    Mod,
    FloorDiv,
    CeilDiv,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct AffineMap {
    pub dims: usize,
    pub symbols: usize,
    pub results: Vec<AffineExpr>,
}

impl AffineOp {
    pub const SUMS: [AffineOp; 2] = [AffineOp::Add, AffineOp::Subtract];
    pub const PRODUCTS: [AffineOp; 4] = [AffineOp::Multiply, AffineOp::Mod, AffineOp::FloorDiv, AffineOp::CeilDiv];

    pub fn token(self) -> &'static str {
        match self {
            AffineOp::Add => "+",
            AffineOp::Subtract => "-",
            AffineOp::Multiply => "*",
            AffineOp::Mod => "mod",
            AffineOp::FloorDiv => "floordiv",
            AffineOp::CeilDiv => "ceildiv",
        }
    }

    pub fn of(self, lhs: AffineExpr, rhs: AffineExpr) -> AffineExpr {
        AffineExpr::Binary(self, Box::new([lhs, rhs]))
    }

    fn apply(self, a: i64, b: i64) -> Option<i64> {
        match self {
            AffineOp::Add => a.checked_add(b),
            AffineOp::Subtract => a.checked_sub(b),
            AffineOp::Multiply => a.checked_mul(b),
            _ if b <= 0 => None,
            AffineOp::Mod => Some(a.rem_euclid(b)),
            AffineOp::FloorDiv => Some(a.div_euclid(b)),
            AffineOp::CeilDiv => Some(a.div_euclid(b) + i64::from(a.rem_euclid(b) != 0)),
        }
    }
}

impl AffineExpr {
    /// The sum with a coefficient for each dimension, and last a constant.
    pub fn from_row(row: &[i64]) -> AffineExpr {
        let (&constant, coefficients) = row.split_last().unwrap_or((&0, &[]));
        let term = |(dim, &factor): (usize, &i64)| match factor {
            0 => None,
            1 => Some(AffineExpr::Dim(dim)),
            _ => Some(AffineOp::Multiply.of(AffineExpr::Dim(dim), AffineExpr::Constant(factor))),
        };
        let terms = coefficients.iter().enumerate().filter_map(term);
        let terms = terms.chain((constant != 0).then_some(AffineExpr::Constant(constant)));
        terms.reduce(|sum, term| AffineOp::Add.of(sum, term)).unwrap_or(AffineExpr::Constant(0))
    }

    /// The inverse of [`AffineExpr::from_row`], if the expression is such a sum.
    pub fn row(&self, dims: usize) -> Option<Vec<i64>> {
        let one_at = |at: usize, value: i64| (0..=dims).map(|own| if own == at { value } else { 0 }).collect();
        let scaled = |row: Vec<i64>, by: i64| row.into_iter().map(|entry| entry.checked_mul(by)).collect();
        let constant = |row: &[i64]| row[..dims].iter().all(|&entry| entry == 0).then_some(row[dims]);
        match self {
            AffineExpr::Dim(dim) => Some(one_at(*dim, 1)),
            AffineExpr::Symbol(_) => None,
            AffineExpr::Constant(value) => Some(one_at(dims, *value)),
            AffineExpr::Negated(inner) => scaled(inner.row(dims)?, -1),
            AffineExpr::Binary(op, sides) => {
                let (lhs, rhs) = (sides[0].row(dims)?, sides[1].row(dims)?);
                match (op, constant(&lhs), constant(&rhs)) {
                    (AffineOp::Add | AffineOp::Subtract, ..) => {
                        lhs.iter().zip(&rhs).map(|(&a, &b)| op.apply(a, b)).collect()
                    }
                    (AffineOp::Multiply, _, Some(by)) => scaled(lhs, by),
                    (AffineOp::Multiply, Some(by), _) => scaled(rhs, by),
                    (_, Some(a), Some(b)) => Some(one_at(dims, op.apply(a, b)?)),
                    _ => None,
                }
            }
        }
    }

    /// Its value at a point. There is none with a symbol, an overflow or a divisor that is not positive.
    pub fn at(&self, point: &[i64]) -> Option<i64> {
        match self {
            AffineExpr::Dim(dim) => point.get(*dim).copied(),
            AffineExpr::Symbol(_) => None,
            AffineExpr::Constant(value) => Some(*value),
            AffineExpr::Negated(inner) => inner.at(point)?.checked_neg(),
            AffineExpr::Binary(op, sides) => op.apply(sides[0].at(point)?, sides[1].at(point)?),
        }
    }

    /// Which dimension it is, if it is only that.
    pub fn dim(&self) -> Option<usize> {
        if let AffineExpr::Dim(dim) = self { Some(*dim) } else { None }
    }

    fn nodes(&self) -> usize {
        match self {
            AffineExpr::Negated(inner) => 1 + inner.nodes(),
            AffineExpr::Binary(_, sides) => 1 + sides[0].nodes() + sides[1].nodes(),
            _ => 1,
        }
    }

    fn substituted(&self, dims: &[AffineExpr]) -> AffineExpr {
        match self {
            AffineExpr::Dim(dim) => dims[*dim].clone(),
            AffineExpr::Negated(inner) => AffineExpr::Negated(inner.substituted(dims).into()),
            AffineExpr::Binary(op, sides) => op.of(sides[0].substituted(dims), sides[1].substituted(dims)),
            leaf => leaf.clone(),
        }
    }

    fn binding(&self) -> u8 {
        match self {
            AffineExpr::Binary(op, _) => u8::from(AffineOp::PRODUCTS.contains(op)),
            _ => 2,
        }
    }

    fn write(&self, f: &mut fmt::Formatter<'_>, least_binding: u8) -> fmt::Result {
        match self {
            _ if self.binding() < least_binding => write!(f, "({self})"),
            AffineExpr::Dim(dim) => write!(f, "d{dim}"),
            AffineExpr::Symbol(symbol) => write!(f, "s{symbol}"),
            AffineExpr::Constant(value) => write!(f, "{value}"),
            AffineExpr::Negated(inner) => f.write_str("-").and_then(|()| inner.write(f, 2)),
            AffineExpr::Binary(op, sides) => {
                sides[0].write(f, 2 * self.binding())?;
                write!(f, " {} ", op.token())?;
                sides[1].write(f, self.binding() + 1)
            }
        }
    }
}

impl AffineMap {
    /// The most nodes in one result, which bounds every recursion over it.
    pub const MOST_NODES: usize = 512;

    /// The map that picks these dimensions.
    pub fn projection(dims: usize, picked: impl IntoIterator<Item = usize>) -> AffineMap {
        AffineMap { dims, symbols: 0, results: picked.into_iter().map(AffineExpr::Dim).collect() }
    }

    /// The map that applies `inner` and then this one. There is none if either has symbols, or if it is too large.
    pub fn compose(&self, inner: &AffineMap) -> Option<AffineMap> {
        (self.dims == inner.results.len() && self.symbols + inner.symbols == 0).then_some(())?;
        let compose = |result: &AffineExpr| {
            let whole = result.substituted(&inner.results);
            let whole = whole.row(inner.dims).map_or(whole, |row| AffineExpr::from_row(&row));
            (whole.nodes() <= AffineMap::MOST_NODES).then_some(whole)
        };
        Some(AffineMap {
            dims: inner.dims,
            symbols: 0,
            results: self.results.iter().map(compose).collect::<Option<_>>()?,
        })
    }
}

impl fmt::Display for AffineExpr {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write(f, 0)
    }
}

impl fmt::Display for AffineMap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "affine_map<({})", (0..self.dims).map(AffineExpr::Dim).format(", "))?;
        if self.symbols > 0 {
            write!(f, "[{}]", (0..self.symbols).map(AffineExpr::Symbol).format(", "))?;
        }
        write!(f, " -> ({})>", self.results.iter().format(", "))
    }
}
