//! A blast, which pushes each piece of surface that faces it.
//!
//! A piece `dA` at the distance `r`, whose normal makes the angle `θ` with the way back to the centre, takes the impulse
//! `I(r) cos θ dA` straight away from the centre. So a body's push follows the area that it shows.

use drystone_broadphase::Activities;
use drystone_geom::math::Bounded;
use drystone_geom::{Aabb, Pose, Ray, Transform};
use drystone_shapes::query;
use glam::{DVec3, Vec3};

use crate::desc::{builders, check, position_builders};
use crate::state::State;
use crate::tolerances::{BLAST_PIECES, SHORT_OF_SURFACE};
use crate::{BodyHandle, Error, World};

/// What [`World::explode`] sets off.
///
/// ```
/// use drystone::Explosion;
/// use drystone::prelude::*;
///
/// let mut world = World::new();
/// let barrel = world.add_body(BodyDesc::dynamic(Shape::cuboid([1.0; 3])?).mass(50.0).position([4.0, 0.0, 0.0]))?;
/// let pushed = world.explode(Explosion::new([0.0; 3], 5.0, 500.0))?;
/// assert_eq!(pushed[0].0, barrel);
/// assert!((world.body(barrel)?.velocity().x - 10.0).abs() < 0.2);
/// # Ok::<(), drystone::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Explosion {
    /// In the world.
    pub center: DVec3,
    /// It has its full strength within this many metres.
    pub radius: f32,
    /// Over this many more, it fades in a straight line to nothing. By default the same as the radius.
    pub falloff: f32,
    /// For each square metre that faces it, in N·s. A negative one pulls.
    pub impulse_per_area: f32,
    /// Whether solid colliders shelter what is behind them. One that holds the centre shelters nothing. By default they do.
    pub cover: bool,
    /// It pushes, and is stopped by, only colliders in one of these layers. By default all.
    pub collides_with: u64,
}

impl Explosion {
    /// A blast that respects cover.
    pub fn new(center: impl Into<Vec3>, radius: f32, impulse_per_area: f32) -> Self {
        Self {
            center: center.into().as_dvec3(),
            radius,
            falloff: radius,
            impulse_per_area,
            cover: true,
            collides_with: u64::MAX,
        }
    }

    position_builders!(center, center_f64);
    builders!(falloff: f32, cover: bool, collides_with: u64);

    /// Checks every value.
    pub fn validate(&self) -> Result<(), Error> {
        check::position("center", self.center)?;
        check::non_negative("radius", self.radius)?;
        check::non_negative("falloff", self.falloff)?;
        check::number("impulsePerArea", self.impulse_per_area).map(drop)
    }

    fn strength_at(&self, distance: f32) -> f32 {
        let beyond = distance - self.radius;
        self.impulse_per_area * if beyond <= 0.0 { 1.0 } else { (1.0 - beyond / self.falloff).at_least(0.0) }
    }
}

/// The blast on one convex part. Places are counted from the blast's centre.
struct Exposure<'a> {
    state: &'a State,
    blast: &'a Explosion,
    body: u32,
    collider: u32,
    part: u32,
    /// Whether anything could be in the way.
    may_be_hidden: bool,
    /// The longest edge of a piece, in metres.
    longest: f32,
    center_of_mass: Vec3,
}

impl Exposure<'_> {
    fn is_hidden(&self, direction: Vec3, distance: f32) -> bool {
        let (sim, mut is_hidden) = (&self.state.sim, false);
        let Some(ray) = Ray::new(self.blast.center.as_vec3(), direction, distance * SHORT_OF_SURFACE) else {
            return false;
        };
        let rounding = Vec3::splat(ray.origin.abs().max_element() * f32::EPSILON);
        sim.broad_phase().cast(&ray, rounding, Activities::ALL, |collider, reach| {
            let params = sim.collider(collider);
            let shelters = self.blast.cover || params.filter.owner == self.body;
            if shelters && !is_hidden && !params.sensor && params.filter.layers & self.blast.collides_with != 0 {
                let place = placed(self.state, collider, self.blast.center);
                let hit = query::cast_ray(&params.shape, &Ray { origin: Vec3::ZERO, ..ray }.in_frame(&place));
                is_hidden = hit.is_some_and(|hit| {
                    !hit.inside && hit.distance > 0.0 && (collider, hit.part) != (self.collider, self.part)
                });
            }
            reach
        });
        is_hidden
    }

    /// The impulse and the angular impulse on a triangle, which is quartered until it is small.
    fn push(&self, [a, b, c]: [Vec3; 3]) -> [Vec3; 2] {
        let (middle, area) = ((a + b + c) / 3.0, (b - a).cross(c - a) * 0.5);
        if !(area.dot(middle) < 0.0) {
            return [Vec3::ZERO; 2];
        }
        if a.distance(b).at_least(b.distance(c)).at_least(c.distance(a)) > self.longest {
            let [ab, bc, ca] = [a.midpoint(b), b.midpoint(c), c.midpoint(a)];
            let pieces = [[a, ab, ca], [ab, b, bc], [ca, bc, c], [ab, bc, ca]].map(|piece| self.push(piece));
            return [0, 1].map(|kind| pieces.iter().map(|piece| piece[kind]).sum());
        }
        let (direction, distance) = middle.normalize_and_length();
        let impulse = direction * (-area.dot(direction) * self.blast.strength_at(distance));
        if impulse == Vec3::ZERO || (self.may_be_hidden && self.is_hidden(direction, distance)) {
            return [Vec3::ZERO; 2];
        }
        [impulse, (middle - self.center_of_mass).cross(impulse)]
    }
}

/// A collider's place, from a point in the world.
fn placed(state: &State, collider: u32, origin: DVec3) -> Transform {
    let pose = state.sim.collider_pose(collider);
    Pose::new((pose.position - origin).as_vec3(), pose.rotation).into()
}

impl World {
    /// Pushes the dynamic bodies within reach of a blast at once, and wakes them. Returns each body that was pushed, in the
    /// order of the handles, with its impulse in N·s.
    pub fn explode(&mut self, blast: Explosion) -> Result<Vec<(BodyHandle, Vec3)>, Error> {
        blast.validate()?;
        let (state, reach, mut targets) = (&self.state, blast.radius + blast.falloff, Vec::new());
        let bounds = Aabb::new(Vec3::splat(-reach), Vec3::splat(reach)).translated_f64(blast.center);
        state.sim.broad_phase().for_each_overlap(&bounds, Activities::AWAKE | Activities::ASLEEP, |collider| {
            let params = state.sim.collider(collider);
            if !params.sensor
                && params.filter.layers & blast.collides_with != 0
                && state.bodies[params.filter.owner].is_dynamic()
            {
                targets.push([params.filter.owner, collider]);
            }
        });
        targets.sort_unstable();
        let mut pushes = Vec::new();
        for of_body in targets.chunk_by(|a, b| a[0] == b[0]) {
            let (body, mut sum) = (of_body[0][0], [Vec3::ZERO; 2]);
            let center_of_mass = (state.sim.center_of_mass(body) - blast.center).as_vec3();
            for &[_, collider] in of_body {
                let (place, skins) =
                    (placed(state, collider, blast.center), state.sim.collider(collider).shape.skins());
                let may_be_hidden = blast.cover || skins.len() > 1 || state.bodies[body].colliders.len() > 1;
                for skin in skins {
                    let center = place.point(skin.center);
                    // A part that is lost in the rounding of its distance is not cut up.
                    let longest = (2.0 * skin.radius / BLAST_PIECES).at_least(center.length() * 64.0 * f32::EPSILON);
                    let exposure = Exposure {
                        state,
                        blast: &blast,
                        body,
                        collider,
                        part: skin.part,
                        may_be_hidden,
                        longest,
                        center_of_mass,
                    };
                    for corners in skin.triangles.iter().filter(|_| center.length() - skin.radius < reach) {
                        let [linear, angular] = exposure.push(corners.map(|corner| center + place.vector(corner)));
                        sum = [sum[0] + linear, sum[1] + angular];
                    }
                }
            }
            pushes.extend((sum != [Vec3::ZERO; 2]).then_some((body, sum)));
        }
        let apply = |(body, [linear, angular]): (u32, [Vec3; 2])| {
            self.state.sim.apply_impulse(body, linear, angular);
            (self.state.bodies.handle(body), linear)
        };
        Ok(pushes.into_iter().map(apply).collect())
    }
}
