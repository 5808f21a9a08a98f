/* ONNX Runtime offers a plugin the GPUs that it finds in /sys/class/drm. Within the one program
 * that links this file, that path can lead to a folder of simulated cards instead. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier) */
#include <dlfcn.h>
#include <limits.h>
#include <stddef.h>
#include <string.h>

static const char* cards = NULL;

void show_cards_in(const char* folder) { cards = folder; }

static const char* redirected(const char* path) {
  static const char kReal[] = "/sys/class/drm";
  static _Thread_local char buffer[PATH_MAX];
  if (cards == NULL || path == NULL || strncmp(path, kReal, sizeof kReal - 1) != 0) {
    return path;
  }
  const char* rest = path + sizeof kReal - 1;
  if (strlen(cards) + strlen(rest) >= sizeof buffer) {
    return path;
  }
  stpcpy(stpcpy(buffer, cards), rest);
  return buffer;
}

/* The C library's own function of that name. */
#define NEXT(name) (__extension__(__typeof__(name)*) dlsym(RTLD_NEXT, #name))

/* NOLINTBEGIN(bugprone-reserved-identifier,readability-inconsistent-declaration-parameter-name) */
int stat(const char* path, void* status) { return NEXT(stat)(redirected(path), status); }

int lstat(const char* path, void* status) { return NEXT(lstat)(redirected(path), status); }

/* What those two are called in libraries that were built against glibc before 2.33. */
int __xstat(int version, const char* path, void* status) {
  return NEXT(__xstat)(version, redirected(path), status);
}

int __lxstat(int version, const char* path, void* status) {
  return NEXT(__lxstat)(version, redirected(path), status);
}

char* realpath(const char* path, char* resolved) {
  return NEXT(realpath)(redirected(path), resolved);
}

void* fopen64(const char* path, const char* mode) { return NEXT(fopen64)(redirected(path), mode); }

int openat(int folder, const char* path, int flags, unsigned mode) {
  return NEXT(openat)(folder, redirected(path), flags, mode);
}
/* NOLINTEND(bugprone-reserved-identifier,readability-inconsistent-declaration-parameter-name) */
