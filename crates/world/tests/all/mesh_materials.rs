//! The materials of meshes, and the triangles that contacts name.

use drystone::prelude::*;
use drystone::{HeightfieldDesc, ShapeWarningKind, Side, SurfaceMaterial, WarningKind};
use glam::Mat3;

use crate::kit::*;

/// The corners of the triangles of a level square of unit quads, in a random order.
fn shuffled_grid(cells: usize, dice: &mut Dice) -> Vec<[Vec3; 3]> {
    let mut triangles: Vec<_> = flat_mesh(cells).mesh().triangles().collect();
    (1..triangles.len()).for_each(|at| triangles.swap(at, dice.below(at + 1)));
    triangles
}

fn middle([a, b, c]: [Vec3; 3]) -> Vec3 {
    (a + b + c) / 3.0
}

/// Ground whose material is 0 where x is negative, and 1 where it is positive.
fn two_halves(materials: [SurfaceMaterial; 2], dice: &mut Dice) -> ShapeDesc {
    let triangles = shuffled_grid(24, dice);
    let indices = triangles.iter().map(|&triangle| u8::from(middle(triangle).x > 0.0));
    ShapeDesc::triangles(triangles.concat()).materials(materials).material_indices(indices)
}

fn grips(friction: [f32; 2]) -> [SurfaceMaterial; 2] {
    friction.map(|friction| SurfaceMaterial::default().friction(friction))
}

fn ray_down(world: &World, at: Vec3) -> Hit {
    world.cast_ray(at + Vec3::Y, Vec3::NEG_Y, 2.0, QueryFilter::default()).unwrap()
}

#[test]
fn queries_find_each_triangles_material_through_welding_dropping_and_any_scale() {
    let mut dice = Dice(1);
    for round in 0..12 {
        // Among the real triangles are some with no area, and repeats that have another material.
        let (mut triangles, mut real) = (Vec::new(), Vec::new());
        for triangle in shuffled_grid(6, &mut dice) {
            real.push(triangles.len());
            triangles.push(triangle);
            triangles.extend([triangle, [triangle[0]; 3]].into_iter().filter(|_| dice.below(4) == 0));
        }
        let indices: Vec<_> = triangles.iter().map(|_| [None, Some(0), Some(1), Some(255)][dice.below(4)]).collect();
        let materials = (0..256).map(|index| SurfaceMaterial::new(index.to_string()));
        let desc = ShapeDesc::triangles(triangles.concat()).materials(materials).material_indices(indices.clone());
        let (two_sided, scale) = (round % 2 == 0, dice.vector(3.0).map(|factor| factor + 0.3f32.copysign(factor)));
        // A twin with the same arrays and other materials must not lend it its own.
        let twin = desc.clone().material_indices(vec![7; indices.len()]).position([0.0, 90.0, 0.0]);
        let level = ShapeDesc::static_compound([twin, desc].map(|mesh| mesh.double_sided(two_sided)));
        let scale = if round < 2 { Vec3::ONE } else { scale };
        let (world, [ground]) = world_of(weightless(), [BodyDesc::fixed(level).scale(scale)]);

        let up = Vec3::Y * scale.y.signum() * if two_sided { -1.0 } else { 1.0 };
        for id in real {
            let (from, all) = (middle(triangles[id]) * scale + up, QueryFilter::default());
            let swept = world.cast_shape(&sphere(0.01), from, Quat::IDENTITY, -up, 2.0, all);
            for hit in [world.cast_ray(from, -up, 2.0, all), swept, world.closest_point(from, 2.0, all)] {
                let hit = hit.unwrap();
                assert_eq!((hit.sub_shape.index, hit.triangle, hit.material), (1, Some(id as u32), indices[id]));
                let shape = world.get(ground).shape().unwrap();
                let name = hit.material.and_then(|index| shape.material(hit.sub_shape, index)?.name.clone());
                assert_eq!(name, indices[id].map(|index| index.to_string()));
            }
        }
    }
}

#[test]
fn a_box_that_slides_off_ice_stops_where_friction_says() {
    let mut dice = Dice(2);
    for _ in 0..6 {
        let (speed, grip, size) = (dice.between(3.0, 6.0), dice.between(0.4, 1.5), dice.between(0.05, 0.4));
        let (heading, mass) = (turn(Vec3::Y, dice.between(0.0, 360.0)), dice.between(0.01, 100.0));
        let ground = BodyDesc::fixed(two_halves(grips([0.0, grip]), &mut dice)).rotation(heading);
        let slider = BodyDesc::dynamic(cuboid(size, 0.2 * size, size)).mass(mass).friction(grip).rotation(heading);
        let slider = slider.position(heading * Vec3::new(-2.0, 0.1 * size, 0.3)).velocity(heading * Vec3::X * speed);
        let (mut world, [_, slider]) = world_of(Settings::default(), [ground, slider]);
        world.run(150);
        let stop = (heading.inverse() * world.get(slider).position()).x;
        assert_near(stop, speed * speed / (2.0 * G * grip), 0.15);
    }
}

#[test]
fn a_ball_bounces_as_the_triangle_under_it_says() {
    let mut dice = Dice(3);
    for _ in 0..4 {
        let (bounce, own, speed) = (dice.between(0.5, 0.9), dice.between(0.2, 0.4), dice.between(3.0, 30.0));
        let materials = [SurfaceMaterial::default().restitution(bounce), SurfaceMaterial::new("as the collider")];
        let ground = BodyDesc::fixed(two_halves(materials, &mut dice)).restitution(own);
        let [left, right] = [-3.0, 3.0].map(|x| ball([x, 1.0, dice.between(-5.0, 5.0)]).velocity(Vec3::NEG_Y * speed));
        let (mut world, [_, left, right]) = world_of(weightless(), [ground, left, right]);
        world.run(20);
        assert_near(world.get(left).velocity().y, bounce * speed, 0.02 * speed);
        assert_near(world.get(right).velocity().y, own * speed, 0.02 * speed);
    }
}

#[test]
fn a_plank_across_a_border_has_a_contact_on_each_material_and_is_held_by_the_rough_one() {
    let mut dice = Dice(4);
    for _ in 0..4 {
        let (length, mass) = (dice.between(0.5, 4.0), dice.between(0.1, 500.0));
        let plank = BodyDesc::dynamic(cuboid(length, 0.05, 0.4)).position([0.0, 0.025, 0.3]).mass(mass).friction(1.0);
        let ground = BodyDesc::fixed(two_halves(grips([0.0, 1.0]), &mut dice));
        let (mut world, [_, plank]) = world_of(sleepless().gravity([0.15 * G, -G, 0.0]), [ground, plank]);
        world.run(90);
        let mut contacts: Vec<_> = world.contacts().collect();
        contacts.sort_by_key(|contact| contact.material);
        assert!(contacts.iter().map(|contact| contact.material).eq([Some(0), Some(1)]));
        assert_near(contacts[0].force.x, 0.0, 1e-3 * mass);
        assert_near(contacts[1].force.x, -0.15 * G * mass, 0.03 * mass);
        assert_near(world.get(plank).position().x, 0.0, 0.002);
    }
}

#[test]
fn a_creeping_body_feels_the_next_material_within_millimetres() {
    let mut dice = Dice(5);
    for _ in 0..8 {
        let (radius, speed) = (dice.between(0.2, 1.0), dice.between(0.01, 0.03));
        let start = Vec3::new(dice.between(-0.03, -0.01), radius, 0.4);
        let ball = BodyDesc::dynamic(sphere(radius)).position(start).velocity(Vec3::X * speed);
        let ground = BodyDesc::fixed(two_halves(grips([0.0, 0.0]), &mut dice));
        let (mut world, [_, ball]) = world_of(sleepless(), [ground, ball]);
        world.step();
        while world.get(ball).position().x < 0.02 {
            let (x, material) = (world.get(ball).position().x, world.contacts().next().unwrap().material);
            assert!(x.abs() < 0.003 || material == Some(u8::from(x > 0.0)), "{material:?} at {x}");
            world.step();
            assert!(world.step_count() < 400);
        }
    }
}

/// Bumpy terrain and a mesh, each alone, and the mesh two compounds deep.
fn grounds(dice: &mut Dice) -> [ShapeDesc; 4] {
    let materials = || grips([0.3, 0.9]);
    let heights: Vec<f32> = (0..81).map(|_| dice.between(-0.02, 0.02)).collect();
    let field = ShapeDesc::from(HeightfieldDesc::new(heights, [9, 9])).materials(materials());
    let mesh = ShapeDesc::triangles(shuffled_grid(8, dice).concat()).materials(materials());
    let field = field.material_indices((0..64).map(|_| dice.below(2) as u8));
    let mesh = mesh.material_indices((0..128).map(|_| dice.below(2) as u8));
    let far = || ShapeDesc::sphere(1.0).position([50.0, 0.0, 0.0]);
    let inner = ShapeDesc::static_compound([far(), mesh.clone().user_data(9).rotation(turn(Vec3::Y, 90.0))]);
    let nested = [far(), far(), inner];
    [field, mesh, ShapeDesc::static_compound(nested.clone()), ShapeDesc::mutable_compound(nested)]
}

#[test]
fn contacts_events_the_hook_and_characters_name_what_a_ray_finds() {
    let mut dice = Dice(6);
    for ground in grounds(&mut dice).iter().flat_map(|ground| [ground; 4]) {
        let kind = [BodyKind::Static, BodyKind::Kinematic][dice.below(2)];
        let ground = BodyDesc::new(kind).shape(ground.clone()).contact_hook(true);
        let (mut world, [ground]) = world_of(Settings::default(), [ground]);
        // This is well inside a triangle, whichever way the quad's diagonal runs.
        let spot = Vec3::new(dice.below(6) as f32 - 2.5, 0.0, dice.below(6) as f32 - 2.8);
        let hit = ray_down(&world, spot);
        assert!(hit.triangle.is_some() && hit.material.is_some());
        let expected = (ground, Some(hit.sub_shape), hit.triangle);
        let named = |side: Side| (side.body, side.sub_shape, side.triangle);

        let shape = if dice.flip() { sphere(0.05) } else { cube(0.1) };
        let desc = BodyDesc::dynamic(shape).position(spot + 0.2 * Vec3::Y).velocity(Vec3::Y * dice.between(-9.0, 0.0));
        let body = world.add_body(desc).unwrap();
        let (mut hooked, mut begun) = (Vec::new(), Vec::new());
        for _ in 0..20 {
            world.step_with_hook(|contact| hooked.push((named(contact.first()), contact.material())));
            for event in world.events_for(body) {
                if let EventKind::ContactBegin { first, second, material, .. } = event.kind {
                    begun.push((first.triangle, named(second), material));
                }
            }
        }
        assert_eq!(
            (hooked.last(), &begun[..]),
            (Some(&(expected, hit.material)), &[(None, expected, hit.material)][..])
        );
        let contacts = world.contacts_of(body).unwrap().map(|contact| (named(contact.second), contact.material));
        assert_eq!(contacts.collect::<Vec<_>>(), [(expected, hit.material)]);

        // The end names them too, also in a world that is read from bytes.
        let mut loaded = World::new();
        loaded.restore(&Snapshot::from_bytes(&world.snapshot().to_bytes()).unwrap());
        for world in [&mut world, &mut loaded] {
            world.step();
            world.remove_body(body).unwrap();
            world.step();
            let ended = world.events_for(ground).filter_map(|event| match event.kind {
                EventKind::ContactEnd { first, .. } => Some(named(first)),
                _ => None,
            });
            assert_eq!(ended.collect::<Vec<_>>(), [expected]);
        }

        let walker = CharacterDesc::new(Shape::capsule(0.1, 0.5).unwrap()).position(spot + 0.5 * Vec3::Y);
        let walker = world.add_character(walker).unwrap();
        world.run(30);
        let under = world.character(walker).unwrap().ground().unwrap();
        assert_eq!((under.sub_shape, under.triangle, under.material), (hit.sub_shape, hit.triangle, hit.material));
    }
}

#[test]
fn a_rolling_ball_names_each_triangle_in_turn_and_its_end_repeats_the_first() {
    let mut dice = Dice(7);
    let ground = BodyDesc::fixed(ShapeDesc::triangles(shuffled_grid(8, &mut dice).concat()));
    let (mut world, [ground, ball]) = world_of(sleepless(), [ground, ball([-3.3, 0.5, 0.4]).velocity([4.0, 0.0, 0.0])]);
    let under = |world: &World, x: f32| {
        let from = world.get(ball).position() + Vec3::X * x;
        world.cast_ray(from, Vec3::NEG_Y, 1.0, QueryFilter::default().excluding(&[ball])).and_then(|hit| hit.triangle)
    };
    let (first, mut seen) = (under(&world, 0.0), Vec::new());
    while world.get(ball).position().x < 3.5 {
        let before = under(&world, 0.0);
        world.step();
        let triangle = world.contacts_of(ground).unwrap().next().unwrap().first.triangle;
        assert!([before, under(&world, 0.0)].contains(&triangle));
        seen.push(triangle);
    }
    seen.dedup();
    // It crosses six whole quads, and half of one at each end.
    assert_eq!(seen.len(), 14);
    world.edit(ball).teleport([0.0, 9.0, 0.0], Quat::IDENTITY).unwrap();
    world.step();
    let end = world.events_for(ground).next().unwrap().kind;
    assert!(matches!(end, EventKind::ContactEnd { first: side, .. } if side.triangle == first), "{end:?}");
}

#[test]
fn a_sheared_heightfield_keeps_its_triangles_and_materials() {
    let mut dice = Dice(8);
    let field = HeightfieldDesc::new(vec![0.0; 25], [5, 5]).materials(grips([0.1, 0.2])).holes([0, 6]);
    let field = Shape::heightfield(field.material_indices((0..16).map(|_| dice.below(2) as u8))).unwrap();
    let shear = Mat3::from_cols(Vec3::X, Vec3::Y, Vec3::new(0.5, 0.0, 1.0));
    let sheared = field.deformed(shear).unwrap();
    assert!(sheared.warnings().iter().map(|warning| warning.kind).eq([ShapeWarningKind::ShearedHeightfield]));
    let [plain, sheared] = [field, sheared].map(|shape| world_of(weightless(), [BodyDesc::fixed(shape)]).0);
    for _ in 0..200 {
        let from = dice.vector(2.0).with_y(1.0);
        let find = |world: &World, from| {
            world.cast_ray(from, Vec3::NEG_Y, 2.0, QueryFilter::default()).map(|hit| (hit.triangle, hit.material))
        };
        assert_eq!(find(&sheared, shear * from), find(&plain, from));
    }
}

#[test]
fn a_dynamic_mesh_warns_that_it_has_no_materials_and_has_them_again_when_static() {
    for strategy in [DynamicMeshStrategy::Convex, DynamicMeshStrategy::Decompose] {
        let mesh = ShapeDesc::from(cube(1.0).mesh()).materials([SurfaceMaterial::new("ice").friction(0.0)]);
        let (mut world, [body]) = world_of(weightless(), [BodyDesc::dynamic(mesh).dynamic_mesh_strategy(strategy)]);
        let is_about_materials = |kind: &WarningKind| matches!(kind, WarningKind::Shape(of) if of.kind == ShapeWarningKind::MeshMaterialsIgnored);
        assert!(world.warnings().iter().any(|warning| is_about_materials(&warning.kind)));
        assert_eq!(ray_down(&world, Vec3::ZERO).material, None);
        world.edit(body).set_kind(BodyKind::Static).unwrap();
        assert_eq!(ray_down(&world, Vec3::ZERO).material, Some(0));
    }
}

#[test]
fn materials_are_in_files_and_keys_and_bad_ones_are_refused() {
    let text = |rest: &str| {
        format!(r#"{{"type": "trimesh", "vertices": [0,0,0, 0,0,1, 1,0,1, 1,0,0], "indices": [0,1,2, 0,2,3]{rest}}}"#)
    };
    let read = |rest: &str| ShapeDesc::from_json(&text(rest)).unwrap();
    let plain = read("");
    let icy = plain.clone().materials([SurfaceMaterial::new("ice").friction(0.02)]);
    let half = icy.clone().material_indices([None, Some(0)]);
    assert_eq!(read(r#", "materials": [{"name": "ice", "friction": 0.02}], "materialIndices": [null, 0]"#), half);
    assert_eq!(ShapeDesc::from_json(&half.to_json().unwrap()).unwrap(), half);
    assert_eq!(read(r#", "materials": null, "materialIndices": []"#).key(), plain.key());
    assert!(!plain.to_json().unwrap().contains("material"));
    assert!(plain.key() != icy.key() && icy.key() != half.key());

    let refused = |desc: ShapeDesc, words: &[&str]| assert_refused(desc.build().map_err(Into::into), words);
    refused(icy.clone().material_indices([0]), &["materialIndices", "1 material indices", "2 triangles"]);
    refused(icy.material_indices([0, 1]), &["materialIndices[1]", "only 1 materials"]);
    refused(plain.clone().material_indices([0, 0]), &["materialIndices[0]", "only 0 materials"]);
    refused(plain.clone().materials(grips([0.1, 0.2])), &["materialIndices", "0 material indices"]);
    refused(plain.clone().materials(grips([0.1, -1.0])), &["materials[1].friction", "-1"]);
    refused(plain.materials(vec![SurfaceMaterial::default(); 257]), &["materials", "256"]);
}
