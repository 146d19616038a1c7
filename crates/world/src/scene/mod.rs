//! A tree of nodes that works out its own bodies, for engines and editors that think in scene graphs.
//!
//! Start at [`Scene`].

mod collisions;
mod context;
mod edit;
mod floors;
mod frame;
mod inspect;
mod live;
mod machines;
mod node;
mod pick;
mod play;
mod reach;
mod reparent;
mod resolve;
#[cfg(feature = "serde")]
mod saving;
mod settings;
mod tree;

use std::collections::BTreeMap;

pub use collisions::{Collision, CollisionKind, CollisionSide};
pub use context::Solidity;
use context::{Context, ContextCache};
pub use edit::ShapeRequest;
use frame::Frame;
use live::Live;
pub use node::{
    Collider, Instances, Node, NodeCoupledJoint, NodeCoupling, NodeId, NodeJoint, NodePath, NodePulley, RigidBody,
    RigidBodyKind,
};
pub use pick::{Pick, PickFilter, PickSurfaces};
pub use resolve::ResolvedEnd;
pub use settings::SceneSettings;
use tree::Tree;

use crate::{Error, Settings};

/// A tree of nodes, and the bodies that follow from it.
///
/// What is drawn is solid unless it says otherwise, so a floor needs no marking. Nothing moves until
/// [`play`](Self::play), and no [`World`](crate::World) is made until something needs one.
///
/// A clone has the same node ids, shares the nodes and shapes, and goes on just as the scene would. Keep one to undo an
/// edit or to rewind play. Ids that were issued after it was made are void in it, and will be issued again.
///
/// ```
/// use drystone::prelude::*;
/// use drystone::scene::*;
///
/// let mut scene = Scene::new();
/// let floor = scene.add(Node::box_floor(20.0))?;
/// let ball = Node::named("ball").position([0.0, 3.0, 0.0]).geometry(Geometry::sphere(0.5));
/// let ball = scene.add(ball.rigid_body(RigidBody::dynamic()))?;
///
/// scene.play()?;
/// let mut landings = 0;
/// for _frame in 0..300 {
///     scene.update(1.0 / 60.0)?;
///     for &node in scene.moved() {
///         println!("draw {node:?} at {}", scene.node(node)?.position);
///     }
///     landings += scene.collisions_between(ball, &[floor]).filter(|hit| hit.kind == CollisionKind::Begin).count();
/// }
/// assert!(landings > 0 && scene.node(ball)?.position.y < 0.6);
///
/// scene.stop();
/// assert_eq!(scene.node(ball)?.position.y, 3.0);
/// # Ok::<(), drystone::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct Scene {
    graph: Graph,
    project: SceneSettings,
    overrides: SceneSettings,
    /// The tree as it was when play began. There is one only during play.
    authored: Option<Tree>,
    live: Option<Box<Live>>,
    rule: Option<collisions::Rule>,
    pub(crate) metadata: BTreeMap<String, String>,
    /// A counter that gives each change of a node's shape a number of its own.
    revision: u64,
}

/// The nodes and settings from which the bodies are worked out.
#[derive(Clone, Default)]
struct Graph {
    tree: Tree,
    /// The project's settings, with the scene's overrides applied.
    settings: SceneSettings,
    contexts: ContextCache,
    picker: pick::Picker,
}

impl Graph {
    fn context(&mut self, id: NodeId) -> Context {
        self.contexts.get(id, &self.tree, &self.settings)
    }

    /// The frame that a node's transform is given in.
    fn parent_frame(&mut self, id: NodeId) -> Frame {
        self.tree[id].place.parent.map_or(Frame::IDENTITY, |parent| self.context(parent).world)
    }
}

impl std::fmt::Debug for Scene {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mut fields = out.debug_struct("Scene");
        fields.field("nodes", &self.node_count()).field("playing", &self.is_playing()).finish_non_exhaustive()
    }
}

impl Scene {
    /// An empty scene with default settings.
    pub fn new() -> Self {
        Self::default()
    }

    /// An empty scene with a project's settings.
    pub fn with_project(project: SceneSettings) -> Result<Self, Error> {
        let mut scene = Self::new();
        scene.set_project(project).map(|()| scene)
    }

    /// The settings that it shares with the other scenes of a project.
    pub fn project(&self) -> &SceneSettings {
        &self.project
    }

    /// The settings that it has in place of the project's.
    pub fn overrides(&self) -> &SceneSettings {
        &self.overrides
    }

    /// Replaces the project's settings. It takes effect at once, also during play.
    pub fn set_project(&mut self, project: SceneSettings) -> Result<(), Error> {
        project.for_world().validate()?;
        self.use_settings(self.overrides.over(&project)).map(|()| self.project = project)
    }

    /// Replaces the overrides. It takes effect at once, also during play.
    pub fn set_overrides(&mut self, overrides: SceneSettings) -> Result<(), Error> {
        overrides.for_world().validate()?;
        self.use_settings(overrides.over(&self.project)).map(|()| self.overrides = overrides)
    }

    /// What the overrides, the project's settings and the defaults together give its world.
    pub fn world_settings(&self) -> Settings {
        self.graph.settings.for_world()
    }

    /// The text that [`set_metadata`](Self::set_metadata) has stored under a key.
    pub fn metadata(&self, key: &str) -> Option<&str> {
        self.metadata.get(key).map(String::as_str)
    }

    /// Stores text about the whole scene under a key, such as an editor's camera. `None` removes it. Physics ignores it.
    /// Like the settings, it is cloned and saved with the scene, and [`stop`](Self::stop) leaves it as it is.
    pub fn set_metadata(&mut self, key: &str, text: Option<&str>) {
        match text {
            Some(text) => self.metadata.insert(key.to_owned(), text.to_owned()),
            None => self.metadata.remove(key),
        };
    }

    fn use_settings(&mut self, settings: SceneSettings) -> Result<(), Error> {
        let before = std::mem::replace(&mut self.graph.settings, settings);
        self.graph.contexts.invalidate();
        let Some(live) = self.live.as_mut().filter(|_| before != settings) else { return Ok(()) };
        let nodes: Vec<_> = self.graph.tree.all().collect();
        let synced = live.sync(&mut self.graph, &nodes, live::TransformEdit::None, None);
        synced.and_then(|()| live.world.set_settings(settings.for_world())).inspect_err(|_| {
            self.graph.settings = before;
            self.graph.contexts.invalidate();
        })
    }
}
