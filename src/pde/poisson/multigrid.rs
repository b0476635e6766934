//! Plain multigrid cycles in float32, on a grid with no walls.

use anyhow::{Result, ensure};

use super::PoissonOptions;
use super::hierarchy::Hierarchy;
use super::lattice::Lattice;
use super::stencil::Stencil;
use crate::pass::{Combine, Gpu, Reduction, Texture};
use crate::pde::solve::Precision;

/// More cycles than float32 has digits for.
const MOST_CYCLES: usize = 30;

/// A cycle that leaves this much of the residual has met the rounding of float32.
const STALLED: f64 = 0.6;

/// Multigrid for one shape of grid.
pub(super) struct Multigrid {
    pub(super) stencil: Stencil,
    precision: Precision,
    pub(super) lattice: Lattice,
    hierarchy: Hierarchy,
    pub(super) rhs: Texture,
    squares: Reduction,
}

impl Multigrid {
    pub(super) fn new(gpu: &Gpu, shape: &[usize], options: &PoissonOptions) -> Result<Self> {
        let stencil = Stencil::new(shape);
        let relative = (stencil.stiffness).map(|each| each / stencil.greatest_stiffness());
        let lattice = Lattice::new(stencil.nodes, relative, gpu.limits().texture_side)?;
        let hierarchy = Hierarchy::new(gpu, lattice, None, options.preset)?;
        Ok(Self {
            stencil,
            precision: options.precision,
            lattice,
            rhs: lattice.zeros(gpu, "rhs")?,
            squares: Reduction::new(gpu, Combine::Sum, hierarchy.finest().squares.size())?,
            hierarchy,
        })
    }

    pub(super) fn solution(&self) -> &Texture {
        self.hierarchy.finest().guess.current()
    }

    /// Cycles from zero until `rhs`, of norm 1, has a residual of `enough`, or float32 gives
    /// out. It counts the cycles, and tells `report` of each.
    pub(super) fn solve(
        &mut self,
        enough: f64,
        mut report: impl FnMut(usize, f64),
    ) -> Result<usize> {
        // Rounding u to float32 leaves a residual of about this times its norm. Below that, only
        // the next round can make progress.
        let rounding = match self.precision {
            Precision::Mixed => {
                f64::from(f32::EPSILON) * self.lattice.stiffness.iter().sum::<f64>()
            }
            Precision::Single => 0.0,
        };
        let mut last = f64::INFINITY;
        self.hierarchy.begin_cycle(&self.rhs, true)?;
        for cycles in 1..=MOST_CYCLES {
            self.hierarchy.end_cycle(&self.rhs)?;
            // The next cycle begins by finding the residual, so measuring it costs no pass of its own.
            self.hierarchy.begin_cycle(&self.rhs, false)?;
            self.squares.run(&self.hierarchy.finest().squares)?;
            let [residual, solution, ..] = self.squares.read()?.map(|sum| f64::from(sum).sqrt());
            ensure!(residual.is_finite(), "multigrid overflowed float32");
            report(cycles, residual);
            if residual <= (0.9 * enough).max(rounding * solution) || residual > STALLED * last {
                return Ok(cycles);
            }
            last = residual;
        }
        Ok(MOST_CYCLES)
    }
}
