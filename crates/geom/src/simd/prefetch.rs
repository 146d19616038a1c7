//! Hints that memory will soon be read. They change no result, and do nothing where the platform has none.

const CACHE_LINE: usize = 64;

/// Starts fetching a value into the cache.
#[inline(always)]
pub fn prefetch<T>(value: &T) {
    prefetch_ahead(value, 0);
}

/// Starts fetching a value's like, `bytes` farther on. There need be nothing there.
#[inline(always)]
pub fn prefetch_ahead<T>(value: *const T, bytes: usize) {
    let first = value.cast::<i8>().wrapping_add(bytes);
    let mut offset = 0;
    while offset < size_of::<T>() {
        prefetch_line(first.wrapping_add(offset));
        offset += CACHE_LINE;
    }
}

#[cfg(target_arch = "x86_64")]
#[inline(always)]
fn prefetch_line(address: *const i8) {
    use fearless_simd::Level;
    fearless_simd::kernel!(
        #[inline(always)]
        fn hint(_sse2: Sse2, address: *const i8) {
            std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address);
        }
    );
    if let Some(sse2) = Level::baseline().as_sse2() {
        hint(sse2, address);
    }
}

#[cfg(not(target_arch = "x86_64"))]
#[inline(always)]
fn prefetch_line(_address: *const i8) {}
