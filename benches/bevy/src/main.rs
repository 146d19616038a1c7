//! Times a Bevy frame with Drystone's plugin beside the engine's bare step, and with the feature `avian` beside Avian.
//!
//! The runners of a scene take turns in short rounds, so that a noisy machine slows them alike.

use std::time::Instant;

use bevy_app::{App, PostUpdate};
use bevy_ecs::prelude::*;
use bevy_transform::TransformSystems;
use bevy_transform::components::Transform;
use drystone_bevy::prelude::*;

mod runners;
mod scene;

const ROUNDS: usize = 30;
const FRAMES_IN_A_ROUND: usize = 10;

fn warmed(mut app: App, frames: usize) -> App {
    (0..frames).for_each(|_| app.update());
    app
}

/// For each runner, the milliseconds that a frame took in each round.
fn race<const N: usize>(mut runners: [&mut dyn FnMut(); N]) -> [Vec<f64>; N] {
    let mut times = [(); N].map(|()| Vec::new());
    for _ in 0..ROUNDS {
        for (run, times) in runners.iter_mut().zip(&mut times) {
            let start = Instant::now();
            (0..FRAMES_IN_A_ROUND).for_each(|_| run());
            times.push(start.elapsed().as_secs_f64() * 1e3 / FRAMES_IN_A_ROUND as f64);
        }
    }
    times
}

fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    let mut values = Vec::from_iter(values);
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// The median over the rounds of some comparison of two runners.
fn paired(first: &[f64], second: &[f64], compare: impl Fn(f64, f64) -> f64) -> f64 {
    median(first.iter().zip(second).map(|(&a, &b)| compare(a, b)))
}

fn engine(app: &App) -> &drystone_bevy::drystone::World {
    app.world().resource::<PhysicsWorld>().engine()
}

/// How many boxes are farther from the origin than the drum reaches.
fn escaped(app: &mut App) -> usize {
    let mut transforms = app.world_mut().query_filtered::<&Transform, Without<ChildOf>>();
    transforms.iter(app.world()).filter(|transform| !(transform.translation.length() < 16.0)).count()
}

fn moving(scene: &scene::Scene) {
    let mut app = warmed(runners::drystone(scene), scene.warm_up);
    // A copy of the app's own world, on the same threads, takes the very same steps.
    let mut bare = engine(&app).clone();
    let mut unpropagated = runners::drystone(scene);
    unpropagated.configure_sets(PostUpdate, TransformSystems::Propagate.run_if(|| false));
    let mut unpropagated = warmed(unpropagated, scene.warm_up);
    let [step, frame, lean] = race([&mut || bare.step(), &mut || app.update(), &mut || unpropagated.update()]);
    assert_eq!(bare.state_hash(), engine(&app).state_hash());
    assert!(bare.moved().len() >= scene.boxes.len());
    println!("{}", scene.name);
    println!("  bare step      {:7.3} ms", median(step.clone()));
    println!(
        "  Drystone frame {:7.3} ms, {:.2} times the step",
        median(frame.clone()),
        paired(&frame, &step, |a, b| a / b)
    );

    println!("  without Bevy's propagation of transforms, {:.2} times", paired(&lean, &step, |a, b| a / b));

    #[cfg(feature = "avian")]
    {
        let [mut ours, mut avian] =
            [runners::drystone(scene), runners::avian(scene)].map(|app| warmed(app, scene.warm_up));
        let [frame, theirs] = race([&mut || ours.update(), &mut || avian.update()]);
        println!(
            "  Avian frame    {:7.3} ms, {:.2} times Drystone's",
            median(theirs.clone()),
            paired(&theirs, &frame, |a, b| a / b)
        );
        if !scene.container.is_empty() {
            println!("  boxes that left the drum with Avian: {}", escaped(&mut avian));
        }
    }
    if !scene.container.is_empty() {
        println!("  boxes that left the drum with Drystone: {}", escaped(&mut app));
    }
}

fn sleeping() {
    let [full, empty] = [scene::sleepers(250), scene::sleepers(0)];
    let apps = [runners::drystone(&full), runners::drystone(&empty), runners::without_physics(&full)];
    let [mut with, mut without, mut plain] = apps.map(|app| warmed(app, full.warm_up));
    let [with_times, without_times, plain_times] =
        race([&mut || with.update(), &mut || without.update(), &mut || plain.update()]);
    assert_eq!(engine(&with).bodies().filter(|body| body.is_asleep()).count(), 100_000);
    println!("100,000 {}", full.name);
    println!("  Drystone frame {:7.3} ms", median(with_times.clone()));
    println!("  {:.3} ms more than with no sleepers", paired(&with_times, &without_times, |a, b| a - b));
    println!("  {:.3} ms more than the same entities with no plugin", paired(&with_times, &plain_times, |a, b| a - b));
}

fn main() {
    let only = std::env::args().nth(1);
    let parts: [(&str, fn()); 3] =
        [("drum", || moving(&scene::drum())), ("free_fall", || moving(&scene::free_fall())), ("sleepers", sleeping)];
    parts.into_iter().filter(|(name, _)| only.as_deref().is_none_or(|only| only == *name)).for_each(|(_, run)| run());
}
