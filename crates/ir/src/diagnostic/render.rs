//! Reports as text.

use std::fmt::{Debug, Display};

use ariadne::{Cache, Color, Config, Fmt, IndexType, Report, ReportKind};
use itertools::Itertools;

use super::excerpt::{Excerpt, excerpts};
use super::{Diagnostic, Severity};

/// A longer line of a message quotes something huge, and loses its middle.
const MAX_MESSAGE_CHARS: usize = 1000;

/// Follows the true place of an excerpt, and precedes its number and ariadne's idea of the place.
const END_OF_PLACE: char = '\0';

/// The place and the text of each excerpt.
struct Shown<'a>(Vec<(&'a str, ariadne::Source<&'a str>)>);

impl<'a> Cache<usize> for Shown<'a> {
    type Storage = &'a str;

    fn fetch(&mut self, id: &usize) -> Result<&ariadne::Source<&'a str>, impl Debug> {
        self.0.get(*id).map(|(_, source)| source).ok_or(())
    }

    fn display<'b>(&self, id: &'b usize) -> Option<impl Display + 'b> {
        self.0.get(*id).map(|(place, _)| format!("{place}{END_OF_PLACE}{id}"))
    }
}

impl Diagnostic {
    pub fn render(&self, colour: bool) -> String {
        let (kind, word, tint) = match self.severity {
            Severity::Error => (ReportKind::Error, "Error", Color::Red),
            Severity::Warning => (ReportKind::Warning, "Warning", Color::Yellow),
            Severity::Note => (ReportKind::Advice, "Note", Color::Blue),
        };
        let heading = format!("{} {}\n", format!("{word}:").fg(colour.then_some(tint)), abridged(&self.message));
        let notes = self.notes.iter().map(|note| abridged(note));
        let help = self.help.iter().map(|help| abridged(help));
        if self.labels.is_empty() {
            let rest =
                notes.map(|note| format!("  Note: {note}\n")).chain(help.map(|help| format!("  Help: {help}\n")));
            return heading + &rest.collect::<String>();
        }

        let config = Config::new().with_color(colour).with_index_type(IndexType::Byte);
        let mut report = Report::build(kind, (0, 0..0)).with_config(config);
        let excerpts = excerpts(&self.labels);
        let mut shown = Shown(Vec::new());
        for (id, excerpt) in excerpts.iter().enumerate() {
            for (index, range) in &excerpt.labels {
                let label =
                    ariadne::Label::new((id, range.clone())).with_message(abridged(&self.labels[*index].message));
                report.add_label(label.with_color(if *index == 0 { tint } else { Color::Cyan }));
            }
            shown.0.push((&excerpt.place, excerpt.text.as_str().into()));
        }
        report.with_notes(notes);
        report.with_helps(help);
        let mut bytes = Vec::new();
        report.finish().write(shown, &mut bytes).expect("writing to memory succeeds");
        heading + &renumbered(&String::from_utf8_lossy(&bytes), &excerpts)
    }
}

/// What follows a report's heading, with the places and line numbers of the sources for those of the excerpts.
///
/// ariadne can number lines only from the top of a text that it has indexed whole.
fn renumbered(report: &str, excerpts: &[Excerpt]) -> String {
    let last_line = excerpts.iter().map(|excerpt| excerpt.lines_before + excerpt.text.split('\n').count()).max();
    let width = last_line.unwrap_or(0).to_string().len();
    let (mut text, mut lines_before, mut padding) = (String::new(), 0, 0);
    for line in report.lines().skip(1) {
        let code = line.trim_start();
        let colour = code.split_inclusive('m').next().filter(|_| code.starts_with('\x1b')).unwrap_or_default();
        let line = &line.replacen(colour, "", 1);
        let number =
            line.split_once(" │").and_then(|(margin, rest)| Some((margin.trim().parse::<usize>().ok()?, rest)));
        let line = if let Some((place, rest)) = line.split_once(END_OF_PLACE) {
            let excerpt = rest.split(':').next().and_then(|id| excerpts.get(id.parse::<usize>().ok()?));
            lines_before = excerpt.map_or(0, |excerpt| excerpt.lines_before);
            padding = (width + 2).saturating_sub(place.len() - place.trim_start().len());
            format!("{}{place}{}", " ".repeat(padding), rest.trim_start_matches(|c| c != ' '))
        } else if let Some((number, rest)) = number {
            format!(" {:width$} │{rest}", number + lines_before)
        } else {
            (if line.starts_with('─') { "─" } else { " " }).repeat(padding) + line
        };
        text.extend([colour, line.trim_end(), "\n"]);
    }
    text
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
        assert!(report.lines().skip(1).all(|line| "╭├│╯".contains(line.chars().nth(8).unwrap())), "{report}");
    }

    #[test]
    fn colour_changes_nothing_else() {
        let source = Source::new("a", "\n".repeat(20) + "text");
        let note = Diagnostic::new(Severity::Note, "look").label(&source, 20..24, "here").help("two\nlines");
        let coloured = note.render(true);
        let plain: String = coloured.split('\x1b').skip(1).map(|part| part.split_once('m').unwrap().1).collect();
        assert!(plain.starts_with("Note: look\n") && plain.contains(" 21 │ text"), "{plain}");
        assert!(plain.lines().map(str::trim_end).eq(note.render(false).lines()), "{plain}");
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn every_label_is_shown_whatever_its_range(
            text in "([aé😀\t\r\u{2028}\0]{0,9}(x{300})?\n{0,2}){0,4}",
            ranges in prop::collection::vec((0..20usize, 0..20usize, 1..40usize), 1..4),
        ) {
            let source = Source::new("file", text);
            let mut report = Diagnostic::error("wrong");
            for (index, (start, end, scale)) in ranges.iter().enumerate() {
                report = report.label(&source, start * scale..end * scale, format!("label {index}"));
            }
            let report = report.render(false);
            prop_assert!((0..ranges.len()).all(|index| report.contains(&format!("label {index}"))), "{}", report);
        }
    }
}
