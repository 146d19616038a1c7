//! `AlignedVec` against `Vec`.

use std::rc::Rc;

use drystone_tasks::{AlignedVec, Growable};

#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(align(256))]
struct Wide([usize; 3]);

#[test]
fn items_stay_aligned_and_whole_however_the_allocation_moves() {
    let (mut ours, mut reference, mut neighbours) = (AlignedVec::default(), Vec::new(), Vec::new());
    for round in 0..2000 {
        ours.reserve_exact(1 + round % 3);
        // Blocks of odd sizes keep the allocator from growing it in place, and vary the padding that it needs.
        neighbours.push(vec![0_u8; 1 + round * round % 9001]);
        ours.push(Wide([round, !round, 7 * round]));
        reference.push(Wide([round, !round, 7 * round]));
        assert_eq!(ours.as_ptr().addr() % 256, 0);
        assert!(*ours == *reference && ours.capacity() <= ours.len() + 2, "{round}");
    }
}

#[test]
fn a_copy_reuses_the_memory_that_is_there() {
    let items: Vec<_> = (0..100).map(|at| Wide([at; 3])).collect();
    let mut copy = AlignedVec::default();
    copy.assign(&[]);
    copy.assign(&items[..10]);
    copy.assign(&items);
    assert_eq!(*copy, *items);
    let address = copy.as_ptr();
    copy.assign(&items[40..]);
    assert_eq!((&*copy, copy.as_ptr()), (&items[40..], address));
}

#[test]
fn each_item_is_dropped_once() {
    let shared = Rc::new(());
    // The filter hides the length, so it grows as it is filled.
    let ours: AlignedVec<_> = (0..100).filter(|at| at % 2 == 0).map(|_| Rc::clone(&shared)).collect();
    assert_eq!(Rc::strong_count(&shared), 51);
    drop(ours);
    assert_eq!(Rc::strong_count(&shared), 1);
}

#[test]
#[should_panic(expected = "address space")]
fn a_capacity_that_overflows_is_refused() {
    AlignedVec::<Wide>::default().reserve_exact(usize::MAX / 256 + 2);
}
