//! The test of balance for sleep. It tells a slow body that is at rest from one that is only starting to move, such as
//! a pillar that has begun to fall.
//!
//! The speed of a body that trembles or settles goes up and down. Under a force that nothing balances, it keeps going
//! one way.

use bytemuck::{Pod, Zeroable};
use drystone_geom::math::Bounded;

use crate::body::PropertyRow;
use crate::tolerances::{MAX_TREND_SECONDS, STEADY_SPEED_CHANGE};

/// How a slow body's speed has been changing.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct SpeedTrend {
    speed: f32,
    /// The seconds for which it has been rising, or if negative falling.
    seconds: f32,
}

impl From<f32> for SpeedTrend {
    #[inline(always)]
    fn from(speed: f32) -> Self {
        Self { speed, seconds: 0.0 }
    }
}

impl SpeedTrend {
    #[inline(always)]
    pub fn after(self, speed: f32, time_step: f32, properties: &PropertyRow) -> Self {
        let (change, steady) = (speed - self.speed, STEADY_SPEED_CHANGE * properties.sleep_speed * time_step);
        // Damping never turns a body back.
        let damped = properties.linear_damping.at_least(properties.angular_damping) * self.speed * time_step;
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
        self.seconds.abs() > MAX_TREND_SECONDS
    }
}
