#include "digests.h"

#include <string.h>

// The fractional parts of the square roots of the first 8 primes, and of the cube roots of the first 64.
static const uint32_t initial[8] = {
    0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a, 0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19,
};
static const uint32_t constants[64] = {
    0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4, 0xab1c5ed5,
    0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe, 0x9bdc06a7, 0xc19bf174,
    0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f, 0x4a7484aa, 0x5cb0a9dc, 0x76f988da,
    0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7, 0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967,
    0x27b70a85, 0x2e1b2138, 0x4d2c6dfc, 0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85,
    0xa2bfe8a1, 0xa81a664b, 0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070,
    0x19a4c116, 0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
    0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7, 0xc67178f2,
};

#define ROTATE __builtin_rotateright32

static void compress(uint32_t state[8], const uint8_t block[64]) {
    uint32_t words[64];
    for (int t = 0; t < 16; t++) {
        const uint8_t *at = block + 4 * t;
        words[t] = (uint32_t)at[0] << 24 | (uint32_t)at[1] << 16 | (uint32_t)at[2] << 8 | at[3];
    }
    for (int t = 16; t < 64; t++) {
        uint32_t far = words[t - 15], near = words[t - 2];
        words[t] = words[t - 16] + words[t - 7] + (ROTATE(far, 7) ^ ROTATE(far, 18) ^ far >> 3)
            + (ROTATE(near, 17) ^ ROTATE(near, 19) ^ near >> 10);
    }
    uint32_t a = state[0], b = state[1], c = state[2], d = state[3];
    uint32_t e = state[4], f = state[5], g = state[6], h = state[7];
    for (int t = 0; t < 64; t++) {
        uint32_t one = h + (ROTATE(e, 6) ^ ROTATE(e, 11) ^ ROTATE(e, 25)) + (g ^ (e & (f ^ g))) + constants[t] + words[t];
        uint32_t two = (ROTATE(a, 2) ^ ROTATE(a, 13) ^ ROTATE(a, 22)) + ((a & b) | (c & (a | b)));
        h = g, g = f, f = e, e = d + one, d = c, c = b, b = a, a = one + two;
    }
    state[0] += a, state[1] += b, state[2] += c, state[3] += d;
    state[4] += e, state[5] += f, state[6] += g, state[7] += h;
}

void sync_sha256_start(sync_sha256 *hash) {
    memcpy(hash->state, initial, sizeof initial);
    hash->length = 0;
}

void sync_sha256_add(sync_sha256 *hash, const void *bytes, size_t count) {
    for (const uint8_t *next = bytes; count > 0;) {
        size_t filled = hash->length % 64, taken = count < 64 - filled ? count : 64 - filled;
        memcpy(hash->block + filled, next, taken);
        hash->length += taken, next += taken, count -= taken;
        if (filled + taken == 64) compress(hash->state, hash->block);
    }
}

void sync_sha256_finish(sync_sha256 *hash, uint8_t digest[32]) {
    uint8_t padding[72] = {0x80};
    size_t count = 64 - (hash->length + 8) % 64;
    for (int place = 0; place < 8; place++) padding[count + place] = (uint8_t)(hash->length * 8 >> (56 - 8 * place));
    sync_sha256_add(hash, padding, count + 8);
    for (int place = 0; place < 32; place++) digest[place] = (uint8_t)(hash->state[place / 4] >> (24 - 8 * (place % 4)));
}

uint64_t sync_fnv1a(uint64_t hash, const void *bytes, size_t count) {
    for (size_t place = 0; place < count; place++) hash = (hash ^ ((const uint8_t *)bytes)[place]) * 0x100000001b3;
    return hash;
}
