//! Seeded edits of every kind, in any order, on a heap of touching and partly jointed bodies.

use drystone::prelude::*;

use crate::kit::*;

const POPULATION: usize = 50;
/// How many handles of each type it keeps, most of them stale.
const REMEMBERED: usize = 120;

#[derive(Clone)]
pub struct Chaos {
    seed: u64,
    shapes: Vec<Shape>,
    bodies: Vec<(BodyHandle, u64)>,
    colliders: Vec<ColliderHandle>,
    joints: Vec<JointHandle>,
    made: u64,
}

fn remember<T>(list: &mut Vec<T>, item: T) {
    list.insert(0, item);
    list.truncate(REMEMBERED);
}

impl Chaos {
    pub fn new(seed: u64) -> (World, Self) {
        let (mut world, _) = world_of(Settings::default().minimum_hit_speed(0.2), [floor()]);
        let pair = cubes("mutableCompound", 0.5, &[[0.0; 3], [0.5, 0.0, 0.0]]);
        let shapes =
            vec![cube(0.9), sphere(0.45), Shape::capsule(0.25, 0.5).unwrap(), Shape::cylinder(0.4, 0.6).unwrap(), pair];
        let mut chaos = Self { seed, shapes, bodies: Vec::new(), colliders: Vec::new(), joints: Vec::new(), made: 0 };
        let mut dice = Dice(seed);
        for place in 0..POPULATION {
            let at = Vec3::new((place % 5) as f32 - 2.0, (place / 25) as f32 + 0.5, (place / 5 % 5) as f32 - 2.0);
            chaos.add_body(&mut world, &mut dice, at * 0.9);
            if place % 5 == 1 {
                chaos.joints.push(world.add_joint(JointDesc::ball(chaos.bodies[0].0, chaos.bodies[1].0)).unwrap());
            }
        }
        (world, chaos)
    }

    fn add_body(&mut self, world: &mut World, dice: &mut Dice, position: Vec3) {
        self.made += 1;
        let desc = BodyDesc::dynamic(&self.shapes[dice.below(5)]).position(position).user_data(self.made);
        let desc = match dice.below(12) {
            0 => desc.kind(BodyKind::Static).sensor(true).scale(2.0),
            1 => desc.asleep(true),
            _ => desc,
        };
        let body = world.add_body(desc).unwrap();
        remember(&mut self.bodies, (body, self.made));
        remember(&mut self.colliders, world.first_collider(body));
    }

    /// A live body as a rule, and now and then any that it remembers.
    fn body(&self, world: &World, dice: &mut Dice) -> BodyHandle {
        let (body, user_data) = self.bodies[dice.below(self.bodies.len())];
        assert!(world.body(body).ok().is_none_or(|found| found.user_data() == user_data), "{body:?} reached another");
        let live = world.bodies().nth(1 + dice.below(world.body_count())).filter(|_| dice.below(8) > 0);
        live.map_or(body, |live| live.handle())
    }

    pub fn act(&mut self, world: &mut World, edits: usize) {
        for _ in 0..edits {
            let mut dice = Dice(self.seed);
            let result = self.edit(world, &mut dice);
            self.seed = dice.0;
            let message = result.err().map(|error| error.to_string());
            let is_expected =
                |message: &String| ["stale", "same", "only", "edit"].iter().any(|word| message.contains(word));
            assert!(message.as_ref().is_none_or(is_expected), "{message:?}");
        }
    }

    fn edit(&mut self, world: &mut World, dice: &mut Dice) -> Result<(), drystone::Error> {
        let (body, other) = (self.body(world, dice), self.body(world, dice));
        let collider = self.colliders[dice.below(self.colliders.len())];
        let joint = self.joints[dice.below(self.joints.len())];
        let (shape, spot) =
            (self.shapes[dice.below(5)].clone(), dice.vector(2.5) * Vec3::new(1.0, 0.4, 1.0) + Vec3::Y * 1.5);
        match dice.below(27) {
            0..=2 if world.body_count() <= POPULATION => self.add_body(world, dice, spot),
            0..=2 => world.remove_body(body)?,
            3 => world.remove_bodies(&[body], if dice.flip() { Wake::Nothing } else { Wake::Touching })?,
            4 => world.body_mut(body)?.set_enabled(dice.below(4) > 0),
            5 => {
                let kinds = [BodyKind::Static, BodyKind::Kinematic, BodyKind::Dynamic];
                world.body_mut(body)?.set_kind(kinds[dice.below(6).min(2)])?;
            }
            6 => world.body_mut(body)?.sleep(),
            7 => world.body_mut(body)?.wake(),
            8 => world.body_mut(body)?.teleport(spot, dice.rotation())?,
            9 => world.body_mut(body)?.apply_impulse_at(dice.vector(300.0), spot)?,
            10 => world.body_mut(body)?.apply_force(dice.vector(3000.0))?,
            11 => {
                let mut body = world.body_mut(body)?;
                body.set_target_pose(body.position() + dice.vector(0.05), body.rotation())?;
            }
            12 => world.body_mut(body)?.set_scale(dice.between(0.7, 1.3))?,
            13 => world.body_mut(body)?.set_group(dice.below(3) as u32),
            14 => world.collider_mut(collider)?.set_sensor(dice.below(4) == 0),
            15 => world.collider_mut(collider)?.set_enabled(dice.below(4) > 0),
            16 => world.collider_mut(collider)?.set_shape(shape)?,
            17 => {
                let desc = world.collider(collider)?.desc().position(dice.vector(0.4));
                world.remove_collider(collider)?;
                remember(&mut self.colliders, world.add_collider(body, desc)?);
            }
            18 => {
                let make = [JointDesc::ball, JointDesc::hinge, JointDesc::fixed, JointDesc::slider][dice.below(4)];
                let desc = make(body, other).collide_connected(dice.flip()).break_force(dice.between(1e3, 1e5));
                remember(&mut self.joints, world.add_joint(desc)?);
            }
            19 => world.remove_joint(joint)?,
            20 => world.joint_mut(joint)?.set_enabled(dice.flip()),
            21 => world.joint_mut(joint)?.set_ends(body, other)?,
            22 => world
                .joint_mut(joint)?
                .set_drives(&[Drive::angular(0).velocity_target(dice.between(-2.0, 2.0)).damping(50.0)])?,
            23 => world.exclude_pair(body, other)?,
            24 => world.include_pair(body, other)?,
            25 => {
                assert_eq!(
                    world.body_mut(body)?.add_sub_shape(ShapeDesc::sphere(0.3).position(dice.vector(0.4)), Some(0))?,
                    0
                )
            }
            _ => drop(world.body_mut(body)?.remove_sub_shape(dice.below(2))?),
        }
        Ok(())
    }
}
