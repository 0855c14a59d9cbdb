//! Wiring blocks to black boxes, and the clock crossings of the result.

use linkloom_verilog::assembly::{Assembly, BlackBox, Library, Tap};
use linkloom_verilog::dialect::*;
use linkloom_verilog::{Fault, Options};

const OPTIONS: Options = Options {
    name: "dut",
    origin: "a test",
};

/// `second` takes `first` through some logic.
#[derive(LogicBlock, Default)]
struct Pair {
    first_clk: Signal<In, Clock>,
    second_clk: Signal<In, Clock>,
    data: Signal<In, Bits<4>>,
    parity: Signal<Out, Bit>,
    first: DFF<Bits<4>>,
    second: DFF<Bit>,
}

impl Logic for Pair {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, first_clk, first);
        clock!(self, second_clk, second);
        self.first.d.next = self.data.val();
        self.second.d.next = self.first.q.val().xor();
        self.parity.next = self.second.q.val();
    }
}

/// The core's second clock comes from a primitive, whose `D` is registered on the first.
fn around_pair(library: &mut Library, core: &linkloom_verilog::assembly::Part) -> Assembly {
    let mut pll = BlackBox::new("PLL", &[("OUT", 1)]);
    pll.set("MODE", "\"SLOW\"");
    pll.set("MODE", "\"FAST\"");
    pll.attributes.push(("LOC".into(), "\"PLL0\"".into()));
    pll.clock("REF", &["D"]);
    let mut wrapper = Assembly::new("wrapper", "");
    wrapper.add_black_box("pll", pll);
    let (clk, d) = (wrapper.input("clk", 1), wrapper.input("d", 1));
    wrapper.connect("pll", &[("REF", &clk), ("D", &d.inverted())]);
    wrapper.output("out", &wrapper.tap("pll.OUT"));
    let part = library.assembly(wrapper.clone()).unwrap();
    library.assembly(wrapper).unwrap();

    let mut top = Assembly::new("board", "A board.");
    let clk = top.input("pad_clk", 1);
    top.add("core", core);
    top.add("wrapper", &part);
    let fast = top.name_wire("wrapper.out", "fast_clk");
    top.connect("wrapper", &[("clk", &clk), ("d", &top.tap("core.parity"))]);
    top.connect("core", &[("first_clk", &clk), ("second_clk", &fast)]);
    top
}

#[test]
fn an_assembly_keeps_the_cores_files_and_lists_every_crossing() {
    let (mut library, core) = Library::around(&Pair::default(), OPTIONS).unwrap();
    let mut top = around_pair(&mut library, &core);
    top.drive("core.data", &Tap::parameter("SEED", Word::new(4, 9)));
    let top = library.assembly(top).unwrap();

    let rtl = library.emit(&top).unwrap();
    let names: Vec<_> = rtl.files.iter().map(|file| &file.name).collect();
    assert_eq!(names, ["dut.v", "dut__wrapper.v", "dut__board.v"]);
    assert_eq!(
        rtl.files[0],
        crate::translated(&Pair::default()).unwrap().files[0]
    );
    let primitive = "(* LOC = \"PLL0\" *)\n    PLL #(\n        .MODE (\"FAST\")\n    ) u_pll (";
    assert!(
        rtl.files[1].text.contains(primitive),
        "{}",
        rtl.files[1].text
    );
    let header = "module dut__board #(\n    parameter [3:0] SEED = 4'd9\n) (";
    assert!(rtl.files[2].text.contains(header), "{}", rtl.files[2].text);

    let clocking = library.clocking(&top);
    assert_eq!(Vec::from_iter(&clocking.clocks), ["fast_clk", "pad_clk"]);
    let crossings: Vec<_> = (clocking.crossings.iter())
        .map(|it| format!("{} > {}: {}", it.from, it.to, it.ends.join(" ")))
        .collect();
    let expected = [
        "pad_clk > fast_clk: u_core/second",
        "fast_clk > pad_clk: u_wrapper/u_pll/D",
    ];
    assert_eq!(crossings, expected);
}

#[test]
fn an_input_that_nothing_drives_is_refused() {
    let (mut library, core) = Library::around(&Pair::default(), OPTIONS).unwrap();
    let top = around_pair(&mut library, &core);
    let fault = library.assembly(top).unwrap_err().fault;
    assert_eq!(fault, Fault::Undriven("core.data".into()));
}
