//! The cells of one level, and where each lies in a texture.
//!
//! A texel is a block of 2 × 2 cells. The slices of a volume are tiles of one flat texture, as they
//! were before 3D textures could be drawn to.
//!
//! ```text
//!   a texel     a slice of 5 × 3 cells     five slices
//!               · ·│· ·│· ·                ┌───┬───┐
//!   ┌─────┐     ■ ■│■ ■│■ ·                │ 2 │   │
//!   │ b a │     ───┼───┼───                │ 1 │ 4 │
//!   │ r g │     ■ ■│■ ■│■ ·                │ 0 │ 3 │     · is padding, which is zero
//!   └─────┘     ■ ■│■ ■│■ ·                └───┴───┘
//! ```

use std::ops::Range;

use anyhow::{Result, ensure};

use crate::pass::{Gpu, Grid, Rgba, Texture};

/// One level of a grid. Axes are in the order x, y, z; a plane has one node along z.
#[derive(Clone, Copy, Debug)]
pub(super) struct Lattice {
    /// The unknowns along each axis of the finest level.
    pub(super) nodes: [usize; 3],
    /// 1/h² of the finest level, over the greatest of them. A plane has zero along z.
    pub(super) stiffness: [f64; 3],
    /// How many of the finest cells make one of these.
    pub(super) stride: [usize; 3],
    /// Whether some faces may be closed, so that the solution need not be zero at an edge.
    pub(super) has_walls: bool,
    texture_side: usize,
}

impl Lattice {
    /// The finest level, which is refused if no texture can hold it.
    pub(super) fn new(nodes: [usize; 3], stiffness: [f64; 3], texture_side: usize) -> Result<Self> {
        let lattice = Self {
            nodes,
            stiffness,
            stride: [1; 3],
            has_walls: false,
            texture_side,
        };
        let [width, height] = lattice.texture_size();
        ensure!(
            width.max(height) <= texture_side,
            "the grid needs a texture of {width} × {height}, but the texture size limit is {texture_side}"
        );
        Ok(lattice)
    }

    pub(super) fn is_volume(&self) -> bool {
        self.stiffness[2] > 0.0
    }

    /// Coarse cells do not fit the grid exactly. The last one is kept if its centre lies inside the
    /// boundary, or with walls, if any of it does.
    pub(super) fn cells(&self) -> [usize; 3] {
        [0, 1, 2].map(|axis| match (self.nodes[axis], self.stride[axis]) {
            (nodes, stride) if self.has_walls => nodes.div_ceil(stride),
            (nodes, stride) => (nodes + stride / 2) / stride,
        })
    }

    /// The distances, in cells, from the centres of the first and the last cell to the boundary. That
    /// lies half a cell of the finest level past each edge.
    pub(super) fn gaps(&self, axis: usize) -> [f64; 2] {
        let (nodes, stride) = (self.nodes[axis] as f64, self.stride[axis] as f64);
        let last = (nodes + 0.5) / stride - (self.cells()[axis] as f64 - 0.5);
        let least = if self.has_walls { 0.5 } else { 0.0 };
        [0.5 + 0.5 / stride, last.max(least)]
    }

    /// Along an axis: of the first cell with the boundary, of two cells, and of the last with the boundary.
    pub(super) fn couplings(&self, axis: usize) -> [f64; 3] {
        let volume = self.stride.iter().product::<usize>() as f64;
        let inner = self.stiffness[axis] * volume / self.stride[axis].pow(2) as f64;
        let [first, last] = self.gaps(axis);
        [inner / first, inner, inner / last]
    }

    /// The next level. Jacobi smooths only along the axes with the strongest coupling, so only
    /// those are halved; the others wait until the cells have become square.
    pub(super) fn coarser(&self) -> Self {
        let coupling = [0, 1, 2].map(|axis| match self.cells()[axis] {
            1 => 0.0,
            _ => self.stiffness[axis] / self.stride[axis].pow(2) as f64,
        });
        let strongest = coupling.into_iter().fold(0.0, f64::max);
        let halved = coupling.map(|coupling| coupling > 0.0 && 2.0 * coupling >= strongest);
        Self {
            stride: [0, 1, 2].map(|axis| self.stride[axis] << usize::from(halved[axis])),
            ..*self
        }
    }

    /// 1 along each axis that `coarse` halves, and 0 along the others.
    pub(super) fn halved_in(&self, coarse: &Self) -> [usize; 3] {
        [0, 1, 2].map(|axis| coarse.stride[axis] / self.stride[axis] - 1)
    }

    fn slice_size(&self) -> [usize; 2] {
        [0, 1].map(|axis| self.cells()[axis].div_ceil(2))
    }

    /// The slices, arranged as near to a square as the texture size limit allows.
    fn slices(&self) -> Grid {
        let ([width, height], tiles) = (self.slice_size(), self.cells()[2]);
        let [most_columns, most_rows] =
            [width, height].map(|side| (self.texture_side / side).max(1));
        let square = (tiles * width / height).isqrt();
        let rows = square
            .max(tiles.div_ceil(most_columns))
            .min(most_rows.min(tiles));
        Grid {
            rows,
            columns: tiles.div_ceil(rows),
            tiles,
        }
    }

    pub(super) fn texture_size(&self) -> [usize; 2] {
        self.slices().texture_size(self.slice_size())
    }

    /// A texture of zeros for these cells.
    pub(super) fn zeros(&self, gpu: &Gpu, name: &str) -> Result<Texture> {
        let [across, up, _] = self.cells();
        let about = format!("A texel is 2 × 2 cells of a grid of {across} × {up}");
        let is_cell = move |[x, y]: [usize; 2], channel: usize| {
            2 * x + channel % 2 < across && 2 * y + channel / 2 < up
        };
        let legend = self.slices().legend(&about, self.slice_size(), is_cell);
        Ok(gpu.texture(name, self.texture_size())?.explained(legend))
    }

    /// The `tiling` of `slices.glsl`.
    pub(super) fn tiling(&self) -> [usize; 4] {
        let ([width, height], slices) = (self.slice_size(), self.slices());
        [width, height, slices.tiles, slices.rows]
    }

    /// The rows of cells that lie in row `y` of the texels. Each has its index, counted through all
    /// slices, the columns of texels that hold it, and the pair of channels that it has in each.
    pub(super) fn rows_at(&self, y: usize) -> impl Iterator<Item = (usize, Range<usize>, usize)> {
        let (up, [width, height, slices, tiles_up]) = (self.cells()[1], self.tiling());
        let lower = 2 * (y % height);
        let tiles = (y / height..slices).step_by(tiles_up).enumerate();
        tiles.flat_map(move |(tile, slice)| {
            let columns = tile * width..(tile + 1) * width;
            (lower..up.min(lower + 2)).map(move |row| (slice * up + row, columns.clone(), row % 2))
        })
    }

    /// Fills `texture` with what `fill(index, cells)` leaves in each row of cells.
    pub(super) fn write(
        &self,
        texture: &mut Texture,
        mut fill: impl FnMut(usize, &mut [f32]),
    ) -> Result<()> {
        let across = self.cells()[0];
        let mut pairs = vec![[0.0; 2]; across.div_ceil(2)];
        texture.write_rows(|y, texels| {
            texels.fill(Rgba::default());
            for (index, columns, half) in self.rows_at(y) {
                fill(index, &mut pairs.as_flattened_mut()[..across]);
                for (texel, &pair) in texels[columns].iter_mut().zip(&pairs) {
                    texel.as_chunks_mut().0[half] = pair;
                }
            }
        })
    }

    /// Calls `take(index, cells)` for each row of cells in `texture`.
    pub(super) fn read(
        &self,
        texture: &Texture,
        mut take: impl FnMut(usize, &[f32]),
    ) -> Result<()> {
        let across = self.cells()[0];
        let mut pairs = vec![[0.0; 2]; across.div_ceil(2)];
        for strip in texture.as_any().strips() {
            let texels = texture.read_region(strip)?;
            for (y, texels) in (strip.y..).zip(texels.chunks(strip.width)) {
                for (index, columns, half) in self.rows_at(y) {
                    for (texel, pair) in texels[columns].iter().zip(&mut pairs) {
                        *pair = texel.as_chunks().0[half];
                    }
                    take(index, &pairs.as_flattened()[..across]);
                }
            }
        }
        Ok(())
    }
}
