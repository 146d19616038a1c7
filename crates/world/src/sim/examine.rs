//! Examines one pair: from its two poses to the contacts that the solver is to have. It changes nothing of other pairs.
//!
//! ```text
//! poses and velocities --> query in the first shape's frame --> patches --> world axes --> hook --> contacts
//! ```

use drystone_geom::Transform;
use drystone_geom::math::{self, Bounded};
use drystone_geom::simd::Cpu;
use drystone_shapes::Shape;
use drystone_shapes::contact::{self, NearbyTriangles, PairCache, PairQuery, ShapePatch};
use drystone_solver::{CachedPoses, ContactPartition, ContactSurface, WORLD};
use glam::{DVec3, Vec3};

use super::colliders::ColliderEntry;
use super::conveyors::runs_along;
use super::ghost::ClosingContact;
use super::pairs::{BOTH_DYNAMIC, CONVEYING, EXAMINED, Pair};
use super::replace::{ContactEdits, Replacement};
use super::report::TriangleId;
use super::{Hook, HookedContact, Sim, StepSettings, Touch};
use crate::Combine;
use crate::tolerances::MAX_COEFFICIENT;

/// The memory that a run of pairs is examined in, and what is left to do for them in order.
#[derive(Default)]
#[repr(align(128))] // Threads write to jobs that lie side by side.
pub(super) struct NarrowJob {
    /// The pairs to drop, since their boxes are apart.
    pub apart: Vec<u32>,
    /// The pairs that lanes cannot serve, each after the number of its routine.
    pub singles: Vec<(u8, u32)>,
    pub edits: ContactEdits,
    /// The contacts that may be ghosts.
    pub closing: Vec<ClosingContact>,
    /// The colliders that have left their nearby triangles behind, with those to keep now.
    pub renewed: Vec<(u32, NearbyTriangles)>,
    patches: Vec<ShapePatch>,
    shapes: Option<(std::mem::Discriminant<Cpu>, contact::CollideScratch)>,
}

impl NarrowJob {
    pub fn shape_scratch(&mut self, cpu: Cpu) -> &mut contact::CollideScratch {
        scratch_for(&mut self.shapes, cpu)
    }

    /// The contacts of two shapes, with no memory of earlier ones.
    pub fn collide(&mut self, [first, second]: [&Shape; 2], query: &PairQuery, cpu: Cpu) -> &mut [ShapePatch] {
        self.patches.clear();
        let scratch = scratch_for(&mut self.shapes, cpu);
        contact::collide(first, second, query, &mut PairCache::default(), scratch, &mut self.patches);
        &mut self.patches
    }
}

#[inline]
fn scratch_for(
    kept: &mut Option<(std::mem::Discriminant<Cpu>, contact::CollideScratch)>,
    cpu: Cpu,
) -> &mut contact::CollideScratch {
    let level = std::mem::discriminant(&cpu);
    kept.take_if(|(made_for, _)| *made_for != level);
    &mut kept.get_or_insert_with(|| (level, contact::CollideScratch::new(cpu))).1
}

impl Sim {
    #[inline(never)]
    pub(super) fn examine(
        &self,
        (id, pair): (u32, &mut Pair),
        contacts: &mut ContactPartition,
        (settings, cpu): (&StepSettings, Cpu),
        job: &mut NarrowJob,
        hook: &mut Option<Hook>,
    ) -> CachedPoses {
        let entries = [self.entry(pair.colliders[0]), self.entry(pair.colliders[1])];
        let frames = self.pair_query(pair, entries, settings);
        job.patches.clear();
        let (first, second, scratch) =
            (&entries[0].params.shape, &entries[1].params.shape, scratch_for(&mut job.shapes, cpu));
        let kept = (&mut pair.cache, || self.nearby_triangles.get(pair.colliders[1] as usize));
        let (allowance, renewed) = contact::collide_nearby([first, second], &frames.0, kept, scratch, &mut job.patches);
        job.renewed.extend(renewed.map(|nearby| (pair.colliders[1], nearby)));
        self.use_patches((id, pair), (&frames, allowance), contacts, settings, job, hook)
    }

    /// The same for a pair whose patch lanes have found at a time of impact.
    #[inline(never)]
    pub(super) fn use_impact(
        &self,
        (id, pair): (u32, &mut Pair),
        patch: &ShapePatch,
        contacts: &mut ContactPartition,
        settings: &StepSettings,
        job: &mut NarrowJob,
    ) -> CachedPoses {
        let frames = self.pair_query(pair, [self.entry(pair.colliders[0]), self.entry(pair.colliders[1])], settings);
        job.patches.clear();
        job.patches.push(*patch);
        self.use_patches((id, pair), (&frames, 0.0), contacts, settings, job, &mut None)
    }

    /// Makes the pair's contacts from the job's patches, which are in the first shape's frame.
    #[inline(never)]
    fn use_patches(
        &self,
        (id, pair): (u32, &mut Pair),
        ((query, to_world), allowance): (&(PairQuery, Transform), f32),
        contacts: &mut ContactPartition,
        settings: &StepSettings,
        job: &mut NarrowJob,
        hook: &mut Option<Hook>,
    ) -> CachedPoses {
        let entries = [self.entry(pair.colliders[0]), self.entry(pair.colliders[1])];
        let is_riding = self.is_passenger_of(entries[0].body(), entries[1].body());
        if is_riding {
            job.patches.clear();
        }

        let hooked = entries[0].params.hooked || entries[1].params.hooked;
        let conveyor = self.conveyor_between(entries, settings);
        // A loose convex body has no flush neighbour that moves with it.
        let (may_hide, known) = (job.patches.len() > 1 || pair.flags & BOTH_DYNAMIC == 0, job.closing.len());
        let mut replacement = Replacement::begin(self, (id, pair), entries, contacts, &mut job.edits);
        for patch in &mut job.patches {
            let arrival = if may_hide { contact::closing_time(patch, query, entries[1].thickness) } else { None };
            let (found, mut surface) = (arrival.map(|time| (time, *patch)), combined_surface(entries, patch, settings));
            place_in_world(patch, query, to_world);
            if let Some(conveyor) = &conveyor {
                surface.velocity = conveyor.velocity;
                replacement.pair.flags |=
                    if runs_along(conveyor.velocity, patch.manifold.normal) { CONVEYING } else { 0 };
            }
            if let (true, Some(hook)) = (hooked, hook.as_mut())
                && !self.ask_hook(replacement.pair, patch, &mut surface, hook)
            {
                continue;
            }
            if let Some((time, found)) = found {
                let (collider, normal) = (replacement.pair.colliders[1], patch.manifold.normal);
                job.closing.push(ClosingContact { pair: id, collider, time, patch: found, normal, surface });
            }
            replacement.add(patch, &surface);
        }

        // Closing contacts are judged against one another, so all must be of this step.
        let is_fleeting = hooked || job.closing.len() > known || conveyor.is_some_and(|conveyor| conveyor.may_turn);
        let has_patches = !job.patches.is_empty();
        let cached = replacement.finish(if has_patches && is_fleeting { 0.0 } else { allowance }, has_patches);
        if is_riding {
            // The two are not known to be apart, so the passenger's moves still wake the vehicle.
            pair.flags &= !EXAMINED;
            return CachedPoses::stale(pair.slots);
        }
        cached
    }

    /// The query, and what carries a point that is given from the second shape's origin in the first's axes to one
    /// from the second body's centre of mass in the world's.
    #[inline(always)]
    pub(super) fn pair_query(
        &self,
        pair: &Pair,
        [a, b]: [&ColliderEntry; 2],
        settings: &StepSettings,
    ) -> (PairQuery, Transform) {
        let (pose_a, pose_b) = (self.pose_of(a), self.pose_of(b));
        let second = Transform::from(pose_a.to_local(&pose_b));
        let to_world = Transform {
            basis: math::rotation_matrix(pose_a.rotation),
            origin: (pose_b.position - self.motion().center(pair.slots[1])).as_vec3(),
        };
        let (mut travel, mut turn) = self.travel(pair.slots[1], settings);
        let mut query = PairQuery { second, margin: a.margin.at_most(b.margin), ..PairQuery::default() };
        query.pivot = second.origin - to_world.inverse_vector(to_world.origin);
        if pair.slots[0] != WORLD {
            let (first_travel, first_turn) = self.travel(pair.slots[0], settings);
            let apart = (self.motion().center(pair.slots[1]) - self.motion().center(pair.slots[0])).as_vec3();
            travel -= first_travel + first_turn.cross(apart);
            turn -= first_turn;
            (query.first_pivot, query.first_turn) = (a.pivot(), to_world.inverse_vector(first_turn));
        }
        (query.travel, query.turn) = (to_world.inverse_vector(travel), to_world.inverse_vector(turn));
        if query.turns_fast() && self.flat.solver.awake_joint_count() > 0 {
            query.to_axles = pair.slots.map(|slot| to_world.inverse_vector(self.to_pivot(slot)));
        }
        (query, to_world)
    }

    /// Whether the contact is kept.
    #[cold]
    fn ask_hook(&self, pair: &Pair, patch: &ShapePatch, surface: &mut ContactSurface, hook: &mut Hook) -> bool {
        let relative_velocity = |point: DVec3| {
            let [first, second] = pair.slots.map(|slot| {
                let (linear, angular) = self.motion().velocity(slot);
                linear + angular.cross((point - self.motion().center(slot)).as_vec3())
            });
            second - first
        };
        offer(pair.colliders, patch, self.motion().center(pair.slots[1]), relative_velocity, surface, hook)
    }
}

/// Carries a patch from the first shape's frame to world axes about the second body's centre of mass, as of now.
#[inline(always)]
pub(super) fn place_in_world(patch: &mut ShapePatch, query: &PairQuery, to_world: &Transform) {
    if patch.time > 0.0 {
        contact::rewind_patch(patch, query);
    }
    patch.manifold.normal = to_world.vector(patch.manifold.normal);
    patch.first_offset = to_world.vector(patch.first_offset);
    for point in patch.manifold.points_mut() {
        point.position = to_world.point(point.position - query.second.origin);
    }
}

/// Shows the hook a patch that is in world axes and measured from `origin`, and says whether it is kept.
pub(super) fn offer(
    colliders: [u32; 2],
    patch: &ShapePatch,
    origin: DVec3,
    relative_velocity: impl Fn(DVec3) -> Vec3,
    surface: &mut ContactSurface,
    hook: &mut Hook,
) -> bool {
    let points = patch.manifold.points().iter();
    let Some(deepest) = points.min_by(|a, b| a.separation.total_cmp(&b.separation)) else { return false };
    let point = origin + deepest.position.as_dvec3();
    let mut asked = HookedContact {
        touch: Touch { colliders, parts: patch.parts, triangle: TriangleId::new(patch.triangle) },
        material: patch.material,
        normal: patch.manifold.normal,
        point,
        separation: deepest.separation,
        relative_velocity: relative_velocity(point),
        enabled: true,
        friction: surface.friction,
        restitution: surface.restitution,
        surface_velocity: surface.velocity,
    };
    hook(&mut asked);
    (surface.friction, surface.restitution, surface.velocity) =
        (asked.friction, asked.restitution, asked.surface_velocity);
    asked.enabled
}

#[inline(always)]
pub(super) fn combined_surface(
    entries: [&ColliderEntry; 2],
    patch: &ShapePatch,
    settings: &StepSettings,
) -> ContactSurface {
    let (world, mut first, second) = (&settings.surface, entries[0].params.surface, &entries[1].params.surface);
    // Only the first collider can be a mesh or a heightfield, since the second is dynamic.
    if let Some(material) =
        patch.material.and_then(|index| entries[0].params.shape.part_material(patch.parts[0], index))
    {
        (first.friction, first.restitution) =
            (material.friction.or(first.friction), material.restitution.or(first.restitution));
    }
    let combine = |rule: Combine, sides: [Option<f32>; 2], default: Option<f32>| {
        let (a, b) = (sides[0].or(default).unwrap_or(0.0), sides[1].or(default).unwrap_or(0.0));
        // Keeps the products in the solver finite.
        rule.apply(a, b).at_most(MAX_COEFFICIENT)
    };
    let friction_rule =
        world.friction_rule.unwrap_or(Combine::GeometricMean).unless(first.friction_rule, second.friction_rule);
    let restitution_rule =
        world.restitution_rule.unwrap_or(Combine::Maximum).unless(first.restitution_rule, second.restitution_rule);
    let rolling =
        combine(Combine::Maximum, [first.rolling_resistance, second.rolling_resistance], world.rolling_resistance);
    let [radius_a, radius_b] = patch.manifold.rolling_radii;
    ContactSurface {
        friction: combine(friction_rule, [first.friction, second.friction], world.friction),
        restitution: combine(restitution_rule, [first.restitution, second.restitution], world.restitution),
        rolling_arm: rolling * if radius_b > 0.0 || entries[0].slot == WORLD { radius_b } else { radius_a },
        velocity: Vec3::ZERO,
    }
}
