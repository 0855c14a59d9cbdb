//! Brings levels from another clock domain into this one.
//!
//! Ports: `settled` follows `unsettled`. Each bit crosses on its own, so several make a number only
//! if one changes at a time.
//! Timing: 2 edges of `clock`. The path into `unsettled` needs a maximum-delay constraint.
//! Reset: none. It holds zeros after configuration.

use linkloom_verilog::dialect::*;

#[derive(LogicBlock, Default)]
pub struct Synchroniser {
    about: About,
    pub clock: Signal<In, Clock>,
    pub unsettled: Wire<In>,
    pub settled: Wire<Out>,
    _caught: Word,
}

impl Synchroniser {
    pub fn new(width: usize) -> Self {
        Self {
            about: About::new(
                "synchroniser",
                "Two flip-flops in a row for each bit that comes from another clock domain.",
            ),
            unsettled: Wire::new(width),
            settled: Wire::new(width),
            ..Self::default()
        }
    }
}

impl Logic for Synchroniser {
    fn update(&mut self) {
        if self.clock.pos_edge() {
            self.settled.next = std::mem::replace(&mut self._caught, self.unsettled.val());
        }
    }

    fn hdl(&self) -> Verilog {
        let width: usize = self.unsettled.width();
        let register: String = format!(
            "(* ASYNC_REG = \"TRUE\", shreg_extract = \"no\" *)\nreg [{}:0]",
            width - 1
        );
        let code: String = format!(
            "{register} caught;\n{register} held;\n\n\
             always @(posedge clk) begin\n    caught <= unsettled;\n    held <= caught;\nend\n\n\
             assign settled = held;\n\n\
             initial begin\n    caught = {width}'d0;\n    held = {width}'d0;\nend"
        );
        Verilog::Wrapper(Wrapper {
            code,
            cores: String::new(),
        })
    }

    fn timing(&self) -> Vec<TimingInfo> {
        vec![TimingInfo {
            name: "synchroniser".to_owned(),
            clock: "clock".to_owned(),
            inputs: vec!["unsettled".to_owned()],
            outputs: vec!["settled".to_owned()],
        }]
    }
}
