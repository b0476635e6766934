//! `fragmath poisson`.

use std::path::PathBuf;

use anyhow::{Context, Result};
use fragmath::Gpu;
use fragmath::formats::npy;
use fragmath::pde::poisson::{Poisson, PoissonOptions, Solver};
use fragmath::pde::solve::Precision;
use ndarray::ArrayD;

use super::convergence::{Convergence, describe, show_progress, with_floor};
use crate::outputs::all_written;
use crate::session::Session;

#[derive(clap::Args)]
pub struct Arguments {
    /// f at the interior nodes of the unit square or cube, as a .npy file
    #[arg(value_name = "F.npy")]
    input: PathBuf,
    /// Where u is saved, in float64
    #[arg(short, long, value_name = "U.npy")]
    output: PathBuf,
    /// The float32 iteration
    #[arg(long, value_enum, default_value_t)]
    solver: Solver,
    /// The arithmetic
    #[arg(long, value_enum, default_value_t)]
    precision: Precision,
    #[command(flatten)]
    convergence: Convergence,
}

impl Arguments {
    /// The device and f. The size of the grid decides how the device is opened, so only a file that
    /// is sure to be large is read meanwhile.
    fn open<'a>(&self, session: &'a Session) -> Result<(&'a Gpu, ArrayD<f64>)> {
        const WIDEST_NUMBER: usize = 16;
        let bytes = self.input.metadata().map_or(0, |file| file.len() as usize);
        if !Poisson::has_small_draws(&[bytes / WIDEST_NUMBER]) {
            return session.gpu_while(|| npy::read(&self.input));
        }
        let f = npy::read(&self.input)?;
        Ok((session.gpu_for(Poisson::has_small_draws(f.shape()))?, f))
    }

    pub fn run(self, session: &Session) -> Result<()> {
        let files = session.files().input(&self.input);
        let files = files.output(&self.output, &["npy"]);
        self.convergence.with_plot(files).check()?;
        let (gpu, f) = self.open(session)?;
        let options = PoissonOptions {
            solver: self.solver,
            precision: self.precision,
            tolerance: self
                .convergence
                .tolerance(PoissonOptions::default().tolerance),
            preset: session.preset(),
        };
        let solve = || Poisson::new(gpu, f.shape(), options)?.solve(&f, show_progress);
        let (solution, seconds) = self
            .convergence
            .watch(session, solve)
            .with_context(|| format!("cannot solve for {}", self.input.display()))?;

        let missed = solution.residual > options.tolerance.target();
        let refined = self.precision == Precision::Mixed;
        let report = session.report()?.field("solver", self.solver.to_string());
        let report = describe(report, &solution, refined || !missed, seconds);
        all_written([
            npy::write(&self.output, &solution.x),
            self.convergence.plot(&solution.history),
            session.print(&with_floor(report, refined && missed)),
        ])
    }
}
