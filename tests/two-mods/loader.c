/* All that a starter mod needs of scotland2's libsl2.so. */
void *modloader_libil2cpp_handle;
