//! A call's results: a list of numbers, and beside it the bytes of any text.

use std::fmt::Debug;

use drystone::glam::{DVec3, Quat, Vec3};
use drystone::{Aabb, Pose, SubShape};

pub struct Output {
    numbers: Vec<f64>,
    bytes: Vec<u8>,
}

impl Output {
    pub const fn new() -> Self {
        Self { numbers: Vec::new(), bytes: Vec::new() }
    }

    pub fn clear(&mut self) {
        self.numbers.clear();
        self.bytes.clear();
    }

    pub fn addresses(&self) -> [usize; 2] {
        [self.numbers.as_ptr().expose_provenance(), self.bytes.as_ptr().expose_provenance()]
    }

    pub fn put(&mut self, value: impl Write) {
        value.write(self);
    }

    /// Writes the number of items, and then the items.
    pub fn list<T: Write>(&mut self, items: impl IntoIterator<Item = T>) {
        let start = self.numbers.len();
        self.put(0.0);
        for item in items {
            self.put(item);
            self.numbers[start] += 1.0;
        }
    }
}

pub trait Write {
    fn write(self, out: &mut Output);
}

macro_rules! write_as {
    ($($type:ty => |$value:ident, $out:ident| $body:expr;)*) => {$(
        impl $crate::output::Write for $type {
            fn write(self, $out: &mut $crate::output::Output) {
                let $value = self;
                $body
            }
        }
    )*};
}
pub(crate) use write_as;

write_as! {
    () => |_nothing, _out| ();
    f64 => |value, out| out.numbers.push(value);
    f32 => |value, out| out.put(f64::from(value));
    u8 => |value, out| out.put(f64::from(value));
    u32 => |value, out| out.put(f64::from(value));
    i32 => |value, out| out.put(f64::from(value));
    bool => |value, out| out.put(f64::from(value));
    usize => |value, out| out.put(value as f64);
    u64 => |value, out| out.put((value as u32, (value >> 32) as u32));
    Vec3 => |value, out| out.put(value.as_dvec3());
    DVec3 => |value, out| out.numbers.extend_from_slice(&value.to_array());
    Quat => |value, out| out.numbers.extend_from_slice(&value.as_dquat().to_array());
    Pose => |pose, out| out.put((pose.position, pose.rotation));
    Aabb => |bounds, out| out.put((bounds.min, bounds.max));
    SubShape => |child, out| out.put((child.index, child.user_data));
    &[u8] => |bytes, out| {
        out.put(bytes.len());
        out.bytes.extend_from_slice(bytes);
    };
    Vec<u8> => |bytes, out| out.put(&bytes[..]);
    &str => |text, out| out.put(text.as_bytes());
    String => |text, out| out.put(text.as_bytes());
}

impl<T: Write> Write for Option<T> {
    fn write(self, out: &mut Output) {
        out.put(self.is_some());
        self.into_iter().for_each(|value| out.put(value));
    }
}

impl<T: Write, const N: usize> Write for [T; N] {
    fn write(self, out: &mut Output) {
        self.into_iter().for_each(|value| out.put(value));
    }
}

pub struct List<I>(pub I);

impl<I: IntoIterator<Item: Write>> Write for List<I> {
    fn write(self, out: &mut Output) {
        out.list(self.0);
    }
}

/// The name that JavaScript and world files have for an enum's variant: Rust's, with a small first letter.
pub fn variant_name(variant: &dyn Debug) -> String {
    let mut name = format!("{variant:?}");
    name.truncate(name.find(|letter: char| !letter.is_ascii_alphanumeric()).unwrap_or(name.len()));
    name[..1].make_ascii_lowercase();
    name
}

macro_rules! tuples {
    ($first:ident $($rest:ident)*) => {
        impl<$first: Write, $($rest: Write),*> Write for ($first, $($rest),*) {
            #[allow(non_snake_case)]
            fn write(self, out: &mut Output) {
                let ($first, $($rest),*) = self;
                out.put($first);
                $(out.put($rest);)*
            }
        }
        tuples!($($rest)*);
    };
    () => {};
}
tuples!(A B C D E F G H);
