use std::process::ExitCode;

fn main() -> ExitCode {
    linkloom::main()
}
