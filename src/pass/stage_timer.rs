//! Sharing the time of some work among its stages.

use web_time::Instant;

/// The share of the passes whose names begin with the same word.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct StageTime {
    /// That word.
    pub name: String,
    /// From their first draw until another stage's, in seconds.
    pub seconds: f64,
    /// How many times they were drawn.
    pub passes: usize,
}

#[derive(Default)]
pub(super) struct StageTimer {
    pub(super) stages: Vec<StageTime>,
    /// The stage being drawn, and since when.
    pub(super) running: Option<(usize, Instant)>,
}

impl StageTimer {
    pub(super) fn stop(&mut self) {
        if let Some((stage, since)) = self.running.take() {
            self.stages[stage].seconds += since.elapsed().as_secs_f64();
        }
    }

    pub(super) fn index_of(&mut self, name: &str) -> usize {
        let known = self.stages.iter().position(|stage| stage.name == name);
        known.unwrap_or_else(|| {
            self.stages.push(StageTime {
                name: name.to_owned(),
                seconds: 0.0,
                passes: 0,
            });
            self.stages.len() - 1
        })
    }
}
