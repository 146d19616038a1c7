//! The families of constraints. Each is prepared, warm started, solved and stored once or more in a step.

pub(crate) mod contact;
pub(crate) mod general;
pub(crate) mod joint;
pub(crate) mod rows;
pub(crate) mod vehicle;
