// The GameAssembly.dll that mods find on Windows. Each export starts as a few blank bytes.
// `connect_host` turns them into a jump to the host's function, so calls pass through no frame of this
// library. An export that an era lacks is removed, so that GetProcAddress gives null for it.

#include <stdbool.h>
#include <string.h>
#include <windows.h>

static const BYTE JUMP_TO_NEXT_WORD[] = {0xFF, 0x25, 0, 0, 0, 0};
#define JUMP_SIZE (sizeof JUMP_TO_NEXT_WORD + sizeof(void *))

#define EXPORT(name) __declspec(dllexport) BYTE il2cpp_##name[JUMP_SIZE] = {0};
#include "exports.h"

static BYTE *base;
static void (*end_thread)(void);

// IL2CPP detaches an ending thread here too.
BOOL WINAPI DllMain(HINSTANCE module, DWORD reason, void *reserved) {
    (void)reserved;
    if (reason == DLL_PROCESS_ATTACH)
        base = (BYTE *)module;
    if (reason == DLL_THREAD_DETACH && end_thread)
        end_thread();
    return TRUE;
}

static bool write_jump(BYTE *code, void *function) {
    DWORD before;
    memcpy(code, JUMP_TO_NEXT_WORD, sizeof JUMP_TO_NEXT_WORD);
    memcpy(code + sizeof JUMP_TO_NEXT_WORD, &function, sizeof function);
    return VirtualProtect(code, JUMP_SIZE, PAGE_EXECUTE_READWRITE, &before);
}

// Clears the entry of the export table that holds the offset of `code`.
static bool remove_export(BYTE *code) {
    IMAGE_NT_HEADERS *headers = (IMAGE_NT_HEADERS *)(base + ((IMAGE_DOS_HEADER *)base)->e_lfanew);
    DWORD table = headers->OptionalHeader.DataDirectory[IMAGE_DIRECTORY_ENTRY_EXPORT].VirtualAddress;
    DWORD *entry = (DWORD *)(base + ((IMAGE_EXPORT_DIRECTORY *)(base + table))->AddressOfFunctions);
    DWORD before;
    while (base + *entry != code)
        entry++;
    if (!VirtualProtect(entry, sizeof *entry, PAGE_EXECUTE_READWRITE, &before))
        return false;
    *entry = 0;
    return true;
}

static bool fill(BYTE *code, void *function) { return function ? write_jump(code, function) : remove_export(code); }

__declspec(dllexport) bool connect_host(void *(*resolve)(const char *name), void (*when_thread_ends)(void)) {
    end_thread = when_thread_ends;
#undef EXPORT
#define EXPORT(name)                          \
    if (!fill(il2cpp_##name, resolve(#name))) \
        return false;
#include "exports.h"
    return FlushInstructionCache(GetCurrentProcess(), NULL, 0);
}
