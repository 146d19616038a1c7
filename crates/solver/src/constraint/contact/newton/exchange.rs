//! Copies an island out of its batch's rows and blocks for the direct solver, and the solution back.

use drystone_geom::math::{self, Bounded};
use drystone_geom::simd::{Lanes, Row};
use glam::{Mat3, Vec3};

use super::law::{NewtonContact, RowValues, Spatial, Weights, each, sum};
use super::{Newton, NewtonBody};
use crate::batch::{BodyRows, StepContext, column, lane_of};
use crate::body::{PropertyRow, free_axes};
use crate::constraint::contact::{ContactBlock, ContactLanes, EXTRAS, MultiPoint, PointSet, SinglePoint};
use crate::tolerances::{MAX_NEWTON_PENALTY, MIN_INERTIA_DETERMINANT, NEWTON_PENALTY, NEWTON_RESTING_FRACTION};

pub(super) fn motion(rows: BodyRows, row: usize) -> Spatial {
    let [x, y, z, _, wx, wy, wz, _] = rows.all()[row].get().0;
    Spatial { linear: Vec3::new(x, y, z), angular: Vec3::new(wx, wy, wz) }
}

impl NewtonBody {
    /// A mass or a moment that is infinite comes out as not finite.
    fn read(step: &StepContext, row: usize) -> Self {
        let [xx, yy, zz, xy, xz, yz, inverse_mass, _] = step.inertias.all()[row].get().0;
        let free = Spatial {
            linear: free_axes(step.velocities.all()[row].get().0[column::LINEAR_LOCKS]),
            angular: free_axes(step.moments.all()[row].get().0[column::ANGULAR_LOCKS]),
        };
        // Scaled to about 1, so that the determinant is in range. Locked axes get any moment, as they are left out.
        let trace = if free.angular == Vec3::ZERO { 1.0 } else { xx + yy + zz };
        let inverse = Mat3::from_cols_array(&[xx, xy, xz, xy, yy, yz, xz, yz, zz]) * (1.0 / trace)
            + Mat3::from_diagonal(1.0 - free.angular);
        let size = bytemuck::cast_ref::<Row, PropertyRow>(&step.store.properties[step.slot(row) as usize]).size;
        let inertia =
            if inverse.determinant() > MIN_INERTIA_DETERMINANT { inverse.inverse() * (1.0 / trace) } else { Mat3::NAN };
        Self {
            mass: 1.0 / inverse_mass,
            inertia,
            least_moment: 1.0 / trace,
            free,
            radius: 0.5 * size,
            ..Self::default()
        }
    }
}

impl Newton {
    /// Starts on an island, from its velocities before forces act.
    pub fn read_bodies(&mut self, step: &StepContext) {
        let (own, read_only) = (step.own_slots.len(), step.read_only_slots.len());
        self.contacts.clear();
        self.bodies.clear();
        self.bodies.extend((0..own).map(|row| NewtonBody::read(step, row)));
        self.velocities.clear();
        self.velocities.extend((0..own + read_only).map(|row| motion(step.velocities, row)));
        self.mass = self.bodies.iter().map(|body| body.mass).sum();
        (self.time_step, self.thickness) = (step.timing.substep, f32::MAX);
    }

    pub fn read_contacts(
        &mut self,
        lanes: [&[ContactLanes]; 2],
        multi_point: &[ContactBlock<MultiPoint>],
        single_point: &[ContactBlock<SinglePoint>],
    ) {
        lanes[0].iter().zip(multi_point).for_each(|(lanes, block)| self.read_block(lanes, block));
        lanes[1].iter().zip(single_point).for_each(|(lanes, block)| self.read_block(lanes, block));
    }

    fn read_block<P: PointSet>(&mut self, lanes: &ContactLanes, block: &ContactBlock<P>) {
        let (points, extras) = (&block.patch.points()[..P::count(lanes)], lanes.flags & EXTRAS != 0);
        for lane in 0..usize::from(lanes.count) {
            let read = |lanes: &Lanes| lanes.0[lane];
            let used = each(|i| f32::from(points.get(i).is_some_and(|point| read(&point.effective_mass) > 0.0)));
            let of_points = |field: fn(&super::super::block::PointLanes) -> &Lanes, present: bool| {
                each(|i| if present && used[i] > 0.0 { read(field(&points[i])) } else { 0.0 })
            };
            let rare = extras.then(|| &*block.rare);
            let (gaps, distances) =
                (of_points(|point| &point.start, true), of_points(|point| &point.distance, P::MULTI_POINT));
            let (skin, rolling_arm, count) =
                (read(&block.skin), rare.map_or(0.0, |rare| read(&rare.rolling_arm)), sum(used).at_least(1.0));
            let penalty = (NEWTON_PENALTY * self.mass).at_most(MAX_NEWTON_PENALTY / read(block.lighter_inverse_mass()));
            let squared_radius = sum(each(|i| distances[i] * distances[i])) / count;
            let impulses = RowValues {
                points: of_points(|point| &point.impulse, true),
                slide: block.slide_impulse.each_ref().map(read),
                twist: if P::MULTI_POINT { read(&block.patch.spread().twist_impulse) } else { 0.0 },
                roll: rare.map_or([0.0; 3], |rare| rare.rolling_impulse.each_ref().map(read)).into(),
            };
            self.thickness = self.thickness.at_most(read(&block.thickness));
            self.contacts.push(NewtonContact {
                bodies: [0, 1].map(|side| lanes.ends[side][lane] as usize),
                normal: lane_of(&block.normal, lane),
                tangents: [0, 1].map(|k| lane_of(&block.tangents[k], lane)),
                arms: [0, 1].map(|side| lane_of(&block.anchors[side], lane)),
                u: of_points(|point| &point.u, P::MULTI_POINT),
                v: of_points(|point| &point.v, P::MULTI_POINT),
                distances,
                gaps,
                skin,
                friction: read(&block.friction),
                rolling_arm,
                bias: RowValues {
                    points: gaps.map(|gap| if gap > skin { gap / self.time_step } else { 0.0 }),
                    slide: rare.map_or([0.0; 2], |rare| rare.surface_velocity.each_ref().map(read)).map(|speed| -speed),
                    ..RowValues::default()
                },
                penalties: Weights {
                    points: used.map(|used| used * penalty / count),
                    friction: [1.0, 0.5 * squared_radius, rolling_arm * rolling_arm].map(|lever| penalty * lever),
                },
                impulses,
                earlier: impulses.points,
                ..NewtonContact::default()
            });
        }
    }

    /// Gives the bodies their velocities, and the moves that take overlap out. Returns the contacts' impulses.
    pub fn solutions(&self, step: &StepContext) -> Solutions<'_> {
        for row in 0..self.bodies.len() {
            let (mut columns, Spatial { linear, angular }) = (step.velocities.all()[row].get().0, self.velocities[row]);
            linear.write_to_slice(&mut columns[column::LINEAR]);
            angular.write_to_slice(&mut columns[column::ANGULAR]);
            step.velocities.all()[row].set(Row(columns));
            let Spatial { linear: Vec3 { x, y, z }, angular } = self.changes[row];
            let turn = math::normalize(glam::Quat::from_vec4((0.5 * angular).extend(1.0)));
            step.displacements.all()[row].set(Row([x, y, z, 0.0, turn.x, turn.y, turn.z, turn.w]));
        }
        Solutions { contacts: self.contacts.iter(), settling: NEWTON_RESTING_FRACTION * step.timing.pace }
    }
}

/// The solved contacts that are yet to be written, in the order in which they were read.
pub(crate) struct Solutions<'a> {
    contacts: std::slice::Iter<'a, NewtonContact>,
    /// The fraction of the way that a resting impulse goes in a step, toward the impulse that has lasted for two.
    settling: f32,
}

impl Solutions<'_> {
    pub fn write(
        &mut self,
        lanes: [&[ContactLanes]; 2],
        multi_point: &mut [ContactBlock<MultiPoint>],
        single_point: &mut [ContactBlock<SinglePoint>],
    ) {
        lanes[0].iter().zip(multi_point).for_each(|(lanes, block)| self.write_block(lanes, block));
        lanes[1].iter().zip(single_point).for_each(|(lanes, block)| self.write_block(lanes, block));
    }

    fn write_block<P: PointSet>(&mut self, lanes: &ContactLanes, block: &mut ContactBlock<P>) {
        for (lane, NewtonContact { impulses, earlier, .. }) in (0..usize::from(lanes.count)).zip(&mut self.contacts) {
            for (i, point) in block.patch.points_mut()[..P::count(lanes)].iter_mut().enumerate() {
                let resting = &mut point.resting.0[lane];
                *resting += (impulses.points[i].at_most(earlier[i]) - *resting) * self.settling;
                point.impulse.0[lane] = impulses.points[i];
            }
            (0..2).for_each(|k| block.slide_impulse[k].0[lane] = impulses.slide[k]);
            if lanes.flags & EXTRAS != 0 {
                (0..3).for_each(|k| block.rare.rolling_impulse[k].0[lane] = impulses.roll[k]);
            }
            if P::MULTI_POINT {
                block.patch.spread_mut().twist_impulse.0[lane] = impulses.twist;
            }
        }
    }
}
