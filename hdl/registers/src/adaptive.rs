//! Adaptive routing's register.

pub const CHOICE_NAMES: [&str; 4] = ["design", "round_robin", "random", "none"];

block! {
    /// Adaptive routing.
    ADAPTIVE at 0x3010, every 0x10, for Anyone;

    /// It may change under traffic.
    0x00 ReadWrite MODE {
        /// How an unordered frame chooses among equally good detours, or that it takes none.
        CHOICE: 0..2 = CHOICE_NAMES,
    }
}
