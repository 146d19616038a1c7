//! The six rows of a contact, and their order in its matrices.
//!
//! With `n` the normal, `t₁` and `t₂` the tangents, and `r` the second body's lever arm to the patch's centre, that
//! body's Jacobian is as below. The first body's has its own arm and the opposite sign.
//!
//! ```text
//! row       linear   angular    its speed
//! NORMAL    n        r × n      how fast the gap opens at the centre
//! TILT_1    0        t₁         how fast the surfaces tilt about each tangent
//! TILT_2    0        t₂
//! TWIST     0        n          how fast they turn about the normal
//! SLIDE_1   t₁       r × t₁     how fast they slide along each tangent
//! SLIDE_2   t₂       r × t₂
//! ```

pub(super) const NORMAL: usize = 0;
pub(super) const TILT_1: usize = 1;
pub(super) const TILT_2: usize = 2;
pub(super) const TWIST: usize = 3;
pub(super) const SLIDE_1: usize = 4;
pub(super) const SLIDE_2: usize = 5;
