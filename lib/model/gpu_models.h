#pragma once

#include <optional>
#include <string_view>

namespace goodput::model {

/// Factory settings, for what stock exporters do not report. Telemetry always outranks them.
struct GpuModel {
  std::optional<double> limitWatts;
  double slowdownCelsius = 90;
  std::optional<double> pcieGeneration;
};

/// By the driver's name for it, such as "NVIDIA H100 80GB HBM3".
GpuModel gpuModel(std::string_view name);

}  // namespace goodput::model
