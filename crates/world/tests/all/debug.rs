use drystone::prelude::*;
use drystone::{Aabb, DebugKind, DebugLine, DebugOptions};

use crate::kit::*;

fn of_kind(world: &World, options: DebugOptions, kind: DebugKind) -> Vec<DebugLine> {
    world.debug_lines(options).into_iter().filter(|line| line.kind == kind).collect()
}

fn length(lines: &[DebugLine]) -> f32 {
    lines.iter().map(|line| line.start.distance(line.end)).sum()
}

#[test]
fn lines_show_shapes_by_kind_and_sleep() {
    let at = |x: f32| block([x, 0.0, 0.0]);
    let bodies = [
        at(0.0).scale(2.0).rotation(turn(Vec3::ONE, 30.0)),
        at(3.0).asleep(true),
        at(6.0).kind(BodyKind::Kinematic),
        at(9.0).kind(BodyKind::Static),
        at(12.0).sensor(true),
        at(15.0).enabled(false),
    ];
    let (world, _) = world_of(weightless(), bodies);
    let options = DebugOptions::default();
    assert_eq!(world.debug_lines(options).len(), 60);
    assert_near(length(&of_kind(&world, options, DebugKind::Awake)), 24.0, 1e-4);
    for (kind, x) in
        [(DebugKind::Asleep, 3.0), (DebugKind::Kinematic, 6.0), (DebugKind::Static, 9.0), (DebugKind::Sensor, 12.0)]
    {
        let corners = of_kind(&world, options, kind).into_iter().flat_map(|line| [line.start, line.end]);
        assert_eq!(Aabb::from_points(corners).center().x, x);
    }
}

#[test]
fn a_sphere_is_three_circles_and_level_ground_its_border() {
    let (world, _) = world_of(weightless(), [ball(Vec3::ZERO), BodyDesc::fixed(flat_mesh(10))]);
    assert_near(length(&of_kind(&world, DebugOptions::default(), DebugKind::Awake)), 3.0 * std::f32::consts::PI, 0.02);
    assert_near(length(&of_kind(&world, DebugOptions::default(), DebugKind::Static)), 40.0, 1e-4);
}

#[test]
fn contacts_joints_bounds_and_centres_are_marked_from_a_far_origin() {
    let home = DVec3::new(4e7, 0.0, 0.0);
    let (mut world, [_, body]) = world_of(
        Settings::default(),
        [floor(), block([0.0, 0.5, 0.0])].map(|body| body.clone().position_f64(body.position + home)),
    );
    world.add_joint(JointDesc::rope(Attachment::world_f64(home + DVec3::Y * 3.0), (body, Vec3::Y), 9.0)).unwrap();
    world.run(5);
    let options =
        DebugOptions::default().shapes(false).bounds(true).centers_of_mass(true).marker_size(0.1).origin_f64(home);
    let contacts = of_kind(&world, options, DebugKind::Contact);
    assert!(
        contacts.len() == 4 && contacts.iter().all(|line| line.start.abs().abs_diff_eq(Vec3::new(0.5, 0.0, 0.5), 0.01))
    );
    assert_near(length(&contacts), 0.4, 1e-4);
    assert_near(length(&of_kind(&world, options, DebugKind::Joint)), 2.5, 0.01);
    assert_near(length(&of_kind(&world, options, DebugKind::Bounds)), 804.0 + 12.0, 0.1);
    assert_eq!(of_kind(&world, options, DebugKind::AxisY).len(), 3);
}

#[test]
fn the_mesh_encloses_each_colliders_volume_and_keeps_to_a_region() {
    let brick = block([5.0, 3.0, 0.0]).scale([-1.0, 2.0, 3.0]).rotation(turn(Vec3::ONE, 50.0));
    let (world, [ground, brick]) = world_of(weightless(), [BodyDesc::fixed(flat_mesh(20)), brick]);
    let mesh = world.debug_mesh(DebugOptions::default());
    let triangles =
        mesh.indices.iter().zip(&mesh.colliders).filter(|(_, collider)| **collider == world.first_collider(brick));
    let volume = |(corners, _): (&[u32; 3], _)| {
        assert_eq!(mesh.kinds[corners[0] as usize], DebugKind::Awake);
        let [a, b, c] = corners.map(|corner| mesh.vertices[corner as usize]);
        a.dot(b.cross(c)) / 6.0
    };
    assert_near(triangles.map(volume).sum(), 6.0, 1e-3);

    let near = world.debug_mesh(DebugOptions::default().region(Aabb::new(Vec3::splat(-0.5), Vec3::splat(0.5))));
    assert_eq!((near.colliders, near.vertices.len()), (vec![world.first_collider(ground); 8], 9));
}

#[test]
fn a_character_shows_where_it_touches() {
    let (mut world, _) = world_of(Settings::default(), [floor()]);
    world
        .add_character(drystone::CharacterDesc::new(Shape::capsule(0.3, 1.2).unwrap()).position([2.0, 1.0, 3.0]))
        .unwrap();
    world.run(30);
    let lines = world.debug_lines(DebugOptions::default().shapes(false));
    assert_eq!((lines.len(), lines[0].kind), (1, DebugKind::Contact));
    assert_at(lines[0].start, [2.0, 0.0, 3.0], 1e-3);
    assert_at(lines[0].end, [2.0, 0.25, 3.0], 1e-3);
    assert_eq!(world.debug_lines(DebugOptions::default().shapes(false).contacts(false)), []);
}
