//! From the text of a format to its pieces, with the spaces that MLIR's printer puts between them.

use ir::Name;
use ir::ops::{Field, FieldKind, OpDef, OperandDef};

use super::{Piece, ShortTypes, Shown, Template, Typed};

type Compiled<T> = Result<T, String>;

/// How deep groups may nest.
const MOST_NESTING: usize = 16;

struct Compiler {
    template: Template,
    rest: &'static str,
    /// Whether results get their names from the format.
    names_results: bool,
    wants_space: bool,
    follows_punctuation: bool,
    depth: usize,
}

impl Template {
    /// Without `results`, a name in `type(…)` that is no operand is the next result.
    pub fn new(def: &OpDef, format: &'static str, results: Option<Vec<OperandDef>>) -> Compiled<Template> {
        let def = OpDef { interfaces: Default::default(), ..def.clone() };
        let names_results = results.is_none();
        let template =
            Template { def, results: results.unwrap_or_default(), pieces: Vec::new(), shown: Shown::default() };
        let mut compiler =
            Compiler { template, rest: format, names_results, wants_space: true, follows_punctuation: false, depth: 0 };
        let (pieces, _) = compiler.sequence()?;
        if !compiler.rest.is_empty() {
            return Err(compiler.expected("an element"));
        }
        let Template { def, mut results, shown, .. } = compiler.template;
        if names_results && results.is_empty() && def.results != Some(0) {
            results.push(OperandDef { name: "", variadic: def.results != Some(1) });
        }
        let is_left_out = |&(at, operand): &(usize, &OperandDef)| !operand.variadic && !shown.operands.contains(&at);
        match def.operands.iter().enumerate().find(is_left_out).filter(|_| !shown.all_operands) {
            Some((_, operand)) => Err(format!("the operand `{}` is not in it", operand.name)),
            None if shown.regions.len() < def.regions.len() => Err("a region is not in it".into()),
            None => Ok(Template { def, results, pieces, shown }),
        }
    }
}

impl Compiler {
    fn eat(&mut self, token: &str) -> bool {
        self.rest = self.rest.trim_start();
        self.rest.strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    fn expected(&self, what: &str) -> String {
        match self.rest.split_whitespace().next() {
            Some(next) => format!("expected {what} at `{next}`"),
            None => format!("expected {what} at its end"),
        }
    }

    fn expect(&mut self, token: &str) -> Compiled<()> {
        if self.eat(token) { Ok(()) } else { Err(self.expected(&format!("`{token}`"))) }
    }

    fn word(&mut self) -> &'static str {
        let rest = self.rest.trim_start();
        let length = rest.find(|next: char| !next.is_ascii_alphanumeric() && !"_-".contains(next));
        let word;
        (word, self.rest) = rest.split_at(length.unwrap_or(rest.len()));
        word
    }

    fn parenthesized<T>(&mut self, inside: impl FnOnce(&mut Self) -> Compiled<T>) -> Compiled<T> {
        self.expect("(")?;
        self.depth += 1;
        let value = if self.depth > MOST_NESTING { Err("it nests too deeply".into()) } else { inside(self) }?;
        self.depth -= 1;
        self.expect(")").map(|()| value)
    }

    /// Pieces, and which of them has a `^`.
    fn sequence(&mut self) -> Compiled<(Vec<Piece>, Option<usize>)> {
        let (mut pieces, mut anchor) = (Vec::new(), None);
        while !matches!(self.rest.trim_start().chars().next(), None | Some(')' | '|')) {
            let (spacing, piece) = ((self.wants_space, self.follows_punctuation), self.element()?);
            let is_anchor = self.eat("^");
            let piece = match piece {
                Piece::Field(field) if field.kind == FieldKind::Unit && self.depth > 0 && !pieces.is_empty() => {
                    Piece::Flag(field.name)
                }
                piece => piece,
            };
            if self.is_spaced(&piece, spacing) {
                pieces.push(Piece::Blank(" "));
            }
            anchor = if is_anchor { Some(pieces.len()) } else { anchor };
            pieces.push(piece);
        }
        self.rest = self.rest.trim_start();
        Ok((pieces, anchor))
    }

    /// Whether a space goes before `piece`. Notes what that means for the next.
    fn is_spaced(&mut self, piece: &Piece, (wants_space, follows_punctuation): (bool, bool)) -> bool {
        let (is_spaced, next) = match *piece {
            Piece::Flag(_) | Piece::Optional { .. } | Piece::Clauses(_) => return false,
            Piece::Blank(text) => (false, (false, text.is_empty())),
            Piece::Newline => (false, (false, follows_punctuation)),
            Piece::Attrs { .. } | Piece::Properties => (false, (wants_space, false)),
            Piece::Literal(text) => {
                let tight = if follows_punctuation { ">)}]," } else { "<>(){}[]," };
                let is_among = |marks: &str| text.len() == 1 && marks.contains(text);
                let is_word = text.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_');
                (wants_space && !is_among(tight), (!is_among("<({["), !is_word))
            }
            _ => (wants_space || !follows_punctuation, (true, false)),
        };
        (self.wants_space, self.follows_punctuation) = next;
        is_spaced
    }

    fn element(&mut self) -> Compiled<Piece> {
        if self.eat("`") {
            let text;
            (text, self.rest) = self.rest.split_once('`').ok_or("a literal is not closed")?;
            return Ok(match text {
                "" | " " => Piece::Blank(text),
                "\\n" | "\n" => Piece::Newline,
                _ => Piece::Literal(text),
            });
        }
        if self.eat("$") {
            return self.variable();
        }
        if self.rest.starts_with('(') {
            return self.optional();
        }
        Ok(match self.word() {
            "attr-dict" => Piece::Attrs { keyword: false },
            "attr-dict-with-keyword" => Piece::Attrs { keyword: true },
            "prop-dict" => {
                self.template.shown.properties = true;
                Piece::Properties
            }
            "operands" => {
                self.template.shown.all_operands = true;
                Piece::Operands
            }
            "regions" if self.template.def.regions.len() == 1 => {
                self.template.shown.regions.push(0);
                Piece::Region(0)
            }
            "type" => Piece::Types(self.parenthesized(Compiler::typed)?),
            "functional-type" => self.parenthesized(|compiler| {
                let inputs = compiler.typed()?;
                compiler.expect(",")?;
                Ok(Piece::Function(inputs, compiler.typed()?))
            })?,
            "qualified" => match self.parenthesized(Compiler::element)? {
                Piece::Field(field) => Piece::Attribute(field),
                piece => piece,
            },
            "oilist" => Piece::Clauses(self.parenthesized(Compiler::clauses)?),
            "custom" => self.custom()?,
            "" => return Err(self.expected("an element")),
            directive => return Err(format!("the directive `{directive}` is not supported")),
        })
    }

    fn optional(&mut self) -> Compiled<Piece> {
        let (present, anchor) = self.parenthesized(Compiler::sequence)?;
        let (absent, other_anchor) =
            if self.eat(":") { self.parenthesized(Compiler::sequence)? } else { Default::default() };
        self.expect("?")?;
        match (anchor, other_anchor) {
            (Some(anchor), None) => Ok(Piece::Optional { anchor, present, absent }),
            _ => Err("an optional group needs a `^` in its first part".into()),
        }
    }

    fn clauses(&mut self) -> Compiled<Vec<Vec<Piece>>> {
        let mut clauses = vec![self.sequence()?.0];
        while self.eat("|") {
            clauses.push(self.sequence()?.0);
        }
        Ok(clauses)
    }

    fn variable(&mut self) -> Compiled<Piece> {
        let (name, Template { def, shown, .. }) = (self.word(), &mut self.template);
        if let Some(position) = def.operands.iter().position(|operand| operand.name == name) {
            shown.operands.push(position);
            return Ok(Piece::Operand(position));
        }
        if let Some(position) = def.regions.iter().position(|region| region.name == name) {
            shown.regions.push(position);
            return Ok(Piece::Region(position));
        }
        let is_plain = |field: &&Field| field.member.is_none() && !field.kind.is_in_results();
        let field = def.field(name).filter(is_plain).ok_or(format!("the op has no operand or field `{name}`"))?;
        shown.fields.push(Name::new(name));
        Ok(Piece::Field(*field))
    }

    fn typed(&mut self) -> Compiled<Typed> {
        let (is_variable, name) = (self.eat("$"), self.word());
        let Template { def, results, shown, .. } = &mut self.template;
        let position = |groups: &[OperandDef]| groups.iter().position(|group| group.name == name);
        match (is_variable, name, position(&def.operands)) {
            (false, "operands", _) => Ok(Typed::Operands),
            (false, "results", _) => {
                shown.all_results = true;
                Ok(Typed::Results)
            }
            (false, ..) => Err("expected `$name`, `operands` or `results` in `type(…)`".into()),
            (true, _, Some(operand)) => Ok(Typed::Operand(operand)),
            (true, ..) => {
                if self.names_results
                    && position(results).is_none()
                    && def.results.is_none_or(|count| results.len() < count)
                {
                    results.push(OperandDef { name, variadic: false });
                }
                let result = position(results).ok_or(format!("the op has no operand or result `{name}`"))?;
                shown.results.push(result);
                Ok(Typed::Result(result))
            }
        }
    }

    fn custom(&mut self) -> Compiled<Piece> {
        self.expect("<")?;
        let name = self.word();
        self.expect(">")?;
        let list = match name {
            "DynamicIndexList" => return self.parenthesized(Compiler::index_list),
            "SameOperandsAndResultType" => ShortTypes::Same,
            "SelectOpType" => ShortTypes::Select,
            "ComplexOpType" => ShortTypes::Complex,
            "TupleOpType" => ShortTypes::Tuple,
            _ => return Err(format!("`custom<{name}>` is written in C++")),
        };
        self.template.shown.all_results = true;
        // They stand for all the op's types, whether or not those are listed.
        if self.eat("(") {
            while !self.eat(")") {
                self.element()?;
                self.eat(",");
            }
        }
        Ok(Piece::ShortTypes(list))
    }

    fn index_list(&mut self) -> Compiled<Piece> {
        match (self.element()?, self.expect(",").and_then(|()| self.element())?) {
            (Piece::Operand(operands), Piece::Field(field)) => Ok(Piece::IndexList(operands, field)),
            _ => Err("`custom<DynamicIndexList>` takes operands and a field".into()),
        }
    }
}
