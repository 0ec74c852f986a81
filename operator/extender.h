#pragma once

#include <array>
#include <string>

#include "controllers/devices.h"
#include "http/server.h"
#include "kube/informer.h"
#include "model/gpus/recount.h"
#include "model/placement/placer.h"

namespace goodput::app {

/// Serves kube-scheduler's `filter` and `prioritize` calls, from construction to destruction. It
/// only reads the cluster, so every copy of it works and none leads.
class Extender {
 public:
  Extender(kube::Client& client, const std::string& listen);

 private:
  http::Answer answer(const http::Call& call);
  void refresh();

  controllers::DeviceCaches devices_;
  kube::Informer<model::Pool> pools_;
  kube::Informer<model::Node> nodes_;
  kube::Informer<model::Pod> pods_;
  kube::Informer<model::placement::Capacity> capacities_;
  kube::Informer<model::ByName<double>> appetites_;
  /// These four belong to the server's one thread.
  std::chrono::steady_clock::time_point nextSurvey_;
  std::array<std::shared_ptr<const void>, 4> surveyed_;
  model::Recount recount_;
  model::placement::Placer placer_;
  http::Server server_;
};

}  // namespace goodput::app
