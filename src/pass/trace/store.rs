//! The snapshots of a trace. What one draw writes the next reads, so draws share them.

use std::collections::BTreeMap;

use anyhow::Result;
use serde_json::Value;

use super::Snapshot;
use crate::gl::{AnyTexture, History, Region};

/// No snapshot is thinned to fewer numbers than this.
const FEWEST_NUMBERS: usize = 256;
/// A page spends about this on a number.
const BYTES_PER_NUMBER: usize = 7;
const CLOSE_UP_SIDE: usize = 21;
const MOST_CLOSE_UPS: usize = 6;

#[derive(Default)]
pub(super) struct Store {
    entries: BTreeMap<u64, Entry>,
    /// The samples of all channels of all entries.
    pub(super) numbers: usize,
}

struct Entry {
    snapshot: Snapshot,
    users: usize,
}

/// A snapshot that should stay whole, if it and those before it fit this share of the budget.
pub(super) struct Favourite {
    pub(super) key: u64,
    pub(super) share: f64,
}

impl Store {
    pub(super) fn get(&self, key: u64) -> &Snapshot {
        &self.entries[&key].snapshot
    }

    /// The least that a snapshot will take of a page.
    pub(super) fn least_bytes(&self, key: u64) -> usize {
        let snapshot = self.get(key);
        snapshot.encoded_bytes(snapshot.block_for(FEWEST_NUMBERS / snapshot.channels.len()))
    }

    /// Adds a user to the snapshot of what `texture` holds, which is taken if there is none, under
    /// `new_key`. It is whole if that could fit `budget` bytes.
    pub(super) fn hold(
        &mut self,
        texture: &AnyTexture,
        new_key: u64,
        budget: usize,
        counts: impl Fn([usize; 2]) -> bool,
    ) -> Result<u64> {
        let history = texture.notes.history.get();
        let key = history.snapshot.unwrap_or(new_key);
        if let Some(entry) = self.entries.get_mut(&key) {
            entry.users += 1;
            return Ok(key);
        }
        let snapshot = take(texture, budget, counts)?;
        self.numbers += numbers(&snapshot);
        self.entries.insert(key, Entry { snapshot, users: 1 });
        texture.notes.history.set(History {
            snapshot: Some(key),
            ..history
        });
        Ok(key)
    }

    pub(super) fn release(&mut self, key: u64) {
        let entry = self.entries.get_mut(&key).expect("it was held");
        entry.users -= 1;
        if entry.users == 0 {
            self.numbers -= numbers(&entry.snapshot);
            self.entries.remove(&key);
        }
    }

    /// Restores what thinning took from the snapshot of `texture`, and keeps the surroundings of
    /// `texels` and of its own first NaN or infinity whatever happens later.
    pub(super) fn look_closely(
        &mut self,
        (key, texture): (u64, &AnyTexture),
        texels: [[usize; 2]; 2],
        budget: usize,
    ) -> Result<()> {
        let snapshot = &mut self.entries.get_mut(&key).expect("it is held").snapshot;
        if snapshot.block != [1, 1] {
            let mut fresh = take(texture, budget, |_| true)?;
            fresh.close_ups = std::mem::take(&mut snapshot.close_ups);
            self.numbers = self.numbers + numbers(&fresh) - numbers(snapshot);
            *snapshot = fresh;
        }
        let own = snapshot
            .firsts
            .into_iter()
            .flatten()
            .map(|(texel, _)| texel);
        for texel in texels.into_iter().chain(own.take(1)) {
            let size = texture.size.map(|side| side.min(CLOSE_UP_SIDE));
            let start = |axis: usize| {
                (texel[axis].saturating_sub(CLOSE_UP_SIDE / 2)).min(texture.size[axis] - size[axis])
            };
            let region = Region::new([start(0), start(1)], size);
            let close_ups = &mut snapshot.close_ups;
            if close_ups.len() < MOST_CLOSE_UPS && close_ups.iter().all(|c| c.region != region) {
                close_ups.push(Snapshot::take(texture, region, usize::MAX, |_| true)?);
            }
        }
        Ok(())
    }

    /// Thins the snapshots to what a page of `budget` bytes would show of them.
    pub(super) fn thin(&mut self, budget: usize, favourites: &[Favourite]) {
        let blocks = self.blocks(budget, favourites);
        for (Entry { snapshot, .. }, block) in self.entries.values_mut().zip(blocks) {
            if snapshot.block != block {
                self.numbers -= numbers(snapshot);
                *snapshot = snapshot.thinned(block);
                self.numbers += numbers(snapshot);
            }
        }
    }

    /// All of them by key, in about `budget` bytes at most.
    pub(super) fn encode(&self, budget: usize, favourites: &[Favourite]) -> Value {
        let encode = |((key, Entry { snapshot, .. }), block): ((&u64, &Entry), [usize; 2])| {
            let thinned = (snapshot.block != block).then(|| snapshot.thinned(block));
            let value = thinned.as_ref().unwrap_or(snapshot).encode();
            (key.to_string(), value)
        };
        let blocks = self.blocks(budget, favourites);
        self.entries.iter().zip(blocks).map(encode).collect()
    }

    /// The block of each snapshot. Favourites stay whole while they fit. The others get the same
    /// count of numbers, as many as fit, and a favourite among them gets more.
    fn blocks(&self, budget: usize, favourites: &[Favourite]) -> Vec<[usize; 2]> {
        const FAVOUR: usize = 16;
        let mut factors = BTreeMap::new();
        let mut spent = 0;
        for &Favourite { key, share } in favourites {
            let snapshot = self.get(key);
            let bytes = snapshot.encoded_bytes(snapshot.block);
            factors.entry(key).or_insert_with(|| {
                let fits = (spent + bytes) as f64 <= share * budget as f64;
                spent += if fits { bytes } else { 0 };
                if fits { usize::MAX } else { FAVOUR }
            });
        }
        let mut most_numbers = self.numbers.next_power_of_two();
        loop {
            let mut bytes = 0;
            let block = |(key, Entry { snapshot, .. }): (&u64, &Entry)| {
                let most = most_numbers.saturating_mul(*factors.get(key).unwrap_or(&1));
                let block = snapshot.block_for(most / snapshot.channels.len());
                bytes += snapshot.encoded_bytes(block);
                block
            };
            let blocks = self.entries.iter().map(block).collect();
            if bytes <= budget || most_numbers <= FEWEST_NUMBERS {
                return blocks;
            }
            most_numbers /= 2;
        }
    }
}

fn take(
    texture: &AnyTexture,
    budget: usize,
    counts: impl Fn([usize; 2]) -> bool,
) -> Result<Snapshot> {
    let most_texels = (budget / BYTES_PER_NUMBER).max(FEWEST_NUMBERS) / texture.format.channels;
    Snapshot::take(texture, Region::whole(texture.size), most_texels, counts)
}

fn numbers(snapshot: &Snapshot) -> usize {
    snapshot.channels.len() * snapshot.channels[0].values.len()
}
