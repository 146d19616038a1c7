//! Stepping.

use drystone::{StepOptions, World};

use crate::boundary::*;
use crate::contact::DsContactEdit;
use crate::values::*;

/// Runs before or after a step, on the thread that steps. It may make any call on the world but to step, update or free
/// it.
pub type DsStepCallback = Option<extern "C" fn(context: Context, world: PtrMut<DsWorld>)>;

/// Sees a contact before it is solved, and may drop or change it with the `ds_contact_edit_` calls. It runs on one
/// thread at a time, which may be any that shares the step. Every call on the world is refused while it runs.
pub type DsContactHook = Option<extern "C" fn(context: Context, contact: PtrMut<DsContactEdit>)>;

/// Your code to run in each step. Any of the callbacks may be null, as they are by default.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct DsStepCallbacks {
    /// Filled in by the library.
    pub header: DsHeader,
    /// Is passed to each callback.
    pub context: Context,
    /// Runs before each step. A force lasts for one step, so apply forces here.
    pub before_step: DsStepCallback,
    /// Runs for each contact of the colliders that have `contact_hook` set.
    pub contact_hook: DsContactHook,
    /// Runs after each step. The world's events are then those of the call's steps so far.
    pub after_step: DsStepCallback,
}

/// A body whose pose to draw has changed.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct DsMovedBody {
    /// Filled in by the library.
    pub header: DsHeader,
    /// The body.
    pub body: DsBody,
    /// Its user data.
    pub user_data: u64,
    /// Where to draw it: its interpolated pose.
    pub pose: DsPose,
}
growable!(DsStepCallbacks, DsMovedBody);

fn with_options(
    pointer: PtrMut<DsWorld>,
    callbacks: Ptr<DsStepCallbacks>,
    mut run: impl FnMut(&mut World, StepOptions) -> Outcome,
) -> DsStatus {
    pointer.step(|world, lender| {
        let DsStepCallbacks { context, before_step, contact_hook, after_step, .. } =
            callbacks.load_or_default("callbacks")?;
        let mut options = StepOptions::new();
        if let Some(callback) = before_step {
            options = options.before_step(move |world| lender.lend(world, || callback(context, pointer)));
        }
        if let Some(callback) = after_step {
            options = options.after_step(move |world| lender.lend(world, || callback(context, pointer)));
        }
        if let Some(hook) = contact_hook {
            options = options.contact_hook(move |contact| hook(context, PtrMut::lend(&mut DsContactEdit(contact))));
        }
        run(world, options)
    })
}

/// Fills in a set of no callbacks.
#[unsafe(no_mangle)]
pub extern "C" fn ds_step_callbacks_init(callbacks: PtrMut<DsStepCallbacks>, size: usize) -> DsStatus {
    callbacks.init("callbacks", size)
}

/// Takes exactly one step.
#[unsafe(no_mangle)]
pub extern "C" fn ds_world_step(world: PtrMut<DsWorld>) -> DsStatus {
    ds_world_step_with(world, Ptr::default())
}

/// Takes one step with callbacks, which may be null. The world does not keep them.
#[unsafe(no_mangle)]
pub extern "C" fn ds_world_step_with(world: PtrMut<DsWorld>, callbacks: Ptr<DsStepCallbacks>) -> DsStatus {
    with_options(world, callbacks, |world, options| {
        world.step_with_options(options);
        Ok(())
    })
}

/// Lets `seconds` pass: takes the steps that fit, at most 8, and keeps what is left of a step for the next call.
/// Interpolated poses then lie that far between the last two steps.
#[unsafe(no_mangle)]
pub extern "C" fn ds_world_update(world: PtrMut<DsWorld>, seconds: f32) -> DsStatus {
    ds_world_update_with(world, seconds, Ptr::default(), PtrMut::default())
}

/// `ds_world_update` with callbacks, which may be null. Unless `fraction` is null, it gets the part of a step that is
/// left over, from 0 to 1.
#[unsafe(no_mangle)]
pub extern "C" fn ds_world_update_with(
    world: PtrMut<DsWorld>,
    seconds: f32,
    callbacks: Ptr<DsStepCallbacks>,
    fraction: PtrMut<f32>,
) -> DsStatus {
    with_options(world, callbacks, |world, options| {
        fraction.put_optional("fraction", || Ok(world.update_with_options(seconds, options)?))
    })
}

/// Lists the bodies whose pose to draw was changed by the last step, update or restore, or by a teleport just before
/// it. A renderer needs to move only these.
#[unsafe(no_mangle)]
pub extern "C" fn ds_world_moved(
    world: Ptr<DsWorld>,
    moved: PtrMut<DsMovedBody>,
    size: usize,
    capacity: usize,
    count: PtrMut<usize>,
) -> DsStatus {
    world.read(|world| {
        let bodies = world.moved().iter().filter_map(|&handle| world.body(handle).ok()).map(|body| DsMovedBody {
            header: DsHeader::default(),
            body: body.handle().to_c(),
            user_data: body.user_data(),
            pose: crate::body::read::interpolated_pose(&body),
        });
        moved.store_list("moved", (size, capacity), count, || Ok(bodies))
    })
}
