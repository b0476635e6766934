//! Quantum Monte Carlo: the energy of a molecule's wavefunction, by random walks.

mod balance;
mod basis;
mod cusp;
mod energy;
mod engine;
mod era;
mod freedom;
mod hamiltonian;
mod headroom;
mod host;
mod jastrow;
mod molecule;
mod optimize;
mod presets;
mod pseudopotential;
mod random;
mod reference;
mod sampler;
mod series;
mod settings;
mod shell;
mod sphere;
mod start;
mod synthetic;
mod tuned;
mod validate;
mod values;
mod walk;
mod wavefunction;

pub use basis::{BasisFunction, Primitive};
pub use energy::{Energy, move_odds};
pub use era::{BasisPasses, CpuBuild};
pub use freedom::{Freedom, ThreeBodyLink, WeightLink};
pub(crate) use jastrow::{Conditions, Function, Place};
pub use molecule::Molecule;
pub use optimize::{Measured, Optimized, Optimizer, OptimizerOptions, OptimizerStatus};
pub use pseudopotential::{PotentialTerm, Pseudopotential};
pub use reference::reference;
pub use sampler::{
    Checkpoint, Estimate, Interventions, Link, Sampler, Team, TraceRow, UnsoundTimeStep,
};
pub use series::{Line, Options, Series, Summary};
pub(crate) use settings::Refusals;
pub use settings::{Branching, Method, Settings};
pub use shell::Shell;
pub(crate) use shell::{cartesian_powers, odd_factorial, primitive_norm};
pub use values::{EnergyValues, MoveOdds};
pub use walk::Walk;
pub use wavefunction::{Cusp, Determinant, Nucleus, ThreeBody, Wavefunction};

type Point = nalgebra::Vector3<f64>;

/// What an input file describes.
#[derive(Clone, Debug, PartialEq)]
pub struct Input {
    /// Ψ.
    pub wavefunction: Wavefunction,
    /// How to sample it.
    pub settings: Settings,
    /// Whether the file asks for Ψ to be optimised, which only an [`Optimizer`] does.
    pub asks_for_optimization: bool,
    /// Roughly the energy of Ψ, if that is known. No run depends on it.
    pub energy: Option<f64>,
}

impl Input {
    /// For a wavefunction that comes with no settings: a VMC run of a few million samples.
    pub fn new(wavefunction: Wavefunction) -> Self {
        Self {
            wavefunction,
            settings: Settings {
                walkers: 1024,
                equilibration: 100,
                steps: 2000,
                // Without cusps, energies a hundred times the mean are real, and count for millihartree.
                outlier_cutoff: 1e4,
                ..Settings::default()
            },
            asks_for_optimization: false,
            energy: None,
        }
    }
}
