#pragma once

#include "device/device.hpp"
#include "runtime/owned.hpp"

namespace ortbind::core {

/// The options of ortbind_session_open, checked, with the device that they name opened.
struct SessionSettings {
  Device device;
  /// The caller's CUDA stream.
  void* stream = nullptr;
  /// 0 without graph capture.
  int64_t most_graphs = 0;
  /// 0 if ORT chooses.
  int64_t intra_op_threads = 0;
  /// What tf32 and TensorRT's options come to for the provider.
  Pairs provider_options;
};

SessionSettings read_settings(const Options& options);

/// For one session only: WebGPU aborts if two share them.
Owned<OrtSessionOptions> native_options(const Options& options, const SessionSettings& settings);

/// Refuses a provider option or config entry of ORT's that would go behind ortbind's back.
void refuse_reserved(std::string_view key);

}  // namespace ortbind::core
