//! The linear system of each group of mechanisms.
//!
//! ```text
//! (J M⁻¹ Jᵀ + Γ + R) Δλ = −residual
//! ```
//!
//! `Γ` is the compliance of drives and soft limits. `R` is the regularisation, which keeps the pivots above rounding
//! and softens redundant rows. Each *node* is a block of three rows, and two nodes are coupled where they share a
//! dynamic body.

use drystone_geom::dispatch;
use drystone_geom::simd::{BLOCK, Cpu, Isa, Lanes};

use super::layout::Group;
use super::self_stress;
use super::topology::{Coupling, NodeEnd, Topology};
use crate::constraint::joint::direct::JointRowBlock;
use crate::constraint::rows::RowBlock;
use crate::direct::{Across, Factor, Pivots, Single, Width};
use crate::tolerances::{MIN_DIVISOR, REGULARIZATION, SHARING_COMPLIANCE};

/// What is to be done with a system.
#[derive(Clone, Copy)]
pub(super) enum Operation {
    /// With the softening of redundant rows, as in [`Pivots`].
    Factorize(f32),
    /// From the rows' residuals to the vector.
    Forward,
    /// From the vector to the rows' changes.
    Back,
    /// Writes the effective mass of each drive, with all other active rows held.
    FindDriveMasses,
    /// Writes the rows' self-stresses. The factor is lost.
    Share,
}

/// A group, and the memory of its whole batch.
pub(super) struct JointSystem<'a> {
    pub group: &'a Group,
    pub topology: &'a Topology,
    pub places: &'a [u32],
    pub factors: &'a mut [f32],
    pub vectors: &'a mut [f32],
    pub rows: &'a mut [RowBlock],
    pub joint_rows: &'a mut [JointRowBlock],
}

impl JointSystem<'_> {
    pub fn run(&mut self, cpu: Cpu, operation: Operation) {
        if self.group.members.len() == 1 { self.run_single(operation) } else { self.run_across(cpu, operation) }
    }

    #[inline(never)]
    fn run_single(&mut self, operation: Operation) {
        self.run_at(Single, operation);
    }

    #[inline(never)]
    fn run_across(&mut self, cpu: Cpu, operation: Operation) {
        dispatch!(cpu, isa => self.run_registers(isa, operation));
    }

    #[inline(always)]
    fn run_registers<I: Isa>(&mut self, isa: I, operation: Operation) {
        for at in (0..self.group.members.len()).step_by(I::LANES) {
            self.run_at(Across { isa, at }, operation);
        }
    }

    #[inline(always)]
    fn run_at<W: Width>(&mut self, width: W, operation: Operation) {
        let (topology, all_places, rows) = (self.topology, &self.places[self.group.places.clone()], &mut *self.rows);
        let places = &all_places[..topology.nodes.len()];
        let blocks = bytemuck::cast_slice_mut::<_, W::Cell>(&mut self.factors[self.group.factor.clone()]);
        let vector = bytemuck::cast_slice_mut::<_, W::Cell>(&mut self.vectors[self.group.vector.clone()]);
        let (blocks, vector) = (blocks.as_chunks_mut().0.as_chunks_mut().0, vector.as_chunks_mut().0);
        let mut factor = Factor { width, pattern: &topology.pattern, blocks, vector };
        match operation {
            Operation::Factorize(_) | Operation::Share => {
                let softening = if let Operation::Factorize(softening) = operation { Some(softening) } else { None };
                factorize(&mut factor, topology, all_places, rows, softening);
                if softening.is_none() {
                    self_stress::find_self_stress(&mut factor, places, rows);
                }
            }
            Operation::Forward => {
                for (node, &place) in places.iter().enumerate() {
                    let ([a, b, c], lane) = (&rows[place as usize / BLOCK].rows, place as usize);
                    factor.set_part(
                        node,
                        [width.load(&a.residual, lane), width.load(&b.residual, lane), width.load(&c.residual, lane)],
                    );
                }
                factor.substitute_forward();
            }
            Operation::Back => {
                factor.substitute_back();
                for (node, &place) in places.iter().enumerate() {
                    let (block, part) = (&mut rows[place as usize / BLOCK], factor.part(node));
                    for k in 0..3 {
                        width.store(&mut block.rows[k].change, place as usize, -part[k]);
                    }
                }
            }
            Operation::FindDriveMasses => {
                for (node, &place) in places.iter().enumerate() {
                    for row in topology.nodes[node].kind.drive_rows() {
                        let masses = &mut self.joint_rows[place as usize / BLOCK].gain_scales;
                        width.store(&mut masses[row], place as usize, factor.inverse_diagonal(node, row));
                    }
                }
            }
        }
    }
}

/// With no `softening`, it takes the rows that share loads, each with the same small compliance.
#[inline(always)]
fn factorize<W: Width>(
    factor: &mut Factor<W>,
    topology: &Topology,
    all_places: &[u32],
    rows: &mut [RowBlock],
    softening: Option<f32>,
) {
    let places = &all_places[..topology.nodes.len()];
    let (width, pattern, zero) = (factor.width, &topology.pattern, factor.width.splat(0.0));
    for (node, &place) in places.iter().enumerate() {
        let (block, lane) = (&rows[place as usize / BLOCK], place as usize);
        let mut matrix = [[zero; 3]; 3];
        for k in 0..3 {
            let own = width.load(&block.response[k], lane);
            let compliance = if softening.is_some() {
                width.load(&block.rows[k].compliance, lane)
            } else {
                even_compliance(width, block, lane)
            };
            matrix[k][k] = own + (own * width.splat(REGULARIZATION) + compliance);
        }
        let [.., xy, xz, yz] = &block.response;
        matrix[1][0] = width.load(xy, lane);
        matrix[2][0] = width.load(xz, lane);
        matrix[2][1] = width.load(yz, lane);
        factor.set_block(pattern.diagonal(node), matrix);
        for entry in pattern.below(node) {
            factor.set_block(entry, [[zero; 3]; 3]);
        }
    }
    for coupling in &topology.couplings {
        factor.add_to_block(coupling.entry as usize, couple(width, coupling, all_places, rows));
    }
    let mut updates = 0;
    for (node, &place) in places.iter().enumerate() {
        let (block, lane) = (&mut rows[place as usize / BLOCK], place as usize);
        let (floor, shared) = (width.load(&block.min_pivot, lane), even_compliance(width, block, lane));
        let mut pivots =
            Pivots { used: [zero; 3], least: [zero; 3], floor, softening: width.splat(softening.unwrap_or(0.0)) };
        for k in 0..3 {
            // A row that no body can respond to is left out, like one that is not active.
            let (row, own) = (&block.rows[k], width.load(&block.response[k], lane));
            let part = width.load(if softening.is_some() { &row.side } else { &row.shares }, lane);
            pivots.used[k] = part * part * (own - width.splat(MIN_DIVISOR));
            pivots.least[k] = own * width.splat(REGULARIZATION);
        }
        let gained = factor.eliminate(node, &pivots, &mut updates);
        for k in 0..3 {
            let added = if softening.is_some() { gained[k] } else { shared };
            width.store(&mut block.rows[k].regularization, lane, pivots.least[k] + added);
        }
    }
}

#[inline(always)]
fn even_compliance<W: Width>(width: W, block: &RowBlock, lane: usize) -> W::Real {
    width.load(&block.mechanism_min_pivot, lane) * width.splat(SHARING_COMPLIANCE)
}

#[inline(always)]
fn vector<W: Width>(width: W, [x, y, z]: &[Lanes; 3], lane: usize) -> [W::Real; 3] {
    [width.load(x, lane), width.load(y, lane), width.load(z, lane)]
}

/// `Jᵢ M⁻¹ Jⱼᵀ` for the one body that two nodes share.
#[inline(always)]
fn couple<W: Width>(width: W, coupling: &Coupling, places: &[u32], rows: &[RowBlock]) -> [[W::Real; 3]; 3] {
    let find = |NodeEnd { place, side, .. }: NodeEnd| {
        let place = places[place as usize] as usize;
        (&rows[place / BLOCK].jacobians[usize::from(side) % 2], place)
    };
    let ((later, at_later), (earlier, at_earlier)) = (find(coupling.ends[0]), find(coupling.ends[1]));
    let mut block = [[width.splat(0.0); 3]; 3];
    for j in 0..3 {
        let spin = vector(width, &earlier.spin[j], at_earlier);
        for i in 0..3 {
            let row = vector(width, &later.angular[i], at_later);
            block[i][j] = row[0] * spin[0] + row[1] * spin[1] + row[2] * spin[2];
        }
    }
    if coupling.linear {
        let inverse = vector(width, &earlier.inverse_mass, at_earlier);
        for j in 0..3 {
            let push = vector(width, &earlier.linear[j], at_earlier);
            let gain = [push[0] * inverse[0], push[1] * inverse[1], push[2] * inverse[2]];
            for i in 0..3 {
                let row = vector(width, &later.linear[i], at_later);
                block[i][j] = block[i][j] + (row[0] * gain[0] + row[1] * gain[1] + row[2] * gain[2]);
            }
        }
    }
    block
}
