//! Nothing gains energy, and smooth motion keeps it.

use super::*;

#[test]
fn a_hinged_pendulum_keeps_its_swing_on_any_arm() {
    hold(30, [("error of the top speed", 0.01), ("the same in the last 4 s", 0.02), ("gap", 1e-4)], |dice| {
        let (arm, degrees, heading) = (dice.spread(0.5, 10.0), dice.between(10.0, 80.0), dice.heading());
        let (radius, axis) = (arm / dice.spread(3.0, 200.0), math::rotate(heading, Vec3::X));
        let bob = part(sphere(radius), math::rotate(turn(axis, degrees), Vec3::NEG_Y * arm), dice.spread(0.1, 500.0));
        let (mut world, [bob]) = world_of(Settings::default(), [bob]);
        world.add_joint(JointDesc::hinge(Attachment::WORLD, bob).anchor(Vec3::ZERO).axis(axis)).unwrap();
        let drop = arm * (1.0 - libm::cosf(degrees.to_radians()));
        let top = (2.0 * G * drop / (1.0 + 0.4 * (radius / arm) * (radius / arm))).sqrt();
        let [early, late] =
            [360, 240].map(|steps| peaks(&mut world, steps, |world| [top_speed(world) / top, highest(gaps(world))]));
        [(early[0] - 1.0).abs(), (late[0] - 1.0).abs(), highest([early[1], late[1]])]
    });
}

#[test]
fn a_loaded_rope_bridge_gains_no_energy() {
    hold(12, [("energy gained, m", 0.01), ("stretch", 1e-3)], |dice| {
        let (mut world, planks) = (World::new(), 8 + dice.below(23));
        add_bridge(&mut world, planks, dice.between(8.0, 25.0), dice.spread(5.0, 300.0));
        let mut gain = energy_gain(&world);
        peaks(&mut world, 400, |world| [gain(world), gaps(world).sum::<f32>() / (0.5 * planks as f32)])
    });
}

#[test]
fn random_trees_that_hang_or_fall_gain_no_energy() {
    hold(60, [("energy gained, m", 0.03), ("gap", 0.005)], |dice| {
        let (mut world, mut bodies, mut pinned) = (world_of(Settings::default(), [floor()]).0, Vec::new(), Vec::new());
        for index in 0..2 + dice.below(8) {
            let parent: Option<BodyHandle> = (index > 0).then(|| bodies[dice.below(index)]);
            let start = parent.map_or(Vec3::Y * 3.0, |parent| world.get(parent).position());
            let (size, reach) = (dice.spread(0.1, 0.6), dice.direction() * dice.between(0.2, 0.7));
            let desc = part(dice.solid(size), start + reach, dice.spread(0.2, 100.0)).rotation(dice.rotation());
            bodies.push(world.add_body(desc.layers(2).collides_with(1)).unwrap());
            let (a, b, kind) = (parent.map_or(Attachment::WORLD, Into::into), bodies[index], dice.below(6));
            let joint = match kind {
                0 => JointDesc::ball(a, b),
                1 => JointDesc::hinge(a, b),
                2 => JointDesc::hinge(a, b).limit(Limit::angular([0], -1.0, 0.6)),
                3 => JointDesc::fixed(a, b),
                4 => JointDesc::swing_twist(a, b, 0.8, 0.4),
                _ => JointDesc::slider(a, b).limit(Limit::linear([0], -0.2, 0.2)),
            };
            if index > 0 || dice.flip() {
                let joint =
                    world.add_joint(joint.anchor(start + reach * dice.between(0.0, 1.0)).axis(dice.direction()));
                pinned.extend(joint.ok().filter(|_| kind < 5));
            }
        }
        let (mut gain, gap) =
            (energy_gain(&world), |world: &World, joint| world.joint(joint).unwrap().offsets().length());
        peaks(&mut world, 300, |world| {
            [gain(world), highest(pinned.iter().map(|&joint| gap(world, joint)).chain([0.0]))]
        })
    });
}

#[test]
fn crumpled_chains_and_loops_catch_up_to_10000_times_a_link() {
    hold(40, [("energy over the first, in lengths of lift", 0.01), ("gap, in links", 0.05)], |dice| {
        let (links, pitch, load, closed) =
            (3 + dice.below(22), dice.spread(0.1, 1.0), dice.spread(1.0, 1e4), dice.below(3) == 0);
        let (mut world, mut pin, mut previous) = (empty(sleepless()), Vec3::ZERO, Attachment::WORLD);
        let (thickness, hinges) = (pitch * dice.between(0.05, 0.35), dice.flip());
        for link in 0..links {
            let next = pin + dice.direction() * pitch;
            let body = world
                .add_body(bar(pin, next, thickness, if closed && link == links / 2 { load } else { 1.0 }))
                .unwrap();
            let joint =
                if hinges && dice.flip() { JointDesc::hinge(previous, body) } else { JointDesc::ball(previous, body) };
            world.add_joint(joint.anchor(pin).axis(dice.direction())).unwrap();
            (pin, previous) = (next, body.into());
        }
        let end = if closed {
            Attachment::WORLD
        } else {
            world.add_body(part(sphere(pitch), pin - Vec3::Y * pitch, load)).unwrap().into()
        };
        world.add_joint(JointDesc::ball(previous, end).anchor(pin)).unwrap();
        let first = energy(&world);
        peaks(&mut world, 240, |world| [(energy(world) - first) / (pitch * links as f32), highest(gaps(world)) / pitch])
    });
}

#[test]
fn a_free_rotor_keeps_its_speed() {
    hold(20, [("change of speed in 10 s", 0.01)], |dice| {
        let (length, rate, q) = (dice.spread(0.3, 3.0), dice.spread(3.0, 40.0), dice.rotation());
        let (axis, tip) = (math::rotate(q, Vec3::X), math::rotate(q, Vec3::Y * length));
        let blade = bar(Vec3::ZERO, tip, 0.1 * length, 3.0)
            .angular_velocity(axis * rate)
            .velocity(axis.cross(tip) * (0.5 * rate));
        let (mut world, [blade]) = world_of(weightless(), [blade]);
        world.add_joint(JointDesc::hinge(Attachment::WORLD, blade).anchor(Vec3::ZERO).axis(axis)).unwrap();
        world.run(600);
        [(world.get(blade).angular_velocity().length() / rate - 1.0).abs()]
    });
}

#[test]
fn a_gyroscope_precesses_and_does_not_sink() {
    hold(
        12,
        [("degrees beyond its nutation", 1.0), ("degrees risen", 1.0), ("error of the precession", 0.01)],
        |dice| {
            let (radius, rate) = (dice.between(0.2, 0.5), dice.between(60.0, 150.0));
            let (arm, q) = (radius * dice.between(0.3, 0.7), math::compose(dice.heading(), turn(Vec3::X, 90.0)));
            let axle = math::rotate(q, Vec3::Y);
            let disc = part(Shape::cylinder(radius, radius / 6.0).unwrap(), axle * arm, 1.0).rotation(q);
            let (mut world, [disc]) = world_of(Settings::default(), [disc.angular_velocity(axle * rate)]);
            world.add_joint(JointDesc::ball(Attachment::WORLD, disc).anchor(Vec3::ZERO)).unwrap();
            let (inertia, mut last, mut round) = (world.get(disc).inertia(), axle, 0.0);
            let [sunk, risen] = peaks(&mut world, 600, |world| {
                let now = world.get(disc).position().with_y(0.0);
                round += libm::atan2f(last.cross(now).y, std::mem::replace(&mut last, now).dot(now));
                [tilt(world.get(disc)) - 90.0, 90.0 - tilt(world.get(disc))]
            });
            let momentum = inertia.y_axis.y * rate;
            let nutation = 2.0 * (inertia.x_axis.x + arm * arm) * G * arm / (momentum * momentum);
            [sunk - nutation.to_degrees(), risen, (round / 10.0 / (G * arm / momentum) - 1.0).abs()]
        },
    );
}

#[test]
fn a_tumbling_body_keeps_its_angular_momentum_and_energy() {
    hold(30, [("change of momentum", 2e-3), ("change of energy", 0.01)], |dice| {
        let shape = cuboid(1.0, dice.spread(0.05, 1.0), dice.spread(0.05, 1.0));
        let spin = dice.direction() * dice.spread(1.0, 30.0);
        let (mut world, [body]) =
            world_of(weightless(), [part(shape, Vec3::ZERO, 2.0).rotation(dice.rotation()).angular_velocity(spin)]);
        let (momentum, first) = (spin_momentum(world.get(body)), energy(&world));
        peaks(&mut world, 600, |world| {
            [spin_momentum(world.get(body)).distance(momentum) / momentum.length(), (energy(world) / first - 1.0).abs()]
        })
    });
}

#[test]
fn a_free_linkage_keeps_its_angular_momentum() {
    hold(12, [("change of momentum", 0.01)], |dice| {
        let (mut world, spin, mut pin, mut previous) =
            (empty(weightless()), dice.direction() * dice.spread(1.0, 6.0), Vec3::ZERO, None);
        for _ in 0..2 + dice.below(4) {
            let next = pin + dice.direction() * dice.between(0.4, 1.0);
            let link = bar(pin, next, 0.2, dice.spread(1.0, 5.0))
                .angular_velocity(spin)
                .velocity(spin.cross(pin.midpoint(next)));
            let link = world.add_body(link).unwrap();
            if let Some(previous) = previous.replace(link) {
                world.add_joint(JointDesc::hinge(previous, link).anchor(pin).axis(dice.direction())).unwrap();
            }
            pin = next;
        }
        let momentum = |world: &World| -> Vec3 {
            let mass: f32 = moving(world).map(|body| body.mass()).sum();
            let center = moving(world).map(|body| body.position() * body.mass()).sum::<Vec3>() / mass;
            moving(world)
                .map(|body| spin_momentum(body) + (body.position() - center).cross(body.velocity()) * body.mass())
                .sum()
        };
        let first = momentum(&world);
        peaks(&mut world, 300, |world| [momentum(world).distance(first) / first.length()])
    });
}

#[test]
fn a_fast_top_on_a_long_stalk_gains_no_energy() {
    hold(20, [("energy over the first", 0.01)], |dice| {
        let (radius, rate, q) = (dice.spread(0.03, 0.5), dice.between(20.0, 170.0), dice.rotation());
        let (axle, wobble) = (math::rotate(q, Vec3::Y), dice.vector(3.0));
        let place = axle * radius * dice.spread(0.2, 3.0);
        let disc = part(Shape::cylinder(radius, radius * dice.spread(0.1, 3.0)).unwrap(), place, 1.0).rotation(q);
        let (mut world, [disc]) =
            world_of(weightless(), [disc.angular_velocity(axle * rate + wobble).velocity(wobble.cross(place))]);
        world.add_joint(JointDesc::ball(Attachment::WORLD, disc).anchor(Vec3::ZERO)).unwrap();
        let first = energy(&world);
        peaks(&mut world, 1200, |world| [energy(world) / first - 1.0])
    });
}
