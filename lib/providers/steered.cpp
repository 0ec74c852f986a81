#include "providers/steered.h"

#include "api/kinds.h"
#include "kube/informer.h"

namespace goodput::providers {
namespace {

using model::scaling::NodeGroup;

class Steered : public Provider {
 public:
  NodeGroup read(Read /*how*/) final { return {.problem = problem()}; }

  void resize(const model::scaling::Resize& resize) final {
    throw std::logic_error(resize.pool + " is steered, not resized");
  }

 private:
  virtual std::string problem() const = 0;
};

class Karpenter final : public Steered {
 public:
  Karpenter(std::string name, kube::Client& client, std::function<void()> onChange)
      : name_(std::move(name)),
        isStatic_(
            client, api::nodePools, {.fieldSelector = "metadata.name=" + name_},
            [](json::View nodePool) { return static_cast<bool>(nodePool["spec"]["replicas"]); },
            std::move(onChange)) {}

  std::optional<Right> rightToResize() const override { return Right{api::nodePools}; }

 private:
  std::string problem() const override {
    if (isStatic_.missing()) return "Karpenter is not installed.";
    if (!isStatic_.synced()) return isStatic_.problem();
    const auto isStatic = isStatic_.find({}, name_);
    if (!isStatic) return "there is no NodePool " + name_ + '.';
    return *isStatic ? "its NodePool has a fixed number of replicas." : "";
  }

  std::string name_;
  kube::Informer<bool> isStatic_;
};

class ClusterAutoscaler final : public Steered {
 public:
  explicit ClusterAutoscaler(bool expanderServed) : expanderServed_(expanderServed) {}

  std::optional<Right> rightToResize() const override { return std::nullopt; }

 private:
  std::string problem() const override {
    return expanderServed_ ? "" : "no expander is served. Set the chart's value expander.enabled.";
  }

  bool expanderServed_;
};

}  // namespace

std::unique_ptr<Provider> connectKarpenter(std::string nodePool, kube::Client& client,
                                           std::function<void()> onChange) {
  return std::make_unique<Karpenter>(std::move(nodePool), client, std::move(onChange));
}

std::unique_ptr<Provider> connectClusterAutoscaler(bool expanderServed) {
  return std::make_unique<ClusterAutoscaler>(expanderServed);
}

}  // namespace goodput::providers
