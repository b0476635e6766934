//! The five or seven points in f64, on the host.

/// The matrix A, in f64.
pub(super) struct Stencil {
    /// Along x, y and z. The last axis of an array is x.
    pub(super) nodes: [usize; 3],
    /// 1/h² along each axis, and zero along z for a plane.
    pub(super) stiffness: [f64; 3],
    /// A row of zeros.
    boundary: Vec<f64>,
}

impl Stencil {
    pub(super) fn new(shape: &[usize]) -> Self {
        let along = [0, 1, 2].map(|axis| shape.iter().copied().nth_back(axis));
        let nodes = along.map(|count| count.unwrap_or(1));
        Self {
            nodes,
            stiffness: along.map(|count| count.map_or(0.0, |count| (count as f64 + 1.0).powi(2))),
            boundary: vec![0.0; nodes[0]],
        }
    }

    /// The device's matrix is A over this.
    pub(super) fn greatest_stiffness(&self) -> f64 {
        self.stiffness.into_iter().fold(0.0, f64::max)
    }

    /// One row of `values`. Rows are counted through all slices.
    pub(super) fn row<'a>(&self, values: &'a [f64], index: usize) -> &'a [f64] {
        &values[index * self.nodes[0]..][..self.nodes[0]]
    }

    /// Sets `residual` to one row of f − A u.
    pub(super) fn residual(&self, f: &[f64], u: &[f64], index: usize, residual: &mut [f64]) {
        let ([across, up, slices], [kx, ky, kz]) = (self.nodes, self.stiffness);
        let row = |y: usize, z: usize| match y < up && z < slices {
            true => self.row(u, z * up + y),
            false => self.row(&self.boundary, 0),
        };
        let (y, z) = (index % up, index / up);
        let (south, north) = (row(y.wrapping_sub(1), z), row(y + 1, z));
        let (below, above) = (row(y, z.wrapping_sub(1)), row(y, z + 1));
        let (f, own, residual) = (self.row(f, index), row(y, z), &mut residual[..across]);
        let curvature = |before: f64, own: f64, after: f64| (before - own) + (after - own);
        for x in 0..across {
            residual[x] = f[x]
                + ky * curvature(south[x], own[x], north[x])
                + kz * curvature(below[x], own[x], above[x]);
        }
        // The ends of the row are done apart, which spares the loop any test.
        for (residual, &[west, own, east]) in residual[1..].iter_mut().zip(own.array_windows()) {
            *residual += kx * curvature(west, own, east);
        }
        let at = |x: usize| own.get(x).copied().unwrap_or(0.0);
        for x in (0..across).step_by((across - 1).max(1)) {
            residual[x] += kx * curvature(at(x.wrapping_sub(1)), own[x], at(x + 1));
        }
    }
}
