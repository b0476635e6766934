//! The electrons of every walker, as a cloud around the nuclei.

use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::Result;
use fragmath::pass::Rgba;
use fragmath::qmc::{Sampler, Series, Wavefunction};
use nalgebra::{Matrix3, Rotation3, Vector2, Vector3};

use super::{Picture, SIDE, Scene};

/// The electrons of earlier frames stay, faintly, up to this many in all.
const CLOUD_ELECTRONS: usize = 30_000;
const SPIN_COLOURS: [[f32; 3]; 2] = [[1.0, 0.55, 0.18], [0.2, 0.62, 1.0]];
/// The room around the outermost nucleus, in bohr.
const SURROUNDINGS: f64 = 2.8;

/// What stays from one frame to the next.
pub struct Walkers {
    /// Places are kept from the centre of the nuclei.
    centre: Vector3<f64>,
    /// The place and the charge of each.
    nuclei: Vec<(Vector3<f64>, f64)>,
    up_electrons: usize,
    pixels_per_bohr: f64,
    /// From the molecule's axes to the window's.
    rotation: Matrix3<f64>,
    /// The place and the spin of each, newest first, and the step that they were taken at.
    cloud: Vec<(Vector3<f64>, usize)>,
    cloud_step: Option<u64>,
}

struct Frame<'a> {
    walkers: &'a mut Walkers,
    sampler: &'a mut Sampler,
    caption: &'a str,
    interrupted: &'a AtomicBool,
}

impl Walkers {
    pub fn new(psi: &Wavefunction) -> Self {
        let places = || psi.nuclei.iter().map(|n| Vector3::from(n.position));
        let centre = places().sum::<Vector3<f64>>() / psi.nuclei.len().max(1) as f64;
        let offsets = || places().map(|place| place - centre);
        // The longest axis of the molecule lies across the window, and the shortest points out of it.
        let spread: Matrix3<f64> = offsets().map(|offset| offset * offset.transpose()).sum();
        let mut rotation = spread.svd(false, true).v_t.unwrap_or(Matrix3::identity());
        rotation.set_row(2, &rotation.row(0).cross(&rotation.row(1)));
        let radius = offsets().map(|offset| offset.norm()).fold(0.0, f64::max);
        Self {
            centre,
            nuclei: offsets().zip(psi.nuclei.iter().map(|n| n.charge)).collect(),
            up_electrons: psi.spins.up,
            pixels_per_bohr: SIDE as f64 / 2.0 / (radius + SURROUNDINGS),
            rotation,
            cloud: Vec::new(),
            cloud_step: None,
        }
    }

    /// Counts one step of `series`, if the window is open for it.
    pub fn show(&mut self, series: &mut Series, interrupted: &AtomicBool) -> Result<()> {
        if !super::wants_scene() {
            return Ok(());
        }
        super::show(&mut Frame {
            walkers: self,
            caption: &series.status(),
            sampler: series.sampler(),
            interrupted,
        })
    }

    fn project(&self, place: Vector3<f64>) -> Vector2<f64> {
        ((self.rotation * place).xy() * self.pixels_per_bohr).add_scalar(SIDE as f64 / 2.0)
    }

    /// The first `newest` electrons of the cloud are the bright ones.
    fn paint(&self, newest: usize) -> Vec<Rgba> {
        let mut pixels = vec![[0.03, 0.035, 0.055, 1.0]; SIDE * SIDE];
        let brightness = (2000.0 / newest as f32).sqrt().clamp(0.3, 0.9);
        for (index, &(place, spin)) in self.cloud.iter().enumerate().rev() {
            let (radius, opacity) = if index < newest {
                (1.5, brightness)
            } else {
                (1.2, 0.13)
            };
            disc(
                &mut pixels,
                self.project(place),
                radius,
                SPIN_COLOURS[spin],
                opacity,
            );
        }
        for (index, &(from, charge)) in self.nuclei.iter().enumerate() {
            for &(to, other_charge) in &self.nuclei[..index] {
                // Longer than any common bond, and shorter than the way to a second neighbour.
                let hydrogens = usize::from(charge < 1.5) + usize::from(other_charge < 1.5);
                if (to - from).norm() < [3.4, 2.5, 1.7][hydrogens] {
                    let (from, to) = (self.project(from), self.project(to));
                    let dots = (to - from).norm().ceil();
                    for dot in 0..dots as usize {
                        let place = from.lerp(&to, dot as f64 / dots);
                        disc(&mut pixels, place, 1.5, [0.85; 3], 0.4);
                    }
                }
            }
        }
        for &(place, charge) in &self.nuclei {
            let radius = 4.5 * charge.cbrt();
            disc(
                &mut pixels,
                self.project(place),
                radius + 1.5,
                [0.05; 3],
                1.0,
            );
            disc(&mut pixels, self.project(place), radius, [1.0; 3], 1.0);
        }
        pixels
    }
}

/// Blends a disc with a smooth edge into the picture.
fn disc(pixels: &mut [Rgba], centre: Vector2<f64>, radius: f64, colour: [f32; 3], opacity: f32) {
    let span =
        |middle: f64| (middle - radius) as usize..((middle + radius + 1.0) as usize).min(SIDE);
    for y in span(centre.y) {
        for x in span(centre.x) {
            let distance = (x as f64 + 0.5 - centre.x).hypot(y as f64 + 0.5 - centre.y);
            let cover = (radius + 0.5 - distance).clamp(0.0, 1.0) as f32 * opacity;
            for (level, wanted) in pixels[y * SIDE + x].iter_mut().zip(colour) {
                *level += cover * (wanted - *level);
            }
        }
    }
}

impl Scene for Frame<'_> {
    const STEPS_PER_SECOND: f64 = 64.0;
    const HELP: &'static str = "Drag to turn the molecule; spin up is orange and spin down is blue";

    fn picture(&mut self) -> Result<Picture> {
        let walkers = &mut *self.walkers;
        let positions = self.sampler.positions()?;
        let (walker_count, electrons, _) = positions.dim();
        let newest = (walker_count * electrons).min(CLOUD_ELECTRONS);
        let step = Some(self.sampler.steps_done());
        if std::mem::replace(&mut walkers.cloud_step, step) != step {
            let rows = positions.rows().into_iter().enumerate().take(newest);
            let fresh = rows.map(|(index, row)| {
                let spin = usize::from(index % electrons >= walkers.up_electrons);
                (Vector3::new(row[0], row[1], row[2]) - walkers.centre, spin)
            });
            walkers.cloud.splice(..0, fresh);
            walkers.cloud.truncate(CLOUD_ELECTRONS);
        }
        Ok(Picture {
            size: [SIDE; 2],
            pixels: walkers.paint(newest),
        })
    }

    fn caption(&self, _: [f64; 2]) -> String {
        let step = self.sampler.steps_done();
        format!("step {step}, {}", self.caption)
    }

    fn drag(&mut self, _: [f64; 2], [across, up]: [f64; 2]) -> Result<()> {
        let dragged = Rotation3::new(Vector3::new(-up, across, 0.0) * std::f64::consts::TAU);
        self.walkers.rotation = dragged * self.walkers.rotation;
        Ok(())
    }

    fn is_interrupted(&self) -> bool {
        self.interrupted.load(Ordering::Relaxed)
    }
}
