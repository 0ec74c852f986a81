#pragma once

#include <string>

#include "fleet/cluster.h"
#include "fleet/volumes.h"

namespace goodput::docs {

/// The modelled fleet of the tutorial and its picture. Eight nodes run the Jobs `train` and
/// `finetune`, which read from one volume. The chart is installed with no right to act.
class Scene : public fleet::Cluster {
 public:
  static constexpr auto kFaultyNode = "h100-4";

  Scene();

  /// Runs commands in bash as a reader would: in the checkout, with the plugin on the PATH.
  test::Result shell(const std::string& commands) const;

  void startRebuild();
  void finishRebuild();
  /// What each pod of `train` wants to read.
  void setReads(double mbps);

  const fleet::Volume volume;
  fleet::Operator* replica = nullptr;

 private:
  test::TempDir cache_;
};

}  // namespace goodput::docs
