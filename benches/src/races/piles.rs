//! Courses of loose bodies.

use drystone::Pose;
use glam::{Quat, Vec3};

use super::{Noise, hill_height, wider};
use crate::Kind::{Dynamic, Static};
use crate::Rule::{Inside, KeepsHeight, StaysWithin, Travels};
use crate::{Course, Form};

fn pyramids(mut course: Course, size: usize, base: usize, corners: impl IntoIterator<Item = Vec3>) -> Course {
    course.never_sleeps = true;
    course.add_floor(400.0 * wider(1, size) as f32);
    let cube = course.form(Form::Cuboid(Vec3::ONE));
    for corner in corners {
        for (level, place) in
            (0..base).flat_map(|level| (0..base - level).map(move |place| (level as f32, place as f32)))
        {
            course.add(Dynamic, cube, corner + Vec3::new(place + 0.5 * level, level + 0.5, 0.0));
        }
    }
    course
}

/// One island of 5,050 boxes, kept awake.
pub fn large_pyramid(size: usize) -> Course {
    pyramids(Course::new(150, &[StaysWithin(0.8)]), size, wider(100, size), [Vec3::X * -50.0])
}

/// 196 islands of 55 boxes, kept awake.
pub fn many_pyramids(size: usize) -> Course {
    let side = wider(14, size);
    let corner = |at: usize| Vec3::new((at / side) as f32 - 7.0, 0.0, (at % side) as f32 - 7.0) * 11.0;
    pyramids(Course::new(100, &[StaysWithin(0.05)]), size, 10, (0..side * side).map(corner))
}

fn in_pit(place: Vec3, width: f32) -> bool {
    place.y > 0.0 && place.with_y(0.0).abs().max_element() < 0.5 * width
}

/// 2,560 hulls of 32 corners collapse in a pit.
pub fn hull_pile(size: usize) -> Course {
    let (mut course, mut noise) =
        (Course::new(360, &[Travels(30.0), KeepsHeight(6.5), Inside(|at| in_pit(at, 30.0))]), Noise(1));
    course.add_pit(wider(30, size) as f32, 120.0);
    let rock = course.form(noise.rock(1.0, 32));
    for place in noise.heap([wider(8, size), 40], 2.1, 1.1) {
        course.add(Dynamic, rock, place);
    }
    course
}

/// 16,000 spheres pour into a pit.
pub fn ball_pit(size: usize) -> Course {
    let mut course = Course::new(150, &[Travels(1.8), KeepsHeight(1.22), Inside(|at| in_pit(at, 28.0))]);
    course.add_pit(wider(28, size) as f32, 30.0);
    let ball = course.form(Form::Sphere(0.25));
    for place in Noise(2).heap([wider(40, size), 10], 0.65, 0.4) {
        course.add(Dynamic, ball, place);
    }
    course
}

/// Drops the forms in turn, each way up.
fn scatter(course: &mut Course, forms: impl IntoIterator<Item = Form>, places: Vec<Vec3>) {
    let (forms, mut noise): (Vec<_>, _) = (forms.into_iter().map(|form| course.form(form)).collect(), Noise(3));
    for place in places {
        let pick = (0.5 * (noise.signed() + 1.0) * forms.len() as f32) as usize;
        course.add(Dynamic, forms[pick], place).pose.rotation = noise.rotation();
    }
}

fn small_things() -> [Form; 4] {
    [Form::Sphere(0.4), Form::Cuboid(Vec3::new(0.8, 0.6, 0.7)), Form::Capsule(0.25, 0.6), Noise(4).rock(0.5, 16)]
}

/// 4,096 mixed bodies, a fifth of them compounds, land on 130,000 triangles.
pub fn debris(ground: fn(usize, f32) -> Form, size: usize) -> Course {
    let mut course = Course::new(300, &[Travels(6.0), Inside(|at| at.y > hill_height(at) - 0.1)]);
    course.add_scenery(ground(wider(256, size), 0.6), Vec3::ZERO);
    let board = |at: [f32; 3], size: [f32; 3]| (Pose::new(at, Quat::IDENTITY), Vec3::from(size));
    let mut chair = vec![board([0.0; 3], [0.7, 0.1, 0.7]), board([0.0, 0.4, -0.3], [0.7, 0.7, 0.1])];
    chair.extend([-0.3, 0.3].map(|x| board([x, -0.3, 0.0], [0.1, 0.5, 0.7])));
    let places = Noise(5).heap([wider(32, size), 4], 2.2, 3.5);
    scatter(&mut course, small_things().into_iter().chain([Form::Cuboids(chair)]), places);
    course
}

/// 2,400 planks, logs and poles fall into a pit.
pub fn lumber_yard(size: usize) -> Course {
    let mut course = Course::new(300, &[Travels(15.0), Inside(|at| in_pit(at, 24.0))]);
    course.add_pit(wider(24, size) as f32, 60.0);
    let forms = [Form::Cuboid(Vec3::new(1.8, 0.12, 0.4)), Form::Cylinder(0.3, 1.2), Form::Capsule(0.15, 1.4)];
    scatter(&mut course, forms, Noise(6).heap([wider(10, size), 24], 2.0, 1.2));
    course
}

/// 1,024 crates ride on one dynamic deck, which so has a contact with every other body. They are kept awake.
pub fn cargo_deck(size: usize) -> Course {
    let mut course = Course { never_sleeps: true, ..Course::new(200, &[StaysWithin(0.05)]) };
    let side = wider(32, size);
    let width = 2.0 * side as f32 + 6.0;
    course.add_floor(width + 130.0);
    let [deck, cube] = [Vec3::new(width, 1.0, width), Vec3::ONE].map(|size| course.form(Form::Cuboid(size)));
    course.add(Dynamic, deck, Vec3::Y * 0.5).density = 200.0;
    for place in Noise(14).heap([side, 1], 2.0, 1.5) {
        course.add(Dynamic, cube, place).density = 20.0;
    }
    course
}

/// Twenty mixed bodies fall on a floor and are kept awake.
pub fn twenty_bodies(size: usize) -> Course {
    let mut course = Course { never_sleeps: true, ..Course::new(600, &[Travels(1.0), Inside(|at| at.y > 0.0)]) };
    course.add_floor(200.0);
    scatter(&mut course, small_things(), Noise(7).heap([wider(2, size), 5], 1.3, 1.0));
    course
}

/// 200 balls roll over 90,000 static tiles, between 20,000 sleeping crates.
pub fn quiet_city(size: usize) -> Course {
    let (mut course, mut noise) = (Course::new(600, &[Travels(20.0), Inside(|at| at.y > 0.4)]), Noise(8));
    let [tile, cube, ball] = [Form::Cuboid(Vec3::new(4.0, 1.0, 4.0)), Form::Cuboid(Vec3::ONE), Form::Sphere(0.5)]
        .map(|form| course.form(form));
    let grid = |at: usize, side: usize, pitch: f32| Vec3::new((at / side) as f32, 0.0, (at % side) as f32) * pitch;
    let (tiles, stacks) = (wider(300, size), wider(100, size));
    for at in 0..tiles * tiles {
        course.add(Static, tile, grid(at, tiles, 4.0) - Vec3::new(598.0, 0.5, 598.0));
    }
    for at in 0..2 * stacks * stacks {
        course
            .add(Dynamic, cube, grid(at / 2, stacks, 8.0) + Vec3::new(-398.0, 0.5 + (at % 2) as f32, -398.0))
            .asleep = true;
    }
    for at in 0..200 * size {
        let along = (3.45 * stacks as f32) * (noise.signed() + 1.0) - 390.0;
        course.add(Dynamic, ball, [along, 0.5, 8.0 * (at % stacks) as f32 - 394.0]).velocity = Vec3::X * 4.0;
    }
    course
}
