//! Joints as they are kept between steps.

use std::f32::consts::TAU;

use bytemuck::{Pod, Zeroable};
use drystone_geom::math::{self, Bounded};
use drystone_geom::simd::Row;
use glam::{DVec3, Quat, Vec3};

use super::compile::{ElementKind, compile, hinge_axis, range_of};
use super::element::Element;
use super::spec::{JointFrame, JointSpec, RotationDriveSpec};
use crate::graph::{self, Family, Link};
use crate::ids::{IdPool, IdSet};
use crate::state::put;
use crate::tolerances::UNBOUNDED;
use crate::{PlainState, Renumbering, SolverState, WORLD};

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(32))]
pub(crate) struct JointEnd {
    /// From the centre of mass, in the body's axes.
    anchor: Vec3,
    /// For the first end the force that breaks the joint, and for the second the torque.
    strength: f32,
    pub(super) rotation: Quat,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(32))]
pub(crate) struct Joint {
    pub ends: [JointEnd; 2],
    /// What ends that are fixed in the world add to the offset from the first centre of mass to the second.
    pub origin: DVec3,
    pub first_element: u32,
    layout: u32,
}

impl Joint {
    #[inline]
    pub fn anchors(&self) -> [Vec3; 2] {
        [self.ends[0].anchor, self.ends[1].anchor]
    }

    /// The force and the torque that break it.
    #[inline]
    pub fn strengths(&self) -> [f32; 2] {
        [self.ends[0].strength, self.ends[1].strength]
    }

    #[inline]
    pub fn is_breakable(&self) -> bool {
        self.ends[0].strength < f32::INFINITY || self.ends[1].strength < f32::INFINITY
    }
}

/// What the last step measured: the mean force and torque on the second body, and a hinge's angle.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(32))]
pub(crate) struct JointReadings {
    force: Vec3,
    /// A hinge's angle within its turn, and its whole turns. Apart, they stay precise however long a wheel runs.
    angle: f32,
    torque: Vec3,
    turns: f32,
}

/// The lists of element kinds that have been seen. Each is a span of `codes`, and a joint names its own by number.
#[derive(PlainState)]
pub(crate) struct JointLayouts {
    codes: Vec<u8>,
    spans: Vec<[u32; 2]>,
}

/// The first layout is the empty one.
impl Default for JointLayouts {
    fn default() -> Self {
        Self { codes: Vec::new(), spans: vec![[0, 0]] }
    }
}

impl JointLayouts {
    #[inline(always)]
    pub fn codes(&self, layout: u32) -> &[u8] {
        let [start, end] = self.spans[layout as usize];
        &self.codes[start as usize..end as usize]
    }

    /// The layout of the codes from `start` on, which are dropped if it is known.
    fn intern_tail(&mut self, start: usize) -> u32 {
        if let Some(known) = (0..self.spans.len() as u32).find(|&layout| self.codes(layout) == &self.codes[start..]) {
            self.codes.truncate(start);
            return known;
        }
        self.spans.push([start as u32, self.codes.len() as u32]);
        self.spans.len() as u32 - 1
    }
}

#[derive(PlainState)]
pub(crate) struct Joints {
    pub records: Vec<Joint>,
    pub readings: Vec<JointReadings>,
    pub links: Vec<Link>,
    pub elements: Vec<Element>,
    /// The last substep's force or torque: one number for a row, and a world vector for a lock.
    pub element_forces: Vec<Row>,
    pub layouts: JointLayouts,
    pub awake: IdSet,
    /// Those that have a drive to a whole rotation with a finite cap, and by id that cap.
    pub(super) with_torque_cap: IdSet,
    pub(super) torque_caps: Vec<f32>,
    /// Goes up when the awake joints change, or anything that decides how they are solved.
    pub revision: u32,
    pub ids: IdPool,
    element_ids: IdPool,
}

impl Default for Joints {
    fn default() -> Self {
        let end = JointEnd { rotation: Quat::IDENTITY, ..Zeroable::zeroed() };
        Self {
            records: vec![Joint { ends: [end; 2], ..Zeroable::zeroed() }],
            readings: vec![Zeroable::zeroed()],
            links: vec![Zeroable::zeroed()],
            elements: vec![Element { axis: Vec3::X, ..Zeroable::zeroed() }],
            element_forces: vec![Row::default()],
            layouts: JointLayouts::default(),
            awake: IdSet::default(),
            with_torque_cap: IdSet::default(),
            torque_caps: Vec::new(),
            revision: 0,
            ids: IdPool::default(),
            element_ids: IdPool::default(),
        }
    }
}

impl Joints {
    #[inline]
    pub fn layout_of(&self, id: u32) -> u32 {
        self.records[id as usize].layout
    }

    #[inline]
    pub fn codes_of(&self, id: u32) -> &[u8] {
        self.layouts.codes(self.layout_of(id))
    }

    /// The kind and id of each of a joint's elements.
    pub(super) fn elements_of(&self, id: u32) -> impl Iterator<Item = (ElementKind, u32)> {
        let ids = std::iter::successors(Some(self.records[id as usize].first_element), |&at| {
            Some(self.elements[at as usize].next)
        });
        self.codes_of(id).iter().map(|&code| ElementKind::from_code(code)).zip(ids)
    }

    pub fn element_ids_of(&self, id: u32) -> impl Iterator<Item = u32> {
        self.elements_of(id).map(|(_, element)| element)
    }

    pub fn element_of(&self, id: u32, place: u32) -> u32 {
        self.elements_of(id).nth(place as usize).map_or(0, |(_, element)| element)
    }

    pub fn has_acceleration_drive(&self, id: u32) -> bool {
        self.elements_of(id)
            .any(|(kind, element)| matches!(kind, ElementKind::Drive(_)) && self.elements[element as usize].mode != 0.0)
    }

    /// Whether it is a ball joint or a hinge with a limit, and has no drive.
    pub fn is_passive(&self, id: u32) -> bool {
        let (codes, limits) = (self.codes_of(id), |codes: &[u8]| {
            codes.iter().all(|&code| matches!(ElementKind::from_code(code), ElementKind::Limit(_)))
        });
        match codes.split_first() {
            Some((&point, [hinge, rest @ ..])) if *hinge == ElementKind::Hinge.code() => {
                point == ElementKind::Point.code() && !rest.is_empty() && limits(rest)
            }
            Some((&point, rest)) => point == ElementKind::Point.code() && limits(rest),
            None => false,
        }
    }

    pub fn compact(&mut self, slots: &Renumbering) -> Renumbering {
        let Self {
            records,
            readings,
            links,
            elements,
            element_forces,
            layouts: _,
            awake,
            with_torque_cap,
            torque_caps,
            revision: _,
            ids,
            element_ids,
        } = self;
        let (ids, element_ids) = (ids.compact(), element_ids.compact());
        ids.compact(records);
        ids.compact(readings);
        ids.compact(links);
        ids.update_set(awake);
        ids.update_set(with_torque_cap);
        ids.compact(torque_caps);
        element_ids.compact(elements);
        element_ids.compact(element_forces);
        links.iter_mut().flat_map(|link| &mut link.bodies).for_each(|slot| slots.update(slot));
        records.iter_mut().for_each(|joint| element_ids.update(&mut joint.first_element));
        elements.iter_mut().for_each(|element| element_ids.update(&mut element.next));
        ids
    }

    fn free_elements(&mut self, mut element: u32) {
        while element != 0 {
            self.element_ids.give_back(element);
            element = self.elements[element as usize].next;
        }
    }

    /// Gives a joint its elements. If their kinds are the same as before, they keep their forces.
    fn write_elements(&mut self, id: u32, spec: &JointSpec) -> bool {
        let start = self.layouts.codes.len();
        compile(spec, |kind, _| self.layouts.codes.push(kind.code()));
        let (layout, old) = (self.layouts.intern_tail(start), self.records[id as usize]);
        let reshaped = layout != old.layout;
        if reshaped {
            self.free_elements(old.first_element);
            let mut next = 0;
            for _ in self.layouts.codes(layout) {
                let element = self.element_ids.take();
                put(&mut self.elements, element, Element { next, ..Zeroable::zeroed() });
                put(&mut self.element_forces, element, Row::default());
                next = element;
            }
            self.records[id as usize] = Joint { first_element: next, layout, ..old };
        }
        let mut at = self.records[id as usize].first_element as usize;
        compile(spec, |_, element| {
            let old = self.elements[at];
            self.elements[at] = Element { next: old.next, ..element };
            if old.axis != element.axis {
                self.element_forces[at] = Row::default();
            }
            at = old.next as usize;
        });
        reshaped
    }
}

/// The twist of a relative rotation about an axis, from −π to π.
fn twist(relative: Quat, axis: usize) -> f32 {
    let sine = relative.xyz()[axis];
    2.0 * libm::atan2f(if relative.w < 0.0 { -sine } else { sine }, relative.w.abs())
}

impl SolverState {
    pub(crate) fn joints_changed(&mut self) {
        self.joints.revision = self.joints.revision.wrapping_add(1);
        self.graph_changed();
    }

    /// Adds a joint that is asleep and holds nothing, and returns its id.
    pub fn add_joint(&mut self) -> u32 {
        let id = self.joints.ids.take();
        put(&mut self.joints.links, id, Zeroable::zeroed());
        put(&mut self.joints.records, id, Zeroable::zeroed());
        put(&mut self.joints.readings, id, Zeroable::zeroed());
        id
    }

    /// Takes a joint off its bodies and puts it to sleep, as is needed before one of them changes its kind.
    pub fn detach_joint(&mut self, id: u32) {
        self.set_joint_awake(id, false);
        let link = &mut self.joints.links[id as usize];
        graph::flip_colour(&mut self.bodies.nodes, link.bodies, Family::Joint, link.colour);
        link.bodies = [WORLD; 2];
    }

    /// Sets a joint's frames. On other bodies than before, it is asleep.
    pub fn set_joint_frames(&mut self, id: u32, frames: [JointFrame; 2]) {
        let bodies = frames.map(|frame| frame.slot);
        if bodies != self.joints.links[id as usize].bodies {
            self.detach_joint(id);
            let link = &mut self.joints.links[id as usize];
            (link.bodies, link.colour) = (bodies, graph::take_colour(&mut self.bodies.nodes, bodies, Family::Joint));
        }
        let fixed = frames.map(|frame| if frame.slot == WORLD { frame.position } else { DVec3::ZERO });
        let joint = &mut self.joints.records[id as usize];
        let anchors = joint.anchors();
        joint.origin = fixed[1] - fixed[0];
        for (end, (frame, fixed)) in joint.ends.iter_mut().zip(frames.iter().zip(fixed)) {
            (end.anchor, end.rotation) = ((frame.position - fixed).as_vec3(), frame.rotation);
        }
        if joint.anchors() != anchors {
            self.joints_changed();
        }
    }

    /// Sets what a placed joint holds, and the force and torque that break it. A hinge that was one before goes on
    /// counting its turns; a new one starts inside its range if it can.
    pub fn configure_joint(&mut self, id: u32, spec: &JointSpec, strengths: [f32; 2]) {
        let (angles, was_hinge) = self.joint_angles(id);
        let angle = was_hinge.filter(|&axis| hinge_axis(spec) == Some(axis)).map(|axis| angles[axis]);
        let needs = |joints: &Joints| (joints.records[id as usize].is_breakable(), joints.has_acceleration_drive(id));
        let old_needs = needs(&self.joints);
        (0..2).for_each(|side| self.joints.records[id as usize].ends[side].strength = strengths[side]);
        let cap = spec.rotation_drive.map(|drive| drive.maximum_torque).filter(|&cap| cap > 0.0 && cap < UNBOUNDED);
        self.joints.with_torque_cap.set(id, cap.is_some());
        cap.into_iter().for_each(|cap| put(&mut self.joints.torque_caps, id, cap));
        let turns = |drive: RotationDriveSpec| drive.stiffness > 0.0 || drive.angular_velocity_target != Vec3::ZERO;
        let motorised = u8::from(
            spec.rotation_drive.is_some_and(turns)
                || spec
                    .drives
                    .iter()
                    .any(|drive| drive.stiffness > 0.0 || (drive.velocity_target != 0.0 && drive.damping > 0.0)),
        );
        let old_flags = std::mem::replace(&mut self.joints.links[id as usize].flags, motorised);
        if self.joints.write_elements(id, spec) || old_flags != motorised || needs(&self.joints) != old_needs {
            self.joints_changed();
        }

        let (mut now, mut turns) = (0.0, 0.0);
        if let Some(axis) = hinge_axis(spec) {
            now = twist(self.joint_rotation(id), axis);
            let [low, high] = range_of(spec, axis, true, false);
            let outside = |turns: f32| (low - (now + TAU * turns)).at_least(now + TAU * turns - high).at_least(0.0);
            let nearest = |to: f32| libm::rintf((to - now) / TAU);
            let into_range = nearest(now.at_least(low).at_most(high));
            let onward = into_range + if now < low { 1.0 } else { -1.0 };
            turns = angle.map_or(if outside(onward) < outside(into_range) { onward } else { into_range }, nearest);
        }
        let readings = &mut self.joints.readings[id as usize];
        (readings.angle, readings.turns) = (now, turns);
    }

    pub fn remove_joint(&mut self, id: u32) {
        self.note_unloading(self.joints.links[id as usize].bodies, self.joints.readings[id as usize].force.length());
        self.detach_joint(id);
        self.joints.free_elements(self.joints.records[id as usize].first_element);
        self.joints.with_torque_cap.set(id, false);
        self.joints.ids.give_back(id);
    }

    /// A joint is awake when a dynamic body of it is.
    pub fn set_joint_awake(&mut self, id: u32, awake: bool) {
        if self.joints.awake.set(id, awake) {
            self.joints_changed();
        }
    }

    pub fn forget_joint_forces(&mut self, id: u32) {
        let mut element = self.joints.records[id as usize].first_element as usize;
        while element != 0 {
            self.joints.element_forces[element] = Row::default();
            element = self.joints.elements[element].next as usize;
        }
    }

    pub fn awake_joint_count(&self) -> usize {
        self.joints.awake.len()
    }

    /// The second frame's rotation in the first frame.
    pub(super) fn joint_rotation(&self, id: u32) -> Quat {
        let (joint, slots) = (&self.joints.records[id as usize], self.joints.links[id as usize].bodies);
        let [a, b] = [0, 1].map(|side| math::compose(self.bodies.rotation(slots[side]), joint.ends[side].rotation));
        math::compose(a.conjugate(), b)
    }

    /// The twist about each axis of the first frame, and the hinge's axis if the joint is one.
    pub fn joint_angles(&self, id: u32) -> (Vec3, Option<usize>) {
        let (joint, readings) = (&self.joints.records[id as usize], &self.joints.readings[id as usize]);
        let relative = self.joint_rotation(id);
        let mut element = joint.first_element as usize;
        for &code in self.joints.layouts.codes(joint.layout) {
            let Element { axis, next, .. } = self.joints.elements[element];
            if code == ElementKind::Hinge.code() {
                // The other two twists mean nothing at half a turn, and are locked.
                let now = twist(relative, axis.max_position());
                let turns = readings.turns + libm::rintf((readings.angle - now) / TAU);
                return (axis * (now + TAU * turns), Some(axis.max_position()));
            }
            element = next as usize;
        }
        (Vec3::from_array([0, 1, 2].map(|axis| twist(relative, axis))), None)
    }

    /// Has a hinge count the whole turns that bring its angle nearest to this one.
    pub fn set_hinge_turns(&mut self, id: u32, angle: f32) {
        if let (angles, Some(axis)) = self.joint_angles(id) {
            self.joints.readings[id as usize].turns += libm::rintf((angle - angles[axis]) / TAU);
        }
    }

    /// The force on the second body and the torque about its frame, in world axes, as means over the last step.
    pub fn joint_wrench(&self, id: u32) -> (Vec3, Vec3) {
        let readings = &self.joints.readings[id as usize];
        (readings.force, readings.torque)
    }
}
