//! Systems: the kinds of object that are built on bodies, such as characters.
//!
//! A system is a folder here, with a type that holds its state and implements [`System`], and a line in the list below.
//! The rest of the world knows nothing of it. Its public methods are `impl World` blocks in its own folder.

mod anchor;
pub(crate) mod character;
pub(crate) mod coupling;
mod fluid;
pub(crate) mod instances;
mod objects;
pub(crate) mod path;
pub(crate) mod pulley;
pub(crate) mod ragdoll;
mod system;
pub(crate) mod vehicle;

pub use character::{CharacterContact, CharacterDesc, CharacterHandle, CharacterMut, CharacterRef};
pub use coupling::{CoupledJoint, CouplingDesc, CouplingHandle, CouplingRef};
pub(crate) use fluid::up_from;
pub use fluid::{Explosion, WaterDesc, WaterHandle, WaterRef, Wave, WindDesc, WindHandle, WindRef};
pub use instances::{InstanceChanges, InstanceCollider, InstanceMatrix, InstanceOptions, InstancesHandle};
pub use path::{PathDesc, PathHandle, PathMotor, PathRef, PathRotation};
pub use pulley::{PulleyDesc, PulleyHandle, PulleyRef};
pub use ragdoll::{Bone, RagdollDesc, RagdollHandle, RagdollMut, RagdollRef};
pub(crate) use system::{FindBody, Solving, System};
pub use vehicle::{AntiRollBar, Differential, Drivetrain, Engine, Gearbox, SlipCurve, Suspension, Tracks, Tyre};
pub use vehicle::{VehicleDesc, VehicleHandle, VehicleMut, VehicleRef, WheelDesc, WheelGround, WheelRef};

// Every hook is called in this order. A name here is the field of `state.systems` and of `world.scratch`, and also
// names the system's section of a snapshot's bytes, so it never changes once it is released.
system::systems! {
    instances: instances::Instances,
    characters: character::Characters,
    character_touches: character::CharacterTouches,
    ragdolls: ragdoll::Ragdolls,
    couplings: coupling::Couplings,
    pulleys: pulley::Pulleys,
    paths: path::Paths,
    vehicles: vehicle::Vehicles,
    fluids: fluid::Fluids,
}
