//! Colouring: constraints of one colour share no dynamic body, so they can be solved side by side.

use bytemuck::{Pod, Zeroable};

use crate::body::GraphNode;

/// The colours of one family, after which comes its overflow, which is solved as if one constraint at a time.
pub(crate) const OVERFLOW: u8 = 32;

/// Constraints that are coloured together, in the order in which they are solved.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Family {
    Joint,
    Contact,
    /// Against a static or kinematic body. Solved last, they keep a pile from being pressed through the floor.
    Support,
}

/// A constraint as an edge of the graph.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Link {
    pub bodies: [u32; 2],
    pub colour: u8,
    /// For a contact: 1 if its first body is not dynamic.
    pub support: u8,
    /// For a contact: its number of points.
    pub points: u8,
    /// For a contact: which rare features it uses. For a joint: 1 if a motor or a servo is at work.
    pub flags: u8,
}

/// Takes the first colour that neither dynamic body uses.
#[inline]
pub(crate) fn take_colour(nodes: &mut [GraphNode], bodies: [u32; 2], family: Family) -> u8 {
    let used = nodes[bodies[0] as usize].colours[family as usize] | nodes[bodies[1] as usize].colours[family as usize];
    let colour = used.trailing_ones() as u8;
    flip_colour(nodes, bodies, family, colour);
    colour
}

/// Marks a free colour as used, or a used one as free.
#[inline]
pub(crate) fn flip_colour(nodes: &mut [GraphNode], bodies: [u32; 2], family: Family, colour: u8) {
    for body in bodies {
        let node = &mut nodes[body as usize];
        if node.dynamic != 0 && colour < OVERFLOW {
            node.colours[family as usize] ^= 1 << colour;
        }
    }
}
