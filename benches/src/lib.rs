//! The scenes that whole steps are timed on, described so that any engine can run them.

mod course;
mod races;
mod world;

pub use course::{Body, Car, Course, Form, Joint, Kind, Rule};
pub use races::{RACES, cars};
pub use world::Runner;
