//! The tables of `prolong.frag`: what each fine cell takes from the coarse cells around it.

use anyhow::Result;

use super::lattice::Lattice;
use crate::pass::{Gpu, Rgba, Texture};

/// A coarse cell is the parent of two fine ones along an axis. These are the shares that a fine cell
/// takes from its parent's farther neighbour, from its parent, and from the nearer neighbour.
#[derive(Clone, Copy)]
pub(super) struct Interpolation([f64; 3]);

impl Interpolation {
    /// For a grid with walls, where a neighbour may lie behind one.
    pub(super) const CONSTANT: Self = Self([0.0, 1.0, 0.0]);
    pub(super) const LINEAR: Self = Self([0.0, 0.75, 0.25]);
    /// Straight lines cut the peaks off a smooth correction. Bending them saves a cycle in five.
    pub(super) const CURVED: Self = Self([-0.0625, 0.875, 0.1875]);

    /// A table for x and for y, and for z in a volume. Padding takes nothing.
    pub(super) fn tables(self, gpu: &Gpu, fine: &Lattice) -> Result<Vec<Texture>> {
        let (coarse, tiling) = (fine.coarser(), fine.tiling());
        let halved = fine.halved_in(&coarse).map(|halved| halved as isize);
        let weights = |axis: usize, cell: usize, first: isize| {
            let mut weights = Rgba::default();
            if cell < fine.cells()[axis] {
                for (source, share) in self.sources(&coarse, axis, cell, halved[axis] == 1) {
                    weights[(source - first) as usize] += share as f32;
                }
            }
            weights
        };
        let in_slice = |axis: usize| {
            gpu.texture_from_fn("weights", [tiling[axis], 2], |block, side| {
                let first_block = (block as isize - halved[axis]) >> halved[axis];
                weights(axis, 2 * block + side, 2 * first_block)
            })
        };
        let mut tables = vec![in_slice(0)?, in_slice(1)?];
        if fine.is_volume() {
            let [.., slices, rows] = tiling;
            let size = [slices.div_ceil(rows), rows];
            tables.push(gpu.texture_from_fn("weights", size, |column, row| {
                let slice = column * rows + row;
                weights(2, slice, (slice as isize >> halved[2]) - halved[2])
            })?);
        }
        Ok(tables)
    }

    /// The coarse cells along `axis` that a fine `cell` takes from, each with its share.
    fn sources(
        self,
        coarse: &Lattice,
        axis: usize,
        cell: usize,
        is_halved: bool,
    ) -> Vec<(isize, f64)> {
        let cell = cell as isize;
        if !is_halved {
            return vec![(cell, 1.0)];
        }
        let (parent, toward) = (cell / 2, if cell % 2 == 0 { -1 } else { 1 });
        let (last, gaps) = (coarse.cells()[axis] as isize - 1, coarse.gaps(axis));
        // Past the last cell, the correction runs on in a straight line through zero at the boundary.
        let within = |(source, share): (isize, f64)| {
            let nearest = source.clamp(0, last);
            let beyond = source.abs_diff(nearest) as f64 / gaps[usize::from(source > 0)];
            (nearest, share * (1.0 - beyond))
        };
        let sources = [parent - toward, parent, parent + toward].into_iter();
        sources.zip(self.0).map(within).collect()
    }
}
