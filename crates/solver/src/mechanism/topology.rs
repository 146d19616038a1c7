//! What all mechanisms with the same joints between the same bodies have in common.

use std::ops::Range;

use crate::constraint::general::MAX_ENDS;
use crate::constraint::joint::direct::{BlockKind, split};
use crate::direct::Pattern;

/// Stands for a body that is not dynamic.
pub(crate) const FIXED: u32 = u32::MAX;

/// A factorisation may take this many products of blocks for each block. A net of 10 by 10 takes about 60.
const PRODUCTS_PER_BLOCK: u64 = 64;
/// All the joints on one body are coupled, so a hub costs the cube of their number. A mechanism that is no net may
/// take this many products more, which is enough for a hub with 80 blocks.
const HUB_PRODUCTS: u64 = 100_000;
/// A mechanism with more closed loops than this is a net.
const NET_LOOPS: usize = 16;

/// A block of three rows. Its place among the others is its column in the factor.
#[derive(Clone, Copy, Default)]
pub(crate) struct Node {
    pub kind: BlockKind,
    /// Among the mechanism's joints and then its general constraints, and the places of the block's elements among that joint's.
    pub joint: u32,
    pub elements: [u32; 3],
}

/// One end of a node.
#[derive(Clone, Copy)]
pub(crate) struct NodeEnd {
    pub node: u32,
    /// Which of a group's places has its Jacobian: the node's own, or that of its extension.
    pub place: u32,
    pub side: u8,
}

/// What the factor needs to know of a general constraint.
pub(crate) struct GeneralVertex {
    /// Its distinct dynamic bodies, and then [`FIXED`].
    pub bodies: [u32; MAX_ENDS],
    pub blocks: u32,
    pub is_geared: bool,
}

pub(crate) struct GeneralNodes {
    pub nodes: Range<usize>,
    /// The place of the first node's extension, if it moves more than two bodies.
    pub extensions: Option<usize>,
}

/// Two nodes that share a body, and the entry of the matrix that this gives. The later node is first.
#[derive(Clone, Copy)]
pub(crate) struct Coupling {
    pub entry: u32,
    pub ends: [NodeEnd; 2],
    /// Whether both are linear.
    pub linear: bool,
}

pub(crate) struct Topology {
    pub pattern: Pattern,
    pub nodes: Vec<Node>,
    pub couplings: Vec<Coupling>,
    /// For each body, by rising node.
    pub ends: Vec<Vec<NodeEnd>>,
    /// For each joint, its nodes.
    pub joints: Vec<Range<usize>>,
    pub constraints: Vec<GeneralNodes>,
    /// The number of nodes and extensions.
    pub places: usize,
    /// Whether its joints close a loop, also through the scenery.
    pub has_loops: bool,
}

impl Topology {
    /// From each joint's layout and its bodies, which are numbered from 0, and from the general constraints. `None` if a
    /// direct solve costs too much.
    pub fn new(joints: &[(&[u8], [u32; 2])], general: &[GeneralVertex], bodies: usize, loops: usize) -> Option<Self> {
        let of_general = |one: &GeneralVertex| vec![(BlockKind::GENERAL, [0; 3]); one.blocks as usize];
        let blocks: Vec<_> =
            joints.iter().map(|(codes, _)| split(codes)).chain(general.iter().map(of_general)).collect();
        let sizes: Vec<_> = blocks.iter().map(|blocks| blocks.len() as u32).collect();
        let movers: Vec<_> =
            joints.iter().map(|(_, ends)| &ends[..]).chain(general.iter().map(|one| &one.bodies[..])).collect();
        let mut cliques = vec![Vec::new(); bodies];
        for (ends, vertex) in movers.iter().zip(0..) {
            ends.iter().filter(|&&body| body != FIXED).for_each(|&body| cliques[body as usize].push(vertex));
        }
        let budget = PRODUCTS_PER_BLOCK * sizes.iter().map(|&size| u64::from(size)).sum::<u64>();
        let is_last = |vertex: u32| (vertex as usize).checked_sub(joints.len()).is_some_and(|at| general[at].is_geared);
        let (pattern, firsts) =
            Pattern::new(&sizes, &cliques, &is_last, budget + if loops > NET_LOOPS { 0 } else { HUB_PRODUCTS })?;

        let (mut nodes, mut ends) = (vec![Node::default(); pattern.columns()], vec![Vec::new(); bodies]);
        let (mut places, mut vertices) = (nodes.len(), Vec::new());
        for (vertex, blocks) in blocks.iter().enumerate() {
            let extensions = movers[vertex].get(2).is_some_and(|&body| body != FIXED).then_some(places);
            for (part, &(kind, elements)) in blocks.iter().enumerate() {
                let node = firsts[vertex] + part as u32;
                nodes[node as usize] = Node { kind, joint: vertex as u32, elements };
                for (&body, side) in movers[vertex].iter().zip(0..).filter(|(body, _)| **body != FIXED) {
                    let place = if side < 2 { node } else { (places + part) as u32 };
                    ends[body as usize].push(NodeEnd { node, place, side: side % 2 });
                }
            }
            places += extensions.map_or(0, |_| blocks.len());
            vertices.push(GeneralNodes {
                nodes: firsts[vertex] as usize..firsts[vertex] as usize + blocks.len(),
                extensions,
            });
        }
        let mut couplings = Vec::new();
        for ends in &mut ends {
            ends.sort_unstable_by_key(|end| end.node);
            for (index, &later) in ends.iter().enumerate() {
                couplings.extend(ends[..index].iter().map(|&earlier| Coupling {
                    entry: pattern.entry(later.node as usize, earlier.node as usize) as u32,
                    ends: [later, earlier],
                    linear: nodes[later.node as usize].kind.linear && nodes[earlier.node as usize].kind.linear,
                }));
            }
        }
        let is_anchored = joints.iter().any(|(_, ends)| ends.contains(&FIXED));
        let has_loops = joints.len() + general.len() + 1 > bodies + usize::from(is_anchored);
        let constraints = vertices.split_off(joints.len());
        let joints = vertices.into_iter().map(|vertex| vertex.nodes).collect();
        Some(Self { pattern, nodes, couplings, ends, joints, constraints, places, has_loops })
    }

    /// A measure of its memory.
    pub fn size(&self) -> usize {
        self.pattern.entries() + self.couplings.len()
    }
}
