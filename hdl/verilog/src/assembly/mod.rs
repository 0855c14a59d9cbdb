//! Modules that only wire others together, under names chosen at run time.
//!
//! A board's top level follows whatever ports its core has, and holds vendor primitives, so it
//! cannot be a struct. An [`Assembly`] moves and inverts bits; all other logic stays in blocks.
//!
//! A pin is written `instance.port`. Naming a port that does not exist is a bug in the caller, and
//! panics.

mod library;
mod lower;
mod tap;

pub use library::{Library, Part};
pub use tap::Tap;

use crate::{Direction, Port};
use tap::Source;

/// A module that is defined elsewhere: a vendor's primitive, or the user's own Verilog.
/// It has the inputs that are driven, and the outputs that are listed.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct BlackBox {
    pub module: String,
    /// Names and values, the values as Verilog.
    pub parameters: Vec<(String, String)>,
    /// Of the instance, likewise.
    pub attributes: Vec<(String, String)>,
    pub outputs: Vec<(String, usize)>,
    /// Ports that end in a register, each with that register's clock input. Any other port belongs
    /// to no clock.
    pub clocked: Vec<(String, String)>,
}

impl BlackBox {
    pub fn new(module: &str, outputs: &[(&str, usize)]) -> Self {
        let outputs = outputs.iter().map(|&(name, width)| (name.into(), width));
        Self {
            module: module.into(),
            outputs: outputs.collect(),
            ..Self::default()
        }
    }

    /// Sets a parameter, in place of any value that it had.
    pub fn set(&mut self, name: &str, value: impl ToString) {
        self.parameters.retain(|(other, _)| other != name);
        self.parameters.push((name.into(), value.to_string()));
    }

    pub fn clock(&mut self, clock: &str, ports: &[&str]) {
        let pairs = ports.iter().map(|&port| (port.into(), clock.into()));
        self.clocked.extend(pairs);
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Definition {
    /// An index into the library's modules.
    Known(usize),
    Elsewhere(BlackBox),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Instance {
    name: String,
    definition: Definition,
    ports: Vec<Port>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Assembly {
    name: String,
    summary: String,
    ports: Vec<Port>,
    instances: Vec<Instance>,
    /// What drives each output, and each instance's input.
    drivers: Vec<(String, Tap)>,
    /// Pins whose wires have been given a name.
    wire_names: Vec<(String, String)>,
}

impl Assembly {
    /// The module will be `<design>__<name>`.
    pub fn new(name: &str, summary: &str) -> Self {
        Self {
            name: name.into(),
            summary: summary.into(),
            ..Self::default()
        }
    }

    pub fn input(&mut self, name: &str, width: usize) -> Tap {
        self.ports.push(port(name, Direction::Input, width));
        Tap::new(Source::Net(name.into()), width)
    }

    pub fn output(&mut self, name: &str, value: &Tap) {
        self.ports
            .push(port(name, Direction::Output, value.width()));
        self.drivers.push((name.into(), value.clone()));
    }

    /// Adds an instance, which the Verilog calls `u_<name>`.
    pub fn add(&mut self, name: &str, part: &Part) {
        self.instances.push(Instance {
            name: name.into(),
            definition: Definition::Known(part.module),
            ports: part.ports.clone(),
        });
    }

    pub fn add_black_box(&mut self, name: &str, black_box: BlackBox) {
        let outputs = black_box.outputs.iter();
        let outputs = outputs.map(|(name, width)| port(name, Direction::Output, *width));
        self.instances.push(Instance {
            name: name.into(),
            ports: outputs.collect(),
            definition: Definition::Elsewhere(black_box),
        });
    }

    /// The value of an instance's output.
    pub fn tap(&self, pin: &str) -> Tap {
        (self.try_tap(pin)).unwrap_or_else(|| panic!("`{pin}` is not an output"))
    }

    pub fn try_tap(&self, pin: &str) -> Option<Tap> {
        let found: &Port = self.find(pin, Direction::Output)?;
        Some(Tap::new(Source::Net(pin.into()), found.width))
    }

    /// The width of an instance's input, if it has that input.
    pub fn input_width(&self, pin: &str) -> Option<usize> {
        Some(self.find(pin, Direction::Input)?.width)
    }

    /// Connects an instance's input, in place of anything that drove it.
    pub fn drive(&mut self, pin: &str, value: &Tap) {
        let (index, name) = self.locate(pin).expect("the instance has been added");
        let is_new: bool = self.input_width(pin).is_none();
        let instance: &mut Instance = &mut self.instances[index];
        if is_new && matches!(instance.definition, Definition::Elsewhere(_)) {
            (instance.ports).push(port(name, Direction::Input, value.width()));
        }
        assert_eq!(
            self.input_width(pin),
            Some(value.width()),
            "bits of `{pin}`"
        );
        self.drivers.retain(|(other, _)| other != pin);
        self.drivers.push((pin.into(), value.clone()));
    }

    /// Connects several inputs of one instance.
    pub fn connect(&mut self, instance: &str, inputs: &[(&str, &Tap)]) {
        for (port, value) in inputs {
            self.drive(&format!("{instance}.{port}"), value);
        }
    }

    /// The inputs of an instance that nothing drives yet.
    pub fn loose_inputs(&self, instance: &str) -> Vec<Port> {
        let named = self.instances.iter().filter(|each| each.name == instance);
        let is_loose = |port: &&Port| {
            let pin: String = format!("{instance}.{}", port.name);
            port.direction == Direction::Input && self.drivers.iter().all(|(at, _)| *at != pin)
        };
        let ports = named.flat_map(|instance| &instance.ports);
        ports.filter(is_loose).cloned().collect()
    }

    /// Taps an instance's output, and names its wire, so that a constraint can refer to it.
    pub fn name_wire(&mut self, pin: &str, name: &str) -> Tap {
        self.wire_names.push((pin.into(), name.into()));
        self.tap(pin)
    }

    fn locate<'a>(&self, pin: &'a str) -> Option<(usize, &'a str)> {
        let (instance, port) = pin.split_once('.')?;
        let index: usize = (self.instances.iter()).position(|each| each.name == instance)?;
        Some((index, port))
    }

    fn find(&self, pin: &str, direction: Direction) -> Option<&Port> {
        let (index, name) = self.locate(pin)?;
        let mut ports = self.instances[index].ports.iter();
        ports.find(|port| port.name == name && port.direction == direction)
    }
}

fn port(name: &str, direction: Direction, width: usize) -> Port {
    Port {
        name: name.into(),
        direction,
        width,
    }
}
