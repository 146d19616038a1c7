//! Courses with joints or a kinematic drive.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4};

use drystone::Pose;
use drystone_geom::math;
use glam::{Quat, Vec3};

use super::{Noise, hill_height, hilly_field, hilly_mesh, wider};
use crate::Kind::{Dynamic, Kinematic, Static};
use crate::Rule::{Inside, JointsHold, Travels};
use crate::{Course, Form, Joint};

impl Course {
    /// Joins two bodies at a point in the world.
    fn join(&mut self, bodies: [usize; 2], at: Vec3, hinge: Option<[f32; 2]>, motor: Option<[f32; 2]>) {
        let anchors = bodies.map(|body| self.bodies[body].pose.inverse().transform_point(at));
        self.joints.push(Joint { bodies, anchors, hinge, motor });
    }
}

/// A net of 10,000 balls and 19,701 ball joints swings down from one edge.
pub fn joint_grid(size: usize) -> Course {
    let side = wider(100, size);
    let mut course = Course { never_sleeps: true, ..Course::new(150, &[Travels(20.0), JointsHold(0.006)]) };
    let ball = course.form(Form::Sphere(0.4));
    let place = |at: usize| Vec3::new((at % side) as f32, 0.0, (at / side) as f32);
    for at in 0..side * side {
        course.add(if at < side { Static } else { Dynamic }, ball, place(at)).collides = false;
    }
    let along = (side..side * side).map(|at| [at - side, at]);
    for ends in along.chain((side..side * side).filter(|at| at % side != 0).map(|at| [at - 1, at])) {
        course.join(ends, place(ends[0]).midpoint(place(ends[1])), None, None);
    }
    course
}

/// 3,375 boxes churn in a turning drum.
pub fn tumbler(size: usize) -> Course {
    let mut course = Course::new(300, &[Travels(6.0), Inside(|at| at.truncate().length() < 9.8 && at.z.abs() < 6.0)]);
    let length = 12.0 * size as f32;
    let stave = |index: usize| {
        let turn = math::from_rotation_vector(Vec3::Z * FRAC_PI_4 * index as f32);
        (Pose::new(math::rotate(turn, Vec3::Y * -10.0), turn), Vec3::new(9.0, 2.0, length + 2.0))
    };
    let lids =
        [-0.5, 0.5].map(|end| (Pose::new(Vec3::Z * end * (length + 2.0), Quat::IDENTITY), Vec3::new(24.0, 24.0, 2.0)));
    let drum = course.form(Form::Cuboids((0..8).map(stave).chain(lids).collect()));
    course.add(Kinematic, drum, Vec3::ZERO).spin = Vec3::Z * 0.6;
    let cube = course.form(Form::Cuboid(Vec3::splat(0.5)));
    for heap in 0..size {
        for place in Noise(9).heap([15, 15], 0.7, -5.0) {
            course.add(Dynamic, cube, place + Vec3::Z * (12.0 * heap as f32 + 6.0 - 0.5 * length));
        }
    }
    course
}

/// 300 figures of 11 bodies, with ball joints and limited hinges, fall in heaps on a mesh.
pub fn ragdolls(size: usize) -> Course {
    let rules = [Travels(6.0), JointsHold(0.002), Inside(|at| at.y > hill_height(at) - 0.25)];
    let (mut course, mut noise) = (Course::new(240, &rules), Noise(10));
    course.add_scenery(hilly_mesh(wider(64, size), 1.5), Vec3::ZERO);
    let [trunk, skull, limb] =
        [Form::Cuboid(Vec3::new(0.36, 0.28, 0.2)), Form::Sphere(0.11), Form::Capsule(0.06, 0.26)]
            .map(|form| course.form(form));
    for place in noise.heap([wider(10, size), 3], 5.0, 2.5) {
        let tilt = noise.direction().with_y(0.2).normalize() * (0.96 + 0.6 * noise.signed());
        let stance = Pose::new(place.with_y(0.6 * place.y + 1.5), math::from_rotation_vector(tilt));
        let mut grow = |form: usize, x: f32, y: f32, from: Option<(usize, f32, Option<[f32; 2]>)>| {
            course.add(Dynamic, form, stance.transform_point([x, y, 0.0])).pose.rotation = stance.rotation;
            let part = course.bodies.len() - 1;
            if let Some((parent, height, hinge)) = from {
                course.join([parent, part], stance.transform_point([x, height, 0.0]), hinge, None);
            }
            part
        };
        let pelvis = grow(trunk, 0.0, 1.0, None);
        let chest = grow(trunk, 0.0, 1.3, Some((pelvis, 1.15, Some([-0.4, 0.9]))));
        grow(skull, 0.0, 1.58, Some((chest, 1.46, Some([-0.6, 0.6]))));
        for (root, x, top) in [(chest, -0.27, 1.42), (pelvis, -0.1, 0.84), (chest, 0.27, 1.42), (pelvis, 0.1, 0.84)] {
            let upper = grow(limb, x, top - 0.2, Some((root, top, None)));
            grow(limb, x, top - 0.6, Some((upper, top - 0.4, Some([-0.05, 2.3]))));
        }
    }
    course
}

/// 625 carts on four driven wheels cross a heightfield.
pub fn carts(size: usize) -> Course {
    let mut course = Course::new(300, &[Travels(5.0), JointsHold(0.005), Inside(|at| at.y > hill_height(at) - 0.1)]);
    course.add_scenery(hilly_field(wider(200, size), 1.0), Vec3::ZERO);
    let [chassis, wheel] = [Form::Cuboid(Vec3::new(1.0, 0.2, 2.0)), Form::Sphere(0.35)].map(|form| course.form(form));
    for place in Noise(11).heap([wider(25, size), 1], 5.0, 0.0) {
        let (body, place) = (course.bodies.len(), place.with_y(hill_height(place) + 1.3));
        course.add(Dynamic, chassis, place);
        for corner in [[-0.9, -0.1, -0.8], [0.9, -0.1, -0.8], [-0.9, -0.1, 0.8], [0.9, -0.1, 0.8]].map(Vec3::from) {
            course.add(Dynamic, wheel, place + corner);
            course.join(
                [body, course.bodies.len() - 1],
                place + corner,
                Some([f32::NEG_INFINITY, f32::INFINITY]),
                Some([5.0 * FRAC_PI_2, 600.0]),
            );
        }
    }
    course
}
