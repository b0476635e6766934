//! `fragmath qmc`.

mod history;
mod ranks;
mod summary;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use fragmath::formats::check_writable;
use fragmath::formats::checkpoint::{Keeper, advance_and_keep};
use fragmath::qmc::{Input, Options, Series, Team, UnsoundTimeStep};

use super::energy::InputArguments;
use crate::outputs::{OWN_FORMAT, all_written};
use crate::session::Session;
use crate::window::Walkers;
use crate::{interrupt, plot, progress, report};

#[derive(clap::Args)]
#[command(after_help = "The flags of the input file are the defaults.")]
pub struct Arguments {
    #[command(flatten)]
    input: InputArguments,
    #[command(flatten)]
    options: Options,
    /// Save the run here as it goes, and resume it if the file exists
    #[arg(long, value_name = "FILE")]
    checkpoint: Option<PathBuf>,
    /// Write the energy of each step as a table
    #[arg(long, value_name = "FILE.csv")]
    csv: Option<PathBuf>,
    /// Draw the energy of each step, or the extrapolation of several time steps
    #[arg(long, value_name = "FILE.svg", value_parser = plot::svg_path)]
    plot: Option<PathBuf>,
}

impl Arguments {
    pub fn run(self, session: &Session) -> Result<()> {
        let team = ranks::join(session)?;
        let outcome = team.conclude(self.run_in(&team, session));
        // The launcher ends a job as soon as any rank fails, so only the one that says why may do so.
        if team.leads() { outcome } else { Ok(()) }
    }

    fn run_in(&self, team: &Team, session: &Session) -> Result<()> {
        if team.leads() {
            self.check_files(session)?;
        }
        let open = |path| Keeper::open(path, team);
        let mut keeper = self.checkpoint.as_ref().map(open).transpose()?;
        let input = self.input.read()?;
        let name = self.input.input.display();
        (self.options.check(&input)).with_context(|| format!("cannot sample {name}"))?;
        if input.asks_for_optimization && team.leads() {
            report::note(format_args!(
                "note: {name} asks for optimisation, but is sampled as written; \
                 `fragmath optimize {name} -o OUT.ckmf` optimises it"
            ));
        }
        let mut series = self.series(session, &input, team, keeper.as_ref())?;
        let walked = walk(
            &mut series,
            keeper.as_mut(),
            Walkers::new(&input.wavefunction),
        );
        if !team.leads() {
            return walked;
        }
        let title = self.input.input.file_name().unwrap_or_default();
        let draw = |path| history::chart(&title.to_string_lossy(), &series).save(path);
        let has_result = !walked.as_ref().is_err_and(|e| e.is::<UnsoundTimeStep>());
        let print = || session.print(&summary::describe(session.report()?, &series));
        all_written([
            walked,
            if has_result { print() } else { Ok(()) },
            (self.csv.as_deref()).map_or(Ok(()), |path| history::write_csv(path, &series)),
            self.plot.as_deref().map_or(Ok(()), draw),
        ])
    }

    fn check_files(&self, session: &Session) -> Result<()> {
        let files = self.input.files(session);
        let files = match self.saved_run() {
            // Reading it will show whether it is a checkpoint, whatever it is called.
            Some(path) => {
                check_writable(path).with_context(|| format!("cannot write {}", path.display()))?;
                files.input(path)
            }
            None => files.outputs(&self.checkpoint, OWN_FORMAT),
        };
        let files = files.outputs(&self.csv, &["csv", "txt", "dat"]);
        files.outputs(&self.plot, &["svg"]).check()
    }

    fn saved_run(&self) -> Option<&Path> {
        self.checkpoint.as_deref().filter(|path| path.exists())
    }

    fn series(
        &self,
        session: &Session,
        input: &Input,
        team: &Team,
        keeper: Option<&Keeper>,
    ) -> Result<Series> {
        let saved = keeper.map_or(Ok(None), Keeper::read)?;
        let gpu = session.gpu_for(self.options.has_small_draws(input))?;
        let series = Series::open(gpu, input, &self.options, session.preset(), team, saved);
        let Some(name) = self.saved_run().map(Path::display) else {
            return series;
        };
        let series = series.with_context(|| format!("cannot resume from {name}"))?;
        if team.leads() {
            let (done, _) = series.steps();
            report::note(format_args!("resuming from {name} after {done} steps"));
        }
        Ok(series)
    }
}

/// Takes the steps, and keeps the checkpoint up to date.
fn walk(series: &mut Series, keeper: Option<&mut Keeper>, mut view: Walkers) -> Result<()> {
    let interrupted = interrupt::catch()?;
    let is_stopped = |series: &mut Series| {
        let is_stopped = series.team().any(interrupt::is_requested())?;
        if !is_stopped {
            view.show(series, interrupted)?;
        }
        Ok(is_stopped)
    };
    advance_and_keep(series, keeper, is_stopped, show_progress)?;
    if series.is_finished()
        && let Some(advice) = summary::advice(&series.finish()?)
        && series.team().leads()
    {
        report::note(advice);
    }
    Ok(())
}

fn show_progress(series: &Series) {
    match series.steps() {
        (done, Some(total)) => progress::steps(done as usize, total as usize, || series.status()),
        (done, None) => progress::status(|| format!("step {done}, {}", series.status())),
    }
}
