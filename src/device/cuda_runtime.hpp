// The CUDA runtime that ORT's provider has loaded. The core links none and needs no CUDA headers.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

namespace ortbind::core {

struct CudaRuntime {
  using Status = int;
  using Stream = void*;
  using Event = void*;
  using Context = void*;

  enum CopyKind : int { kHostToDevice = 1, kDeviceToHost = 2, kDeviceToDevice = 3 };
  enum PointerKind : int { kUnregistered = 0, kPinned = 1, kDevice = 2, kManaged = 3 };

  struct PointerAttributes {
    int kind = kUnregistered;
    int gpu = 0;
    void* rest[16] = {};  // NOLINT(*-avoid-c-arrays): room for what newer runtimes add
  };

  Status (*get_device_count)(int*);
  Status (*get_device)(int*);
  Status (*set_device)(int);
  Status (*get_device_properties)(void*, int);
  Status (*driver_version)(int*);
  Status (*runtime_version)(int*);
  const char* (*error_string)(Status);
  Status (*take_last_error)();
  Status (*memory_info)(size_t*, size_t*);
  Status (*exchange_capture_mode)(int*);
  Status (*pointer_attributes)(PointerAttributes*, const void*);
  Status (*copy)(void*, const void*, size_t, CopyKind, Stream);
  Status (*copy_rows)(void*, size_t, const void*, size_t, size_t, size_t, CopyKind, Stream);
  Status (*copy_peer)(void*, int, const void*, int, size_t, Stream);
  Status (*fill)(void*, int, size_t, Stream);
  Status (*fill_rows)(void*, size_t, int, size_t, size_t, Stream);
  Status (*create_stream)(Stream*, unsigned);
  Status (*synchronize_device)();
  Status (*synchronize_stream)(Stream);
  Status (*stream_wait_event)(Stream, Event, unsigned);
  Status (*create_event)(Event*, unsigned);
  Status (*record_event)(Event, Stream);
  Status (*synchronize_event)(Event);
  Status (*query_event)(Event);
  Status (*destroy_event)(Event);

  // These are the driver's.
  Status (*get_context)(Context*);
  Status (*set_context)(Context);
  Status (*device_handle)(int*, int);
  Status (*primary_context_state)(int, unsigned*, int*);

  /// Throws for a failure, saying that it came while `doing` something.
  void check(Status status, const char* doing) const;
  void wait_for(Stream stream) const;

  /// At least one, or an error that says what to install.
  [[nodiscard]] int gpu_count() const;
  /// Refuses a GPU that is not there.
  void check_gpu(int id) const;
  [[nodiscard]] int current_gpu() const;
  void set_current_gpu(int id) const;
  /// As set_current_gpu, but leaves GPU 0 without a context if it has none.
  void restore_current_gpu(int id) const;
  [[nodiscard]] std::string describe_gpu(int id) const;

  /// A thread's current GPU. Choosing a GPU creates its context, which takes hundreds of megabytes
  /// there, and so does nearly any call on a thread that has no context yet. Such a thread is on
  /// GPU 0.
  struct Choice {
    int gpu = 0;
    Context context = nullptr;
  };
  [[nodiscard]] Choice current_choice() const;
  /// Makes `gpu` current, and returns what it replaced.
  [[nodiscard]] Choice choose(int gpu) const;
  /// Creates no context.
  void restore(const Choice& choice) const noexcept;
};

/// Has ORT load its CUDA provider if need be. The error names what is missing.
const CudaRuntime& cuda();

/// cudaStreamPerThread: copies on it wait for no other thread's work.
CudaRuntime::Stream own_stream();

}  // namespace ortbind::core
