//! Shares a solve among threads in both of the ways that the solver has. It is small enough for a thread sanitizer.
#![cfg(feature = "parallel")]

use bytemuck::Zeroable;
use drystone_geom::simd::Cpu;
use drystone_geom::{ContactPoint, Manifold};
use drystone_solver::*;
use glam::{DVec3, Quat, Vec3};

fn add_body(state: &mut State, center: DVec3, dynamic: bool) -> u32 {
    let (slot, inverse_mass) = (state.add_body(center, Quat::IDENTITY), f32::from(dynamic));
    let properties = BodyProperties {
        inverse_mass,
        inverse_inertia: Vec3::new(5.0, 6.0, 7.0) * inverse_mass,
        principal_axes: Quat::IDENTITY,
        gravity_scale: inverse_mass,
        linear_damping: 0.1,
        angular_damping: 0.1,
        locked_linear: [false; 3],
        locked_angular: [false; 3],
        size: 1.0,
        least_substeps: 0,
        never_sleeps: true,
    };
    state.set_properties(slot, dynamic, &properties);
    state.set_body_awake(slot, true);
    state.bodies.set_velocity(slot, Vec3::new(0.1 * (slot % 7) as f32, -2.0 * inverse_mass, 0.0), Vec3::ZERO);
    slot
}

fn add_contact(state: &mut State, bodies: [u32; 2], normal: Vec3) {
    let mut manifold = Manifold::new(normal, [0.0; 2]);
    for feature in 0..=bodies[1] % 3 {
        let position = normal * -0.5 + normal.any_orthonormal_vector() * (0.2 * feature as f32);
        manifold.push(ContactPoint { position, separation: -0.002, feature });
    }
    let patch =
        ContactPatch { bodies, manifold: &manifold, release: 0.01, first_offset: Vec3::ZERO, label: 0, tag: [0; 4] };
    let mut new = NewContact::zeroed();
    new.fill(
        state,
        &patch,
        &ContactSurface { friction: 0.5, restitution: 0.3, rolling_arm: 0.01, velocity: Vec3::X },
        0,
    );
    state.add_contact(bodies, &new);
}

fn add_joint(state: &mut State, bodies: [u32; 2]) {
    let (id, position) = (state.add_joint(), DVec3::ZERO);
    let rope = LimitSpec { axes: [true; 3], angular: false, minimum: 0.0, maximum: 0.9, stiffness: None, damping: 0.0 };
    state.place_joint(id, bodies.map(|slot| JointFrame { slot, position, rotation: Quat::IDENTITY }));
    state.shape_joint(id, &JointSpec { limits: &[rope], drives: &[] }, [f32::INFINITY; 2]);
    state.set_joint_awake(id, true);
}

/// One large island of contacts and joints, and many small ones. All stand on the world or on one kinematic body.
fn scene() -> (Solver, Vec<u32>) {
    let mut solver = Solver::default();
    let state = &mut solver.state;
    let belt = add_body(state, DVec3::NEG_Y, false);
    let place = |at: usize| DVec3::new((at % 40) as f64, 0.5, (at / 40) as f64);
    let slots: Vec<u32> = (0..4000).map(|at| add_body(state, place(at), true)).collect();
    for (at, &slot) in slots.iter().enumerate() {
        add_contact(state, [[WORLD, belt][at % 2], slot], Vec3::Y);
        if (at < 1600 && at % 40 > 0) || at % 4 == 1 {
            add_contact(state, [slots[at - 1], slot], Vec3::X);
        }
        if (40..1600).contains(&at) {
            add_joint(state, [slots[at - 40], slot]);
        }
        // More than one body has colours for.
        if (1000..1080).contains(&at) {
            add_contact(state, [slots[0], slot], Vec3::Z);
        }
    }
    (solver, slots)
}

#[test]
fn threads_that_share_a_solve_give_the_same_bits_as_one() {
    let settings = SolveSettings {
        gravity: Vec3::NEG_Y * 9.81,
        time_step: 1.0 / 60.0,
        substeps: 4,
        substep_budget: 0,
        max_linear_speed: 500.0,
        max_angular_speed: 180.0,
        cpu: Cpu::default(),
    };
    let solve = move |threads: usize| {
        let (mut solver, slots) = scene();
        // `install` would wait on a condition variable, which a sanitizer cannot follow through a prebuilt `std`.
        let _pool = rayon::ThreadPoolBuilder::new().num_threads(threads).use_current_thread().build().unwrap();
        assert_eq!(rayon::current_num_threads(), threads);
        (0..4).for_each(|_| solver.step(&settings));
        slots.into_iter().map(|slot| solver.state.bodies.velocity(slot)).collect::<Vec<_>>()
    };
    let velocities = |threads: usize| std::thread::spawn(move || solve(threads)).join().unwrap();
    let alone = velocities(1);
    assert!(alone.iter().filter(|(linear, _)| linear.y > -1.5).count() > 3000, "the contacts did not hold");
    assert!(velocities(2) == alone && velocities(4) == alone);
}
