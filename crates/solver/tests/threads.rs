//! How the work is divided, among lanes and among threads, changes no result.

use bytemuck::Zeroable;
use drystone_geom::simd::Cpu;
use drystone_geom::{ContactPoint, Manifold};
use drystone_solver::*;
use drystone_tasks::{Executor, Job, Team, Workers};
use glam::{DVec3, Quat, Vec3};

fn add_body(solver: &mut Solver, center: DVec3, dynamic: bool) -> u32 {
    let (slot, inverse_mass) = (solver.add_body(center, Quat::IDENTITY), f32::from(dynamic));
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
        thickness: 1.0,
        least_substeps: 0,
        never_sleeps: true,
    };
    solver.set_properties(slot, dynamic, &properties);
    solver.set_body_awake(slot, true);
    solver.set_velocity(slot, Vec3::new(0.1 * (slot % 7) as f32, -2.0 * inverse_mass, 0.0), Vec3::ZERO);
    slot
}

const PLAIN: ContactSurface =
    ContactSurface { friction: 0.5, restitution: 0.0, rolling_arm: 0.0, velocity: Vec3::ZERO };
const BOUNCY: ContactSurface = ContactSurface { restitution: 0.3, ..PLAIN };
const BELT: ContactSurface = ContactSurface { rolling_arm: 0.01, velocity: Vec3::X, ..BOUNCY };

/// The slots, the normal and a kind.
type Touch = ([u32; 2], Vec3, usize);

/// Its number of points, depth and surface go by `kind`, with 108 different ones.
fn new_contact(all: &Bodies, (bodies, normal, kind): Touch, previous: Option<PreviousContact>) -> NewContact {
    let mut manifold = Manifold::new(normal, [0.0; 2]);
    let ((across, along), separation) = (normal.any_orthonormal_pair(), [-0.002, -0.07, 0.01][kind / 4 % 3]);
    for feature in 0..=kind as u32 % 4 {
        let aside = across * (0.3 * (feature % 2) as f32 - 0.13) + along * (0.4 * (feature / 2) as f32 - 0.17);
        manifold.push(ContactPoint {
            position: normal * -0.5 + aside * (1 + kind / 36 % 3) as f32,
            separation,
            feature,
        });
    }
    let patch = ContactPatch {
        bodies,
        manifold: &manifold,
        release: 0.01,
        first_offset: Vec3::ZERO,
        label: 0,
        tag: Zeroable::zeroed(),
    };
    let mut new = NewContact::zeroed();
    new.fill(all, &patch, &[PLAIN, BOUNCY, BELT][kind / 12 % 3], previous);
    new
}

/// Its second body owns it.
fn add_contact(solver: &mut Solver, bodies: [u32; 2], normal: Vec3, kind: usize) -> (u32, Touch) {
    let touch = (bodies, normal, kind);
    (solver.add_contact(bodies, bodies[1], &new_contact(solver.bodies(), touch, None)), touch)
}

/// Gives each contact the next kind. They are in the order of their owners.
fn replace_contacts(solver: &mut Solver, contacts: &[(u32, Touch)], team: Team) {
    let mut detached = solver.detach_contacts();
    let mut rest = detached.whole(solver.contacts());
    let runs = contacts.chunk_by(|(_, a), (_, b)| a.0[1] / 100 == b.0[1] / 100);
    let mut jobs: Vec<_> = runs.map(|run| (run, rest.split_below(run[run.len() - 1].1.0[1] + 1), Vec::new())).collect();
    team.for_each(&mut jobs, |_, (run, share, deferred_updates)| {
        for &(id, (bodies, normal, kind)) in *run {
            let new = new_contact(solver.bodies(), (bodies, normal, kind + 1), Some(share.previous_contact(id)));
            deferred_updates.extend(share.replace(id, &new));
        }
    });
    let deferred_updates: Vec<_> = jobs.into_iter().flat_map(|job| job.2).collect();
    solver.reattach_contacts(detached);
    deferred_updates.iter().for_each(|update| solver.apply_deferred_update(update));
}

fn add_joint(solver: &mut Solver, bodies: [u32; 2]) {
    let (id, position) = (solver.add_joint(), DVec3::ZERO);
    let rope = LimitSpec { axes: [true; 3], angular: false, minimum: 0.0, maximum: 0.9, stiffness: None, damping: 0.0 };
    solver.set_joint_frames(id, bodies.map(|slot| JointFrame { slot, position, rotation: Quat::IDENTITY }));
    solver.configure_joint(id, &JointSpec { limits: &[rope], ..JointSpec::default() }, [f32::INFINITY; 2]);
    solver.set_joint_awake(id, true);
}

/// One large island of contacts and joints, and many small ones. All stand on the world or on one kinematic body.
fn scene() -> (Solver, Vec<u32>, Vec<(u32, Touch)>) {
    let (mut solver, mut contacts) = (Solver::default(), Vec::new());
    let belt = add_body(&mut solver, DVec3::NEG_Y, false);
    let place = |at: usize| DVec3::new((at % 40) as f64, 0.5, (at / 40) as f64);
    let slots: Vec<u32> = (0..4000).map(|at| add_body(&mut solver, place(at), true)).collect();
    for (at, &slot) in slots.iter().enumerate() {
        contacts.push(add_contact(&mut solver, [[WORLD, belt][at % 2], slot], Vec3::Y, at / 2));
        if (at < 1600 && at % 40 > 0) || at % 4 == 1 {
            contacts.push(add_contact(&mut solver, [slots[at - 1], slot], Vec3::X, at / 3));
        }
        if (40..1600).contains(&at) {
            add_joint(&mut solver, [slots[at - 40], slot]);
        }
        // Half of the chains are tied into a net, which iterates.
        if at < 1600 && at % 40 > 20 {
            add_joint(&mut solver, [slots[at - 1], slot]);
        }
        // More than one body has colours for.
        if (1000..1080).contains(&at) {
            contacts.push(add_contact(&mut solver, [slots[0], slot], Vec3::Z, at));
        }
    }
    (solver, slots, contacts)
}

/// Starts a thread for each job.
struct Spawner;

impl Executor for Spawner {
    fn threads(&self) -> usize {
        usize::MAX
    }

    fn spawn(&self, job: Job) {
        std::thread::spawn(|| job.run());
    }
}

fn settings() -> SolveSettings {
    SolveSettings {
        gravity: Vec3::NEG_Y * 9.81,
        time_step: 1.0 / 60.0,
        substeps: 4,
        max_linear_speed: 500.0,
        max_angular_speed: 180.0,
        cpu: Cpu::default(),
    }
}

#[test]
fn an_island_gives_the_same_bits_whatever_else_is_in_its_blocks() {
    let solve = |kinds: &[usize]| {
        let mut solver = Solver::default();
        let belt = add_body(&mut solver, DVec3::NEG_Y, false);
        let mut add_stack = |&kind: &usize| {
            let [lower, upper] = [0.5, 1.5].map(|height| add_body(&mut solver, DVec3::Y * height, true));
            solver.set_velocity(lower, Vec3::new(0.3, -2.0, 0.1), Vec3::Z);
            solver.set_velocity(upper, Vec3::new(-0.2, -5.0, 0.4), Vec3::X);
            add_contact(&mut solver, [[WORLD, belt][kind / 108], lower], Vec3::Y, kind);
            add_contact(&mut solver, [lower, upper], Vec3::new(0.0, 0.8, 0.6), 5 * kind);
            [lower, upper]
        };
        let stacks: Vec<_> = kinds.iter().map(&mut add_stack).collect();
        (0..3).for_each(|_| solver.step(&settings(), Team::SOLO));
        let motion = |slot| format!("{:?}", (solver.bodies().center(slot), solver.bodies().velocity(slot)));
        stacks.into_iter().map(|stack| stack.map(motion)).collect::<Vec<_>>()
    };
    let alone: Vec<_> = (0..216).map(|kind| solve(&[kind]).remove(0)).collect();
    for first in 0..216 {
        for second in (first % 13..216).step_by(13) {
            let together = solve(&[first, second]);
            assert!(together[0] == alone[first] && together[1] == alone[second], "kinds {first} and {second}");
        }
    }
}

#[test]
fn threads_that_share_a_solve_give_the_same_bits_as_one() {
    let solve = |threads: usize| {
        let (mut solver, slots, contacts) = scene();
        let mut workers = Workers::default();
        for _ in 0..4 {
            workers.scope(&Spawner, threads, |team| {
                replace_contacts(&mut solver, &contacts, team);
                solver.step(&settings(), team);
            });
        }
        slots.into_iter().map(|slot| solver.bodies().velocity(slot)).collect::<Vec<_>>()
    };
    let alone = solve(1);
    assert!(alone.iter().filter(|(linear, _)| linear.y > -1.5).count() > 3000, "the contacts did not hold");
    assert!(solve(2) == alone && solve(4) == alone);
}

fn bytes_of(solver: &Solver) -> Vec<u8> {
    let mut bytes = Vec::new();
    solver.write(&mut |part| bytes.extend_from_slice(part));
    bytes
}

#[test]
fn the_state_is_the_same_whether_a_contact_is_amended_before_or_after_another_is_added() {
    let build = |amend_first: bool| {
        let mut solver = Solver::default();
        let [a, b] = [0.0, 5.0].map(|x| add_body(&mut solver, DVec3::X * x, true));
        // With this normal, a tangent's part of a surface velocity of zero is −0.0.
        let (id, (bodies, normal, _)) = add_contact(&mut solver, [WORLD, a], Vec3::new(-0.48, 0.6, -0.64), 0);
        let (new, mut detached) = (new_contact(solver.bodies(), (bodies, normal, 1), None), solver.detach_contacts());
        let update = detached.whole(solver.contacts()).replace(id, &new).unwrap();
        solver.reattach_contacts(detached);
        for is_amending in [amend_first, !amend_first] {
            if is_amending {
                solver.apply_deferred_update(&update);
            } else {
                add_contact(&mut solver, [WORLD, b], Vec3::Y, 24);
            }
        }
        bytes_of(&solver)
    };
    assert!(build(true) == build(false));
}

#[test]
#[should_panic(expected = "two constraints of one colour share a body")]
fn forged_colours_are_found_before_threads_share_them() {
    let (mut solver, slots, _) = scene();
    let mut bytes = bytes_of(&solver);
    // A joint's link is stored as its two slots, and then its colour. These two are neighbours in the net.
    for bodies in [&slots[25..27], &slots[26..28]] {
        let at = bytes.windows(8).rposition(|window| window == bytemuck::cast_slice::<_, u8>(bodies)).unwrap();
        bytes[at + 8] = 20;
    }
    solver.read(&mut ByteReader(&bytes)).unwrap();
    Workers::default().scope(&Spawner, 2, |team| solver.step(&settings(), team));
}
