//! All that JavaScript sees of the module: its exports, its one import, and the memory that the two sides share.
//!
//! Exporting a name and declaring an import are `unsafe` in Rust. Nothing here reads through a raw pointer.
#![allow(unsafe_code)]

use std::cell::{Cell, RefCell};

use crate::calls;
use crate::input::{Arguments, Attached, Input, MAX_ARGUMENTS};
use crate::output::Output;

thread_local! {
    static ARGUMENTS: Cell<Arguments> = const { Cell::new([0.0; MAX_ARGUMENTS]) };
    static ATTACHED: RefCell<Attached> = const { RefCell::new(Attached::new()) };
    /// The last results. A call takes them and reuses their memory.
    static OUTPUT: RefCell<Output> = const { RefCell::new(Output::new()) };
    /// The addresses of the last results' numbers and bytes.
    static ADDRESSES: Cell<[usize; 2]> = const { Cell::new([0; 2]) };
}

/// Which of the user's functions to call.
#[derive(Clone, Copy)]
pub enum Callback {
    BeforeStep,
    ContactHook,
    QueryFilter,
    Panic,
}

#[link(wasm_import_module = "host")]
unsafe extern "C" {
    /// Never throws: JavaScript keeps an exception until the call that it interrupts has ended.
    safe fn callback(kind: u32);
}

fn take_input() -> Input {
    Input::new(ARGUMENTS.get(), ATTACHED.replace(Attached::new()))
}

fn take_output() -> Output {
    let mut output = OUTPUT.replace(Output::new());
    output.clear();
    output
}

fn publish(output: Output) {
    ADDRESSES.set(output.addresses());
    OUTPUT.set(output);
}

/// Calls JavaScript with some values, and gives its answer.
pub fn call_back(kind: Callback, write: impl FnOnce(&mut Output)) -> Input {
    let mut output = take_output();
    write(&mut output);
    publish(output);
    callback(kind as u32);
    take_input()
}

/// Readies the module, and publishes the names of the calls. Returns where JavaScript writes arguments.
#[unsafe(no_mangle)]
extern "C" fn start() -> *mut Arguments {
    std::panic::set_hook(Box::new(|panic| drop(call_back(Callback::Panic, |out| out.put(panic.to_string())))));
    let mut output = take_output();
    output.list(calls::names());
    publish(output);
    ARGUMENTS.with(Cell::as_ptr)
}

/// Where JavaScript finds the addresses of results.
#[unsafe(no_mangle)]
extern "C" fn addresses() -> *mut [usize; 2] {
    ADDRESSES.with(Cell::as_ptr)
}

/// Makes room for a list of numbers that goes with the next call. Returns null if memory has run out.
#[unsafe(no_mangle)]
extern "C" fn attach_numbers(count: usize) -> *mut f64 {
    ATTACHED.with_borrow_mut(|attached| attach(&mut attached.numbers, count))
}

/// Likewise for bytes or text.
#[unsafe(no_mangle)]
extern "C" fn attach_bytes(count: usize) -> *mut u8 {
    ATTACHED.with_borrow_mut(|attached| attach(&mut attached.bytes, count))
}

fn attach<T: Clone + Default>(lists: &mut Vec<Vec<T>>, count: usize) -> *mut T {
    let mut list = Vec::new();
    if list.try_reserve_exact(count).is_err() {
        return std::ptr::null_mut();
    }
    list.resize(count, T::default());
    let start = list.as_mut_ptr();
    lists.push(list);
    start
}

/// Drops what was attached for a call that JavaScript then refused.
#[unsafe(no_mangle)]
extern "C" fn discard() {
    take_input();
}

/// Makes a call on a resource. If it returns false, the results are a failure.
#[unsafe(no_mangle)]
extern "C" fn call(index: usize, resource: usize) -> bool {
    let (mut input, mut output) = (take_input(), take_output());
    let result = calls::dispatch(index, resource, &mut input, &mut output);
    if let Err(failure) = &result {
        output.clear();
        output.put(failure);
    }
    publish(output);
    result.is_ok()
}
