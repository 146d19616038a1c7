//! What owns memory on behalf of a JavaScript object, each under a number.

use std::cell::RefCell;
use std::rc::Rc;

use drystone::{Level, Scene, Shape, Snapshot, World};

use crate::input::read;
use crate::output::write_as;

pub enum Resource {
    /// Free, or taken out by a call that is running. A call that traps leaves it so, and the rest of the module whole.
    Absent,
    World(Box<World>),
    Scene(Box<Scene>),
    Shape(Shape),
    Snapshot(Rc<Snapshot>),
    Level(Level),
}

struct Table {
    slots: Vec<Resource>,
    free: Vec<usize>,
}

thread_local! {
    static TABLE: RefCell<Table> = const { RefCell::new(Table { slots: Vec::new(), free: Vec::new() }) };
}

pub fn insert(resource: Resource) -> usize {
    let id = TABLE.with_borrow_mut(|table| {
        table.free.pop().unwrap_or_else(|| {
            table.slots.push(Resource::Absent);
            table.slots.len() - 1
        })
    });
    replace(id, resource);
    id
}

pub fn replace(id: usize, resource: Resource) -> Resource {
    TABLE.with_borrow_mut(|table| std::mem::replace(&mut table.slots[id], resource))
}

pub fn remove(id: usize) {
    replace(id, Resource::Absent);
    TABLE.with_borrow_mut(|table| table.free.push(id));
}

/// Has the calls on a resource go to a world while `visit` runs. A step lends its world so between its steps.
pub fn lend(id: usize, world: &mut World, spare: &mut Option<Box<World>>, visit: impl FnOnce()) {
    let mut lent = spare.take().unwrap_or_default();
    std::mem::swap(world, &mut lent);
    replace(id, Resource::World(lent));
    visit();
    let Resource::World(mut lent) = replace(id, Resource::Absent) else { panic!("a call in beforeStep failed") };
    std::mem::swap(world, &mut lent);
    *spare = Some(lent);
}

pub fn shape(id: usize) -> Option<Shape> {
    TABLE
        .with_borrow(|table| if let Resource::Shape(shape) = table.slots.get(id)? { Some(shape.clone()) } else { None })
}

/// A copy of a resource of one kind. JavaScript passes only the numbers of those that it holds.
macro_rules! copy_of {
    ($kind:ident, $id:expr) => {
        TABLE.with_borrow(|table| match &table.slots[$id] {
            Resource::$kind(value) => value.clone(),
            _ => panic!("a resource is of another kind"),
        })
    };
}

read! {
    Shape => |input| copy_of!(Shape, input.get::<usize>());
    Rc<Snapshot> => |input| copy_of!(Snapshot, input.get::<usize>());
    Level => |input| copy_of!(Level, input.get::<usize>());
    Box<Scene> => |input| copy_of!(Scene, input.get::<usize>());
}

write_as! {
    Shape => |shape, out| out.put(insert(Resource::Shape(shape)));
    Snapshot => |snapshot, out| out.put(insert(Resource::Snapshot(Rc::new(snapshot))));
    Level => |level, out| out.put(insert(Resource::Level(level)));
    World => |world, out| out.put(insert(Resource::World(Box::new(world))));
    Scene => |scene, out| out.put(insert(Resource::Scene(Box::new(scene))));
}
