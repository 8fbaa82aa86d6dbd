// Managed exceptions are C++ exceptions, as in IL2CPP. The collector does not scan a C++ exception,
// so being thrown does not keep the managed object alive.

struct Il2CppExceptionWrapper {
    void *exception;
};

extern "C" [[noreturn]] void il2cpp_host_throw(void *exception) {
    throw Il2CppExceptionWrapper{exception};
}

// Returns the managed exception that `body` threw, or null. Any other exception, and a Rust panic,
// continues to unwind.
extern "C" void *il2cpp_host_catch(void (*body)(void *), void *context) {
    try {
        body(context);
        return nullptr;
    } catch (const Il2CppExceptionWrapper &wrapper) {
        return wrapper.exception;
    }
}

// AddressSanitizer would otherwise move locals off the stack, where the collector cannot see them.
extern "C" const char *__asan_default_options() { return "detect_stack_use_after_return=0"; }
