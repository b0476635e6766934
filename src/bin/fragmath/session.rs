//! The options that every command shares, and the device that they choose.

use std::cell::OnceCell;
use std::path::PathBuf;

use anyhow::Result;
use clap::ArgAction;
use fragmath::pass::{ShaderCache, Trace, expect_small_draws};
use fragmath::{Api, Backend, Gpu, GpuOptions, Preset};

use crate::interrupt;
use crate::outputs::{Files, all_written};
use crate::progress;
use crate::report::{self, Report};
use crate::window::{self, View};

#[derive(clap::Args)]
#[command(next_help_heading = "Shared options")]
pub struct SharedOptions {
    /// Which design of the kernels to use [default: tuned]
    #[arg(long, global = true, value_enum)]
    preset: Option<Preset>,
    /// How shaders are run
    #[arg(long, global = true, value_enum, default_value_t)]
    backend: Backend,
    /// A device's number or part of its name, as `doctor` lists them [default: the best one]
    #[arg(long, global = true)]
    device: Option<String>,
    /// Which OpenGL to use [default: FRAGMATH_API, or gl, or es where there is no gl]
    #[arg(long, global = true, value_enum, ignore_case = true)]
    api: Option<Api>,
    /// Fail rather than render in software
    #[arg(long, global = true)]
    require_hardware: bool,
    /// Print the result as JSON
    #[arg(long, global = true)]
    json: bool,
    /// Where shaders are saved [default: FRAGMATH_CACHE_DIR, or the user's cache folder]
    #[arg(long, global = true, value_name = "DIR")]
    cache_dir: Option<PathBuf>,
    /// Pretend to be a card whose textures have at most N texels on a side
    #[arg(long, global = true, value_name = "N")]
    max_texture_size: Option<usize>,
    /// Pretend to be a card that draws to at most N textures at once
    #[arg(long, global = true, value_name = "N")]
    max_render_targets: Option<usize>,
    /// Write DIR/index.html, a page that steps through the passes and their textures
    #[arg(long, global = true, value_name = "DIR")]
    trace: Option<PathBuf>,
    /// Watch the work in a window, with pause and single step
    #[arg(long, global = true, value_name = "VIEW", num_args = 0..=1, require_equals = true, default_missing_value = "scene")]
    window: Option<View>,
    /// Open the window paused at the first step
    #[arg(long, global = true, requires = "window")]
    paused: bool,
    /// Cover targets with an oversized triangle, not a quad (USE_TRIANGLES)
    #[arg(long, global = true, action = ArgAction::Set, default_value_t = true, value_name = "BOOL")]
    use_triangles: bool,
    /// Load compiled shaders from the cache (REUSE_SHADERS)
    #[arg(long, global = true, action = ArgAction::Set, default_value_t = true, value_name = "BOOL")]
    reuse_shaders: bool,
    /// Show each generated shader on stderr (PRINT_SHADER)
    #[arg(long, global = true)]
    print_shader: bool,
    /// Wait for the GPU after every pass (INT_FINISHES)
    #[arg(long, global = true)]
    finish_each_pass: bool,
}

/// One run of a command.
pub struct Session {
    options: SharedOptions,
    trace: Option<Trace>,
    gpu: OnceCell<Gpu>,
    preferred_device: OnceCell<Option<String>>,
}

impl Session {
    /// Runs `command` with the window and the trace that `options` ask for.
    pub fn run(
        mut options: SharedOptions,
        has_scene: bool,
        command: impl FnOnce(&Self) -> Result<()>,
    ) -> Result<()> {
        options.window = (options.window).map(|view| if has_scene { view } else { View::Passes });
        if let Some(view) = options.window {
            window::open(view, options.paused)?;
        }
        let trace = options.trace.as_ref().map(Trace::new);
        let session = Self {
            trace: trace.or(GpuOptions::default().trace),
            options,
            gpu: OnceCell::new(),
            preferred_device: OnceCell::new(),
        };
        let outcome = command(&session);
        // The trace of a run that failed on the way is the one most worth having.
        let trace = session.trace.as_ref();
        let trace = trace.filter(|trace| outcome.is_ok() || !trace.is_empty());
        let saved = trace.map_or(Ok(()), |trace| {
            if let Err(error) = &outcome {
                trace.note_error(error);
            }
            for finding in trace.first_infinity().iter().chain(&trace.first_nan()) {
                report::note(format_args!("{finding}"));
            }
            report::note(format_args!("the trace is in {}", trace.save()?.display()));
            Ok(())
        });
        let outcome =
            all_written([outcome, saved]).and_then(|()| match interrupt::is_requested() {
                true => Ok(()),
                false => window::linger(),
            });
        window::close();
        outcome
    }

    /// The start of a command's list of files, which holds the page of the trace if there is one.
    pub fn files(&self) -> Files {
        let from_environment = std::env::var_os("FRAGMATH_TRACE").map(PathBuf::from);
        let folder = self.options.trace.clone().or(from_environment);
        match folder.filter(|_| self.trace.is_some()) {
            Some(folder) => Files::default()
                .folder(&folder)
                .output(folder.join("index.html"), &["html"]),
            None => Files::default(),
        }
    }

    pub fn preset(&self) -> Preset {
        self.options.preset.unwrap_or_default()
    }

    /// The presets to compare: the one that was named, or else all that the backend serves.
    pub fn presets(&self) -> Vec<Preset> {
        match (self.options.preset, self.options.backend) {
            (None, Backend::Fragment) => Preset::ALL.to_vec(),
            _ => vec![self.preset()],
        }
    }

    /// Has `choose` name the device, unless the user has.
    pub fn prefer_device(&self, choose: impl FnOnce() -> Option<String>) {
        if self.gpu_options().device.is_none() {
            self.preferred_device.get_or_init(choose);
        }
    }

    pub fn gpu_options(&self) -> GpuOptions {
        let (chosen, usual) = (&self.options, GpuOptions::default());
        GpuOptions {
            device: (chosen.device.clone().or(usual.device))
                .or_else(|| self.preferred_device.get()?.clone()),
            api: chosen.api,
            max_render_targets: chosen.max_render_targets,
            require_hardware: chosen.require_hardware,
            backend: chosen.backend,
            max_texture_size: chosen.max_texture_size,
            use_triangles: chosen.use_triangles,
            finish_each_pass: chosen.finish_each_pass,
            cache: chosen
                .cache_dir
                .clone()
                .map(ShaderCache::at)
                .or(usual.cache),
            reuse_shaders: chosen.reuse_shaders,
            trace: self.trace.clone(),
            on_draw: (chosen.window == Some(View::Passes)).then_some(window::on_draw),
            ..usual
        }
    }

    /// The device, which is opened at the first call. Read the input first, so that a mistake in it
    /// is reported at once.
    pub fn gpu(&self) -> Result<&Gpu> {
        if let Some(gpu) = self.gpu.get() {
            return Ok(gpu);
        }
        let gpu = Gpu::new(self.gpu_options())?;
        let print_shader = self.options.print_shader;
        gpu.on_new_pass(move |name, source| {
            progress::compiling(name);
            if print_shader {
                report::note(format_args!("// {name}\n{}", source.text()));
            }
        });
        Ok(self.gpu.get_or_init(|| gpu))
    }

    /// Opens the device while another thread runs `read`, since large files take about as long. A
    /// mistake in the input is still the one that is reported.
    pub fn gpu_while<T: Send>(&self, read: impl FnOnce() -> Result<T> + Send) -> Result<(&Gpu, T)> {
        std::thread::scope(|scope| {
            let reading = scope.spawn(read);
            let gpu = self.gpu();
            let input =
                (reading.join()).unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
            Ok((gpu?, input))
        })
    }

    /// The device for a job of many draws, which may be too short to share among llvmpipe's threads.
    pub fn gpu_for(&self, has_small_draws: bool) -> Result<&Gpu> {
        if has_small_draws {
            expect_small_draws();
        }
        self.gpu()
    }

    /// A report that begins by saying what ran where, and how many programs had to be compiled.
    pub fn report(&self) -> Result<Report> {
        let gpu = self.gpu()?;
        let programs = gpu.program_counts();
        let origin = format!(
            "{} compiled, {} from the cache",
            programs.compiled, programs.cached
        );
        Ok(Report::default()
            .field("renderer", &gpu.device().renderer)
            .field("preset", self.preset().to_string())
            .field("backend", self.options.backend.to_string())
            .shown("programs", programs, origin))
    }

    /// Prints `report` as text, or with `--json` as JSON.
    pub fn print(&self, report: &Report) -> Result<()> {
        if self.options.json {
            report.print_json()
        } else {
            report.print_text()
        }
    }
}
