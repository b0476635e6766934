//! The 2005 matrix product, as several studies run and time it.

use anyhow::Result;

use super::Setup;
use crate::experiments::inputs::{HMX, noise};
use crate::experiments::race::{Runner, race};
use crate::matmul::{Matmul, MatmulOptions};
use crate::{Gpu, Preset};

/// The 2005 product as a loop, which gives the numbers of the unrolled one and compiles sooner.
pub(super) fn looped() -> MatmulOptions {
    MatmulOptions {
        unroll: false,
        ..MatmulOptions::preset(Preset::Era2005)
    }
}

/// How many walkers of HMX a timed product has.
pub(super) fn walkers(gpu: &Gpu, setup: &Setup) -> usize {
    setup.to_time(gpu, 4, 49)
}

/// The operations a second of each variant, on the product for one spin of those walkers.
pub(super) fn speeds<'a>(
    gpu: &Gpu,
    setup: &Setup,
    variants: impl IntoIterator<Item = (&'a Gpu, MatmulOptions)>,
) -> Result<Vec<f64>> {
    let (rows, terms) = (HMX[0] / 2, HMX[1]);
    // Each walker has five matrices: the basis functions, their gradient and their Laplacian.
    let a = noise((walkers(gpu, setup), 5, rows, terms), setup.seed);
    let b = noise((rows, terms), setup.seed);
    let (mut runners, mut operations) = (Vec::new(), 0.0);
    for (gpu, options) in variants {
        let mut matmul = Matmul::new(gpu, b.view(), options)?;
        matmul.load(a.view())?;
        operations = matmul.operations();
        runners.push(Runner::on_gpu(gpu, move || matmul.run()));
    }
    let seconds = race(gpu, runners)?.into_iter();
    Ok(seconds.map(|seconds| operations / seconds).collect())
}
