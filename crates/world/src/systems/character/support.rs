//! Whether a character can stand where it is.

use drystone_geom::math::Bounded;
use glam::Vec3;
use smallvec::SmallVec;

use super::motion::{CharacterMove, clip_to_planes};
use super::surroundings::ObstacleContact;
use crate::tolerances::{MIN_SUPPORT_COSINE, SLOPE_COSINE_TOLERANCE, TREAD_PROBES};

/// What holds a character up.
#[derive(Clone, Copy, Debug)]
pub(super) struct Support {
    pub contact: ObstacleContact,
    /// Of the plane to walk along: the contact's, unless that is too steep.
    pub normal: Vec3,
    /// Along `up`. Steps are measured from here.
    pub level: f32,
}

impl CharacterMove<'_> {
    /// A walkable surface, the rim of a step, or a cleft between steep surfaces. `floor` is the level that the character
    /// comes from, if it is on the ground.
    pub fn support(&mut self, floor: Option<f32>) -> Option<Support> {
        let (contacts, up) = (self.around.contacts(self.at), self.up);
        let flattest = contacts
            .iter()
            .copied()
            .reduce(|a, b| if b.normal.dot(up) > a.normal.dot(up) + SLOPE_COSINE_TOLERANCE { b } else { a })?;
        if self.is_walkable(flattest.normal) {
            return Some(Support { contact: flattest, normal: flattest.normal, level: flattest.point.dot(up) });
        }
        for &contact in contacts.iter().filter(|contact| contact.normal.dot(up) > MIN_SUPPORT_COSINE) {
            if let Some(level) = self.top_of_step(&contact, floor) {
                return Some(Support { contact, normal: up, level });
            }
        }
        let normals: SmallVec<[Vec3; 8]> = contacts.iter().map(|contact| contact.normal).collect();
        // What the surfaces together push back with.
        let normal = (up + clip_to_planes(-up, &normals)).try_normalize().filter(|&normal| self.is_walkable(normal))?;
        let level = floor.unwrap_or(f32::MAX).at_most(flattest.point.dot(up));
        (flattest.normal.dot(up) > MIN_SUPPORT_COSINE).then_some(Support { contact: flattest, normal, level })
    }

    /// If a steep contact is on something that ends within a step, the level that standing on it counts as.
    fn top_of_step(&mut self, contact: &ObstacleContact, floor: Option<f32>) -> Option<f32> {
        let (up, skin, slack) = (self.up, self.around.skin, self.around.slack());
        let inward = (up * contact.normal.dot(up) - contact.normal).try_normalize()?;
        let width = self.around.figure.extent(inward) + self.around.figure.extent(-inward);
        let mut level = contact.point.dot(up);
        // From the air, it lands only on a true edge.
        let (highest, probes) = match floor {
            Some(floor) => (floor.at_most(level) + self.step_height + slack, &TREAD_PROBES[..]),
            None => (level + width * TREAD_PROBES[1], &TREAD_PROBES[..1]),
        };
        if level > highest {
            return None;
        }
        let (start, depth) =
            (contact.point + up * (highest + skin - level), highest + skin - level + width * TREAD_PROBES[1]);
        let free =
            self.around.probe(start - inward * skin, inward, skin + 0.5 * width).map_or(f32::MAX, |hit| hit.0 - skin);
        for past in probes.iter().map(|part| part * width).take_while(|&past| past < free) {
            match self
                .around
                .probe(start + inward * past, -up, depth)
                .map(|(drop, normal)| (highest + skin - drop, normal))
            {
                Some((top, _)) if top > highest => return None,
                Some((top, normal)) if self.is_walkable(normal) => return Some(top),
                Some((top, _)) if top > level => level = top,
                // A crest can be crossed, but is no floor to climb on from.
                _ => return floor.map(|floor| floor.at_most(level)),
            }
        }
        None
    }
}
