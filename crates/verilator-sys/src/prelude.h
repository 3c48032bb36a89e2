// Comes before every C++ file of a model and of Verilator's runtime.
#ifndef VERILATOR_SYS_PRELUDE_H
#define VERILATOR_SYS_PRELUDE_H

#include <cstdio>

// The shim's versions of these leave the process running.
#define VL_USER_FINISH
#define VL_USER_STOP
#define VL_USER_FATAL

// Standard output belongs to the host program, so $display goes to standard error.
#define VL_PRINTF(...) std::fprintf(stderr, __VA_ARGS__)
#define VL_VPRINTF(format, arguments) std::vfprintf(stderr, format, arguments)

#define VL_TIME_CONTEXT
#define VM_COVERAGE 0
#define VM_SC 0

#include "verilated.h"

#if VM_TRACE_FST
#include "verilated_fst_c.h"
using Waveform = VerilatedFstC;
#elif VM_TRACE_VCD
#include "verilated_vcd_c.h"
using Waveform = VerilatedVcdC;
#endif

#endif
