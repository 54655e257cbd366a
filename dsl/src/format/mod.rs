//! The formatter.
//!
//! It walks the syntax tree for structure, but takes every word from the token list, in order. So it can change
//! only the space between tokens and the commas that end lists, and no comment can be lost.

mod expr;
mod item;
mod layout;

use pretty::{Arena, DocAllocator, DocBuilder};

use crate::SyntaxError;
use crate::ast::{File, Span};
use crate::lexer::Tokens;
use crate::token::{Kind, Kinds};

const WIDTH: usize = 120;
const INDENT: isize = 4;

type Doc<'a> = DocBuilder<'a, Arena<'a>>;

/// Lays out a file that parsed without errors.
pub fn file(tokens: &Tokens<'_>, file: &File) -> Result<String, SyntaxError> {
    let arena = Arena::new();
    let mut printer = Printer { arena: &arena, tokens, next: 0, next_comment: 0, space: false };
    let text = printer.items(&file.items).pretty(WIDTH).to_string();
    let text = if text.trim().is_empty() { String::new() } else { format!("{}\n", text.trim_start()) };
    match first_change(tokens, &Tokens::of(&text)) {
        None => Ok(text),
        Some(span) => Err(SyntaxError {
            span,
            message: "this would be read as something else without the spaces in it".into(),
            help: Some("put part of it in parentheses".into()),
        }),
    }
}

/// The first token that merged with its neighbour, as those of `! a.b` do into the name of a type.
fn first_change(before: &Tokens<'_>, after: &Tokens<'_>) -> Option<Span> {
    let words = |tokens: &Tokens<'_>| -> Vec<Span> {
        tokens
            .kinds
            .iter()
            .zip(&tokens.spans)
            .filter(|(kind, _)| **kind != Kind::Comma)
            .map(|(_, span)| *span)
            .collect()
    };
    let mut pairs = words(before).into_iter().zip(words(after));
    pairs.find(|&(old, new)| before.text(old) != after.text(new)).map(|(old, _)| old)
}

struct Printer<'a> {
    arena: &'a Arena<'a>,
    tokens: &'a Tokens<'a>,
    next: usize,
    next_comment: usize,
    /// Whether a space is owed before the next token.
    space: bool,
}

impl<'a> Printer<'a> {
    fn peek(&self) -> Option<Kind> {
        self.tokens.kinds.get(self.next).copied()
    }

    /// Where the next token starts.
    fn offset(&self) -> usize {
        self.tokens.spans.get(self.next).map_or(self.tokens.source.len(), |span| span.start)
    }

    /// The next token. A comment in the way of it, where no line would end, makes one end.
    fn token(&mut self) -> Doc<'a> {
        let space = std::mem::take(&mut self.space);
        let comments = self.comments(true);
        let text = self.tokens.text(self.tokens.spans[self.next]);
        self.next += 1;
        match comments {
            Some(comments) => (comments + self.arena.hardline() + text).nest(INDENT),
            None => self.arena.text(if space { " " } else { "" }) + text,
        }
    }

    /// The next token, and a space after it.
    fn keyword(&mut self) -> Doc<'a> {
        let token = self.token();
        self.space = true;
        token
    }

    /// The next token, between spaces.
    fn infix(&mut self) -> Doc<'a> {
        self.space = true;
        self.keyword()
    }

    /// The tokens up to the end of `span`, with nothing between them.
    fn through(&mut self, span: Span) -> Doc<'a> {
        let mut doc = self.arena.nil();
        while self.offset() < span.end {
            doc += self.token();
        }
        doc
    }

    /// Passes a comma, if one is next. Comments before it move behind it.
    fn skip_comma(&mut self) -> bool {
        let found = self.peek() == Some(Kind::Comma);
        self.next += usize::from(found);
        found
    }

    /// How many line ends part what starts at `offset` from what comes before it.
    fn line_ends_before(&self, offset: usize) -> usize {
        let before = self.tokens.source.as_bytes()[..offset].iter().rev();
        before.take_while(|byte| byte.is_ascii_whitespace()).filter(|&&byte| byte == b'\n').count()
    }

    /// A line end, and a blank line if the author left one before `offset`.
    fn line_before(&self, offset: usize) -> Doc<'a> {
        let line = self.arena.hardline();
        // A line is indented as what starts it, so the blank one is not.
        if self.line_ends_before(offset) > 1 { (line.clone() + line).nest(isize::MIN) } else { line }
    }

    /// The comments before the next token, without a final line end. With `attach`, the first stays on this line.
    fn comments(&mut self, attach: bool) -> Option<Doc<'a>> {
        let follows_opener = self.next > 0 && Kinds::OPENERS.has(self.tokens.kinds[self.next - 1]);
        let mut doc: Option<Doc<'a>> = None;
        while let Some(&span) = self.tokens.comments.get(self.next_comment).filter(|span| span.start < self.offset()) {
            self.next_comment += 1;
            let text = self.tokens.text(span).trim_end();
            doc = Some(match doc {
                None if attach || self.line_ends_before(span.start) == 0 => {
                    // It takes no room, or a long comment would break up the code before it.
                    let comment = self.arena.alloc(pretty::Doc::OwnedText(format!(" {text}").into()));
                    DocBuilder(self.arena, pretty::Doc::RenderLen(0, comment).into())
                }
                None if follows_opener => self.arena.hardline() + text,
                _ => doc.unwrap_or(self.arena.nil()) + self.line_before(span.start) + text,
            });
        }
        doc
    }

    /// The comments before the next token and the line end that they need, if there are any.
    fn gap(&mut self) -> Option<Doc<'a>> {
        self.space = false;
        self.comments(false).map(|comments| comments + self.line_before(self.offset()))
    }

    /// A space, or a line end if its group is broken.
    fn line(&mut self) -> Doc<'a> {
        self.gap().unwrap_or(self.arena.line())
    }

    /// A line end that keeps a blank line.
    fn hard_line(&mut self) -> Doc<'a> {
        self.gap().unwrap_or_else(|| self.line_before(self.offset()))
    }
}
