use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;

use super::{TOUR, generate, shape};
use crate::lexer::Tokens;
use crate::{format, parse};

fn comments(source: &str) -> Vec<&str> {
    let tokens = Tokens::of(source);
    tokens.comments.iter().map(|&span| tokens.text(span).trim_end()).collect()
}

/// Checks all that the formatter promises.
fn check_format(source: &str) {
    let formatted = format(source).unwrap_or_else(|errors| panic!("{errors:?}\n{source}"));
    let (after, errors) = parse(&formatted);
    assert!(errors.is_empty() && shape(&parse(source).0) == shape(&after), "the tree changed:\n{formatted}");
    assert_eq!(comments(source), comments(&formatted));
    assert!(formatted.lines().all(|line| line == line.trim_end()), "a line ends in space:\n{formatted}");
    let again = format(&formatted).unwrap();
    assert!(again == formatted, "formatted once:\n{formatted}\nand twice:\n{again}");
}

/// Errors must point at text, and whatever parses must format.
fn check_any(source: &str) {
    let (_, errors) = parse(source);
    assert!(errors.iter().all(|error| source.get(error.span.start..error.span.end).is_some()), "{errors:?}");
    if errors.is_empty() {
        check_format(source);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn formatting_keeps_the_tree_and_comments_and_is_idempotent(source in Just(()).prop_perturb(|(), rng| generate::file(rng))) {
        check_format(&source);
    }

    #[test]
    fn spliced_files_never_panic(cuts in prop::collection::vec((any::<Index>(), 1..200usize), 1..6)) {
        let piece = |(start, length): &(Index, usize)| TOUR.chars().skip(start.index(TOUR.len())).take(*length);
        check_any(&cuts.iter().flat_map(piece).collect::<String>());
    }

    #[test]
    fn arbitrary_text_never_panics(start in prop::sample::select(&["", "rule r {", "param p = \""][..]), rest: String) {
        check_any(&format!("{start}{rest}"));
    }
}

#[test]
fn every_half_typed_item_gives_a_tree() {
    for item in TOUR.split("\n\n").filter(|item| item.starts_with(['r', 'f', 'o', 't', 'p'])) {
        for end in (12..item.len()).step_by(7) {
            let source = format!("{}\nuse next;", &item[..end]);
            let items = parse(&source).0.items;
            assert!(items.len() >= 2 && items[items.len() - 1].span.start == end + 1, "{source}");
        }
    }
}
