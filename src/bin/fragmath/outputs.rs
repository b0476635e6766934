//! The check of a command's outputs before any work, and the writing of all of them after it.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use fragmath::formats::check_writable;

use crate::identity::{Identity, resolve};

/// For a format that has no extension of its own: any name will do that promises no other format.
pub const OWN_FORMAT: &[&str] = &[];
const KNOWN_EXTENSIONS: [&str; 13] = [
    "ckmf", "csv", "frag", "gif", "glsl", "gz", "html", "json", "mtx", "npy", "npz", "png", "svg",
];

/// The files that a command will read and write. `Session::files` begins the list.
///
/// A method that takes several paths takes an `Option` or a `Vec` of them.
#[derive(Default)]
#[must_use = "nothing is checked until `check` is called"]
pub struct Files {
    inputs: Vec<PathBuf>,
    outputs: Vec<(PathBuf, &'static [&'static str])>,
    folders: Vec<PathBuf>,
}

impl Files {
    pub fn input(self, path: impl AsRef<Path>) -> Self {
        self.inputs([path])
    }

    pub fn inputs(mut self, paths: impl IntoIterator<Item: AsRef<Path>>) -> Self {
        let paths = paths.into_iter().map(|path| path.as_ref().to_owned());
        self.inputs.extend(paths);
        self
    }

    /// A file to write, whose name must have one of `extensions`, in any letter case, or none.
    pub fn output(self, path: impl AsRef<Path>, extensions: &'static [&'static str]) -> Self {
        self.outputs([path], extensions)
    }

    pub fn outputs(
        mut self,
        paths: impl IntoIterator<Item: AsRef<Path>>,
        extensions: &'static [&'static str],
    ) -> Self {
        let paths = paths.into_iter().map(|path| path.as_ref().to_owned());
        self.outputs.extend(paths.map(|path| (path, extensions)));
        self
    }

    /// A folder that the command makes if need be. What goes into it is listed with `outputs`.
    pub fn folder(mut self, path: impl AsRef<Path>) -> Self {
        self.folders.push(path.as_ref().to_owned());
        self
    }

    /// Fails if an output could not be written, would be misnamed, or would replace an input or
    /// another output. It leaves nothing on disk.
    pub fn check(self) -> Result<()> {
        let mut new_folders = Vec::new();
        for folder in &self.folders {
            let missing = folders_to_make(folder);
            new_folders.extend(
                missing.with_context(|| format!("cannot make the folder {}", folder.display()))?,
            );
        }
        let mut purposes = HashMap::new();
        for path in &self.inputs {
            if let Some(file) = Identity::of(path) {
                purposes.insert(file, format!("the input {}", path.display()));
            }
        }
        let stdout = Identity::of(Path::new("/dev/stdout"));
        if let Some(stdout) = stdout.clone() {
            let earlier = purposes.insert(stdout, "the file that stdout goes to".to_owned());
            if let Some(input) = earlier {
                bail!("cannot write the result: stdout goes to {input}");
            }
        }
        for (path, extensions) in &self.outputs {
            let mut check = || {
                let file = Identity::of(path);
                let is_stdout = file == stdout && names_a_descriptor(path);
                if let Some(file) = file.filter(|_| !is_stdout) {
                    let purpose = format!("the output {}", path.display());
                    if let Some(other) = purposes.insert(file, purpose) {
                        bail!("it is also {other}, and one file cannot serve two purposes");
                    }
                }
                check_place(path, &new_folders)?;
                check_extension(path, extensions)
            };
            check().with_context(|| format!("cannot write {}", path.display()))?;
        }
        Ok(())
    }
}

/// Goes through all of `attempts` although some fail, and then fails with every message.
///
/// `all_written([chart.save(&plot), npy::write(&output, &x), session.print(&report)])`
pub fn all_written(attempts: impl IntoIterator<Item = Result<()>>) -> Result<()> {
    let failures = attempts.into_iter().filter_map(Result::err);
    let messages: Vec<_> = failures.map(|error| format!("{error:#}")).collect();
    ensure!(messages.is_empty(), messages.join("\nerror: "));
    Ok(())
}

/// Whether `path` ends in `extension`, in any letter case.
pub fn has_extension(path: &Path, extension: &str) -> bool {
    (path.extension()).is_some_and(|found| found.eq_ignore_ascii_case(extension))
}

fn check_extension(path: &Path, allowed: &[&str]) -> Result<()> {
    let among = |extensions: &[&str]| extensions.iter().any(|e| has_extension(path, e));
    if allowed.is_empty() {
        ensure!(
            !among(&KNOWN_EXTENSIONS),
            "its extension is that of another format"
        );
    } else {
        ensure!(
            path.extension().is_none() || among(allowed),
            "it must end in .{}",
            allowed.join(" or .")
        );
    }
    Ok(())
}

fn check_place(path: &Path, new_folders: &[PathBuf]) -> Result<()> {
    let place = resolve(path)?;
    let is_new = |folder: &Path| new_folders.iter().any(|new| new == folder);
    ensure!(!is_new(&place), "it is also a folder for other outputs");
    if place.parent().is_some_and(is_new) {
        return Ok(());
    }
    check_writable(path)
}

/// Those of `folder` and its parents that are missing, if they can be made.
fn folders_to_make(folder: &Path) -> Result<Vec<PathBuf>> {
    let folder = resolve(folder)?;
    let missing = folder.ancestors().take_while(|path| !path.exists());
    let missing: Vec<_> = missing.map(Path::to_owned).collect();
    match missing.last() {
        Some(outermost) => check_writable(outermost)?,
        None => ensure!(folder.is_dir(), "it is a file"),
    }
    Ok(missing)
}

fn names_a_descriptor(path: &Path) -> bool {
    ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc"]
        .iter()
        .any(|start| path.starts_with(start))
}
