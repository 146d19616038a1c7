//! No input is known to make the engine panic, so these tests panic in its place.

use std::ffi::CStr;

use drystone::World;

use crate::boundary::*;

#[allow(unsafe_code)]
fn last_error() -> String {
    // SAFETY: the text ends with a zero, and lasts until the next failure on this thread.
    unsafe { CStr::from_ptr(ds_last_error()) }.to_string_lossy().into()
}

fn new_world() -> PtrMut<DsWorld> {
    PtrMut::give(DsWorld::new(World::new()))
}

#[test]
fn a_panic_becomes_a_status_with_its_message() {
    assert_eq!(call(&mut || panic!("lost {} bodies", 3)), DS_ERROR_PANIC);
    assert_eq!(last_error(), "a bug in Drystone: lost 3 bodies");
}

#[test]
fn a_panic_in_a_read_leaves_the_world_usable() {
    let world = new_world();
    assert_eq!(world.as_const().read(|_| panic!()), DS_ERROR_PANIC);
    assert_eq!(world.write(|_| Ok(())), DS_OK);
    assert_eq!(world.free_world(), DS_OK);
}

#[test]
fn a_half_changed_world_is_refused_until_it_is_restored() {
    let world = new_world();
    assert_eq!(world.write(|_| panic!()), DS_ERROR_PANIC);
    assert_eq!(world.as_const().read(|_| Ok(())), DS_ERROR_PANIC);
    assert!(last_error().contains("restore a snapshot"));
    assert_eq!(world.overwrite(|_| Err(Failure::invalid("snapshot", "refused"))), DS_ERROR_INVALID);
    assert_eq!(world.step(|_, _| Ok(())), DS_ERROR_PANIC);
    assert_eq!(world.overwrite(|_| Ok(())), DS_OK);
    assert_eq!(world.step(|_, _| Ok(())), DS_OK);
    assert_eq!(world.free_world(), DS_OK);
}

#[test]
fn a_panic_in_a_callbacks_call_stops_the_step_and_the_world_can_be_freed() {
    let (world, mut inner, mut went_on) = (new_world(), DS_OK, false);
    let outer = world.step(|engine, lender| {
        lender.lend(engine, || inner = world.write(|_| panic!()));
        went_on = true;
        Ok(())
    });
    assert_eq!((inner, outer, went_on), (DS_ERROR_PANIC, DS_ERROR_PANIC, false));
    assert_eq!(world.free_world(), DS_OK);
}
