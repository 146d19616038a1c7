//! Looks for cliffs: ordinary situations in a game that might be far slower than their size warrants. Each runs on one
//! thread at two sizes. Names pick situations.

mod crowds;
mod edits;
mod giants;
mod measure;
mod situation;

use measure::measure;
use situation::Situation;

/// The larger size over the smaller.
const GROWTH: usize = 4;

/// A name, the smaller size, and what builds the situation at a size.
type Entry = (&'static str, usize, fn(usize) -> Situation);

const SITUATIONS: &[Entry] = &[
    ("plain_pile", 1000, crowds::plain_pile),
    ("bouncy_pile", 1000, crowds::bouncy_pile),
    ("weight_on_pile", 1000, crowds::weight_on_pile),
    ("coincident_bodies", 100, crowds::coincident_bodies),
    ("static_sensors", 2000, crowds::static_sensors),
    ("carried_sensors", 1000, crowds::carried_sensors),
    ("sensor_over_sleepers", 5000, crowds::sensor_over_sleepers),
    ("bullets_into_crowd", 1000, crowds::bullets_into_crowd),
    ("long_chain", 250, crowds::long_chain),
    ("compound_in_pile", 1000, giants::compound_in_pile),
    ("colliders_in_pile", 1000, giants::colliders_in_pile),
    ("compound_on_compound", 1000, giants::compound_on_compound),
    ("compound_on_mesh", 1000, giants::compound_on_mesh),
    ("beam_through_crowd", 2500, giants::beam_through_crowd),
    ("kinematic_platform", 2500, giants::kinematic_platform),
    ("box_on_fine_mesh", 5000, giants::box_on_fine_mesh),
    ("hull_on_fine_mesh", 5000, giants::hull_on_fine_mesh),
    ("jointed_hub", 250, giants::jointed_hub),
    ("wake_all", 5000, edits::wake_all),
    ("wake_by_touch", 5000, edits::wake_by_touch),
    ("spawn_at_once", 5000, edits::spawn_at_once),
    ("remove_at_once", 5000, edits::remove_at_once),
    ("teleport_all", 5000, edits::teleport_all),
    ("churn_among_sleepers", 5000, edits::churn_among_sleepers),
    ("stream_scenery", 5000, edits::stream_scenery),
    ("crumble_colliders", 1000, edits::crumble_colliders),
];

fn main() {
    let names: Vec<String> = std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    let pool = drystone::rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    println!(
        "| Situation | Size | Mean, ms | Worst, ms | At step | Its longest stage, ms | \
         Its pairs | Its contacts | Growth of mean, worst |"
    );
    println!("|---|--:|--:|--:|--:|---|--:|--:|--:|");
    for &(name, smaller, build) in SITUATIONS {
        if !names.is_empty() && !names.iter().any(|part| name.contains(part)) {
            continue;
        }
        let mut earlier: Option<[f64; 2]> = None;
        for size in [smaller, GROWTH * smaller] {
            let run = pool.install(|| measure(|| build(size)));
            let (mean, (step, worst)) = (run.mean_milliseconds(), run.worst_step());
            let growth = earlier.replace([mean, worst.milliseconds]).map_or(String::new(), |earlier| {
                format!("{:.1}, {:.1}", mean / earlier[0], worst.milliseconds / earlier[1])
            });
            let note = if run.was_cut_short { format!(" (first {} steps)", run.steps.len()) } else { String::new() };
            let (stage, time) = worst.longest_stage;
            println!(
                "| `{name}` | {size} | {mean:.2}{note} | {:.2} | {step} | {stage} {time:.2} | {} | {} | {growth} |",
                worst.milliseconds, worst.pairs, worst.contacts
            );
        }
    }
}
