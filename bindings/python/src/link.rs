//! The way from any Python thread to the one thread that owns a `Gpu` and its objects.
//!
//! That thread never touches the interpreter. So whoever holds the GIL may wait for it.

use std::any::Any;
use std::cell::{RefCell, RefMut};
use std::collections::HashMap;
use std::marker::PhantomData;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::thread;

use anyhow::{Context, Result};
use fragmath::Gpu;
use fragmath::pass::Worker;
use pyo3::prelude::*;

use crate::watch::{Show, Watch};
use crate::{errors, process};

const MOST_QUEUED: usize = 256;

/// All that cannot leave the device's thread.
pub struct Residents {
    objects: HashMap<Key, Box<dyn Any>>,
    /// Why a queued job failed, until the next call reports it.
    failure: Option<anyhow::Error>,
    pub gpu: Gpu,
}

pub struct Link {
    /// It is there until this is dropped.
    worker: Option<Worker<Residents>>,
    /// The jobs that have been queued since one was last waited for.
    queued: AtomicUsize,
}

/// What finds an object among the residents. No two devices share one.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Key(u64);

/// A `T` that lives on the device's thread for as long as this does on any.
pub struct Held<T> {
    pub link: Arc<Link>,
    pub key: Key,
    kind: PhantomData<fn() -> T>,
}

impl Residents {
    pub fn get<T: 'static>(&self, key: Key) -> Result<&RefCell<T>> {
        let object = self.objects.get(&key);
        (object.and_then(|object| object.downcast_ref()))
            .context("a texture or pass of one Gpu cannot be used with another")
    }

    pub fn get_mut<T: 'static>(&self, held: &Held<T>) -> Result<RefMut<'_, T>> {
        Ok(self.get(held.key)?.try_borrow_mut()?)
    }
}

impl Link {
    pub fn open(
        py: Python,
        open: impl FnOnce() -> Result<Gpu> + Send + 'static,
    ) -> PyResult<Arc<Self>> {
        let make = || {
            Ok(Residents {
                objects: HashMap::new(),
                failure: None,
                gpu: open()?,
            })
        };
        let link = process::with_driver(py, || {
            let link = Arc::new(Self {
                worker: Some(Worker::spawn(make)?),
                queued: AtomicUsize::new(0),
            });
            let mut links = open_links();
            links.retain(|link| link.strong_count() > 0);
            links.push(Arc::downgrade(&link));
            Ok(link)
        })?;
        link.map_err(|error| errors::to_python(py, error))
    }

    fn worker(&self) -> &Worker<Residents> {
        self.worker.as_ref().expect("only `drop` takes it")
    }

    /// Runs `job` without the GIL. On Ctrl-C its next draw fails.
    pub fn run<T: Send>(
        &self,
        py: Python,
        show: Show,
        job: impl FnOnce(&mut Residents, &Watch) -> Result<T> + Send,
    ) -> PyResult<T> {
        self.run_in_steps(py, show, |residents, watch| {
            residents.gpu.stop_on(Some(Arc::clone(&watch.stop)));
            job(residents, watch)
        })
    }

    /// The same for a job that must not be left half done. It asks the watch between its steps.
    pub fn run_in_steps<T: Send>(
        &self,
        py: Python,
        show: Show,
        job: impl FnOnce(&mut Residents, &Watch) -> Result<T> + Send,
    ) -> PyResult<T> {
        process::check_not_forked()?;
        let (watch, caller) = (Arc::new(Watch::default()), thread::current().id());
        self.queued.store(0, Ordering::Relaxed);
        let is_shown = show.is_some();
        let job = |residents: &mut Residents| {
            process::check_not_exiting(caller).ok()?;
            if let Some(failure) = residents.failure.take() {
                return Some(Ok(Err(failure.context("an earlier draw failed"))));
            }
            residents.gpu.stop_on(None);
            if is_shown {
                let watch = Arc::clone(&watch);
                let compiling =
                    move |name: &str, _: &_| watch.announce(format!("compiling {name}"));
                residents.gpu.on_new_pass(compiling);
            }
            Some(catch_unwind(AssertUnwindSafe(|| job(residents, &watch))))
        };
        let mut interruption = None;
        let keep_waiting = || {
            let look = || Python::attach(|py| watch.look(py, &show));
            interruption = process::check_not_exiting(caller)
                .and_then(|()| look())
                .err();
            watch.stop.store(interruption.is_some(), Ordering::Relaxed);
            interruption.is_none()
        };
        let outcome = py.detach(|| self.worker().call(job, keep_waiting));
        interruption.map_or_else(|| process::check_not_exiting(caller), Err)?;
        match outcome.flatten() {
            Some(Ok(result)) => result.map_err(|error| errors::to_python(py, error)),
            _ => Err(errors::internal()),
        }
    }

    /// Leaves `job` for the device's thread, and waits only if that is far behind.
    pub fn queue(
        &self,
        py: Python,
        job: impl FnOnce(&Residents) -> Result<()> + Send + 'static,
    ) -> PyResult<()> {
        if self.queued.fetch_add(1, Ordering::Relaxed) >= MOST_QUEUED {
            return self.run_in_steps(py, None, |residents, _| job(residents));
        }
        process::check_not_forked()?;
        process::check_not_exiting(thread::current().id())?;
        self.worker().post(|residents| {
            residents.gpu.stop_on(None);
            if residents.failure.is_none() {
                residents.failure = job(residents).err();
            }
        });
        Ok(())
    }

    /// Runs `make` as [`run`](Self::run) does, and leaves what it made on the device's thread.
    pub fn make<T: 'static>(
        self: &Arc<Self>,
        py: Python,
        show: Show,
        make: impl FnOnce(&Gpu) -> Result<T> + Send,
    ) -> PyResult<Held<T>> {
        static NEXT_KEY: AtomicU64 = AtomicU64::new(0);
        let key = Key(NEXT_KEY.fetch_add(1, Ordering::Relaxed));
        let held = Held {
            link: Arc::clone(self),
            key,
            kind: PhantomData,
        };
        self.run(py, show, |residents, _| {
            let object = RefCell::new(make(&residents.gpu)?);
            residents.objects.insert(key, Box::new(object));
            Ok(())
        })?;
        Ok(held)
    }

    /// Waits for the draws, and writes the trace that dropping the `Gpu` would have written.
    fn settle(&self, py: Python) -> PyResult<()> {
        self.run(py, None, |Residents { gpu, .. }, _| {
            gpu.finish()?;
            // One that has no folder has nothing to write.
            let trace = gpu.options().trace.as_ref();
            let _ = trace.filter(|trace| !trace.is_empty()).map(|t| t.save());
            Ok(())
        })
    }
}

impl<T: 'static> Held<T> {
    /// Runs a short `job` on the object.
    pub fn with<R: Send>(
        &self,
        py: Python,
        job: impl FnOnce(&mut T) -> Result<R> + Send,
    ) -> PyResult<R> {
        self.in_steps(py, None, |object, _| job(object))
    }

    /// As [`Link::run_in_steps`].
    pub fn in_steps<R: Send>(
        &self,
        py: Python,
        show: Show,
        job: impl FnOnce(&mut T, &Watch) -> Result<R> + Send,
    ) -> PyResult<R> {
        self.link.run_in_steps(py, show, |residents, watch| {
            job(&mut *residents.get_mut(self)?, watch)
        })
    }

    /// As [`Link::run`].
    pub fn run<R: Send>(
        &self,
        py: Python,
        show: Show,
        job: impl FnOnce(&mut T) -> Result<R> + Send,
    ) -> PyResult<R> {
        (self.link).run(py, show, |residents, _| job(&mut *residents.get_mut(self)?))
    }
}

impl<T> Drop for Held<T> {
    fn drop(&mut self) {
        if !process::is_past_tidying() {
            let key = self.key;
            (self.link.worker()).post(move |residents| drop(residents.objects.remove(&key)));
        }
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        if process::is_past_tidying() {
            std::mem::forget(self.worker.take());
        }
    }
}

fn open_links() -> MutexGuard<'static, Vec<Weak<Link>>> {
    static LINKS: Mutex<Vec<Weak<Link>>> = Mutex::new(Vec::new());
    LINKS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Stops other threads' work and waits for every device, since drivers unload themselves at exit.
#[pyfunction]
pub fn prepare_for_exit(py: Python) -> PyResult<()> {
    if process::is_forked() {
        return Ok(());
    }
    process::begin_exit();
    let open = || Vec::from_iter(open_links().iter().filter_map(Weak::upgrade));
    let links = process::with_driver(py, open)?;
    let outcomes: Vec<_> = links.iter().map(|link| link.settle(py)).collect();
    outcomes.into_iter().collect()
}
