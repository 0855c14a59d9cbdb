//! Two different boards' top levels, cabled together bit by bit over stand-ins for their transceivers.

use linkloom_code8b10b::{Disparity, Symbol, disparity_after};
use linkloom_tools::{Tool, run};
use serde_json::Value;

use super::primitives::{stand_in, stand_in_file};
use super::{design, generate, sources, tool};
use crate::sandbox::Sandbox;

const AURORA: &str = "core = 'aurora'\nuser_module = 'talker.v'\ncontrol.enabled = false";

struct Pair {
    sandbox: Sandbox,
    files: Vec<String>,
}

impl Pair {
    /// Each board's keys, for the top of its design.
    fn new(boards: [(&str, &str); 2]) -> Self {
        let sandbox = Sandbox::new();
        let mut files: Vec<String> = ["serdes.v", "bench.v", "talker.v"].map(String::from).into();
        files
            .iter()
            .for_each(|name| sandbox.write(name, stand_in_file(name)));
        let mut primitives = String::new();
        for kind in ["GT_CUSTOM", "GT11", "GTXE2_CHANNEL", "DCUA"] {
            primitives += &stand_in(kind, &stand_in_file(&format!("{kind}.vh")));
        }
        primitives += &stand_in("GT11CLK_MGT", "assign SYNCLK1OUT = MGTCLKP && !MGTCLKN;");
        primitives += &stand_in("IBUFDS_GTE2", "assign O = I && !IB && !CEB;");
        primitives += &stand_in("EXTREFB", "assign REFCLKO = REFCLKP && !REFCLKN;");
        sandbox.write("primitives.v", primitives);
        files.push("primitives.v".into());
        write_code_tables(&sandbox);

        let mut instances = String::new();
        for (side, (board, keys)) in boards.into_iter().enumerate() {
            let manifest = generate(&sandbox, board, &design(board, keys));
            instances += &instance(side, board, &manifest["board"]);
            files.extend(sources(board, &manifest));
        }
        sandbox.write("boards.vh", instances);
        Pair { sandbox, files }
    }

    /// Plants a fault in a generated file.
    fn replace(&self, file: &str, old: &str, new: &str) {
        let text = self.sandbox.read(file);
        assert!(text.contains(old), "no {old} in:\n{text}");
        self.sandbox.write(file, text.replace(old, new));
    }

    fn simulate(&self, defines: &[&str], options: &[&str]) -> Result<String, String> {
        let mut compile = tool(&self.sandbox, Tool::Iverilog);
        run(compile
            .args(["-g2012", "-s", "bench", "-o", "bench"])
            .args(defines)
            .args(&self.files))
        .unwrap();
        let outcome = run(tool(&self.sandbox, Tool::Vvp)
            .args(["-n", "bench"])
            .args(options));
        outcome.map_err(|error| error.to_string())
    }

    #[track_caller]
    fn passes(&self, defines: &[&str], options: &[&str]) -> String {
        let log = self
            .simulate(defines, options)
            .unwrap_or_else(|log| panic!("{log}"));
        println!("{log}");
        assert!(log.contains("passed"), "{log}");
        log
    }
}

fn write_code_tables(sandbox: &Sandbox) {
    let (mut encoded, mut decoded) = (String::new(), String::new());
    for before in Disparity::BOTH {
        let after = |group: u16| u16::from(disparity_after(group, before).is_positive());
        for code in 0..512_u16 {
            let (byte, k) = (code as u8, code > 255);
            let group = Symbol { byte, k }.encode(before).unwrap_or(0);
            encoded += &format!("{:x}\n", after(group) << 10 | group);
        }
        for group in 0..1024 {
            let flags = match (Symbol::decode(group, before), Symbol::decode_either(group)) {
                (Some(_), _) => 0,
                (None, Some(_)) => 1,
                (None, None) => 2,
            };
            let symbol = Symbol::decode_either(group)
                .map_or(0, |it| u16::from(it.k) << 8 | u16::from(it.byte));
            decoded += &format!("{:x}\n", after(group) << 11 | flags << 9 | symbol);
        }
    }
    sandbox.write("encoded.hex", encoded);
    sandbox.write("decoded.hex", decoded);
}

/// A board in `bench.v`, with its oscillators.
fn instance(side: usize, board: &str, project: &Value) -> String {
    let (system_mhz, reference_mhz, lit) = match board {
        "kc705" => (200, 125.0, ""),
        "ecpix5" => (100, 100.0, "!"),
        _ => (100, 125.0, ""),
    };
    let reference_mhz = reference_mhz * [1.0001, 0.9999][side];
    let connect = |pad: &Value| {
        let port = pad["port"].as_str().unwrap();
        let wire = match port {
            "clock_in" | "clock_p" => "system#",
            "clock_n" => "!system#",
            "reset" => "pressed[#]",
            "reset_n" => "!pressed[#]",
            "uart_rx" | "node_id0" => "1'b1",
            "led1" => "leds#[0]",
            "led2" => "leds#[1]",
            "led3" => "leds#[2]",
            _ if port.starts_with("link0_") => &format!("{}[#]", &port[6..]),
            _ if port.starts_with("reference_") && port.ends_with("_p") => "reference#",
            _ if port.starts_with("reference_") => "!reference#",
            _ => "",
        };
        format!(".{port}({wire})")
    };
    let pads: Vec<_> = project["pads"]
        .as_array()
        .unwrap()
        .iter()
        .map(connect)
        .collect();
    let text = format!(
        "wire system#, reference#;\nwire [2:0] leds#;\n\
         oscillator @({system_mhz}) crystal# (system#);\n\
         oscillator @({reference_mhz}) reference_crystal# (reference#);\n\
         assign {{up[#], error[#], ok[#]}} = leds# ^ {{3{{{lit}1'b0}}}};\n\
         {board}__board board# ({});\n",
        pads.join(", ")
    );
    text.replace('#', &side.to_string()).replace('@', "#")
}

#[test]
fn an_ml310_and_an_ml410_exchange_frames_while_the_idle_transceivers_run() {
    let pair = Pair::new([("ml310", AURORA), ("ml410", AURORA)]);
    let log = pair.passes(&["-DBYTES=2"], &["+long"]);
    assert_eq!(log.matches("keeps running").count(), 15, "{log}");
}

#[test]
fn a_kc705_and_an_ecpix5_recover_from_a_pulled_cable_and_the_button() {
    Pair::new([("kc705", AURORA), ("ecpix5", AURORA)]).passes(&["-DBYTES=2"], &["+disturb"]);
}

#[test]
fn nodes_on_an_ecpix5_and_an_ml310_exchange_frames_on_their_own_oscillators() {
    let node = "core = 'node'\nuser_module = 'talker.v'\nrouter.ports = 1\n\
        network = { topology = 'full', size = 2 }\nendpoint.user_clock = true\n";
    let numbered = format!("{node}node_id = 0");
    let strapped = format!("{node}node_id = ['A1']\nnode_id_standard = 'LVCMOS25'");
    Pair::new([("ecpix5", &numbered), ("ml310", &strapped)]).passes(&["-DBYTES=2", "-DNODE"], &[]);
}

#[test]
fn raw_testers_on_a_kc705_and_an_ecpix5_lock_to_each_other() {
    let bert = "core = 'bert'\ncontrol.enabled = false\nbert = { channels = 1, mode = 'raw', patterns = 'prbs7' }";
    Pair::new([("kc705", bert), ("ecpix5", bert)]).passes(&["-DBYTES=2"], &[]);
}

#[test]
fn an_ml410_and_a_kc705_exchange_frames_four_bytes_at_a_time() {
    let wide = format!("{AURORA}\nlink.bytes = 4");
    Pair::new([("ml410", &wide), ("kc705", &wide)]).passes(&["-DBYTES=4"], &[]);
}

#[test]
fn the_stand_ins_catch_a_wrong_byte_order_and_an_early_reset() {
    let pair = Pair::new([("ml310", AURORA), ("kc705", AURORA)]);
    pair.replace("bench.v", "#400e6", "#25e6");
    pair.passes(&["-DBYTES=2"], &[]);
    let failure = || pair.simulate(&["-DBYTES=2"], &[]).unwrap_err();
    let lane = "ml310/board/ml310__gt_custom_lane.v";
    pair.replace(
        lane,
        "stage_sent_data[7:0], stage_sent_data[15:8]",
        "stage_sent_data",
    );
    pair.replace(lane, "stage_sent_k[0], stage_sent_k[1]", "stage_sent_k");
    assert!(
        failure().contains("no traffic after configuration"),
        "{}",
        failure()
    );

    pair.replace(
        "kc705/board/kc705__tx_reset.v",
        "AWAITS2 = 4'd1",
        "AWAITS2 = 4'd0",
    );
    pair.replace(
        "kc705/board/kc705__tx_reset.v",
        "LENGTH2 = 4'd5",
        "LENGTH2 = 4'd1",
    );
    assert!(
        failure().contains("tx_rule: the reset ended too early"),
        "{}",
        failure()
    );
}
