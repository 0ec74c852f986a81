#include "kueue.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cstdlib>

namespace goodput::fleet {
namespace {

constexpr auto kGatedBy = "kueue.x-k8s.io/admission-gated-by";

int gpusOfJob(json::View job) {
  const auto container = job["spec"]["template"]["spec"]["containers"].items().at(0);
  return std::stoi(container["resources"]["limits"][kGpuResource].string("0")) *
         job["spec"]["parallelism"].integer();
}

}  // namespace

Kueue::Kueue(Cluster& cluster, int quota) : cluster_(cluster), quota_(quota) {
  const test::ControlPlane& plane = cluster.plane;
  if (const char* program =
          std::getenv("GOODPUT_KUEUE")) {  // NOLINT(concurrency-mt-unsafe): nothing sets it
    real_.emplace(test::Arguments{program},
                  test::ProcessOptions{.environment = {{"KUBECONFIG", plane.kubeconfig()}}});
    if (!test::eventually([&] { return plane.kubectl({"get", "configmap/kueue-ready"}).ok(); }))
      throw std::runtime_error(real_->log());
  } else {
    installKueueCrds(plane);
    jobs_.emplace(
        cluster.client, kJobs, kube::InformerOptions{.ns = "default"},
        [](json::View) { return Change{}; }, [this] { due_ = true; });
    loop_.emplace("kueue", due_, [this] { step(); });
  }
  plane.apply(queueManifests(quota));
}

void Kueue::submit(PodSpec pod, int pods) {
  Json job = Json::parse(jobManifest(pod, pods));
  job["metadata"]["labels"]["kueue.x-k8s.io/queue-name"] = "team";
  job["spec"]["suspend"] = true;
  cluster_.client.create(kJobs.path("default"), job);
}

json::Document Kueue::workloadOf(const std::string& job) {
  json::Document found;
  cluster_.client.list(kWorkloads.path("default"), [&](json::View workload) {
    for (const auto owner : workload["metadata"]["ownerReferences"].items()) {
      if (owner["name"].text() == job) found = json::Document(workload.dump());
    }
  });
  return found;
}

std::string Kueue::gatesOf(const std::string& job) {
  return cluster_.client.get(kJobs.path("default", job))["metadata"]["annotations"][kGatedBy]
      .string();
}

// Those that run come first, and then the others by age.
void Kueue::step() {
  std::vector<json::Document> jobs;
  cluster_.client.list(kJobs.path("default"),
                       [&](json::View job) { jobs.emplace_back(job.dump()); },
                       {.labels = "kueue.x-k8s.io/queue-name"});
  std::ranges::stable_sort(jobs, {}, [](const json::Document& job) {
    return std::pair(job["spec"]["suspend"].flag(), job["metadata"]["creationTimestamp"].text());
  });
  int usedGpus = 0;
  for (const json::Document& job : jobs) follow(job.root(), usedGpus);
}

void Kueue::follow(json::View job, int& usedGpus) {
  const std::string name = job["metadata"]["name"].string();
  const int gpus = gpusOfJob(job);
  if (job["metadata"]["deletionTimestamp"]) return;
  if (!job["spec"]["suspend"].flag()) {
    usedGpus += gpus;
    return;
  }
  const auto gates = job["metadata"]["annotations"][kGatedBy];
  const int pods = job["spec"]["parallelism"].integer();
  const std::string path = kWorkloads.path("default", "job-" + name);
  Json workload{{"apiVersion", kWorkloads.apiVersion()}, {"kind", "Workload"}};
  workload["metadata"]["name"] = "job-" + name;
  workload["metadata"]["ownerReferences"].push_back({{"apiVersion", "batch/v1"},
                                                     {"kind", "Job"},
                                                     {"name", name},
                                                     {"uid", job["metadata"]["uid"].text()},
                                                     {"controller", true}});
  if (gates) workload["metadata"]["annotations"][kGatedBy] = gates.text();
  Json podTemplate = Json::parse(job["spec"]["template"].dump());
  podTemplate["metadata"].erase("creationTimestamp");
  workload["spec"] = {
      {"queueName", "team"},
      {"podSets", Json::array({{{"name", "main"}, {"count", pods}, {"template", podTemplate}}})}};
  cluster_.client.patch(path, kube::PatchType::Apply, workload);
  if (gates || usedGpus + gpus > quota_) return;

  usedGpus += gpus;
  const Json assignment{{"name", "main"},
                        {"count", pods},
                        {"flavors", {{kGpuResource, "h100"}}},
                        {"resourceUsage", {{kGpuResource, gpus}}}};
  Json admitted;
  admitted["status"]["admission"] = {{"clusterQueue", "gpus"},
                                     {"podSetAssignments", Json::array({assignment})}};
  cluster_.client.patch(path + "/status", kube::PatchType::Merge, admitted);
  cluster_.client.patch(kJobs.path("default", name), kube::PatchType::Merge,
                        {{"spec", {{"suspend", false}}}});
}

}  // namespace goodput::fleet
