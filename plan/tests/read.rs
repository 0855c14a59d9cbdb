//! Design files and traces, from text to a design or to problems.

use std::io;

use linkloom_plan::{
    Core, Design, Pattern, Problem, Problems, RouterSettings, Source, TraceFrame, Traffic,
    parse_trace,
};

const HEAD: &str = "name = \"net\"\ncore = \"router\"\n";

fn read(text: &str, overrides: &[&str]) -> Result<Design, Problems> {
    let open = |path: &str| match path {
        "trace.csv" => Ok(Source::new(path, "0,1,6,64\n")),
        _ => Err(io::ErrorKind::NotFound.into()),
    };
    let overrides: Vec<_> = overrides.iter().map(|text| text.to_string()).collect();
    Design::read(&Source::new("net.toml", text), &overrides, &open)
}

fn settings(body: &str, overrides: &[&str]) -> (RouterSettings, Traffic) {
    let Core::Router { router, traffic } = read(&format!("{HEAD}{body}"), overrides).unwrap().core
    else {
        panic!("not a router")
    };
    (router, traffic)
}

#[track_caller]
fn only_problem<T: std::fmt::Debug>(result: Result<T, Problems>) -> Problem {
    let mut problems = result.unwrap_err();
    assert_eq!(problems.0.len(), 1, "{problems}");
    problems.0.remove(0)
}

fn trace(text: &str) -> Result<Vec<TraceFrame>, Problems> {
    parse_trace(&Source::new("trace.csv", text), 5)
}

fn frame(cycle: u64, source: usize, destination: usize, bytes: usize) -> TraceFrame {
    TraceFrame {
        cycle,
        source,
        destination,
        bytes,
    }
}

fn router(ports: usize, width: usize, vcs: usize, buffer: usize, keep: bool) -> RouterSettings {
    RouterSettings {
        ports,
        width,
        vcs,
        buffer,
        keep,
    }
}

#[test]
fn a_name_and_a_core_are_enough() {
    let defaults = (router(8, 16, 1, 16, true), Traffic::default());
    assert_eq!(settings("", &[]), defaults);
}

#[test]
fn every_key_reaches_its_own_field() {
    let body = "[router]\nports = 5\nwidth = 64\nvcs = 3\nbuffer = 100\nkeep = false\n\
        [sim]\npattern = 'tornado'\nload = 0.9\nbytes = [2, 70]\ncycles = 500\n\
        source_stall = 0.1\nsink_stall = 0.2\nmisaddressed = 0.3\nseed = 7\n";
    let traffic = Traffic {
        pattern: Pattern::Tornado,
        load: 0.9,
        bytes: 2..=70,
        cycles: 500,
        source_stall: 0.1,
        sink_stall: 0.2,
        misaddressed: 0.3,
        seed: 7,
    };
    let expected = (router(5, 64, 3, 100, false), traffic);
    assert_eq!(settings(body, &[]), expected);
}

#[test]
fn other_spellings_give_the_same_design() {
    let clean = "[router]\nports = 12\nkeep = false\n\
        [sim]\npattern = 'neighbour'\nload = 1.0\ncycles = 1000\n";
    let untidy = "\u{feff}name = 'net'\r\ncore = 'Router'\r\n\
        [router]\r\nports = 12.0\r\nkeep = False\r\n\
        [sim]\r\npattern = 'NEIGHBOR'\r\nload = 1\r\ncycles = 1e3";
    let clean = read(&format!("{HEAD}{clean}"), &[]).unwrap();
    assert_eq!(read(untidy, &[]).unwrap(), clean);
}

#[test]
fn overrides_replace_the_file_and_the_last_one_wins() {
    let overrides = [
        "router.ports=3",
        "router.ports = 7",
        "router.keep=FALSE",
        "sim.bytes=[1,9]",
        "sim.pattern=trace.csv",
    ];
    let (found, traffic) = settings("[router]\nports = 0\n", &overrides);
    assert_eq!(found, router(7, 16, 1, 16, false));
    assert_eq!(traffic.bytes, 1..=9);
    assert_eq!(traffic.pattern, Pattern::Trace(vec![frame(0, 1, 6, 64)]));
}

#[test]
fn limits_are_exact() {
    for (key, accepted, refused) in [
        ("router.ports", "2 64 0x10", "1 65 -8 8.5 nan true [8]"),
        ("router.width", "8 128", "0 24 256"),
        ("router.vcs", "1 16", "0 17"),
        ("router.buffer", "2 3 4096", "1 4097"),
        ("router.keep", "true false", "1 maybe"),
        ("sim.load", "0.001 1", "0 1.01 nan inf 50%"),
        (
            "sim.bytes",
            "1 16777216 [4,4]",
            "0 16777217 [9,1] [1] [0,4]",
        ),
        ("sim.cycles", "1 1e12", "0 1e13 2027-01-02"),
        ("sim.source_stall", "0 0.99", "-0.1 1"),
        ("sim.sink_stall", "0 0.99", "-0.1 1"),
        ("sim.misaddressed", "0", "0.1 -1"),
        ("sim.seed", "0 18446744073709551615", "-1 1e19"),
        ("name", "a Module s0_axis", "9a a-b é a__b a_ wire logic"),
        ("name", "clock", "clk rst s0_axis_tdata m63_axis_tid"),
    ] {
        for value in accepted.split(' ') {
            let result = read(HEAD, &[&format!("{key}={value}")]);
            assert!(result.is_ok(), "{key}={value}");
        }
        for value in refused.split(' ') {
            let argument = format!("{key}={value}");
            let problem = only_problem(read(HEAD, &[&argument]));
            assert_eq!(problem.origin(), format!("--set {argument}"));
            assert!(problem.message.contains(key), "{problem}");
        }
    }
}

#[test]
fn each_mistake_has_its_line_and_mend() {
    for (body, line, mend) in [
        ("[router]\nprots = 4", 4, "did you mean `ports`?"),
        ("[router]\nPorts = 4", 4, "did you mean `ports`?"),
        ("[router]\ncolour = 4", 4, "buffer, keep, ports, vcs, width"),
        ("ports = 4", 3, "belongs in `[router]`"),
        ("[sim]\nname = 'x'", 4, "above the first section"),
        ("[ruoter]\nports = 4", 3, "did you mean `router`?"),
        ("\n[link]", 4, "remove it"),
        ("[[router]]\nports = 4", 3, "write `[router]`"),
        ("[router]\nports = 4\nports = 5", 5, "only one"),
        ("[router]\nkeep = Truth", 4, "key = value"),
        ("[sim]\npattern = 'unifrom'", 4, "did you mean `uniform`?"),
        ("[sim]\npattern = 'gone.csv'", 4, "relative to the design"),
        ("[sim]\nbytes = [9, 1]", 4, "[1, 9]"),
        ("[sim]\nmisaddressed = 0.5", 4, "not a power of two"),
    ] {
        let problem = only_problem(read(&format!("{HEAD}{body}"), &[]));
        assert_eq!((problem.origin(), problem.line()), ("net.toml", line));
        assert!(problem.mend.contains(mend), "{problem}");
    }
}

#[test]
fn all_problems_come_at_once_in_file_order_and_none_follows_from_another() {
    let text = "core = 'routr'\n[sim]\nload = 2\nmisaddressed = 0.1\n[router]\nports = 0\nx = 1";
    let problems = read(text, &[]).unwrap_err();
    let lines: Vec<_> = problems.0.iter().map(Problem::line).collect();
    assert_eq!(lines, [1, 1, 3, 6, 7], "{problems}");
    assert_eq!(problems.0[0].message, "`name` is missing");
}

#[test]
fn a_misspelt_core_does_not_blame_a_value_that_some_core_takes() {
    for pattern in ["uniform", "prbs7"] {
        let text = format!("name = 'a'\ncore = 'brt'\nsim.pattern = '{pattern}'");
        assert_eq!(only_problem(read(&text, &[])).line(), 2);
    }
}

#[test]
fn a_malformed_override_is_named() {
    for argument in ["router.ports", "router.ports=", "=4", ".x=1", "name.x=1"] {
        let problem = only_problem(read(HEAD, &[argument]));
        assert_eq!(problem.origin(), format!("--set {argument}"));
    }
}

#[test]
fn damage_at_any_character_gives_a_design_or_a_printable_problem() {
    let text = format!("{HEAD}# é\r\n[router]\nports = 12\n[sim]\nbytes = [1, 2]\n");
    for (at, _) in text.char_indices() {
        for damage in ["", "é", "\"", "\r", "\0", "[", "=", "\\", "."] {
            for tail in ["", &text[at..]] {
                if let Err(problems) = read(&format!("{}{damage}{tail}", &text[..at]), &[]) {
                    assert!(problems.to_string().contains("net.toml"), "{problems}");
                }
            }
        }
    }
}

#[test]
fn a_trace_reads_the_same_however_it_was_saved() {
    for text in [
        "0,1,2,64\n10,4,0,1\n",
        "10,4,0,1\n0,1,2,64",
        ",cycle,source,destination,bytes,note\n,0,1,2,64,\"a, b\"\n,10,4,0,1,\n",
        "# a \"title\n\ncycle,source,destination,bytes\n0, 1, 2, 64 # first, of two\n10,4,0,1\n",
        "\u{feff}Bytes;Cycle;Source;Destination\r\n64;0;1;2\r\n;;;\r\n1;10;4;0\r\n",
        "\"0\"\t1\t2\t64.0\t\n1e1\t4\t0\t1\n",
    ] {
        let expected = [frame(0, 1, 2, 64), frame(10, 4, 0, 1)];
        assert_eq!(trace(text).unwrap(), expected, "{text}");
    }
}

#[test]
fn a_bad_trace_names_the_line_and_the_column() {
    for (text, line, message) in [
        (
            "# c\r\n\r\n0,1,2,3\r\n0,5,2,3\r\n",
            4,
            "`source` cannot be 5",
        ),
        ("0,1,5,3", 1, "`destination` cannot be 5"),
        ("0,1,2,0", 1, "`bytes` cannot be 0"),
        ("x,1,2,3", 1, "`cycle` cannot be `x`"),
        ("1.000;1;2;3", 1, "thousands"),
        ("0,1,2,3\n0,1,2", 2, "4 fields, not 3"),
        (
            "cycle,from,destination,bytes\n0,1,2,3",
            1,
            "one `source` column",
        ),
        ("cycle,cycle,destination,bytes", 1, "`cycle` column, not 2"),
        ("0,1,2,3\n#N/A,1,2,3", 2, "`cycle` cannot be `#N/A`"),
        ("0,1,2,1,500", 1, "4 fields, not 5"),
        ("# nothing\n", 1, "no frames"),
    ] {
        let problem = only_problem(trace(text));
        assert_eq!(problem.line(), line, "{problem}");
        assert!(problem.message.contains(message), "{problem}");
    }
}
