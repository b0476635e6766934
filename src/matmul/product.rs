//! The product as its users meet it: take B, load A, run, and read.

use anyhow::{Context, Result, bail};
use ndarray::{Array4, ArrayView, Dimension};

use super::batch::Batch;
use super::layout::Layout;
use super::options::{Coefficients, MatmulOptions};
use super::panel::{Panel, Recipe, Right};
use crate::pass::{Bands, Gpu, Numbers, Scale, zeros};

/// Multiplies by one B: [`load`](Self::load) an A, [`run`](Self::run), and [`read`](Self::read).
pub struct Matmul {
    pub(super) gpu: Gpu,
    pub(super) options: MatmulOptions,
    pub(super) right: Right,
    right_bands: Bands,
    /// Whether B, and so the result, has an axis of determinants.
    stacked: bool,
    /// The passes for the last A, which are kept for as long as they serve.
    pub(super) compiled: Option<Compiled>,
    pub(super) left: Option<Left>,
}

pub(super) struct Compiled {
    pub(super) layout: Layout,
    /// Whether they take the operands to be finite.
    finite: bool,
    pub(super) panels: Vec<Panel>,
}

/// The A that is on the device.
pub(super) struct Left {
    /// Its shape without the inner dimension.
    outer: Vec<usize>,
    /// Each band of a wide A counts as more walkers.
    bands: Bands,
    pub(super) batches: Vec<Batch>,
    multiplied: bool,
}

impl Left {
    /// The rows that the device holds.
    fn rows(&self) -> usize {
        self.outer.iter().product::<usize>() * self.bands.count()
    }
}

impl Matmul {
    /// Takes B, of `f32` or `f64`: `[n, k]`, or `[d, n, k]` for d determinants.
    ///
    /// Shaders are compiled when A is loaded, because its shape chooses the layout.
    pub fn new<T: Copy + Into<f64> + Sync, D: Dimension>(
        gpu: &Gpu,
        b: ArrayView<T, D>,
        options: MatmulOptions,
    ) -> Result<Self> {
        // Its overflows and underflows are what half precision is there to show.
        if options.half {
            Self::unscaled(gpu, b, options)
        } else {
            Self::in_bands(gpu, b, options, Bands::of_first)
        }
    }

    /// Takes a B that goes to the device as it is, merely rounded to float32.
    pub(crate) fn unscaled<T: Copy + Into<f64> + Sync, D: Dimension>(
        gpu: &Gpu,
        b: ArrayView<T, D>,
        options: MatmulOptions,
    ) -> Result<Self> {
        Self::in_bands(gpu, b, options, |_| Bands::unscaled())
    }

    fn in_bands<T: Copy + Into<f64> + Sync, D: Dimension>(
        gpu: &Gpu,
        b: ArrayView<T, D>,
        options: MatmulOptions,
        bands: impl FnOnce(&[T]) -> Bands,
    ) -> Result<Self> {
        let options = options.fitted_to(gpu)?;
        let [determinants, columns, inner] = match *b.shape() {
            [n, k] => [1, n, k],
            [d, n, k] => [d, n, k],
            ref shape => bail!("B must be [n, k] or [d, n, k], but it is {shape:?}"),
        };
        let b = b.as_standard_layout();
        let values = b.as_slice().unwrap_or_default();
        let right_bands = bands(values);
        Ok(Self {
            gpu: gpu.clone(),
            options,
            right: Right {
                values: right_bands.split(values)?,
                determinants: determinants * right_bands.count(),
                columns,
                inner,
            },
            right_bands,
            stacked: b.ndim() == 3,
            compiled: None,
            left: None,
        })
    }

    /// A·Bᵀ: [`load`](Self::load), [`run`](Self::run) and [`read`](Self::read) in one.
    pub fn multiply<T: Copy + Into<f64> + Sync, D: Dimension>(
        &mut self,
        a: ArrayView<T, D>,
    ) -> Result<Numbers> {
        self.load(a)?;
        self.run()?;
        self.read()
    }

    /// Uploads A, which is `[..., m, k]`. Its shape may differ from the last one's.
    ///
    /// With four axes or more, the third from last counts the matrices of a walker.
    pub fn load<T: Copy + Into<f64> + Sync, D: Dimension>(
        &mut self,
        a: ArrayView<T, D>,
    ) -> Result<()> {
        let (shape, inner) = (a.shape(), self.right.inner);
        let (outer, mut stack) = match *shape {
            [ref walkers @ .., matrices, m, k] if !walkers.is_empty() && k == inner => (
                &shape[..shape.len() - 1],
                [walkers.iter().product(), matrices, m],
            ),
            [walkers, m, k] if k == inner => (&shape[..2], [walkers, 1, m]),
            [m, k] if k == inner => (&shape[..1], [1, 1, m]),
            _ => bail!(
                "A must be [..., m, {inner}], since rows of B have {inner} numbers and the product \
                 is A·Bᵀ, but it is {shape:?}"
            ),
        };
        let a = a.as_standard_layout();
        let values = a.as_slice().unwrap_or_default();
        let mut bands = Bands::unscaled();
        if !self.options.half {
            bands = self.right_bands.of_partner(values);
            bands.check_can_meet(&self.right_bands)?;
            self.right_bands.check_can_meet(&bands)?;
        }
        stack[0] *= bands.count();
        let layout = (!a.is_empty() && !self.right.values.is_empty())
            .then(|| Layout::choose(&self.gpu, &self.options, &self.right, stack));
        let mut left = self.allocate(outer, bands, layout)?;
        if let Some(layout) = &layout {
            let mut batches = left.batches.iter_mut();
            if let Some(scale) = left.bands.one_scale() {
                batches.try_for_each(|batch| batch.load(layout, values, inner, scale))?;
            } else {
                let values = left.bands.split(values)?;
                batches.try_for_each(|batch| batch.load(layout, &values, inner, Scale::ONE))?;
            }
        }
        self.left = Some(left);
        Ok(())
    }

    /// Room for an A, in the last one's textures if they suit. An empty product has no layout.
    pub(super) fn allocate(
        &mut self,
        outer: &[usize],
        bands: Bands,
        layout: Option<Layout>,
    ) -> Result<Left> {
        let mut left = Left {
            outer: outer.to_vec(),
            bands,
            batches: Vec::new(),
            multiplied: false,
        };
        let last = self.left.take().filter(|last| last.rows() == left.rows());
        if last.is_none() {
            // Asking for the result's memory now refuses an impossible size before any work is done.
            self.room_for_sums(&left)?;
        }
        let Some(layout) = layout else {
            return Ok(left);
        };
        let finite = left.bands.finite && self.right_bands.finite;
        let kept =
            (self.compiled.take()).filter(|old| (old.layout, old.finite) == (layout, finite));
        let last = last.filter(|_| kept.is_some());
        let compiled = self.compiled.insert(match kept {
            Some(compiled) => compiled,
            None => Compiled {
                layout,
                finite,
                panels: layout.panels(Recipe {
                    gpu: &self.gpu,
                    options: &self.options,
                    right: &self.right,
                    finite,
                })?,
            },
        });
        let size = [left.rows(), self.right.inner];
        left.batches = match last {
            Some(last) => last.batches,
            None => Batch::all(&self.gpu, layout, &compiled.panels, size)?,
        };
        Ok(left)
    }

    /// Draws the passes, and returns without waiting for them.
    pub fn run(&mut self) -> Result<()> {
        let left = self.left.as_mut().context("load A before running")?;
        if let Some(Compiled { panels, .. }) = &self.compiled {
            // In this order, neighbouring passes read the same part of A and need not wait for each other.
            for index in 0..panels[0].passes.len() {
                left.batches
                    .iter_mut()
                    .try_for_each(|batch| batch.run(panels, index))?;
            }
        }
        left.multiplied = true;
        Ok(())
    }

    /// Waits for C, which is `[..., m, n]` or `[d, ..., m, n]`.
    ///
    /// It is in single precision, unless some of it lies outside float32's range.
    pub fn read(&self) -> Result<Numbers> {
        let left = self.multiplied()?;
        let mut sums = self.room_for_sums(left)?;
        if let Some(Compiled { layout, panels, .. }) = &self.compiled {
            let mut spare = Vec::new();
            for batch in &left.batches {
                batch.read(*layout, panels, &self.right, &mut sums, &mut spare)?;
            }
        }
        let entries = left.outer.iter().product::<usize>() * self.right.columns;
        let (right_bands, left_bands) = (self.right_bands.count(), left.bands.count());
        let parts = (right_bands, self.determinants(), left_bands, entries);
        let sums = Array4::from_shape_vec(parts, sums)?;
        self.right_bands
            .join(&left.bands, sums, &self.result_shape(left))
    }

    pub(super) fn multiplied(&self) -> Result<&Left> {
        let left = self.left.as_ref().filter(|left| left.multiplied);
        left.context("run the product before reading it")
    }

    fn determinants(&self) -> usize {
        self.right.determinants / self.right_bands.count()
    }

    fn result_shape(&self, left: &Left) -> Vec<usize> {
        let determinants = self.stacked.then_some(self.determinants());
        [determinants.as_slice(), &left.outer, &[self.right.columns]].concat()
    }

    /// A zero for each entry of C and each pair of bands.
    fn room_for_sums(&self, left: &Left) -> Result<Vec<f32>> {
        let columns = self.right.determinants.saturating_mul(self.right.columns);
        zeros(columns.saturating_mul(left.rows())).with_context(|| {
            let shape = self.result_shape(left);
            format!("a result of {shape:?} does not fit in memory")
        })
    }

    /// How B reaches the shader, once an A has been loaded.
    pub fn coefficients(&self) -> Coefficients {
        match self.compiled.as_ref().map(|compiled| compiled.layout) {
            Some(Layout::Packed(_)) => Coefficients::Texture,
            Some(Layout::Pasted(_)) => Coefficients::Pasted,
            None => self.options.coefficients,
        }
    }

    /// The floating-point operations of one run: a multiplication and an addition for each term.
    pub fn operations(&self) -> f64 {
        let rows = |left: &Left| left.outer.iter().product::<usize>() as f64;
        let coefficients = self.right.values.len() / self.right_bands.count();
        2.0 * self.left.as_ref().map_or(0.0, rows) * coefficients as f64
    }
}
