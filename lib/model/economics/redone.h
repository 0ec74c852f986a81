#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/economics/usage.h"

namespace goodput::model {

/// Work that a job does again, because a fault sent it back to its last checkpoint.
struct RedoneWork {
  Workload workload;
  /// The UID of the faulty node's pool, if it has one.
  std::string pool;
  std::string cause;
  /// In node-hours, GPU-hours and money.
  Amount amount;
};

/// Follows the jobs that say when they last wrote a checkpoint. For any other, the work that a
/// restart loses would be a guess.
class Restarts {
 public:
  /// Call it once for each interval. It returns the restarts that this one shows.
  std::vector<RedoneWork> record(const Usage& usage, Time from, Time now);

 private:
  struct Member {
    std::string uid;
    std::string node;
  };
  /// A gang, or a single pod.
  struct Run {
    Workload workload;
    /// A pod with this `requestKey` may take a member's place.
    std::string request;
    std::vector<Member> members;
    std::optional<Time> checkpoint;
    /// What it has produced since.
    Amount unsaved;
  };
  /// A run that has lost a member, and has not come back yet.
  struct Break {
    Run run;
    Time at;
    std::vector<std::string> nodes;
    std::optional<RedoneWork> charge;
  };
  struct Fault {
    std::string check;
    std::string pool;
    Time since;
    Time seen;
  };

  void noteFaults(const Usage& usage, Time now);
  void blame(Break& broken) const;

  /// By `jobKey`.
  ByName<Run> runs_;
  std::vector<Break> breaks_;
  /// By node. They outlast a node that is replaced.
  ByName<Fault> faults_;
};

}  // namespace goodput::model
