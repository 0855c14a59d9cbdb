// The one interface between Rust and a Verilated model. Each model is a shared library that
// implements it, so no C++ library type may appear here: the two sides can use different ones.
#pragma once

#include <cstddef>
#include <cstdint>

namespace linkloom {

class Model {
  public:
    virtual ~Model() = default;
    // Where the model keeps a port's value, counting ports as the Verilog lists them.
    virtual std::uint8_t* port(std::size_t index) noexcept = 0;
    virtual void eval() noexcept = 0;
    // Both do nothing in a model that was built without waveforms.
    virtual void open_wave(const char* path) noexcept = 0;
    virtual void dump_wave(std::uint64_t picoseconds) noexcept = 0;
};

}  // namespace linkloom
