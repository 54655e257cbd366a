//! Custom forms that an op's entry gives as a template.

mod fields;
mod read;
mod write;

pub use self::fields::{read_field, write_field};
use ir::Name;
use ir::ops::{Field, FieldKind, OpDef};

pub struct Template {
    def: OpDef,
    pieces: Vec<Piece>,
    /// The fields that have a piece, and so are not among `%attrs`.
    shown: Vec<Name>,
    /// Whether some piece gives the result types. If none does, they are inferred.
    shows_results: bool,
}

enum Piece {
    /// The text to write, and the words and punctuation in it to read.
    Literal(&'static str, Vec<&'static str>),
    /// The operand, or run of operands, at this position in the definition.
    Operand(usize),
    Field(Field),
    /// A field that holds `#dialect.keyword<…>`, written as `keyword<…>`. It has the text before `<`.
    Flags(Field, String),
    Optional(Vec<Piece>),
    Operands,
    Attrs,
    OperandType(usize),
    Types(TypeList),
}

#[derive(Clone, Copy, PartialEq)]
enum TypeList {
    Function,
    Same,
    Results,
    Operands,
    Pairwise,
    Select,
    Complex,
    Tuple,
}

fn split_word(text: &'static str) -> (&'static str, &'static str) {
    text.split_at(text.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(text.len()))
}

fn tokens(mut text: &'static str) -> Vec<&'static str> {
    let next = || {
        text = text.trim_start();
        let length = if text.starts_with("->") { 2 } else { split_word(text).0.len().max(1) };
        let token;
        (token, text) = text.split_at_checked(length)?;
        Some(token)
    };
    std::iter::from_fn(next).collect()
}

impl Template {
    /// Panics if the template is malformed, which a test of the whole registry rules out.
    pub fn new(def: &OpDef, text: &'static str) -> Template {
        let mut template = Template {
            def: OpDef { interfaces: Default::default(), ..def.clone() },
            pieces: Vec::new(),
            shown: Vec::new(),
            shows_results: def.results == Some(0),
        };
        template.pieces = template.compile(text);
        template
    }

    fn compile(&mut self, mut text: &'static str) -> Vec<Piece> {
        let mut pieces = Vec::new();
        while !text.is_empty() {
            let piece;
            (piece, text) = if let Some(rest) = text.strip_prefix("[?") {
                let (inner, rest) = rest.split_once("?]").expect("an optional part ends");
                (Piece::Optional(self.compile(inner)), rest)
            } else if let Some(rest) = text.strip_prefix("%type(") {
                let (name, rest) = rest.split_once(')').expect("`%type(` ends");
                (Piece::OperandType(self.operand(name).expect("`%type` names an operand")), rest)
            } else if let Some((name, rest)) = text.strip_prefix('$').map(split_word) {
                (self.named(name, pieces.last()), rest)
            } else if let Some((name, rest)) = text.strip_prefix('%').map(split_word) {
                (self.directive(name), rest)
            } else {
                let end = ["[?", "$", "%"].iter().filter_map(|mark| text.find(mark)).min().unwrap_or(text.len());
                (Piece::Literal(&text[..end], tokens(&text[..end])), &text[end..])
            };
            pieces.push(piece);
        }
        pieces
    }

    fn operand(&self, name: &str) -> Option<usize> {
        self.def.operands.iter().position(|operand| operand.name == name)
    }

    fn named(&mut self, name: &str, previous: Option<&Piece>) -> Piece {
        if let Some(position) = self.operand(name) {
            return Piece::Operand(position);
        }
        let def = &self.def;
        let field = def.field(name).filter(|field| field.member.is_none());
        let field = field.unwrap_or_else(|| panic!("`{}` has no operand or plain field `{name}`", def.name));
        self.shown.push(field.name);
        match (field.kind, previous) {
            (FieldKind::Any, Some(Piece::Literal(text, _))) if text.ends_with(char::is_alphabetic) => {
                Piece::Flags(*field, format!("#{}.{}", def.name.dialect(), text.trim_start()))
            }
            _ => Piece::Field(*field),
        }
    }

    fn directive(&mut self, name: &str) -> Piece {
        let list = match name {
            "operands" => return Piece::Operands,
            "attrs" => return Piece::Attrs,
            "types" => return Piece::Types(TypeList::Operands),
            "function" => TypeList::Function,
            "same" => TypeList::Same,
            "results" => TypeList::Results,
            "pairwise" => TypeList::Pairwise,
            "select" => TypeList::Select,
            "complex" => TypeList::Complex,
            "tuple" => TypeList::Tuple,
            _ => panic!("`{}` has the unknown piece `%{name}`", self.def.name),
        };
        self.shows_results = true;
        Piece::Types(list)
    }
}
