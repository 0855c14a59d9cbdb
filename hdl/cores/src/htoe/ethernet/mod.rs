//! The carrier that is Ethernet: addresses, and a 10 Gb/s MAC for frames of whole words.

mod addresses;
mod checksum;
mod xgmii;

pub use addresses::Addresses;
pub use xgmii::{XgmiiPort, XgmiiReceiver, XgmiiSender};
