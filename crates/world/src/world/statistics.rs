use crate::World;
use crate::sim::STAGES;

/// The size and cost of the last step.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Statistics {
    /// The bodies that were awake.
    pub awake_bodies: usize,
    /// The pairs of colliders that were near each other.
    pub pairs: usize,
    /// The pairs whose contacts had to be computed afresh.
    pub recomputed_pairs: usize,
    /// The areas of contact that were solved.
    pub contacts: usize,
    /// The joints that were solved.
    pub joints: usize,
    /// The groups of bodies that touch or are joined.
    pub islands: usize,
    /// The most substeps that an island took. One that was solved directly counts as taking the world's.
    pub most_substeps: u32,
    seconds: [f32; STAGES.len()],
}

impl Statistics {
    /// Each stage of the step, with its wall time in seconds, or 0 where the platform has no clock.
    /// The stages may change from release to release.
    pub fn stages(&self) -> impl Iterator<Item = (&'static str, f32)> + use<> {
        STAGES.into_iter().zip(self.seconds)
    }
}

impl World {
    /// The size and cost of the last step.
    pub fn statistics(&self) -> Statistics {
        let counts = self.state.sim.statistics();
        Statistics {
            awake_bodies: counts.awake_bodies as usize,
            pairs: counts.pairs as usize,
            recomputed_pairs: counts.stale_pairs as usize,
            contacts: counts.contacts as usize,
            joints: counts.joints as usize,
            islands: counts.islands as usize,
            most_substeps: counts.most_substeps,
            seconds: counts.seconds,
        }
    }
}
