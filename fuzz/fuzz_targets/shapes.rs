//! A descriptor is refused clearly, or gives a shape that is sound and stays so when scaled or edited.
#![no_main]

use drystone::glam::{Vec2, Vec3};
use drystone::{DescribeOptions, DynamicMeshStrategy, Geometry, Shape, ShapeDesc, ShapeError};
use drystone_fuzz::geometry::magnitude;
use drystone_fuzz::{Input, shown, worlds};

fn check(shape: &Shape) {
    let (mass, bounds, desc) = (shape.mass_properties(), shape.bounds(), shape.desc());
    assert!(!mass.inertia.is_nan() && mass.center.is_finite(), "the mass is not a number: {mass:?}");
    assert!(mass.mass >= 0.0 && mass.mass.is_finite(), "a bad volume: {mass:?}");
    assert!(mass.mass > 0.0 || !shape.has_volume(), "a solid weighs nothing");
    let read = ShapeDesc::from_json(&desc.to_json().unwrap()).unwrap();
    assert!(read == desc && read.key() == desc.key(), "JSON changed the descriptor");
    // Making the mesh takes far longer than all the rest.
    if desc.key().is_multiple_of(8) && bounds.size().is_finite() {
        let room = bounds.grown(2e-3 * magnitude(bounds));
        assert!(room.contains(&shape.mesh().bounds()), "the surface is outside the bounds");
    }
}

fn described(input: &mut Input) -> Result<ShapeDesc, ShapeError> {
    let [a, b, c] = [(); 3].map(|()| input.between(0.0, 2.0));
    let outline =
        |input: &mut Input| input.list(2, 8, |input| Vec2::new(input.between(0.0, 2.0), input.between(0.0, 2.0)));
    let geometry = shown(match input.below(10) {
        0 => Geometry::cuboid([a, b, c]),
        1 => Geometry::capsule(a, b),
        2 => Geometry::tapered_cylinder(a, b, c),
        3 => Geometry::dodecahedron(a),
        4 => Geometry::plane([a, b]),
        5 => Geometry::ring(a, b),
        6 => Geometry::torus(a, b),
        7 => Geometry::triangle([(); 3].map(|()| input.vector(1.0))),
        8 => Geometry::lathe(outline(input), input.below(9) as u32),
        _ => Geometry::extrusion(outline(input), a),
    });
    let mut options = DescribeOptions::new().scenery(input.flip());
    options.shape_type = input.sometimes(Input::any);
    Ok(geometry.describe(&shown(options))?.unwrap_or_else(ShapeDesc::plane))
}

fn edit(shape: &mut Shape, input: &mut Input) -> Result<(), ShapeError> {
    let index = input.below(4);
    match shown((input.below(5), index)).0 {
        0 => *shape = shape.scaled(shown((input.vector(2.0) + 0.25) * input.magnitude(-6, 6)))?,
        1 => *shape = shape.scaled(shown(Vec3::new(1.0, input.magnitude(-6, 6), input.magnitude(-6, 6))))?,
        2 => drop(shape.add_sub_shape(shown(input.any()), Some(index))?),
        3 => shape.modify_sub_shape(index, Some(shown(input.vector(2.0))), shown(input.sometimes(Input::rotation)))?,
        _ => drop(shape.remove_sub_shape(index)?),
    }
    Ok(())
}

fn run(input: &mut Input) -> Result<(), ShapeError> {
    let desc = shown(if input.one_in(4) { described(input)? } else { input.any() });
    let mut shape = desc.build()?;
    assert!(shape.desc() == desc, "building changed the descriptor");
    check(&shape);
    for _ in 0..input.below(4) {
        let before = shape.desc();
        if let Err(error) = edit(&mut shape, input) {
            worlds::check_message(&error);
            assert!(shape.desc() == before, "a refused edit changed the shape");
            continue;
        }
        check(&shape);
        let fresh = shape.desc().build().expect("an edited shape builds afresh");
        assert!((fresh.volume() - shape.volume()).abs() <= 1e-3 * fresh.volume(), "an edit and a fresh build differ");
    }
    let solid = shape.for_dynamic_body(DynamicMeshStrategy::Convex)?;
    assert!(solid.is_all_convex());
    if !solid.ptr_eq(&shape) {
        check(&solid);
    }
    Ok(())
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Err(error) = run(&mut Input::new(bytes)) {
        worlds::check_message(&error);
    }
});
