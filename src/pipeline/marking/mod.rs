//! Marking an exercise: whether a result is right, and if it is not, which hint fits it.

mod parse;
mod symptom;

use anyhow::{Context, Result};

use super::{Array, Comparison, Difference, Files};
use symptom::Symptom;

/// What an exercise should give, and what to say about the likely wrong answers.
///
/// `docs/teaching.md` describes its file.
///
/// ```
/// use fragmath::formats::Disk;
/// use fragmath::pipeline::{Pipeline, Scheme, Settings};
///
/// let (chapter, disk) = ("examples/course/01-arrays", Disk::default());
/// let scheme = Scheme::load(&format!("{chapter}/marks.toml"), &disk)?;
/// let exercise = Pipeline::load(&format!("{chapter}/exercise/pipeline.toml"), &disk)?;
/// let mut run = exercise.start(&fragmath::Gpu::headless()?, Settings::default())?;
/// run.finish()?;
/// let mark = scheme.mark(&run.read(&scheme.output)?);
/// assert!(!mark.passed);
/// println!("{}\n{}", mark.summary, mark.hint.unwrap());
/// # anyhow::Ok(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Scheme {
    /// The name of the texture or output to mark.
    pub output: String,
    /// What it should hold.
    pub expected: Array,
    /// How far any value may be from that.
    pub tolerance: f64,
    /// For a wrong result that shows none of the mistakes.
    hint: Option<String>,
    mistakes: Vec<Mistake>,
}

#[derive(Clone, Debug)]
struct Mistake {
    name: String,
    symptom: Symptom,
    hint: String,
}

/// The verdict on one result.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Mark {
    /// Whether it has the expected shape, and every value is within the tolerance.
    pub passed: bool,
    /// How many values are wrong and which is the worst, or that the shape is wrong.
    pub summary: String,
    /// The name of the scheme's first mistake that a wrong result shows.
    pub mistake: Option<String>,
    /// The hint for that mistake, or else the scheme's hint for any wrong result.
    pub hint: Option<String>,
    /// How many values are wrong, if the shape is right.
    pub failures: Option<usize>,
    /// The value that differs most.
    pub worst: Option<Difference>,
    /// Where a wrong result of the right shape differs, as [`Comparison::picture`] shows it.
    pub picture: Option<Array>,
}

impl Scheme {
    /// A scheme with no hints.
    pub fn new(output: &str, expected: Array, tolerance: f64) -> Self {
        Self {
            output: output.to_owned(),
            expected,
            tolerance,
            hint: None,
            mistakes: Vec::new(),
        }
    }

    /// The scheme in the TOML file at `path`, with the arrays that it names.
    pub fn load(path: &str, files: impl Files) -> Result<Self> {
        parse::scheme(path, &files.text(path)?, &files).with_context(|| path.to_owned())
    }

    /// Marks what a finished run holds in the scheme's [`output`](Self::output).
    pub fn mark(&self, result: &Array) -> Mark {
        let comparison = Comparison::new(result, &self.expected, self.tolerance);
        let summary = match &comparison {
            Ok(comparison) => comparison.to_string(),
            Err(error) => error.to_string(),
        };
        let comparison = comparison.ok();
        let passed = comparison.as_ref().is_some_and(Comparison::passed);
        let mut mark = Mark {
            passed,
            summary,
            mistake: None,
            hint: None,
            failures: comparison.as_ref().map(|comparison| comparison.failures),
            worst: comparison.as_ref().and_then(|it| it.worst.clone()),
            picture: None,
        };
        if !passed {
            let mut mistakes = self.mistakes.iter();
            let made = mistakes.find(|it| it.symptom.shows(result, &self.expected, self.tolerance));
            mark.mistake = made.map(|mistake| mistake.name.clone());
            mark.hint = (made.map(|mistake| &mistake.hint).or(self.hint.as_ref())).cloned();
            mark.picture = comparison.as_ref().map(Comparison::picture);
        }
        mark
    }
}
