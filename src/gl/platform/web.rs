//! A WebGL2 context, which the page makes and hands in.

use anyhow::{Result, bail, ensure};
use web_sys::WebGl2RenderingContext;

use super::Platform;
use crate::gl::Api;
use crate::gl::reset::ResetWatch;

pub(in crate::gl) const HOW_TO_INSTALL: &str =
    "In a browser, give a canvas's `webgl2` context to `Gpu::from_webgl2`.";

pub(in crate::gl) fn device_count() -> usize {
    0
}

pub(in crate::gl) fn open(_index: usize, _api: Option<Api>) -> Result<WebGl2RenderingContext> {
    bail!("a browser has no numbered devices")
}

/// Each call names its context, so one is current for as long as the browser lets it live.
impl Platform for WebGl2RenderingContext {
    fn is_current(&self) -> bool {
        !self.is_context_lost()
    }

    fn make_current(&self) -> Result<()> {
        ensure!(self.is_current(), "the browser has taken the context away");
        Ok(())
    }

    fn release(&self) -> Result<()> {
        Ok(())
    }

    unsafe fn load(&self) -> (glow::Context, ResetWatch) {
        let context = self.clone();
        let reset = ResetWatch::asking(move || context.is_context_lost());
        // This turns on the extensions that glow knows, float targets among them.
        (glow::Context::from_webgl2_context(self.clone()), reset)
    }
}
