//! Telling whether two paths name one file, even one that does not exist yet.

use std::fs;
use std::path::{Component, Path, PathBuf};

use anyhow::{Result, bail};

const MAX_LINKS: usize = 40;

/// What is the same for all the names of one file.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Identity {
    #[cfg(unix)]
    Inode([u64; 2]),
    Place(PathBuf),
}

impl Identity {
    /// `None` for a device or a pipe, which holds nothing to lose.
    pub fn of(path: &Path) -> Option<Self> {
        // `new/../x` leads nowhere until `new` is made, and then it leads to `x`.
        let place = resolve(path).ok()?;
        match path.metadata().or_else(|_| place.metadata()) {
            Ok(found) if !found.is_file() => None,
            #[cfg(unix)]
            Ok(found) => {
                use std::os::unix::fs::MetadataExt;
                Some(Self::Inode([found.dev(), found.ino()]))
            }
            // Their usual file systems take no heed of letter case.
            _ if cfg!(any(windows, target_os = "macos")) => {
                Some(Self::Place(place.to_string_lossy().to_lowercase().into()))
            }
            _ => Some(Self::Place(place)),
        }
    }
}

/// The absolute path with no links and no `..`, of a file that need not exist.
pub fn resolve(path: &Path) -> Result<PathBuf> {
    let mut rest = std::path::absolute(path)?;
    'links: for _ in 0..MAX_LINKS {
        let mut place = PathBuf::new();
        let mut parts = rest.components();
        while let Some(part) = parts.next() {
            if part == Component::ParentDir {
                place.pop();
                continue;
            }
            place.push(part);
            if let Ok(target) = fs::read_link(&place) {
                place.pop();
                rest = place.join(target).join(parts);
                continue 'links;
            }
        }
        return Ok(place);
    }
    bail!("it leads through more than {MAX_LINKS} symbolic links")
}
