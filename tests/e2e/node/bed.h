#pragma once

#include <optional>
#include <string>

#include "rig/machine.h"
#include "support/control_plane.h"

namespace goodput::node {

inline constexpr auto kNode = "gpu-0";

/// A chart. The node has the image that it asks for.
struct Release {
  std::string chart;

  /// What this checkout builds.
  static Release present();
  /// The last one that users were given. Absent in a checkout without that history.
  static std::optional<Release> last();
};

/// A cluster of one real node, ready once constructed: kubelet, containerd and kube-proxy in a QEMU
/// guest, with the control plane outside on loopback. It runs node_exporter, and has the images of
/// both releases. Only the node's one GPU is modelled.
///
/// The same dataset is at /mnt/array (a mirror), /mnt/drive (the third drive) and /mnt/nfs (the
/// mirror again, through the node's own NFS server).
class Bed {
 public:
  /// The drive under /mnt/drive.
  static constexpr int kDrive = 2;

  Bed();

  const test::ControlPlane& plane() const { return plane_; }
  rig::Machine& machine() { return machine_; }
  /// The ends of the logs of the node's daemons.
  std::string describe();

 private:
  test::ControlPlaneOptions planeOptions() const;
  rig::MachineOptions machineOptions() const;
  std::string packDisk() const;

  test::TempDir files_;
  int proxyPort_ = test::freePort();
  test::ControlPlane plane_{planeOptions()};
  rig::Machine machine_{machineOptions()};
  std::optional<test::Process> proxy_;
  std::optional<test::Process> controllerManager_;
};

}  // namespace goodput::node
