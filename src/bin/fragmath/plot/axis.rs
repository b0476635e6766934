//! An axis of a chart: its ends, and ticks whose labels have room.

use std::ops::Range;

use plotters::coord::ranged1d::{KeyPointHint, NoDefaultFormatting, Ranged, ValueFormatter};

/// The share of an axis that is left clear beyond the points, at each end.
const MARGIN: f64 = 0.06;

#[derive(Clone, Copy, PartialEq)]
pub enum Scale {
    Linear,
    Log,
}

impl Scale {
    pub(super) fn shows(self, value: f64) -> bool {
        value.is_finite() && (self == Self::Linear || value > 0.0)
    }

    /// The coordinate in which the axis is even. `value` is its inverse.
    fn place(self, value: f64) -> f64 {
        match self {
            Self::Linear => value,
            Self::Log => value.log10(),
        }
    }

    fn value(self, place: f64) -> f64 {
        match self {
            Self::Linear => place,
            Self::Log => 10_f64.powf(place),
        }
    }
}

#[derive(Clone)]
pub(super) struct Axis {
    scale: Scale,
    ends: [f64; 2],
    ticks: Vec<f64>,
}

impl Axis {
    /// An axis for `values`, with no more than `most_ticks`.
    pub(super) fn new(
        scale: Scale,
        values: impl Iterator<Item = f64> + Clone,
        most_ticks: usize,
    ) -> Self {
        let [low, high] =
            [f64::min, f64::max].map(|end| scale.place(values.clone().reduce(end).unwrap_or(1.0)));
        let is_flat = high - low <= 1e-12 * high.abs();
        let margin = if is_flat { 0.5 } else { MARGIN * (high - low) };
        let ends = [low - margin, high + margin].map(|place| scale.value(place));
        let mut ticks = match scale {
            Scale::Linear => Vec::new(),
            Scale::Log => logarithmic_ticks(ends, most_ticks),
        };
        if ticks.len() < 2 {
            ticks = even_ticks(ends, most_ticks);
        }
        Self { scale, ends, ticks }
    }

    /// The characters in the longest label.
    pub(super) fn label_length(&self) -> usize {
        let lengths = self.ticks.iter().map(|tick| self.format_ext(tick).len());
        lengths.max().unwrap_or(0)
    }
}

/// At 1, 2 and 5 of each decade if they fit, or else at every decade, every second one, and so on.
fn logarithmic_ticks([low, high]: [f64; 2], most: usize) -> Vec<f64> {
    let at = |multiples: &[f64], stride: i32| -> Vec<f64> {
        let decades = (-324..=308).filter(|decade| decade % stride == 0);
        let ticks =
            decades.flat_map(|decade| multiples.iter().map(move |m| m * 10_f64.powi(decade)));
        ticks.filter(|tick| (low..=high).contains(tick)).collect()
    };
    let sparser = (1..).map(|stride| at(&[1.0], stride));
    let mut choices = [at(&[1.0, 2.0, 5.0], 1), at(&[1.0, 3.0], 1)]
        .into_iter()
        .chain(sparser);
    choices
        .find(|ticks| ticks.len() <= most)
        .unwrap_or_default()
}

/// At the multiples of a round step.
fn even_ticks([low, high]: [f64; 2], most: usize) -> Vec<f64> {
    let least_step = (high - low) / most as f64;
    let decade = 10_f64.powf(least_step.log10().floor());
    let round = [1.0, 2.0, 5.0]
        .into_iter()
        .find(|m| m * decade >= least_step);
    let step = round.unwrap_or(10.0) * decade;
    let ticks = (0..most).map(|index| ((low / step).ceil() + index as f64) * step);
    ticks.filter(|&tick| tick <= high).collect()
}

impl Ranged for Axis {
    type FormatOption = NoDefaultFormatting;
    type ValueType = f64;

    fn map(&self, value: &f64, (first, last): (i32, i32)) -> i32 {
        let [low, high, place] =
            [self.ends[0], self.ends[1], *value].map(|value| self.scale.place(value));
        first + (f64::from(last - first) * (place - low) / (high - low)).round() as i32
    }

    fn key_points<Hint: KeyPointHint>(&self, hint: Hint) -> Vec<f64> {
        match hint.weight().allow_light_points() {
            true => Vec::new(),
            false => self.ticks.clone(),
        }
    }

    fn range(&self) -> Range<f64> {
        self.ends[0]..self.ends[1]
    }
}

impl ValueFormatter<f64> for Axis {
    /// Without the noise in the last digits, and in one notation for the whole axis.
    fn format_ext(&self, value: &f64) -> String {
        let tidy = |value: f64| format!("{value:.9e}").parse().unwrap_or(value) + 0.0;
        let is_plain = |&tick: &f64| tick == 0.0 || (1e-3..1e6).contains(&tidy(tick).abs());
        match *value == 0.0 || self.ticks.iter().all(is_plain) {
            true => tidy(*value).to_string(),
            false => format!("{:e}", tidy(*value)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(scale: Scale, values: [f64; 2]) -> String {
        let axis = Axis::new(scale, values.into_iter(), 6);
        let labels: Vec<_> = axis
            .ticks
            .iter()
            .map(|tick| axis.format_ext(tick))
            .collect();
        labels.join(" ")
    }

    #[test]
    fn ticks_are_few_and_reach_both_ends() {
        assert_eq!(labels(Scale::Log, [0.08, 2.0]), "0.1 0.2 0.5 1 2");
        assert_eq!(labels(Scale::Log, [0.02, 30.0]), "0.1 1 10");
        assert_eq!(
            labels(Scale::Log, [1e-14, 1e-3]),
            "1e-14 1e-12 1e-10 1e-8 1e-6 1e-4"
        );
        assert_eq!(labels(Scale::Log, [3.1, 3.9]), "3.2 3.4 3.6 3.8");
        assert_eq!(labels(Scale::Linear, [0.0, 70.0]), "0 20 40 60");
    }
}
