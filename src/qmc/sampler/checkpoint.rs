//! All that a run needs to go on, and the checks that it is the same run.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail, ensure};
use ndarray::Array3;
use serde::{Deserialize, Serialize};

use super::fingerprint::fingerprint;
use super::progress::{Progress, Share};
use super::team::Team;
use crate::qmc::engine::Walkers;
use crate::qmc::{Method, Settings, Wavefunction};

/// A run at the end of some step. [`formats::checkpoint`](crate::formats::checkpoint) saves it.
// Files hold these types by the names of their fields. A new field needs `#[serde(default)]`, and a
// renamed one `#[serde(alias)]`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Checkpoint {
    identity: Identity,
    progress: Progress,
    coordinates: Vec<f64>,
    ages: Vec<u32>,
    /// The fields above are rank 0's.
    #[serde(default)]
    other_ranks: Vec<Rank>,
    /// The runs at the other time steps of a list.
    #[serde(default)]
    other_runs: Vec<Checkpoint>,
}

/// What one rank has of its own.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Rank {
    share: Share,
    coordinates: Vec<f64>,
    ages: Vec<u32>,
}

/// What must not change when a run resumes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Identity {
    wavefunction: u64,
    settings: BTreeMap<String, String>,
}

impl Checkpoint {
    /// The leader's holds the walkers of every rank.
    pub(super) fn gather(
        identity: &Identity,
        progress: &Progress,
        walkers: Walkers,
        team: &Team,
    ) -> Result<Self> {
        let own = Rank {
            share: progress.share(),
            coordinates: walkers.positions.iter().copied().collect(),
            ages: walkers.ages,
        };
        let mut other_ranks = Vec::new();
        team.combine((!team.leads()).then_some(&own).cloned(), |all| {
            other_ranks.extend(all.into_iter().flatten());
            Ok(())
        })?;
        Ok(Self {
            identity: identity.clone(),
            progress: progress.clone(),
            coordinates: own.coordinates,
            ages: own.ages,
            other_ranks,
            other_runs: Vec::new(),
        })
    }

    pub(in crate::qmc) fn joined(self, other_runs: Vec<Self>) -> Self {
        Self { other_runs, ..self }
    }

    /// One for each time step, if it has this many.
    pub(in crate::qmc) fn split(mut self, runs: usize) -> Result<Vec<Self>> {
        let mut all = std::mem::take(&mut self.other_runs);
        all.insert(0, self);
        let steps = all
            .iter()
            .map(|run| run.progress.schedule.time_step.to_string());
        ensure!(
            all.len() == runs,
            "the checkpoint is of a run with dt {}",
            steps.collect::<Vec<_>>().join(",")
        );
        Ok(all)
    }

    /// The Ψ that it is of, if that is `psi` with the cusps that version 0.1.0 fitted.
    pub(super) fn earlier_form(&self, psi: &Wavefunction) -> Option<Wavefunction> {
        let is_it = |psi: &Wavefunction| fingerprint(psi) == self.identity.wavefunction;
        let may_differ = !is_it(psi) && !psi.cusps.is_empty();
        may_differ
            .then(|| psi.with_unrounded_cusps().ok())?
            .filter(is_it)
    }

    /// Takes it apart, if it belongs to this run.
    pub(super) fn open(
        mut self,
        identity: &Identity,
        settings: &Settings,
        electrons: usize,
        team: &Team,
    ) -> Result<(Progress, Walkers)> {
        ensure!(
            self.identity.wavefunction == identity.wavefunction,
            "the checkpoint is of another wavefunction"
        );
        for (name, saved) in &self.identity.settings {
            if let Some(asked) = identity.settings.get(name).filter(|&asked| asked != saved) {
                bail!("the checkpoint is of a run with {name} {saved}, not {asked}");
            }
        }
        let (saved, asked) = (1 + self.other_ranks.len(), team.ranks());
        ensure!(
            saved == asked,
            "the checkpoint is of a run with ranks {saved}, not {asked}"
        );
        if !team.leads() {
            let own = self.other_ranks.swap_remove(team.rank() - 1);
            self.progress.set_share(own.share);
            (self.coordinates, self.ages) = (own.coordinates, own.ages);
        }
        let (progress, walkers) = (self.progress, self.ages.len());
        let (saved, asked) = (progress.schedule.time_step, settings.time_step);
        ensure!(
            saved == asked || settings.choose_time_step,
            "the checkpoint is of a run with dt {saved}, not {asked}"
        );
        if let Some(seed) = settings.seed.filter(|&seed| seed != progress.seed) {
            let saved = progress.seed;
            bail!("the checkpoint is of a run with seed {saved}, not {seed}");
        }
        let positions = Array3::from_shape_vec((walkers, electrons, 3), self.coordinates).ok();
        let positions = positions.filter(|_| walkers > 0 && progress.walkers() == walkers);
        let positions = positions.context("the parts of the checkpoint do not fit together")?;
        let ages = self.ages;
        Ok((progress, Walkers { positions, ages }))
    }
}

impl Identity {
    /// The number of production steps is left out, so that a finished run can be extended.
    pub fn new(psi: &Wavefunction, settings: &Settings, preset: &str) -> Self {
        let (s, b) = (settings, &settings.branching);
        let mut named: Vec<(&str, &dyn ToString)> = vec![
            ("preset", &preset),
            ("method", &s.method),
            ("walkers", &s.walkers),
            ("equilibration", &s.equilibration),
            ("dt_equilibration", &s.first_time_step),
            ("ramp", &s.ramp),
            ("old_walker_acceptance_parameter", &s.max_age),
            ("rel_cutoff", &s.outlier_cutoff),
        ];
        if s.method == Method::Dmc {
            named.extend::<[(&str, &dyn ToString); 5]>([
                ("branching_threshold", &b.split_above),
                ("fusion_threshold", &b.merge_below),
                ("limit_branching", &b.limit_splits),
                ("population_control_parameter", &b.feedback),
                ("correct_population_size_bias", &b.undo_feedback),
            ]);
        }
        let as_text = |(name, value): (&str, &dyn ToString)| (name.to_owned(), value.to_string());
        Self {
            wavefunction: fingerprint(psi),
            settings: named.into_iter().map(as_text).collect(),
        }
    }
}
