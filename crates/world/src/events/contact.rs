use glam::{DVec3, Vec3};

use super::Side;
use crate::sim::ContactReading;
use crate::{BodyHandle, Error, World};

/// An area where two colliders touch, as of the last step. A pair with a mesh or a compound may have several.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Contact {
    /// One side.
    pub first: Side,
    /// The other.
    pub second: Side,
    /// Unit length, from the first side to the second.
    pub normal: Vec3,
    /// What the first side put on the second, friction included, in N. The second put the opposite on the first.
    /// For sleepers it is that of their last step awake.
    pub force: Vec3,
    /// The index of the mesh's or heightfield's material that is touched, if any.
    pub material: Option<u8>,
    points: [DVec3; 4],
    separations: [f32; 4],
    count: usize,
}

impl Contact {
    /// Its one to four points, in the world.
    pub fn points(&self) -> impl ExactSizeIterator<Item = Vec3> {
        self.points_f64().iter().map(|point| point.as_vec3())
    }

    /// Its [`points`](Self::points) in double precision.
    pub fn points_f64(&self) -> &[DVec3] {
        &self.points[..self.count]
    }

    /// The gap at each of its points, in metres. Negative where the two overlap.
    pub fn separations(&self) -> &[f32] {
        &self.separations[..self.count]
    }

    /// The part of [`force`](Self::force) along the normal, in N.
    pub fn normal_force(&self) -> f32 {
        self.force.dot(self.normal)
    }

    fn turned(self) -> Self {
        Self { first: self.second, second: self.first, normal: -self.normal, force: -self.force, ..self }
    }
}

/// A collider that is inside a sensor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SensorOverlap {
    /// The sensor.
    pub sensor: Side,
    /// What is inside.
    pub other: Side,
}

impl World {
    /// Every contact that the solver has, those of sleepers too, as of the last step.
    pub fn contacts(&self) -> impl Iterator<Item = Contact> + use<> {
        self.read_contacts(None).into_iter()
    }

    /// The two sides of each [`ContactBegin`](crate::EventKind::ContactBegin) that has had no end, just after a step. Unlike
    /// [`contacts`](Self::contacts), it has each pair of colliders once, and includes what characters touch.
    pub fn touching_pairs(&self) -> impl Iterator<Item = [Side; 2]> {
        let (state, [of_the_solver, _]) = (&self.state, self.state.sim.reported_touches());
        let of_characters = &state.systems.character_touches;
        let of_the_solver = of_the_solver.into_iter().map(|touch| state.names().sides(&touch).into());
        of_the_solver.filter(|sides| !of_characters.holds(sides)).chain(of_characters.pairs())
    }

    /// One body's contacts, with that body as the `first` side of each.
    pub fn contacts_of(&self, body: BodyHandle) -> Result<impl Iterator<Item = Contact> + use<>, Error> {
        let slot = self.state.find_body(body)?;
        let contacts = if self.state.bodies[slot].is_enabled() { self.read_contacts(Some(slot)) } else { Vec::new() };
        Ok(contacts.into_iter().map(move |contact| if contact.first.body == body { contact } else { contact.turned() }))
    }

    fn read_contacts(&self, body: Option<u32>) -> Vec<Contact> {
        let mut contacts = Vec::new();
        self.state.sim.for_each_contact(body, |reading| {
            let &ContactReading { touch, material, normal, point_count: count, points, separations, force } = reading;
            let (first, second) = self.state.names().sides(&touch);
            contacts.push(Contact { first, second, normal, force, material, points, separations, count });
        });
        contacts
    }

    /// Every collider that is inside a sensor, as of the last step.
    pub fn sensor_overlaps(&self) -> impl Iterator<Item = SensorOverlap> + use<> {
        let (mut overlaps, names) = (Vec::new(), self.state.names());
        self.state.sim.for_each_overlap(|sensor, other| {
            overlaps.push(SensorOverlap { sensor: names.side(sensor, None), other: names.side(other, None) });
        });
        overlaps.into_iter()
    }
}
