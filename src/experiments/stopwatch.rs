//! Timing one job alone. Jobs that are compared go through [`race`](super::race).

use std::time::Instant;

use anyhow::Result;

use crate::Gpu;

/// A round repeats the work for about this long, in seconds.
const ROUND: f64 = 0.01;
/// There are this many rounds, or as many as fit in so many seconds.
const ROUNDS: usize = 12;
const PATIENCE: f64 = 0.5;

/// What `work` gives, and the seconds that it takes.
pub(super) fn once<T>(work: impl FnOnce() -> Result<T>) -> Result<(T, f64)> {
    let start = Instant::now();
    Ok((work()?, start.elapsed().as_secs_f64()))
}

/// The seconds that `work` takes in the best of a few rounds. It must have been run before.
pub(super) fn on_gpu<T>(gpu: &Gpu, mut work: impl FnMut() -> Result<T>) -> Result<f64> {
    gpu.finish()?;
    best(|repeats| gpu.seconds_each(repeats, || work().map(drop)))
}

/// The same for work that is done when it returns.
pub(super) fn on_host<T>(mut work: impl FnMut() -> T) -> Result<f64> {
    best(|repeats| seconds_each(repeats, || Ok(work())))
}

/// The mean seconds of `repeats` calls of such work.
pub(super) fn seconds_each<T>(repeats: usize, mut work: impl FnMut() -> Result<T>) -> Result<f64> {
    let start = Instant::now();
    for _ in 0..repeats {
        std::hint::black_box(work()?);
    }
    Ok(start.elapsed().as_secs_f64() / repeats as f64)
}

fn best(mut round: impl FnMut(usize) -> Result<f64>) -> Result<f64> {
    let mut best = round(1)?;
    for _ in 0..ROUNDS.min((PATIENCE / best) as usize) {
        best = best.min(round((ROUND / best.max(1e-6)).ceil() as usize)?);
    }
    Ok(best)
}
