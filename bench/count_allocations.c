/* Preloaded into a process on glibc, this counts each thread's heap allocations. It is never in a
 * process that is being timed. */
#include <errno.h>
#include <stddef.h>
#include <stdint.h>

/* NOLINTBEGIN(bugprone-reserved-identifier): glibc's own names for its allocator */
void* __libc_malloc(size_t size);
void* __libc_calloc(size_t count, size_t size);
void* __libc_realloc(void* block, size_t size);
void* __libc_memalign(size_t alignment, size_t size);
/* NOLINTEND(bugprone-reserved-identifier) */

/* Any other model of thread-local storage would itself allocate. */
static _Thread_local int64_t allocations __attribute__((tls_model("initial-exec")));

int64_t bench_thread_allocations(void) { return allocations; }

void* malloc(size_t size) {
  ++allocations;
  return __libc_malloc(size);
}

void* calloc(size_t count, size_t size) {
  ++allocations;
  return __libc_calloc(count, size);
}

void* realloc(void* block, size_t size) {
  ++allocations;
  return __libc_realloc(block, size);
}

void* memalign(size_t alignment, size_t size) {
  ++allocations;
  return __libc_memalign(alignment, size);
}

void* aligned_alloc(size_t alignment, size_t size) { return memalign(alignment, size); }

int posix_memalign(void** block, size_t alignment, size_t size) {
  void* allocated = memalign(alignment, size);
  if (allocated == NULL) {
    return ENOMEM;
  }
  *block = allocated;
  return 0;
}
