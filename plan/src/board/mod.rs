//! The `board` key, and those that need one.

mod node_id;
mod transceivers;
mod user;

use linkloom_catalogue::{BUILT_IN, Board};

use crate::design::{Core, OpenFile};
use crate::expect::{Checked, Refusal, flag, number, text};
use crate::problem::{Problem, Source, quote};
use crate::raw::Value;
use crate::reader::Reader;
use crate::suggest::choose_from;
pub use node_id::NodeId;
pub use transceivers::{Loopback, Transceivers};
pub use user::UserModule;

/// The word clock of a 2-byte lane at 3.125 Gb/s.
const USUAL_CLOCK_MHZ: f64 = 156.25;

const LINK_KEYS: [&str; 8] = [
    "user_module",
    "leds_active_low",
    "transceiver.lanes",
    "transceiver.reference",
    "transceiver.reference_mhz",
    "transceiver.preemphasis",
    "transceiver.swing",
    "transceiver.loopback",
];

#[derive(Clone, Debug, PartialEq)]
pub struct BoardSettings {
    pub board: Board,
    /// The core's clock.
    pub clock_mhz: f64,
    /// A core without links has none, and is only timed.
    pub transceivers: Option<Transceivers>,
    pub node_id: Option<NodeId>,
    pub user_module: Option<UserModule>,
}

/// Comes before the core is read, since a board has its own default line rate.
pub(crate) fn read_board(reader: &mut Reader, open: &OpenFile) -> Option<Board> {
    let file: Source = reader.get("board", |value| board_file(value, open))?;
    let board: Result<Board, Problem> = Board::parse(file.text()).map_err(|flaw| {
        let mend: &str = "docs/board-files.md describes the format";
        (file.place(flaw.span)).problem(format!("in the board file, {}", flaw.message), mend)
    });
    let board: Board = board.map_err(|problem| reader.report([problem])).ok()?;
    reader.board_line_rate = board.default_line_rate_gbps;
    Some(board)
}

fn board_file(value: &Value, open: &OpenFile) -> Checked<Source> {
    let written: &str = text(value)?;
    let plain: String = written.replace('-', "").to_ascii_lowercase();
    if let Some((name, text)) = BUILT_IN.iter().find(|(name, _)| *name == plain) {
        return Ok(Source::new(name, text));
    }
    if plain.contains(['.', '/', '\\']) {
        return open(written).map_err(|error| {
            let mend: &str = "write its path, relative to the design file";
            Refusal::new(format!("cannot be read: {error}"), mend)
        });
    }
    let choices: String = choose_from(written, &BUILT_IN.map(|(name, _)| name));
    let mend: String = format!("{choices} (or write the path of a board file of your own)");
    Err(Refusal::new(format!("cannot be {}", quote(written)), mend))
}

/// Whether the design has the key, sound or not.
pub(crate) fn names_board(reader: &mut Reader) -> bool {
    reader.has("board")
}

impl BoardSettings {
    pub(crate) fn read(
        reader: &mut Reader,
        board: Option<&Board>,
        core: &Core,
        open: &OpenFile,
    ) -> Option<Self> {
        let Some(board) = board else {
            refuse_without_board(reader, core);
            return None;
        };
        let mut settings: BoardSettings = BoardSettings {
            board: board.clone(),
            clock_mhz: USUAL_CLOCK_MHZ,
            transceivers: None,
            node_id: None,
            user_module: None,
        };
        let Some(lane) = core.lane() else {
            let asked: Option<f64> = reader.get("clock_mhz", number(1.0..=1000.0));
            settings.clock_mhz = asked.unwrap_or(USUAL_CLOCK_MHZ);
            return Some(settings);
        };
        settings.clock_mhz = lane.clock_mhz();
        settings.transceivers = Transceivers::read(reader, board, core, lane);
        settings.user_module = reader.get("user_module", |value| UserModule::read(value, open));
        if let Core::Node { network, .. } = core {
            settings.node_id = Some(NodeId::read(reader, board, network.nodes));
        }
        if let Some(active_low) = reader.get("leds_active_low", flag) {
            (settings.board.leds.iter_mut()).for_each(|led| led.active_low = active_low);
        }
        Some(settings)
    }
}

/// If the board is only unreadable, these keys cannot be judged, and pass.
fn refuse_without_board(reader: &mut Reader, core: &Core) {
    let keys: Vec<&'static str> = match core {
        Core::Node { .. } => [&LINK_KEYS[..], &["node_id", "node_id_standard"]].concat(),
        _ if core.lane().is_some() => LINK_KEYS.to_vec(),
        _ => vec!["clock_mhz"],
    };
    let is_absent: bool = !names_board(reader);
    for key in keys {
        let mend: &str = "add a line such as `board = \"kc705\"` above the first section";
        let is_set: bool = reader.has(key);
        reader.refuse_if(is_set && is_absent, key, "needs a board", mend);
    }
}

/// One value, or a list of them.
fn items(value: &Value) -> &[Value] {
    match value {
        Value::List(items) => items,
        single => std::slice::from_ref(single),
    }
}
