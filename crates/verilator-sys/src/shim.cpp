// The C interface that model.rs loads. No exception leaves it.
#include "Vtop.h"

#include <memory>
#include <mutex>
#include <stdexcept>
#include <string>

#define EXPORT extern "C" __attribute__((visibility("default")))

void vl_fatal(const char* file, int line, const char*, const char* message) {
    const std::string place
        = file && *file ? std::string{" at "} + file + ":" + std::to_string(line) : "";
    throw std::runtime_error{message + place};
}

void vl_finish(const char* file, int line, const char* scope) {
    vl_fatal(file, line, scope, "$finish");
}

void vl_stop(const char* file, int line, const char* scope) {
    vl_fatal(file, line, scope, "$stop, $error or $fatal");
}

struct Instance {
    VerilatedContext context;
    std::unique_ptr<Vtop> top;
#if VM_TRACE
    std::unique_ptr<Waveform> waveform;
#endif
    std::string stopped;

    void settle() {
        top->eval();
#if VM_TRACE
        if (waveform) waveform->dump(context.time());
#endif
        context.timeInc(1);
    }

    // Gives null, or why the design has stopped for good.
    template <typename Step>
    const char* attempt(Step step) {
        if (!stopped.empty()) return stopped.c_str();
        if (Verilated::threadContextp() != &context) Verilated::threadContextp(&context);
        try {
            step();
            return nullptr;
        } catch (const std::exception& error) {
            stopped = *error.what() ? error.what() : "fatal error";
            return stopped.c_str();
        }
    }
};

// Seeding one context restarts the random numbers of all, so instances power up one at a time.
static std::mutex power_up;

EXPORT Instance* shim_new() { return new Instance; }

// A seed of 0 powers up with zeros. Fills `ports` with the address of each port.
EXPORT const char* shim_power_up(Instance* self, int seed, void** ports) {
    const std::lock_guard<std::mutex> lock{power_up};
    return self->attempt([&] {
        self->context.threads(1);
        self->context.traceEverOn(VM_TRACE);
        self->context.randReset(seed ? 2 : 0);
        self->context.randSeed(seed ? seed : 1);
        self->top.reset(new Vtop{&self->context, "TOP"});
#define PORT(member, bytes, is_input) \
    static_assert(sizeof self->top->member == bytes, "the size of a port was misread"); \
    if (is_input) std::memset(&self->top->member, 0, bytes); \
    *ports++ = &self->top->member;
#include "ports.inc"
        self->top->eval();
    });
}

EXPORT const char* shim_eval(Instance* self) {
    return self->attempt([&] { self->top->eval(); });
}

EXPORT const char* shim_tick(Instance* self, CData* clock) {
    return self->attempt([&] {
        *clock = 0;
        self->settle();
        *clock = 1;
        self->settle();
    });
}

EXPORT const char* shim_trace(Instance* self, const char* path) {
    return self->attempt([&] {
#if VM_TRACE
        if (self->waveform) throw std::runtime_error{"an instance writes only one waveform"};
        self->waveform.reset(new Waveform);
        self->top->trace(self->waveform.get(), 99);
        self->waveform->open(path);
#endif
    });
}

EXPORT void shim_delete(Instance* self) {
    if (self->top) self->attempt([&] { self->top->final(); });
#if VM_TRACE
    self->stopped.clear();
    if (self->waveform) self->attempt([&] { self->waveform->close(); });
#endif
    Verilated::threadContextp(&self->context);
    delete self;
}
