//! Vehicles as the solver is given them for one step, and the motion that it gives back.
//!
//! A wheel's spin is measured at its rim, in m/s, and its torques as forces there.

use std::ops::Range;

use glam::{Vec2, Vec3};

/// Friction against slip, along the wheel in `x` and across it in `y`.
#[derive(Clone, Copy, Debug, Default)]
pub struct TyreSpec {
    /// The slip at which friction is greatest, under the load that the wheel bears at rest.
    pub peak_slip: Vec2,
    pub peak_friction: Vec2,
    /// The friction of a tyre that slides, as a fraction of the peak.
    pub sliding_fraction: Vec2,
    /// How much of the way from the peak to sliding each further peak slip goes.
    pub fall_rate: Vec2,
    /// Slip is measured against at least this speed, in m/s.
    pub least_speed: f32,
}

/// Lengths are counted downward from where the wheel is at rest, in metres.
#[derive(Clone, Copy, Debug, Default)]
pub struct SuspensionSpec {
    /// The shortest and the longest.
    pub range: [f32; 2],
    /// The spring's force at a length of 0.
    pub preload: f32,
    pub stiffness: f32,
    pub damping: f32,
    /// The most force of the damper in compression.
    pub blow_off: f32,
    /// The wheel at the other end of an anti-roll bar, counted within the vehicle, and the bar's stiffness or 0.
    pub bar_partner: u8,
    pub bar_stiffness: f32,
}

/// Where a wheel meets the ground. The three rows are the suspension, along the wheel and across it.
#[derive(Clone, Copy, Debug, Default)]
pub struct WheelContact {
    /// The slot of a dynamic body, or [`WORLD`](crate::WORLD).
    pub ground: u32,
    /// From the chassis's centre of mass and from the ground's.
    pub arms: [Vec3; 2],
    /// Each row's speed is this times the chassis's velocity over the ground,
    pub axes: [Vec3; 3],
    /// less this, for a ground that is kinematic or a conveyor.
    pub carried: Vec3,
}

/// What a step changes of a wheel.
#[derive(Clone, Copy, Debug, Default)]
pub struct WheelMotion {
    /// At which it would just touch the ground. It may be past the suspension's range.
    pub length: f32,
    pub rim_speed: f32,
    /// Of the three rows.
    pub forces: Vec3,
    pub brake_force: f32,
    /// The speed of the ground under it along the wheel.
    pub ground_speed: f32,
    /// The slip ratio, positive for a wheel that spins too fast, and the tangent of the slip angle.
    pub slip: Vec2,
    /// Both together, where 1 is the peak of friction.
    pub combined_slip: f32,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct WheelSpec {
    pub contact: Option<WheelContact>,
    pub suspension: SuspensionSpec,
    pub tyre: TyreSpec,
    /// The wheel whose spin it shares, counted within the vehicle. That is itself unless it is on a track.
    pub rotor: u8,
    /// The inertia over the square of the radius, in kg.
    pub rim_mass: f32,
    pub drive_force: f32,
    /// A brake that can lock it, and one that cannot.
    pub brake_force: f32,
    pub anti_lock_force: f32,
    /// The fraction of its grip that the second keeps for braking, however much the tyre needs for cornering.
    pub braking_priority: f32,
    /// A braking force for each unit of load.
    pub rolling_resistance: f32,
    /// The turn of the clutch that a metre of its rim accounts for, in radians.
    pub gearing: f32,
    pub motion: WheelMotion,
}

/// A friction clutch between wheels, which holds `Σ weight × rim speed` at a target with a bounded force.
#[derive(Clone, Copy, Debug, Default)]
pub struct ShaftSpec {
    pub wheels: [u8; 4],
    pub weights: [f32; 4],
    pub target: f32,
    /// The bound is the first plus the second times the main clutch's torque.
    pub capacity: [f32; 2],
    /// The step changes this.
    pub force: f32,
}

/// Speeds are in rad/s. All zeros is no engine.
#[derive(Clone, Copy, Debug, Default)]
pub struct EngineSpec {
    pub inverse_inertia: f32,
    pub torque: f32,
    pub drag_torque: f32,
    /// Nothing pulls it below the first, and its own torque does not take it past the second.
    pub speed_range: [f32; 2],
    pub clutch_capacity: f32,
    /// The step changes these two.
    pub speed: f32,
    pub clutch_torque: f32,
}

#[derive(Clone, Debug, Default)]
pub struct VehicleSpec {
    /// The slot of an awake dynamic body.
    pub chassis: u32,
    /// In [`Vehicles::wheels`] and [`Vehicles::shafts`].
    pub wheels: Range<usize>,
    pub shafts: Range<usize>,
    pub engine: EngineSpec,
}

/// The awake vehicles of one step. Each chassis must have a [tie](crate::ConstraintMethod::Tie), and be in the island
/// of every dynamic body that it stands on.
#[derive(Default)]
pub struct Vehicles {
    pub list: Vec<VehicleSpec>,
    pub wheels: Vec<WheelSpec>,
    pub shafts: Vec<ShaftSpec>,
}

impl Vehicles {
    pub fn clear(&mut self) {
        self.list.clear();
        self.wheels.clear();
        self.shafts.clear();
    }

    /// Adds all the vehicles of another list.
    pub fn extend(&mut self, other: &Self) {
        let shifted = |range: &Range<usize>, by: usize| range.start + by..range.end + by;
        self.list.extend(other.list.iter().map(|vehicle| VehicleSpec {
            wheels: shifted(&vehicle.wheels, self.wheels.len()),
            shafts: shifted(&vehicle.shafts, self.shafts.len()),
            ..*vehicle
        }));
        self.wheels.extend_from_slice(&other.wheels);
        self.shafts.extend_from_slice(&other.shafts);
    }
}
