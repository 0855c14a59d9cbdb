//! The global count's carries, which no cluster runs long enough to reach.

use linkloom_cores::time::Count;

use crate::support::{library, verilog};

#[test]
fn every_carry_moves_all_bits_on_one_edge() {
    let library = library(&verilog(&Count::new()));
    let [step, loads, upper, count] =
        ["step", "loads", "upper", "count"].map(|it| library.pin(it).unwrap());
    for full in 0..8_u8 {
        let mut model = library.instantiate();
        model.set(upper, u32::MAX);
        let mut steps = [0, 0];
        let parts = (0..3).filter(|part| full >> part & 1 == 1);
        let mut right = parts
            .map(|part| 0x1ffff_u64 << (13 + 17 * part))
            .sum::<u64>();
        for (cycle, next) in [0, 0, 8180]
            .into_iter()
            .chain([1, 2, 0, 2].repeat(5))
            .enumerate()
        {
            model.set(loads, if cycle == 0 { full } else { 0 });
            model.set(step, next);
            model.settle();
            model.rise();
            steps = [steps[1], next];
            right = right.wrapping_add(steps[0]);
            assert_eq!(
                model.get(count) as u64,
                right,
                "parts {full:#b}, cycle {cycle}"
            );
        }
    }
}
