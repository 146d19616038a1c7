//! Translates the world's events, which name colliders, into collisions between nodes.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{NodeId, Scene};
use crate::{ColliderHandle, Error, Event, EventKind};

/// Whether the colliders of two nodes may meet.
pub(super) type Rule = Arc<dyn Fn(NodeId, NodeId) -> bool + Send + Sync>;

/// What happened between two nodes. Each begin gets exactly one end, and each enter one exit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum CollisionKind {
    /// They started to touch.
    Begin,
    /// They stopped touching.
    End,
    /// One started to overlap the other, which is a sensor.
    Enter,
    /// That overlap ended.
    Exit,
    /// One hit the other, whether or not they already touched. See [`EventKind::Hit`].
    Hit,
}

/// One of the two things in a [`Collision`]. Its nodes may since have been removed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CollisionSide {
    /// The node whose collider or geometry it is.
    pub node: NodeId,
    /// The node that has the body. For scenery that is the same node.
    pub body: NodeId,
    /// Which of the node's instances it is.
    pub instance: Option<usize>,
}

impl CollisionSide {
    /// Whether it is this node, or part of this node's body.
    pub fn is(&self, node: NodeId) -> bool {
        self.node == node || self.body == node
    }
}

/// Two nodes have met, hit or parted.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Collision {
    /// What happened.
    pub kind: CollisionKind,
    /// One side. In [`Scene::collisions`] a sensor comes first.
    pub first: CollisionSide,
    /// The other.
    pub second: CollisionSide,
    /// The world's own event, with the step and a contact's point, normal and impulse.
    /// A contact's sides are in the same order as here.
    pub event: Event,
}

/// The node that a collider was made for, and the node that its collisions are reported under if that is another.
#[derive(Clone, Copy)]
struct ColliderOwner {
    side: CollisionSide,
    reported_as: Option<NodeId>,
}

impl ColliderOwner {
    fn reported(&self) -> CollisionSide {
        CollisionSide { node: self.reported_as.unwrap_or(self.side.node), ..self.side }
    }
}

/// A node, and which of its instances.
type Participant = (NodeId, Option<usize>);

#[derive(Clone, Default)]
pub(super) struct Collisions {
    owners: BTreeMap<ColliderHandle, ColliderOwner>,
    /// Removed colliders, whose last events come with the next step.
    retired: Vec<ColliderHandle>,
    /// Where several colliders are reported as one node, this counts the pairs of colliders that meet between two nodes.
    /// The flag is true for the overlaps of sensors, and false for contacts.
    counts: BTreeMap<(bool, [Participant; 2]), u32>,
    list: Vec<Collision>,
    separations: Vec<Collision>,
}

impl Collisions {
    pub(super) fn register(&mut self, collider: ColliderHandle, side: CollisionSide, reported_as: Option<NodeId>) {
        self.owners.insert(collider, ColliderOwner { side, reported_as });
    }

    pub(super) fn retire(&mut self, collider: ColliderHandle) {
        self.retired.push(collider);
    }

    pub(super) fn node_of(&self, collider: ColliderHandle) -> Option<NodeId> {
        self.owners.get(&collider).map(|owner| owner.side.node)
    }

    pub(super) fn allows(&self, rule: Option<&Rule>, first: ColliderHandle, second: ColliderHandle) -> bool {
        rule.is_none_or(|rule| {
            self.node_of(first).zip(self.node_of(second)).is_none_or(|(first, second)| rule(first, second))
        })
    }

    pub(super) fn collect(&mut self, events: &[Event], rule: Option<&Rule>, has_stepped: bool) {
        self.list.clear();
        for step in events.chunk_by(|one, next| one.step == next.step) {
            for event in step {
                self.translate(event, rule);
            }
            // A step's ends are counted after its beginnings. A body that passes from one collider of a group to the next
            // then never brings the count to zero, and so is not reported as leaving.
            let mut separations = std::mem::take(&mut self.separations);
            separations.drain(..).for_each(|separation| self.count(separation, false));
            self.separations = separations;
        }
        if has_stepped {
            for collider in self.retired.drain(..) {
                self.owners.remove(&collider);
            }
        }
    }

    fn translate(&mut self, event: &Event, rule: Option<&Rule>) -> Option<()> {
        let (kind, first, second) = match event.kind {
            EventKind::ContactBegin { first, second, .. } => (CollisionKind::Begin, first, second),
            EventKind::ContactEnd { first, second } => (CollisionKind::End, first, second),
            EventKind::SensorEnter { sensor, other } => (CollisionKind::Enter, sensor, other),
            EventKind::SensorExit { sensor, other } => (CollisionKind::Exit, sensor, other),
            EventKind::Hit { first, second, .. } => (CollisionKind::Hit, first, second),
            _ => return None,
        };
        self.allows(rule, first.collider, second.collider).then_some(())?;
        let (first, second) = (*self.owners.get(&first.collider)?, *self.owners.get(&second.collider)?);
        let collision = Collision { kind, first: first.reported(), second: second.reported(), event: *event };
        match kind {
            _ if first.reported_as.or(second.reported_as).is_none() => self.list.push(collision),
            // The colliders of one group may be on different bodies.
            _ if collision.first.node == collision.second.node => {}
            CollisionKind::Hit => self.list.push(collision),
            CollisionKind::Begin | CollisionKind::Enter => self.count(collision, true),
            CollisionKind::End | CollisionKind::Exit => self.separations.push(collision),
        }
        Some(())
    }

    /// Counts a meeting or a separation, and reports it only if it is the pair's first meeting or its last separation.
    fn count(&mut self, collision: Collision, is_meeting: bool) {
        let mut pair = [collision.first, collision.second].map(|side| (side.node, side.instance));
        let is_overlap = matches!(collision.kind, CollisionKind::Enter | CollisionKind::Exit);
        if !is_overlap {
            pair.sort_unstable();
        }
        let count = self.counts.entry((is_overlap, pair)).or_default();
        let before = *count;
        *count = if is_meeting { before + 1 } else { before.saturating_sub(1) };
        if (before == 0) != (*count == 0) {
            self.list.push(collision);
        }
        if *count == 0 {
            self.counts.remove(&(is_overlap, pair));
        }
    }
}

impl Scene {
    /// What met and parted in the steps of the last [`update`](Self::update) or [`step`](Self::step), in an order that
    /// is the same on every run. What a body that you added to the world yourself meets is in the world's events.
    pub fn collisions(&self) -> &[Collision] {
        self.live.as_ref().map_or(&[], |live| &live.collisions.list)
    }

    /// The collisions of a node, or of any part of its body, each with that side first. Both sides get theirs.
    pub fn collisions_of(&self, node: NodeId) -> impl Iterator<Item = Collision> {
        self.collisions().iter().filter_map(move |&Collision { kind, first, second, event }| {
            if first.is(node) {
                return Some(Collision { kind, first, second, event });
            }
            let event = event.bodies().nth(1).map_or(event, |body| event.seen_from(body));
            second.is(node).then_some(Collision { kind, first: second, second: first, event })
        })
    }

    /// Those of [`collisions_of`](Self::collisions_of) whose other side is one of `others`.
    pub fn collisions_between<'a>(&'a self, node: NodeId, others: &'a [NodeId]) -> impl Iterator<Item = Collision> {
        self.collisions_of(node).filter(|collision| others.iter().any(|&other| collision.second.is(other)))
    }

    /// Sets a test of whether the colliders of two nodes may meet, for filtering that does not fit in a
    /// [`Filter`](crate::Filter)'s 64 layers. It replaces any earlier rule, such as one that the glTF importer has set.
    ///
    /// The rule is asked only about pairs that their filters let through. A pair that it refuses is left out of
    /// [`collisions`](Self::collisions), and passes through each other if either collider has `contact_hook` set, so set
    /// that on each solid collider that the rule may refuse. Queries and characters do not ask it.
    ///
    /// It must give the same answer for two nodes every time, and in either order. Setting it during play is an error,
    /// since a collision that has begun might then never end.
    pub fn set_collision_rule(
        &mut self,
        rule: impl Fn(NodeId, NodeId) -> bool + Send + Sync + 'static,
    ) -> Result<(), Error> {
        if self.is_playing() {
            return Err(Error::invalid("rule", "it cannot change during play; stop the scene first"));
        }
        self.rule = Some(Arc::new(rule));
        Ok(())
    }
}
