//! Carries register accesses over a serial line and across links, as letters.
//! `linkloom_registers::letter` has their format.
//!
//! ```text
//! links, clients ─ Doorway ─ Opener ─ Tray ─ Clerk ─ Dispatcher ─ links, clients
//!                                              └─ register bus
//! ```

mod clerk;
mod dispatcher;
mod doorway;
mod opener;
mod room;
mod serial;
mod symbol;
mod tray;
mod uart;

use clerk::Clerk;
use dispatcher::Dispatcher;
use doorway::Doorway;
use opener::Opener;
pub use room::Mailroom;
pub use serial::{SerialPort, UartPins};
use symbol::PORT_BITS;
pub use symbol::{CLOSE, OPEN, Symbol};
pub use tray::Tray;
use uart::{DIVISOR_BITS, UartReceiver, UartSender};
