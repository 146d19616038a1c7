//! A dynamic body under very many others is split into copies, which must behave as the one body. One that is not split
//! has its contacts solved in order.

use super::*;

/// A square deck and the crates on it, in lengths of one crate.
struct Cargo {
    deck: BodyHandle,
    crates: Vec<BodyHandle>,
}

#[derive(Clone, Copy)]
struct Design {
    /// Of a crate, in metres and kilograms.
    size: f32,
    mass: f32,
    /// The crates along each edge.
    side: usize,
    /// The deck's mass over a crate's.
    ratio: f32,
}

impl Design {
    /// The deck weighs from four crates to thirty thousand.
    fn random(dice: &mut Dice) -> Self {
        let (size, mass, side) = (dice.spread(0.2, 1.5), dice.spread(0.01, 1000.0), dice.spread(6.0, 22.0) as usize);
        Self { size, mass, side, ratio: dice.spread(4.0, 3e4) }
    }

    /// One whose deck weighs between these fractions of its load.
    fn weighing(dice: &mut Dice, least: f32, most: f32) -> Self {
        let design = Self::random(dice);
        Self { ratio: (design.side * design.side) as f32 * dice.spread(least, most), ..design }
    }

    fn width(self) -> f32 {
        2.0 * self.size * self.side as f32
    }

    /// `base` is the middle of the deck's underside. The deck is added among its crates, so that it is the first body
    /// of some contacts and the second of others.
    fn add(self, world: &mut World, dice: &mut Dice, base: Vec3) -> Cargo {
        let (Self { size, mass, side, ratio }, mut bodies) = (self, Vec::new());
        for at in 0..side * side {
            let [x, z] = [at % side, at / side].map(|line| 2.0 * line as f32 + 1.0 - side as f32);
            let place = base + Vec3::new(x, 1.5, z) * size + dice.vector(0.1 * size).with_y(0.0);
            let piece = BodyDesc::dynamic(cube(size)).mass(mass * dice.spread(0.5, 2.0));
            bodies.push(piece.position(place).rotation(dice.heading()));
        }
        let (deck, place) = (BodyDesc::dynamic(cuboid(self.width(), size, self.width())), dice.below(bodies.len()));
        bodies.insert(place, deck.mass(ratio * mass).position(base + Vec3::Y * 0.5 * size));
        let mut crates: Vec<_> = bodies.into_iter().map(|body| world.add_body(body).unwrap()).collect();
        Cargo { deck: crates.remove(place), crates }
    }
}

/// Linear, and angular about the origin.
fn momenta(world: &World) -> [Vec3; 2] {
    let linear = |body: &BodyRef| body.velocity() * body.mass();
    let angular = |body: BodyRef| body.position().cross(linear(&body)) + spin_momentum(body);
    [moving(world).map(|body| linear(&body)).sum(), moving(world).map(angular).sum()]
}

#[test]
fn a_deck_holds_its_load_still_and_sleeps() {
    hold(10, [("move in sizes", 0.004), ("speed", 0.005), ("seconds awake", 1.0)], |dice| {
        let (mut world, design) = (on_floor(Settings::default()), Design::weighing(dice, 0.5, 1000.0));
        design.add(&mut world, dice, Vec3::ZERO);
        let start = positions(&world);
        world.run(20);
        let [speed] = peaks(&mut world, 5, |world| [top_speed(world)]);
        let seconds = 25.0 / 60.0 + seconds_until_asleep(&mut world);
        [largest_move(&world, &start) / design.size, speed, seconds]
    });
}

#[test]
fn a_deck_that_is_much_lighter_than_its_load_holds_it_up() {
    hold(6, [("move in sizes", 0.05)], |dice| {
        let (mut world, design) = (on_floor(Settings::default()), Design::weighing(dice, 0.12, 0.5));
        design.add(&mut world, dice, Vec3::ZERO);
        let start = positions(&world);
        peaks(&mut world, 90, |world| [largest_move(world, &start) / design.size])
    });
}

#[test]
fn a_load_that_is_dropped_on_a_deck_or_sunk_into_it_comes_to_rest_on_top() {
    hold(10, [("error of height in sizes", 0.01), ("seconds awake", 2.0)], |dice| {
        let (mut world, design) = (on_floor(Settings::default()), Design::weighing(dice, 0.5, 1000.0));
        let cargo = design.add(&mut world, dice, Vec3::ZERO);
        for &piece in &cargo.crates {
            let place = world.get(piece).position() + Vec3::Y * design.size * dice.between(-0.1, 0.3);
            let rotation = world.get(piece).rotation();
            world.edit(piece).teleport(place, rotation).unwrap();
        }
        let seconds = seconds_until_asleep(&mut world);
        [highest(cargo.crates.iter().map(|&piece| (world.get(piece).position().y / design.size - 1.5).abs())), seconds]
    });
}

#[test]
fn a_loaded_deck_that_lands_flat_throws_nothing_up() {
    hold(12, [("upward speed over the landing speed", 0.1)], |dice| {
        let (mut world, design) = (on_floor(Settings::default()), Design::weighing(dice, 1.5, 100.0));
        let height = dice.between(0.15, 1.0);
        let cargo = design.add(&mut world, dice, Vec3::Y * height);
        let rising = |world: &World| highest(cargo.crates.iter().map(|&piece| world.get(piece).velocity().y));
        peaks(&mut world, 45, |world| [rising(world) / (2.0 * G * height).sqrt()])
    });
}

#[test]
fn a_hail_on_a_free_deck_keeps_momentum_and_gains_no_energy() {
    hold(10, [("linear", 1e-4), ("angular", 2e-3), ("energy", 1.0001), ("overlap in sizes", 0.02)], |dice| {
        let (mut world, design) = (World::with_settings(weightless()).unwrap(), Design::random(dice));
        let (cargo, restitution) = (design.add(&mut world, dice, Vec3::ZERO), [0.0, 0.6][dice.below(2)]);
        for &piece in &cargo.crates {
            world.edit(piece).set_velocity((dice.vector(0.3) - Vec3::Y) * design.size).unwrap();
            world.edit_collider(piece).set_restitution(restitution).unwrap();
        }
        let kinetic = |world: &World| -> f32 {
            let of = |body: BodyRef| {
                body.mass() * body.velocity().length_squared() + spin_momentum(body).dot(body.angular_velocity())
            };
            moving(world).map(of).sum()
        };
        let (before, energy) = (momenta(&world), kinetic(&world));
        peaks(&mut world, 20, |world| {
            let (now, deck, scale) = (momenta(world), world.get(cargo.deck), before[0].length());
            let up = math::rotate(deck.rotation(), Vec3::Y);
            let heights = cargo.crates.iter().map(|&piece| (world.get(piece).position() - deck.position()).dot(up));
            [
                now[0].distance(before[0]) / scale,
                now[1].distance(before[1]) / (scale * design.width()),
                kinetic(world) / energy,
                1.0 - lowest(heights) / design.size,
            ]
        })
    });
}

#[test]
fn a_deck_on_a_deck_holds_both_loads() {
    hold(6, [("move in sizes", 0.005), ("seconds awake", 1.0)], |dice| {
        let mut world = on_floor(Settings::default());
        let lower = Design { ratio: dice.spread(100.0, 1e4), side: 12, ..Design::random(dice) };
        let cargo = lower.add(&mut world, dice, Vec3::ZERO);
        for piece in cargo.crates {
            if world.get(piece).position().with_y(0.0).abs().max_element() < 8.0 * lower.size {
                world.remove_body(piece).unwrap();
            }
        }
        Design { ratio: dice.spread(30.0, 1e4), side: 7, ..lower }.add(&mut world, dice, Vec3::Y * lower.size);
        let start = positions(&world);
        let seconds = seconds_until_asleep(&mut world);
        [largest_move(&world, &start) / lower.size, seconds]
    });
}

/// A joint that is solved directly takes the deck's contacts with it. One in a large net does not, so both are tried.
#[test]
fn a_joint_under_a_deck_bears_the_whole_weight() {
    hold(6, [("error of force", 0.01), ("move in sizes", 0.03)], |dice| {
        let mut world = World::with_settings(sleepless()).unwrap();
        let design = Design { ratio: dice.spread(300.0, 3e4), ..Design::random(dice) };
        let cargo = design.add(&mut world, dice, Vec3::ZERO);
        let weld = world.add_joint(JointDesc::fixed(Attachment::WORLD, cargo.deck)).unwrap();
        let weight = G * moving(&world).map(|body| body.mass()).sum::<f32>();
        if dice.flip() {
            add_weightless_net(&mut world, cargo.deck, design.mass);
        }
        let start = positions(&world);
        world.run(60);
        [(world.joint(weld).unwrap().force().y / weight - 1.0).abs(), largest_move(&world, &start) / design.size]
    });
}

fn add_weightless_net(world: &mut World, holder: BodyHandle, mass: f32) {
    const SIDE: usize = 24;
    let mut knots = Vec::new();
    for at in 0..SIDE * SIDE {
        let place = Vec3::new((at % SIDE) as f32, -2.0, (at / SIDE) as f32);
        let knot =
            world.add_body(BodyDesc::dynamic(sphere(0.3)).position(place).mass(mass).gravity_scale(0.0)).unwrap();
        let neighbours = [(at % SIDE != 0).then(|| knots[at - 1]), at.checked_sub(SIDE).map(|above| knots[above])];
        for other in neighbours.into_iter().flatten().chain((at == 0).then_some(holder)) {
            world.add_joint(JointDesc::ball(other, knot)).unwrap();
        }
        knots.push(knot);
    }
}

#[cfg(feature = "parallel")]
#[test]
fn a_deck_gets_the_same_bits_beside_others_at_any_width_and_on_any_threads() {
    use drystone::SimdLevel;

    let run = |level: SimdLevel, threads: usize, others: usize| {
        let mut world = on_floor(Settings::default().simd(level));
        world.set_thread_pool(pool(threads));
        let design = Design { size: 0.5, mass: 3.0, side: 36, ratio: 2000.0 };
        let cargo = design.add(&mut world, &mut Dice(1), Vec3::ZERO);
        for other in 0..others {
            let base = Vec3::new(30.0, 0.0, 10.0 * other as f32);
            Design { side: 7, ..design }.add(&mut world, &mut Dice(2), base);
        }
        world.edit(cargo.deck).set_angular_velocity(Vec3::new(0.0, 0.05, 0.0)).unwrap();
        world.run(15);
        cargo.crates.iter().map(|&piece| (world.get(piece).pose(), world.get(piece).velocity())).collect::<Vec<_>>()
    };
    let alone = run(SimdLevel::Scalar, 1, 0);
    for (level, threads) in [(SimdLevel::Sse, 1), (SimdLevel::Avx2, 3), (SimdLevel::Avx512, 2)] {
        assert!(run(level, threads, 3) == alone, "{level:?}");
    }
}

/// A square of tiles as one compound, with as many contacts as tiles when it lies on a floor.
fn raft(side: usize, size: f32) -> BodyDesc {
    let line = |at: usize| 1.1 * size * (at as f32 - 0.5 * (side - 1) as f32);
    let tile = |at: usize| ShapeDesc::cuboid([size; 3]).position([line(at % side), 0.0, line(at / side)]);
    BodyDesc::dynamic(Shape::static_compound((0..side * side).map(tile)).unwrap()).position(Vec3::Y * 0.5 * size)
}

#[test]
fn a_raft_of_many_parts_slides_as_far_as_friction_allows() {
    for mut dice in (0..6).map(Dice) {
        let (side, size, friction) = (dice.spread(7.0, 16.0) as usize, dice.spread(0.1, 1.0), dice.spread(0.3, 0.8));
        let (mut world, velocity) = (on_floor(Settings::default().friction(friction)), dice.heading() * Vec3::X * 3.0);
        let body = world.add_body(raft(side, size).mass(dice.spread(0.1, 1e4)).velocity(velocity)).unwrap();
        world.run(10);
        assert!(world.statistics().contacts >= side * side);
        world.run(80);
        let expected = velocity * velocity.length() / (2.0 * friction * 9.81) + Vec3::Y * 0.5 * size;
        let reached = world.get(body).position();
        assert!(reached.distance(expected) < 0.03 * expected.length(), "{reached} for {expected}");
    }
}

#[cfg(feature = "parallel")]
#[test]
fn rafts_of_many_parts_get_the_same_bits_beside_others_at_any_width_and_on_any_threads() {
    use drystone::SimdLevel;

    // With more rafts, the rounds of their contacts go from a part of a register to two registers and to whole blocks.
    let run = |level: SimdLevel, threads: usize, rafts: usize| {
        let mut world = on_floor(Settings::default().simd(level).restitution(0.3));
        world.set_thread_pool(pool(threads));
        let add = |at: usize| {
            let falling = raft(7, 0.2).position([0.0, 0.15, 3.0 * at as f32]).velocity([1.0, -2.0, 0.0]);
            world.add_body(falling.angular_velocity([0.1, 1.0, 0.0])).unwrap()
        };
        let first = (0..rafts).map(add).collect::<Vec<_>>()[0];
        world.run(25);
        (world.get(first).pose(), world.get(first).velocity())
    };
    let alone = run(SimdLevel::Scalar, 1, 1);
    for (level, threads, rafts) in [(SimdLevel::Sse, 1, 3), (SimdLevel::Avx2, 3, 7), (SimdLevel::Avx512, 1, 10)] {
        assert!(run(level, threads, rafts) == alone, "{level:?}");
    }
}

#[test]
fn a_crowd_with_more_contacts_than_colours_parts_with_the_same_bits_beside_other_crowds() {
    let run = |crowds: usize, seed: u64| {
        let (mut world, mut bodies) = (on_floor(Settings::default()), Vec::new());
        for crowd in 0..crowds {
            let (mut dice, place) = (Dice(seed), Vec3::new(20.0 * crowd as f32, 0.2, 0.0));
            for _ in 0..36 {
                let rock = ShapeDesc::convex((0..10).map(|_| dice.vector(0.3)).collect::<Vec<_>>());
                bodies
                    .push(world.add_body(BodyDesc::dynamic(rock).position(place).velocity(dice.vector(1.0))).unwrap());
            }
        }
        world.run(10);
        bodies[..36].iter().map(|&body| world.get(body).pose()).collect::<Vec<_>>()
    };
    for seed in 0..4 {
        assert!(run(1, seed) == run(3, seed), "{seed}");
    }
}
