//! The solvers, the flow and Monte Carlo.

use anyhow::Result;
use ndarray::Axis;

use super::kernels::{CHECKED_WALKERS, FLOPS_PER_PAIR};
use super::{Bench, Demand, Measurement};
use crate::experiments::inputs::{HMX, double, noise, spread, stencil, worst_error};
use crate::pde::fluid::{Fluid, FluidOptions};
use crate::pde::poisson::{Poisson, PoissonOptions};
use crate::pde::solve::{self, SolveOptions};
use crate::qmc::{self, Energy, Sampler, Settings, Wavefunction};

/// The floats that are read or written for each unknown. An iteration of conjugate gradients takes
/// five coefficients and nine vectors. A cycle takes six passes of three on each level, and a step
/// of the flow three stages of seven.
const FLOATS_PER_ITERATION: f64 = 14.0;
const FLOATS_PER_CYCLE: f64 = 24.0;
const FLOATS_PER_STEP: f64 = 21.0;

/// Below this scale, the molecule is of water's size.
const SMALL_MOLECULE_BELOW: f64 = 0.1;
const WATER: [usize; 2] = [10, 79];

fn floats(count: f64) -> Demand {
    Demand::Bytes(4.0 * count)
}

pub(super) fn solve(bench: &Bench) -> Result<Measurement> {
    let side = bench.scaled(128, 2);
    let (matrix, b) = (stencil(side), vec![1.0; side * side]);
    let options = SolveOptions::preset(bench.preset);
    let timed = bench.time(
        || Ok(()),
        |()| Ok(solve::solve(bench.gpu, &matrix, &b, options, |_| {})?.1),
    )?;
    let iterations = timed.result.iterations as f64;
    let demand = floats(FLOATS_PER_ITERATION * iterations * b.len() as f64);
    Ok(Measurement {
        error: Some(timed.result.residual),
        ..timed.of(format!("{side}² nodes"), (iterations, "iteration"), demand)
    })
}

pub(super) fn poisson(bench: &Bench) -> Result<Measurement> {
    let side = bench.scaled(1024, 2);
    let f = double(&noise((side, side), bench.seed));
    let options = PoissonOptions {
        preset: bench.preset,
        ..PoissonOptions::default()
    };
    let timed = bench.time(
        || Poisson::new(bench.gpu, f.shape(), options),
        |poisson| poisson.solve(&f, |_| {}),
    )?;
    let unknowns = f.len() as f64;
    let demand = floats(FLOATS_PER_CYCLE * timed.result.iterations as f64 * unknowns);
    Ok(Measurement {
        error: Some(timed.result.residual),
        ..timed.of(format!("{side}² nodes"), (unknowns, "unknown"), demand)
    })
}

pub(super) fn fluid(bench: &Bench) -> Result<Measurement> {
    let options = FluidOptions {
        size: bench.scaled(256, 2).max(4),
        reynolds: 1000.0,
        preset: bench.preset,
        ..FluidOptions::default()
    };
    let mut timed = bench.time(|| Fluid::new(bench.gpu, &options), Fluid::step)?;
    let cycles = timed.job.step()?.cycles as f64;
    let cells = options.size.pow(2) as f64;
    let demand = floats((FLOATS_PER_STEP + FLOATS_PER_CYCLE * cycles) * cells);
    Ok(timed.of(format!("{}² cells", options.size), (1.0, "step"), demand))
}

/// Some walkers of a made-up molecule.
struct Walkers {
    psi: Wavefunction,
    count: usize,
}

impl Walkers {
    fn new(bench: &Bench) -> Result<Self> {
        let (count, [electrons, functions]) = match bench.scale {
            ..SMALL_MOLECULE_BELOW => (bench.scaled(10_000, 1), WATER),
            _ => (bench.scaled(100, 1), HMX),
        };
        Ok(Self {
            psi: Wavefunction::synthetic(electrons, functions)?,
            count,
        })
    }

    fn problem(&self) -> String {
        format!("{} × {} electrons", self.count, self.psi.spins.total())
    }

    /// Two products with the coefficients, two inverses, and the pairs.
    fn demand(&self) -> Demand {
        let (electrons, functions) = (self.psi.spins.total() as f64, self.psi.basis.len() as f64);
        let per_pair = 2.0 * functions + electrons / 2.0 + FLOPS_PER_PAIR;
        Demand::Flops(self.count as f64 * electrons * electrons * per_pair)
    }
}

pub(super) fn energy(bench: &Bench) -> Result<Measurement> {
    let walkers = Walkers::new(bench)?;
    let positions = walkers.psi.starting_positions(walkers.count, bench.seed);
    let mut timed = bench.time(
        || Energy::new(bench.gpu, &walkers.psi, bench.preset),
        |energy| energy.evaluate(positions.view()),
    )?;
    timed.job.expect_long_job()?;
    timed.result = timed.job.evaluate(positions.view())?;
    let checked = spread(walkers.count, CHECKED_WALKERS);
    let exact = qmc::reference(&walkers.psi, positions.select(Axis(0), &checked).view())?;
    let scale = exact.kinetic.abs() + exact.potential.abs();
    Ok(Measurement {
        resident_seconds: bench.again(|| timed.job.run_again())?,
        error: Some(worst_error(
            &timed.result.local_energy.select(Axis(0), &checked),
            &exact.local_energy,
            &scale,
        )),
        ..timed.of(
            walkers.problem(),
            (walkers.count as f64, "walker"),
            walkers.demand(),
        )
    })
}

pub(super) fn qmc(bench: &Bench) -> Result<Measurement> {
    let walkers = Walkers::new(bench)?;
    let settings = Settings {
        walkers: walkers.count,
        time_step: 0.001,
        seed: Some(bench.seed),
        ..Settings::default()
    };
    let timed = bench.time(
        || Sampler::new(bench.gpu, &walkers.psi, &settings, bench.preset),
        |sampler| sampler.take_steps(1),
    )?;
    Ok(timed.of(
        walkers.problem(),
        (walkers.count as f64, "walker-step"),
        walkers.demand(),
    ))
}
