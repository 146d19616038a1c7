//! Ragdolls, which iterate while they are limp and free, and are solved directly otherwise.

use super::*;

/// A figure of 11 bodies that is thrown at the floor. A finite `strength`, or light hands and feet, have it solved directly.
fn thrown_figure(dice: &mut Dice, strength: f32, extremities: bool) -> World {
    let (mut world, q) = (world_of(Settings::default(), [floor()]).0, dice.rotation());
    let (at, velocity) =
        (|x: f32, y: f32| math::rotate(q, Vec3::new(x, y - 1.0, 0.0)) + Vec3::Y * 2.0, dice.vector(2.0));
    let mut add = |shape: Shape, [x, y, top]: [f32; 3], parent: Option<BodyHandle>, range: Option<[f32; 2]>| {
        let body = world.add_body(BodyDesc::dynamic(shape).position(at(x, y)).rotation(q).velocity(velocity)).unwrap();
        if let Some(parent) = parent {
            let joint = match range {
                Some([low, high]) => {
                    JointDesc::hinge(parent, body).limit(Limit::angular([0], low, high)).axis(math::rotate(q, Vec3::X))
                }
                None => JointDesc::swing_twist(parent, body, 1.2, 0.5).axis(math::rotate(q, Vec3::Y)),
            };
            world.add_joint(joint.anchor(at(x, top)).break_force(strength)).unwrap();
        }
        Some(body)
    };
    let (trunk, limb) = (cuboid(0.36, 0.28, 0.2), Shape::capsule(0.06, 0.26).unwrap());
    let hips = add(trunk.clone(), [0.0, 1.0, 0.0], None, None);
    let chest = add(trunk, [0.0, 1.3, 1.15], hips, Some([-0.4, 0.9]));
    add(sphere(0.11), [0.0, 1.58, 1.46], chest, Some([-0.6, 0.6]));
    for (x, top, parent) in [(-0.27, 1.42, chest), (0.27, 1.42, chest), (-0.1, 0.84, hips), (0.1, 0.84, hips)] {
        let upper = add(limb.clone(), [x, top - 0.2, top], parent, None);
        let lower = add(limb.clone(), [x, top - 0.6, top - 0.4], upper, Some([-0.05, 2.3]));
        if extremities {
            add(cuboid(0.07, 0.14, 0.04), [x, top - 0.87, top - 0.8], lower, None);
        }
    }
    world
}

/// The widest gap in the fall and at rest, the energy gained, and the seconds until it sleeps.
fn fall(mut world: World) -> [f32; 4] {
    let (mut gain, mut awake) = (energy_gain(&world), 0.0);
    let [gap, gain] = peaks(&mut world, 1200, |world| {
        awake += f32::from(moving(world).any(|body| !body.is_asleep())) / 60.0;
        [highest(gaps(world)), gain(world)]
    });
    [gap, highest(gaps(&world)), gain, awake]
}

#[test]
fn a_light_figure_falls_holds_together_and_sleeps() {
    // Its joints are springs, which stretch as it lands and give a little of the fall back.
    let bounds = [("gap", 0.1), ("gap at rest", 0.002), ("energy regained, m", 0.25), ("seconds awake", 15.0)];
    hold(20, bounds, |dice| fall(thrown_figure(dice, f32::INFINITY, false)));
}

#[test]
fn a_figure_that_is_solved_directly_falls_without_stretching_and_sleeps() {
    let bounds = [("gap", 0.002), ("gap at rest", 1e-4), ("energy gained, m", 0.03), ("seconds awake", 15.0)];
    hold(20, bounds, |dice| fall(thrown_figure(dice, 1e12, false)));
}

#[test]
fn a_figure_that_is_hung_up_or_loaded_is_rigid() {
    hold(6, [("gap", 0.002)], |dice| {
        let mut world = thrown_figure(dice, f32::INFINITY, false);
        world.run(5);
        let parts: Vec<_> = moving(&world).map(|body| body.handle()).collect();
        if dice.flip() {
            world.add_joint(JointDesc::ball(Attachment::WORLD, parts[4])).unwrap();
        } else {
            world.edit(parts[4]).set_mass(500.0).unwrap();
        }
        world.run(5);
        peaks(&mut world, 120, |world| [highest(gaps(world))])
    });
}

#[test]
fn a_figure_with_light_hands_and_feet_sleeps_too() {
    hold(20, [("gap at rest", 1e-4), ("seconds awake", 15.0)], |dice| {
        let [_, gap, _, awake] = fall(thrown_figure(dice, f32::INFINITY, true));
        [gap, awake]
    });
}
