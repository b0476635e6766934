//! `fragmath jastrow`.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::{Context, Result};
use fragmath::jastrow::Jastrow;

use super::energy::{InputArguments, nested, read_positions};
use crate::session::Session;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    input: InputArguments,
    /// [walkers, electrons, 3] in bohr, with spin up first
    #[arg(value_name = "POSITIONS.npy")]
    positions: PathBuf,
    /// Draw the passes N more times, and report how long they take (TIMING_REPS)
    #[arg(long, value_name = "N")]
    repeat: Option<NonZeroUsize>,
}

impl Arguments {
    pub fn run(self, session: &Session) -> Result<()> {
        self.input.files(session).input(&self.positions).check()?;
        let wavefunction = self.input.read()?.wavefunction;
        let in_file = || format!("cannot use {}", self.positions.display());
        let positions = read_positions(&self.positions, wavefunction.spins.total())?;

        let gpu = session.gpu()?;
        let (functions, spins) = (&wavefunction.pair_functions, wavefunction.spins);
        let mut jastrow = Jastrow::new(gpu, functions, spins, session.preset())?;
        let values = jastrow.evaluate(positions.view()).with_context(in_file)?;
        let time = |repeats: NonZeroUsize| gpu.time(repeats.get(), || jastrow.run());
        let timing = self.repeat.map(time).transpose()?;

        session
            .report()?
            .timing(timing.as_ref())
            .data("ln_jastrow", values.ln_jastrow.to_vec())
            .data("gradient", nested(&values.gradient))
            .data("laplacian", values.laplacian.to_vec())
            .print_json()
    }
}
