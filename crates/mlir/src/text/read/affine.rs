//! Affine maps.

use ir::{AffineExpr, AffineMap, AffineOp, Attr};

use super::{Parser, Read};

/// The names of a map's dimensions, and of its symbols.
type Names<'a> = [Vec<&'a str>; 2];

impl<'a> Parser<'a> {
    pub(super) fn affine_map(&mut self) -> Read<Attr> {
        self.expect("affine_map")?;
        self.between("<", ">", |p| {
            let dims = p.list("(", ")", |p| p.word("a dimension"))?;
            let symbols = if p.at("[") { p.list("[", "]", |p| p.word("a symbol"))? } else { Vec::new() };
            p.expect("->")?;
            let names = [dims, symbols];
            let results = p.list("(", ")", |p| p.affine_sum(&names, &mut 0))?;
            Ok(Attr::Map(AffineMap { dims: names[0].len(), symbols: names[1].len(), results }.into()))
        })
    }

    fn affine_sum(&mut self, names: &Names<'a>, nodes: &mut usize) -> Read<AffineExpr> {
        self.affine_run(&AffineOp::SUMS, |p| p.affine_run(&AffineOp::PRODUCTS, |p| p.affine_atom(names, nodes)))
    }

    fn affine_run(
        &mut self,
        ops: &[AffineOp],
        mut part: impl FnMut(&mut Self) -> Read<AffineExpr>,
    ) -> Read<AffineExpr> {
        let mut whole = part(self)?;
        while let Some(op) = ops.iter().find(|op| self.eat(op.token())) {
            whole = op.of(whole, part(self)?);
        }
        Ok(whole)
    }

    fn affine_atom(&mut self, names: &Names<'a>, nodes: &mut usize) -> Read<AffineExpr> {
        let start = self.position;
        *nodes += 2;
        if *nodes > AffineMap::MOST_NODES {
            let limit = AffineMap::MOST_NODES / 2;
            return Err(self.error(start, format!("an affine expression has more than the limit of {limit} terms")));
        }
        match self.rest() {
            [b'0'..=b'9', ..] | [b'-', b'0'..=b'9', ..] => self.int().map(AffineExpr::Constant),
            [b'(', ..] => self.nested(|p| p.between("(", ")", |p| p.affine_sum(names, nodes))),
            _ if self.eat("-") => Ok(AffineExpr::Negated(self.nested(|p| p.affine_atom(names, nodes))?.into())),
            _ => {
                let word = self.word("an affine expression")?;
                let [dim, symbol] = names.each_ref().map(|names| names.iter().position(|name| *name == word));
                let named = dim.map(AffineExpr::Dim).or(symbol.map(AffineExpr::Symbol));
                named.ok_or_else(|| self.error(start, format!("this map has no dimension or symbol `{word}`")))
            }
        }
    }
}
