//! Hit events, against the change of momentum that mechanics gives.

mod impulses;
mod reporting;
mod silence;

use drystone::Side;
use drystone::prelude::*;
use drystone_geom::math::rotate;

use crate::kit::*;
use crate::random::hold;

#[derive(Clone, Copy, Debug, PartialEq)]
struct Heard {
    step: u64,
    sides: [Side; 2],
    point: Vec3,
    normal: Vec3,
    speed: f32,
    impulse: f32,
    material: Option<u8>,
}

fn heard(event: Event) -> Option<Heard> {
    let EventKind::Hit { first, second, point, normal, approach_speed: speed, impulse, material, .. } = event.kind
    else {
        return None;
    };
    Some(Heard { step: event.step, sides: [first, second], point, normal, speed, impulse, material })
}

/// Steps for so many seconds, and returns a body's hits.
fn listen(world: &mut World, body: BodyHandle, seconds: f32) -> Vec<Heard> {
    let mut hits = Vec::new();
    for _ in 0..(seconds / world.settings().time_step).ceil() as usize {
        world.step();
        hits.extend(world.events_for(body).filter_map(heard));
    }
    hits
}

#[track_caller]
fn only(hits: Vec<Heard>) -> Heard {
    assert_eq!(hits.len(), 1, "{hits:?}");
    hits[0]
}

/// The first hit. Those that follow are the small rocking that it leaves.
#[track_caller]
fn main_hit(hits: Vec<Heard>) -> Heard {
    assert!(hits[1..].iter().all(|later| later.speed < 0.2 * hits[0].speed), "{hits:?}");
    hits[0]
}

/// From 30 to 240 steps a second, of 2 to 8 substeps.
fn any_stepping(dice: &mut Dice) -> Settings {
    let settings = Settings::default().time_step(1.0 / dice.spread(30.0, 240.0)).substeps(2 + dice.below(7) as u32);
    settings.minimum_hit_speed(0.3)
}

/// Half of the time, none.
fn any_restitution(dice: &mut Dice) -> f32 {
    if dice.flip() { 0.0 } else { dice.between(0.2, 1.0) }
}

fn error(value: f32, expected: f32) -> f32 {
    (value / expected - 1.0).abs()
}

/// One shape with a floor at y = 0, and a wall at x = 5 that faces the origin. The wall is of two pieces.
fn level(is_mesh: bool) -> BodyDesc {
    BodyDesc::fixed(shape(match is_mesh {
        true => {
            r#"{"type": "trimesh", "vertices": [-40,0,-9, -40,0,9, 5,0,-9, 5,0,9, 5,9,-9, 5,9,9],
            "indices": [0,1,2, 2,1,3, 2,3,4, 4,3,5], "materials": [{"name": "earth"}, {"name": "brick"}],
            "materialIndices": [0, 0, 1, 1]}"#
        }
        false => {
            r#"{"type": "compound", "children": [{"type": "box", "size": [80, 1, 18], "position": [0, -0.5, 0]},
            {"type": "box", "size": [1, 9, 9], "position": [5.5, 4.5, -4.5], "userData": 7},
            {"type": "box", "size": [1, 9, 9], "position": [5.5, 4.5, 4.5], "userData": 7}]}"#
        }
    }))
}
