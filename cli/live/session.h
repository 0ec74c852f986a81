#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "api/kinds.h"
#include "cli/command.h"
#include "kube/client.h"
#include "model/fleet.h"

namespace goodput::cli {

using Objects = std::vector<json::Document>;

inline std::string nameOf(const json::Document& object) {
  return object["metadata"]["name"].string();
}

/// For a list that only asks whether the kind is served, and whether the user may read it.
inline const kube::Selectors noObjects{.fields = "metadata.name=-"};

/// The cluster that the user's kubeconfig points at.
class Session {
 public:
  explicit Session(const Globals& globals);
  /// Names on standard error what tryList() was refused, unless the command has failed.
  ~Session();

  kube::Client& client() { return client_; }
  /// From -n, else the context.
  const std::string& ns() const { return ns_; }

  /// Throws, saying so, where Goodput is not installed.
  Objects list(const kube::Resource& resource, std::string_view ns = {},
               const kube::Selectors& selectors = {});
  /// Throws as `list` does, but reads no object.
  void expectDefined(const api::Kind& kind) { list(kind, {}, noObjects); }
  /// For what a command can do without. Absent where the kind is not served, or the user may not
  /// list it.
  std::optional<Objects> tryList(const kube::Resource& resource, std::string_view ns = {},
                                 const kube::Selectors& selectors = {});
  /// The same for a caller that has another source, or tells of a refusal in its own words.
  std::optional<Objects> tryListQuietly(const kube::Resource& resource, std::string_view ns = {},
                                        const kube::Selectors& selectors = {});
  std::optional<json::Document> find(const kube::Resource& resource, std::string_view name,
                                     std::string_view ns = {});
  /// Throws, saying so, if there is none.
  json::Document get(const api::Kind& kind, std::string_view name, std::string_view ns = {});

  /// All but the pods.
  model::Cluster cluster();
  /// Those not finished. `fields` is a field selector.
  model::List<model::Pod> pods(std::string_view ns = {}, const std::string& fields = {});

  /// The same without the GPUs that they have by claims or under a pool's names, which takes rights
  /// beyond the namespace to tell.
  model::List<model::Pod> uncountedPods(std::string_view ns, const std::string& fields = {});

  /// With the GPUs that it has by claims or under a pool's names.
  model::Shared<model::Pod> pod(std::string_view name, std::string_view ns);

  /// Whether an operator holds its Lease. Absent where the user may not look.
  std::optional<bool> operatorRuns();
  void warnIfStale();

 private:
  /// What tells which claims and resources are GPUs, as far as the user may read it.
  struct GpuSources {
    model::Devices devices;
    model::List<model::Pool> pools;
  };
  const GpuSources& gpuSources();

  kube::Client client_;
  std::string ns_;
  /// The plurals of the kinds that tryList() was refused.
  std::set<std::string> refused_;
  std::optional<GpuSources> gpuSources_;
};

}  // namespace goodput::cli
