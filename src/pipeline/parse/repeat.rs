//! The `repeat` key.

use anyhow::Result;
use strum::VariantNames;

use super::Parser;
use super::entry::Entry;
use crate::pipeline::plan::{Advance, End, Laps, Quantity, Repeat};

/// The keys that say by themselves what the laps are.
const STANDALONE: [&str; 3] = ["values", "factors_of", "until"];

impl Parser {
    /// `shrinking` is the texture and the factors, if what repeats is a pass that only shrinks it.
    pub(super) fn repeat(
        &mut self,
        entry: Entry,
        shrinking: Option<(usize, [usize; 2])>,
    ) -> Result<Repeat> {
        let line = entry.line();
        if !entry.value.is_table() {
            return Ok(Repeat {
                line,
                counter: None,
                laps: Laps::Count(self.quantity(entry)?),
                counts_steps: false,
            });
        }
        let keys = [
            &["counter", "from"],
            Advance::VARIANTS,
            End::VARIANTS,
            &STANDALONE,
        ]
        .concat();
        let table = entry.table("a repeat", &keys)?;
        // A standalone key cannot go with any part of a range.
        for range_key in [&["from"], Advance::VARIANTS].concat() {
            table.one_of(&[&STANDALONE[..], &[range_key]].concat())?;
        }
        let Some(end) = table.one_of(&[&STANDALONE, End::VARIANTS].concat())? else {
            return Err(entry.error(
                "this repeat has no end; give it `count`, `to`, `below`, `above`, `values`, \
                 `factors_of` or `until`",
            ));
        };
        let laps = match end.key {
            "values" => {
                let values = end.items().into_iter().map(|value| self.value(value));
                Laps::Values(values.collect::<Result<_>>()?)
            }
            "factors_of" => Laps::FactorsOf(self.quantity(end)?),
            "until" => {
                if end.text()? != "smallest" {
                    return Err(end.expected("\"smallest\""));
                }
                let complaint = "`until` is for a pass with `shrink` and no `size`";
                let (texture, shrink) = shrinking.ok_or_else(|| end.error(complaint))?;
                Laps::UntilSmallest { texture, shrink }
            }
            _ => {
                let advance = match table.one_of(Advance::VARIANTS)? {
                    Some(by) => (by.key.parse()?, self.quantity(by)?),
                    None => (Advance::Plus, Quantity::Number(1.0)),
                };
                let from = table.read("from", |from| self.quantity(from))?;
                let usual_from = f64::from(matches!(advance.0, Advance::Times | Advance::Divide));
                Laps::Range {
                    from: from.unwrap_or(Quantity::Number(usual_from)),
                    advance,
                    end: (end.key.parse()?, self.quantity(end)?),
                }
            }
        };
        let counter = table.read("counter", |counter| {
            self.check_unused(counter, counter.text()?)?;
            counter.identifier(counter.text()?)
        })?;
        Ok(Repeat {
            line,
            counter,
            laps,
            counts_steps: false,
        })
    }
}
