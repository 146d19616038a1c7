//! An entity system that mirrors its bodies: poses flow out through `moved`, and hits come back as entities through
//! user data. Glasses are dropped, and those that land too hard are despawned.

use std::collections::BTreeMap;

use drystone::Error;
use drystone::prelude::*;

/// In m/s. A fall of 1.8 m ends at this speed.
const BREAKING_SPEED: f32 = 6.0;

type Entity = u64;

/// A table for each component.
#[derive(Default)]
struct Game {
    physics: World,
    last_entity: Entity,
    bodies: BTreeMap<Entity, BodyHandle>,
    drawn_poses: BTreeMap<Entity, Pose>,
    breaking_speeds: BTreeMap<Entity, f32>,
}

impl Game {
    fn spawn(&mut self, body: BodyDesc) -> Result<Entity, Error> {
        let entity = self.last_entity + 1;
        let body = self.physics.add_body(body.user_data(entity))?;
        self.last_entity = entity;
        self.bodies.insert(entity, body);
        self.drawn_poses.insert(entity, self.physics.body(body)?.pose());
        Ok(entity)
    }

    fn despawn(&mut self, entity: Entity) -> Result<(), Error> {
        self.drawn_poses.remove(&entity);
        self.breaking_speeds.remove(&entity);
        self.bodies.remove(&entity).map_or(Ok(()), |body| self.physics.remove_body(body))
    }

    /// Returns how many poses it had to copy.
    fn frame(&mut self, seconds: f32) -> Result<usize, Error> {
        self.physics.update(seconds)?;
        for &body in self.physics.moved() {
            let body = self.physics.body(body)?;
            self.drawn_poses.insert(body.user_data(), body.interpolated_pose());
        }
        let copied = self.physics.moved().len();

        let mut broken = Vec::new();
        for event in self.physics.events() {
            if let EventKind::ContactBegin { first, second, approach_speed, .. } = event.kind {
                let breaks = |entity: &Entity| self.breaking_speeds.get(entity).is_some_and(|&at| approach_speed > at);
                broken.extend([first.body_user_data, second.body_user_data].into_iter().filter(breaks));
            }
        }
        broken.into_iter().try_for_each(|entity| self.despawn(entity))?;
        Ok(copied)
    }

    fn is_mirrored(&self) -> bool {
        let is_current = |body: BodyRef| self.drawn_poses.get(&body.user_data()) == Some(&body.interpolated_pose());
        self.drawn_poses.len() == self.physics.body_count() && self.physics.bodies().all(is_current)
    }
}

fn main() -> Result<(), Error> {
    let mut game = Game::default();
    game.spawn(BodyDesc::fixed(Shape::plane()?))?;
    let (glass, heights) = (Shape::cylinder(0.1, 0.2)?, [0.5, 1.0, 1.5, 2.5, 4.0, 8.0]);
    let mut glasses = Vec::new();
    for height in heights {
        let entity = game.spawn(BodyDesc::dynamic(&glass).position([height, height, 0.0]))?;
        game.breaking_speeds.insert(entity, BREAKING_SPEED);
        glasses.push(entity);
    }

    // Frames that take no step, one step and several.
    let mut copied = 0;
    for seconds in [0.004, 0.017, 0.007, 0.05].repeat(60) {
        copied = game.frame(seconds)?;
        assert!(game.is_mirrored());
    }

    let whole: Vec<_> = glasses.iter().map(|entity| game.bodies.contains_key(entity)).collect();
    println!("dropped from {heights:?} m, whole: {whole:?}");
    assert_eq!(whole, [true, true, true, false, false, false]);
    assert_eq!(copied, 0, "a world at rest costs the mirror nothing");
    Ok(())
}

#[test]
fn it_ends_as_it_should() -> Result<(), Error> {
    main()
}
