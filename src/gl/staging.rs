//! Uploads through mapped buffers, which all the host's cores can fill at once.
//!
//! A plain upload has the driver copy the texels to memory that the GPU can reach, on one core. A
//! *staging buffer* is such memory. While the GPU fetches one buffer, the host fills the other.

use std::collections::VecDeque;
use std::mem::MaybeUninit;

use anyhow::{Result, ensure};
use glow::{HasContext, PIXEL_UNPACK_BUFFER};

use super::Context;

/// The size of each of the two buffers. They last as long as their context.
pub(super) const BYTES: usize = 16 << 20;

/// Has `fill` set every one of `length` items of a buffer, from which `copy` then unpacks them.
pub(super) fn upload<T: bytemuck::Pod>(
    context: &Context,
    length: usize,
    fill: impl FnOnce(&mut [MaybeUninit<T>]),
    copy: impl FnOnce(&glow::Context),
) -> Result<()> {
    let bytes = (length * size_of::<T>()).try_into()?;
    let (buffer, memory) = context.call(|gl| {
        let buffer = next_buffer(gl, &mut context.staging.borrow_mut())?;
        let access = glow::MAP_WRITE_BIT | glow::MAP_INVALIDATE_BUFFER_BIT;
        // SAFETY: the driver refuses a range that the buffer does not hold.
        let map = || unsafe { gl.map_buffer_range(PIXEL_UNPACK_BUFFER, 0, bytes, access) };
        Ok((
            buffer,
            while_bound(gl, buffer, map).cast::<MaybeUninit<T>>(),
        ))
    })?;
    ensure!(
        !memory.is_null() && memory.is_aligned(),
        "the driver cannot map a buffer"
    );
    // SAFETY: the mapping has room for `length` items, and is ours alone until it is ended below.
    fill(unsafe { std::slice::from_raw_parts_mut(memory, length) });
    context.call(|gl| {
        // SAFETY: nothing refers to the mapping any more.
        while_bound(gl, buffer, || unsafe {
            gl.unmap_buffer(PIXEL_UNPACK_BUFFER);
            copy(gl);
            gl.flush();
        });
        context.staging.borrow_mut().push_back(buffer);
        Ok(())
    })
}

fn next_buffer(gl: &glow::Context, buffers: &mut VecDeque<glow::Buffer>) -> Result<glow::Buffer> {
    if buffers.len() > 1
        && let Some(oldest) = buffers.pop_front()
    {
        return Ok(oldest);
    }
    // SAFETY: the context is current, and no host memory is read.
    unsafe {
        let buffer = gl.create_buffer().map_err(anyhow::Error::msg)?;
        let allocate = || gl.buffer_data_size(PIXEL_UNPACK_BUFFER, BYTES as i32, glow::STREAM_DRAW);
        while_bound(gl, buffer, allocate);
        Ok(buffer)
    }
}

/// A buffer that stayed bound would be the source of every later upload.
fn while_bound<T>(gl: &glow::Context, buffer: glow::Buffer, calls: impl FnOnce() -> T) -> T {
    // SAFETY: the buffer belongs to this context, which is current.
    let bind = |buffer| unsafe { gl.bind_buffer(PIXEL_UNPACK_BUFFER, buffer) };
    bind(Some(buffer));
    let result = calls();
    bind(None);
    result
}
