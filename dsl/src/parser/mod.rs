//! From tokens to a syntax tree.
//!
//! A parser fails only on its first token. Past it, a mistake is recorded and a stand-in is made up. So
//! nothing is read twice, and a half-typed file still gives a tree.

mod expr;
mod item;
mod literal;
mod operator;
mod recovery;

use std::ops::Range;

use chumsky::extra::SimpleState;
use chumsky::input::{InputRef, MapExtra};
use chumsky::prelude::*;

use crate::SyntaxError;
use crate::ast::{Expr, File, Ident, Span};
use crate::lexer::Tokens;
use crate::token::{Kind, Kinds};
pub use operator::precedence;
use recovery::{missing, starts_item};

type Extra<'a> = extra::Full<EmptyErr, SimpleState<State<'a>>, ()>;
type Boxed<'a, O> = chumsky::Boxed<'a, 'a, &'a [Kind], O, Extra<'a>>;
type Reader<'a, 'b> = InputRef<'a, 'b, &'a [Kind], Extra<'a>>;
type Matched<'a, 'b> = MapExtra<'a, 'b, &'a [Kind], Extra<'a>>;

trait Grammar<'a, O>: Parser<'a, &'a [Kind], O, Extra<'a>> + Clone + 'a {}
impl<'a, O, P: Parser<'a, &'a [Kind], O, Extra<'a>> + Clone + 'a> Grammar<'a, O> for P {}

struct State<'a> {
    tokens: &'a Tokens<'a>,
    errors: Vec<SyntaxError>,
    /// Set from an error until the next separator or item, since what goes wrong in between follows from it.
    muted: bool,
    /// How many expressions enclose the one being read.
    depth: usize,
    /// The height of the tallest part so far of the expression being read.
    height: usize,
}

pub fn files<'a>() -> impl Fn(&'a Tokens<'a>) -> (File, Vec<SyntaxError>) {
    let grammar = item::items();
    move |tokens| {
        let (items, errors) = run(grammar.clone(), tokens);
        let first = tokens.spans.first().map_or(tokens.source.len(), |span| span.start);
        (File { doc: documentation(tokens, 0..first, "//!"), items }, errors)
    }
}

pub fn expression(tokens: &Tokens<'_>) -> (Expr, Vec<SyntaxError>) {
    let rest = end().or(missing("nothing more").ignore_then(any().repeated()));
    run(expr::expression().then_ignore(rest), tokens)
}

fn run<'a, O>(parser: impl Grammar<'a, O>, tokens: &'a Tokens<'a>) -> (O, Vec<SyntaxError>) {
    let mut state = SimpleState(State { tokens, errors: Vec::new(), muted: false, depth: 0, height: 0 });
    let output = parser.parse_with_state(&tokens.kinds, &mut state).into_output();
    (output.expect("the grammar recovers from every mistake"), state.0.errors)
}

/// The text of the comments in `range` that start with `marker`.
fn documentation(tokens: &Tokens<'_>, range: Range<usize>, marker: &str) -> String {
    let comments = tokens.comments_in(range.start, range.end).iter();
    let lines =
        comments.filter_map(|&span| tokens.text(span).strip_prefix(marker)).filter(|line| !line.starts_with('/'));
    lines.map(|line| line.strip_prefix(' ').unwrap_or(line).trim_end()).collect::<Vec<_>>().join("\n")
}

impl State<'_> {
    /// The bytes of a range of tokens. An empty range sits just after the token before it.
    fn span(&self, tokens: Range<usize>) -> Span {
        let end = self.tokens.end_before(tokens.end);
        Span { start: if tokens.is_empty() { end } else { self.tokens.spans[tokens.start].start }, end }
    }
}

/// The bytes of what was matched.
fn span(matched: &mut Matched<'_, '_>) -> Span {
    let tokens = matched.span().into_range();
    matched.state().span(tokens)
}

/// What was matched, as written.
fn written(matched: &mut Matched<'_, '_>) -> Ident {
    let span = span(matched);
    Ident { text: matched.state().tokens.text(span).to_owned(), span }
}

fn position(reader: &Reader<'_, '_>) -> usize {
    *reader.cursor().inner()
}

/// The tokens not read yet.
fn upcoming<'a>(reader: &mut Reader<'a, '_>) -> &'a [Kind] {
    let start = position(reader);
    &reader.state().tokens.kinds[start..]
}

/// Succeeds, reading nothing, if the upcoming tokens pass `test`.
fn ahead<'a>(test: impl Fn(&[Kind]) -> bool + Clone + 'a) -> impl Grammar<'a, ()> {
    custom(move |reader| if test(upcoming(reader)) { Ok(()) } else { Err(EmptyErr::default()) })
}

/// One word of these kinds, unless it is the start of the next item.
fn word<'a>(kinds: Kinds) -> impl Grammar<'a, Ident> {
    let is_word = move |tokens: &[Kind]| tokens.first().is_some_and(|&kind| kinds.has(kind)) && !starts_item(tokens);
    ahead(is_word).then(any()).map_with(|_, matched| written(matched))
}

/// A word that must be here. A missing one is empty.
fn required_word<'a>(kinds: Kinds, what: &'static str) -> Boxed<'a, Ident> {
    word(kinds).or(missing(what).map_with(|(), matched| written(matched))).boxed()
}

fn name<'a>() -> Boxed<'a, Ident> {
    required_word(Kinds::NAMES, "a name")
}

/// A string, without its quotes.
fn string<'a>() -> Boxed<'a, Ident> {
    let unquote = |_, matched: &mut Matched<'a, '_>| {
        let span = span(matched);
        let state = matched.state();
        let text = literal::string(state.tokens.text(span)).unwrap_or_else(|message| {
            state.report(span, message, Some(r#"the escapes are \n \r \t \0 \\ \" \' \x7f and \u{e9}"#));
            String::new()
        });
        Ident { text, span }
    };
    just(Kind::Str).map_with(unquote).boxed()
}

/// `parser`, if `introducer` comes first.
fn after<'a, O: 'a>(introducer: Kind, parser: Boxed<'a, O>) -> Boxed<'a, Option<O>> {
    just(introducer).ignore_then(parser).or_not().boxed()
}
