use super::TOUR;
use crate::format;

#[test]
fn the_tour_is_in_the_standard_style() {
    assert_eq!(format(TOUR).unwrap(), TOUR);
}

#[test]
fn spacing_is_normalized() {
    let source = "\n\nuse   a . b;#[x,y]pub rule r<F:C>{F( x ,-1 ) {a:[ 1;2 ],..r}if!x.b()=>y@(0 .. 2),b=>c}\n\n\n\nparam p=(1,);";
    insta::assert_snapshot!(format(source).unwrap(), @r"
    use a.b;
    #[x, y]
    pub rule r<F: C> {
        F(x, -1){a: [1; 2], ..r} if !x.b() => y @ (0..2),
        b => c,
    }

    param p = (1,);
    ");
}

#[test]
fn comments_stay_with_their_code() {
    let source =
        "rule r { // why\n\n// first\na => b, // trailing\n\n\n// second\nf(x // inner\n, y) => c\n// last\n} // end\n";
    insta::assert_snapshot!(format(source).unwrap(), @r"
    rule r { // why

        // first
        a => b, // trailing

        // second
        f(
            x, // inner
            y,
        )
            => c,
        // last
    } // end
    ");
}

#[test]
fn a_long_list_of_names_fills_its_lines() {
    let formatted = format(&format!("set s = [{}last];", "some_rule, ".repeat(30))).unwrap();
    assert_eq!(formatted.lines().map(str::len).collect::<Vec<_>>(), [9, 113, 113, 118, 2]);
}

#[test]
fn a_file_that_cannot_be_kept_intact_is_refused() {
    assert!(format("rule r { x => }").is_err());
    assert!(format("param p = ! unbound.flag;").unwrap_err()[0].message.contains("something else"));
}
