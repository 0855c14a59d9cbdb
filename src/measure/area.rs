//! Turns Yosys's count of cells into LUTs, flip-flops and block RAMs.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::Family;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Area {
    /// Logic and memory together.
    pub luts: u64,
    /// Those of `luts` that distributed RAMs and shift registers occupy.
    pub memory_luts: u64,
    pub flip_flops: u64,
    /// In blocks of 18 kbit.
    pub block_rams: u64,
    pub multipliers: u64,
    /// What Yosys built, by cell type.
    pub cells: BTreeMap<String, u64>,
}

/// The output of `stat -json`.
#[derive(Deserialize)]
pub(super) struct Statistics {
    modules: BTreeMap<String, ModuleStatistics>,
}

#[derive(Deserialize)]
struct ModuleStatistics {
    num_cells_by_type: BTreeMap<String, u64>,
}

/// What one cell occupies.
enum Cost {
    LogicLuts(u64),
    MemoryLuts(u64),
    FlipFlop,
    BlockRams(u64),
    Multiplier,
    Nothing,
}

impl Area {
    pub(super) fn from_statistics(mut all: Statistics, top: &str, family: Family) -> Result<Self> {
        let module = (all.modules.remove(&format!("\\{top}")))
            .with_context(|| format!("Yosys reported nothing for the module `{top}`"))?;
        Area::from_cells(module.num_cells_by_type, family)
    }

    fn from_cells(cells: BTreeMap<String, u64>, family: Family) -> Result<Self> {
        let mut area = Area::default();
        for (cell, count) in &cells {
            let unknown = || format!("Yosys built {count} of `{cell}`, a cell of unknown area");
            match cost(cell, family).with_context(unknown)? {
                Cost::LogicLuts(each) => area.luts += count * each,
                Cost::MemoryLuts(each) => area.memory_luts += count * each,
                Cost::FlipFlop => area.flip_flops += count,
                Cost::BlockRams(each) => area.block_rams += count * each,
                Cost::Multiplier => area.multipliers += count,
                Cost::Nothing => {}
            }
        }
        area.luts += area.memory_luts;
        area.cells = cells;
        Ok(area)
    }
}

fn cost(cell: &str, family: Family) -> Option<Cost> {
    Some(match cell {
        "LUT1" | "LUT2" | "LUT3" | "LUT4" | "LUT5" | "LUT6" => Cost::LogicLuts(1),
        "CCU2C" => Cost::LogicLuts(2),
        "SRL16" | "SRL16E" | "SRLC16" | "SRLC16E" | "SRLC32E" => Cost::MemoryLuts(1),
        "RAM32M" | "RAM64M" => Cost::MemoryLuts(4),
        // Four hold the bits, and the write port takes two more.
        "TRELLIS_DPR16X4" => Cost::MemoryLuts(6),
        "FDRE" | "FDSE" | "FDCE" | "FDPE" | "FDRSE" | "FDCPE" | "TRELLIS_FF" => Cost::FlipFlop,
        "RAMB18E1" | "DP16KD" | "PDPW16KD" => Cost::BlockRams(1),
        "RAMB36E1" => Cost::BlockRams(2),
        _ if cell.starts_with("RAMB16") => Cost::BlockRams(1),
        "DSP48" | "DSP48E1" | "MULT18X18" | "MULT18X18D" => Cost::Multiplier,
        // Vendor tools fold an inverter into the cell that it feeds.
        "INV" => Cost::Nothing,
        // Multiplexers and carry logic that stand beside the LUTs.
        "MUXF5" | "MUXF6" | "MUXF7" | "MUXF8" | "PFUMX" | "L6MUX21" => Cost::Nothing,
        "MUXCY" | "XORCY" | "MULT_AND" | "CARRY4" => Cost::Nothing,
        "BUFG" | "GND" | "VCC" | "$scopeinfo" => Cost::Nothing,
        _ => Cost::MemoryLuts(distributed_ram_luts(cell, family)?),
    })
}

/// Reads a name such as `RAM64X1D`: depth, width, and single or dual port.
fn distributed_ram_luts(cell: &str, family: Family) -> Option<u64> {
    let (depth, rest) = cell.strip_prefix("RAM")?.split_once('X')?;
    let (width, copies) = match rest.strip_suffix('D') {
        Some(width) => (width, 2),
        None => (rest.strip_suffix('S')?, 1),
    };
    let (depth, width): (u64, u64) = (depth.parse().ok()?, width.parse().ok()?);
    Some(depth.div_ceil(1 << family.lut_inputs()) * width * copies)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn area(cells: &[(&str, u64)], family: Family) -> Result<Area> {
        let cells = cells.iter().map(|&(cell, count)| (cell.into(), count));
        Area::from_cells(cells.collect(), family)
    }

    #[test]
    fn a_cell_counts_the_luts_that_it_occupies() {
        for (cell, family, luts) in [
            ("RAM32M", Family::Xc7, 4),
            ("RAM64X1D", Family::Xc7, 2),
            ("RAM128X1D", Family::Xc7, 4),
            ("RAM256X1S", Family::Xc7, 4),
            ("RAM16X1D", Family::Xc4v, 2),
            ("RAM64X1D", Family::Xc2vp, 8),
            ("RAM32X1S", Family::Xc2vp, 2),
            ("SRL16E", Family::Xc4v, 1),
            ("INV", Family::Xc7, 0),
            ("CCU2C", Family::Ecp5, 2),
        ] {
            let found = area(&[(cell, 10), ("LUT2", 1)], family).unwrap();
            assert_eq!(found.luts, 10 * luts + 1, "{cell}");
        }
    }

    #[test]
    fn block_ram_stands_beside_the_luts() {
        let found = area(&[("RAMB36E1", 2), ("RAMB18E1", 1)], Family::Xc7).unwrap();
        assert_eq!((found.luts, found.block_rams), (0, 5));
    }

    #[test]
    fn an_unknown_cell_is_an_error() {
        let error = area(&[("LUT4", 1), ("LDCE", 3)], Family::Xc7).unwrap_err();
        assert!(error.to_string().contains("3 of `LDCE`"), "{error}");
    }
}
