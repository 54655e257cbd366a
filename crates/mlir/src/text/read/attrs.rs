//! Attributes and dictionaries.

use ir::{Attr, Dict, Elem, Handle, Name, TypeKind};
use smallvec::SmallVec;

use super::numbers::Literal;
use super::{Parser, Read};

impl Parser<'_> {
    pub fn attr(&mut self) -> Read<Attr> {
        if self.peek() == b'#' && self.at_alias() {
            return self.alias();
        }
        self.nested(|p| match p.peek() {
            b'"' => p.string_attr(),
            b'[' => Ok(Attr::Array(p.list::<_, Vec<_>>("[", "]", Parser::attr)?.into())),
            b'{' => p.dict().map(Attr::Dict),
            b'@' => p.symbol_attr(),

            b'#' => p.dialect_attr(),
            b'-' | b'0'..=b'9' => p.number_attr(),
            b'(' | b'!' => p.ty().map(Attr::Type),
            _ => p.keyword_attr(),
        })
    }

    fn keyword_attr(&mut self) -> Read<Attr> {
        match self.peek_word() {
            "" => Err(self.expected("an attribute")),
            "true" | "false" => self.boolean().map(Attr::Bool),
            "unit" => self.expect("unit").map(|()| Attr::Unit),
            "dense" => self.dense(),
            "sparse" => self.sparse(),
            "array" => self.dense_array(),
            "affine_map" => self.affine_map(),
            "strided" => self.strided(),
            "affine_set" | "opaque" => self.opaque_attr(),
            "dense_resource" => {
                self.expect("dense_resource")?;
                let key = self.between("<", ">", |p| p.name("the key of a resource"))?;
                Ok(Attr::Resource(self.colon_type()?, Handle::new(key)))
            }
            "distinct" => {
                self.expect("distinct")?;
                Ok(Attr::Opaque(format!("distinct{}{}", self.bracketed()?, self.bracketed()?).into()))
            }
            "loc" => {
                self.expect("loc")?;
                self.charged(|p| p.between("(", ")", Parser::location)).map(Attr::Location)
            }
            _ => self.ty().map(Attr::Type),
        }
    }

    /// `strided<[4, ?], offset: 2>`, spelled as MLIR does so that equal types have equal texts.
    fn strided(&mut self) -> Read<Attr> {
        let size = |p: &mut Self| if p.eat("?") { Ok("?".to_owned()) } else { p.int().map(|size| size.to_string()) };
        self.expect("strided")?;
        self.between("<", ">", |p| {
            let strides: Vec<String> = p.list("[", "]", size)?;
            let offset = if p.eat(",") {
                p.expect("offset").and_then(|()| p.expect(":")).and_then(|()| size(p))?
            } else {
                "0".into()
            };
            let offset = if offset == "0" { String::new() } else { format!(", offset: {offset}") };
            Ok(Attr::Opaque(format!("strided<[{}]{offset}>", strides.join(", ")).into()))
        })
    }

    fn string_attr(&mut self) -> Read<Attr> {
        let string = Attr::Str(self.string()?.into());
        Ok(if self.eat(":") { Attr::Opaque(format!("{string} : {}", self.ty()?).into()) } else { string })
    }

    /// `@name` or `@outer::@inner`
    pub fn symbol_attr(&mut self) -> Read<Attr> {
        let first = self.symbol()?;
        if !self.at("::") {
            return Ok(Attr::Symbol(first));
        }
        let mut path = vec![first];
        while self.eat("::") {
            path.push(self.symbol()?);
        }
        Ok(Attr::SymbolPath(path.into()))
    }

    fn number_attr(&mut self) -> Read<Attr> {
        let start = self.position;
        let literal = self.literal()?;
        let written = &self.text[start..self.previous_end];
        let elem = match literal {
            _ if self.eat(":") => match self.ty()?.kind() {
                TypeKind::Scalar(elem) => *elem,
                TypeKind::Opaque(ty) => return Ok(Attr::Opaque(format!("{written} : {ty}").into())),
                _ => return Err(self.error(start, "a number needs an integer or floating-point type")),
            },
            Literal::Float(_) => Elem::F64,
            _ => Elem::I64,
        };
        let value = self.typed(literal, elem, start)?;
        Ok(match elem {
            Elem::Bool => Attr::Bool(value != 0),
            Elem::Float(kind) => Attr::Float(value as u64, kind),
            _ => Attr::Int(value, elem),
        })
    }

    /// `array<i64: 1, 2>`
    fn dense_array(&mut self) -> Read<Attr> {
        let start = self.position;
        self.expect("array")?;
        self.expect("<")?;
        let TypeKind::Scalar(elem) = *self.ty()?.kind() else {
            self.rewind(start);
            return self.opaque_attr();
        };
        let mut values = SmallVec::<[i64; 8]>::new();
        if self.eat(":") {
            self.separated(|p| p.number(elem).map(|value| values.push(value)))?;
        }
        self.expect(">")?;
        Ok(Attr::DenseArray(elem, values.as_slice().into()))
    }

    fn dialect_attr(&mut self) -> Read<Attr> {
        let start = self.position;
        self.advance(1);
        let name = self.word("the name of a dialect")?;
        if let Some(syntax) = self.syntax_of(name)
            && let Some(attr) = (syntax.attr)(self, name)?
        {
            return Ok(attr);
        }
        self.rewind(start);
        self.opaque_attr()
    }

    pub(super) fn opaque_attr(&mut self) -> Read<Attr> {
        let text = self.opaque()?;
        Ok(Attr::Opaque(if self.eat(":") { format!("{text} : {}", self.ty()?) } else { text }.into()))
    }

    /// `{name = value, flag}`
    pub fn dict(&mut self) -> Read<Dict> {
        self.entries("{", "}")
    }

    /// The entries of a dictionary, between these brackets.
    pub fn entries(&mut self, open: &'static str, close: &'static str) -> Read<Dict> {
        let start = self.position;
        let entries: SmallVec<[(Name, Attr); 4]> = self.list(open, close, |p| {
            let name = p.name("the name of an attribute")?;
            Ok((name, if p.eat("=") { p.attr()? } else { Attr::Unit }))
        })?;
        self.distinct_entries(&entries, start)
    }

    /// The dictionary of entries that began at `start`, none of which may repeat a name.
    pub fn distinct_entries(&self, entries: &[(Name, Attr)], start: usize) -> Read<Dict> {
        let dict: Dict = entries.iter().cloned().collect();
        if dict.entries().len() < entries.len()
            && let Some(name) = itertools::Itertools::duplicates(entries.iter().map(|(name, _)| name)).next()
        {
            return Err(self.error(start, format!("`{name}` is given twice")));
        }
        Ok(dict)
    }

    /// A dictionary, if one is next.
    #[inline]
    pub fn optional_dict(&mut self) -> Read<Dict> {
        if self.peek() == b'{' && !self.at("{-#") { self.dict() } else { Ok(Dict::EMPTY) }
    }
}
