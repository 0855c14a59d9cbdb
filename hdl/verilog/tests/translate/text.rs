//! How the Verilog reads.

use linkloom_sim::verilator::lint;
use linkloom_verilog::dialect::*;
use linkloom_verilog::{Options, translate};

use crate::translated;

#[derive(Clone, Copy, Debug, PartialEq, LogicState)]
enum Light {
    Red,
    Green,
    Amber,
    Dark,
}

#[derive(LogicBlock)]
struct Crossing {
    about: About,
    clock: Signal<In, Clock>,
    event: Wire<In>,
    go: Signal<Out, Bit>,
    light: DFF<Light>,
    forgotten: Signal<Local, Bit>,
}

impl Logic for Crossing {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, light);
        self.forgotten.next = self.event.val().all();
        self.go.next = self.light.q.val() == Light::Green;
        match self.light.q.val() {
            Light::Red => {
                if self.event.val().get_bit(0) {
                    self.light.d.next = Light::Green;
                }
            }
            Light::Green => self.light.d.next = Light::Amber,
            Light::Amber => self.light.d.next = Light::Dark,
            Light::Dark => {}
        }
    }
}

fn crossing(width: usize) -> Crossing {
    Crossing {
        about: About::new("crossing", "A traffic light."),
        clock: Signal::default(),
        event: Wire::new(width),
        go: Signal::default(),
        light: DFF::default(),
        forgotten: Signal::default(),
    }
}

#[derive(LogicBlock)]
struct Street {
    clock: Signal<In, Clock>,
    crossing: Vec<Crossing>,
}

impl Logic for Street {
    #[hdl_gen]
    fn update(&mut self) {
        for i in 0..self.crossing.len() {
            clock!(self, clock, crossing[i]);
            self.crossing[i].event.next = 1.into();
        }
    }
}

fn street() -> Street {
    Street {
        clock: Signal::default(),
        crossing: vec![crossing(3), crossing(3), crossing(5)],
    }
}

#[test]
fn identical_blocks_share_a_module() {
    let rtl = translated(&street()).unwrap();
    let names: Vec<_> = rtl.files.iter().map(|file| file.name.as_str()).collect();
    assert_eq!(names, ["dut__crossing.v", "dut__crossing_2.v", "dut.v"]);
    lint(&rtl).unwrap();
}

#[test]
fn a_module_has_named_states_legal_names_and_no_dead_logic() {
    assert_eq!(
        translated(&street()).unwrap().files[0].text,
        include_str!("dut__crossing.v")
    );
}

#[test]
fn a_top_level_port_is_never_renamed() {
    let error = translated(&crossing(1)).unwrap_err().to_string();
    assert!(
        error.contains("`event`") && error.contains("keyword"),
        "{error}"
    );
}

#[test]
fn the_origin_stays_inside_its_comment() {
    let rtl = translate(
        &street(),
        &Options {
            name: "dut",
            origin: "a\nendmodule\r// verilator oops \\",
        },
    )
    .unwrap();
    lint(&rtl).unwrap();
}
