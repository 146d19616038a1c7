//! Joints hold at any ratio of masses, with no extra substeps.

use super::*;

fn downward(dice: &mut Dice, least: f32, most: f32) -> Vec3 {
    math::rotate(math::compose(dice.heading(), turn(Vec3::X, dice.between(least, most))), Vec3::NEG_Y)
}

#[test]
fn a_chain_swings_up_to_10000_times_its_link_in_the_worlds_substeps() {
    hold(12, [("stretch", 1e-4), ("substeps", 4.0)], |dice| {
        let (mut world, links) = (World::new(), 5 + dice.below(36));
        add_chain(&mut world, Vec3::ZERO, downward(dice, 20.0, 90.0), links, dice.spread(100.0, 1e4));
        peaks(&mut world, 300, |world| {
            [gaps(world).sum::<f32>() / (0.3 * links as f32), world.statistics().most_substeps as f32]
        })
    });
}

#[test]
fn a_chain_holds_while_it_wrecks_a_wall() {
    hold(2, [("stretch", 5e-3), ("bricks left in place", 175.0)], |dice| {
        let (mut world, links) = (world_of(Settings::default(), [floor()]).0, 10 + dice.below(16));
        let direction = math::rotate(turn(Vec3::X, dice.between(40.0, 60.0)), Vec3::NEG_Y);
        add_chain(&mut world, Vec3::Y * (0.3 * links as f32 + 1.2), direction, links, dice.spread(100.0, 1000.0));
        let place = |at: usize| {
            Vec3::new(0.408 * ((at % 15) as f32 + 0.5 * (at / 15 % 2) as f32 - 7.0), 0.1 + 0.2 * (at / 15) as f32, 0.5)
        };
        let bricks: Vec<_> = (0..180)
            .map(|at| {
                world.add_body(BodyDesc::dynamic(cuboid(0.4, 0.2, 0.3)).position(place(at)).density(1900.0)).unwrap()
            })
            .collect();
        let [stretch] = peaks(&mut world, 150, |world| [gaps(world).sum::<f32>() / (0.3 * links as f32)]);
        [stretch, (0..180).filter(|&at| world.get(bricks[at]).position().distance(place(at)) < 0.02).count() as f32]
    });
}

#[test]
fn many_chains_hold_as_one_does() {
    hold(3, [("stretch", 1e-3)], |dice| {
        let (mut world, links, load, direction) =
            (World::new(), 8 + dice.below(8), dice.spread(50.0, 500.0), downward(dice, 20.0, 50.0));
        (0..30 + dice.below(30))
            .for_each(|at| _ = add_chain(&mut world, Vec3::X * 2.0 * at as f32, direction, links, load));
        peaks(&mut world, 120, |world| [highest(gaps(world)) / 0.3])
    });
}

#[test]
fn a_small_part_stays_welded_far_from_its_joint() {
    hold(20, [("top speed", 3.0), ("change of distance", 2e-4)], |dice| {
        let (heading, size) = (dice.heading(), dice.spread(0.05, 0.4));
        let place =
            math::rotate(heading, Vec3::new(dice.between(-1.0, 1.0), dice.between(1.8, 3.3), dice.between(-3.0, 3.0)));
        let truck = BodyDesc::dynamic(cuboid(2.0, 2.0, 5.0)).position(Vec3::Y * 1.3).rotation(heading).mass(2000.0);
        let (mut world, [_, truck, lamp]) =
            world_of(Settings::default(), [floor(), truck, part(dice.solid(size), place, dice.spread(0.2, 5.0))]);
        let weld = if dice.flip() { JointDesc::fixed(truck, lamp) } else { JointDesc::fixed(lamp, truck) };
        world.add_joint(weld.anchor(Vec3::Y * 1.3).axis(dice.direction())).unwrap();
        let apart = |world: &World| world.get(truck).position().distance(world.get(lamp).position());
        let first = apart(&world);
        peaks(&mut world, 120, |world| [top_speed(world), (apart(world) - first).abs()])
    });
}

#[test]
fn a_welded_beam_holds_up_to_10000_times_a_piece_at_its_tip() {
    hold(12, [("droop over the length", 1e-4)], |dice| {
        let (pieces, along, load) =
            (3 + dice.below(14), downward(dice, 90.0, 90.0) * dice.spread(0.15, 1.2), dice.spread(1.0, 1e4));
        let (mut world, mut previous) = (empty(sleepless()), Attachment::WORLD);
        for piece in 0..pieces {
            let [from, to] = [piece, piece + 1].map(|at| along * at as f32);
            let body = world
                .add_body(bar(from, to, 0.2 * along.length(), if piece + 1 == pieces { load } else { 1.0 }))
                .unwrap();
            world.add_joint(JointDesc::fixed(previous, body).anchor(from)).unwrap();
            previous = body.into();
        }
        peaks(&mut world, 180, |world| {
            [highest(moving(world).map(|body| body.position().y.abs())) / (along.length() * pieces as f32)]
        })
    });
}

#[test]
fn a_row_of_ropes_snaps_taut_under_a_heavy_end() {
    hold(
        10,
        [("stretch of a rope, m", 0.005), ("stretch at the end, m", 1e-3), ("energy over the first, m", 0.01)],
        |dice| {
            let (mut world, mut previous, count, load) =
                (empty(sleepless()), Attachment::world(Vec3::ZERO), 4 + dice.below(17), dice.spread(10.0, 1e4));
            for at in 1..=count {
                let place = Vec3::new(0.15 * at as f32, 0.02 * (at % 2) as f32, 0.01 * at as f32);
                let body = world.add_body(part(sphere(0.05), place, if at == count { load } else { 1.0 })).unwrap();
                world.add_joint(JointDesc::rope(previous, (body, Vec3::ZERO), 0.2)).unwrap();
                previous = (body, Vec3::ZERO).into();
            }
            let first = energy(&world);
            let [stretch, gain] = peaks(&mut world, 400, |world| [highest(gaps(world)) - 0.2, energy(world) - first]);
            [stretch, highest(gaps(&world)) - 0.2, gain]
        },
    );
}

#[test]
fn an_arm_of_hinges_rests_on_their_limits() {
    hold(10, [("angle past a limit", 0.01), ("the same at rest", 1e-3), ("speed at rest", 0.01)], |dice| {
        let (mut world, mut previous, count, load) =
            (empty(sleepless()), Attachment::WORLD, 2 + dice.below(9), dice.spread(1.0, 1e3));
        for at in 0..count {
            let [from, to] = [at, at + 1].map(|at| Vec3::X * 0.5 * at as f32);
            let body = world.add_body(bar(from, to, 0.1, if at + 1 == count { load } else { 1.0 })).unwrap();
            world
                .add_joint(JointDesc::hinge(previous, body).anchor(from).axis(Vec3::Z).limit(Limit::angular(
                    [0],
                    -0.05,
                    0.5,
                )))
                .unwrap();
            previous = body.into();
        }
        let past = |world: &World| highest(world.joints().map(|joint| -0.05 - joint.angles().x));
        [peaks(&mut world, 400, |world| [past(world)])[0], past(&world), top_speed(&world)]
    });
}

#[test]
fn a_heavy_load_follows_a_kinematic_crane_and_keeps_to_its_locked_plane() {
    hold(8, [("gap", 1e-3), ("distance from the plane", 1e-6)], |dice| {
        let crane = BodyDesc::kinematic(cube(0.1)).collides_with(0).velocity(dice.vector(2.0).with_z(0.0));
        let (mut world, [crane]) =
            world_of(Settings::default(), [crane.angular_velocity(Vec3::Z * dice.between(-1.0, 1.0))]);
        let (mut previous, load) = (crane, dice.spread(10.0, 1e4));
        for at in 0..8 {
            let [from, to] = [at, at + 1].map(|at| Vec3::new(0.5 + 0.1 * at as f32, -0.3 * at as f32, 0.0));
            let link = bar(from, to, 0.08, if at == 7 { load } else { 1.0 });
            let body =
                world.add_body(link.lock_translation([false, false, true]).lock_rotation([true, true, false])).unwrap();
            world.add_joint(JointDesc::hinge(previous, body).anchor(from).axis(Vec3::Z)).unwrap();
            previous = body;
        }
        peaks(&mut world, 240, |world| {
            [highest(gaps(world)), highest(moving(world).map(|body| body.position().z.abs()))]
        })
    });
}

/// Balls 0.3 m apart, held at the corners, with a load in the middle.
fn net(side: usize, load: f32) -> World {
    let (mut world, place) =
        (empty(sleepless()), |at: usize| Vec3::new((at % side) as f32, 0.0, (at / side) as f32) * 0.3);
    let mass = |at: usize| if at == side * (side / 2) + side / 2 { load } else { 1.0 };
    let balls: Vec<_> =
        (0..side * side).map(|at| world.add_body(part(sphere(0.1), place(at), mass(at))).unwrap()).collect();
    for at in 0..side * side {
        for other in [(at % side > 0).then(|| at - 1), at.checked_sub(side)].into_iter().flatten() {
            world.add_joint(JointDesc::ball(balls[other], balls[at]).anchor(place(at).midpoint(place(other)))).unwrap();
        }
    }
    for corner in [0, side - 1, side * (side - 1), side * side - 1] {
        world.add_joint(JointDesc::ball(Attachment::WORLD, balls[corner])).unwrap();
    }
    world
}

#[test]
fn a_small_net_is_rigid_and_a_large_one_is_as_stiff_as_its_substeps() {
    let gap = |mut world: World| peaks(&mut world, 90, |world| [highest(gaps(world))])[0];
    let mut finer = net(20, 1.0);
    finer.set_settings(finer.settings().substeps(16)).unwrap();
    let (small, large, finer) = (gap(net(9, 100.0)), gap(net(20, 1.0)), gap(finer));
    assert!(small < 0.002 && large < 0.12 && finer < 0.25 * large, "{small} {large} {finer}");
}
