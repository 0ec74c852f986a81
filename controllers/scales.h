#pragma once

#include <optional>
#include <stdexcept>
#include <string>

#include "kube/client.h"
#include "model/labels.h"
#include "model/replicas/autoscaler.h"

namespace goodput::controllers {

/// A target's scale subresource, as it was read.
struct Scale {
  kube::Resource resource;
  std::string path;
  int replicas = 0;
  std::optional<model::Selector> selector;
  /// How many there are, by its status.
  int present = 0;
};

/// Why a target cannot be scaled, as a condition's reason and message.
struct BadTarget : std::runtime_error {
  BadTarget(std::string reason, const std::string& message)
      : std::runtime_error(message), reason(std::move(reason)) {}

  std::string reason;
};

/// Reads and writes the scale subresource of any kind. It is used from one thread.
class Scales {
 public:
  explicit Scales(kube::Client& client) : client_(client) {}

  /// Throws BadTarget.
  Scale read(const model::replicas::Target& target);
  /// Throws ApiError, also if the count is no longer the one that was read.
  void write(const Scale& scale, int replicas);

 private:
  kube::Resource discover(const model::replicas::Target& target);

  kube::Client& client_;
  /// By "group/version/kind".
  model::ByName<kube::Resource> resources_;
};

}  // namespace goodput::controllers
