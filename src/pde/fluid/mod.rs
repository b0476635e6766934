//! Incompressible flow in two dimensions: the Navier–Stokes equations, with obstacles and dye.
//!
//! ```text
//!   ∂u/∂t = −(u·∇)u + ν∇²u − ∇p        ∇·u = 0
//! ```
//!
//! The domain is 1 high, and the lid or the stream has speed 1. Each step advances the velocity
//! with the last step's pressure, then solves a Poisson problem to project out its divergence.
//!
//! ```
//! use fragmath::pde::fluid::{Fluid, FluidOptions, View};
//!
//! let gpu = fragmath::Gpu::headless()?;
//! let mut fluid = Fluid::new(&gpu, &FluidOptions { size: 32, ..FluidOptions::default() })?;
//! fluid.stir([0.5, 0.5], [0.0, 1.0])?;
//! while fluid.time() < 0.1 {
//!     fluid.step_toward(0.1)?;
//! }
//! assert!(fluid.velocity()?[[16, 16, 1]] > 0.0);
//! let pixels = fluid.picture(View::Dye, [128, 128])?.read()?;
//! # anyhow::Ok(())
//! ```

mod domain;
mod dye;
mod flow;
mod pace;
mod picture;

use anyhow::{Result, ensure};
use ndarray::{Array2, Array3};

use crate::pass::{Draw, Gpu, Pass, Preset, Source, Texture};
use domain::Domain;
use dye::Dye;
use flow::Flow;
use picture::Painter;
pub use picture::View;

/// What drives the flow.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::Display, strum::EnumString)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[strum(serialize_all = "lowercase")]
pub enum Scene {
    /// A square box whose lid slides to the right.
    #[default]
    Cavity,
    /// A stream from the left, past a cylinder or the obstacles of a mask.
    #[cfg_attr(feature = "cli", value(alias = "cylinder"))]
    Obstacle,
}

/// How to set up a [`Fluid`].
#[derive(Clone, Debug)]
pub struct FluidOptions {
    /// What drives the flow.
    pub scene: Scene,
    /// Speed × length / viscosity. The length is the side of the cavity, or an eighth of the
    /// stream's height, which is the diameter of the cylinder.
    pub reynolds: f64,
    /// The cells from bottom to top.
    pub size: usize,
    /// Where it is solid, by `[y, x]` with y upward, at any resolution. A mask is stretched over
    /// the cavity; a stream takes the mask's proportions, and loses its cylinder.
    pub mask: Option<Array2<bool>>,
    /// Whether dye is carried along. Without it steps are quicker.
    pub dye: bool,
    /// Which design of multigrid finds the pressure. The tuned preset also takes longer steps where
    /// the flow is viscous or calm.
    pub preset: Preset,
}

impl FluidOptions {
    /// Whether this flow is better off with
    /// [`expect_small_draws`](crate::pass::expect_small_draws), as measured on llvmpipe.
    pub fn has_small_draws(&self) -> bool {
        self.size <= 160
    }
}

impl Default for FluidOptions {
    fn default() -> Self {
        Self {
            scene: Scene::default(),
            reynolds: 200.0,
            size: 128,
            mask: None,
            dye: true,
            preset: Preset::default(),
        }
    }
}

/// What one step did.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Step {
    /// How far it moved the time on.
    pub duration: f64,
    /// The multigrid cycles of its projection.
    pub cycles: usize,
    /// The divergence that is left, as the root mean square of the cells' net outflow velocity.
    pub divergence: f64,
}

/// A flow that its caller steps.
pub struct Fluid {
    domain: Domain,
    flow: Flow,
    dye: Dye,
    carries_dye: bool,
    painter: Painter,
    time: f64,
}

impl Fluid {
    /// A fluid at time 0.
    pub fn new(gpu: &Gpu, options: &FluidOptions) -> Result<Self> {
        let domain = Domain::new(options, gpu.limits())?;
        Ok(Self {
            flow: Flow::new(gpu, &domain, options)?,
            dye: Dye::new(gpu, &domain)?,
            carries_dye: options.dye,
            painter: Painter::new(gpu),
            domain,
            time: 0.0,
        })
    }

    /// The cells along x and along y.
    pub fn cells(&self) -> [usize; 2] {
        self.domain.cells
    }

    /// The time so far. In one unit, the lid or the stream moves as far as the domain is high.
    pub fn time(&self) -> f64 {
        self.time
    }

    /// Takes the longest step that is stable.
    pub fn step(&mut self) -> Result<Step> {
        self.step_toward(f64::MAX)
    }

    /// About how many steps lead to time `end`, if the flow keeps its present speed.
    pub fn steps_to(&mut self, end: f64) -> Result<f64> {
        Ok(((end - self.time) * self.domain.height() / self.flow.stable_step()?).ceil())
    }

    /// Takes one of the equal, stable steps that lead to time `end`. The last lands on it exactly.
    pub fn step_toward(&mut self, end: f64) -> Result<Step> {
        let (remaining, height) = (end - self.time, self.domain.height());
        ensure!(remaining > 0.0, "time {end} is not after {}", self.time);
        let longest = self.flow.stable_step()? / height;
        let steps = (remaining / longest).min(f64::MAX).ceil();
        let duration = longest.min(remaining / steps);
        let projection = self.flow.step(duration * height, steps <= 1.0)?;
        if self.carries_dye {
            self.dye.carry(self.flow.centres()?, duration * height)?;
        }
        self.time = if steps > 1.0 {
            self.time + duration
        } else {
            end
        };
        Ok(Step {
            duration,
            cycles: projection.cycles,
            divergence: projection.divergence,
        })
    }

    /// Pushes the fluid around `position`, and drops dye there.
    ///
    /// `position` runs from `[0, 0]` at the bottom left to `[1, 1]` at the top right. `force` acts
    /// at once: it is the velocity that is added at that point. About 1 makes a good swirl.
    pub fn stir(&mut self, position: [f64; 2], force: [f64; 2]) -> Result<()> {
        const STRONGEST: f64 = 1000.0;
        ensure!(
            position.iter().all(|x| x.is_finite()) && force.iter().all(|x| x.abs() <= STRONGEST),
            "a stir needs a finite position and a force of at most {STRONGEST}, not {position:?} and {force:?}"
        );
        let splat = Splat {
            place: [0, 1].map(|axis| position[axis] * self.domain.cells[axis] as f64),
            radius: (self.domain.height() / 32.0).max(1.0),
        };
        if self.domain.unseal(splat.place.map(|index| index as usize)) {
            self.flow.update_flags(&self.domain)?;
        }
        self.flow.push(splat, force)?;
        self.dye.pour(splat, self.time)
    }

    /// The velocity at the centres of the cells, by `[y, x, component]` with y upward.
    pub fn velocity(&mut self) -> Result<Array3<f32>> {
        self.domain.channels(self.flow.centres()?, 2)
    }

    /// The red, green and blue dye of each cell, from 0 to 1, by `[y, x, colour]`.
    pub fn dye(&self) -> Result<Array3<f32>> {
        self.domain.channels(self.dye.texture(), 3)
    }

    /// Which cells are solid, by `[y, x]`.
    pub fn solid(&self) -> &Array2<bool> {
        &self.domain.solid
    }

    /// Draws the flow in `size` pixels: sRGB from 0 to 1, opaque, with row 0 at the bottom.
    pub fn picture(&mut self, view: View, size: [usize; 2]) -> Result<&Texture> {
        let flow = self.flow.centres()?;
        self.painter
            .paint(view, size, flow, self.dye.texture(), self.domain.length)
    }
}

impl std::fmt::Debug for Fluid {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let [across, up] = self.cells();
        write!(formatter, "Fluid of {across} × {up} at time {}", self.time)
    }
}

/// The Gaussian patch over which a stir acts, in cells.
#[derive(Clone, Copy)]
struct Splat {
    place: [f64; 2],
    radius: f64,
}

impl Splat {
    fn begin(self, pass: &Pass) -> Draw<'_> {
        pass.uniform("splat", self.place)
            .uniform("splat_radius", self.radius)
    }
}

/// A pass that is compiled when it is first drawn, so that a run pays only for what it uses.
struct LazyPass {
    gpu: Gpu,
    name: &'static str,
    source: Source,
    pass: Option<Pass>,
}

impl LazyPass {
    fn new(gpu: &Gpu, name: &'static str, source: Source) -> Self {
        Self {
            gpu: gpu.clone(),
            name,
            source,
            pass: None,
        }
    }

    fn get(&mut self) -> Result<&Pass> {
        match &mut self.pass {
            Some(pass) => Ok(pass),
            empty => Ok(empty.insert(self.gpu.pass(self.name, &self.source)?)),
        }
    }
}
