//! Splits a rule file into tokens and comments. It cannot fail: what it does not know is a token too.

use std::cell::OnceCell;
use std::collections::HashSet;

use chumsky::input::InputRef;
use chumsky::prelude::*;

use crate::ast::Span;
use crate::token::Kind::{self, *};
use crate::token::Kinds;

/// The tokens of a source, as parallel lists, and its comments.
pub struct Tokens<'a> {
    pub source: &'a str,
    pub kinds: Vec<Kind>,
    pub spans: Vec<Span>,
    pub comments: Vec<Span>,
}

impl<'a> Tokens<'a> {
    pub fn of(source: &'a str) -> Tokens<'a> {
        let lexemes = lexer().parse(source.as_bytes()).into_output().expect("every byte belongs to some token");
        let (kinds, spans) = (Vec::with_capacity(lexemes.len()), Vec::with_capacity(lexemes.len()));
        let mut tokens = Tokens { source, kinds, spans, comments: Vec::new() };
        for (kind, span) in lexemes {
            if kind == Comment {
                tokens.comments.push(span);
            } else {
                tokens.kinds.push(if kind == Name { Kind::of_word(tokens.text(span)) } else { kind });
                tokens.spans.push(span);
            }
        }
        tokens.join_dialect_types();
        tokens
    }

    pub fn text(&self, span: Span) -> &'a str {
        &self.source[span.start..span.end]
    }

    /// Where the token before `index` ends.
    pub fn end_before(&self, index: usize) -> usize {
        index.checked_sub(1).map_or(0, |previous| self.spans[previous].end)
    }

    /// The comments that start from `start` up to `end`.
    pub fn comments_in(&self, start: usize, end: usize) -> &[Span] {
        let position = |offset| self.comments.partition_point(|comment| comment.start < offset);
        &self.comments[position(start)..position(end)]
    }

    /// `!a.b` is a type, such as `!stablehlo.token`, unless the file has a variable `a` whose member it negates.
    fn join_dialect_types(&mut self) {
        let variables = OnceCell::new();
        let is_type = |index: usize| match self.kinds[index..] {
            [_, _, _, _, Dot | OpenParen | OpenBracket, ..] => false,
            [Bang, Name, Dot, member, ..] if Kinds::WORDS.has(member) => {
                self.spans[index..index + 4].windows(2).all(|pair| pair[0].end == pair[1].start)
                    && !variables.get_or_init(|| self.variables()).contains(self.text(self.spans[index + 1]))
            }
            _ => false,
        };
        let types: Vec<usize> = (0..self.kinds.len()).filter(|&at| self.kinds[at] == Bang && is_type(at)).collect();
        if types.is_empty() {
            return;
        }
        for index in types {
            self.spans[index].end = self.spans[index + 3].end;
            self.kinds[index..index + 4].copy_from_slice(&[MlirType, Comment, Comment, Comment]);
        }
        (self.kinds, self.spans) = self.kinds.iter().zip(&self.spans).filter(|(kind, _)| **kind != Comment).unzip();
    }

    /// The names that stand alone somewhere, as a variable does where it is bound.
    fn variables(&self) -> HashSet<&'a str> {
        let is_alone =
            |kinds: &[Kind]| kinds[1] == Name && !Kinds::ITEM_KEYWORDS.with(Dot).has(kinds[0]) && kinds[2] != Dot;
        let neighbourhoods = self.kinds.windows(3).zip(&self.spans[1..]);
        neighbourhoods.filter(|(kinds, _)| is_alone(kinds)).map(|(_, &span)| self.text(span)).collect()
    }
}

type Bytes<'a, 'b> = InputRef<'a, 'b, &'a [u8], extra::Default>;

fn byte<'a>(accepts: impl std::ops::Fn(u8) -> bool + Copy) -> impl Parser<'a, &'a [u8], ()> + Copy {
    any().filter(move |&byte| accepts(byte)).ignored()
}

/// Any number of bytes. It is `byte(accepts).repeated()`, without the cost of a failure at the end.
fn run<'a>(accepts: impl std::ops::Fn(u8) -> bool + Copy) -> impl Parser<'a, &'a [u8], ()> + Copy {
    custom(move |input: &mut Bytes<'a, '_>| {
        while input.peek().is_some_and(accepts) {
            input.skip();
        }
        Ok(())
    })
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

fn word<'a>() -> impl Parser<'a, &'a [u8], &'a [u8]> + Copy {
    byte(|first| first.is_ascii_alphabetic() || first == b'_').then(run(is_word_byte)).to_slice()
}

fn lexer<'a>() -> impl Parser<'a, &'a [u8], Vec<(Kind, Span)>> {
    let comment = just(b"//").then(run(|byte| byte != b'\n')).to(Comment);

    let escape = just(b'\\').then(byte(|byte| byte != b'\n').or_not()).ignored();
    let characters = byte(|byte| !matches!(byte, b'"' | b'\\' | b'\n')).or(escape).repeated();
    let string = just(b'"').then(characters).ignore_then(just(b'"').to(Str).or(empty().to(UnclosedStr)));

    // Letters that trail a number stay with it, so that `4x3` is one mistake.
    let digit = byte(|byte| byte.is_ascii_digit());
    let digits = digit.then(byte(|byte| byte.is_ascii_digit() || byte == b'_').repeated());
    let exponent = one_of(b"eE").then(one_of(b"+-")).then(digits);
    let number = digits.then(just(b'.').then(digits).or_not()).then(exponent.or_not()).then(run(is_word_byte));

    let unknown = any().then(byte(|byte| byte & 0xc0 == 0x80).repeated()).to(Unknown);
    let name = word().then_ignore(just(b'<').not()).to(Name);
    let (number, mlir, symbol) = (number.to(Number), mlir(), symbol());
    let token = custom(move |input: &mut Bytes<'a, '_>| match input.peek() {
        Some(b'a'..=b'z' | b'A'..=b'Z' | b'_') => input.parse(choice((name, &mlir, word().to(Name)))),
        Some(b'0'..=b'9') => input.parse(number),
        Some(b'"') => input.parse(string),
        Some(b'/' | b'!' | b'#') => input.parse(choice((comment, &mlir, &symbol))),
        _ => input.parse(choice((&symbol, unknown))),
    });
    let space = run(|byte| byte.is_ascii_whitespace());
    let located = token.map_with(|kind, extra| (kind, Span { start: extra.span().start, end: extra.span().end }));
    space.ignore_then(located.then_ignore(space).repeated().collect())
}

/// A type or an attribute in MLIR's syntax, which is taken verbatim.
fn mlir<'a>() -> impl Parser<'a, &'a [u8], Kind> {
    let angles = custom(|input| {
        let start = input.cursor();
        (0..angled_length(input.slice_from(&start..)).ok_or(EmptyErr::default())?).for_each(|_| input.skip());
        Ok(())
    });
    let path = word().then(just(b'.').then(word()).repeated());
    // A rule may have one of these words as its name, and then generics such as `<F: Binary>`.
    let generics = just(b'<').then(byte(|first| first.is_ascii_uppercase()));
    let one_of_words = |words: &'static [&str]| {
        word().filter(|word| words.iter().any(|w| w.as_bytes() == *word)).then_ignore(generics.not())
    };
    let builtin_type = one_of_words(&["tensor", "complex", "tuple", "vector", "memref"]).ignored();
    let builtin_attribute = one_of_words(&["dense", "dense_resource", "sparse", "array", "affine_map"]).then(angles);
    let spaces = just(b' ').repeated();
    let typed = spaces.then(just(b':')).then(spaces).then(just(b'!').or_not()).then(path).then(angles.or_not());
    let attribute = just(b'#').then(path).then(angles.or_not()).ignored().or(builtin_attribute.ignored());
    let ty = just(b'!').then(path).ignored().or(builtin_type).then(angles);
    let first = byte(|first| first.is_ascii_lowercase() || matches!(first, b'!' | b'#')).rewind();
    first.ignore_then(ty.to(MlirType).or(attribute.then(typed.or_not()).to(MlirAttribute)).boxed())
}

/// The length of the balanced `<…>` that `text` starts with.
fn angled_length(text: &[u8]) -> Option<usize> {
    /// Keeps a file of unclosed `<` from taking quadratic time.
    const MAX_DEPTH: usize = 64;
    if text.first() != Some(&b'<') {
        return None;
    }
    let (mut depth, mut quoted, mut escaped) = (0, false, false);
    for (index, &byte) in text.iter().enumerate() {
        match byte {
            b'\n' if quoted => return None,
            b'"' if !escaped => quoted = !quoted,
            _ if quoted => {}
            b'<' if depth == MAX_DEPTH => return None,
            b'<' => depth += 1,
            b'>' if matches!(text[index - 1], b'-' | b'=') => {}
            b'>' if depth == 1 => return Some(index + 1),
            b'>' => depth -= 1,
            _ => {}
        }
        escaped = byte == b'\\' && !escaped;
    }
    None
}

fn symbol<'a>() -> impl Parser<'a, &'a [u8], Kind> {
    let long = choice((
        just(b"<=>").to(BothWays),
        just(b"=>").to(Rewrites),
        just(b"..").to(DotDot),
        just(b"&&").to(AndAnd),
        just(b"==").to(Equal),
        just(b"||").to(OrOr),
        just(b"->").to(Arrow),
        just(b"++").to(PlusPlus),
        just(b"+=").to(PlusAssign),
        just(b"!=").to(NotEqual),
        just(b"<=").to(LessEqual),
        just(b">=").to(GreaterEqual),
    ));
    let never_longer = select! {
        b'(' => OpenParen, b')' => CloseParen, b'[' => OpenBracket, b']' => CloseBracket, b'{' => OpenBrace,
        b'}' => CloseBrace, b',' => Comma, b';' => Semicolon, b':' => Colon, b'#' => Hash, b'@' => At,
        b'^' => Caret, b'~' => Tilde, b'*' => Star, b'/' => Slash, b'%' => Percent,
    };
    let short = select! {
        b'.' => Dot, b'!' => Bang, b'=' => Assign, b'|' => Bar, b'<' => Less, b'>' => Greater, b'+' => Plus,
        b'-' => Minus,
    };
    choice((never_longer, long, short))
}
