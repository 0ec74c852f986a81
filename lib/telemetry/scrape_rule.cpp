#include "telemetry/scrape_rule.h"

#include <algorithm>

#include "model/text.h"

namespace goodput::telemetry {
namespace {

std::optional<std::vector<ScrapeRule::Namespace>> parseNamespaces(std::string_view text) {
  constexpr std::string_view suffix = "+hostPath";
  std::vector<ScrapeRule::Namespace> namespaces;
  if (text == "*") return namespaces;
  for (std::size_t start = 0; start <= text.size();) {
    auto name = text.substr(start, text.find(',', start) - start);
    start += name.size() + 1;
    const bool needsHostPath = name.ends_with(suffix);
    if (needsHostPath) name.remove_suffix(suffix.size());
    if (name.empty() || name.find_first_of("*+") != std::string_view::npos) return std::nullopt;
    namespaces.push_back({std::string(name), needsHostPath});
  }
  return namespaces;
}

}  // namespace

const ScrapeRule::Namespace* ScrapeRule::find(std::string_view ns) const {
  const auto found = std::ranges::find(namespaces, ns, &Namespace::name);
  return found == namespaces.end() ? nullptr : &*found;
}

std::optional<ScrapeRule> parseScrapeRule(std::string_view whole) {
  constexpr std::string_view scheme = "https://";
  const bool https = whole.starts_with(scheme);
  const auto text = whole.substr(https ? scheme.size() : 0);
  // A label's key may hold a slash of its own, so the namespaces end at the first.
  const auto slash = text.find('/');
  const auto colon = text.rfind(':');
  if (colon == std::string_view::npos || slash > colon) return std::nullopt;

  const auto namespaces = parseNamespaces(text.substr(0, slash));
  const std::string labels(text.substr(slash + 1, colon - slash - 1));
  const auto selector = model::parseSelector(labels);
  const auto port = model::parseCount(text.substr(colon + 1));
  if (!namespaces || !selector || !port || (https && namespaces->empty())) return std::nullopt;
  return ScrapeRule{std::string(whole), *namespaces, *selector, labels, *port, https};
}

bool isExporterHostPath(std::string_view path) {
  if (path.size() > 1 && path.ends_with('/')) path.remove_suffix(1);
  // dcgm-exporter asks the kubelet which pod holds each GPU.
  return path == "/" || path == "/proc" || path == "/var/lib/kubelet/pod-resources";
}

}  // namespace goodput::telemetry
