//! Syntax of the rewright rule language. This crate knows no IR.

pub mod ast;

/// A mistake in the syntax of a rule file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SyntaxError {
    pub span: ast::Span,
    pub message: String,
    pub help: Option<String>,
}

/// Parses a rule file into the items that could be read, and every error met on the way.
pub fn parse(_source: &str) -> (ast::File, Vec<SyntaxError>) {
    todo!()
}

/// Parses one expression, such as the value in `--set NAME=VALUE`.
pub fn parse_expression(_source: &str) -> Result<ast::Expr, Vec<SyntaxError>> {
    todo!()
}
