//! `--expect`: a run as a test, or as a marked exercise.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use fragmath::formats::Disk;
use fragmath::formats::picture::{Exposure, Picture};
use fragmath::pipeline::{Array, Run, Scheme};
use serde_json::{Value, json};

use super::options::{Binding, tolerance};
use super::{Contents, assign};
use crate::film::check_is_no_link;
use crate::outputs::{Files, has_extension};
use crate::report::Report;

#[derive(clap::Args)]
pub struct Expectations {
    /// Fail unless an output equals this .npy or PNG file; without NAME, the next output. A .toml
    /// file is a marking scheme, with hints
    #[arg(long = "expect", value_name = "[NAME=]FILE", value_parser = Binding::parse)]
    expected: Vec<Binding>,
    /// How far any value may be from the expected one [default: 0, or the scheme's]
    #[arg(long, value_name = "T", requires = "expected", value_parser = tolerance)]
    tolerance: Option<f64>,
    /// Where a failed check leaves its picture, NAME-difference.png [default: the working folder]
    #[arg(long, value_name = "DIR", requires = "expected")]
    differences: Option<PathBuf>,
}

/// The expected files, read before the run so that a mistake in one is found at once.
pub struct Checks<'a> {
    options: &'a Expectations,
    expected: Vec<(&'a Path, Expected)>,
}

enum Expected {
    /// The name of a texture, and what it should hold.
    Contents(String, Contents),
    Scheme(Scheme),
}

impl Expected {
    fn output(&self) -> &str {
        match self {
            Self::Contents(name, _) => name,
            Self::Scheme(scheme) => &scheme.output,
        }
    }

    /// A picture is cut to the channels that its texture has when the run ends.
    fn into_scheme(self, run: &Run) -> Result<Scheme> {
        Ok(match self {
            Self::Scheme(scheme) => scheme,
            Self::Contents(name, Contents::Array(array)) => Scheme::new(&name, array, 0.0),
            Self::Contents(name, Contents::Picture(picture)) => {
                Scheme::new(&name, picture.to_channels(run.layout(&name)?.channels), 0.0)
            }
        })
    }
}

impl Expectations {
    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.expected.iter().map(|binding| &binding.path)
    }

    pub fn prepare(&self, run: &Run, disk: &Disk) -> Result<Checks<'_>> {
        let is_scheme = |binding: &&Binding| has_extension(&binding.path, "toml");
        let (schemes, plain): (Vec<_>, Vec<_>) = self.expected.iter().partition(is_scheme);
        let mut expected = Vec::new();
        for (name, path) in assign(run, plain)? {
            expected.push((path, Expected::Contents(name, Contents::read(path)?)));
        }
        for Binding { name, path } in schemes {
            let mut scheme = Scheme::load(&path.to_string_lossy(), disk)?;
            let output = run.find(name.as_ref().unwrap_or(&scheme.output));
            let output = output.with_context(|| format!("cannot mark by {}", path.display()))?;
            scheme.output = output.to_owned();
            expected.push((path, Expected::Scheme(scheme)));
        }
        Ok(Checks {
            options: self,
            expected,
        })
    }

    /// Only the user chooses the folder. The name of a texture gives no more than a word.
    fn picture_path(&self, texture: &str) -> PathBuf {
        let word = texture.replace(|c: char| !c.is_ascii_alphanumeric() && c != '_', "");
        let folder = self.differences.clone().unwrap_or_default();
        folder.join(format!("{word}-difference.png"))
    }
}

impl Checks<'_> {
    pub fn is_empty(&self) -> bool {
        self.expected.is_empty()
    }

    /// Keeps the pictures of failures from replacing an input or another output.
    pub fn with_pictures(&self, files: Files) -> Files {
        let paths = (self.expected.iter()).map(|(_, it)| self.options.picture_path(it.output()));
        // One that is not there replaces nothing, and a check that passes needs no right to write.
        let mut paths: Vec<_> = paths.filter(|path| path.exists()).collect();
        paths.sort();
        paths.dedup();
        files.outputs(paths, &["png"])
    }

    /// Adds the verdicts to `report`, and each failure to `attempts`.
    pub fn judge(self, run: &Run, mut report: Report, attempts: &mut Vec<Result<()>>) -> Report {
        let mut verdicts = Vec::new();
        for (path, expected) in self.expected {
            let name = expected.output().to_owned();
            let [passes, fails] = match expected {
                Expected::Contents(..) => ["matches", "differs from"],
                Expected::Scheme(_) => ["passes", "does not pass"],
            };
            let mut verdict = json!({ "output": name, "file": path.to_string_lossy() });
            let outcome = expected.into_scheme(run).and_then(|mut scheme| {
                scheme.tolerance = self.options.tolerance.unwrap_or(scheme.tolerance);
                compare(
                    run,
                    &scheme,
                    &self.options.picture_path(&name),
                    &mut verdict,
                )
            });
            verdict["passed"] = outcome.is_ok().into();
            verdicts.push(verdict);
            let path = path.display();
            match outcome {
                Ok(words) => report = report.text(format!("`{name}` {passes} {path}: {words}")),
                Err(error) => attempts.push(Err(error.context(format!("`{name}` {fails} {path}")))),
            }
        }
        match verdicts.is_empty() {
            true => report,
            false => report.data("expected", verdicts),
        }
    }
}

fn compare(run: &Run, scheme: &Scheme, picture_path: &Path, verdict: &mut Value) -> Result<String> {
    let mark = scheme.mark(&run.read(&scheme.output)?);
    if let Some(failures) = mark.failures {
        verdict["failures"] = failures.into();
    }
    if let Some(worst) = &mark.worst {
        verdict["worst"] = json!({ "index": worst.index, "difference": worst.distance });
    }
    let mut words = mark.summary;
    if let Some(colours) = &mark.picture {
        match save_picture(colours, picture_path) {
            Ok(()) => {
                verdict["picture"] = picture_path.to_string_lossy().into();
                words += &format!("; see {}", picture_path.display());
            }
            Err(error) => words += &format!("\nerror: {error:#}"),
        }
    }
    if let Some(hint) = mark.hint {
        words += &format!("\nhint: {hint}");
        verdict["mistake"] = mark.mistake.into();
        verdict["hint"] = hint.into();
    }
    ensure!(mark.passed, words);
    Ok(words)
}

fn save_picture(colours: &Array, path: &Path) -> Result<()> {
    let folder = path.parent().unwrap_or(Path::new(""));
    fs::create_dir_all(folder).with_context(|| format!("cannot make {}", folder.display()))?;
    check_is_no_link(path)?;
    let size = [colours.shape()[1], colours.shape()[0]];
    Picture::of(colours, size, Exposure::default())?.write(path)
}
