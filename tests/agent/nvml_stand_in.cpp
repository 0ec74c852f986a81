// Two modelled cards, the second in MIG mode. Compiling this against NVIDIA's own header is what
// checks the names, types and constants that the agent declares for itself.
#include "nvml_stand_in.h"

#include <nvml.h>

#include <array>
#include <cstdio>

NvmlStandIn standIn;

struct nvmlDevice_st {  // NOLINT(readability-identifier-naming): NVIDIA's name
  const char* uuid;
  bool mig;
};

namespace {

std::array<nvmlDevice_st, 2> cards{{{"GPU-a", false}, {"GPU-b", true}}};

template <typename Value>
nvmlReturn_t give(nvmlDevice_t device, Value* out, std::type_identity_t<Value> value,
                  bool supported = true) {
  if (standIn.sessions <= 0) return NVML_ERROR_UNINITIALIZED;
  if (standIn.firstGpuLost && device == cards.data()) return NVML_ERROR_GPU_IS_LOST;
  if (!supported) return NVML_ERROR_NOT_SUPPORTED;
  *out = value;
  return NVML_SUCCESS;
}

nvmlReturn_t giveText(char* out, unsigned length, unsigned required, const char* text) {
  if (length < required) return NVML_ERROR_INSUFFICIENT_SIZE;
  std::snprintf(out, length, "%s", text);
  return NVML_SUCCESS;
}

}  // namespace

nvmlReturn_t nvmlInit_v2() {
  if (!standIn.driverLoaded) return NVML_ERROR_DRIVER_NOT_LOADED;
  ++standIn.sessions;
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlShutdown() {
  --standIn.sessions;
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetCount_v2(unsigned* count) { return give(nullptr, count, cards.size()); }

nvmlReturn_t nvmlDeviceGetHandleByIndex_v2(unsigned index, nvmlDevice_t* device) {
  return give(nullptr, device, &cards.at(index));
}

nvmlReturn_t nvmlDeviceGetUUID(nvmlDevice_t device, char* uuid, unsigned length) {
  return giveText(uuid, length, NVML_DEVICE_UUID_V2_BUFFER_SIZE, device->uuid);
}

nvmlReturn_t nvmlDeviceGetName(nvmlDevice_t, char* name, unsigned length) {
  return giveText(name, length, NVML_DEVICE_NAME_V2_BUFFER_SIZE, "H100");
}

nvmlReturn_t nvmlDeviceGetUtilizationRates(nvmlDevice_t device, nvmlUtilization_t* rates) {
  return give(device, rates, {.gpu = 97, .memory = 12}, !device->mig);
}

nvmlReturn_t nvmlDeviceGetPowerUsage(nvmlDevice_t device, unsigned* milliwatts) {
  return give(device, milliwatts, 150'500);
}

nvmlReturn_t nvmlDeviceGetEnforcedPowerLimit(nvmlDevice_t device, unsigned* milliwatts) {
  return give(device, milliwatts, 700'000);
}

nvmlReturn_t nvmlDeviceGetTotalEnergyConsumption(nvmlDevice_t device,
                                                 unsigned long long* millijoules) {
  return give(device, millijoules, 90'000'000'000);
}

nvmlReturn_t nvmlDeviceGetTemperature(nvmlDevice_t device, nvmlTemperatureSensors_t sensor,
                                      unsigned* celsius) {
  return give(device, celsius, 61, sensor == NVML_TEMPERATURE_GPU);
}

nvmlReturn_t nvmlDeviceGetTemperatureThreshold(nvmlDevice_t device,
                                               nvmlTemperatureThresholds_t threshold,
                                               unsigned* celsius) {
  return give(device, celsius, 89, threshold == NVML_TEMPERATURE_THRESHOLD_SLOWDOWN);
}

// As on a driver from before the renaming, the newer function is missing for one card.
nvmlReturn_t nvmlDeviceGetCurrentClocksEventReasons(nvmlDevice_t device, unsigned long long* bits) {
  return give(device, bits, standIn.clockEventReasons, !device->mig);
}

nvmlReturn_t nvmlDeviceGetCurrentClocksThrottleReasons(nvmlDevice_t device,
                                                       unsigned long long* bits) {
  return give(device, bits, nvmlClocksEventReasonGpuIdle);
}

nvmlReturn_t nvmlDeviceGetViolationStatus(nvmlDevice_t device, nvmlPerfPolicyType_t policy,
                                          nvmlViolationTime_t* time) {
  return give(device, time, {.referenceTime = 1, .violationTime = 5'002'000'000},
              policy == NVML_PERF_POLICY_THERMAL);
}

nvmlReturn_t nvmlDeviceGetCurrPcieLinkGeneration(nvmlDevice_t device, unsigned* generation) {
  return give(device, generation, 5);
}

nvmlReturn_t nvmlDeviceGetCurrPcieLinkWidth(nvmlDevice_t device, unsigned* lanes) {
  return give(device, lanes, 16);
}

nvmlReturn_t nvmlDeviceGetPcieThroughput(nvmlDevice_t device, nvmlPcieUtilCounter_t counter,
                                         unsigned* kilobytes) {
  return give(device, kilobytes, counter == NVML_PCIE_UTIL_RX_BYTES ? 50'000'000 : 1);
}

nvmlReturn_t nvmlDeviceGetTotalEccErrors(nvmlDevice_t device, nvmlMemoryErrorType_t type,
                                         nvmlEccCounterType_t counter, unsigned long long* errors) {
  return give(device, errors, 2,
              type == NVML_MEMORY_ERROR_TYPE_UNCORRECTED && counter == NVML_VOLATILE_ECC);
}

nvmlReturn_t nvmlDeviceGetRemappedRows(nvmlDevice_t device, unsigned* corrRows, unsigned* uncRows,
                                       unsigned* isPending, unsigned* failureOccurred) {
  *corrRows = 9;
  *uncRows = 3;
  *isPending = 1;
  return give(device, failureOccurred, 0);
}

nvmlReturn_t nvmlDeviceGetNvLinkState(nvmlDevice_t device, unsigned link,
                                      nvmlEnableState_t* isActive) {
  return give(device, isActive, link == 0 ? NVML_FEATURE_DISABLED : NVML_FEATURE_ENABLED,
              link < 12);
}
