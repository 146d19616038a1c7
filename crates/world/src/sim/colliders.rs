//! Adding, changing and reading colliders.

use drystone_broadphase::Activity;
use drystone_geom::math::{self, Bounded};
use drystone_geom::simd::prefetch;
use drystone_geom::{Aabb, Pose, Transform};
use drystone_shapes::Shape;
use drystone_solver::WORLD;
use glam::{Quat, Vec3};

use super::{ColliderParams, Home, NONE, Sim, WorldPose};
use crate::tolerances::{MARGIN_FRACTION, MAX_LENGTH, MAX_MARGIN, MIN_MARGIN};

/// A collider, with what is derived from its shape and its body. Lengths are in metres.
#[derive(Clone)]
#[repr(C, align(32))] // What each contact needs comes first.
pub(super) struct ColliderEntry {
    /// The shape's frame, from the body's centre of mass in the body's axes.
    pub from_center: Vec3,
    /// Whether it is turned in the body.
    pub turned: bool,
    /// Its body's.
    pub slot: u32,
    /// How far a turn of one radian about the centre of mass can carry its surface.
    pub reach: f32,
    /// Its least extent, or 0 for a surface.
    pub thickness: f32,
    /// The largest full extent.
    pub size: f32,
    /// Surfaces this close to it get a contact.
    pub margin: f32,
    /// Its neighbours in its body's list of colliders, or [`NONE`].
    pub previous: u32,
    pub next: u32,
    pub params: ColliderParams,
}

impl ColliderEntry {
    pub fn body(&self) -> u32 {
        self.params.filter.owner
    }

    /// Its pose when the body's centre of mass has this one.
    #[inline(always)]
    pub fn placed(&self, center: WorldPose) -> WorldPose {
        let mut pose = center;
        if self.from_center != Vec3::ZERO {
            pose.position += math::rotate_f64(center.rotation, self.from_center.as_dvec3());
        }
        if self.turned {
            pose.rotation = math::compose(center.rotation, self.params.pose.rotation);
        }
        pose
    }

    /// The body's centre of mass in the shape's frame.
    #[inline]
    pub fn pivot(&self) -> Vec3 {
        if self.turned {
            math::rotate(self.params.pose.rotation.conjugate(), -self.from_center)
        } else {
            -self.from_center
        }
    }

    /// The radius of a sphere about the centre of mass that holds it, for a simple solid on a body that can move.
    #[inline]
    pub fn sphere_radius(&self) -> Option<f32> {
        let radius = self.params.shape.core_radius().filter(|_| self.slot != WORLD && !self.params.sensor)?;
        Some(self.reach + radius)
    }

    /// The bounds at a rotation, about the shape's origin.
    #[inline]
    pub fn bounds_at(&self, rotation: Quat) -> Aabb {
        self.params.shape.bounds_at(&Transform::from(Pose::new(Vec3::ZERO, rotation)))
    }
}

impl Sim {
    #[inline]
    pub(super) fn entry(&self, collider: u32) -> &ColliderEntry {
        self.colliders[collider as usize].as_ref().expect("a collider in use is in the simulation")
    }

    fn entry_mut(&mut self, collider: u32) -> &mut ColliderEntry {
        self.colliders[collider as usize].as_mut().expect("a collider in use is in the simulation")
    }

    #[inline]
    pub fn collider(&self, collider: u32) -> &ColliderParams {
        &self.entry(collider).params
    }

    #[inline]
    pub fn collider_pose(&self, collider: u32) -> WorldPose {
        self.pose_of(self.entry(collider))
    }

    #[inline(always)]
    pub(super) fn pose_of(&self, entry: &ColliderEntry) -> WorldPose {
        match entry.slot {
            WORLD if entry.params.pose == Pose::IDENTITY => self.bodies[entry.body() as usize].static_pose(),
            WORLD => self.bodies[entry.body() as usize].static_pose().then(entry.params.pose),
            slot => {
                entry.placed(WorldPose { position: self.motion().center(slot), rotation: self.motion().rotation(slot) })
            }
        }
    }

    /// Visits a body's colliders. `visit` must not add or remove any.
    pub(super) fn for_each_collider(&mut self, body: u32, mut visit: impl FnMut(&mut Self, u32)) {
        let mut collider = self.first_collider(body);
        while collider != NONE {
            visit(self, collider);
            collider = self.entry(collider).next;
        }
    }

    /// The head of a body's list of colliders, or [`NONE`].
    pub(super) fn first_collider(&self, body: u32) -> u32 {
        match self.bodies[body as usize].home {
            Home::Absent => NONE,
            Home::Static { first_collider, .. } => first_collider,
            Home::Slot(slot) => self.flat.moving_bodies[slot as usize].first_collider,
        }
    }

    fn set_first_collider(&mut self, body: u32, first_collider: u32) {
        match self.slot(body) {
            WORLD => self.bodies[body as usize].home = Home::Static { pose: self.pose(body), first_collider },
            slot => self.flat.moving_bodies[slot as usize].first_collider = first_collider,
        }
    }

    /// Starts fetching a collider and a body, if they exist.
    #[inline(always)]
    pub fn prefetch(&self, collider: u32, body: u32) {
        self.colliders.get(collider as usize).into_iter().for_each(prefetch);
        self.bodies.get(body as usize).into_iter().for_each(prefetch);
    }

    /// Starts fetching a collider.
    #[inline(always)]
    pub(super) fn prefetch_entry(&self, collider: u32) {
        prefetch(&self.colliders[collider as usize]);
    }

    /// Starts fetching a static collider's pose.
    #[inline(always)]
    pub(super) fn prefetch_static_pose(&self, collider: u32) {
        prefetch(&self.bodies[self.entry(collider).body() as usize]);
    }

    pub fn insert_collider(&mut self, collider: u32, params: ColliderParams, wake: bool) {
        let body = params.filter.owner;
        self.flat.hits.add_collider(&params);
        let next = self.first_collider(body);
        self.set_first_collider(body, collider);
        if next != NONE {
            self.entry_mut(next).previous = collider;
        }
        let (from_center, turned, slot, previous) = (Vec3::ZERO, false, WORLD, NONE);
        let entry = ColliderEntry {
            params,
            from_center,
            turned,
            slot,
            reach: 0.0,
            thickness: 0.0,
            size: 0.0,
            margin: 0.0,
            previous,
            next,
        };
        self.colliders.set(collider as usize, Some(entry));
        self.refresh_collider(collider, true);
        // An awake body wakes what it meets by its contacts, and one that is added asleep disturbs nothing.
        if wake && !self.motion().is_dynamic(self.slot(body)) {
            self.wake_around(collider, None);
        }
    }

    /// Ends its touches at once.
    pub fn remove_collider(&mut self, collider: u32, wake: bool) {
        let &ColliderEntry { previous, next, ref params, .. } = self.entry(collider);
        let (body, sensor) = (params.filter.owner, params.sensor);
        if wake && !sensor {
            self.wake_around(collider, None);
            self.wake(body);
        }
        self.close_impacts_of(&[collider]);
        self.for_each_pair_of(collider, |sim, pair| sim.end_pair(pair));
        self.end_orphan_touches(collider);
        self.broad_phase.remove(collider);
        match previous {
            NONE => self.set_first_collider(body, next),
            _ => self.entry_mut(previous).next = next,
        }
        if next != NONE {
            self.entry_mut(next).previous = previous;
        }
        self.colliders[collider as usize].take().inspect(|entry| self.flat.hits.remove_collider(&entry.params));
    }

    /// Touches that still hold go on unbroken.
    pub fn update_collider(&mut self, collider: u32, params: ColliderParams) {
        let old = self.collider(collider);
        let refiltered = (old.filter, old.sensor) != (params.filter, params.sensor);
        self.replace_extras(collider, &params);
        self.change_collider(collider, refiltered, |current| {
            *current = params;
            None
        });
    }

    /// Takes the extras of `params`, and wakes nothing. That is enough for a change that moves no body.
    pub fn replace_extras(&mut self, collider: u32, params: &ColliderParams) {
        let current = &mut self.colliders[collider as usize].as_mut().expect("the collider is in use").params;
        self.flat.hits.remove_collider(current);
        self.flat.hits.add_collider(params);
        current.extras.clone_from(&params.extras);
    }

    /// Edits a shape in place. The edit may also give the box, in the shape's frame, outside which nothing has changed.
    pub fn edit_region<R>(&mut self, collider: u32, edit: impl FnOnce(&mut Shape) -> (R, Option<Aabb>)) -> R {
        let (result, region) = edit(&mut self.entry_mut(collider).params.shape);
        self.change_collider(collider, false, |_| region);
        result
    }

    fn change_collider(
        &mut self,
        collider: u32,
        refiltered: bool,
        change: impl FnOnce(&mut ColliderParams) -> Option<Aabb>,
    ) {
        let was_sensor = self.collider(collider).sensor;
        if refiltered {
            self.wake_around(collider, None);
        }
        let region = change(&mut self.entry_mut(collider).params);
        let (body, sensor) = (self.entry(collider).body(), self.collider(collider).sensor);
        if !(sensor && was_sensor) {
            self.wake(body);
        }
        self.wake_around(collider, region);
        if refiltered {
            self.for_each_pair_of(collider, |sim, pair| {
                let [first, second] = sim.flat.pairs.get(pair).colliders.map(|end| &sim.collider(end).filter);
                if sensor != was_sensor || !first.accepts(second) {
                    sim.end_pair(pair);
                }
            });
        }
        self.refresh_collider(collider, refiltered);
        self.wake_around(collider, region);
    }

    /// After the world's default surface has changed.
    pub fn refresh_surfaces(&mut self) {
        self.flat.pairs.invalidate_all();
    }

    /// After a body's pose, centre of mass or kind has changed.
    pub(super) fn refresh_colliders(&mut self, body: u32, reinsert: bool) {
        let slot = self.slot(body);
        self.for_each_collider(body, |sim, collider| sim.update_derived(collider, reinsert));
        if slot == WORLD {
            self.for_each_collider(body, |sim, collider| sim.for_each_pair_of(collider, Self::invalidate_pair));
        } else {
            self.for_each_pair_of_slot(slot, |sim, pair, _| sim.invalidate_pair(pair));
        }
    }

    fn refresh_collider(&mut self, collider: u32, reinsert: bool) {
        self.update_derived(collider, reinsert);
        self.for_each_pair_of(collider, Self::invalidate_pair);
    }

    /// Brings what is derived from a collider up to date. Reinserted, it has all its pairs reported again.
    pub(super) fn update_derived(&mut self, collider: u32, reinsert: bool) {
        let body = self.bodies[self.entry(collider).body() as usize];
        let (entry, slot) = (self.entry_mut(collider), body.slot());
        entry.slot = slot;
        entry.from_center = entry.params.pose.position - body.local_center;
        entry.turned = entry.params.pose.rotation != Quat::IDENTITY;
        entry.reach = if slot == WORLD { 0.0 } else { entry.params.shape.reach(entry.pivot()).at_most(MAX_LENGTH) };
        entry.thickness = entry.params.shape.thickness();
        entry.size = entry.params.shape.bounds().size().max_element().at_least(0.0);
        entry.margin = (MARGIN_FRACTION * entry.size).at_least(MIN_MARGIN).at_most(MAX_MARGIN);

        let entry = self.entry(collider);
        let (pose, filter) = (self.pose_of(entry), entry.params.filter);
        let (bounds, activity) = match slot {
            WORLD => (entry.bounds_at(pose.rotation), Activity::Static),
            slot if self.motion().awake().contains(slot) => {
                (entry.bounds_at(pose.rotation).grown(entry.margin), Activity::Awake)
            }
            _ => (entry.bounds_at(pose.rotation).grown(entry.margin), Activity::Asleep),
        };
        if slot != WORLD {
            let (reach, thickness) = (entry.reach, if entry.params.sensor { f32::MAX } else { entry.thickness });
            let mover = &mut self.flat.moving_bodies[slot as usize];
            (mover.reach, mover.thickness, mover.clearance) =
                (mover.reach.at_least(reach), thickness.at_most(mover.thickness), 0.0);
            self.flat.bounds.set_outdated(slot, activity == Activity::Awake);
        }
        let bounds = bounds.translated_f64(pose.position);
        if reinsert {
            self.broad_phase.insert(collider, bounds, activity, filter);
        } else {
            self.broad_phase.set_bounds(collider, bounds);
        }
        self.flat.orphans.recheck();
    }
}
