//! Where the traffic block's registers, fields and counters are, as constants of a circuit.

use linkloom_registers::traffic as map;
use linkloom_verilog::dialect::*;

use crate::control::bus::field;
use crate::control::{counter, word};

#[derive(Clone, Copy, LogicInterface)]
pub struct Layout {
    pub control: Int,
    pub take_stream: Field,
    pub run: Field,
    pub measure: Field,
    pub passes: Field,
    pub status: Int,
    pub is_sending: Field,
    pub is_checking: Field,
    pub is_running: Field,
    pub is_ok: Field,
    pub has_error: Field,
    pub time_is_shared: Field,
    pub count: Int,
    pub least: Int,
    pub greatest: Int,
    pub sum_low: Int,
    pub sum_high: Int,
    pub sent: Int,
    pub received: Int,
    pub marked: Int,
    pub wrong_length: Int,
    pub wrong_payload: Int,
    pub wrong_order: Int,
    pub echoes_skipped: Int,
    pub run_cycles: Int,
    pub one_way: Int,
    pub round_trip: Int,
}

impl Default for Layout {
    fn default() -> Self {
        Self {
            control: word(map::CONTROL),
            take_stream: field(map::TAKE_STREAM),
            run: field(map::RUN),
            measure: field(map::MEASURE),
            passes: field(map::PASSES),
            status: word(map::STATUS),
            is_sending: field(map::IS_SENDING),
            is_checking: field(map::IS_CHECKING),
            is_running: field(map::IS_RUNNING),
            is_ok: field(map::IS_OK),
            has_error: field(map::HAS_ERROR),
            time_is_shared: field(map::TIME_IS_SHARED),
            count: word(map::LATENCY_COUNT),
            least: word(map::LATENCY_MIN),
            greatest: word(map::LATENCY_MAX),
            sum_low: word(map::LATENCY_SUM_LOW),
            sum_high: word(map::LATENCY_SUM_HIGH),
            sent: counter(map::SENT),
            received: counter(map::RECEIVED),
            marked: counter(map::MARKED),
            wrong_length: counter(map::WRONG_LENGTH),
            wrong_payload: counter(map::WRONG_PAYLOAD),
            wrong_order: counter(map::WRONG_ORDER),
            echoes_skipped: counter(map::ECHOES_SKIPPED),
            run_cycles: counter(map::RUN_CYCLES),
            one_way: Int(map::ONE_WAY as usize),
            round_trip: Int(map::ROUND_TRIP as usize),
        }
    }
}
