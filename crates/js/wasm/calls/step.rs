//! Stepping a world or a scene, with the user's callbacks.

use drystone::glam::Vec3;
use drystone::{ContactEdit, World};

use crate::failure::{Failure, Result};
use crate::host::{self, Callback};
use crate::resources;

calls! {
    World {
        "World.step" => |world, callbacks: Callbacks| {
            let Callbacks { mut before, mut hook } = callbacks;
            before.call(world);
            if hook.is_wanted { world.step_with_hook(|contact| hook.call(contact)) } else { world.step() }
            hook.finish()?
        };
        "World.update" => |world, callbacks: Callbacks, seconds: f32| {
            let Callbacks { mut before, mut hook } = callbacks;
            let fraction = match hook.is_wanted {
                true => world.update_with_hook(seconds, |world| before.call(world), |contact| hook.call(contact))?,
                false => world.update_with(seconds, |world| before.call(world))?,
            };
            hook.finish()?;
            fraction
        };
    }
    Scene {
        "Physics.step" => |scene, callbacks: Callbacks| {
            let Callbacks { mut before, mut hook } = callbacks;
            before.call(scene.world_mut()?);
            if hook.is_wanted { scene.step_with_hook(|contact| hook.call(contact))? } else { scene.step()? }
            hook.finish()?
        };
        "Physics.update" => |scene, callbacks: Callbacks, seconds: f32| {
            let Callbacks { mut before, mut hook } = callbacks;
            match hook.is_wanted {
                true => scene.update_with_hook(seconds, |world| before.call(world), |contact| hook.call(contact))?,
                false => scene.update_with(seconds, |world| before.call(world))?,
            }
            hook.finish()?
        };
    }
}

struct Callbacks {
    before: BeforeStep,
    hook: Hook,
}

crate::input::read! {
    Callbacks => |input| Self {
        before: BeforeStep { resource: input.get(), spare: None },
        hook: Hook { is_wanted: input.get(), refused: None },
    };
}

struct BeforeStep {
    /// The number by which JavaScript knows the world, if it has a callback.
    resource: Option<usize>,
    spare: Option<Box<World>>,
}

impl BeforeStep {
    fn call(&mut self, world: &mut World) {
        if let Some(id) = self.resource {
            resources::lend(id, world, &mut self.spare, || drop(host::call_back(Callback::BeforeStep, |_| {})));
        }
    }
}

struct Hook {
    is_wanted: bool,
    /// A step cannot stop halfway, so the first bad value is reported after it.
    refused: Option<Box<Failure>>,
}

impl Hook {
    fn call(&mut self, contact: &mut ContactEdit) {
        let mut answer = host::call_back(Callback::ContactHook, |out| {
            out.put((contact.first(), contact.second(), contact.point_f64(), contact.normal(), contact.separation()));
            out.put((contact.relative_velocity(), contact.material()));
            out.put((contact.friction(), contact.restitution(), contact.surface_velocity()));
        });
        // There is no answer from a hook that threw.
        if answer.get() {
            let (is_enabled, [friction, restitution], velocity): (bool, _, Vec3) =
                (answer.get(), answer.get(), answer.get());
            if !is_enabled {
                contact.disable();
            }
            let edits = [
                contact.set_friction(friction),
                contact.set_restitution(restitution),
                contact.set_surface_velocity(velocity),
            ];
            if let Some(error) = edits.into_iter().find_map(|edit| edit.err()) {
                self.refused.get_or_insert(Box::<Failure>::from(error).within("contact"));
            }
        }
    }

    fn finish(self) -> Result<()> {
        self.refused.map_or(Ok(()), Err)
    }
}
