//! Playing: making the world, stepping it and going back.

use super::live::{Live, TransformEdit};
use super::{NodeId, Scene};
use crate::desc::check;
use crate::events::Hook;
use crate::world::{MOST_STEPS_IN_AN_UPDATE, ShapeBudget};
use crate::{ContactEdit, Error, World};

impl Scene {
    /// Starts the simulation, and remembers the nodes for [`stop`](Self::stop). If a node cannot be made into a body,
    /// the error names it and the scene is not playing.
    pub fn play(&mut self) -> Result<(), Error> {
        if self.is_playing() {
            return Ok(());
        }
        if self.live.is_none() {
            self.start_if_needed(&self.graph.tree.all().collect::<Vec<_>>())?;
        }
        self.authored = Some(self.graph.tree.clone());
        self.live.iter_mut().for_each(|live| live.is_playing = true);
        Ok(())
    }

    /// Drops the world and returns the tree to how it was at [`play`](Self::play): nodes that were added since are
    /// gone, and those that were removed are back under their ids. Settings stay as they are.
    pub fn stop(&mut self) {
        if let Some(mut authored) = self.authored.take() {
            authored.generation = self.graph.tree.generation;
            self.graph.tree = authored;
            self.graph.contexts.invalidate();
            self.graph.picker.touch_all();
            self.live = None;
        }
    }

    /// Whether it is between [`play`](Self::play) and [`stop`](Self::stop).
    pub fn is_playing(&self) -> bool {
        self.authored.is_some()
    }

    /// Takes the steps that fit in the time that has passed, as [`World::update`] does, and writes the interpolated
    /// poses into the nodes. It does nothing unless the scene is playing and has a world.
    pub fn update(&mut self, seconds: f32) -> Result<(), Error> {
        self.update_with(seconds, |_| {})
    }

    /// Like [`update`](Self::update), with a call before each step, which is where forces belong.
    pub fn update_with(&mut self, seconds: f32, mut before_step: impl FnMut(&mut World)) -> Result<(), Error> {
        self.advance(Some(seconds), &mut before_step, None)
    }

    /// Like [`update_with`](Self::update_with), with a hook for the contacts of colliders that ask for one.
    /// See [`World::update_with_hook`].
    pub fn update_with_hook(
        &mut self,
        seconds: f32,
        mut before_step: impl FnMut(&mut World),
        mut hook: impl FnMut(&mut ContactEdit) + Send,
    ) -> Result<(), Error> {
        self.advance(Some(seconds), &mut before_step, Some(&mut hook))
    }

    /// Takes exactly one step, and writes the poses that it ends with into the nodes.
    pub fn step(&mut self) -> Result<(), Error> {
        self.advance(None, &mut |_| {}, None)
    }

    /// Like [`step`](Self::step), with a hook for the contacts of colliders that ask for one.
    /// See [`World::step_with_hook`].
    pub fn step_with_hook(&mut self, mut hook: impl FnMut(&mut ContactEdit) + Send) -> Result<(), Error> {
        self.advance(None, &mut |_| {}, Some(&mut hook))
    }

    /// The nodes whose position, rotation or instances the last [`update`](Self::update) or [`step`](Self::step)
    /// changed. What is static or has settled is never among them.
    pub fn moved(&self) -> &[NodeId] {
        self.live.as_ref().map_or(&[], |live| &live.written.moved)
    }

    /// Advances by some seconds or, without them, by exactly one step.
    fn advance(
        &mut self,
        seconds: Option<f32>,
        before_step: &mut dyn FnMut(&mut World),
        mut hook: Option<Hook<'_>>,
    ) -> Result<(), Error> {
        check::optional("seconds", seconds, check::non_negative)?;
        let Some(live) = self.live.as_mut().filter(|live| live.is_playing) else { return Ok(()) };
        let (rule, collisions, world) = (self.rule.as_ref(), &live.collisions, &mut live.world);
        let (steps, is_hooked) = (world.step_count(), rule.is_some() || hook.is_some());
        let offer = |contact: &mut ContactEdit| match &mut hook {
            _ if !collisions.allows(rule, contact.first().collider, contact.second().collider) => contact.disable(),
            Some(hook) => hook(contact),
            None => {}
        };
        let fraction = match seconds {
            Some(seconds) => {
                let (targets, frame) = (&mut live.targets, live.time_left + seconds / world.settings().time_step);
                targets.begin_frame(frame.clamp(0.0, MOST_STEPS_IN_AN_UPDATE as f32));
                let before_step = |world: &mut World| {
                    targets.set_step_targets(world);
                    before_step(world);
                };
                live.time_left = match is_hooked {
                    true => world.update_with_hook(seconds, before_step, offer)?,
                    false => world.update_with(seconds, before_step)?,
                };
                live.time_left
            }
            None => {
                live.targets.set_step_targets(world);
                if is_hooked {
                    world.step_with_hook(offer)
                } else {
                    world.step()
                }
                1.0
            }
        };
        live.collisions.collect(live.world.events(), rule, live.world.step_count() != steps);
        live.write_back(&mut self.graph, fraction)
    }

    pub(super) fn start_if_needed(&mut self, nodes: &[NodeId]) -> Result<(), Error> {
        let graph = &mut self.graph;
        let is_needed = nodes.iter().any(|&id| graph.tree[id].node.can_move() && graph.context(id).takes_part(id));
        if is_needed { self.start().map(drop) } else { Ok(()) }
    }

    /// Makes the world, within the limits that [`World::from_desc`] sets for a world file: on the memory of the shapes, of
    /// which each different scale is a copy, and on [crowds](World::check_crowding). Call it before [`play`](Self::play) on a
    /// scene from a file that you do not trust. If the scene has its world already, it checks only for crowds.
    pub fn check_limits(&mut self) -> Result<(), Error> {
        let had_world = self.live.is_some();
        let checked = self.start_within(Some(ShapeBudget::default()))?.world.check_crowding();
        checked.inspect_err(|_| drop(self.live.take_if(|_| !had_world)))
    }

    /// The world and all that ties it to the nodes, made now if there is none.
    pub(super) fn start(&mut self) -> Result<&mut Live, Error> {
        self.start_within(None)
    }

    fn start_within(&mut self, budget: Option<ShapeBudget>) -> Result<&mut Live, Error> {
        let live = match self.live.take() {
            Some(live) => live,
            None => {
                let mut live = Box::new(Live::new(World::with_settings(self.world_settings())?, self.is_playing()));
                let nodes: Vec<_> = self.graph.tree.all().collect();
                live.budget = budget;
                live.sync(&mut self.graph, &nodes, TransformEdit::None, None)?;
                live.budget = None;
                live
            }
        };
        Ok(self.live.insert(live))
    }
}
