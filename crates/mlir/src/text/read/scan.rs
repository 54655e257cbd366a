//! Punctuation, words, strings and lists.

use std::borrow::Cow;
use std::ops::Range;

use ir::Name;
use memchr::{memchr, memchr3};

use super::{Parser, Read};

/// How much of a long token an error shows.
const LONGEST_SHOWN_TOKEN: usize = 60;

#[inline]
pub(super) fn is_word_byte(byte: u8) -> bool {
    static TABLE: [bool; 256] = word_bytes(false);
    TABLE[usize::from(byte)]
}

const fn word_bytes(with_hyphen: bool) -> [bool; 256] {
    let (mut table, mut byte) = ([false; 256], 0u8);
    while byte < 128 {
        table[byte as usize] = byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | b'.');
        byte += 1;
    }
    table[b'-' as usize] = with_hyphen;
    table
}

/// Whether `byte` may be in the name of a value, a block or an alias.
#[inline]
pub(super) fn is_name_byte(byte: u8) -> bool {
    static TABLE: [bool; 256] = word_bytes(true);
    TABLE[usize::from(byte)]
}

impl<'a> Parser<'a> {
    pub fn position(&self) -> usize {
        self.position
    }

    /// Returns to an earlier [`Parser::position`].
    pub fn rewind(&mut self, position: usize) {
        self.position = position;
    }

    pub(super) fn at_end(&self) -> bool {
        self.position >= self.text.len()
    }

    #[inline]
    pub fn rest(&self) -> &'a [u8] {
        &self.text.as_bytes()[self.position..]
    }

    /// Zero past the end.
    #[inline]
    pub(super) fn byte_at(&self, offset: usize) -> u8 {
        self.text.as_bytes().get(offset).copied().unwrap_or(0)
    }

    #[inline]
    pub fn peek(&self) -> u8 {
        self.byte_at(self.position)
    }

    /// The end of the run of bytes that starts at `offset` and passes `test`.
    #[inline]
    pub(super) fn run_end(&self, offset: usize, test: impl Fn(u8) -> bool) -> usize {
        let rest = self.text.as_bytes().get(offset..).unwrap_or_default();
        offset + rest.iter().position(|&byte| !test(byte)).unwrap_or(rest.len())
    }

    /// Passes a token of `length` bytes, and the space and comments after it.
    #[inline]
    pub(super) fn advance(&mut self, length: usize) {
        self.advance_to(self.position + length);
    }

    #[inline]
    pub(super) fn advance_to(&mut self, end: usize) {
        self.previous_end = end;
        let mut position = end;
        loop {
            match self.byte_at(position) {
                b' ' | b'\n' | b'\t' | b'\r' => position += 1,
                b'/' if self.byte_at(position + 1) == b'/' => position = self.line_end(position),
                _ => break,
            }
        }
        self.position = position;
    }

    pub(super) fn line_end(&self, offset: usize) -> usize {
        memchr(b'\n', &self.text.as_bytes()[offset..]).map_or(self.text.len(), |length| offset + length)
    }

    /// Roughly the token at `offset`, for an error to point at.
    pub(super) fn token_at(&self, offset: usize) -> Range<usize> {
        let Some(first) = self.text[offset..].chars().next() else { return offset..offset };
        let starts_word = first.is_ascii() && (is_word_byte(first as u8) || "%#!@^".contains(first));
        let end = if starts_word { self.run_end(offset + 1, is_word_byte) } else { offset + first.len_utf8() };
        offset..end.min(offset + LONGEST_SHOWN_TOKEN)
    }

    /// Passes some punctuation or a whole word, if it is next.
    #[inline]
    pub fn eat(&mut self, token: &str) -> bool {
        let found = self.at(token);
        if found {
            self.advance(token.len());
        }
        found
    }

    #[inline]
    pub fn at(&self, token: &str) -> bool {
        let is_word = token.bytes().last().is_some_and(is_word_byte);
        // Tokens are so short that a loop beats a call to `memcmp`.
        self.rest().get(..token.len()).is_some_and(|next| token.bytes().enumerate().all(|(at, byte)| next[at] == byte))
            && !(is_word && is_word_byte(self.byte_at(self.position + token.len())))
    }

    #[inline]
    pub fn expect(&mut self, token: &str) -> Read<()> {
        if self.eat(token) { Ok(()) } else { Err(self.expected_token(token)) }
    }

    #[cold]
    fn expected_token(&self, token: &str) -> Box<ir::diagnostic::Diagnostic> {
        self.expected(&format!("`{token}`"))
    }

    /// Passes `key =`.
    pub fn expect_key(&mut self, key: &str) -> Read<()> {
        self.expect(key)?;
        self.expect("=")
    }

    /// Passes `, key =`, if that is next.
    pub fn eat_next_key(&mut self, key: &str) -> bool {
        let start = self.position;
        let found = self.eat(",") && self.eat(key) && self.eat("=");
        if !found {
            self.rewind(start);
        }
        found
    }

    /// The identifier that is next, or an empty string.
    #[inline]
    pub fn peek_word(&self) -> &'a str {
        let starts = self.peek().is_ascii_alphabetic() || self.peek() == b'_';
        if starts { &self.text[self.position..self.run_end(self.position, is_word_byte)] } else { "" }
    }

    #[inline]
    pub fn word(&mut self, what: &str) -> Read<&'a str> {
        let word = self.peek_word();
        if word.is_empty() {
            return Err(self.expected(what));
        }
        self.advance(word.len());
        Ok(word)
    }

    /// The position among `cases` of the word that is next.
    pub fn one_of(&mut self, cases: &[&str]) -> Read<usize> {
        let word = self.peek_word();
        let Some(index) = cases.iter().position(|case| *case == word) else {
            return Err(Box::new(self.expected(&format!("one of {}", cases.join(", "))).suggest(word, cases)));
        };
        self.advance(word.len());
        Ok(index)
    }

    /// The end of the name after the sigil at `offset`.
    #[inline]
    pub(super) fn name_end(&self, offset: usize) -> usize {
        self.run_end(offset + 1, is_name_byte)
    }

    /// A name with its sigil, such as `^bb1`.
    #[inline]
    pub(super) fn sigil_name(&mut self, sigil: u8, what: &str) -> Read<&'a str> {
        let (start, end) = (self.position, self.name_end(self.position));
        if self.peek() != sigil || end == start + 1 {
            return Err(self.expected(what));
        }
        self.advance_to(end);
        Ok(&self.text[start..end])
    }

    /// The offset after the string whose opening quote is at `start`.
    pub(super) fn string_end(&self, start: usize) -> Read<usize> {
        let mut offset = start + 1;
        while let Some(length) = self.text.as_bytes().get(offset..).and_then(|rest| memchr3(b'"', b'\\', b'\n', rest)) {
            match self.byte_at(offset + length) {
                b'"' => return Ok(offset + length + 1),
                b'\\' => offset += length + 2,
                _ => break,
            }
        }
        Err(Box::new(self.report(start..start + 1, "this string is not closed on its line")))
    }

    /// A string, with its escapes resolved.
    pub fn string(&mut self) -> Read<Cow<'a, [u8]>> {
        if self.peek() != b'"' {
            return Err(self.expected("a string"));
        }
        let (start, end) = (self.position, self.string_end(self.position)?);
        self.advance_to(end);
        let raw = &self.text.as_bytes()[start + 1..end - 1];
        if memchr(b'\\', raw).is_none() {
            return Ok(Cow::Borrowed(raw));
        }
        unescape(raw).map(Cow::Owned).ok_or_else(|| self.error(start, "this string has an unknown escape"))
    }

    /// An identifier or a string.
    pub(super) fn name(&mut self, what: &str) -> Read<Name> {
        if self.peek() != b'"' {
            return self.word(what).map(Name::new);
        }
        let start = self.position;
        let bytes = self.string()?;
        std::str::from_utf8(&bytes).map(Name::new).map_err(|_| self.error(start, "a name must be UTF-8"))
    }

    /// `@name`
    pub fn symbol(&mut self) -> Read<Name> {
        if !self.eat("@") {
            return Err(self.expected("a symbol such as `@main`"));
        }
        self.name("a symbol's name")
    }

    /// One item or more, separated by commas.
    #[inline]
    pub fn separated(&mut self, mut item: impl FnMut(&mut Self) -> Read<()>) -> Read<()> {
        loop {
            item(self)?;
            if !self.eat(",") {
                return Ok(());
            }
        }
    }

    /// Any number of items, separated by commas, between `open` and `close`.
    #[inline]
    pub fn delimited(&mut self, open: &str, close: &str, item: impl FnMut(&mut Self) -> Read<()>) -> Read<()> {
        self.expect(open)?;
        if self.eat(close) {
            return Ok(());
        }
        self.separated(item)?;
        if self.eat(close) { Ok(()) } else { Err(self.expected(&format!("`,` or `{close}`"))) }
    }

    /// As [`Parser::delimited`], collecting the items.
    #[inline]
    pub fn list<T, C>(&mut self, open: &str, close: &str, mut item: impl FnMut(&mut Self) -> Read<T>) -> Read<C>
    where
        C: Default + Extend<T>,
    {
        let mut items = C::default();
        self.delimited(open, close, |p| item(p).map(|item| items.extend([item])))?;
        Ok(items)
    }

    /// One thing between `open` and `close`.
    pub fn between<T>(&mut self, open: &str, close: &str, read: impl FnOnce(&mut Self) -> Read<T>) -> Read<T> {
        self.expect(open)?;
        let value = read(self)?;
        self.expect(close)?;
        Ok(value)
    }
}

fn unescape(mut raw: &[u8]) -> Option<Vec<u8>> {
    let digit = |byte: u8| char::from(byte).to_digit(16);
    let mut bytes = Vec::with_capacity(raw.len());
    loop {
        let (byte, rest) = match raw {
            [] => return Some(bytes),
            [b'\\', byte @ (b'"' | b'\\'), rest @ ..] => (*byte, rest),
            [b'\\', b'n', rest @ ..] => (b'\n', rest),
            [b'\\', b't', rest @ ..] => (b'\t', rest),
            [b'\\', high, low, rest @ ..] => ((digit(*high)? << 4 | digit(*low)?) as u8, rest),
            [b'\\', ..] => return None,
            [byte, rest @ ..] => (*byte, rest),
        };
        bytes.push(byte);
        raw = rest;
    }
}
