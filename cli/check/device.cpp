#include "check/device.hpp"

#include "check/expect.hpp"
#include "check/models.hpp"

namespace ortbind::cli::checks {

Device::Device(const std::string& requested) : name_(requested) {
  const Session session = open(identity_model());
  const Session::Description about = session.describe();
  name_ = about.device;
  reason_ = about.device_reason;
  memory_ = session.memory().name();
  if (is_on_cuda()) {
    device::set_current_gpu(std::stoi(gpu_number()));
  }
}

std::vector<Memory> Device::memories() const {
  std::vector<Memory> all;
  all.push_back(Memory::cpu());
  if (has_own_memory()) {
    all.push_back(memory());
  }
  if (is_on_cuda()) {
    all.push_back(pinned_memory());
  }
  return all;
}

void Device::require_cuda() const {
  if (!is_on_cuda()) {
    throw Skipped("only CUDA has this");
  }
}

Memory Device::pinned_memory() const {
  require_cuda();
  return Memory("cuda-pinned:" + gpu_number());
}

Session Device::open(const Model& model, Options options) const {
  options.add("device", name_).add("intra_op_threads", 1);
  return Session::open_bytes(model, options);
}

Session Device::open_with_graphs(const Model& model) const {
  require_cuda();
  const Options options = {{"graph_capture", true}};
  // A refusal of the simplest model is about the provider. One of `model` alone is a failure.
  try {
    open(linear_model(), options).close();
  } catch (const Error& error) {
    if (error.code() == Code::kUnsupported) {
      throw Skipped(error.what());
    }
    throw;
  }
  return open(model, options);
}

}  // namespace ortbind::cli::checks
