//! The history of a run, in bounded memory.

use serde::{Deserialize, Serialize};

/// Past this many rows, neighbours are merged in pairs.
const MOST_ROWS: usize = 1 << 16;

/// One step of a run, or the mean of several in a long one.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TraceRow {
    /// The steps done by the end of this row, equilibration included.
    pub step: u64,
    /// The mean local energy of the walkers.
    pub energy: f64,
    /// The mean over production so far. There is none during equilibration.
    pub running_energy: Option<f64>,
    /// The number of walkers.
    pub walkers: f64,
    /// The mean probability that a move is accepted.
    pub acceptance: f64,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Trace {
    pub rows: Vec<TraceRow>,
    /// A full row holds 2 to this power steps.
    halvings: u8,
    /// The steps that the last row can still take.
    #[serde(rename = "room")]
    steps_left: u64,
}

impl Trace {
    /// The rows that end after this many steps.
    pub fn after(&self, steps: u64) -> &[TraceRow] {
        &self.rows[self.rows.partition_point(|row| row.step <= steps)..]
    }

    pub fn add(&mut self, row: TraceRow) {
        if self.steps_left == 0 && self.rows.len() == MOST_ROWS {
            let (pairs, _) = self.rows.as_chunks();
            self.rows = pairs.iter().map(|&[a, b]| merged(a, b, 0.5)).collect();
            self.halvings += 1;
        }
        let full = 1 << self.halvings;
        match self.rows.last_mut() {
            Some(last) if self.steps_left > 0 => {
                self.steps_left -= 1;
                *last = merged(*last, row, 1.0 / (full - self.steps_left) as f64);
            }
            _ => {
                self.steps_left = full - 1;
                self.rows.push(row);
            }
        }
    }
}

fn merged(earlier: TraceRow, later: TraceRow, share_of_later: f64) -> TraceRow {
    let mix = |a: f64, b: f64| a + share_of_later * (b - a);
    TraceRow {
        energy: mix(earlier.energy, later.energy),
        walkers: mix(earlier.walkers, later.walkers),
        acceptance: mix(earlier.acceptance, later.acceptance),
        ..later
    }
}

#[cfg(test)]
mod tests {
    use super::{MOST_ROWS, Trace, TraceRow};

    #[test]
    fn a_long_trace_keeps_the_means_of_equal_stretches() {
        let mut trace = Trace::default();
        for step in 1..=2 * MOST_ROWS as u64 + 6 {
            trace.add(TraceRow {
                step,
                energy: step as f64,
                running_energy: None,
                walkers: 1.0,
                acceptance: 1.0,
            });
        }
        let (last, full) = trace.rows.split_last().unwrap();
        assert_eq!(full.len(), MOST_ROWS / 2 + 1);
        assert!(full.iter().all(|row| row.energy == row.step as f64 - 1.5));
        assert_eq!(last.energy, last.step as f64 - 0.5);
    }
}
