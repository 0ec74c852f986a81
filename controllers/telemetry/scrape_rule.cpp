#include "controllers/telemetry/scrape_rule.h"

#include "api/hints.h"

namespace goodput::controllers {

std::optional<ScrapeRule> parseScrapeRule(std::string_view text) {
  // A label's key may hold a slash of its own, so the namespace ends at the first.
  const auto slash = text.find('/');
  const auto colon = text.rfind(':');
  if (slash == 0 || colon == std::string_view::npos || slash > colon) return std::nullopt;

  const auto ns = text.substr(0, slash);
  const auto selector = model::parseSelector(text.substr(slash + 1, colon - slash - 1));
  const auto port = api::parseCount(text.substr(colon + 1));
  if (!selector || !port) return std::nullopt;
  return ScrapeRule{std::string(text), ns == "*" ? "" : std::string(ns), *selector, *port};
}

}  // namespace goodput::controllers
