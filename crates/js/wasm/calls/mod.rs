//! The table of calls. Each is named after the JavaScript method that makes it, and that name heads its errors.

use std::sync::LazyLock;

use drystone::{Scene, World};

use crate::failure::Result;
use crate::input::Input;
use crate::output::Output;
use crate::resources::{self, Resource};

type Function<T> = fn(&mut T, &mut Input, &mut Output) -> Result<()>;

#[derive(Clone, Copy)]
enum Handler {
    /// It needs no world.
    Free(Function<()>),
    /// It acts on a world, or on a scene's world.
    World(Function<World>),
    Scene(Function<Scene>),
}

type Call = (&'static str, Handler);

/// Defines a module's calls, each as a closure whose further parameters are read in order and whose value is written.
macro_rules! calls {
    ($($kind:ident { $($name:literal => |$this:pat_param $(, $argument:ident: $type:ty)*| $value:expr;)* })*) => {
        pub(super) const CALLS: &[super::Call] = &[$($(
            ($name, super::Handler::$kind(|$this, _input, output| {
                $(let $argument: $type = _input.get();)*
                output.put($value);
                Ok(())
            })),
        )*)*];
    };
}

mod body;
mod character;
mod collider;
mod events;
mod fluid;
mod joint;
mod links;
mod query;
mod ragdoll;
mod scene;
mod shape;
mod snapshot;
mod step;
mod vehicle;
mod world;

static TABLE: LazyLock<Vec<Call>> = LazyLock::new(|| {
    let objects = [body::CALLS, collider::CALLS, joint::CALLS, shape::CALLS, links::CALLS];
    let systems = [character::CALLS, vehicle::CALLS, ragdoll::CALLS, fluid::CALLS, scene::CALLS];
    let worlds = [world::CALLS, step::CALLS, events::CALLS, query::CALLS, snapshot::CALLS];
    [objects, systems, worlds].as_flattened().concat()
});

pub fn names() -> impl Iterator<Item = &'static str> {
    TABLE.iter().map(|call| call.0)
}

pub fn dispatch(index: usize, id: usize, input: &mut Input, output: &mut Output) -> Result<()> {
    let handler = TABLE[index].1;
    if let Handler::Free(function) = handler {
        return function(&mut (), input, output);
    }
    let mut resource = resources::replace(id, Resource::Absent);
    let result = match (handler, &mut resource) {
        (Handler::World(function), Resource::World(world)) => function(world, input, output),
        (Handler::World(function), Resource::Scene(scene)) => {
            function(scene.world_mut().expect("a scene makes its world at the start"), input, output)
        }
        (Handler::Scene(function), Resource::Scene(scene)) => function(scene, input, output),
        _ => panic!("a resource is of another kind"),
    };
    resources::replace(id, resource);
    result
}

/// The keys that an object of changes had, which JavaScript joins with commas.
struct Keys(String);

impl Keys {
    fn has(&self, key: &str) -> bool {
        self.0.split(',').any(|given| given == key)
    }
}

crate::input::read!(Keys => |input| Self(input.get()););
