use std::fmt;

use crate::desc::builders;
use crate::scene::NodeId;

/// Which of a node's surfaces a pick sees. The shape of a character counts as a collider.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum PickSurfaces {
    /// Its geometry, and its collider if there is no geometry at or below the node. So a tree is picked by its leaves and
    /// not by the box around it, and an invisible wall by its collider. The geometry of another body or character
    /// below the node does not count.
    #[default]
    Auto,
    /// Only geometry.
    Geometry,
    /// Only colliders.
    Colliders,
    /// Both.
    All,
}

/// What a [pick](crate::Scene::pick) sees. By default, visible nodes from the front, and no sensors.
///
/// ```
/// use drystone::prelude::*;
/// use drystone::scene::*;
///
/// let mut scene = Scene::new();
/// let floor = scene.add(Node::box_floor(20.0))?;
/// let dragged = scene.add(Node::new().position([0.0, 1.0, 0.0]).geometry(Geometry::sphere(0.5)))?;
/// let below = scene.pick([0.0, 5.0, 0.0], [0.0, -1.0, 0.0], 10.0, PickFilter::default().only(&|node| node != dragged));
/// assert_eq!(below.map(|pick| pick.node), Some(floor));
/// # Ok::<(), drystone::Error>(())
/// ```
#[derive(Clone, Copy, Default)]
#[non_exhaustive]
pub struct PickFilter<'a> {
    /// Whether it sees geometry, colliders or both.
    pub surfaces: PickSurfaces,
    /// Whether it sees the nodes that are hidden, or are below a hidden one. By default not.
    pub hidden: bool,
    /// Whether it sees the colliders that are sensors. By default not.
    pub sensors: bool,
    /// Whether it sees the triangles of geometry from behind. By default not, as most renderers do not draw those.
    /// Planes, circles, rings and single triangles are always seen from both sides.
    pub back_faces: bool,
    predicate: Option<&'a (dyn Fn(NodeId) -> bool + Sync)>,
}

impl<'a> PickFilter<'a> {
    builders!(surfaces: PickSurfaces, hidden: bool, sensors: bool, back_faces: bool);

    /// Sets a test that nodes must pass too. Which of those near the ray it is asked about, and in what order, is
    /// arbitrary.
    #[must_use]
    pub fn only(self, predicate: &'a (dyn Fn(NodeId) -> bool + Sync)) -> Self {
        Self { predicate: Some(predicate), ..self }
    }

    pub(super) fn accepts(&self, node: NodeId) -> bool {
        self.predicate.is_none_or(|accepts| accepts(node))
    }
}

impl fmt::Debug for PickFilter<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("PickFilter")
            .field("surfaces", &self.surfaces)
            .field("hidden", &self.hidden)
            .field("sensors", &self.sensors)
            .field("back_faces", &self.back_faces)
            .finish_non_exhaustive()
    }
}
