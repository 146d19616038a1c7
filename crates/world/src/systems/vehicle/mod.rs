//! Vehicles: a chassis on wheels that are cast onto the ground.
//!
//! | File | Holds |
//! |---|---|
//! | `desc.rs`, `wheel_desc.rs`, `drivetrain_desc.rs` | What the user gives |
//! | `tuning.rs` | The springs, inertias and torques that follow from that and the chassis's mass |
//! | `cast.rs` | Finding the ground, and the rows' directions |
//! | `driver.rs` | From the controls to gears, torques and steering angles |
//! | `step.rs` | Handing all that to the solver, and taking its results |
//! | `read.rs`, `write.rs`, `system.rs` | The API, files and drawing |

mod cast;
mod desc;
mod driver;
mod drivetrain_desc;
mod read;
mod step;
mod system;
mod tuning;
mod wheel_desc;
mod write;

use std::sync::Arc;

pub use desc::{AntiRollBar, Tracks, VehicleDesc};
pub use drivetrain_desc::{Differential, Drivetrain, Engine, Gearbox};
use drystone_solver::{Constraint, ConstraintEnd, ConstraintHost, ConstraintMethod, ConstraintRows, Substep};
use glam::{Vec2, Vec3};
pub use read::{WheelGround, WheelRef};
use tuning::Tuning;
pub use wheel_desc::{SlipCurve, Suspension, Tyre, WheelDesc};
pub use write::VehicleMut;

use super::objects::objects;
use crate::desc::check;
use crate::handle::Handle;
use crate::hash::StateHash;
use crate::sim::{Sim, WorldPose};
use crate::{BodyHandle, ColliderHandle, Error, SubShape};

#[derive(Clone, Copy, PartialEq, StateHash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(deny_unknown_fields))]
struct Controls {
    throttle: f32,
    brake: f32,
    steer: f32,
    handbrake: f32,
    clutch: f32,
}

impl Controls {
    fn of(&VehicleDesc { throttle, brake, steer, handbrake, clutch, .. }: &VehicleDesc) -> Self {
        Self { throttle, brake, steer, handbrake, clutch }
    }

    fn validate(&self) -> Result<(), Error> {
        check::between("throttle", self.throttle, -1.0, 1.0)?;
        check::between("brake", self.brake, 0.0, 1.0)?;
        check::between("steer", self.steer, -1.0, 1.0)?;
        check::between("handbrake", self.handbrake, 0.0, 1.0)?;
        check::between("clutch", self.clutch, 0.0, 1.0).map(drop)
    }
}

/// What a wheel's last cast found below it. The wheel may hang a little short of it.
#[derive(Clone, Copy, StateHash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(deny_unknown_fields))]
struct Below {
    body: BodyHandle,
    collider: ColliderHandle,
    sub_shape: SubShape,
    material: Option<u8>,
    /// In the world.
    normal: Vec3,
    /// Combined with the tyre's.
    friction: f32,
    /// Whether the body can move, and so needs a tie.
    can_move: bool,
}

/// What changes of a wheel.
#[derive(Clone, Copy, Default, StateHash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(deny_unknown_fields))]
struct Wheel {
    /// Its own three inputs.
    steering: f32,
    drive_torque: f32,
    brake_torque: f32,
    /// The sine and cosine of its whole steering angle.
    heading: Vec2,
    /// Within one turn, and how much the last step added.
    angle: f32,
    turned: f32,
    below: Option<Below>,
    /// The body that it has a tie to.
    tied: Option<BodyHandle>,
    /// The rest is a [`WheelMotion`](drystone_solver::WheelMotion).
    length: f32,
    rim_speed: f32,
    forces: Vec3,
    brake_force: f32,
    ground_speed: f32,
    slip: Vec2,
    combined_slip: f32,
}

/// What changes of a drivetrain.
#[derive(Clone, Copy, Default, StateHash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(deny_unknown_fields))]
struct Drive {
    gear: i32,
    /// In seconds.
    since_shift: f32,
    /// In rad/s.
    engine_speed: f32,
    clutch_torque: f32,
}

#[derive(Clone, StateHash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(deny_unknown_fields))]
struct Vehicle {
    chassis: BodyHandle,
    /// As it was given. The fields below hold what has changed since.
    desc: Arc<VehicleDesc>,
    controls: Controls,
    drive: Drive,
    wheels: Vec<Wheel>,
    shaft_forces: Vec<f32>,
    /// Of the centre of mass, when the wheels' lengths were found. If it is anywhere else, it has been teleported.
    seen_at: WorldPose,
    /// A cache, which is made again when the chassis's mass has changed.
    #[state_hash(skip)]
    #[cfg_attr(feature = "serde", serde(skip))]
    tuning: Arc<Tuning>,
}

objects!("a vehicle": Vehicles { vehicles: Vehicle }, VehicleHandle, VehicleRef, StaleVehicle, vehicle, vehicles);

/// Marks a chassis in the solver, under the index of its body.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct ChassisTie {
    vehicle: u32,
    wheels: u32,
}

impl Constraint for ChassisTie {
    const NAME: &str = "chassis";
    const METHOD: ConstraintMethod = ConstraintMethod::Tie;

    fn row_count(&self) -> u8 {
        3 * self.wheels as u8
    }

    fn rows(&self, _: &Substep, _: &mut ConstraintRows) {}
}

/// Keeps a chassis in the island of a body that one of its wheels is over.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct GroundTie;

impl Constraint for GroundTie {
    const NAME: &str = "wheel on a body";
    const METHOD: ConstraintMethod = ConstraintMethod::Tie;

    fn rows(&self, _: &Substep, _: &mut ConstraintRows) {}
}

fn on(body: BodyHandle) -> ConstraintEnd {
    ConstraintEnd::on_body(body.slot(), Vec3::ZERO)
}

fn tie_index(vehicle: u32, wheel: usize) -> u32 {
    vehicle * VehicleDesc::MAX_WHEELS as u32 + wheel as u32
}

impl Vehicle {
    fn chassis_tie(&self, slot: u32) -> ChassisTie {
        ChassisTie { vehicle: slot, wheels: self.wheels.len() as u32 }
    }

    /// Ties a wheel to a body, which wakes that if the chassis is awake, or unties it.
    fn tie(&mut self, sim: &mut Sim, slot: u32, wheel: usize, ground: Option<BodyHandle>) {
        if std::mem::replace(&mut self.wheels[wheel].tied, ground) != ground {
            match ground {
                Some(ground) => {
                    sim.set_constraint(tie_index(slot, wheel), &[on(self.chassis), on(ground)], GroundTie, false)
                }
                None => sim.remove_constraint::<GroundTie>(tie_index(slot, wheel)),
            }
        }
    }

    /// How far from the chassis's origin its wheels can touch anything, in metres.
    fn reach(&self) -> f32 {
        let reach =
            |wheel: &WheelDesc| wheel.position.length() + wheel.radius + wheel.tread_width() + wheel.travel()[1];
        self.desc.wheels.iter().map(reach).max_by(f32::total_cmp).unwrap_or(0.0)
    }
}
