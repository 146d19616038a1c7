use drystone_geom::{Hull, MassProperties, Pose, math};
use glam::{Mat3, Quat, Vec3};

use crate::dice::Dice;

fn cube_at(position: [f32; 3]) -> MassProperties {
    MassProperties::cuboid(Vec3::ONE).transformed(&Pose::new(position, Quat::IDENTITY))
}

#[test]
fn three_stacked_cubes_weigh_as_one_tall_box() {
    let stack: MassProperties = [-1.0, 0.0, 1.0].map(|y| cube_at([0.0, y, 0.0])).into_iter().sum();
    assert!(stack.inertia.abs_diff_eq(Mat3::from_diagonal(Vec3::new(2.5, 0.5, 2.5)), 1e-6));
    assert!(stack.inertia.abs_diff_eq(MassProperties::cuboid([1.0, 3.0, 1.0]).inertia, 1e-6));
}

#[test]
fn an_ell_has_a_positive_product_of_inertia() {
    let ell = cube_at([0.0; 3]) + cube_at([1.0, 0.0, 0.0]) + cube_at([0.0, 1.0, 0.0]);
    assert!(ell.center.abs_diff_eq(Vec3::new(1.0, 1.0, 0.0) / 3.0, 1e-6));
    let sixths = Mat3::from_cols_array(&[7.0, 2.0, 0.0, 2.0, 7.0, 0.0, 0.0, 0.0, 11.0]);
    assert!(ell.inertia.abs_diff_eq(sixths / 6.0, 1e-6));
    assert!((ell.inertia_about([0.0; 3]).z_axis.z - 2.5).abs() < 1e-6);
}

#[test]
fn a_new_mass_scales_the_inertia() {
    assert_eq!(cube_at([0.0; 3]).with_mass(15.0).inertia, Mat3::from_diagonal(Vec3::splat(2.5)));
    assert_eq!(MassProperties::ZERO.with_mass(2.0).inertia, Mat3::ZERO);
}

#[test]
fn the_hull_of_a_placed_box_weighs_as_the_box_and_gives_its_axes_back() {
    let mut dice = Dice::new(4);
    for _ in 0..500 {
        let (size, pose) = (
            dice.vector().abs() + 0.1,
            Pose::new(dice.vector() * 3.0, math::from_rotation_vector(dice.vector() * 3.0)),
        );
        let corner =
            |bits: u32| pose.transform_point(size * Vec3::from([0, 1, 2].map(|axis| (bits >> axis & 1) as f32 - 0.5)));
        let found = Hull::new(&(0..8).map(corner).collect::<Vec<_>>()).unwrap().mass_properties();
        let (mass, squares) = (size.element_product(), size * size);
        let moments = (squares.element_sum() - squares) * mass / 12.0;
        let tensor = |moments, axes| {
            math::rotation_matrix(axes) * Mat3::from_diagonal(moments) * math::rotation_matrix(axes).transpose()
        };
        let slack = 1e-4 * moments.max_element();
        assert!((found.mass / mass - 1.0).abs() < 1e-4 && found.center.abs_diff_eq(pose.position, 1e-5));
        assert!(found.inertia.abs_diff_eq(tensor(moments, pose.rotation), slack));

        let (principal, axes) = found.principal_axes();
        assert!(found.inertia.abs_diff_eq(tensor(principal, axes), 0.02 * slack));
        assert!((principal.min_element() - moments.min_element()).abs() < slack);
    }
}

#[test]
fn a_diagonal_tensor_keeps_its_axes() {
    let plank = MassProperties::cuboid([3.0, 1.0, 2.0]);
    assert_eq!(plank.principal_axes(), (Vec3::new(2.5, 6.5, 5.0), Quat::IDENTITY));
}
