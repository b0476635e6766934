//! One OpenGL context, and the gate through which every call reaches it.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::{Rc, Weak};

use anyhow::{Context as _, Result, anyhow, bail, ensure};
use glow::HasContext;

use super::fences::Fences;
use super::framebuffer::Framebuffers;
use super::hazards::Hazards;
use super::images::Images;
use super::platform::Platform;
use super::reset::ResetWatch;
use super::turn::Turn;
use super::{Api, Device, Limits};

const IN_BROWSER: bool = cfg!(target_family = "wasm");

/// Makes `platform` current. EGL and GLX each refuse while a context of the other is, so the
/// thread's last one is released first.
fn switch_to(platform: &Rc<dyn Platform>) -> Result<()> {
    thread_local! {
        static LAST: RefCell<Option<Weak<dyn Platform>>> = const { RefCell::new(None) };
    }
    // Releasing a context flushes it, and it may be llvmpipe's.
    let _turn = Turn::take();
    let last = LAST.try_with(|last| last.replace(Some(Rc::downgrade(platform))));
    if let Some(last) = last.ok().flatten().and_then(|last| last.upgrade()) {
        last.release()?;
    }
    platform.make_current()
}

pub(crate) struct Context {
    gl: glow::Context,
    platform: Rc<dyn Platform>,
    pub(super) framebuffers: RefCell<Framebuffers>,
    pub(super) hazards: RefCell<Hazards>,
    /// The staging buffers that are not mapped, the least recently used first.
    pub(super) staging: RefCell<VecDeque<glow::Buffer>>,
    pub(crate) images: Images,
    pub(crate) device: Device,
    pub(crate) limits: Limits,
    pub(super) reset: ResetWatch,
    is_llvmpipe: bool,
    fences: RefCell<Fences>,
    /// Taken when this is dropped. It is the last field, so it outlasts the driver's context.
    last_turn: Option<Turn>,
}

impl Context {
    /// Takes over `platform`, which was asked for `api`. Hold a [`Turn`] from before it was made,
    /// since only now can it say whether it is llvmpipe's.
    pub(super) fn new(id: &str, api: Option<Api>, platform: Rc<dyn Platform>) -> Result<Self> {
        switch_to(&platform)?;
        // SAFETY: the context is current.
        let (gl, reset) = unsafe { platform.load() };
        let device = Device::describe(id, api, &gl);
        let images = match device.compute {
            // SAFETY: the functions are those of the platform's context.
            true => unsafe { Images::query(&gl, |name| platform.address_of(name)) },
            false => Images::default(),
        };
        let context = Self {
            is_llvmpipe: device.renderer.starts_with("llvmpipe"),
            fences: RefCell::default(),
            last_turn: None,
            limits: Limits::query(&gl, &device, api),
            framebuffers: RefCell::default(),
            hazards: RefCell::default(),
            staging: RefCell::default(),
            images,
            device,
            reset,
            gl,
            platform,
        };
        let Device {
            es, api_version, ..
        } = context.device;
        let has_float_targets = ["GL_EXT_color_buffer_float", "EXT_color_buffer_float"]
            .iter()
            .any(|name| context.gl.supported_extensions().contains(*name));
        ensure!(
            !es || api_version >= [3, 2] || has_float_targets,
            "{} cannot draw to float textures (EXT_color_buffer_float)",
            context.device.renderer
        );
        // SAFETY: the context is current. The core profile draws nothing without a vertex array,
        // even though our corners come from a uniform.
        context.call(|gl| unsafe {
            let no_vertices = gl.create_vertex_array().map_err(anyhow::Error::msg)?;
            gl.bind_vertex_array(Some(no_vertices));
            Ok(())
        })?;
        Ok(context)
    }

    /// Runs GL calls with this context current, and turns a GL error among them into ours.
    pub(super) fn call<T>(&self, calls: impl FnOnce(&glow::Context) -> Result<T>) -> Result<T> {
        self.call_unordered(|gl| {
            self.hazards.borrow_mut().settle(gl);
            let result = calls(gl);
            // Asking can cost a system call, so draws leave it to the read that follows them.
            if self.reset.has_fired() {
                return Err(self.was_reset());
            }
            result
        })
    }

    /// The same, without waiting for the dispatches so far.
    fn call_unordered<T>(&self, calls: impl FnOnce(&glow::Context) -> Result<T>) -> Result<T> {
        let _turn = self.turn();
        self.call_out_of_turn(calls)
    }

    /// The same for one draw. In a browser, each check for errors is a round trip to another process,
    /// so it is left to the next read. GL keeps an error until somebody asks.
    pub(super) fn call_draw(&self, calls: impl FnOnce(&glow::Context) -> Result<()>) -> Result<()> {
        match IN_BROWSER && self.platform.is_current() {
            true => calls(&self.gl),
            false => self.call_unordered(calls),
        }
    }

    /// Runs calls that compile and link. They touch no texture, so other threads need not wait.
    pub(super) fn call_compiler<T>(
        &self,
        calls: impl FnOnce(&glow::Context) -> Result<T>,
    ) -> Result<T> {
        self.call_out_of_turn(calls)
    }

    fn turn(&self) -> Option<Turn> {
        self.is_llvmpipe.then(Turn::take).flatten()
    }

    fn was_reset(&self) -> anyhow::Error {
        anyhow!("{} was reset, and its work lost", self.device.renderer)
    }

    fn call_out_of_turn<T>(&self, calls: impl FnOnce(&glow::Context) -> Result<T>) -> Result<T> {
        if !self.platform.is_current() {
            switch_to(&self.platform).context("the OpenGL context was lost")?;
        }
        let result = calls(&self.gl);
        // SAFETY: the context is current.
        match unsafe { self.gl.get_error() } {
            glow::NO_ERROR => result,
            glow::OUT_OF_MEMORY => bail!("{} is out of memory", self.device.renderer),
            glow::CONTEXT_LOST => Err(self.was_reset()),
            code => bail!("OpenGL error {code:#06x} on {}", self.device.renderer),
        }
    }

    /// Follows each draw, clear or copy.
    pub(super) fn has_drawn(&self, gl: &glow::Context) {
        if self.is_llvmpipe {
            self.fences.borrow_mut().end_scene(gl);
        }
    }

    /// Deletes an object. If the context is lost, the object has gone with it.
    pub(super) fn release(&self, delete: impl FnOnce(&glow::Context)) {
        if IN_BROWSER {
            // Checking would swallow the error of an earlier draw.
            return delete(&self.gl);
        }
        let _ = self.call(|gl| {
            delete(gl);
            Ok(())
        });
    }

    /// Starts everything drawn so far, without waiting for it.
    pub(crate) fn flush(&self) -> Result<()> {
        self.call(|gl| {
            // SAFETY: the context is current.
            unsafe { gl.flush() };
            Ok(())
        })
    }

    /// Waits until everything drawn so far is done.
    pub(crate) fn finish(&self) -> Result<()> {
        if self.is_llvmpipe {
            return self.finish_out_of_turn();
        }
        self.call(|gl| {
            // SAFETY: the context is current.
            unsafe { gl.finish() };
            Ok(())
        })
    }

    /// Waiting for a fence touches nothing but the fence, so other threads may draw meanwhile.
    fn finish_out_of_turn(&self) -> Result<()> {
        // SAFETY: the context is current.
        let fence = self.call(|gl| unsafe {
            let fence = gl.fence_sync(glow::SYNC_GPU_COMMANDS_COMPLETE, 0);
            gl.flush();
            fence.map_err(anyhow::Error::msg)
        })?;
        // SAFETY: the fence is ours, and this is the last use of its name.
        self.call_out_of_turn(|gl| unsafe {
            while gl.client_wait_sync(fence, 0, i32::MAX) == glow::TIMEOUT_EXPIRED {}
            gl.delete_sync(fence);
            Ok(())
        })
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        if self.is_llvmpipe {
            // The fences go with the context.
            let _ = self.finish();
        }
        self.last_turn = self.turn();
        // A context that is still current outlives its destruction.
        let _ = self.platform.release();
    }
}
