#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "model/pod.h"

namespace goodput::telemetry {

/// Which pods to scrape: [https://]NAMESPACE/SELECTOR:PORT.
struct ScrapeRule {
  std::string text;
  /// Empty for `*`. Any tenant can make such a pod, so only its gcsfuse series are believed.
  std::string ns;
  model::Selector selector;
  int port = 0;
  /// Only such a rule's pods are shown the bearer token.
  bool https = false;

  bool matches(const model::Pod& pod) const {
    return (ns.empty() || ns == pod.meta.ns) && selector.matches(pod.labels);
  }
};

std::optional<ScrapeRule> parseScrapeRule(std::string_view text);

}  // namespace goodput::telemetry
