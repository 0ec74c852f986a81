#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/pod.h"

namespace goodput::telemetry {

/// Which pods are exporters: [https://]NAMESPACE,.../SELECTOR:PORT.
struct ScrapeRule {
  struct Namespace {
    std::string name;
    /// Written NAME+hostPath. Tenants may have pods there, so a pod counts only if it mounts what
    /// an exporter needs of the host, which no tenant under Pod Security's baseline level can.
    bool needsHostPath = false;
  };

  std::string text;
  /// Empty for `*`. Any tenant can make such a pod, so only its gcsfuse series are believed.
  std::vector<Namespace> namespaces;
  model::Selector selector;
  std::string selectorText;
  int port = 0;
  /// Only such a rule's pods are shown the bearer token.
  bool https = false;

  bool ofTenants() const { return namespaces.empty(); }
  /// Null if it is not listed.
  const Namespace* find(std::string_view ns) const;
  /// By namespace and labels alone.
  bool matches(const model::Pod& pod) const {
    return (ofTenants() || find(pod.meta.ns)) && selector.matches(pod.labels);
  }
};

std::optional<ScrapeRule> parseScrapeRule(std::string_view text);

/// Whether it is a path of the host that only a node's own software has cause to mount.
bool isExporterHostPath(std::string_view path);

}  // namespace goodput::telemetry
