use glam::{DAffine3, DMat3, DQuat, DVec3, DVec4, Quat, Vec3};

use super::Node;
use crate::error::{Error, Result, item};

/// A node's transform in its parent.
#[derive(Clone, Copy)]
pub(crate) struct LocalTransform {
    pub(crate) translation: DVec3,
    pub(crate) rotation: DQuat,
    pub(crate) scale: DVec3,
    /// Exact, even if sheared.
    pub(crate) matrix: DAffine3,
    /// The three parts do not make up the matrix, which glTF forbids.
    pub(crate) sheared: bool,
}

/// The node hierarchy, checked to be a forest. Nothing here recurses, so it may be of any depth.
pub(crate) struct Tree {
    parents: Vec<Option<usize>>,
    children: Vec<Vec<usize>>,
    locals: Vec<LocalTransform>,
    worlds: Vec<DAffine3>,
    /// The range that each node's subtree takes in a pre-order walk, which makes a test for ancestry two comparisons.
    spans: Vec<std::ops::Range<usize>>,
}

impl Tree {
    pub(super) fn new(nodes: &[Node]) -> Result<Self> {
        let mut parents = vec![None; nodes.len()];
        let children: Vec<_> = nodes.iter().map(|node| node.children.clone()).collect();
        for (index, children) in children.iter().enumerate() {
            for &child in children {
                let at = format_args!("nodes[{index}].children");
                item(nodes, "nodes", child, at)?;
                if let Some(other) = parents[child].replace(index) {
                    return Err(Error::invalid(
                        at,
                        format_args!("nodes[{child}] is already a child of nodes[{other}]"),
                    ));
                }
            }
        }
        let locals =
            nodes.iter().enumerate().map(|(index, node)| LocalTransform::new(node, index)).collect::<Result<_>>()?;
        let (worlds, spans) = (vec![DAffine3::IDENTITY; nodes.len()], vec![0..0; nodes.len()]);
        let mut tree = Self { parents, children, locals, worlds, spans };

        let order = tree.subtrees(&tree.roots());
        for (place, &node) in order.iter().enumerate() {
            let parent = tree.parents[node].map_or(DAffine3::IDENTITY, |parent| tree.worlds[parent]);
            tree.worlds[node] = parent * tree.locals[node].matrix;
            tree.spans[node] = place..place + 1;
        }
        for &node in order.iter().rev() {
            if let Some(&last) = tree.children[node].last() {
                tree.spans[node].end = tree.spans[last].end;
            }
        }
        if let Some(unreached) = tree.spans.iter().position(|span| span.is_empty()) {
            // No root is above it, so its ancestors end in a cycle.
            let looped = (0..nodes.len()).fold(unreached, |node, _| tree.parents[node].unwrap_or(node));
            return Err(Error::invalid(
                format_args!("nodes[{looped}]"),
                "it is its own ancestor: the nodes form a cycle",
            ));
        }
        Ok(tree)
    }

    pub(super) fn roots(&self) -> Vec<usize> {
        (0..self.parents.len()).filter(|&node| self.parents[node].is_none()).collect()
    }

    /// The given nodes and their descendants, parents first.
    pub(super) fn subtrees(&self, roots: &[usize]) -> Vec<usize> {
        let (mut order, mut pending) = (Vec::new(), roots.iter().rev().copied().collect::<Vec<_>>());
        while let Some(node) = pending.pop() {
            order.push(node);
            pending.extend(self.children[node].iter().rev());
        }
        order
    }

    pub(crate) fn parent(&self, node: usize) -> Option<usize> {
        self.parents[node]
    }

    pub(crate) fn children(&self, node: usize) -> &[usize] {
        &self.children[node]
    }

    pub(crate) fn local(&self, node: usize) -> &LocalTransform {
        &self.locals[node]
    }

    pub(crate) fn world(&self, node: usize) -> &DAffine3 {
        &self.worlds[node]
    }

    pub(crate) fn is_descendant(&self, node: usize, ancestor: usize) -> bool {
        node != ancestor && self.spans[ancestor].contains(&self.spans[node].start)
    }
}

impl LocalTransform {
    fn new(node: &Node, index: usize) -> Result<Self> {
        let numbers = |field: &str, values: &[f64]| match values.iter().all(|&value| (value as f32).is_finite()) {
            true => Ok(values.to_vec()),
            false => Err(Error::invalid(format_args!("nodes[{index}].{field}"), "a number is too large")),
        };
        if let Some(matrix) = &node.matrix {
            let numbers = numbers("matrix", matrix)?;
            let [x, y, z, w] = [0, 4, 8, 12].map(|start| DVec4::from_slice(&numbers[start..]));
            let at = format_args!("nodes[{index}].matrix");
            if !DVec4::new(x.w, y.w, z.w, w.w).abs_diff_eq(DVec4::W, 1e-4) {
                return Err(Error::invalid(at, "its last row is not 0, 0, 0, 1; glTF lists a matrix by columns"));
            }
            let matrix = DAffine3::from_cols(x.truncate(), y.truncate(), z.truncate(), w.truncate());
            let has_parts = node.translation.is_some() || node.rotation.is_some() || node.scale.is_some();
            match (has_parts, matrix == DAffine3::IDENTITY) {
                (false, _) => return Ok(Self::from_matrix(matrix)),
                (true, false) => return Err(Error::invalid(at, "the node also has a translation, rotation or scale")),
                (true, true) => {}
            }
        }
        let translation = DVec3::from_slice(&numbers("translation", &node.translation.unwrap_or([0.0; 3]))?);
        let scale = DVec3::from_slice(&numbers("scale", &node.scale.unwrap_or([1.0; 3]))?);
        let rotation = DQuat::from_slice(&numbers("rotation", &node.rotation.unwrap_or([0.0, 0.0, 0.0, 1.0]))?);
        Self::from_parts(translation, rotation.as_quat(), scale.as_vec3()).ok_or_else(|| {
            Error::invalid(format_args!("nodes[{index}].rotation"), "it is zero; no turn is [0, 0, 0, 1]")
        })
    }

    /// `None` if the rotation is zero.
    pub(super) fn from_parts(translation: DVec3, rotation: Quat, scale: Vec3) -> Option<Self> {
        let rotation = DQuat::from_vec4(DVec4::from(rotation.as_dquat()).try_normalize()?);
        let matrix = DAffine3::from_scale_rotation_translation(scale.as_dvec3(), rotation, translation);
        Some(Self { translation, rotation, scale: scale.as_dvec3(), matrix, sheared: false })
    }

    /// The same with another scale.
    pub(crate) fn with_scale(self, scale: DVec3) -> Self {
        if scale == self.scale {
            return self;
        }
        Self {
            scale,
            matrix: DAffine3::from_scale_rotation_translation(scale, self.rotation, self.translation),
            ..self
        }
    }

    fn from_matrix(matrix: DAffine3) -> Self {
        let columns = [0, 1, 2].map(|axis| matrix.matrix3.col(axis));
        // A scale may be zero on any axes, so the basis grows from the longest column.
        let mut order = [0, 1, 2];
        order.sort_by(|&a, &b| columns[b].length_squared().total_cmp(&columns[a].length_squared()));
        let [first, second, third] = order;
        let mut basis = DVec3::AXES;
        if let Some(longest) = columns[first].try_normalize() {
            basis[first] = longest;
            let across = columns[second].reject_from_normalized(longest);
            let usable = across.length() > 1e-9 * columns[second].length();
            basis[second] = if usable { across.normalize() } else { longest.any_orthonormal_vector() };
            basis[third] = basis[(third + 1) % 3].cross(basis[(third + 2) % 3]);
        }
        let mut scale = DVec3::from_array([0, 1, 2].map(|axis| basis[axis].dot(columns[axis])));
        // A mirror can be put on any axis. Putting it on the axis that points most backward leaves the smallest rotation.
        let backward = DVec3::new(basis[0].x, basis[1].y, basis[2].z);
        let mirrored = (backward * scale.signum()).min_position();
        if scale[third] < 0.0 && mirrored != third {
            for axis in [third, mirrored] {
                (basis[axis], scale[axis]) = (-basis[axis], -scale[axis]);
            }
        }
        // Loose enough for a matrix that was written with three decimals.
        let sheared =
            (0..3).any(|axis| columns[axis].distance(basis[axis] * scale[axis]) > 5e-3 * columns[axis].length());
        let rotation = DQuat::from_mat3(&DMat3::from_cols(basis[0], basis[1], basis[2])).normalize();
        Self { translation: matrix.translation, rotation, scale, matrix, sheared }
    }
}
