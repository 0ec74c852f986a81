#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "model/economics/usage.h"

namespace goodput::model {

/// A job that draws hardly more than a waiting GPU cannot be told from one by its power.
inline constexpr double leastPowerAboveWaiting = 0.05;

/// The defaults where there is no pool.
inline PowerCurve curveOf(const Pool* pool) { return pool ? pool->power : PowerCurve{}; }

/// The share of their power limit that jobs draw while no cause touches them. Healthy jobs draw
/// anything from a third of it to all, so a loss is sized against the job's own level. It is
/// scaled to full utilisation, so that a job that was half idle is not taken to have been whole.
class PowerLevels {
 public:
  /// Call it once for each interval.
  void learn(const Usage& usage, Time now);

  /// That of the pod's workload, else of its image in its namespace. `pool` may be null.
  Reading of(const Pod& pod, const Pool* pool) const;

  /// A workload's own levels are stored, since none can be learned anew while a cause lasts.
  ByName<double> byPool(const Workload& workload) const;
  void restore(const Workload& workload, const ByName<double>& byPool, Time now);

 private:
  /// The median of the latest intervals. Unlike a mean, it is not moved by a start-up.
  class Level {
   public:
    void add(double power);
    /// Ends the interval. What was added in it counts once `doubtFor` more have ended well.
    void settle(std::size_t doubtFor);
    /// A cause has shown, which the intervals that are still in doubt may have felt already.
    void dropDoubtful();
    bool isKnown() const { return latest_.size() > doubtful_; }
    Reading median() const;

    Time lastSeen;
    /// Its latest interval was on no tier of known bandwidth.
    bool tierUnsized = false;

   private:
    /// Oldest first, with the doubtful last.
    std::vector<float> latest_;
    std::size_t doubtful_ = 0;
    double sum_ = 0;
    int pods_ = 0;
  };

  /// By pool too, since another card draws another share.
  std::map<std::tuple<Workload, std::string>, Level, std::less<>> workloads_;
  /// By namespace, image and pool. One tenant's jobs never set another's level.
  std::map<std::tuple<std::string, std::string, std::string>, Level, std::less<>> images_;
};

}  // namespace goodput::model
