//! The `[[pass]]` tables: draws, and groups of them.

use anyhow::Result;

use super::entry::{Entry, Table};
use super::{Parser, values};
use crate::pipeline::files::stem;
use crate::pipeline::plan::{Instruction, PassPlan, Read, Write};

const GROUP_KEYS: [&str; 2] = ["repeat", "pass"];
const PASS_KEYS: [&str; 13] = [
    "shader", "read", "write", "repeat", "uniforms", "defines", "size", "shrink", "clear",
    "vertex", "points", "blend", "name",
];

impl Parser {
    pub(super) fn passes(&mut self, entry: Entry) -> Result<()> {
        (entry.items().into_iter()).try_for_each(|item| self.pass_or_group(item))
    }

    fn pass_or_group(&mut self, entry: Entry) -> Result<()> {
        let is_group = entry.value.get("pass").is_some();
        let table = match is_group {
            true => entry.table("a group of passes", &GROUP_KEYS)?,
            false => entry.table("a pass", &PASS_KEYS)?,
        };
        let writes = table.read("write", |write| self.writes(write))?;
        let writes = writes.unwrap_or_default();
        let shrink = table.read("shrink", factors)?;
        let shrinking = (writes.first().map(|write| write.texture)).zip(shrink);
        let shrinking = shrinking.filter(|_| table.get("size").is_none());
        let repeat = table.read("repeat", |repeat| self.repeat(repeat, shrinking))?;

        let (first, outer_counters) = (self.plan.instructions.len(), self.counters.len());
        (self.counters).extend(repeat.iter().filter_map(|repeat| repeat.counter.clone()));
        if let Some(passes) = table.get("pass") {
            self.passes(passes)?;
        } else {
            let pass = self.pass(entry, &table, writes, shrink)?;
            (self.plan.instructions).push(Instruction::Draw(self.plan.passes.len()));
            self.plan.passes.push(pass);
        }
        self.counters.truncate(outer_counters);
        if let Some(repeat) = repeat {
            self.plan.enclose(first, repeat);
        }
        Ok(())
    }

    fn pass(
        &mut self,
        entry: Entry,
        table: &Table,
        writes: Vec<Write>,
        shrink: Option<[usize; 2]>,
    ) -> Result<PassPlan> {
        let Some(shader) = table.read("shader", |shader| self.path(shader))? else {
            return Err(entry.error(
                "this pass needs a `shader`, or passes of its own, each under [[pass.pass]]",
            ));
        };
        if writes.is_empty() {
            return Err(entry.error("this pass needs a target, as in write = \"TEXTURE\""));
        }
        if let (Some(points), None) = (table.get("points"), table.get("vertex")) {
            return Err(points.error("points need a `vertex` shader to place them"));
        }
        let read = |entry: Entry| {
            Ok(Read {
                line: entry.line(),
                sampler: entry.key.to_owned(),
                texture: self.texture(entry)?,
                at_first: None,
            })
        };
        let reads = (table.entries("read")?.into_iter().map(read)).collect::<Result<_>>()?;
        let mut uniforms = Vec::new();
        for uniform in table.entries("uniforms")? {
            uniforms.extend(self.assignments(uniform)?);
        }
        let name = table.read("name", Entry::text)?;
        Ok(PassPlan {
            name: name.unwrap_or(stem(&shader)).to_owned(),
            line: entry.line(),
            shader,
            vertex: table.read("vertex", |vertex| self.path(vertex))?,
            defines: values::defines(table)?,
            uniforms,
            counters: self.counters.clone(),
            reads,
            reads_namesakes: true,
            writes,
            size: table.read("size", |size| self.size(size))?,
            shrink,
            points: table.read("points", |points| self.quantity(points))?,
            blend: table.choice("blend")?,
            clears: table.flag("clear")?,
        })
    }

    fn writes(&self, entry: Entry) -> Result<Vec<Write>> {
        let is_by_name = entry.value.is_table();
        let items = match is_by_name {
            true => entry.entries()?,
            false => entry.items(),
        };
        let mut writes: Vec<Write> = Vec::new();
        for item in items {
            let texture = self.texture(item)?;
            if writes.iter().any(|write| write.texture == texture) {
                return Err(item.error(format_args!("two outputs go to `{}`", item.text()?)));
            }
            writes.push(Write {
                line: item.line(),
                output: is_by_name.then(|| item.key.to_owned()),
                texture,
            });
        }
        Ok(writes)
    }
}

/// The value of `shrink`: one factor for both axes, or one for each.
fn factors(entry: Entry) -> Result<[usize; 2]> {
    let factor = |item: Entry| item.whole(1, i32::MAX as usize);
    match entry.items()[..] {
        [both] => Ok([factor(both)?; 2]),
        [across, up] => Ok([factor(across)?, factor(up)?]),
        _ => Err(entry.expected("a factor, or [across, up]")),
    }
}
