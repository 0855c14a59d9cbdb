// Compiled with each Verilated design. ports.inc lists that design's ports.
#include "model.h"

#include "Vmodel.h"
#include "verilated.h"
#if VM_TRACE_FST
#include "verilated_fst_c.h"
#endif

namespace {

// Left alone, a context starts a thread for each core.
struct Context : VerilatedContext {
    Context() {
        threads(1);
        traceEverOn(VM_TRACE_FST);
    }
};

class VerilatedDesign final : public linkloom::Model {
  public:
    ~VerilatedDesign() override {
        // Verilator's destructors find their context through the calling thread.
        Verilated::threadContextp(&context);
        top.final();
    }

    std::uint8_t* port(std::size_t index) noexcept override {
        void* const ports[] = {
#include "ports.inc"
        };
        return static_cast<std::uint8_t*>(ports[index]);
    }

    void eval() noexcept override { top.eval(); }

#if VM_TRACE_FST
    void open_wave(const char* path) noexcept override {
        top.trace(&wave, 99);
        wave.open(path);
    }
    void dump_wave(std::uint64_t picoseconds) noexcept override { wave.dump(picoseconds); }
#else
    void open_wave(const char*) noexcept override {}
    void dump_wave(std::uint64_t) noexcept override {}
#endif

  private:
    Context context;
    Vmodel top{&context};
#if VM_TRACE_FST
    VerilatedFstC wave;
#endif
};

}  // namespace

extern "C" __attribute__((visibility("default"))) linkloom::Model* linkloom_new_model() {
    return new VerilatedDesign;
}
