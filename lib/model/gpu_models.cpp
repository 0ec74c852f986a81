#include "model/gpu_models.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <string>

namespace goodput::model {
namespace {

struct Row {
  /// Whole words of the name.
  std::string_view family, variant;
  GpuModel model;
};

// The first row that matches counts, so variants come before their family.
constexpr std::array rows{
    Row{" H100 ", " NVL ", {400, 87, 5}},
    Row{" H100 ", " PCIE ", {350, 87, 5}},
    Row{" H100 ", "", {700, 87, 5}},
    Row{" H200 ", " NVL ", {600, 87, 5}},
    Row{" H200 ", "", {700, 87, 5}},
    Row{" GB200 ", "", {1200, 87}},
    Row{" B200 ", "", {1000, 87, 5}},
    Row{" A100 ", " 80GB PCIE ", {300, 89, 4}},
    Row{" A100 ", " PCIE ", {250, 89, 4}},
    Row{" A100 ", "", {400, 89, 4}},
    Row{" L40S ", "", {350, 90, 4}},
    Row{" L40 ", "", {300, 90, 4}},
    Row{" L4 ", "", {72, 90, 4}},
    Row{" A10G ", "", {300, 95, 4}},
    Row{" A10 ", "", {150, 95, 4}},
    Row{" A40 ", "", {300, 90, 4}},
    Row{" T4 ", "", {70, 93, 3}},
    Row{" V100 ", " PCIE ", {250, 87, 3}},
    Row{" V100 ", "", {300, 87, 3}},
    Row{" P100 ", "", {250, 82, 3}},
    Row{" MI300X ", "", {750, 100, 5}},
    // AMD reports the junction temperature, which runs hotter than NVIDIA's reading.
    Row{" AMD ", "", {std::nullopt, 100}},
};

GpuModel search(std::string_view name) {
  std::string words = " ";
  for (const unsigned char letter : name) {
    words += std::isalnum(letter) ? static_cast<char>(std::toupper(letter)) : ' ';
  }
  words += ' ';
  const auto* row = std::ranges::find_if(rows, [&](const Row& each) {
    return words.find(each.family) != std::string::npos &&
           words.find(each.variant) != std::string::npos;
  });
  return row == rows.end() ? GpuModel{} : row->model;
}

}  // namespace

GpuModel gpuModel(std::string_view name) {
  // It is asked several times for each of a fleet's GPUs, which are mostly alike.
  thread_local std::pair<std::string, GpuModel> last;
  if (last.first != name) last = {std::string(name), search(name)};
  return last.second;
}

}  // namespace goodput::model
