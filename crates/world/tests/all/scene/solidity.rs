use drystone::{MeshRule, ShapeType};

use super::*;
use crate::kit::{assert_at, assert_near, assert_refused, turn};

#[test]
fn the_first_rule_that_fits_decides() {
    let mut scene = Scene::new();
    let solid = || Collider::new(ShapeDesc::sphere(0.5));
    let ghost = scene.add(prop([0.0; 3]).collider(solid()).rigid_body(RigidBody::none())).unwrap();
    let below_ghost = scene.add_child(ghost, falling([0.0; 3])).unwrap();
    let owner = scene.add(falling([3.0, 0.0, 0.0])).unwrap();
    let member = scene.add_child(owner, prop([0.0, 1.0, 0.0])).unwrap();
    let nested = scene.add_child(owner, falling([0.0, 4.0, 0.0])).unwrap();
    let hidden_member = scene.add_child(owner, prop([0.0, 2.0, 0.0]).visible(false)).unwrap();
    let hidden_collider = scene.add(Node::new().position([6.0, 0.0, 0.0]).collider(solid()).visible(false)).unwrap();
    let shown = scene.add(prop([9.0, 0.0, 0.0])).unwrap();
    let hidden_group = scene.add(Node::new().visible(false)).unwrap();
    let hidden = scene.add_child(hidden_group, prop([12.0, 0.0, 0.0])).unwrap();

    use Solidity::*;
    let expected = [
        (ghost, NotSolid),
        (below_ghost, NotSolid),
        (owner, OwnBody),
        (member, PartOf(owner)),
        (nested, OwnBody),
        (hidden_member, NotSolid),
        (hidden_collider, Scenery),
        (shown, Scenery),
        (hidden_group, NotSolid),
        (hidden, NotSolid),
    ];
    expected.into_iter().for_each(|(node, solidity)| assert_eq!(scene.solidity(node), Ok(solidity), "{node:?}"));
    assert!(scene.world().is_none());
    let heights = [0.0, 3.0, 6.0, 9.0, 12.0].map(|x| top(&mut scene, x, 0.0).map(|y| (y * 10.0).round()));
    assert_eq!(heights, [None, Some(45.0), Some(5.0), Some(5.0), None]);
    assert_eq!(scene.world().unwrap().body_count(), 4);
    assert_eq!(body(&mut scene, owner).colliders().len(), 2);
}

#[test]
fn scenery_is_solid_where_it_is_drawn_through_turns_scales_mirrors_and_shear() {
    for scale in [[2.0, 2.0, 2.0], [3.0, 1.0, 0.5], [-1.0, 1.0, 1.0], [2.0, -1.0, 1.5], [-1.0, -2.0, -3.0]] {
        let mut scene = Scene::new();
        let outer = Node::new().position([5.0, 1.0, -2.0]).rotation(turn([1.0, 2.0, 3.0], 40.0)).scale(scale);
        let inner = prop([1.0, 2.0, 0.5]).rotation(turn([3.0, -1.0, 1.0], 70.0)).scale([1.0, 0.5, -2.0]);
        let matrix = |node: &Node| {
            drystone::glam::Mat4::from_scale_rotation_translation(node.scale, node.rotation, node.position.as_vec3())
        };
        let drawn = matrix(&outer) * matrix(&inner);
        let outer = scene.add(outer).unwrap();
        let inner = scene.add_child(outer, inner).unwrap();
        assert!(scene.world_matrix(inner).unwrap().abs_diff_eq(drawn, 1e-4));
        for axis in [Vec3::X, Vec3::Y, Vec3::Z, -Vec3::X, -Vec3::Y, -Vec3::Z] {
            let (face, outward) = (
                drawn.transform_point3(0.5 * axis + 0.2 * axis.any_orthonormal_vector()),
                drawn.transform_vector3(axis),
            );
            let hit = scene.world_mut().unwrap().cast_ray(face + outward, -outward, 100.0, QueryFilter::default());
            assert_at(hit.unwrap().point, face, 1e-3);
        }
    }
}

#[test]
fn hiding_scenery_drops_what_rests_on_it_at_once() {
    let (mut scene, [floor, block]) = playing([Node::box_floor(10.0), falling([0.0, 0.5, 0.0])]);
    run(&mut scene, 120);
    assert!(body(&mut scene, block).is_asleep());
    scene.edit(floor, |node| node.visible = false).unwrap();
    assert_eq!(top(&mut scene, 3.0, 0.0), None);
    run(&mut scene, 30);
    assert_near(place(&scene, block).y, 0.5 - 1.23, 0.1);
}

#[test]
fn a_shape_stays_in_its_body_when_hidden_and_leaves_when_removed_or_set_to_none() {
    let (mut scene, [owner]) = playing([prop([0.0; 3]).rigid_body(floating())]);
    let [hidden, removed, ghost] = [2.0, 4.0, 6.0].map(|x| scene.add_child(owner, prop([x, 0.0, 0.0])).unwrap());
    scene.edit(hidden, |node| node.visible = false).unwrap();
    scene.edit(owner, |node| node.visible = false).unwrap();
    assert_near(body(&mut scene, owner).mass(), 4000.0, 0.1);
    scene.remove(removed).unwrap();
    scene.edit(ghost, |node| node.rigid_body = Some(RigidBody::none())).unwrap();
    assert_eq!([0.0, 2.0, 4.0, 6.0].map(|x| top(&mut scene, x, 0.0).is_some()), [true, true, false, false]);
    assert_near(body(&mut scene, owner).mass(), 2000.0, 0.1);
}

#[test]
fn a_collider_replaces_the_geometry_at_and_below_it_and_nested_ones_keep_their_own_settings() {
    let outer = prop([0.0; 3]).collider(Collider::new(ShapeDesc::sphere(0.2)).friction(0.1));
    let (mut scene, [outer]) = playing([outer.rigid_body(floating())]);
    let mesh = scene.add_child(outer, prop([3.0, 0.0, 0.0])).unwrap();
    let own = Collider::new(ShapeDesc::sphere(0.3)).friction(0.9).layers(4).sensor(true);
    let inner = scene.add_child(mesh, Node::new().collider(own)).unwrap();
    assert_near(top(&mut scene, 0.0, 0.0).unwrap(), 0.2, 1e-4);
    assert_eq!((scene.solidity(mesh), body(&mut scene, outer).colliders().len()), (Ok(Solidity::NotSolid), 2));
    let read = |found: ColliderRef| (found.friction(), found.filter().layers, found.is_sensor());
    assert_eq!(read(collider(&mut scene, outer)), (0.1, 1, false));
    assert_eq!(read(collider(&mut scene, inner)), (0.9, 4, true));
}

#[test]
fn an_empty_collider_or_body_is_a_scaled_unit_box_with_a_warning() {
    let empty_body = Node::named("hollow").scale(2.0).rigid_body(floating());
    let (mut scene, [hollow, _]) =
        playing([empty_body, Node::named("blank").position([5.0, 0.0, 0.0]).collider(Collider::default())]);
    assert_near(top(&mut scene, 0.9, 0.0).unwrap(), 1.0, 1e-4);
    assert_near(top(&mut scene, 5.4, 0.0).unwrap(), 0.5, 1e-4);
    let found = warnings(&scene);
    assert!(
        found.len() == 2
            && found[0].contains("\"hollow\"")
            && found[1].contains("\"blank\"")
            && found[1].contains("unit box"),
        "{found:?}"
    );

    scene.add_child(hollow, Node::new().geometry(Geometry::sphere(0.1))).unwrap();
    assert_eq!((top(&mut scene, 0.9, 0.0), warnings(&scene).len()), (None, 1));
}

#[test]
fn with_explicit_colliders_only_geometry_is_not_solid_and_a_body_may_have_none() {
    let (mut scene, [_, block]) = playing([Node::box_floor(10.0), falling([0.0, 2.0, 0.0])]);
    scene.set_overrides(SceneSettings::default().explicit_colliders_only(true)).unwrap();
    assert_eq!((top(&mut scene, 0.0, 0.0), body(&mut scene, block).colliders().len()), (None, 0));
    assert!(warnings(&scene).is_empty());
}

#[test]
fn a_mesh_is_exact_as_scenery_and_a_hull_under_a_body_unless_the_settings_say_otherwise() {
    let inside = |rule: MeshRule, rigid_body: Option<RigidBody>| {
        let mut scene = Scene::with_project(SceneSettings::default().imported(rule)).unwrap();
        let mut node = Node::new().geometry(trough());
        node.rigid_body = rigid_body;
        scene.add(node).unwrap();
        top(&mut scene, 0.0, 0.0).map(f32::round)
    };
    assert_eq!(inside(MeshRule::Auto, None), Some(0.0));
    assert_eq!(inside(MeshRule::Auto, Some(RigidBody::kinematic())), Some(2.0));
    assert_eq!(inside(MeshRule::Mesh, Some(RigidBody::kinematic())), Some(0.0));
    assert_eq!(inside(MeshRule::Auto, Some(RigidBody::kinematic().shape_type(ShapeType::Trimesh))), Some(0.0));
    assert_eq!(inside(MeshRule::Hull, None), Some(2.0));
    assert_eq!(inside(MeshRule::Skip, None), None);
}

#[test]
fn skipping_all_of_a_dynamic_bodys_geometry_warns_by_name() {
    let mut scene = Scene::with_project(SceneSettings::default().imported(MeshRule::Skip)).unwrap();
    let node = scene.add(Node::named("vase").geometry(trough()).rigid_body(RigidBody::dynamic())).unwrap();
    assert_eq!(body(&mut scene, node).colliders().len(), 0);
    assert!(matches!(&warnings(&scene)[..], [only] if only.contains("\"vase\"") && only.contains("skipped")));
}

#[test]
fn a_scale_of_zero_is_refused_by_name_only_where_something_is_solid() {
    let (mut scene, _) = playing([falling([0.0; 3]), Node::new().scale(0.0)]);
    let flat = Node::named("flat").scale([1.0, 0.0, 1.0]).geometry(Geometry::sphere(1.0));
    assert_refused(scene.add(flat), &["\"flat\"", "geometry"]);
    assert_eq!(scene.node_count(), 2);
}

#[test]
fn the_floors_hold_things_up() {
    let (mut scene, _) = playing([Node::box_floor(8.0)]);
    assert_eq!((top(&mut scene, 3.9, 3.9), top(&mut scene, 4.1, 0.0)), (Some(0.0), None));
    let (mut scene, [_, block]) = playing([Node::bumpy_floor(20.0, 0.4, 7).unwrap(), falling([0.0, 2.0, 0.0])]);
    let heights: Vec<_> = (-9..=9).map(|x| top(&mut scene, x as f32, 5.0).unwrap()).collect();
    assert!(
        heights.iter().all(|height| (-1e-3..=0.401).contains(height))
            && heights.iter().any(|height| (height - heights[0]).abs() > 0.05)
    );
    run(&mut scene, 120);
    assert!((0.45..1.0).contains(&place(&scene, block).y));
    assert_refused(Node::bumpy_floor(-1.0, 1.0, 0), &["width"]);
}
