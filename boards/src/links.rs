//! Joins the core's symbol ports or raw ports to the transceivers' lanes.

use anyhow::Result;
use linkloom_catalogue::Kind;
use linkloom_cores::lane::{ChannelShape, SoftLanes};
use linkloom_plan::Loopback;
use linkloom_verilog::assembly::{Assembly, Library, Part, Tap};
use linkloom_verilog::dialect::Word;

use crate::glue::Tuner;
use crate::sheet::level;
use crate::transceiver::{Added, Wanted};

/// Whether the core sends line bits, and not symbols.
pub fn has_raw_ports(top: &Assembly) -> bool {
    top.try_tap("core.line0_tx_raw").is_some()
}

/// A bit for each link that is up, or each tester that is locked.
pub fn link_up(top: &Assembly) -> Tap {
    let mut ports = ["core.link_up", "core.locked", "core.channel_up"].into_iter();
    (ports.find_map(|pin| top.try_tap(pin))).expect("every core with links shows their state")
}

pub fn join(
    library: &mut Library,
    top: &mut Assembly,
    added: &Added,
    wanted: &Wanted,
) -> Result<()> {
    let count: usize = added.lanes.len();
    if has_raw_ports(top) {
        let up: Tap = link_up(top);
        for lane in 0..count {
            let is_deaf: Tap = up.bit(lane.min(up.width() - 1)).inverted();
            join_raw(
                top,
                &format!("core.line{lane}_"),
                lane,
                &is_deaf,
                added,
                wanted,
            );
        }
    } else if top.try_tap("core.phy_tx_data").is_some() {
        join_symbols(library, top, "phy", 0..count, added, wanted)?;
    } else {
        for lane in 0..count {
            join_symbols(
                library,
                top,
                &format!("phy{lane}"),
                lane..lane + 1,
                added,
                wanted,
            )?;
        }
    }
    tune(library, top, added, wanted)
}

fn join_symbols(
    library: &mut Library,
    top: &mut Assembly,
    port: &str,
    lanes: std::ops::Range<usize>,
    added: &Added,
    wanted: &Wanted,
) -> Result<()> {
    let rx_align: Tap = top.tap(&format!("core.{port}_rx_align"));
    let mut far_sides: Vec<String> = added.lanes[lanes.clone()].to_vec();
    if wanted.is_raw {
        let shape: ChannelShape = ChannelShape {
            bytes: wanted.settings.bytes,
            lanes: lanes.len(),
            delay: 0,
        };
        let name: String = format!("{port}_pcs");
        top.add(&name, &library.block(&SoftLanes::new(shape))?);
        top.connect(
            &name,
            &[
                ("clk", &added.word_clk),
                ("rst", &top.tap("word_clock.word_rst")),
            ],
        );
        for (index, lane) in lanes.enumerate() {
            join_raw(
                top,
                &format!("{name}.phy{index}_"),
                lane,
                &rx_align,
                added,
                wanted,
            );
        }
        far_sides = vec![format!("{name}.lanes_")];
    }
    for (index, side) in far_sides.iter().enumerate() {
        top.drive(&format!("{side}rx_align"), &rx_align);
        for signal in ["tx_data", "tx_k", "rx_invert"] {
            let whole: Tap = top.tap(&format!("core.{port}_{signal}"));
            let share: usize = whole.width() / far_sides.len();
            top.drive(
                &format!("{side}{signal}"),
                &whole.bits(index * share, share),
            );
        }
    }
    for signal in ["rx_data", "rx_k", "rx_error", "fault"] {
        let heard: Tap = Tap::join(
            far_sides
                .iter()
                .map(|side| top.tap(&format!("{side}{signal}"))),
        );
        top.drive(&format!("core.{port}_{signal}"), &heard);
    }
    Ok(())
}

/// `near` is what the pins of a raw port begin with.
fn join_raw(
    top: &mut Assembly,
    near: &str,
    lane: usize,
    is_deaf: &Tap,
    added: &Added,
    wanted: &Wanted,
) {
    let far: &str = &added.lanes[lane];
    let sent: Tap = top.tap(&format!("{near}tx_raw"));
    top.drive(&format!("{far}tx_raw"), &sent);
    top.drive(&format!("{far}rx_align"), is_deaf);
    let rx_clk: Tap = top.name_wire(&format!("{far}rx_clk"), &format!("link{lane}_rx_clk"));
    // No setting of the DCUA is known to loop back, so the fabric does.
    let loops_here: bool =
        wanted.board.transceiver == Kind::Dcua && wanted.settings.loopback == Loopback::Parallel;
    let heard: [Tap; 3] = match loops_here {
        true => [added.word_clk.clone(), sent, level(false)],
        false => [
            rx_clk,
            top.tap(&format!("{far}rx_raw")),
            top.tap(&format!("{far}rx_lost")),
        ],
    };
    for (signal, value) in ["rx_clk", "rx_raw", "rx_lost"].into_iter().zip(&heard) {
        top.drive(&format!("{near}{signal}"), value);
    }
}

/// Lets the registers override each lane's pre-emphasis, if the core has such registers.
fn tune(library: &mut Library, top: &mut Assembly, added: &Added, wanted: &Wanted) -> Result<()> {
    let has_port = |link: &usize| top.try_tap(&format!("core.tuning{link}_is_set")).is_some();
    let links: usize = (0..added.lanes.len()).take_while(has_port).count();
    for link in 0..links {
        let [is_set, tuned] =
            ["is_set", "preemphasis"].map(|it| top.tap(&format!("core.tuning{link}_{it}")));
        let part: Part = library.block(&Tuner::new(Word::new(
            tuned.width(),
            wanted.settings.preemphasis,
        )))?;
        let name: String = format!("tuner{link}");
        top.add(&name, &part);
        top.connect(
            &name,
            &[
                ("clk", &added.word_clk),
                ("is_set", &is_set),
                ("tuned", &tuned),
            ],
        );
        // Bonded lanes are one link.
        for lane in added
            .lanes
            .chunks(added.lanes.len() / links)
            .nth(link)
            .unwrap_or_default()
        {
            top.drive(
                &format!("{lane}preemphasis"),
                &top.tap(&format!("{name}.chosen")),
            );
        }
    }
    Ok(())
}
