//! Inverses and determinants of many small matrices at once, by Gauss-Jordan with partial pivoting.
//!
//! A fragment holds a row. Each step clears one pack of columns in two passes: a fragment per matrix
//! finds four pivots, and then every row subtracts its share of the pivot rows.
//!
//! A step that rewrote the whole matrix would wait on memory. So the packs form blocks, a step
//! rewrites only its own block, and the others catch up when that block is done.

use anyhow::Result;

use super::layout::Layout;
use crate::pass::{Source, Template, glsl};
use crate::{Pass, PingPong, Texture};

/// The most packs in a block. With the origins, that makes eight targets.
const WIDEST_BLOCK: usize = 7;
const PIVOT_OUTPUTS: usize = 7;

pub(super) struct Inverter {
    size: usize,
    blocks: usize,
    /// The packs in each block. The last is padded with zeros.
    width: usize,
    pivots: Pass,
    /// The factors of the pivots, if `pivots` has too few targets for them.
    factors: Option<Pass>,
    eliminate: Pass,
    catch_up: Option<Pass>,
}

/// The textures of one batch. Those by matrix have a section for each step.
pub(super) struct Matrices {
    /// By block and pack: the matrices going in, and coming out their inverses, with columns
    /// exchanged as `row_swaps` says.
    pub blocks: Vec<PingPong<Vec<Texture>>>,
    pub row_swaps: Texture<[i32; 4]>,
    /// The product of the pivots so far, which in the last section is the determinant.
    pub determinants: PingPong,
    factors: Vec<Texture>,
    /// What `catch-up` must know of the exchanges, by row and by matrix. Each is one texture, or none
    /// if there is only one block.
    origins: PingPong<Vec<Texture<i32>>>,
    pivot_origins: Vec<Texture<[i32; 4]>>,
}

impl Matrices {
    /// Takes `packs` for its own, and leaves spare textures in their place.
    pub fn trade_for(&mut self, packs: &mut [Texture]) -> Result<()> {
        let mut own = self.blocks.iter_mut().flat_map(PingPong::current_mut);
        for (given, taken) in packs.iter_mut().zip(&mut own) {
            taken.trade(given);
        }
        own.try_for_each(Texture::clear)
    }
}

/// The GLSL that follows a row through the exchanges of a step.
pub(super) fn swaps() -> Result<Source> {
    Template::new(glsl!("qmc/tuned/swaps.glsl")).finish()
}

impl Inverter {
    pub fn new(layout: &Layout, size: usize) -> Result<Self> {
        let targets = layout.gpu.limits().render_targets;
        let blocks = size.div_ceil(4 * WIDEST_BLOCK.min(targets - 1));
        let width = size.div_ceil(4 * blocks);
        let other_blocks = usize::from(blocks > 1);
        let sized = |text| Template::new(text).replace("SIZE", size);
        let pivots = |name, [first, others]: [bool; 2]| {
            let qualifier = |is_output| if is_output { "out" } else { "" };
            let template = sized(glsl!("qmc/tuned/pivots.frag"))
                .replace("SWAPS", swaps()?)
                .replace("HAS_OTHER_BLOCKS", other_blocks)
                .replace("WIDTH", layout.stream.width())
                .replace("FIRST_OUT", qualifier(first))
                .replace("OTHER_OUT", qualifier(others));
            layout.pass(name, template)
        };
        let is_split = targets < PIVOT_OUTPUTS;
        let eliminate = sized(glsl!("qmc/tuned/eliminate.frag"))
            .replace("SWAPS", swaps()?)
            .replace("HAS_OTHER_BLOCKS", other_blocks)
            .replace("OTHER_PACKS", width - 1);
        let catch_up = sized(glsl!("qmc/tuned/catch_up.frag")).replace("PACKS", width);
        Ok(Self {
            size,
            blocks,
            width,
            pivots: pivots("pivots", [true, !is_split])?,
            factors: (is_split.then(|| pivots("pivots factors", [false, true]))).transpose()?,
            eliminate: layout.pass("eliminate", eliminate)?,
            catch_up: (blocks > 1)
                .then(|| layout.pass("catch-up", catch_up))
                .transpose()?,
        })
    }

    /// The packs in each block.
    pub fn width(&self) -> usize {
        self.width
    }

    pub fn matrices(&self, layout: &Layout, count: usize) -> Result<Matrices> {
        let (rows, history) = (
            count * self.size,
            layout.stacked(count, self.size.div_ceil(4)),
        );
        let block = |index| {
            PingPong::of_targets(layout.several(
                &format!("block {index} pack"),
                rows,
                self.width,
            )?)
        };
        let other_blocks = usize::from(self.blocks > 1);
        Ok(Matrices {
            blocks: (0..self.blocks).map(block).collect::<Result<_>>()?,
            row_swaps: layout.zeros("row swaps", history)?,
            determinants: PingPong::new(layout.zeros("determinants", history)?)?,
            factors: layout.several("pivot factors", history, 4)?,
            origins: PingPong::of_targets(layout.several("origins", rows, other_blocks)?)?,
            pivot_origins: layout.several("pivot origins", history, other_blocks)?,
        })
    }

    /// Inverts the first `count` matrices in place.
    pub fn draw(&self, layout: &Layout, count: usize, matrices: &mut Matrices) -> Result<()> {
        for block in 0..self.blocks {
            let first = block * self.width;
            for pack in first..self.size.div_ceil(4).min(first + self.width) {
                self.step(layout, count, pack, matrices)?;
            }
            let Some(catch_up) = &self.catch_up else {
                break;
            };
            for other in (0..self.blocks).filter(|&other| other != block) {
                let [done, behind] = matrices.blocks.get_disjoint_mut([block, other])?;
                behind.step(|entries, next| {
                    catch_up
                        .inputs("entries", entries)
                        .inputs("multipliers", done.current())
                        .input("origins", &matrices.origins.current()[0])
                        .input("pivot_origins", &matrices.pivot_origins[0])
                        .uniform("section_rows", layout.rows(count))
                        .uniform("first_pack", first)
                        .within(layout.around(count * self.size))
                        .draw(next)
                })?;
            }
        }
        Ok(())
    }

    fn step(
        &self,
        layout: &Layout,
        count: usize,
        pack: usize,
        matrices: &mut Matrices,
    ) -> Result<()> {
        let Matrices {
            blocks,
            row_swaps,
            determinants,
            factors,
            origins,
            pivot_origins,
        } = matrices;
        let (block, panel) = (&mut blocks[pack / self.width], pack % self.width);
        let section_rows = layout.rows(count);
        let first_pack = pack - panel;
        determinants.step(|earlier, next| {
            let panel = &block.current()[panel];
            let begin = |pass| {
                Pass::input(pass, "panel", panel)
                    .input("earlier_determinants", earlier)
                    .inputs("origins", origins.current())
                    .uniform("panel_pack", pack)
                    .uniform("first_pack", first_pack)
                    .uniform("section_rows", section_rows)
                    .within(layout.section(count, pack))
                    .cost(100 * self.size)
            };
            let mut rest = (&mut *row_swaps, (next, &mut *pivot_origins));
            match &self.factors {
                None => begin(&self.pivots).draw(&mut (rest, &mut *factors)),
                Some(apart) => {
                    begin(apart).draw(factors)?;
                    begin(&self.pivots).draw(&mut rest)
                }
            }
        })?;
        block.step(|entries, next| {
            origins.step(|earlier_origins, next_origins| {
                // The panel comes first, and then the packs after it and before it.
                let others = (1..self.width).map(|ahead| &entries[(panel + ahead) % self.width]);
                let (before, from_panel) = next.split_at_mut(panel);
                let draw = others
                    .enumerate()
                    .fold(self.eliminate.begin(), |draw, (index, pack)| {
                        draw.input(&format!("entries_{index}"), pack)
                    });
                draw.input("panel", &entries[panel])
                    .input("row_swaps", row_swaps)
                    .inputs("factors", factors)
                    .inputs("earlier_origins", earlier_origins)
                    .uniform("panel_pack", pack)
                    .uniform("first_pack", first_pack)
                    .uniform("section_rows", section_rows)
                    .within(layout.around(count * self.size))
                    .draw(&mut (next_origins, (from_panel, before)))
            })
        })
    }
}
