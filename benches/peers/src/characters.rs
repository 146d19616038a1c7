//! Characters that wander over a rough level. Box3D has no ready controller.

use std::time::Duration;

use drystone::glam::Vec3;

use crate::engines;
use crate::scenes::{self, Dice, hills};

const COUNT: usize = 500;
const STEPS: usize = 600;
const STEPS_BETWEEN_TURNS: usize = 60;
const SPEED: f32 = 3.0;
pub const RADIUS: f32 = 0.3;
pub const HEIGHT: f32 = 1.2;

/// Capsules with a skin of 0.01 m, a step height and a ground snap of 0.3 m, and a slope limit of 45°.
pub trait Crowd {
    fn name(&self) -> &'static str;
    /// Moves everyone for one step, and returns the time that counts.
    fn walk(&mut self, wishes: &[Vec3]) -> Duration;
    /// Where each is, and whether it is on the ground.
    fn states(&self) -> Vec<(Vec3, bool)>;
}

/// Prints a table, and returns whether Drystone's characters got about and stayed above the ground.
pub fn compare() -> bool {
    let (scene, dice) = (scenes::rough_level(), &mut Dice(3));
    let scout = engines::drystone::Drystone::new(&scene);
    let mut starts = Vec::<Vec3>::new();
    while starts.len() < COUNT {
        let place = (scene.place)(dice);
        let is_alone = starts.iter().all(|other| other.distance(place) > 2.0);
        starts.extend((is_alone && scout.is_clear(place, RADIUS + 0.5 * HEIGHT + 0.05)).then_some(place));
    }
    let mut crowds = engines::crowds(&scene, &starts);
    let mut tallies = vec![(Duration::ZERO, 0.0, 0); crowds.len()];
    let mut wishes = vec![Vec3::ZERO; COUNT];
    for step in 0..STEPS {
        for wish in wishes.iter_mut().filter(|_| step % STEPS_BETWEEN_TURNS == 0) {
            *wish = dice.direction().with_y(0.0).normalize_or(Vec3::X) * SPEED;
        }
        for (crowd, (time, walked, grounded)) in crowds.iter_mut().zip(&mut tallies) {
            let before = crowd.states();
            *time += crowd.walk(&wishes);
            for ((from, _), (to, is_grounded)) in before.into_iter().zip(crowd.states()) {
                *walked += f64::from((to - from).with_y(0.0).length());
                *grounded += usize::from(is_grounded);
            }
        }
    }

    println!("\n{COUNT} characters: Drystone's whole step, and Rapier's controller without its step\n");
    let wished = f64::from(SPEED) * (STEPS * COUNT) as f64 / 60.0;
    let fallen = |crowd: &dyn Crowd| crowd.states().iter().filter(|(at, _)| at.y < hills(at.x, at.z)).count();
    for (crowd, &(time, walked, grounded)) in crowds.iter().zip(&tallies) {
        println!(
            "{:9} {:6.2} ms a step ({:.2} times Drystone's)   {:.1}% of the way walked   {:.1}% grounded   {} fell through",
            crowd.name(),
            time.as_secs_f64() * 1e3 / STEPS as f64,
            time.as_secs_f64() / tallies[0].0.as_secs_f64(),
            100.0 * walked / wished,
            100.0 * grounded as f64 / (STEPS * COUNT) as f64,
            fallen(&**crowd),
        );
    }
    fallen(&*crowds[0]) == 0 && tallies[0].1 > 0.8 * wished
}
