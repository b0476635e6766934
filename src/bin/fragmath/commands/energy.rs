//! `fragmath energy`.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::{Context, Result};
use fragmath::formats::{input, npy, nwchem};
use fragmath::qmc::{Energy, Input};
use ndarray::{Array3, ArrayView1, Ix3};

use crate::outputs::Files;
use crate::session::Session;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    input: InputArguments,
    /// [walkers, electrons, 3] in bohr, with spin up first (.npy)
    positions: PathBuf,
    /// Draw all the passes N more times, and report stage times
    #[arg(long, value_name = "N")]
    repeat: Option<NonZeroUsize>,
}

/// A wavefunction, as every command that samples or evaluates one takes it.
#[derive(clap::Args)]
pub struct InputArguments {
    /// A Molden file, or a QMcBeaver input file (.ckmf)
    pub input: PathBuf,
    /// The pseudopotentials that a Molden file's orbitals were made for, in NWChem's format
    #[arg(long, value_name = "FILE")]
    ecp: Option<PathBuf>,
    /// Take the determinants alone, with no Jastrow factor and no cusps
    #[arg(long)]
    bare: bool,
    /// Give the orbitals cusps at the nuclei [default: on for Molden, or as a .ckmf says]
    #[arg(long, value_enum)]
    cusp: Option<Switch>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Switch {
    On,
    Off,
}

impl InputArguments {
    pub fn read(&self) -> Result<Input> {
        let options = input::Options {
            pseudopotentials: self.ecp.as_ref().map(nwchem::read).transpose()?,
            bare: self.bare,
            cusps: self.cusp.map(|cusp| cusp == Switch::On),
        };
        input::read(&self.input, &options)
    }

    /// Begins the list of a command's files with those that `read` reads.
    pub fn files(&self, session: &Session) -> Files {
        session.files().input(&self.input).inputs(&self.ecp)
    }
}

impl Arguments {
    pub fn run(self, session: &Session) -> Result<()> {
        self.input.files(session).input(&self.positions).check()?;
        let wavefunction = self.input.read()?.wavefunction;
        let positions = read_positions(&self.positions, wavefunction.spins.total())?;
        let mut energy = Energy::new(session.gpu()?, &wavefunction, session.preset())?;
        let (values, timing) = match self.repeat {
            None => (energy.evaluate(positions.view())?, None),
            Some(repeats) => {
                let (values, timing) = energy.time(positions.view(), repeats.get())?;
                (values, Some(timing))
            }
        };
        session
            .report()?
            .data("ln_abs_psi", values.ln_abs_psi.to_vec())
            .data("sign", values.sign.to_vec())
            .data("grad_ln_psi", nested(&values.grad_ln_psi))
            .data("kinetic", values.kinetic.to_vec())
            .data("potential", values.potential.to_vec())
            .data("local_energy", values.local_energy.to_vec())
            .timing(timing.as_ref())
            .print_json()
    }
}

/// Reads `[walkers, electrons, 3]`.
pub fn read_positions(path: &std::path::Path, electrons: usize) -> Result<Array3<f64>> {
    let positions = npy::read(path)?;
    let complaint = format!(
        "{} has shape {:?}, but the positions for this input must be [walkers, {electrons}, 3]",
        path.display(),
        positions.shape()
    );
    let positions = positions.into_dimensionality::<Ix3>().ok();
    let positions = positions.filter(|positions| positions.shape()[1..] == [electrons, 3]);
    positions.context(complaint)
}

/// Vectors by walker and electron, as JSON nests them.
pub fn nested(vectors: &Array3<f64>) -> Vec<Vec<[f64; 3]>> {
    let vector = |row: ArrayView1<f64>| [row[0], row[1], row[2]];
    (vectors.outer_iter())
        .map(|walker| walker.outer_iter().map(vector).collect())
        .collect()
}
