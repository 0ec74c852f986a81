#include "kube/config.h"

#include <cstdlib>
#include <filesystem>
#include <sstream>

#include "kube/kubeconfig.h"
#include "settings/files.h"

namespace goodput::kube {
namespace {

std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

bool exists(const std::string& path) {
  std::error_code ignored;
  return std::filesystem::exists(path, ignored);
}

/// As in kubectl, a file that is absent is passed over.
std::vector<std::string> existingFiles(const std::string& list) {
  std::vector<std::string> paths;
  std::istringstream entries(list);
  for (std::string path; std::getline(entries, path, ':');) {
    if (exists(path)) paths.push_back(path);
  }
  if (paths.empty()) throw ConfigError("KUBECONFIG names no file that exists: " + list);
  return paths;
}

Config inCluster(const std::string& host, const std::string& folder) {
  const bool ipv6 = host.find(':') != std::string::npos;
  const std::string port = environment("KUBERNETES_SERVICE_PORT");
  return {
      .server = "https://" + (ipv6 ? "[" + host + "]" : host) + ":" + (port.empty() ? "443" : port),
      .defaultNamespace = settings::readValue(folder + "/namespace"),
      .caFile = folder + "/ca.crt",
      .tokenFile = folder + "/token"};
}

}  // namespace

Config loadConfig(const ConfigSource& source) {
  if (!source.kubeconfig.empty()) return readKubeconfig({source.kubeconfig}, source.context);
  if (const std::string list = environment("KUBECONFIG"); !list.empty()) {
    return readKubeconfig(existingFiles(list), source.context);
  }

  const std::string host = environment("KUBERNETES_SERVICE_HOST");
  const bool inPod = !host.empty() && source.context.empty();
  const std::string token = source.serviceAccountFolder + "/token";
  if (inPod && exists(token)) return inCluster(host, source.serviceAccountFolder);

  const std::string usual = environment("HOME") + "/.kube/config";
  if (exists(usual)) return readKubeconfig({usual}, source.context);
  if (inPod) throw ConfigError("this pod has no service account token at " + token);
  throw ConfigError("no cluster to talk to: pass --kubeconfig, set KUBECONFIG or create " + usual);
}

}  // namespace goodput::kube
