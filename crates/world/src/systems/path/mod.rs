//! Paths: joints that keep a body on a curve.

mod desc;
mod rail;
mod spline;
mod train;

use std::sync::Arc;

pub use desc::{PathDesc, PathMotor, PathRotation};
use drystone_geom::math;
use drystone_solver::ConstraintHost;
use glam::{DVec3, Quat, Vec3};
use rail::{MOTOR_ROW, Rail};
use spline::Spline;

use super::anchor::Anchor;
use super::objects::{add_each, objects};
use super::{FindBody, System};
use crate::debug::Pen;
use crate::handle::Handle;
use crate::hash::{StateHash, StateHasher};
use crate::joint::{to_local, to_world};
use crate::sim::WorldPose;
use crate::state::State;
use crate::{BodyHandle, BodyId, BodyRef, DebugKind, Error, Pose, Space, World, WorldDesc};

/// The straight pieces in which each segment is drawn.
const DRAWN_PIECES: usize = 8;

#[derive(Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(deny_unknown_fields))]
struct Curve {
    points: Vec<Vec3>,
    ups: Vec<Vec3>,
    closed: bool,
    /// These two follow from the rest.
    #[cfg_attr(feature = "serde", serde(skip))]
    table: Arc<[f64]>,
    #[cfg_attr(feature = "serde", serde(skip))]
    hash: u64,
}

impl Curve {
    fn new(desc: &PathDesc) -> Arc<Self> {
        let (points, ups, closed) = (desc.points.clone(), desc.ups.clone(), desc.closed);
        let hash = StateHasher::of(&[StateHasher::of(&points), StateHasher::of(&ups), closed.into()]);
        Arc::new(Self { table: spline::table(&points, &ups, closed), points, ups, closed, hash })
    }
}

impl StateHash for Curve {
    fn hash_state(&self, hasher: &mut StateHasher) {
        hasher.word(self.hash);
    }
}

#[derive(Clone, StateHash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(deny_unknown_fields))]
struct Path {
    /// The curve's frame, and the body's.
    anchors: [Anchor; 2],
    curve: Arc<Curve>,
    rotation: PathRotation,
    motor: Option<PathMotor>,
    /// On the spline, as of the last step.
    place: f64,
    /// As in its [`Rail`].
    turning_gains: [f32; 2],
}

impl Path {
    fn spline(&self) -> Spline<'_> {
        Spline::new(&self.curve.table, self.curve.closed)
    }

    fn rail(&self) -> Rail {
        Rail::new(self.place, self.curve.closed, self.rotation, self.motor, self.turning_gains)
    }

    fn desc(&self, name: &dyn Fn(BodyHandle) -> BodyId) -> PathDesc {
        let [first, second] = self.anchors.map(|anchor| anchor.attachment(name));
        let Self { rotation, motor, .. } = *self;
        let (points, ups, closed) = (self.curve.points.clone(), self.curve.ups.clone(), self.curve.closed);
        PathDesc { first, second, points, ups, closed, rotation, motor, distance: None }
    }
}

objects!("a path": Paths { paths: Path }, PathHandle, PathRef, StalePath, path, paths);

impl PathRef<'_> {
    /// The whole length of the curve, in metres.
    pub fn length(&self) -> f32 {
        self.record().spline().length() as f32
    }

    /// How far along it the body was after the last step, in metres. On a closed path that starts from 0 in each lap.
    pub fn distance(&self) -> f32 {
        self.record().spline().distance(self.record().place) as f32
    }

    /// The body's speed along it, in m/s.
    pub fn speed(&self) -> f32 {
        let (path, state) = (self.record(), self.state);
        let [frame, rider] = path.anchors.map(|anchor| anchor.in_world(state));
        let velocity = |body: BodyHandle| BodyRef::new(state, body.slot()).velocity_at_f64(rider.position);
        let [carried, own] = path.anchors.map(|anchor| anchor.body.map_or(Vec3::ZERO, velocity));
        (own - carried).dot(math::rotate(frame.rotation, path.spline().frame(path.place).axes.x_axis.as_vec3()))
    }

    /// The motor's force at the end of the last step, in N.
    pub fn motor_force(&self) -> f32 {
        self.state.sim.constraint::<Rail>(self.slot).map_or(0.0, |(_, forces)| forces[MOTOR_ROW])
    }

    /// The path's point and axes in the world, so many metres from its start. X is along it and Y up.
    pub fn pose_at(&self, distance: f32) -> Pose {
        let spline = self.record().spline();
        let frame = spline.frame(spline.place_at(distance.into()));
        let local = WorldPose { position: frame.position, rotation: frame.rotation() };
        crate::body::single(to_world(self.record().anchors[0].in_world(self.state), local))
    }

    /// Points along the whole curve in the world, close enough to draw it with straight lines.
    pub fn outline(&self) -> impl Iterator<Item = DVec3> {
        let (spline, frame) = (self.record().spline(), self.record().anchors[0].in_world(self.state));
        let point = move |at: usize| spline.position(at as f64 / DRAWN_PIECES as f64);
        (0..=spline.segments() * DRAWN_PIECES)
            .map(move |at| frame.position + math::rotate_f64(frame.rotation, point(at)))
    }

    /// A descriptor that makes it again, with the body where it is.
    pub fn desc(&self) -> PathDesc {
        self.record().desc(&BodyId::Handle).distance(self.distance())
    }
}

impl State {
    fn insert_path(&mut self, desc: &PathDesc, find: FindBody<'_>) -> Result<PathHandle, Error> {
        desc.validate()?;
        let first = Anchor::resolve(self, &desc.first, find).map_err(|error| error.within("first"))?;
        let second = Anchor::resolve(self, &desc.second, find).map_err(|error| error.within("second"))?;
        if first.body == second.body {
            return Err(Error::invalid("second.body", "must be a body other than the one that carries the path"));
        }
        let (curve, frame) = (Curve::new(desc), first.in_world(self));
        let (spline, point) = (Spline::new(&curve.table, desc.closed), to_local(frame, second.in_world(self)).position);
        let near = |distance: f32| spline.slide_toward(point, spline.place_at(distance.into()));
        let (place, mut anchors) = (desc.distance.map_or_else(|| spline.nearest(point), near), [first, second]);
        if desc.second.space == Space::Matched {
            let own =
                if desc.rotation == PathRotation::Fixed { Quat::IDENTITY } else { spline.frame(place).rotation() };
            let back = self.pose_of_end(second.body.map(Handle::slot)).rotation.conjugate();
            anchors[1].frame.rotation = math::normalize(math::compose(back, math::compose(frame.rotation, own)));
        }
        let table = curve.table.clone();
        let handle = self.systems.paths.slots.insert(Path {
            anchors,
            curve,
            rotation: desc.rotation,
            motor: desc.motor,
            place,
            turning_gains: [0.0; 2],
        });
        self.send_path_to_sim(handle.slot(), true);
        self.sim.solver_mut().set_constraint_table::<Rail>(handle.slot(), table);
        Ok(handle)
    }

    fn send_path_to_sim(&mut self, slot: u32, wakes: bool) {
        let path = &self.systems.paths.slots[slot];
        self.sim.set_constraint(slot, &path.anchors.map(|anchor| anchor.end()), path.rail(), wakes);
    }
}

impl World {
    /// Puts a body on a path, and wakes it. One that is off the curve is moved there, and gains no speed by that. The path
    /// goes when one of its bodies is removed.
    pub fn add_path(&mut self, desc: PathDesc) -> Result<PathHandle, Error> {
        self.state.insert_path(&desc, &State::find_by_handle)
    }

    /// Changes a path's motor, or with `None` takes it away.
    pub fn set_path_motor(&mut self, path: PathHandle, motor: impl Into<Option<PathMotor>>) -> Result<(), Error> {
        let (slot, motor) = (self.state.systems.paths.find(path)?, motor.into());
        motor.iter().try_for_each(PathMotor::validate).map_err(|error| error.within("motor"))?;
        if self.state.systems.paths.slots[slot].motor != motor {
            self.state.systems.paths.slots[slot].motor = motor;
            self.state.send_path_to_sim(slot, true);
        }
        Ok(())
    }

    /// Removes a path, and wakes its bodies.
    pub fn remove_path(&mut self, path: PathHandle) -> Result<(), Error> {
        let slot = self.state.systems.paths.find(path)?;
        self.state.sim.remove_constraint::<Rail>(slot);
        self.state.systems.paths.slots.remove(slot);
        Ok(())
    }
}

#[derive(Default)]
pub(crate) struct Scratch {
    /// The paths on which a body has moved, each with its new place.
    places: Vec<(u32, f64)>,
    riders: Vec<BodyHandle>,
    gains: Vec<(u32, [f32; 2])>,
}

impl System for Paths {
    type Scratch = Scratch;

    fn before_step(world: &mut World) {
        world.state.update_trains(&mut world.scratch.paths.riders, &mut world.scratch.paths.gains);
    }

    fn after_step(world: &mut World) {
        let State { systems, sim, .. } = &mut world.state;
        let moved = |(slot, path): (u32, &Path)| {
            sim.constraint::<Rail>(slot).map(|(rail, _)| (slot, rail.place)).filter(|&(_, place)| place != path.place)
        };
        world.scratch.paths.places.extend(systems.paths.slots.iter().filter_map(moved));
        world.scratch.paths.places.drain(..).for_each(|(slot, place)| systems.paths.slots[slot].place = place);
    }

    fn before_body_removal(state: &mut State, body: BodyHandle) {
        state.systems.paths.slots.remove_where(|path| path.anchors.iter().any(|anchor| anchor.body == Some(body)));
    }

    #[cfg(feature = "serde")]
    fn check_loaded(state: &mut State) -> Result<(), Error> {
        for (slot, path) in state.systems.paths.slots.clone().iter() {
            path.anchors.iter().try_for_each(|anchor| anchor.check(state))?;
            crate::format::snapshot::ensure(path.place.is_finite(), "a body's place on its path is not finite")?;
            let are_sound = path.turning_gains.iter().all(|gain| (0.0..1e30).contains(gain));
            crate::format::snapshot::ensure(are_sound, "a path's springs are not sound")?;
            let desc = path.desc(&BodyId::Handle);
            desc.validate()?;
            state.systems.paths.slots[slot].curve = Curve::new(&desc);
        }
        Ok(())
    }

    #[cfg(feature = "serde")]
    fn restore_constraints(state: &mut State) {
        for (slot, path) in state.systems.paths.slots.iter() {
            state.sim.restore_constraint(slot, &path.anchors.map(|anchor| anchor.end()), path.rail());
            state.sim.solver_mut().set_constraint_table::<Rail>(slot, path.curve.table.clone());
        }
    }

    fn add_to_desc(state: &State, desc: &mut WorldDesc, index_of: &dyn Fn(BodyHandle) -> BodyId) {
        desc.paths.extend(PathRef::all(state).map(|path| path.record().desc(index_of).distance(path.distance())));
    }

    fn add_from_desc(world: &mut World, desc: &WorldDesc, find: FindBody<'_>) -> Result<(), Error> {
        add_each("paths", &desc.paths, |path| world.state.insert_path(path, find))
    }

    fn draw(world: &World, pen: &mut Pen<'_>) {
        for path in world.paths().filter(|_| pen.options.joints) {
            path.outline().zip(path.outline().skip(1)).for_each(|(from, to)| pen.segment(from, to, DebugKind::Joint));
        }
    }
}
