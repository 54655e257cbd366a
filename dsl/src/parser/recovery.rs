//! Reporting mistakes, finding where to carry on, and the limit on nesting.

use chumsky::prelude::*;

use super::{Boxed, Grammar, Reader, State, position, upcoming};
use crate::ast::{Expr, ExprKind, Span};
use crate::token::Kind::{self, *};
use crate::token::Kinds;
use crate::{MAX_NESTING, SyntaxError};

/// More errors than this help nobody.
const MAX_ERRORS: usize = 100;

/// What ends a list in brackets, whether or not it is the right bracket.
const LIST_ENDS: Kinds = Kinds::CLOSERS.with(Semicolon).with(Rewrites).with(BothWays);

impl State<'_> {
    pub fn report(&mut self, span: Span, message: impl Into<String>, help: Option<&str>) {
        if !std::mem::replace(&mut self.muted, true) && self.errors.len() < MAX_ERRORS {
            self.errors.push(SyntaxError { span, message: message.into(), help: help.map(str::to_owned) });
        }
    }

    /// Reports that `what` should come at the token `index`.
    pub fn expected(&mut self, index: usize, what: &str) {
        if self.muted {
            return;
        }
        let tokens = self.tokens;
        let last = self.span(index.saturating_sub(1)..index);
        let Some(&span) = tokens.spans.get(index) else {
            return self.report(last, format!("expected {what} after this, but the text ends"), None);
        };
        let rest = &tokens.kinds[index..];
        let text: String = tokens.text(span).chars().take(40).collect();
        let help = match (rest, text.as_str()) {
            ([Slash, Star, ..], _) => Some("comments start with `//`"),
            ([Unknown, ..], "'" | "“" | "”") => Some("strings are written in plain double quotes"),
            ([Unknown, ..], "&") => Some("conditions are joined with `&&`"),
            ([Assign, ..], _) if what.contains("=>") => Some("a comparison is written `==`, and a rewrite `=>`"),
            ([If | Else | For | In | Let, ..], _) if what == "a name" => Some("this word is a keyword"),
            _ => None,
        };
        match rest[0] {
            UnclosedStr => self.report(span, "this string is not closed on its line", None),
            Unknown if !text.is_ascii() || text.contains(char::is_control) => {
                let code = text.chars().next().map_or(0, u32::from);
                self.report(
                    span,
                    format!("`{}` (U+{code:04X}) can be used only in strings and comments", text.escape_debug()),
                    help,
                );
            }
            _ if index > 0 && starts_item(rest) => {
                self.report(last, format!("expected {what} after this, but the next item begins"), None);
            }
            _ => self.report(span, format!("expected {what}, found `{text}`"), help),
        }
    }

    /// Accounts for `levels` more nodes above the expression being read, and says if that is within the limit.
    pub fn grow(&mut self, levels: usize, span: Span) -> bool {
        self.height += levels;
        let fits = self.depth + self.height <= MAX_NESTING;
        if !fits {
            self.height = 0;
            let help = "each bracket, operator and call counts as a level; name a part with `let`, `fn` or `pat`";
            self.report(span, format!("this expression is nested more than {MAX_NESTING} levels deep"), Some(help));
        }
        fits
    }
}

/// Whether these tokens can only be the start of an item.
pub fn starts_item(tokens: &[Kind]) -> bool {
    match *tokens {
        [Name, ..] | [_, Yields | By, ..] => false,
        [Hash, OpenBracket, ..] | [Use | Hint, Str, ..] => true,
        [Pub, keyword, ..] => Kinds::ITEM_KEYWORDS.has(keyword),
        [keyword, name, ..] => Kinds::ITEM_KEYWORDS.has(keyword) && Kinds::NAMES.has(name),
        _ => false,
    }
}

/// How many tokens come before the next item, or before one of `stops` that is outside any bracket they open.
pub fn distance_to(tokens: &[Kind], stops: Kinds) -> usize {
    let mut depth = 0usize;
    let is_stop = |&index: &usize| {
        let kind = tokens[index];
        let stop = depth == 0 && stops.has(kind) || starts_item(&tokens[index..]);
        depth = (depth + usize::from(Kinds::OPENERS.has(kind))).saturating_sub(Kinds::CLOSERS.has(kind).into());
        stop
    };
    (0..tokens.len()).find(is_stop).unwrap_or(tokens.len())
}

pub fn skip_to(reader: &mut Reader<'_, '_>, stops: Kinds) {
    (0..distance_to(upcoming(reader), stops)).for_each(|_| reader.skip());
}

pub fn complain(reader: &mut Reader<'_, '_>, what: &str) {
    let index = position(reader);
    reader.state().expected(index, what);
}

/// Reports that `what` should be here, and reads nothing.
pub fn missing<'a>(what: &'static str) -> impl Grammar<'a, ()> {
    custom(move |reader| {
        complain(reader, what);
        Ok(())
    })
}

/// A token that must be here.
pub fn expect<'a>(kind: Kind) -> impl Grammar<'a, ()> {
    custom(move |reader: &mut Reader<'a, '_>| {
        if reader.peek() == Some(kind) {
            reader.skip();
        } else {
            complain(reader, &quoted(kind));
        }
        Ok(())
    })
}

fn quoted(kind: Kind) -> String {
    format!("`{}`", kind.spelling().unwrap_or_default())
}

/// The bracket that closes a construct, skipping whatever is in its way.
pub fn close<'a>(closer: Kind) -> impl Grammar<'a, ()> {
    custom(move |reader: &mut Reader<'a, '_>| {
        if reader.peek() != Some(closer) {
            complain(reader, &quoted(closer));
            skip_to(reader, LIST_ENDS.with(closer));
        }
        if reader.peek() == Some(closer) {
            reader.skip();
        }
        Ok(())
    })
}

/// How the elements of a sequence are told apart.
#[derive(Clone, Copy)]
pub struct Punctuation {
    separator: Kind,
    closer: Kind,
    ends: Kinds,
}

impl Punctuation {
    pub const ARMS: Punctuation = Punctuation { separator: Comma, closer: CloseBrace, ends: Kinds::of(&[CloseBrace]) };
    pub const STATEMENTS: Punctuation = Punctuation { separator: Semicolon, ..Punctuation::ARMS };

    pub const fn commas(closer: Kind) -> Punctuation {
        Punctuation { separator: Comma, closer, ends: LIST_ENDS.with(closer) }
    }

    pub const fn or_until(self, end: Kind) -> Punctuation {
        Punctuation { ends: self.ends.with(end), ..self }
    }

    fn is_over(self, tokens: &[Kind]) -> bool {
        tokens.first().is_none_or(|&kind| self.ends.has(kind)) || starts_item(tokens)
    }

    /// Reads the separator after an element. Without one, it moves to where the next element seems to start.
    fn separate(self, reader: &mut Reader<'_, '_>, element_start: usize) {
        let tokens = upcoming(reader);
        if self.is_over(tokens) {
            return;
        }
        if tokens[0] != self.separator {
            complain(reader, &format!("{} or {}", quoted(self.separator), quoted(self.closer)));
            if tokens[0] == Name && position(reader) > element_start {
                return;
            }
            skip_to(reader, self.ends.with(self.separator));
        }
        if reader.peek() == Some(self.separator) {
            reader.skip();
            reader.state().muted = false;
        }
    }
}

/// Elements up to the closer, which is left unread. One for which `stands_alone` holds needs no separator.
pub fn sequence<'a, O: 'a>(
    element: Boxed<'a, O>,
    punctuation: Punctuation,
    stands_alone: fn(&O) -> bool,
) -> Boxed<'a, Vec<O>> {
    custom(move |reader: &mut Reader<'a, '_>| {
        let mut elements = Vec::new();
        while !punctuation.is_over(upcoming(reader)) {
            let start = position(reader);
            let element = reader.parse(&element)?;
            if !stands_alone(&element) || reader.peek() == Some(punctuation.separator) {
                punctuation.separate(reader, start);
            }
            elements.push(element);
        }
        Ok(elements)
    })
    .boxed()
}

/// Elements and commas between brackets.
pub fn list<'a, O: 'a>(opener: Kind, element: Boxed<'a, O>, closer: Kind) -> Boxed<'a, Vec<O>> {
    let elements = sequence(element, Punctuation::commas(closer), |_| false);
    elements.delimited_by(just(opener), close(closer)).boxed()
}

/// Reads an expression `levels` deeper, and measures its height apart from its siblings'.
pub fn nested<'a>(levels: usize, expression: Boxed<'a, Expr>) -> Boxed<'a, Expr> {
    custom(move |reader: &mut Reader<'a, '_>| {
        let start = position(reader);
        let state = reader.state();
        let siblings = std::mem::take(&mut state.height);
        state.depth += levels;
        let result = if state.depth <= MAX_NESTING {
            reader.parse(&expression)
        } else {
            skip_to(reader, LIST_ENDS.with(Comma));
            let end = position(reader);
            let span = reader.state().span(start..end.min(start + 1));
            reader.state().grow(0, span);
            Ok(Expr { kind: ExprKind::Error, span })
        };
        let state = reader.state();
        state.depth -= levels;
        state.height = siblings.max(state.height + levels);
        result
    })
    .boxed()
}
