// SQLite's interface, and the few calls that Swift cannot make by itself.

#include <sqlite3.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Swift cannot call a variadic C function.
static inline int swiftdata_set_option(sqlite3 *connection, int option, int value) {
    return sqlite3_db_config(connection, option, value, (int *)0);
}

// The Swift runtime's entry points for `unowned`. The language has no way to ask such a reference
// whether its object is still alive.
void *swift_unownedRetain(void *object);
void swift_unownedRelease(void *object);
void *swift_tryRetain(void *object);

// Keeps an object's memory, but not the object, until `swiftdata_unpin`.
static inline void swiftdata_pin(void *object) { swift_unownedRetain(object); }

static inline void swiftdata_unpin(void *object) { swift_unownedRelease(object); }

// Retains a pinned object, unless its release has begun.
static inline bool swiftdata_retain_if_alive(void *object) { return swift_tryRetain(object) != 0; }

// How many transactions any program has committed to a database in WAL mode, modulo 2^32, or -1 if that is unknown.
// SQLite documents the place: `iChange`, the third word of the WAL-index header. Its own mapping is used, because
// closing a second descriptor of that file would drop this process's locks.
__attribute__((no_sanitize("thread"), noinline)) static long long swiftdata_commit_count(sqlite3 *connection) {
    sqlite3_file *file = 0;
    volatile void *region = 0;
    if (sqlite3_file_control(connection, "main", SQLITE_FCNTL_FILE_POINTER, &file) != SQLITE_OK || !file ||
        !file->pMethods || file->pMethods->iVersion < 2 || !file->pMethods->xShmMap) {
        return -1;
    }
    file->pMethods->xShmMap(file, 0, 32768, 0, &region);
    return region ? (long long)((volatile unsigned int *)region)[2] : -1;
}

/// Asks the processor to fetch an object's first two cache lines. It is only a hint, and any address is safe.
static inline void swiftdata_prefetch(const void *object) {
    __builtin_prefetch(object, 1);
    __builtin_prefetch((const char *)object + 64, 1);
}

// Adds some bytes to a hash of FNV-1a, 64 bits. It is in C because unoptimized Swift is slow over a long text.
static inline uint64_t swiftdata_fnv1a(uint64_t hash, const void *bytes, size_t count) {
    for (size_t place = 0; place < count; place++) hash = (hash ^ ((const uint8_t *)bytes)[place]) * 0x100000001b3;
    return hash;
}
