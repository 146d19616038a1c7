//! The C API of Drystone. `docs/c.md` is its manual, and `include/drystone.h` is generated from these modules.
//!
//! C's pointers arrive as [`Ptr`](boundary::Ptr) and [`PtrMut`](boundary::PtrMut), which the header shows as
//! `const T *` and `T *`. Only [`boundary`] follows them, so the other modules hold no `unsafe` block.
//!
//! Released names, numbers and fields stay. A struct that starts with a [`DsHeader`](boundary::DsHeader) may gain
//! fields at its end, if they add no padding, do not raise its alignment, and do not make its size a multiple of an
//! earlier one. Other structs never change. A `reserved` field may get a meaning for which 0 is the default.
#![allow(unsafe_code)]

pub mod body;
pub mod boundary;
pub mod character;
pub mod collider;
pub mod contact;
pub mod debug;
pub mod event;
pub mod fluid;
pub mod joint;
pub mod machine;
pub mod query;
pub mod ragdoll;
pub mod shape;
pub mod snapshot;
pub mod values;
pub mod vehicle;
pub mod world;
