//! The items of a file.

use chumsky::prelude::*;

use super::expr::{self, arms, block, braced, needs_no_comma};
use super::recovery::{Punctuation, close, complain, expect, list, missing, sequence, skip_to, starts_item};
use super::{Boxed, Reader, after, ahead, documentation, name, position, required_word, span, string, upcoming, word};
use crate::ast::{
    self, Arm, Attribute, AttributeArgument, Expr, Generic, Ident, Item, ItemKind, OpDeclaration, Parameter,
};
use crate::token::Kind::{self, *};
use crate::token::Kinds;

const AN_ITEM: &str = "an item such as `rule`, `pat`, `fn` or `use`";

type Options = Vec<(Ident, Expr)>;

pub fn items<'a>() -> Boxed<'a, Vec<Item>> {
    let expression = expr::expression();
    let head = expr::head(&expression);
    let forms = Forms { arm: expr::arm(&expression, &head), expression, head };
    let kind = forms.kind().map(Some).or(missing(AN_ITEM).to(None));
    let preamble = forms.attributes().then(just(Pub).or_not()).map_with(|preamble, matched| {
        let (range, tokens) = (matched.span(), matched.state().tokens);
        let end = tokens.spans.get(range.end).map_or(0, |keyword| keyword.start);
        let start = tokens.end_before(range.start).min(end);
        (preamble, documentation(tokens, start..end, "///"))
    });
    let item = preamble.then(kind).map_with(|(((attributes, public), doc), kind), matched| {
        Some(Item { doc, attributes, public: public.is_some(), kind: kind?, span: span(matched) })
    });
    custom(move |reader: &mut Reader<'a, '_>| {
        let mut items = Vec::new();
        while let tokens @ &[first, ..] = upcoming(reader) {
            let index = position(reader);
            let state = reader.state();
            // What starts a line after an item is no longer part of that item's mistake.
            state.muted &= !state.tokens.source[..state.tokens.spans[index].start].ends_with('\n');
            if starts_item(tokens) || Kinds::ITEM_KEYWORDS.with(Pub).has(first) && !reader.state().muted {
                reader.state().muted = false;
                items.extend(reader.parse(&item)?);
            } else {
                complain(reader, AN_ITEM);
                skip_to(reader, Kinds::of(&[]));
            }
        }
        Ok(items)
    })
    .boxed()
}

/// The parsers that items are made of.
struct Forms<'a> {
    expression: Boxed<'a, Expr>,
    /// An expression before a body in braces.
    head: Boxed<'a, Expr>,
    arm: Boxed<'a, Arm>,
}

impl<'a> Forms<'a> {
    fn expression(&self) -> Boxed<'a, Expr> {
        self.expression.clone()
    }

    fn attributes(&self) -> Boxed<'a, Vec<Attribute>> {
        let sampled = ahead(|tokens| tokens.get(1) == Some(&In)).ignore_then(word(Kinds::NAMES)).then_ignore(just(In));
        let argument = choice((
            just(If).ignore_then(self.expression()).map(AttributeArgument::If),
            sampled.then(self.expression()).map(|(name, values)| AttributeArgument::In(name, values)),
            self.expression().map(AttributeArgument::Plain),
        ));
        let attribute = name()
            .then(optional_list(OpenParen, argument.boxed(), CloseParen))
            .map_with(|(name, arguments), matched| Attribute { name, arguments, span: span(matched) });
        let line = just(Hash).ignore_then(list(OpenBracket, attribute.boxed(), CloseBracket));
        line.repeated().collect::<Vec<_>>().map(|lines| lines.into_iter().flatten().collect()).boxed()
    }

    fn kind(&self) -> Boxed<'a, ItemKind> {
        let rule = group((name(), generics(), arms(self.arm.clone())))
            .map(|(name, generics, arms)| ast::Rule { name, generics, arms })
            .boxed();
        let assigned = name().then_ignore(expect(Assign)).then(self.expression()).boxed();
        let stages = braced(sequence(self.expression(), Punctuation::STATEMENTS, |_| false));
        let dialect = path("a dialect, or a file in quotes").map(ItemKind::UseDialect);
        let hinted = string().or(required_word(Kinds::of(&[]), "the name of an attribute, in quotes"));
        let hint = hinted.then(after(Assign, self.expression()));

        let body = |keyword: Kind, rest: Boxed<'a, ItemKind>| just(keyword).ignore_then(rest).boxed();
        let line = |keyword, rest: Boxed<'a, ItemKind>| body(keyword, rest.then_ignore(expect(Semicolon)).boxed());
        choice([
            body(Rule, rule.clone().map(ItemKind::Rule).boxed()),
            body(Test, self.test()),
            body(Fn, self.function()),
            body(Fact, self.fact()),
            line(Pat, self.pattern()),
            line(Op, self.op()),
            line(Use, string().map(ItemKind::UseFile).or(dialect).boxed()),
            line(Set, assigned.clone().map(|(name, rules)| ItemKind::Set { name, rules }).boxed()),
            line(Class, class()),
            body(Pipeline, name().then(stages).map(|(name, stages)| ItemKind::Pipeline { name, stages }).boxed()),
            body(Cost, rule.map(ItemKind::Cost).boxed()),
            body(Retype, self.retype()),
            line(Param, assigned.map(|(name, default)| ItemKind::Param { name, default }).boxed()),
            line(Hint, hint.map(|(name, value)| ItemKind::Hint { name, value }).boxed()),
        ])
        .boxed()
    }

    fn parameters(&self, opener: Kind, closer: Kind) -> Boxed<'a, Vec<Parameter>> {
        let name = if opener == OpenBrace { required_word(Kinds::WORDS, "the name of a field") } else { name() };
        let parameter =
            group((just(DotDot).or_not(), name, after(Colon, self.expression()), after(Assign, self.expression())))
                .map(|(dots, name, ty, default)| Parameter { name, variadic: dots.is_some(), ty, default });
        optional_list(opener, parameter.boxed(), closer)
    }

    fn pattern(&self) -> Boxed<'a, ItemKind> {
        let parameters = optional_list(OpenParen, name(), CloseParen);
        group((name(), generics(), parameters, expect(Assign), self.expression(), after(If, self.expression())))
            .map(|(name, generics, parameters, (), pattern, guard)| ItemKind::Pat {
                name,
                generics,
                parameters,
                pattern,
                guard,
            })
            .boxed()
    }

    fn function(&self) -> Boxed<'a, ItemKind> {
        group((
            name(),
            self.parameters(OpenParen, CloseParen),
            after(Arrow, self.head.clone()),
            block(&self.expression, &self.head),
        ))
        .map(|(name, parameters, result, body)| ItemKind::Fn { name, parameters, result, body })
        .boxed()
    }

    fn op(&self) -> Boxed<'a, ItemKind> {
        group((
            path("the name of an op"),
            self.parameters(OpenParen, CloseParen),
            self.parameters(OpenBrace, CloseBrace),
            after(Arrow, self.expression()),
            after(Yields, path("the name of an op")),
            after(If, self.expression()),
            after(Rewrites, self.expression()),
        ))
        .map(|(name, operands, fields, results, terminator, verifier, meaning)| {
            ItemKind::Op(Box::new(OpDeclaration { name, operands, fields, results, terminator, verifier, meaning }))
        })
        .boxed()
    }

    fn fact(&self) -> Boxed<'a, ItemKind> {
        let subject = name().delimited_by(expect(OpenParen), close(CloseParen));
        group((name(), subject, after(Arrow, self.head.clone()), after(If, self.head.clone()), self.arms_and_options()))
            .map(|(name, subject, result, domain, (cases, options))| {
                ItemKind::Fact(Box::new(ast::Fact { name, subject, result, domain, cases, options }))
            })
            .boxed()
    }

    fn retype(&self) -> Boxed<'a, ItemKind> {
        name()
            .then(self.arms_and_options())
            .map(|(name, (arms, options))| ItemKind::Retype { name, arms, options })
            .boxed()
    }

    fn arms_and_options(&self) -> Boxed<'a, (Vec<Arm>, Options)> {
        enum Entry {
            Arm(Arm),
            Option(Ident, Expr),
        }
        let key =
            ahead(|tokens| tokens.get(1) == Some(&Colon)).ignore_then(word(Kinds::WORDS)).then_ignore(just(Colon));
        let option = key.then(self.expression()).map(|(name, value)| Entry::Option(name, value));
        let entry = option.or(self.arm.clone().map(Entry::Arm)).boxed();
        let entries =
            sequence(entry, Punctuation::ARMS, |entry| matches!(entry, Entry::Arm(arm) if needs_no_comma(arm)));
        braced(entries)
            .map_with(|entries, matched| {
                let (mut arms, mut options) = (Vec::new(), Vec::new());
                for entry in entries {
                    match entry {
                        Entry::Arm(arm) if options.is_empty() => arms.push(arm),
                        Entry::Arm(arm) => matched.state().report(arm.span, "arms must come before options", None),
                        Entry::Option(name, value) => options.push((name, value)),
                    }
                }
                (arms, options)
            })
            .boxed()
    }

    fn test(&self) -> Boxed<'a, ItemKind> {
        let signature = group((name(), self.parameters(OpenParen, CloseParen), expect(By), self.head.clone())).boxed();
        let example = group((self.expression(), expect(Rewrites), self.expression(), just(Comma).or_not()));
        signature
            .then(example.delimited_by(expect(OpenBrace), close(CloseBrace)))
            .map(|((name, parameters, (), by), (input, (), expected, _))| ItemKind::Test {
                name,
                parameters,
                by,
                input,
                expected,
            })
            .boxed()
    }
}

fn optional_list<'a, O: 'a>(opener: Kind, element: Boxed<'a, O>, closer: Kind) -> Boxed<'a, Vec<O>> {
    list(opener, element, closer).or_not().map(Option::unwrap_or_default).boxed()
}

fn generics<'a>() -> Boxed<'a, Vec<Generic>> {
    let generic = group((name(), expect(Colon), path("a class"))).map(|(name, (), class)| Generic { name, class });
    optional_list(Less, generic.boxed(), Greater)
}

fn class<'a>() -> Boxed<'a, ItemKind> {
    let extends = choice((just(Assign).to(false), just(PlusAssign).to(true), missing("`=` or `+=`").to(false)));
    let members = path("the name of an op or a class").separated_by(just(Bar)).at_least(1).collect();
    let none = ahead(|tokens| tokens.first() == Some(&Semicolon)).to(Vec::new());
    group((name(), extends, none.or(members)))
        .map(|(name, extends, members)| ItemKind::Class { name, extends, members })
        .boxed()
}

/// Words joined by dots, as one name.
fn path<'a>(what: &'static str) -> Boxed<'a, Ident> {
    let rest = just(Dot).ignore_then(required_word(Kinds::WORDS, "a name")).repeated();
    let join = |path: Ident, next: Ident| Ident { text: path.text + "." + &next.text, span: path.span.to(next.span) };
    required_word(Kinds::NAMES, what).foldl(rest, join).boxed()
}
