//! Expressions, which are also the patterns and the types.

use chumsky::prelude::*;

use super::operator::{self, chain};
use super::recovery::{Punctuation, close, distance_to, expect, list, missing, nested, sequence, starts_item};
use super::{
    Boxed, Grammar, Matched, Reader, after, ahead, literal, name, required_word, span, string, upcoming, written,
};
use crate::ast::{Arm, Block, Call, Expr, ExprKind, Field, Ident, LabelledBlock, UnaryOp};
use crate::token::Kind::{self, *};
use crate::token::Kinds;

pub fn expression<'a>() -> Boxed<'a, Expr> {
    recursive(|expression| {
        let expression = expression.boxed();
        Forms { head: head(&expression), expression, braces: Braces::Fields }.full()
    })
    .boxed()
}

/// An expression that a body in braces follows, and that therefore has fields only inside brackets.
pub fn head<'a>(expression: &Boxed<'a, Expr>) -> Boxed<'a, Expr> {
    recursive(|head| Forms { expression: expression.clone(), head: head.boxed(), braces: Braces::Body }.full()).boxed()
}

/// What a `{` after an operand opens.
#[derive(Clone, Copy, PartialEq)]
enum Braces {
    Fields,
    Body,
}

/// The parsers that the forms of expression recurse into.
struct Forms<'a> {
    expression: Boxed<'a, Expr>,
    head: Boxed<'a, Expr>,
    braces: Braces,
}

/// What can follow an operand and bind to it.
enum Suffix {
    Member(Ident),
    Index(Expr),
    Call { arguments: Option<Vec<Expr>>, fields: Option<Vec<Field>>, results: Option<Expr> },
    At(Expr),
}

fn node<'a>(kind: impl Grammar<'a, ExprKind>) -> Boxed<'a, Expr> {
    kind.map_with(|kind, matched| Expr { kind, span: span(matched) }).boxed()
}

fn absent<'a>(what: &'static str) -> Boxed<'a, Expr> {
    node(missing(what).to(ExprKind::Error))
}

impl<'a> Forms<'a> {
    fn full(&self) -> Boxed<'a, Expr> {
        chain(recursive(|operand| nested(1, self.operand(operand.boxed()))).boxed(), operator::ALL)
    }

    fn operand(&self, operand: Boxed<'a, Expr>) -> Boxed<'a, Expr> {
        let braces = self.braces;
        let open_ended = if braces == Braces::Fields { &self.expression } else { &self.head };
        let suffixes = self.suffix(&operand).repeated();
        let suffixed = |atom: Boxed<'a, Expr>| atom.foldl_with(suffixes.clone(), attach).boxed();

        let leaf = suffixed(node(leaf()));
        let number = suffixed(node(number()));
        let parenthesized = suffixed(self.parenthesized());
        let bracketed = suffixed(node(self.bracketed()));
        let record = suffixed(node(self.fields().map(ExprKind::Record)));
        let block = suffixed(block(&self.expression, &self.head));
        let blocks = node(self.blocks());
        let conditional = suffixed(self.conditional());
        let matching = suffixed(self.matching(self.arm()));
        let binding = binding(&self.expression, chain(operand.clone(), operator::TIGHTER_THAN_AND));
        let closure = node(closure(&operand, open_ended));
        let successor = node(self.label().map(|(label, arguments)| ExprKind::Successor { label, arguments }));
        let sign = select! { Minus => UnaryOp::Negate, Bang => UnaryOp::Not };
        let unary = node(sign.then(operand).map(|(op, operand)| ExprKind::Unary(op, Box::new(operand))));
        let absent = absent("an expression");

        custom(move |reader: &mut Reader<'a, '_>| {
            let tokens = upcoming(reader);
            reader.parse(match *tokens {
                [Name, ..] => &leaf,
                [Number | Inf | Nan | Tilde, ..] | [Minus, Number | Inf | Nan | Tilde, ..] => &number,
                [OpenParen, ..] => &parenthesized,
                [OpenBracket, ..] => &bracketed,
                [OpenBrace, ..] if starts_record(tokens) => &record,
                [OpenBrace, ..] => &block,
                [Blocks, OpenBrace, ..] if braces == Braces::Fields => &blocks,
                [If, ..] => &conditional,
                [Match, ..] if starts_match(tokens) => &matching,
                [Let, ..] => &binding,
                [Bar | OrOr, ..] => &closure,
                [Caret, ..] => &successor,
                [Minus | Bang, ..] => &unary,
                [Underscore | True | False | Str | MlirType | MlirAttribute, ..] => &leaf,
                [word, ..] if Kinds::NAMES.has(word) && !starts_item(tokens) => &leaf,
                _ => &absent,
            })
        })
        .boxed()
    }

    fn suffix(&self, operand: &Boxed<'a, Expr>) -> Boxed<'a, Suffix> {
        let takes_fields = self.braces == Braces::Fields;
        let member = just(Dot).ignore_then(required_word(Kinds::WORDS, "a name")).map(Suffix::Member);
        let index = self.expression.clone().delimited_by(just(OpenBracket), close(CloseBracket)).map(Suffix::Index);
        let fields = ahead(move |tokens| takes_fields && tokens.first() == Some(&OpenBrace)).ignore_then(self.fields());
        let results = after(Arrow, chain(operand.clone(), Kinds::of(&[PlusPlus])));
        let call = group((self.arguments().or_not(), fields.or_not(), results))
            .map(|(arguments, fields, results)| Suffix::Call { arguments, fields, results });
        let at = just(At).ignore_then(operand.clone()).map(Suffix::At);
        custom(move |reader: &mut Reader<'a, '_>| match reader.peek() {
            Some(Dot) => reader.parse(&member),
            Some(OpenBracket) => reader.parse(&index),
            Some(OpenParen) => reader.parse(&call),
            Some(OpenBrace) if takes_fields => reader.parse(&call),
            Some(At) => reader.parse(&at),
            _ => Err(EmptyErr::default()),
        })
        .boxed()
    }

    /// An expression or a spread.
    fn element(&self) -> Boxed<'a, Expr> {
        let spread = node(self.spread().map(|list| ExprKind::Spread(list.map(Box::new))));
        spread.or(self.expression.clone()).boxed()
    }

    /// `..` and what it spreads, if anything.
    fn spread(&self) -> Boxed<'a, Option<Expr>> {
        let is_bare = |tokens: &[Kind]| tokens.first().is_none_or(|&next| Kinds::CLOSERS.with(Comma).has(next));
        just(DotDot).ignore_then(ahead(is_bare).to(None).or(self.expression.clone().map(Some))).boxed()
    }

    fn arguments(&self) -> Boxed<'a, Vec<Expr>> {
        list(OpenParen, self.element(), CloseParen)
    }

    fn fields(&self) -> Boxed<'a, Vec<Field>> {
        let rest = self.spread().map_with(|rest, matched| rest.map_or(Field::Ignored(span(matched)), Field::Rest));
        let quoted = string().then_ignore(expect(Colon)).then(self.expression.clone());
        let named = required_word(Kinds::WORDS, "the name of a field").then(after(Colon, self.expression.clone()));
        let named = named.map(|(name, value)| {
            let value = value.unwrap_or_else(|| Expr { kind: ExprKind::Name(name.text.clone()), span: name.span });
            Field::Named(name, value)
        });
        let field = choice((rest, quoted.map(|(name, value)| Field::Quoted(name, value)), named));
        list(OpenBrace, field.boxed(), CloseBrace)
    }

    fn parenthesized(&self) -> Boxed<'a, Expr> {
        let group_or_tuple =
            |mut elements: Vec<Expr>, matched: &mut Matched<'a, '_>| match (&elements[..], matched.slice()) {
                ([Expr { kind: ExprKind::Spread(_), .. }], _) | ([_], [.., Comma, _]) | ([] | [_, _, ..], _) => {
                    Expr { kind: ExprKind::Tuple(elements), span: span(matched) }
                }
                _ => elements.remove(0),
            };
        self.arguments().map_with(group_or_tuple).boxed()
    }

    fn bracketed(&self) -> Boxed<'a, ExprKind> {
        enum Tail {
            Repeat(Expr),
            For(Expr, Expr, Option<Expr>),
        }
        let expression = || self.expression.clone();
        let repeat = just(Semicolon).ignore_then(expression()).map(Tail::Repeat);
        let each = group((just(For), expression(), expect(In), expression(), after(If, expression())))
            .map(|(_, binding, (), source, filter)| Tail::For(binding, source, filter));
        let elements = sequence(self.element(), Punctuation::commas(CloseBracket).or_until(For), |_| false);
        let tail = repeat.or(each).map_with(|tail, matched| (tail, span(matched)));
        let contents = elements.then(tail.or_not()).map_with(|(elements, tail), matched| {
            let Some((tail, tail_span)) = tail else { return ExprKind::List(elements) };
            let Ok([first]) = <[Expr; 1]>::try_from(elements).map(|one| one.map(Box::new)) else {
                matched.state().report(tail_span, "exactly one element must come before this", None);
                return ExprKind::Error;
            };
            match tail {
                Tail::Repeat(count) => ExprKind::Repeat { value: first, count: Box::new(count) },
                Tail::For(binding, source, filter) => {
                    let (binding, source, filter) = (Box::new(binding), Box::new(source), filter.map(Box::new));
                    ExprKind::For { element: first, binding, source, filter }
                }
            }
        });
        contents.delimited_by(just(OpenBracket), close(CloseBracket)).boxed()
    }

    fn conditional(&self) -> Boxed<'a, Expr> {
        let block = block(&self.expression, &self.head);
        recursive(|conditional| {
            let chained = ahead(|tokens| tokens.first() == Some(&If)).ignore_then(conditional);
            let otherwise = after(Else, nested(1, chained.or(block.clone()).boxed()));
            node(group((just(If), self.head.clone(), nested(1, block), otherwise)).map(
                |(_, condition, then, otherwise)| ExprKind::If {
                    condition: Box::new(condition),
                    then: Box::new(then),
                    otherwise: otherwise.map(Box::new),
                },
            ))
        })
        .boxed()
    }

    fn matching(&self, arm: Boxed<'a, Arm>) -> Boxed<'a, Expr> {
        let subject = just(Match).ignore_then(self.head.clone()).map(Box::new);
        node(subject.then(arms(arm)).map(|(subject, arms)| ExprKind::Match { subject, arms }))
    }

    fn label(&self) -> Boxed<'a, (Ident, Vec<Expr>)> {
        just(Caret).ignore_then(name()).then(self.arguments().or_not().map(Option::unwrap_or_default)).boxed()
    }

    fn blocks(&self) -> impl Grammar<'a, ExprKind> + use<'a> {
        let body = statements(&self.expression, &self.head, Punctuation::STATEMENTS.or_until(Caret));
        let labelled = self.label().then_ignore(expect(Colon)).then(body.clone());
        let labelled = labelled.map(|((label, parameters), body)| LabelledBlock { label, parameters, body });
        let contents = body.then(labelled.repeated().collect());
        just(Blocks).ignore_then(braced(contents.boxed())).map(|(entry, labelled)| ExprKind::Blocks { entry, labelled })
    }

    fn arm(&self) -> Boxed<'a, Arm> {
        // Nothing extends a body that ends in a brace of its own, so the next arm may start with a bracket.
        let closed = choice((
            ahead(|tokens| tokens.first() == Some(&OpenBrace) && !starts_record(tokens))
                .ignore_then(block(&self.expression, &self.head)),
            ahead(|tokens| tokens.starts_with(&[Blocks, OpenBrace])).ignore_then(node(self.blocks())),
            self.conditional(),
        ));
        let (pattern, guard) = (self.expression.clone(), after(If, self.expression.clone()));
        let arrow = choice((just(Rewrites).to(false), just(BothWays).to(true), missing("`=>`").to(false))).boxed();
        recursive(|arm| {
            let matching = ahead(starts_match).ignore_then(self.matching(arm.boxed()));
            let body = nested(1, choice((closed, matching, self.expression.clone())).boxed());
            group((pattern, guard, arrow, body)).map_with(|(pattern, guard, two_way, body), matched| Arm {
                pattern,
                guard,
                two_way,
                body,
                span: span(matched),
            })
        })
        .boxed()
    }
}

pub fn arm<'a>(expression: &Boxed<'a, Expr>, head: &Boxed<'a, Expr>) -> Boxed<'a, Arm> {
    Forms { expression: expression.clone(), head: head.clone(), braces: Braces::Fields }.arm()
}

pub fn arms<'a>(arm: Boxed<'a, Arm>) -> Boxed<'a, Vec<Arm>> {
    braced(sequence(arm, Punctuation::ARMS, needs_no_comma))
}

pub fn needs_no_comma(arm: &Arm) -> bool {
    matches!(arm.body.kind, ExprKind::Block(_) | ExprKind::Blocks { .. } | ExprKind::If { .. } | ExprKind::Match { .. })
}

/// A body in braces that must be here. A missing one is empty.
pub fn braced<'a, O: Default + 'a>(contents: Boxed<'a, O>) -> Boxed<'a, O> {
    contents.delimited_by(just(OpenBrace), close(CloseBrace)).or(missing("`{`").map(|()| O::default())).boxed()
}

pub fn block<'a>(expression: &Boxed<'a, Expr>, head: &Boxed<'a, Expr>) -> Boxed<'a, Expr> {
    node(braced(statements(expression, head, Punctuation::STATEMENTS)).map(ExprKind::Block))
}

fn statements<'a>(expression: &Boxed<'a, Expr>, head: &Boxed<'a, Expr>, punctuation: Punctuation) -> Boxed<'a, Block> {
    // Unlike one in a condition, a `let` statement binds all that follows its `=`.
    let is_let_statement = |tokens: &[Kind]| {
        tokens.first() == Some(&Let)
            && tokens.get(distance_to(tokens, Kinds::CLOSERS.with(Semicolon).with(Colon))) == Some(&Semicolon)
    };
    let binding = ahead(is_let_statement).ignore_then(nested(1, binding(expression, expression.clone())));
    let statement = recursive(|statement| {
        let body = node(braced(sequence_of(statement.boxed(), Punctuation::STATEMENTS)).map(ExprKind::Block));
        let each = group((just(For), expression.clone(), expect(In), head.clone(), nested(1, body)));
        let each = node(each.map(|(_, binding, (), source, body)| ExprKind::Loop {
            binding: Box::new(binding),
            source: Box::new(source),
            body: Box::new(body),
        }));
        choice((each, binding, expression.clone()))
    });
    sequence_of(statement.boxed(), punctuation)
}

fn sequence_of<'a>(statement: Boxed<'a, Expr>, punctuation: Punctuation) -> Boxed<'a, Block> {
    sequence(statement, punctuation, |statement| matches!(statement.kind, ExprKind::Loop { .. }))
        .map_with(|mut statements, matched| {
            let value = if matched.slice().ends_with(&[Semicolon]) { None } else { statements.pop().map(Box::new) };
            Block { statements, value }
        })
        .boxed()
}

fn binding<'a>(pattern: &Boxed<'a, Expr>, value: Boxed<'a, Expr>) -> Boxed<'a, Expr> {
    let each = choice((just(Assign).to(false), just(In).to(true), missing("`=` or `in`").to(false)));
    node(group((just(Let), pattern.clone(), each, value)).map(|(_, pattern, each, value)| ExprKind::Let {
        pattern: Box::new(pattern),
        value: Box::new(value),
        each,
    }))
}

fn closure<'a>(parameter: &Boxed<'a, Expr>, body: &Boxed<'a, Expr>) -> impl Grammar<'a, ExprKind> + use<'a> {
    let parameters = list(Bar, parameter.clone(), Bar).or(just(OrOr).to(Vec::new()));
    parameters.then(body.clone()).map(|(parameters, body)| ExprKind::Closure { parameters, body: Box::new(body) })
}

fn leaf<'a>() -> impl Grammar<'a, ExprKind> {
    let token = any().map_with(|kind, matched| match kind {
        Underscore => ExprKind::Wildcard,
        True | False => ExprKind::Bool(kind == True),
        MlirType => ExprKind::MlirType(written(matched).text),
        MlirAttribute => ExprKind::MlirAttribute(written(matched).text),
        _ => ExprKind::Name(written(matched).text),
    });
    string().map(|string| ExprKind::Str(string.text)).or(token)
}

fn number<'a>() -> impl Grammar<'a, ExprKind> {
    let signs = just([Minus, Tilde]).ignored().or(just(Tilde).or_not().then(just(Minus).or_not()).ignored());
    let digits = one_of([Number, Inf, Nan]).map_with(|_, matched| Some(span(matched)));
    signs.to_slice().then(digits.or(missing("a number").to(None))).map_with(|(signs, digits): (&[Kind], _), matched| {
        let Some(digits) = digits else { return ExprKind::Error };
        let state: &mut super::State<'_> = matched.state();
        literal::number(state.tokens.text(digits), signs.contains(&Minus), signs.contains(&Tilde)).unwrap_or_else(
            |message| {
                state.report(digits, message, None);
                ExprKind::Error
            },
        )
    })
}

fn attach(base: Expr, suffix: Suffix, matched: &mut Matched<'_, '_>) -> Expr {
    let span = span(matched);
    let state = matched.state();
    let kind = match (suffix, base) {
        _ if !state.grow(1, span) => ExprKind::Error,
        (Suffix::Member(name), base) => ExprKind::Member { base: Box::new(base), name },
        (Suffix::Index(index), base) => ExprKind::Index { base: Box::new(base), index: Box::new(index) },
        (Suffix::Call { arguments, fields, results }, callee) => {
            let states_results = match &callee.kind {
                ExprKind::Name(name) => name.starts_with(char::is_uppercase),
                kind => matches!(kind, ExprKind::Str(_)),
            };
            if let Some(results) = results.as_ref().filter(|_| !states_results) {
                let message = "only an op named in quotes, or by a class, states its result type after `->`";
                state.report(results.span, message, Some("a rewrite is written with `=>`"));
            }
            ExprKind::Call(Box::new(Call { callee, arguments, fields, results }))
        }
        (Suffix::At(pattern), Expr { kind: ExprKind::Name(text), span }) => {
            ExprKind::At(Ident { text, span }, Box::new(pattern))
        }
        (Suffix::At(_), base) => {
            state.report(base.span, "only a name can come before `@`", None);
            ExprKind::Error
        }
    };
    Expr { kind, span }
}

/// Whether the `{` at the start of `tokens` opens fields rather than a block.
fn starts_record(tokens: &[Kind]) -> bool {
    match *tokens {
        [_, DotDot, ..] | [_, Str, Colon, ..] => true,
        [_, name, Colon | Comma, ..] => Kinds::WORDS.has(name),
        _ => false,
    }
}

/// Whether `tokens` start with the keyword `match`, and not with something of that name.
fn starts_match(tokens: &[Kind]) -> bool {
    const SUBJECT_ENDS: Kinds = Kinds::CLOSERS.with(Comma).with(Semicolon).with(Rewrites).with(Match).with(OpenBrace);
    match tokens {
        [Match, rest @ ..] if matches!(rest, [OpenParen | OpenBracket | Minus, ..]) => {
            let [OpenBrace, body @ ..] = &rest[distance_to(rest, SUBJECT_ENDS)..] else { return false };
            body.get(distance_to(body, Kinds::CLOSERS.with(Rewrites))) == Some(&Rewrites)
        }
        [Match, Yields | By, ..] => false,
        [Match, next, ..] => Kinds::span(Name, Nan).has(*next) || matches!(next, Number | Str | Bang | MlirType),
        _ => false,
    }
}
