//! What the tests have in common.
//!
//! `FRAGMATH_API=es` or `es3.0` runs them on OpenGL ES. The library itself reads that variable, so
//! it also reaches the commands that they start, the lessons and the manual's examples.

use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use fragmath::pass::ShaderCache;
use fragmath::{Backend, Gpu, GpuOptions, Preset};

/// A file of the reference data, which lies in `shared` beside the checkout.
pub fn shared(relative: &str) -> PathBuf {
    let path = Path::new("../shared").join(relative);
    assert!(path.exists(), "{} is missing", path.display());
    path
}

/// The backend under test: fragment, unless `FRAGMATH_TEST_BACKEND` is `compute`.
pub fn backend() -> Backend {
    match std::env::var("FRAGMATH_TEST_BACKEND").as_deref() {
        Ok("compute") => Backend::Compute,
        _ => Backend::Fragment,
    }
}

/// The presets that the backend under test serves.
pub fn presets() -> Vec<Preset> {
    match backend() {
        Backend::Fragment => Preset::ALL.to_vec(),
        Backend::Compute => vec![Preset::Tuned],
    }
}

/// Tests keep out of the user's own cache.
fn cache_directory() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("shaders")
}

/// Where a test leaves a picture for a person to look at: in `target/tmp`.
pub fn screenshot(name: &str) -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{name}.png"))
}

/// Options for the backend under test.
pub fn options() -> GpuOptions {
    GpuOptions {
        backend: backend(),
        cache: Some(ShaderCache::at(cache_directory())),
        ..GpuOptions::default()
    }
}

/// A device on the backend under test.
pub fn gpu() -> Gpu {
    gpu_with(|_| {})
}

/// The same, with other options.
pub fn gpu_with(change: impl FnOnce(&mut GpuOptions)) -> Gpu {
    let mut options = options();
    change(&mut options);
    Gpu::new(options).expect("the tests need an OpenGL driver")
}

/// The whole message of an error that must occur.
#[track_caller]
pub fn message<T>(result: anyhow::Result<T>) -> String {
    format!("{:#}", result.err().expect("this should have failed"))
}

/// The `fragmath` command, to run in `folder`. Arguments are separated by spaces.
pub fn fragmath(folder: &Path, arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_fragmath"));
    command
        .current_dir(folder)
        .env("FRAGMATH_CACHE_DIR", cache_directory())
        .args(arguments.split_whitespace());
    command
}

/// Runs a command that must succeed, and parses what it prints.
#[track_caller]
pub fn json(command: &mut Command) -> serde_json::Value {
    let Output {
        status,
        stdout,
        stderr,
    } = command.arg("--json").output().unwrap();
    assert!(status.success(), "{}", String::from_utf8_lossy(&stderr));
    serde_json::from_slice(&stdout).unwrap()
}

/// Runs a command that must fail with exit status 1, and gives its message.
#[track_caller]
pub fn failure(command: &mut Command) -> String {
    let output = command.output().unwrap();
    let message = String::from_utf8_lossy(&output.stderr).into_owned();
    assert_eq!(output.status.code(), Some(1), "{message}");
    message
}

/// Sends the signal called `name`, such as `INT`, to a command that a test has started.
#[cfg(unix)]
pub fn send_signal(child: &std::process::Child, name: &str) {
    let kill = format!("kill -{name} {}", child.id());
    assert!(
        Command::new("sh")
            .args(["-c", &kill])
            .status()
            .unwrap()
            .success()
    );
}
