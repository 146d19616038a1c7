//! One call of any kind on a world. It depends only on the input and on what a snapshot holds, so it can be replayed.

use drystone::glam::Mat4;
use drystone::prelude::*;
use drystone::{Error, HeightfieldDesc, RotationDrive};

use crate::{Input, shown};

const MOST_BODIES: usize = 12;
const KINDS: [BodyKind; 4] = [BodyKind::Dynamic, BodyKind::Dynamic, BodyKind::Kinematic, BodyKind::Static];

/// Makes a call, and shows it.
macro_rules! call {
    ($receiver:ident.$method:ident($($argument:expr),*)) => {{
        shown(stringify!($receiver.$method));
        $receiver.$method($(shown($argument)),*)
    }};
}
pub(crate) use call;

/// A floor with a few bodies on it.
pub fn start() -> World {
    let mut world = World::new();
    world.add_body(BodyDesc::fixed(ShapeDesc::cuboid([20.0, 1.0, 20.0])).position([0.0, -0.5, 0.0])).unwrap();
    let kit = ShapeDesc::mutable_compound([ShapeDesc::cuboid([1.0; 3])]);
    for (shape, position) in [(kit, [0.0, 0.5, 0.0]), (ShapeDesc::sphere(0.5), [0.0, 1.5, 0.0])] {
        world.add_body(BodyDesc::dynamic(shape).position(position)).unwrap();
    }
    world
}

/// Makes one call. Says whether it stepped.
pub fn make(world: &mut World, input: &mut Input) -> Result<bool, Error> {
    match input.below(20) {
        0..=3 => return step(world, input),
        4 | 5 => add_or_remove(world, input),
        6 | 7 => move_body(world, input),
        8 | 9 => configure_body(world, input),
        10 => edit_collider(world, input),
        11 => edit_joints(world, input),
        12 | 13 => edit_characters(world, input),
        14 => change_settings(world, input),
        15 => query(world, input),
        _ => crate::machines::edit(world, input),
    }
    .map(|()| false)
}

/// One of the live handles, or now and then one that may be stale.
fn pick<H>(input: &mut Input, live: impl Iterator<Item = H>, from_bits: fn(u64) -> H) -> H {
    let (mut live, code) = (live.collect::<Vec<_>>(), input.below(256));
    if live.is_empty() || code >= 248 {
        from_bits(1 << 32 | (code % 8) as u64)
    } else {
        live.swap_remove(code % live.len())
    }
}

pub(crate) fn body(world: &World, input: &mut Input) -> BodyHandle {
    shown(pick(input, world.bodies().map(|body| body.handle()), BodyHandle::from_bits))
}

pub(crate) fn joint(world: &World, input: &mut Input) -> JointHandle {
    shown(pick(input, world.joints().map(|joint| joint.handle()), JointHandle::from_bits))
}

pub(crate) fn spot(input: &mut Input) -> Vec3 {
    input.vector(2.0) + Vec3::Y
}

fn scale(input: &mut Input) -> Vec3 {
    let sign = if input.one_in(4) { -1.0 } else { 1.0 };
    let even = Vec3::splat(input.between(0.5, 2.5) * sign);
    input.sometimes(|input| Vec3::new(even.x, input.between(0.5, 2.5), input.between(0.5, 2.5))).unwrap_or(even)
}

fn shape(input: &mut Input) -> ShapeDesc {
    let mut size = || input.between(0.25, 2.25);
    let (a, b) = (size(), size());
    match input.below(8) {
        0 | 1 => ShapeDesc::cuboid([a, b, a]),
        2 => ShapeDesc::sphere(0.5 * a),
        3 => ShapeDesc::capsule(0.3 * a, b),
        4 => ShapeDesc::cylinder(0.5 * a, b),
        5 => HeightfieldDesc::new([0.0, 0.1, 0.0, 0.2, 0.0, 0.0, 0.0, 0.3, 0.1], [3, 3]).scale([a, b, a]).into(),
        _ => input.any(),
    }
}

fn step(world: &mut World, input: &mut Input) -> Result<bool, Error> {
    let before = world.step_count();
    match input.below(4) {
        0 | 1 => call!(world.step()),
        2 => drop(call!(world.update(input.between(0.0, 0.16)))?),
        _ => {
            let (drops, friction, belt) = shown((input.one_in(4), input.between(0.0, 1.0), input.vector(2.0)));
            world.step_with_hook(|contact| {
                if drops || contact.set_friction(friction).and(contact.set_surface_velocity(belt)).is_err() {
                    contact.disable();
                }
            });
        }
    }
    Ok(world.step_count() > before)
}

fn add_or_remove(world: &mut World, input: &mut Input) -> Result<(), Error> {
    let choice = if world.body_count() < MOST_BODIES { input.below(10) } else { 6 };
    match choice {
        0..=5 => {
            let desc = BodyDesc::new(input.one_of(&KINDS)).shape(shape(input)).position(spot(input));
            let desc = desc.rotation(input.rotation()).asleep(input.one_in(8)).sensor(input.one_in(8));
            call!(world.add_body(desc.velocity(input.sometimes(|input| input.vector(20.0)).unwrap_or_default())))
                .map(drop)
        }
        6 => call!(world.remove_bodies(&[body(world, input)], input.one_of(&[Wake::Touching, Wake::Nothing]))),
        7 if world.collider_count() < 2 * MOST_BODIES => {
            let desc = ColliderDesc::new(shape(input)).position(input.vector(1.0)).rotation(input.rotation());
            call!(world.add_collider(body(world, input), desc)).map(drop)
        }
        8 => {
            let matrices = input
                .list(0, 2, |input| Mat4::from_scale_rotation_translation(scale(input), input.rotation(), spot(input)));
            let geometry =
                input.one_of(&[Geometry::cuboid([1.0; 3]), Geometry::cone(0.5, 1.0), Geometry::plane([1.0; 2])]);
            let collider = input.one_of(&[InstanceCollider::Auto, InstanceCollider::Capsule, InstanceCollider::Cone]);
            let options = InstanceOptions::default().collider(collider).make_bodies(input.below(4) > 0);
            call!(world.add_instances(&geometry, &matrices, options)).map(drop)
        }
        _ => match (world.instance_sets().last(), input.below(4)) {
            (Some(set), 0) => call!(world.remove_instances(set)),
            (Some(set), 1) => call!(world.bind_instance(set, input.below(2), body(world, input))),
            (Some(set), 2) => {
                let (matrix, desc) = (Mat4::from_translation(spot(input)), BodyDesc::dynamic(shape(input)));
                call!(world.add_instance_body(set, input.below(2), matrix, desc)).map(drop)
            }
            (Some(set), _) => call!(world.set_instances_matrix(set, Mat4::from_translation(spot(input)))),
            (None, 0) => call!(world.include_pair(body(world, input), body(world, input))),
            (None, _) => call!(world.exclude_pair(body(world, input), body(world, input))),
        },
    }
}

fn move_body(world: &mut World, input: &mut Input) -> Result<(), Error> {
    let mut body = world.body_mut(body(world, input))?;
    match input.below(10) {
        0 => call!(body.teleport(spot(input), input.rotation()))?,
        1 => call!(body.set_target_pose(spot(input), input.rotation()))?,
        2 => call!(body.set_velocity(input.vector(200.0)))?,
        3 => call!(body.set_angular_velocity(input.vector(100.0)))?,
        4 => call!(body.apply_impulse_at(input.vector(3000.0), spot(input)))?,
        5 => call!(body.apply_angular_impulse(input.vector(300.0)))?,
        6 => call!(body.apply_force_at(input.vector(1e5), spot(input)))?,
        7 => call!(body.apply_torque(input.vector(1e4)))?,
        8 => call!(body.sleep()),
        _ => call!(body.wake()),
    }
    Ok(())
}

fn configure_body(world: &mut World, input: &mut Input) -> Result<(), Error> {
    let mut body = world.body_mut(body(world, input))?;
    match input.below(24) {
        0 | 1 => call!(body.set_kind(input.one_of(&KINDS)))?,
        2 => call!(body.set_enabled(input.flip())),
        3 => call!(body.set_scale(scale(input)))?,
        4 => call!(body.set_mass(input.between(0.01, 1e5)))?,
        5 => call!(body.set_density(input.between(1.0, 1e4)))?,
        6 => call!(body.set_center_of_mass(Some(input.vector(1.0))))?,
        7 => call!(body.set_inertia(Some(input.vector(100.0).abs() + 0.01)))?,
        8 => call!(body.set_friction(input.between(0.0, 2.0)))?,
        9 => call!(body.set_restitution(input.between(0.0, 1.0)))?,
        10 => call!(body.set_rolling_resistance(input.between(0.0, 1.0)))?,
        11 => call!(body.set_gravity_scale(input.between(-4.0, 4.0)))?,
        12 => call!(body.set_linear_damping(input.between(0.0, 9.0)))?,
        13 => call!(body.set_angular_damping(input.between(0.0, 9.0)))?,
        14 => call!(body.set_lock_translation(input.any::<[bool; 3]>())),
        15 => call!(body.set_lock_rotation(input.any::<[bool; 3]>())),
        16 => call!(body.set_group(input.below(2) as u32)),
        17 => call!(body.set_sensor(input.flip())),
        18 => call!(body.set_contact_hook(input.flip())),
        19 => call!(body.set_bullet(input.flip())),
        20 => call!(body.set_can_sleep(input.flip())),
        21 => call!(body.set_surface_velocity(input.vector(5.0)))?,
        22 => call!(body.set_minimum_hit_speed(input.sometimes(|input| input.between(0.0, 3.0))))?,
        _ => call!(body.set_minimum_substeps(input.below(12) as u32))?,
    }
    Ok(())
}

fn edit_collider(world: &mut World, input: &mut Input) -> Result<(), Error> {
    let handle = shown(pick(input, world.colliders().map(|collider| collider.handle()), ColliderHandle::from_bits));
    let mut collider = world.collider_mut(handle)?;
    let (index, cell) = (input.below(3), [(); 2].map(|()| input.below(3) as u32));
    match input.below(14) {
        0 => call!(world.remove_collider(handle))?,
        1 => call!(collider.set_shape(shape(input)))?,
        2 => call!(collider.set_local_pose(Pose::new(input.vector(1.0), input.rotation())))?,
        3 => call!(collider.set_enabled(input.flip())),
        4 => call!(collider.set_sensor(input.flip())),
        5 => call!(collider.set_filter(Filter::default().layers(index as u64).ignores(cell[0].into()))),
        6 => drop(call!(
            collider.add_sub_shape(shape(input).position(input.vector(1.0)), input.flip().then_some(index))
        )?),
        7 => call!(collider.modify_sub_shape(index, Some(input.vector(1.0)), input.sometimes(Input::rotation)))?,
        8 => drop(call!(collider.remove_sub_shape(index))?),
        9 => call!(collider.set_heights(cell, [1, 1], &[input.between(-2.0, 2.0)]))?,
        10 => call!(collider.set_hole(cell, input.flip()))?,
        11 => drop(call!(collider.split_sub_shapes(&[index, input.below(3)][..], input.one_of(&KINDS)))?),
        12 => {
            let owner = collider.as_ref().body();
            let mut body = world.body_mut(owner)?;
            call!(body.split_colliders(&[handle][..], input.one_of(&KINDS)))?;
        }
        _ => call!(collider.set_material_index(cell, input.flip().then_some(index as u8)))?,
    }
    Ok(())
}

fn limit(input: &mut Input) -> Limit {
    let axes = input.one_of::<&[u8]>(&[&[0], &[1], &[2], &[0, 1], &[1, 2], &[0, 2], &[0, 1, 2]]);
    let (make, minimum) = (if input.flip() { Limit::angular } else { Limit::linear }, input.between(-2.0, 2.0));
    let mut limit = make(axes, minimum, minimum + input.between(0.0, 4.0));
    limit.stiffness = input.sometimes(|input| input.between(0.0, 1e5));
    limit.damping(input.between(0.0, 1e3))
}

fn rotation_drive(input: &mut Input) -> RotationDrive {
    RotationDrive::new(input.between(0.0, 1e5), input.between(0.0, 1e4))
        .mode(input.one_of(&[DriveMode::Force, DriveMode::Acceleration]))
        .angular_velocity_target(input.vector(9.0))
        .maximum_torque(input.sometimes(|input| input.between(0.0, 1e4)).unwrap_or(f32::INFINITY))
}

fn drive(input: &mut Input) -> Drive {
    let make = input.one_of::<fn(u8) -> Drive>(&[Drive::angular, Drive::linear, |_| Drive::distance()]);
    make(input.below(3) as u8)
        .mode(input.one_of(&[DriveMode::Force, DriveMode::Acceleration]))
        .position_target(input.between(-2.0, 2.0))
        .velocity_target(input.between(-9.0, 9.0))
        .stiffness(input.between(0.0, 1e5))
        .damping(input.between(0.0, 1e4))
        .maximum_force(input.sometimes(|input| input.between(0.0, 1e4)).unwrap_or(f32::INFINITY))
}

pub(crate) fn attachment(world: &World, input: &mut Input) -> Attachment {
    match input.below(4) {
        0 | 1 => body(world, input).into(),
        2 => Attachment::local(body(world, input), input.vector(1.0)).rotation(input.rotation()),
        _ => Attachment::world(spot(input)),
    }
}

fn edit_joints(world: &mut World, input: &mut Input) -> Result<(), Error> {
    let ends = [(); 2].map(|()| attachment(world, input));
    let [first, second] = ends;
    if world.joint_count() == 0 || (world.joint_count() < 8 && input.one_in(3)) {
        let joints: [fn(Attachment, Attachment) -> JointDesc; 7] = [
            JointDesc::ball,
            JointDesc::hinge,
            JointDesc::fixed,
            JointDesc::slider,
            JointDesc::new,
            |first, second| JointDesc::rope(first, second, 1.0),
            |first, second| JointDesc::swing_twist(first, second, 0.5, 0.3),
        ];
        let mut desc = input.one_of(&joints)(first, second);
        desc.limits.extend(input.list(0, 2, limit));
        desc.drives.extend(input.list(0, 2, drive));
        return call!(world.add_joint(desc)).map(drop);
    }
    let handle = joint(world, input);
    let mut joint = world.joint_mut(handle)?;
    match input.below(11) {
        0 => call!(world.remove_joint(handle))?,
        1 => call!(joint.set_limits(&input.list(0, 3, limit)))?,
        2 => call!(joint.set_drives(&input.list(0, 3, drive)))?,
        3 => call!(joint.set_ends(first, second))?,
        4 => call!(joint.set_enabled(input.flip())),
        5 => call!(joint.set_collide_connected(input.flip())),
        6 => call!(joint.set_rotation_drive(input.flip().then(|| rotation_drive(input))))?,
        7 => call!(joint.set_rotation_target(input.rotation()))?,
        8 => call!(joint.set_position_target(input.below(3), input.between(-4.0, 4.0)))?,
        9 => call!(joint.set_velocity_target(input.below(3), input.between(-9.0, 9.0)))?,
        _ => call!(joint.set_break_force(input.between(0.0, 2e4)))?,
    }
    Ok(())
}

fn edit_characters(world: &mut World, input: &mut Input) -> Result<(), Error> {
    let count = world.character_count();
    let found = world.characters().nth(input.below(count + usize::from(count < 2))).map(|found| found.handle());
    let Some(handle) = shown(found) else {
        let mut desc = CharacterDesc::new(shown(shape(input)).build()?).position(spot(input));
        if input.flip() {
            desc = desc.skin(input.between(0.01, 0.1)).step_height(input.between(0.0, 1.0));
            desc = desc.slope_limit(input.between(0.0, 1.5)).snap_distance(input.between(0.0, 1.0));
            desc = desc.mass(input.between(1.0, 1e3)).push_force(input.between(0.0, 1e5));
        }
        desc = desc.pushable(input.flip()).traction(input.between(0.0, 2.0));
        return call!(world.add_character(desc)).map(drop);
    };
    let mut character = world.character_mut(handle)?;
    match input.below(12) {
        0 | 1 => call!(character.set_wish_velocity(input.vector(9.0))),
        2 => call!(character.jump(input.between(0.0, 9.0))).map(drop),
        3 => call!(character.launch(input.vector(50.0))),
        4 => call!(character.move_by(input.vector(2.0))).map(drop),
        5 => call!(character.teleport(spot(input))),
        6 => call!(character.set_heading(input.between(-4.0, 4.0))),
        7 => call!(character.set_up(input.vector(1.0))),
        8 => call!(character.set_shape(shown(shape(input)).build()?)).map(drop),
        9 => call!(character.topple()),
        10 => call!(character.get_up()).map(drop),
        _ => call!(world.remove_character(handle)),
    }
}

fn change_settings(world: &mut World, input: &mut Input) -> Result<(), Error> {
    let settings = world.settings();
    call!(world.set_settings(match input.below(8) {
        0 => settings.gravity(input.vector(20.0)),
        1 => settings.time_step(input.between(0.001, 0.2)),
        2 => settings.substeps(input.below(9) as u32),
        3 => settings.sleeping(input.flip()),
        4 => settings.density(input.between(1.0, 1e4)),
        5 => settings.maximum_speed(input.between(1.0, 1e4)),
        6 => settings.maximum_angular_speed(input.between(1.0, 1e3)),
        _ => settings.dynamic_mesh_strategy(input.one_of(&[DynamicMeshStrategy::Convex, DynamicMeshStrategy::Error])),
    }))
}

fn query(world: &mut World, input: &mut Input) -> Result<(), Error> {
    let (from, direction, reach) = (spot(input), input.vector(1.0), input.between(0.0, 20.0));
    let all = QueryFilter::default().sensors(true).every_child(input.flip());
    let hit = match input.below(5) {
        0 => {
            let hits = call!(world.cast_ray_all(from, direction, reach, all));
            assert!(hits.is_sorted_by_key(|hit| hit.distance), "hits are out of order");
            world.cast_ray(from, direction, reach, all)
        }
        1 => call!(world.cast_shape(&shown(shape(input)).build()?, from, input.rotation(), direction, reach, all)),
        2 => call!(world.closest_point(from, reach, all)),
        choice => {
            let hits = match choice {
                3 => call!(world.overlap_shape(&shown(shape(input)).build()?, from, input.rotation(), all)),
                _ => call!(world.overlap_box(from, from + direction.abs(), all)),
            };
            assert!(hits.iter().all(|hit| world.collider(hit.collider).unwrap().is_enabled()));
            None
        }
    };
    if let Some(hit) = hit {
        assert!((0.0..=reach).contains(&hit.distance), "a hit is out of reach: {hit:?}");
        assert!(input.is_wild || (hit.normal.is_normalized() && hit.point.is_finite()), "a bad hit: {hit:?}");
        assert_eq!(world.collider(hit.collider).unwrap().body(), hit.body);
    }
    Ok(())
}
