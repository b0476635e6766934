//! `fragmath fluid`.

mod film;
mod mask;

use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Result, ensure};
use fragmath::formats::npy;
use fragmath::pde::fluid::{Fluid, FluidOptions, Scene};

use crate::outputs::all_written;
use crate::report::duration;
use crate::session::Session;
use crate::window::{self, Stirrer};
use crate::{interrupt, progress};
use film::Film;
use mask::Mask;

const USUAL_TIME: f64 = 10.0;
/// More than this would take days.
const MOST_STEPS: f64 = 1e8;

#[derive(clap::Args)]
pub struct Arguments {
    /// What drives the flow [default: cavity, or obstacle if there is a mask]
    #[arg(long, value_enum)]
    scene: Option<Scene>,
    /// The Reynolds number, of the cavity's side or the cylinder's diameter
    #[arg(long, default_value_t = FluidOptions::default().reynolds)]
    reynolds: f64,
    /// The cells from bottom to top
    #[arg(long, default_value_t = FluidOptions::default().size)]
    size: usize,
    /// When to stop. In one unit, the lid or the stream moves as far as the domain is high
    /// [default: 10; with --window and no pictures to save, when the window is closed]
    #[arg(long)]
    time: Option<f64>,
    #[command(flatten)]
    mask: Mask,
    /// What to save: the last velocity (.npy), the last picture (.png) or an animation (.gif).
    /// Repeat it for several
    #[arg(short, long, value_name = "FILE", value_parser = Output::parse)]
    output: Vec<Output>,
    #[command(flatten)]
    film: Film,
}

#[derive(Clone)]
enum Output {
    Velocity(PathBuf),
    Still(PathBuf),
    Animation(PathBuf),
}

impl Output {
    fn parse(text: &str) -> Result<Self, &'static str> {
        let path = PathBuf::from(text);
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        match extension.to_str() {
            Some("npy") => Ok(Self::Velocity(path)),
            Some("png") => Ok(Self::Still(path)),
            Some("gif") => Ok(Self::Animation(path)),
            _ => Err("it must end in .npy, .png or .gif"),
        }
    }

    fn path(&self) -> &PathBuf {
        let (Self::Velocity(path) | Self::Still(path) | Self::Animation(path)) = self;
        path
    }
}

/// What the steps so far add up to.
#[derive(Default)]
struct Tally {
    steps: usize,
    cycles: usize,
    divergence: f64,
    seconds: f64,
}

impl Tally {
    /// Takes one step toward time `until`, and gives its duration.
    fn step(&mut self, fluid: &mut Fluid, until: f64) -> Result<f64> {
        let start = Instant::now();
        let step = fluid.step_toward(until)?;
        self.steps += 1;
        self.cycles += step.cycles;
        self.divergence = step.divergence;
        self.seconds += start.elapsed().as_secs_f64();
        Ok(step.duration)
    }
}

impl Arguments {
    fn options(&self, session: &Session) -> Result<FluidOptions> {
        let mask = self.mask.read()?;
        let usual_scene = mask.as_ref().map_or(Scene::Cavity, |_| Scene::Obstacle);
        Ok(FluidOptions {
            scene: self.scene.unwrap_or(usual_scene),
            reynolds: self.reynolds,
            size: self.size,
            mask,
            dye: true,
            preset: session.preset(),
        })
    }

    pub fn run(self, session: &Session) -> Result<()> {
        let end = self.time.unwrap_or(USUAL_TIME);
        ensure!(
            end.is_finite() && end >= 0.0,
            "the time must be finite and not negative, but is {end}"
        );
        self.check_files(session)?;
        let options = FluidOptions {
            dye: self.film.shows_dye(&self.output) || window::wants_scene(),
            ..self.options(session)?
        };
        let mut fluid = Fluid::new(session.gpu_for(options.has_small_draws())?, &options)?;
        let steps = fluid.steps_to(end)?;
        ensure!(
            steps <= MOST_STEPS,
            "time {end:e} is {steps:.1e} steps away, but the limit is {MOST_STEPS:e}; ask for a shorter time, a smaller size or a higher Reynolds number"
        );
        let mut tally = Tally::default();
        let mut stirrer = Stirrer::new(session.gpu()?, self.film.view);
        interrupt::catch()?;
        let endless =
            window::wants_scene() && self.time.is_none() && !self.film.has_pictures(&self.output);
        let mut attempts = self
            .film
            .record(&self.output, &mut fluid, |fluid, fraction| {
                let until = if endless { f64::MAX } else { end * fraction };
                let is_due =
                    |fluid: &Fluid| fluid.time() < until && (!endless || window::wants_scene());
                while is_due(fluid) && !interrupt::is_requested() {
                    stirrer.show(fluid)?;
                    let duration = tally.step(fluid, until)?;
                    if !endless {
                        let to_come = ((end - fluid.time()) / duration).round() as usize;
                        progress::steps(tally.steps, tally.steps.saturating_add(to_come), || {
                            format!("time {:.3} of {end}", fluid.time())
                        });
                    }
                }
                Ok(())
            })?;
        for output in &self.output {
            if let Output::Velocity(path) = output {
                attempts.push(fluid.velocity().and_then(|field| npy::write(path, &field)));
            }
        }

        let finished = endless || fluid.time() >= end;
        let remark = if finished { "" } else { " (interrupted)" };
        let [across, up] = fluid.cells();
        let rate = tally.steps as f64 / tally.seconds.max(1e-9);
        let report = session
            .report()?
            .field("scene", options.scene.to_string())
            .field("reynolds", options.reynolds)
            .shown("cells", [across, up], format_args!("{across} × {up}"))
            .shown(
                "time",
                fluid.time(),
                format_args!("{}{remark}", fluid.time()),
            )
            .data("finished", finished)
            .field("steps", tally.steps)
            .field("cycles", tally.cycles)
            .shown(
                "divergence",
                tally.divergence,
                format_args!("{:.1e}", tally.divergence),
            )
            .data("seconds", tally.seconds)
            .line("elapsed", duration(tally.seconds))
            .data("steps_per_second", rate)
            .line("speed", format_args!("{rate:.0} steps/s"));
        attempts.push(session.print(&report));
        all_written(attempts)
    }

    fn check_files(&self, session: &Session) -> Result<()> {
        let outputs = self.output.iter().map(Output::path);
        let files = session.files().inputs(&self.mask.mask);
        let files = files.outputs(outputs, &["npy", "png", "gif"]);
        self.film.with_frames(files)?.check()
    }
}
