//! The textures for as many rows of A as fit one grid of tiles.

use std::mem::take;
use std::ops::Range;

use anyhow::Result;

use super::block::{Block, chunks};
use super::download::Download;
use super::layout::Layout;
use super::panel::{Panel, PanelPass, Right, Tiling};
use crate::parallel;
use crate::pass::{Draw, Gpu, Grid, PingPong, Region, Rgba, Scale, Texture};

/// The texels that are read back at a time: enough to share among cores, and few enough to stay cached.
const DOWNLOAD_TEXELS: usize = 1 << 18;

pub(super) struct Batch {
    pub(super) tiles: Range<usize>,
    pub(super) grid: Grid,
    /// A, cut along the inner dimension.
    pub(super) left: Vec<Texture>,
    /// The render targets of each panel.
    sums: Vec<PingPong<Vec<Texture>>>,
    tiling: Tiling,
    /// Where its rows end in A.
    end: usize,
}

impl Batch {
    /// Allocates the batches that hold `rows` rows.
    pub(super) fn all(
        gpu: &Gpu,
        layout: Layout,
        panels: &[Panel],
        [rows, inner]: [usize; 2],
    ) -> Result<Vec<Self>> {
        let tiling = layout.tiling();
        let largest_tile = [0, 1].map(|axis| tiling.left[axis].max(tiling.sums[axis]));
        // A target more than half as tall as a texture can be is drawn with a seam.
        let most_rows = (gpu.limits().texture_side / 2).div_ceil(largest_tile[1]);
        let allocate = |(tiles, grid): (Range<usize>, Grid)| {
            let grid = tiling
                .grid_columns
                .map_or(grid, |columns| narrowed(grid, columns, most_rows));
            let rows = tiles.start * tiling.rows..rows.min(tiles.end * tiling.rows);
            let targets = |panel: &Panel| {
                let mut targets =
                    gpu.textures("C", grid.texture_size(tiling.sums), panel.targets)?;
                for (index, target) in targets.iter_mut().enumerate() {
                    let part = [rows.clone(), panel.columns.clone()];
                    target.explain(layout.legend(Some(index), grid, part));
                }
                anyhow::Ok(targets)
            };
            let sums = |panel: &Panel| match panel.passes.len() {
                ..=1 => Ok(PingPong::from_sides(targets(panel)?, Vec::new())),
                _ => PingPong::of_targets(targets(panel)?),
            };
            let size = grid.texture_size(tiling.left);
            let mut left = gpu.textures("A", size, inner.div_ceil(tiling.inner))?;
            for (texture, columns) in left.iter_mut().zip(chunks(inner, tiling.inner)) {
                texture.explain(layout.legend(None, grid, [rows.clone(), columns]));
            }
            Ok(Self {
                left,
                sums: panels.iter().map(sums).collect::<Result<_>>()?,
                end: rows.end,
                tiles,
                grid,
                tiling,
            })
        };
        let grids = Grid::batches(rows.div_ceil(tiling.rows), largest_tile, gpu.limits());
        grids.into_iter().map(allocate).collect()
    }

    /// The rows of A in the tile at a column and row of the grid. A spare tile has none.
    fn rows_at(&self) -> impl Fn(usize, usize) -> Range<usize> + use<> {
        let (first, grid, rows, end) = (self.tiles.start, self.grid, self.tiling.rows, self.end);
        move |column, row| {
            let start = (first + column * grid.rows + row) * rows;
            start..end.min(start + rows)
        }
    }

    /// Uploads this batch's rows of A, whose `values` are in rows of `inner`.
    pub(super) fn load<T: Copy + Into<f64> + Sync>(
        &mut self,
        layout: &Layout,
        values: &[T],
        inner: usize,
        scale: Scale,
    ) -> Result<()> {
        let ([width, height], rows_at) = (self.tiling.left, self.rows_at());
        for (texture, columns) in self.left.iter_mut().zip(chunks(inner, self.tiling.inner)) {
            texture.write_rows_in_parallel(|y, texels| {
                let (row, line) = (y / height, y % height);
                for (column, texels) in texels.chunks_exact_mut(width).enumerate() {
                    let rows = Block {
                        values,
                        stride: inner,
                        rows: rows_at(column, row),
                        columns: columns.clone(),
                    };
                    layout.pack(&rows, scale, line, texels);
                }
            })?;
        }
        Ok(())
    }

    /// Draws one pass of every panel. The first starts the sums, and the others add by ping-pong.
    pub(super) fn run(&mut self, panels: &[Panel], index: usize) -> Result<()> {
        for (panel, sums) in panels.iter().zip(&mut self.sums) {
            let pass = &panel.passes[index];
            let draw = begin(pass, &self.left[pass.left]);
            if index == 0 {
                draw.draw(sums.current_mut())?;
            } else {
                sums.step(|earlier, next| draw.inputs("earlier", earlier).draw(next))?;
            }
        }
        Ok(())
    }

    /// Waits for some columns of the grid in the targets of a panel. They take the memory of `spare`.
    pub(super) fn download(
        &self,
        layout: Layout,
        (index, panel): (usize, &Panel),
        columns: Range<usize>,
        mut spare: Vec<Vec<Rgba>>,
    ) -> Result<Download> {
        let (first, rows) = (self.tiles.start, self.grid.rows);
        let tiles = first + columns.start * rows..self.tiles.end.min(first + columns.end * rows);
        let grid = Grid {
            rows,
            columns: columns.len(),
            tiles: tiles.len(),
        };
        let origin = [columns.start * self.tiling.sums[0], 0];
        let region = Region::new(origin, grid.texture_size(self.tiling.sums));
        spare.resize(panel.targets, Vec::new());
        for (texture, texels) in self.sums[index].current().iter().zip(&mut spare) {
            texture.read_into(region, texels)?;
        }
        Ok(Download {
            layout,
            grid,
            tiles,
            determinant: panel.determinant,
            columns: panel.columns.clone(),
            targets: spare,
        })
    }

    /// Reads this batch's rows of `product`, which is `[determinants, rows, columns]`.
    pub(super) fn read(
        &self,
        layout: Layout,
        panels: &[Panel],
        right: &Right,
        product: &mut [f32],
        spare: &mut Vec<Vec<Rgba>>,
    ) -> Result<()> {
        let (n, [width, height]) = (right.columns, self.tiling.sums);
        let (matrix_entries, tile_entries) =
            (product.len() / right.determinants, self.tiling.rows * n);
        // A column of the grid holds consecutive rows of C.
        let column_texels = self.grid.rows * width * height * panels[0].targets;
        for columns in chunks(self.grid.columns, DOWNLOAD_TEXELS.div_ceil(column_texels)) {
            for (index, panel) in panels.iter().enumerate() {
                let part = self.download(layout, (index, panel), columns.clone(), take(spare))?;
                let Range { start, end } = part.tiles;
                let matrix = &mut product[panel.determinant * matrix_entries..];
                let rows =
                    &mut matrix[start * tile_entries..matrix_entries.min(end * tile_entries)];
                parallel::fill_chunks(rows, tile_entries, |tile, rows| {
                    part.unpack(start + tile, rows, n);
                });
                *spare = part.targets;
            }
        }
        Ok(())
    }
}

/// The same tiles in fewer `columns`, so far as `most_rows` allows.
fn narrowed(grid: Grid, columns: usize, most_rows: usize) -> Grid {
    let rows = (grid.tiles.div_ceil(columns).min(most_rows)).max(grid.rows);
    let columns = grid.tiles.div_ceil(rows);
    Grid {
        rows,
        columns,
        ..grid
    }
}

fn begin<'a>(part: &'a PanelPass, left: &'a Texture) -> Draw<'a> {
    let draw = part.pass.input("left", left).cost(part.cost);
    match &part.coefficients {
        Some((texture, first_step)) => draw
            .input("coefficients", texture)
            .uniform("first_step", *first_step),
        None => draw.uniform("unknown_zero", 0.0),
    }
}
