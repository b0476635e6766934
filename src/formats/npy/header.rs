//! The header of a `.npy` file, which gives the shape and the type of the elements.

use std::io::Read;

use anyhow::{Context, Result, bail, ensure};
use ndarray_npy::npy::header::Header;

/// NumPy's own limit.
const MAX_HEADER_BYTES: usize = 10_000;

/// Reads the header, and says how many bytes it took.
pub(super) fn read(file: &mut impl Read) -> Result<(Header, u64)> {
    let header = header_bytes(file)?;
    let length = header.len() as u64;
    // A plain header holds one dictionary and one tuple.
    let brackets = header[10..].iter().filter(|byte| b"{([".contains(byte));
    ensure!(
        brackets.count() <= 2,
        "it holds a structured array; save one field as a plain array"
    );
    let header = Header::from_reader(&mut &without_python_2(header)[..])
        .ok()
        .context("its header is damaged")?;
    Ok((header, length))
}

/// Everything before the data. Its claimed length is checked before it is believed.
fn header_bytes(file: &mut impl Read) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.take(12).read_to_end(&mut bytes)?;
    ensure!(!bytes.is_empty(), "it is empty");
    ensure!(
        !bytes.starts_with(b"PK"),
        "it is an .npz archive; save one array with numpy.save"
    );
    let length = match bytes.strip_prefix(b"\x93NUMPY") {
        None => bail!("it is not a .npy file; save the array with numpy.save"),
        Some(&[1, _, a, b, _, _]) => 10 + usize::from(u16::from_le_bytes([a, b])),
        Some(&[_, _, a, b, c, d]) => 12 + u32::from_le_bytes([a, b, c, d]) as usize,
        Some(_) => bail!("it is truncated inside its header"),
    };
    ensure!(
        (12..=MAX_HEADER_BYTES).contains(&length),
        "its header is damaged: it claims {length} bytes, and the limit is {MAX_HEADER_BYTES}"
    );
    bytes.resize(length, 0);
    let filled = file.read_exact(&mut bytes[12..]);
    filled.context("it is truncated inside its header")?;
    Ok(bytes)
}

/// Python 2 wrote `3L` for a number and `u'descr'` for a string. Spaces keep the header's length.
fn without_python_2(mut header: Vec<u8>) -> Vec<u8> {
    for at in 11..header.len() - 1 {
        if let [b'0'..=b'9', b'L', _] | [b'{' | b' ', b'u', b'\''] = header[at - 1..=at + 1] {
            header[at] = b' ';
        }
    }
    header
}

/// The kind and the width in bytes, for any of NumPy's names of a real type.
pub(super) fn type_code(descriptor: &str) -> &str {
    match descriptor.trim_start_matches(['<', '>', '|', '=']) {
        "e" | "float16" | "half" => "f2",
        "f" | "float32" | "single" => "f4",
        "d" | "float64" | "double" | "float" => "f8",
        "float96" => "f12",
        "g" | "float128" | "longdouble" => "f16",
        "?" | "bool" => "b1",
        "b" | "int8" | "byte" => "i1",
        "h" | "int16" | "short" => "i2",
        "i" | "int32" | "intc" => "i4",
        "l" | "q" | "p" | "int64" | "int" | "intp" | "long" | "longlong" => "i8",
        "B" | "uint8" | "ubyte" => "u1",
        "H" | "uint16" | "ushort" => "u2",
        "I" | "uint32" | "uintc" => "u4",
        "L" | "Q" | "P" | "uint64" | "uint" | "uintp" | "ulong" | "ulonglong" => "u8",
        code => code,
    }
}
