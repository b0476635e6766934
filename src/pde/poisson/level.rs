//! One level of the hierarchy, and the passes that work on it.

use anyhow::Result;

use super::interpolation::Interpolation;
use super::lattice::Lattice;
use super::operator::{IsOpen, Operator};
use crate::pass::{Gpu, Pass, PingPong, Preset, Source, Template, Texture, glsl};

/// The shaders of a cycle. Sizes are uniforms, so every level of every grid uses the same ones.
pub(super) struct Passes {
    relax: Pass,
    restrict: Pass,
    prolong: Pass,
    /// One texel, which a fetch from any place gives. It stands in for a guess of zero.
    zero: Texture,
}

fn slices_glsl(lattice: &Lattice) -> Result<Source> {
    Template::new(glsl!("pde/poisson/slices.glsl"))
        .replace("VOLUME", lattice.is_volume())
        .finish()
}

/// The functions that apply the operator of any level of this grid, to paste into a shader.
pub(super) fn operator_glsl(lattice: &Lattice, preset: Preset) -> Result<Source> {
    Template::new(glsl!("pde/poisson/operator.glsl"))
        .replace("BLOCKS", glsl!("pde/poisson/blocks.glsl"))
        .replace("SLICES", slices_glsl(lattice)?)
        .replace("VOLUME", lattice.is_volume())
        .replace("WALLS", lattice.has_walls)
        .replace("DIFFERENCES", preset == Preset::Tuned)
        .finish()
}

impl Passes {
    pub(super) fn new(gpu: &Gpu, lattice: &Lattice, preset: Preset) -> Result<Self> {
        let operator = operator_glsl(lattice, preset)?;
        let relax = Template::new(glsl!("pde/poisson/relax.frag"))
            .replace("OPERATOR", &operator)
            .replace("WALLS", lattice.has_walls);
        let restrict = Template::new(glsl!("pde/poisson/restrict.frag"))
            .replace("OPERATOR", &operator)
            .replace("VOLUME", lattice.is_volume());
        let prolong = Template::new(glsl!("pde/poisson/prolong.frag"))
            .replace("SLICES", slices_glsl(lattice)?)
            .replace("VOLUME", lattice.is_volume());
        Ok(Self {
            relax: gpu.pass("relax", &relax.finish()?)?,
            restrict: gpu.pass("restrict", &restrict.finish()?)?,
            prolong: gpu.pass("prolong", &prolong.finish()?)?,
            zero: gpu.texture("zero", [1, 1])?,
        })
    }
}

/// The unknowns of one level, and the right-hand side that it hands down. Its own is lent to each pass.
pub(super) struct Level {
    pub(super) operator: Operator,
    pub(super) guess: PingPong,
    /// Whether `guess` is stale, and zero is meant.
    pub(super) is_zero: bool,
    coarse: Lattice,
    weights: Vec<Texture>,
    pub(super) coarse_rhs: Texture,
    /// The squares of the residual and of the guess, summed under each coarse texel.
    pub(super) squares: Texture,
}

impl Level {
    pub(super) fn new(
        gpu: &Gpu,
        lattice: Lattice,
        is_open: Option<IsOpen>,
        interpolation: Interpolation,
    ) -> Result<Self> {
        let coarse = lattice.coarser();
        Ok(Self {
            operator: Operator::new(gpu, lattice, is_open)?,
            guess: PingPong::new(lattice.zeros(gpu, "guess")?)?,
            is_zero: true,
            coarse,
            weights: interpolation.tables(gpu, &lattice)?,
            coarse_rhs: coarse.zeros(gpu, "coarse rhs")?,
            squares: gpu.texture("squares", coarse.texture_size())?,
        })
    }

    /// The uniforms `coarse_tiling` and `halved`.
    fn coarsening(&self) -> ([f32; 4], [f32; 3]) {
        let halved = self.operator.lattice.halved_in(&self.coarse);
        let tiling = self.coarse.tiling();
        (tiling.map(|n| n as f32), halved.map(|n| n as f32))
    }

    /// A Jacobi sweep with each of the `weights`.
    pub(super) fn relax(&mut self, passes: &Passes, rhs: &Texture, weights: &[f32]) -> Result<()> {
        for &weight in weights {
            let is_zero = std::mem::take(&mut self.is_zero);
            self.guess.step(|guess, relaxed| {
                (self.operator.begin(&passes.relax))
                    .input("guess", if is_zero { &passes.zero } else { guess })
                    .input("rhs", rhs)
                    .uniform("weight", weight)
                    .draw(relaxed)
            })?;
        }
        Ok(())
    }

    /// Sums the residual into `coarse_rhs`, and its squares into `squares`.
    pub(super) fn restrict(&mut self, passes: &Passes, rhs: &Texture) -> Result<()> {
        let ((coarse_tiling, halved), guess) = (self.coarsening(), self.guess.current());
        (self.operator.begin(&passes.restrict))
            .input("guess", if self.is_zero { &passes.zero } else { guess })
            .input("rhs", rhs)
            .uniform("coarse_tiling", coarse_tiling)
            .uniform("halved", halved)
            .draw(&mut [&mut self.coarse_rhs, &mut self.squares])
    }

    /// Adds the coarse level's solution to the guess.
    pub(super) fn prolong(&mut self, passes: &Passes, correction: &Texture) -> Result<()> {
        let (coarse_tiling, halved) = self.coarsening();
        let is_zero = std::mem::take(&mut self.is_zero);
        self.guess.step(|guess, corrected| {
            (passes.prolong.inputs("weights", &self.weights))
                .input("guess", if is_zero { &passes.zero } else { guess })
                .input("correction", correction)
                .uniform("tiling", self.operator.lattice.tiling().map(|n| n as f32))
                .uniform("coarse_tiling", coarse_tiling)
                .uniform("halved", halved)
                .draw(corrected)
        })
    }
}
