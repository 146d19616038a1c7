//! Contacts, sensors and the contact hook.

use drystone::{Contact, ContactEdit};

use crate::boundary::*;
use crate::event::DsSide;
use crate::values::*;

/// An area where two colliders touch, as of the last step. A pair with a mesh or a compound may have several.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct DsContact {
    /// Filled in by the library.
    pub header: DsHeader,
    /// One side.
    pub first: DsSide,
    /// The other.
    pub second: DsSide,
    /// The first `point_count` are its points.
    pub points: [DsPosition; 4],
    /// The gap at each point, in metres. It is negative where the two overlap.
    pub separations: [f32; 4],
    /// From 1 to 4.
    pub point_count: u32,
    /// The index of the mesh's or heightfield's material, or `DS_NO_INDEX`.
    pub material: u32,
    /// Unit length, from the first side to the second.
    pub normal: DsVec3,
    /// What the first side put on the second, friction included, in N.
    pub force: DsVec3,
}

/// A collider that is inside a sensor.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct DsSensorOverlap {
    /// Filled in by the library.
    pub header: DsHeader,
    /// The sensor.
    pub sensor: DsSide,
    /// What is inside.
    pub other: DsSide,
}

/// A contact that is about to be solved. It is lent to the contact hook, and lasts until the hook returns.
pub struct DsContactEdit<'a>(pub(crate) &'a mut ContactEdit);

/// What the contact hook can see of a contact.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct DsContactEditState {
    /// Filled in by the library.
    pub header: DsHeader,
    /// A side that asked for the hook.
    pub first: DsSide,
    /// The other.
    pub second: DsSide,
    /// The deepest point.
    pub point: DsPosition,
    /// Unit length, from the first side to the second.
    pub normal: DsVec3,
    /// The gap at the point, in metres. It is positive where the two are about to meet.
    pub separation: f32,
    /// The second side's velocity there, less the first's, in m/s.
    pub relative_velocity: DsVec3,
    /// The first side's surface velocity less the second's, in m/s along the world's axes.
    pub surface_velocity: DsVec3,
    /// That of the two sides combined.
    pub friction: f32,
    /// That of the two sides combined.
    pub restitution: f32,
    /// The index of the mesh's or heightfield's material, or `DS_NO_INDEX`.
    pub material: u32,
    /// Kept for a later release. Leave it at 0.
    pub reserved: u32,
}
growable!(DsContact, DsSensorOverlap, DsContactEditState);

impl From<Contact> for DsContact {
    fn from(contact: Contact) -> Self {
        let (points, separations) = (contact.points_f64(), contact.separations());
        Self {
            header: DsHeader::default(),
            first: contact.first.into(),
            second: contact.second.into(),
            points: std::array::from_fn(|index| points.get(index).copied().unwrap_or_default().into()),
            separations: std::array::from_fn(|index| separations.get(index).copied().unwrap_or_default()),
            point_count: points.len() as u32,
            material: index_or_none(contact.material),
            normal: contact.normal.into(),
            force: contact.force.into(),
        }
    }
}

/// Lists every contact, those of sleeping bodies too.
#[unsafe(no_mangle)]
pub extern "C" fn ds_world_contacts(
    world: Ptr<DsWorld>,
    contacts: PtrMut<DsContact>,
    size: usize,
    capacity: usize,
    count: PtrMut<usize>,
) -> DsStatus {
    world
        .read(|world| contacts.store_list("contacts", (size, capacity), count, || Ok(world.contacts().map(Into::into))))
}

/// Lists one body's contacts, with that body as the `first` side of each.
#[unsafe(no_mangle)]
pub extern "C" fn ds_body_contacts(
    world: Ptr<DsWorld>,
    body: DsBody,
    contacts: PtrMut<DsContact>,
    size: usize,
    capacity: usize,
    count: PtrMut<usize>,
) -> DsStatus {
    world.read(|world| {
        contacts.store_list("contacts", (size, capacity), count, || Ok(world.contacts_of(id(body)?)?.map(Into::into)))
    })
}

/// Lists every collider that is inside a sensor, as of the last step.
#[unsafe(no_mangle)]
pub extern "C" fn ds_world_sensor_overlaps(
    world: Ptr<DsWorld>,
    overlaps: PtrMut<DsSensorOverlap>,
    size: usize,
    capacity: usize,
    count: PtrMut<usize>,
) -> DsStatus {
    world.read(|world| {
        let found = world.sensor_overlaps().map(|overlap| DsSensorOverlap {
            header: DsHeader::default(),
            sensor: overlap.sensor.into(),
            other: overlap.other.into(),
        });
        overlaps.store_list("overlaps", (size, capacity), count, || Ok(found))
    })
}

/// Reads the contact that the hook was given.
#[unsafe(no_mangle)]
pub extern "C" fn ds_contact_edit_state(
    contact: Ptr<DsContactEdit>,
    state: PtrMut<DsContactEditState>,
    size: usize,
) -> DsStatus {
    call(&mut || {
        let contact = &contact.get("contact")?.0;
        let value = DsContactEditState {
            header: DsHeader::default(),
            first: contact.first().into(),
            second: contact.second().into(),
            point: contact.point_f64().into(),
            normal: contact.normal().into(),
            separation: contact.separation(),
            relative_velocity: contact.relative_velocity().into(),
            surface_velocity: contact.surface_velocity().into(),
            friction: contact.friction(),
            restitution: contact.restitution(),
            material: index_or_none(contact.material()),
            reserved: 0,
        };
        state.store("state", size, value)
    })
}

/// Drops the contact for this step, so that the two sides pass through each other.
#[unsafe(no_mangle)]
pub extern "C" fn ds_contact_edit_disable(contact: PtrMut<DsContactEdit>) -> DsStatus {
    call(&mut || {
        contact.change("contact", |contact| {
            contact.0.disable();
            Ok(())
        })
    })
}

/// Replaces the contact's friction for this step.
#[unsafe(no_mangle)]
pub extern "C" fn ds_contact_edit_set_friction(contact: PtrMut<DsContactEdit>, friction: f32) -> DsStatus {
    call(&mut || contact.change("contact", |contact| Ok(contact.0.set_friction(friction)?)))
}

/// Replaces the contact's restitution for this step.
#[unsafe(no_mangle)]
pub extern "C" fn ds_contact_edit_set_restitution(contact: PtrMut<DsContactEdit>, restitution: f32) -> DsStatus {
    call(&mut || contact.change("contact", |contact| Ok(contact.0.set_restitution(restitution)?)))
}

/// Makes the first side's surface run like a belt for this step, in m/s along the world's axes.
#[unsafe(no_mangle)]
pub extern "C" fn ds_contact_edit_set_surface_velocity(contact: PtrMut<DsContactEdit>, velocity: DsVec3) -> DsStatus {
    call(&mut || contact.change("contact", |contact| Ok(contact.0.set_surface_velocity(velocity)?)))
}
