//! A row whose cells share one text, so that filling it again allocates nothing.

#[derive(Clone, Debug)]
pub struct Packed<Slot> {
    /// As a spreadsheet program numbers it, from 1.
    pub number: u32,
    /// How much of the sheet has been read, from 0 to 1.
    pub progress: f32,
    pub(crate) text: String,
    pub(crate) slots: Vec<Slot>,
}

impl<Slot> Default for Packed<Slot> {
    fn default() -> Self {
        Self { number: 0, progress: 0.0, text: String::new(), slots: Vec::new() }
    }
}

impl<Slot: Clone> Packed<Slot> {
    /// Keeps its own allocations.
    pub(crate) fn copy_from(&mut self, other: &Self) {
        (self.number, self.progress) = (other.number, other.progress);
        self.text.clone_from(&other.text);
        self.slots.clone_from(&other.slots);
    }

    /// In bytes.
    pub(crate) fn size(&self) -> usize {
        self.text.len() + size_of_val(self.slots.as_slice())
    }
}
