#include "api/scaling/volcano.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string_view>
#include <utility>

#include "api/fields.h"
#include "api/pod.h"
#include "api/scaling/constraints.h"
#include "api/workload.h"

namespace goodput::api::volcano {
namespace {

/// A Pending group with the pods that it needs in order to start: `replicas` of each task.
struct Expected {
  const PodGroup* group = nullptr;
  int size = 0;
  int priority = 0;
  std::vector<Task> tasks;
};

Task decodeTask(json::View task, json::View job) {
  const auto spec = task["template"]["spec"];
  const model::Meta meta = decodeMeta(job);
  model::Pod pod = decodePod(task["template"]);
  pod.meta = {.name = meta.name + '-' + task["name"].string(), .ns = meta.ns};
  pod.labels = pod.labels.with(
      {{"volcano.sh/job-name", meta.name}, {"volcano.sh/task-spec", task["name"].text()}});

  // The template does not know its namespace, nor the volumes that the Job gives to every task.
  pod.constrained = decodeConstraints(spec, pod.meta);
  model::Constraints constraints = pod.constraints();
  for (const auto volume : job["spec"]["volumes"].items()) {
    const auto claim = volume["volumeClaimName"].string();
    if (!claim.empty()) constraints.claims.push_back(meta.ns + '/' + claim);
  }
  pod.constrained = model::intern(std::move(constraints));

  const int replicas = std::max(0, task["replicas"].integer());
  return {.pod = std::move(pod),
          .priorityClass = spec["priorityClassName"].string(),
          .replicas = replicas,
          .minAvailable = std::clamp(task["minAvailable"].integer(replicas), 0, replicas)};
}

/// The default class applies where none is named.
int priorityOf(std::string_view name, const model::List<PriorityClass>& classes) {
  for (const auto& each : classes) {
    if (name.empty() ? each->isDefault : each->name == name) return each->value;
  }
  return 0;
}

/// Cuts the tasks down to the `size` pods that Volcano counts: each task's minimum if those allow
/// it, and then pods by priority. Empty if the Job has too few.
std::vector<Task> firstPods(std::vector<Task> tasks, int size) {
  std::ranges::stable_sort(tasks, std::greater(), [](const Task& t) { return t.pod.priority; });
  std::int64_t minimums = 0;
  for (const Task& task : tasks) minimums += task.minAvailable;
  const bool keepMinimums = minimums <= size;
  int left = keepMinimums ? size - static_cast<int>(minimums) : size;
  for (Task& task : tasks) {
    const int kept = keepMinimums ? task.minAvailable : 0;
    const int more = std::min(left, task.replicas - kept);
    task.replicas = kept + more;
    left -= more;
  }
  return left == 0 ? tasks : std::vector<Task>{};
}

/// Shares `minResources` out evenly. Where the GPUs do not divide, as with a launcher that has
/// none, they go to as many of the members as they do divide by.
std::vector<Task> evenShares(const PodGroup& group, int size) {
  const model::Resources& total = group.pending->minResources;
  int workers = size;
  while (workers > 1 && std::fmod(total.gpuDevices(), workers) != 0) --workers;

  model::Pod helper{.meta = {.name = group.meta.name + "-helper", .ns = group.meta.ns},
                    .requests = {total.cpus / size, total.memoryBytes / size}};
  model::Pod worker = helper;
  worker.meta.name = group.meta.name + "-worker";
  for (const auto& each : total.others) worker.requests.add(each.name, each.amount / workers);
  return {{.pod = std::move(worker), .replicas = workers},
          {.pod = std::move(helper), .replicas = size - workers}};
}

Expected expect(const PodGroup& group, const Job* job, const model::List<PriorityClass>& classes) {
  Expected expected{&group, std::max(1, group.minMember),
                    priorityOf(group.pending->priorityClass, classes)};
  const bool hasTemplates = job && !job->tasks.empty();
  std::vector<Task> tasks = hasTemplates ? job->tasks : evenShares(group, expected.size);
  for (Task& task : tasks) {
    task.pod.priority =
        task.priorityClass.empty() ? expected.priority : priorityOf(task.priorityClass, classes);
  }
  expected.tasks = firstPods(std::move(tasks), expected.size);
  return expected;
}

model::Resources requestsOf(const Expected& expected) {
  model::Resources total;
  for (const Task& task : expected.tasks) {
    const model::Resources& each = task.pod.requests;
    total.cpus += each.cpus * task.replicas;
    total.memoryBytes += each.memoryBytes * task.replicas;
    for (const auto& other : each.others) total.add(other.name, other.amount * task.replicas);
  }
  return total;
}

/// The Pending groups that have no pods and want GPUs.
std::vector<Expected> findExpected(const Objects& objects,
                                   const model::Frozen<model::Shared<model::Pod>>& pods) {
  std::map<std::pair<std::string_view, std::string_view>, const PodGroup*> podless;
  for (const auto& group : objects.groups) {
    if (group->pending && group->minMember <= mostExpectedPods) {
      podless[{group->meta.ns, group->meta.name}] = group.get();
    }
  }
  if (podless.empty()) return {};
  for (const auto& pod : pods) {
    if (const auto name = pod->annotations.find(volcanoGroupName))
      podless.erase({pod->meta.ns, *name});
  }

  std::map<std::string_view, const Job*> jobsByUid;
  if (objects.jobs) {
    for (const auto& job : *objects.jobs) jobsByUid[job->uid] = job.get();
  }
  std::vector<Expected> found;
  for (const auto& [names, group] : podless) {
    const Job* job = jobsByUid[group->pending->owner.uid];
    // The Job's watch is a moment behind, and a guess could buy nodes in the wrong pool.
    if (!job && group->pending->ofVolcanoJob && objects.jobs) continue;
    Expected expected = expect(*group, job, objects.priorityClasses);
    if (requestsOf(expected).gpus() > 0) found.push_back(std::move(expected));
  }
  return found;
}

/// Books the requests in the queue, if it has room for them.
bool admit(Queue& queue, const model::Resources& requests) {
  const auto exceeded = [&](const auto& limit) {
    const double wanted = requests.get(limit.first);
    return wanted > 0 && queue.allocated.get(limit.first) + wanted > limit.second * (1 + 1e-9);
  };
  if (!queue.open || std::ranges::any_of(queue.capability, exceeded)) return false;
  queue.allocated += requests;
  return true;
}

/// No new node helps a group that its queue keeps Pending. A queue that is not known has no limit.
std::vector<Expected> withinQueues(std::vector<Expected> groups, const model::List<Queue>& known) {
  std::ranges::sort(groups, [](const Expected& a, const Expected& b) {
    return a.priority != b.priority ? a.priority > b.priority
                                    : model::outranks(a.group->meta, b.group->meta);
  });
  model::ByName<Queue> byName;
  for (const auto& queue : known) byName[queue->name] = *queue;
  std::vector<Expected> admitted;
  for (Expected& each : groups) {
    if (admit(byName[each.group->pending->queue], requestsOf(each)))
      admitted.push_back(std::move(each));
  }
  return admitted;
}

/// Makes a task's template into a pod as it will be once the scheduler has tried it.
model::Pod standIn(model::Pod pod, const PodGroup& group) {
  pod.meta.created = group.meta.created;
  pod.workload = group.pending->owner;
  pod.controllerKind = pod.workload->kind;
  pod.annotations = pod.annotations.with({{volcanoGroupName, group.meta.name}});
  pod.gang = gangOf(pod);
  if (podGroupOf(pod) && !group.isGang()) pod.gang = gangWithoutPodGroup(pod);
  pod.gates.clear();
  pod.unschedulable = true;
  pod.constrained = model::intern(withGpuTolerations(pod));
  return pod;
}

void addStandIns(const Expected& expected, model::List<model::Pod>& pods) {
  for (const Task& task : expected.tasks) {
    const model::Pod first = standIn(task.pod, *expected.group);
    for (int index = 0; index < task.replicas; ++index) {
      model::Pod pod = first;
      pod.meta.name += '-' + std::to_string(index);
      pod.meta.uid = expected.group->meta.uid + '/' + pod.meta.name;
      pods.push_back(std::make_shared<const model::Pod>(std::move(pod)));
    }
  }
}

}  // namespace

Job decodeJob(json::View object) {
  Job job{.uid = object["metadata"]["uid"].string()};
  for (const auto task : object["spec"]["tasks"].items())
    job.tasks.push_back(decodeTask(task, object));
  return job;
}

Queue decodeQueue(json::View object) {
  Queue queue{.name = object["metadata"]["name"].string(),
              .open = object["status"]["state"].text("Open") == "Open",
              .allocated = decodeResources(object["status"]["allocated"])};
  const auto capability = object["spec"]["capability"];
  const model::Resources limits = decodeResources(capability);
  for (const auto& [name, value] : capability.fields()) {
    // Volcano reads a zero as no limit for these two, and as a limit for any other.
    const bool unlimited = (name == "cpu" || name == "memory") && limits.get(name) <= 0;
    if (!unlimited) queue.capability.emplace(name, limits.get(name));
  }
  return queue;
}

PriorityClass decodePriorityClass(json::View object) {
  return {object["metadata"]["name"].string(), object["value"].integer(),
          object["globalDefault"].flag()};
}

model::List<model::Pod> expectedPods(const Objects& objects,
                                     const model::Frozen<model::Shared<model::Pod>>& pods) {
  std::vector<Expected> groups = withinQueues(findExpected(objects, pods), objects.queues);
  std::ranges::stable_sort(groups, {}, &Expected::size);
  model::List<model::Pod> standIns;
  for (const Expected& each : groups) {
    if (std::ssize(standIns) + each.size > mostExpectedPods) break;
    addStandIns(each, standIns);
  }
  return standIns;
}

}  // namespace goodput::api::volcano
