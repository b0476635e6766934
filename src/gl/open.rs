//! Finding the devices of this machine, and opening one.

use std::rc::Rc;

use anyhow::{Result, bail};

use super::platform::offscreen;
use super::turn::Turn;
use super::{Api, Context, Device, Limits};

const WINDOW: &str = "window";

/// One place where a device may be, and what was found there.
#[derive(Debug)]
#[non_exhaustive]
pub struct DeviceListing {
    /// A number, or `window`.
    pub id: String,
    /// The device and its limits, or why it does not start.
    pub found: Result<(Device, Limits)>,
}

/// Starts every device in turn, to see what it is.
pub fn devices() -> Vec<DeviceListing> {
    let list = |id: String| DeviceListing {
        found: start(&id, None).map(|context| (context.device.clone(), context.limits)),
        id,
    };
    ids().map(list).collect()
}

fn ids() -> impl Iterator<Item = String> {
    let numbers = (0..offscreen::device_count()).map(|index| index.to_string());
    numbers.chain([WINDOW.to_owned()])
}

fn start(id: &str, api: Option<Api>) -> Result<Context> {
    let _turn = Turn::take();
    match id.parse() {
        Ok(index) => Context::new(id, api, Rc::new(offscreen::open(index, api)?)),
        #[cfg(feature = "window")]
        Err(_) => Context::new(id, api, Rc::new(super::platform::window::open_hidden(api)?)),
        #[cfg(not(feature = "window"))]
        Err(_) => bail!("this build lacks the `window` feature"),
    }
}

/// Opens the device `id` through a second copy of its driver.
pub(crate) fn open_twin(id: &str, api: Option<Api>) -> Result<Context> {
    #[cfg(all(unix, not(target_os = "macos")))]
    if let Ok(index) = id.parse() {
        let _turn = Turn::take();
        return Context::new(id, api, Rc::new(offscreen::open_twin(index, api)?));
    }
    let _ = api;
    bail!("device {id} has no second display")
}

/// Opens the device with the id or part of a name in `wanted`, or else the best one: hardware before
/// software, and a window only if no other device serves.
pub(crate) fn open(wanted: Option<&str>, api: Option<Api>) -> Result<Context> {
    let by_id = wanted.is_some_and(|wanted| wanted == WINDOW || wanted.parse::<usize>().is_ok());
    let mut software = None;
    let mut passed_over = String::new();
    for id in ids() {
        if id == WINDOW && software.is_some() {
            break;
        }
        if by_id && wanted != Some(&id) {
            continue;
        }
        match start(&id, api) {
            Ok(context)
                if !by_id && wanted.is_some_and(|name| !answers_to(&context.device, name)) =>
            {
                passed_over += &format!("\n  {id}: {}", context.device.renderer);
            }
            Ok(context) if context.device.software => software = software.or(Some(context)),
            Ok(context) => return Ok(context),
            Err(error) => passed_over += &format!("\n  {id}: {error:#}"),
        }
    }
    match (software, wanted) {
        (Some(context), _) => Ok(context),
        (None, Some(wanted)) if offscreen::device_count() > 0 => {
            bail!(
                "no working device is called `{wanted}`; `fragmath doctor` lists them{passed_over}"
            )
        }
        (None, _) => bail!(
            "no driver for OpenGL 4.1 or OpenGL ES 3.0 was found{passed_over}\n{}",
            offscreen::HOW_TO_INSTALL
        ),
    }
}

fn answers_to(device: &Device, wanted: &str) -> bool {
    (device.renderer.to_lowercase()).contains(&wanted.to_lowercase())
}

/// Takes over the context of a canvas.
#[cfg(target_family = "wasm")]
pub(crate) fn open_webgl2(
    context: web_sys::WebGl2RenderingContext,
    api: Option<Api>,
) -> Result<Context> {
    if matches!(api, Some(Api::Gl | Api::Gl41)) {
        bail!("a browser has no desktop OpenGL");
    }
    Context::new("webgl2", api, Rc::new(context))
}
