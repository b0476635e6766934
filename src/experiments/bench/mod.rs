//! Timing each kernel and program at any size, on generated input.

mod kernels;
mod programs;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use super::{Ceilings, stopwatch};
use crate::{Gpu, Preset};

pub(super) use kernels::product_error;

/// A job to time. Its usual size is given here.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::VariantArray)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[strum(serialize_all = "lowercase")]
pub enum Benchmark {
    /// The product with fixed coefficients, for 100 walkers of HMX.
    Matmul,
    /// A one-off product of two 1024 × 1024 matrices.
    Square,
    /// The pair terms of 1,000 walkers of 152 electrons.
    Jastrow,
    /// A stencil with varying coefficients on 1024² nodes, times a vector.
    Spmv,
    /// Conjugate gradients to 1e-10, for that stencil on 128² nodes.
    Solve,
    /// Multigrid to 1e-8 on 1024² nodes.
    Poisson,
    /// A step of the cavity flow on 256² cells.
    Fluid,
    /// The local energies of 100 walkers of a molecule of HMX's size.
    Energy,
    /// A step of variational Monte Carlo for the same.
    Qmc,
}

/// How much to measure. Each includes those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd)]
pub enum Depth {
    /// The time to the first result.
    Start,
    /// The times of later calls.
    Rates,
    /// The time of a baseline on one core of the host, for the three kernels.
    Baseline,
}

/// The least that a job asks of a device, by the resource that bounds it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Demand {
    /// Floating-point operations.
    Flops(f64),
    /// Bytes read and written.
    Bytes(f64),
}

/// One benchmark's figures. Times are in seconds, and are absent beyond the [`Depth`] asked for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Measurement {
    /// The size of the job, in words.
    pub problem: String,
    /// How much work one call is, in `unit`s.
    pub amount: f64,
    /// What the work is counted in.
    pub unit: String,
    /// What one call asks of the device.
    pub demand: Demand,
    /// The relative error against f64, or a solver's residual, where there is one.
    pub error: Option<f64>,
    /// From making the kernel to its first result on the host.
    pub start_seconds: f64,
    /// A later call, with its uploads and read-backs.
    pub call_seconds: Option<f64>,
    /// Its passes alone, on resident input. A solver or a simulation has only whole calls.
    pub resident_seconds: Option<f64>,
    /// The same job on one core of the host.
    pub baseline_seconds: Option<f64>,
}

impl Measurement {
    fn seconds(&self) -> Option<f64> {
        self.resident_seconds.or(self.call_seconds)
    }

    /// `unit`s a second, with the input resident.
    pub fn rate(&self) -> Option<f64> {
        Some(self.amount / self.seconds()?)
    }

    /// The fraction of the device's ceiling that this rate reaches.
    pub fn share_of(&self, ceilings: &Ceilings) -> Option<f64> {
        let least_seconds = match self.demand {
            Demand::Flops(flops) => flops / ceilings.flops,
            Demand::Bytes(bytes) => bytes / ceilings.bytes,
        };
        Some(least_seconds / self.seconds()?)
    }
}

impl Benchmark {
    /// Times a job of `scale` times the usual size.
    pub fn measure(
        self,
        gpu: &Gpu,
        preset: Preset,
        scale: f64,
        depth: Depth,
        seed: u64,
    ) -> Result<Measurement> {
        ensure!(
            (1e-6..=1e3).contains(&scale),
            "a size of {scale} times the usual is not between 1e-6 and 1000"
        );
        let bench = Bench {
            gpu,
            preset,
            scale,
            depth,
            seed,
        };
        match self {
            Self::Matmul => kernels::fixed_product(&bench),
            Self::Square => kernels::square_product(&bench),
            Self::Jastrow => kernels::jastrow(&bench),
            Self::Spmv => kernels::spmv(&bench),
            Self::Solve => programs::solve(&bench),
            Self::Poisson => programs::poisson(&bench),
            Self::Fluid => programs::fluid(&bench),
            Self::Energy => programs::energy(&bench),
            Self::Qmc => programs::qmc(&bench),
        }
    }
}

struct Bench<'a> {
    gpu: &'a Gpu,
    preset: Preset,
    scale: f64,
    depth: Depth,
    seed: u64,
}

/// A job that has been timed, with its first result.
struct Timed<J, R> {
    job: J,
    result: R,
    start_seconds: f64,
    call_seconds: Option<f64>,
}

impl Bench<'_> {
    /// `usual`, for a length along one of `axes` axes.
    fn scaled(&self, usual: usize, axes: u8) -> usize {
        let length = usual as f64 * self.scale.powf(f64::from(axes).recip());
        (length.round() as usize).max(1)
    }

    /// Times `make` with the first `call`, and then later calls.
    fn time<J, R>(
        &self,
        make: impl FnOnce() -> Result<J>,
        mut call: impl FnMut(&mut J) -> Result<R>,
    ) -> Result<Timed<J, R>> {
        let ((result, mut job), start_seconds) = stopwatch::once(|| {
            let mut job = make()?;
            Ok((call(&mut job)?, job))
        })?;
        Ok(Timed {
            call_seconds: self.again(|| call(&mut job))?,
            job,
            result,
            start_seconds,
        })
    }

    /// The seconds of `work` on the device, if the depth asks for rates.
    fn again<R>(&self, work: impl FnMut() -> Result<R>) -> Result<Option<f64>> {
        (self.depth >= Depth::Rates)
            .then(|| stopwatch::on_gpu(self.gpu, work))
            .transpose()
    }

    fn baseline<R>(&self, work: impl FnMut() -> R) -> Result<Option<f64>> {
        (self.depth >= Depth::Baseline)
            .then(|| stopwatch::on_host(work))
            .transpose()
    }
}

impl<J, R> Timed<J, R> {
    /// Its figures so far, for `amount` of work in `unit`s.
    fn of(&self, problem: String, (amount, unit): (f64, &str), demand: Demand) -> Measurement {
        Measurement {
            problem,
            amount,
            unit: unit.to_owned(),
            demand,
            error: None,
            start_seconds: self.start_seconds,
            call_seconds: self.call_seconds,
            resident_seconds: None,
            baseline_seconds: None,
        }
    }
}
