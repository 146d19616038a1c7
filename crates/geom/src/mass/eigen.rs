//! The principal axes of an inertia tensor, by the Jacobi eigenvalue method: each rotation zeroes one off-diagonal
//! element, the largest first.

use glam::{DMat3, DVec3};

use crate::tolerances::OFF_DIAGONAL_RATIO;

/// Each rotation about squares the error, so this many are never needed.
const MAX_ROTATIONS: usize = 32;

/// The eigenvalues of a symmetric matrix, and the unit quaternion (x, y, z, w) that turns the axes onto its
/// eigenvectors. It uses square roots and no trigonometry, so its bits are the same on every platform.
pub(super) fn diagonalize(matrix: DMat3) -> (DVec3, [f64; 4]) {
    let mut m = matrix.to_cols_array_2d();
    let (mut vector, mut scalar) = (DVec3::ZERO, 1.0);
    for _ in 0..MAX_ROTATIONS {
        // Relative to its own diagonal, so that a rod's small moment is as exact as its large ones.
        let excess = |axis: usize| {
            let (p, q) = ((axis + 1) % 3, (axis + 2) % 3);
            m[p][q].abs() - OFF_DIAGONAL_RATIO * (m[p][p] * m[q][q]).abs().sqrt()
        };
        let axis = (1..3).fold(0, |best, axis| if excess(axis) > excess(best) { axis } else { best });
        if !(excess(axis) > 0.0) {
            break;
        }
        let (p, q) = ((axis + 1) % 3, (axis + 2) % 3);
        let cotangent = (m[p][p] - m[q][q]) / (2.0 * m[p][q]);
        let tangent = cotangent.signum() / (cotangent.abs() + (cotangent * cotangent + 1.0).sqrt());
        let cosine = 1.0 / (tangent * tangent + 1.0).sqrt();
        let sine = tangent * cosine;
        m[p][p] += tangent * m[p][q];
        m[q][q] -= tangent * m[p][q];
        (m[p][q], m[q][p]) = (0.0, 0.0);
        let (with_p, with_q) = (m[axis][p], m[axis][q]);
        (m[axis][p], m[axis][q]) = (cosine * with_p + sine * with_q, cosine * with_q - sine * with_p);
        (m[p][axis], m[q][axis]) = (m[axis][p], m[axis][q]);

        let half_cosine = (0.5 + 0.5 * cosine).sqrt();
        let turn = DVec3::AXES[axis] * (0.5 * sine / half_cosine);
        (vector, scalar) =
            (turn * scalar + vector * half_cosine + vector.cross(turn), scalar * half_cosine - vector.dot(turn));
    }
    (DVec3::new(m[0][0], m[1][1], m[2][2]), [vector.x, vector.y, vector.z, scalar])
}
