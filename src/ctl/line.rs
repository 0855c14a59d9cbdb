//! The serial port: sends a request until its reply comes back.

use std::fs::File;
use std::hash::{BuildHasher, RandomState};
use std::io::{self, ErrorKind, Read, Write};
use std::os::fd::{AsRawFd, BorrowedFd};
use std::os::unix::fs::FileTypeExt;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use linkloom_registers::WORD_BYTES;
use linkloom_registers::letter::{Order, Reply, Request, Unframer, frame};
use serialport::{ClearBuffer, SerialPort, TTYPort};

const FEWEST_ATTEMPTS: usize = 3;
/// A letter this short gets over a cable that spoils nearly every long one, if it is tried often.
/// The number is even, so that a counter's two words stay together.
pub const FEW_ACCESSES: usize = 4;
const SHORT_LETTER_ATTEMPTS: usize = 10;
/// More than a USB adapter holds bytes back for.
const SHORTEST_WAIT: Duration = Duration::from_millis(100);
/// Each attempt waits this much longer than the one before.
const BACKOFF: f64 = 1.15;

/// Why the last attempt came to nothing.
#[derive(Clone, Copy)]
pub enum Miss {
    Silence,
    /// The link at this position in its path is not up.
    Returned(usize),
}

struct Attempt {
    path: Vec<u8>,
    tag: u32,
    sent: Instant,
    /// A measure of the time that it should take.
    work: f64,
    was_returned: bool,
}

pub struct Line {
    port: TTYPort,
    pub device: String,
    baud: u32,
    pub patience: Duration,
    unframer: Unframer,
    tag: u32,
    /// Seconds for each unit of work, at the slowest of late. A simulation is far slower than its
    /// baud rate, by no factor that can be known beforehand.
    pace: Option<f64>,
    bytes_heard: usize,
    has_echoed: bool,
}

impl Line {
    pub fn open(device: &str, baud: u32, patience: Duration) -> Result<Self> {
        let port: TTYPort = open_alone(device, baud)
            .with_context(|| format!("cannot use {device} as a serial port"))?;
        port.clear(ClearBuffer::Input)?;
        Ok(Self {
            port,
            device: device.to_owned(),
            baud,
            patience,
            unframer: Unframer::default(),
            tag: random(),
            pace: None,
            bytes_heard: 0,
            has_echoed: false,
        })
    }

    /// The values of the orders up to the first that failed, or `None` if no reply came.
    /// `next_path` is asked before each attempt.
    pub fn ask(
        &mut self,
        orders: &[Order],
        mut next_path: impl FnMut(Option<Miss>) -> Vec<u8>,
    ) -> Result<Option<Vec<u32>>> {
        let started: Instant = Instant::now();
        let (mut attempts, mut miss): (Vec<Attempt>, Option<Miss>) = (Vec::new(), None);
        let fewest: usize = match self.pace {
            Some(_) if orders.len() <= FEW_ACCESSES => SHORT_LETTER_ATTEMPTS,
            _ => FEWEST_ATTEMPTS,
        };
        while attempts.len() < fewest || started.elapsed() < self.patience {
            let path: Vec<u8> = next_path(miss);
            let returned = attempts
                .iter()
                .filter(|it| it.was_returned && it.path == path);
            if returned.count() == FEWEST_ATTEMPTS {
                break;
            }
            let reply = self.attempt(orders, path, &mut attempts);
            miss = match reply.with_context(|| format!("lost {}", self.device))? {
                Some(Reply::Answered(values)) => return Ok(Some(values)),
                Some(Reply::Returned { hop }) => Some(Miss::Returned(hop)),
                None => Some(Miss::Silence),
            };
        }
        Ok(None)
    }

    /// An answer to an earlier attempt will do, since every access may be repeated.
    fn attempt(
        &mut self,
        orders: &[Order],
        path: Vec<u8>,
        attempts: &mut Vec<Attempt>,
    ) -> io::Result<Option<Reply>> {
        self.tag = self.tag.wrapping_add(1);
        let (tag, sent) = (self.tag, Instant::now());
        let letter: Vec<u8> = Request {
            path: &path,
            orders,
            tag,
        }
        .encode();
        let bytes: f64 = (letter.len() + WORD_BYTES as usize * orders.len()) as f64;
        // Any letter takes as long as many bytes, and a hop about half as long as the serial line.
        let work: f64 = (bytes + 100.0) * (1.0 + path.len() as f64 / 2.0);
        let expected: f64 =
            (self.pace).map_or(self.patience.as_secs_f64() / 4.0, |pace| 3.0 * pace * work);
        let silences: usize = attempts.iter().filter(|it| !it.was_returned).count();
        let wait: f64 = (SHORTEST_WAIT.as_secs_f64() + expected) * BACKOFF.powi(silences as i32);
        let deadline: Instant =
            sent + Duration::from_secs_f64(wait + 20.0 * bytes / f64::from(self.baud));
        attempts.push(Attempt {
            path,
            tag,
            sent,
            work,
            was_returned: false,
        });

        self.port.set_timeout(deadline - sent)?;
        unless_timed_out(self.port.write_all(&frame(&letter)))?;
        while let Some(left) = deadline.checked_duration_since(Instant::now()) {
            for heard in self.listen(left)? {
                self.has_echoed |= heard == letter;
                for attempt in attempts.iter_mut() {
                    let request: Request = Request {
                        path: &attempt.path,
                        orders,
                        tag: attempt.tag,
                    };
                    match request.read_reply(&heard) {
                        Some(reply @ Reply::Answered(_)) => {
                            let pace: f64 = attempt.sent.elapsed().as_secs_f64() / attempt.work;
                            self.pace = Some(pace.max(0.9 * self.pace.unwrap_or(0.0)));
                            return Ok(Some(reply));
                        }
                        Some(returned) if attempt.tag == tag => {
                            attempt.was_returned = true;
                            return Ok(Some(returned));
                        }
                        _ => {}
                    }
                }
            }
        }
        Ok(None)
    }

    /// The letters that the next bytes complete.
    fn listen(&mut self, longest: Duration) -> io::Result<Vec<Vec<u8>>> {
        let mut bytes: [u8; 4096] = [0; 4096];
        self.port.set_timeout(longest)?;
        let count: usize = unless_timed_out(self.port.read(&mut bytes))?;
        self.bytes_heard += count;
        let letters = bytes[..count]
            .iter()
            .filter_map(|&byte| self.unframer.push(byte));
        Ok(letters.collect())
    }

    /// Why nothing on this port has ever answered.
    pub fn diagnose(&self) -> String {
        let Self {
            device,
            baud,
            bytes_heard,
            ..
        } = self;
        if self.has_echoed {
            format!(
                "{device} sends back what it is sent: its wires are looped, or it leads to a \
                 console and not to a linkloom design"
            )
        } else if *bytes_heard > 0 {
            format!(
                "{device} sent {bytes_heard} bytes of garbage and no reply: is it another device, \
                 or is the design's rate not {baud} baud?"
            )
        } else {
            format!(
                "{device} is silent: check that this is the board's port, that the FPGA is \
                 configured and out of reset, and that its design has a UART at {baud} baud"
            )
        }
    }
}

pub fn random() -> u32 {
    RandomState::new().hash_one(()) as u32
}

fn open_alone(device: &str, baud: u32) -> Result<TTYPort> {
    const BUSY: &str = "another program is using it";
    if !std::fs::metadata(device)?.file_type().is_char_device() {
        bail!("it is not a device");
    }
    // The library's own exclusive mode outlives the process on a pseudo-terminal.
    let port: TTYPort = match serialport::new(device, baud).exclusive(false).open_native() {
        Ok(port) => port,
        Err(error) if error.kind == serialport::ErrorKind::NoDevice => bail!("{BUSY} ({error})"),
        Err(error) => return Err(error.into()),
    };
    // SAFETY: `port` keeps the descriptor open while it is borrowed.
    let descriptor: BorrowedFd = unsafe { BorrowedFd::borrow_raw(port.as_raw_fd()) };
    // The lock belongs to what both descriptors share, so it lasts as long as the port.
    File::from(descriptor.try_clone_to_owned()?)
        .try_lock()
        .context(BUSY)?;
    Ok(port)
}

/// A wait that ran out, or that a signal cut short, is no error.
fn unless_timed_out<T: Default>(result: io::Result<T>) -> io::Result<T> {
    result.or_else(|error| match error.kind() {
        ErrorKind::TimedOut | ErrorKind::Interrupted => Ok(T::default()),
        _ => Err(error),
    })
}
