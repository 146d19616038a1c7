//! Characters.

use drystone::CharacterContact;

use crate::boundary::*;
use crate::shape::DsShape;
use crate::values::*;

pub mod desc;

use desc::DsCharacterDesc;

/// A character as it is now.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct DsCharacterState {
    /// Filled in by the library.
    pub header: DsHeader,
    /// Its kinematic body, which hits and events name, and which has the pose to draw.
    pub body: DsBody,
    /// The collider that has its shape.
    pub collider: DsCollider,
    /// The body that it stands on, or 0.
    pub ground: DsBody,
    /// Of its shape's origin.
    pub position: DsPosition,
    /// Unit length, out of the ground, or 0 in the air.
    pub ground_normal: DsVec3,
    /// How fast it really moved in the last step, in m/s.
    pub velocity: DsVec3,
    /// As last set, in m/s.
    pub wish_velocity: DsVec3,
    /// The velocity that it has from gravity, a jump, its platform and pushes, in m/s.
    pub momentum: DsVec3,
    /// Its turn about its up direction, from -pi to pi.
    pub heading: f32,
    /// Whether it stands on something.
    pub grounded: DsBool,
    /// Whether its body is dynamic.
    pub toppled: DsBool,
    /// Kept for a later release. Leave it at 0.
    pub reserved: u32,
}

/// Something that a character has touched. It may since have been removed.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct DsCharacterContact {
    /// Filled in by the library.
    pub header: DsHeader,
    /// The body.
    pub body: DsBody,
    /// Its collider.
    pub collider: DsCollider,
    /// On the collider's surface.
    pub point: DsPosition,
    /// Unit length, toward the character.
    pub normal: DsVec3,
    /// The child of a compound, or 0 for other shapes.
    pub sub_shape: u32,
    /// The triangle of a mesh or a heightfield, or `DS_NO_INDEX`.
    pub triangle: u32,
    /// The index of that triangle's material, or `DS_NO_INDEX`.
    pub material: u32,
}
growable!(DsCharacterState, DsCharacterContact);

impl From<&CharacterContact> for DsCharacterContact {
    fn from(contact: &CharacterContact) -> Self {
        Self {
            header: DsHeader::default(),
            body: contact.body.to_c(),
            collider: contact.collider.to_c(),
            point: contact.point_f64.into(),
            normal: contact.normal.into(),
            sub_shape: contact.sub_shape.index as u32,
            triangle: index_or_none(contact.triangle),
            material: index_or_none(contact.material),
        }
    }
}

/// Adds a character, with a kinematic body of its own. `character` gets its handle, and may be null.
#[unsafe(no_mangle)]
pub extern "C" fn ds_world_add_character(
    world: PtrMut<DsWorld>,
    desc: Ptr<DsCharacterDesc>,
    character: PtrMut<DsCharacter>,
) -> DsStatus {
    world.write(|world| {
        let desc = desc.load("desc")?;
        character.put_optional("character", || Ok(world.add_character(desc.with_shape(desc.shape.shape()?)?)?.to_c()))
    })
}

/// Removes a character with its body.
#[unsafe(no_mangle)]
pub extern "C" fn ds_world_remove_character(world: PtrMut<DsWorld>, character: DsCharacter) -> DsStatus {
    world.write(|world| Ok(world.remove_character(id(character)?)?))
}

/// Lists the characters, in the order of their indices.
#[unsafe(no_mangle)]
pub extern "C" fn ds_world_characters(
    world: Ptr<DsWorld>,
    characters: PtrMut<DsCharacter>,
    capacity: usize,
    count: PtrMut<usize>,
) -> DsStatus {
    world.read(|world| {
        characters.put_list("characters", capacity, count, || Ok(world.characters().map(|found| found.handle().to_c())))
    })
}

/// Gives the character whose body this is, or 0.
#[unsafe(no_mangle)]
pub extern "C" fn ds_body_character(world: Ptr<DsWorld>, body: DsBody, character: PtrMut<DsCharacter>) -> DsStatus {
    world.read(|world| character.put("character", or_zero(world.character_of(world.body(id(body)?)?.handle()))))
}

/// Reads where a character is, and how it moves.
#[unsafe(no_mangle)]
pub extern "C" fn ds_character_state(
    world: Ptr<DsWorld>,
    character: DsCharacter,
    state: PtrMut<DsCharacterState>,
    size: usize,
) -> DsStatus {
    world.read(|world| {
        let character = world.character(id(character)?)?;
        let ground = character.ground();
        let value = DsCharacterState {
            header: DsHeader::default(),
            body: character.body().to_c(),
            collider: character.collider().to_c(),
            ground: or_zero(ground.map(|ground| ground.body)),
            position: character.position_f64().into(),
            ground_normal: ground.map(|ground| ground.normal.into()).unwrap_or_default(),
            velocity: character.velocity().into(),
            wish_velocity: character.wish_velocity().into(),
            momentum: character.momentum().into(),
            heading: character.heading(),
            grounded: character.is_grounded().into(),
            toppled: character.is_toppled().into(),
            reserved: 0,
        };
        state.store("state", size, value)
    })
}

/// Lists what a character touched at the end of its last move, the ground too, and what blocked it on the way.
#[unsafe(no_mangle)]
pub extern "C" fn ds_character_contacts(
    world: Ptr<DsWorld>,
    character: DsCharacter,
    contacts: PtrMut<DsCharacterContact>,
    size: usize,
    capacity: usize,
    count: PtrMut<usize>,
) -> DsStatus {
    world.read(|world| {
        let found = world.character(id(character)?)?.contacts();
        contacts.store_list("contacts", (size, capacity), count, || Ok(found.iter().map(Into::into)))
    })
}

/// Makes a character leave the ground at this speed, in m/s. In the air it does nothing. `jumped` says which, and may
/// be null.
#[unsafe(no_mangle)]
pub extern "C" fn ds_character_jump(
    world: PtrMut<DsWorld>,
    character: DsCharacter,
    speed: f32,
    jumped: PtrMut<DsBool>,
) -> DsStatus {
    world.write(|world| jumped.put_optional("jumped", || Ok(world.character_mut(id(character)?)?.jump(speed)?.into())))
}

/// Moves a character now, in metres, sliding and stepping but with no time passing. `moved` gets how far it really
/// went, and may be null.
#[unsafe(no_mangle)]
pub extern "C" fn ds_character_move_by(
    world: PtrMut<DsWorld>,
    character: DsCharacter,
    displacement: DsVec3,
    moved: PtrMut<DsVec3>,
) -> DsStatus {
    world.write(|world| {
        moved.put_optional("moved", || Ok(world.character_mut(id(character)?)?.move_by(displacement)?.into()))
    })
}

/// Changes a character's shape with its foot where it is, if there is room. `changed` says whether there was, and may
/// be null.
#[unsafe(no_mangle)]
pub extern "C" fn ds_character_set_shape(
    world: PtrMut<DsWorld>,
    character: DsCharacter,
    shape: Ptr<DsShape>,
    changed: PtrMut<DsBool>,
) -> DsStatus {
    world.write(|world| {
        changed.put_optional("changed", || {
            Ok(world.character_mut(id(character)?)?.set_shape(shape.shape()?.clone())?.into())
        })
    })
}

/// Stands a toppled character up where it lies, if there is room. `stands` says whether it now does, and may be null.
#[unsafe(no_mangle)]
pub extern "C" fn ds_character_get_up(
    world: PtrMut<DsWorld>,
    character: DsCharacter,
    stands: PtrMut<DsBool>,
) -> DsStatus {
    world.write(|world| stands.put_optional("stands", || Ok(world.character_mut(id(character)?)?.get_up()?.into())))
}

/// Makes a character's body dynamic, so that it can fall over.
#[unsafe(no_mangle)]
pub extern "C" fn ds_character_topple(world: PtrMut<DsWorld>, character: DsCharacter) -> DsStatus {
    world.write(|world| Ok(world.character_mut(id(character)?)?.topple()?))
}

/// Sets the velocity that a character tries to move at in every step from now on, in m/s.
#[unsafe(no_mangle)]
pub extern "C" fn ds_character_set_wish_velocity(
    world: PtrMut<DsWorld>,
    character: DsCharacter,
    velocity: DsVec3,
) -> DsStatus {
    world.write(|world| Ok(world.character_mut(id(character)?)?.set_wish_velocity(velocity)?))
}

/// Puts a character in the air with this velocity, in m/s: a second jump, a blast or a spring.
#[unsafe(no_mangle)]
pub extern "C" fn ds_character_launch(world: PtrMut<DsWorld>, character: DsCharacter, momentum: DsVec3) -> DsStatus {
    world.write(|world| Ok(world.character_mut(id(character)?)?.launch(momentum)?))
}

/// Puts a character somewhere at rest, with nothing hit on the way.
#[unsafe(no_mangle)]
pub extern "C" fn ds_character_teleport(
    world: PtrMut<DsWorld>,
    character: DsCharacter,
    position: DsPosition,
) -> DsStatus {
    world.write(|world| Ok(world.character_mut(id(character)?)?.teleport_f64(position)?))
}

/// Turns a character to this angle about its up direction, in radians.
#[unsafe(no_mangle)]
pub extern "C" fn ds_character_set_heading(world: PtrMut<DsWorld>, character: DsCharacter, heading: f32) -> DsStatus {
    world.write(|world| Ok(world.character_mut(id(character)?)?.set_heading(heading)?))
}

/// Changes which way is up for a character, and tilts it to match.
#[unsafe(no_mangle)]
pub extern "C" fn ds_character_set_up(world: PtrMut<DsWorld>, character: DsCharacter, up: DsVec3) -> DsStatus {
    world.write(|world| Ok(world.character_mut(id(character)?)?.set_up(up)?))
}
