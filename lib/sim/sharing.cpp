#include "sim/sharing.h"

#include <algorithm>

namespace goodput::sim {
namespace {

struct Reader {
  Run* run;
  double gpus;
  /// For each GPU, at the job's full speed.
  double mbps;

  double wanted() const { return mbps * run->speed; }
};

/// Serves the lightest first; each gets what it wants or an equal share of what is left.
void share(std::vector<Reader>& readers, double mbps) {
  std::ranges::sort(readers, {}, &Reader::wanted);
  double gpus = 0;
  for (const Reader& reader : readers) gpus += reader.gpus;
  for (const Reader& reader : readers) {
    if (reader.wanted() > mbps / gpus) reader.run->speed = mbps / gpus / reader.mbps;
    mbps -= reader.wanted() * reader.gpus;
    gpus -= reader.gpus;
  }
}

}  // namespace

void shareStorage(const std::list<Machine>& machines, std::list<Run>& running,
                  std::optional<double> sharedMBps) {
  for (Run& run : running) run.speed = run.load;

  std::vector<Reader> readers;
  for (const Machine& machine : machines) {
    if (machine.site.free(model::placement::Storage) >= 0) continue;
    readers.clear();
    for (const Task* task : machine.tasks) {
      readers.push_back({task->run, task->gpus(), task->run->job.mbpsPerGpu});
    }
    share(readers, machine.site.capacity[model::placement::Storage]);
  }
  if (!sharedMBps) return;

  readers.clear();
  for (Run& run : running) {
    double missing = 0;
    for (const Task& task : run.tasks) missing += task.gpus() * task.missShare;
    const double gpus = run.job.gpus;
    readers.push_back({&run, gpus, run.job.mbpsPerGpu * missing / gpus});
  }
  share(readers, *sharedMBps);
}

}  // namespace goodput::sim
