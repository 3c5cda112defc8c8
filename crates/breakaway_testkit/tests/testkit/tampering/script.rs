//! Choices read from bytes. Past the end, every choice is the first.

pub(super) struct Script<'a>(pub &'a [u8]);

impl Script<'_> {
    pub(super) fn byte(&mut self) -> u8 {
        self.0.split_off_first().copied().unwrap_or(0)
    }

    pub(super) fn below(&mut self, end: u32) -> u32 {
        let high = if end > 256 { self.byte() } else { 0 };
        u32::from(u16::from_be_bytes([high, self.byte()])) % end.max(1)
    }

    pub(super) fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len() as u32) as usize]
    }
}
