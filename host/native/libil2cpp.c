// The libil2cpp.so that mods find. Every export is an indirect function, so dlsym asks the host for
// its address: calls go straight to the host, and an export that an era lacks is null.

void *(*il2cpp_host_resolve)(const char *name);

#define EXPORT(name)                                                            \
    static void (*resolve_##name(void))(void) {                                 \
        return (void (*)(void))il2cpp_host_resolve(#name);                      \
    }                                                                           \
    void il2cpp_##name(void) __attribute__((ifunc("resolve_" #name)));

#include "exports.h"
