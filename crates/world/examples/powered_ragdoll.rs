//! A ragdoll follows a walk cycle, is shoved, recovers, and then goes limp.

use std::f32::consts::TAU;

use drystone::RagdollDesc;
use drystone::glam::Quat;
use drystone::prelude::*;

/// The pose of a walk at 1.2 m/s. A game would take it from its animation.
fn walk(rest: &[Pose], seconds: f32) -> Vec<Pose> {
    let mut pose = rest.to_vec();
    pose[0].position += Vec3::new(0.0, 0.02, 1.2 * seconds);
    for (first_bone, phase) in [(3, 0.0), (8, 0.5)] {
        let (sine, cosine) = libm::sincosf(TAU * (seconds + phase));
        let (hip, knee) = (-0.1 - 0.35 * sine, 0.45 + 0.4 * cosine);
        // The upper arm, the forearm, the thigh, the shin and the foot.
        for (bone, angle) in [0.4 * sine, -0.5, hip, knee, -0.4 * (hip + knee)].into_iter().enumerate() {
            pose[first_bone + bone].rotation = Quat::from_rotation_x(angle);
        }
    }
    pose
}

fn main() -> Result<(), drystone::Error> {
    let mut world = World::new();
    world.add_body(BodyDesc::fixed(Shape::plane()?))?;
    let walker = world.add_ragdoll(&RagdollDesc::humanoid(1.8, 75.0).strength(1.0).root_strength(1.0))?;
    let (rest, step) = (Vec::from_iter(world.ragdoll(walker)?.pose()), world.settings().time_step);
    let bodies = Vec::from_iter(world.ragdoll(walker)?.bodies());
    world.ragdoll_mut(walker)?.set_moving_pose(&walk(&rest, -step), &walk(&rest, 0.0), step)?;

    let mut errors = Vec::new();
    for second in 0..6 {
        if second == 3 {
            world.body_mut(bodies[1])?.apply_impulse([150.0, 0.0, 0.0])?;
        }
        let mut sum = 0.0;
        for _ in 0..60 {
            let wanted = walk(&rest, (world.step_count() + 1) as f32 * step);
            world.ragdoll_mut(walker)?.follow(&wanted, step)?;
            world.step();
            let bones = world.ragdoll(walker)?.pose().zip(&wanted);
            sum += bones.map(|(actual, wanted)| actual.rotation.angle_between(wanted.rotation)).sum::<f32>();
        }
        errors.push(sum.to_degrees() / (60 * bodies.len()) as f32);
        println!("second {second}: the bones are {:.2}° from the animation", errors[second]);
    }
    assert!(errors[2] < 3.0 && errors[3] > errors[2] && errors[5] < 3.0);

    world.ragdoll_mut(walker)?.go_limp();
    (0..600).for_each(|_| world.step());
    let head = world.body(bodies[2])?;
    println!("it lies with its head at {:.2}", head.position());
    assert!(head.position().y < 0.4 && head.is_asleep());
    Ok(())
}

#[test]
fn it_ends_as_it_should() -> Result<(), drystone::Error> {
    main()
}
