use ir::ops::constraints::bounded_tensor;
use ir::{Attr, Elem, Quantized, Sign, Type, TypeKind};

use super::{ANY, op};

fn tensor(shape: &[i64]) -> Type {
    Type::tensor(shape, Elem::F32)
}

fn bounded(shape: &[i64], bounds: &[i64]) -> Type {
    bounded_tensor(shape, bounds, Elem::F32)
}

fn per_axis(shape: &[i64], axis: i64, scales: &[f64]) -> Type {
    let quantized = Quantized {
        storage: Elem::Int(Sign::Signless, 8),
        expressed: Elem::F32,
        storage_min: -128,
        storage_max: 127,
        axis: Some(axis),
        scales: scales.iter().map(|scale| scale.to_bits()).collect(),
        zero_points: vec![0; scales.len()],
    };
    Type::tensor(shape, Type::new(&TypeKind::Quantized(Box::new(quantized))))
}

#[test]
fn bounds_follow_their_axes() {
    let operand = bounded(&[ANY, 2, ANY], &[3, ANY, ANY]);
    let transposed = op("transpose").list("permutation", &[2, 0, 1]).infer(&[operand]);
    assert_eq!(transposed, Ok(bounded(&[ANY, ANY, 2], &[ANY, 3, ANY])));

    let pad = op("pad").list("edge_padding_low", &[1; 3]).list("edge_padding_high", &[0; 3]);
    let padded = pad.list("interior_padding", &[2; 3]).infer(&[operand, tensor(&[])]);
    assert_eq!(padded, Ok(bounded(&[ANY, 5, ANY], &[8, ANY, ANY])));

    let resized = op("set_dimension_size").int("dimension", 1).infer(&[operand, Type::tensor(&[], Elem::I32)]);
    assert_eq!(resized, Ok(bounded(&[ANY; 3], &[3, 2, ANY])));
}

#[test]
fn concatenation_adds_one_axis_and_refines_the_others() {
    let join = op("concatenate").int("dimension", 0);
    let parts = [bounded(&[2, ANY, ANY], &[ANY, ANY, 9]), bounded(&[ANY, 5, ANY], &[4, ANY, 7])];
    assert_eq!(join.infer(&parts), Ok(bounded(&[ANY, 5, ANY], &[6, ANY, 7])));
    assert!(join.infer(&[tensor(&[1, ANY]), tensor(&[1, 2]), tensor(&[1, 3])]).is_err());
    assert!(join.infer(&[tensor(&[i64::MAX]), tensor(&[1])]).is_err());
    assert!(join.infer(&[]).is_err());
}

#[test]
fn a_slice_stays_within_a_bound() {
    let slice = |limit| op("slice").list("start_indices", &[1]).list("limit_indices", &[limit]).list("strides", &[2]);
    assert_eq!(slice(4).infer(&[bounded(&[ANY], &[4])]), Ok(tensor(&[2])));
    assert!(slice(5).infer(&[bounded(&[ANY], &[4])]).is_err());
}

#[test]
fn a_quantized_axis_moves_with_its_scales() {
    let operand = per_axis(&[2, 3, 4], 1, &[1.0, 2.0, 3.0]);
    let transposed = op("transpose").list("permutation", &[1, 2, 0]).infer(&[operand]);
    assert_eq!(transposed, Ok(per_axis(&[3, 4, 2], 0, &[1.0, 2.0, 3.0])));

    let reshape = |shape| op("reshape").list("shape", shape).infer(&[operand]);
    assert_eq!(reshape(&[1, 2, 3, 2, 2]), Ok(per_axis(&[1, 2, 3, 2, 2], 2, &[1.0, 2.0, 3.0])));
    assert!(reshape(&[4, 3, 2]).is_err());

    let spread = |size| op("broadcast_in_dim").list("broadcast_dimensions", &[1]).list("shape", &[5, size]);
    assert_eq!(spread(2).infer(&[per_axis(&[1], 0, &[0.5])]), Ok(per_axis(&[5, 2], 1, &[0.5, 0.5])));
    assert!(spread(i64::MAX).infer(&[per_axis(&[1], 0, &[0.5])]).is_err());
}

#[test]
fn a_rule_cannot_ask_a_static_op_for_an_unknown_or_negative_size() {
    for size in [ANY, -1] {
        let spread = op("broadcast_in_dim").list("broadcast_dimensions", &[]).list("shape", &[size]);
        let count = op("iota").int("iota_dimension", 0).with("elem", Attr::Type(Elem::F32.into()));
        assert!(spread.infer(&[tensor(&[])]).is_err());
        assert!(count.list("shape", &[size]).infer(&[]).is_err());
        assert!(op("reshape").list("shape", &[size]).infer(&[tensor(&[ANY])]).is_err());
    }
}

#[test]
fn a_tuple_gives_back_its_members() {
    let tuple = op("tuple").infer(&[tensor(&[2]), Type::token()]).unwrap();
    let member = |index| op("get_tuple_element").with("index", Attr::Int(index, Elem::I32)).infer(&[tuple]);
    assert_eq!((member(0), member(1)), (Ok(tensor(&[2])), Ok(Type::token())));
    assert!(member(2).is_err() && member(-1).is_err());
}
