//! The 2005 preset: QMcBeaver's division of labour between the GPU and the host.
//!
//! For each spin, the GPU draws five matrices of basis functions for every walker and multiplies them
//! by each determinant's coefficients. It also sums the electron pair terms. The host reads these
//! back, inverts the matrices in single precision, and adds the terms that involve a nucleus. Its
//! other cores do that while the calling thread is still waiting for the GPU.

mod basis;
mod cpu;
mod slater;
mod trials;

use std::f64::consts::LN_2;
use std::ops::Range;

use anyhow::Result;
use ndarray::{Array2, Array3, Array4, ArrayView3, Axis, aview1};

use super::engine::Evaluator;
use super::headroom::Headroom;
use super::host::Cores;
use super::reference::{Determinants, HostTerms, QUANTITIES, finish};
use super::values::points;
use super::{EnergyValues, Point, Wavefunction};
use crate::jastrow::Jastrow;
use crate::matmul::{Matmul, MatmulOptions, WalkerProducts};
use crate::pass::{Rgba, spans};
use crate::{Gpu, Preset};
use basis::Basis;
pub use cpu::CpuBuild;
pub use trials::BasisPasses;
pub(super) use trials::check_trial;

/// The most entries of Slater matrices to read back at once.
const BATCH_ENTRIES: usize = 1 << 23;

pub(super) struct Pipeline {
    gpu: Gpu,
    psi: Wavefunction,
    /// What positions on the GPU are relative to.
    origin: Point,
    /// None for a spin that has no electrons.
    orbitals: [Option<Orbitals>; 2],
    jastrow: Jastrow,
    /// The walkers that the textures have room for.
    capacity: usize,
    positions: Array3<f64>,
    values: EnergyValues,
}

/// The passes of one spin.
struct Orbitals {
    electrons: Range<usize>,
    headroom: Headroom,
    basis: Basis,
    product: Matmul,
    latest: Latest,
}

/// What the host keeps of one spin's latest batch.
#[derive(Default)]
struct Latest {
    /// `[walker, electron]`: a position, and its headroom as a power of two.
    texels: Array2<Rgba>,
    products: WalkerProducts,
}

impl Pipeline {
    pub fn new(gpu: &Gpu, psi: &Wavefunction) -> Result<Self> {
        psi.refuse_pseudopotentials("the 2005 preset")?;
        let origin = psi.origin();
        let orbitals = |spin: usize| -> Result<Option<Orbitals>> {
            let electrons = psi.electrons_of(spin);
            if electrons.is_empty() {
                return Ok(None);
            }
            let options = MatmulOptions::preset(Preset::Era2005);
            Ok(Some(Orbitals {
                headroom: Headroom::new(psi, spin),
                basis: Basis::new(gpu, psi, electrons.len(), origin)?,
                product: Matmul::unscaled(gpu, psi.coefficients(spin).view(), options)?,
                latest: Latest::default(),
                electrons,
            }))
        };
        Ok(Self {
            gpu: gpu.clone(),
            psi: psi.clone(),
            origin,
            orbitals: [orbitals(0)?, orbitals(1)?],
            jastrow: Jastrow::new(gpu, &psi.pair_functions, psi.spins, Preset::Era2005)?,
            capacity: 0,
            positions: Array3::zeros((0, 0, 3)),
            values: EnergyValues::zeros(0, 0),
        })
    }

    /// Chooses the size of a batch. It stays while it can, as a population drifts in DMC.
    fn reserve(&mut self, walkers: usize) {
        let entries = self.psi.determinants.len() * QUANTITIES * self.psi.spins.up.pow(2);
        let longest = spans(walkers, BATCH_ENTRIES / entries).next();
        let mut wanted = longest.map_or(1, |batch| batch.len());
        let spare = self.capacity.checked_sub(wanted);
        if spare.is_some_and(|spare| spare <= wanted / 8) {
            return;
        }
        if self.capacity > 0 && wanted == walkers {
            wanted += wanted / 16;
        }
        let spins = self.orbitals.iter().flatten();
        self.capacity = spins.fold(wanted, |most, spin| spin.basis.grid(most).tiles);
    }

    fn run_batch(&mut self, walkers: Range<usize>) -> Result<()> {
        let batch = self.batch(walkers.clone());
        for spin in self.orbitals.iter_mut().flatten() {
            spin.draw_basis(batch.view(), self.origin)?;
            spin.product.run()?;
        }
        let on_gpu = batch - aview1(self.origin.as_slice());
        self.jastrow.load(on_gpu.view())?;
        self.jastrow.run()?;

        self.finish_batch(walkers)
    }

    /// Reads the results back, and hands each part to the host's cores as soon as it has come.
    fn finish_batch(&mut self, walkers: Range<usize>) -> Result<()> {
        let (gpu, psi, count) = (&self.gpu, &self.psi, walkers.len());
        let cores = Cores::all(psi.spins.total());
        let electrons = walkers.clone().map(|w| points(self.positions.view(), w));
        let electrons = &electrons.collect::<Vec<_>>();
        let no_electrons = Latest::default();
        let (mut terms, mut determinants) = (Vec::new(), [Vec::new(), Vec::new()]);
        let pairs = cores.alongside(count, |others| {
            gpu.enter_stage("host")?;
            others.map(&mut terms, |slot| HostTerms::at(psi, &electrons[slot]));
            let spins = self.orbitals.iter_mut().zip(&mut determinants);
            for (spin, (orbitals, determinants)) in spins.enumerate() {
                gpu.enter_stage("read-back")?;
                let mut latest = &no_electrons;
                if let Some(orbitals) = orbitals {
                    orbitals.product.download(&mut orbitals.latest.products)?;
                    latest = &orbitals.latest;
                }
                gpu.enter_stage("host")?;
                others.map(determinants, move |slot| {
                    latest.determinants(psi, (spin, &electrons[slot]), slot)
                });
            }
            gpu.enter_stage("read-back")?;
            let pairs = self.jastrow.read()?;
            gpu.enter_stage("host").map(|()| pairs)
        })?;
        for (slot, walker) in walkers.enumerate() {
            let of_walker = determinants.each_ref().map(|spin| &spin[slot]);
            let result = (&mut self.values, walker);
            finish(psi, of_walker, &terms[slot], (&pairs, slot), result);
        }
        Ok(())
    }

    /// The positions of `walkers`. Spare room is filled with copies of the last.
    fn batch(&self, walkers: Range<usize>) -> Array3<f64> {
        let slots = (walkers.start..).map(|walker| walker.min(walkers.end - 1));
        let slots: Vec<usize> = slots.take(self.capacity).collect();
        self.positions.select(Axis(0), &slots)
    }
}

impl Orbitals {
    fn draw_basis(&mut self, positions: ArrayView3<f64>, origin: Point) -> Result<()> {
        let shape = (positions.len_of(Axis(0)), self.electrons.len());
        self.latest.texels = Array2::from_shape_fn(shape, |(walker, i)| {
            let at = Point::from_fn(|axis, _| positions[[walker, self.electrons.start + i, axis]]);
            (at - origin)
                .push(self.headroom.at(&at) / LN_2)
                .cast()
                .into()
        });
        self.basis
            .draw(self.latest.texels.view(), &mut self.product)
    }
}

impl Latest {
    fn determinants(
        &self,
        psi: &Wavefunction,
        (spin, electrons): (usize, &[Point]),
        slot: usize,
    ) -> Determinants {
        let n = self.texels.ncols();
        let mut matrices = Array4::zeros((psi.determinants.len(), QUANTITIES, n, n));
        (self.products).unpack(slot, matrices.as_slice_mut().unwrap_or_default(), n);
        let headroom = |i| f64::from(self.texels[[slot, i]][3]) * LN_2;
        let headroom: Vec<f64> = (0..n).map(headroom).collect();
        slater::determinants(psi, (spin, electrons), matrices, &headroom)
    }
}

impl Evaluator for Pipeline {
    fn load(&mut self, positions: ArrayView3<f64>) -> Result<()> {
        self.reserve(positions.len_of(Axis(0)));
        self.positions = positions.to_owned();
        Ok(())
    }

    fn run(&mut self) -> Result<()> {
        let (walkers, electrons, _) = self.positions.dim();
        self.values = EnergyValues::zeros(walkers, electrons);
        spans(walkers, self.capacity).try_for_each(|batch| self.run_batch(batch))
    }

    fn read(&mut self) -> Result<EnergyValues> {
        Ok(self.values.clone())
    }
}
