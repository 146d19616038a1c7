//! Which colliders a query sees.

use drystone::{ColliderRef, QueryFilter, World};

use crate::boundary::*;
use crate::values::*;

/// Returns 0 to hide a collider from a query, or anything else to show it. It runs on the thread of the query, in no
/// fixed order. It may read the world, and a change is refused.
pub type DsQueryCallback =
    Option<extern "C" fn(context: Context, body: DsBody, collider: DsCollider, user_data: u64) -> u32>;

/// Which colliders a query sees.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct DsQueryFilter {
    /// Filled in by the library.
    pub header: DsHeader,
    /// It sees only what is in one of these layers. By default all.
    pub collides_with: u64,
    /// It passes over whatever is in one of these layers. By default none.
    pub ignores: u64,
    /// Bodies that it passes over.
    pub excluded: Ptr<DsBody>,
    /// The number of those, which may be 0.
    pub excluded_count: usize,
    /// A test that colliders must pass too. It may be null.
    pub accepts: DsQueryCallback,
    /// Is passed to that test.
    pub context: Context,
    /// Whether it sees sensors. By default it does not.
    pub sensors: DsBool,
    /// Whether an overlap lists each child of a compound. By default it lists each collider once.
    pub every_child: DsBool,
}

growable!(DsQueryFilter);

impl Default for DsQueryFilter {
    fn default() -> Self {
        let filter = QueryFilter::default();
        Self {
            header: DsHeader::default(),
            collides_with: filter.collides_with,
            ignores: filter.ignores,
            excluded: Ptr::default(),
            excluded_count: 0,
            accepts: None,
            context: Context::default(),
            sensors: filter.sensors.into(),
            every_child: filter.every_child.into(),
        }
    }
}

/// The whole of a query. The engine's queries find nothing for a bad argument, so `run` checks its own.
pub(super) fn query(
    world: Ptr<DsWorld>,
    filter: Ptr<DsQueryFilter>,
    mut run: impl FnMut(&World, QueryFilter) -> Outcome,
) -> DsStatus {
    world.read(|world| {
        let given = filter.load_or_default("filter")?;
        let excluded = given.excluded.slice("excluded", given.excluded_count)?;
        let excluded = excluded.iter().map(|&body| id(body)).collect::<Outcome<Vec<_>>>()?;
        let filter = QueryFilter::default()
            .collides_with(given.collides_with)
            .ignores(given.ignores)
            .sensors(flag("sensors", given.sensors)?)
            .every_child(flag("every_child", given.every_child)?)
            .excluding(&excluded);
        let (Some(accepts), context) = (given.accepts, given.context) else { return run(world, filter) };
        let test =
            |found: ColliderRef| accepts(context, found.body().to_c(), found.handle().to_c(), found.user_data()) != 0;
        run(world, filter.only(&test))
    })
}

/// Fills in a filter that sees every collider that is not a sensor.
#[unsafe(no_mangle)]
pub extern "C" fn ds_query_filter_init(filter: PtrMut<DsQueryFilter>, size: usize) -> DsStatus {
    filter.init("filter", size)
}
