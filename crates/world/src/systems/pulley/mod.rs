//! Pulleys: a rope from one body, over two points, to another.

mod rope;

use drystone_geom::math::Bounded;
use drystone_solver::ConstraintHost;
use glam::{DVec3, Vec3};
use rope::Rope;

use super::anchor::Anchor;
use super::objects::{add_each, objects};
use super::{FindBody, System};
use crate::debug::Pen;
use crate::desc::{builders, check};
use crate::handle::Handle;
use crate::hash::StateHash;
use crate::state::State;
use crate::{Attachment, BodyHandle, BodyId, DebugKind, Error, World, WorldDesc};

drystone_shapes::json_object! {
    #[json(expecting = "a pulley", default = Self::new(Attachment::default(), Attachment::default(), [Vec3::ZERO; 2]))]
    /// A rope from one end, over two points, to another end. The first length plus `ratio` times the second never exceeds
    /// `length`. The rope has no mass, touches nothing, and may go slack.
    ///
    /// ```
    /// use drystone::PulleyDesc;
    /// use drystone::prelude::*;
    ///
    /// let (mut world, block) = (World::new(), BodyDesc::dynamic(Shape::cuboid([0.5; 3])?));
    /// let lift = world.add_body(block.clone().mass(80.0))?;
    /// let weight = world.add_body(block.position([2.0, 0.0, 0.0]).mass(100.0))?;
    /// world.add_pulley(PulleyDesc::new(lift, weight, [[0.0, 5.0, 0.0], [2.0, 5.0, 0.0]]))?;
    /// (0..60).for_each(|_| world.step());
    /// assert!(world.body(lift)?.position().y > 0.5);
    /// # Ok::<(), drystone::Error>(())
    /// ```
    #[derive(Clone, Debug, PartialEq)]
    #[non_exhaustive]
    pub struct PulleyDesc {
        /// One end of the rope. An end given as a bare body is at its origin.
        #[json(required)]
        pub first: Attachment,
        /// The other.
        #[json(required)]
        pub second: Attachment,
        /// The point that the rope passes on the first end's side, and that on the second's: in the world, or in the
        /// carrier's frame if there is one.
        #[json(required)]
        pub over: [DVec3; 2],
        /// The body that those points are on, such as a crane's arm.
        pub carrier: Option<BodyId>,
        /// The second end is pulled this many times as hard as the first, and moves that much less. By default 1.
        pub ratio: f32,
        /// In metres. By default what it is when the pulley is added.
        pub length: Option<f64>,
        /// An end stops this many metres from its point, or where it starts if that is nearer. By default 0.1.
        pub clearance: f32,
    }
}

impl PulleyDesc {
    /// A taut rope over two points in the world.
    pub fn new(first: impl Into<Attachment>, second: impl Into<Attachment>, over: [impl Into<Vec3>; 2]) -> Self {
        let (first, second, over) = (first.into(), second.into(), over.map(|point| point.into().as_dvec3()));
        Self { first, second, over, carrier: None, ratio: 1.0, length: None, clearance: 0.1 }
    }

    /// Sets [`carrier`](#structfield.carrier).
    #[must_use]
    pub fn carrier(self, carrier: impl Into<BodyId>) -> Self {
        Self { carrier: Some(carrier.into()), ..self }
    }

    builders!(ratio: f32, length: f64, clearance: f32);

    /// Checks every value but the bodies, which are looked up when the pulley is added.
    pub fn validate(&self) -> Result<(), Error> {
        self.first.validate().map_err(|error| error.within("first"))?;
        self.second.validate().map_err(|error| error.within("second"))?;
        check::each("over", &self.over, |&point| check::position("", point).map(drop))?;
        check::between("ratio", self.ratio, 1e-4, 1e4)?;
        self.length.map(check_length).transpose()?;
        check::non_negative("clearance", self.clearance).map(drop)
    }
}

fn check_length(length: f64) -> Result<f64, Error> {
    check::require("length", length, (0.0..=1e18).contains(&length), "from 0 to 1e18")
}

#[derive(Clone, Copy, StateHash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(deny_unknown_fields))]
struct Pulley {
    /// The rope's ends, and then the points that it passes.
    anchors: [Anchor; 4],
    ratio: f32,
    length: f64,
    /// As it was given, and as it holds for each end.
    clearance: f32,
    clearances: [f32; 2],
}

impl Pulley {
    fn rope(&self) -> Rope {
        Rope { length: self.length, clearances: self.clearances, ratio: self.ratio, unused: 0 }
    }

    fn lengths(&self, state: &State) -> [f64; 2] {
        [0, 1].map(|end| {
            self.anchors[end].in_world(state).position.distance(self.anchors[end + 2].in_world(state).position)
        })
    }

    fn desc(&self, name: &dyn Fn(BodyHandle) -> BodyId) -> PulleyDesc {
        let Self { anchors: [first, second, first_point, second_point], ratio, length, clearance, .. } = *self;
        let (over, carrier) =
            ([first_point, second_point].map(|point| point.frame.position), first_point.body.map(name));
        let (first, second) = (first.attachment(name), second.attachment(name));
        PulleyDesc { first, second, over, carrier, ratio, length: Some(length), clearance }
    }
}

objects!("a pulley": Pulleys { pulleys: Pulley }, PulleyHandle, PulleyRef, StalePulley, pulley, pulleys);

impl PulleyRef<'_> {
    /// The corners of the rope in the world, from the first end over the two points to the second.
    pub fn points(&self) -> [DVec3; 4] {
        [0, 2, 3, 1].map(|at| self.record().anchors[at].in_world(self.state).position)
    }

    /// From each end to its point, in metres.
    pub fn lengths(&self) -> [f32; 2] {
        self.record().lengths(self.state).map(|length| length as f32)
    }

    /// The most that the first length plus the ratio times the second can be, in metres.
    pub fn length(&self) -> f64 {
        self.record().length
    }

    /// The pull on the first end at the end of the last step, in N.
    pub fn tension(&self) -> f32 {
        self.state.sim.constraint::<Rope>(self.slot).map_or(0.0, |(rope, forces)| forces[0].abs() / rope.scale())
    }

    /// A descriptor that makes it again.
    pub fn desc(&self) -> PulleyDesc {
        self.record().desc(&BodyId::Handle)
    }
}

impl State {
    fn insert_pulley(&mut self, desc: &PulleyDesc, find: FindBody<'_>) -> Result<PulleyHandle, Error> {
        desc.validate()?;
        let first = Anchor::resolve(self, &desc.first, find).map_err(|error| error.within("first"))?;
        let second = Anchor::resolve(self, &desc.second, find).map_err(|error| error.within("second"))?;
        let carrier =
            desc.carrier.as_ref().map(|id| find(self, id).map_err(|error| error.within("carrier"))).transpose()?;
        let point = |position| Anchor {
            body: carrier.map(|slot| self.bodies.handle(slot)),
            frame: crate::sim::WorldPose { position, ..Default::default() },
        };
        let anchors = [first, second, point(desc.over[0]), point(desc.over[1])];
        let PulleyDesc { ratio, clearance, .. } = *desc;
        let mut pulley = Pulley { anchors, ratio, length: 0.0, clearance, clearances: [0.0; 2] };
        let lengths = pulley.lengths(self);
        pulley.length = desc.length.unwrap_or(lengths[0] + f64::from(ratio) * lengths[1]);
        pulley.clearances = lengths.map(|length| clearance.at_most(length as f32));
        let handle = self.systems.pulleys.slots.insert(pulley);
        self.send_pulley_to_sim(handle.slot());
        Ok(handle)
    }

    fn send_pulley_to_sim(&mut self, slot: u32) {
        let pulley = &self.systems.pulleys.slots[slot];
        self.sim.set_constraint(slot, &pulley.anchors.map(|anchor| anchor.end()), pulley.rope(), true);
    }
}

impl World {
    /// Adds a pulley, and wakes its bodies. It goes when one of them is removed.
    pub fn add_pulley(&mut self, desc: PulleyDesc) -> Result<PulleyHandle, Error> {
        self.state.insert_pulley(&desc, &State::find_by_handle)
    }

    /// Lets a pulley's rope out or takes it in. Like a joint's limit, a shorter rope moves its ends and gives them no speed.
    pub fn set_pulley_length(&mut self, pulley: PulleyHandle, length: f64) -> Result<(), Error> {
        let (slot, length) = (self.state.systems.pulleys.find(pulley)?, check_length(length)?);
        if self.state.systems.pulleys.slots[slot].length != length {
            self.state.systems.pulleys.slots[slot].length = length;
            self.state.send_pulley_to_sim(slot);
        }
        Ok(())
    }

    /// Removes a pulley, and wakes its bodies.
    pub fn remove_pulley(&mut self, pulley: PulleyHandle) -> Result<(), Error> {
        let slot = self.state.systems.pulleys.find(pulley)?;
        self.state.sim.remove_constraint::<Rope>(slot);
        self.state.systems.pulleys.slots.remove(slot);
        Ok(())
    }
}

impl System for Pulleys {
    type Scratch = ();

    fn before_body_removal(state: &mut State, body: BodyHandle) {
        state
            .systems
            .pulleys
            .slots
            .remove_where(|pulley| pulley.anchors.iter().any(|anchor| anchor.body == Some(body)));
    }

    #[cfg(feature = "serde")]
    fn check_loaded(state: &mut State) -> Result<(), Error> {
        for (_, pulley) in state.systems.pulleys.slots.iter() {
            pulley.anchors.iter().try_for_each(|anchor| anchor.check(state))?;
            pulley.desc(&BodyId::Handle).validate()?;
            check::each("clearances", &pulley.clearances, |&clearance| check::non_negative("", clearance).map(drop))?;
        }
        Ok(())
    }

    #[cfg(feature = "serde")]
    fn restore_constraints(state: &mut State) {
        for (slot, pulley) in state.systems.pulleys.slots.iter() {
            state.sim.restore_constraint(slot, &pulley.anchors.map(|anchor| anchor.end()), pulley.rope());
        }
    }

    fn add_to_desc(state: &State, desc: &mut WorldDesc, index_of: &dyn Fn(BodyHandle) -> BodyId) {
        desc.pulleys.extend(state.systems.pulleys.slots.iter().map(|(_, pulley)| pulley.desc(index_of)));
    }

    fn add_from_desc(world: &mut World, desc: &WorldDesc, find: FindBody<'_>) -> Result<(), Error> {
        add_each("pulleys", &desc.pulleys, |pulley| world.state.insert_pulley(pulley, find))
    }

    fn draw(world: &World, pen: &mut Pen<'_>) {
        for pulley in world.pulleys().filter(|_| pen.options.joints) {
            pulley.points().windows(2).for_each(|run| pen.segment(run[0], run[1], DebugKind::Joint));
        }
    }
}
