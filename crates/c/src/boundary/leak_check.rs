//! Keeps a C program's leak check clean.

use std::cell::Cell;
use std::mem::MaybeUninit;
use std::thread::{self, Thread};

/// A job asks which thread it is on, and Rust then allocates a record for that thread. On a C program's main thread the
/// record lasts until the exit, and Rust keeps only a pointer into its middle, so valgrind calls it "possibly lost".
/// This keeps a pointer to its start as well.
pub(crate) fn keep_thread_record_reachable() {
    thread_local! {
        static ALIAS: Cell<MaybeUninit<Thread>> = const { Cell::new(MaybeUninit::uninit()) };
    }
    let current = thread::current();
    // SAFETY: both pointers are to live values of one size. The copy owns nothing, and is never read or dropped, so
    // another thread's record is still freed when that thread ends. The write is volatile because nothing reads it.
    ALIAS.with(|alias| unsafe { alias.as_ptr().write_volatile((&raw const current).cast::<MaybeUninit<_>>().read()) });
}
