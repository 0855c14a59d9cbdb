//! The place of the user's logic: the core's streams and its processor bus, seen from outside.

use linkloom_verilog::assembly::{Assembly, BlackBox, Tap};
use linkloom_verilog::{Direction, Port};

use crate::links::link_up;

const LEDS: [&str; 2] = ["led_ok", "led_error"];

/// A port of the user's module, and what it meets.
pub struct UserPort {
    pub port: Port,
    /// What drives an input.
    value: Option<Tap>,
    /// The core's input that an output drives.
    target: Option<String>,
}

/// The core's inputs for a bus that has its own clock.
pub const BUS_CLOCKS: [&str; 2] = ["s_axi_aclk", "plb_clk"];

/// A port of a PLB, whose ends use the same names, or the interrupt.
pub fn is_bus(port: &str) -> bool {
    port == "irq" || port.starts_with("plb_")
}

/// The other end's name for a port of a stream or of AXI4-Lite: `s1_axis_tdata` meets
/// `m1_axis_tdata`.
fn mirrored(port: &str) -> Option<String> {
    let (side, rest) = port.split_at_checked(1)?;
    let kind: &str = rest.trim_start_matches(|c: char| c.is_ascii_digit());
    let is_stream: bool = kind.starts_with('_');
    match side {
        "s" if is_stream => Some(format!("m{rest}")),
        "m" if is_stream => Some(format!("s{rest}")),
        _ => None,
    }
}

/// `given` are the inputs that do not come from the core, such as clocks.
pub fn ports(top: &Assembly, core: &[Port], given: Vec<(&str, Tap)>) -> Vec<UserPort> {
    let port = |name: &str, direction: Direction, width: usize| Port {
        name: name.into(),
        direction,
        width,
    };
    let input = |name: &str, value: Tap| UserPort {
        port: port(name, Direction::Input, value.width()),
        value: Some(value),
        target: None,
    };
    let output = |name: &str, width: usize, target: Option<String>| UserPort {
        port: port(name, Direction::Output, width),
        value: None,
        target,
    };
    let mut ports: Vec<UserPort> = given
        .into_iter()
        .map(|(name, value)| input(name, value))
        .collect();
    ports.push(input("link_up", link_up(top)));
    for Port {
        name,
        direction,
        width,
    } in core.iter().filter(|it| !BUS_CLOCKS.contains(&&*it.name))
    {
        let keeps_name: bool = is_bus(name)
            || name == "user_rst"
            || ["global_", "peer"]
                .iter()
                .any(|start| name.starts_with(start));
        let Some(own) = mirrored(name).or(keeps_name.then(|| name.clone())) else {
            continue;
        };
        let pin: String = format!("core.{name}");
        ports.push(match direction {
            Direction::Output => input(&own, top.tap(&pin)),
            Direction::Input => output(&own, *width, Some(pin)),
        });
    }
    ports.extend(LEDS.map(|name| output(name, 1, None)));
    ports
}

/// Adds the instance `user`.
pub fn instantiate(top: &mut Assembly, module: &str, ports: &[UserPort]) {
    let outputs = ports.iter().filter(|it| it.value.is_none());
    let outputs: Vec<(&str, usize)> = outputs.map(|it| (&*it.port.name, it.port.width)).collect();
    top.add_black_box("user", BlackBox::new(module, &outputs));
    for UserPort {
        port,
        value,
        target,
    } in ports
    {
        let pin: String = format!("user.{}", port.name);
        if let Some(value) = value {
            top.drive(&pin, value);
        } else if let Some(target) = target {
            top.drive(target, &top.tap(&pin));
        }
    }
}
