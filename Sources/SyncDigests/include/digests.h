// The hashes of sync. They are in C because an unoptimized build of Swift takes minutes over a video.

#include <stddef.h>
#include <stdint.h>

// SHA-256, as FIPS 180-4 defines it.
typedef struct {
    uint32_t state[8];
    uint8_t block[64];
    uint64_t length;
} sync_sha256;

void sync_sha256_start(sync_sha256 *hash);
void sync_sha256_add(sync_sha256 *hash, const void *bytes, size_t count);
void sync_sha256_finish(sync_sha256 *hash, uint8_t digest[32]);

// Adds some bytes to a hash of FNV-1a, 64 bits.
uint64_t sync_fnv1a(uint64_t hash, const void *bytes, size_t count);
