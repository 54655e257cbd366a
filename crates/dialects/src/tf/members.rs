//! The members of TensorFlow's attributes, which a module holds as their text. `docs/tensorflow.md` lists them.

use ir::diagnostic::Source;
use ir::{Attr, Dense, Dict, Elem, Sign, Type};
use itertools::Itertools;
use mlir::text::Parser;

use super::protos::Proto;

const PROTO: &str = "#tf_type<tensor_proto";
const FUNCTION: &str = "#tf_type.func<";
const SHAPE: &str = "#tf_type.shape<";
const BYTES: &str = "#tfl<const_bytes";

fn hexadecimal(text: &str) -> Option<Vec<u8>> {
    let digits = text.split_once("\"0x")?.1.split_once('"')?.0.as_bytes();
    let mut bytes = vec![0; digits.len() / 2];
    faster_hex::hex_decode(digits, &mut bytes).ok().filter(|_| digits.len() % 2 == 0)?;
    Some(bytes)
}

pub fn read(attr: &Attr) -> Option<Dict> {
    let Attr::Opaque(text) = attr else { return None };
    if text.starts_with(PROTO) {
        let proto = hexadecimal(text).and_then(|mangled| Proto::parse(&mangled));
        let stored = proto.as_ref().and_then(Proto::elements).map(|dense| ("stored", Attr::Dense(dense)));
        let items = proto.as_ref().and_then(Proto::items).map(|items| items.into_iter().map(Attr::Dense).collect());
        Some(stored.into_iter().chain(items.map(|items| ("items", Attr::Array(items)))).collect())
    } else if let Some(body) = text.strip_prefix(FUNCTION) {
        let members = Parser::new(crate::bundled(), &Source::new("attribute", body), 0..body.len()).whole(|p| {
            let name = Attr::string(p.symbol()?.as_str());
            let attrs = p.expect(",").and_then(|()| p.attr())?;
            p.expect(">").map(|()| [("name", name), ("attrs", attrs)])
        });
        members.ok().map(|members| members.into_iter().collect())
    } else if let Some(body) = text.strip_prefix(SHAPE) {
        let size = |size: &str| if size == "?" { Some(-1) } else { size.parse().ok() };
        let dims: Vec<i64> = body.strip_suffix('>')?.split_terminator('x').map(size).collect::<Option<_>>()?;
        Some(Dict::of("dims".into(), Attr::ints(dims)))
    } else {
        let bytes = hexadecimal(text.strip_prefix(BYTES)?)?;
        let byte = Elem::Int(Sign::Signless, 8);
        let ty = Type::tensor(&[bytes.len() as i64], byte);
        Some(Dict::of("bytes".into(), Attr::Dense(Dense::new(ty, byte, bytes))))
    }
}

pub fn write(attr: &Attr, members: &Dict) -> Option<Attr> {
    let Attr::Opaque(text) = attr else { return None };
    let written = if text.starts_with(SHAPE) {
        let size = |size: &Attr| size.as_int().map(|size| if size < 0 { "?".into() } else { size.to_string() });
        let sizes: Vec<String> = members.get("dims")?.as_array()?.iter().map(size).collect::<Option<_>>()?;
        format!("{SHAPE}{}>", sizes.iter().join("x"))
    } else {
        let dense = members.get("bytes")?.as_dense().filter(|_| text.starts_with(BYTES))?;
        format!("{BYTES} : \"0x{}\">", faster_hex::hex_string_upper(&ir::tensor::Tensor::from_dense(dense).to_bytes()))
    };
    Some(Attr::Opaque(written.into()))
}
