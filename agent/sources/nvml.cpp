#include "agent/sources/nvml.h"

#include <dlfcn.h>

#include <array>
#include <stdexcept>

#include "agent/text.h"

namespace goodput::agent {
namespace {

// The part of NVML's stable binary interface that is used here, so that building needs no SDK.
using Device = struct OpaqueDevice*;
using Wide = unsigned long long;
using Text = std::array<char, 96>;
struct Utilization {
  unsigned gpu;
  unsigned memory;
};
struct Violation {
  Wide referenceMicroseconds;
  Wide nanoseconds;
};
enum Status { Success = 0, FunctionNotFound = 13, GpuIsLost = 15 };
constexpr int dieSensor = 0;
constexpr int slowdownThreshold = 1;
constexpr int thermalPolicy = 1;
constexpr int transmitCounter = 0;
constexpr int receiveCounter = 1;
constexpr int uncorrectedErrors = 1;
constexpr int volatileCounter = 0;
constexpr unsigned mostNvlinks = 18;
constexpr Wide thermalReasons = 0x60;

constexpr Metric utilizationMetric{"DCGM_FI_DEV_GPU_UTIL", Kind::Gauge,
                                   "Percent of time in kernels."};
constexpr Metric memoryMetric{"DCGM_FI_DEV_MEM_COPY_UTIL", Kind::Gauge,
                              "Percent of time reading or writing memory."};
constexpr Metric powerMetric{"DCGM_FI_DEV_POWER_USAGE", Kind::Gauge, "Watts."};
constexpr Metric energyMetric{"DCGM_FI_DEV_TOTAL_ENERGY_CONSUMPTION", Kind::Counter,
                              "Millijoules."};
constexpr Metric powerLimitMetric{"DCGM_FI_DEV_ENFORCED_POWER_LIMIT", Kind::Gauge, "Watts."};
constexpr Metric gpuTemperatureMetric{"DCGM_FI_DEV_GPU_TEMP", Kind::Gauge, "Celsius."};
constexpr Metric slowdownMetric{"DCGM_FI_DEV_SLOWDOWN_TEMP", Kind::Gauge, "Celsius."};
constexpr Metric reasonsMetric{"DCGM_FI_DEV_CLOCKS_EVENT_REASONS", Kind::Gauge, "Throttle bits."};
constexpr Metric violationMetric{"DCGM_FI_DEV_THERMAL_VIOLATION", Kind::Counter,
                                 "Nanoseconds slowed by heat."};
constexpr Metric linkGenerationMetric{"DCGM_FI_DEV_PCIE_LINK_GEN", Kind::Gauge, "PCIe generation."};
constexpr Metric linkWidthMetric{"DCGM_FI_DEV_PCIE_LINK_WIDTH", Kind::Gauge, "PCIe lanes."};
constexpr Metric pcieReceivedMetric{"DCGM_FI_PROF_PCIE_RX_BYTES", Kind::Gauge, "Bytes a second."};
constexpr Metric transmittedMetric{"DCGM_FI_PROF_PCIE_TX_BYTES", Kind::Gauge, "Bytes a second."};
constexpr Metric doubleBitMetric{"DCGM_FI_DEV_ECC_DBE_VOL_TOTAL", Kind::State,
                                 "Double-bit errors since the driver loaded."};
constexpr Metric remappedMetric{"DCGM_FI_DEV_UNCORRECTABLE_REMAPPED_ROWS", Kind::State,
                                "Rows remapped after such errors."};
constexpr Metric remapPendingMetric{"DCGM_FI_DEV_ROW_REMAP_PENDING", Kind::State,
                                    "1 if a row waits for a reset."};
constexpr Metric remapFailedMetric{"DCGM_FI_DEV_ROW_REMAP_FAILURE", Kind::State,
                                   "1 if a row could not be remapped."};
constexpr Metric nvlinksMetric{"goodput_gpu_nvlinks_up", Kind::State, "NVLinks that are active."};

template <typename... Arguments>
int call(void* library, const char* function, Arguments... arguments) {
  const auto address = reinterpret_cast<int (*)(Arguments...)>(dlsym(library, function));
  return address ? address(arguments...) : FunctionNotFound;
}

std::string failure(const std::string& subject, int status) {
  return subject + " failed with NVML error " + std::to_string(status);
}

}  // namespace

/// One card, and the page that its readings go to.
class Nvml::Gpu {
 public:
  Gpu(void* library, unsigned index, Device device, Page& page)
      : library_(library),
        device_(device),
        page_(page),
        index_(std::to_string(index)),
        uuid_(text("nvmlDeviceGetUUID")),
        model_(text("nvmlDeviceGetName")) {}

  /// Absent where the card, its mode or its driver does not support it.
  template <typename Value = unsigned, typename... Selectors>
  std::optional<Value> get(const char* function, Selectors... selectors) const {
    Value value{};
    const int status = call(library_, function, device_, selectors..., &value);
    if (status == GpuIsLost) page_.fail("GPU " + index_ + " is lost");
    return status == Success ? std::optional(value) : std::nullopt;
  }

  void add(const Metric& metric, std::optional<double> value) const {
    page_.add(metric, {{"gpu", index_}, {"UUID", uuid_}, {"modelName", model_}}, value);
  }

  void addThrottleReasons() const {
    auto reasons = get<Wide>("nvmlDeviceGetCurrentClocksEventReasons");
    if (!reasons) reasons = get<Wide>("nvmlDeviceGetCurrentClocksThrottleReasons");
    add(reasonsMetric, reasons);
    // The other bits come and go with the load.
    page_.noteState(uuid_ + " " + std::to_string(reasons.value_or(0) & thermalReasons));
  }

  void addMemoryErrors() const {
    add(doubleBitMetric,
        get<Wide>("nvmlDeviceGetTotalEccErrors", uncorrectedErrors, volatileCounter));
    unsigned correctable = 0, uncorrectable = 0, pending = 0;
    const auto failed = get("nvmlDeviceGetRemappedRows", &correctable, &uncorrectable, &pending);
    if (!failed) return;
    add(remappedMetric, uncorrectable);
    add(remapPendingMetric, pending != 0);
    add(remapFailedMetric, *failed != 0);
  }

  void addNvlinks() const {
    // A card that is cut into slices turns its NVLinks off.
    unsigned sliced = 0;
    if (get("nvmlDeviceGetMigMode", &sliced) && sliced != 0) return;
    std::optional<double> up;
    for (unsigned link = 0; link < mostNvlinks; ++link) {
      if (const auto active = get("nvmlDeviceGetNvLinkState", link)) up = up.value_or(0) + *active;
    }
    add(nvlinksMetric, up);
  }

 private:
  std::string text(const char* function) const {
    Text text{};
    call(library_, function, device_, text.data(), unsigned{sizeof text});
    return text.data();
  }

  void* library_;
  Device device_;
  Page& page_;
  std::string index_;
  std::string uuid_;
  std::string model_;
};

/// The driver, held open for one read. It cannot be unloaded for an upgrade while anyone holds it.
class Nvml::Session {
 public:
  explicit Session(void* library) : library_(library) {
    if (const int status = call(library_, "nvmlInit_v2")) {
      throw std::runtime_error(failure("reaching the driver", status));
    }
  }
  Session(const Session&) = delete;
  ~Session() { call(library_, "nvmlShutdown"); }

 private:
  void* library_;
};

void* Nvml::load() {
  const std::lock_guard lock(mutex_);
  if (!handle_) handle_ = dlopen(library_.c_str(), RTLD_LAZY);
  if (!handle_) throw std::runtime_error(dlerror());
  return handle_;
}

void Nvml::forEachGpu(Page& page, const std::function<void(const Gpu&)>& read) {
  auto* library = load();
  const Session session(library);
  unsigned count = 0;
  if (const int status = call(library, "nvmlDeviceGetCount_v2", &count)) {
    return page.fail(failure("counting the GPUs", status));
  }
  for (unsigned index = 0; index < count; ++index) {
    Device device = nullptr;
    if (const int status = call(library, "nvmlDeviceGetHandleByIndex_v2", index, &device)) {
      page.fail(failure("opening GPU " + std::to_string(index), status));
    } else {
      read(Gpu(library, index, device, page));
    }
  }
}

void Nvml::readGpus(Page& page) {
  forEachGpu(page, [](const Gpu& gpu) {
    if (const auto busy = gpu.get<Utilization>("nvmlDeviceGetUtilizationRates")) {
      gpu.add(utilizationMetric, busy->gpu);
      gpu.add(memoryMetric, busy->memory);
    }
    gpu.add(powerMetric, over(gpu.get("nvmlDeviceGetPowerUsage"), 1000));
    gpu.add(energyMetric, gpu.get<Wide>("nvmlDeviceGetTotalEnergyConsumption"));
    gpu.add(powerLimitMetric, over(gpu.get("nvmlDeviceGetEnforcedPowerLimit"), 1000));
    gpu.add(gpuTemperatureMetric, gpu.get("nvmlDeviceGetTemperature", dieSensor));
    gpu.add(slowdownMetric, gpu.get("nvmlDeviceGetTemperatureThreshold", slowdownThreshold));
    gpu.addThrottleReasons();
    if (const auto slowed = gpu.get<Violation>("nvmlDeviceGetViolationStatus", thermalPolicy)) {
      gpu.add(violationMetric, slowed->nanoseconds);
    }
    gpu.add(linkGenerationMetric, gpu.get("nvmlDeviceGetCurrPcieLinkGeneration"));
    gpu.add(linkWidthMetric, gpu.get("nvmlDeviceGetCurrPcieLinkWidth"));
    gpu.addMemoryErrors();
    gpu.addNvlinks();
  });
}

void Nvml::readPcieTraffic(Page& page) {
  forEachGpu(page, [](const Gpu& gpu) {
    gpu.add(pcieReceivedMetric,
            times(gpu.get("nvmlDeviceGetPcieThroughput", receiveCounter), 1024));
    gpu.add(transmittedMetric,
            times(gpu.get("nvmlDeviceGetPcieThroughput", transmitCounter), 1024));
  });
}

}  // namespace goodput::agent
