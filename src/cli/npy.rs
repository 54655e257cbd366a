//! Tensors in NumPy's .npy and .npz files.

use std::io::{self, Cursor, Read, Write};
use std::path::Path;

use npyz::{DType, Endianness, NpyHeader, Order, TypeChar, TypeStr, WriteOptions, WriterBuilder};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use super::output;
use crate::diagnostic::Diagnostic;
use crate::encoding::read_file;
use crate::error::Error;
use crate::ir::{Dense, Elem, FloatKind, Sign, Type, element_count};
use crate::tensor::Tensor;

const NPY_MAGIC: &[u8] = b"\x93NUMPY";
const ZIP_MAGIC: &[u8] = b"PK";

/// NumPy's own limit on the header of a file that it does not trust.
const MAX_HEADER_BYTES: usize = 10_000;

/// The one array of a .npy file, or those of a .npz file in the order in which they were saved.
pub fn read(path: &Path) -> Result<Vec<Tensor>, Error> {
    decode(&read_file(path)?).map_err(|error| Diagnostic::io("read", path.display(), &error).into())
}

/// Writes named arrays as a .npz file or, if the path ends in `.npy`, the only one.
pub fn write(path: &Path, arrays: &[(String, Tensor)]) -> Result<(), Error> {
    output::write(Some(path), |out| match arrays {
        _ if path.extension().is_none_or(|extension| extension != "npy") => out.write_all(&encode_archive(arrays)?),
        [(_, tensor)] => encode_array(tensor, out),
        _ => Err(io::Error::other(format!("a .npy file holds one array, not {}; name a .npz file", arrays.len()))),
    })
}

/// An array as a tensor of `elem`, if that type travels as the array's.
pub fn adapt(array: &Tensor, elem: Elem) -> Option<Tensor> {
    let (held, carrier) = (array.elem(), carrier(elem));
    // An integer type that NumPy lacks is as well served by one that it has.
    let is_narrow_int = elem.is_int() && carrier.bits() != elem.bits();
    (held == carrier || is_narrow_int && held.is_int()).then(|| array.convert(elem))
}

/// The type that `elem` travels as: its own, or one of NumPy's that holds all its values.
fn carrier(elem: Elem) -> Elem {
    match elem {
        Elem::Bool | Elem::Int(Sign::Unsigned, 8 | 16 | 32 | 64) => elem,
        Elem::Int(_, bits @ (8 | 16 | 32 | 64)) => Elem::Int(Sign::Signless, bits),
        Elem::Int(_, 25..) | Elem::Index => Elem::I64,
        Elem::Float(FloatKind::F16 | FloatKind::F64) | Elem::Complex(FloatKind::F64) => elem,
        Elem::Complex(_) => Elem::Complex(FloatKind::F32),
        Elem::Int(..) | Elem::Float(_) => Elem::F32,
    }
}

fn decode(bytes: &[u8]) -> io::Result<Vec<Tensor>> {
    if !bytes.starts_with(ZIP_MAGIC) {
        return Ok(vec![decode_array(bytes)?]);
    }
    let mut archive = ZipArchive::new(Cursor::new(bytes))?;
    let members = 0..archive.len();
    let member = |index| {
        let array = decode_array(archive.by_index(index)?);
        array.map_err(|error| io::Error::other(format!("array {index}: {error}")))
    };
    members.map(member).collect()
}

fn decode_array(mut file: impl Read) -> io::Result<Tensor> {
    let mut start = Vec::new();
    file.by_ref().take(MAX_HEADER_BYTES as u64).read_to_end(&mut start)?;
    check_header(&start)?;
    let mut file = start.as_slice().chain(file);
    let header = NpyHeader::from_reader(&mut file)?;
    let DType::Plain(dtype) = header.dtype() else { return Err(unsupported("a record")) };
    let elem = element_type(&dtype).ok_or_else(|| unsupported(&format!("`{dtype}`")))?;
    let mut shape: Vec<i64> = header.shape().iter().map(|&size| size as i64).collect();
    let length =
        element_count(&shape).and_then(|count| count.checked_mul(elem.bytes() as i64)).ok_or_else(too_large)?;

    // The buffer grows with what is really there, whatever the header claims. Asking for a byte more checks a zip's CRC.
    let mut bytes = Vec::new();
    file.take(length as u64 + 1).read_to_end(&mut bytes)?;
    if bytes.len() as i64 != length {
        let held = if (bytes.len() as i64) < length { bytes.len().to_string() } else { "more".into() };
        return Err(io::Error::other(format!("shape {shape:?} takes {length} bytes, but the file holds {held}")));
    }
    if dtype.endianness() == Endianness::Big {
        bytes.chunks_exact_mut(elem.part().bytes()).for_each(<[u8]>::reverse);
    }
    if elem == Elem::Bool {
        bytes.iter_mut().for_each(|byte| *byte = u8::from(*byte != 0));
    }
    let mut axes: Vec<i64> = (0..shape.len() as i64).collect();
    if header.order() == Order::Fortran {
        shape.reverse();
        axes.reverse();
    }
    let stored = Tensor::from_dense(&Dense::new(Type::tensor(&shape, elem), elem, bytes));
    Ok(if axes.is_sorted() { stored } else { stored.transpose(&axes) })
}

/// Refuses what npyz would parse without a limit on nesting, or multiply without a check.
fn check_header(start: &[u8]) -> io::Result<()> {
    let (length, rest) = match start.strip_prefix(NPY_MAGIC) {
        Some(&[1, _, a, b, ref rest @ ..]) => (u32::from_le_bytes([a, b, 0, 0]), rest),
        Some(&[_, _, a, b, c, d, ref rest @ ..]) => (u32::from_le_bytes([a, b, c, d]), rest),
        _ => return Err(io::Error::other("it is not in NumPy's .npy or .npz format")),
    };
    let header = rest.get(..length as usize).ok_or_else(|| io::Error::other("its header is cut short or too long"))?;
    let header = String::from_utf8_lossy(header);
    if header.matches(['(', '[', '{']).count() > 2 {
        return Err(unsupported("a record"));
    }
    let sizes = header.split_once('(').and_then(|(_, rest)| rest.split_once(')')).map_or("", |(sizes, _)| sizes);
    let mut sizes = sizes.split(',').map(str::trim).filter(|size| !size.is_empty());
    sizes
        .try_fold(1i64, |count, size| count.checked_mul(size.parse::<i64>().ok()?.max(1)))
        .map(drop)
        .ok_or_else(too_large)
}

fn too_large() -> io::Error {
    io::Error::other("its shape is malformed or too large")
}

fn unsupported(dtype: &str) -> io::Error {
    io::Error::other(format!("its dtype is {dtype}; save a type that NumPy lacks, such as bfloat16, as float32"))
}

fn element_type(dtype: &TypeStr) -> Option<Elem> {
    Some(match (dtype.type_char(), dtype.size_field()) {
        (TypeChar::Bool, 1) => Elem::Bool,
        (TypeChar::Int, bytes @ (1 | 2 | 4 | 8)) => Elem::Int(Sign::Signless, 8 * bytes as u8),
        (TypeChar::Uint, bytes @ (1 | 2 | 4 | 8)) => Elem::Int(Sign::Unsigned, 8 * bytes as u8),
        (TypeChar::Float, 2) => Elem::Float(FloatKind::F16),
        (TypeChar::Float, 4) => Elem::F32,
        (TypeChar::Float, 8) => Elem::F64,
        (TypeChar::Complex, 8) => Elem::Complex(FloatKind::F32),
        (TypeChar::Complex, 16) => Elem::Complex(FloatKind::F64),
        _ => return None,
    })
}

fn encode_archive(arrays: &[(String, Tensor)]) -> io::Result<Vec<u8>> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    let options = SimpleFileOptions::DEFAULT.compression_method(CompressionMethod::Stored).large_file(true);
    for (name, tensor) in arrays {
        archive.start_file(format!("{name}.npy"), options)?;
        encode_array(tensor, &mut archive)?;
    }
    Ok(archive.finish()?.into_inner())
}

fn encode_array(tensor: &Tensor, out: &mut dyn Write) -> io::Result<()> {
    let elem = carrier(tensor.elem());
    let class = match elem {
        Elem::Bool => 'b',
        Elem::Int(Sign::Unsigned, _) => 'u',
        Elem::Int(..) | Elem::Index => 'i',
        Elem::Float(_) => 'f',
        Elem::Complex(_) => 'c',
    };
    let dtype = DType::Plain(format!("<{class}{}", elem.bytes()).parse().map_err(io::Error::other)?);
    let shape: Vec<u64> = tensor.shape().iter().map(|&size| size as u64).collect();
    let out = WriteOptions::new_header_only().dtype(dtype).shape(&shape).writer(out).write_header_only()?;
    out.write_all(&tensor.convert(elem).to_bytes())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tensor::Scalar;

    fn npy(descr: &str, fortran: &str, shape: &str, data: &[u8]) -> Vec<u8> {
        let header = format!("{{'descr': {descr}, 'fortran_order': {fortran}, 'shape': {shape}, }}\n");
        [NPY_MAGIC, &[1, 0], &(header.len() as u16).to_le_bytes(), header.as_bytes(), data].concat()
    }

    #[test]
    fn every_type_survives_an_archive() {
        let words = ["i1", "i4", "si8", "ui16", "i48", "ui64", "index", "bf16", "f16", "f8E5M2", "f32", "f64"];
        let complex = [Elem::Complex(FloatKind::F32), Elem::Complex(FloatKind::F64)];
        let elems = words.into_iter().filter_map(Elem::from_keyword).chain(complex);
        let tensor = |elem| Tensor::from_scalars(elem, &[2, 3], (-2..4).map(Scalar::Int));
        let arrays: Vec<_> = elems.map(|elem| (elem.to_string(), tensor(elem))).collect();
        let decoded = decode(&encode_archive(&arrays).unwrap()).unwrap();
        assert_eq!(decoded.len(), 14);
        for ((name, written), read) in arrays.iter().zip(decoded) {
            let read = adapt(&read, written.elem()).unwrap();
            assert_eq!((read.ty(), read.to_bytes()), (written.ty(), written.to_bytes()), "{name}");
        }
    }

    #[test]
    fn big_endian_columns_become_rows() {
        let tensor = &decode(&npy("'>i2'", "True", "(2, 3)", &[0, 1, 0, 4, 0, 2, 0, 5, 0, 3, 1, 0])).unwrap()[0];
        assert_eq!((tensor.shape(), tensor.ints().unwrap()), (&[2, 3][..], &[1, 2, 3, 4, 5, 256][..]));
    }

    #[test]
    fn doubles_are_not_silently_rounded() {
        assert!(adapt(&Tensor::scalar(Elem::F64, Scalar::Float(0.1)), Elem::F32).is_none());
    }

    #[test]
    fn bad_files_are_explained() {
        for (file, cause) in [
            (b"1, 2, 3".to_vec(), "not in NumPy's"),
            (npy("'<f4'", "False", "(1000000000000,)", &[0; 4]), "but the file holds 4"),
            (npy("'<f4'", "False", "(4294967296, 4294967296)", &[]), "too large"),
            (npy("'|V2'", "False", "()", &[0; 2]), "as float32"),
            (npy("[('a', '<f4')]", "False", "()", &[0; 4]), "a record"),
        ] {
            let message = decode(&file).unwrap_err().to_string();
            assert!(message.contains(cause), "{message}");
        }
    }
}
