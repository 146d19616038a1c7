//! The Hessian `M + Jᵀ W J` of an island, and its Cholesky factor. Each body has two blocks of three rows: one linear
//! and one angular.

use glam::{Mat3, Vec3};

use super::NewtonBody;
use super::law::{NewtonContact, Spatial, Weights};
use crate::direct::{Factor, Pattern, Pivots, Single};
use crate::tolerances::MIN_NEWTON_PIVOT;

#[derive(Default)]
pub(super) struct Hessian {
    pattern: Pattern,
    /// By body: the others that the pattern couples it with, one bit each, and its first column.
    coupled: Vec<u128>,
    firsts: Vec<u32>,
    has_pattern: bool,
    scratch: Vec<u128>,
    /// By pair of columns.
    bodies: Vec<u32>,
    blocks: Vec<[[f32; 3]; 3]>,
    vector: Vec<[f32; 3]>,
}

/// `[arm]× matrix`.
#[inline]
fn cross(arm: Vec3, matrix: Mat3) -> Mat3 {
    Mat3::from_cols(arm.cross(matrix.x_axis), arm.cross(matrix.y_axis), arm.cross(matrix.z_axis))
}

impl Hessian {
    pub fn clear(&mut self, bodies: usize) {
        self.coupled.clear();
        self.coupled.resize(bodies, 0);
        self.firsts.resize(bodies, 0);
        self.bodies.resize(bodies, 0);
        self.has_pattern = false;
    }

    /// Makes the pattern hold the contacts that have a weight. Returns the products of blocks that a factorisation
    /// takes, or `None` if those are over the budget.
    pub fn fit(&mut self, contacts: &[NewtonContact], budget: u32) -> Option<u32> {
        for contact in contacts.iter().filter(|contact| contact.weights != Weights::default()) {
            let [a, b] = contact.bodies;
            if self.coupled.get(a).is_some_and(|others| others >> b & 1 == 0) {
                self.coupled[a] |= 1 << b;
                self.coupled[b] |= 1 << a;
                self.has_pattern = false;
            }
        }
        if !self.has_pattern {
            self.scratch.clone_from(&self.coupled);
            self.has_pattern = self.pattern.set_to_pairs(&mut self.scratch, &mut self.firsts, budget);
        }
        self.has_pattern.then(|| self.pattern.products())
    }

    /// Adds a block, or its transpose on the other side of the diagonal.
    #[inline]
    fn add(&mut self, row: usize, column: usize, block: Mat3) {
        let (entry, rows) = match row >= column {
            true => (self.pattern.entry(row, column), block.transpose()),
            false => (self.pattern.entry(column, row), block),
        };
        self.factor().add_to_block(entry, rows.to_cols_array_2d());
    }

    #[inline]
    fn factor(&mut self) -> Factor<'_, Single> {
        Factor { width: Single, pattern: &self.pattern, blocks: &mut self.blocks, vector: &mut self.vector }
    }

    pub fn factorize(&mut self, bodies: &[NewtonBody], contacts: &[NewtonContact]) {
        self.blocks.clear();
        self.blocks.resize(self.pattern.entries(), [[0.0; 3]; 3]);
        for (index, body) in bodies.iter().enumerate() {
            let first = self.firsts[index] as usize;
            self.bodies[first / 2] = index as u32;
            self.add(first, first, Mat3::from_diagonal(Vec3::splat(body.mass)));
            self.add(first + 1, first + 1, body.inertia);
        }
        for contact in contacts.iter().filter(|contact| contact.weights != Weights::default()) {
            // A body's velocities give the slip `v − [arm]× ω`, and the spin `ω`.
            let [linear, mixed, angular] = contact.stiffness();
            let levered = contact.arms.map(|arm| cross(arm, linear) + mixed);
            let turning = |row: usize, column: usize| {
                cross(contact.arms[row], levered[column].transpose())
                    + cross(contact.arms[column], mixed.transpose()).transpose()
                    + angular
            };
            let firsts = contact.bodies.map(|body| self.firsts.get(body).map(|&first| first as usize));
            for (side, first) in (0..2).filter_map(|side| Some((side, firsts[side]?))) {
                self.add(first, first, linear);
                self.add(first + 1, first, levered[side]);
                self.add(first + 1, first + 1, turning(side, side));
            }
            if let [Some(a), Some(b)] = firsts {
                self.add(a, b, -linear);
                self.add(a + 1, b, -levered[0]);
                self.add(b + 1, a, -levered[1]);
                self.add(a + 1, b + 1, -turning(0, 1));
            }
        }
        let mut updates = 0;
        for column in 0..self.pattern.columns() {
            let body = &bodies[self.bodies[column / 2] as usize];
            let (used, least) = match column % 2 {
                0 => (body.free.linear, body.mass),
                _ => (body.free.angular, body.least_moment),
            };
            let pivots =
                Pivots { used: used.to_array(), least: [MIN_NEWTON_PIVOT * least; 3], floor: 0.0, softening: 0.0 };
            self.factor().eliminate(column, &pivots, &mut updates);
        }
    }

    /// Turns an impulse on each body into the change of velocity that it makes.
    pub fn solve(&mut self, values: &mut [Spatial]) {
        self.vector.resize(self.pattern.columns(), [0.0; 3]);
        for (value, &first) in values.iter().zip(&self.firsts) {
            self.vector[first as usize..][..2].copy_from_slice(&[value.linear.to_array(), value.angular.to_array()]);
        }
        self.factor().substitute_forward();
        self.factor().substitute_back();
        for (value, &first) in values.iter_mut().zip(&self.firsts) {
            let parts = &self.vector[first as usize..][..2];
            *value = Spatial { linear: parts[0].into(), angular: parts[1].into() };
        }
    }
}
