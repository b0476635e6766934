//! Host memory for large arrays on their way to or from the device.

use bytemuck::Zeroable;

/// `length` zeros, or `None` if there is no room for them.
///
/// The first touch of each page is a fault, which costs more than copying the page does. So on Linux
/// a large array asks for huge pages, which are 512 times fewer.
pub(crate) fn zeros<T: Zeroable>(length: usize) -> Option<Vec<T>> {
    let mut zeros = bytemuck::try_zeroed_vec(length).ok()?;
    ask_for_huge_pages(&mut zeros);
    Some(zeros)
}

#[cfg(target_os = "linux")]
fn ask_for_huge_pages<T>(items: &mut [T]) {
    const HUGE_PAGE: usize = 2 << 20;
    let start = items.as_mut_ptr().cast::<u8>();
    let skipped = start.align_offset(HUGE_PAGE);
    let bytes = size_of_val(items).saturating_sub(skipped) / HUGE_PAGE * HUGE_PAGE;
    if bytes > 0 {
        // SAFETY: the range lies within `items`, and this advice changes none of its contents.
        unsafe { libc::madvise(start.add(skipped).cast(), bytes, libc::MADV_HUGEPAGE) };
    }
}

#[cfg(not(target_os = "linux"))]
fn ask_for_huge_pages<T>(_: &mut [T]) {}
