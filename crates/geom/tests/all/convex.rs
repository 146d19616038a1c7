//! One convex shape: its sizes, bounds and nearest points.

use drystone_geom::{Convex, SupportMap, closest_point};
use glam::Vec3;

use crate::dice::Dice;
use crate::solids::{KINDS, direction, place, solid};

#[test]
fn a_bad_size_is_an_error_that_names_it() {
    let message =
        |result: Result<Convex, _>| result.map(drop).map_err(|error: drystone_geom::ConvexError| error.to_string());
    assert_eq!(message(Convex::cuboid([1.0, -2.0, 1.0])), Err("size.y must be finite and above 0, but is -2".into()));
    assert_eq!(message(Convex::capsule(1.0, f32::NAN)), Err("height must be finite and at least 0, but is NaN".into()));
    assert!(Convex::sphere(f32::INFINITY).is_err() && Convex::tapered_cylinder(0.0, 0.0, 1.0).is_err());
}

#[test]
fn bounds_and_reach_are_those_of_the_support_map() {
    let mut dice = Dice::new(1);
    for round in 0..50 * KINDS {
        let (shape, place) = (solid(&mut dice, round % KINDS, 1.0), place(&mut dice, 3.0));
        let bounds = shape.bounds_at(&place);
        for (axis, along) in Vec3::AXES.into_iter().enumerate() {
            let extreme = |direction: Vec3| place.point(shape.support(place.inverse_vector(direction)))[axis];
            assert!((bounds.max[axis] - extreme(along)).abs() + (bounds.min[axis] - extreme(-along)).abs() < 1e-5);
        }
        let along = direction(&mut dice);
        assert!(shape.support(along).distance(shape.center()) <= shape.outer_radius() + 1e-5);
        assert!((shape.extent(along) - shape.support(along).dot(along)).abs() < 1e-5);
        assert!(shape.contains(shape.center()));
    }
}

#[test]
fn rounding_leaves_the_faces_where_they_were() {
    let cone = Convex::tapered_cylinder(0.0, 1.0, 2.0).unwrap();
    let side = Vec3::new(2.0, 1.0, 0.0).normalize();
    for radius in [0.1, 0.5, 100.0] {
        let rounded = cone.clone().rounded(radius);
        assert!((rounded.extent(side) - cone.extent(side)).abs() < 1e-5);
        assert!((rounded.extent(Vec3::NEG_Y) - 1.0).abs() < 1e-5);
        assert!(rounded.extent(Vec3::Y) < 0.9);
    }
    assert_eq!(Convex::cuboid([1.0, 2.0, 3.0]).unwrap().rounded(9.0).radius(), 0.5);
}

#[test]
fn closed_forms_find_the_nearest_point_that_the_search_finds() {
    let mut dice = Dice::new(2);
    for round in 0..400 * KINDS {
        let (shape, point) = (solid(&mut dice, round % KINDS, 1.0), dice.vector() * 1.2);
        let (own, searched) = (shape.closest_point(point), closest_point(&shape, point));
        assert!((own.distance(point) - searched.distance(point)).abs() < 1e-5, "{shape:?} {point}");
        assert!(own.distance(searched) < 3e-3, "{shape:?} {point}");
        assert!(
            shape.contains(point) == (searched == point)
                || searched.distance(point) < 1e-5
                || !shape.contains(point * 1.001)
        );
    }
}
