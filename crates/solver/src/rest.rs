//! Tells a slow body that is at rest from one that is out of balance, such as a pillar that has begun to fall.
//!
//! What trembles or settles is slow, and its speed goes up and down. Under a force that nothing balances, it goes one
//! way.

use bytemuck::{Pod, Zeroable};
use drystone_geom::math::Bounded;

use crate::body::TraitRow;

/// The speed of its farthest point, in m/s, under which a body of ordinary size counts as slow.
pub(crate) const SLEEP_SPEED: f32 = 0.05;
/// An island sleeps when all its bodies have been slow and in balance for this many seconds.
pub(crate) const SLEEP_DELAY: f32 = 0.5;
/// A speed that changes by less than this part of the body's sleep speed in a second is steady.
const STEADY: f32 = 0.1;
/// A body whose speed has been rising or falling for this many seconds is out of balance.
const LONGEST_TREND: f32 = 0.5 * SLEEP_DELAY;

/// How a slow body's speed has been changing.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Trend {
    speed: f32,
    /// The seconds for which it has been rising, or if negative falling.
    seconds: f32,
}

impl From<f32> for Trend {
    #[inline(always)]
    fn from(speed: f32) -> Self {
        Self { speed, seconds: 0.0 }
    }
}

impl Trend {
    #[inline(always)]
    pub fn after(self, speed: f32, time_step: f32, traits: &TraitRow) -> Self {
        let (change, steady) = (speed - self.speed, STEADY * traits.sleep_speed * time_step);
        // Damping never turns a body back.
        let damped = traits.linear_damping.at_least(traits.angular_damping) * self.speed * time_step;
        let seconds = if change > steady {
            self.seconds.at_least(0.0) + time_step
        } else if -change > steady + damped {
            self.seconds.at_most(0.0) - time_step
        } else {
            0.0
        };
        Self { speed, seconds }
    }

    #[inline(always)]
    pub fn is_out_of_balance(self) -> bool {
        self.seconds.abs() > LONGEST_TREND
    }
}
