//! The routines that take a pair in each lane, against the scalar ones.

use bytemuck::Zeroable;
use drystone_geom::Convex;
use drystone_geom::wide::{LaneShapes, PairKind};
use drystone_shapes::contact::{LaneResult, LaneSide, Path, collide_lanes, lane_shapes};

use super::*;

/// Two shapes about a margin apart, with the first at the origin and unturned, so that the world's axes are its own.
struct Case {
    shapes: [Shape; 2],
    solids: [Convex; 2],
    rotation: Quat,
    query: PairQuery,
}

impl Case {
    fn new(dice: &mut Dice, kinds: [usize; 2], speed: f32) -> Self {
        let ((first, a), (second, b)) = (dice.solid(kinds[0]), dice.solid(kinds[1]));
        // A third of the pairs lie nearly or exactly flat against each other.
        let tilt = [0.0, 0.01, 3.0, 3.0, 3.0, 3.0][(dice.signed().abs() * 5.99) as usize];
        let rotation = math::from_rotation_vector(dice.vector() * tilt);
        let mut place = placed(dice.vector().normalize() * 3.0, rotation);
        let nearest = drystone_geom::proximity(&a, &b, &place);
        place.origin -=
            nearest.normal * (nearest.separation - (0.012 + 0.016 * dice.signed() + speed * dice.signed().abs()));
        let travel = (dice.vector() * 0.5 - nearest.normal) * speed;
        let query = PairQuery { turn: dice.vector() * 0.5 * speed, ..query(place, travel) };
        Self { shapes: [first, second], solids: [a, b], rotation, query }
    }

    fn kind(&self) -> Option<PairKind> {
        Some(lane_shapes([&self.shapes[0], &self.shapes[1]])?.0)
    }
}

/// The results of pairs of one kind, which are turned into other axes on the way.
fn in_lanes(cpu: Cpu, cases: &[&Case], caches: &mut [PairCache], frame: Quat) -> Vec<LaneResult> {
    let (mut sides, mut shapes) = (Vec::new(), Vec::new());
    for case in cases {
        let (_, convexes, sizes) = lane_shapes([&case.shapes[0], &case.shapes[1]]).unwrap();
        let (PairQuery { second, travel, turn, .. }, turned) = (case.query, |vector| math::rotate(frame, vector));
        let side = |at: usize, origin: Vec3, rotation: Quat, travel: Vec3, turn: Vec3| LaneSide {
            rotation: math::compose(frame, rotation),
            center: turned(origin + math::rotate(rotation, convexes[at].center())),
            margin: MARGIN,
            sizes: sizes[at],
            center_of_mass: turned(origin),
            travel: turned(travel),
            turn: turned(turn),
            unused: 0.0,
        };
        let first = side(0, -second.origin, Quat::IDENTITY, Vec3::ZERO, Vec3::ZERO);
        sides.push([first, side(1, Vec3::ZERO, case.rotation, travel, turn)]);
        shapes.push(convexes);
    }
    let mut results = vec![LaneResult::zeroed(); cases.len()];
    collide_lanes(
        cpu,
        (cases[0].kind().unwrap(), Path::Arcs),
        &sides,
        LaneShapes { shapes: &shapes, caches },
        &mut results,
    );
    results
}

/// Runs a check on a batch of each pair of kinds, at rest and at three speeds, the last of which needs arcs.
fn for_each_batch(count: usize, mut check: impl FnMut(&[&Case], Quat, &str)) {
    let mut dice = Dice(7);
    for (kinds, speed) in (0..16).flat_map(|kinds| [0.0, 0.02, 0.2, 0.7].map(|speed| ([kinds / 4, kinds % 4], speed))) {
        let cases: Vec<_> = (0..count).map(|_| Case::new(&mut dice, kinds, speed)).collect();
        let served: Vec<_> = cases.iter().filter(|case| case.kind().is_some()).collect();
        check(&served, dice.rotation(), &format!("kinds {kinds:?} at {speed}"));
    }
}

#[test]
fn lanes_find_the_contacts_that_the_scalar_routines_find() {
    let (mut compared, mut differing, mut declined, mut all, mut impacts) = (0, 0, 0, 0, 0);
    for_each_batch(200, |cases, frame, name| {
        let mut caches = vec![PairCache::default(); cases.len()];
        // The second round is warm started.
        for _ in 0..2 {
            for (case, result) in cases.iter().zip(in_lanes(Cpu::default(), cases, &mut caches, frame)) {
                all += 1;
                if result.is_declined() {
                    declined += 1;
                    continue;
                }
                let (expected, _) = contacts(&case.shapes[0], &case.shapes[1], &case.query);
                let Some((expected, found)) = expected.first().zip(result.patch()) else {
                    // Lanes bound a box's swing more tightly, and so may do without a contact. The next test checks that.
                    let may_lack = case.query.turn != Vec3::ZERO;
                    differing += usize::from(result.patch().is_some() || (!expected.is_empty() && !may_lack));
                    continue;
                };
                compared += 1;
                // A patch at a time of impact is in the first shape's frame already.
                let (back, origin) = if found.time > 0.0 {
                    (Quat::IDENTITY, Vec3::ZERO)
                } else {
                    (frame.conjugate(), case.query.second.origin)
                };
                let normal = math::rotate(back, found.manifold.normal);
                impacts += usize::from(found.time > 0.0);
                differing += usize::from((found.time - expected.time).abs() > 0.01);
                let depth = found.manifold.least_separation() - expected.manifold.least_separation();
                let is_alike = |point: &drystone_geom::ContactPoint| {
                    let position = math::rotate(back, point.position) + origin;
                    expected.manifold.points().iter().any(|other| other.position.distance(position) < 5e-3)
                };
                let alike = found.manifold.points().iter().filter(|point| is_alike(point)).count();
                // Near ties may break the other way, and four points may be chosen otherwise from more.
                let needed = found.manifold.points().len().min(expected.manifold.points().len()).div_ceil(2);
                differing += usize::from(
                    normal.distance(expected.manifold.normal) > 0.02 || depth.abs() > 1e-3 || alike < needed,
                );
                assert!((found.manifold.normal.length() - 1.0).abs() < 1e-4, "{name}");
            }
        }
    });
    assert!(compared > all / 2 && declined < all / 5, "{compared} compared and {declined} declined of {all}");
    assert!(impacts > 500, "{impacts} impacts along arcs");
    assert!(differing < compared / 100, "{differing} of {compared} differ");
}

#[test]
fn a_lane_without_a_contact_stays_clear_and_one_at_rest_has_the_true_gap() {
    for_each_batch(200, |cases, frame, name| {
        let results = in_lanes(Cpu::default(), cases, &mut vec![PairCache::default(); cases.len()], frame);
        for (case, result) in cases.iter().zip(results).filter(|(_, result)| !result.is_declined()) {
            let truth = drystone_geom::proximity(&case.solids[0], &case.solids[1], &case.query.second).separation;
            let is_still = case.query.travel == Vec3::ZERO;
            // A contact that the seam rule drops may be as deep as the lip, and its allowance has half the margin added.
            let slack = if case.solids.iter().any(|solid| solid.radius() == 0.0) { 0.0025 + 0.5 * MARGIN } else { 0.0 };
            match result.patch() {
                None => {
                    assert!(result.allowance <= truth.at_least(0.0) + slack + 1e-5, "{name}");
                    // A few wild turns escape the scalar bound too, and are left to continuous collision detection.
                    if case.query.turns_fast() && contacts(&case.shapes[0], &case.shapes[1], &case.query).0.is_empty() {
                        continue;
                    }
                    for time in [0.25, 0.5, 0.75, 1.0] {
                        let rotation = math::compose(math::from_rotation_vector(case.query.turn * time), case.rotation);
                        let place = placed(case.query.second.origin + case.query.travel * time, rotation);
                        let gap = drystone_geom::proximity(&case.solids[0], &case.solids[1], &place).separation;
                        assert!(gap > truth.at_most(0.0) - 0.0025, "{name}: {gap} at {time}");
                    }
                }
                Some(patch) if is_still => {
                    // The separating axis test measures two boxes along one axis, which may fall short of their distance.
                    let (gap, is_exact) = (patch.manifold.least_separation(), case.kind() != Some(PairKind::Boxes));
                    // A normal within a degree of a face's is snapped to it, which shifts the gap in the scalar routine too.
                    let scalar = least_separation(&contacts(&case.shapes[0], &case.shapes[1], &case.query).0);
                    let is_near = (gap - truth).abs() < 1.5e-3 || (gap - scalar).abs() < 1e-4;
                    assert!(gap < truth + 0.008 && (!is_exact || is_near), "{name}: {gap}, {scalar} and {truth}");
                }
                Some(_) => {}
            }
        }
    });
}

#[test]
fn a_lane_has_the_same_bits_alone_as_among_others_and_at_every_width() {
    for_each_batch(40, |cases, frame, name| {
        let summary = |result: &LaneResult, cache: &PairCache| {
            let patch = result.patch().map(|patch| (patch, result.closing_time()));
            (!result.is_declined()).then(|| format!("{patch:?} {} {cache:?}", result.allowance))
        };
        for cpu in Cpu::all() {
            let mut caches = vec![PairCache::default(); cases.len()];
            for (at, together) in in_lanes(cpu, cases, &mut caches, frame).iter().enumerate() {
                let mut cache = [PairCache::default()];
                let alone = in_lanes(Cpu::default(), &cases[at..=at], &mut cache, frame)[0];
                assert_eq!(summary(together, &caches[at]), summary(&alone, &cache[0]), "{name}");
            }
        }
    });
}
