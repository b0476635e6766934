//! From positions to Ψ and the local energy, a batch of walkers at a time.

use std::ops::Range;

use anyhow::{Result, ensure};

use super::constants::Supply;
use super::electrons;
use super::layout::Layout;
use super::nonlocal::{Evaluated, Nonlocal, NonlocalTextures, Quadrature};
use super::orbitals::{Orbitals, best_supply};
use super::shells::Atom;
use super::slater::{Slater, SlaterTextures};
use crate::pass::{Template, glsl, spans};
use crate::qmc::Wavefunction;
use crate::qmc::headroom::Headroom;
use crate::{Pass, PingPong, Texture};

/// The passes that evaluate one wavefunction.
pub(super) struct Evaluation {
    layout: Layout,
    electrons: Pass,
    jastrow: Pass,
    atoms: Vec<Atom>,
    orbitals: Orbitals,
    pub slater: Slater,
    combine: Pass,
    nonlocal: Option<Nonlocal>,
    total: Pass,
    /// The most walkers in a batch.
    batch: usize,
}

/// Walkers to evaluate, with what comes of it, and textures to work in.
pub(super) struct Trial {
    /// By electron.
    pub positions: Texture,
    /// By electron: ∇ln Ψ, and the kinetic energy.
    pub gradients: Texture,
    /// By walker: ln|Ψ|, its sign, the kinetic energy and the potential.
    pub values: Texture,
    /// By walker: the outputs of `sums.frag`, if there is a non-local energy.
    pub nonlocal: Vec<Texture>,
    /// The outputs of `electrons.frag`, by electron of a batch.
    electrons: [Texture; 2],
    /// Those of the Jastrow pass.
    jastrow: [Texture; 2],
    slater: SlaterTextures,
    derivatives: PingPong,
    quadrature: Option<NonlocalTextures>,
}

impl Evaluation {
    /// The passes that suit a job of `evaluations` walkers in all.
    pub fn new(
        layout: &Layout,
        psi: &Wavefunction,
        quadrature: Quadrature,
        evaluations: u64,
    ) -> Result<Self> {
        let occupied = psi.occupied_orbitals();
        let headroom = [0, 1].map(|spin| Headroom::new(psi, spin));
        let atoms = Atom::all(layout, psi, &occupied, &headroom);
        let jastrow =
            Template::new(glsl!("qmc/tuned/jastrow.frag")).replace("TERMS", &layout.jastrow.source);
        let slater = Slater::new(layout, psi, &occupied)?;
        let nonlocal = Nonlocal::new(layout, psi, quadrature)?;
        let total = Template::new(glsl!("qmc/tuned/total.frag"))
            .replace("EXPANSION", &slater.expansion)
            .replace("IS_NONLOCAL", nonlocal.is_some())
            .replace("REPULSION", psi.nuclear_repulsion());
        let electrons = electrons_in(layout, nonlocal.as_ref(), evaluations);
        let supply = best_supply(layout, &atoms, slater.orbital_packs, electrons);
        Ok(Self {
            layout: layout.clone(),
            batch: batch(layout, &slater)?
                .min(nonlocal.as_ref().map_or(usize::MAX, Nonlocal::batch)),
            nonlocal,
            electrons: layout.pass("electrons", electrons::template(layout, psi, &headroom)?)?,
            jastrow: layout.pass("jastrow", jastrow)?,
            orbitals: Orbitals::new(layout, &atoms, slater.orbital_packs, supply)?,
            atoms,
            slater,
            combine: layout.pass("combine", Template::new(glsl!("qmc/tuned/combine.frag")))?,
            total: layout.pass("total", total)?,
        })
    }

    /// Changes to faster passes, if the job has grown to `evaluations` walkers and is worth them.
    pub fn expect(&mut self, evaluations: u64) -> Result<()> {
        let (layout, packs) = (&self.layout, self.slater.orbital_packs);
        let electrons = electrons_in(layout, self.nonlocal.as_ref(), evaluations);
        if self.orbitals.supply != best_supply(layout, &self.atoms, packs, electrons) {
            self.orbitals = Orbitals::new(layout, &self.atoms, packs, Supply::Pasted)?;
        }
        Ok(())
    }

    /// How many textures of [`Trial::nonlocal`] there are.
    pub fn nonlocal_results(&self) -> usize {
        if self.nonlocal.is_some() { 2 } else { 0 }
    }

    /// The textures for up to `walkers`.
    pub fn trial(&self, walkers: usize) -> Result<Trial> {
        let (layout, batch) = (&self.layout, walkers.min(self.batch));
        let by_electron = |name, walkers| layout.zeros(name, walkers * layout.electrons());
        Ok(Trial {
            positions: by_electron("trial positions", walkers)?,
            gradients: by_electron("trial gradients", walkers)?,
            values: layout.zeros("trial values", walkers)?,
            nonlocal: layout.several("trial non-local", walkers, self.nonlocal_results())?,
            quadrature: (self.nonlocal.as_ref().map(|n| n.textures(batch))).transpose()?,
            electrons: [
                by_electron("electrons", batch)?,
                by_electron("potentials", batch)?,
            ],
            jastrow: [
                by_electron("Jastrow derivatives", batch)?,
                by_electron("shares", batch)?,
            ],
            slater: self.slater.textures(layout, batch)?,
            derivatives: PingPong::new(by_electron("Slater derivatives", batch)?)?,
        })
    }

    /// Evaluates the first `walkers` of `trial`.
    pub fn draw(&self, trial: &mut Trial, walkers: usize) -> Result<()> {
        spans(walkers, self.batch).try_for_each(|batch| self.draw_batch(trial, batch))
    }

    fn draw_batch(&self, trial: &mut Trial, walkers: Range<usize>) -> Result<()> {
        let layout = &self.layout;
        let items = walkers.start * layout.electrons()..walkers.end * layout.electrons();
        let region = layout.around(items.len());

        self.electrons
            .input("positions", &trial.positions)
            .uniform("first_electron", items.start)
            .within(region)
            .cost(10 * layout.electrons())
            .draw(&mut trial.electrons)?;
        let [electrons, potentials] = &trial.electrons;
        (layout.jastrow.parameters().supply(self.jastrow.begin()))
            .input("positions", &trial.positions)
            .uniform("first_electron", items.start)
            .within(region)
            .cost(100 * layout.jastrow.iterations)
            .draw(&mut trial.jastrow)?;
        let [jastrow_derivatives, shares] = &trial.jastrow;

        self.orbitals
            .draw_values(electrons, region, &mut trial.slater.orbitals)?;
        self.slater.draw(layout, walkers.len(), &mut trial.slater)?;
        let weights = trial.slater.orbitals.current();
        self.orbitals
            .draw_derivatives(electrons, weights, region, &mut trial.derivatives)?;

        self.combine
            .input("slater", trial.derivatives.current())
            .input("jastrow", jastrow_derivatives)
            .uniform("first_electron", items.start)
            .items(items)
            .draw(&mut trial.gradients)?;
        if let Some((nonlocal, textures)) = self.nonlocal.as_ref().zip(trial.quadrature.as_mut()) {
            let batch = Evaluated {
                walkers: walkers.clone(),
                positions: &trial.positions,
                electrons,
                jastrow_shares: shares,
                weights,
            };
            nonlocal.draw(&batch, &self.orbitals, textures, &mut trial.nonlocal)?;
        }
        self.slater
            .with_expansion(self.total.begin(), layout, walkers.len(), &trial.slater)
            .input("gradients", &trial.gradients)
            .input("shares", shares)
            .input("potentials", potentials)
            .inputs("nonlocal", &trial.nonlocal)
            .uniform("first_walker", walkers.start)
            .items(walkers)
            .draw(&mut trial.values)
    }
}

/// The places at which `evaluations` walkers need the orbitals.
fn electrons_in(layout: &Layout, nonlocal: Option<&Nonlocal>, evaluations: u64) -> u64 {
    let each = layout.electrons() + nonlocal.map_or(0, Nonlocal::points_per_walker);
    evaluations.saturating_mul(each as u64)
}

/// The most walkers whose stacked packs fit one texture, and a fair share of memory.
fn batch(layout: &Layout, slater: &Slater) -> Result<usize> {
    let limits = layout.gpu.limits();
    let texels = limits.batch_texels;
    let [one, other] = slater.stacks(layout).map(|[items, packs]| {
        let fit = limits.texture_side / packs * layout.stream.width() / items;
        fit.min((texels / (items * packs)).max(1))
    });
    ensure!(
        one.min(other) > 0,
        "the Slater matrices of one walker do not fit a texture size limit of {}",
        limits.texture_side
    );
    Ok(one.min(other))
}
