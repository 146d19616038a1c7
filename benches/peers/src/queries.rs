//! Rays, sphere casts and box overlaps.
//!
//! In each frame every engine takes a step, which is not timed, and then answers the same queries. Drystone brings its
//! trees up to date in the first query after a step, so its upkeep is timed. The peers do theirs in the step.

use std::time::Duration;

use drystone::glam::Vec3;

use crate::engines::{self, Engine};
use crate::scenes::{Dice, Scene};
use crate::timed;

const FRAMES: usize = 150;
const QUERIES_PER_FRAME: usize = 2000;
/// In metres.
pub const REACH: f32 = 50.0;
pub const SPHERE_RADIUS: f32 = 0.4;
pub const BOX_SIZE: f32 = 4.0;
/// Box3D stops a cast 5 mm early or late, which is more along a slanting path.
const SAME_DISTANCE: f32 = 0.1;
/// Grazes differ with each engine's tolerances.
const LEAST_AGREEMENT: f64 = 0.98;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Ray,
    Sphere,
    Box,
}

/// The sum of the indices of the bodies found, each plus one, and the distance for a cast.
type Answer = (u64, f32);

fn answer(engine: &dyn Engine, kind: Kind, [place, direction]: [Vec3; 2]) -> Answer {
    let of_cast = |hit: Option<(u32, f32)>| hit.map_or((0, REACH), |(body, distance)| (u64::from(body) + 1, distance));
    match kind {
        Kind::Ray => of_cast(engine.cast_ray(place, direction)),
        Kind::Sphere => of_cast(engine.cast_sphere(place, direction)),
        Kind::Box => (engine.overlap_box(place), 0.0),
    }
}

/// Prints a table, and returns whether the engines agree.
pub fn compare(title: &str, scene: &Scene) -> bool {
    let mut engines = engines::all(scene);
    // The engines treat a start inside something differently, so a world that is not timed weeds such starts out.
    let mut scout = engines::drystone::Drystone::new(scene);
    let (dice, mut agree) = (&mut Dice(7), true);
    println!("\n{title}: ns a query (the share of answers that are Drystone's)\n");
    for (kind, name) in [(Kind::Ray, "ray"), (Kind::Sphere, "sphere cast"), (Kind::Box, "box overlap")] {
        let (mut times, mut same, mut found) = (vec![Duration::ZERO; engines.len()], vec![0; engines.len()], 0);
        let mut answers = vec![Vec::with_capacity(QUERIES_PER_FRAME); engines.len()];
        for frame in 0..=FRAMES {
            scout.step();
            let queries = std::iter::repeat_with(|| [(scene.place)(dice), dice.direction()]);
            let queries =
                queries.filter(|&[place, _]| kind == Kind::Box || scout.is_clear(place, SPHERE_RADIUS + 0.05));
            let queries: Vec<_> = queries.take(QUERIES_PER_FRAME).collect();
            for ((engine, answers), time) in engines.iter_mut().zip(&mut answers).zip(&mut times) {
                engine.step();
                answers.clear();
                let taken = timed(|| answers.extend(queries.iter().map(|&query| answer(&**engine, kind, query))));
                // The first frame is part of loading the scene.
                *time += if frame == 0 { Duration::ZERO } else { taken };
            }
            found += answers[0].iter().filter(|answer| answer.0 != 0).count();
            for (theirs, same) in answers.iter().zip(&mut same) {
                let is_same = |(a, b): &(&Answer, &Answer)| a.0 == b.0 && (a.1 - b.1).abs() <= SAME_DISTANCE;
                *same += theirs.iter().zip(&answers[0]).filter(is_same).count();
            }
        }

        let share = |count: usize| count as f64 / ((FRAMES + 1) * QUERIES_PER_FRAME) as f64;
        let each = |time: &Duration| time.as_secs_f64() * 1e9 / (FRAMES * QUERIES_PER_FRAME) as f64;
        print!("{name:12} {:3.0}% hit   Drystone {:5.0}", 100.0 * share(found), each(&times[0]));
        for at in 1..engines.len() {
            print!("   {} {:6.0} ({:.2}%)", engines[at].name(), each(&times[at]), 100.0 * share(same[at]));
            agree &= share(same[at]) >= LEAST_AGREEMENT;
        }
        match times[1..].iter().min() {
            Some(best) => println!("   {:.2} times as fast", each(best) / each(&times[0])),
            None => println!(),
        }
    }
    agree
}
