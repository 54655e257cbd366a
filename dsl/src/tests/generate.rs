//! Random rule files that parse, with random spacing and comments.

use proptest::prelude::*;
use proptest::test_runner::TestRng;

/// Productions, in which `E` is an expression, `O` an operand, `A` an arm, `L` a list's contents and `N` a name.
const ITEMS: &[&str] = &[
    "use N . N ;",
    "#[ N , N ( if E , N in E ) ] #[ N ] pub rule N < N : N > { A , A }",
    "rule N { A }",
    "cost N { }",
    "pat N ( N , N ) = E if E ;",
    "fn N ( N : E , .. N ) -> N { let N = E ; E }",
    "op N . if ( N : E ) { N : E = E , N } -> E yields N . N if E => E ;",
    "op N ;",
    "class N += N | N . N | N ;",
    "retype N { A , N : E , }",
    "fact N ( N ) -> N if N { A , N : E , }",
    "fn N { for N in N { E ; } E }",
    "set N = [ L ] ;",
    "pipeline N { E ; E ; }",
    "test N ( N : tensor<4xf32> ) by N { E => E }",
    "hint \"é\" = E ;",
];
const EXPRESSIONS: &[&str] = &[
    "O",
    "O",
    "O",
    "O + E",
    "O * O - O",
    "O && E",
    "O || O",
    "O | E",
    "O .. O",
    "O == O",
    "- O",
    "N @ O",
    "| N , [ N ] | E",
    "let O = O && E",
    "if N { E } else if ( E ) { E } else { E }",
    "match N { A , A , }",
    "{ E ; E }",
    "{ E }",
    "blocks { E ; ^ N ( N ) : E ; f ( ^ N ) ^ N : E }",
    "\"q\" ( L ) -> N",
];
const OPERANDS: &[&str] = &[
    "N",
    "N",
    "- 1.5",
    "~ 2",
    "\"s\"",
    "_",
    "!t.token",
    "( E )",
    "( E , )",
    "( L )",
    "[ L ]",
    "[ E ; E ]",
    "[ E for N in O if E ]",
    "N ( L )",
    "N ( L ) { N : E , N , \"k\" : E , .. N }",
    "N { N : E , }",
    "{ N : E }",
    "N [ E ]",
    "( E ) . N . N ( L ) . N ( ) . N ( | N | { E } )",
];
const ARMS: &[&str] = &["E => ( E )", "E if E => O", "O <=> { E }", "O if E => match N { A }", "O => blocks { E }"];
const LISTS: &[&str] = &["", "E", "E , E", "E , .. O , .. ,", "N , N , N , N , N , N"];
const NAMES: &[&str] = &["x", "while", "op", "permutation", "a_name_long_enough_to_fill_a_line"];
const GAPS: &[&str] = &["\n", "\n\n\n", "\t", " // aside\n", "\n// a line of its own \n", "\n\n/// é\n\n// more\n"];

pub fn file(mut rng: TestRng) -> String {
    let mut text = String::new();
    let gap_odds = pick(&mut rng, &[3, 20, 1000]);
    for _ in 0..3 {
        expand(pick(&mut rng, ITEMS), 4, &mut rng, &mut |word, rng| {
            text += word;
            text += if rng.next_u32() % gap_odds == 0 { pick(rng, GAPS) } else { " " };
        });
    }
    text
}

fn pick<T: Copy>(rng: &mut TestRng, choices: &[T]) -> T {
    choices[rng.next_u32() as usize % choices.len()]
}

fn expand(production: &str, fuel: usize, rng: &mut TestRng, emit: &mut dyn FnMut(&str, &mut TestRng)) {
    for symbol in production.split_whitespace() {
        let choices = match symbol {
            "E" | "O" | "L" if fuel == 0 => NAMES,
            "A" if fuel == 0 => &["N => N"],
            "E" => EXPRESSIONS,
            "O" => OPERANDS,
            "A" => ARMS,
            "L" => LISTS,
            "N" => NAMES,
            word => {
                emit(word, rng);
                continue;
            }
        };
        expand(pick(rng, choices), fuel.saturating_sub(1), rng, emit);
    }
}
