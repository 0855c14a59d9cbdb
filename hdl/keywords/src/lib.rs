//! The words that generated Verilog cannot use as names.

use std::collections::HashSet;
use std::sync::LazyLock;

/// IEEE 1364-2005, annex B.
const VERILOG: &str = "\
    always and assign automatic begin buf bufif0 bufif1 case casex casez cell cmos config \
    deassign default defparam design disable edge else end endcase endconfig endfunction \
    endgenerate endmodule endprimitive endspecify endtable endtask event for force forever \
    fork function generate genvar highz0 highz1 if ifnone incdir include initial inout input \
    instance integer join large liblist library localparam macromodule medium module nand \
    negedge nmos nor noshowcancelled not notif0 notif1 or output parameter pmos posedge \
    primitive pull0 pull1 pulldown pullup pulsestyle_ondetect pulsestyle_onevent rcmos real \
    realtime reg release repeat rnmos rpmos rtran rtranif0 rtranif1 scalared showcancelled \
    signed small specify specparam strong0 strong1 supply0 supply1 table task time tran \
    tranif0 tranif1 tri tri0 tri1 triand trior trireg unsigned use uwire vectored wait wand \
    weak0 weak1 while wire wor xnor xor";

/// What IEEE 1800-2017, annex B, adds. Verilator reads even a `.v` file as SystemVerilog.
const SYSTEM_VERILOG: &str = "\
    accept_on alias always_comb always_ff always_latch assert assume before bind bins binsof \
    bit break byte chandle checker class clocking const constraint context continue cover \
    covergroup coverpoint cross dist do endchecker endclass endclocking endgroup \
    endinterface endpackage endprogram endproperty endsequence enum eventually expect export \
    extends extern final first_match foreach forkjoin global iff ignore_bins illegal_bins \
    implements implies import inside int interconnect interface intersect join_any join_none \
    let local logic longint matches modport nettype new nexttime null package packed \
    priority program property protected pure rand randc randcase randsequence ref reject_on \
    restrict return s_always s_eventually s_nexttime s_until s_until_with sequence shortint \
    shortreal soft solve static string strong struct super sync_accept_on sync_reject_on \
    tagged this throughout timeprecision timeunit type typedef union unique unique0 until \
    until_with untyped var virtual void wait_order weak wildcard with within";

/// Not keywords in either standard, but Icarus or Verilator parses them as types or packages,
/// or keeps them for itself.
const TOOL_EXTENSIONS: &str = "TOP bool mailbox process semaphore std wone wreal";

static RESERVED: LazyLock<HashSet<&str>> = LazyLock::new(|| {
    [VERILOG, SYSTEM_VERILOG, TOOL_EXTENSIONS]
        .into_iter()
        .flat_map(str::split_whitespace)
        .collect()
});

/// Whether Verilog or SystemVerilog reserves `word`. Both are case-sensitive.
pub fn is_reserved(word: &str) -> bool {
    RESERVED.contains(word)
}

/// Whether `word` has the form of a name that needs no escaping in Verilog, a script or a path.
pub fn is_plain_identifier(word: &str) -> bool {
    word.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && word.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_keywords_in_lower_case_are_reserved() {
        for word in ["always", "xor", "accept_on", "within", "logic", "wreal"] {
            assert!(is_reserved(word), "{word}");
        }
        for word in ["", "Module", "modules", "router", "always and"] {
            assert!(!is_reserved(word), "{word}");
        }
    }
}
