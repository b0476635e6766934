//! A record of the passes that were drawn, and the inspector that steps through them.
//!
//! [`record`] looks at each draw and chooses which to keep, [`store`] fits their [`Snapshot`]s into
//! the size of a page, and [`page`] joins them to the scripts in `web`.

mod colour;
mod drawn;
mod encode;
mod finding;
mod page;
mod passes;
mod provenance;
mod record;
mod snapshot;
mod step;
mod store;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::{Context, Result};

use crate::atomic::write_atomically;
pub use drawn::Drawn;
pub use finding::Finding;
use finding::NonFinite;
use record::Record;
pub use snapshot::{Channel, Snapshot};

/// The size of a page in a folder.
const USUAL_BYTES: usize = 24 << 20;
/// What the scripts and styles take of a page.
const INSPECTOR_BYTES: usize = 100 << 10;

/// Records the draws of each [`Gpu`](super::Gpu) whose options hold it, for a page that steps
/// through them.
///
/// Every texel that a draw writes is looked at. A long run keeps its first and last draws, the first
/// of each pass, those that lead up to the first NaN, infinity or failure, and ever fewer of the rest.
///
/// ```
/// use fragmath::pass::Trace;
/// use fragmath::{Gpu, GpuOptions, Template, Texture};
///
/// # let folder = tempfile::tempdir()?;
/// let trace = Trace::new(folder.path());
/// let gpu = Gpu::new(GpuOptions { trace: Some(trace.clone()), ..GpuOptions::default() })?;
/// let ramp = Template::new("out float x; void main() { x = gl_FragCoord.x; }").finish()?;
/// let mut target: Texture<f32> = gpu.texture("ramp", [8, 8])?;
/// gpu.pass("ramp", &ramp)?.begin().draw(&mut target)?;
/// assert_eq!(trace.first_nan(), None);
/// assert!(trace.save()?.ends_with("index.html"));
/// # anyhow::Ok(())
/// ```
#[derive(Clone)]
pub struct Trace(Arc<Mutex<State>>);

struct State {
    path: Option<PathBuf>,
    record: Record,
    is_recording: bool,
    unsaved: bool,
}

impl Trace {
    /// An empty trace for `index.html` in `folder`, which is made when first needed. The page is the
    /// only file written, and it replaces nothing but an earlier trace.
    pub fn new(folder: impl AsRef<Path>) -> Self {
        let trace = Self::in_memory(USUAL_BYTES);
        trace.state().path = Some(folder.as_ref().join("index.html"));
        trace
    }

    /// An empty trace with no file, whose page will take up to about `bytes`. Less than 1 MiB counts
    /// as that.
    pub fn in_memory(bytes: usize) -> Self {
        Self(Arc::new(Mutex::new(State {
            path: None,
            record: Record::new(bytes.max(1 << 20)),
            is_recording: true,
            unsaved: false,
        })))
    }

    /// Whether nothing has been drawn yet.
    pub fn is_empty(&self) -> bool {
        self.draws() == 0
    }

    /// How many draws there have been, counting those that failed.
    pub fn draws(&self) -> u64 {
        self.state().record.draws
    }

    /// Where a draw first wrote a NaN.
    pub fn first_nan(&self) -> Option<Finding> {
        self.state().record.firsts[NonFinite::Nan as usize].clone()
    }

    /// Where a draw first wrote an infinity.
    pub fn first_infinity(&self) -> Option<Finding> {
        self.state().record.firsts[NonFinite::Infinity as usize].clone()
    }

    /// Whether draws are looked at, as they are at first.
    pub fn is_recording(&self) -> bool {
        self.state().is_recording
    }

    /// While this is off, draws are only counted, unless they fail. They run at almost full speed,
    /// and a NaN among them goes unseen.
    pub fn set_recording(&self, is_recording: bool) {
        self.state().is_recording = is_recording;
    }

    /// Forgets everything. The next draw is draw 1.
    pub fn clear(&self) {
        self.state().record.clear();
    }

    /// Shows on the page that the run ended with `error`. A draw that fails is noted without this.
    pub fn note_error(&self, error: &anyhow::Error) {
        self.state().record.error = Some(format!("{error:#}"));
    }

    /// The data for `mountInspector`, the inspector in `src/pass/trace/web`.
    pub fn to_json(&self) -> String {
        self.state().to_json()
    }

    /// The page, which needs no other file.
    pub fn to_html(&self) -> String {
        page::whole(&self.to_json())
    }

    /// The page as one element, which can stand in any other page or in a notebook.
    pub fn to_embedded_html(&self) -> String {
        page::embedded(&self.to_json(), page::TRACE_HEIGHT)
    }

    /// Writes the page, and says where. Dropping the last clone writes it too, but cannot report a failure.
    pub fn save(&self) -> Result<PathBuf> {
        self.state().save()
    }

    /// Fails now, rather than after the work, if there is no place for the page.
    pub(super) fn prepare(&self) -> Result<()> {
        self.state().path.as_deref().map_or(Ok(()), page::prepare)
    }

    pub(super) fn record(&self, drawn: &Drawn, failure: Option<&anyhow::Error>) -> Result<()> {
        let mut state = self.state();
        state.unsaved = state.path.is_some();
        if !state.is_recording && failure.is_none() {
            state.record.skip(drawn);
            return Ok(());
        }
        (state.record).add(drawn, failure.map(|error| format!("{error:#}")))
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl State {
    fn to_json(&self) -> String {
        self.record.to_json(INSPECTOR_BYTES)
    }

    fn save(&mut self) -> Result<PathBuf> {
        self.unsaved = false;
        let path = self.path.clone();
        let path = path.context("a trace in memory has no folder; use `to_html`")?;
        page::prepare(&path)?;
        let page = page::whole(&self.to_json());
        write_atomically(&path, |file| Ok(file.write_all(page.as_bytes())?))?;
        Ok(path)
    }
}

impl Drop for State {
    fn drop(&mut self) {
        if self.unsaved {
            let _ = self.save();
        }
    }
}

impl std::fmt::Debug for Trace {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        match &self.state().path {
            Some(path) => write!(formatter, "Trace to {}", path.display()),
            None => write!(formatter, "Trace in memory"),
        }
    }
}
