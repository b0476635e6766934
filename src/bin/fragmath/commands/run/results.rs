//! Saving a run's outputs, and describing them.

use std::path::Path;

use anyhow::{Context, Result};
use fragmath::formats::array;
use fragmath::formats::picture::{Exposure, Picture};
use fragmath::pipeline::{Array, Run};
use serde_json::{Map, Value, json};

use super::{Assigned, pictures};
use crate::outputs::has_extension;
use crate::report::{Report, Shortest};

/// Printed, a number takes ten times the memory that it takes in its texture.
const MOST_NUMBERS_SHOWN: usize = 1 << 22;

/// Writes `files`, and adds them and the other outputs to `report`. One array is held at a time.
pub fn save(
    run: &Run,
    files: &[Assigned],
    exposure: Exposure,
    shows_values: bool,
    mut report: Report,
    attempts: &mut Vec<Result<()>>,
) -> Report {
    let mut results = Map::new();
    for name in run.outputs().chain(files.iter().map(|(name, _)| &name[..])) {
        if results.contains_key(name) {
            continue;
        }
        let paths = files.iter().filter(|(texture, _)| texture == name);
        let paths = paths.map(|&(_, path)| path);
        match run.read(name) {
            Ok(array) => {
                let mut saved = Vec::new();
                for path in paths {
                    let attempt = write(run, name, &array, path, exposure);
                    saved.extend(attempt.is_ok().then(|| path.to_string_lossy().into_owned()));
                    attempts.push(attempt);
                }
                let (data, text) = summary(name, &array, &saved, shows_values);
                results.insert(name.to_owned(), data);
                report = report.text(text);
            }
            Err(error) => attempts.push(Err(error)),
        }
    }
    report.data("outputs", results)
}

fn write(run: &Run, name: &str, array: &Array, path: &Path, exposure: Exposure) -> Result<()> {
    if !has_extension(path, "png") {
        return array::write(path, array);
    }
    pictures::warn_of_clipping(exposure.clipped(array), path);
    let picture = Picture::of(array, run.layout(name)?.size, exposure);
    (picture.with_context(|| format!("cannot write {}", path.display()))?).write(path)
}

/// One output, as JSON and as text.
fn summary(name: &str, array: &Array, files: &[String], shows_values: bool) -> (Value, String) {
    let (mut min, mut max, mut count, mut not_finite) = (f64::MAX, f64::MIN, 0, 0);
    let mut note = |number: f64| {
        count += 1;
        match number.is_finite() {
            true => (min, max) = (min.min(number), max.max(number)),
            false => not_finite += 1,
        }
    };
    match array {
        // The usual kind is worth a loop with no call for each number.
        Array::Float(floats) => floats.iter().for_each(|&float| note(float.into())),
        _ => array.numbers().for_each(note),
    }
    let range = (not_finite < count).then_some((min, max));
    let (min, max) = range.unzip();
    let mut data = json!({
        "shape": array.shape(), "complex": array.is_complex(), "min": min, "max": max,
        "not_finite": not_finite, "file": files.first(),
    });
    let mut text = format!("{name:<15}  {:?}", array.shape());
    if array.is_complex() {
        text += ", complex";
    }
    if let Some((min, max)) = range {
        text += &format!(", from {} to {}", Shortest(min), Shortest(max));
    }
    if not_finite > 0 {
        text += &format!(", {not_finite} NaN or infinite");
    }
    if !files.is_empty() {
        text += &format!(", in {}", files.join(" and "));
    }
    if shows_values && count > MOST_NUMBERS_SHOWN {
        text += "\nThat is too many values to print; save them with -o.";
    } else if shows_values {
        data["values"] = array.numbers().collect();
        text += &format!("\n{}", array.to_double().mapv(Shortest));
    }
    (data, text)
}
