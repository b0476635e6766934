//! How many unknowns each method has room for on a device.

use anyhow::{Result, ensure};

use crate::pass::{Gpu, Stream};
use crate::pde::lu;
use crate::sparse::Operator;

/// An iteration keeps each vector in one texture.
pub(super) fn check_iteration(gpu: &Gpu, matrix: &Operator) -> Result<()> {
    let (unknowns, room) = (matrix.input.length, matrix.input.capacity());
    ensure!(
        unknowns <= room,
        "there are {unknowns} unknowns, but with a texture size limit of {} there is room for {room}",
        gpu.limits().texture_side
    );
    Ok(())
}

/// Multigrid's levels also hand vectors to one another, so all must wrap them to the same width.
pub(super) fn check_amg(gpu: &Gpu, unknowns: usize) -> Result<()> {
    let [longest, shortest] =
        [unknowns.div_ceil(4), 1].map(|texels| Stream::for_length(texels, gpu.limits()));
    ensure!(
        longest == shortest,
        "there are too many unknowns for `amg` on this device"
    );
    Ok(())
}

/// LU keeps the whole matrix, zeros included.
pub(super) fn check_lu(gpu: &Gpu, unknowns: usize) -> Result<()> {
    let (most, side) = (lu::most_unknowns(gpu.limits()), gpu.limits().texture_side);
    let reason =
        (most < lu::MOST_UNKNOWNS).then(|| format!(" with a texture size limit of {side}"));
    ensure!(
        unknowns <= most,
        "{unknowns} unknowns are too many for LU, which takes up to {most}{}",
        reason.unwrap_or_default()
    );
    Ok(())
}
