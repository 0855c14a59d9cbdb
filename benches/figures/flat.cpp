// Brings the flat cluster up, runs it for the cycles given, and prints cycles a second.
#include <chrono>
#include <cstdio>
#include <cstdlib>

#include "Vflat.h"

int main(int, char** arguments) {
    const long cycles = std::atol(arguments[1]);
    Vflat top;
    const auto run = [&](long count) {
        long words = 0;
        for (long cycle = 0; cycle < count; cycle++) {
            for (const int level : {0, 1}) {
                top.clk = level;
                top.eval();
            }
            words += top.words;
        }
        return words;
    };
    const auto started = std::chrono::steady_clock::now();
    top.rst = 1;
    run(1);
    top.rst = 0;
    long up_cycles = 0;
    for (; !top.up && up_cycles < 10000; up_cycles++) run(1);
    const long words = run(cycles);
    const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - started;
    // A cluster that idles would be no fair peer.
    if (words < cycles * 64 / 4) {
        std::fprintf(stderr, "only %ld words arrived\n", words);
        return 1;
    }
    std::printf("%f\n", (up_cycles + cycles) / taken.count());
}
