//! Vehicles with cast wheels.

use glam::Vec3;

use crate::{Car, Course, Form, Kind, Rule};

fn height(x: f32, z: f32) -> f32 {
    1.5 * libm::sinf(0.05 * x) * libm::cosf(0.04 * z) + 0.06 * libm::sinf(0.9 * x + 0.7 * z)
}

/// 1,000 cars of 1,400 kg speed up for five seconds in a wide bend, on bumpy hills with a sample for each metre.
pub fn cars() -> Course {
    const SIDE: usize = 512;
    let is_on_its_wheels = |place: Vec3| (0.35..1.0).contains(&(place.y - height(place.x, place.z)));
    let mut course = Course::new(300, &[Rule::Travels(15.0), Rule::Inside(is_on_its_wheels)]);
    let along = |at: usize| at as f32 - 0.5 * (SIDE - 1) as f32;
    let heights = (0..SIDE * SIDE).map(|at| height(along(at % SIDE), along(at / SIDE))).collect();
    course.add_scenery(Form::Field(SIDE, 1.0, heights), Vec3::ZERO);
    let size = Vec3::new(1.8, 0.5, 4.2);
    let chassis = course.form(Form::Cuboid(size));
    for at in 0..1000 {
        let (x, z) = (10.0 * (at % 40) as f32 - 220.0, 16.0 * (at / 40) as f32 - 230.0);
        course.cars.push(Car { body: course.bodies.len(), throttle: 0.8, steering: 0.02 });
        course.add(Kind::Dynamic, chassis, [x, height(x, z) + 0.75, z]).density = 1400.0 / size.element_product();
    }
    course
}
