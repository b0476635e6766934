//! Which texture is which, and which draw wrote what it holds.

use std::collections::HashMap;

use super::Drawn;
use super::step::Origin;
use crate::gl::{AnyTexture, History, Writer};
use crate::pass::Role;

const MOST_SIDES: usize = 32;
const MOST_NAMES: usize = 4096;

#[derive(Default)]
pub(super) struct Provenance {
    /// The draws before the trace was last cleared. Textures remember numbers that include them.
    forgotten: u64,
    /// The textures that share a name and a size, as the sides of a ping-pong do.
    sides: HashMap<(String, [usize; 2]), Vec<u64>>,
    /// For the keys of snapshots and the identities of textures.
    serial: u64,
}

impl Provenance {
    /// What is left when a trace of this many `draws` is cleared.
    pub(super) fn after(&self, draws: u64) -> Self {
        Self {
            forgotten: self.forgotten + draws,
            sides: HashMap::new(),
            serial: self.serial,
        }
    }

    pub(super) fn origin(&self, history: History) -> Origin {
        Origin::new(history, self.forgotten)
    }

    pub(super) fn note_read(&self, texture: &AnyTexture, draw: u64) {
        let mut history = texture.notes.history.get();
        let known = history.first_read.filter(|&first| first > self.forgotten);
        history.first_read = known.or(Some(self.forgotten + draw));
        texture.notes.history.set(history);
    }

    pub(super) fn note_writes(&self, drawn: &Drawn, draw: u64, pass: Option<usize>) {
        let number = self.forgotten + draw;
        let outputs = drawn.pass.variables(Role::Output);
        for (target, output) in drawn.call.targets.iter().zip(outputs) {
            target.notes.history.set(History {
                in_use: drawn.in_use,
                channels: Some(output.components()),
                ..History::by(Writer::Draw { number, pass })
            });
        }
    }

    pub(super) fn next_serial(&mut self) -> u64 {
        self.serial += 1;
        self.serial
    }

    /// Which of the textures of its name and size this is, counting from 1.
    pub(super) fn side(&mut self, texture: &AnyTexture) -> Option<usize> {
        let identity = (texture.notes.identity.get()).unwrap_or_else(|| self.next_serial());
        texture.notes.identity.set(Some(identity));
        let key = (texture.name.clone(), texture.size);
        if self.sides.len() >= MOST_NAMES && !self.sides.contains_key(&key) {
            return None;
        }
        let sides = self.sides.entry(key).or_default();
        if !sides.contains(&identity) && sides.len() < MOST_SIDES {
            sides.push(identity);
        }
        Some(sides.iter().position(|&side| side == identity)? + 1)
    }
}
