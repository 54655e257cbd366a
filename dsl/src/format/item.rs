//! The layout of items.

use pretty::DocAllocator;

use super::layout::Style;
use super::{Doc, INDENT, Printer};
use crate::ast::{Arm, Attribute, AttributeArgument, Expr, Generic, Ident, Item, ItemKind, OpDeclaration, Parameter};
use crate::token::Kind;

impl<'a> Printer<'a> {
    pub(super) fn items(&mut self, items: &[Item]) -> Doc<'a> {
        let items = items.iter().fold(self.arena.nil(), |doc, item| doc + self.hard_line() + self.item(item));
        items + self.comments(false)
    }

    fn item(&mut self, item: &Item) -> Doc<'a> {
        let mut doc = self.arena.nil();
        let mut attributes = &item.attributes[..];
        while self.peek() == Some(Kind::Hash) {
            doc += self.token();
            let later_line = (self.next..).zip(&self.tokens.kinds[self.next..]).find(|(_, kind)| **kind == Kind::Hash);
            let end = later_line.map_or(usize::MAX, |(index, _)| self.tokens.spans[index].start);
            let (line, rest) = attributes.split_at(attributes.partition_point(|attribute| attribute.span.start < end));
            attributes = rest;
            doc += self.list(line, Style::Hugging, Self::attribute) + self.gap().unwrap_or(self.arena.hardline());
        }
        if item.public {
            doc += self.keyword();
        }
        doc += self.keyword() + self.declaration(&item.kind);
        if self.offset() < item.span.end { doc + self.token() } else { doc }
    }

    fn attribute(&mut self, attribute: &Attribute) -> Doc<'a> {
        let argument = |printer: &mut Self, argument: &AttributeArgument| match argument {
            AttributeArgument::Plain(value) => printer.expr(value),
            AttributeArgument::If(condition) => printer.keyword() + printer.expr(condition),
            AttributeArgument::In(_, values) => printer.token() + printer.infix() + printer.expr(values),
        };
        self.token() + self.optional_list(Kind::OpenParen, &attribute.arguments, Style::Packed, argument)
    }

    /// What lies between an item's keyword and its final `;`.
    fn declaration(&mut self, kind: &ItemKind) -> Doc<'a> {
        match kind {
            ItemKind::UseDialect(name) | ItemKind::UseFile(name) => self.through(name.span),
            ItemKind::Rule(rule) | ItemKind::Cost(rule) => {
                self.token() + self.generics(&rule.generics) + self.arms(&rule.arms)
            }
            ItemKind::Pat { generics, parameters, pattern, guard, .. } => {
                let name = self.token() + self.generics(generics);
                let parameters =
                    self.optional_list(Kind::OpenParen, parameters, Style::Packed, |printer, _| printer.token());
                name + parameters + (self.introduced(Some(pattern)) + self.guard(guard.as_ref()).nest(INDENT)).group()
            }
            ItemKind::Fn { parameters, result, body, .. } => {
                self.token() + self.parameters(parameters) + self.introduced(result.as_ref()) + self.spaced(body)
            }
            ItemKind::Op(op) => self.op(op),
            ItemKind::Class { members, .. } => {
                let mut doc = self.token() + self.infix();
                for (index, member) in members.iter().enumerate() {
                    if index > 0 {
                        doc += self.gap().unwrap_or(self.arena.softline()).nest(INDENT) + self.keyword();
                    }
                    doc += self.through(member.span);
                }
                doc
            }
            ItemKind::Fact(fact) => {
                let subject = self.token() + self.list(&[()], Style::Hugging, |printer, ()| printer.token());
                let header = subject + self.introduced(fact.result.as_ref()) + self.introduced(fact.domain.as_ref());
                self.space = true;
                header + self.arms_and_options(&fact.cases, &fact.options)
            }
            ItemKind::Retype { arms, options, .. } => self.keyword() + self.arms_and_options(arms, options),
            ItemKind::Set { rules: value, .. } | ItemKind::Param { default: value, .. } => {
                self.token() + self.introduced(Some(value))
            }
            ItemKind::Hint { value, .. } => self.token() + self.introduced(value.as_ref()),
            ItemKind::Pipeline { stages, .. } => {
                self.keyword() + self.body(stages.len(), |printer, index| printer.statement(&stages[index])).group()
            }
            ItemKind::Test { parameters, by, input, expected, .. } => {
                let signature = self.token() + self.parameters(parameters) + self.introduced(Some(by));
                let example = |printer: &mut Self, _| {
                    let example = printer.expr(input) + printer.continuation(expected);
                    printer.skip_comma();
                    example.group()
                };
                self.space = true;
                signature + self.body(1, example).group()
            }
        }
    }

    fn arms_and_options(&mut self, arms: &[Arm], options: &[(Ident, Expr)]) -> Doc<'a> {
        let entry = |printer: &mut Self, index: usize| {
            if let Some(arm) = arms.get(index) {
                return printer.arm(arm);
            }
            let option = printer.token() + printer.keyword() + printer.expr(&options[index - arms.len()].1);
            printer.skip_comma();
            option + printer.final_comma()
        };
        self.body(arms.len() + options.len(), entry).group()
    }

    fn generics(&mut self, generics: &[Generic]) -> Doc<'a> {
        let generic = |printer: &mut Self, generic: &Generic| {
            printer.token() + printer.keyword() + printer.through(generic.class.span)
        };
        self.optional_list(Kind::Less, generics, Style::Hugging, generic)
    }

    fn parameters(&mut self, parameters: &[Parameter]) -> Doc<'a> {
        self.optional_list(Kind::OpenParen, parameters, Style::Packed, Self::parameter)
    }

    fn parameter(&mut self, parameter: &Parameter) -> Doc<'a> {
        let name = self.through(parameter.name.span);
        let typed = parameter.ty.iter().fold(name, |name, ty| name + self.keyword() + self.expr(ty));
        typed + self.introduced(parameter.default.as_ref())
    }

    fn op(&mut self, op: &OpDeclaration) -> Doc<'a> {
        let name = self.through(op.name.span) + self.parameters(&op.operands);
        let fields = self.optional_list(Kind::OpenBrace, &op.fields, Style::Fields, Self::parameter);
        let mut results = op.results.as_ref().map_or(self.arena.nil(), |results| self.continuation(results));
        if let Some(terminator) = &op.terminator {
            results += self.infix() + self.through(terminator.span);
        }
        let verifier = self.guard(op.verifier.as_ref());
        let meaning = op.meaning.as_ref().map(|meaning| self.continuation(meaning));
        (name + fields + (results.group() + verifier + meaning).nest(INDENT)).group()
    }
}
