//! A pass over the awake bodies that threads share.

use drystone_tasks::Team;
use smallvec::SmallVec;

use super::bodies::MovingBody;

const MOST_JOBS: usize = 32;
/// Fewer are not worth handing to another thread.
const MIN_SLOTS_PER_JOB: usize = 1024;

/// One job's slots, the records from `first` to the last of them, and room for a result of each.
struct Run<'a> {
    slots: &'a [u32],
    first: u32,
    movers: &'a mut [MovingBody],
    results: &'a mut [u32],
    count: usize,
}

/// Visits the record of each slot in a rising list, and replaces `results` with what the visits return, in order.
#[inline(always)]
pub(super) fn filter_map(
    team: Team,
    (mut movers, slots): (&mut [MovingBody], &[u32]),
    results: &mut Vec<u32>,
    visit: impl Fn(u32, &mut MovingBody) -> Option<u32> + Sync,
) {
    let length = slots.len().div_ceil(if team.size() > 1 { MOST_JOBS } else { 1 }).max(MIN_SLOTS_PER_JOB);
    results.resize(slots.len(), 0);
    let (mut runs, mut first) = (SmallVec::<[_; MOST_JOBS]>::new(), 0);
    for (slots, results) in slots.chunks(length).zip(results.chunks_mut(length)) {
        let end = slots[slots.len() - 1] + 1;
        let own;
        (own, movers) = movers.split_at_mut((end - first) as usize);
        runs.push(Run { slots, first, movers: own, results, count: 0 });
        first = end;
    }
    team.for_each(&mut runs, |_, run| {
        let mut count = 0;
        for &slot in run.slots {
            if let Some(result) = visit(slot, &mut run.movers[(slot - run.first) as usize]) {
                (run.results[count], count) = (result, count + 1);
            }
        }
        run.count = count;
    });
    let counts: SmallVec<[_; MOST_JOBS]> = runs.into_iter().map(|run| run.count).collect();
    let mut total = 0;
    for (index, count) in counts.into_iter().enumerate() {
        if total < index * length {
            results.copy_within(index * length..index * length + count, total);
        }
        total += count;
    }
    results.truncate(total);
}
