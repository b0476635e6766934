//! The tuned design: one pass, in which a fragment sums everything for four electrons.
//!
//! A walker's electrons of one spin are stored as a ring that goes round twice, in a [`Stream`] for
//! each of x, y and z. Here is a ring of six:
//!
//! ```text
//!   ┌─────────┬─────────┬─────────┬─────────┐
//!   │ 0 1 2 3 │ 4 5 0 1 │ 2 3 4 5 │ 0 1 2 3 │
//!   └─────────┴─────────┴─────────┴─────────┘
//!     └─────┘               a fragment's own four
//!       └───────┘           their partners after one turn
//! ```
//!
//! Five turns bring each lane to every other electron, so none meets itself and nothing is masked.
//! Three fetches serve sixteen pairs, and no pair is ever stored.

use std::ops::Range;
use std::rc::Rc;

use anyhow::Result;

use super::JastrowValues;
use super::Parameters;
use super::design::{Batch, Design};
use super::part::Sets;
use crate::pass::{
    Gpu, Grid, Limits, Pass, SharedPasses, Source, Stream, Template, Values, glsl, spans,
};

/// Three components of the gradient, and the scalars.
const TARGETS: usize = 4;

/// Longer sums than this would lose digits in float32.
const MOST_ELECTRONS: usize = 2048;

pub(super) struct Rings {
    gpu: Gpu,
    stream: Stream,
    sizes: [usize; 2],
    /// The pass of each set that has one.
    passes: Vec<(usize, Rc<Pass>)>,
}

/// The groups of four in a walker's set, each of which is a fragment.
fn quartets(electrons: usize) -> usize {
    electrons.div_ceil(4)
}

/// The texels that the last fragment needs to go once round.
fn ring_texels(electrons: usize) -> usize {
    quartets(electrons) + electrons / 4 + 1
}

impl Rings {
    pub(super) fn most_electrons(limits: Limits) -> usize {
        MOST_ELECTRONS.min(limits.batch_texels / 2)
    }

    pub(super) fn new(gpu: &Gpu, sets: &Sets) -> Result<Self> {
        let stream = Stream::for_length(gpu.limits().batch_texels, gpu.limits());
        // In a closed shell the two spins look alike.
        let (mut shared, mut passes) = (SharedPasses::default(), Vec::new());
        for set in sets.active() {
            let name = ["jastrow up", "jastrow down"][set];
            let pass = shared.pass(gpu, name, &source(stream, sets, set)?)?;
            passes.push((set, pass));
        }
        Ok(Self {
            gpu: gpu.clone(),
            stream,
            sizes: sets.sizes,
            passes,
        })
    }
}

fn source(stream: Stream, sets: &Sets, own: usize) -> Result<Source> {
    let mut rings = Vec::new();
    for (ring, set) in [own, 1 - own].into_iter().enumerate() {
        if let Some(function) = sets.function(own, set) {
            let name = format!("correlation_{}", rings.len());
            let partners = sets.sizes[set] - usize::from(set == own);
            rings.push(
                Values::new()
                    .replace(
                        "CORRELATION",
                        function.glsl(&name, "vec4", &mut Parameters::Pasted)?,
                    )
                    .replace("RING", ring)
                    .replace("TEXELS", ring_texels(sets.sizes[set]))
                    .replace("PARTNERS", partners)
                    .replace("LEFTOVER", partners % 4),
            );
        }
    }
    Template::new(glsl!("jastrow/rings.frag"))
        .replace("STREAM", stream.glsl()?)
        .replace("ELECTRONS", sets.sizes[own])
        .replace("QUARTETS", quartets(sets.sizes[own]))
        .replace("OWN_TEXELS", ring_texels(sets.sizes[own]))
        .list("RINGS", rings)
        .finish()
}

impl Design for Rings {
    fn allocate(&mut self, walkers: usize, electrons: &[Range<usize>; 2]) -> Result<Vec<Batch>> {
        let most_texels = self.stream.capacity().min(self.gpu.limits().batch_texels);
        let batch = |walkers: Range<usize>| {
            let streams = |name, per_walker: usize, count| {
                let length = walkers.len() * per_walker;
                let stream =
                    |index| (self.stream).zeros(&self.gpu, &format!("{name} {index}"), length);
                (0..count).map(stream).collect::<Result<Vec<_>>>()
            };
            let rings = |set: usize| {
                streams(
                    ["ring up", "ring down"][set],
                    ring_texels(self.sizes[set]),
                    3,
                )
            };
            let mut results = Vec::new();
            for &(set, _) in &self.passes {
                results.extend(streams(
                    ["sums up", "sums down"][set],
                    quartets(self.sizes[set]),
                    TARGETS,
                )?);
            }
            Ok(Batch {
                // Walkers follow one another in the streams.
                grid: Grid {
                    rows: walkers.len(),
                    columns: 1,
                    tiles: walkers.len(),
                },
                electrons: electrons.clone(),
                positions: [rings(0)?, rings(1)?],
                results,
                walkers,
            })
        };
        let longest = ring_texels(self.sizes[0].max(self.sizes[1]));
        spans(walkers, most_texels / longest).map(batch).collect()
    }

    fn load(&self, batch: &mut Batch, set: usize, walkers: &[&[[f32; 3]]]) -> Result<()> {
        let texels = ring_texels(self.sizes[set]);
        let mut rings = vec![[0.0; 4]; walkers.len() * texels];
        for (axis, texture) in batch.positions[set].iter_mut().enumerate() {
            for (ring, electrons) in rings.chunks_exact_mut(texels).zip(walkers) {
                for round in ring.as_flattened_mut().chunks_mut(electrons.len().max(1)) {
                    for (slot, position) in round.iter_mut().zip(*electrons) {
                        *slot = position[axis];
                    }
                }
            }
            self.stream.write(texture, &rings)?;
        }
        Ok(())
    }

    fn run(&mut self, batch: &mut Batch) -> Result<()> {
        for ((set, pass), targets) in self.passes.iter().zip(batch.results.chunks_mut(TARGETS)) {
            let mut draw = pass.begin().cost(128 * (self.sizes[0] + self.sizes[1]));
            for (ring, set) in [*set, 1 - set].into_iter().enumerate() {
                for (axis, texture) in ["x", "y", "z"].iter().zip(&batch.positions[set]) {
                    draw = draw.input(&format!("{axis}_{ring}"), texture);
                }
            }
            draw.first(batch.walkers.len() * quartets(self.sizes[*set]))
                .draw(targets)?;
        }
        Ok(())
    }

    fn add(&self, batch: &Batch, values: &mut JastrowValues) -> Result<()> {
        for (&(set, _), targets) in self.passes.iter().zip(batch.results.chunks(TARGETS)) {
            for (target, texture) in targets.iter().enumerate() {
                let texels = texture.read()?;
                let by_walker = texels.chunks_exact(quartets(self.sizes[set]));
                for (walker, texels) in batch.walkers.clone().zip(by_walker) {
                    if target == TARGETS - 1 {
                        texels
                            .iter()
                            .for_each(|&texel| values.add_scalars(walker, texel));
                        continue;
                    }
                    for (electron, &lane) in batch.electrons[set].clone().zip(texels.as_flattened())
                    {
                        values.gradient[[walker, electron, target]] += f64::from(lane);
                    }
                }
            }
        }
        Ok(())
    }
}
