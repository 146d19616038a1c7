//! How time and memory grow with a world: each course at ten times its size, and idle scenery at a hundred times.
//! Names pick courses.

use std::alloc::System;
use std::process::ExitCode;
use std::time::Instant;

use cap::Cap;
use drystone::prelude::*;
use drystone_benches::{Course, RACES, Runner};
use drystone_geom::math::Bounded;

#[global_allocator]
static HEAP: Cap<System> = Cap::new(System, usize::MAX);

const MOST_STEPS: usize = 150;
/// The least of this many measurements counts.
const ROUNDS: usize = 3;

fn timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let clock = Instant::now();
    (work(), clock.elapsed().as_secs_f64())
}

/// Bodies, constraints solved, seconds to build, seconds to step, and the peak heap.
fn cost(course: &Course) -> [f64; 5] {
    let before = HEAP.allocated();
    let (mut world, building) = timed(|| Runner::new(course).unwrap().world);
    let (mut constraints, mut stepping, mut peak) = (0, 0.0, 0);
    for _ in 0..course.steps.min(MOST_STEPS) {
        stepping += timed(|| world.step()).1;
        constraints += world.statistics().contacts + world.statistics().joints;
        peak = peak.max(HEAP.allocated() - before);
    }
    [course.bodies.len() as f64, constraints as f64, building, stepping, peak as f64]
}

/// The least seconds to add a square of tiles one by one, and to step 100 balls that roll on them.
fn cost_of_scenery(side: usize) -> [f64; 2] {
    let (tile, ball) = (Shape::cuboid([4.0, 1.0, 4.0]).unwrap(), Shape::sphere(0.5).unwrap());
    let grid = |at: usize, side: usize| 4.0 * Vec3::new((at % side) as f32, 0.0, (at / side) as f32);
    let round = |_| {
        let mut world = World::new();
        let ((), adding) = timed(|| {
            for at in 0..side * side {
                world.add_body(BodyDesc::fixed(tile.clone()).position(grid(at, side))).unwrap();
            }
            world.step();
        });
        for at in 0..100 {
            let rolling = BodyDesc::dynamic(ball.clone()).position(grid(at, 10) + Vec3::Y).velocity(Vec3::X * 4.0);
            world.add_body(rolling).unwrap();
        }
        [adding, timed(|| (0..600).for_each(|_| world.step())).1]
    };
    (0..5).map(round).fold([f64::INFINITY; 2], |best, next| [best[0].at_most(next[0]), best[1].at_most(next[1])])
}

fn main() -> ExitCode {
    let names: Vec<String> = std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    let pool = drystone::rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    println!("| Course | Bodies | Contacts and joints | Time to build | Time to step | Peak heap |");
    println!("|---|--:|--:|--:|--:|--:|");
    for (name, course) in RACES {
        if names.is_empty() || names.iter().any(|part| name.contains(part)) {
            // The sizes take turns, so that a busy spell of the machine does not fall on one of them alone.
            let (courses, mut least) = ([1, 10].map(course), [[f64::INFINITY; 5]; 2]);
            for size in (0..ROUNDS).flat_map(|_| 0..2) {
                let now = pool.install(|| cost(&courses[size]));
                least[size] = std::array::from_fn(|at| now[at].at_most(least[size][at]));
            }
            let [usual, larger] = least;
            let ratio = |(large, small)| if small > 0.0 { format!("{:.1}", large / small) } else { "none".into() };
            let growth: Vec<_> = larger.into_iter().zip(usual).map(ratio).collect();
            println!("| `{name}` | {} |", growth.join(" | "));
        }
    }
    let [few, many] = [32, 320].map(|side| pool.install(|| cost_of_scenery(side)));
    let [adding, stepping] = [0, 1].map(|at| many[at] / few[at]);
    println!(
        "\n100 times the static tiles take {adding:.0} times as long to add, and a step {stepping:.2} times as long."
    );
    if adding < 200.0 && stepping < 2.0 { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
