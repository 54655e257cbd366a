use ir::ops::EvalError;
use ir::ops::constraints::bounded_tensor;
use ir::tensor::{Scalar, Tensor};
use ir::{Attr, Elem, Sign, Type};

use super::{ANY, Outcome, defined, ints, numbered, op, vector};

fn is_invalid(outcome: Result<Outcome, EvalError>) -> bool {
    matches!(outcome, Err(EvalError::Invalid(_)))
}

#[test]
fn slices_step_through_their_ranges() {
    let slice = op("slice").list("start_indices", &[1, 0]).list("limit_indices", &[3, 4]).list("strides", &[1, 3]);
    assert_eq!(slice.run(&[numbered(&[3, 4])]), defined(&[2, 2], &[4, 7, 8, 11]));
    assert!(is_invalid(slice.run(&[numbered(&[3, 3])])));

    let slice = op("real_dynamic_slice").list("shape", &[ANY]);
    let stepping = |stride| slice.run(&[numbered(&[6]), vector(&[1]), vector(&[6]), vector(&[stride])]);
    assert_eq!(stepping(2), defined(&[3], &[1, 3, 5]));
    assert_eq!(stepping(i64::MAX), defined(&[1], &[1]));
    assert!(is_invalid(stepping(0)));
}

#[test]
fn dynamic_corners_are_clamped() {
    let slice = |start| op("dynamic_slice").list("slice_sizes", &[2]).run(&[numbered(&[5]), start]);
    assert_eq!(slice(ints(&[], [i64::MIN])), defined(&[2], &[0, 1]));
    assert_eq!(slice(Tensor::scalar(Elem::Int(Sign::Unsigned, 64), Scalar::Int(-1))), defined(&[2], &[3, 4]));

    let update = |size| op("dynamic_update_slice").run(&[numbered(&[size]), vector(&[8, 9]), ints(&[], [7])]);
    assert_eq!(update(3), defined(&[3], &[0, 8, 9]));
    assert!(is_invalid(update(1)));
}

#[test]
fn broadcasts_and_iotas_repeat() {
    let leading = op("broadcast").list("broadcast_sizes", &[2]);
    assert_eq!(leading.run(&[numbered(&[2])]), defined(&[2, 2], &[0, 1, 0, 1]));

    let spread = op("dynamic_broadcast_in_dim").list("broadcast_dimensions", &[0]).list("shape", &[ANY, ANY]);
    assert_eq!(spread.run(&[numbered(&[2]), vector(&[2, 2])]), defined(&[2, 2], &[0, 0, 1, 1]));
    assert!(is_invalid(spread.run(&[numbered(&[2]), vector(&[3, 2])])));
    assert!(is_invalid(spread.run(&[numbered(&[2]), vector(&[2, ANY])])));

    let count = op("dynamic_iota").int("iota_dimension", 1).with("elem", Attr::Type(Elem::I64.into()));
    let count = |shape| count.list("shape", &[ANY, ANY]).run(&[vector(shape)]);
    assert_eq!(count(&[2, 3]), defined(&[2, 3], &[0, 1, 2, 0, 1, 2]));
    assert_eq!(count(&[0, i64::MAX]), defined(&[0, i64::MAX], &[]));
    assert!(matches!(count(&[2, i64::MAX]), Err(EvalError::Limit(_))));
}

#[test]
fn dynamic_padding_is_checked_at_run_time() {
    let pad = |low, interior| {
        let operands = [vector(&[1, 2]), ints(&[], [9]), vector(&[low]), vector(&[1]), vector(&[interior])];
        op("dynamic_pad").list("shape", &[ANY]).run(&operands)
    };
    assert_eq!(pad(-1, 1), defined(&[3], &[9, 2, 9]));
    assert!(is_invalid(pad(0, -1)) && is_invalid(pad(-4, 0)) && is_invalid(pad(i64::MAX, 0)));
    assert!(matches!(pad(1 << 40, 0), Err(EvalError::Limit(_))));
}

#[test]
fn sizes_that_disagree_at_run_time_are_errors() {
    assert!(is_invalid(op("reshape").list("shape", &[4]).run(&[numbered(&[3])])));
    assert!(is_invalid(op("concatenate").int("dimension", 0).run(&[numbered(&[1, 2]), numbered(&[1, 3])])));
    let reshape = |shape| op("dynamic_reshape").list("shape", &[2, ANY]).run(&[numbered(&[4]), vector(shape)]);
    assert_eq!(reshape(&[2, 2]), defined(&[2, 2], &[0, 1, 2, 3]));
    assert!(is_invalid(reshape(&[2, 3])) && is_invalid(reshape(&[2, ANY])));
}

#[test]
fn a_bounded_size_comes_from_the_operand() {
    let operand = bounded_tensor(&[ANY], &[6], Elem::I64);
    let result = bounded_tensor(&[2, ANY], &[ANY, 6], Elem::I64);
    assert_eq!(op("reshape").run_as(&[operand], result, &[numbered(&[4])]), defined(&[2, 2], &[0, 1, 2, 3]));
    let spread = op("broadcast_in_dim").list("broadcast_dimensions", &[1]);
    assert_eq!(spread.run_as(&[operand], result, &[numbered(&[2])]), defined(&[2, 2], &[0, 1, 0, 1]));
}

#[test]
fn growing_a_dimension_leaves_the_new_elements_open() {
    let types = [bounded_tensor(&[ANY], &[3], Elem::I64), Type::tensor(&[], Elem::I32)];
    let set = |size| {
        let operands = [vector(&[7, 8]), Tensor::scalar(Elem::I32, Scalar::Int(size))];
        op("set_dimension_size").int("dimension", 0).run_as(&types, types[0], &operands)
    };
    assert_eq!(set(1), defined(&[1], &[7]));
    assert_eq!(set(3), Ok(Outcome { shape: vec![3], values: vec![7, 8, 0], unspecified: true }));
    assert!(is_invalid(set(4)) && is_invalid(set(-1)));
    assert_eq!(op("get_dimension_size").int("dimension", 1).run(&[numbered(&[2, 5])]), defined(&[], &[5]));
}

#[test]
fn an_index_select_picks_within_each_batch() {
    let select = op("torch_index_select").int("dim", -2).int("batch_dims", 1);
    let selected = select.run(&[numbered(&[2, 3, 2]), ints(&[2, 2], [2, 0, 1, 1])]);
    assert_eq!(selected, defined(&[2, 2, 2], &[4, 5, 0, 1, 8, 9, 8, 9]));
    assert!(select.run(&[numbered(&[2, 3, 2]), vector(&[0, 3])]).unwrap().unspecified);
}
