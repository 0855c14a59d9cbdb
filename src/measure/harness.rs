//! A top level with three pins that puts a register on every port of a core.
//!
//! Inputs come from one shift register. Outputs are registered and then folded to one pin, with
//! one LUT between registers. The core keeps its boundary during synthesis, so that none of it is
//! merged with the harness or optimised away.

use linkloom_verilog::{Direction, Rtl, SourceFile};

/// As many bits as one ECP5 LUT can fold.
const FOLD: usize = 4;

pub fn module_name(rtl: &Rtl) -> String {
    format!("{}__timing_harness", rtl.top)
}

pub fn around(rtl: &Rtl) -> SourceFile {
    let (mut inputs, mut outputs) = (0, 0);
    let mut connections = Vec::new();
    for port in &rtl.ports {
        let (bus, used) = match port.direction {
            Direction::Input if port.name.ends_with("clk") => {
                connections.push(format!(".{}(clk)", port.name));
                continue;
            }
            Direction::Input => ("core_inputs", &mut inputs),
            Direction::Output => ("results", &mut outputs),
        };
        connections.push(format!(".{}({bus}[{used} +: {}])", port.name, port.width));
        *used += port.width;
    }

    let (name, top) = (module_name(rtl), &rtl.top);
    let connections = connections.join(",\n        ");
    let (last_input, last_output) = (inputs.max(1) - 1, outputs.max(1) - 1);
    let widened = match last_input {
        0 => "serial_in".into(),
        zeros => format!("{{{zeros}'d0, serial_in}}"),
    };
    let folding = fold("core_outputs", last_output + 1, 1);
    let text = format!(
        "module {name} (input wire clk, input wire serial_in, output wire serial_out);
    reg [{last_input}:0] core_inputs;
    reg [{last_output}:0] core_outputs;
    wire [{last_output}:0] results;

    always @(posedge clk) begin
        core_inputs <= (core_inputs << 1) | {widened};
        core_outputs <= results;
    end

    (* keep_hierarchy *)
    {top} core (
        {connections}
    );

{folding}endmodule
"
    );
    SourceFile {
        name: format!("{name}.v"),
        text,
    }
}

/// The stages, from number `stage` on, that reduce the `width` bits of `source` to `serial_out`.
fn fold(source: &str, width: usize, stage: usize) -> String {
    if width == 1 {
        return format!("    assign serial_out = {source};\n");
    }
    let (folded, folded_width) = (format!("fold{stage}"), width.div_ceil(FOLD));
    let mut text = format!("    reg [{}:0] {folded};\n", folded_width - 1);
    for bit in 0..folded_width {
        let (low, high) = (bit * FOLD, width.min((bit + 1) * FOLD) - 1);
        text += &format!("    always @(posedge clk) {folded}[{bit}] <= ^{source}[{high}:{low}];\n");
    }
    text + &fold(&folded, folded_width, stage + 1)
}
