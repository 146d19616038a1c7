//! Sharing work among threads. These tests also run under ThreadSanitizer, by `.ci/sanitizer`.

mod executors;
mod kit;
mod sharing;
mod team;
