//! The experiments, one to a module.

mod canon;
mod flatness;
mod half;
mod kahan;
mod kernels;
mod lu;
mod molecules;
mod precision;
mod product;
mod sparse;
mod subnormals;
mod switches;
mod water;

use anyhow::Result;

use super::Finding;
use crate::qmc::Wavefunction;
use crate::{Gpu, Preset};

const ANDERSON: &str = "Anderson, Goddard and Schröder, “Quantum Monte Carlo on graphical processing \
    units”, Computer Physics Communications 177 (2007) 298–306; from the abstract";

/// A test of what one source published, or a self-check.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::VariantArray)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[strum(serialize_all = "kebab-case")]
pub enum Experiment {
    /// The speed-up of each kernel and of the whole program, against the size of the molecule.
    Molecules,
    /// Error and cost of each way of adding.
    Kahan,
    /// Kahan's error against the length of the sum.
    Flatness,
    /// What half precision loses.
    Half,
    /// Subnormals and rounding.
    Subnormals,
    /// The switches of the matrix product, against the device's ceilings.
    Switches,
    /// The sparse product and conjugate gradients.
    Sparse,
    /// Poisson's equation in single, mixed and double precision.
    Precision,
    /// Dense LU against the size of the system.
    Lu,
    /// A million European calls.
    BlackScholes,
    /// American puts on a binomial lattice.
    Lattice,
    /// Odd-even merge sort.
    Sort,
    /// Scan and compaction.
    Scan,
    /// The Fourier transform, and a picture filtered by it.
    Fft,
    /// A histogram by scatter.
    Histogram,
    /// The bits of a number made of two floats.
    FloatFloat,
    /// The energy error of a star cluster against the time step.
    Nbody,
    /// A self-check: three kernels in both presets, against f64.
    Kernels,
    /// A self-check: the energy of water by variational Monte Carlo.
    Water,
}

/// What experiments are run with.
#[derive(Clone, Debug, Default)]
pub struct Setup {
    /// The seed of all generated input.
    pub seed: u64,
    /// Use the largest sizes, and not the smaller ones that finish in seconds.
    pub full: bool,
    /// Named molecules to use in place of generated ones.
    pub molecules: Vec<(String, Wavefunction)>,
}

impl Setup {
    fn choose<T>(&self, quick: T, full: T) -> T {
        if self.full { full } else { quick }
    }

    /// The size of something that is only timed. A software renderer's times decide nothing, so it
    /// is spared the large sizes unless they are asked for.
    fn to_time<T>(&self, gpu: &Gpu, brief: T, whole: T) -> T {
        if gpu.device().software {
            self.choose(brief, whole)
        } else {
            whole
        }
    }
}

impl Experiment {
    /// Runs it. Many use the 2005 preset, so the backend must be fragment.
    pub fn run(self, gpu: &Gpu, setup: &Setup) -> Result<Finding> {
        gpu.check_serves(Preset::Era2005)?;
        let run = match self {
            Self::Molecules => molecules::run,
            Self::Kahan => kahan::run,
            Self::Flatness => flatness::run,
            Self::Half => half::run,
            Self::Subnormals => subnormals::run,
            Self::Switches => switches::run,
            Self::Sparse => sparse::run,
            Self::Precision => precision::run,
            Self::Lu => lu::run,
            Self::BlackScholes => canon::black_scholes::run,
            Self::Lattice => canon::lattice::run,
            Self::Sort => canon::sort::run,
            Self::Scan => canon::scan::run,
            Self::Fft => canon::fft::run,
            Self::Histogram => canon::histogram::run,
            Self::FloatFloat => canon::float_float::run,
            Self::Nbody => canon::nbody::run,
            Self::Kernels => kernels::run,
            Self::Water => water::run,
        };
        run(gpu, setup).map(Finding::from)
    }
}
