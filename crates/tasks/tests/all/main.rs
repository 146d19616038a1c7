//! Sharing work among threads. These tests also run under ThreadSanitizer, by `.ci/sanitizer`.

mod aligned_vec;
mod executors;
mod kit;
mod sharing;
mod team;
