#include "api/hints.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <cmath>

#include "base/text.h"
#include "kube/quantity.h"
#include "kube/time.h"
#include "model/text.h"

namespace goodput::api {
namespace {

std::optional<double> parseAmount(std::string_view text) {
  const auto number = base::parseNumber(text);
  return number >= 0 && number < 1e15 ? number : std::nullopt;
}

std::optional<double> parsePositive(std::string_view text) {
  const auto number = parseAmount(text);
  return number > 0 ? number : std::nullopt;
}

std::optional<double> parseQuantity(std::string_view text) {
  const auto amount = kube::parseQuantity(text);
  return amount >= 0 ? amount : std::nullopt;
}

std::optional<bool> parseFlag(std::string_view text) {
  return text == "true" || text == "false" ? std::optional(text == "true") : std::nullopt;
}

std::optional<std::string> parseMetricName(std::string_view text) {
  const auto allowed = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == ':'; };
  if (text.empty() || !std::ranges::all_of(text, allowed)) return std::nullopt;
  return std::string(text);
}

}  // namespace

model::Shared<model::Hints> decodeHints(const model::Labels& annotations) {
  model::Hints hints;
  const auto read = [&](std::string_view key, auto parse, std::string_view expected) {
    const auto text = annotations.find(key);
    const auto value = parse(text.value_or(""));
    if (text && !value) {
      hints.problems.push_back(
          fmt::format("The annotation {} is ignored: \"{}\" is not {}.", key, *text, expected));
    }
    return value;
  };

  hints.progressMetric =
      read("goodput.dev/progress-metric", parseMetricName, "a metric's name").value_or("");
  hints.progressPort = read("goodput.dev/progress-port", model::parseCount, "a port");
  hints.referenceRate = read("goodput.dev/reference-rate", parsePositive, "a positive number");
  hints.readMBps = read("goodput.dev/read-mbps", parseAmount, "a number of MB/s");
  hints.networkMBps = read("goodput.dev/network-mbps", parseAmount, "a number of MB/s");
  hints.ioCpus = read("goodput.dev/io-cpus", parseQuantity, "a quantity such as 4 or 500m");
  hints.gpuMemoryBytes = read("goodput.dev/gpu-memory", parseQuantity, "a quantity such as 40Gi");
  hints.tunePrefetch = read("goodput.dev/tune-prefetch", parseFlag, "true or false") == true;
  hints.stepSeconds = read("goodput.dev/step-seconds", parsePositive, "a positive number");
  hints.lastCheckpoint = read("goodput.dev/last-checkpoint", kube::parseTime, "an RFC 3339 time");
  hints.restartCost = read("goodput.dev/restart-cost", model::parseDuration, "a duration");
  read("goodput.dev/gang-size", model::parseCount, "a number of pods");
  if (hints.problems.empty() && hints.progressMetric.empty() == hints.progressPort.has_value()) {
    hints.problems.emplace_back(
        "Progress is not read: it needs both goodput.dev/progress-metric and "
        "goodput.dev/progress-port.");
  }
  if (hints.tunePrefetch && !annotations.find("goodput.dev/step-seconds")) {
    hints.problems.emplace_back("Prefetch is not tuned: it needs goodput.dev/step-seconds.");
  }
  if (hints == model::Hints{}) return nullptr;
  return std::make_shared<const model::Hints>(std::move(hints));
}

}  // namespace goodput::api
