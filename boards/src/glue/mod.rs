//! The logic between a core and its board.

mod lights;
mod sequence;
mod symbols;
mod timebase;
mod tuner;
mod word_clock;

pub use lights::Lights;
pub use sequence::{Sequence, Step};
pub use symbols::SymbolStage;
pub use timebase::Timebase;
pub use tuner::Tuner;
pub use word_clock::WordClock;
