#pragma once

#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "model/economics/usage.h"
#include "model/scaling/plan.h"

namespace goodput::model::scaling {

/// What each job has lately lost to its nodes' faults. A job is a gang, or else a single pod.
class FaultLosses {
 public:
  /// Call it once for each interval.
  void learn(const Usage& usage);

  struct Loss {
    /// Everything that the job holds, and the share of that which is lost.
    Amount held;
    double share = 0;
  };
  /// Absent until a few intervals agree: one may have caught a checkpoint.
  std::optional<Loss> of(const Pod& pod) const;

 private:
  struct History {
    Amount held;
    std::deque<double> shares;
  };
  ByName<History> jobs_;
};

/// Whether a job's pods on faulty nodes should leave them.
struct Move {
  enum class Verdict { Stay, NeedsRoom, Go };

  Verdict verdict = Verdict::Stay;
  List<Pod> pods;
  std::string message;
};

/// One for each job with a pod on a tainted node whose policy evacuates. A job goes only when the
/// policy finds it worth a restart, nothing forbids the eviction, and a healthy place is free.
std::vector<Move> planMoves(const Snapshot& snapshot, const FaultLosses& losses, Time now);

/// The moves that scaling has to make or keep room for.
std::vector<Refugees> refugeesOf(const std::vector<Move>& moves);

}  // namespace goodput::model::scaling
