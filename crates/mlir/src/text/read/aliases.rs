//! Aliases, and the text of types and attributes that are kept without being understood.
//!
//! Aliases are expanded, so a few lines could stand for exponentially much. Each one therefore knows
//! its expanded size and depth, and each use is charged for them.

use std::fmt::Write;

use ir::{Attr, Location};
use rustc_hash::FxHashMap;

use super::scan::is_word_byte;
use super::{MOST_NESTING, Parser, Read};

/// Aliases may expand to this many bytes, plus [`EXPANSION_FACTOR`] times the size of the input.
const EXPANSION_ALLOWANCE: usize = 16 << 20;
const EXPANSION_FACTOR: usize = 32;

struct Alias {
    value: Attr,
    size: usize,
    depth: usize,
}

#[derive(Default)]
pub(super) struct Aliases<'a> {
    /// By name with its sigil. A type is held as an attribute.
    defined: FxHashMap<&'a str, Alias>,
    /// The expanded size of all uses so far, or of those in the definition being read.
    pub used: usize,
    /// The part of all that was used which will be printed in full. Locations of ops stay shared.
    charged: usize,
    /// Stand-ins for locations that are defined further on, with their first use.
    pub awaited: FxHashMap<&'a str, (Location, usize)>,
}

impl Aliases<'_> {
    pub fn has_locations(&self) -> bool {
        self.defined.values().any(|alias| matches!(alias.value, Attr::Location(_)))
    }

    pub fn get(&self, name: &str) -> Option<&Attr> {
        self.defined.get(name).map(|alias| &alias.value)
    }
}

impl<'a> Parser<'a> {
    /// `#name = attribute` or `!name = type`
    pub(super) fn alias_definition(&mut self) -> Read<()> {
        let (start, sigil) = (self.position, self.peek());
        let name = self.sigil_name(sigil, "the name of an alias")?;
        if name.contains('.') {
            return Err(self.error(start, "the name of an alias can't have a dot, which marks a dialect"));
        }
        if self.aliases.defined.contains_key(name) {
            return Err(self.error(start, format!("`{name}` is defined twice")));
        }
        self.expect("=")?;
        (self.aliases.used, self.deepest) = (0, 0);
        let value = match sigil {
            b'!' => Attr::Type(self.ty()?),
            _ if self.eat("loc") => Attr::Location(self.between("(", ")", Parser::location)?),
            _ => self.attr()?,
        };
        let size = self.aliases.used.saturating_add(self.previous_end - start);
        self.aliases.defined.insert(name, Alias { value, size, depth: self.deepest });
        Ok(())
    }

    /// Whether the `#name` or `!name` that is next is an alias, and not a dialect's own.
    pub(super) fn at_alias(&self) -> bool {
        let end = self.run_end(self.position + 1, |byte| is_word_byte(byte) && byte != b'.');
        !matches!(self.byte_at(end), b'.' | b'<')
    }

    /// The value of the alias that is next, which stays shared and may reach the depth `limit`.
    pub(super) fn shared_alias(&mut self, limit: usize) -> Read<Attr> {
        let start = self.position;
        let name = self.sigil_name(self.peek(), "the name of an alias")?;
        self.use_alias(name, limit, start)
    }

    /// The value of the alias that is next, which will be printed in full.
    pub(super) fn alias(&mut self) -> Read<Attr> {
        self.charged(|p| p.shared_alias(MOST_NESTING))
    }

    fn use_alias(&mut self, name: &str, limit: usize, start: usize) -> Read<Attr> {
        let Some(alias) = self.aliases.defined.get(name) else {
            let report = self.report(start..start + name.len(), format!("`{name}` is not defined before this use"));
            return Err(Box::new(report.suggest(name, self.aliases.defined.keys())));
        };
        let (value, depth) = (alias.value.clone(), alias.depth);
        self.aliases.used = self.aliases.used.saturating_add(alias.size);
        self.reach(self.depth + depth, limit, start)?;
        Ok(value)
    }

    /// Reads something whose aliases will be printed in full.
    pub(super) fn charged<T>(&mut self, read: impl FnOnce(&mut Self) -> Read<T>) -> Read<T> {
        let (start, earlier) = (self.position, std::mem::take(&mut self.aliases.used));
        let value = read(self)?;
        self.aliases.charged = self.aliases.charged.saturating_add(self.aliases.used);
        self.aliases.used = self.aliases.used.saturating_add(earlier);
        let limit = EXPANSION_ALLOWANCE + EXPANSION_FACTOR * (self.text.len() - self.start);
        if self.aliases.charged > limit {
            return Err(self.error(start, format!("aliases expand to more than the limit of {} MiB", limit >> 20)));
        }
        Ok(value)
    }

    /// A name, with any sigil and any `<…>` after it, as text.
    pub(super) fn opaque(&mut self) -> Read<String> {
        let (start, end) = (self.position, self.run_end(self.position + 1, is_word_byte));
        let has_sigil = !is_word_byte(self.peek());
        self.advance_to(end);
        let has_body = self.peek() == b'<' && (self.position == end || !has_sigil);
        Ok(self.text[start..end].to_owned() + &if has_body { self.bracketed()? } else { String::new() })
    }

    /// The text from the bracket that is next to the one that closes it, with aliases expanded.
    pub fn bracketed(&mut self) -> Read<String> {
        let start = self.position;
        if !matches!(self.peek(), b'<' | b'[' | b'(' | b'{') {
            return Err(self.expected("an opening bracket"));
        }
        let (mut text, mut closers) = (String::new(), Vec::new());
        let (mut copied, mut offset) = (start, start);
        while offset == start || !closers.is_empty() {
            let (byte, mut next) = (self.byte_at(offset), offset + 1);
            match byte {
                _ if offset >= self.text.len() => {
                    return Err(Box::new(self.report(start..start + 1, "this bracket is never closed")));
                }
                b'<' if self.byte_at(next) == b'=' => {}
                b'<' => closers.push(b'>'),
                b'[' => closers.push(b']'),
                b'(' => closers.push(b')'),
                b'{' => closers.push(b'}'),
                b'-' if self.byte_at(next) == b'>' => next += 1,
                b'>' if self.byte_at(next) == b'=' && closers.last() != Some(&b'>') => {}
                b'>' | b']' | b')' | b'}' if closers.pop() != Some(byte) => {
                    return Err(Box::new(self.report(offset..next, "this does not match the last opening bracket")));
                }
                b'"' => next = self.string_end(offset)?,
                b'/' if self.byte_at(next) == b'/' && self.byte_at(offset - 1).is_ascii_whitespace() => {
                    next = self.line_end(offset);
                }
                b'#' | b'!' => {
                    next = self.run_end(next, is_word_byte);
                    let name = &self.text[offset..next];
                    if self.byte_at(next) != b'<' && self.aliases.get(name).is_some() {
                        let value = self.charged(|p| p.use_alias(name, MOST_NESTING, offset))?;
                        write!(text, "{}{value}", &self.text[copied..offset]).expect("writing to memory succeeds");
                        copied = next;
                    }
                }
                _ => {}
            }
            offset = next;
        }
        text.push_str(&self.text[copied..offset]);
        self.advance_to(offset);
        // It would be printed as it is, and make the output no text.
        if text.bytes().any(|byte| byte.is_ascii_control() && !byte.is_ascii_whitespace()) {
            return Err(self.error(start, "this holds a control character; in a string, write it as an escape"));
        }
        Ok(if text.contains('\r') { text.replace("\r\n", "\n") } else { text })
    }
}
