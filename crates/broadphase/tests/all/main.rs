//! The broad phase against brute force.

mod fast;
mod model;
mod pairs;
mod queries;
