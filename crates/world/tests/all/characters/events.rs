//! What characters and the things that they bump into are told.

use std::collections::BTreeSet;

use super::*;

#[derive(Clone, Copy, Debug)]
struct Begin {
    point: Vec3,
    normal: Vec3,
    speed: f32,
    impulse: f32,
}

impl Trial {
    /// Takes steps, and returns the begins and the number of ends between the character and another body. Both must be told.
    fn meetings(&mut self, other: BodyHandle, steps: usize) -> (Vec<Begin>, usize) {
        let (own, mut begins, mut ends) = (BodyHandle::from_bits(self.hero.to_bits()), Vec::new(), 0);
        for _ in 0..steps {
            self.world.step();
            let between =
                |body, other| self.world.events_for(body).filter(move |event| event.bodies().nth(1) == Some(other));
            assert_eq!(between(own, other).count(), between(other, own).count());
            for event in between(own, other) {
                match event.kind {
                    EventKind::ContactBegin { point, normal, approach_speed: speed, impulse, .. } => {
                        begins.push(Begin { point, normal, speed, impulse });
                    }
                    EventKind::ContactEnd { .. } => ends += 1,
                    _ => {}
                }
            }
        }
        (begins, ends)
    }

    /// Takes steps in which hits from 1 m/s are reported, and returns the character's.
    fn hits(&mut self, steps: usize) -> Vec<Begin> {
        self.world.set_settings(self.world.settings().minimum_hit_speed(1.0)).unwrap();
        let mut hits = Vec::new();
        for _ in 0..steps {
            self.world.step();
            for event in self.world.events_for(self.get().body()) {
                if let EventKind::Hit { point, normal, approach_speed: speed, impulse, .. } = event.kind {
                    hits.push(Begin { point, normal, speed, impulse });
                }
            }
        }
        hits
    }

    /// The numbers of begins and of ends that [`meetings`](Self::meetings) finds.
    fn count(&mut self, other: BodyHandle, steps: usize) -> [usize; 2] {
        let (begins, ends) = self.meetings(other, steps);
        [begins.len(), ends]
    }
}

#[test]
fn walking_into_any_body_tells_both_sides_once() {
    hold(18, [("point", 0.01), ("normal", 1e-3), ("speed", 1e-3), ("impulse", 0.02)], |dice| {
        let (heading, speed, mass) = (dice.heading(), dice.spread(0.7, 8.0), dice.spread(20.0, 200.0));
        let (kind, way) =
            ([BodyKind::Static, BodyKind::Kinematic, BodyKind::Dynamic][dice.below(3)], turned(heading, Vec3::X));
        let other_mass = dice.spread(20.0, 2000.0);
        let mut wall = BodyDesc::dynamic(cuboid(4.0, 2.0, 4.0)).position(way * 3.0 + Vec3::Y).rotation(heading);
        wall.kind = kind;
        let desc = person().mass(mass).pushable(dice.flip()).position([0.0, STANDING, 0.0]);
        let mut trial = Trial::of(desc, [floor(), wall.mass(other_mass)]);
        trial.edit().set_wish_velocity(way * speed).unwrap();
        let (begins, ends) = trial.meetings(trial.body(1), 120);
        assert_eq!((begins.len(), ends), (1, 0), "{kind:?} {begins:?}");
        trial.edit().set_wish_velocity(-way * speed).unwrap();
        assert_eq!(trial.count(trial.body(1), 30), [0, 1]);

        let Begin { point, normal, speed: reported, impulse } = begins[0];
        // The push also tips a dynamic box about its middle, which takes a little off its effective mass.
        let tipping = (point.y - 1.0) * (point.y - 1.0) * 12.0 / 20.0;
        let inverse_mass = 1.0 / mass + if kind == BodyKind::Dynamic { (1.0 + tipping) / other_mass } else { 0.0 };
        assert!((0.3..1.52).contains(&point.y));
        [
            point.with_y(0.0).distance(way),
            normal.distance(way),
            (reported / speed - 1.0).abs(),
            (impulse * inverse_mass / speed - 1.0).abs(),
        ]
    });
}

#[test]
fn two_characters_have_one_contact() {
    let mut trial = Trial::new([floor()], Vec3::ZERO);
    let other = trial.world.add_character(person().position([3.0, STANDING, 0.0])).unwrap();
    trial.world.character_mut(other).unwrap().set_wish_velocity([-1.0, 0.0, 0.0]).unwrap();
    trial.edit().set_wish_velocity([2.0, 0.0, 0.0]).unwrap();
    let other = trial.world.character(other).unwrap().body();
    let (begins, ends) = trial.meetings(other, 120);
    assert_eq!((begins.len(), ends), (1, 0));
    assert_at(begins[0].normal, Vec3::X, 1e-3);
    assert_near(begins[0].speed, 3.0, 1e-3);
    assert_near(begins[0].impulse, 35.0 * 3.0, 0.1);
    trial.world.remove_body(other).unwrap();
    assert_eq!(trial.count(other, 5), [0, 1]);
}

#[test]
fn the_ground_counts_and_a_landing_has_its_speed() {
    for build in BUILDS {
        let mut trial = Trial::new([BodyDesc::fixed(build.ramp(20.0))], [-3.0, 0.0, 0.0]);
        let ground = trial.body(0);
        trial.edit().jump(5.0).unwrap();
        let (begins, ends) = trial.meetings(ground, 90);
        assert_eq!((begins.len(), ends), (1, 1));
        assert_near(begins[0].speed, 5.0, G / 60.0);
        assert_at(begins[0].normal, Vec3::NEG_Y, 1e-3);
        trial.edit().set_wish_velocity([4.0, 0.0, 1.0]).unwrap();
        assert_eq!(trial.count(ground, 120), [0, 0]);
    }
}

#[test]
fn sliding_round_the_inside_of_a_tower_is_one_contact() {
    let corner = |at: usize, y: f32| turned(turn(Vec3::Y, 15.0 * at as f32), [4.0, y, 0.0]).to_array();
    let facet = |at| [(at, -1.0), (at, 3.0), (at + 1, -1.0), (at + 1, -1.0), (at, 3.0), (at + 1, 3.0)];
    let tower = mesh(&(0..24).flat_map(facet).map(|(at, y)| corner(at, y)).collect::<Vec<_>>());
    let (mut trial, mut total) = (Trial::new([floor(), BodyDesc::fixed(tower)], [3.0, 0.0, 0.0]), [0, 0]);
    for _ in 0..400 {
        let outward = trial.foot().normalize();
        trial.edit().set_wish_velocity(outward + outward.cross(Vec3::Y) * 4.0).unwrap();
        let [begins, ends] = trial.count(trial.body(1), 1);
        total = [total[0] + begins, total[1] + ends];
    }
    assert_eq!(total, [1, 0]);
}

#[test]
fn a_body_that_slides_into_it_and_is_pushed_back_begins_once() {
    for pushable in [false, true] {
        let crate_ = BodyDesc::dynamic(cuboid(2.0, 1.0, 2.0)).position([2.0, 0.5, 0.0]).mass(20.0);
        let mut trial = Trial::of(person().pushable(pushable).position([0.0, STANDING, 0.0]), [floor(), crate_]);
        let (crate_, mut total) = (trial.body(1), [0, 0]);
        for _ in 0..90 {
            trial.world.edit(crate_).apply_force([-150.0, 0.0, 0.0]).unwrap();
            let [begins, ends] = trial.count(crate_, 1);
            total = [total[0] + begins, total[1] + ends];
        }
        assert_eq!(total, [1, 0]);
        assert_eq!(trial.count(crate_, 90), [0, 0]);
        assert!(trial.world.get(crate_).is_asleep());
        trial.edit().set_wish_velocity([1.0, 0.0, 0.0]).unwrap();
        assert_eq!(trial.count(crate_, 90), [0, 0]);
        trial.edit().set_wish_velocity([-1.0, 0.0, 0.0]).unwrap();
        assert_eq!(trial.count(crate_, 30), [0, 1]);
    }
}

#[test]
fn a_wall_of_the_ground_that_it_touches_is_one_hit_and_steps_are_none() {
    for (build, pushable) in [Build::Boxes, Build::Mesh].into_iter().flat_map(|build| [(build, false), (build, true)]) {
        for (speed, count) in [(4.0, 1), (0.9, 0)] {
            let level = build.ground(&[[-9.0, 0.0], [0.5, 0.0], [0.5, 0.2], [1.5, 0.2], [1.5, 4.0], [9.0, 4.0]]);
            let desc = person().pushable(pushable).position([0.0, STANDING, 0.0]);
            let mut trial = Trial::of(desc, [BodyDesc::fixed(level)]);
            trial.edit().set_wish_velocity([speed, 0.0, 2.0]).unwrap();
            let hits = trial.hits(120);
            assert_eq!(hits.len(), count, "{build:?} {pushable}: {hits:?}");
            for hit in hits {
                assert_at(hit.normal * hit.speed, [4.0, 0.0, 0.0], 0.01);
                assert_near(hit.impulse, 280.0, 1.0);
                assert_near(hit.point.x, 1.5, 1e-3);
            }
        }
    }
}

#[test]
fn a_landing_is_one_hit_from_any_height() {
    // The speed is the mean over the step of the landing, in which gravity adds 0.16 m/s.
    hold(24, [("error of speed", 0.1), ("error of impulse for each kilogram", 0.1)], |dice| {
        let (height, mass) = (dice.spread(0.5, 20.0), dice.spread(20.0, 200.0));
        let ground = BodyDesc::fixed(BUILDS[dice.below(2)].level());
        let mut trial = Trial::of(person().mass(mass).pushable(dice.flip()).position([0.0, STANDING, 0.0]), [ground]);
        trial.edit().teleport([0.3, STANDING + height, 0.4]).unwrap();
        let (hits, speed) = (trial.hits(140), libm::sqrtf(2.0 * G * height));
        assert_eq!(hits.len(), 1, "{hits:?}");
        [(hits[0].speed - speed).abs(), (hits[0].impulse / mass - speed).abs()]
    });
}

#[test]
fn sliding_down_a_cliff_is_no_series_of_hits() {
    for pushable in [false, true] {
        let cliff = BodyDesc::fixed(Shape::plane().unwrap()).rotation(turn(Vec3::Z, 60.0));
        let mut trial = Trial::of(person().pushable(pushable).position([0.0, 1.25, 0.0]), [cliff]);
        let hits = trial.hits(60);
        assert!(hits.is_empty() && trial.foot().y < -5.0, "{pushable}: {hits:?}");
    }
}

#[test]
fn meeting_another_character_or_a_car_is_one_hit() {
    for seed in 0..12 {
        let mut dice = Dice(seed);
        let [desc, other] =
            [0.0, dice.between(2.0, 3.0)].map(|x| person().pushable(dice.flip()).position([x, STANDING, 0.0]));
        let mut trial = Trial::of(desc, [ice()]);
        trial.edit().set_wish_velocity([2.0, 0.0, 0.0]).unwrap();
        if seed % 2 == 0 {
            let other = trial.world.add_character(other).unwrap();
            trial.world.character_mut(other).unwrap().set_wish_velocity([-3.0, 0.0, 0.0]).unwrap();
        } else {
            let car = BodyDesc::dynamic(cuboid(4.0, 1.8, 2.0)).position([other.position.x as f32 + 2.0, 0.9, 0.0]);
            trial.world.add_body(car.mass(1500.0).velocity([-3.0, 0.0, 0.0])).unwrap();
        }
        let hits = trial.hits(60);
        assert!(hits.len() == 1 && (2.9..5.1).contains(&hits[0].speed), "seed {seed}: {hits:?}");
    }
}

#[test]
fn a_move_without_a_step_is_reported_with_the_next_step() {
    let mut trial = Trial::new([floor(), BodyDesc::fixed(cube(2.0)).position([2.0, 1.0, 0.0])], Vec3::ZERO);
    trial.edit().move_by([1.0, 0.0, 0.0]).unwrap();
    trial.edit().move_by([-1.0, 0.0, 0.0]).unwrap();
    assert_eq!([trial.count(trial.body(1), 1), trial.count(trial.body(1), 1)], [[1, 0], [0, 1]]);
}

#[test]
fn a_contact_ends_in_the_next_step_when_its_side_is_removed_after_a_move() {
    let mut trial = Trial::new([floor()], Vec3::ZERO);
    trial.world.run(2);
    let ground = trial.body(0);
    trial.edit().move_by([0.1, 0.0, 0.0]).unwrap();
    trial.world.remove_body(ground).unwrap();
    assert_eq!((trial.count(ground, 1), trial.world.touching_pairs().count()), ([0, 1], 0));
}

#[test]
fn a_contact_goes_on_unbroken_through_snapshots() {
    let mut trial = Trial::new([floor(), BodyDesc::fixed(cube(2.0)).position([2.0, 1.0, 0.0])], Vec3::ZERO);
    trial.walk([2.0, 0.0, 0.0], 40);
    let (wall, saved) = (trial.body(1), trial.world.snapshot());
    let bytes = saved.to_bytes();
    for snapshot in [saved, Snapshot::from_trusted_bytes(&bytes).unwrap(), Snapshot::from_bytes(&bytes).unwrap()] {
        trial.world.restore(&snapshot);
        assert_eq!(trial.count(wall, 5), [0, 0]);
        trial.edit().teleport([-5.0, STANDING, 0.0]).unwrap();
        assert_eq!(trial.count(wall, 5), [0, 1]);
    }
}

#[test]
fn its_ground_and_its_events_name_the_material_the_triangle_and_the_child() {
    let corners = [[-9.0, 0.0, -9.0], [-9.0, 0.0, 9.0], [9.0, 0.0, 9.0], [9.0, 0.0, -9.0]];
    let materials = ["grass", "ice"].map(drystone::SurfaceMaterial::new);
    let yard = ShapeDesc::trimesh(corners, [[0, 1, 2], [0, 2, 3]]).materials(materials).material_indices([0, 1]);
    let blocks = BodyDesc::fixed(cubes("staticCompound", 2.0, &[[-5.0, 1.0, 0.0], [5.0, 1.0, -3.0]]));
    let mut trial = Trial::new([BodyDesc::fixed(yard.build().unwrap()), blocks], [-4.0, 0.0, 3.0]);
    assert_eq!(trial.get().ground().unwrap().material, Some(0));
    trial.edit().teleport([1.0, 2.0, -3.0]).unwrap();
    trial.edit().set_wish_velocity([3.0, 0.0, 0.0]).unwrap();
    let mut named = Vec::new();
    for _ in 0..90 {
        trial.world.step();
        for event in trial.world.events_for(trial.get().body()) {
            if let EventKind::ContactBegin { second, material, .. } = event.kind {
                named.push((material, second.triangle, second.sub_shape.unwrap().user_data));
            }
        }
    }
    assert_eq!(named, [(Some(1), Some(1), 0), (None, None, 101)]);
    assert_eq!(trial.get().ground().unwrap().material, Some(1));
}

/// Does something at random to a body or a character.
fn meddle(world: &mut World, dice: &mut Dice) {
    let body = world.bodies().nth(1 + dice.below(world.body_count() - 1)).unwrap().handle();
    let (spot, is_enabled) = (dice.vector(1.5).with_y(1.0), world.get(body).is_enabled());
    match (dice.below(16), world.character_of(body)) {
        (0, _) if world.body_count() > 5 => world.remove_body(body).unwrap(),
        (0 | 1, _) => _ = world.add_character(person().pushable(dice.flip()).position(spot)).unwrap(),
        (2, _) => _ = world.add_body(block(spot + Vec3::Y).mass(20.0)).unwrap(),
        (3, _) => world.edit(body).set_enabled(!is_enabled || dice.flip()),
        (4, _) => world.edit(body).teleport(spot, Quat::IDENTITY).unwrap(),
        (5, _) => world.edit(body).sleep(),
        (6, _) => {
            let kinds = [BodyKind::Static, BodyKind::Kinematic, BodyKind::Kinematic, BodyKind::Dynamic];
            world.edit(body).set_kind(kinds[dice.below(4)]).unwrap();
        }
        (7, _) => world.edit(body).set_group(dice.below(2) as u32),
        (8, _) => {
            let (bytes, open) = (world.snapshot().to_bytes(), [Snapshot::from_bytes, Snapshot::from_trusted_bytes]);
            world.restore(&open[dice.below(2)](&bytes).unwrap());
        }
        (9, Some(hero)) => _ = world.character_mut(hero).unwrap().jump(3.0).unwrap(),
        (10, Some(hero)) => world.character_mut(hero).unwrap().configure(&person().pushable(dice.flip())).unwrap(),
        (11, Some(hero)) => _ = world.character_mut(hero).unwrap().move_by(dice.vector(1.0)).unwrap(),
        (_, Some(hero)) => {
            let wish = (spot - world.get(body).position()) * 2.0;
            world.character_mut(hero).unwrap().set_wish_velocity(wish).unwrap();
        }
        _ => {}
    }
}

#[test]
fn each_begin_has_exactly_one_end_whatever_is_done() {
    let mut begins = 0;
    for seed in 0..6 {
        let (mut dice, mut open) = (Dice(seed), BTreeSet::new());
        let mut world = Trial::new([floor(), block([1.0, 0.5, 0.0])], Vec3::ZERO).world;
        let all: Vec<_> = world.bodies().map(|body| body.handle()).collect();
        world.edit(all[0]).set_enabled(false);
        world.step();
        world.edit(all[0]).set_enabled(true);
        for step in 0..=500 {
            if step == 500 {
                let all: Vec<_> = world.bodies().map(|body| body.handle()).collect();
                all.into_iter().for_each(|body| world.remove_body(body).unwrap());
            } else {
                (0..dice.below(3)).for_each(|_| meddle(&mut world, &mut dice));
            }
            world.step();
            for event in world.events() {
                match event.kind {
                    EventKind::ContactBegin { first, second, .. } => {
                        assert!(!open.contains(&[second.collider, first.collider]), "seed {seed}: {event:?}");
                        assert!(open.insert([first.collider, second.collider]), "seed {seed}: {event:?}");
                        begins += 1;
                    }
                    EventKind::ContactEnd { first, second, .. } => {
                        assert!(open.remove(&[first.collider, second.collider]), "seed {seed}: {event:?}");
                    }
                    _ => {}
                }
            }
            let mut listed: Vec<_> = world.touching_pairs().map(|sides| sides.map(|side| side.collider)).collect();
            listed.sort_unstable();
            assert!(listed.iter().eq(&open), "seed {seed}, step {step}");
        }
        assert_eq!(open, BTreeSet::new());
    }
    assert!(begins > 500, "{begins}");
}

#[test]
fn a_kinematic_body_that_sweeps_it_along_hits_it_once() {
    for (speed, eighths) in [5.0, 12.0, 25.0].into_iter().flat_map(|speed| (0..8).map(move |part| (speed, part))) {
        let mut trial = Trial::of(person().pushable(true).position([0.0, STANDING, 0.0]), [floor()]);
        let start = [-3.0 - eighths as f32 * speed / 480.0, 0.8, 0.0];
        let tram = BodyDesc::kinematic(cuboid(4.0, 1.3, 2.0)).position(start).velocity(Vec3::X * speed);
        trial.world.add_body(tram).unwrap();
        let hits = trial.hits(20);
        assert!(hits.len() == 1 && (hits[0].speed - speed).abs() < 0.01, "{speed} m/s, {eighths}: {hits:?}");
    }
}

#[test]
fn the_roof_of_its_own_vehicle_hits_it() {
    let slab = |y: f32| ShapeDesc::cuboid([3.0, 0.2, 3.0]).position([0.0, y, 0.0]);
    let cabin = BodyDesc::dynamic(Shape::static_compound([slab(0.1), slab(3.1)]).unwrap()).mass(600.0);
    let mut trial = Trial::new([floor(), cabin], Vec3::Y * 0.2);
    trial.edit().jump(1.0).unwrap();
    trial.world.edit(trial.body(0)).set_enabled(false);
    trial.world.edit(trial.body(1)).set_velocity([0.0, -3.0, 0.0]).unwrap();
    let hits = trial.hits(20);
    assert!(hits.len() == 1 && hits[0].normal.y > 0.99 && (hits[0].speed - 4.0).abs() < 0.2, "{hits:?}");
}

#[test]
fn walking_against_the_tailgate_of_a_moving_truck_is_one_hit_and_no_shove() {
    for seed in 0..6 {
        let mut dice = Dice(seed);
        let (speed, heading) = (dice.between(3.0, 25.0), turn(Vec3::Y, dice.between(0.0, 360.0)));
        let truck = truck(2000.0).rotation(heading).velocity(turned(heading, Vec3::X * speed));
        let mut trial = Trial::of(person().pushable(true).position([0.0, 0.5 + STANDING, 0.0]), [ice(), truck]);
        trial.walk(turned(heading, Vec3::X * -2.0), 30);
        let hits = trial.hits(150);
        assert!(hits.len() == 1 && (hits[0].speed - 2.0).abs() < 0.1, "seed {seed}: {hits:?}");
        assert_at(trial.get().knockback(), Vec3::ZERO, 1e-3);
        assert_near(trial.world.get(trial.body(1)).velocity().length(), speed, 0.01);
    }
}
