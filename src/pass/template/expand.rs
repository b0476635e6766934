//! Repeating blocks and pasting values.

use std::cell::Cell;

use anyhow::{Context, Result, bail, ensure};

use super::source::Substitution;
use super::{Origin, Source, Value, Values};
use crate::pass::words::{Piece, pieces};

/// The longest text that a template may become. No driver compiles one in a useful time.
pub(in crate::pass) const MOST_BYTES: usize = 32 << 20;

/// The most times that its blocks may repeat between them, which bounds those that hold nothing.
const MOST_REPETITIONS: usize = 1_000_000;

/// One line of a template.
struct Line<'a> {
    number: usize,
    /// Each piece, with its place in the template.
    pieces: Vec<(usize, Piece<'a>)>,
}

impl Line<'_> {
    /// The words after `#name`, if the line is that directive.
    fn directive(&self, name: &str) -> Option<Vec<&str>> {
        let mut tokens = self.pieces.iter().filter_map(|(_, piece)| match piece {
            Piece::Comment(_) => None,
            _ => Some(piece.text()).filter(|text| !text.trim().is_empty()),
        });
        (tokens.next()? == "#" && tokens.next()? == name).then(|| tokens.collect())
    }
}

fn lines(template: &str) -> Vec<Line<'_>> {
    let mut lines = Vec::new();
    let (mut start, mut number, mut at_line_start) = (0, 1, true);
    for piece in pieces(template) {
        if at_line_start {
            let pieces = Vec::new();
            lines.push(Line { number, pieces });
        }
        if let Some(line) = lines.last_mut() {
            line.pieces.push((start, piece));
        }
        start += piece.text().len();
        number += piece.text().matches('\n').count();
        at_line_start = piece == Piece::Other("\n");
    }
    lines
}

/// The part of `word` that could be a placeholder: all of `RATE`, `I` of `term_I`, none of `vec4`.
pub(super) fn placeholder_suffix(word: &str) -> &str {
    let mut rest = word;
    while !rest.starts_with(|c: char| c.is_ascii_uppercase()) || rest.contains(char::is_lowercase) {
        match rest.split_once('_') {
            Some((_, after)) => rest = after,
            None => return "",
        }
    }
    rest
}

/// The replacements in force inside a block: its own, then those of the blocks around it.
struct Scope<'a> {
    values: &'a Values,
    counter: Option<(&'a str, Value)>,
    outer: Option<&'a Scope<'a>>,
    repetitions: &'a Cell<usize>,
}

impl Scope<'_> {
    fn get(&self, placeholder: &str) -> Option<&Value> {
        match &self.counter {
            Some((name, index)) if *name == placeholder => Some(index),
            _ => self
                .values
                .get(placeholder)
                .or_else(|| self.outer?.get(placeholder)),
        }
    }
}

pub(super) fn expand(template: String, values: &Values, origins: Vec<Origin>) -> Result<Source> {
    let mut source = Source {
        file: None,
        template: String::new(),
        text: String::new(),
        substitutions: Vec::new(),
        template_lines: Vec::new(),
        copy_starts: Vec::new(),
        origins,
    };
    let scope = Scope {
        values,
        counter: None,
        outer: None,
        repetitions: &Cell::new(0),
    };
    source.push_lines(&lines(&template), &scope)?;
    Ok(Source { template, ..source })
}

/// How many of `lines` come before the `#end` that closes the block they are in.
fn block_length(lines: &[Line]) -> Option<usize> {
    let mut depth = 1;
    lines.iter().position(|line| {
        depth += i32::from(line.directive("for").is_some());
        depth -= i32::from(line.directive("end").is_some());
        depth == 0
    })
}

impl Source {
    fn push_lines(&mut self, mut lines: &[Line], scope: &Scope) -> Result<()> {
        while let Some((line, rest)) = lines.split_first() {
            let number = line.number;
            ensure!(
                line.directive("end").is_none(),
                "{}: `#end` has no `#for`",
                self.place_in_template(number)
            );
            lines = rest;
            if let Some(words) = line.directive("for") {
                let length = block_length(rest);
                let length = length.with_context(|| {
                    format!("{}: `#for` has no `#end`", self.place_in_template(number))
                })?;
                self.push_block(number, &words, &rest[..length], scope)?;
                lines = &rest[length + 1..];
            } else {
                self.push_line(line, scope);
            }
        }
        Ok(())
    }

    fn push_block(
        &mut self,
        number: usize,
        words: &[&str],
        body: &[Line],
        outer: &Scope,
    ) -> Result<()> {
        let place = self.place_in_template(number);
        let &[counter, "in", list] = words else {
            bail!("{place}: expected `#for COUNTER in LIST`");
        };
        let (items, count) = match outer.get(list) {
            Some(Value::List(items)) => (items.as_slice(), Ok(items.len())),
            Some(Value::Text(count) | Value::Macro(count)) => (&[][..], count.parse()),
            None => (&[][..], list.parse()),
        };
        let Ok(count) = count else {
            bail!("{place}: placeholder `{list}` needs a list or a count");
        };
        let repetitions = outer.repetitions.get().saturating_add(count);
        outer.repetitions.set(repetitions);
        ensure!(
            repetitions <= MOST_REPETITIONS,
            "{place}: `#for` would repeat more than {MOST_REPETITIONS} times in all; write a loop"
        );
        let no_values = Values::new();
        for index in 0..count {
            let scope = Scope {
                values: items.get(index).unwrap_or(&no_values),
                counter: Some((counter, Value::Text(index.to_string()))),
                outer: Some(outer),
                repetitions: outer.repetitions,
            };
            self.push_lines(body, &scope)?;
            ensure!(
                self.text.len() <= MOST_BYTES,
                "{place}: `#for` would make more than {} MiB of text; write a loop",
                MOST_BYTES >> 20
            );
        }
        Ok(())
    }

    fn push_line(&mut self, line: &Line, scope: &Scope) {
        let line_start = self.text.len();
        for &(start, piece) in &line.pieces {
            match piece {
                Piece::Word(word) => self.push_word(start, word, scope),
                _ => self.text += piece.text(),
            }
        }
        let lines = self.text[line_start..].lines().count();
        let first = self.template_lines.len();
        self.copy_starts.extend(std::iter::repeat_n(first, lines));
        self.template_lines
            .extend(std::iter::repeat_n(line.number, lines));
    }

    fn push_word(&mut self, start: usize, word: &str, scope: &Scope) {
        let suffix = placeholder_suffix(word);
        let stem = &word[..word.len() - suffix.len()];
        if stem.is_empty() && matches!(scope.get(word), Some(Value::Macro(_))) {
            return self.text += word;
        }
        self.text += stem;
        let mut start = start + stem.len();
        // `sum_ROW_COLUMN` holds two placeholders, where `LOOPS_PER_PASS` is one.
        let several = !stem.is_empty() && scope.get(suffix).is_none();
        for (index, part) in suffix.split(|c| several && c == '_').enumerate() {
            if index > 0 {
                self.text.push('_');
            }
            self.push_placeholder(start, part, scope);
            start += part.len() + 1;
        }
    }

    fn push_placeholder(&mut self, start: usize, placeholder: &str, scope: &Scope) {
        let pasted_start = self.text.len();
        match scope.get(placeholder) {
            Some(Value::Text(text) | Value::Macro(text)) => self.text += text,
            Some(Value::List(items)) => self.text += &items.len().to_string(),
            None => return self.text += placeholder,
        }
        self.substitutions.push(Substitution {
            placeholder: start..start + placeholder.len(),
            pasted: pasted_start..self.text.len(),
        });
    }
}
