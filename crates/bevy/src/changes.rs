//! Finding the entities that the user has changed, at almost no cost for those that they have not.

use std::mem;

use bevy_ecs::change_detection::Tick;
use bevy_ecs::entity::EntityHashSet;
use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_ecs::query::ArchetypeFilter;
use bevy_transform::components::Transform;

use crate::components::*;

/// Entities whose components were inserted, written or removed. They may since have been despawned.
#[derive(Resource, Default)]
pub(crate) struct Changes {
    /// A setting of the entity's own.
    pub edited: EntityHashSet,
    /// Where it is, what it belongs to or its surface, which bear on its descendants too.
    pub placed: EntityHashSet,
    pub linear_velocity: EntityHashSet,
    pub angular_velocity: EntityHashSet,
    pub forces: EntityHashSet,
    /// Those whose joint was removed, or inserted, and not just edited in place. Likewise for vehicles.
    pub removed_joints: EntityHashSet,
    pub inserted_joints: EntityHashSet,
    pub removed_vehicles: EntityHashSet,
}

type List = fn(&mut Changes) -> &mut EntityHashSet;

/// The change ticks that count as the user's.
#[derive(Clone, Copy)]
struct Span {
    after: Tick,
    now: Tick,
    except: Tick,
}

impl Span {
    #[inline]
    fn holds(self, tick: Tick) -> bool {
        let age = |tick: Tick| self.now.get().wrapping_sub(tick.get());
        (age(tick) < age(self.after)) & (tick.get() != self.except.get())
    }

    fn collect(self, entities: &[Entity], ticks: &[Tick], found: &mut EntityHashSet) {
        /// So many ticks are tested together with no branch, which the compiler turns into vector instructions.
        const RUN: usize = 128;
        for (entities, ticks) in entities.chunks(RUN).zip(ticks.chunks(RUN)) {
            if ticks.iter().fold(false, |any, &tick| any | self.holds(tick)) {
                found.extend(
                    entities.iter().zip(ticks).filter(|&(_, &tick)| self.holds(tick)).map(|(entity, _)| entity),
                );
            }
        }
    }
}

/// Scans every watched component.
pub(crate) struct Watch {
    scans: Vec<Box<dyn FnMut(&World, Span, &mut Changes) + Send + Sync>>,
    last_scan: Tick,
    /// The tick at which the plugin last put the true poses back.
    pub own_writes: Tick,
}

/// The entities that are, or may be above, a body or a collider.
type Placeable = Or<(With<RigidBody>, With<Collider>, With<Wheel>, With<Children>)>;

/// The entities that can be switched off.
type Physical = Or<(With<RigidBody>, With<Collider>, With<Joint>)>;

impl Watch {
    pub fn new(world: &mut World) -> Self {
        world.init_resource::<Changes>();
        // Whatever was spawned before the plugin was added is new to it.
        let start = Tick::new(world.change_tick().get().wrapping_sub(Tick::MAX.get()));
        let mut watch = Self { scans: Vec::new(), last_scan: start, own_writes: start };

        let (edited, placed): (List, List) = (|changes| &mut changes.edited, |changes| &mut changes.placed);
        macro_rules! watch {
            ($list:ident: $($component:ty),*) => {$(watch.add::<$component, ()>(world, $list);)*};
        }
        watch!(edited: Collider, Joint, Broken, Vehicle);
        watch!(edited: Mass, CenterOfMass, Inertia, GravityScale, LinearDamping, AngularDamping, LockedAxes, Bullet, NeverSleep);
        watch!(placed: Density, Friction, Restitution, RollingResistance, FrictionCombine, RestitutionCombine);
        watch!(placed: SurfaceVelocity, ReportImpacts, Sensor, HookContacts, CollisionFilter);
        #[cfg(feature = "mesh")]
        watch!(edited: crate::MeshCollider);
        watch!(placed: RigidBody, Character, Wheel, FollowTransform, PhysicsDisabled);
        watch.add::<Disabled, Physical>(world, placed);
        watch.add::<Transform, Placeable>(world, placed);
        watch.add::<ChildOf, Placeable>(world, placed);
        watch.add_writes::<LinearVelocity, ()>(world, |changes| &mut changes.linear_velocity);
        watch.add_writes::<AngularVelocity, ()>(world, |changes| &mut changes.angular_velocity);
        watch.add_writes::<Forces, ()>(world, |changes| &mut changes.forces);
        observe::<Remove<Joint>>(world, |changes| &mut changes.removed_joints);
        observe::<Insert<Joint>>(world, |changes| &mut changes.inserted_joints);
        observe::<Remove<Vehicle>>(world, |changes| &mut changes.removed_vehicles);
        watch
    }

    /// `RemovedComponents` forgets after two frames, and a frame may have no tick. So removals are observed.
    fn add<C: Component, F: ArchetypeFilter + 'static>(&mut self, world: &mut World, list: List) {
        self.add_writes::<C, F>(world, list);
        observe::<Remove<C>>(world, list);
    }

    fn add_writes<C: Component, F: ArchetypeFilter + 'static>(&mut self, world: &mut World, list: List) {
        // Asking for `Disabled` lets disabled entities in.
        let mut query = world.query_filtered::<(Entity, Ref<C>, Has<Disabled>), F>();
        self.scans.push(Box::new(move |world, span, changes| {
            let (query, found) = (query.query(world), list(changes));
            let Ok(tables) = query.contiguous_iter() else {
                // An app can make every query sparse, by registering a disabling component that is.
                let changed = query.iter().filter(|(_, component, _)| span.holds(component.last_changed()));
                return found.extend(changed.map(|(entity, ..)| entity));
            };
            for (entities, column, _) in tables {
                let (_, ticks) = ContiguousRef::split(column);
                if ticks.summary_tick_is_changed() != Some(false) {
                    span.collect(entities, ticks.changed(), found);
                }
            }
        }));
    }

    /// All that has changed since the last call, or since [`skip`](Self::skip).
    pub fn take(&mut self, world: &mut World) -> Changes {
        let mut changes = mem::take(&mut *world.get_resource_or_init::<Changes>());
        let span = Span { after: self.last_scan, now: world.change_tick(), except: self.own_writes };
        world.last_change_tick_scope(self.last_scan, |world| {
            self.scans.iter_mut().for_each(|scan| scan(world, span, &mut changes));
        });
        self.skip(world);
        self.own_writes = self.last_scan;
        changes
    }

    /// Passes over what has been written since the last scan, which was the plugin's own doing.
    pub fn skip(&mut self, world: &mut World) {
        self.last_scan = world.increment_change_tick();
    }
}

fn observe<P: EventPattern<Event: EntityEvent>>(world: &mut World, list: List) {
    world.add_observer(move |event: On<P>, changes: Option<ResMut<Changes>>| {
        if let Some(mut changes) = changes {
            list(&mut changes).insert(event.event_target());
        }
    });
}
