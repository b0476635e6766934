//! Fitting the operands of a product into float32, whose range ends near 10⁻³⁸ and 10³⁸.
//!
//! A GPU flushes smaller numbers to zero without a word. So each operand is multiplied by a power of
//! two on its way to the device, which changes no digit, and the result is scaled back.
//!
//! An operand that is too wide for any one scale is written as a sum of bands, each with the values
//! of some range of sizes and with a scale of its own. The device multiplies every band of one
//! operand by every band of the other, and the host adds up the results in f64.

use std::ops::RangeInclusive;

use anyhow::{Context, Result, ensure};
use ndarray::{Array1, Array4, ArrayD, s};

use crate::gl::zeros;
use crate::parallel;

/// The values that a core takes at a time.
const CHUNK: usize = 1 << 18;

/// The binary exponents of the numbers that are sent to the device.
const NORMAL: RangeInclusive<i32> = -126..=126;

/// Products with exponents within ± this can be summed, 2³⁰ at a time, and lose nothing to underflow.
const PRODUCT_EXPONENT: i32 = 94;

/// An array in single precision, or in double where that would not hold it.
#[derive(Clone, Debug, PartialEq)]
pub enum Numbers {
    /// Of `f32`.
    Single(ArrayD<f32>),
    /// Of `f64`.
    Double(ArrayD<f64>),
}

impl Numbers {
    /// The length of each axis.
    pub fn shape(&self) -> &[usize] {
        match self {
            Self::Single(array) => array.shape(),
            Self::Double(array) => array.shape(),
        }
    }

    /// The same values in double precision.
    pub fn into_double(self) -> ArrayD<f64> {
        match self {
            Self::Single(array) => array.mapv(f64::from),
            Self::Double(array) => array,
        }
    }
}

/// A power of two, as two factors because it may itself lie beyond f64.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Scale([f64; 2]);

impl Scale {
    pub(crate) const ONE: Self = Self([1.0; 2]);

    fn new(exponent: i32) -> Self {
        Self([exponent / 2, exponent - exponent / 2].map(|half| libm::scalbn(1.0, half)))
    }

    /// A value of the operand as the device gets it.
    #[inline]
    pub(crate) fn apply(self, value: impl Into<f64>) -> f32 {
        (value.into() * self.0[0] * self.0[1]) as f32
    }
}

/// The values with binary exponents in `exponents`, which are multiplied by 2 to the `shift`.
#[derive(Clone, Debug)]
struct Band {
    exponents: RangeInclusive<i32>,
    shift: i32,
}

/// How an operand is fitted into float32. Ordinary numbers make one band, with a scale of 1.
#[derive(Clone, Debug)]
pub(crate) struct Bands {
    /// From the largest values down. Infinities and NaNs go with the first.
    bands: Vec<Band>,
    /// Whether it is known to hold no infinity and no NaN.
    pub(crate) finite: bool,
}

impl Bands {
    /// For an operand that goes to the device as it is, or that the host has not seen.
    pub(crate) fn unscaled() -> Self {
        let (exponents, shift) = (0..=0, 0);
        Self {
            bands: vec![Band { exponents, shift }],
            finite: false,
        }
    }

    /// For the operand that is given first. It takes at most half of the range of a product.
    pub(crate) fn of_first<T: Copy + Into<f64> + Sync>(values: &[T]) -> Self {
        Self::within(values, -PRODUCT_EXPONENT / 2, PRODUCT_EXPONENT / 2)
    }

    /// For the other operand, which gets the range that this one leaves.
    pub(crate) fn of_partner<T: Copy + Into<f64> + Sync>(&self, values: &[T]) -> Self {
        let (mut lowest, mut highest) = NORMAL.into_inner();
        for Band { exponents, shift } in &self.bands {
            lowest = lowest.max(-PRODUCT_EXPONENT - exponents.start() - shift);
            highest = highest.min(PRODUCT_EXPONENT - exponents.end() - shift);
        }
        Self::within(values, lowest, highest)
    }

    /// Bands that, once scaled, have exponents from `lowest` to `highest`.
    fn within<T: Copy + Into<f64> + Sync>(values: &[T], lowest: i32, highest: i32) -> Self {
        let (smallest, largest, finite) = survey(values);
        let width = (largest - smallest).min(highest - lowest);
        let band_down_from = |top: i32| Band {
            exponents: top - width..=top,
            shift: if lowest <= top - width && top <= highest {
                0
            } else {
                lowest + (highest - lowest - width) / 2 - (top - width)
            },
        };
        let mut bands = vec![band_down_from(largest)];
        let mut bottom = largest - width;
        while bottom > smallest {
            let exponents = values.iter().filter_map(|&value| exponent(value.into()));
            let Some(top) = exponents.filter(|&exponent| exponent < bottom).max() else {
                break;
            };
            bands.push(band_down_from(top));
            bottom = top - width;
        }
        Self { bands, finite }
    }

    pub(crate) fn count(&self) -> usize {
        self.bands.len()
    }

    /// The scale of the whole operand, if it makes one band.
    pub(crate) fn one_scale(&self) -> Option<Scale> {
        (self.count() == 1).then(|| Scale::new(self.bands[0].shift))
    }

    /// What the device gets for each value in one band: the value scaled, or zero.
    pub(crate) fn part(&self, index: usize) -> impl Fn(f64) -> f32 + use<> {
        let Band { exponents, shift } = self.bands[index].clone();
        let (scale, whole) = (Scale::new(shift), self.count() == 1);
        move |value| {
            let is_in = whole || exponent(value).map_or(index == 0, |e| exponents.contains(&e));
            if is_in { scale.apply(value) } else { 0.0 }
        }
    }

    /// All of `values` as each band has them, one band after another.
    pub(crate) fn split<T: Copy + Into<f64> + Sync>(&self, values: &[T]) -> Result<Vec<f32>> {
        let all = zeros(self.count().saturating_mul(values.len()));
        let mut all = all.context("an operand does not fit in memory")?;
        for (band, parts) in all.chunks_mut(values.len().max(1)).enumerate() {
            let part = self.part(band);
            parallel::fill_chunks(parts, CHUNK, |index, parts| {
                for (slot, &value) in parts.iter_mut().zip(&values[index * CHUNK..]) {
                    *slot = part(value.into());
                }
            });
        }
        Ok(all)
    }

    /// The zeros that stand for the values of other bands would turn an infinity into a NaN.
    pub(crate) fn check_can_meet(&self, other: &Self) -> Result<()> {
        ensure!(
            self.count() == 1 || other.finite,
            "one operand holds an infinity or a NaN, and the other spans more orders of magnitude than float32 has"
        );
        Ok(())
    }

    /// Scales back and adds up `sums`, which are `[own band, group, band of other, entry]`.
    pub(crate) fn join(&self, other: &Self, sums: Array4<f32>, shape: &[usize]) -> Result<Numbers> {
        if [self, other].map(Self::one_scale) == [Some(Scale::ONE); 2] {
            return Ok(Numbers::Single(sums.into_shape_with_order(shape)?));
        }
        let (_, groups, _, entries) = sums.dim();
        let mut totals = Array1::<f64>::zeros(groups * entries);
        let mut overflowed = false;
        for (own, band) in self.bands.iter().enumerate() {
            for (others, other_band) in other.bands.iter().enumerate() {
                for (total, &sum) in totals.iter_mut().zip(sums.slice(s![own, .., others, ..])) {
                    let was_finite = total.is_finite() && sum.is_finite();
                    *total += libm::scalbn(sum.into(), -band.shift - other_band.shift);
                    overflowed |= was_finite && !total.is_finite();
                }
            }
        }
        ensure!(
            !overflowed,
            "the product overflowed: it is beyond the range of float64"
        );
        let totals = totals.into_shape_with_order(shape)?;
        let fits = |&total: &f64| {
            let single = total as f32;
            single.is_normal() || single.is_nan() || f64::from(single) == total
        };
        Ok(if totals.iter().all(fits) {
            Numbers::Single(totals.mapv(|total| total as f32))
        } else {
            Numbers::Double(totals)
        })
    }
}

/// The binary exponent of a finite number other than zero.
fn exponent(value: f64) -> Option<i32> {
    (value.is_finite() && value != 0.0).then(|| libm::ilogb(value))
}

/// Bounds on the exponents of the finite values other than zero, and whether all values are finite.
fn survey<T: Copy + Into<f64> + Sync>(values: &[T]) -> (i32, i32, bool) {
    let (mut least, mut most, mut most_finite) = (NOT_FINITE, 0, 0);
    for fields in parallel::map_chunks(values, CHUNK, extreme_fields) {
        least = least.min(fields.0);
        most = most.max(fields.1);
        most_finite = most_finite.max(fields.2);
    }
    let (largest, finite) = (i32::from(most_finite) - 1023, most != NOT_FINITE);
    match least {
        NOT_FINITE => (0, 0, finite),
        // Subnormal numbers all have this field.
        0 => (-1074, largest, finite),
        _ => (i32::from(least) - 1023, largest, finite),
    }
}

/// The exponent field of an infinity or a NaN.
const NOT_FINITE: i16 = 0x7ff;

/// The least exponent field of the values other than zero, the greatest, and the greatest finite one.
/// Fields are small integers, which the compiler compares many at a time.
fn extreme_fields<T: Copy + Into<f64>>(values: &[T]) -> (i16, i16, i16) {
    let (mut least, mut most, mut most_finite) = (NOT_FINITE, 0, 0);
    for &value in values {
        let value: f64 = value.into();
        let field = (value.to_bits() >> 52) as i16 & NOT_FINITE;
        least = least.min(if value == 0.0 { NOT_FINITE } else { field });
        most = most.max(field);
        most_finite = most_finite.max(if field == NOT_FINITE { 0 } else { field });
    }
    (least, most, most_finite)
}
