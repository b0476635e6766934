//! Render targets on the host, from which any thread can unpack a tile.

use std::ops::Range;

use super::block::Block;
use super::layout::Layout;
use crate::pass::{Grid, Rgba};

/// Some tiles of the targets of one panel.
pub(super) struct Download {
    pub(super) layout: Layout,
    pub(super) grid: Grid,
    pub(super) tiles: Range<usize>,
    pub(super) determinant: usize,
    pub(super) columns: Range<usize>,
    pub(super) targets: Vec<Vec<Rgba>>,
}

impl Download {
    /// Copies a tile to its `rows` of C, which are `n` long.
    pub(super) fn unpack(&self, tile: usize, rows: &mut [f32], n: usize) {
        let size = self.layout.tiling().sums;
        let region = self.grid.tile(tile - self.tiles.start, size);
        let mut rows = Block {
            rows: 0..rows.len() / n,
            values: rows,
            stride: n,
            columns: self.columns.clone(),
        };
        for line in 0..region.height {
            let start = (region.y + line) * self.grid.columns * region.width + region.x;
            for (target, texels) in self.targets.iter().enumerate() {
                let texels = &texels[start..][..region.width];
                self.layout.unpack(target, line, texels, &mut rows);
            }
        }
    }
}
