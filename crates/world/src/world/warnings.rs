//! The warnings that a world has given.

use std::collections::{BTreeMap, BTreeSet};
use std::mem::{Discriminant, discriminant};

use drystone_shapes::ShapeWarningKind;
use smallvec::SmallVec;

use crate::text::quoted;
use crate::{BodyHandle, JointHandle, Limit, Warning, WarningKind, World};

/// So that a world whose warnings nobody takes does not grow for ever.
const MOST_KEPT: usize = 10_000;

/// What makes two warnings about one body the same.
type Topic = (Discriminant<WarningKind>, Option<Discriminant<ShapeWarningKind>>);

/// They are no part of a snapshot, so that a rollback does not repeat them.
#[derive(Clone, Default)]
pub(crate) struct Warnings {
    list: Vec<Warning>,
    given: BTreeMap<BodyHandle, SmallVec<[Topic; 1]>>,
    given_for_joints: BTreeSet<JointHandle>,
}

impl Warnings {
    pub fn forget(&mut self, body: BodyHandle) {
        self.given.remove(&body);
    }
}

impl World {
    /// The warnings so far, oldest first. A body gets each kind once. Past 10,000 that have not been taken, new ones
    /// go only to the log.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings.list
    }

    /// The warnings so far, which the world then drops.
    pub fn take_warnings(&mut self) -> Vec<Warning> {
        std::mem::take(&mut self.warnings.list)
    }

    pub(crate) fn warn(&mut self, body: u32, kind: WarningKind) {
        let handle = self.state.bodies.handle(body);
        let detail = if let WarningKind::Shape(warning) = &kind { Some(discriminant(&warning.kind)) } else { None };
        let (topic, given) = ((discriminant(&kind), detail), self.warnings.given.entry(handle).or_default());
        if given.contains(&topic) {
            return;
        }
        given.push(topic);
        let subject = format!("body {}", self.state.bodies[body].name().map_or_else(|| body.to_string(), quoted));
        self.give(Warning { kind, body: Some(handle), subject });
    }

    pub(crate) fn warn_of_limits(&mut self, joint: u32) {
        let (handle, setup) = (self.state.joints.handle(joint), &self.state.joints[joint].setup);
        let is_unreachable = |limit: &Limit| {
            limit.axes.len() > 1 && (limit.maximum < 0.0 || (limit.angular && limit.minimum > std::f32::consts::PI))
        };
        if setup.limits.iter().any(is_unreachable) && self.warnings.given_for_joints.insert(handle) {
            let subject = format!("joint {}", setup.name.as_deref().map_or_else(|| joint.to_string(), quoted));
            self.give(Warning { kind: WarningKind::UnreachableLimit, body: None, subject });
        }
    }

    fn give(&mut self, warning: Warning) {
        log::warn!("{warning}");
        if self.warnings.list.len() < MOST_KEPT {
            self.warnings.list.push(warning);
        }
    }

    pub(crate) fn warn_of_shape(&mut self, collider: u32) {
        let record = &self.state.colliders[collider];
        let (body, shape) = (record.body, record.fitted.clone());
        for warning in shape.warnings() {
            self.warn(body, WarningKind::Shape(warning.clone()));
        }
    }

    pub(crate) fn warn_of_shapes(&mut self, body: u32) {
        for place in 0..self.state.bodies[body].colliders.len() {
            self.warn_of_shape(self.state.bodies[body].colliders[place]);
        }
    }
}
