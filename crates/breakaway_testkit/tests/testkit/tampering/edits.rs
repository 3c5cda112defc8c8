//! Changes at the level of bits, since few fields of a datagram begin on a byte.

use super::script::Script;

pub(super) fn edit(bytes: &[u8], script: &mut Script<'_>) -> Vec<u8> {
    let mut bits: Vec<bool> = bytes.iter().copied().flat_map(bits_of).collect();
    for _ in 0..=script.below(4) {
        let at = script.below(bits.len() as u32) as usize;
        let up_to = |len: usize| at..bits.len().min(at + len);
        let (old, new): (_, Vec<bool>) = match script.below(8) {
            0 => (up_to(1), bits[up_to(1)].iter().map(|bit| !bit).collect()),
            1 | 2 => {
                let more = bits[at..].iter().skip(7).step_by(8);
                let groups = 1 + more.take_while(|&&more| more).count();
                (up_to(8 * groups), varint(near_a_power_of_two(script)))
            }
            3 => {
                let new = noise(script);
                (up_to(new.len()), new)
            }
            4 => (up_to(script.below(64) as usize), noise(script)),
            5 => (at..bits.len(), [noise(script), noise(script)].concat()),
            6 => {
                let len = script.byte().into();
                let raw = std::iter::repeat_with(|| script.byte()).take(len);
                (at..bits.len(), raw.flat_map(bits_of).collect())
            }
            _ => (at..at, bits[up_to(script.byte().into())].to_vec()),
        };
        bits.splice(old, new);
    }
    let byte_of = |bits: &[bool]| bits.iter().rev().fold(0, |byte, &bit| byte << 1 | u8::from(bit));
    bits.chunks(8).map(byte_of).collect()
}

fn bits_of(byte: u8) -> [bool; 8] {
    std::array::from_fn(|bit| byte >> bit & 1 == 1)
}

fn noise(script: &mut Script<'_>) -> Vec<bool> {
    let len = script.below(64) as usize;
    std::iter::repeat_with(|| script.byte()).flat_map(bits_of).take(len).collect()
}

fn near_a_power_of_two(script: &mut Script<'_>) -> u64 {
    (1u64 << script.below(57)).saturating_add_signed(script.pick(&[0, -1, 1, -2]))
}

fn varint(value: u64) -> Vec<bool> {
    let groups = std::iter::successors(Some(value), |&rest| (rest >= 128).then_some(rest >> 7));
    groups.flat_map(|rest| bits_of(rest as u8 & 127 | u8::from(rest >= 128) << 7)).collect()
}
