//! The scenes, as boxes that any engine can be given.

use std::f32::consts::FRAC_PI_4;

use bevy_math::{EulerRot, Quat, Vec3};
use bevy_transform::components::Transform;

/// The side of every loose box, in metres.
pub const SIDE: f32 = 0.5;

pub struct Scene {
    pub name: &'static str,
    /// The boxes of one kinematic body at the origin, as their places and sizes.
    pub container: Vec<(Transform, Vec3)>,
    /// That body's angular velocity. If it is zero, the body is static.
    pub spin: Vec3,
    /// The loose boxes, with their angular velocities.
    pub boxes: Vec<(Transform, Vec3)>,
    /// The ticks before the timing starts.
    pub warm_up: usize,
}

/// A number from −1 to 1 that looks random.
fn scatter(index: usize, salt: usize) -> f32 {
    ((index * 3 + salt).wrapping_mul(2_654_435_761) % 2001) as f32 / 1000.0 - 1.0
}

fn grid(count: [usize; 3], spacing: f32, low: Vec3) -> impl Iterator<Item = (usize, Vec3)> {
    (0..count.iter().product()).map(move |index: usize| {
        let cell = [index % count[0], index / count[0] % count[1], index / (count[0] * count[1])];
        (index, low + Vec3::from(cell.map(|cell| cell as f32)) * spacing)
    })
}

fn turned(index: usize, at: Vec3) -> (Transform, Vec3) {
    let random = Vec3::new(scatter(index, 0), scatter(index, 1), scatter(index, 2));
    let rotation = Quat::from_euler(EulerRot::XYZ, random.x, random.y, random.z);
    (Transform::from_translation(at).with_rotation(rotation), random * 3.0)
}

/// 5,000 boxes in an eight-sided drum that turns, so that none ever rests.
pub fn drum() -> Scene {
    let stave = |index: usize| {
        let turn = Quat::from_rotation_z(FRAC_PI_4 * index as f32);
        (Transform::from_translation(turn * Vec3::Y * -10.0).with_rotation(turn), Vec3::new(9.0, 2.0, 26.0))
    };
    let lids = [-13.0, 13.0].map(|z| (Transform::from_xyz(0.0, 0.0, z), Vec3::new(24.0, 24.0, 2.0)));
    let boxes =
        grid([14, 14, 26], 0.9, Vec3::new(-5.85, -5.85, -11.25)).take(5000).map(|(index, at)| turned(index, at));
    let container = (0..8).map(stave).chain(lids).collect();
    Scene { name: "5,000 boxes in a drum", container, spin: Vec3::Z * 0.6, boxes: boxes.collect(), warm_up: 200 }
}

/// 5,000 boxes that spin as they fall and touch nothing. The step is then at its cheapest.
pub fn free_fall() -> Scene {
    let boxes = grid([50, 2, 50], 2.0, Vec3::ZERO).map(|(index, at)| turned(index, at)).collect();
    Scene { name: "5,000 boxes in free fall", container: Vec::new(), spin: Vec3::ZERO, boxes, warm_up: 20 }
}

/// Boxes that lie apart on a floor, and fall asleep in the warm-up.
pub fn sleepers(rows: usize) -> Scene {
    let boxes = grid([400, 1, rows], 1.0, Vec3::new(-200.0, SIDE / 2.0, -200.0));
    let boxes = boxes.map(|(_, at)| (Transform::from_translation(at), Vec3::ZERO)).collect();
    let container = vec![(Transform::from_xyz(0.0, -0.5, 0.0), Vec3::new(500.0, 1.0, 500.0))];
    Scene { name: "sleepers", container, spin: Vec3::ZERO, boxes, warm_up: 100 }
}
