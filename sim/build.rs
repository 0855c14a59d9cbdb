fn main() {
    cxx_build::bridge("src/verilator/bridge.rs")
        .std("c++14")
        .compile("linkloom-bridge");
    println!("cargo::rerun-if-changed=src/verilator/bridge.rs");
    println!("cargo::rerun-if-changed=cpp/model.h");
}
