//! Syntax of the rewright rule language. This crate knows no IR.

pub mod ast;
mod format;
mod lexer;
mod parser;
mod token;

use lexer::Tokens;

/// The deepest that expressions nest. Each bracket, operator and call is a level, so trees are safe to recurse over.
pub const MAX_NESTING: usize = 256;

/// A mistake in the syntax of a rule file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SyntaxError {
    pub span: ast::Span,
    pub message: String,
    pub help: Option<String>,
}

/// Parses a rule file into the items that could be read, and every error met on the way.
pub fn parse(source: &str) -> (ast::File, Vec<SyntaxError>) {
    let tokens = Tokens::of(source);
    parser::files()(&tokens)
}

/// As [`parse`] on each source, which comes with a label. The grammar is built only once.
pub fn parse_each<L>(sources: impl Iterator<Item = (L, String)>) -> Vec<(L, (ast::File, Vec<SyntaxError>))> {
    // The grammar may borrow from every source, so all must outlive it.
    let texts = typed_arena::Arena::new();
    let tokens = typed_arena::Arena::new();
    let parse = parser::files();
    sources.map(|(label, text)| (label, parse(tokens.alloc(Tokens::of(texts.alloc(text).as_str()))))).collect()
}

/// Parses one expression, such as the value in `--set NAME=VALUE`.
pub fn parse_expression(source: &str) -> Result<ast::Expr, Vec<SyntaxError>> {
    let (expression, errors) = parser::expression(&Tokens::of(source));
    if errors.is_empty() { Ok(expression) } else { Err(errors) }
}

/// Lays out a rule file in the standard style, keeping its comments and blank lines. A file with errors is left alone.
pub fn format(source: &str) -> Result<String, Vec<SyntaxError>> {
    let tokens = Tokens::of(source);
    let (file, errors) = parser::files()(&tokens);
    if errors.is_empty() { format::file(&tokens, &file).map_err(|error| vec![error]) } else { Err(errors) }
}

#[cfg(test)]
mod tests;
