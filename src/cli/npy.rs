//! Tensors in NumPy's .npy and .npz files.

use std::fs::File;
use std::io::{self, Cursor, Read, Seek, Write};
use std::path::Path;

use ir::diagnostic::Diagnostic;
use ir::tensor::Tensor;
use ir::{Dense, Elem, FloatKind, Sign, Type, element_count};
use itertools::Itertools;
use npyz::{DType, Endianness, NpyHeader, Order, TypeChar, TypeStr, WriteOptions, WriterBuilder};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use super::carrier::carrier;
use super::output;
use crate::encoding::read_file;
use crate::error::Error;

/// What NumPy puts before the number of an array that has no name.
pub const POSITIONAL: &str = "arr_";

pub const NPY_MAGIC: &[u8] = b"\x93NUMPY";
const ZIP_MAGIC: &[u8] = b"PK";

/// NumPy's own limit on the header of a file that it does not trust.
const MAX_HEADER_BYTES: usize = 10_000;

/// The one array of a .npy file, or those of a .npz file in the order of the arguments that they are.
pub fn read(path: &Path) -> Result<Vec<Tensor>, Error> {
    decode(&read_file(path)?).map_err(|error| Diagnostic::io("read", path.display(), &error).into())
}

/// Writes named arrays as a .npz file with a comment or, if the path ends in `.npy`, the only one.
pub fn write(path: &Path, arrays: &[(String, Tensor)], comment: &str) -> Result<(), Error> {
    output::write(Some(path), |out| match arrays {
        _ if path.extension().is_none_or(|extension| !extension.eq_ignore_ascii_case("npy")) => {
            out.write_all(&encode_archive(arrays, comment)?)
        }
        [(_, tensor)] => encode_array(tensor, out),
        _ => Err(io::Error::other(format!("a .npy file holds one array, not {}; name a .npz file", arrays.len()))),
    })
}

/// Whether `file` is an archive of arrays that are named as results are.
pub fn holds_results(file: File) -> bool {
    let is_result = |name: &str| name.starts_with(POSITIONAL) && position(name).is_some();
    ZipArchive::new(file)
        .is_ok_and(|archive| member_names(&archive).is_ok_and(|names| names.iter().all(|name| is_result(name))))
}

pub fn has_comment(file: File, comment: &str) -> bool {
    ZipArchive::new(file).is_ok_and(|archive| archive.comment() == comment.as_bytes())
}

fn decode(bytes: &[u8]) -> io::Result<Vec<Tensor>> {
    if !bytes.starts_with(ZIP_MAGIC) {
        return Ok(vec![decode_array(bytes)?]);
    }
    let mut archive = ZipArchive::new(Cursor::new(bytes))?;
    let names = member_names(&archive)?;
    let member = |index: usize| {
        let array = decode_array(archive.by_index(index)?);
        array.map_err(|error| io::Error::other(format!("`{}`: {error}", names[index])))
    };
    argument_order(&names).map_err(io::Error::other)?.into_iter().map(member).collect()
}

/// The names of the arrays, as they are stored.
fn member_names(archive: &ZipArchive<impl Read + Seek>) -> io::Result<Vec<String>> {
    archive.file_names().map(|name| Ok(name?.trim_end_matches(".npy").to_owned())).collect()
}

/// The number in `arr_3`, as NumPy names what it gets by position, or in `arg3`, as MLIR names a parameter.
fn position(name: &str) -> Option<usize> {
    [POSITIONAL, "arg_", "arg"].iter().find_map(|prefix| name.strip_prefix(prefix)?.parse().ok())
}

/// The index in `names` of each argument. Without numbers, the order in which they were saved is all there is.
fn argument_order(names: &[String]) -> Result<Vec<usize>, String> {
    let numbered = names.iter().enumerate().filter_map(|(index, name)| Some((position(name)?, index)));
    let numbered = numbered.sorted().collect_vec();
    let Some(&(_, first)) = numbered.first() else { return Ok((0..names.len()).collect()) };
    let unclear = |why: String| Err(format!("the order of its arrays is unclear: {why}"));
    if let Some(other) = names.iter().find(|name| position(name).is_none()) {
        return unclear(format!("`{}` has a number and `{other}` has none", names[first]));
    }
    for (expected, &(number, index)) in numbered.iter().enumerate() {
        let name = &names[index];
        if number < expected {
            return unclear(format!("`{}` and `{name}` are both array {number}", names[numbered[number].1]));
        } else if number > expected {
            return unclear(format!("it has `{name}`, but no array {expected}"));
        }
    }
    Ok(numbered.into_iter().map(|(_, index)| index).collect())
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
    if elem == Elem::Bool
        && let Some(byte) = bytes.iter().find(|&&byte| byte > 1)
    {
        return Err(io::Error::other(format!("it holds {byte} as a boolean, which is 0 or 1")));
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

fn encode_archive(arrays: &[(String, Tensor)], comment: &str) -> io::Result<Vec<u8>> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    archive.set_comment(comment)?;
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
    use crate::cli::carrier::adapt;
    use ir::tensor::Scalar;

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
        let decoded = decode(&encode_archive(&arrays, "").unwrap()).unwrap();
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

    /// The names, in the order in which an archive that stores them in this order is bound.
    fn bound(names: &[&str]) -> io::Result<String> {
        let array = |index: usize| (names[index].to_owned(), Tensor::scalar(Elem::I64, Scalar::Int(index as i64)));
        let arrays = decode(&encode_archive(&(0..names.len()).map(array).collect_vec(), "")?)?;
        Ok(arrays.iter().map(|array| names[array.ints().unwrap()[0] as usize]).join(" "))
    }

    #[test]
    fn numbered_arrays_are_bound_by_number_and_others_as_stored() {
        let in_order = (0..12).map(|index| format!("arr_{index}")).collect_vec();
        assert_eq!(bound(&in_order.iter().map(String::as_str).sorted().collect_vec()).unwrap(), in_order.join(" "));
        assert_eq!(bound(&["arg1", "arg0"]).unwrap(), "arg0 arg1");
        assert_eq!(bound(&["x", "w", "argmax"]).unwrap(), "x w argmax");
    }

    #[test]
    fn an_order_that_the_names_leave_open_is_refused() {
        for (names, cause) in [
            (["bias", "arr_0"], "`arr_0` has a number and `bias` has none"),
            (["arr_0", "arr_2"], "it has `arr_2`, but no array 1"),
            (["arr_1", "arr_2"], "it has `arr_1`, but no array 0"),
            (["arr_0", "arg0"], "`arr_0` and `arg0` are both array 0"),
        ] {
            let message = bound(&names).unwrap_err().to_string();
            assert!(message.contains(cause), "{message}");
        }
    }

    #[test]
    fn bad_files_are_explained() {
        for (file, cause) in [
            (b"1, 2, 3".to_vec(), "not in NumPy's"),
            (npy("'<f4'", "False", "(1000000000000,)", &[0; 4]), "but the file holds 4"),
            (npy("'<f4'", "False", "(4294967296, 4294967296)", &[]), "too large"),
            (npy("'|V2'", "False", "()", &[0; 2]), "as float32"),
            (npy("'|b1'", "False", "(2,)", &[1, 2]), "holds 2 as a boolean"),
            (npy("[('a', '<f4')]", "False", "()", &[0; 4]), "a record"),
        ] {
            let message = decode(&file).unwrap_err().to_string();
            assert!(message.contains(cause), "{message}");
        }
    }
}
