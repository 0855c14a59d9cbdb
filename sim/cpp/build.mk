# Builds a model with the makefile that Verilator wrote for it.
include Vmodel.mk

# conda keeps the compression libraries that FST needs beside Verilator, where its compiler does
# not look.
INSTALL_PREFIX := $(abspath $(VERILATOR_ROOT)/../..)
ifneq ($(wildcard $(INSTALL_PREFIX)/conda-meta),)
CPPFLAGS += -idirafter $(INSTALL_PREFIX)/include
LDFLAGS += -L$(INSTALL_PREFIX)/lib -Wl,-rpath,$(INSTALL_PREFIX)/lib
endif

# Verilator's run-time library alone. It takes longer than most models, and they can all share it.
runtime: $(VK_GLOBAL_OBJS)
	cp $^ "$$DESTINATION"

# Public signals make Verilator ask for its DPI library, which is slow to compile and never called.
verilated_dpi.o:
	$(CXX) -x c++ -c /dev/null -o $@
