use linkloom_code8b10b::Disparity::{Negative, Positive};
use linkloom_code8b10b::{COMMAS, Disparity, Symbol, disparity_after};

fn printed(symbol: Symbol, disparity: Disparity) -> String {
    let group = symbol.encode(disparity).unwrap();
    let bits: String = format!("{group:010b}").chars().rev().collect();
    format!("{} {}", &bits[..6], &bits[6..])
}

#[test]
fn code_groups_match_the_published_ones() {
    for (symbol, negative, positive) in [
        (Symbol::control(28, 0), "001111 0100", "110000 1011"),
        (Symbol::control(28, 2), "001111 0101", "110000 1010"),
        (Symbol::control(28, 3), "001111 0011", "110000 1100"),
        (Symbol::control(28, 4), "001111 0010", "110000 1101"),
        (Symbol::control(28, 5), "001111 1010", "110000 0101"),
        (Symbol::control(28, 6), "001111 0110", "110000 1001"),
        (Symbol::control(23, 7), "111010 1000", "000101 0111"),
        (Symbol::control(27, 7), "110110 1000", "001001 0111"),
        (Symbol::control(29, 7), "101110 1000", "010001 0111"),
        (Symbol::control(30, 7), "011110 1000", "100001 0111"),
        (Symbol::data(0, 0), "100111 0100", "011000 1011"),
        (Symbol::data(7, 3), "111000 1100", "000111 0011"),
        (Symbol::data(10, 2), "010101 0101", "010101 0101"),
        (Symbol::data(11, 7), "110100 1110", "110100 1000"),
        (Symbol::data(17, 7), "100011 0111", "100011 0001"),
    ] {
        assert_eq!(printed(symbol, Negative), negative);
        assert_eq!(printed(symbol, Positive), positive);
    }
}

/// The expected digest is this same fold over the output of the Python package encdec8b10b 1.0.
#[test]
fn every_code_group_matches_an_independent_encoder() {
    let mut digest = 0_u64;
    for symbol in Symbol::all() {
        for disparity in Disparity::BOTH {
            let group = symbol.encode(disparity).unwrap();
            let after = u16::from(disparity_after(group, disparity).is_positive());
            digest = digest
                .wrapping_mul(1_000_003)
                .wrapping_add((group | after << 10).into());
        }
    }
    assert_eq!(Symbol::all().count(), 256 + 12);
    assert_eq!(digest, 0xce76f2911196a82e);
}

#[test]
fn a_code_group_has_one_meaning() {
    for symbol in Symbol::all() {
        for disparity in Disparity::BOTH {
            let group = symbol.encode(disparity).unwrap();
            assert_eq!(Symbol::decode_either(group), Some(symbol));
        }
    }
}

#[test]
fn commas_appear_only_at_the_start_of_comma_symbols() {
    let symbols = || Symbol::all().filter(|&symbol| symbol != Symbol::control(28, 7));
    for (first, disparity) in symbols().flat_map(|symbol| Disparity::BOTH.map(|d| (symbol, d))) {
        let group = first.encode(disparity).unwrap();
        for second in symbols() {
            let next = second.encode(disparity_after(group, disparity)).unwrap();
            let bits = u32::from(group) | u32::from(next) << 10;
            for offset in 0..10 {
                let expected = offset == 0 && first.k && [0x3c, 0xbc].contains(&first.byte);
                assert_eq!(COMMAS.contains(&((bits >> offset) as u16 & 0x7f)), expected);
            }
        }
    }
}
