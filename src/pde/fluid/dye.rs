//! Dye, which shows the flow and does not act on it. A texel is one cell: red, green and blue dye,
//! and an alpha that is 1 in fluid and 0 in solid.

use std::f64::consts::TAU;

use anyhow::Result;

use super::domain::Domain;
use super::{LazyPass, Scene, Splat};
use crate::pass::{Gpu, PingPong, Template, Texture, glsl};

pub(super) struct Dye {
    colours: PingPong,
    source_columns: usize,
    carry: LazyPass,
    pour: LazyPass,
}

/// Bright colours around a wheel, which one `turn` goes once round.
fn hue(turn: f64) -> [f64; 3] {
    [0.0, 0.3, 0.6].map(|phase| 0.58 + 0.42 * (TAU * (turn - phase)).cos())
}

/// Level stripes, a colour each.
fn stripes(scene: Scene, height: f64) -> [f64; 3] {
    let (count, turn) = match scene {
        Scene::Cavity => (6.0, 0.75 * (1.0 - height)),
        Scene::Obstacle => (16.0, 0.33 - 0.4 * (5.0 * (height - 0.5)).tanh()),
    };
    let strength = (0.7 - 1.2 * (TAU * count * height).cos()).clamp(0.0, 1.0);
    hue(turn).map(|colour| strength * colour)
}

impl Dye {
    pub(super) fn new(gpu: &Gpu, domain: &Domain) -> Result<Self> {
        let rows: Vec<_> = (0..domain.cells[1])
            .map(|y| stripes(domain.scene, (y as f64 + 0.5) / domain.height()))
            .collect();
        let colours = gpu.texture_from_fn("dye", domain.cells, |x, y| {
            let [red, green, blue] = rows[y];
            [red, green, blue, 1.0].map(|value| value as f32 * f32::from(!domain.solid[(y, x)]))
        })?;
        let carry = Template::new(glsl!("pde/fluid/dye.frag"))
            .replace("SAMPLE", glsl!("pde/fluid/sample.glsl"));
        let pour = Template::new(glsl!("pde/fluid/pour.frag"))
            .replace("SPLAT", glsl!("pde/fluid/splat.glsl"));
        Ok(Self {
            colours: PingPong::new(colours)?,
            source_columns: usize::from(domain.scene == Scene::Obstacle),
            carry: LazyPass::new(gpu, "dye", carry.finish()?),
            pour: LazyPass::new(gpu, "pour", pour.finish()?),
        })
    }

    pub(super) fn texture(&self) -> &Texture {
        self.colours.current()
    }

    /// Moves the dye along with `flow`.
    pub(super) fn carry(&mut self, flow: &Texture, dt: f64) -> Result<()> {
        let pass = self.carry.get()?;
        self.colours.step(|dye, moved| {
            pass.input("dye", dye)
                .input("flow", flow)
                .uniform("dt", dt)
                .uniform("source_columns", self.source_columns)
                .draw(moved)
        })
    }

    /// Drops dye whose colour changes with the time. The source keeps its own.
    pub(super) fn pour(&mut self, splat: Splat, time: f64) -> Result<()> {
        let pass = self.pour.get()?;
        self.colours.step(|dye, poured| {
            splat
                .begin(pass)
                .input("dye", dye)
                .uniform("colour", hue(time))
                .uniform("source_columns", self.source_columns)
                .draw(poured)
        })
    }
}
