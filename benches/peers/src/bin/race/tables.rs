//! The results as Markdown.

use crate::ENGINES;
use crate::record::Record;

/// A course's name, and a record for each of [`ENGINES`].
pub type Row = (&'static str, Vec<Record>);

fn print_table(title: &str, columns: &[&str], rows: &[Row], cells: impl Fn(&[Record]) -> Vec<String>) {
    println!("{title}\n\n| Course | {} |\n|---|{}", columns.join(" | "), "--:|".repeat(columns.len()));
    for (name, records) in rows {
        println!("| `{name}` | {} |", cells(records).join(" | "));
    }
    println!();
}

fn engine_names() -> Vec<&'static str> {
    ENGINES.iter().map(|engine| engine.name).collect()
}

/// The fastest peer's time over Drystone's, unless Drystone broke a rule. A peer that broke one still counts, so that
/// no lead rests on where the rules were drawn.
fn lead(records: &[Record], time: fn(&Record) -> f64) -> Option<f64> {
    let (ours, peers) = records.split_first().filter(|(ours, _)| ours.fault.is_none())?;
    Some(peers.iter().map(time).reduce(f64::min)? / time(ours))
}

/// `time` gives milliseconds.
pub fn print_times(title: &str, rows: &[Row], time: fn(&Record) -> f64) {
    let cell = |record: &Record| {
        let text = format!("{:.*}", if time(record) < 1.0 { 3 } else { 1 }, time(record));
        if record.fault.is_some() { format!("({text})") } else { text }
    };
    print_table(title, &[engine_names(), vec!["Lead"]].concat(), rows, |records| {
        let lead = lead(records, time).map_or("none".into(), |lead| format!("{lead:.2}"));
        records.iter().map(cell).chain([lead]).collect()
    });
    let leads: Vec<_> = rows.iter().filter_map(|(_, records)| lead(records, time)).collect();
    if !leads.is_empty() {
        let mean = leads.iter().product::<f64>().powf(1.0 / leads.len() as f64);
        println!("The geometric mean of the leads is {mean:.2}.\n");
    }
}

pub fn print_heaps(rows: &[Row]) {
    let names: Vec<_> = ENGINES.iter().filter(|engine| engine.heap_is_measured).map(|engine| engine.name).collect();
    print_table("Peak heap, in MB:", &names, rows, |records| {
        let measured = records.iter().zip(ENGINES).filter(|(_, engine)| engine.heap_is_measured);
        measured.map(|(record, _)| format!("{:.1}", record.peak_bytes as f64 / 1e6)).collect()
    });
}

pub fn print_outcomes(rows: &[Row]) {
    let cell = |&Record { travel_and_height: [travel, height], .. }: &Record| format!("{travel:.2}, {height:.2}");
    let title = "The bodies' mean distance from their start, and their mean height, in m:";
    print_table(title, &engine_names(), rows, |records| records.iter().map(cell).collect());
    for (name, records) in rows {
        for (engine, record) in ENGINES.iter().zip(records) {
            if let Some(rule) = record.fault {
                println!("- In `{name}`, {} broke the rule that {rule}.", engine.name);
            }
        }
    }
}
