//! Timers that wait for the GPU. A draw returns at once, so a plain stopwatch would miss the work.

use anyhow::{Result, ensure};
use web_time::Instant;

use super::Gpu;
use super::stage_timer::{StageTime, StageTimer};

/// How long some work took, on average over its repetitions.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct Timing {
    /// All of it, in seconds.
    pub seconds: f64,
    /// Its stages, in the order in which they were first drawn.
    pub stages: Vec<StageTime>,
}

impl Gpu {
    /// Runs `work` as many times as `repeats` says (`TIMING_REPS`), and times it by stage.
    ///
    /// Waiting after each stage idles a GPU, so half the runs time the stages and half the whole.
    /// Some drivers compile a shader at its first draw, so run the work once beforehand.
    pub fn time(&self, repeats: usize, mut work: impl FnMut() -> Result<()>) -> Result<Timing> {
        ensure!(repeats > 0, "timing needs at least one repetition");
        self.finish()?;
        let outer = self.0.timer.replace(Some(StageTimer::default()));
        let staged = repeats.div_ceil(2);
        let outcome = self.seconds_each(staged, &mut work);
        let mut timer = self.0.timer.replace(outer).unwrap_or_default();
        timer.stop();
        for stage in &mut timer.stages {
            stage.seconds /= staged as f64;
            stage.passes /= staged;
        }
        let seconds = match (outcome?, repeats - staged) {
            (seconds, 0) => seconds,
            (_, unbroken) => self.seconds_each(unbroken, work)?,
        };
        Ok(Timing {
            seconds,
            stages: timer.stages,
        })
    }

    /// Runs `work` again and again, waits for the end of it, and gives the seconds of one run.
    pub(crate) fn seconds_each(
        &self,
        repeats: usize,
        mut work: impl FnMut() -> Result<()>,
    ) -> Result<f64> {
        let start = Instant::now();
        for _ in 0..repeats {
            work()?;
            // llvmpipe drops a draw that the next one paints over, unless it has been started.
            self.0.context.flush()?;
        }
        self.finish()?;
        Ok(start.elapsed().as_secs_f64() / repeats as f64)
    }

    /// While timing, charges what follows to the stage of this pass, or of this work on the host.
    pub(crate) fn enter_stage(&self, pass_name: &str) -> Result<()> {
        let Some(timer) = &mut *self.0.timer.borrow_mut() else {
            return Ok(());
        };
        let stage = timer.index_of(pass_name.split(' ').next().unwrap_or_default());
        timer.stages[stage].passes += 1;
        if timer.running.is_none_or(|(running, _)| running != stage) {
            self.finish()?;
            timer.stop();
            timer.running = Some((stage, Instant::now()));
        }
        Ok(())
    }
}
