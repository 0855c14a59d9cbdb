//! The keys that go with a board, board files of the user's, and the user's module.

use linkloom_tools::{Tool, run};

use super::{BOARDS, ROOT, design, example, generate, sources, texts, tool};
use crate::sandbox::Sandbox;

fn board_file(board: &str) -> String {
    std::fs::read_to_string(format!("{ROOT}/boards/catalogue/data/{board}.toml")).unwrap()
}

#[test]
fn what_a_board_cannot_do_is_refused_with_its_cause() {
    let sandbox = Sandbox::new();
    BOARDS
        .into_iter()
        .for_each(|board| sandbox.write(&format!("{board}.toml"), example(board)));
    sandbox.write(
        "two.v",
        "module a; endmodule // module two\nmodule b; endmodule",
    );
    sandbox.write("kc705.v", "module mine; endmodule");
    let cases: &[(&str, &[&str])] = &[
        (
            "ecpix5 router.ports=2",
            &["asks for 2 transceivers", "ECPIX-5 has 1"],
        ),
        ("ml310 router.ports=9", &["ML310 has 8"]),
        (
            "kc705 memory.host=axi",
            &["`node_id` cannot be \"ctl\" beside `[memory]`"],
        ),
        (
            "kc705 control.uart=false",
            &["nothing could give the nodes their numbers"],
        ),
        ("kc705 router.ports=3", &["`transceiver.lanes` names 2"]),
        (
            "ecpix5 link.line_rate_gbps=3.125",
            &["cannot make from 100 MHz", "1.6, 2, 2.5"],
        ),
        (
            "ml310 link.line_rate_gbps=2.5",
            &["cannot make from 156.25 MHz", "one of: 3.125"],
        ),
        ("ml410 transceiver.reference_mhz=100", &["no line rate"]),
        (
            "kc705 transceiver.reference_mhz=156.25",
            &["`onboard` runs at 125 MHz"],
        ),
        (
            "kc705 transceiver.reference=sma",
            &["`transceiver.reference_mhz` must be set"],
        ),
        (
            "ml310 transceiver.reference=top_brefclk",
            &["none that reaches the lane `mgt16`"],
        ),
        (
            "ml410 transceiver.reference=['mgtclk102','mgtclk105']",
            &["several"],
        ),
        ("kc705 transceiver.lanes=['sfp','SFP']", &["twice"]),
        (
            "kc705 transceiver.lanes=['sfp','smaa']",
            &["did you mean `sma`"],
        ),
        ("ml310 transceiver.swing=650", &["400, 500, 600, 700, 800"]),
        ("kc705 transceiver.preemphasis=32", &["0 to 31"]),
        (
            "ecpix5 transceiver.loopback=serial",
            &["not built for the DCUA"],
        ),
        ("ml310 link.bytes=4", &["not built for the GT_CUSTOM"]),
        ("kc705 board=kc750", &["did you mean `kc705`"]),
        ("kc705 board=mine.toml", &["cannot be read", "mine.toml"]),
        ("kc705 node_id=4", &["from 0 to 3"]),
        (
            "kc705 node_id=['Y1','Y2']",
            &["`node_id_standard` must be set", "schematic"],
        ),
        (
            "kc705 node_id_standard=LVCMOS25 --set node_id=['Y1','m19']",
            &["M19, which is the UART"],
        ),
        (
            "kc705 node_id_standard=LVCMOS25 --set node_id=['Y1']",
            &["4 nodes need 2"],
        ),
        (
            "kc705 node_id_standard=LVCMOS25 --set node_id=['Y1','Y2]']",
            &["is not a pin"],
        ),
        (
            "kc705 user_module=absent.v",
            &["cannot be read", "user_template.v"],
        ),
        ("kc705 user_module=two.v", &["which module"]),
        ("kc705 user_module=kc705.v", &["called `kc705`"]),
        ("kc705 name=word_clk", &["has a signal called `word_clk`"]),
    ];
    for (case, phrases) in cases {
        sandbox
            .run(&format!(
                "generate {}",
                case.replacen(' ', ".toml --set ", 1)
            ))
            .is_refused(phrases);
    }
    assert!(!sandbox.path("build").exists());

    sandbox.write("bare.toml", "name = 'a'\ncore = 'bert'\nboard = 'ML410'");
    let missing = [
        "`transceiver.lanes` must be",
        "`transceiver.reference` must be",
        "`transceiver.reference_mhz` must be",
        "schematic",
        "mgt102a",
    ];
    sandbox.run("check bare.toml").is_refused(&missing);
    sandbox.write(
        "bare.toml",
        "name = 'a'\ncore = 'aurora'\nuser_module = 'two.v'",
    );
    sandbox
        .run("check bare.toml")
        .is_refused(&["`user_module` needs a board"]);
}

#[test]
fn a_board_brings_its_own_line_rate_and_check_says_what_is_unconfirmed() {
    let sandbox = Sandbox::new();
    sandbox.write("a.toml", "name = 'a'\ncore = 'aurora'\nboard = 'ECPIX-5'");
    let report = sandbox.run("check a.toml --json").json();
    assert_eq!(report["board"]["transceivers"]["pll"]["gbps"], 2.5);
    sandbox.write("b.toml", example("ml310"));
    let printed = sandbox.run("check b.toml").succeeds();
    assert!(
        printed.contains("unconfirmed    which reference inputs"),
        "{printed}"
    );
}

#[test]
fn the_driver_and_loopback_keys_reach_each_primitive() {
    let sandbox = Sandbox::new();
    for (board, keys, file, expected) in [
        (
            "ml310",
            "preemphasis = 3\nswing = 800\nloopback = 'serial'",
            "gt_custom_lane",
            &[
                ".TX_PREEMPHASIS(3)",
                ".TX_DIFF_CTRL(800)",
                ".LOOPBACK(2'd2)",
            ][..],
        ),
        (
            "ml410",
            "preemphasis = 9\nswing = 20\nloopback = 'parallel'",
            "gt11_lane_a",
            &[
                ".TXPOST_TAP_DAC(5'b01001)",
                ".TXDAT_TAP_DAC(5'b10100)",
                ".LOOPBACK(2'd1)",
            ],
        ),
        (
            "kc705",
            "swing = 12\nloopback = 'serial'",
            "gtx_lane",
            &[
                ".TXDIFFCTRL(4'd12)",
                ".LOOPBACK(3'd2)",
                ".CPLL_FBDIV(5)",
                ".CPLL_FBDIV_45(4)",
            ],
        ),
        ("kc705", "preemphasis = 7", "tuner", &["DESIGNED=5'd7"]),
        (
            "ecpix5",
            "swing = 8",
            "dcua_dual",
            &[
                ".CH0_TDRV_SLICE4_CUR(\"0b01\")",
                ".CH0_TDRV_SLICE4_SEL(\"0b01\")",
            ],
        ),
        (
            "ecpix5",
            "loopback = 'parallel'",
            "board",
            &[".phy0_rx_raw(phy_pcs_phy0_tx_raw)"],
        ),
    ] {
        generate(&sandbox, board, &(design(board, "core = 'aurora'") + keys));
        let text = sandbox
            .read(&format!("{board}/board/{board}__{file}.v"))
            .replace(' ', "");
        expected
            .iter()
            .for_each(|it| assert!(text.contains(it), "no {it} in:\n{text}"));
    }
}

#[test]
fn a_board_file_of_the_users_needs_no_rust() {
    let sandbox = Sandbox::new();
    let second = "{ name = 'Two', site = 'dcu1_ch1', tx = ['a1', 'a2'], rx = ['a3', 'a4'] }, ";
    let mine = board_file("ecpix5")
        .replace("lanes = [{", &format!("lanes = [{second}{{"))
        .replace("[\"sata\"]", "['sata', 'two']");
    sandbox.write(
        "boards/mine.toml",
        format!("\u{feff}{}", mine.replace('\n', "\r\n")),
    );
    generate(
        &sandbox,
        "m",
        "name = 'm'\ncore = 'aurora'\nboard = 'boards/mine.toml'\nlink.lanes = 2",
    );
    assert!(
        sandbox
            .read("m/constraints/m.lpf")
            .contains("LOCATE COMP \"link1_tx_p\" SITE \"A1\"")
    );
    assert_eq!(
        sandbox
            .read("m/board/m__dcua_dual.v")
            .matches("_HDINP")
            .count(),
        2
    );

    for (board, old, new, phrase) in [
        ("ecpix5", "um5g-85k", "LFE5UM5G-85F", "one of: um-25k"),
        ("ecpix5", "speed = 8", "speed = 7", "no speed grade 7"),
        (
            "kc705",
            ", config_voltage = 2.5",
            "",
            "needs `config_voltage`",
        ),
        (
            "kc705",
            "negative = \"AD11\", ",
            "",
            "needs its `negative` pin",
        ),
        (
            "ecpix5",
            "format = 1",
            "format = 2\nnovelty = 1",
            "in format 2, and this linkloom reads format 1",
        ),
        ("ecpix5", "R26", "K23", "K23 is both the clock and the UART"),
        ("ecpix5", "\"dcua\"", "\"gth\"", "not one of gt_custom"),
        (
            "ecpix5",
            "clock_mhz",
            "clock_mz",
            "unknown field `clock_mz`",
        ),
        (
            "ecpix5",
            "um5g-85k",
            "85k; reboot",
            "is not made of letters",
        ),
        ("ecpix5", "DCU1_CH0", "DCU2_CH0", "needs a `site`"),
        ("ecpix5", "dark3", "led3", "cannot be called `led3`"),
        ("ml410", "GT11_X0Y7", "GT11_X0Y9", "the other half"),
        (
            "kc705",
            "[\"onboard\"]",
            "[\"crystal\"]",
            "not among the `references`",
        ),
    ] {
        sandbox.write("boards/mine.toml", board_file(board).replace(old, new));
        sandbox
            .run("check m.toml")
            .is_refused(&["boards/mine.toml:", phrase]);
    }
}

#[test]
fn the_template_fits_its_top_level_and_the_users_files_survive() {
    let sandbox = Sandbox::new();
    let keys = "core = 'node'\nnode_id = 0\nrouter.ports = 1\nnetwork = { topology = 'full', size = 2 }\n\
        endpoint = { count = 2, user_clock = true }\ncontrol.bus = 'axi'\n";
    generate(&sandbox, "k", &design("kc705", keys));
    let mine = sandbox.read("k/user_template.v") + "// Mine.\n";
    sandbox.write("k/rtl/kc705_user.v", &mine);
    sandbox.write("widths.vh", "");
    let keys = format!("{keys}user_module = ['k/rtl/kc705_user.v', 'widths.vh']");
    let manifest = generate(&sandbox, "k", &design("kc705", &keys));

    assert_eq!(sandbox.read("k/rtl/kc705_user.v"), mine);
    let listed: Vec<_> = texts(&manifest["board"]["user_files"]).collect();
    assert_eq!(listed, ["rtl/kc705_user.v", "../widths.vh"]);
    let top = sandbox.read("k/board/kc705__board.v").replace(' ', "");
    assert!(top.contains(".s1_axis_tdata(user_m1_axis_tdata)"), "{top}");
    let kinds = ["GTXE2_CHANNEL", "IBUFDS_GTE2", "IBUFGDS", "BUFG"];
    sandbox.write(
        "declared.v",
        kinds
            .map(|kind| super::primitives::stand_in(kind, ""))
            .concat(),
    );
    let mut compile = tool(&sandbox, Tool::Iverilog);
    compile.args([
        "-g2001",
        "-Wall",
        "-s",
        "kc705__board",
        "declared.v",
        "k/rtl/kc705_user.v",
    ]);
    assert_eq!(run(compile.args(sources("k", &manifest))).unwrap(), "");
}

#[test]
fn with_a_plb_the_pcore_holds_the_transceivers_and_its_crossings_are_constrained() {
    let sandbox = Sandbox::new();
    generate(
        &sandbox,
        "m",
        &design("ml310", "core = 'aurora'\ncontrol.bus = 'plb46'"),
    );
    let pcore = "m/edk/pcores/ml310_pcore_v1_00_a";
    let ports = sandbox.read(&format!("{pcore}/data/ml310_pcore_v2_1_0.mpd"));
    assert!(
        ports.contains("PORT link0_tx_p") && ports.contains("PORT irq"),
        "{ports}"
    );
    let constraints = sandbox.read("m/edk/ml310.ucf");
    for line in [
        "INST \"*/u_link0/u_gt\" LOC = GT_X1Y0;",
        "FROM \"plb_clk\" TO \"word_clk\"",
    ] {
        assert!(constraints.contains(line), "{constraints}");
    }
    let kinds = ["GT_CUSTOM", "IBUFGDS", "BUFG"];
    sandbox.write(
        "declared.v",
        kinds
            .map(|kind| super::primitives::stand_in(kind, ""))
            .concat(),
    );
    let mut compile = tool(&sandbox, Tool::Iverilog);
    let folder = format!("{pcore}/hdl/verilog");
    compile.args(["-g2001", "-s", "ml310_pcore", "-y", &folder, "declared.v"]);
    assert_eq!(
        run(compile.arg(format!("{folder}/ml310_pcore.v"))).unwrap(),
        ""
    );
}
