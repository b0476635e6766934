//! Checkpoints of a Monte Carlo run.
//!
//! A file is the line `fragmath checkpoint 2`, an XXH3 hash of the rest in eight little-endian bytes,
//! and then a [`Checkpoint`] in CBOR (RFC 8949). Every field has its name there, so fields can be
//! added. Files of version 1 are read too.

mod keeper;
mod lock;
mod version_1;

use std::path::Path;

use anyhow::{Context, Result, ensure};
use xxhash_rust::xxh3::xxh3_64;

use super::text::quoted;
use super::write_atomically;
use crate::qmc::Checkpoint;
pub use keeper::{Keeper, advance_and_keep};
use lock::Lock;

const MAGIC: &str = "fragmath checkpoint ";
const VERSION: &str = "2";

/// Reads a file.
pub fn read(path: impl AsRef<Path>) -> Result<Checkpoint> {
    let path = path.as_ref();
    let bytes = std::fs::read(path).map_err(anyhow::Error::from);
    let checkpoint = bytes.and_then(|bytes| parse(&bytes));
    checkpoint.with_context(|| format!("cannot read {}", path.display()))
}

fn parse(bytes: &[u8]) -> Result<Checkpoint> {
    const DAMAGED: &str = "the checkpoint is damaged";
    let rest = bytes.strip_prefix(MAGIC.as_bytes());
    let mut parts = (rest.context("it is not a checkpoint")?).splitn(2, |&byte| byte == b'\n');
    let version = String::from_utf8_lossy(parts.next().unwrap_or_default());
    ensure!(
        version == VERSION || version == "1",
        "the checkpoint has version {}, but this program reads versions 1 and {VERSION}",
        quoted(&version)
    );
    let parts = parts.next().and_then(<[u8]>::split_first_chunk);
    let (hash, body) = parts.context(DAMAGED)?;
    ensure!(*hash == xxh3_64(body).to_le_bytes(), DAMAGED);
    let upgraded = (version == "1").then(|| version_1::upgrade(body));
    let upgraded = upgraded.transpose().context(DAMAGED)?;
    ciborium::from_reader(upgraded.as_deref().unwrap_or(body)).context(DAMAGED)
}

fn encode(value: &impl serde::Serialize) -> Result<Vec<u8>> {
    let mut body = Vec::new();
    ciborium::into_writer(value, &mut body)?;
    Ok(body)
}

/// Writes a file, whole or not at all.
pub fn write(path: impl AsRef<Path>, checkpoint: &Checkpoint) -> Result<()> {
    let body = encode(checkpoint)?;
    write_atomically(path, |file| {
        writeln!(file, "{MAGIC}{VERSION}")?;
        file.write_all(&xxh3_64(&body).to_le_bytes())?;
        Ok(file.write_all(&body)?)
    })
}
