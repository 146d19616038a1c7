//! Who may reach which part of some shared arrays.
//!
//! A [`SharedRows`](crate::SharedRows) or [`SharedItems`](crate::SharedItems) can be read by any thread but opens only
//! with a [`Permit`]. Permits come from one [`Arbiter`], which is borrowed mutably while any exists. So the permits
//! that exist together are those of one parallel for, and it makes them disjoint. An invariant lifetime `'id` ties
//! arrays and permits to their arbiter at no cost, as in `GhostCell`.

use std::marker::PhantomData;
use std::ops::Range;

use crate::{Block, Run, Stage, Team};

/// Stands for one arbiter.
pub(crate) type Brand<'id> = PhantomData<fn(&'id ()) -> &'id ()>;

/// A range whose test is one subtraction and one comparison.
#[derive(Clone, Copy)]
pub(crate) struct Span {
    pub start: usize,
    pub len: usize,
}

impl Span {
    pub const EMPTY: Self = Self { start: 0, len: 0 };
    pub const ALL: Self = Self { start: 0, len: usize::MAX };

    /// Panics unless the end fits in a key.
    fn of_keys(first_key: u32, items: Range<usize>) -> Self {
        assert!(items.end <= (u32::MAX - first_key) as usize);
        Self { start: first_key as usize + items.start, len: items.len() }
    }

    #[inline(always)]
    pub fn contains(self, value: usize) -> bool {
        value.wrapping_sub(self.start) < self.len
    }
}

/// One task's right to a part of an arbiter's arrays. It cannot leave its thread:
///
/// ```compile_fail,E0277
/// drystone_tasks::Arbiter::scope(|mut arbiter| {
///     arbiter.exclusive(|permit| std::thread::scope(|scope| _ = scope.spawn(|| drop(permit))));
/// });
/// ```
pub struct Permit<'id> {
    /// The keys whose items it may write, and those whose items any task may. The second is empty if it is alone.
    pub(crate) own_keys: Span,
    pub(crate) contested_keys: Span,
    /// The rows that it may use freely.
    pub(crate) rows: Span,
    /// The addresses of its blocks. It may read the rows that their ends name, and write those below `writable`.
    pub(crate) blocks: Span,
    pub(crate) writable: usize,
    brand: Brand<'id>,
    not_sync: PhantomData<*const ()>,
}

impl Permit<'_> {
    const EXCLUSIVE: Self = Self {
        own_keys: Span::ALL,
        contested_keys: Span::EMPTY,
        rows: Span::ALL,
        blocks: Span::ALL,
        writable: usize::MAX,
        brand: PhantomData,
        not_sync: PhantomData,
    };
}

/// How a parallel for is cut up.
#[derive(Clone, Copy)]
pub struct Split {
    /// The number of tasks.
    pub tasks: usize,
    /// So many tasks, below 128, are not worth stealing from a worker that has started on its own.
    pub reserved: u8,
    /// The key of the first item. The others count up from it.
    pub first_key: u32,
}

/// The one source of permits for some shared arrays.
///
/// ```
/// use drystone_tasks::{Arbiter, SharedRows};
///
/// let mut numbers = [1, 2];
/// Arbiter::scope(|mut arbiter| {
///     let rows = SharedRows::new(&mut numbers, 2);
///     arbiter.exclusive(|permit| rows.open(permit).all()[0].set(3));
/// });
/// assert_eq!(numbers, [3, 2]);
/// ```
///
/// A second arbiter cannot open the same array:
///
/// ```compile_fail,E0521
/// # use drystone_tasks::{Arbiter, SharedRows};
/// # let mut numbers = [1, 2];
/// Arbiter::scope(|mut arbiter| {
///     let rows = SharedRows::new(&mut numbers, 2);
///     arbiter.exclusive(|permit| rows.open(permit).all()[0].set(3));
///     Arbiter::scope(|mut other| other.exclusive(|permit| rows.open(permit).all()[0].set(4)));
/// });
/// ```
///
/// A view cannot outlive its permit:
///
/// ```compile_fail
/// # use drystone_tasks::{Arbiter, SharedRows};
/// # let mut numbers = [1, 2];
/// Arbiter::scope(|mut arbiter| {
///     let rows = SharedRows::new(&mut numbers, 2);
///     arbiter.exclusive(|permit| rows.open(permit)).all()[0].set(3);
/// });
/// ```
pub struct Arbiter<'id>(Brand<'id>);

impl Arbiter<'_> {
    /// Calls `body` with an arbiter whose `'id` is no other's.
    pub fn scope<R>(body: impl for<'id> FnOnce(Arbiter<'id>) -> R) -> R {
        body(Arbiter(PhantomData))
    }
}

impl<'id> Arbiter<'id> {
    /// Calls `work` on this thread with a permit for everything.
    #[inline]
    pub fn exclusive<R>(&mut self, work: impl FnOnce(&Permit<'id>) -> R) -> R {
        work(&Permit::EXCLUSIVE)
    }

    /// Calls `work` with a worker's number and runs that cover `items`. Each item brings its key, and its own
    /// `rows_per_item` rows.
    #[inline]
    pub fn for_each_run<T: Send>(
        &mut self,
        team: Team,
        split: Split,
        (items, rows_per_item): (&mut [T], usize),
        work: impl Fn(usize, &Permit<'id>, Run<T>) + Sync,
    ) {
        let contested_keys = Span::of_keys(split.first_key, 0..items.len());
        assert!(items.len().checked_mul(rows_per_item).is_some());
        // With no items no key is contested, so there must be one task only.
        let tasks = split.tasks.min(items.len());
        team.for_each_run(tasks, split.reserved, (items, &mut [(); 0]), move |worker, (first, run), _| {
            let permit = Permit {
                own_keys: Span::of_keys(split.first_key, first..first + run.len()),
                contested_keys,
                rows: Span { start: first * rows_per_item, len: run.len() * rows_per_item },
                blocks: Span::EMPTY,
                ..Permit::EXCLUSIVE
            };
            work(worker, &permit, (first, run));
        });
    }

    /// Shares out a stage whose blocks are of two kinds. `items` has one item for each block of the first kind, and
    /// then for each of the second. Each block brings its key, and the rows that its ends name.
    #[inline]
    pub fn for_each_block<B: Block, T: Send, U: Send>(
        &mut self,
        team: Team,
        split: Split,
        (stage, items): (Stage<B>, (&mut [T], &mut [U])),
        work_on_first: impl Fn(&Permit<'id>, &[B], &mut [T]) + Sync,
        work_on_second: impl Fn(&Permit<'id>, &[B], &mut [U]) + Sync,
    ) {
        let (Stage { blocks, writable }, middle) = (stage, items.0.len());
        assert_eq!(blocks.len().checked_sub(middle), Some(items.1.len()));
        let contested_keys = Span::of_keys(split.first_key, 0..blocks.len());
        let grant = move |first: usize, count: usize| {
            let own = &blocks[first..first + count];
            let permit = Permit {
                own_keys: Span::of_keys(split.first_key, first..first + count),
                contested_keys,
                rows: Span::EMPTY,
                blocks: Span { start: own.as_ptr().addr(), len: size_of_val(own) },
                writable,
                ..Permit::EXCLUSIVE
            };
            (permit, own)
        };
        team.for_each_run(split.tasks, split.reserved, items, move |_, (first, of_first), (second, of_second)| {
            if !of_first.is_empty() {
                let (permit, own) = grant(first, of_first.len());
                work_on_first(&permit, own, of_first);
            }
            if !of_second.is_empty() {
                let (permit, own) = grant(middle + second, of_second.len());
                work_on_second(&permit, own, of_second);
            }
        });
    }
}

/// Kept out of line, so that a check costs a kernel one comparison.
#[cold]
#[inline(never)]
pub(crate) fn refuse() -> ! {
    panic!("a task reached for an item that is not its own")
}
