//! Events.

use drystone::{BodyHandle, Event, EventKind, Side};

use crate::boundary::*;
use crate::values::*;

/// What an event is about. Later releases may add kinds, so pass over those that you do not know.
pub type DsEventKind = u32;
/// Two colliders started to touch.
pub const DS_EVENT_CONTACT_BEGIN: DsEventKind = 1;
/// They stopped touching. Each begin gets one end, also after a removal.
pub const DS_EVENT_CONTACT_END: DsEventKind = 2;
/// Two colliders met at their `minimum_hit_speed` or more.
pub const DS_EVENT_HIT: DsEventKind = 3;
/// The `second` side started to overlap the sensor that is `first`.
pub const DS_EVENT_SENSOR_ENTER: DsEventKind = 4;
/// It stopped overlapping.
pub const DS_EVENT_SENSOR_EXIT: DsEventKind = 5;
/// `first.body` fell asleep.
pub const DS_EVENT_SLEEP: DsEventKind = 6;
/// `first.body` woke.
pub const DS_EVENT_WAKE: DsEventKind = 7;
/// The `joint` between `first.body` and `second.body` broke, and is disabled.
pub const DS_EVENT_JOINT_BREAK: DsEventKind = 8;

/// One of the two things that meet in an event or a contact. In an event it may since have been removed.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct DsSide {
    /// The body.
    pub body: DsBody,
    /// Its collider.
    pub collider: DsCollider,
    /// The collider's user data, which is the body's if it has none.
    pub user_data: u64,
    /// The body's own user data.
    pub body_user_data: u64,
    /// The child of a compound that touches, 0 for other shapes, or `DS_NO_INDEX` where it is not known.
    pub sub_shape: u32,
    /// That child's user data.
    pub sub_shape_user_data: u32,
    /// The triangle of a mesh or a heightfield that touches, or `DS_NO_INDEX`.
    pub triangle: u32,
    /// Kept for a later release. Leave it at 0.
    pub reserved: u32,
}

/// Something that happened in a step. Fields that its kind does not use are 0, or `DS_NO_INDEX` for an index.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct DsEvent {
    /// Filled in by the library.
    pub header: DsHeader,
    /// What happened.
    pub kind: DsEventKind,
    /// For a begin or a hit, the index of the mesh's or heightfield's material, or `DS_NO_INDEX`.
    pub material: u32,
    /// The world's step count after the step.
    pub step: u64,
    /// One side. Sleeping, waking and breaking give only its `body`.
    pub first: DsSide,
    /// The other.
    pub second: DsSide,
    /// The joint that broke.
    pub joint: DsJoint,
    /// That joint's user data.
    pub joint_user_data: u64,
    /// For a begin or a hit, where it was.
    pub point: DsPosition,
    /// For those, the unit direction from the first side to the second.
    pub normal: DsVec3,
    /// For those, how fast the sides were closing along the normal, in m/s.
    pub approach_speed: f32,
    /// For those, the impulse along the normal, in N s. A hit has that of the whole impact.
    pub impulse: f32,
    /// Kept for a later release. Leave it at 0.
    pub reserved: u32,
}
growable!(DsEvent);

impl Default for DsSide {
    fn default() -> Self {
        Self {
            body: 0,
            collider: 0,
            user_data: 0,
            body_user_data: 0,
            sub_shape: DS_NO_INDEX,
            sub_shape_user_data: 0,
            triangle: DS_NO_INDEX,
            reserved: 0,
        }
    }
}

impl From<Side> for DsSide {
    fn from(side: Side) -> Self {
        Self {
            body: side.body.to_c(),
            collider: side.collider.to_c(),
            user_data: side.user_data,
            body_user_data: side.body_user_data,
            sub_shape: index_or_none(side.sub_shape.map(|child| child.index as u32)),
            sub_shape_user_data: side.sub_shape.map_or(0, |child| child.user_data),
            triangle: index_or_none(side.triangle),
            reserved: 0,
        }
    }
}

/// There is none for a kind that the header lacks.
fn convert(event: Event) -> Option<DsEvent> {
    let blank = DsEvent { step: event.step, material: DS_NO_INDEX, ..DsEvent::default() };
    let pair = |kind, first: Side, second: Side| DsEvent { kind, first: first.into(), second: second.into(), ..blank };
    let only = |body: Option<BodyHandle>| DsSide { body: or_zero(body), ..DsSide::default() };
    Some(match event.kind {
        EventKind::ContactBegin { first, second, point_f64, normal, approach_speed, impulse, material, .. }
        | EventKind::Hit { first, second, point_f64, normal, approach_speed, impulse, material, .. } => {
            let kind = if matches!(event.kind, EventKind::Hit { .. }) { DS_EVENT_HIT } else { DS_EVENT_CONTACT_BEGIN };
            let (point, normal, material) = (point_f64.into(), normal.into(), index_or_none(material));
            DsEvent { point, normal, approach_speed, impulse, material, ..pair(kind, first, second) }
        }
        EventKind::ContactEnd { first, second, .. } => pair(DS_EVENT_CONTACT_END, first, second),
        EventKind::SensorEnter { sensor, other, .. } => pair(DS_EVENT_SENSOR_ENTER, sensor, other),
        EventKind::SensorExit { sensor, other, .. } => pair(DS_EVENT_SENSOR_EXIT, sensor, other),
        EventKind::Sleep { body, .. } => DsEvent { kind: DS_EVENT_SLEEP, first: only(Some(body)), ..blank },
        EventKind::Wake { body, .. } => DsEvent { kind: DS_EVENT_WAKE, first: only(Some(body)), ..blank },
        EventKind::JointBreak { joint, first, second, user_data, .. } => {
            let (first, second, joint) = (only(first), only(second), joint.to_c());
            DsEvent { kind: DS_EVENT_JOINT_BREAK, first, second, joint, joint_user_data: user_data, ..blank }
        }
        _ => return None,
    })
}

/// Lists what happened in all the steps of the last step or update call, in an order that is the same on every run.
/// Reading them does not remove them.
#[unsafe(no_mangle)]
pub extern "C" fn ds_world_events(
    world: Ptr<DsWorld>,
    events: PtrMut<DsEvent>,
    size: usize,
    capacity: usize,
    count: PtrMut<usize>,
) -> DsStatus {
    world.read(|world| {
        events.store_list("events", (size, capacity), count, || Ok(world.events().iter().copied().filter_map(convert)))
    })
}

/// Lists the events that concern one body, which is the `first` side of each contact and hit. The body may have been
/// removed.
#[unsafe(no_mangle)]
pub extern "C" fn ds_body_events(
    world: Ptr<DsWorld>,
    body: DsBody,
    events: PtrMut<DsEvent>,
    size: usize,
    capacity: usize,
    count: PtrMut<usize>,
) -> DsStatus {
    world.read(|world| {
        events.store_list("events", (size, capacity), count, || Ok(world.events_for(id(body)?).filter_map(convert)))
    })
}
