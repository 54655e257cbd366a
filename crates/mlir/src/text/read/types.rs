//! Types.

use ir::{AffineMap, Attr, DYNAMIC, Elem, Quantized, Shape, Sign, Type, TypeKind, Types};

use super::{Parser, Read};

/// The longest text of a tensor type that is remembered.
const LONGEST_CACHED: usize = 160;

fn opaque(text: String) -> Type {
    Type::new(&TypeKind::Opaque(text.into()))
}

/// Whether `word` is a builtin type that is kept as text.
fn is_opaque_builtin(word: &str) -> bool {
    let width = ["i", "si", "ui"].iter().find_map(|prefix| word.strip_prefix(prefix));
    matches!(word, "none" | "f80" | "f128") || width.is_some_and(|bits| bits.parse::<u32>().is_ok())
}

impl<'a> Parser<'a> {
    /// A program repeats a few tensor types many times, so they are looked up by their text.
    #[inline]
    pub fn ty(&mut self) -> Read<Type> {
        let Some(text) = self.tensor_text() else { return self.nested(Parser::uncached_type) };
        if let Some(&ty) = self.tensor_types.get(text) {
            self.advance(text.len());
            return Ok(ty);
        }
        let (end, used) = (self.position + text.len(), self.aliases.used);
        let ty = self.nested(Parser::uncached_type)?;
        if self.previous_end == end && self.aliases.used == used && used < usize::MAX {
            self.tensor_types.insert(text, ty);
        }
        Ok(ty)
    }

    /// A guess at the text of the tensor type that is next.
    #[inline]
    fn tensor_text(&self) -> Option<&'a [u8]> {
        const OPENING: &[u8] = b"tensor<";
        let rest = self.rest();
        let mut open = 1;
        let length = rest.strip_prefix(OPENING)?.iter().take(LONGEST_CACHED).position(|&byte| {
            open += i32::from(byte == b'<') - i32::from(byte == b'>');
            open == 0
        })?;
        Some(&rest[..=OPENING.len() + length])
    }

    fn uncached_type(&mut self) -> Read<Type> {
        match self.peek() {
            b'(' => return self.function_type().map(|(inputs, results)| Type::function(&inputs, &results)),
            b'!' => return self.dialect_type(),
            _ => {}
        }
        let word = self.peek_word();
        if let Some(elem) = Elem::from_keyword(word) {
            self.advance(word.len());
            Ok(elem.into())
        } else if self.eat("tensor") {
            self.between("<", ">", Parser::tensor_contents)
        } else if self.eat("tuple") {
            Ok(Type::new(&TypeKind::Tuple(self.list("<", ">", Parser::ty)?)))
        } else if self.eat("complex") {
            let part = self.between("<", ">", Parser::ty)?;
            Ok(match part.kind() {
                TypeKind::Scalar(Elem::Float(kind)) => Elem::Complex(*kind).into(),
                _ => opaque(format!("complex<{part}>")),
            })
        } else if self.eat("vector") || self.eat("memref") {
            self.between("<", ">", Parser::container_contents).map(|contents| opaque(format!("{word}<{contents}>")))
        } else if is_opaque_builtin(word) {
            self.opaque().map(opaque)
        } else {
            Err(Box::new(self.expected("a type").suggest(word, ["tensor", "tuple", "complex", "index"])))
        }
    }

    fn tensor_contents(&mut self) -> Read<Type> {
        let shape = if self.eat("*") { self.times().map(|()| None)? } else { Some(self.dimensions()?) };
        let start = self.position;
        let element = self.ty()?;
        let encoding = if shape.is_some() && self.eat(",") { Some(self.attr()?) } else { None };
        self.valid_type(start, &TypeKind::Tensor { shape, element, encoding })
    }

    /// What is inside a vector or a memref type, spelled as MLIR does.
    fn container_contents(&mut self) -> Read<String> {
        let mut text = String::new();
        loop {
            let (start, end) = (self.position, self.digits_end(self.position));
            if self.eat("[") {
                text += &format!("[{}]", self.int()?);
                self.expect("]")?;
            } else if self.eat("?") || self.eat("*") {
                text += &self.text[start..=start];
            } else if end > start {
                self.advance_to(end);
                text += &self.text[start..end];
            } else {
                break;
            }
            self.times()?;
            text.push('x');
        }
        text += &self.ty()?.to_string();
        while self.eat(",") {
            match self.attr()? {
                Attr::Int(0, _) => {}
                Attr::Map(map) if *map == AffineMap::projection(map.dims, 0..map.dims) => {}
                Attr::Int(space, Elem::I64) => text += &format!(", {space}"),
                other => text += &format!(", {other}"),
            }
        }
        Ok(text)
    }

    fn valid_type(&self, start: usize, kind: &TypeKind) -> Read<Type> {
        kind.validate().map(|()| Type::new(kind)).map_err(|fault| self.error(start, fault))
    }

    fn dimensions(&mut self) -> Read<Shape> {
        let mut shape = Shape::new();
        loop {
            let (start, end) = (self.position, self.digits_end(self.position));
            if self.eat("?") {
                shape.push(DYNAMIC);
            } else if end > start {
                self.advance_to(end);
                shape.push(self.text[start..end].parse().map_err(|_| self.error(start, "this size is too large"))?);
            } else {
                return Ok(shape);
            }
            self.times()?;
        }
    }

    /// An `x` that need not end a word.
    pub fn times(&mut self) -> Read<()> {
        if self.peek() != b'x' {
            return Err(self.expected("`x`"));
        }
        self.advance(1);
        Ok(())
    }

    fn dialect_type(&mut self) -> Read<Type> {
        let start = self.position;
        if self.at_alias() {
            self.alias()?.as_type().ok_or_else(|| self.error(start, "this is not a type"))
        } else if let Some(ty) = self.registered_type()? {
            Ok(ty)
        } else if let Some(quantized) = self.quantized()? {
            self.valid_type(start, &TypeKind::Quantized(Box::new(quantized)))
        } else {
            self.rewind(start);
            self.opaque().map(opaque)
        }
    }

    fn registered_type(&mut self) -> Read<Option<Type>> {
        let name = self.text[self.position + 1..].split(|c: char| !c.is_alphanumeric() && c != '_').next();
        name.and_then(|name| self.syntax_of(name)).map_or(Ok(None), |syntax| (syntax.ty)(self))
    }

    /// `!quant.uniform<i8<-127:127>:f32:0, {0.5:1, 0.25}>`, unless it is stored in floats or has a
    /// scale for each block.
    fn quantized(&mut self) -> Read<Option<Quantized>> {
        let start = self.position;
        if !(self.eat("!quant.uniform") && self.eat("<")) {
            return Ok(None);
        }
        let word = self.word("a storage type")?;
        let signs = [("i", Sign::Signless), ("si", Sign::Signed), ("u", Sign::Unsigned), ("ui", Sign::Unsigned)];
        let integer = |&(prefix, sign): &(&str, Sign)| Some((sign, word.strip_prefix(prefix)?.parse::<u32>().ok()?));
        let storage = match signs.iter().find_map(integer) {
            Some((sign, bits @ 1..=32)) => Elem::Int(sign, bits as u8),
            Some(_) => return Err(self.error(start, "a quantized type is stored in 1 to 32 bits")),
            None => return Ok(None),
        };
        let (least, most) = (*storage.int_range().start() as i64, *storage.int_range().end() as i64);
        let (storage_min, storage_max) =
            if self.at("<") { self.between("<", ">", Parser::storage_range)? } else { (least, most) };
        self.expect(":")?;
        let Some(expressed) = self.ty()?.elem().filter(|elem| elem.is_float()) else { return Ok(None) };
        let axis = match self.eat(":") {
            true if self.at("{") => return Ok(None),
            true => Some(self.int()?),
            false => None,
        };
        self.expect(",")?;
        let (scales, zero_points): (Vec<u64>, Vec<i64>) = match axis {
            Some(_) => self.list("{", "}", Parser::scale_and_zero_point)?,
            None => self.scale_and_zero_point().map(|(scale, zero_point)| (vec![scale], vec![zero_point]))?,
        };
        self.expect(">")?;
        Ok(Some(Quantized { storage, expressed, storage_min, storage_max, axis, scales, zero_points }))
    }

    fn storage_range(&mut self) -> Read<(i64, i64)> {
        let least = self.int()?;
        self.expect(":")?;
        Ok((least, self.int()?))
    }

    fn scale_and_zero_point(&mut self) -> Read<(u64, i64)> {
        Ok((self.number(Elem::F64)? as u64, if self.eat(":") { self.int()? } else { 0 }))
    }

    /// One type or more, separated by commas.
    pub fn types(&mut self) -> Read<Types> {
        let mut types = Types::new();
        self.separated(|p| p.ty().map(|ty| types.push(ty)))?;
        Ok(types)
    }

    /// What follows an arrow: one type, or any number in parentheses.
    pub fn result_types(&mut self) -> Read<Types> {
        if self.at("(") { self.list("(", ")", Parser::ty) } else { Ok(Types::from_slice(&[self.ty()?])) }
    }

    /// `(inputs) -> results`
    pub fn function_type(&mut self) -> Read<(Types, Types)> {
        let start = self.position;
        if self.at("!") {
            let signature = self.ty()?.signature().ok_or_else(|| self.error(start, "this is not a function type"))?;
            return Ok((signature.0.into(), signature.1.into()));
        }
        let inputs = self.list("(", ")", Parser::ty)?;
        self.expect("->")?;
        Ok((inputs, self.result_types()?))
    }

    /// `: type`
    pub fn colon_type(&mut self) -> Read<Type> {
        self.expect(":")?;
        self.ty()
    }
}
