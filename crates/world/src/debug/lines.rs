//! A world as lines.

use std::collections::BTreeMap;

use drystone_geom::{Aabb, Transform};
use drystone_shapes::{Shape, ShapeForm};
use glam::{BVec3, DVec3, Vec3};

use super::outline::outline;
use super::{DebugKind, DebugOptions};
use crate::sim::WorldPose;
use crate::systems::Systems;
use crate::{BodyKind, BodyRef, World};

/// One line of a world's debug drawing.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct DebugLine {
    /// In the world, less the options' origin.
    pub start: Vec3,
    /// Likewise.
    pub end: Vec3,
    /// What it shows, which also gives a colour.
    pub kind: DebugKind,
}

/// Collects the lines that the options' region shows.
pub(crate) struct Pen<'a> {
    pub options: &'a DebugOptions,
    lines: Vec<DebugLine>,
}

impl Pen<'_> {
    /// Draws a line between two points in the world.
    pub fn segment(&mut self, start: DVec3, end: DVec3, kind: DebugKind) {
        let [start, end] = [start, end].map(|point| (point - self.options.origin).as_vec3());
        self.line(start, end, kind);
    }

    /// Draws the normal at a point of contact in the world.
    pub fn contact(&mut self, point: DVec3, normal: Vec3) {
        self.segment(point, point + (normal * self.options.marker_size).as_dvec3(), DebugKind::Contact);
    }

    /// Takes its ends from the options' origin.
    fn line(&mut self, start: Vec3, end: Vec3, kind: DebugKind) {
        if start != end && self.options.shows(&Aabb::from_points([start, end])) {
            self.lines.push(DebugLine { start, end, kind });
        }
    }

    fn axes(&mut self, frame: Transform) {
        for (axis, kind) in Vec3::AXES.into_iter().zip([DebugKind::AxisX, DebugKind::AxisY, DebugKind::AxisZ]) {
            self.line(frame.origin, frame.point(axis * self.options.marker_size), kind);
        }
    }

    fn bounds(&mut self, bounds: &Aabb) {
        let corner = |at: u8| Vec3::select(BVec3::new(at & 1 != 0, at & 2 != 0, at & 4 != 0), bounds.max, bounds.min);
        for (at, bit) in (0..8).flat_map(|at| [1, 2, 4].map(|bit| (at, bit))).filter(|(at, bit)| at & bit == 0) {
            self.line(corner(at), corner(at | bit), DebugKind::Bounds);
        }
    }
}

fn is_round(shape: &Shape) -> bool {
    fn of(form: &ShapeForm) -> bool {
        match form {
            ShapeForm::Scaled { child, .. } | ShapeForm::OffsetCenterOfMass { child, .. } => of(&child.form),
            ShapeForm::Sphere { .. } | ShapeForm::Capsule { .. } | ShapeForm::TaperedCapsule { .. } => true,
            ShapeForm::Cylinder { .. } | ShapeForm::TaperedCylinder { .. } => true,
            _ => false,
        }
    }
    shape.has_volume() && of(&shape.desc().form)
}

impl World {
    /// Lines that show the world as of the last step: the shapes' edges by their bodies' kind and sleep, and bounds,
    /// contacts and joints.
    ///
    /// ```
    /// use drystone::DebugOptions;
    /// use drystone::prelude::*;
    ///
    /// let mut world = World::new();
    /// world.add_body(BodyDesc::dynamic(Shape::cuboid([1.0, 1.0, 1.0])?))?;
    /// for line in world.debug_lines(DebugOptions::default()) {
    ///     println!("{} to {} in {:?}", line.start, line.end, line.kind.color());
    /// }
    /// # Ok::<(), drystone::Error>(())
    /// ```
    pub fn debug_lines(&self, options: DebugOptions) -> Vec<DebugLine> {
        let (mut pen, mut outlines) = (Pen { options: &options, lines: Vec::new() }, BTreeMap::new());
        for shown in self.shown_colliders(&options) {
            if options.shapes {
                let shape = shown.collider.effective_shape();
                for &[start, end] in
                    &*outlines.entry(shape.address()).or_insert_with(|| outline(&shape.mesh(), is_round(shape)))
                {
                    pen.line(shown.place.point(start), shown.place.point(end), shown.kind);
                }
            }
            if options.bounds && shown.bounds.size().is_finite() {
                pen.bounds(&shown.bounds);
            }
        }
        let center = |body: BodyRef<'_>| {
            options.place(WorldPose { position: body.center_of_mass_f64(), rotation: body.rotation() })
        };
        if options.centers_of_mass {
            let dynamic = self.bodies().filter(|body| body.kind() == BodyKind::Dynamic && body.is_enabled());
            dynamic.for_each(|body| pen.axes(center(body)));
        }
        for contact in options.contacts.then(|| self.contacts()).into_iter().flatten() {
            contact.points_f64().iter().for_each(|&point| pen.contact(point, contact.normal));
        }
        for joint in self.joints().filter(|joint| options.joints && self.state.is_joint_active(joint.slot)) {
            let frames = joint.world_frames().map(|frame| options.place(frame));
            pen.line(frames[0].origin, frames[1].origin, DebugKind::Joint);
            for (body, frame) in self.state.joints[joint.slot].bodies.into_iter().zip(frames) {
                pen.axes(frame);
                if let Some(body) =
                    body.map(|body| BodyRef::new(&self.state, body)).filter(|body| body.kind() != BodyKind::Static)
                {
                    pen.line(center(body).origin, frame.origin, DebugKind::Joint);
                }
            }
        }
        Systems::draw(self, &mut pen);
        pen.lines
    }
}
