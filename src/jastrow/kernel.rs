//! Loading positions, running the passes of every part, and summing what comes back.

use std::ops::Range;

use anyhow::{Context, Result, ensure};
use ndarray::ArrayView3;

use super::blocks::Blocks;
use super::design::{Batch, Design};
use super::part::{Sets, parts};
use super::rings::Rings;
use super::{JastrowValues, PairFunctions, Spins};
use crate::pass::{Gpu, Preset};

/// Within this many bohr, float32 holds the square of a distance with room to spare.
const FARTHEST: f64 = 1e15;

/// Evaluates one system: [`load`](Self::load) positions, [`run`](Self::run), and [`read`](Self::read).
pub struct Jastrow {
    spins: Spins,
    /// Parts that look alike to a shader share a design.
    designs: Vec<(Sets, Box<dyn Design>)>,
    parts: Vec<Part>,
    /// How many walkers the batches hold, once they are loaded.
    walkers: Option<usize>,
    evaluated: bool,
}

struct Part {
    design: usize,
    electrons: [Range<usize>; 2],
    batches: Vec<Batch>,
}

impl Jastrow {
    /// Compiles the passes for a system.
    pub fn new(gpu: &Gpu, functions: &PairFunctions, spins: Spins, preset: Preset) -> Result<Self> {
        gpu.check_serves(preset)?;
        let most = match preset {
            Preset::Era2005 => Blocks::most_electrons(gpu.limits()),
            Preset::Tuned => Rings::most_electrons(gpu.limits()),
        };
        let mut jastrow = Self {
            spins,
            designs: Vec::new(),
            parts: Vec::new(),
            walkers: None,
            evaluated: false,
        };
        for (sets, electrons) in parts(functions, spins, most) {
            let known = jastrow.designs.iter().position(|(known, _)| *known == sets);
            jastrow.parts.push(Part {
                design: known.unwrap_or(jastrow.designs.len()),
                electrons,
                batches: Vec::new(),
            });
            if known.is_none() {
                let design: Box<dyn Design> = match preset {
                    Preset::Era2005 => Box::new(Blocks::new(gpu, &sets)?),
                    Preset::Tuned => Box::new(Rings::new(gpu, &sets)?),
                };
                jastrow.designs.push((sets, design));
            }
        }
        Ok(jastrow)
    }

    /// [`load`](Self::load), [`run`](Self::run) and [`read`](Self::read) in one.
    pub fn evaluate(&mut self, positions: ArrayView3<f64>) -> Result<JastrowValues> {
        self.load(positions)?;
        self.run()?;
        self.read()
    }

    /// Uploads `positions`, which are `[walkers, electrons, 3]` in bohr, with spin up first. The
    /// number of walkers may differ from the last time.
    pub fn load(&mut self, positions: ArrayView3<f64>) -> Result<()> {
        let (walkers, electrons) = (positions.dim().0, self.spins.total());
        ensure!(
            positions.dim() == (walkers, electrons, 3),
            "positions must be [walkers, {electrons}, 3] for {} + {} electrons, but they are {:?}",
            self.spins.up,
            self.spins.down,
            positions.shape()
        );
        let points = near_the_origin(positions)?;
        let allocated = self.walkers.take();
        self.evaluated = false;
        for part in &mut self.parts {
            let (_, design) = &mut self.designs[part.design];
            if allocated != Some(walkers) {
                part.batches.clear();
                part.batches = design.allocate(walkers, &part.electrons)?;
            }
            for batch in &mut part.batches {
                for (set, range) in part.electrons.iter().enumerate() {
                    let of_walker = |walker: usize| &points[walker * electrons..][range.clone()];
                    let walkers: Vec<_> = batch.walkers.clone().map(of_walker).collect();
                    design.load(batch, set, &walkers)?;
                }
            }
        }
        self.walkers = Some(walkers);
        Ok(())
    }

    /// Draws the passes, and returns without waiting for them.
    pub fn run(&mut self) -> Result<()> {
        ensure!(self.walkers.is_some(), "load positions before running");
        for part in &mut self.parts {
            let (_, design) = &mut self.designs[part.design];
            part.batches
                .iter_mut()
                .try_for_each(|batch| design.run(batch))?;
        }
        self.evaluated = true;
        Ok(())
    }

    /// Waits for the results. They are NaN for a walker with a position that is not finite. Where two
    /// electrons coincide the Laplacian diverges, and comes out as NaN or near 10¹⁸.
    pub fn read(&self) -> Result<JastrowValues> {
        let walkers = self.walkers.filter(|_| self.evaluated);
        let walkers = walkers.context("run the Jastrow passes before reading them")?;
        let mut values = JastrowValues::zeros(walkers, self.spins.total());
        for part in &self.parts {
            let (_, design) = &self.designs[part.design];
            part.batches
                .iter()
                .try_for_each(|batch| design.add(batch, &mut values))?;
        }
        Ok(values)
    }
}

/// The positions in float32. Only differences matter, so a walker that lies wholly to one side of
/// the origin is first moved up to it, where float32 has more digits for them.
fn near_the_origin(positions: ArrayView3<f64>) -> Result<Vec<[f32; 3]>> {
    let electrons = positions.dim().1;
    let positions = positions.as_standard_layout();
    let (all, _) = positions.as_slice().unwrap_or_default().as_chunks::<3>();
    let mut points = Vec::with_capacity(all.len());
    for (index, walker) in all.chunks(electrons.max(1)).enumerate() {
        let mut shift = [0.0; 3];
        for (axis, shift) in shift.iter_mut().enumerate() {
            let finite = walker
                .iter()
                .map(|point| point[axis])
                .filter(|x| x.is_finite());
            let widen = |(low, high): (f64, f64), x: f64| (low.min(x), high.max(x));
            let (low, high) = finite.fold((f64::INFINITY, f64::NEG_INFINITY), widen);
            ensure!(
                high - low <= FARTHEST,
                "the electrons of walker {index} are {:.1e} bohr apart; the limit in float32 is {FARTHEST:e}",
                high - low
            );
            *shift = low.max(0.0).min(high);
        }
        let moved =
            |point: &[f64; 3]| std::array::from_fn(|axis| (point[axis] - shift[axis]) as f32);
        points.extend(walker.iter().map(moved));
    }
    Ok(points)
}
