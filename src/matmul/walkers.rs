//! The product as 2005's Monte Carlo uses it: a pass draws A, and each core unpacks its own walkers.

use std::ops::Range;

use anyhow::{Context, Result, ensure};

use super::download::Download;
use super::layout::Layout;
use super::packed::Packed;
use super::product::{Compiled, Matmul};
use crate::pass::{Bands, Grid, Texture};

/// A texture of A for an earlier pass to draw; see [`Matmul::left_textures`].
pub(crate) struct LeftTexture<'a> {
    /// The walkers that it holds.
    pub(crate) walkers: Range<usize>,
    /// Where their tiles lie.
    pub(crate) grid: Grid,
    /// A tile is `[⌈k/2⌉, matrices · ⌈m/2⌉]`, with the first matrix at the bottom.
    /// Texel (j, i) of a matrix is `(a[2i][2j], a[2i][2j+1], a[2i+1][2j], a[2i+1][2j+1])`. With an
    /// odd k, the column beyond the last must be finite.
    pub(crate) texture: &'a mut Texture,
}

impl Matmul {
    /// Lends the textures of an A of `[walkers, matrices, m, k]` in the layout of 2005, for an
    /// earlier pass to draw in place of [`load`](Self::load). They are kept while the shape stays.
    pub(crate) fn left_textures(
        &mut self,
        [walkers, matrices, m]: [usize; 3],
    ) -> Result<Vec<LeftTexture<'_>>> {
        let (stack, limits, k) = ([walkers, matrices, m], self.gpu.limits(), self.right.inner);
        ensure!(
            matrices > 0 && m > 0 && !self.right.values.is_empty(),
            "an empty matrix has no texture"
        );
        let packed = Packed::of_walkers(limits, &self.options, &self.right, stack);
        let packed = packed.with_context(|| {
            format!(
                "a walker's {matrices} matrices of {m} × {k} exceed the texture size limit of {}",
                limits.texture_side
            )
        })?;
        let left = self.allocate(&stack, Bands::unscaled(), Some(Layout::Packed(packed)))?;
        let batches = self.left.insert(left).batches.iter_mut();
        let textures = batches.map(|batch| LeftTexture {
            walkers: batch.tiles.clone(),
            grid: batch.grid,
            texture: &mut batch.left[0],
        });
        Ok(textures.collect())
    }

    /// Waits for the product of [`left_textures`](Self::left_textures) and an
    /// [`unscaled`](Self::unscaled) B, and replaces `products` with it.
    pub(crate) fn download(&self, products: &mut WalkerProducts) -> Result<()> {
        let batches = &self.multiplied()?.batches;
        let mut old = std::mem::take(&mut products.0).into_iter();
        if let Some(Compiled { layout, panels, .. }) = &self.compiled {
            for batch in batches {
                for panel in panels.iter().enumerate() {
                    let whole = 0..batch.grid.columns;
                    let old = old.next().map(|old| old.targets).unwrap_or_default();
                    products.0.push(batch.download(*layout, panel, whole, old)?);
                }
            }
        }
        Ok(())
    }
}

/// The products of all the walkers, still packed; see [`Matmul::download`].
#[derive(Default)]
pub(crate) struct WalkerProducts(Vec<Download>);

impl WalkerProducts {
    /// Fills `product`, which is `[determinant, matrix, m, n]`, with one walker's results.
    pub(crate) fn unpack(&self, walker: usize, product: &mut [f32], n: usize) {
        for download in self.0.iter().filter(|part| part.tiles.contains(&walker)) {
            let entries = download.layout.tiling().rows * n;
            let rows = &mut product[download.determinant * entries..][..entries];
            download.unpack(walker, rows, n);
        }
    }
}
