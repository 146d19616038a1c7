//! Edits in any order, and values at and beyond the edge of the possible.

use drystone::WarningKind;
use drystone::prelude::*;

use crate::chaos::Chaos;
use crate::events::Ledger;
use crate::kit::*;

fn is_finite(body: BodyRef<'_>) -> bool {
    body.position_f64().is_finite()
        && body.rotation().is_finite()
        && body.velocity().is_finite()
        && body.angular_velocity().is_finite()
}

fn assert_consistent(world: &World) {
    assert!(world.bodies().all(is_finite));
    assert_eq!(world.bodies().map(|body| body.colliders().len()).sum::<usize>(), world.collider_count());
    for joint in world.joints() {
        assert!(
            joint.bodies().into_iter().flatten().all(|body| world.get(body).joints().any(|own| own == joint.handle()))
        );
    }
    for contact in world.contacts() {
        let [first, second] = [contact.first, contact.second].map(|side| world.collider(side.collider).unwrap());
        assert!(first.is_enabled() && second.is_enabled() && first.filter().meets(&second.filter()));
        let [first, second] = [first, second].map(|collider| world.get(collider.body()));
        let are_dynamic = first.kind() == BodyKind::Dynamic && second.kind() == BodyKind::Dynamic;
        assert!(first.is_enabled() && second.is_enabled() && (!are_dynamic || first.is_asleep() == second.is_asleep()));
    }
    assert!(world.moved().iter().all(|&body| world.body(body).is_ok()));
}

#[test]
fn a_hundred_thousand_edits_in_any_order_leave_a_sound_world_that_does_not_grow() {
    // Allocations are counted by thread, so memory that another thread freed would look like growth.
    #[cfg(feature = "parallel")]
    let one_thread = pool(1);
    let mut run = None;
    let (mut dice, mut ledger) = (Dice(1), Ledger::default());
    let mut go_on = |edits: usize| {
        let (world, chaos) = run.get_or_insert_with(|| Chaos::new(77));
        #[cfg(feature = "parallel")]
        world.set_thread_pool(one_thread.clone());
        let mut done = 0;
        while done < edits {
            let count = 1 + dice.below(10);
            chaos.act(world, count);
            world.step();
            ledger.replay(world.events());
            assert_consistent(world);
            world.take_warnings();
            done += count;
        }
        assert_eq!(ledger, Ledger::of(world));
        assert!(world.body_count() > 20);
    };
    let early = allocation_counter::measure(|| go_on(10_000)).bytes_current;
    let growth = allocation_counter::measure(|| go_on(90_000)).bytes_current;
    assert!(growth < early, "{early} bytes grew by {growth}");
}

/// Two stacks, and the tops of both.
fn two_stacks() -> (World, [BodyHandle; 2]) {
    let stacks = [(0.0, 0.5), (9.0, 0.5), (0.1, 1.6), (9.1, 1.6)].map(|(x, y)| block([x, y, 0.0]));
    let [a, b, c, d] = stacks;
    let (world, [.., victim, bystander]) = world_of(sleepless(), [floor(), a, b, c, d]);
    (world, [victim, bystander])
}

#[test]
fn bad_values_are_refused_at_the_call() {
    let (mut world, [victim, _]) = two_stacks();
    let hash = world.state_hash();
    let mut body = world.edit(victim);
    for bad in [f32::NAN, f32::INFINITY, f32::MIN] {
        let vector = Vec3::new(0.0, bad, 0.0);
        assert_refused(body.apply_force(vector), &["force"]);
        assert_refused(body.apply_torque(vector), &["torque"]);
        assert_refused(body.apply_impulse(vector), &["impulse"]);
        assert_refused(body.apply_impulse_at(Vec3::X, vector), &["point"]);
        assert_refused(body.set_velocity(vector), &["velocity"]);
        assert_refused(body.set_angular_velocity(vector), &["angularVelocity"]);
        assert_refused(body.teleport(vector, Quat::IDENTITY), &["position"]);
        assert_refused(body.teleport(Vec3::ZERO, Quat::from_xyzw(bad, 0.0, 0.0, 1.0)), &["rotation"]);
        assert_refused(body.set_scale(bad), &["scale"]);
        assert_refused(body.set_gravity_scale(bad), &["gravityScale"]);
        assert_refused(body.set_center_of_mass(Some(vector)), &["centerOfMass"]);
    }
    assert_refused(body.teleport(Vec3::ZERO, Quat::from_array([0.0; 4])), &["rotation"]);
    assert_refused(body.set_mass(-1.0), &["mass"]);
    assert_eq!(world.state_hash(), hash);
}

#[test]
fn absurd_values_on_one_body_leave_another_stack_the_same_to_the_bit() {
    type Abuse = fn(&mut BodyMut<'_>) -> Result<(), drystone::Error>;
    let abuses: [Abuse; 11] = [
        |body| body.apply_force([0.0, -1e18, 1e18]),
        |body| body.apply_impulse_at([0.0, 1e18, 0.0], [0.0, 0.0, 1e12]),
        |body| body.set_velocity([0.0, -1e18, 0.0]),
        |body| body.set_angular_velocity([1e18; 3]),
        |body| body.set_mass(1e18),
        |body| body.set_mass(1e-18).and(body.apply_torque([1e18, 0.0, 0.0])),
        |body| body.set_inertia(Some(Vec3::new(1e-18, 1e18, 1.0))).and(body.set_angular_velocity([5.0; 3])),
        |body| body.set_gravity_scale(1e18),
        |body| body.set_friction(1e18).and(body.set_restitution(1e18)),
        |body| body.teleport([0.0, 0.0, 1e10], Quat::IDENTITY),
        |body| {
            body.set_lock_translation([true; 3]);
            body.set_lock_rotation([true; 3]);
            body.teleport([0.0, 0.2, 4.0], Quat::IDENTITY)
        },
    ];
    let (mut control, [_, bystander]) = two_stacks();
    let expected = control.track(bystander, 90, |body| (body.position_f64(), body.rotation()));
    for (index, abuse) in abuses.into_iter().enumerate() {
        let (mut world, [victim, bystander]) = two_stacks();
        abuse(&mut world.edit(victim)).unwrap();
        assert!(world.track(bystander, 90, |body| (body.position_f64(), body.rotation())) == expected, "abuse {index}");
        assert!(world.bodies().all(is_finite), "abuse {index}");
        for body in world.bodies().filter(|body| !body.is_enabled()) {
            let warned = |warning: &drystone::Warning| {
                (warning.body, &warning.kind) == (Some(body.handle()), &WarningKind::NotFinite)
            };
            assert!(world.warnings().iter().any(warned), "abuse {index}");
        }
    }
}

#[test]
fn a_body_that_stops_being_finite_is_disabled_and_reported_and_the_others_go_on_unchanged() {
    let (mut control, tops) = two_stacks();
    let mut world = control.clone();
    let place = Vec3::new(-9.0, 0.5, 0.0);
    let victim = world.add_body(block(place).mass(1e-18)).unwrap();
    world
        .add_joint(JointDesc::ball(Attachment::world(Vec3::ZERO), Attachment::local(victim, [1e12, 1e12, 0.0])))
        .unwrap();
    world.run(30);
    control.run(30);

    assert!(!world.get(victim).is_enabled() && world.bodies().all(is_finite));
    let reports = world.warnings().iter().filter(|warning| warning.kind == WarningKind::NotFinite);
    assert_eq!(reports.map(|warning| warning.body).collect::<Vec<_>>(), [Some(victim)]);
    assert_eq!(tops.map(|top| world.get(top).desc()), tops.map(|top| control.get(top).desc()));
}

#[test]
fn a_runaway_body_beside_a_plane_stops_nothing() {
    let wall = BodyDesc::fixed(ShapeDesc::plane()).position([-50.0, 0.0, 0.0]).rotation(turn(Vec3::Z, -90.0));
    let (mut world, [_, falling, far]) =
        world_of(Settings::default(), [wall, ball(Vec3::ZERO), ball([1e10, 0.0, 0.0])]);
    world.run(60_000);
    assert!(world.get(falling).position().y < -4e5 && world.get(far).position().x == 1e10);
}
