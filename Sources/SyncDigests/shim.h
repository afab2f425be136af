#include <openssl/evp.h>
#include <openssl/hmac.h>
#include <stddef.h>
#include <stdint.h>

// Adds some bytes to a hash of FNV-1a, 64 bits. It is in C because unoptimized Swift is slow over a long text.
static inline uint64_t sync_fnv1a(uint64_t hash, const void *bytes, size_t count) {
    for (size_t place = 0; place < count; place++) hash = (hash ^ ((const uint8_t *)bytes)[place]) * 0x100000001b3;
    return hash;
}
