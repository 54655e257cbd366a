//! What every entry must say.

use ir::ops::{Cost, Dialect, OpDef, Registry};
use mlir::text::CustomForm;

use crate::bundled;

#[test]
fn every_template_compiles() {
    let templates = bundled().entries().filter_map(|def| Some((def, def.interfaces.get::<CustomForm>()?)));
    assert!(templates.filter(|(def, form)| form.template(def).is_some()).count() > 100);
}

#[test]
fn an_op_that_does_not_state_its_work_is_refused() {
    let op = || OpDef::new("toy.same", &["x"], |site| Ok(site.operands.clone()));
    let refusal = Registry::default().register(Dialect::new("toy", [op()])).unwrap_err();
    assert_eq!(refusal.0, "`toy.same` must say whether it rounds, and its cost");
    assert_eq!(Registry::default().register(Dialect::new("toy", [op().exact(Cost::View)])), Ok(()));
}

#[test]
fn every_op_says_how_it_is_drawn() {
    let missing: Vec<_> =
        crate::bundled().ops().filter(|def| draw::Recipe::is_missing(def)).map(|def| def.name).collect();
    assert!(missing.is_empty(), "{missing:?}");
}
