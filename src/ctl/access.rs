//! `linkloom ctl read` and `linkloom ctl write`

use std::fmt::{self, Display};

use anyhow::{Result, bail, ensure};
use itertools::Itertools;
use linkloom_registers::letter::Order;
use linkloom_registers::{Access, Bits, Reach};
use serde::Serialize;
use serde_json::{Map, Value};

use super::cluster::{Cluster, path_label, wide};
use super::fpga::value_name;
use super::names::{Nodes, Place, number};
use super::table;

#[derive(clap::Args)]
struct Target {
    /// A node's number, `all`, or the ports that lead to it from the attached one, as in `@1,0`
    #[arg(long, default_value = "@here")]
    node: Nodes,
}

#[derive(clap::Args)]
pub struct ReadArgs {
    /// Names such as `scratch`, `link2.status` and `link2.status.state`, or addresses
    #[arg(required = true, value_name = "REGISTER")]
    places: Vec<Place>,
    #[command(flatten)]
    target: Target,
}

#[derive(clap::Args)]
pub struct WriteArgs {
    /// A name such as `scratch` or `link2.control.test`, or an address
    #[arg(value_name = "REGISTER")]
    place: Place,
    /// A number, or the name of one of the field's values
    value: String,
    #[command(flatten)]
    target: Target,
}

#[derive(Serialize)]
pub struct Accesses {
    registers: Vec<Reading>,
}

#[derive(Serialize)]
struct Reading {
    node: String,
    register: String,
    address: u32,
    value: u64,
    fields: Map<String, Value>,
    #[serde(skip)]
    shown: String,
}

impl Reading {
    fn new(node: &str, place: &Place, word: u64) -> Self {
        let decode = |field: Bits| -> Value {
            value_name(field, word as u32).map_or(field.get(word as u32).into(), Value::from)
        };
        let all: &[Bits] = place.register().map_or(&[], |register| register.fields);
        let fields = all
            .iter()
            .filter(|&&field| place.field.is_none_or(|only| only == field));
        let fields: Map<String, Value> = fields
            .map(|&field| (field.name.to_lowercase(), decode(field)))
            .collect();
        let plain = |value: &Value| value.to_string().replace('"', "");
        let listed: String = fields
            .iter()
            .map(|(name, value)| format!("{name}={}", plain(value)))
            .join(" ");
        Self {
            node: node.to_owned(),
            register: place.to_string(),
            address: place.address,
            value: (place.field).map_or(word, |field| field.get(word as u32).into()),
            shown: match place.field {
                Some(field) => plain(&decode(field)),
                None if place.words().len() > 1 => word.to_string(),
                None if fields.is_empty() => format!("{word:#010x}\t{word}"),
                None => format!("{word:#010x}\t{listed}"),
            },
            fields,
        }
    }
}

impl Display for Accesses {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let row = |it: &Reading| format!("node {}\t{}\t{}", it.node, it.register, it.shown);
        table(f, self.registers.iter().map(row))
    }
}

type Run<'a> = dyn FnMut(&[Order]) -> Result<Vec<u32>> + 'a;

/// Calls `act` for each node that is meant, with its label and a way to reach it.
fn on_each(
    mut cluster: Cluster,
    nodes: &Nodes,
    mut act: impl FnMut(&str, &mut Run) -> Result<Vec<Reading>>,
) -> Result<Accesses> {
    let is_alone: bool = !cluster.fpgas[0].is_node();
    if let Nodes::At(path) = nodes {
        ensure!(
            path.is_empty() || !is_alone,
            "only a node's links carry mail, and this FPGA is no node"
        );
        let registers: Vec<Reading> = act(&path_label(path), &mut |orders| {
            cluster.run_by(path, orders)
        })?;
        return Ok(Accesses { registers });
    }
    let mut cluster: Cluster = cluster.walk()?;
    let mut chosen: Vec<usize> = cluster.in_order();
    if let &Nodes::Numbered(number) = nodes {
        chosen = cluster.numbered(number).collect();
        let labels: String = chosen.iter().map(|&index| cluster.label(index)).join(" ");
        ensure!(
            !chosen.is_empty(),
            "no node {number} can be reached; `status` lists those that can"
        );
        ensure!(
            chosen.len() == 1,
            "several nodes have the number {number}; choose one of: {labels}"
        );
    }
    let mut registers: Vec<Reading> = Vec::new();
    for index in chosen {
        registers.extend(act(&cluster.label(index), &mut |orders| {
            cluster.run(index, orders)
        })?);
    }
    Ok(Accesses { registers })
}

pub fn read(attach: impl Fn() -> Result<Cluster>, args: &ReadArgs) -> Result<Accesses> {
    args.places.iter().try_for_each(check_reach)?;
    on_each(attach()?, &args.target.node, |node, run| {
        let reading = |place: &Place| {
            let orders: Vec<Order> = place.words().into_iter().map(Order::Read).collect();
            Ok(Reading::new(node, place, wide(&run(&orders)?)))
        };
        args.places.iter().map(reading).collect()
    })
}

pub fn write(attach: impl Fn() -> Result<Cluster>, args: &WriteArgs) -> Result<Accesses> {
    let place: &Place = &args.place;
    check_reach(place)?;
    let access: Option<Access> = place.register().map(|register| register.access);
    ensure!(
        access.is_none_or(Access::is_writable),
        "`{place}` can only be read"
    );
    let names: &[&str] = place.field.map_or(&[], |field| field.values);
    let value: u32 = match names
        .iter()
        .position(|name| name.eq_ignore_ascii_case(&args.value))
    {
        Some(position) => position as u32,
        None => number(&args.value)?,
    };
    let room: u32 = match (place.field, place.register()) {
        (Some(field), _) => field.get(u32::MAX),
        (None, register) => register.map_or(u32::MAX, |register| register.mask()),
    };
    ensure!(
        value & !room == 0,
        "{value:#x} does not fit `{place}`, which has the bits {room:#x}"
    );
    on_each(attach()?, &args.target.node, |node, run| {
        let word: u32 = match place.field {
            Some(field) => {
                run(&[Order::Read(place.address)])?[0] & !field.mask() | field.put(value)
            }
            None => value,
        };
        run(&[Order::Write(place.address, word)])?;
        Ok(vec![Reading::new(node, place, word.into())])
    })
}

fn check_reach(place: &Place) -> Result<()> {
    if place.reach() == Some(Reach::Processor) {
        bail!("`{place}` is for the FPGA's own processor alone");
    }
    Ok(())
}
