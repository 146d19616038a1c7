use drystone_geom::{Convex, EdgeKind, Heightfield, MeshError, Ray, Transform, TriMesh};
use glam::Vec3;

pub fn mesh_of(field: &Heightfield) -> TriMesh {
    let vertices: Vec<_> = field.triangles().flat_map(|triangle| triangle.vertices).collect();
    let triangles: Vec<_> = (0..vertices.len() as u32 / 3).map(|at| [3 * at, 3 * at + 1, 3 * at + 2]).collect();
    TriMesh::new(&vertices, &triangles, false).unwrap()
}

#[test]
fn bad_input_is_an_error_that_names_the_item() {
    let corners = [Vec3::ZERO, Vec3::Z, Vec3::X];
    let message =
        |vertices: &[Vec3], triangles: &[[u32; 3]]| TriMesh::new(vertices, triangles, false).unwrap_err().to_string();
    assert_eq!(TriMesh::new(&corners, &[], false).unwrap_err(), MeshError::NoTriangles);
    assert!(message(&corners, &[[0, 1, 2], [0, 1, 7]]).starts_with("triangle 1 has the index 7"));
    assert!(message(&[Vec3::ZERO, Vec3::NAN, Vec3::X], &[[0, 1, 2]]).starts_with("vertex 1 is [NaN"));
    assert!(message(&corners, &[[0, 1, 1]]).contains("degenerate"));
    assert!(message(&[Vec3::splat(1e9); 3], &[[0, 1, 2]]).contains("degenerate"));
}

#[test]
fn slivers_and_repeats_are_shed_and_spoil_nothing() {
    let flat = |x: f32, z: f32| Vec3::new(x, 0.0, z);
    let mut vertices = vec![flat(-5.0, -5.0), flat(-5.0, 5.0), flat(5.0, -5.0), flat(5.0, 5.0), flat(0.0, 0.0)];
    vertices.extend([flat(0.0, -1.0), flat(1e-7, 0.0), flat(0.0, 1.0), flat(0.9, 0.9), flat(0.9, 1.2), flat(1.2, 0.9)]);
    let mut triangles = vec![[0, 4, 3], [5, 7, 6], [0, 1, 2], [2, 1, 3]];
    triangles.extend([[8, 9, 10], [9, 10, 8]].repeat(5000));
    let mesh = TriMesh::new(&vertices, &triangles, false).unwrap();
    mesh.validate().unwrap();
    assert_eq!([mesh.triangle_count(), mesh.degenerate_count(), mesh.duplicate_count()], [3, 2, 9999]);

    let hit = mesh.cast_ray(&Ray::new([1.0, 5.0, 1.0], Vec3::NEG_Y, 10.0).unwrap()).unwrap();
    assert_eq!((hit.distance, hit.normal, hit.triangle), (5.0, Vec3::Y, Some(3)));
    let start = Transform { origin: Vec3::new(1.0, 5.0, 1.0), ..Transform::IDENTITY };
    let (hit, _) = mesh.cast_shape(&Convex::sphere(0.5).unwrap(), &start, Vec3::NEG_Y, 10.0).unwrap();
    assert_eq!(hit.distance, 4.5);
}

/// A globe of separate triangles, whose seam and poles meet only to within rounding.
fn globe(double_sided: bool) -> TriMesh {
    let point = |(around, down): (u32, u32)| {
        let ((s, c), (level, y)) = (
            libm::sincosf(around as f32 * std::f32::consts::TAU / 14.0),
            libm::sincosf(down as f32 * std::f32::consts::PI / 9.0),
        );
        Vec3::new(level * c, y, level * s) * 1.7 + 0.3
    };
    let corners = |(i, j)| [(i, j), (i + 1, j), (i, j + 1), (i + 1, j), (i + 1, j + 1), (i, j + 1)];
    let vertices: Vec<_> = (0..14 * 9).map(|at| (at % 14, at / 14)).flat_map(corners).map(point).collect();
    let triangles: Vec<_> = (0..vertices.len() as u32 / 3).map(|at| [3 * at, 3 * at + 1, 3 * at + 2]).collect();
    TriMesh::new(&vertices, &triangles, double_sided).unwrap()
}

#[test]
fn welding_closes_a_globe() {
    let mesh = globe(false);
    let (vertices, triangles) = mesh.to_indexed();
    assert_eq!([vertices.len(), triangles.len(), mesh.degenerate_count()], [14 * 8 + 2, 14 * 16, 28]);
    assert!(
        mesh.triangles()
            .flat_map(|triangle| triangle.edges)
            .all(|kind| matches!(kind, EdgeKind::Convex | EdgeKind::Flat))
    );
}

#[test]
fn no_ray_leaves_a_closed_mesh_through_a_vertex_or_an_edge() {
    let (two_sided, one_sided) = (globe(true), globe(false));
    for origin in [Vec3::splat(0.3), Vec3::new(0.71, -0.2, 0.13), Vec3::ZERO] {
        for triangle in two_sided.triangles() {
            let [a, b, c] = triangle.vertices;
            for target in [a, b, c, a.midpoint(b), b.midpoint(c), c.midpoint(a)] {
                let ray = Ray::new(origin, target - origin, 10.0).unwrap();
                let hit = two_sided.cast_ray(&ray).expect("no cracks");
                assert!((hit.distance - origin.distance(target)).abs() < 1e-5 && hit.normal.dot(ray.direction) < 0.0);
                assert_eq!(one_sided.cast_ray(&ray), None);
            }
        }
    }
}

#[test]
fn an_edge_is_judged_by_the_neighbour_that_bends_forward_most() {
    let kind = |heights: &[f32], reversed: bool, double_sided: bool| {
        let mut vertices = vec![Vec3::ZERO, Vec3::Z, Vec3::X];
        vertices.extend(heights.iter().map(|&height| Vec3::new(-1.0, height, 0.0)));
        let beside = (3..vertices.len() as u32).map(|tip| if reversed { [0, 1, tip] } else { [1, 0, tip] });
        let triangles: Vec<_> = [[0, 1, 2]].into_iter().chain(beside).collect();
        let mesh = TriMesh::new(&vertices, &triangles, double_sided).unwrap();
        mesh.triangles().find(|triangle| triangle.id == 0).unwrap().edges[0]
    };
    assert_eq!(kind(&[], false, false), EdgeKind::Open);
    assert_eq!(kind(&[-0.1], false, false), EdgeKind::Convex);
    assert_eq!(kind(&[-0.08], false, false), EdgeKind::Flat);
    assert_eq!(kind(&[0.1], false, false), EdgeKind::Concave);
    assert_eq!(kind(&[-9.0, 0.0], false, false), EdgeKind::Flat);
    assert_eq!(kind(&[0.0], true, false), EdgeKind::Open);
    assert_eq!(kind(&[0.1], true, true), EdgeKind::Concave);
}

#[test]
fn a_mesh_takes_at_most_48_bytes_a_triangle() {
    for side in [97, 130, 200] {
        let mesh = mesh_of(&Heightfield::new(side, side, &vec![0.0; side * side], Vec3::ONE).unwrap());
        assert!(
            mesh.memory_bytes() <= 48 * mesh.triangle_count(),
            "{side}: {}",
            mesh.memory_bytes() / mesh.triangle_count()
        );
    }
}
