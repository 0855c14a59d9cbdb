//! A board's top level.

use anyhow::Result;
use linkloom_catalogue::{Board, Kind, Level, Pin};
use linkloom_cores::primitives::Synchroniser;
use linkloom_plan::{BoardSettings, NodeId, Transceivers};
use linkloom_verilog::assembly::{Assembly, BlackBox, Library, Part, Tap};
use linkloom_verilog::dialect::Word;
use linkloom_verilog::{Direction, Port};

use crate::glue::{Lights, Timebase, WordClock};
use crate::links;
use crate::sheet::{Sheet, level};
use crate::transceiver::{self, Added, Common, Wanted};
use crate::user::{self, UserPort};

pub const NODE_ID: &str = "NODE_ID";

/// Whether a top level stands alone, or inside a processor system.
#[derive(Clone, Copy)]
pub enum Setting {
    Alone,
    /// It takes the oscillator from the system's clock net, and has the core's bus as ports.
    Embedded {
        bus_mhz: f64,
    },
}

/// For a core without links: a harness with one bit in and one out, which is only timed.
pub fn around_harness(settings: &BoardSettings, harness: &str) -> Sheet {
    let board: &Board = &settings.board;
    let summary: String = format!(
        "Puts the core on the {}'s FPGA, to be timed at {} MHz. It is not meant to be loaded.",
        board.name, settings.clock_mhz
    );
    let mut sheet: Sheet = Sheet::new(Assembly::new("board", &summary));
    let clock: Tap = sheet.oscillator(
        &board.clock,
        settings.clock_mhz,
        board.transceiver != Kind::Dcua,
    );
    let Pin { pin, standard, .. } = &board.uart_rx;
    let serial_in: Tap = sheet.input("serial_in", pin, standard, true);
    sheet
        .top
        .add_black_box("harness", BlackBox::new(harness, &[("serial_out", 1)]));
    sheet
        .top
        .connect("harness", &[("clk", &clock), ("serial_in", &serial_in)]);
    let Pin { pin, standard, .. } = &board.uart_tx;
    sheet.output(
        "serial_out",
        pin,
        standard,
        &sheet.top.tap("harness.serial_out"),
    );
    sheet
}

/// Also returns the ports that a module of the user's has, or would have.
pub fn around_core(
    library: &mut Library,
    core: &Part,
    settings: &BoardSettings,
    transceivers: &Transceivers,
    setting: Setting,
) -> Result<(Sheet, Vec<Port>)> {
    let board: &Board = &settings.board;
    let mut sheet: Sheet = Sheet::new(titled(settings, transceivers, setting));
    let system_clk: Tap = match setting {
        Setting::Alone => sheet.oscillator(
            &board.clock,
            board.clock_mhz,
            board.transceiver != Kind::Dcua,
        ),
        Setting::Embedded { .. } => sheet.top.input("system_clk", 1),
    };
    sheet.top.add("core", core);
    sheet
        .top
        .add("timebase", &library.block(&Timebase::new(board.clock_mhz))?);
    sheet
        .top
        .add("word_clock", &library.block(&WordClock::new())?);
    let button: Tap = match setting {
        Setting::Alone => plain_pins(&mut sheet, board),
        Setting::Embedded { .. } => sheet.top.input("system_rst", 1),
    };

    let wanted: Wanted = Wanted {
        board,
        settings: transceivers,
        word_mhz: settings.clock_mhz,
        is_raw: board.transceiver == Kind::Dcua || links::has_raw_ports(&sheet.top),
    };
    let added: Added = transceiver::add(library, &mut sheet, &wanted)?;
    let top: &mut Assembly = &mut sheet.top;
    let (word_clk, rst) = (&added.word_clk, top.tap("word_clock.word_rst"));
    top.connect("timebase", &[("clk", &system_clk), ("button", &button)]);
    let watched = [
        ("clk", &system_clk),
        ("rst", &top.tap("timebase.rst")),
        ("tick", &top.tap("timebase.tick")),
        ("is_steady", &added.is_steady),
        ("word_clk", word_clk),
    ];
    top.connect("word_clock", &watched);
    let common: Common = Common::new(&system_clk, top, word_clk);
    added
        .wrappers
        .iter()
        .for_each(|name| common.pass_to(top, name));
    top.connect("core", &[("clk", word_clk), ("rst", &rst)]);
    links::join(library, top, &added, &wanted)?;

    let mut given: Vec<(&str, Tap)> = vec![("clk", word_clk.clone()), ("rst", rst.clone())];
    if top.input_width("core.user_clk").is_some() {
        given.push(("user_clk", system_clk.clone()));
    }
    let number: Option<Tap> = node_id(library, &mut sheet, settings, word_clk)?;
    given.extend(number.map(|number| ("node_id", number)));
    for (name, value) in &given {
        sheet.top.drive(&format!("core.{name}"), value);
    }
    let mut bus_clocks = user::BUS_CLOCKS
        .map(|port| format!("core.{port}"))
        .into_iter();
    if let Some(pin) = bus_clocks.find(|pin| sheet.top.input_width(pin).is_some()) {
        sheet.top.drive(&pin, &system_clk);
        given.push(("bus_clk", system_clk.clone()));
    }
    let user_ports: Vec<UserPort> = user::ports(&sheet.top, &core.ports, given);
    match (setting, &settings.user_module) {
        (Setting::Alone, Some(module)) => {
            user::instantiate(&mut sheet.top, &module.name, &user_ports)
        }
        (Setting::Alone, None) => {}
        (Setting::Embedded { bus_mhz }, _) => {
            expose_bus(&mut sheet.top, core);
            // The system constrains both.
            sheet.clock("system_clk", board.clock_mhz, "system_clk");
            sheet.clock("plb_clk", bus_mhz, "plb_clk");
        }
    }
    uart(&mut sheet, board);
    leds(library, &mut sheet, board, &system_clk)?;
    for Port { name, width, .. } in sheet.top.loose_inputs("core") {
        let idle: Tap = Tap::constant(width, name.ends_with("_tready"));
        sheet.top.drive(&format!("core.{name}"), &idle);
    }
    Ok((sheet, user_ports.into_iter().map(|it| it.port).collect()))
}

fn titled(settings: &BoardSettings, transceivers: &Transceivers, setting: Setting) -> Assembly {
    let lanes: Vec<&str> = transceivers.lanes.iter().map(|lane| &*lane.name).collect();
    let (name, role) = match setting {
        Setting::Alone => ("board", "The top level for"),
        Setting::Embedded { .. } => (
            "embedded",
            "The core and its transceivers, for a processor system on",
        ),
    };
    let summary: String = format!(
        "{role} the {}. Its links run at {} Gb/s on: {}.\n\n\
         The core runs on the transceivers' word clock, `word_clk`, at {} MHz. The board's own \
         oscillator times the resets, so that they work while that clock is stopped.",
        settings.board.name,
        transceivers.pll.gbps,
        lanes.join(", "),
        settings.clock_mhz,
    );
    Assembly::new(name, &summary)
}

/// The reset pin and the board's fixed outputs. Returns whether the button is pressed.
fn plain_pins(sheet: &mut Sheet, board: &Board) -> Tap {
    let (reset, is_pressed) = match &board.reset {
        None => (level(false), level(false)),
        Some(Pin {
            pin,
            standard,
            active_low,
            ..
        }) => {
            let name: &str = if *active_low { "reset_n" } else { "reset" };
            let reset: Tap = sheet.input(name, pin, standard, *active_low);
            (
                reset.clone(),
                if *active_low { reset.inverted() } else { reset },
            )
        }
    };
    for output in &board.outputs {
        let value: Tap = match output.level {
            Level::Reset => reset.clone(),
            fixed => level(fixed == Level::High),
        };
        sheet.output(&output.name, &output.pin, &output.standard, &value);
    }
    is_pressed
}

fn node_id(
    library: &mut Library,
    sheet: &mut Sheet,
    settings: &BoardSettings,
    word_clk: &Tap,
) -> Result<Option<Tap>> {
    let width: usize = sheet.top.input_width("core.node_id").unwrap_or(0);
    Ok(match &settings.node_id {
        None | Some(NodeId::Ctl) => None,
        Some(NodeId::Parameter { default, .. }) => {
            Some(Tap::parameter(NODE_ID, Word::new(width, *default)))
        }
        Some(NodeId::Pins { pins, standard }) => {
            let strap = |(bit, pin)| sheet.input(&format!("node_id{bit}"), pin, standard, false);
            let straps: Tap = Tap::join(pins.iter().enumerate().map(strap));
            sheet
                .top
                .add("straps", &library.block(&Synchroniser::new(pins.len()))?);
            sheet
                .top
                .connect("straps", &[("clk", word_clk), ("unsettled", &straps)]);
            Some(sheet.top.tap("straps.settled").bits(0, width))
        }
    })
}

fn expose_bus(top: &mut Assembly, core: &Part) {
    for Port {
        name,
        direction,
        width,
    } in core.ports.iter().filter(|it| user::is_bus(&it.name))
    {
        let pin: String = format!("core.{name}");
        match direction {
            Direction::Output => top.output(name, &top.tap(&pin)),
            Direction::Input => {
                let value: Tap = top.input(name, *width);
                top.drive(&pin, &value);
            }
        }
    }
}

fn uart(sheet: &mut Sheet, board: &Board) {
    let (rx, tx) = (&board.uart_rx, &board.uart_tx);
    if let Some(sent) = sheet.top.try_tap("core.uart_tx") {
        let heard: Tap = sheet.input("uart_rx", &rx.pin, &rx.standard, true);
        sheet.top.drive("core.uart_rx", &heard);
        sheet.output("uart_tx", &tx.pin, &tx.standard, &sent);
    }
}

fn leds(library: &mut Library, sheet: &mut Sheet, board: &Board, system_clk: &Tap) -> Result<()> {
    let top: &mut Assembly = &mut sheet.top;
    let [ok, error] = ["ok", "error"].map(|verdict| {
        let sources = ["user.led", "core.traffic", "core.led"].into_iter();
        let mut found = sources.filter_map(|source| top.try_tap(&format!("{source}_{verdict}")));
        found.next().unwrap_or(level(false))
    });
    let link_up: Tap = links::link_up(top);
    top.add(
        "lights",
        &library.block(&Lights::new(ok.width(), link_up.width()))?,
    );
    let inputs = [
        ("clk", system_clk),
        ("tock", &top.tap("timebase.tock")),
        ("is_released", &top.tap("word_clock.is_released")),
        ("ok", &ok),
        ("error", &error),
        ("link_up", &link_up),
    ];
    top.connect("lights", &inputs);
    let lit: Tap = top.tap("lights.lit");
    for (index, led) in board.leds.iter().enumerate() {
        let value: Tap = if led.active_low {
            lit.bit(index).inverted()
        } else {
            lit.bit(index)
        };
        sheet.output(&format!("led{index}"), &led.pin, &led.standard, &value);
    }
    Ok(())
}
