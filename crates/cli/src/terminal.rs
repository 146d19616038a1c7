//! What is said on standard error, and how text from files is made safe to show.

use std::fmt::Display;
use std::io::Write;
use std::sync::atomic::{AtomicUsize, Ordering};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// Text that cannot steer a terminal or start a new line.
pub fn printable(text: impl Display) -> String {
    let mut result = String::new();
    for character in text.to_string().chars() {
        let reorders = matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        if character.is_control() || reorders {
            result.extend(character.escape_default())
        } else {
            result.push(character)
        }
    }
    result
}

/// A count and its noun: `1 body`, `2 bodies`.
pub fn counted(count: usize, one: &str, many: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { many })
}

pub fn print_diagnostic(level: &str, message: impl Display) {
    // There is nowhere left to report that standard error is closed.
    writeln!(std::io::stderr(), "{level}: {}", printable(message)).ok();
}

/// A bar on standard error that shows only on a terminal, and goes when it is dropped.
pub fn progress(length: u32, unit: &str) -> ProgressBar {
    let style = ProgressStyle::with_template(&format!("{{wide_bar}} {{pos}}/{{len}} {unit}, {{eta}} left"));
    ProgressBar::new(length.into())
        .with_style(style.expect("the template is valid"))
        .with_finish(ProgressFinish::AndClear)
}

/// Sends the engine's warnings to standard error.
pub fn show_warnings() {
    if log::set_logger(Box::leak(Box::<Warnings>::default())).is_ok() {
        log::set_max_level(log::LevelFilter::Warn);
    }
}

#[derive(Default)]
struct Warnings {
    count: AtomicUsize,
}

impl log::Log for Warnings {
    fn enabled(&self, metadata: &log::Metadata) -> bool {
        metadata.level() <= log::Level::Warn
    }

    fn log(&self, record: &log::Record) {
        const MOST: usize = 20;
        match self.count.fetch_add(1, Ordering::Relaxed) {
            0..MOST => print_diagnostic("warning", record.args()),
            MOST => {
                print_diagnostic("warning", "there are more; `drystone inspect` lists all those that come from loading")
            }
            _ => {}
        }
    }

    fn flush(&self) {}
}
