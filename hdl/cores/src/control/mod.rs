//! A core's registers, and the ways to them.

mod bank;
pub mod bus;
mod decoder;
mod hub;
mod mail_port;
mod shape;

pub use bank::{Bank, word};
pub use decoder::Decoder;
pub use hub::{Hub, Splitter};
pub use mail_port::{MAIL_BITS, MailPort, MailSlot};
pub use shape::{BusKind, ControlShape, CoreKind};
