//! What a command prints: named results, as text or as JSON.

use std::fmt::Display;
use std::io::{self, Write};

use anyhow::{Context, Result};
use fragmath::pass::Timing;
use serde::{Serialize, Serializer};
use serde_json::value::{RawValue, to_raw_value};
use serde_json::{Value, json};

use crate::progress;

/// The result of a command, in both of its forms.
#[derive(Default)]
pub struct Report {
    /// Each is JSON text already, because a tree of millions of numbers is slow to build.
    fields: Vec<(String, Box<RawValue>)>,
    lines: Vec<String>,
}

impl Report {
    /// Adds a value to both forms.
    pub fn field(self, name: &str, value: impl Serialize + Display) -> Self {
        self.shown(name, &value, &value)
    }

    /// Adds a value that the text shows in other words.
    pub fn shown(self, name: &str, value: impl Serialize, words: impl Display) -> Self {
        self.data(name, value).line(&name.replace('_', " "), words)
    }

    /// Adds a value to the text alone.
    pub fn line(self, label: &str, words: impl Display) -> Self {
        self.text(format!("{label:<15}  {words}"))
    }

    /// Adds each field of a struct to the JSON alone.
    pub fn all_data(self, fields: impl Serialize) -> Self {
        let Value::Object(fields) = json!(fields) else {
            return self;
        };
        (fields.iter()).fold(self, |report, (name, value)| report.data(name, value))
    }

    /// Adds a value to the JSON alone.
    pub fn data(mut self, name: &str, value: impl Serialize) -> Self {
        let text = to_raw_value(&value).expect("every key of a result is a string");
        match self.fields.iter_mut().find(|(known, _)| known == name) {
            Some((_, earlier)) => *earlier = text,
            None => self.fields.push((name.to_owned(), text)),
        }
        self
    }

    /// Adds lines to the text alone.
    pub fn text(mut self, lines: impl Display) -> Self {
        self.lines
            .extend(lines.to_string().lines().map(String::from));
        self
    }

    /// Adds the stage times of `--repeat`, if it was given.
    pub fn timing(self, timing: Option<&Timing>) -> Self {
        let Some(timing) = timing else { return self };
        let report = self.shown("timing", timing, duration(timing.seconds));
        timing.stages.iter().fold(report, |report, stage| {
            let (name, time) = (&stage.name, duration(stage.seconds));
            report.text(format!("  {name:<13}  {time} in {} passes", stage.passes))
        })
    }

    pub fn print_text(&self) -> Result<()> {
        print(self.lines.join("\n"))
    }

    pub fn print_json(&self) -> Result<()> {
        print(self.json()?)
    }

    pub fn json(&self) -> Result<String> {
        let mut bytes = Vec::new();
        let fields = self.fields.iter().map(|(name, text)| (name, text));
        serde_json::Serializer::new(&mut bytes).collect_map(fields)?;
        Ok(String::from_utf8(bytes)?)
    }
}

/// Aligned columns, after an empty line.
pub fn table(
    heading: impl IntoIterator<Item = impl Display>,
    rows: impl IntoIterator<Item = impl IntoIterator<Item = impl Display>>,
) -> String {
    let mut table = comfy_table::Table::new();
    table
        .load_style(comfy_table::presets::NOTHING)
        .set_header(heading.into_iter().map(|name| name.to_string()));
    for row in rows {
        table.add_row(row.into_iter().map(|cell| cell.to_string()));
    }
    table.column_iter_mut().for_each(|column| {
        column.set_padding((0, 2));
    });
    format!("\n{}", table.trim_fmt())
}

/// A measured number: whole if it is large, and otherwise to about four digits.
pub fn significant(number: f64) -> String {
    match number.abs() {
        0.0 | 1e3..1e7 => format!("{number:.0}"),
        size @ 1e-2..1e3 => format!(
            "{number:.0$}",
            (3.0 - size.log10().floor()).min(3.0) as usize
        ),
        _ => format!("{number:.2e}"),
    }
}

/// A time in the unit that suits it.
pub fn duration(seconds: f64) -> String {
    match seconds {
        1.0.. => format!("{seconds:.2} s"),
        1e-3.. => format!("{:.2} ms", seconds * 1e3),
        _ => format!("{:.1} µs", seconds * 1e6),
    }
}

/// A 32-bit float or integer, with no more digits than it has.
#[derive(Clone, Copy)]
pub struct Shortest(pub f64);

impl Display for Shortest {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        if self.0.fract() == 0.0 && self.0.abs() <= u32::MAX.into() {
            write!(formatter, "{}", self.0)
        } else {
            write!(formatter, "{:?}", self.0 as f32)
        }
    }
}

/// Writes a result to stdout. A reader that has seen enough, such as `head`, is no failure.
pub fn print(text: impl Display) -> Result<()> {
    progress::clear();
    match writeln!(io::stdout().lock(), "{text}") {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written.context("cannot write the result"),
    }
}

/// Writes a warning or an error to stderr. If that is closed, there is no one left to tell.
pub fn note(text: impl Display) {
    progress::clear();
    let _ = writeln!(io::stderr().lock(), "{text}");
}
