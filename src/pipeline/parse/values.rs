//! Numbers, names, sizes and paths.

use anyhow::Result;
use strum::VariantNames;
use toml::de::DeValue;

use super::Parser;
use super::entry::{Entry, Table};
use crate::pass::Literal;
use crate::pipeline::names::{is_identifier, suggestion};
use crate::pipeline::plan::{Assignment, Define, Measure, Quantity, Size};

impl Parser {
    /// A file that the pipeline reads.
    pub(super) fn path(&self, entry: Entry) -> Result<String> {
        entry.path_beside(&self.path)
    }

    /// The texture that the value names.
    pub(super) fn texture(&self, entry: Entry) -> Result<usize> {
        self.texture_called(entry, entry.text()?)
    }

    fn texture_called(&self, entry: Entry, name: &str) -> Result<usize> {
        let unknown = || match self.plan.textures.is_empty() {
            true => entry.error("there are no textures; list them under [textures]"),
            false => entry.unknown("texture", name, self.plan.texture_names()),
        };
        self.plan.texture(name).ok_or_else(unknown)
    }

    fn number_names(&self) -> impl Iterator<Item = &str> {
        let uniforms = self.plan.uniforms.iter().map(|uniform| &uniform.name);
        uniforms.chain(&self.counters).map(String::as_str)
    }

    /// Textures, uniforms and counters share their names, since a `size` may name any of them.
    fn names(&self) -> impl Iterator<Item = &str> {
        self.plan.texture_names().chain(self.number_names())
    }

    pub(super) fn check_unused(&self, entry: Entry, name: &str) -> Result<()> {
        match self.names().any(|taken| taken == name) {
            true => Err(entry.error(format_args!("the name `{name}` is taken; choose another"))),
            false => Ok(()),
        }
    }

    /// A number, or the name of a counter, a uniform or a texture's measure, such as `heat.length`.
    pub(super) fn quantity(&mut self, entry: Entry) -> Result<Quantity> {
        let Some(name) = entry.value.as_str().map(str::trim) else {
            let number = entry.value.as_bool().map(f64::from).or(entry.number().ok());
            let complaint = || entry.expected("a number, or a name in quotes");
            return number.map(Quantity::Number).ok_or_else(complaint);
        };
        if self.counters.iter().any(|counter| counter == name) {
            return Ok(Quantity::Counter(name.to_owned()));
        }
        if let Some(uniform) = self.plan.uniforms.iter_mut().find(|u| u.name == name) {
            uniform.is_mentioned = true;
            return Ok(Quantity::Uniform(name.to_owned()));
        }
        if name.parse::<f64>().is_ok() {
            return Err(entry.error(format_args!("write the number {name} without quotes")));
        }
        if !name.split('.').all(is_identifier) {
            return Err(entry.error(format_args!(
                "`{}` is not a name, and a pipeline does no arithmetic; leave that to the shader",
                name.escape_debug()
            )));
        }
        match name.split_once('.') {
            Some((texture, measure)) => {
                let known = Measure::VARIANTS.iter().copied();
                let help = suggestion(measure, known, "it has");
                let unknown = |_| entry.error(format_args!("a texture has no `{measure}`; {help}"));
                let texture = self.texture_called(entry, texture)?;
                Ok(Quantity::Measure(
                    texture,
                    measure.parse().map_err(unknown)?,
                ))
            }
            None if self.plan.texture(name).is_some() => Err(entry.error(format_args!(
                "`{name}` is a texture, and a number is needed; did you mean `{name}.length`?"
            ))),
            None => Err(entry.unknown("uniform or counter", name, self.number_names())),
        }
    }

    /// One quantity, or nested arrays of them, flat.
    pub(super) fn value(&mut self, entry: Entry) -> Result<Vec<Quantity>> {
        if !entry.value.is_array() {
            return Ok(vec![self.quantity(entry)?]);
        }
        let parts = entry.items().into_iter().map(|item| self.value(item));
        Ok(parts.collect::<Result<Vec<_>>>()?.concat())
    }

    /// A uniform's value. A table gives the members of a struct.
    pub(super) fn assignments(&mut self, entry: Entry) -> Result<Vec<Assignment>> {
        if !entry.value.is_table() {
            return Ok(vec![Assignment {
                line: entry.line(),
                name: entry.key.to_owned(),
                value: self.value(entry)?,
                is_mentioned: false,
            }]);
        }
        let mut members = Vec::new();
        for member in entry.entries()? {
            members.extend(self.assignments(member)?);
        }
        for member in &mut members {
            member.name = format!("{}.{}", entry.key, member.name);
        }
        Ok(members)
    }

    pub(super) fn size(&mut self, entry: Entry) -> Result<Size> {
        let name = entry.value.as_str();
        if let Some(texture) = name.and_then(|name| self.plan.texture(name)) {
            return Ok(Size::Like(texture));
        }
        if let Some(name) = name.filter(|name| is_identifier(name))
            && !self.names().any(|known| known == name)
        {
            return Err(entry.unknown("texture, uniform or counter", name, self.names()));
        }
        match entry.items()[..] {
            [length] => Ok(Size::List(self.quantity(length)?)),
            [width, height] => Ok(Size::Grid([self.quantity(width)?, self.quantity(height)?])),
            _ => Err(entry.expected("a texture's name, a length, or [width, height]")),
        }
    }
}

pub(super) fn defines(table: &Table) -> Result<Vec<Define>> {
    let define = |entry: Entry| {
        let text = match entry.value {
            DeValue::String(text) => text.to_string(),
            DeValue::Boolean(flag) => flag.to_string(),
            DeValue::Integer(_) => entry.number()?.to_string(),
            DeValue::Float(_) => entry.number()?.to_glsl(),
            _ => return Err(entry.expected("a number, true, false, or text in quotes")),
        };
        Ok(Define {
            line: entry.line(),
            name: entry.name()?,
            text,
        })
    };
    table.entries("defines")?.into_iter().map(define).collect()
}
