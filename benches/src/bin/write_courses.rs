//! Writes each course as a world file, for the race in `benches/web`.
//!
//! `cargo run -p drystone-benches --features files --bin write_courses -- FOLDER`
//!
//! The folder gets `NAME.json` for each course, and `steps.json`, which maps the names to their numbers of steps.

use std::error::Error;
use std::fs;
use std::path::PathBuf;

use drystone_benches::{RACES, Runner};

fn main() -> Result<(), Box<dyn Error>> {
    let folder = PathBuf::from(std::env::args_os().nth(1).ok_or("usage: write_courses FOLDER")?);
    fs::create_dir_all(&folder)?;
    let mut steps = Vec::new();
    for (name, course) in RACES {
        let course = course(1);
        fs::write(folder.join(format!("{name}.json")), Runner::new(&course)?.world.to_desc().to_json()?)?;
        steps.push(format!("  \"{name}\": {}", course.steps));
    }
    // It comes last, so that a folder which has it is complete.
    fs::write(folder.join("steps.json"), format!("{{\n{}\n}}\n", steps.join(",\n")))?;
    Ok(())
}
