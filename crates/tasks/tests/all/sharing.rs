//! Arrays that tasks share: right colours and keys give the serial result, and wrong ones a panic.

use drystone_tasks::*;

use crate::kit::*;

const REFUSED: &str = "a task reached for an item that is not its own";

#[derive(Clone, Copy)]
struct Edges(Ends);

impl Block for Edges {
    fn ends(&self) -> &Ends {
        &self.0
    }
}

const BLOCKS: usize = 6;
/// The writable rows. One more follows, which all lanes may read.
const ROWS: usize = 2 * LANES * BLOCKS;

/// A ring of rows in two colours, and a third that ties every other row to the read-only one.
fn ring() -> Schedule<Edges> {
    let mut schedule = Schedule::default();
    for (colour, block) in (0..3).flat_map(|colour| (0..BLOCKS).map(move |block| (colour, block))) {
        let mut ends = Ends::filled(ROWS as u32);
        for lane in 0..LANES {
            let first = 2 * (lane * BLOCKS + block) + colour;
            (0..if colour < 2 { 2 } else { 1 }).for_each(|side| ends[side][lane] = ((first + side) % ROWS) as u32);
        }
        schedule.edit().push(Edges(ends));
    }
    schedule
}

fn check(schedule: &mut Schedule<Edges>, team: Team) -> Result<(), Conflict> {
    schedule.check(team, (0..3).map(|colour| (colour * BLOCKS..(colour + 1) * BLOCKS, ROWS)))
}

fn split(tasks: usize) -> Split {
    Split { tasks, reserved: 0, first_key: 10 }
}

fn mix(a: u64, b: u64) -> [u64; 2] {
    [a.wrapping_mul(3).wrapping_add(b), b.wrapping_mul(5) ^ a]
}

#[test]
fn stages_on_any_number_of_threads_give_what_a_plain_loop_gives() {
    let (mut schedule, start): (_, Vec<u64>) = (ring(), (0..=ROWS as u64).collect());
    let mut expected = start.clone();
    for _ in 0..20 {
        for (Edges(ends), lane) in schedule.iter().flat_map(|block| (0..LANES).map(move |lane| (block, lane))) {
            let [a, b] = [0, 1].map(|side| ends[side][lane] as usize);
            [expected[a], expected[b]] = mix(expected[a], expected[b]);
            expected[ROWS] = start[ROWS];
        }
        expected[..ROWS].iter_mut().for_each(|row| *row >>= 1);
    }
    for threads in 1..=3 {
        let mut numbers = start.clone();
        with_team(threads, |team| {
            check(&mut schedule, team).unwrap();
            Arbiter::scope(|mut arbiter| {
                let rows = SharedRows::new(&mut numbers, ROWS);
                for _ in 0..20 {
                    for colour in 0..3 {
                        let meeting = Meeting::of(threads.min(2));
                        let solve = |permit: &_, blocks: &[Edges], _: &mut [()]| {
                            meeting.attend();
                            for Edges(ends) in blocks {
                                let sides = [0, 1].map(|side| rows.open(permit).at_ends(ends, side, 0));
                                for lane in 0..LANES {
                                    let mixed = mix(sides[0].get(lane), sides[1].get(lane));
                                    (0..2).for_each(|k| {
                                        sides[k].cell(lane).into_iter().for_each(|row| row.set(mixed[k]))
                                    });
                                }
                            }
                        };
                        let stage = (schedule.stage(colour * BLOCKS), (&mut [(); 4][..], &mut [(); 2][..]));
                        arbiter.for_each_block(team, split(3), stage, solve, solve);
                    }
                    arbiter.for_each_run(team, split(4), (&mut [(); ROWS / 8], 8), |_, permit, (first, run)| {
                        let own = rows.open(permit).run(8 * first..8 * (first + run.len()));
                        own.iter().for_each(|row| row.set(row.get() >> 1));
                    });
                }
            });
        });
        assert_eq!(numbers, expected, "{threads} threads");
    }
}

#[test]
fn forged_colours_are_refused_and_their_stage_cannot_be_run() {
    for (block, side, lane) in (BLOCKS..2 * BLOCKS).flat_map(|block| [(block, 0, 1), (block, 1, 15)]) {
        let mut schedule = ring();
        let taken = schedule[BLOCKS].0[0][0];
        schedule.edit()[block].0[side][lane] = taken;
        assert_eq!(with_team(2, |team| check(&mut schedule, team)), Err(Conflict { blocks: BLOCKS..2 * BLOCKS }));
        assert!(panic_of(|| _ = schedule.stage(BLOCKS)).contains("must have passed the check"));
    }
}

#[test]
fn a_repeated_row_is_found_however_high_it_is() {
    for row in [0, 63, 64, 65_535, 65_536, 199_999, 200_000] {
        let (mut schedule, mut ends) = (Schedule::default(), Ends::filled(u32::MAX));
        ends[1][3] = row;
        schedule.edit().extend([Edges(ends); 2]);
        assert_eq!(schedule.check(Team::SOLO, [(0..2, 200_000)]).is_ok(), row == 200_000, "row {row}");
        assert_eq!(schedule.check(Team::SOLO, [(0..1, 200_000), (1..2, 200_000)]), Ok(()));
    }
}

#[test]
fn an_edit_undoes_the_check() {
    let mut schedule = ring();
    check(&mut schedule, Team::SOLO).unwrap();
    schedule.edit();
    assert!(panic_of(|| _ = schedule.stage(0)).contains("must have passed the check"));
}

#[test]
fn a_block_cannot_have_other_ends_checked_in_place_of_its_own() {
    #[derive(Clone, Copy)]
    struct Pointing<'a>(&'a Ends);
    impl Block for Pointing<'_> {
        fn ends(&self) -> &Ends {
            self.0
        }
    }
    let (harmless, mut schedule) = (Ends::filled(9), Schedule::default());
    schedule.edit().push(Pointing(&harmless));
    assert!(panic_of(|| _ = schedule.check(Team::SOLO, [(0..1, 4)])).contains("must be a field"));
}

#[test]
fn a_task_reaches_no_rows_but_its_own() {
    let (mut schedule, mut numbers) = (ring(), [0_u64; ROWS + 1]);
    check(&mut schedule, Team::SOLO).unwrap();
    let trespass = |rows: RowsView<u64>, own_rows: std::ops::Range<usize>| {
        let copy = schedule[0].0;
        let attempts: [&dyn Fn(); 6] = [
            &|| _ = rows.all(),
            &|| _ = rows.at_indices(&[0; LANES], 0),
            &|| _ = rows.at_ends(&copy, 0, 0),
            &|| _ = rows.at_ends(&schedule[BLOCKS].0, 0, 0),
            &|| _ = rows.run(own_rows.start..own_rows.end + 1),
            &|| _ = rows.run(own_rows.start.wrapping_sub(1)..own_rows.end + 8),
        ];
        attempts.into_iter().for_each(|attempt| assert_eq!(panic_of(attempt), REFUSED));
    };
    with_team(2, |team| {
        Arbiter::scope(|mut arbiter| {
            // Even rows that claim to be writable to the end are written only as far as the stage was checked.
            let rows = SharedRows::new(&mut numbers, ROWS + 1);
            arbiter.for_each_run(team, split(2), (&mut [(); 2], 8), |_, permit, (first, run)| {
                trespass(rows.open(permit), 8 * first..8 * (first + run.len()));
            });
            let stage = (schedule.stage(2 * BLOCKS), (&mut [(); BLOCKS][..], &mut [(); 0][..]));
            let work = |permit: &_, blocks: &[Edges], _: &mut [()]| {
                let rows = rows.open(permit);
                trespass(rows, 0..0);
                assert!(rows.at_ends(&blocks[0].0, 1, 0).cell(0).is_none());
                assert!(rows.at_ends(&blocks[0].0, 1, 0).cells(4).is_none());
                for block in &schedule[2 * BLOCKS..] {
                    if !blocks.as_ptr_range().contains(&std::ptr::from_ref(block)) {
                        assert_eq!(panic_of(|| _ = rows.at_ends(&block.0, 0, 0)), REFUSED);
                    }
                }
            };
            arbiter.for_each_block(team, split(2), stage, work, work);
        });
    });
}

#[test]
fn an_item_is_written_by_its_owner_alone_and_read_by_others_only_if_it_has_none() {
    // The tasks have the keys 10 to 12, and the last item has no key.
    let (mut counts, keys) = ([0; 7], [12, 9, 10, 13, 11, 10]);
    with_team(3, |team| {
        Arbiter::scope(|mut arbiter| {
            let (items, meeting) = (SharedItems::new(&mut counts, &keys), Meeting::of(3));
            arbiter.for_each_run(team, split(3), (&mut [(); 3], 0), |_, permit, (task, _)| {
                meeting.attend();
                let items = items.open(permit);
                for index in 0..7 {
                    if keys.get(index) == Some(&(10 + task as u32)) {
                        items.cell(index).set(items.get(index) + 1);
                        continue;
                    }
                    assert_eq!(panic_of(|| items.cell(index).set(9)), REFUSED);
                    assert_eq!(panic_of(|| _ = items.cells(&[index as u32])), REFUSED);
                    if !matches!(keys.get(index), Some(9 | 13)) {
                        assert_eq!(panic_of(|| _ = items.values(&[index as u32])), REFUSED);
                    }
                    match keys.get(index) {
                        Some(9 | 13) => assert_eq!(items.get(index), 0),
                        _ => assert_eq!(panic_of(|| _ = items.get(index)), REFUSED),
                    }
                }
            });
        });
    });
    assert_eq!(counts, [1, 0, 1, 0, 1, 1, 0]);
}

#[test]
fn a_parallel_for_over_nothing_makes_one_task_at_most() {
    let mut calls = [0];
    with_team(3, |team| {
        Arbiter::scope(|mut arbiter| {
            let items = SharedItems::new(&mut calls, &[10]);
            arbiter.for_each_run(team, split(3), (&mut [(); 0], 0), |_, permit, _| {
                let items = items.open(permit);
                items.cell(0).set(items.get(0) + 1);
            });
        });
    });
    assert_eq!(calls, [1]);
}

#[test]
fn key_ranges_are_written_side_by_side() {
    let (mut visits, keys): (_, Vec<u32>) = ([0; 90], (0..90).map(|index| index * 7 % 3).collect());
    let (mut rest, meeting) = (KeyRangeMut::new(&mut visits, &keys), Meeting::of(3));
    with_team(3, |team| {
        team.for_each(&mut [1, 2, 3].map(|end| rest.split_below(end)), |key, part| {
            meeting.attend();
            (0..90).filter(|&index| keys[index as usize] == key as u32).for_each(|index| *part.get(index) += 1);
        });
    });
    assert_eq!(visits, [1; 90]);
}
