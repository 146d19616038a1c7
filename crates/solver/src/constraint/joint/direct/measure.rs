//! The rows' coordinates and Jacobians at the present poses, and their curvature over the coming substep.
//!
//! `coordinate.rs` has the single rows, and the way from a gradient to a Jacobian. With `d` the offset and `q` the
//! rotation between the frames, and `p` each axis of the first frame across the lock's own, the locks are:
//!
//! ```text
//! point    C = d                                            3 rows, along the world's axes
//! line     C = d · p                                        2 rows
//! hinge    C = 2 sin(θ / 2) (axis of the swing) · p         2 rows, with θ the angle of the swing
//! weld     C = 2 q.xyz                                      3 rows
//!
//! curvature = (C(predicted poses) − C − h J v) / h
//! ```

use std::f32::consts::TAU;

use drystone_geom::simd::{Isa, Wide, WideQuat, WideVec3};
use glam::Vec3;

use super::{BlockKind, JointRowBlock, JointRowBlocks};
use crate::batch::{StepContext, displacements};
use crate::constraint::joint::compile::{Coordinate, ElementKind};
use crate::constraint::joint::coordinate::{JointPose, next_axis, whole_turns};
use crate::constraint::rows::{RowBlock, RowLanes};
use crate::tolerances::{CURVATURE_TOLERANCE, MAX_ANGULAR_CURVATURE, MIN_HINGE_AXIS_SUM};

/// Measures the rows at the present poses. Or, if `ahead`, takes their curvature from the predicted poses into their
/// biases, and flags the lanes where that has changed.
#[inline(always)]
pub(crate) fn measure<I: Isa>(isa: I, step: &StepContext, ahead: bool, joint_rows: &mut JointRowBlocks) {
    let poses = if ahead { step.predictions } else { step.displacements };
    for ((lanes, block), (row_lanes, rows)) in joint_rows.selected() {
        let (kind, ends) = (lanes.kind, &row_lanes.ends);
        rows.flagged = 0;
        for at in (0..usize::from(row_lanes.count)).step_by(I::LANES) {
            let (shift, turns) = displacements([poses.gather(isa, (ends, 0), at), poses.gather(isa, (ends, 1), at)]);
            let (mut arms, mut gap) = ([shift; 2], shift);
            if kind.linear {
                let anchors = [WideVec3::load(isa, &block.anchors[0], at), WideVec3::load(isa, &block.anchors[1], at)];
                let swung = [turns[0].displacement(anchors[0]), turns[1].displacement(anchors[1])];
                arms = [anchors[0] + swung[0], anchors[1] + swung[1]];
                gap = WideVec3::load(isa, &block.gap, at) + (shift + (swung[1] - swung[0]));
            }
            let (values, directions) = if kind.is_point() {
                (
                    [gap.x, gap.y, gap.z],
                    [WideVec3::splat(isa, Vec3::X), WideVec3::splat(isa, Vec3::Y), WideVec3::splat(isa, Vec3::Z)],
                )
            } else {
                let start =
                    [WideQuat::load(isa, &block.rotations[0], at), WideQuat::load(isa, &block.rotations[1], at)];
                let mut pose = JointPose::new(gap, [turns[0] * start[0], turns[1] * start[1]]);
                if let Some(index) = kind.hinge().filter(|_| !ahead) {
                    let before = [isa.load(&block.hinge_twist, at), isa.load(&block.hinge_turns, at)];
                    let [twist, turns] =
                        pose.follow_hinge(WideVec3::load(isa, &block.elements[index].axis, at), before);
                    twist.store(&mut block.hinge_twist, at);
                    turns.store(&mut block.hinge_turns, at);
                }
                let (values, directions) = coordinates(kind, block, at, &pose);
                // The axes turn with the first body, so its lever arm reaches all the way to the second frame. A
                // distance does not turn with it, so there the arm leaves out the part of the gap that is measured.
                arms[0] += if kind.is_distance() { gap - directions[0] * values[0] } else { gap };
                (values, directions)
            };
            if ahead {
                take_curvature(step, kind, block, (row_lanes, rows), at, values);
                continue;
            }
            for k in 0..3 {
                values[k].store(&mut block.values[k], at);
                for side in 0..2 {
                    let (jacobian, direction) =
                        (&mut rows.jacobians[side], if side == 0 { -directions[k] } else { directions[k] });
                    if kind.linear {
                        direction.store(&mut jacobian.linear[k], at);
                        arms[side].cross(direction).store(&mut jacobian.angular[k], at);
                    } else {
                        direction.store(&mut jacobian.angular[k], at);
                    }
                }
            }
        }
    }
}

/// Each row's coordinate, and its gradient in world axes.
#[inline(always)]
fn coordinates<I: Isa>(
    kind: BlockKind,
    block: &JointRowBlock,
    at: usize,
    pose: &JointPose<I>,
) -> ([Wide<I>; 3], [WideVec3<I>; 3]) {
    let isa = pose.gap.x.isa();
    let (mut values, mut directions) = ([isa.splat(0.0); 3], [WideVec3::zero(isa); 3]);
    for index in 0..kind.len() {
        let ((kind, row), element) = (kind.element(index), &block.elements[index]);
        match kind {
            ElementKind::Drive(coordinate) | ElementKind::Limit(coordinate) => {
                (values[row], directions[row]) = pose.coordinate(coordinate, element, at);
                if coordinate == Coordinate::Distance {
                    [directions[1], directions[2]] =
                        across(pose, WideVec3::load(isa, &element.axis, at), directions[row]);
                }
            }
            // Locks stay near zero, so their gradients need only be right to first order. Unlike the exact ones, these
            // never vanish, and a large error is still corrected.
            ElementKind::Hinge => {
                let axis = WideVec3::load(isa, &element.axis, at);
                let (second, mut other) = (pose.relative.rotate(axis), axis);
                let scale = 1.0 / (axis + second).length().at_least(MIN_HINGE_AXIS_SUM);
                // The swing as 2 sin(θ / 2) along its axis, and the two cross axes carried along by it.
                let (swing, middle) = (axis.cross(second) * (scale * 2.0), (axis + second) * (scale * scale * 2.0));
                for k in 0..2 {
                    other = next_axis(other);
                    (values[k], directions[k]) =
                        (swing.dot(other), pose.first.rotate(other - middle * second.dot(other)));
                }
            }
            ElementKind::Line => {
                let mut other = WideVec3::load(isa, &element.axis, at);
                for k in 0..2 {
                    other = next_axis(other);
                    directions[k] = pose.first.rotate(other);
                    values[k] = pose.gap.dot(directions[k]);
                }
            }
            ElementKind::Weld | ElementKind::Point => {
                let (WideVec3 { x, y, z }, half) = (pose.relative.xyz, pose.first.rotate(pose.relative.xyz));
                values = [x + x, y + y, z + z];
                directions = pose.first.axes();
                for direction in &mut directions {
                    *direction += half.cross(*direction);
                }
            }
        }
    }
    (values, directions)
}

/// The directions in which a move turns a distance's own direction: two, or for a tube one and a zero.
#[inline(always)]
fn across<I: Isa>(pose: &JointPose<I>, marked: WideVec3<I>, direction: WideVec3<I>) -> [WideVec3<I>; 2] {
    let isa = marked.x.isa();
    let along_tube = pose.first.rotate(WideVec3::splat(isa, Vec3::ONE) - marked);
    let (is_tube, [first, second]) =
        (along_tube.dot(along_tube).is_positive(), crate::batch::perpendiculars(direction));
    [
        WideVec3::select(is_tube, along_tube.cross(direction), first),
        WideVec3::select(is_tube, WideVec3::zero(isa), second),
    ]
}

#[inline(always)]
fn take_curvature<I: Isa>(
    step: &StepContext,
    kind: BlockKind,
    block: &mut JointRowBlock,
    (row_lanes, rows): (&RowLanes, &mut RowBlock),
    at: usize,
    predicted: [Wide<I>; 3],
) {
    let (isa, timing) = (predicted[0].isa(), &step.timing);
    let speeds = rows.speeds(isa, step.velocities, row_lanes, at);
    for index in 0..kind.len() {
        let (element, first) = kind.element(index);
        let count = match element {
            // A hinge's angle is the integral of its speed.
            ElementKind::Drive(_) | ElementKind::Limit(Coordinate::HingeAngle) => 0,
            ElementKind::Limit(_) => 1,
            _ => element.rows(),
        };
        for k in first..(first + count).min(3) {
            let row = &mut rows.rows[k];
            let mut bend = predicted[k] - isa.load(&block.values[k], at) - speeds[k] * timing.substep;
            if !kind.linear {
                bend -= whole_turns(bend) * TAU;
                bend = bend.abs().lt(isa.splat(MAX_ANGULAR_CURVATURE)).keep(bend);
            }
            let curvature = (!isa.load(&row.compliance, at).is_positive()).keep(bend * timing.correction_rate);
            let change = curvature - isa.load(&block.curvatures[k], at);
            curvature.store(&mut block.curvatures[k], at);
            for bias in &mut row.biases {
                (isa.load(bias, at) + change).store(bias, at);
            }
            let matters =
                (change * isa.load(&row.side, at)).abs().gt(isa.splat(CURVATURE_TOLERANCE * timing.correction_rate));
            rows.flagged |= matters.bits() << at;
        }
    }
}
