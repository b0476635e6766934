//! The different passes of a trace, with their shaders and times.

use std::collections::HashMap;

use serde::Serialize;
use serde_json::Value;
use xxhash_rust::xxh3::xxh3_64;

use super::encode;
use crate::pass::Pass;

/// What the numbers of a [`PassRecord`] take of a page.
const RECORD_BYTES: usize = 120;

#[derive(Default)]
pub(super) struct Passes {
    pub(super) records: Vec<PassRecord>,
    pub(super) sources: Vec<Value>,
    pub(super) bytes: usize,
    /// By the hashes of a name and a text.
    numbers: HashMap<[u64; 2], usize>,
    source_numbers: HashMap<u64, usize>,
}

#[derive(Serialize)]
pub(super) struct PassRecord {
    name: String,
    source: Option<usize>,
    pub(super) draws: u64,
    pub(super) seconds: f64,
    pub(super) fastest: f64,
    /// Whether it has written a NaN, and whether an infinity.
    #[serde(skip)]
    pub(super) has_written: [bool; 2],
}

impl Passes {
    /// The place of `pass` in the list. Names may fill `budget` bytes, and shaders most of that.
    pub(super) fn number(&mut self, pass: &Pass, budget: usize) -> Option<usize> {
        let key = [pass.name(), pass.source().text()].map(|text| xxh3_64(text.as_bytes()));
        if !self.numbers.contains_key(&key) && self.bytes < budget {
            if !self.source_numbers.contains_key(&key[1]) && self.bytes < budget / 8 * 7 {
                let source = encode::source(pass.source());
                self.bytes += source.to_string().len();
                self.source_numbers.insert(key[1], self.sources.len());
                self.sources.push(source);
            }
            self.bytes += RECORD_BYTES + pass.name().len();
            self.numbers.insert(key, self.records.len());
            self.records.push(PassRecord {
                name: pass.name().to_owned(),
                source: self.source_numbers.get(&key[1]).copied(),
                draws: 0,
                seconds: 0.0,
                fastest: f64::INFINITY,
                has_written: [false; 2],
            });
        }
        self.numbers.get(&key).copied()
    }
}
