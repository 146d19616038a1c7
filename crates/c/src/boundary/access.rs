//! The world's pointer.

use std::cell::RefCell;
use std::sync::{PoisonError, RwLock, RwLockWriteGuard, TryLockError};

use drystone::World;

use super::{DS_ERROR_BUSY, DS_ERROR_PANIC, DsStatus, Failure, Outcome, Ptr, PtrMut, call};

/// Bodies and joints, and the time that passes for them. You own it, and end it with `ds_world_free`.
///
/// Calls that take a `const DsWorld *` may run on many threads at once. A call that takes a `DsWorld *` needs the world
/// to itself. A call that would break this rule does not wait, and returns `DS_ERROR_BUSY`.
pub struct DsWorld(RwLock<Access>);

/// The way to the world. Only the holder of the lock may follow it.
struct Access {
    /// From a box that the `DsWorld` owns, or while `is_lent` from the borrow that a step has given its callback.
    world: *mut World,
    is_lent: bool,
}

const _: () = {
    const fn is_shared_by_threads<T: Send + Sync>() {}
    is_shared_by_threads::<World>();
};

fn busy() -> Failure {
    Failure::new(DS_ERROR_BUSY, "world: it is in use, by the call that runs this callback or by another thread")
}

fn refusal<T>(error: TryLockError<T>) -> Failure {
    match error {
        TryLockError::WouldBlock => busy(),
        TryLockError::Poisoned(_) => {
            Failure::new(DS_ERROR_PANIC, "world: a bug in Drystone left it half changed; restore a snapshot or free it")
        }
    }
}

fn refuse_if_lent(access: &Access) -> Outcome {
    let message = "world: it cannot be stepped or freed from its own before_step or after_step callback";
    if access.is_lent { Err(Failure::new(DS_ERROR_BUSY, message)) } else { Ok(()) }
}

impl DsWorld {
    pub(crate) fn new(world: World) -> Self {
        Self(RwLock::new(Access { world: Box::into_raw(Box::new(world)), is_lent: false }))
    }

    pub(crate) fn view<R>(&self, view: impl FnOnce(&World) -> Outcome<R>) -> Outcome<R> {
        let access = self.0.try_read().map_err(refusal)?;
        // SAFETY: the pointer is live, and the read lock keeps writers out.
        view(unsafe { &*access.world })
    }

    fn lock_even_if_damaged(&self) -> Outcome<RwLockWriteGuard<'_, Access>> {
        match self.0.try_write() {
            Ok(access) => Ok(access),
            Err(TryLockError::Poisoned(damaged)) => Ok(damaged.into_inner()),
            Err(TryLockError::WouldBlock) => Err(busy()),
        }
    }
}

/// Lets a step's callbacks use the world through the pointer that C already has.
pub(crate) struct Lender<'a> {
    lock: &'a RwLock<Access>,
    /// Held but for the time that a callback runs.
    access: RefCell<Option<RwLockWriteGuard<'a, Access>>>,
}

impl Lender<'_> {
    /// `callback` is C's, and does not unwind.
    pub(crate) fn lend(&self, world: &mut World, callback: impl FnOnce()) {
        let mut access = self.access.take().expect("callbacks do not overlap");
        let owned = std::mem::replace(&mut *access, Access { world, is_lent: true });
        drop(access);
        callback();
        // This waits only for a call that another thread began during the callback.
        let mut access = self.lock.write().unwrap_or_else(PoisonError::into_inner);
        *access = owned;
        assert!(!self.lock.is_poisoned(), "a call in a step's callback left the world half changed");
        self.access.replace(Some(access));
    }
}

impl Ptr<DsWorld> {
    /// The whole of a function that reads a world.
    pub(crate) fn read(self, mut body: impl FnMut(&World) -> Outcome) -> DsStatus {
        call(&mut || self.get("world")?.view(&mut body))
    }
}

impl PtrMut<DsWorld> {
    /// The whole of a function that changes a world.
    pub(crate) fn write(self, mut body: impl FnMut(&mut World) -> Outcome) -> DsStatus {
        let this = self.as_const();
        call(&mut || {
            let mut access = this.get("world")?.0.try_write().map_err(refusal)?;
            // SAFETY: the pointer is live, and the write lock keeps all others out.
            body(unsafe { &mut *access.world })
        })
    }

    /// [`write`](Self::write) for a change that replaces the whole state, and so mends what a panic has left.
    pub(crate) fn overwrite(self, mut body: impl FnMut(&mut World) -> Outcome) -> DsStatus {
        let this = self.as_const();
        call(&mut || {
            let this = this.get("world")?;
            let mut access = this.lock_even_if_damaged()?;
            // SAFETY: as in `write`.
            body(unsafe { &mut *access.world }).map(|()| this.0.clear_poison())
        })
    }

    /// [`write`](Self::write) for a step, which may lend the world to callbacks.
    pub(crate) fn step(self, mut body: impl FnMut(&mut World, &Lender) -> Outcome) -> DsStatus {
        let this = self.as_const();
        call(&mut || {
            let lock = &this.get("world")?.0;
            let mut access = lock.try_write().map_err(refusal)?;
            refuse_if_lent(&access)?;
            // SAFETY: as in `write`. While the lender lets go of the lock, others reach the world only through a
            // reborrow of this reference.
            let world = unsafe { &mut *access.world };
            body(world, &Lender { lock, access: RefCell::new(Some(access)) })
        })
    }

    pub(crate) fn free_world(self) -> DsStatus {
        let this = self.as_const();
        call(&mut || {
            if self.is_null() {
                return Ok(());
            }
            let access = this.get("world")?.lock_even_if_damaged()?;
            refuse_if_lent(&access)?;
            // SAFETY: it is not lent, so this is the box from `new`. The lock is still held, to refuse a call from an
            // executor's `release`.
            drop(unsafe { Box::from_raw(access.world) });
            drop(access);
            self.take("world").map(drop)
        })
    }
}
