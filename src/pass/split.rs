//! Cutting work to fit the [`Limits`] of a device. Every kernel splits with these two tools.

use std::ops::Range;

use super::{Legend, Limits, Region};

/// Cuts `0..total` into the fewest ranges of at most `most` items, as even as they can be.
///
/// ```
/// let spans: Vec<_> = fragmath::pass::spans(10, 4).collect();
/// assert_eq!(spans, [0..4, 4..7, 7..10]);
/// ```
pub fn spans(total: usize, most: usize) -> impl ExactSizeIterator<Item = Range<usize>> + Clone {
    let count = total.div_ceil(most.max(1));
    // The product need not fit a browser's 32 bits.
    let edge = move |index: usize| (index as u64 * total as u64).div_ceil(count as u64) as usize;
    (0..count).map(move |index| edge(index)..edge(index + 1))
}

/// Equal tiles in one texture, filled column by column as QMcBeaver placed its walkers.
///
/// ```text
///   y ↑  2  5
///     │  1  4
///     │  0  3  6     Seven tiles. The last column may be short,
///     └─────────→ x  so a prime count still makes a near-square grid.
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Grid {
    /// The tiles in a column.
    pub rows: usize,
    /// The columns of tiles.
    pub columns: usize,
    /// The tiles in use.
    pub tiles: usize,
}

impl Grid {
    /// Shares `tiles` tiles of `tile_size` texels among as few grids as will hold them, and gives the
    /// tiles of each. A tile that is itself too large gets a grid whose texture will be refused.
    pub fn batches(
        tiles: usize,
        tile_size: [usize; 2],
        limits: Limits,
    ) -> Vec<(Range<usize>, Self)> {
        let [most_columns, most_rows] =
            tile_size.map(|side| (limits.texture_side / side.max(1)).max(1));
        let in_memory = limits.batch_texels / (tile_size[0] * tile_size[1]).max(1);
        let arrange = |span: Range<usize>| {
            let tiles = span.len();
            let columns = tiles.isqrt().clamp(tiles.div_ceil(most_rows), most_columns);
            let rows = tiles.div_ceil(columns);
            let grid = Self {
                rows,
                columns: tiles.div_ceil(rows),
                tiles,
            };
            (span, grid)
        };
        spans(tiles, in_memory.min(most_columns * most_rows))
            .map(arrange)
            .collect()
    }

    /// The size of a texture that holds this grid of `tile_size` tiles.
    pub fn texture_size(self, tile_size: [usize; 2]) -> [usize; 2] {
        [self.columns * tile_size[0], self.rows * tile_size[1]]
    }

    /// Where a tile lies.
    pub fn tile(self, index: usize, tile_size: [usize; 2]) -> Region {
        let origin = [
            index / self.rows * tile_size[0],
            index % self.rows * tile_size[1],
        ];
        Region::new(origin, tile_size)
    }

    /// A legend for a texture of these tiles, in which `in_use(place, channel)` picks out what is
    /// not padding in a tile. A spare tile is all padding.
    pub fn legend(
        self,
        about: &str,
        tile_size: [usize; 2],
        in_use: impl Fn([usize; 2], usize) -> bool + Send + Sync + 'static,
    ) -> Legend {
        Legend::new(about)
            .tiles(tile_size)
            .only(move |texel, channel| {
                (self.locate(texel, tile_size)).is_some_and(|(_, place)| in_use(place, channel))
            })
    }

    /// The tile that texel (x, y) belongs to, if one in use does, and the texel's place in it.
    pub fn locate(self, [x, y]: [usize; 2], tile_size: [usize; 2]) -> Option<(usize, [usize; 2])> {
        let index = x / tile_size[0] * self.rows + y / tile_size[1];
        (index < self.tiles).then_some((index, [x % tile_size[0], y % tile_size[1]]))
    }
}
