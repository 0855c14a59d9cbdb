//! A running model, whose ports are read and written in place.

use std::ffi::CString;
use std::fs::File;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use cxx::UniquePtr;
use linkloom_verilog::{Port, Rtl};

use super::bridge::ffi;
use super::compile::{self, BuildOptions};

const _: () = assert!(
    cfg!(target_endian = "little"),
    "wide ports are copied as bytes"
);

/// Waveforms are drawn at 156.25 MHz.
const HALF_PERIOD_PS: u64 = 3200;

type Constructor = unsafe extern "C" fn() -> *mut ffi::Model;

/// A compiled design, of which any number of models can run.
#[derive(Clone)]
pub struct Library {
    constructor: Constructor,
    ports: Arc<[Port]>,
    can_record: bool,
}

/// A port, looked up once. It is good for every model of one library.
#[derive(Clone, Copy, Debug)]
pub struct Pin(usize);

impl Library {
    pub fn build(rtl: &Rtl, options: BuildOptions) -> Result<Self> {
        let path = compile::shared_library(rtl, options)?;
        // SAFETY: the library is cpp/model.cpp, which defines this function with this type. It is
        // never unloaded, so the pointer stays good.
        let constructor: Result<Constructor, libloading::Error> = unsafe {
            libloading::Library::new(&path)
                .and_then(|library| Ok(*Box::leak(Box::new(library)).get(b"linkloom_new_model")?))
        };
        let constructor: Constructor = constructor.with_context(|| {
            format!(
                "cannot load {}: delete its folder to rebuild it",
                path.display()
            )
        })?;
        Ok(Self {
            constructor,
            ports: rtl.ports.clone().into(),
            can_record: options.wave,
        })
    }

    /// The port of this name, if the design has one.
    pub fn optional_pin(&self, name: &str) -> Option<Pin> {
        self.ports
            .iter()
            .position(|port| port.name == name)
            .map(Pin)
    }

    pub fn pin(&self, name: &str) -> Result<Pin> {
        let pin: Pin = self
            .optional_pin(name)
            .with_context(|| format!("the design has no port `{name}`"))?;
        ensure!(
            self.width(pin) <= 128,
            "port `{name}` is wider than 128 bits"
        );
        Ok(pin)
    }

    pub fn width(&self, pin: Pin) -> usize {
        self.ports[pin.0].width
    }

    /// A model in its state after configuration, with every input at zero.
    pub fn instantiate(&self) -> Model {
        // SAFETY: the constructor hands over a new object, whose virtual destructor frees it.
        let mut inner: UniquePtr<ffi::Model> = unsafe { UniquePtr::from_raw((self.constructor)()) };
        let slots = self.ports.iter().enumerate().map(|(index, port)| Slot {
            // SAFETY: the library was built from this list of ports.
            address: unsafe { inner.pin_mut().port(index) },
            // Verilator uses the smallest C integer that fits, or an array of 32-bit words.
            bytes: if port.width <= 64 {
                port.width.div_ceil(8).next_power_of_two()
            } else {
                4 * port.width.div_ceil(32)
            },
            mask: u128::MAX >> 128_usize.saturating_sub(port.width),
        });
        let slots: Vec<Slot> = slots.collect();
        let (clock, reset) = (self.optional_pin("clk"), self.optional_pin("rst"));
        let mut model: Model = Model {
            inner,
            slots,
            clock,
            reset,
            can_record: self.can_record,
            wave_time: None,
        };
        (0..self.ports.len()).for_each(|index| model.set(Pin(index), 0_u8));
        model
    }
}

#[derive(Clone, Copy)]
struct Slot {
    address: *mut u8,
    bytes: usize,
    mask: u128,
}

/// One instance of a design. A cycle is: [`set`](Self::set) the inputs, [`settle`](Self::settle),
/// [`get`](Self::get) the outputs, [`rise`](Self::rise).
pub struct Model {
    inner: UniquePtr<ffi::Model>,
    slots: Vec<Slot>,
    clock: Option<Pin>,
    reset: Option<Pin>,
    can_record: bool,
    wave_time: Option<u64>,
}

// SAFETY: a model owns its context and its ports, and Verilator lets any one thread step it.
unsafe impl Send for Model {}

impl Model {
    /// Bits that the port lacks are dropped.
    #[inline]
    pub fn set(&mut self, pin: Pin, value: impl Into<u128>) {
        let Slot {
            address,
            bytes,
            mask,
        } = self.slots[pin.0];
        let value: u128 = value.into() & mask;
        // SAFETY: the slot is `bytes` long, aligned for that size, and lives as long as `inner`.
        unsafe {
            match bytes {
                1 => address.write(value as u8),
                2 => address.cast::<u16>().write(value as u16),
                4 => address.cast::<u32>().write(value as u32),
                8 => address.cast::<u64>().write(value as u64),
                _ => address.copy_from_nonoverlapping(value.to_le_bytes().as_ptr(), bytes.min(16)),
            }
        }
    }

    #[inline]
    pub fn get(&self, pin: Pin) -> u128 {
        let Slot { address, bytes, .. } = self.slots[pin.0];
        // SAFETY: as in `set`.
        unsafe {
            match bytes {
                1 => address.read().into(),
                2 => address.cast::<u16>().read().into(),
                4 => address.cast::<u32>().read().into(),
                8 => address.cast::<u64>().read().into(),
                _ => {
                    let mut value: [u8; 16] = [0; 16];
                    address.copy_to_nonoverlapping(value.as_mut_ptr(), bytes.min(16));
                    u128::from_le_bytes(value)
                }
            }
        }
    }

    #[inline]
    pub fn is_high(&self, pin: Pin) -> bool {
        self.get(pin) != 0
    }

    /// Lowers `clk`, and lets the outputs follow the inputs.
    #[inline]
    pub fn settle(&mut self) {
        self.half_cycle(false);
    }

    /// Raises `clk`.
    #[inline]
    pub fn rise(&mut self) {
        self.half_cycle(true);
    }

    #[inline]
    fn half_cycle(&mut self, level: bool) {
        if let Some(clock) = self.clock {
            self.set(clock, level);
        }
        self.evaluate();
    }

    /// Lets the design follow its inputs. For one with several clocks, which are then
    /// [`set`](Self::set) like any other input.
    #[inline]
    pub fn evaluate(&mut self) {
        self.inner.pin_mut().eval();
        if let Some(time) = &mut self.wave_time {
            self.inner.pin_mut().dump_wave(*time);
            *time += HALF_PERIOD_PS;
        }
    }

    /// Holds `rst` for one cycle, which is all that a core needs.
    pub fn reset(&mut self) {
        let reset: Pin = self.reset.expect("every core has `rst`");
        self.set(reset, true);
        self.settle();
        self.rise();
        self.set(reset, false);
    }

    /// Records every signal from now on in an FST file, which is complete once the model is dropped.
    pub fn record(&mut self, path: &Path) -> Result<()> {
        ensure!(self.can_record, "this model was built without waveforms");
        // Verilator does not report a file that it cannot open.
        File::create(path).with_context(|| format!("cannot write {}", path.display()))?;
        let path: CString = CString::new(path.as_os_str().as_encoded_bytes())?;
        // SAFETY: `path` is a C string that outlives the call.
        unsafe { self.inner.pin_mut().open_wave(path.as_ptr()) };
        self.wave_time = Some(0);
        Ok(())
    }
}
