//! The engine that each preset stands for.

use anyhow::{Result, ensure};

use super::Wavefunction;
use super::engine::{Ensemble, Evaluator};
use super::era::Pipeline;
use super::host::HostEnsemble;
use super::tuned::{TunedEnsemble, TunedEvaluator};
use crate::{Gpu, Preset};

pub(crate) fn evaluator(
    gpu: &Gpu,
    wavefunction: &Wavefunction,
    preset: Preset,
) -> Result<Box<dyn Evaluator>> {
    gpu.check_serves(preset)?;
    match preset {
        Preset::Era2005 => Ok(Box::new(Pipeline::new(gpu, wavefunction)?)),
        Preset::Tuned => Ok(Box::new(TunedEvaluator::new(gpu, wavefunction)?)),
    }
}

/// One that suits a run of about `walker_steps`.
pub(crate) fn ensemble(
    gpu: &Gpu,
    wavefunction: &Wavefunction,
    preset: Preset,
    walker_steps: u64,
) -> Result<Box<dyn Ensemble>> {
    wavefunction.validate()?;
    check_resolution(wavefunction)?;
    let wavefunction = &wavefunction.balanced().0;
    match preset {
        Preset::Era2005 => {
            let evaluator = evaluator(gpu, wavefunction, preset)?;
            Ok(Box::new(
                HostEnsemble::new(evaluator, wavefunction).on_all_cores(),
            ))
        }
        Preset::Tuned => Ok(Box::new(TunedEnsemble::new(
            gpu,
            wavefunction,
            walker_steps,
        )?)),
    }
}

/// Electrons sit on float32's grid, which is coarser far from the origin. The relative error of the
/// energy is about the square of its spacing over the size of an atom's core, which is 1/Z.
pub(super) fn check_resolution(psi: &Wavefunction) -> Result<()> {
    const COARSEST: f64 = 0.004;
    let origin = psi.origin();
    for nucleus in &psi.nuclei {
        let distance = (nucleus.centre() - origin).amax();
        let farthest = COARSEST / f64::from(f32::EPSILON) / nucleus.effective_charge().max(1.0);
        ensure!(
            distance <= farthest,
            "the atom {:?} is {distance:.0} bohr from the middle of the molecule, but float32 \
             resolves its core only within {farthest:.0}; bring the fragments nearer",
            nucleus.label
        );
    }
    Ok(())
}
