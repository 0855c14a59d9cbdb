//! From a validated design to its circuit and its Verilog.

use anyhow::{Context, Result};
use linkloom_cores::router::{Router, RouterShape};
use linkloom_plan::{Core, Design, RouterSettings};
use linkloom_verilog::{Options, Rtl, translate};

use crate::report::DesignFailed;

pub fn router_shape(settings: &RouterSettings) -> RouterShape {
    RouterShape {
        ports: settings.ports,
        width: settings.width,
        vcs: settings.vcs,
        buffer: settings.buffer,
        keep: settings.keep,
    }
}

/// The design's Verilog. It depends on nothing but the settings that shape the circuit.
pub fn build_rtl(design: &Design) -> Result<Rtl> {
    let name = &design.name;
    let (circuit, settings) = match &design.core {
        Core::Router { router, .. } => (Router::new(router_shape(router)), router),
    };
    let origin = &format!("the design \"{name}\" ({}: {settings})", design.core.name());
    translate(&circuit, &Options { name, origin })
        .with_context(|| format!("cannot translate `{name}` to Verilog"))
        .map_err(|error| DesignFailed(error).into())
}
