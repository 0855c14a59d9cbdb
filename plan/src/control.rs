//! The `[control]` section: registers, and the ways to them.

use serde::Serialize;

use crate::expect::{Refusal, flag, number, whole, word};
use crate::reader::Reader;

/// A UART that samples mid-bit needs this many cycles a bit, and allows this much error in its rate.
const FEWEST_CYCLES_A_BIT: f64 = 8.0;
const LARGEST_RATE_ERROR: f64 = 0.02;

/// What EDK gives a PowerPC's bus on these boards.
const USUAL_PLB_MHZ: f64 = 100.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Bus {
    Axi,
    Plb34,
    Plb46,
}

/// What a core can offer, and what its board asks for.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct ControlContext {
    pub clock_mhz: f64,
    pub has_board: bool,
    /// The user's own logic stands where the traffic generator would.
    pub has_user_module: bool,
    pub carries_frames: bool,
    /// It would, but for `link.mode`.
    pub is_stream: bool,
    /// Whether a tester on each link is an option.
    pub can_test: bool,
    pub can_tune: bool,
    pub awaits_number: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct ControlSettings {
    /// The UART's rate, if there is one.
    pub baud: Option<u32>,
    pub bus: Option<Bus>,
    /// The bus's own clock, unless it is on the core's.
    pub bus_mhz: Option<f64>,
    /// The processor on `bus` sends and receives frames.
    pub frames: bool,
    pub tester: bool,
    pub traffic: bool,
    /// The transceivers' pre-emphasis can change while they run.
    pub tuning: bool,
    /// The node's number comes from `linkloom ctl` alone.
    pub awaits_number: bool,
}

impl ControlSettings {
    /// `None` if the design has no registers.
    pub(crate) fn read(reader: &mut Reader, context: ControlContext) -> Option<Self> {
        let enabled: Option<bool> = reader.get("control.enabled", flag);
        let usual: bool = enabled.unwrap_or(context.has_board);
        let buses = [
            ("none", None),
            ("axi", Some(Bus::Axi)),
            ("plb34", Some(Bus::Plb34)),
            ("plb46", Some(Bus::Plb46)),
        ];
        let bus: Option<Bus> = reader.get("control.bus", word(&buses)).flatten();
        let bus_mhz: Option<f64> = reader.get("control.bus_mhz", number(10.0..=300.0));
        let is_plb: bool = matches!(bus, Some(Bus::Plb34 | Bus::Plb46));
        let baud: Option<u32> = reader.get("control.baud", |value| {
            let baud: u32 = whole(9600..=12_000_000)(value)?;
            let cycles: f64 = context.clock_mhz * 1e6 / f64::from(baud);
            let error: f64 = (cycles.round() / cycles - 1.0).abs();
            if cycles < FEWEST_CYCLES_A_BIT || error > LARGEST_RATE_ERROR {
                let reason: String = format!("cannot be made from {} MHz", context.clock_mhz);
                return Err(Refusal::new(reason, "write a lower rate, such as 115200"));
            }
            Ok(baud)
        });
        let uart: bool = (reader.get("control.uart", flag)).unwrap_or(usual || baud.is_some());
        let mut option = |is_possible: bool, key: &'static str, default: bool| {
            is_possible && reader.get(key, flag).unwrap_or(default)
        };
        let settings: ControlSettings = ControlSettings {
            baud: uart.then(|| baud.unwrap_or(115_200)),
            bus,
            bus_mhz: bus_mhz.or(is_plb.then_some(USUAL_PLB_MHZ)),
            frames: option(
                context.carries_frames,
                "control.frames",
                bus.is_some() && !context.is_stream,
            ),
            tester: option(context.can_test, "control.tester", usual),
            traffic: option(
                context.carries_frames,
                "control.traffic",
                usual && !context.has_user_module && !context.is_stream,
            ),
            tuning: context.can_tune,
            awaits_number: context.awaits_number,
        };
        for (key, is_set) in [
            ("control.frames", settings.frames),
            ("control.bus_mhz", bus_mhz.is_some()),
        ] {
            reader.refuse_if(
                is_set && bus.is_none() && !reader.was_refused("control.bus"),
                key,
                "needs a processor's bus",
                "write `bus = \"axi\"`, `\"plb34\"` or `\"plb46\"` in `[control]`",
            );
        }
        for (key, is_on) in [
            ("control.frames", settings.frames),
            ("control.traffic", settings.traffic),
        ] {
            reader.refuse_if(
                is_on && context.is_stream,
                key,
                "needs frames, and this link carries a stream",
                "remove it, or write `mode = \"framing\"` in `[link]`",
            );
        }
        reader.refuse_if(
            context.awaits_number && !uart && bus.is_none(),
            "control.uart",
            "is false, so nothing could give the nodes their numbers",
            "remove it, or take `node_id` from pins or a parameter",
        );
        let is_wanted: bool =
            uart || bus.is_some() || settings.tester || settings.traffic || context.awaits_number;
        reader.refuse_if(
            is_wanted && enabled == Some(false),
            "control.enabled",
            "is false, but other keys need the registers",
            "remove it, or those keys",
        );
        (usual || is_wanted).then_some(settings)
    }
}

/// Whether `name` is a port that a core can have with registers.
pub(crate) fn is_port(name: &str) -> bool {
    const AXI: &str = "aclk aresetn awaddr awvalid awready wdata wstrb wvalid wready bresp bvalid bready \
        araddr arvalid arready rdata rresp rvalid rready";
    const PLB: &str = "clk rst base point_to_point pavalid abort abus rnw be size transfer_type masterid \
        wrdbus addrack ssize wait rearbitrate wrdack wrcomp rddbus rddack rdcomp mbusy mrderr mwrerr";
    let groups = [
        ("", "irq"),
        ("traffic_", "ok error"),
        ("uart_", "rx tx divisor"),
        ("s_axi_", AXI),
        ("plb_", PLB),
    ];
    groups.iter().any(|(prefix, signals)| {
        (name.strip_prefix(prefix)).is_some_and(|rest| signals.split(' ').any(|it| it == rest))
    })
}
