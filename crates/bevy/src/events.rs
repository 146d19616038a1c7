//! What happened in a tick, as messages and for observers.

use bevy_app::App;
use bevy_ecs::event::EntityTrigger;
use bevy_ecs::prelude::*;
use bevy_math::Vec3;
use drystone::{EventKind, Side};

use crate::Broken;
use crate::convert::ToBevy;
use crate::links::Links;

/// A message that is also triggered on each entity that it concerns.
trait Report: Message + Copy + for<'a> Event<Trigger<'a> = EntityTrigger> {
    /// The event as each of those entities sees it.
    fn views(self) -> impl Iterator<Item = Self>;
}

/// Events about two colliders. `turned` is the same event, as the second of them sees it.
macro_rules! pair_events {
    ($(
        $(#[$doc:meta])*
        $name:ident[$(#[$first_doc:meta])* $collider:ident, $body:ident] { $($(#[$field_doc:meta])* $field:ident: $type:ty,)* }
        turned: $turned:expr;
    )*) => {$(
        $(#[$doc])*
        ///
        /// It is written as a message once, and triggered on each of the two colliders' entities and their bodies'.
        #[derive(Message, EntityEvent, Clone, Copy, Debug, PartialEq)]
        #[non_exhaustive]
        pub struct $name {
            /// The entity that it is triggered on. In a message, the first collider's.
            pub entity: Entity,
            $(#[$first_doc])*
            pub $collider: Entity,
            /// That collider's body.
            pub $body: Entity,
            /// The other collider.
            pub other_collider: Entity,
            /// The other collider's body.
            pub other_body: Entity,
            $($(#[$field_doc])* pub $field: $type,)*
        }

        impl $name {
            fn new([first, second]: [[Entity; 2]; 2], $($field: $type),*) -> Self {
                Self { entity: first[0], $collider: first[0], $body: first[1], other_collider: second[0], other_body: second[1], $($field),* }
            }

            /// The event as an observer of this entity gets it, if that is one of the colliders or bodies.
            pub fn seen_from(&self, entity: Entity) -> Option<Self> {
                self.views().find(|view| view.entity == entity)
            }
        }

        impl Report for $name {
            fn views(self) -> impl Iterator<Item = Self> {
                let turn: fn(Self) -> Self = $turned;
                let sides = [(self, self.$collider, self.$body), (turn(self), self.other_collider, self.other_body)];
                sides.into_iter().flat_map(|(view, collider, body)| {
                    [Some(collider), (body != collider).then_some(body)].into_iter().flatten().map(move |entity| Self { entity, ..view })
                })
            }
        }
    )*};
}

/// Swaps an event's sides.
macro_rules! swapped {
    ($event:ident $(, $normal:ident)?) => {
        Self {
            collider: $event.other_collider,
            body: $event.other_body,
            other_collider: $event.collider,
            other_body: $event.body,
            $($normal: -$event.$normal,)?
            ..$event
        }
    };
}

pair_events! {
    /// Two colliders started to touch.
    ContactBegin[
        /// One collider. For an observer, the one on its own side.
        collider, body
    ] {
        /// Where, in the world.
        point: Vec3,
        /// Unit length, from `collider` to the other.
        normal: Vec3,
        /// How fast they were closing along the normal, in m/s.
        approach_speed: f32,
        /// Along the normal, in N·s.
        impulse: f32,
        /// The index of the mesh's or heightfield's material that was touched, if any.
        material: Option<u8>,
    }
    turned: |event| swapped!(event, normal);

    /// Two colliders stopped touching. Each [`ContactBegin`] has one, also when an entity has been despawned.
    ContactEnd[
        /// One collider. For an observer, the one on its own side.
        collider, body
    ] {}
    turned: |event| swapped!(event);

    /// Two colliders hit each other at the speed of a [`ReportImpacts`](crate::ReportImpacts) or more, whether or not
    /// they already touched.
    Impact[
        /// One collider. For an observer, the one on its own side.
        collider, body
    ] {
        /// Where, in the world.
        point: Vec3,
        /// Unit length, from `collider` to the other.
        normal: Vec3,
        /// How fast they were closing along the normal, in m/s.
        approach_speed: f32,
        /// The whole impulse along the normal, in N·s, without the weight that the contact bears.
        impulse: f32,
        /// The index of the mesh's or heightfield's material that was hit, if any.
        material: Option<u8>,
    }
    turned: |event| swapped!(event, normal);

    /// A collider started to overlap a [`Sensor`](crate::Sensor).
    SensorEnter[
        /// The sensor's collider.
        sensor, sensor_body
    ] {}
    turned: |event| event;

    /// A collider stopped overlapping a sensor. Each [`SensorEnter`] has one, also when an entity has been despawned.
    SensorExit[
        /// The sensor's collider.
        sensor, sensor_body
    ] {}
    turned: |event| event;
}

macro_rules! single_events {
    ($($(#[$doc:meta])* $name:ident;)*) => {$(
        $(#[$doc])*
        ///
        /// It is written as a message, and triggered on the entity.
        #[derive(Message, EntityEvent, Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub struct $name {
            /// What it happened to.
            pub entity: Entity,
        }

        impl Report for $name {
            fn views(self) -> impl Iterator<Item = Self> {
                std::iter::once(self)
            }
        }
    )*};
}

single_events! {
    /// A body fell asleep.
    FellAsleep;
    /// A body woke.
    WokeUp;
    /// A joint went over its break force or torque, and is now [`Broken`].
    JointBreak;
}

macro_rules! reports {
    ($($name:ident),*) => {
        enum AnyReport {
            $($name($name)),*
        }

        impl AnyReport {
            fn deliver(self, world: &mut World, observed: &Observed) {
                match self {
                    $(Self::$name(report) => deliver(world, report, observed.$name)),*
                }
            }
        }

        /// Which events have an observer. A big pile has thousands in a tick, and most apps observe few kinds.
        #[allow(non_snake_case)]
        struct Observed {
            $($name: bool),*
        }

        impl Observed {
            fn of(world: &World) -> Self {
                Self { $($name: world.event_key::<$name>().and_then(|key| world.observers().try_get_observers(key)).is_some()),* }
            }
        }

        pub(crate) fn add_messages(app: &mut App) {
            app$(.add_message::<$name>())*;
        }
    };
}

reports!(ContactBegin, ContactEnd, Impact, SensorEnter, SensorExit, FellAsleep, WokeUp, JointBreak);

fn deliver<R: Report>(world: &mut World, report: R, is_observed: bool) {
    world.write_message(report);
    for view in report.views().take_while(|_| is_observed) {
        world.trigger_with(view, EntityTrigger);
    }
}

/// The events of a step, in the engine's order. Those about a body with no entity are left out.
pub(crate) struct Reports(Vec<AnyReport>);

impl Reports {
    pub fn of(events: &[drystone::Event], links: &Links) -> Self {
        let side =
            |side: Side| Some([links.colliders.recent_entity(side.collider)?, links.bodies.recent_entity(side.body)?]);
        let pair = |first, second| Some([side(first)?, side(second)?]);
        let report = |event: &drystone::Event| {
            Some(match event.kind {
                EventKind::ContactBegin { first, second, point, normal, approach_speed, impulse, material, .. } => {
                    let (point, normal) = (point.to_bevy(), normal.to_bevy());
                    AnyReport::ContactBegin(ContactBegin::new(
                        pair(first, second)?,
                        point,
                        normal,
                        approach_speed,
                        impulse,
                        material,
                    ))
                }
                EventKind::Hit { first, second, point, normal, approach_speed, impulse, material, .. } => {
                    let (point, normal) = (point.to_bevy(), normal.to_bevy());
                    AnyReport::Impact(Impact::new(
                        pair(first, second)?,
                        point,
                        normal,
                        approach_speed,
                        impulse,
                        material,
                    ))
                }
                EventKind::ContactEnd { first, second, .. } => {
                    AnyReport::ContactEnd(ContactEnd::new(pair(first, second)?))
                }
                EventKind::SensorEnter { sensor, other, .. } => {
                    AnyReport::SensorEnter(SensorEnter::new(pair(sensor, other)?))
                }
                EventKind::SensorExit { sensor, other, .. } => {
                    AnyReport::SensorExit(SensorExit::new(pair(sensor, other)?))
                }
                EventKind::Sleep { body, .. } => {
                    AnyReport::FellAsleep(FellAsleep { entity: links.bodies.entity(body)? })
                }
                EventKind::Wake { body, .. } => AnyReport::WokeUp(WokeUp { entity: links.bodies.entity(body)? }),
                EventKind::JointBreak { joint, .. } => {
                    AnyReport::JointBreak(JointBreak { entity: links.joints.entity(joint)? })
                }
                _ => return None,
            })
        };
        Self(events.iter().filter_map(report).collect())
    }

    /// The observers' commands are applied after all of them have run, so each finds the entities as the step left them.
    pub fn deliver(self, world: &mut World) {
        for report in &self.0 {
            if let AnyReport::JointBreak(report) = report
                && let Ok(mut joint) = world.get_entity_mut(report.entity)
            {
                joint.insert(Broken);
            }
        }
        let observed = Observed::of(world);
        self.0.into_iter().for_each(|report| report.deliver(world, &observed));
        world.flush();
    }
}
