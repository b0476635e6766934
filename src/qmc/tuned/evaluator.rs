//! Evaluating positions that come from the host.

use anyhow::Result;
use ndarray::{ArrayView3, Axis, s};

use super::evaluation::{Evaluation, Trial};
use super::layout::Layout;
use super::nonlocal::Quadrature;
use crate::Gpu;
use crate::qmc::engine::Evaluator;
use crate::qmc::{EnergyValues, Wavefunction};

pub(in crate::qmc) struct TunedEvaluator {
    layout: Layout,
    evaluation: Evaluation,
    /// As many as it takes to hold the walkers, each with its number of them.
    trials: Vec<(Trial, usize)>,
    /// The walkers that have been evaluated or announced so far.
    evaluations: u64,
}

impl TunedEvaluator {
    pub fn new(gpu: &Gpu, psi: &Wavefunction) -> Result<Self> {
        let layout = Layout::new(gpu, psi)?;
        Ok(Self {
            evaluation: Evaluation::new(&layout, psi, Quadrature::Fine, 0)?,
            layout,
            trials: Vec::new(),
            evaluations: 0,
        })
    }
}

impl Evaluator for TunedEvaluator {
    fn load(&mut self, positions: ArrayView3<f64>) -> Result<()> {
        let most = (self.layout.stream.capacity() / self.layout.electrons()).max(1);
        let parts = || positions.axis_chunks_iter(Axis(0), most);
        let counts = || parts().map(|part| part.dim().0);
        if !counts().eq(self.trials.iter().map(|(_, walkers)| *walkers)) {
            self.trials.clear();
            for walkers in counts() {
                self.trials.push((self.evaluation.trial(walkers)?, walkers));
            }
        }
        let mut pairs = self.trials.iter_mut().zip(parts());
        pairs.try_for_each(|((trial, _), part)| {
            self.layout.write_positions(&mut trial.positions, part)
        })
    }

    fn expect(&mut self, evaluations: u64) -> Result<()> {
        self.evaluations = self.evaluations.saturating_add(evaluations);
        self.evaluation.expect(self.evaluations)
    }

    fn run(&mut self) -> Result<()> {
        let mut trials = self.trials.iter_mut();
        trials.try_for_each(|(trial, walkers)| self.evaluation.draw(trial, *walkers))
    }

    fn read(&mut self) -> Result<EnergyValues> {
        let walkers = self.trials.iter().map(|(_, walkers)| walkers).sum();
        let mut all = EnergyValues::zeros(walkers, self.layout.electrons());
        let mut first = 0;
        for &(ref trial, walkers) in &self.trials {
            let gradients = self.layout.read_vectors(&trial.gradients, walkers)?;
            all.grad_ln_psi
                .slice_mut(s![first..first + walkers, .., ..])
                .assign(&gradients);
            for (walker, texel) in (first..).zip(self.layout.stream.read(&trial.values, walkers)?) {
                let [ln_abs_psi, sign, kinetic, potential] = texel.map(f64::from);
                all.ln_abs_psi[walker] = ln_abs_psi;
                all.sign[walker] = sign;
                all.kinetic[walker] = kinetic;
                all.potential[walker] = potential;
                all.local_energy[walker] = kinetic + potential;
            }
            first += walkers;
        }
        Ok(all)
    }
}
