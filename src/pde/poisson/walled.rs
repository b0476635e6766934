//! Poisson's equation in a plane with walls, as the pressure of a fluid needs it.
//!
//! A coarse level cannot see a thin wall, and there plain cycles may diverge. So each cycle only
//! proposes a correction, and conjugate gradients decides what to take of it.

use anyhow::{Result, ensure};

use super::hierarchy::Hierarchy;
use super::lattice::Lattice;
use super::level::operator_glsl;
use super::operator::IsOpen;
use crate::pass::{Gpu, Pass, Preset, Template, Texture, glsl};
use crate::pde::descent::Descent;

/// Solves A u = f in float32, one cycle at a time, with 2 × 2 cells to a texel.
pub(in crate::pde) struct WalledPoisson {
    hierarchy: Hierarchy,
    descent: Descent,
    multiply: Pass,
    /// A times the correction that the last cycle proposed.
    product: Texture,
}

impl WalledPoisson {
    pub(in crate::pde) fn new(
        gpu: &Gpu,
        [across, up]: [usize; 2],
        is_open: IsOpen,
        preset: Preset,
    ) -> Result<Self> {
        let side = gpu.limits().texture_side;
        let mut lattice = Lattice::new([across, up, 1], [1.0, 1.0, 0.0], side)?;
        lattice.has_walls = true;
        let multiply = Template::new(glsl!("pde/poisson/product.frag"))
            .replace("OPERATOR", operator_glsl(&lattice, preset)?);
        Ok(Self {
            hierarchy: Hierarchy::new(gpu, lattice, Some(is_open), preset)?,
            descent: Descent::new(gpu, |name| lattice.zeros(gpu, name))?,
            multiply: gpu.pass("product", &multiply.finish()?)?,
            product: lattice.zeros(gpu, "product")?,
        })
    }

    /// Starts again from u = 0, and lends the texture that f must be put in.
    pub(in crate::pde) fn restart(&mut self) -> &mut Texture {
        self.descent.restart()
    }

    /// The solution, once there has been a cycle.
    pub(in crate::pde) fn solution(&self) -> &Texture {
        self.descent.solution()
    }

    /// Improves the solution, and gives the 2-norm of its residual.
    pub(in crate::pde) fn cycle(&mut self) -> Result<f64> {
        self.hierarchy.begin_cycle(self.descent.residual(), true)?;
        self.hierarchy.end_cycle(self.descent.residual())?;
        let finest = self.hierarchy.finest();
        (finest.operator.begin(&self.multiply))
            .input("guess", finest.guess.current())
            .draw(&mut self.product)?;
        self.descent.step(finest.guess.current(), &self.product)?;
        let residual = self.descent.residual_norm()?;
        ensure!(residual.is_finite(), "multigrid overflowed float32");
        Ok(residual)
    }
}
