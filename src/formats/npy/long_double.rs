//! NumPy's `longdouble`, which Rust has no type for.

use anyhow::{Result, ensure};
use ndarray::ArrayD;

/// The nearest f64, or `None` if there is none. The header does not say which kind of long double it
/// holds, so like NumPy we take this machine's: Intel's 80 bits with padding, or IEEE's 128.
pub(super) fn from_long_double<const WIDTH: usize>(bytes: [u8; WIDTH]) -> Option<f64> {
    const NOT_FINITE: i32 = 0x7fff;
    let is_intel = WIDTH == 12 || cfg!(any(target_arch = "x86", target_arch = "x86_64"));
    let (stored_bits, fraction_bits) = if is_intel { (64, 63) } else { (112, 112) };
    let bits = (bytes.iter().rev()).fold(0, |bits, &byte| bits << 8 | u128::from(byte));
    let exponent = (bits >> stored_bits) as i32 & NOT_FINITE;
    let (one, is_negative) = (1 << fraction_bits, bits >> (stored_bits + 15) & 1 == 1);
    let fraction = bits & (one - 1);
    let size = match exponent {
        0 => 0.0,
        // Intel's format stores the leading 1, so this is the other format.
        _ if is_intel && bits & one == 0 => return None,
        NOT_FINITE if fraction == 0 => f64::INFINITY,
        NOT_FINITE => f64::NAN,
        _ => Some(libm::scalbn(
            (one | fraction) as f64,
            exponent - 16383 - fraction_bits,
        ))
        .filter(|size| size.is_finite())?,
    };
    Some(if is_negative { -size } else { size })
}

pub(super) fn within_range(values: ArrayD<Option<f64>>) -> Result<ArrayD<f64>> {
    ensure!(
        values.iter().all(Option::is_some),
        "it holds long doubles beyond the range of float64, or from another kind of processor; save it as float64"
    );
    Ok(values.mapv(Option::unwrap_or_default))
}
