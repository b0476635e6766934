//! Keeping a checkpoint up to date while its run goes on.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::Result;

use super::{Lock, read, write};
use crate::qmc::{Checkpoint, Series, Team};

/// Saves are at least this far apart, and further if they would take over 2% of the time.
const INTERVAL: Duration = Duration::from_secs(2);

/// The checkpoint file of a [`Series`]. Every rank reads it, and the leader locks and writes it.
#[derive(Debug)]
pub struct Keeper {
    path: PathBuf,
    lock: Option<Lock>,
    next_save: Instant,
}

impl Keeper {
    /// Takes charge of the file at `path`, which need not exist, or fails if another run has it.
    pub fn open(path: impl AsRef<Path>, team: &Team) -> Result<Self> {
        Ok(Self {
            lock: team.leads().then(|| Lock::take(&path)).transpose()?,
            path: path.as_ref().to_owned(),
            next_save: Instant::now(),
        })
    }

    /// The saved run, if there is one.
    pub fn read(&self) -> Result<Option<Checkpoint>> {
        self.path.exists().then(|| read(&self.path)).transpose()
    }

    /// Saves the series.
    pub fn save(&mut self, series: &mut Series) -> Result<()> {
        let start = Instant::now();
        let checkpoint = series.checkpoint()?;
        if self.lock.is_some() {
            write(&self.path, &checkpoint)?;
        }
        self.next_save = start + INTERVAL.max(50 * start.elapsed());
        Ok(())
    }

    /// Saves the series if it has not been saved for some seconds.
    pub fn save_if_due(&mut self, series: &mut Series) -> Result<()> {
        match series.team().follow(Instant::now() >= self.next_save)? {
            true => self.save(series),
            false => Ok(()),
        }
    }
}

/// Advances `series` until it is finished or `is_stopped` says so, and calls `report` as it goes.
/// With a `keeper`, it saves the series every few seconds and at the end.
///
/// On several ranks, `is_stopped` must give all of them the same answer.
pub fn advance_and_keep(
    series: &mut Series,
    mut keeper: Option<&mut Keeper>,
    mut is_stopped: impl FnMut(&mut Series) -> Result<bool>,
    mut report: impl FnMut(&Series),
) -> Result<()> {
    while !series.is_finished() && !is_stopped(series)? {
        series.advance()?;
        report(series);
        if let Some(keeper) = &mut keeper {
            keeper.save_if_due(series)?;
        }
    }
    keeper.map_or(Ok(()), |keeper| keeper.save(series))
}
