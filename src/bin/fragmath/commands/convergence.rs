//! What `solve` and `poisson` share: the tolerance, and the telling of how a solve went.

use std::path::PathBuf;
use std::time::Instant;

use anyhow::Result;
use fragmath::pde::solve::{Progress, Solution, Tolerance, Unsolved};

use crate::outputs::{Files, all_written};
use crate::plot::{self, Chart, Scale};
use crate::progress;
use crate::report::{self, Report, duration};
use crate::session::Session;

#[derive(clap::Args)]
pub struct Convergence {
    /// The most that the true relative residual may be [default: 1e-10 in solve and 1e-8 in poisson,
    /// or as little as f64 allows]
    #[arg(long, allow_negative_numbers = true)]
    tol: Option<f64>,
    /// Draw the history of the residual, even of a solve that fails
    #[arg(long, value_name = "FILE.svg", value_parser = plot::svg_path)]
    plot: Option<PathBuf>,
}

pub fn show_progress(
    Progress {
        iterations,
        residual,
        ..
    }: Progress,
) {
    progress::status(|| format!("iteration {iterations}, residual {residual:.1e}"));
}

impl Convergence {
    pub fn tolerance(&self, usual: Tolerance) -> Tolerance {
        self.tol.map_or(usual, Tolerance::Strict)
    }

    /// Runs `solve` and times it. If it misses its tolerance, how far it got is printed and plotted.
    pub fn watch<T>(
        &self,
        session: &Session,
        solve: impl FnOnce() -> Result<T>,
    ) -> Result<(T, f64)> {
        let start = Instant::now();
        let outcome = solve();
        let seconds = start.elapsed().as_secs_f64();
        if let Some(Unsolved { best, .. }) = outcome
            .as_ref()
            .err()
            .and_then(|error| error.downcast_ref())
        {
            let report = describe(session.report()?, best, false, seconds);
            if let Err(error) = all_written([self.plot(&best.history), session.print(&report)]) {
                report::note(format_args!("error: {error:#}"));
            }
        }
        Ok((outcome?, seconds))
    }

    /// Adds the plot to a command's `files`.
    pub fn with_plot(&self, files: Files) -> Files {
        files.outputs(&self.plot, &["svg"])
    }

    /// Plots `history`, if that was asked for.
    pub fn plot(&self, history: &[Progress]) -> Result<()> {
        (self.plot.iter()).try_for_each(|path| chart(history).save(path))
    }
}

/// Adds a solution to `report`.
pub fn describe<X>(
    report: Report,
    solution: &Solution<X>,
    converged: bool,
    seconds: f64,
) -> Report {
    let residual = solution.residual;
    let report = report
        .field("converged", converged)
        .field("iterations", solution.iterations)
        .field("rounds", solution.rounds)
        .shown("residual", residual, format!("{residual:.2e}"));
    let add_error =
        |report: Report, error: &f64| report.shown("backward_error", error, format!("{error:.2e}"));
    (solution.backward_error.iter().fold(report, add_error))
        .data("seconds", seconds)
        .line("elapsed", duration(seconds))
}

/// Says so if a solve succeeded by reaching the least residual that f64 allows.
pub fn with_floor(report: Report, at_floor: bool) -> Report {
    let remark = at_floor.then_some("Rounding in f64 allows no smaller residual for this system.");
    report
        .data("at_floor", at_floor)
        .text(remark.unwrap_or_default())
}

fn chart(history: &[Progress]) -> Chart {
    let points = |verified| {
        let chosen = history
            .iter()
            .filter(move |point| point.verified == verified);
        chosen.map(|point| [point.iterations as f64, point.residual])
    };
    let (x, y) = (
        ("iterations", Scale::Linear),
        ("relative residual", Scale::Log),
    );
    Chart::new("Convergence", x, y)
        .series("true, in f64", points(true))
        .series("estimated, in float32", points(false))
}
