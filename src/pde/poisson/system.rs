//! The Poisson system as refinement sees it: applied in f64, and roughly inverted by multigrid.
//!
//! The f64 residual is worked out a row at a time, wherever it is needed. Storing it would cost more
//! than finding it again.

use std::iter::zip;

use anyhow::Result;

use super::multigrid::Multigrid;
use crate::pde::solve::{Assessment, MixedPrecision, norm};

/// The system for one f.
pub(super) struct System<'a> {
    multigrid: &'a mut Multigrid,
    f: &'a [f64],
    f_norm: f64,
    /// Of f − A u, once u is no longer zero.
    residual_norm: Option<f64>,
    row: Vec<f64>,
}

impl<'a> System<'a> {
    pub(super) fn new(multigrid: &'a mut Multigrid, f: &'a [f64]) -> Self {
        Self {
            row: vec![0.0; multigrid.stencil.nodes[0]],
            multigrid,
            f,
            f_norm: norm(f),
            residual_norm: None,
        }
    }
}

impl MixedPrecision for System<'_> {
    const CAN_WORSEN: bool = false;

    fn assess(&mut self, u: &[f64], _: f64) -> Assessment {
        let stencil = &self.multigrid.stencil;
        let (mut residual_norm, mut u_norm) = (0.0_f64, 0.0_f64);
        for (index, values) in u.chunks(self.row.len()).enumerate() {
            stencil.residual(self.f, u, index, &mut self.row);
            residual_norm = residual_norm.hypot(norm(&self.row));
            u_norm = u_norm.hypot(norm(values));
        }
        self.residual_norm = Some(residual_norm);
        // Rounding leaves ε times the norm of |A| |u|, of which this is a close bound.
        let floor = f64::EPSILON * 4.0 * stencil.stiffness.iter().sum::<f64>() * u_norm;
        Assessment::by_norm(residual_norm / self.f_norm, floor / self.f_norm)
    }

    fn correct(
        &mut self,
        u: &mut [f64],
        enough: f64,
        report: &mut dyn FnMut(usize, f64),
    ) -> Result<usize> {
        let (multigrid, is_zero) = (&mut *self.multigrid, self.residual_norm.is_none());
        // At norm 1 the residual fits float32, however small or large it is.
        let size = self.residual_norm.unwrap_or(self.f_norm);
        (multigrid.lattice).write(&mut multigrid.rhs, |index, cells| {
            let residual = if is_zero {
                multigrid.stencil.row(self.f, index)
            } else {
                multigrid.stencil.residual(self.f, u, index, &mut self.row);
                &self.row
            };
            zip(cells, residual).for_each(|(cell, value)| *cell = (value / size) as f32);
        })?;
        let cycles = multigrid.solve(enough, |cycles, factor| report(cycles, size * factor))?;
        let scale = size / multigrid.stencil.greatest_stiffness();
        multigrid
            .lattice
            .read(multigrid.solution(), |index, cells| {
                let row = zip(&mut u[index * cells.len()..], cells);
                // Reading fresh memory before writing it would fault each page in twice.
                match is_zero {
                    true => row.for_each(|(u, &cell)| *u = scale * f64::from(cell)),
                    false => row.for_each(|(u, &cell)| *u += scale * f64::from(cell)),
                }
            })?;
        Ok(cycles)
    }
}
