use super::*;
use crate::dispatch;
use crate::math::Bounded;

#[test]
fn gather_and_scatter_transpose_at_every_level() {
    fn check<I: Isa>(isa: I) {
        let rows: [Row; BLOCK] = std::array::from_fn(|row| Row(std::array::from_fn(|k| (8 * row + k) as f32)));
        let columns = isa.gather(|lane| &rows[lane]);
        for lane in 0..I::LANES {
            assert_eq!(columns.map(|column| column.lane(lane)), rows[lane].0);
        }
        let mut back = [Row::default(); BLOCK];
        isa.scatter(columns, |lane, row| back[lane] = row);
        assert_eq!(back[..I::LANES], rows[..I::LANES]);
    }
    for cpu in Cpu::all() {
        dispatch!(cpu, isa => check(isa));
    }
}

#[test]
fn max_and_min_follow_the_scalar_rule_for_zeros_and_nan() {
    let values = std::hint::black_box([0.0, -0.0, 1.0, -1.0, f32::INFINITY, f32::NEG_INFINITY, f32::NAN, -f32::NAN]);
    for cpu in Cpu::all() {
        for (a, b) in values.iter().flat_map(|&a| values.map(|b| (a, b))) {
            let got = dispatch!(cpu, isa => [isa.splat(a).at_least(b).lane(0), isa.splat(a).at_most(b).lane(0)]);
            assert_eq!(got.map(f32::to_bits), [a.at_least(b), a.at_most(b)].map(f32::to_bits), "{cpu:?} {a} {b}");
        }
    }
}
