//! Judging a result against what was expected.

use std::fmt::{self, Display};

use anyhow::{Result, ensure};
use ndarray::Array3;
use num_complex::Complex64;

use super::Array;

/// How a result differs from an expected array of the same shape.
///
/// ```
/// use fragmath::pipeline::Comparison;
/// use ndarray::array;
///
/// let (result, expected) = (array![1.0_f32, 2.5].into(), array![1.0, 2.0].into());
/// Comparison::new(&result, &expected, 0.5)?.check()?;
/// assert_eq!(Comparison::new(&result, &expected, 0.1)?.worst.unwrap().index, [1]);
/// # anyhow::Ok(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Comparison<'a> {
    /// How many values differ by more than the tolerance. A NaN on either side always does.
    pub failures: usize,
    /// The value that differs most, or the first NaN. An empty array has none.
    pub worst: Option<Difference>,
    result: &'a Array,
    expected: &'a Array,
    tolerance: f64,
}

/// One value of a result, beside the expected one.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Difference {
    /// Its place in the array: `[x]`, `[y, x]` or `[y, x, channel]`.
    pub index: Vec<usize>,
    /// The result. Unless the array is complex, its imaginary part is 0.
    pub result: Complex64,
    /// What was expected.
    pub expected: Complex64,
    /// The distance between the two.
    pub distance: f64,
}

impl<'a> Comparison<'a> {
    /// Compares each value with the expected one. Arrays of different shapes are an error.
    pub fn new(result: &'a Array, expected: &'a Array, tolerance: f64) -> Result<Self> {
        ensure!(
            tolerance >= 0.0,
            "a tolerance must be 0 or more, not {tolerance}"
        );
        ensure!(
            result.shape() == expected.shape(),
            "its shape is {:?}, but {:?} was expected",
            result.shape(),
            expected.shape()
        );
        let mut failures = 0;
        let mut worst: Option<(usize, Complex64, Complex64, f64)> = None;
        for (position, (got, wanted)) in result.elements().zip(expected.elements()).enumerate() {
            let distance = distance(got, wanted);
            failures += usize::from(distance.is_nan() || distance > tolerance);
            let is_worse = |most: f64| distance > most || distance.is_nan() && !most.is_nan();
            if worst.is_none_or(|(.., most)| is_worse(most)) {
                worst = Some((position, got, wanted, distance));
            }
        }
        let worst = worst.map(|(position, got, wanted, distance)| Difference {
            index: index_of(position, result.shape()),
            result: got,
            expected: wanted,
            distance,
        });
        Ok(Self {
            failures,
            worst,
            result,
            expected,
            tolerance,
        })
    }

    /// Whether every value is within the tolerance.
    pub fn passed(&self) -> bool {
        self.failures == 0
    }

    /// An error that names the worst texel, unless the comparison passed.
    pub fn check(&self) -> Result<()> {
        ensure!(self.passed(), "{self}");
        Ok(())
    }

    /// A picture of the differences, as `[y, x, 3]` from 0 to 1, with a pixel for each texel.
    ///
    /// Texels within the tolerance are black. The others go from red to yellow, which is the worst,
    /// and NaN is magenta. A 1D array is wrapped into a square.
    pub fn picture(&self) -> Array {
        let (width, height, channels) = match *self.result.shape() {
            [] => (1, 1, 1),
            [length] => {
                let width = (length as f64).sqrt().ceil().max(1.0) as usize;
                (width, length.div_ceil(width), 1)
            }
            [height, width, ref rest @ ..] => (width, height, rest.iter().product()),
        };
        let distances = || {
            let pairs = self.result.elements().zip(self.expected.elements());
            pairs.map(|(got, wanted)| distance(got, wanted))
        };
        let largest = distances().filter(|d| d.is_finite()).fold(0.0, f64::max);
        let mut picture = Array3::<f32>::zeros((height, width, 3));
        for (position, distance) in distances().enumerate() {
            let (y, x) = (position / channels / width, position / channels % width);
            if distance.is_nan() {
                (0..3).for_each(|c| picture[(y, x, c)] = [1.0, 0.0, 1.0][c]);
            } else if distance > self.tolerance && picture[(y, x, 2)] == 0.0 {
                let heat = (distance / largest).min(1.0) as f32;
                picture[(y, x, 0)] = 1.0;
                picture[(y, x, 1)] = picture[(y, x, 1)].max(heat);
            }
        }
        picture.into()
    }
}

/// Equal infinities do not differ, and anything differs from NaN by NaN.
pub(super) fn distance(result: Complex64, expected: Complex64) -> f64 {
    if result == expected {
        0.0
    } else if result.is_nan() || expected.is_nan() {
        f64::NAN
    } else {
        (result - expected).norm()
    }
}

pub(super) fn index_of(mut position: usize, shape: &[usize]) -> Vec<usize> {
    let mut index = vec![0; shape.len()];
    for (along, length) in index.iter_mut().zip(shape).rev() {
        (position, *along) = (position / length, position % length);
    }
    index
}

impl Display for Comparison<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let count: usize = self.result.shape().iter().product();
        let (failures, tolerance) = (self.failures, self.tolerance);
        match failures {
            0 => write!(formatter, "every value is within {tolerance:?}")?,
            _ => write!(
                formatter,
                "{failures} of {count} values are not within {tolerance:?}"
            )?,
        }
        match &self.worst {
            Some(worst) if worst.distance != 0.0 => write!(formatter, "; the worst is {worst}"),
            _ => Ok(()),
        }
    }
}

impl Display for Difference {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let place = match self.index[..] {
            [y, x] => format!(" (x = {x}, y = {y})"),
            [y, x, channel] => format!(" (x = {x}, y = {y}, channel {channel})"),
            _ => String::new(),
        };
        // Two floats are told apart by their own digits: 0.8, and not 0.800000011920929.
        let is_single = |z: Complex64| f64::from(z.re as f32) == z.re;
        let are_single = is_single(self.result) && is_single(self.expected);
        let number = |z: Complex64| match z.im {
            0.0 if are_single && z.re.fract() != 0.0 => format!("{:?}", z.re as f32),
            0.0 => format!("{:?}", z.re),
            _ => format!("{:?}{:+?}i", z.re, z.im),
        };
        // To four digits, and spelt as the other numbers are.
        let rounded = format!("{:.3e}", self.distance).parse();
        write!(
            formatter,
            "at {:?}{place}: {} where {} was expected, a difference of {:?}",
            self.index,
            number(self.result),
            number(self.expected),
            rounded.unwrap_or(self.distance)
        )
    }
}
