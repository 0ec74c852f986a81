#pragma once

#include <functional>
#include <mutex>

#include "agent/page.h"

namespace goodput::agent {

/// NVIDIA's management library, loaded at the first read that finds it and a running driver. Reads
/// throw until then. They may run on two threads at once.
class Nvml {
 public:
  explicit Nvml(std::string library) : library_(std::move(library)) {}

  /// Utilisation, power, temperature, throttling and the PCIe link.
  void readGpus(Page& page);
  void readPcieTraffic(Page& page);

 private:
  class Gpu;
  class Session;

  void* load();
  void forEachGpu(Page& page, const std::function<void(const Gpu&)>& read);

  std::string library_;
  std::mutex mutex_;
  void* handle_ = nullptr;
};

}  // namespace goodput::agent
