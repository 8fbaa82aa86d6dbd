// The part of Visual C++'s run-time library that is linked into each executable and DLL. The rest of
// it is in ucrtbase.dll and vcruntime140.dll, which Wine has.

// This file defines `atexit`, so the headers must not declare it as an import.
#define _ACRTIMP

#include <corecrt_startup.h>
#include <stdlib.h>
#include <windows.h>

// The linker sorts the sections .tls$* and .CRT$* by name, so each pair of these variables encloses
// what the other object files contribute: thread-locals, their callbacks, and static constructors.
#define SECTION(name) __attribute__((section(name), used))
SECTION(".tls") char _tls_start;
SECTION(".tls$ZZZ") char _tls_end;
SECTION(".CRT$XLA") const PIMAGE_TLS_CALLBACK callbacks_start = NULL;
SECTION(".CRT$XLZ") const PIMAGE_TLS_CALLBACK callbacks_end = NULL;
SECTION(".CRT$XCA") const _PVFV constructors_start = NULL;
SECTION(".CRT$XCZ") const _PVFV constructors_end = NULL;

DWORD _tls_index;
const IMAGE_TLS_DIRECTORY64 _tls_used = {
    .StartAddressOfRawData = (ULONGLONG)&_tls_start,
    .EndAddressOfRawData = (ULONGLONG)&_tls_end,
    .AddressOfIndex = (ULONGLONG)&_tls_index,
    .AddressOfCallBacks = (ULONGLONG)(&callbacks_start + 1),
};

#pragma comment(lib, "kernel32")
#pragma comment(linker, "/alternatename:strdup=_strdup")

int _fltused;
// A thrown type's descriptor points to this vtable, but exception handling never calls through it.
const void *const type_info_vtable __asm__("??_7type_info@@6B@") = NULL;

// A DLL runs its own `atexit` functions when it is unloaded.
static _onexit_table_t dll_exits;
static BOOL is_dll;

int atexit(void (*function)(void)) {
    return is_dll ? _register_onexit_function(&dll_exits, (_onexit_t)function) : _crt_atexit(function);
}

// An executable has no `DllMain`, and a DLL has no `main`.
#pragma comment(linker, "/alternatename:DllMain=default_entry /alternatename:main=default_entry")
int default_entry(void) { return TRUE; }
int main(int argc, char **argv);
BOOL WINAPI DllMain(HINSTANCE module, DWORD reason, void *reserved);

void _initterm(const _PVFV *start, const _PVFV *end);

static void construct(void) { _initterm(&constructors_start, &constructors_end); }

void mainCRTStartup(void) {
    _configure_narrow_argv(_crt_argv_unexpanded_arguments);
    _initialize_narrow_environment();
    construct();
    exit(main(*__p___argc(), *__p___argv()));
}

BOOL WINAPI _DllMainCRTStartup(HINSTANCE module, DWORD reason, void *reserved) {
    if (reason == DLL_PROCESS_ATTACH) {
        is_dll = TRUE;
        _initialize_onexit_table(&dll_exits);
        construct();
    }
    BOOL result = DllMain(module, reason, reserved);
    if (reason == DLL_PROCESS_DETACH)
        _execute_onexit_table(&dll_exits);
    return result;
}
