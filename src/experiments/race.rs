//! Timing jobs that are to be compared.
//!
//! A machine's speed drifts, as clocks ramp and other programs come and go. So all the jobs are set up
//! and warmed first, and then take turns, and each keeps its best round.

use std::hint::black_box;
use std::time::Instant;

use anyhow::Result;

use super::stopwatch;
use crate::Gpu;

/// A job's turn repeats it for about this long, in seconds.
const TURN: f64 = 0.01;
/// On a GPU, each job first runs for this many more turns that are not counted, unless one is as long.
const WARM_TURNS: usize = 3;
/// The fewest and the most rounds. Between them, a race goes on for `PATIENCE` seconds.
const ROUNDS: [usize; 2] = [4, 15];
const PATIENCE: f64 = 1.0;
/// A software renderer's times decide nothing.
const SOFTWARE_ROUNDS: [usize; 2] = [1, 1];

/// A job that can be run some number of times, and says how many seconds each took.
pub(super) struct Runner<'a>(Box<dyn FnMut(usize) -> Result<f64> + 'a>);

impl<'a> Runner<'a> {
    /// Draws, which are waited for at the end of a turn.
    pub(super) fn on_gpu(gpu: &'a Gpu, mut work: impl FnMut() -> Result<()> + 'a) -> Self {
        Self(Box::new(move |repeats| {
            gpu.finish()?;
            gpu.seconds_each(repeats, &mut work)
        }))
    }

    /// Work that is done when it returns.
    pub(super) fn on_host<T>(mut work: impl FnMut() -> Result<T> + 'a) -> Self {
        Self(Box::new(move |repeats| {
            stopwatch::seconds_each(repeats, &mut work)
        }))
    }

    /// Work that uses up what `prepare` makes, which is not timed. It runs once in each turn.
    pub(super) fn prepared<J, T>(
        mut prepare: impl FnMut() -> Result<J> + 'a,
        mut work: impl FnMut(&mut J) -> Result<T> + 'a,
    ) -> Self {
        Self::timing_itself(move || {
            let mut job = prepare()?;
            Ok(stopwatch::once(|| work(&mut job).map(black_box))?.1)
        })
    }

    /// Work that says how many seconds it took. It runs once in each turn.
    pub(super) fn timing_itself(mut work: impl FnMut() -> Result<f64> + 'a) -> Self {
        Self(Box::new(move |_| work()))
    }

    fn turn(&mut self, expected_seconds: f64) -> Result<f64> {
        self.0((TURN / expected_seconds.max(1e-6)).ceil() as usize)
    }
}

/// The seconds that each of `runners` takes.
pub(super) fn race<'a>(
    gpu: &Gpu,
    runners: impl IntoIterator<Item = Runner<'a>>,
) -> Result<Vec<f64>> {
    let ([fewest, most], warm_turns) = match gpu.device().software {
        true => (SOFTWARE_ROUNDS, 0),
        false => (ROUNDS, WARM_TURNS),
    };
    let mut warmed = Vec::new();
    for mut runner in runners {
        // Some drivers compile at the first draw.
        let mut expected = runner.turn(TURN)?;
        for _ in 0..warm_turns {
            expected = runner.turn(expected)?;
            if expected > WARM_TURNS as f64 * TURN {
                break;
            }
        }
        warmed.push((runner, expected));
    }
    let (start, mut best) = (Instant::now(), vec![f64::INFINITY; warmed.len()]);
    for round in 0..most {
        if round >= fewest && start.elapsed().as_secs_f64() > PATIENCE {
            break;
        }
        for ((runner, expected), best) in warmed.iter_mut().zip(&mut best) {
            *best = best.min(runner.turn(best.min(*expected))?);
        }
    }
    Ok(best)
}
