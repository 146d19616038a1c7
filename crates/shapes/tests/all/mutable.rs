use drystone_geom::Pose;
use drystone_shapes::*;
use glam::Vec3;

use crate::kit::*;

fn child(dice: &mut Dice, number: u32) -> ShapeDesc {
    let desc = match dice.below(5) {
        0 => ShapeDesc::sphere(0.7),
        1 => ShapeDesc::convex([(); 6].map(|()| dice.vector(1.0))),
        2 => ShapeDesc::static_compound(
            (0..dice.below(3)).map(|at| ShapeDesc::cone(0.5, 1.0).position([at as f32, 0.0, 0.0])),
        ),
        _ => ShapeDesc::cuboid(dice.vector(1.0).abs() + 0.2).offset_center_of_mass(dice.vector(0.1)),
    };
    desc.position(dice.vector(3.0)).rotation(dice.rotation()).user_data(number)
}

#[test]
fn an_edited_compound_equals_a_freshly_built_one_and_other_holders_see_no_change() {
    let decorators: [fn(ShapeDesc) -> ShapeDesc; 3] = [
        |desc| desc,
        |desc| desc.scaled([-2.0; 3]),
        |desc| desc.offset_center_of_mass(Vec3::X).scaled([1.0, 2.0, 0.5]),
    ];
    let mut dice = Dice::new(8);
    for decorate in decorators {
        let (mut shape, mut model) = (decorate(ShapeDesc::mutable_compound([])).build().unwrap(), Vec::new());
        for number in 1..200 {
            let (before, held) = ((shape.desc(), shape.mass_properties()), shape.clone());
            match (dice.below(5), dice.below(model.len().max(1))) {
                (0, index) if !model.is_empty() => {
                    assert_eq!(shape.remove_sub_shape(index).unwrap(), model.remove(index))
                }
                (1 | 2, index) if !model.is_empty() => {
                    let (position, rotation) =
                        ((number % 3 != 0).then(|| dice.vector(3.0)), (number % 3 != 1).then(|| dice.rotation()));
                    shape.modify_sub_shape(index, position, rotation).unwrap();
                    let moved: &mut ShapeDesc = &mut model[index];
                    (moved.position, moved.rotation) =
                        (position.unwrap_or(moved.position), rotation.unwrap_or(moved.rotation));
                }
                (at_end, index) => {
                    let (new, index) = (child(&mut dice, number), (at_end != 3).then_some(index));
                    assert_eq!(shape.add_sub_shape(new.clone(), index), Ok(index.unwrap_or(model.len())));
                    model.insert(index.unwrap_or(model.len()), new);
                }
            }
            assert_eq!((held.desc(), held.mass_properties()), before);
            if number % 10 != 0 {
                continue;
            }
            let fresh = decorate(ShapeDesc::mutable_compound(model.clone())).build().unwrap();
            let fixed = decorate(ShapeDesc::static_compound(model.clone())).build().unwrap();
            assert!(shape == fresh && shape.bounds() == fresh.bounds());
            assert_weighs(shape.mass_properties(), fresh.mass_properties(), 1e-6);
            assert_weighs(shape.mass_properties(), fixed.mass_properties(), 1e-4);
            for origin in [(); 30].map(|()| dice.vector(1.0).normalize() * 30.0) {
                let hit = |shape: &Shape| {
                    cast(shape, origin, -origin).map(|hit| (hit.distance, shape.sub_shape_of(hit.part).unwrap()))
                };
                assert_eq!(hit(&shape), hit(&fresh));
                assert_eq!(hit(&shape).map(|hit| hit.1), hit(&fixed).map(|hit| hit.1));
            }
        }
    }
}

#[test]
fn inserting_again_and_again_at_one_place_keeps_the_order() {
    let (mut shape, mut model) = (Shape::mutable_compound([]).unwrap(), Vec::new());
    for number in 0..3000 {
        let index = [model.len().min(1), model.len() / 2, 0][number as usize / 1000];
        shape
            .add_sub_shape(ShapeDesc::sphere(0.4).position([number as f32, 0.0, 0.0]).user_data(number), Some(index))
            .unwrap();
        model.insert(index, number);
    }
    assert!(shape.as_mutable_compound().unwrap().iter().map(|child| child.user_data).eq(model.iter().copied()));
    for (index, &number) in model.iter().enumerate() {
        let hit = cast(&shape, [number as f32, 5.0, 0.0], Vec3::NEG_Y).unwrap();
        assert_eq!(shape.sub_shape_of(hit.part).unwrap().index, index);
    }
}

#[test]
fn a_part_keeps_its_key_through_edits_and_through_a_rebuild() {
    let mut shape =
        Shape::mutable_compound((0..5).map(|at| ShapeDesc::sphere(0.4).position([at as f32, 0.0, 0.0]))).unwrap();
    let key_at = |shape: &Shape, x: f32| cast(shape, [x, 5.0, 0.0], Vec3::NEG_Y).unwrap().part;
    let (gone, kept) = (key_at(&shape, 0.0), key_at(&shape, 3.0));
    shape.remove_sub_shape(0).unwrap();
    shape.add_sub_shape(ShapeDesc::sphere(0.4), None).unwrap();
    shape.modify_sub_shape(2, Some(Vec3::X * 7.0), None).unwrap();
    assert_eq!(
        (key_at(&shape, 7.0), shape.sub_shape_of(kept).unwrap().index, shape.sub_shape_of(gone)),
        (kept, 2, None)
    );

    let rebuilt = shape.desc().build().unwrap();
    assert_eq!(key_at(&rebuilt.with_part_keys(&shape.part_keys()).unwrap(), 7.0), kept);
    assert!(rebuilt.with_part_keys(&[1, 1, 2, 3, 4, 9]).is_err() && rebuilt.with_part_keys(&[1]).is_err());
}

#[test]
fn a_bad_edit_is_refused_and_changes_nothing() {
    let mut shape = Shape::mutable_compound([ShapeDesc::sphere(1.0).position(Vec3::X)]).unwrap();
    let before = shape.clone();
    assert_refused(shape.add_sub_shape(ShapeDesc::sphere(-1.0), None), "children[1].radius", &["-1"]);
    assert_refused(shape.add_sub_shape(ShapeDesc::sphere(1.0), Some(2)), "index", &["is 2", "only 1"]);
    assert_refused(shape.modify_sub_shape(0, Some(Vec3::NAN), None), "children[0].position.x", &["NaN"]);
    assert_refused(shape.remove_sub_shape(1), "index", &["is 1"]);
    shape.modify_sub_shape(0, Some(Vec3::X), None).unwrap();
    assert!(shape.ptr_eq(&before));
    assert_eq!(shape.sub_shape_transform(0), Ok(Pose { position: Vec3::X, ..Pose::IDENTITY }));
}

#[test]
fn other_shapes_say_to_build_a_mutable_compound() {
    let mut fixed = Shape::static_compound([ShapeDesc::sphere(1.0)]).unwrap();
    assert!(!fixed.is_mutable_compound() && fixed.as_mutable_compound().is_none());
    assert_refused(fixed.sub_shape_count(), "", &["staticCompound", "mutableCompound"]);
    assert_refused(fixed.add_sub_shape(ShapeDesc::sphere(1.0), None), "", &["mutableCompound"]);
    assert_refused(fixed.remove_sub_shape(0), "", &["mutableCompound"]);
}

#[test]
fn an_emptied_compound_has_no_mass_or_bounds() {
    let mut shape = Shape::mutable_compound([ShapeDesc::sphere(1.0), ShapeDesc::plane()]).unwrap();
    assert_eq!(top(&shape, 50.0, 0.0), Some(0.0));
    (0..2).for_each(|_| drop(shape.remove_sub_shape(0).unwrap()));
    assert!(shape.volume() == 0.0 && shape.bounds().is_empty() && top(&shape, 0.0, 0.0).is_none());
}
