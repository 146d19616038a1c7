//! A call's arguments. JavaScript has checked their types, and the engine checks their values.

use std::vec::IntoIter;

use drystone::glam::{DVec3, Quat, Vec3};
use drystone::{Filter, Pose};

pub const MAX_ARGUMENTS: usize = 48;
pub type Arguments = [f64; MAX_ARGUMENTS];

/// The arguments that have no fixed length.
pub struct Attached {
    pub numbers: Vec<Vec<f64>>,
    pub bytes: Vec<Vec<u8>>,
}

impl Attached {
    pub const fn new() -> Self {
        Self { numbers: Vec::new(), bytes: Vec::new() }
    }
}

pub struct Input {
    arguments: Arguments,
    next: usize,
    numbers: IntoIter<Vec<f64>>,
    bytes: IntoIter<Vec<u8>>,
}

impl Input {
    pub fn new(arguments: Arguments, attached: Attached) -> Self {
        Self { arguments, next: 0, numbers: attached.numbers.into_iter(), bytes: attached.bytes.into_iter() }
    }

    pub fn get<T: Read>(&mut self) -> T {
        T::read(self)
    }
}

pub trait Read {
    fn read(input: &mut Input) -> Self;
}

macro_rules! read {
    ($($type:ty => |$input:ident| $value:expr;)*) => {$(
        impl $crate::input::Read for $type {
            fn read($input: &mut $crate::input::Input) -> Self {
                $value
            }
        }
    )*};
}
pub(crate) use read;

read! {
    f64 => |input| {
        input.next += 1;
        input.arguments[input.next - 1]
    };
    f32 => |input| input.get::<f64>() as Self;
    u8 => |input| input.get::<f64>() as Self;
    u32 => |input| input.get::<f64>() as Self;
    i32 => |input| input.get::<f64>() as Self;
    usize => |input| input.get::<f64>() as Self;
    u64 => |input| Self::from(input.get::<u32>()) | Self::from(input.get::<u32>()) << 32;
    bool => |input| input.get::<f64>() != 0.0;
    Vec3 => |input| Self::from_array(input.get());
    DVec3 => |input| Self::from_array(input.get());
    Quat => |input| Self::from_array(input.get());
    Pose => |input| Self { position: input.get(), rotation: input.get() };
    Filter => |input| {
        Self::default().layers(input.get()).collides_with(input.get()).ignores(input.get()).group(input.get())
    };
    Vec<f64> => |input| input.numbers.next().expect("a list is attached");
    Vec<u8> => |input| input.bytes.next().expect("bytes are attached");
    String => |input| Self::from_utf8(input.get()).expect("TextEncoder writes UTF-8");
    Vec<f32> => |input| input.get::<Vec<f64>>().iter().map(|&value| value as f32).collect();
    Vec<usize> => |input| input.get::<Vec<f64>>().iter().map(|&value| value as usize).collect();
    Vec<Vec3> => |input| input.get::<Vec<f32>>().chunks_exact(3).map(Vec3::from_slice).collect();
    Vec<[u32; 3]> => |input| {
        input.get::<Vec<f64>>().as_chunks().0.iter().map(|corners| corners.map(|index| index as u32)).collect()
    };
    Vec<Pose> => |input| {
        let pose = |part: &[f32]| Pose { position: Vec3::from_slice(part), rotation: Quat::from_slice(&part[3..]) };
        input.get::<Vec<f32>>().chunks_exact(7).map(pose).collect()
    };
}

impl<T: Read> Read for Option<T> {
    fn read(input: &mut Input) -> Self {
        input.get::<bool>().then(|| input.get())
    }
}

impl<T: Read, const N: usize> Read for [T; N] {
    fn read(input: &mut Input) -> Self {
        std::array::from_fn(|_| input.get())
    }
}

/// A handle goes as its slot and its generation, since a JavaScript number cannot hold 64 bits.
macro_rules! handles {
    ($($type:ty),*) => {$(
        read! {
            $type => |input| Self::from_bits(input.get());
            Vec<$type> => |input| {
                let handle = |&[slot, generation]: &[f64; 2]| <$type>::from_bits(slot as u64 | (generation as u64) << 32);
                input.get::<Vec<f64>>().as_chunks().0.iter().map(handle).collect()
            };
        }

        crate::output::write_as!($type => |handle, out| out.put(handle.to_bits()););
    )*};
}

handles!(drystone::BodyHandle, drystone::ColliderHandle, drystone::JointHandle, drystone::CharacterHandle);
handles!(drystone::VehicleHandle, drystone::RagdollHandle, drystone::WaterHandle, drystone::WindHandle);
handles!(drystone::CouplingHandle, drystone::PulleyHandle, drystone::PathHandle, drystone::scene::NodeId);
