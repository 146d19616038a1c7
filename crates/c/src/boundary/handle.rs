//! Handles.

use drystone::{BodyHandle, CharacterHandle, ColliderHandle, CouplingHandle, JointHandle, PathHandle};
use drystone::{PulleyHandle, RagdollHandle, VehicleHandle, WaterHandle, WindHandle};

use super::{DsStatus, Failure, Outcome, PtrMut, call};

/// Names a body in one world. Like every handle, it is 0 for none, owns nothing, and is stale after a removal.
pub type DsBody = u64;
/// Names a collider.
pub type DsCollider = u64;
/// Names a joint.
pub type DsJoint = u64;
/// Names a character.
pub type DsCharacter = u64;
/// Names a vehicle.
pub type DsVehicle = u64;
/// Names a volume of water.
pub type DsWater = u64;
/// Names a volume of wind.
pub type DsWind = u64;
/// Names a coupling of two joints, such as a gear.
pub type DsCoupling = u64;
/// Names a pulley.
pub type DsPulley = u64;
/// Names a path that a body rides.
pub type DsPath = u64;
/// Names a ragdoll.
pub type DsRagdoll = u64;

/// The engine's handles have the index in their low 32 bits. The top four of those carry the kind in C.
const KIND_SHIFT: u32 = 28;
const KIND_MASK: u64 = 0xF << KIND_SHIFT;

pub(crate) trait Handle: Copy {
    const KIND: u64;
    fn from_engine_bits(bits: u64) -> Self;
    fn to_c(self) -> u64;
}

macro_rules! kinds {
    ($($kind:literal $handle:ident $noun:literal,)*) => {
        fn noun(kind: u64) -> Option<&'static str> {
            match kind {
                $($kind => Some($noun),)*
                _ => None,
            }
        }

        $(impl Handle for $handle {
            const KIND: u64 = $kind;

            fn from_engine_bits(bits: u64) -> Self {
                Self::from_bits(bits)
            }

            fn to_c(self) -> u64 {
                assert!(self.to_bits() & KIND_MASK == 0, "a world has over 2^28 objects of one kind");
                self.to_bits() | Self::KIND << KIND_SHIFT
            }
        })*
    };
}

kinds! {
    1 BodyHandle "body",
    2 ColliderHandle "collider",
    3 JointHandle "joint",
    4 CharacterHandle "character",
    5 VehicleHandle "vehicle",
    6 WaterHandle "water",
    7 WindHandle "wind",
    8 CouplingHandle "coupling",
    9 PulleyHandle "pulley",
    10 PathHandle "path",
    11 RagdollHandle "ragdoll",
}

fn kind_of(bits: u64) -> u64 {
    (bits & KIND_MASK) >> KIND_SHIFT
}

fn wrong_kind(wanted: u64, bits: u64) -> Failure {
    let name = noun(wanted).unwrap_or("handle");
    match noun(kind_of(bits)) {
        Some(found) => Failure::invalid(name, format_args!("the handle is a {found}'s, not a {name}'s")),
        None if bits == 0 => Failure::invalid(name, "the handle is 0, which names nothing"),
        None => Failure::invalid(name, format_args!("{bits:#x} is not a handle")),
    }
}

/// The engine's handle for one of C's.
pub(crate) fn id<H: Handle>(bits: u64) -> Outcome<H> {
    if kind_of(bits) == H::KIND { Ok(H::from_engine_bits(bits & !KIND_MASK)) } else { Err(wrong_kind(H::KIND, bits)) }
}

pub(crate) fn optional_id<H: Handle>(bits: u64) -> Outcome<Option<H>> {
    (bits != 0).then(|| id(bits)).transpose()
}

pub(crate) fn or_zero(handle: Option<impl Handle>) -> u64 {
    handle.map_or(0, Handle::to_c)
}

/// Gives a small number that no other live handle of the same kind has, for indexing your own arrays. It is used again
/// after a removal. For a body or a joint from a world file, it is the place in the file's list.
#[unsafe(no_mangle)]
pub extern "C" fn ds_handle_index(handle: u64, index: PtrMut<u32>) -> DsStatus {
    call(&mut || {
        noun(kind_of(handle)).ok_or_else(|| wrong_kind(0, handle))?;
        index.put("index", (handle & !KIND_MASK) as u32)
    })
}
