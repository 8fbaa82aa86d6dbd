// Managed exceptions are C++ exceptions, as in IL2CPP. The one in flight is not a root.

struct Il2CppExceptionWrapper {
    void *exception;
};

extern "C" [[noreturn]] void il2cpp_host_throw(void *exception) {
    throw Il2CppExceptionWrapper{exception};
}

// Returns the managed exception that `body` threw, or null. Anything else unwinds on.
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
