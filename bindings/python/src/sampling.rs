//! Monte Carlo.

use std::path::PathBuf;

use anyhow::Result;
use fragmath::formats::checkpoint::{Keeper, advance_and_keep};
use fragmath::qmc::{Method, Options, Series, Team};
use fragmath::{Gpu, Preset};
use pyo3::prelude::*;
use serde_json::json;

use crate::convert::Choice;
use crate::device::Device;
use crate::watch::{Show, Watch};
use crate::wavefunction::Wavefunction;

/// The summary, its energy in words and each run's history, as JSON.
#[pyfunction]
pub fn qmc(
    py: Python,
    choose: &Bound<PyAny>,
    psi: &Wavefunction,
    method: Option<Choice<Method>>,
    walkers: Option<usize>,
    steps: Option<u64>,
    equilibration: Option<u64>,
    time_steps: Vec<f64>,
    target_error: Option<f64>,
    max_seconds: Option<f64>,
    seed: Option<u64>,
    checkpoint: Option<PathBuf>,
    preset: Choice<Preset>,
    show: Show,
) -> PyResult<String> {
    let mut options = Options::default();
    options.method = method.map(|choice| choice.0);
    options.walkers = walkers;
    options.steps = steps;
    options.equilibration = equilibration;
    options.time_steps = time_steps;
    options.target_error = target_error;
    options.max_seconds = max_seconds;
    options.seed = seed;
    let link = Device::chosen(choose, options.has_small_draws(&psi.0))?;
    link.run(py, show, |residents, watch| {
        let (gpu, team) = (&residents.gpu, Team::default());
        let mut keeper = checkpoint
            .map(|path| Keeper::open(path, &team))
            .transpose()?;
        let saved = keeper.as_ref().map_or(Ok(None), Keeper::read)?;
        let mut series = Series::open(gpu, &psi.0, &options, preset.0, &team, saved)?;
        walk(gpu, &mut series, keeper.as_mut(), watch)?;
        let summary = series.finish()?;
        let histories = Vec::from_iter(series.samplers().iter().map(|sampler| sampler.trace()));
        let words = summary.energy_in_words();
        Ok(json!({"summary": summary, "words": words, "histories": histories}).to_string())
    })
}

/// It stops only between steps, so that the checkpoint is whole.
fn walk(gpu: &Gpu, series: &mut Series, keeper: Option<&mut Keeper>, watch: &Watch) -> Result<()> {
    gpu.stop_on(None);
    let report = |series: &Series| {
        let (done, total) = series.steps();
        let fraction = total.map(|total| done as f64 / total as f64);
        watch.report(fraction, || series.status());
    };
    advance_and_keep(series, keeper, |_| Ok(watch.is_stopped()), report)?;
    anyhow::ensure!(!watch.is_stopped(), "the run was stopped");
    Ok(())
}
