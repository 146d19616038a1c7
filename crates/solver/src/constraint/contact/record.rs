//! A contact as it is kept between steps.

use bytemuck::{Pod, Zeroable};
use drystone_geom::math::{self, Bounded};
use drystone_geom::simd::prefetch;
use drystone_tasks::AlignedVec;
use glam::{Quat, Vec3};

use super::NewContact;
use crate::body::WRAPPED_UNIT;
use crate::graph::{self, Family, Link};
use crate::ids::{IdPool, IdSet};
use crate::state::put;
use crate::{PlainState, Renumbering, SolveSettings, SolverState};

/// The flag of a contact with restitution.
pub(crate) const BOUNCY: u8 = 1;
/// The flag of a contact with rolling resistance or a surface velocity.
pub(crate) const EXTRAS: u8 = 2;

/// The geometry and material of a contact, fixed in the world until it is replaced.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct Contact {
    /// From the first body to the second.
    pub normal: Vec3,
    pub(crate) friction: f32,
    /// From the first body's centre of mass to the patch's centre on its surface.
    pub(crate) anchor_a: Vec3,
    /// The first surface's radius of curvature, or 0 if it is not round.
    pub(super) radius_a: f32,

    pub(crate) anchor_b: Vec3,
    pub(super) radius_b: f32,
    /// The wrapped offset between the two bodies when the manifold was made.
    pub(super) offset: [i32; 3],
    pub(super) restitution: f32,

    /// Their rotations at that time.
    pub(super) rotations: [Quat; 2],

    /// Each point's place in the tangent plane, in metres from the patch's centre.
    pub(crate) u: [f32; 4],
    pub(crate) v: [f32; 4],

    pub(super) separations: [f32; 4],
    /// The number of points. It is a float, as is the next field, so that kernels can gather it with the rest.
    pub(super) count: f32,
    /// 1 or 0.
    pub(super) touching: f32,
    /// A touch ends when the gap grows past this, in metres.
    pub(super) release: f32,
    /// The caller's own, as is `tag`.
    pub label: u32,

    pub(super) features: [u32; 4],
    pub tag: ContactTag,
}

/// What the caller keeps in a contact, where it shares a cache line with what the caller reads anyway.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct ContactTag {
    /// The pair of colliders that it is between.
    pub owner: u32,
    /// The owner's next contact, or 0.
    pub next: u32,
    /// The keys of the parts of the two shapes that meet.
    pub parts: [u32; 2],
}

/// The forces of the last substep, in newtons. Unlike impulses, they stay right when the substep changes.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub(crate) struct ContactForces {
    pub(super) normal: [f32; 4],
    pub(super) tangent: [f32; 2],
    pub(super) twist: f32,
    /// The whole normal force, as the mean over the step.
    pub(super) mean: f32,

    /// The running means of the points' forces, and of the tangents' and the twist's over a nominal step.
    pub(super) resting: [f32; 4],
    pub(super) resting_friction: [f32; 3],
    /// The length of that substep, in seconds.
    pub(super) substep: f32,
}

impl ContactForces {
    // The kernels see this as two rows. Columns 0 to 3 of each are the points, and these are the others.
    pub(super) const TANGENTS: usize = 4;
    pub(super) const TWIST: usize = 6;
    /// The last column of the first row, and of the second.
    pub(super) const MEAN: usize = 7;
    pub(super) const SUBSTEP: usize = 7;

    /// Forces that have been acting for long.
    pub fn steady(normal: [f32; 4], friction: [f32; 3]) -> Self {
        let (tangent, twist) = ([friction[0], friction[1]], friction[2]);
        Self { normal, tangent, twist, mean: 0.0, resting: normal, resting_friction: friction, substep: 0.0 }
    }
}

/// Rolling resistance and surface velocity, which few contacts have.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(32))]
pub(crate) struct ContactExtras {
    pub(super) rolling_torque: Vec3,
    /// The most rolling torque for each newton of normal force, in metres.
    pub(super) rolling_arm: f32,
    pub(super) surface_velocity: [f32; 2],
    pub(super) unused: [f32; 2],
}

/// Two tangents with `t1 × t2 = normal`. The kernels derive the same ones.
#[inline]
pub(crate) fn tangents(normal: Vec3) -> [Vec3; 2] {
    let Vec3 { x, y, z } = normal;
    let sign = if z < 0.0 { -1.0 } else { 1.0 };
    let a = -1.0 / (sign + z);
    let b = x * y * a;
    [Vec3::new(1.0 + sign * x * x * a, sign * b, -sign * x), Vec3::new(b, sign + y * y * a, -y)]
}

impl Contact {
    // The kernels see a contact as rows of eight numbers, each of which is named here for its first field.
    pub(super) const NORMAL_ROW: usize = 0;
    pub(super) const ANCHOR_B_ROW: usize = 1;
    pub(super) const ROTATIONS_ROW: usize = 2;
    pub(super) const UV_ROW: usize = 3;
    pub(super) const SEPARATIONS_ROW: usize = 4;

    pub fn is_touching(&self) -> bool {
        self.touching != 0.0
    }

    pub fn restitution(&self) -> f32 {
        self.restitution
    }

    /// The middle of the points that touch, from the second body's centre of mass.
    pub fn center(&self) -> Vec3 {
        self.anchor_b
    }
}

/// All contacts, by id.
#[derive(PlainState)]
pub struct Contacts {
    pub(crate) records: AlignedVec<Contact>,
    pub(crate) forces: AlignedVec<ContactForces>,
    /// Only as long as the last contact that has needed it.
    pub(crate) extras: Vec<ContactExtras>,
    pub(crate) links: Vec<Link>,
    /// Each contact's owner, by which threads divide the contacts among them.
    pub(super) owners: Vec<u32>,
    pub(crate) awake: IdSet,
    /// The awake contacts whose impacts may need more substeps, and so are predicted before each step.
    pub(crate) impact_prone: IdSet,
    pub(crate) ids: IdPool,
}

impl Default for Contacts {
    fn default() -> Self {
        Self {
            records: AlignedVec::from_iter([Contact {
                normal: Vec3::Y,
                rotations: [Quat::IDENTITY; 2],
                ..Contact::zeroed()
            }]),
            forces: AlignedVec::from_iter([Zeroable::zeroed()]),
            extras: Vec::new(),
            links: vec![Zeroable::zeroed()],
            owners: vec![0],
            awake: IdSet::default(),
            impact_prone: IdSet::default(),
            ids: IdPool::default(),
        }
    }
}

impl Contacts {
    #[inline]
    pub fn get(&self, id: u32) -> &Contact {
        &self.records[id as usize]
    }

    /// The slots that a contact is between.
    #[inline]
    pub fn bodies(&self, id: u32) -> [u32; 2] {
        self.links[id as usize].bodies
    }

    /// Starts fetching a contact, its bodies' slots and its forces.
    #[inline]
    pub fn prefetch(&self, id: u32) {
        prefetch(self.get(id));
        prefetch(&self.links[id as usize]);
        prefetch(&self.forces[id as usize]);
    }

    #[inline]
    pub(crate) fn set_next_contact(&mut self, id: u32, next: u32) {
        self.records[id as usize].tag.next = next;
    }

    pub(crate) fn compact(&mut self, slots: &Renumbering, new_owners: &Renumbering) -> Renumbering {
        let Self { records, forces, extras, links, owners, awake, impact_prone, ids } = self;
        let ids = ids.compact();
        ids.compact(records);
        ids.compact(forces);
        ids.compact(extras);
        ids.compact(links);
        ids.compact(owners);
        [awake, impact_prone].into_iter().for_each(|set| ids.update_set(set));
        links.iter_mut().flat_map(|link| &mut link.bodies).for_each(|slot| slots.update(slot));
        for (Contact { tag, .. }, owner) in records.iter_mut().zip(owners) {
            new_owners.update(owner);
            (tag.owner, tag.next) = (*owner, ids.new_id(tag.next));
        }
        ids
    }

    /// The mean normal force of the last step, in newtons.
    #[inline]
    pub fn normal_force(&self, id: u32) -> f32 {
        self.forces[id as usize].mean
    }

    /// The part of that force which has lasted for some time, and so is a load and not an impact.
    pub fn steady_force(&self, id: u32) -> f32 {
        let forces = &self.forces[id as usize];
        forces.mean.at_most(forces.resting.iter().sum())
    }

    /// The force on the second body, with friction.
    pub fn force(&self, id: u32) -> Vec3 {
        let (normal, forces) = (self.get(id).normal, &self.forces[id as usize]);
        let [t1, t2] = tangents(normal);
        normal * forces.mean + t1 * forces.tangent[0] + t2 * forces.tangent[1]
    }

    pub fn awake_count(&self) -> usize {
        self.awake.len()
    }

    pub(crate) fn flip_touching(&mut self, id: u32) {
        let touching = &mut self.records[id as usize].touching;
        *touching = 1.0 - *touching;
    }

    #[inline]
    pub(super) fn write_extras(&mut self, id: u32, new: ContactExtras, flags: u8) {
        if flags & EXTRAS != 0 && self.extras.len() <= id as usize {
            self.extras.resize(id as usize + 1, Zeroable::zeroed());
        }
        if let Some(extras) = self.extras.get_mut(id as usize) {
            // Whether the list reaches this far yet depends on how the work was divided. So a contact without extras
            // stores just what growing the list would have: zeros, and never a −0.0.
            *extras = if flags & EXTRAS != 0 { new } else { Zeroable::zeroed() };
        }
    }
}

fn family(link: &Link) -> Family {
    if link.support == 0 { Family::Contact } else { Family::Support }
}

impl SolverState {
    /// Each point of a contact, from the second body's centre of mass, with its separation at the present poses.
    pub fn contact_points(&self, id: u32) -> impl Iterator<Item = (Vec3, f32)> {
        let (contact, bodies) = (self.contacts.get(id), self.contacts.links[id as usize].bodies);
        let (normal, [t1, t2], offset) = (contact.normal, tangents(contact.normal), self.bodies.wrapped_offset(bodies));
        let shift =
            Vec3::from_array([0, 1, 2].map(|k| offset[k].wrapping_sub(contact.offset[k]) as f32)) * WRAPPED_UNIT;
        let back =
            [0, 1].map(|side| math::compose(contact.rotations[side], self.bodies.rotation(bodies[side]).conjugate()));
        let swings = back.map(|back| math::rotate(back, normal) - normal);
        let pivots = [contact.anchor_a - normal * contact.radius_a, contact.anchor_b + normal * contact.radius_b];
        (0..contact.count as usize).map(move |i| {
            let across = t2 * contact.u[i] - t1 * contact.v[i];
            let opened = normal.dot(shift) + swings[1].dot(pivots[1] + across) - swings[0].dot(pivots[0] + across);
            (contact.anchor_b + across, contact.separations[i] + opened)
        })
    }

    /// The lever arms from each body's centre of mass to the patch's centre, at the present poses. That of a round
    /// surface ends under its centre of curvature, which [turns with the body](super::lever_arms).
    pub fn contact_arms(&self, id: u32) -> [Vec3; 2] {
        let (contact, bodies) = (self.contacts.get(id), self.contacts.links[id as usize].bodies);
        let sides = [(contact.anchor_a, -contact.radius_a), (contact.anchor_b, contact.radius_b)];
        [0, 1].map(|side| match sides[side] {
            (anchor, 0.0) => anchor,
            (anchor, radius) => {
                let turn = math::compose(self.bodies.rotation(bodies[side]), contact.rotations[side].conjugate());
                math::rotate(turn, anchor + contact.normal * radius) - contact.normal * radius
            }
        })
    }

    /// The second body's velocity less the first's, at the patch's centre.
    pub(crate) fn slip(&self, id: u32) -> Vec3 {
        let contact = self.contacts.get(id);
        let [a, b] = self.contacts.links[id as usize].bodies.map(|slot| self.bodies.velocity(slot));
        (b.0 + b.1.cross(contact.anchor_b)) - (a.0 + a.1.cross(contact.anchor_a))
    }

    /// The speed with which the surfaces will meet in the coming step if one is held and the other falls, or 0.
    pub(crate) fn closing_speed(&self, id: u32, settings: &SolveSettings) -> f32 {
        let normal = self.contacts.get(id).normal;
        let speed = settings.gravity.dot(normal).abs() * settings.time_step - self.slip(id).dot(normal);
        let meets = speed > 0.0 && self.contact_points(id).any(|(_, gap)| gap < speed * settings.time_step);
        if meets { speed } else { 0.0 }
    }

    /// Adds an awake contact and returns its id. The second body is dynamic.
    #[inline]
    pub fn add_contact(&mut self, bodies: [u32; 2], owner: u32, new: &NewContact) -> u32 {
        let id = self.contacts.ids.take();
        let support = u8::from(!self.bodies.is_dynamic(bodies[0]));
        let mut link = Link { bodies, colour: 0, support, points: new.contact.count as u8, flags: new.flags() };
        link.colour = graph::take_colour(&mut self.bodies.nodes, bodies, family(&link));
        put(&mut self.contacts.links, id, link);
        put(&mut self.contacts.owners, id, owner);
        put(&mut self.contacts.records, id, new.contact);
        put(&mut self.contacts.forces, id, new.forces);
        self.contacts.write_extras(id, new.extras, link.flags);
        self.set_contact_awake(id, true);
        id
    }

    #[inline]
    pub fn remove_contact(&mut self, id: u32) {
        let link = self.contacts.links[id as usize];
        graph::flip_colour(&mut self.bodies.nodes, link.bodies, family(&link), link.colour);
        self.note_unloading(link.bodies, self.contacts.forces[id as usize].normal.iter().sum());
        self.set_contact_awake(id, false);
        self.contacts.ids.give_back(id);
    }

    /// Clears a contact's warm start.
    #[inline]
    pub fn forget_forces(&mut self, id: u32) {
        let forces = &mut self.contacts.forces[id as usize];
        *forces = ContactForces { mean: forces.mean, ..Zeroable::zeroed() };
    }

    #[inline]
    pub fn set_contact_awake(&mut self, id: u32, awake: bool) {
        if self.contacts.awake.set(id, awake) {
            self.contacts.impact_prone.set(id, awake && self.is_impact_prone(self.contacts.links[id as usize].bodies));
            self.graph_changed();
        }
    }
}
