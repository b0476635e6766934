//! Loops over large arrays on all the host's cores. In a browser they run on the one that it has.

use rayon::prelude::*;

/// With less to do than this, waking the other cores costs more than it saves.
const FEWEST_BYTES: usize = 1 << 20;

fn is_worth_sharing<T>(items: &[T], chunk_length: usize) -> bool {
    items.len() > chunk_length && size_of_val(items) >= FEWEST_BYTES
}

/// `work(chunk)` for each chunk of `length` items, in order.
pub(crate) fn map_chunks<T: Sync, R: Send>(
    items: &[T],
    length: usize,
    work: impl Fn(&[T]) -> R + Send + Sync,
) -> Vec<R> {
    match is_worth_sharing(items, length) {
        true => items.par_chunks(length).map(work).collect(),
        false => items.chunks(length).map(work).collect(),
    }
}

/// `work(index, chunk)` for each chunk of `length` items, in order.
pub(crate) fn fill_chunks<T: Send, R: Send>(
    items: &mut [T],
    length: usize,
    work: impl Fn(usize, &mut [T]) -> R + Send + Sync,
) -> Vec<R> {
    let work = |(index, chunk)| work(index, chunk);
    match is_worth_sharing(items, length) {
        true => items.par_chunks_mut(length).enumerate().map(work).collect(),
        false => items.chunks_mut(length).enumerate().map(work).collect(),
    }
}
