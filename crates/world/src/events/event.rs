use drystone_shapes::SubShape;
use glam::{DVec3, Vec3};

use crate::{BodyHandle, ColliderHandle, JointHandle};

/// One of the two things that meet in an event or a contact. In an event it may since have been removed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(deny_unknown_fields))]
pub struct Side {
    /// The body.
    pub body: BodyHandle,
    /// Its collider.
    pub collider: ColliderHandle,
    /// The collider's user data, which is the body's if it has none.
    pub user_data: u64,
    /// The body's own user data.
    pub body_user_data: u64,
    /// The part of the collider's shape that touches. Sensor events have none, nor has the end of a
    /// contact with a child that has been removed.
    pub sub_shape: Option<SubShape>,
    /// If that part is a mesh or a heightfield, the triangle that touches, numbered as in a
    /// [`Hit`](crate::Hit::triangle). Of several under one area of contact it is the deepest. The end of a contact
    /// repeats its begin's.
    #[cfg_attr(feature = "serde", serde(default, skip_serializing_if = "Option::is_none"))]
    pub triangle: Option<u32>,
}

/// Something that happened in a step.
///
/// ```
/// use drystone::prelude::*;
///
/// let mut world = World::new();
/// world.add_body(BodyDesc::fixed(Shape::cuboid([9.0, 1.0, 9.0])?))?;
/// world.add_body(BodyDesc::dynamic(Shape::sphere(0.5)?).position([0.0, 2.0, 0.0]))?;
/// for _ in 0..60 {
///     world.step();
///     for event in world.events() {
///         if let EventKind::ContactBegin { approach_speed, .. } = event.kind {
///             println!("thud at {approach_speed} m/s in step {}", event.step);
///         }
///     }
/// }
/// # Ok::<(), drystone::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(deny_unknown_fields))]
pub struct Event {
    /// The world's [`step_count`](crate::World::step_count) after the step. What an edit causes belongs to the
    /// step that follows it.
    pub step: u64,
    /// What happened.
    pub kind: EventKind,
}

/// What an [`Event`] is about. Each begin gets exactly one end and each enter one exit, also when a side is removed.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(deny_unknown_fields))]
pub enum EventKind {
    /// Two colliders started to touch.
    #[non_exhaustive]
    ContactBegin {
        /// One side.
        first: Side,
        /// The other.
        second: Side,
        /// Where, in the world.
        point: Vec3,
        /// The same in double precision.
        point_f64: DVec3,
        /// Unit length, from the first side to the second.
        normal: Vec3,
        /// How fast they were closing along the normal before the step, in m/s.
        approach_speed: f32,
        /// The impulse along the normal in that step, in N·s, with an estimate of the rest of an impact that the step
        /// has not finished. It includes the weight that the contact bore, which that of a [`Hit`](Self::Hit) does not.
        impulse: f32,
        /// The index of the mesh's or heightfield's material that was touched, if any.
        material: Option<u8>,
    },
    /// Two colliders stopped touching. Falling asleep ends nothing.
    #[non_exhaustive]
    ContactEnd {
        /// The begin's first side.
        first: Side,
        /// The begin's second side.
        second: Side,
    },
    /// A collider started to overlap a sensor.
    #[non_exhaustive]
    SensorEnter {
        /// The sensor.
        sensor: Side,
        /// What entered.
        other: Side,
    },
    /// A collider stopped overlapping a sensor.
    #[non_exhaustive]
    SensorExit {
        /// The sensor.
        sensor: Side,
        /// What left.
        other: Side,
    },
    /// A body fell asleep.
    #[non_exhaustive]
    Sleep {
        /// The body.
        body: BodyHandle,
    },
    /// A body woke.
    #[non_exhaustive]
    Wake {
        /// The body.
        body: BodyHandle,
    },
    /// A joint went over its break force or torque, and is now disabled.
    #[non_exhaustive]
    JointBreak {
        /// The joint.
        joint: JointHandle,
        /// The body of its first end, or none for the world.
        first: Option<BodyHandle>,
        /// The body of its second end, or none for the world.
        second: Option<BodyHandle>,
        /// The joint's user data.
        user_data: u64,
    },
    /// Two colliders hit each other at their [`minimum_hit_speed`](crate::Settings#structfield.minimum_hit_speed) or more,
    /// whether or not they already touched. It comes once for each impact, in the step in which that is over.
    #[non_exhaustive]
    Hit {
        /// One side.
        first: Side,
        /// The other.
        second: Side,
        /// Where, in the world.
        point: Vec3,
        /// The same in double precision.
        point_f64: DVec3,
        /// Unit length, from the first side to the second.
        normal: Vec3,
        /// How fast the surfaces were closing along the normal when they met, in m/s.
        approach_speed: f32,
        /// The whole impulse of the impact along the normal, in N·s, without the weight that the contact bears.
        impulse: f32,
        /// The index of the mesh's or heightfield's material that was hit, if any.
        material: Option<u8>,
    },
}

impl Event {
    /// The one or two bodies that it concerns, in the order of its fields.
    pub fn bodies(&self) -> impl Iterator<Item = BodyHandle> + use<> {
        use EventKind::*;
        let pair = match self.kind {
            ContactBegin { first, second, .. }
            | ContactEnd { first, second }
            | Hit { first, second, .. }
            | SensorEnter { sensor: first, other: second }
            | SensorExit { sensor: first, other: second } => [Some(first.body), Some(second.body)],
            Sleep { body } | Wake { body } => [Some(body), None],
            JointBreak { first, second, .. } => [first, second],
        };
        pair.into_iter().flatten()
    }

    /// The same event, with a contact turned so that `body` is its first side.
    pub(crate) fn seen_from(mut self, body: BodyHandle) -> Self {
        match &mut self.kind {
            EventKind::ContactBegin { first, second, normal, .. } | EventKind::Hit { first, second, normal, .. }
                if second.body == body =>
            {
                std::mem::swap(first, second);
                *normal = -*normal;
            }
            EventKind::ContactEnd { first, second } if second.body == body => std::mem::swap(first, second),
            _ => {}
        }
        self
    }
}
