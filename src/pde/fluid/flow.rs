//! Velocity and pressure on a staggered grid. Lengths here are in cells.
//!
//! ```text
//!   one cell      u, v and p each have a texture, with 2 × 2 cells to a texel
//!   ┌───────┐     · · · · · ·
//!   │       │     · ■ ■ ■ □ ·     ■ the grid
//!   u   p   │     · ■ ■ ■ □ ·     □ the faces of its right edge, which is the outlet of a stream
//!   │       │     · · · · · ·     · a border that is never drawn: the lid, the inlet, the walls
//!   └── v ──┘
//! ```

use anyhow::{Result, bail, ensure};

use super::domain::{Cell, Domain};
use super::pace::Pace;
use super::{FluidOptions, LazyPass, Splat};
use crate::pass::{
    Combine, Gpu, Legend, Pass, PingPong, Reduction, Region, Template, Texel, Texture, glsl,
};
use crate::pde::poisson::WalledPoisson;

/// The divergence that a projection may leave, relative to the speed. The next one takes it up.
const DIVERGENCE_TOLERANCE: f64 = 2e-6;
const MOST_CYCLES: usize = 2000;

/// The textures of u and v.
type Velocity = [Texture; 2];

/// How a projection went.
pub(super) struct Projection {
    pub(super) cycles: usize,
    pub(super) divergence: f64,
}

struct Passes {
    momentum: Pass,
    divergence: Pass,
    project: Pass,
    push: LazyPass,
    centres: LazyPass,
}

impl Passes {
    fn new(gpu: &Gpu) -> Result<Self> {
        let with_blocks = |text| {
            Template::new(text)
                .replace("BLOCKS", glsl!("pde/poisson/blocks.glsl"))
                .finish()
        };
        let staggered = with_blocks(glsl!("pde/fluid/staggered.glsl"))?;
        let on_grid = |text| Template::new(text).replace("STAGGERED", &staggered);
        let project = on_grid(glsl!("pde/fluid/project.frag"));
        let push =
            on_grid(glsl!("pde/fluid/push.frag")).replace("SPLAT", glsl!("pde/fluid/splat.glsl"));
        let centres = Template::new(glsl!("pde/fluid/centres.frag"));
        Ok(Self {
            momentum: gpu.pass(
                "momentum",
                &on_grid(glsl!("pde/fluid/momentum.frag")).finish()?,
            )?,
            divergence: gpu.pass(
                "divergence",
                &with_blocks(glsl!("pde/fluid/divergence.frag"))?,
            )?,
            project: gpu.pass("project", &project.finish()?)?,
            push: LazyPass::new(gpu, "push", push.finish()?),
            centres: LazyPass::new(gpu, "centres", centres.finish()?),
        })
    }
}

pub(super) struct Flow {
    passes: Passes,
    cells: [usize; 2],
    viscosity: f64,
    /// The texels inside the border.
    interior: Region,
    flags: Texture<[i32; 4]>,
    velocity: PingPong<Velocity>,
    /// The Runge–Kutta stages take turns between this and the spare side of `velocity`.
    stage: Velocity,
    pressure: PingPong,
    poisson: WalledPoisson,
    speeds: Texture,
    greatest_speed: Reduction,
    pace: Pace,
    /// Whether the velocity has been changed since it was last projected.
    disturbed: bool,
    centres: Texture,
    centres_are_current: bool,
}

/// A texture of blocks, with `value(cell)` for each cell, those of the border included.
fn blocks<T>(
    gpu: &Gpu,
    name: &str,
    interior: Region,
    value: impl Fn(Cell) -> T,
) -> Result<Texture<[T; 4]>>
where
    [T; 4]: Texel,
{
    let size = [interior.width + 2, interior.height + 2];
    let texture = gpu.texture_from_fn(name, size, |x, y| cells_of(x, y).map(&value))?;
    Ok(texture.explained(Legend::new(
        "A texel is 2 × 2 cells. The border is the boundary condition",
    )))
}

/// The cells in a texel.
fn cells_of(x: usize, y: usize) -> [Cell; 4] {
    [0, 1, 2, 3].map(|i| [2 * x + i % 2, 2 * y + i / 2].map(|index| index as isize - 2))
}

impl Flow {
    pub(super) fn new(gpu: &Gpu, domain: &Domain, options: &FluidOptions) -> Result<Self> {
        let cells @ [across, up] = domain.cells;
        let is_open =
            |axis, cell: [usize; 2]| domain.is_open(axis, cell.map(|index| index as isize));
        let poisson = WalledPoisson::new(gpu, cells, &is_open, options.preset)?;
        let interior = Region::new([1, 1], [across.div_ceil(2) + 1, up.div_ceil(2)]);
        let component = |name, axis| {
            blocks(gpu, name, interior, |cell| {
                domain.first_velocity(axis, cell)
            })
        };
        let velocity = || anyhow::Ok([component("u", 0)?, component("v", 1)?]);
        let flags = blocks(gpu, "flags", interior, |cell| domain.flags(cell))?;
        let size = flags.size();
        Ok(Self {
            passes: Passes::new(gpu)?,
            cells,
            viscosity: domain.viscosity,
            interior,
            flags,
            velocity: PingPong::from_sides(velocity()?, velocity()?),
            stage: [component("stage u", 0)?, component("stage v", 1)?],
            pressure: PingPong::new(gpu.texture("pressure", size)?)?,
            poisson,
            speeds: gpu.texture("speed", size)?,
            greatest_speed: Reduction::new(gpu, Combine::Max, size)?,
            pace: Pace::new(domain.viscosity, options.preset, options.dye),
            disturbed: true,
            centres: gpu.texture("flow", cells)?,
            centres_are_current: false,
        })
    }

    /// Takes up a change in which of the fluid may move.
    pub(super) fn update_flags(&mut self, domain: &Domain) -> Result<()> {
        (self.flags).write_with(|x, y| cells_of(x, y).map(|cell| domain.flags(cell)))
    }

    /// The longest step that [`step`](Self::step) can take.
    pub(super) fn stable_step(&mut self) -> Result<f64> {
        self.settle()?;
        Ok(self.pace.longest_step())
    }

    /// A long step may leave more divergence to the next, unless it `is_last`.
    pub(super) fn step(&mut self, duration: f64, is_last: bool) -> Result<Projection> {
        let substeps = self.pace.substeps(duration);
        for _ in 0..substeps.count {
            self.advance(&substeps.stages)?;
        }
        self.project(duration, if is_last { 1.0 } else { self.pace.slack() })
    }

    /// One substep.
    fn advance(&mut self, stages: &[f64]) -> Result<()> {
        self.velocity.step(|start, next| {
            let stage = |from: &Velocity, dt: f64, to: &mut Velocity| {
                self.passes
                    .momentum
                    .inputs("start", start)
                    .inputs("stage", from)
                    .input("pressure", self.pressure.current())
                    .input("flags", &self.flags)
                    .uniform("dt", dt)
                    .uniform("viscosity", self.viscosity)
                    .uniform("outlet", self.cells[0] + 2)
                    .within([self.interior])
                    .draw(to)
            };
            // The last stage has to land in `next`.
            let (mut to, mut other) = match stages.len() % 2 {
                1 => (next, &mut self.stage),
                _ => (&mut self.stage, next),
            };
            stage(start, stages[0], to)?;
            for &dt in &stages[1..] {
                std::mem::swap(&mut to, &mut other);
                stage(other, dt, to)?;
            }
            Ok(())
        })
    }

    /// Makes a flow that was set or pushed incompressible. That is an impulse, which leaves no pressure.
    fn settle(&mut self) -> Result<()> {
        if self.disturbed {
            self.project(0.0, 1.0)?;
        }
        Ok(())
    }

    /// Ends a step of `duration`.
    fn project(&mut self, duration: f64, slack: f64) -> Result<Projection> {
        let pressure_gain = match duration {
            0.0 => 0.0,
            // After a very short step, φ is mostly what the last projection left, and no sign of pressure.
            _ => duration.max(self.pace.longest_substep() / 2.0).recip(),
        };
        let projection = self.find_potential(slack * DIVERGENCE_TOLERANCE * self.pace.speed)?;
        self.velocity.step(|velocity, next_velocity| {
            self.pressure.step(|pressure, next_pressure| {
                self.passes
                    .project
                    .inputs("velocity", velocity)
                    .input("pressure", pressure)
                    .input("potential", self.poisson.solution())
                    .input("flags", &self.flags)
                    .uniform("outlet", self.poisson.solution().size()[0] as f32)
                    .uniform("pressure_gain", pressure_gain)
                    .within([self.interior])
                    .draw(&mut (next_velocity, [next_pressure, &mut self.speeds]))
            })
        })?;
        self.greatest_speed.run(&self.speeds)?;
        let [speed, correction, total, _] = self.greatest_speed.read()?.map(f64::from);
        ensure!(total.is_finite(), "the flow became unstable");
        self.pace.observe(duration, speed, correction);
        (self.disturbed, self.centres_are_current) = (false, false);
        Ok(projection)
    }

    /// Solves ∇²φ = ∇·u.
    fn find_potential(&mut self, tolerance: f64) -> Result<Projection> {
        self.passes
            .divergence
            .inputs("velocity", self.velocity.current())
            .uniform("cells", self.cells)
            .draw(self.poisson.restart())?;
        let root_count = ((self.cells[0] * self.cells[1]) as f64).sqrt();
        for cycles in 1..=MOST_CYCLES {
            let divergence = self.poisson.cycle()? / root_count;
            if divergence <= tolerance {
                return Ok(Projection { cycles, divergence });
            }
        }
        bail!(
            "the pressure did not converge in {MOST_CYCLES} cycles; try a larger size for this mask"
        )
    }

    pub(super) fn push(&mut self, splat: Splat, force: [f64; 2]) -> Result<()> {
        let pass = self.passes.push.get()?;
        self.disturbed = true;
        self.pace.speed += force[0].abs() + force[1].abs();
        self.velocity.step(|velocity, next| {
            splat
                .begin(pass)
                .inputs("velocity", velocity)
                .input("flags", &self.flags)
                .uniform("force", force)
                .within([self.interior])
                .draw(next)
        })
    }

    /// A texel for each cell, as `centres.frag` draws it.
    pub(super) fn centres(&mut self) -> Result<&Texture> {
        self.settle()?;
        if !self.centres_are_current {
            self.passes
                .centres
                .get()?
                .inputs("velocity", self.velocity.current())
                .draw(&mut self.centres)?;
            self.centres_are_current = true;
        }
        Ok(&self.centres)
    }
}
