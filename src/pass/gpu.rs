//! The handle from which textures and passes are made.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Result, ensure};

use super::kept::KeptPasses;
use super::stage_timer::StageTimer;
use super::{Api, Backend, Device, GpuOptions, Limits, Preset, Source, Texel, Texture};
use crate::gl::{self, Context};

/// An offscreen OpenGL context.
///
/// Clones share the context. It stays on the thread that made it, and any thread may make its own.
#[derive(Clone)]
pub struct Gpu(pub(super) Rc<Shared>);

type Listener = Box<dyn Fn(&str, &Source)>;

pub(super) struct Shared {
    pub(super) context: Rc<Context>,
    pub(super) options: GpuOptions,
    pub(super) programs: Cell<ProgramCounts>,
    pub(super) timer: RefCell<Option<StageTimer>>,
    pub(super) listener: RefCell<Option<Listener>>,
    pub(super) kept: RefCell<KeptPasses>,
    stop: RefCell<Option<Arc<AtomicBool>>>,
}

/// Where the programs of a [`Gpu`] came from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
pub struct ProgramCounts {
    /// Compiled from source.
    pub compiled: usize,
    /// Loaded from the cache.
    pub cached: usize,
}

/// The side below which not even one block of each kernel fits.
const SMALLEST_TEXTURE_SIDE: usize = 16;

/// What every OpenGL that we run on promises, and so what kernels may count on.
const FEWEST_RENDER_TARGETS: usize = 4;

impl Gpu {
    /// Opens the best device of this machine. No display is needed.
    pub fn headless() -> Result<Self> {
        Self::new(GpuOptions::default())
    }

    /// Opens a device as `options` say.
    pub fn new(mut options: GpuOptions) -> Result<Self> {
        if options.api.is_none() {
            options.api = Api::of_environment()?;
        }
        Self::on(gl::open(options.device.as_deref(), options.api)?, options)
    }

    /// Opens `device` again, through a second copy of its driver. Only llvmpipe on EGL has one.
    ///
    /// That copy reads `LP_NUM_THREADS` anew, when the process first asks for it. So a host that
    /// sets the variable to 0 meanwhile can give [small draws](super::expect_small_draws) to the
    /// twin, and large ones to a `Gpu` that still has its threads.
    pub fn twin(device: &Device, options: GpuOptions) -> Result<Self> {
        let api = options
            .api
            .map_or_else(Api::of_environment, |api| Ok(Some(api)))?;
        Self::on(
            gl::open_twin(&device.id, api)?,
            GpuOptions { api, ..options },
        )
    }

    /// Computes on a context from a canvas's `getContext("webgl2")`, which nothing else may use.
    #[cfg(target_family = "wasm")]
    pub fn from_webgl2(
        context: web_sys::WebGl2RenderingContext,
        options: GpuOptions,
    ) -> Result<Self> {
        Self::on(gl::open_webgl2(context, options.api)?, options)
    }

    fn on(mut context: Context, options: GpuOptions) -> Result<Self> {
        if let Some(trace) = &options.trace {
            trace.prepare()?;
        }
        let Device {
            renderer,
            es,
            api_version: [major, minor],
            ..
        } = &context.device;
        ensure!(
            !(options.require_hardware && context.device.software),
            "hardware was required, but {renderer} renders in software"
        );
        ensure!(
            options.backend == Backend::Fragment || context.device.compute,
            "the compute backend needs OpenGL 4.3, but {renderer} has OpenGL{} {major}.{minor}",
            if *es { " ES" } else { "" }
        );
        let limits = &mut context.limits;
        if options.backend == Backend::Compute {
            limits.outputs = context.images.most();
        }
        if let Some(side) = options.max_texture_size {
            ensure!(
                side >= SMALLEST_TEXTURE_SIDE,
                "a texture size limit of {side} is too small; the least is {SMALLEST_TEXTURE_SIDE}"
            );
            limits.texture_side = limits.texture_side.min(side);
        }
        if let Some(targets) = options.max_render_targets {
            ensure!(
                targets >= FEWEST_RENDER_TARGETS,
                "a limit of {targets} render targets is too small; the least is {FEWEST_RENDER_TARGETS}"
            );
            limits.render_targets = limits.render_targets.min(targets);
            limits.outputs = limits.outputs.min(targets);
        }
        if options.backend == Backend::Compute && !context.device.software {
            // A dispatch has the whole chip to fill.
            limits.batch_texels *= 4;
            limits.draw_operations = limits.draw_operations.saturating_mul(8);
        }
        limits.batch_texels = limits.batch_texels.min(limits.texture_side.pow(2));
        if let Some(operations) = options.max_draw_operations {
            limits.draw_operations = limits.draw_operations.min(operations);
        }
        let gpu = Self(Rc::new(Shared {
            context: Rc::new(context),
            options,
            programs: Cell::default(),
            timer: RefCell::default(),
            listener: RefCell::default(),
            kept: RefCell::default(),
            stop: RefCell::default(),
        }));
        gpu.check_alive()?;
        Ok(gpu)
    }

    /// A driver that drops its work without an error would give zeros for every result.
    fn check_alive(&self) -> Result<()> {
        let mut sentinel = self.texture_from("sentinel", [1, 1], &[1])?;
        sentinel.clear()?;
        ensure!(
            sentinel.read()? == [0],
            "{} starts, but draws nothing",
            self.device().renderer
        );
        Ok(())
    }

    /// The device in use.
    pub fn device(&self) -> &Device {
        &self.0.context.device
    }

    /// What the device can do at once, or pretends to.
    pub fn limits(&self) -> Limits {
        self.0.context.limits
    }

    /// The options that this was opened with.
    pub fn options(&self) -> &GpuOptions {
        &self.0.options
    }

    /// How many programs have been compiled, and how many loaded from the cache.
    pub fn program_counts(&self) -> ProgramCounts {
        self.0.programs.get()
    }

    /// Shows `listener` the name and source of each pass made from now on (`PRINT_SHADER`).
    pub fn on_new_pass(&self, listener: impl Fn(&str, &Source) + 'static) {
        self.0.listener.replace(Some(Box::new(listener)));
    }

    /// Lets another thread end a long call: while `flag` is set, every draw and every compilation
    /// fails. What was being computed is then left unfinished. `None` takes the flag away again.
    pub fn stop_on(&self, flag: Option<Arc<AtomicBool>>) {
        self.0.stop.replace(flag);
    }

    pub(super) fn check_not_stopped(&self) -> Result<()> {
        let is_set = |flag: &Arc<AtomicBool>| flag.load(Ordering::Relaxed);
        let is_stopped = self.0.stop.borrow().as_ref().is_some_and(is_set);
        ensure!(!is_stopped, "the work was stopped");
        Ok(())
    }

    /// Waits until everything drawn so far is done. Reading a texture does not need this.
    pub fn finish(&self) -> Result<()> {
        self.0.context.finish()
    }

    /// A texture of `[width, height]` texels, all zero.
    pub fn texture<T: Texel>(&self, name: &str, size: [usize; 2]) -> Result<Texture<T>> {
        let mut texture = Texture::allocate(&self.0.context, name, size)?;
        texture.clear()?;
        Ok(texture)
    }

    /// `count` textures of zeros, to be the render targets of one pass. Several are numbered from 0.
    pub fn textures<T: Texel>(
        &self,
        name: &str,
        size: [usize; 2],
        count: usize,
    ) -> Result<Vec<Texture<T>>> {
        let texture = |index| match count {
            1 => self.texture(name, size),
            _ => self.texture(&format!("{name} {index}"), size),
        };
        (0..count).map(texture).collect()
    }

    /// A texture holding `texels`, which are listed row by row.
    pub fn texture_from<T: Texel>(
        &self,
        name: &str,
        size: [usize; 2],
        texels: &[T],
    ) -> Result<Texture<T>> {
        let mut texture = Texture::allocate(&self.0.context, name, size)?;
        texture.write(texels)?;
        Ok(texture)
    }

    /// A texture whose texel at (x, y) is `texel(x, y)`.
    pub fn texture_from_fn<T: Texel>(
        &self,
        name: &str,
        size: [usize; 2],
        texel: impl FnMut(usize, usize) -> T,
    ) -> Result<Texture<T>> {
        let mut texture = Texture::allocate(&self.0.context, name, size)?;
        texture.write_with(texel)?;
        Ok(texture)
    }

    /// Whether a trace or a window looks at the draws.
    pub(crate) fn is_watched(&self) -> bool {
        self.options().trace.is_some() || self.options().on_draw.is_some()
    }

    /// Refuses the 2005 preset on a backend that 2005 did not have.
    pub(crate) fn check_serves(&self, preset: Preset) -> Result<()> {
        ensure!(
            preset == Preset::Tuned || self.options().backend == Backend::Fragment,
            "the compute backend serves the tuned preset only; the 2005 preset always draws"
        );
        Ok(())
    }
}

impl std::fmt::Debug for Gpu {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "Gpu on {}", self.device().renderer)
    }
}
