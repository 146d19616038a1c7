//! Descriptors as JSON. Each goes through a world file that holds nothing else, so the module has one reader and one
//! writer, and a descriptor gets the errors that a file does.
//!
//! Where a file has the name of a shape, a body or a joint, JavaScript writes `@` and the number of its own object.

use drystone::{Attachment, BodyHandle, BodyId, JointHandle, JointId, ShapeSource};
use drystone::{BodyDesc, ColliderDesc, Settings, ShapeDesc, WorldDesc};

use crate::failure::{Failure, Result};
use crate::resources;

/// Reads `text`, which stands between `before` and `after` at the path `place` of a world file.
pub fn read_between([before, text, after]: [&str; 3], place: &str) -> Result<WorldDesc> {
    [before, text, after].concat().parse::<WorldDesc>().map_err(|error| {
        let failure = Box::<Failure>::from(error);
        let field = failure.field.strip_prefix(place).unwrap_or(&failure.field).trim_start_matches('.');
        // The user wrote an object, and has never seen the text.
        let problem = failure.problem.rsplit_once(" at line ").map_or(&*failure.problem, |(problem, _)| problem);
        Failure::invalid(field, problem)
    })
}

/// Reads one item of a world file's list of this name.
pub fn read_item(list: &str, text: &str) -> Result<WorldDesc> {
    read_between([&format!(r#"{{"bodies":[],"{list}":["#), text, "]}"], &format!("{list}[0]"))
}

pub fn settings(text: &str) -> Result<Settings> {
    Ok(read_between([r#"{"bodies":[],"settings":"#, text, "}"], "settings")?.settings)
}

pub fn body(text: &str) -> Result<BodyDesc> {
    let mut body = read_between([r#"{"bodies":["#, text, "]}"], "bodies[0]")?.bodies.remove(0);
    link_body(&mut body);
    Ok(body)
}

pub fn bodies(text: &str) -> Result<Vec<BodyDesc>> {
    let mut bodies = read_between([r#"{"bodies":"#, text, "}"], "bodies")?.bodies;
    bodies.iter_mut().for_each(link_body);
    Ok(bodies)
}

pub fn collider(text: &str) -> Result<ColliderDesc> {
    let mut file = read_between([r#"{"bodies":[{"colliders":["#, text, "]}]}"], "bodies[0].colliders[0]")?;
    let mut collider = file.bodies[0].colliders.remove(0);
    link_shape(&mut collider.shape);
    Ok(collider)
}

pub fn shape(text: &str) -> Result<ShapeDesc> {
    let mut file = read_between([r#"{"bodies":[],"shapes":{"s":"#, text, "}}"], "shapes.s")?;
    Ok(file.shapes.pop_first().expect("the file has a shape").1)
}

fn link_body(body: &mut BodyDesc) {
    body.shape.iter_mut().chain(body.colliders.iter_mut().map(|collider| &mut collider.shape)).for_each(link_shape);
}

fn number_in(name: &str) -> Option<u64> {
    name.strip_prefix('@')?.parse().ok()
}

pub fn link_shape(source: &mut ShapeSource) {
    if let ShapeSource::Named(name) = source
        && let Some(shape) = number_in(name).and_then(|id| resources::shape(id as usize))
    {
        *source = shape.into();
    }
}

pub fn link_body_id(id: &mut Option<BodyId>) {
    if let Some(BodyId::Name(name)) = id
        && let Some(bits) = number_in(name)
    {
        *id = Some(BodyHandle::from_bits(bits).into());
    }
}

pub fn link_joint_id(id: &mut JointId) {
    if let JointId::Name(name) = id
        && let Some(bits) = number_in(name)
    {
        *id = JointHandle::from_bits(bits).into();
    }
}

pub fn link_ends(ends: [&mut Attachment; 2]) {
    ends.into_iter().for_each(|end| link_body_id(&mut end.body));
}

/// Undoes [`link_ends`].
pub fn unlink_ends(ends: [&mut Attachment; 2]) {
    for end in ends {
        if let Some(BodyId::Handle(handle)) = end.body {
            end.body = Some(BodyId::Name(format!("@{}", handle.to_bits()).into()));
        }
    }
}

/// A world file that holds what `fill` puts into it.
pub fn write(fill: impl FnOnce(&mut WorldDesc)) -> Result<String> {
    let mut file = WorldDesc::default();
    fill(&mut file);
    Ok(file.to_json()?)
}

pub fn write_shape(shape: ShapeDesc) -> Result<String> {
    write(|file| file.bodies.push(BodyDesc::dynamic(shape)))
}
