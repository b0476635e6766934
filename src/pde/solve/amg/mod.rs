//! Algebraic multigrid: conjugate gradients, preconditioned by a V-cycle over ever smaller matrices.
//!
//! The host builds the matrices once, and every cycle is passes. Each matrix goes up with its
//! diagonal scaled to 1, so a Jacobi sweep is u ← u + ω (r − A u).

mod aggregation;

use std::slice;

use anyhow::{Result, ensure};
use nalgebra::DMatrix;
use sprs::{CsMat, CsMatView};

use super::capacity;
use super::methods::Iterate;
use super::scaling::sign;
use crate::pass::{Gpu, Pass, SharedPasses, Template, Texture, glsl};
use crate::pde::descent::Descent;
use crate::sparse::{Layout, Operator};
use aggregation::Graph;

/// Below this many unknowns, plain conjugate gradients is done before multigrid is set up.
const FEWEST_UNKNOWNS: usize = 20_000;
/// A level this small is solved by one product with its inverse.
const MOST_INVERTED: usize = 64;

/// Whether a symmetric matrix is large, and like a Laplacian: in most rows the other entries oppose
/// the diagonal and nearly cancel it. Its hardest errors are then nearly constant from one unknown
/// to the next, as aggregation assumes.
pub(super) fn suits(matrix: CsMatView<f64>, gpu: &Gpu) -> bool {
    if matrix.rows() < FEWEST_UNKNOWNS || capacity::check_amg(gpu, matrix.rows()).is_err() {
        return false;
    }
    let (sign, mut like_a_laplacian) = (sign(matrix), 0);
    for (row, diagonal) in matrix.outer_iterator().zip(matrix.diag_iter()) {
        let Some(diagonal) = diagonal.filter(|&diagonal| diagonal * sign > 0.0) else {
            return false;
        };
        let shares = row.data().iter().map(|entry| entry / diagonal);
        let (sum, along) = shares.fold((0.0, 0.0), |(sum, along), a| (sum + a, along + a.max(0.0)));
        like_a_laplacian += usize::from(sum.abs() < 0.01 && along < 1.5);
    }
    2 * like_a_laplacian > matrix.rows()
}

pub(super) struct Amg {
    descent: Descent,
    combine: Combine,
    finest: Level,
}

/// The passes that draw a weighted sum of two vectors, and of four.
struct Combine([Pass; 2]);

impl Combine {
    fn new(gpu: &Gpu) -> Result<Self> {
        let pass = |terms: usize| {
            let template = Template::new(glsl!("pde/solve/combine.frag")).replace("TERMS", terms);
            gpu.pass("combine", &template.finish()?)
        };
        Ok(Self([pass(2)?, pass(4)?]))
    }

    fn draw<const N: usize>(&self, terms: [(f64, &Texture); N], sum: &mut Texture) -> Result<()> {
        let pass = &self.0[usize::from(N > 2)];
        let mut draw = pass
            .begin()
            .numbers("weights", terms.map(|(weight, _)| weight));
        for (index, (_, vector)) in terms.into_iter().enumerate() {
            draw = draw.input(&format!("vector_{index}"), vector);
        }
        draw.draw(sum)
    }
}

struct Level {
    matrix: Operator,
    weight: f64,
    below: Below,
    /// About A⁻¹ r, after a cycle.
    solution: Texture,
    product: Texture,
    remainder: Texture,
}

enum Below {
    Coarser(Box<Coarser>),
    Inverse(Operator),
    /// The diagonal dominates, so sweeps alone will do.
    Nothing,
}

struct Coarser {
    restriction: Operator,
    prolongation: Operator,
    rhs: Texture,
    correction: Texture,
    level: Level,
}

fn multiply(matrix: &mut Operator, x: &Texture, y: &mut Texture) -> Result<()> {
    matrix.apply(slice::from_ref(x), slice::from_mut(y))
}

struct Builder<'a> {
    gpu: &'a Gpu,
    layout: Layout,
    passes: SharedPasses,
    /// Of the diagonal. It is taken out, so that the device's matrices are positive definite.
    sign: f64,
}

impl Builder<'_> {
    fn upload(
        &mut self,
        matrix: &CsMat<f64>,
        entry: impl Fn(usize, usize, f64) -> f64,
    ) -> Result<Operator> {
        let entry = |i, j, value| entry(i, j, value) as f32;
        Operator::sharing(
            self.gpu,
            matrix.view(),
            self.layout,
            entry,
            &mut self.passes,
        )
    }

    fn level(&mut self, host: &CsMat<f64>, graph: &Graph, matrix: Operator) -> Result<Level> {
        let (layout, sign, fine) = (matrix.input, self.sign, &graph.scales);
        let below = if host.rows() <= MOST_INVERTED {
            Below::Inverse(self.upload(&inverse(host, fine)?, |_, _, value| sign * value)?)
        } else if let Some(next) = graph.coarsen() {
            let next_graph = Graph::new(next.matrix.view());
            let coarse = &next_graph.scales;
            let matrix = self.upload(&next.matrix, |i, j, a| sign * coarse[i] * a * coarse[j])?;
            let restriction = self.upload(&next.restriction, |i, j, r| coarse[i] * r / fine[j])?;
            Below::Coarser(Box::new(Coarser {
                restriction,
                prolongation: self.upload(&next.prolongation, |i, j, p| coarse[j] * p / fine[i])?,
                rhs: matrix.input.texture(self.gpu, "coarse rhs")?,
                correction: layout.texture(self.gpu, "correction")?,
                level: self.level(&next.matrix, &next_graph, matrix)?,
            }))
        } else {
            Below::Nothing
        };
        Ok(Level {
            matrix,
            weight: graph.weight,
            below,
            solution: layout.texture(self.gpu, "proposal")?,
            product: layout.texture(self.gpu, "product")?,
            remainder: layout.texture(self.gpu, "remainder")?,
        })
    }
}

/// Of the scaled matrix. A body that nothing holds makes it singular, and keeps its place.
fn inverse(matrix: &CsMat<f64>, scales: &[f64]) -> Result<CsMat<f64>> {
    let mut dense = DMatrix::zeros(matrix.rows(), matrix.rows());
    for (value, (i, j)) in matrix {
        dense[(i, j)] = scales[i] * value * scales[j];
    }
    ensure!(
        dense.iter().all(|a| a.is_finite()),
        "the coarsest matrix overflowed"
    );
    let mut parts = dense.symmetric_eigen();
    let least = f64::from(f32::EPSILON);
    (parts.eigenvalues).apply(|value| {
        *value = if value.abs() > least {
            value.recip()
        } else {
            0.0
        }
    });
    let inverse = parts.recompose();
    let inverse = ndarray::Array2::from_shape_fn(inverse.shape(), |place| inverse[place]);
    Ok(CsMat::csr_from_dense(inverse.view(), 0.0))
}

impl Level {
    /// A sweep from zero, the coarse level's correction, and one more sweep. The first sweep gives
    /// u = ω r, so it needs no pass of its own.
    fn cycle(&mut self, combine: &Combine, r: &Texture) -> Result<()> {
        let (product, w) = (&mut self.product, self.weight);
        if let Below::Inverse(inverse) = &mut self.below {
            return multiply(inverse, r, &mut self.solution);
        }
        // t = r − A u
        multiply(&mut self.matrix, r, product)?;
        combine.draw([(1.0, r), (-w, product)], &mut self.remainder)?;
        let t = &self.remainder;
        let Below::Coarser(coarser) = &mut self.below else {
            return combine.draw([(w, r), (w, t)], &mut self.solution);
        };
        // e = P A_c⁻¹ Pᵀ t
        multiply(&mut coarser.restriction, t, &mut coarser.rhs)?;
        coarser.level.cycle(combine, &coarser.rhs)?;
        let e = &mut coarser.correction;
        multiply(&mut coarser.prolongation, &coarser.level.solution, e)?;
        // u + e + ω (t − A e)
        multiply(&mut self.matrix, e, product)?;
        combine.draw(
            [(w, r), (1.0, e), (w, t), (-w, product)],
            &mut self.solution,
        )
    }
}

impl Amg {
    /// `scaled` is `matrix` on the device in `layout`, with its diagonal scaled to 1 from both sides.
    pub(super) fn new(
        gpu: &Gpu,
        matrix: &CsMat<f64>,
        scaled: Operator,
        layout: Layout,
    ) -> Result<Self> {
        capacity::check_amg(gpu, matrix.rows())?;
        let mut builder = Builder {
            gpu,
            layout: match layout {
                // Diagonals would need a shader for each level, where slices share one.
                Layout::Auto => Layout::Slices,
                chosen => chosen,
            },
            passes: SharedPasses::default(),
            sign: sign(matrix.view()),
        };
        Ok(Self {
            descent: Descent::new(gpu, |name| scaled.input.texture(gpu, name))?,
            combine: Combine::new(gpu)?,
            finest: builder.level(matrix, &Graph::new(matrix.view()), scaled)?,
        })
    }
}

impl Iterate for Amg {
    fn start(&mut self, residual: &[f32], _: bool) -> Result<()> {
        let texture = slice::from_mut(self.descent.restart());
        (self.finest.matrix.input).write(texture, |index| residual[index])
    }

    fn advance(&mut self, _: f64) -> Result<()> {
        let level = &mut self.finest;
        level.cycle(&self.combine, self.descent.residual())?;
        multiply(&mut level.matrix, &level.solution, &mut level.product)?;
        self.descent.step(&level.solution, &level.product)
    }

    fn residual(&mut self) -> Result<f64> {
        self.descent.residual_norm()
    }

    fn read_solution(&self) -> Result<Vec<f32>> {
        (self.finest.matrix.input).read(slice::from_ref(self.descent.solution()))
    }
}
