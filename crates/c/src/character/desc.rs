//! Describing a character.

use drystone::{CharacterDesc, Shape};

use crate::boundary::*;
use crate::shape::DsShape;
use crate::values::*;

/// What a character is made from. The defaults suit a person.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct DsCharacterDesc {
    /// Filled in by the library.
    pub header: DsHeader,
    /// Any one convex shape, whose Y is turned to `up`. It must not be null.
    pub shape: Ptr<DsShape>,
    /// Of the shape's origin: the middle of a capsule, not its foot.
    pub position: DsPosition,
    /// What it meets, and the layers that queries and sensors see it in.
    pub filter: DsFilter,
    /// Its body's user data.
    pub user_data: u64,
    /// Its turn about `up`, in radians.
    pub heading: f32,
    /// Gravity pulls it the other way. By default +Y.
    pub up: DsVec3,
    /// The gap that it keeps from everything, in metres. By default 0.01.
    pub skin: f32,
    /// The highest step that it climbs, in metres. By default 0.3.
    pub step_height: f32,
    /// The steepest slope that it stands on, in radians. By default 45 degrees.
    pub slope_limit: f32,
    /// The deepest drop that it keeps to the ground over, in metres. By default 0.3.
    pub snap_distance: f32,
    /// Multiplies the world's gravity. With no gravity it flies. By default 1.
    pub gravity_scale: f32,
    /// In kg. By default 70.
    pub mass: f32,
    /// The most force with which it pushes dynamic bodies, in N. By default 500.
    pub push_force: f32,
    /// Whether dynamic bodies push and throw it. By default they do not.
    pub pushable: DsBool,
    /// The friction with which its feet resist such a push. By default 0.8.
    pub traction: f32,
    /// Kept for a later release. Leave it at 0.
    pub reserved: u32,
}
growable!(DsCharacterDesc.reserved);

impl From<CharacterDesc> for DsCharacterDesc {
    fn from(desc: CharacterDesc) -> Self {
        Self {
            header: DsHeader::default(),
            shape: Ptr::default(),
            position: desc.position.into(),
            filter: desc.filter.into(),
            user_data: desc.user_data,
            heading: desc.heading,
            up: desc.up.into(),
            skin: desc.skin,
            step_height: desc.step_height,
            slope_limit: desc.slope_limit,
            snap_distance: desc.snap_distance,
            gravity_scale: desc.gravity_scale,
            mass: desc.mass,
            push_force: desc.push_force,
            pushable: desc.pushable.into(),
            traction: desc.traction,
            reserved: 0,
        }
    }
}

impl Default for DsCharacterDesc {
    fn default() -> Self {
        // The shape is left out of the result, so any will do.
        CharacterDesc::new(Shape::sphere(1.0).expect("a unit ball is valid")).into()
    }
}

impl DsCharacterDesc {
    pub(super) fn with_shape(self, shape: &Shape) -> Outcome<CharacterDesc> {
        Ok(CharacterDesc::new(shape.clone())
            .position_f64(self.position)
            .filter(self.filter.to_engine()?)
            .user_data(self.user_data)
            .heading(self.heading)
            .up(self.up)
            .skin(self.skin)
            .step_height(self.step_height)
            .slope_limit(self.slope_limit)
            .snap_distance(self.snap_distance)
            .gravity_scale(self.gravity_scale)
            .mass(self.mass)
            .push_force(self.push_force)
            .pushable(flag("pushable", self.pushable)?)
            .traction(self.traction))
    }
}

/// Fills in a person at the origin, with no shape yet.
#[unsafe(no_mangle)]
pub extern "C" fn ds_character_desc_init(desc: PtrMut<DsCharacterDesc>, size: usize) -> DsStatus {
    desc.init("desc", size)
}

/// Reads a character's settings, with where it is now. The shape in the result is null.
#[unsafe(no_mangle)]
pub extern "C" fn ds_character_desc(
    world: Ptr<DsWorld>,
    character: DsCharacter,
    desc: PtrMut<DsCharacterDesc>,
    size: usize,
) -> DsStatus {
    world.read(|world| desc.store("desc", size, world.character(id(character)?)?.desc().into()))
}

/// Takes all of a character's settings from a descriptor, but for the position and the heading. A null shape leaves the
/// shape as it is. Any other is taken whether or not there is room.
#[unsafe(no_mangle)]
pub extern "C" fn ds_character_configure(
    world: PtrMut<DsWorld>,
    character: DsCharacter,
    desc: Ptr<DsCharacterDesc>,
) -> DsStatus {
    world.write(|world| {
        let old = world.character(id(character)?)?.desc();
        let desc = desc.load_over("desc", old.clone().into())?;
        let shape = if desc.shape.is_null() { &old.shape } else { desc.shape.shape()? };
        Ok(world.character_mut(id(character)?)?.configure(&desc.with_shape(shape)?)?)
    })
}
