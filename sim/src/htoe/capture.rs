//! Writes frames to a pcap file, with times in nanoseconds.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use linkloom_plan::htoe::CLOCK_MHZ;

use pcap_file::pcap::{PcapHeader, PcapPacket, PcapTsResolution, PcapWriter};

pub struct Capture {
    writer: PcapWriter<BufWriter<File>>,
    path: PathBuf,
}

fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}

impl Capture {
    pub fn create(path: &Path) -> Result<Self> {
        let header: PcapHeader = PcapHeader {
            ts_resolution: PcapTsResolution::NanoSecond,
            ..PcapHeader::default()
        };
        let file: File = File::create(path).with_context(|| cannot_write(path))?;
        Ok(Self {
            writer: PcapWriter::with_header(BufWriter::new(file), header)?,
            path: path.into(),
        })
    }

    pub fn record(&mut self, cycle: u64, frame: &[u8]) -> Result<()> {
        let time: Duration = Duration::from_secs_f64(cycle as f64 / (CLOCK_MHZ * 1e6));
        let packet: PcapPacket = PcapPacket::new(time, frame.len() as u32, frame)?;
        (self.writer.write_packet(&packet)).with_context(|| cannot_write(&self.path))?;
        Ok(())
    }

    pub fn finish(self) -> Result<()> {
        (self.writer.into_inner().flush()).with_context(|| cannot_write(&self.path))
    }
}
