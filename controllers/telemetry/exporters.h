#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "kube/informer.h"
#include "model/fleet.h"
#include "telemetry/scrape_rule.h"

namespace goodput::controllers {

/// A running pod that a rule names.
struct Exporter {
  const telemetry::ScrapeRule& rule;
  const model::Pod& pod;
  const model::Node& node;
};

/// Finds the exporters on the fleet's nodes, for any thread.
class ExporterFinder {
 public:
  /// `onChange` tells when the same fleet may give another answer.
  ExporterFinder(kube::Client& client, std::function<void()> onChange)
      : client_(client), onChange_(std::move(onChange)) {}

  /// Each port of a pod comes once, under the first rule that names it.
  std::vector<Exporter> find(const std::vector<telemetry::ScrapeRule>& rules,
                             const model::Fleet& fleet);

 private:
  struct Volumes {
    std::string podUid;
    bool exporterHostPath = false;

    bool operator==(const Volumes&) const = default;
  };

  bool admits(const telemetry::ScrapeRule& rule, const model::Pod& pod);

  kube::Client& client_;
  std::function<void()> onChange_;
  std::mutex mutex_;
  /// The cache of all pods leaves volumes out. By namespace and selector, from the first need.
  std::map<std::pair<std::string, std::string>, kube::Informer<Volumes>> volumes_;
};

}  // namespace goodput::controllers
