#pragma once

#include <string>
#include <string_view>

#include "model/frozen.h"
#include "model/jobs/node_job.h"
#include "model/policy.h"
#include "model/sample.h"

namespace goodput::model {

/// Whether NVIDIA's remedy for the Xid is a reset of the GPU, a reboot or a repair.
bool needsReset(int xid);

/// What must be remembered of a node's GPUs, since their errors show only as changes in readings:
/// the Xid gauge outlasts its fault, and an exporter's restart clears it. Kept in the NodeReport.
struct GpuRecord {
  enum class Gauge { LastXid, RecentXid, DoubleBitErrors, UncorrectableRows };

  /// A reading that was not zero when it was last taken.
  struct Mark {
    std::string gpu;
    Gauge gauge = Gauge::LastXid;
    double value = 0;

    bool operator==(const Mark&) const = default;
  };

  /// It stands until the node reboots or passes a recovery test.
  struct Fault {
    std::string check;
    std::string gpu;
    std::string evidence;
    std::string bootId;
    Time at;

    bool operator==(const Fault&) const = default;
  };

  Frozen<Mark> marks;
  Frozen<Fault> faults;
  /// A bit for each gauge that has been read. Only from then on is a reading news.
  unsigned watched = 0;
  /// A recovery test ended the last of its faults.
  bool tested = false;
  /// A digest of the cards that were last listed. A new card brings its own history.
  int roster = 0;

  static unsigned bitOf(Gauge gauge) { return 1U << static_cast<unsigned>(gauge); }
  bool watches(Gauge gauge) const { return (watched & bitOf(gauge)) != 0; }
  bool keeps(std::string_view check) const;
  /// Of the Job that could end its faults. A further fault calls for a further test.
  std::string testName(const Node& node) const;
};

/// The record after one more sample. `policy` may be null.
GpuRecord updated(const GpuRecord& before, const Sample& sample, const Node& node,
                  const Policy* policy, const List<NodeJob>& jobs, Time now);

/// As people know it: "GPU 3".
std::string nameOf(const Gpu& gpu);
/// Whether it gives any reading that a GPU that has left the bus could not.
bool answers(const Gpu& gpu);

}  // namespace goodput::model
