//! Sending a draw to the driver, and showing it to whoever is watching.

use anyhow::{Context, Result};
use web_time::Instant;

use super::program::Supervisor;
use super::{Drawn, Gpu, GpuOptions, Pass, Shape, Trace, canary};
use crate::gl::{DrawCall, InUse};

impl Supervisor for Gpu {
    fn covering_shape(&self) -> Shape {
        match self.options().use_triangles {
            true => Shape::OversizedTriangle,
            false => Shape::Quad,
        }
    }

    fn submit(
        &self,
        pass: &Pass,
        call: &DrawCall,
        in_use: Option<InUse>,
        checked: Result<()>,
    ) -> Result<()> {
        self.check_not_stopped()?;
        let checked = checked.and_then(|()| self.enter_stage(&pass.name));
        let draw = || call.run(&pass.program);
        self.watch(pass, call, in_use, || {
            checked?;
            match &pass.canary {
                Some(canary) => (canary.survives(draw)?.then_some(())).context(canary::CUT_SHORT),
                None => draw(),
            }
        })?;
        if self.options().finish_each_pass {
            self.finish()?;
        }
        Ok(())
    }
}

impl Gpu {
    /// Runs `draw`, which carries out `call`, and shows it to a trace or a window.
    fn watch(
        &self,
        pass: &Pass,
        call: &DrawCall,
        in_use: Option<InUse>,
        draw: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        if !self.is_watched() {
            return draw();
        }
        let GpuOptions { trace, on_draw, .. } = self.options();
        // WebGL has no way to wait for a draw, short of reading its result.
        let is_timed = !cfg!(target_family = "wasm")
            && (on_draw.is_some() || trace.as_ref().is_some_and(Trace::is_recording));
        let outcome = match is_timed {
            true => self.seconds_of(draw),
            false => draw().map(|()| 0.0),
        };
        let drawn = Drawn {
            pass,
            seconds: *outcome.as_ref().unwrap_or(&0.0),
            in_use,
            call,
        };
        let record = |trace: &Trace| trace.record(&drawn, outcome.as_ref().err());
        let recorded = trace.as_ref().map_or(Ok(()), record);
        outcome.and(recorded)?;
        on_draw.map_or(Ok(()), |on_draw| on_draw(&drawn))
    }

    fn seconds_of(&self, draw: impl FnOnce() -> Result<()>) -> Result<f64> {
        self.finish()?;
        let start = Instant::now();
        draw()?;
        self.finish()?;
        Ok(start.elapsed().as_secs_f64())
    }
}
