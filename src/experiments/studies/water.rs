//! A whole Monte Carlo run, in both presets and in f64.

use anyhow::{Context, Result};

use super::Setup;
use crate::experiments::finding::Study;
use crate::experiments::inputs::worst;
use crate::experiments::table::text;
use crate::experiments::{Check, Table};
use crate::qmc::{Sampler, Settings};
use crate::{Gpu, Preset, formats::ckmf};

/// Two right results lie more than this many standard errors apart in one run of 15,000.
const MOST_DEVIATIONS: f64 = 4.0;

pub(super) fn run(gpu: &Gpu, setup: &Setup) -> Result<Study> {
    let water = ckmf::water()?;
    let settings = Settings {
        walkers: setup.choose(64, 512),
        equilibration: setup.choose(100, 1000),
        steps: setup.choose(200, 2000),
        extend_equilibration: false,
        time_step: 0.02,
        seed: Some(setup.seed),
        ..water.settings
    };
    let psi = &water.wavefunction;
    let mut samplers = vec![(
        "f64 on one core".to_owned(),
        Sampler::reference(psi, &settings)?,
    )];
    for preset in Preset::ALL {
        samplers.push((
            preset.to_string(),
            Sampler::new(gpu, psi, &settings, preset)?,
        ));
    }
    let columns = [
        "engine",
        "energy (hartree)",
        "error",
        "variance",
        "walker-steps/s",
    ];
    let mut table = Table::new("Variational energy", &columns);
    for (name, mut sampler) in samplers {
        let estimate = sampler.finish()?;
        let error = estimate.error.context("the run has no error bar")?;
        let speed = sampler.walker_steps_per_second().unwrap_or_default();
        table.add(
            [text(name)],
            [estimate.energy, error, estimate.variance, speed],
        );
    }
    let (energies, errors) = (table.column(1), table.column(2));
    let apart = |row: usize| (energies[row] - energies[0]).abs() / errors[row].hypot(errors[0]);
    let deviations = worst([1, 2].map(apart));
    let measure = "Standard errors between the energy of either preset and that of f64";
    Ok(Study {
        title: "Water by quantum Monte Carlo",
        source: "",
        method: format!(
            "The bundled water molecule, with {} walkers for {} steps after {} of equilibration.",
            settings.walkers, settings.steps, settings.equilibration
        ),
        tables: vec![table],
        claims: Vec::new(),
        checks: vec![Check::at_most(measure, deviations, MOST_DEVIATIONS)],
    })
}
