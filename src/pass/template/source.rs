//! A finished shader, and where each part of it came from.

use std::cmp::Ordering;
use std::ops::Range;

use crate::pass::Literal;

/// A finished shader, which remembers how it was made.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Source {
    pub(super) file: Option<String>,
    pub(super) template: String,
    pub(super) text: String,
    pub(super) substitutions: Vec<Substitution>,
    pub(super) template_lines: Vec<usize>,
    /// For each line of the text, the first line that the same copy of its template line became.
    pub(super) copy_starts: Vec<usize>,
    pub(super) origins: Vec<Origin>,
}

/// Where the lines of a template came from, from one of them up to the next origin.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(in crate::pass) struct Origin {
    pub(in crate::pass) first_line: usize,
    /// The include, unless it is the shader's own text.
    pub(in crate::pass) file: Option<String>,
    pub(in crate::pass) line_in_file: usize,
}

/// One replacement in a [`Source`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub(in crate::pass) struct Substitution {
    /// The bytes of the template that were replaced.
    pub(in crate::pass) placeholder: Range<usize>,
    /// The bytes of the text that replaced them.
    pub(in crate::pass) pasted: Range<usize>,
}

impl Source {
    /// The GLSL.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The template that it was made from.
    pub fn template(&self) -> &str {
        &self.template
    }

    /// The file that holds the template, if it is one of fragmath's own.
    pub fn file(&self) -> Option<&str> {
        self.file.as_deref()
    }

    /// Every replacement, in the order of the text.
    pub(in crate::pass) fn substitutions(&self) -> &[Substitution] {
        &self.substitutions
    }

    /// For each line of the text, the line of the template that it came from, counting from 1.
    pub fn template_lines(&self) -> &[usize] {
        &self.template_lines
    }

    /// The text around `line` (counting from 1), numbered as in its file, with that line marked.
    pub(in crate::pass) fn excerpt(&self, line: usize) -> String {
        let lines: Vec<&str> = self.text.lines().collect();
        let file = self.origin(line).map(|(file, _)| file);
        let show = |number: usize| {
            let (_, in_file) = self
                .origin(number)
                .filter(|&(other, _)| Some(other) == file)?;
            let marker = if number == line { '>' } else { ' ' };
            Some(format!(
                "\n{marker}{in_file:5} | {:.160}",
                lines.get(number - 1)?
            ))
        };
        let mut numbers = self.neighbours(line, (1..line).rev(), Ordering::Less);
        numbers.reverse();
        numbers.push(line);
        numbers.extend(self.neighbours(line, line + 1..=lines.len(), Ordering::Greater));
        numbers.into_iter().filter_map(show).collect()
    }

    /// The first few of `numbers`, which lead away from `line` in `direction`, that show something
    /// new. So a line inside a `#for` is shown once, and not for each repetition.
    fn neighbours(
        &self,
        line: usize,
        numbers: impl Iterator<Item = usize>,
        direction: Ordering,
    ) -> Vec<usize> {
        const LINES_AROUND: usize = 3;
        let source_of = |number: usize| {
            let index = number.checked_sub(1)?;
            self.template_lines
                .get(index)
                .zip(self.copy_starts.get(index))
        };
        let mut shown = source_of(line);
        let is_new = |&number: &usize| {
            let next = source_of(number);
            let is_further = |((new, _), (old, _)): ((&usize, _), _)| new.cmp(old) == direction;
            let is_new = next == shown || next.zip(shown).is_some_and(is_further);
            if is_new {
                shown = next;
            }
            is_new
        };
        numbers.filter(is_new).take(LINES_AROUND).collect()
    }

    /// Where the user wrote `line` of the text, for a message.
    pub(in crate::pass) fn place_of(&self, line: usize) -> Option<String> {
        Some(self.place_in_template(*self.template_lines.get(line.checked_sub(1)?)?))
    }

    pub(super) fn place_in_template(&self, template_line: usize) -> String {
        match self.origin_in_template(template_line) {
            (Some(file), line) => format!("{file}, line {line}"),
            (None, line) => format!("line {line}"),
        }
    }

    fn origin(&self, line: usize) -> Option<(Option<&str>, usize)> {
        Some(self.origin_in_template(*self.template_lines.get(line.checked_sub(1)?)?))
    }

    fn origin_in_template(&self, line: usize) -> (Option<&str>, usize) {
        match self
            .origins
            .iter()
            .rfind(|origin| origin.first_line <= line)
        {
            Some(origin) => (
                origin.file.as_deref(),
                origin.line_in_file + line - origin.first_line,
            ),
            None => (None, line),
        }
    }
}

impl Literal for Source {
    fn to_glsl(&self) -> String {
        self.text().trim_end().to_owned()
    }
}
