//! A core's registers, and the ways to them.

mod bank;
pub mod bus;
mod counters;
mod decoder;
mod hub;
mod link_registers;
pub mod mail;
mod mail_port;
mod node_registers;
mod office;
mod shape;
mod tallies;
mod view;

pub use bank::{Bank, word};
pub use counters::{Counters, counter};
pub use decoder::Decoder;
pub use hub::{Hub, Splitter};
pub use link_registers::LinkRegisters;
pub use mail_port::{MAIL_BITS, MailPort, MailSlot};
pub use node_registers::{NodeRegisters, Numbering};
pub use office::Control;
pub use shape::{BusKind, ControlShape, CoreKind};
pub use tallies::Rate;
pub use view::{Tuning, ViewIn, ViewOut, ViewShape, state_up};
