//! `TensorProto`, in which TensorFlow holds the constants that MLIR has no dense attribute for.

use std::sync::LazyLock;

use ir::{Dense, Elem, Type, element_count};
use itertools::Itertools;
use prost_reflect::prost::encoding::decode_varint;
use prost_reflect::prost_types::field_descriptor_proto::{Label, Type as Kind};
use prost_reflect::prost_types::{
    DescriptorProto, EnumDescriptorProto, EnumValueDescriptorProto, FieldDescriptorProto, FileDescriptorProto,
};
use prost_reflect::{DescriptorPool, DynamicMessage, Value};

/// A short list stands for a longer tensor. Past this many elements it is not written out.
const MOST_REPEATED: i64 = 1 << 24;

/// The `DataType`s, each with its number, the type that stores it and the field that lists it.
const DATA_TYPES: [(&str, i32, &str, &str); 20] = [
    ("DT_INVALID", 0, "", ""),
    ("DT_FLOAT", 1, "f32", "float_val"),
    ("DT_DOUBLE", 2, "f64", "double_val"),
    ("DT_INT32", 3, "i32", "int_val"),
    ("DT_UINT8", 4, "ui8", "int_val"),
    ("DT_INT16", 5, "i16", "int_val"),
    ("DT_INT8", 6, "i8", "int_val"),
    ("DT_INT64", 9, "i64", "int64_val"),
    ("DT_BOOL", 10, "i1", "bool_val"),
    ("DT_QINT8", 11, "i8", "int_val"),
    ("DT_QUINT8", 12, "ui8", "int_val"),
    ("DT_QINT32", 13, "i32", "int_val"),
    ("DT_BFLOAT16", 14, "bf16", "half_val"),
    ("DT_QINT16", 15, "i16", "int_val"),
    ("DT_QUINT16", 16, "ui16", "int_val"),
    ("DT_UINT16", 17, "ui16", "int_val"),
    ("DT_HALF", 19, "f16", "half_val"),
    ("DT_VARIANT", 21, "", "variant_val"),
    ("DT_UINT32", 22, "ui32", "uint32_val"),
    ("DT_UINT64", 23, "ui64", "uint64_val"),
];

/// The parts of tensor.proto and tensor_shape.proto that are read here.
static SCHEMA: LazyLock<DescriptorPool> = LazyLock::new(|| {
    let one = |name: &str, number, kind: Kind| FieldDescriptorProto {
        name: Some(name.into()),
        number: Some(number),
        label: Some(Label::Optional.into()),
        r#type: Some(kind.into()),
        ..Default::default()
    };
    let many = |field| FieldDescriptorProto { label: Some(Label::Repeated.into()), ..field };
    let of = |ty: &str, field| FieldDescriptorProto { type_name: Some(format!(".{ty}")), ..field };
    let message = |name: &str, field| DescriptorProto { name: Some(name.into()), field, ..Default::default() };
    let tensor = vec![
        of("DataType", one("dtype", 1, Kind::Enum)),
        of("Shape", one("tensor_shape", 2, Kind::Message)),
        one("version_number", 3, Kind::Int32),
        one("tensor_content", 4, Kind::Bytes),
        many(one("float_val", 5, Kind::Float)),
        many(one("double_val", 6, Kind::Double)),
        many(one("int_val", 7, Kind::Int32)),
        many(one("int64_val", 10, Kind::Int64)),
        many(one("bool_val", 11, Kind::Bool)),
        many(one("half_val", 13, Kind::Int32)),
        many(of("Variant", one("variant_val", 15, Kind::Message))),
        many(one("uint32_val", 16, Kind::Uint32)),
        many(one("uint64_val", 17, Kind::Uint64)),
    ];
    let tensors = many(of("Tensor", one("tensors", 3, Kind::Message)));
    let case = |(name, number, ..): (&str, i32, &str, &str)| EnumValueDescriptorProto {
        name: Some(name.into()),
        number: Some(number),
        options: None,
    };
    let file = FileDescriptorProto {
        name: Some("tensor.proto".into()),
        syntax: Some("proto3".into()),
        message_type: vec![
            message("Tensor", tensor),
            message("Shape", vec![many(of("Dim", one("dim", 2, Kind::Message))), one("unknown_rank", 3, Kind::Bool)]),
            message("Dim", vec![one("size", 1, Kind::Int64), one("name", 2, Kind::String)]),
            message("Variant", vec![one("type_name", 1, Kind::String), one("metadata", 2, Kind::Bytes), tensors]),
        ],
        enum_type: vec![EnumDescriptorProto {
            name: Some("DataType".into()),
            value: DATA_TYPES.map(case).into(),
            ..Default::default()
        }],
        ..Default::default()
    };
    let mut pool = DescriptorPool::new();
    pool.add_file_descriptor_proto(file).expect("the schema is well formed");
    pool
});

pub struct Proto(DynamicMessage);

fn get(message: &DynamicMessage, field: &str) -> Option<Value> {
    message.get_field_by_name(field).map(|value| value.into_owned())
}

fn messages(message: &DynamicMessage, field: &str) -> Option<Vec<DynamicMessage>> {
    get(message, field)?.as_list()?.iter().map(|item| item.as_message().cloned()).collect()
}

/// In two's complement, or as the bits of a float.
fn bits(number: &Value) -> Option<u64> {
    Some(match *number {
        Value::Bool(truth) => truth.into(),
        Value::I32(int) => int as u64,
        Value::I64(int) => int as u64,
        Value::U32(int) => int.into(),
        Value::U64(int) => int,
        Value::F32(float) => float.to_bits().into(),
        Value::F64(float) => float.to_bits(),
        _ => return None,
    })
}

impl Proto {
    /// From the text format, with the prefix that TensorFlow gives it in an attribute.
    pub fn parse(mangled: &[u8]) -> Option<Proto> {
        let text = std::str::from_utf8(mangled).ok()?.strip_prefix("tftensor$")?;
        DynamicMessage::parse_text_format(SCHEMA.get_message_by_name("Tensor")?, text).ok().map(Proto)
    }

    /// Its numbers, with a quantized type as the integers that store it.
    pub fn elements(&self) -> Option<Dense> {
        let dtype = get(&self.0, "dtype")?.as_enum_number()?;
        let (.., keyword, field) = DATA_TYPES.into_iter().find(|known| known.1 == dtype)?;
        let dims = messages(get(&self.0, "tensor_shape")?.as_message()?, "dim")?;
        let sizes = dims.iter().map(|dim| get(dim, "size")?.as_i64().filter(|&size| size >= 0));
        let (elem, shape) = (Elem::from_keyword(keyword)?, sizes.collect::<Option<Vec<_>>>()?);
        let (count, width) = (element_count(&shape)?, elem.bits().div_ceil(8) as usize);
        let dense = |bytes| Some(Dense::new(Type::tensor(&shape, elem), elem, bytes));
        let content = get(&self.0, "tensor_content")?.as_bytes()?.to_vec();
        if !content.is_empty() || count == 0 {
            return (count.checked_mul(width as i64) == Some(content.len() as i64)).then(|| dense(content))?;
        }
        // A list that is too short repeats its last item, and an empty one means zeros.
        let listed: Vec<u64> = get(&self.0, field)?.as_list()?.iter().map(bits).collect::<Option<_>>()?;
        let (given, last) = (listed.len() as i64, listed.last().copied().unwrap_or(0));
        let length = if given <= 1 { 1 } else { count };
        let all = listed.into_iter().pad_using(length as usize, |_| last);
        (given <= count && length <= MOST_REPEATED.max(given)).then_some(())?;
        dense(all.flat_map(|number| number.to_le_bytes().into_iter().take(width)).collect())
    }

    /// The items of a tensor list, if it is one and all of them are set.
    pub fn items(&self) -> Option<Vec<Dense>> {
        let list = match get(&self.0, "tensor_content")?.as_bytes()?.as_ref() {
            [] => messages(&self.0, "variant_val")?.into_iter().exactly_one().ok()?,
            mut content => {
                let length = decode_varint(&mut content).ok()?;
                (length == content.len() as u64).then_some(())?;
                DynamicMessage::decode(SCHEMA.get_message_by_name("Variant")?, content).ok()?
            }
        };
        let unset_items = decode_varint(&mut get(&list, "metadata")?.as_bytes()?.as_ref()).ok()?;
        (get(&list, "type_name")?.as_str()? == "tensorflow::TensorList" && unset_items == 0).then_some(())?;
        messages(&list, "tensors")?.into_iter().map(|item| Proto(item).elements()).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::Proto;

    fn integers(text: &str) -> Option<Vec<i64>> {
        let dense = Proto::parse(format!("tftensor${text}").as_bytes())?.elements()?;
        dense.to_i64s(3)
    }

    #[test]
    fn numbers_are_listed_repeated_or_held_as_bytes() {
        let three = |rest: &str| integers(&format!("dtype: DT_QINT16 tensor_shape {{ dim {{ size: 3 }} }} {rest}"));
        assert_eq!(three("int_val: -2 int_val: 5"), Some(vec![-2, 5, 5]));
        assert_eq!(three(""), Some(vec![0; 3]));
        assert_eq!(three(r#"tensor_content: "\377\377\"\000\n\001""#), Some(vec![-1, 34, 266]));
        for wrong in [r#"tensor_content: "\001""#, "int_val: [1, 2, 3, 4]", "junk", "int_val: 1.5"] {
            assert_eq!(three(wrong), None, "{wrong}");
        }
    }
}
