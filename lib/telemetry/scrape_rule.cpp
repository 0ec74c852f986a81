#include "telemetry/scrape_rule.h"

#include "model/text.h"

namespace goodput::telemetry {

std::optional<ScrapeRule> parseScrapeRule(std::string_view whole) {
  constexpr std::string_view scheme = "https://";
  const bool https = whole.starts_with(scheme);
  const auto text = whole.substr(https ? scheme.size() : 0);
  // A label's key may hold a slash of its own, so the namespace ends at the first.
  const auto slash = text.find('/');
  const auto colon = text.rfind(':');
  if (slash == 0 || colon == std::string_view::npos || slash > colon) return std::nullopt;

  const auto ns = text.substr(0, slash);
  const auto selector = model::parseSelector(text.substr(slash + 1, colon - slash - 1));
  const auto port = model::parseCount(text.substr(colon + 1));
  if (!selector || !port || (https && ns == "*")) return std::nullopt;
  return ScrapeRule{std::string(whole), ns == "*" ? "" : std::string(ns), *selector, *port, https};
}

}  // namespace goodput::telemetry
