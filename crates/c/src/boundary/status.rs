//! Statuses and errors.

use std::any::Any;
use std::cell::RefCell;
use std::ffi::{CString, c_char};
use std::fmt::Display;
use std::hint::black_box;
use std::panic::{AssertUnwindSafe, catch_unwind};

use drystone::{Error, ShapeError, ShapeErrorKind};

use super::float_mode::DefaultFloatMode;

/// What a call returns: `DS_OK`, or one of the `DS_ERROR_` values. Later releases may add errors.
pub type DsStatus = i32;
/// The call did what was asked.
pub const DS_OK: DsStatus = 0;
/// A pointer that is needed is null.
pub const DS_ERROR_NULL: DsStatus = 1;
/// A value, a count or a struct is not allowed, or a handle is 0 or of the wrong kind.
pub const DS_ERROR_INVALID: DsStatus = 2;
/// What a handle named has been removed.
pub const DS_ERROR_STALE: DsStatus = 3;
/// Text or bytes cannot be read as what they should be.
pub const DS_ERROR_FORMAT: DsStatus = 4;
/// The world is in use, by the call that runs this callback or by another thread.
pub const DS_ERROR_BUSY: DsStatus = 5;
/// The operating system refused something, such as a new thread.
pub const DS_ERROR_SYSTEM: DsStatus = 6;
/// A bug in Drystone stopped the call. If the call was changing a world, that world can only be restored or freed.
pub const DS_ERROR_PANIC: DsStatus = 7;

pub(crate) struct Failure {
    status: DsStatus,
    message: String,
}

pub(crate) type Outcome<T = ()> = Result<T, Failure>;

impl Failure {
    pub(crate) fn new(status: DsStatus, message: impl Display) -> Self {
        Self { status, message: message.to_string() }
    }

    pub(crate) fn invalid(field: &str, problem: impl Display) -> Self {
        Self::new(DS_ERROR_INVALID, format_args!("{field}: {problem}"))
    }

    /// The same failure, as seen from the struct or the list that holds the faulty field.
    pub(crate) fn inside(self, parent: impl Display) -> Self {
        Self::new(self.status, format_args!("{parent}.{}", self.message))
    }

    fn from_panic(payload: &(dyn Any + Send)) -> Self {
        let text = payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref::<&str>().copied());
        Self::new(DS_ERROR_PANIC, format_args!("a bug in Drystone: {}", text.unwrap_or("a panic with no message")))
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        use Error::*;
        let status = match error {
            StaleBody(_) | StaleCollider(_) | StaleJoint(_) | StaleCharacter(_) | StaleVehicle(_) => DS_ERROR_STALE,
            StaleCoupling(_) | StalePulley(_) | StalePath(_) | StaleRagdoll(_) => DS_ERROR_STALE,
            StaleWater(_) | StaleWind(_) => DS_ERROR_STALE,
            File { .. } | Snapshot { .. } | DifferentLevel { .. } => DS_ERROR_FORMAT,
            _ => DS_ERROR_INVALID,
        };
        Self::new(status, error)
    }
}

impl From<ShapeError> for Failure {
    fn from(error: ShapeError) -> Self {
        Self::new(if error.kind() == ShapeErrorKind::Unreadable { DS_ERROR_FORMAT } else { DS_ERROR_INVALID }, error)
    }
}

thread_local! {
    static LAST_ERROR: RefCell<CString> = RefCell::default();
}

/// Runs the body of an exported function. It is not generic, so that the unwinding code is compiled once.
pub(crate) fn call(body: &mut dyn FnMut() -> Outcome) -> DsStatus {
    let _mode = DefaultFloatMode::enter();
    // The compiler takes the mode for a constant. Hiding the body keeps its arithmetic from moving across the change.
    let body = black_box(body);
    let outcome = catch_unwind(AssertUnwindSafe(body)).unwrap_or_else(|payload| Err(Failure::from_panic(&*payload)));
    let Err(Failure { status, message }) = outcome else { return DS_OK };
    let message = CString::new(message.replace('\0', "\\0")).unwrap_or_default();
    // A call from one of C's exit handlers can come after the thread's storage is gone. It still gets its status.
    _ = LAST_ERROR.try_with(|last| last.replace(message));
    status
}

/// The message of the last call that failed on this thread, in UTF-8, or "" if none has. It is never null.
/// The library owns the text, which lasts until the next failure on this thread.
#[unsafe(no_mangle)]
pub extern "C" fn ds_last_error() -> *const c_char {
    LAST_ERROR.try_with(|last| last.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}
