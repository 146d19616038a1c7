//! Contacts on mechanisms, which are solved between the two substitutions and so feel all of a mechanism's mass.
//!
//! For a contact with the Jacobian `Jc`, `Y = L⁻¹ J M⁻¹ Jcᵀ` is zero but on the path from its body's nodes to the root
//! of the elimination tree. With `z` the result of the forward substitution, and once the joints have been solved,
//!
//! ```text
//! the contact's speeds are   Jc v − Yᵀ z,
//! its response is            Jc M⁻¹ Jcᵀ − Yᵀ Y,
//! and an impulse p makes     z += Y p.
//! ```
//!
//! The back substitution then leaves the joints exact. A [`Row`] holds one number for each of a contact's six rows.

use std::ops::Range;

use bytemuck::Zeroable;
use drystone_geom::simd::{BLOCK, Isa, Lanes, Row};

use super::layout::{Layout, NONE};
use super::topology::Topology;
use crate::batch::{Stepping, grow};
use crate::constraint::contact::coupled::{self, Pass};
use crate::constraint::contact::{ContactBlock, Several, StartLanes};
use crate::constraint::rows::{RowBlock, Selection};
use crate::ids::set_bits;

/// Three rows of `Y`.
#[derive(Clone, Copy)]
struct PathBlock {
    rows: [Row; 3],
    mechanism: u32,
    node: u32,
    /// Where the same three rows of `z` are.
    first: u32,
    stride: u32,
}

#[derive(Default)]
pub(super) struct Contacts {
    pub blocks: Vec<ContactBlock<Several>>,
    pub starts: Vec<StartLanes>,
    pub selections: Vec<Selection>,
    /// For each block, how the mechanisms take from the responses: `Yᵀ Y`.
    held: Vec<[[Row; 6]; BLOCK]>,
    /// For each block, the least linear and angular response.
    floors: Vec<[Lanes; 2]>,
    paths: Vec<PathBlock>,
    /// For each block and lane, in `paths`.
    spans: Vec<Range<usize>>,
    /// By node. It is zero between uses.
    pending: Vec<[Row; 3]>,
}

/// What the contacts read of their mechanisms.
pub(super) struct Factored<'a> {
    pub layout: &'a Layout,
    pub topologies: &'a [Topology],
    pub rows: &'a [RowBlock],
    pub factors: &'a [f32],
    /// For each mechanism, whether its factor is new.
    pub stale: &'a [bool],
}

impl Contacts {
    /// Finds each contact's path, and its mechanisms' floors.
    pub fn lay_out(&mut self, layout: &Layout, topologies: &[Topology], pivot_floors: &[[f32; 2]]) {
        let count = layout.contacts.len();
        grow(&mut self.blocks, count, Zeroable::zeroed);
        grow(&mut self.selections, count, Zeroable::zeroed);
        grow(&mut self.starts, count, Zeroable::zeroed);
        grow(&mut self.held, count, Zeroable::zeroed);
        self.floors.clear();
        self.floors.resize(count, [Lanes::default(); 2]);
        self.paths.clear();
        self.spans.clear();
        for (index, touched) in layout.touched.iter().enumerate() {
            for lane in 0..BLOCK {
                let start = self.paths.len();
                for side in (0..2).filter(|&side| touched.mechanisms[side][lane] != NONE) {
                    let mechanism = touched.mechanisms[side][lane];
                    let (group, place) = layout.group_of(mechanism as usize);
                    let (topology, stride) = (&topologies[group.topology as usize], group.stride());
                    let lowest = topology.ends[touched.bodies[side][lane] as usize][0].node as usize;
                    for node in std::iter::successors(Some(lowest), |&node| topology.pattern.parent(node)) {
                        let (first, stride) = ((group.vector.start + 3 * node * stride + place) as u32, stride as u32);
                        self.paths.push(PathBlock {
                            rows: [Row::default(); 3],
                            mechanism,
                            node: node as u32,
                            first,
                            stride,
                        });
                    }
                    self.pending.resize(self.pending.len().max(topology.nodes.len()), [Row::default(); 3]);
                    for (floor, own) in self.floors[index].iter_mut().zip(pivot_floors[mechanism as usize]) {
                        floor.0[lane] += own;
                    }
                }
                if touched.mechanisms[0][lane] == touched.mechanisms[1][lane] {
                    // The two paths of one mechanism join.
                    self.paths[start..].sort_unstable_by_key(|block| block.node);
                    let mut end = start;
                    for at in start..self.paths.len() {
                        if end == start || self.paths[end - 1].node != self.paths[at].node {
                            self.paths[end] = self.paths[at];
                            end += 1;
                        }
                    }
                    self.paths.truncate(end);
                }
                self.spans.push(start..self.paths.len());
            }
        }
    }

    /// Brings the paths and responses up to the new factors.
    #[inline(always)]
    pub fn weigh<I: Isa>(&mut self, isa: I, step: &Stepping, factored: &Factored) {
        let layout = factored.layout;
        for (index, (lanes, touched)) in layout.contacts.iter().zip(&layout.touched).enumerate() {
            let is_stale =
                |lane: usize, side: usize| factored.stale.get(touched.mechanisms[side][lane] as usize) == Some(&true);
            let mut any = false;
            for lane in (0..usize::from(lanes.count)).filter(|&lane| is_stale(lane, 0) || is_stale(lane, 1)) {
                any = true;
                let mut held = [isa.row(Row::default()); 6];
                let path = &mut self.paths[self.spans[index * BLOCK + lane].clone()];
                for path in path.chunk_by_mut(|a, b| a.mechanism == b.mechanism) {
                    for side in (0..2).filter(|&side| touched.mechanisms[side][lane] == path[0].mechanism) {
                        let (jacobian, body) = (self.blocks[index].jacobian(lane, side), touched.bodies[side][lane]);
                        factored.couple(isa, [path[0].mechanism, body], &jacobian, &mut self.pending);
                    }
                    factored.substitute(isa, path, &mut self.pending);
                    for row in path.iter().flat_map(|block| &block.rows) {
                        for k in 0..6 {
                            held[k] += isa.row(*row) * row.0[k];
                        }
                    }
                }
                for k in 0..6 {
                    self.held[index][lane][k] = Row(held[k].into());
                }
            }
            if any {
                coupled::weigh(
                    isa,
                    step,
                    (&mut self.blocks[index], &self.starts[index]),
                    lanes,
                    &self.held[index],
                    &self.floors[index],
                );
            }
        }
    }

    /// One Gauss-Seidel sweep over the selected contacts. `vectors` holds each mechanism's `z`.
    #[inline(always)]
    pub fn sweep<I: Isa>(&mut self, isa: I, step: &Stepping, (layout, pass): (&Layout, Pass), vectors: &mut [f32]) {
        for stage in &layout.stages {
            let (block, lanes) = (&mut self.blocks[stage.block], &layout.contacts[stage.block]);
            let (spans, chosen) = (&self.spans[stage.block * BLOCK..], self.selections[stage.block].bits);
            let chosen = chosen & ((1 << stage.lanes.end) - (1 << stage.lanes.start));
            for pass in pass.visits(lanes) {
                for at in (0..BLOCK).step_by(I::LANES) {
                    let bits = chosen & (((1 << I::LANES) - 1) << at);
                    if bits == 0 {
                        continue;
                    }
                    let mut numbers = [Row::default(); BLOCK];
                    for lane in set_bits(bits.into()) {
                        let mut sum = isa.row(Row::default());
                        for &PathBlock { ref rows, first, stride, .. } in &self.paths[spans[lane].clone()] {
                            let z = |k: u32| vectors[(first + k * stride) as usize];
                            sum += isa.row(rows[0]) * z(0) + isa.row(rows[1]) * z(1) + isa.row(rows[2]) * z(2);
                        }
                        numbers[lane] = Row(sum.into());
                    }
                    coupled::solve(isa, step, block, lanes, (at, bits), pass, &mut numbers);
                    for lane in set_bits(bits.into()).filter(|&lane| numbers[lane] != Row::default()) {
                        for &PathBlock { ref rows, first, stride, .. } in &self.paths[spans[lane].clone()] {
                            for k in 0..3 {
                                let [a, b, c, d, e, f, ..]: [f32; 8] =
                                    (isa.row(rows[k]) * isa.row(numbers[lane])).into();
                                vectors[first as usize + k * stride as usize] += (a + b) + (c + d) + (e + f);
                            }
                        }
                    }
                }
            }
        }
    }
}

impl Factored<'_> {
    /// Adds `J M⁻¹ Jcᵀ` for one body of a mechanism. `jacobian` is `Jcᵀ`, with its three linear rows first.
    #[inline(always)]
    fn couple<I: Isa>(&self, isa: I, [mechanism, body]: [u32; 2], jacobian: &[Row; 6], pending: &mut [[Row; 3]]) {
        let topology = &self.topologies[self.layout.group_of(mechanism as usize).0.topology as usize];
        for end in &topology.ends[body as usize] {
            let (block, lane) = self.layout.place(mechanism as usize, end.node as usize);
            let own = &self.rows[block].jacobians[usize::from(end.side) % 2];
            for (row, pending) in pending[end.node as usize].iter_mut().enumerate() {
                let mut sum = isa.row(*pending);
                for k in 0..3 {
                    sum += isa.row(jacobian[3 + k]) * own.spin[row][k].0[lane];
                    if self.layout.rows[block].linear {
                        sum += isa.row(jacobian[k]) * (own.linear[row][k].0[lane] * own.inverse_mass[k].0[lane]);
                    }
                }
                *pending = Row(sum.into());
            }
        }
    }

    /// The forward substitution along one mechanism's path.
    #[inline(always)]
    fn substitute<I: Isa>(&self, isa: I, path: &mut [PathBlock], pending: &mut [[Row; 3]]) {
        let (group, lane) = self.layout.group_of(path[0].mechanism as usize);
        let (pattern, stride) = (&self.topologies[group.topology as usize].pattern, group.stride());
        let factor = &self.factors[group.factor.start + lane..];
        for block in path {
            let node = block.node as usize;
            let [a, b, c] = std::mem::take(&mut pending[node]);
            let (a, b, c, m) = (isa.row(a), isa.row(b), isa.row(c), &factor[9 * pattern.diagonal(node) * stride..]);
            let y = [
                a * m[0],
                a * m[3 * stride] + b * m[4 * stride],
                a * m[6 * stride] + b * m[7 * stride] + c * m[8 * stride],
            ];
            block.rows = [Row(y[0].into()), Row(y[1].into()), Row(y[2].into())];
            for entry in pattern.below(node) {
                for (k, later) in pending[pattern.row(entry)].iter_mut().enumerate() {
                    let l = &factor[(9 * entry + 3 * k) * stride..];
                    *later = Row((isa.row(*later) - (y[0] * l[0] + y[1] * l[stride] + y[2] * l[2 * stride])).into());
                }
            }
        }
    }
}
