//! The parts of a source that a report shows, so that its cost and length follow the labels and not the source.

use std::ops::Range;
use std::sync::Arc;

use memchr::{memchr, memchr_iter, memrchr};

use super::Label;

/// A longer line is cut down to what is near its labels.
const MAX_LINE_BYTES: usize = 240;
const CONTEXT_BYTES: usize = 60;

/// Labels further apart get an excerpt each, and a longer label is cut off at the end of its first line.
const MAX_DISTANCE: usize = 1 << 16;

/// Neighbouring lines of one source.
pub struct Excerpt {
    /// `name:line:column` of its most important label.
    pub place: String,
    pub lines_before: usize,
    pub text: String,
    /// The position of each label in the report, and its range in `text`, from top to bottom.
    pub labels: Vec<(usize, Range<usize>)>,
}

/// The excerpts that hold all the labels, with that of the first label first.
pub fn excerpts(labels: &[Label]) -> Vec<Excerpt> {
    let file = |index: usize| labels.iter().position(|other| Arc::ptr_eq(&other.source, &labels[index].source));
    let mut ranges: Vec<_> = labels.iter().map(shown_range).enumerate().collect();
    ranges.sort_by_key(|(index, range)| (file(*index), range.start));
    let neighbours =
        ranges.chunk_by(|(a, above), (b, below)| file(*a) == file(*b) && below.start <= above.end + MAX_DISTANCE);
    let mut excerpts: Vec<_> = neighbours.map(|ranges| Excerpt::around(ranges, labels)).collect();
    excerpts.sort_by_key(|excerpt| excerpt.labels.iter().map(|(index, _)| *index).min());
    excerpts
}

/// A label's range, mended to lie on whole characters of its source.
fn shown_range(label: &Label) -> Range<usize> {
    let text = &label.source.text;
    // What points past the last line end is shown at the end of the last line.
    let start = boundary(text, label.range.start.min(text.strip_suffix('\n').unwrap_or(text).len()));
    let end = boundary(text, label.range.end).max(start);
    start..if end - start > MAX_DISTANCE { end.min(line_end(text, start)) } else { end }
}

/// The last boundary between characters at or before `offset`.
fn boundary(text: &str, offset: usize) -> usize {
    (0..=offset.min(text.len())).rfind(|&offset| text.is_char_boundary(offset)).unwrap_or(0)
}

fn line_start(text: &str, offset: usize) -> usize {
    memrchr(b'\n', &text.as_bytes()[..offset]).map_or(0, |newline| newline + 1)
}

fn line_end(text: &str, offset: usize) -> usize {
    memchr(b'\n', &text.as_bytes()[offset..]).map_or(text.len(), |length| offset + length)
}

fn lines_before(text: &str, offset: usize) -> usize {
    memchr_iter(b'\n', &text.as_bytes()[..offset]).count()
}

impl Excerpt {
    /// `ranges` are of one source, sorted, and not empty.
    fn around(ranges: &[(usize, Range<usize>)], labels: &[Label]) -> Excerpt {
        let (foremost, at) = ranges.iter().map(|(index, range)| (*index, range.start)).min().unwrap_or_default();
        let source = &labels[foremost].source;
        let whole = &*source.text;
        let mut anchors: Vec<usize> = ranges.iter().flat_map(|(_, range)| [range.start, range.end]).collect();
        anchors.sort_unstable();
        let lines = line_start(whole, anchors[0])..line_end(whole, anchors[anchors.len() - 1]);

        let mut text = String::new();
        // Where each kept piece starts, in the source and in `text`.
        let mut starts = Vec::new();
        let mut copied = lines.start;
        for piece in kept_pieces(whole, lines.clone(), &anchors) {
            if piece.start > copied {
                text.push('…');
            }
            starts.push((piece.start, text.len()));
            copied = piece.end;
            push_printable(&mut text, &whole[piece]);
        }
        // The space gives an empty label at the very end something to point at.
        text.push(if copied < lines.end { '…' } else { ' ' });
        let moved = |offset: usize| {
            let (from, to) = starts[starts.partition_point(|&(from, _)| from <= offset) - 1];
            offset - from + to
        };

        let lines_before = lines_before(whole, lines.start);
        let line = lines_before + self::lines_before(&whole[lines.start..], at - lines.start) + 1;
        let column = whole[line_start(whole, at)..at].chars().count() + 1;
        let labels = ranges.iter().map(|(index, range)| (*index, moved(range.start)..moved(range.end))).collect();
        Excerpt { place: format!("{}:{line}:{column}", source.name), lines_before, text, labels }
    }
}

/// What is shown of `lines`, in order: short lines, every line end, and the surroundings of each anchor.
fn kept_pieces(text: &str, lines: Range<usize>, anchors: &[usize]) -> Vec<Range<usize>> {
    let mut pieces: Vec<Range<usize>> = Vec::new();
    let mut keep = |piece: Range<usize>| match pieces.last_mut() {
        Some(last) if piece.start <= last.end => last.end = last.end.max(piece.end),
        _ => pieces.push(piece),
    };
    let mut start = lines.start;
    while start <= lines.end {
        let end = line_end(text, start);
        if end - start <= MAX_LINE_BYTES {
            keep(start..end);
        }
        for &anchor in anchors.iter().filter(|anchor| (start..=end).contains(anchor)) {
            keep(
                boundary(text, anchor.saturating_sub(CONTEXT_BYTES)).max(start)
                    ..boundary(text, anchor + CONTEXT_BYTES).min(end),
            );
        }
        if end < lines.end {
            keep(end..end + 1);
        }
        start = end + 1;
    }
    pieces
}

/// Blanks out, byte for byte, what a terminal would obey or ariadne would take for a line end.
fn push_printable(text: &mut String, piece: &str) {
    for character in piece.chars() {
        if character.is_control() && !matches!(character, '\n' | '\t') || matches!(character, '\u{2028}' | '\u{2029}') {
            text.extend(std::iter::repeat_n(' ', character.len_utf8()));
        } else {
            text.push(character);
        }
    }
}
