//! The broad phase against brute force.

mod model;
mod pairs;
mod queries;
