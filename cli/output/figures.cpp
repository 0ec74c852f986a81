#include "cli/output/figures.h"

#include <fmt/core.h>

#include <algorithm>

#include "kube/time.h"

namespace goodput::cli {
namespace {

using namespace std::chrono_literals;

std::string grouped(double amount, int decimals) {
  std::string text = fmt::format("{:.{}f}", amount, decimals);
  for (auto end = std::min(text.find('.'), text.size()); end > 3; end -= 3) {
    text.insert(end - 3, 1, ',');
  }
  return text;
}

}  // namespace

std::string money(std::optional<double> amount) { return amount ? grouped(*amount, 2) : ""; }

std::string quantity(std::optional<double> amount) {
  return amount ? grouped(*amount, *amount > 0 && *amount < 10 ? 1 : 0) : "";
}

std::string percent(std::optional<double> fraction) {
  return fraction ? fmt::format("{:.0f}%", *fraction * 100) : "";
}

std::string span(model::Duration length) {
  if (length < 48h) return model::formatDuration(std::chrono::round<std::chrono::seconds>(length));
  const auto hours = length / 1h;
  return fmt::format("{}d", hours / 24) + (hours % 24 == 0 ? "" : fmt::format("{}h", hours % 24));
}

std::string relative(std::optional<model::Time> time, model::Time now) {
  if (!time) return "";
  return *time > now ? "in " + span(*time - now) : span(now - *time) + " ago";
}

std::string minuteOf(model::Time time) {
  return kube::formatTime(time).substr(0, 16).replace(10, 1, " ");
}

}  // namespace goodput::cli
