//! What a picture shows that is no collider: wheels, the ropes of pulleys, and paths.

use std::f32::consts::FRAC_PI_2;

use drystone::glam::{DVec3, Quat, Vec3};
use drystone::{BodyDesc, ShapeDesc, World};

/// A rope or a rail is drawn with this radius, as a fraction of the size of what is in view.
const LINE_RADIUS: f64 = 0.0012;

/// A world of static bodies that look like them, if there are any. One that is too small or too far off to be a body is
/// left out.
pub fn props(world: &World, extent: f64) -> Option<World> {
    let y_to_x = Quat::from_xyzw(0.0, 0.0, libm::sinf(0.5 * FRAC_PI_2), libm::cosf(0.5 * FRAC_PI_2));
    let mut bodies = Vec::new();
    for wheel in world.vehicles().flat_map(|vehicle| vehicle.wheels()) {
        let tyre = BodyDesc::fixed(ShapeDesc::cylinder(wheel.radius(), wheel.width()));
        bodies.push(tyre.position_f64(wheel.position_f64()).rotation(wheel.pose().rotation * y_to_x));
    }
    let mut draw = |points: &[DVec3]| {
        for (from, to) in points.iter().zip(&points[1..]) {
            let (along, length) = (to - from).as_vec3().normalize_and_length();
            let line = BodyDesc::fixed(ShapeDesc::capsule((LINE_RADIUS * extent) as f32, length));
            bodies.push(line.position_f64(from.midpoint(*to)).rotation(Quat::from_rotation_arc(Vec3::Y, along)));
        }
    };
    world.pulleys().for_each(|pulley| draw(&pulley.points()));
    world.paths().for_each(|path| draw(&Vec::from_iter(path.outline())));
    (!bodies.is_empty()).then(|| {
        let mut props = World::new();
        bodies.into_iter().for_each(|body| drop(props.add_body(body)));
        props
    })
}
