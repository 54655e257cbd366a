//! The shapes that lists and bodies take.

use pretty::DocAllocator;

use super::{Doc, INDENT, Printer, WIDTH};
use crate::token::Kind;

/// How a list breaks when it does not fit. One that ends in a comma always has an element a line.
#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    /// Onto one line between its brackets, or else an element a line.
    Packed,
    /// As many elements on each line as fit.
    Filled,
    /// Only inside its last element.
    Hugging,
    /// Whole onto the next line, or else a field a line.
    Fields,
    /// The comma is what makes it a tuple.
    TupleOfOne,
}

/// The text of `doc` on one line, if it can be on one.
pub fn flat(doc: &Doc<'_>) -> Option<String> {
    Some(doc.clone().group().pretty(usize::MAX / 2).to_string()).filter(|text| !text.contains('\n'))
}

impl<'a> Printer<'a> {
    /// `roomy` if `width` more columns fit after the indentation, and otherwise `cramped`.
    pub(super) fn if_room(&self, width: usize, roomy: Doc<'a>, cramped: Doc<'a>) -> Doc<'a> {
        let (roomy, cramped) = (roomy.into_doc(), cramped.into_doc());
        self.arena.nesting(move |indent| if indent + width <= WIDTH { roomy } else { cramped })
    }

    /// A comma that is there only if its group is broken.
    pub(super) fn final_comma(&self) -> Doc<'a> {
        self.arena.text(",").flat_alt(self.arena.nil())
    }

    /// A bracket, elements and commas, and a bracket.
    pub(super) fn list<T>(
        &mut self,
        elements: &[T],
        style: Style,
        mut print: impl FnMut(&mut Self, &T) -> Doc<'a>,
    ) -> Doc<'a> {
        let arena = self.arena;
        let opener = self.token();
        let (mut parts, mut ends_in_comma) = (Vec::new(), false);
        for element in elements {
            parts.push((self.gap(), print(self, element)));
            ends_in_comma = self.skip_comma();
        }
        let last_comments = self.comments(false);
        let closer = self.token();
        let exploded = ends_in_comma && style != Style::TupleOfOne;
        let has_comments = last_comments.is_some() || parts.iter().any(|(gap, _)| gap.is_some());
        let joined = |separator: Doc<'a>| {
            arena.concat(parts.iter().enumerate().map(|(index, (gap, element))| match index {
                0 => element.clone(),
                _ => arena.text(",") + gap.clone().unwrap_or(separator.clone()) + element.clone(),
            }))
        };
        if !has_comments && !exploded && (style == Style::Hugging || parts.is_empty()) {
            return opener + joined(arena.space()) + closer;
        }

        let edge = if exploded { arena.hardline() } else { arena.line_() };
        let contents = match (parts.first(), style) {
            (None, _) => arena.nil(),
            (Some((gap, _)), _) => {
                gap.clone().unwrap_or(edge.clone())
                    + match style {
                        _ if exploded => joined(arena.hardline()) + ",",
                        Style::TupleOfOne => joined(arena.nil()) + ",",
                        Style::Filled => joined(arena.softline()),
                        Style::Fields => joined(arena.line()) + self.final_comma(),
                        Style::Packed | Style::Hugging => (joined(arena.line()) + self.final_comma()).group(),
                    }
            }
        };
        let end = last_comments.map_or(edge, |comments| comments.nest(INDENT) + arena.hardline());
        let list = opener + (contents.nest(INDENT) + end + closer).group();
        match (style == Style::Fields).then(|| flat(&list)).flatten() {
            // The margin is for the punctuation that follows.
            Some(text) => {
                self.if_room(text.chars().count() + 2 * INDENT as usize, (arena.softline_() + text).nest(INDENT), list)
            }
            None => list,
        }
    }

    /// A list that is there only if `opener` is next.
    pub(super) fn optional_list<T>(
        &mut self,
        opener: Kind,
        elements: &[T],
        style: Style,
        print: impl FnMut(&mut Self, &T) -> Doc<'a>,
    ) -> Doc<'a> {
        if self.peek() == Some(opener) { self.list(elements, style, print) } else { self.arena.nil() }
    }

    /// Braces around `count` parts, a part a line. One part may share the line, unless the author moved it off.
    ///
    /// The caller makes it a group, so that the branches of an `if` break together.
    pub(super) fn body(&mut self, count: usize, mut print: impl FnMut(&mut Self, usize) -> Doc<'a>) -> Doc<'a> {
        let arena = self.arena;
        let opener = self.token();
        let edge = match count {
            0 => arena.nil(),
            1 if self.line_ends_before(self.offset()) == 0 => arena.line(),
            _ => arena.hardline(),
        };
        let mut contents = arena.nil();
        for index in 0..count {
            contents += if index == 0 { self.gap().unwrap_or(edge.clone()) } else { self.hard_line() };
            contents += print(self, index);
        }
        let end = self.comments(false).map_or(edge, |comments| comments.nest(INDENT) + arena.hardline());
        opener + contents.nest(INDENT) + end + self.token()
    }
}
