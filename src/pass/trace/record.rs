//! Looking at every draw, and choosing which to keep.

use std::collections::VecDeque;

use anyhow::Result;
use serde_json::json;

use super::Drawn;
use super::colour::palette;
use super::finding::{Finding, NonFinite};
use super::passes::Passes;
use super::provenance::Provenance;
use super::step::{Binding, Step};
use super::store::{Favourite, Store};
use crate::gl::{AnyTexture, History};

const FIRST_DRAWS: u64 = 48;
/// A run of small textures keeps this many of its first draws.
const FIRST_SMALL_DRAWS: u64 = 500;
const LAST_DRAWS: usize = 32;
/// These are kept before the first NaN, the first infinity and the first failure.
const DRAWS_LEADING_UP: usize = 12;

#[derive(Default)]
pub(super) struct Record {
    /// The size of the page, in bytes. Memory holds about four times as much.
    budget: usize,
    renderer: String,
    pub(super) draws: u64,
    /// The draws that were counted but not looked at.
    unwatched: u64,
    pub(super) firsts: [Option<Finding>; 2],
    first_failure: Option<u64>,
    /// Why the run ended, if it failed.
    pub(super) error: Option<String>,
    passes: Passes,
    kept: Vec<Step>,
    /// The least that the kept draws will take of the page.
    kept_bytes: usize,
    last: VecDeque<Step>,
    store: Store,
    provenance: Provenance,
}

impl Record {
    pub(super) fn new(budget: usize) -> Self {
        Self {
            budget,
            ..Self::default()
        }
    }

    pub(super) fn clear(&mut self) {
        *self = Self {
            provenance: self.provenance.after(self.draws),
            ..Self::new(self.budget)
        };
    }

    /// Counts a draw without looking at it.
    pub(super) fn skip(&mut self, drawn: &Drawn) {
        self.unwatched += 1;
        let pass = self.count(drawn);
        for input in drawn.call.inputs {
            self.provenance.note_read(input.texture, self.draws);
            self.provenance.side(input.texture);
        }
        self.provenance.note_writes(drawn, self.draws, pass);
    }

    /// Looks at a draw that has finished, or has failed with the message `failure`.
    pub(super) fn add(&mut self, drawn: &Drawn, failure: Option<String>) -> Result<()> {
        let pass = self.count(drawn);
        let mut step = Step::new(drawn, self.draws);
        if let Some(record) = pass.map(|pass| &self.passes.records[pass]) {
            (step.pass, step.repetition) = (pass, record.draws);
        }
        step.failure = failure;
        let bound = self.bind_textures(drawn, &mut step);
        if let (Err(error), None) = (&bound, &step.failure) {
            step.failure = Some(format!("{error:#}"));
        }
        let looked = self.judge(drawn, &mut step);
        self.last.push_back(step);
        if self.last.len() > LAST_DRAWS {
            match self.last.pop_front().expect("it is not empty") {
                old if old.is_kept => self.kept.push(old),
                old => old.keys().for_each(|key| self.store.release(key)),
            }
        }
        if self.store.numbers > self.budget / 2 {
            self.store.thin(self.budget, &self.favourites());
        }
        bound.and(looked)
    }

    fn count(&mut self, drawn: &Drawn) -> Option<usize> {
        if self.draws == 0 {
            self.renderer = drawn.pass.program.device().renderer.clone();
        }
        self.draws += 1;
        let pass = self.passes.number(drawn.pass, self.budget / 6)?;
        let record = &mut self.passes.records[pass];
        record.draws += 1;
        record.seconds += drawn.seconds;
        if drawn.seconds > 0.0 {
            record.fastest = record.fastest.min(drawn.seconds);
        }
        Some(pass)
    }

    /// Gives `step` its inputs and outputs. Those that cannot be read are still listed.
    fn bind_textures(&mut self, drawn: &Drawn, step: &mut Step) -> Result<()> {
        let call = drawn.call;
        let mut outcome = Ok(());
        let mut bind = |record: &mut Self, name: &str, texture: &AnyTexture, origin| {
            let is_target = call.targets.iter().any(|t| std::ptr::eq(*t, texture));
            let counts = |texel| !is_target || drawn.covers(texel);
            let key = record.provenance.next_serial();
            let held = record.store.hold(texture, key, record.budget, counts);
            Binding {
                variable: name.to_owned(),
                name: texture.name.clone(),
                side: record.provenance.side(texture),
                texture: held.map_err(|error| outcome = Err(error)).ok(),
                origin,
            }
        };
        for input in call.inputs {
            self.provenance.note_read(input.texture, self.draws);
            let origin = self.provenance.origin(input.texture.notes.history.get());
            (step.inputs).push(bind(self, &input.name, input.texture, Some(origin)));
        }
        let earlier: Vec<_> = call.targets.iter().map(|t| t.notes.history.get()).collect();
        if step.failure.is_none() {
            self.provenance.note_writes(drawn, self.draws, step.pass);
        }
        let outputs = drawn.pass.outputs().zip(call.targets).zip(earlier);
        for (((name, _), target), earlier) in outputs {
            if step.failure.is_some() {
                // It may have been drawn in part.
                let snapshot = None;
                (target.notes.history).set(History {
                    snapshot,
                    ..earlier
                });
            }
            let shows = step.failure.is_some() || drawn.may_leave_texels(target);
            let origin = shows.then(|| self.provenance.origin(earlier));
            step.outputs.push(bind(self, name, target, origin));
        }
        outcome
    }

    /// Finds what `step` wrote that is not a number, and decides whether it is kept.
    fn judge(&mut self, drawn: &Drawn, step: &mut Step) -> Result<()> {
        if step.failure.is_none() {
            step.findings = (NonFinite::ALL.iter().filter_map(|&o| self.find(step, o))).collect();
        }
        let is_first_failure = step.failure.is_some() && self.first_failure.is_none();
        if is_first_failure {
            self.first_failure = Some(step.draw);
        }
        let mut is_first = is_first_failure;
        let mut news = Vec::new();
        for finding in &step.findings {
            let kind = finding.kind as usize;
            let of_run = self.firsts[kind].is_none();
            let of_pass = step.pass.is_some_and(|pass| {
                !std::mem::replace(&mut self.passes.records[pass].has_written[kind], true)
            });
            if of_run || (of_pass && self.kept_bytes < self.budget / 4) {
                news.push(finding.texel);
            }
            self.firsts[kind].get_or_insert_with(|| finding.clone());
            is_first |= of_run;
        }
        if is_first {
            let leading_up = self.last.iter_mut().rev().take(DRAWS_LEADING_UP);
            for earlier in leading_up.filter(|earlier| !earlier.is_kept) {
                earlier.is_kept = true;
                self.kept_bytes += earlier.least_bytes(&self.store);
            }
        }
        step.is_kept = is_first || !news.is_empty() || self.is_due(step);
        let looked = (news.into_iter()).try_for_each(|texel| self.look_closely(drawn, step, texel));
        if step.is_kept {
            self.kept_bytes += step.least_bytes(&self.store);
        }
        looked
    }

    fn find(&self, step: &Step, kind: NonFinite) -> Option<Finding> {
        step.outputs
            .iter()
            .enumerate()
            .find_map(|(output, target)| {
                let (texel, channel) = self.store.get(target.texture?).firsts[kind as usize]?;
                Some(Finding {
                    draw: step.draw,
                    pass: step.name.clone(),
                    texture: target.name.clone(),
                    texel,
                    channel,
                    output,
                    kind,
                })
            })
    }

    /// Whether an ordinary draw is kept. Each reason has its share of the page, so that early draws
    /// leave space for a pass that comes late.
    fn is_due(&self, step: &Step) -> bool {
        let is_small = step.draw <= FIRST_SMALL_DRAWS && self.store.numbers < self.budget / 32;
        let is_early = step.draw <= FIRST_DRAWS || is_small;
        let is_within = |share: usize| self.kept_bytes < self.budget / share;
        (is_early && is_within(8))
            || (step.repetition.is_power_of_two() && is_within(5))
            || ((step.repetition == 1 || step.failure.is_some()) && is_within(3))
    }

    /// Keeps what the fragment at `texel` most likely read: the same place, in texels and in
    /// proportion.
    fn look_closely(&mut self, drawn: &Drawn, step: &Step, texel: [usize; 2]) -> Result<()> {
        let call = drawn.call;
        let inputs = call.inputs.iter().map(|input| &input.texture);
        let bindings = step.inputs.iter().chain(&step.outputs);
        for (binding, texture) in bindings.zip(inputs.chain(call.targets)) {
            let scale = |axis: usize| texture.size[axis] as f64 / call.targets[0].size[axis] as f64;
            let in_proportion =
                [0, 1].map(|axis| ((texel[axis] as f64 + 0.5) * scale(axis)) as usize);
            if let Some(key) = binding.texture {
                (self.store).look_closely((key, texture), [texel, in_proportion], self.budget)?;
            }
        }
        Ok(())
    }

    fn steps(&self) -> impl DoubleEndedIterator<Item = &Step> + Clone {
        self.kept.iter().chain(&self.last)
    }

    /// The snapshots that matter most: those of what went wrong, and then of the last and first draws.
    fn favourites(&self) -> Vec<Favourite> {
        let firsts = self.firsts.iter().flatten().map(|finding| finding.draw);
        let wrong = (firsts.chain(self.first_failure))
            .filter_map(|draw| self.steps().find(|step| step.draw == draw));
        let ends = self.steps().next_back().into_iter();
        let ends = ends.chain(self.steps().next());
        let steps = (wrong.map(|step| (step, 0.8))).chain(ends.map(|step| (step, 0.5)));
        let favour = |(step, share)| Step::keys(step).map(move |key| Favourite { key, share });
        steps.flat_map(favour).collect()
    }

    pub(super) fn to_json(&self, reserved: usize) -> String {
        let text = self.passes.bytes + self.steps().map(Step::text_bytes).sum::<usize>();
        let budget = self.budget.saturating_sub(reserved + text);
        let mut data = json!({
            "renderer": self.renderer,
            "draws": self.draws,
            "unwatched": self.unwatched,
            "firsts": self.firsts.iter().flatten().collect::<Vec<_>>(),
            "firstFailure": self.first_failure,
            "error": self.error,
            "palette": palette(),
            "passes": self.passes.records,
            "sources": self.passes.sources,
            "steps": self.steps().collect::<Vec<_>>(),
        });
        data["textures"] = self.store.encode(budget, &self.favourites());
        data.to_string()
    }
}
