#pragma once

#include <string>
#include <vector>

#include "support/control_plane.h"

namespace goodput::fleet {

/// A bound claim in `default`, and a stand-in for the CSI driver that changes its class. The test
/// decides when, and whether, a change is made.
class Volume {
 public:
  struct Spec {
    std::string name = "data";
    std::string storageClass = "disks";
    /// Its VolumeAttributesClasses, which are made too. It starts with the first.
    std::vector<std::string> classes;
    /// A folder of the node.
    std::string path = "/data";
  };

  Volume(const test::ControlPlane& plane, Spec spec);

  /// JSON for PodSpec::specPatch.
  std::string mount() const;
  /// The class that the claim's spec names.
  std::string asked() const;
  /// As a person would.
  void ask(const std::string& className) const;
  /// Reports the change that was asked for as made.
  void finishChange() const;
  void refuseChange(const std::string& why) const;

 private:
  void patchStatus(const std::string& fields) const;

  const test::ControlPlane& plane_;
  Spec spec_;
};

/// Kubernetes 1.34 is the first to serve them unasked.
bool servesVolumeAttributesClasses(const test::ControlPlane& plane);

}  // namespace goodput::fleet
