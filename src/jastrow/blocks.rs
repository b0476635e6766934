//! The design of 2005: a fragment for each pair of electrons, and then sums.
//!
//! ```text
//!   electrons of a spin     up-up, down-down     up-down                 gradient
//!   ┌───┬───┬───┬───┐        ┌─────────┐          ┌─────────┐             ┌─┐
//!   │ 4 │ 5 │   │   │      y │ x < y ╱ │     down │  every  │        down │ │
//!   ├───┼───┼───┼───┤        │    ╱    │          │  pair   │             ├─┤
//!   │ 0 │ 1 │ 2 │ 3 │        │ ╱ unused│          └─────────┘          up │ │
//!   └───┴───┴───┴───┘        └────x────┘              up                  └─┘
//! ```
//!
//! Each picture is one walker's tile of a [`Grid`]. `separation` and then `polynomial` fill the three
//! blocks; `sums` adds their rows for ln J and the Laplacian, and `gradient` their rows and columns.

use std::ops::Range;

use anyhow::Result;

use super::JastrowValues;
use super::design::{Batch, Design};
use super::part::Sets;
use crate::pass::{Draw, Gpu, Grid, Limits, Pass, Region, Shape, Template, Texture, Values, glsl};

/// The textures of a block: their names, what a texel holds, and in how many channels.
const PAIR_TEXTURES: [(&str, &str, usize); 3] = [
    ("separations", "A pair's direction and distance", 4),
    ("scalars", "A pair's part of ln J and ∇² ln J", 2),
    (
        "pair gradients",
        "A pair's part of ∇ ln J for its electron y",
        3,
    ),
];

pub(super) struct Blocks {
    gpu: Gpu,
    sizes: [usize; 2],
    blocks: Vec<Block>,
    sums: Pass,
    /// The gradient pass of each set that has one.
    gradients: Vec<(usize, Pass)>,
    /// The grid that the textures of the blocks have room for.
    grid: Option<Grid>,
}

/// The pairs of an electron from one set with an electron from another, or from the same.
struct Block {
    kind: &'static str,
    /// The sets along x and y.
    sets: [usize; 2],
    size: [usize; 2],
    separation: Pass,
    polynomial: Pass,
    /// Separations, scalars and gradients. No batch needs them after its run, so all share them.
    textures: Vec<Texture>,
}

impl Block {
    fn is_triangle(&self) -> bool {
        self.sets[0] == self.sets[1]
    }

    fn values(&self) -> Values {
        Values::new()
            .replace("WIDTH", self.size[0])
            .replace("HEIGHT", self.size[1])
            .replace("TRIANGLE", self.is_triangle())
    }

    /// Marks all but the pairs of the walkers in `grid` as padding. A spare tile has all its
    /// electrons at one point, and so comes out as NaN.
    fn explain(&mut self, grid: Grid) {
        let is_square = !self.is_triangle();
        for (texture, (_, about, channels)) in self.textures.iter_mut().zip(PAIR_TEXTURES) {
            let legend = grid.legend(about, self.size, move |[x, y], _| is_square || x < y);
            texture.explain(legend.channels(channels));
        }
    }

    /// Confines a draw to the pairs of the walkers in `grid`.
    fn cover<'a>(&self, grid: Grid) -> impl FnOnce(Draw<'a>) -> Draw<'a> + use<'a> {
        let (size, triangle) = (self.size, self.is_triangle());
        move |draw| {
            let tiles = (0..grid.tiles).map(|walker| grid.tile(walker, size));
            if triangle {
                draw.shape(Shape::PairTriangle).within(tiles)
            } else {
                draw
            }
        }
    }
}

impl Blocks {
    /// The most electrons in a set: the gradient's tile is two sets high.
    pub(super) fn most_electrons(limits: Limits) -> usize {
        limits.batch_texels.isqrt() / 2
    }

    pub(super) fn new(gpu: &Gpu, sets: &Sets) -> Result<Self> {
        let mut blocks = Vec::new();
        // The sums take the blocks in this order.
        for (kind, [across, up]) in [
            ("up-down", [0, 1]),
            ("up-up", [0, 0]),
            ("down-down", [1, 1]),
        ] {
            let Some(function) = sets.function(across, up) else {
                continue;
            };
            let size = [sets.sizes[across], sets.sizes[up]];
            let separation = Template::new(glsl!("jastrow/separation.frag"))
                .replace("WIDTH", size[0])
                .replace("HEIGHT", size[1]);
            let polynomial = Template::new(glsl!("jastrow/polynomial.frag"))
                .replace("CORRELATION", function.glsl_of_2005()?);
            blocks.push(Block {
                kind,
                sets: [across, up],
                size,
                separation: gpu.pass(&format!("separation {kind}"), &separation.finish()?)?,
                polynomial: gpu.pass(&format!("polynomial {kind}"), &polynomial.finish()?)?,
                textures: Vec::new(),
            });
        }
        let sums = Template::new(glsl!("jastrow/row_sums.frag"))
            .replace("ROWS", sets.sizes[0].max(sets.sizes[1]))
            .list("BLOCKS", blocks.iter().map(Block::values));
        let gradient = |set: usize| {
            let values = |block: &Block| {
                let values = block.values().replace("ALONG_COLUMN", block.sets[0] == set);
                values.replace("ALONG_ROW", block.sets[1] == set)
            };
            let source = Template::new(glsl!("jastrow/gradient.frag"))
                .replace("ELECTRONS", sets.sizes[0] + sets.sizes[1])
                .replace("FIRST", set * sets.sizes[0])
                .list("BLOCKS", blocks.iter().map(values))
                .finish()?;
            Ok((
                set,
                gpu.pass(["gradient up", "gradient down"][set], &source)?,
            ))
        };
        Ok(Self {
            gpu: gpu.clone(),
            sizes: sets.sizes,
            sums: gpu.pass("sums of rows", &sums.finish()?)?,
            gradients: sets.active().map(gradient).collect::<Result<_>>()?,
            blocks,
            grid: None,
        })
    }

    fn electron_tile(&self, set: usize) -> [usize; 2] {
        [4, self.sizes[set].div_ceil(4).max(1)]
    }

    /// The tiles of the row sums and of the gradient.
    fn result_tiles(&self) -> [[usize; 2]; 2] {
        let [first, second] = self.sizes;
        [[1, first.max(second)], [1, first + second]]
    }

    /// Starts a pass that sums one of the textures of every block.
    fn reading<'a>(&'a self, pass: &'a Pass, texture: usize) -> Draw<'a> {
        let draw = pass.begin().cost(16 * (self.sizes[0] + self.sizes[1]));
        self.blocks
            .iter()
            .enumerate()
            .fold(draw, |draw, (index, block)| {
                draw.input(&format!("block_{index}"), &block.textures[texture])
            })
    }
}

impl Design for Blocks {
    fn allocate(&mut self, walkers: usize, electrons: &[Range<usize>; 2]) -> Result<Vec<Batch>> {
        let [[_, larger], [_, both]] = self.result_tiles();
        let batches = Grid::batches(walkers, [larger.max(4), both], self.gpu.limits());
        // The first batch is the largest. The others take its grid, and leave some tiles empty.
        let Some(&(_, grid)) = batches.first() else {
            return Ok(Vec::new());
        };
        if self.grid.replace(grid) != Some(grid) {
            for block in &mut self.blocks {
                let size = grid.texture_size(block.size);
                let texture = |name| self.gpu.texture(&format!("{name} {}", block.kind), size);
                block.textures =
                    (PAIR_TEXTURES.iter().map(|kind| texture(kind.0))).collect::<Result<_>>()?;
            }
        }
        let batch = |(walkers, _): (Range<usize>, Grid)| {
            let tiles = walkers.len();
            let grid = Grid { tiles, ..grid };
            // The first `items` texels of each tile are in use.
            let texture = |name, about, tile: [usize; 2], [items, channels]: [usize; 2]| {
                let legend = grid.legend(about, tile, move |[x, y], _| y * tile[0] + x < items);
                let texture = self.gpu.texture(name, grid.texture_size(tile))?;
                anyhow::Ok(texture.explained(legend.channels(channels)))
            };
            let positions = |name, set| {
                let about = "x, y and z, in a tile for each walker";
                texture(name, about, self.electron_tile(set), [self.sizes[set], 3])
            };
            let [sums, gradient] = self.result_tiles();
            Ok(Batch {
                grid,
                walkers,
                electrons: electrons.clone(),
                positions: [
                    vec![positions("electrons up", 0)?],
                    vec![positions("electrons down", 1)?],
                ],
                results: vec![
                    texture(
                        "row sums",
                        "A row's part of ln J and ∇² ln J",
                        sums,
                        [sums[1], 2],
                    )?,
                    texture(
                        "gradient",
                        "∇ ln J for each electron",
                        gradient,
                        [gradient[1], 3],
                    )?,
                ],
            })
        };
        batches.into_iter().map(batch).collect()
    }

    fn load(&self, batch: &mut Batch, set: usize, walkers: &[&[[f32; 3]]]) -> Result<()> {
        let (grid, tile) = (batch.grid, self.electron_tile(set));
        batch.positions[set][0].write_with(|x, y| {
            let place = grid.locate([x, y], tile);
            let position = place.and_then(|(walker, [x, y])| walkers[walker].get(4 * y + x));
            position.map_or([0.0; 4], |&[x, y, z]| [x, y, z, 0.0])
        })
    }

    fn run(&mut self, batch: &mut Batch) -> Result<()> {
        let grid = batch.grid;
        for block in &mut self.blocks {
            if self.gpu.is_watched() {
                block.explain(grid);
            }
            let [across, up] = block.sets.map(|set| &batch.positions[set][0]);
            let draw = block.separation.input("across", across).input("up", up);
            block.cover(grid)(draw).draw(&mut block.textures[0])?;
        }
        for block in &mut self.blocks {
            let cover = block.cover(grid);
            let (separations, terms) = block.textures.split_at_mut(1);
            cover(block.polynomial.input("separations", &separations[0])).draw(terms)?;
        }
        self.reading(&self.sums, 1).draw(&mut batch.results[0])?;
        for (set, pass) in &self.gradients {
            let band = |row| {
                let bottom = row * (self.sizes[0] + self.sizes[1]) + set * self.sizes[0];
                Region::new([0, bottom], [grid.columns, self.sizes[*set]])
            };
            let draw = self.reading(pass, 2).within((0..grid.rows).map(band));
            draw.draw(&mut batch.results[1])?;
        }
        Ok(())
    }

    fn add(&self, batch: &Batch, values: &mut JastrowValues) -> Result<()> {
        let (grid, [sums_tile, gradient_tile]) = (batch.grid, self.result_tiles());
        let (sums, gradient) = (batch.results[0].read()?, batch.results[1].read()?);
        for (tile, walker) in batch.walkers.clone().enumerate() {
            let column = |size| {
                let Region { x, y, height, .. } = grid.tile(tile, size);
                (y..y + height).map(move |y| y * grid.columns + x)
            };
            for texel in column(sums_tile) {
                values.add_scalars(walker, sums[texel]);
            }
            let electrons = batch.electrons.iter().flat_map(Clone::clone);
            for (electron, texel) in electrons.zip(column(gradient_tile)) {
                for (axis, &component) in gradient[texel][..3].iter().enumerate() {
                    values.gradient[[walker, electron, axis]] += f64::from(component);
                }
            }
        }
        Ok(())
    }
}
