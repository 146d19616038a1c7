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

use super::layout::{MechanismLayout, NONE};
use super::topology::Topology;
use crate::batch::{StepContext, grow};
use crate::constraint::contact::coupled::{self, ContactPass};
use crate::constraint::contact::{ContactBlock, MultiPoint, StartLanes};
use crate::constraint::rows::{RowBlock, Selection};
use crate::direct::Pattern;
use crate::ids::set_bits;

const ZERO: Row = Row([0.0; 8]);
/// The most sweeps in one solve.
const MOST_SWEEPS: u8 = 4;

/// Three rows of `Y`.
#[derive(Clone, Copy)]
struct PathBlock {
    rows: [Row; 3],
    mechanism: u32,
    node: u32,
    /// Where the same three rows of `z` are.
    first: u32,
    stride: u32,
    /// The leading rows that belong to a lock.
    locked_rows: u8,
}

#[derive(Default)]
pub(super) struct CoupledContacts {
    pub blocks: Vec<ContactBlock<MultiPoint>>,
    pub starts: Vec<StartLanes>,
    pub selections: Vec<Selection>,
    /// For each block, what the mechanisms take from the responses: `Yᵀ Y`, and last the part of its diagonal that
    /// limits and drives take.
    held: Vec<[[Row; 7]; BLOCK]>,
    /// For each block, the least linear and angular response.
    min_responses: Vec<[Lanes; 2]>,
    paths: Vec<PathBlock>,
    /// For each block and lane, in `paths`.
    spans: Vec<Range<usize>>,
    /// By node. It is zero between uses.
    pending: Vec<[Row; 3]>,
    /// By cluster, the sweeps that it takes in this solve.
    sweeps: Vec<u8>,
    /// What passes between the paths and one register of contacts.
    numbers: [Row; BLOCK],
}

/// What the contacts read of their mechanisms.
pub(super) struct Factored<'a> {
    pub layout: &'a MechanismLayout,
    pub topologies: &'a [Topology],
    pub rows: &'a [RowBlock],
    pub factors: &'a [f32],
    /// For each mechanism, whether its factor is new.
    pub stale: &'a [bool],
}

impl CoupledContacts {
    /// Finds each contact's path, and its mechanisms' minimum pivots.
    pub fn lay_out(&mut self, layout: &MechanismLayout, topologies: &[Topology], min_pivots: &[[f32; 2]]) {
        let count = layout.contacts.len();
        grow(&mut self.blocks, count, Zeroable::zeroed);
        ContactBlock::allow_rare_features(&mut self.blocks);
        grow(&mut self.selections, count, Zeroable::zeroed);
        grow(&mut self.starts, count, Zeroable::zeroed);
        grow(&mut self.held, count, Zeroable::zeroed);
        self.min_responses.clear();
        self.min_responses.resize(count, [Lanes::default(); 2]);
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
                            rows: [ZERO; 3],
                            mechanism,
                            node: node as u32,
                            locked_rows: topology.nodes[node].kind.locked_rows() as u8,
                            first,
                            stride,
                        });
                    }
                    self.pending.resize(self.pending.len().max(topology.nodes.len()), [ZERO; 3]);
                    for (floor, own) in self.min_responses[index].iter_mut().zip(min_pivots[mechanism as usize]) {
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
    pub fn update_responses<I: Isa>(&mut self, isa: I, step: &StepContext, factored: &Factored) {
        let layout = factored.layout;
        for (index, (lanes, touched)) in layout.contacts.iter().zip(&layout.touched).enumerate() {
            let is_stale =
                |lane: usize, side: usize| factored.stale.get(touched.mechanisms[side][lane] as usize) == Some(&true);
            let mut any = false;
            for lane in (0..usize::from(lanes.count)).filter(|&lane| is_stale(lane, 0) || is_stale(lane, 1)) {
                any = true;
                let mut held = [isa.row(ZERO); 7];
                let path = &mut self.paths[self.spans[index * BLOCK + lane].clone()];
                for path in path.chunk_by_mut(|a, b| a.mechanism == b.mechanism) {
                    for side in (0..2).filter(|&side| touched.mechanisms[side][lane] == path[0].mechanism) {
                        let (jacobian, body) = (self.blocks[index].jacobian(lane, side), touched.bodies[side][lane]);
                        factored.couple(isa, [path[0].mechanism, body], &jacobian, &mut self.pending);
                    }
                    factored.substitute(isa, path, &mut self.pending);
                    for PathBlock { rows, locked_rows, .. } in &*path {
                        let [a, b, c] = rows;
                        for row in &rows[usize::from(*locked_rows)..] {
                            held[coupled::HELD_BY_BOUNDED_ROWS] += isa.row(*row) * isa.row(*row);
                        }
                        for k in 0..6 {
                            held[k] += isa.row(*a) * a.0[k] + isa.row(*b) * b.0[k] + isa.row(*c) * c.0[k];
                        }
                    }
                }
                for k in 0..7 {
                    self.held[index][lane][k] = Row(held[k].into());
                }
            }
            if any {
                coupled::update_effective_masses(
                    isa,
                    step,
                    (&mut self.blocks[index], &self.starts[index]),
                    lanes,
                    &self.held[index],
                    &self.min_responses[index],
                );
            }
        }
    }

    /// Sweeps the selected contacts (Gauss-Seidel), and again in the clusters that have met an impact. Left unfinished,
    /// an impact's normal and friction impulses would not match, which can add energy. `vectors` holds each `z`.
    #[inline(always)]
    pub fn solve<I: Isa>(
        &mut self,
        isa: I,
        step: &StepContext,
        (layout, pass): (&MechanismLayout, ContactPass),
        vectors: &mut [f32],
    ) {
        self.sweeps.clear();
        self.sweeps.resize(layout.members.len(), 1);
        let (mut sweep, mut wanted) = (0, 1);
        while sweep < wanted {
            for stage in &layout.stages {
                let cluster =
                    |lane: usize| layout.members[layout.touched[stage.block].mechanism(lane)].cluster as usize;
                let mut chosen =
                    self.selections[stage.block].bits & ((1 << stage.lanes.end) - (1 << stage.lanes.start));
                if sweep > 0 {
                    chosen = set_bits(chosen.into())
                        .filter(|&lane| self.sweeps[cluster(lane)] > sweep)
                        .map(|lane| 1 << lane)
                        .sum();
                }
                let mut impacted = 0;
                for pass in pass.visits(&layout.contacts[stage.block]) {
                    for at in (0..BLOCK).step_by(I::LANES) {
                        let bits = chosen & (((1 << I::LANES) - 1) << at);
                        if bits != 0 {
                            impacted |= self.visit(isa, step, (layout, pass), stage.block, (at, bits), vectors);
                        }
                    }
                }
                if impacted != 0 && !matches!(pass, ContactPass::Bounce(_)) && sweep + 1 < MOST_SWEEPS {
                    wanted = sweep + 2;
                    set_bits(impacted.into()).for_each(|lane| self.sweeps[cluster(lane)] = wanted);
                }
            }
            sweep += 1;
        }
    }

    /// Solves some lanes of one register, and returns those that met an impact.
    #[inline(always)]
    fn visit<I: Isa>(
        &mut self,
        isa: I,
        step: &StepContext,
        (layout, pass): (&MechanismLayout, ContactPass),
        block: usize,
        (at, bits): (usize, u32),
        vectors: &mut [f32],
    ) -> u32 {
        let (spans, numbers) = (&self.spans[block * BLOCK..], &mut self.numbers);
        for lane in set_bits(bits.into()) {
            let mut sum = isa.row(ZERO);
            for block in &self.paths[spans[lane].clone()] {
                let (rows, (first, stride)) = (&block.rows, (block.first as usize, block.stride as usize));
                let z = &vectors[first..=first + 2 * stride];
                sum += isa.row(rows[0]) * z[0] + isa.row(rows[1]) * z[stride] + isa.row(rows[2]) * z[2 * stride];
            }
            numbers[lane] = Row(sum.into());
        }
        let lanes = (&layout.contacts[block], &layout.touched[block].other_ends);
        let impacted = coupled::solve(isa, step, &mut self.blocks[block], lanes, (at, bits), pass, numbers);
        for lane in set_bits(bits.into()) {
            // Most contacts that are made ahead of time do nothing.
            if numbers[lane].0.iter().fold(0, |any, number| any | number.to_bits() << 1) == 0 {
                continue;
            }
            for block in &self.paths[spans[lane].clone()] {
                for k in 0..3 {
                    let [a, b, c, d, e, f, ..]: [f32; 8] = (isa.row(block.rows[k]) * isa.row(numbers[lane])).into();
                    vectors[block.first as usize + k * block.stride as usize] += (a + b) + (c + d) + (e + f);
                }
            }
        }
        impacted
    }
}

impl Factored<'_> {
    /// Adds `J M⁻¹ Jcᵀ` for one body of a mechanism. `jacobian` is `Jcᵀ`, with its three linear rows first.
    #[inline(always)]
    fn couple<I: Isa>(&self, isa: I, [mechanism, body]: [u32; 2], jacobian: &[Row; 6], pending: &mut [[Row; 3]]) {
        let topology = &self.topologies[self.layout.group_of(mechanism as usize).0.topology as usize];
        for end in &topology.ends[body as usize] {
            let (block, lane) = self.layout.place(mechanism as usize, end.place as usize);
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
        if stride == 1 {
            substitute::<I, 1>(isa, pattern, factor, path, pending)
        } else {
            substitute::<I, BLOCK>(isa, pattern, factor, path, pending)
        }
    }
}

/// A factor's numbers are `STRIDE` apart.
#[inline(always)]
fn substitute<I: Isa, const STRIDE: usize>(
    isa: I,
    pattern: &Pattern,
    factor: &[f32],
    path: &mut [PathBlock],
    pending: &mut [[Row; 3]],
) {
    for block in path {
        let node = block.node as usize;
        let [a, b, c] = std::mem::replace(&mut pending[node], [ZERO; 3]);
        let (a, b, c, m) =
            (isa.row(a), isa.row(b), isa.row(c), &factor[9 * pattern.diagonal(node) * STRIDE..][..=8 * STRIDE]);
        let y = [
            a * m[0],
            a * m[3 * STRIDE] + b * m[4 * STRIDE],
            a * m[6 * STRIDE] + b * m[7 * STRIDE] + c * m[8 * STRIDE],
        ];
        block.rows = [Row(y[0].into()), Row(y[1].into()), Row(y[2].into())];
        for entry in pattern.below(node) {
            let (l, later) = (&factor[9 * entry * STRIDE..][..=8 * STRIDE], &mut pending[pattern.row(entry)]);
            for k in 0..3 {
                let taken = y[0] * l[3 * k * STRIDE] + y[1] * l[(3 * k + 1) * STRIDE] + y[2] * l[(3 * k + 2) * STRIDE];
                later[k] = Row((isa.row(later[k]) - taken).into());
            }
        }
    }
}
