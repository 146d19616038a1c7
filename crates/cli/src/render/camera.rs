//! A camera that shows what matters in a scene.

use drystone::glam::{DVec2, DVec3};
use drystone::{Aabb, BodyKind, World};

use super::View;

/// The tangent of half the vertical field of view.
const TAN_HALF_FOV: f64 = 0.3;

/// What has to be in the picture: the bodies that move, and scenery that is not much larger than they are together.
pub struct Framing {
    /// A box around the scene at the start. The camera does not follow a body that has gone far outside it.
    stage: Aabb,
    scenery: Vec<Aabb>,
    moving: Vec<Aabb>,
}

impl Framing {
    pub fn new(world: &World) -> Self {
        let (scenery, moving) = (bounds(world, true), bounds(world, false));
        let all = union(scenery.iter().chain(&moving));
        let mut stage = all.grown(0.25 * all.size().max_element());
        if let Some(lowest) = scenery.iter().map(|bounds| bounds.min.y).min_by(f32::total_cmp) {
            stage.min.y = lowest;
        }
        Self { stage, scenery, moving: Vec::new() }
    }

    /// Takes in where the bodies are now.
    pub fn include(&mut self, world: &World) {
        let mut moving = bounds(world, false);
        // With no scenery there is nothing to fall off, and nothing else to show.
        moving.retain(|bounds| self.scenery.is_empty() || self.stage.overlaps(bounds));
        self.moving.append(&mut moving);
    }

    fn corners(&self) -> Vec<DVec3> {
        let action = union(&self.moving);
        let near = action.grown(0.5 * action.size().max_element());
        let scenery = self.scenery.iter().filter(|bounds| self.moving.is_empty() || near.contains(bounds));
        let mut shown: Vec<_> = self.moving.iter().chain(scenery).copied().collect();
        // The ground under the action belongs in the picture, however wide it is.
        let below = self.scenery.iter().filter(|bounds| bounds.max.y <= action.min.y).map(|bounds| bounds.max.y);
        if let Some(ground) = below.max_by(f32::total_cmp).filter(|_| !self.moving.is_empty()) {
            shown.push(Aabb::from_points([action.center().with_y(ground)]));
        }
        if shown.is_empty() {
            shown.push(Aabb::from_points([[-1.0; 3].into(), [1.0; 3].into()]));
        }
        let corner = |bounds: &Aabb, bits: u8| {
            let pick = |axis: usize| if bits >> axis & 1 == 0 { bounds.min[axis] } else { bounds.max[axis] };
            DVec3::from_array([0, 1, 2].map(|axis| pick(axis).into()))
        };
        shown.iter().flat_map(|bounds| (0..8).map(move |bits| corner(bounds, bits))).collect()
    }
}

fn bounds(world: &World, of_scenery: bool) -> Vec<Aabb> {
    let bodies = world.bodies().filter(|body| body.is_enabled() && (body.kind() == BodyKind::Static) == of_scenery);
    let mut all: Vec<_> = bodies.map(|body| body.bounds()).collect();
    if !of_scenery {
        let wheels = world.vehicles().flat_map(|vehicle| vehicle.wheels());
        all.extend(wheels.map(|wheel| Aabb::from_points([wheel.pose().position]).grown(wheel.radius())));
        all.extend(world.pulleys().map(|pulley| Aabb::from_points(pulley.points().map(|point| point.as_vec3()))));
        all.extend(world.paths().map(|path| Aabb::from_points(path.outline().map(|point| point.as_vec3()))));
    }
    all.retain(|bounds| !bounds.is_empty() && bounds.size().max_element() < 1e9);
    all
}

fn union<'a>(boxes: impl IntoIterator<Item = &'a Aabb>) -> Aabb {
    boxes.into_iter().fold(Aabb::EMPTY, |all, one| all.union(one))
}

pub struct Camera {
    pub eye: DVec3,
    pub right: DVec3,
    up: DVec3,
    pub back: DVec3,
    /// From the middle of the picture to its corner, at a distance of 1.
    half_size: DVec2,
    /// The rough size of what is in view, in metres.
    pub extent: f64,
    /// How far away that is.
    pub distance: f64,
}

impl Camera {
    pub fn new(framing: &Framing, view: &View, [width, height]: [u16; 2]) -> Self {
        const MARGIN: f64 = 1.15;
        let [(yaw_sine, yaw_cosine), (sine, cosine)] =
            [view.yaw, view.pitch].map(|angle| libm::sincos(angle.to_radians()));
        let (back, right) =
            (DVec3::new(yaw_sine * cosine, sine, yaw_cosine * cosine), DVec3::new(yaw_cosine, 0.0, -yaw_sine));
        let up = back.cross(right);
        let half_size = TAN_HALF_FOV * DVec2::new(f64::from(width) / f64::from(height), 1.0);

        // Each side of the view is a plane that is pushed in until it touches a corner, and the eye is where they meet.
        let corners = framing.corners();
        let farthest =
            |direction: DVec3| corners.iter().map(|corner| corner.dot(direction)).max_by(f64::total_cmp).unwrap_or(0.0);
        let [(x, x_depth), (y, y_depth)] = [(right, half_size.x), (up, half_size.y)].map(|(axis, half)| {
            let slope = half / MARGIN;
            let [high, low] = [axis, -axis].map(|side| farthest(side + back * slope));
            (0.5 * (high - low), 0.5 * (high + low) / slope)
        });
        let depth = if x_depth > y_depth { x_depth } else { y_depth };
        let extent = DVec3::from_array(DVec3::AXES.map(|axis| farthest(axis) + farthest(-axis))).length();
        let distance = depth - 0.5 * (farthest(back) - farthest(-back));
        let eye = right * x + up * y + back * depth;
        Self { eye, right, up, back, half_size: half_size / view.zoom, extent, distance }
    }

    /// The unit direction through a point of the picture, which runs from (0, 0) at the top left to (1, 1).
    pub fn direction(&self, point: DVec2) -> DVec3 {
        let offset = (2.0 * point - 1.0) * self.half_size;
        (self.right * offset.x - self.up * offset.y - self.back).normalize()
    }
}
