/* libFuzzer target for the reader of FORGE_USE's kind of file. fuzz.sh runs it. */
#include "forge.h"

#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(GBytes) file = forge_seal(data, size);
    FORGE_USE(file);
    return 0;
}
