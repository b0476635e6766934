//! The levels of a grid, from the finest down, and the V-cycle over them.

use anyhow::Result;

use super::coarsest::Coarsest;
use super::interpolation::Interpolation;
use super::lattice::Lattice;
use super::level::{Level, Passes};
use super::operator::IsOpen;
use crate::pass::{Gpu, Preset, Texture};

/// The weights of the Jacobi sweeps before and after a level's correction, and how that is interpolated.
#[derive(Clone, Copy)]
struct Cycle {
    before: &'static [f32],
    after: &'static [f32],
    interpolation: Interpolation,
}

const TEXTBOOK: Cycle = Cycle {
    before: &[0.8; 3],
    after: &[0.8; 3],
    interpolation: Interpolation::LINEAR,
};

/// Rough errors have eigenvalues of A / diagonal from 0.4 to 2. These weights are one over the roots
/// of the Chebyshev polynomial on that range, so four sweeps do what eight equal ones would.
/// The gentlest comes last, where it smooths the rounding of the others.
const CHEBYSHEV: Cycle = Cycle {
    before: &[],
    after: &[0.663_953, 2.169_685, 1.118_751, 0.515_699],
    interpolation: Interpolation::CURVED,
};

/// Conjugate gradients wants the same sweeps before and after. These two are for the range from ½ to 2.
const SYMMETRIC_CHEBYSHEV: Cycle = Cycle {
    before: &[0.561_693, 1.389_526],
    after: &[0.561_693, 1.389_526],
    ..CHEBYSHEV
};

pub(super) struct Hierarchy {
    passes: Passes,
    cycle: Cycle,
    /// At least one.
    levels: Vec<Level>,
    coarsest: Coarsest,
}

impl Hierarchy {
    /// Without `is_open` there are no walls, and the solution is zero beyond every edge.
    pub(super) fn new(
        gpu: &Gpu,
        mut lattice: Lattice,
        is_open: Option<IsOpen>,
        preset: Preset,
    ) -> Result<Self> {
        gpu.check_serves(preset)?;
        let mut cycle = match preset {
            Preset::Era2005 => TEXTBOOK,
            Preset::Tuned if lattice.has_walls => SYMMETRIC_CHEBYSHEV,
            Preset::Tuned => CHEBYSHEV,
        };
        if lattice.has_walls {
            cycle.interpolation = Interpolation::CONSTANT;
        }
        let (passes, mut levels) = (Passes::new(gpu, &lattice, preset)?, Vec::new());
        while levels.is_empty() || !Coarsest::can_solve(&lattice, gpu.limits()) {
            levels.push(Level::new(gpu, lattice, is_open, cycle.interpolation)?);
            lattice = lattice.coarser();
        }
        Ok(Self {
            passes,
            cycle,
            levels,
            coarsest: Coarsest::new(gpu, &lattice, is_open)?,
        })
    }

    pub(super) fn finest(&self) -> &Level {
        &self.levels[0]
    }

    /// The first half of a cycle for A u = `rhs`, from the last u or from zero. It leaves the residual
    /// with the second level, and its squares with the finest.
    pub(super) fn begin_cycle(&mut self, rhs: &Texture, from_zero: bool) -> Result<()> {
        self.levels[0].is_zero = from_zero;
        self.levels[0].relax(&self.passes, rhs, self.cycle.before)?;
        self.levels[0].restrict(&self.passes, rhs)
    }

    /// The rest: down to the coarsest level, and back up with each level's correction.
    pub(super) fn end_cycle(&mut self, rhs: &Texture) -> Result<()> {
        let (passes, count) = (&self.passes, self.levels.len());
        for depth in 1..count {
            let [above, level] = self.levels.get_disjoint_mut([depth - 1, depth])?;
            level.is_zero = true;
            level.relax(passes, &above.coarse_rhs, self.cycle.before)?;
            level.restrict(passes, &above.coarse_rhs)?;
        }
        let mut correction = self.coarsest.solve(&self.levels[count - 1].coarse_rhs)?;
        let mut levels = &mut self.levels[..];
        while let [above @ .., level] = levels {
            let rhs = above.last().map_or(rhs, |above| &above.coarse_rhs);
            level.prolong(passes, correction)?;
            level.relax(passes, rhs, self.cycle.after)?;
            (correction, levels) = (level.guess.current(), above);
        }
        Ok(())
    }
}
