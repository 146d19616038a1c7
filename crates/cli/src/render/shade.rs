//! Pictures from the engine's own ray casts: a sun with soft shadows, and sky light with ambient occlusion.

use std::f64::consts::TAU;

use drystone::glam::{DVec2, DVec3};
use drystone::{BodyKind, BodyRef, Hit, QueryFilter, World};
use rayon::prelude::*;

use super::Camera;
use super::props::props;
use super::water::{Dive, dive};

// Colours are in linear RGB.
const HORIZON: DVec3 = DVec3::new(0.86, 0.88, 0.90);
const ZENITH: DVec3 = DVec3::new(0.42, 0.58, 0.86);
const SUNLIGHT: DVec3 = DVec3::new(0.92, 0.84, 0.70);
const SKYLIGHT: DVec3 = DVec3::new(0.50, 0.56, 0.66);
const GROUNDLIGHT: DVec3 = DVec3::new(0.36, 0.33, 0.29);
const SCENERY: DVec3 = DVec3::new(0.56, 0.55, 0.52);
const PROPS: DVec3 = DVec3::new(0.05, 0.05, 0.055);
const WATER: DVec3 = DVec3::new(0.03, 0.20, 0.30);
const BODIES: [DVec3; 8] = [
    DVec3::new(0.78, 0.20, 0.10),
    DVec3::new(0.06, 0.36, 0.44),
    DVec3::new(0.88, 0.56, 0.10),
    DVec3::new(0.13, 0.22, 0.50),
    DVec3::new(0.85, 0.36, 0.13),
    DVec3::new(0.24, 0.48, 0.20),
    DVec3::new(0.82, 0.70, 0.44),
    DVec3::new(0.46, 0.14, 0.24),
];

/// With fewer rays for each pixel, ambient occlusion would be mere noise, so it is left out.
const MIN_SAMPLES_FOR_OCCLUSION: u16 = 8;

/// The simulated world, and its [`props`].
type Worlds<'a> = (&'a World, Option<&'a World>);

pub struct Renderer {
    camera: Camera,
    pub size: [u16; 2],
    samples: u16,
    sun: DVec3,
}

impl Renderer {
    pub fn new(camera: Camera, size: [u16; 2], samples: u16) -> Self {
        // Over the viewer's left shoulder, wherever the camera stands.
        let sun = (DVec3::Y * 1.25 - camera.right * 0.9 + camera.back.with_y(0.0).normalize() * 0.55).normalize();
        Self { camera, size, samples, sun }
    }

    /// The picture in sRGB, row by row from the top.
    pub fn render(&self, world: &World, row_done: &(dyn Fn() + Sync)) -> Vec<[u8; 3]> {
        let [width, height] = self.size.map(usize::from);
        let mut pixels = vec![[0; 3]; width * height];
        let props = props(world, self.camera.extent);
        let worlds = (world, props.as_ref());
        pixels.par_chunks_mut(width).enumerate().for_each(|(row, pixels)| {
            for (column, pixel) in pixels.iter_mut().enumerate() {
                *pixel = self.pixel(worlds, DVec2::new(column as f64, row as f64)).to_array().map(to_srgb);
            }
            row_done();
        });
        pixels
    }

    fn pixel(&self, worlds: Worlds, corner: DVec2) -> DVec3 {
        let size = DVec2::from_array(self.size.map(f64::from));
        // Turning each pixel's pattern a little from its neighbours' gives a fine grain in place of bands.
        let turn = if self.samples < MIN_SAMPLES_FOR_OCCLUSION {
            0.0
        } else {
            corner.dot(DVec2::new(0.754_877_666, 0.569_840_291))
        };
        let sample = |index: u16| {
            let even = (f64::from(index) + 0.5) / f64::from(self.samples);
            let golden = (f64::from(index) * 0.618_033_988_75 + 0.2).fract();
            let (sine, cosine) = libm::sincos(TAU * (golden + turn));
            let direction = self.camera.direction((corner + DVec2::new(even, golden)) / size);
            self.light(worlds, direction, DVec2::new(cosine, sine) * even.sqrt())
        };
        (0..self.samples).map(sample).sum::<DVec3>() / f64::from(self.samples)
    }

    /// What comes back along a ray from the eye. `scatter` is a point of the unit disc that picks the rays to the lights.
    fn light(&self, worlds @ (world, _): Worlds, direction: DVec3, scatter: DVec2) -> DVec3 {
        let (ray, hit) = ([self.camera.eye, direction], cast(worlds, self.camera.eye, direction, f64::INFINITY));
        let behind = hit.map_or(sky(direction), |hit| self.solid(worlds, hit, direction, scatter));
        let reach = hit.map_or(f64::INFINITY, |(hit, _)| hit.distance.into());
        let up = (-world.settings().gravity.as_dvec3()).normalize_or(DVec3::Y);
        let dives = world.waters().filter_map(|water| dive(water, up, ray, reach));
        let first = dives.min_by(|one, other| one.distance.total_cmp(&other.distance));
        first.map_or(behind, |dive| self.water(&dive, direction, behind))
    }

    /// Water fades what is behind it by Beer's law, and mirrors the sky by Schlick's approximation of Fresnel's.
    fn water(&self, dive: &Dive, direction: DVec3, behind: DVec3) -> DVec3 {
        let clarity = 0.6 * libm::exp(-dive.length / (0.25 * self.camera.extent));
        let own = WATER * (SKYLIGHT + SUNLIGHT * dive.normal.dot(self.sun).clamp(0.0, 1.0));
        let mirrored = 0.04 + 0.96 * libm::pow(1.0 - dive.normal.dot(direction).abs(), 5.0);
        let seen = own.lerp(behind, clarity).lerp(sky(direction.reflect(dive.normal)), mirrored);
        self.hazed(seen, direction, dive.distance)
    }

    fn hazed(&self, light: DVec3, direction: DVec3, depth: f64) -> DVec3 {
        let haze = ((depth / self.camera.distance - 1.2) / 3.0).clamp(0.0, 1.0);
        light.lerp(sky(direction), haze * (2.0 - haze))
    }

    fn solid(&self, worlds: Worlds, (hit, body): Seen, direction: DVec3, scatter: DVec2) -> DVec3 {
        let Camera { eye, extent, .. } = self.camera;
        let cast = |from, toward, reach| cast(worlds, from, toward, reach).map(|(hit, _)| hit);
        let (normal, depth) = (hit.normal.as_dvec3(), f64::from(hit.distance));
        // Shadow rays start a little off the surface, so that rounding cannot put them below it.
        let point = eye + direction * depth + normal * (1e-4 * depth);

        let toward_sun = (self.sun + across(self.sun, scatter * 0.04)).normalize();
        let is_sunlit = normal.dot(toward_sun) > 0.0 && cast(point, toward_sun, f64::INFINITY).is_none();
        let sunlight = if is_sunlit { SUNLIGHT * normal.dot(toward_sun) } else { DVec3::ZERO };
        let mut skylight = GROUNDLIGHT.lerp(SKYLIGHT, 0.5 + 0.5 * normal.y);
        if self.samples >= MIN_SAMPLES_FOR_OCCLUSION {
            let (outward, reach) =
                (normal * (1.0 - scatter.length_squared()).sqrt() + across(normal, scatter), 0.12 * extent);
            skylight *= cast(point, outward, reach).map_or(1.0, |near| 0.25 + 0.75 * f64::from(near.distance) / reach);
        }
        let halfway = (self.sun - direction).normalize();
        let glint = if body.is_none_or(|body| body.kind() == BodyKind::Static) {
            0.0
        } else {
            0.2 * libm::pow(normal.dot(halfway).clamp(0.0, 1.0), 40.0)
        };
        self.hazed(body.map_or(PROPS, color) * (sunlight + skylight) + sunlight * glint, direction, depth)
    }
}

/// A prop has no body.
type Seen<'a> = (Hit, Option<BodyRef<'a>>);

fn cast((world, props): Worlds, from: DVec3, toward: DVec3, reach: f64) -> Option<Seen> {
    let cast = |world: &World, reach: f32| world.cast_ray_f64(from, toward.as_vec3(), reach, QueryFilter::default());
    let solid = cast(world, reach as f32).map(|hit| (hit, world.body(hit.body).ok()));
    let prop = props.and_then(|props| cast(props, solid.map_or(reach as f32, |(hit, _)| hit.distance)));
    prop.map(|hit| (hit, None)).or(solid)
}

fn sky(direction: DVec3) -> DVec3 {
    HORIZON.lerp(ZENITH, (2.0 * direction.y).clamp(0.0, 1.0))
}

/// A point of a disc as a vector at right angles to a unit axis.
fn across(axis: DVec3, point: DVec2) -> DVec3 {
    let (first, second) = axis.any_orthonormal_pair();
    first * point.x + second * point.y
}

fn color(body: BodyRef) -> DVec3 {
    if body.kind() == BodyKind::Static {
        return SCENERY;
    }
    // Scrambled, or rows of bodies would make stripes.
    let bits = (body.handle().index() as u32).wrapping_mul(0x9e37_79b9);
    // Neighbours that get the same hue still differ in shade.
    let shade = 0.65 + 0.45 * f64::from(bits.wrapping_mul(0x85eb_ca6b) >> 24) / 255.0;
    let color = BODIES[(bits >> 29) as usize] * shade;
    if body.is_asleep() { color.lerp(DVec3::splat(color.element_sum() / 3.0), 0.55) * 0.7 } else { color }
}

fn to_srgb(linear: f64) -> u8 {
    let encoded = if linear < 0.003_130_8 { 12.92 * linear } else { 1.055 * libm::pow(linear, 1.0 / 2.4) - 0.055 };
    (255.0 * encoded).round() as u8
}
