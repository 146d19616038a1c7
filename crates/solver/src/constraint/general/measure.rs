//! A constraint's place in a batch, and what it is shown of its bodies there.

use std::sync::Arc;

use drystone_geom::math;
use glam::{Mat3, Quat, Vec3};

use super::{ConstraintFrame, ConstraintKind, MAX_ENDS, MAX_ROWS, Substep};
use crate::batch::{BodyRows, StepContext, column};
use crate::body::free_axes;

/// A constraint's place in a batch.
#[derive(Clone)]
pub(crate) struct PlannedConstraint {
    pub batch: u32,
    pub id: u32,
    pub kind: ConstraintKind,
    pub table: Option<Arc<[f64]>>,
    /// Each end's body, as a row of the batch. An end that it does not have is the world's.
    pub bodies: [u32; MAX_ENDS],
}

impl PlannedConstraint {
    pub(super) fn substep<'a>(
        &'a self,
        step: &StepContext,
        frames: &'a [ConstraintFrame; MAX_ENDS],
        forces: [f32; MAX_ROWS],
    ) -> Substep<'a> {
        let frames = &frames[..step.store.constraint_links[self.id as usize].ends().len()];
        Substep { frames, forces, seconds: step.timing.substep, table: self.table.as_deref().unwrap_or_default() }
    }
}

/// Linear and angular.
#[inline]
pub(crate) fn velocity(step: &StepContext, body: u32) -> [Vec3; 2] {
    let [x, y, z, _, wx, wy, wz, _] = step.velocities.all()[body as usize].get().0;
    [Vec3::new(x, y, z), Vec3::new(wx, wy, wz)]
}

/// `M⁻¹` times an impulse and an angular impulse.
#[inline]
pub(crate) fn response(step: &StepContext, body: u32, [linear, angular]: [Vec3; 2]) -> [Vec3; 2] {
    let (inverse_mass, inverse_inertia) = inverse_masses(step, body);
    [linear * inverse_mass, inverse_inertia * angular]
}

/// A body's inverse mass along each world axis, and its inverse inertia.
#[inline]
pub(crate) fn inverse_masses(step: &StepContext, body: u32) -> (Vec3, Mat3) {
    let [.., inverse_mass, _, _, _, locks] = step.velocities.all()[body as usize].get().0;
    let [xx, yy, zz, xy, xz, yz, ..] = step.inertias.all()[body as usize].get().0;
    (free_axes(locks) * inverse_mass, Mat3::from_cols_array(&[xx, xy, xz, xy, yy, yz, xz, yz, zz]))
}

/// Adds to the linear and angular velocity of one of the batch's own bodies. Its baseline gets the change too, or that
/// would be repeated as part of the contacts' warm start.
#[inline]
pub(crate) fn change_velocity(step: &StepContext, body: u32, [linear, angular]: [Vec3; 2]) {
    for rows in [&step.velocities, &step.baselines] {
        let cell = &rows.all()[body as usize];
        let mut columns = cell.get();
        for axis in 0..3 {
            columns.0[column::LINEAR][axis] += linear[axis];
            columns.0[column::ANGULAR][axis] += angular[axis];
        }
        cell.set(columns);
    }
}

/// The ends' frames and their lever arms, with the bodies displaced as `poses` says.
pub(super) fn frames(
    step: &StepContext,
    planned: &PlannedConstraint,
    poses: BodyRows,
) -> ([ConstraintFrame; MAX_ENDS], [Vec3; MAX_ENDS]) {
    let (mut frames, mut arms) = ([ConstraintFrame::default(); MAX_ENDS], [Vec3::ZERO; MAX_ENDS]);
    for (index, end) in step.store.constraint_links[planned.id as usize].ends().iter().enumerate() {
        let body = planned.bodies[index];
        let [x, y, z, _, turn @ ..] = poses.all()[body as usize].get().0;
        let [_, _, _, _, start @ ..] = step.poses.all()[body as usize].get().0;
        let rotation = math::compose(Quat::from_array(turn), Quat::from_array(start));
        let (arm, [linear, angular]) = (math::rotate_f64(rotation, end.position), velocity(step, body));
        arms[index] = arm.as_vec3();
        frames[index] = ConstraintFrame {
            position: step.center(body) + Vec3::new(x, y, z).as_dvec3() + arm,
            rotation: math::compose(rotation, end.rotation),
            velocity: linear + angular.cross(arms[index]),
            angular_velocity: angular,
        };
    }
    (frames, arms)
}
