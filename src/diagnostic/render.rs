//! Reports as text.

use std::fmt::{Debug, Display};

use ariadne::{Cache, Color, Config, IndexType, Report, ReportKind};
use itertools::Itertools;

use super::excerpt::excerpts;
use super::{Diagnostic, Severity};

/// A longer line of a message quotes something huge, and loses its middle.
const MAX_MESSAGE_CHARS: usize = 1000;

/// Ends the true place of an excerpt. ariadne appends a place within the excerpt, which is dropped.
const END_OF_PLACE: char = '\0';

/// The place and the text of each excerpt.
struct Shown<'a>(Vec<(&'a str, ariadne::Source<&'a str>)>);

impl<'a> Cache<usize> for Shown<'a> {
    type Storage = &'a str;

    fn fetch(&mut self, id: &usize) -> Result<&ariadne::Source<&'a str>, impl Debug> {
        self.0.get(*id).map(|(_, source)| source).ok_or(())
    }

    fn display<'b>(&self, id: &'b usize) -> Option<impl Display + 'b> {
        self.0.get(*id).map(|(place, _)| format!("{place}{END_OF_PLACE}"))
    }
}

impl Diagnostic {
    pub fn render(&self, colour: bool) -> String {
        let (word, tint) = match self.severity {
            Severity::Error => ("Error", Color::Red),
            Severity::Warning => ("Warning", Color::Yellow),
            Severity::Note => ("Note", Color::Blue),
        };
        let kind = match self.severity {
            Severity::Error => ReportKind::Error,
            Severity::Warning => ReportKind::Warning,
            Severity::Note if colour => ReportKind::Custom(word, tint),
            Severity::Note => ReportKind::Custom(word, Color::Primary),
        };
        let notes = self.notes.iter().map(|note| abridged(note));
        let help = self.help.iter().map(|help| abridged(help));
        if self.labels.is_empty() {
            let heading = ariadne::Fmt::fg(format!("{word}:"), colour.then_some(tint));
            let rest =
                notes.map(|note| format!("  Note: {note}\n")).chain(help.map(|help| format!("  Help: {help}\n")));
            return format!("{heading} {}\n{}", abridged(&self.message), rest.collect::<String>());
        }

        let config = Config::new().with_color(colour).with_index_type(IndexType::Byte);
        let mut report = Report::build(kind, (0, 0..0)).with_config(config).with_message(abridged(&self.message));
        let excerpts = excerpts(&self.labels);
        let mut shown = Shown(Vec::new());
        for (id, excerpt) in excerpts.iter().enumerate() {
            for (index, range) in &excerpt.labels {
                let label =
                    ariadne::Label::new((id, range.clone())).with_message(abridged(&self.labels[*index].message));
                report.add_label(label.with_color(if *index == 0 { tint } else { Color::Cyan }));
            }
            let source = ariadne::Source::from(excerpt.text.as_str()).with_display_line_offset(excerpt.lines_before);
            shown.0.push((&excerpt.place, source));
        }
        report.with_notes(notes);
        report.with_helps(help);
        let mut bytes = Vec::new();
        report.finish().write(shown, &mut bytes).expect("writing to memory succeeds");
        String::from_utf8_lossy(&bytes).lines().map(|line| tidied(line) + "\n").collect()
    }
}

fn tidied(line: &str) -> String {
    match line.split_once(END_OF_PLACE) {
        Some((place, rest)) => format!("{place}{}", rest.trim_start_matches(|c: char| c != ' ')),
        None => line.trim_end().to_owned(),
    }
}

fn abridged(message: &str) -> String {
    let shorten = |line: &str| {
        let mut starts = line.char_indices().map(|(start, _)| start);
        match (starts.nth(MAX_MESSAGE_CHARS / 2), starts.nth_back(MAX_MESSAGE_CHARS / 2)) {
            (Some(head), Some(tail)) => format!("{} … {}", &line[..head], &line[tail..]),
            _ => line.to_owned(),
        }
    };
    message.lines().map(shorten).join("\n").replace(END_OF_PLACE, "\\0")
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use crate::diagnostic::{Diagnostic, Severity, Source};

    #[test]
    fn a_huge_line_shows_only_what_is_near_the_label() {
        let source =
            Source::new("big.mlir", format!("first\n{}oops{}\nlast\n", "é".repeat(500_000), "0".repeat(500_000)));
        let report = Diagnostic::error("x".repeat(100_000)).label(&source, 1_000_006..1_000_010, "here").render(false);
        assert!(report.len() < 2000 && report.contains("big.mlir:2:500001 ]"), "{report}");
        assert!(report.contains(&format!("2 │ …{}oops{}…\n", "é".repeat(30), "0".repeat(60))), "{report}");
    }

    #[test]
    fn distant_labels_keep_their_line_numbers() {
        let source = Source::new("a", format!("top\n{}the end\n", "\n".repeat(100_000)));
        let report = Diagnostic::error("wrong").label(&source, 100_008..100_011, "here").label(&source, 0..3, "there");
        let report = report.render(false);
        let parts = ["a:100002:5 ]", "100002 │ the end", "here", "a:1:1 ]", " 1 │ top", "there"];
        assert!(parts.map(|part| report.find(part).unwrap()).is_sorted(), "{report}");
    }

    #[test]
    fn a_note_has_no_colour_unless_asked() {
        let note = Diagnostic::new(Severity::Note, "look").label(&Source::new("a", "text"), 0..4, "here");
        assert!(note.render(false).starts_with("Note: look\n") && note.render(true).contains('\x1b'));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn every_label_is_shown_whatever_its_range(
            text in "([aé😀\t\r\u{2028}\0]{0,9}(x{300})?\n{0,2}){0,4}",
            ranges in prop::collection::vec((0..20usize, 0..20usize, 1..40usize), 1..4),
        ) {
            let source = Source::new("file", text);
            let label = |report: Diagnostic, &(start, end, scale): &_| report.label(&source, start * scale..end * scale, "HERE");
            let report = ranges.iter().fold(Diagnostic::error("wrong"), label).render(false);
            prop_assert_eq!(report.matches("HERE").count(), ranges.len(), "{}", report);
        }
    }
}
