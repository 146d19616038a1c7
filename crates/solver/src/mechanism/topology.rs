//! What all mechanisms with the same joints between the same bodies have in common.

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
    /// Among the mechanism's joints, and the places of the block's elements among that joint's.
    pub joint: u32,
    pub elements: [u32; 3],
}

/// One end of a node.
#[derive(Clone, Copy)]
pub(crate) struct NodeEnd {
    pub node: u32,
    pub side: u8,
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
    pub joints: Vec<std::ops::Range<usize>>,
    /// Whether its joints close a loop, also through the scenery.
    pub has_loops: bool,
}

impl Topology {
    /// From each joint's layout and its bodies, which are numbered from 0. `None` if a direct solve costs too much.
    pub fn new(joints: &[(&[u8], [u32; 2])], bodies: usize, loops: usize) -> Option<Self> {
        let blocks: Vec<_> = joints.iter().map(|(codes, _)| split(codes)).collect();
        let sizes: Vec<_> = blocks.iter().map(|blocks| blocks.len() as u32).collect();
        let mut cliques = vec![Vec::new(); bodies];
        for ((_, ends), joint) in joints.iter().zip(0..) {
            ends.iter().filter(|&&body| body != FIXED).for_each(|&body| cliques[body as usize].push(joint));
        }
        let budget = PRODUCTS_PER_BLOCK * sizes.iter().map(|&size| u64::from(size)).sum::<u64>();
        let (pattern, firsts) =
            Pattern::new(&sizes, &cliques, budget + if loops > NET_LOOPS { 0 } else { HUB_PRODUCTS })?;

        let (mut nodes, mut ends) = (vec![Node::default(); pattern.columns()], vec![Vec::new(); bodies]);
        for (joint, blocks) in blocks.iter().enumerate() {
            for (&(kind, elements), node) in blocks.iter().zip(firsts[joint]..) {
                nodes[node as usize] = Node { kind, joint: joint as u32, elements };
                for (&body, side) in joints[joint].1.iter().zip(0..).filter(|(body, _)| **body != FIXED) {
                    ends[body as usize].push(NodeEnd { node, side });
                }
            }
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
        let has_loops = joints.len() + 1 > bodies + usize::from(is_anchored);
        let joints = firsts.iter().zip(&sizes).map(|(&first, &size)| first as usize..(first + size) as usize).collect();
        Some(Self { pattern, nodes, couplings, ends, joints, has_loops })
    }

    /// A measure of its memory.
    pub fn size(&self) -> usize {
        self.pattern.entries() + self.couplings.len()
    }
}
