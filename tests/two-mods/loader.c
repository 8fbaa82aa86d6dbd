/* Imitates libsl2.so, the scotland2 mod loader. A starter mod needs only this variable from it. */
void *modloader_libil2cpp_handle;
