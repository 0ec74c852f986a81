#include "kube/kubeconfig.h"

#include <absl/strings/escaping.h>
#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <yaml-cpp/yaml.h>

#include <filesystem>

#include "json/value.h"
#include "settings/files.h"

namespace goodput::kube {
namespace {

/// A mapping in a kubeconfig. Errors name the file and the key but never a value, which could be
/// a secret.
class Section {
 public:
  Section(const YAML::Node& node, std::string file) : node_(node), file_(std::move(file)) {}

  const YAML::Node& node() const { return node_; }
  bool has(const std::string& key) const { return !child(key).IsNull(); }
  Section operator[](const std::string& key) const { return {child(key), file_}; }

  std::string text(const std::string& key) const { return as<std::string>(key, "text"); }
  bool flag(const std::string& key) const { return as<bool>(key, "true or false"); }
  std::vector<std::string> texts(const std::string& key) const {
    return as<std::vector<std::string>>(key, "a list of texts");
  }

  std::vector<Section> list(const std::string& key) const {
    std::vector<Section> items;
    for (const auto& item : as<std::vector<YAML::Node>>(key, "a list")) {
      items.emplace_back(item, file_);
    }
    return items;
  }

  /// A relative path starts from the folder of the file that names it.
  std::string path(const std::string& key) const {
    const std::string path = text(key);
    return path.empty() ? path : (std::filesystem::absolute(file_).parent_path() / path).string();
  }

  /// Reads KEY-data into `pem`, or else the path KEY into `file`.
  void pemOrFile(const std::string& key, std::string& pem, std::string& file) const {
    const std::string encoded = text(key + "-data");
    if (encoded.empty()) {
      file = path(key);
      return;
    }
    if (!absl::Base64Unescape(encoded, &pem) || pem.find("-----BEGIN") == std::string::npos) {
      fail(key + "-data is not PEM in base64");
    }
  }

  [[noreturn]] void fail(const std::string& why) const { throw ConfigError(file_ + ": " + why); }

 private:
  YAML::Node child(const std::string& key) const {
    return node_.IsMap() && node_[key] ? node_[key] : YAML::Node();
  }

  template <typename T>
  T as(const std::string& key, std::string_view wanted) const {
    try {
      return has(key) ? child(key).as<T>() : T{};
    } catch (const YAML::Exception& error) {
      fail(fmt::format("line {}: {} must be {}", error.mark.line + 1, key, wanted));
    }
  }

  YAML::Node node_;
  std::string file_;
};

Section parse(const std::string& path) {
  try {
    Section file(YAML::Load(settings::readFile(path)), path);
    if (!file.node().IsMap() && !file.node().IsNull()) file.fail("not a kubeconfig");
    return file;
  } catch (const YAML::Exception& error) {
    throw ConfigError(fmt::format("{}: line {}: not valid YAML", path, error.mark.line + 1));
  }
}

/// The first context, cluster or user of that name.
Section named(const std::vector<Section>& files, const std::string& kind, const std::string& name) {
  std::vector<std::string> known;
  for (const Section& file : files) {
    for (const Section& entry : file.list(kind + "s")) {
      if (known.emplace_back(entry.text("name")) == name) return entry[kind];
    }
  }
  throw ConfigError(fmt::format("the kubeconfig has no {} named \"{}\"; it has [{}]", kind, name,
                                fmt::join(known, ", ")));
}

std::string currentContext(const std::vector<Section>& files) {
  for (const Section& file : files) {
    if (std::string name = file.text("current-context"); !name.empty()) return name;
  }
  files.front().fail("no current-context is set; choose one with `kubectl config use-context`");
}

/// `budget` counts values, because aliases can make a small file endless.
Json toJson(const Section& section, const YAML::Node& node, int& budget) {
  if (--budget < 0) section.fail("the cluster's exec extension holds over 1,000 values");
  if (node.IsScalar()) {
    const bool typed = node.Tag() == "?" && Json::accept(node.Scalar());
    return typed ? Json::parse(node.Scalar()) : Json(node.Scalar());
  }
  Json json = node.IsMap() ? Json::object() : node.IsSequence() ? Json::array() : Json();
  for (const auto& item : node) {
    if (node.IsMap()) {
      json[item.first.Scalar()] = toJson(section, item.second, budget);
    } else {
      json.push_back(toJson(section, item, budget));
    }
  }
  return json;
}

std::string pluginSettings(const Section& cluster) {
  for (const Section& entry : cluster.list("extensions")) {
    if (entry.text("name") != "client.authentication.k8s.io/exec") continue;
    int budget = 1000;
    return toJson(cluster, entry["extension"].node(), budget)
        .dump(-1, ' ', false, Json::error_handler_t::replace);
  }
  return {};
}

ExecPlugin readPlugin(const Section& exec, const Section& cluster) {
  ExecPlugin plugin{.apiVersion = exec.text("apiVersion"),
                    .command = exec.text("command"),
                    .args = exec.texts("args"),
                    .installHint = exec.text("installHint"),
                    .provideClusterInfo = exec.flag("provideClusterInfo"),
                    .clusterSettings = pluginSettings(cluster)};
  if (plugin.apiVersion != "client.authentication.k8s.io/v1" &&
      plugin.apiVersion != "client.authentication.k8s.io/v1beta1") {
    exec.fail("the exec plugin's apiVersion must be client.authentication.k8s.io/v1 or v1beta1");
  }
  if (plugin.command.empty()) exec.fail("the exec plugin has no command");
  // A bare name is looked up on PATH.
  if (plugin.command.find('/') != std::string::npos) plugin.command = exec.path("command");
  if (exec.has("interactiveMode")) plugin.interactiveMode = exec.text("interactiveMode");
  for (const Section& variable : exec.list("env")) {
    plugin.env.emplace_back(variable.text("name"), variable.text("value"));
  }
  return plugin;
}

void readCluster(const Section& cluster, Config& config) {
  config.server = cluster.text("server");
  while (config.server.ends_with('/')) config.server.pop_back();
  if (config.server.empty()) cluster.fail("the context's cluster has no server");
  if (config.server.find("://") == std::string::npos) config.server.insert(0, "https://");
  config.proxyUrl = cluster.text("proxy-url");
  config.tls.serverName = cluster.text("tls-server-name");
  config.tls.insecure = cluster.flag("insecure-skip-tls-verify");
  cluster.pemOrFile("certificate-authority", config.tls.caPem, config.caFile);
  if (config.tls.insecure && !(config.tls.caPem + config.caFile).empty()) {
    cluster.fail("insecure-skip-tls-verify cannot go with a certificate-authority");
  }
}

void readCredentials(const Section& user, const Section& cluster, Config& config) {
  config.token = user.text("token");
  config.tokenFile = user.path("tokenFile");
  user.pemOrFile("client-certificate", config.tls.certificatePem, config.certificateFile);
  user.pemOrFile("client-key", config.tls.keyPem, config.keyFile);
  const bool hasCertificate = !(config.tls.certificatePem + config.certificateFile).empty();
  if (hasCertificate == (config.tls.keyPem + config.keyFile).empty()) {
    user.fail("client-certificate and client-key must be given together");
  }
  if (hasCertificate || !(config.token + config.tokenFile).empty()) return;

  if (user.has("exec")) {
    config.exec = readPlugin(user["exec"], cluster);
  } else if (user.has("auth-provider") || user.has("username")) {
    user.fail("auth-provider and passwords are not supported; use an exec plugin or a token");
  }
}

void readImpersonation(const Section& user, Config& config) {
  const auto add = [&](const std::string& header, const std::string& value) {
    if (!value.empty()) config.impersonation.emplace_back("Impersonate-" + header, value);
  };
  add("User", user.text("as"));
  add("Uid", user.text("as-uid"));
  for (const std::string& group : user.texts("as-groups")) add("Group", group);
  const Section extras = user["as-user-extra"];
  if (!extras.node().IsMap()) return;
  for (const auto& extra : extras.node()) {
    const std::string key = extra.first.Scalar();
    for (const std::string& value : extras.texts(key)) add("Extra-" + http::escape(key), value);
  }
}

}  // namespace

Config readKubeconfig(const std::vector<std::string>& paths, const std::string& context) {
  std::vector<Section> files;
  for (const std::string& path : paths) files.push_back(parse(path));
  const Section chosen = named(files, "context", context.empty() ? currentContext(files) : context);
  const Section cluster = named(files, "cluster", chosen.text("cluster"));

  Config config;
  readCluster(cluster, config);
  if (const std::string ns = chosen.text("namespace"); !ns.empty()) config.defaultNamespace = ns;
  if (const std::string name = chosen.text("user"); !name.empty()) {
    const Section user = named(files, "user", name);
    readImpersonation(user, config);
    // As in kubectl, credentials never travel in the clear.
    if (config.server.starts_with("https://")) readCredentials(user, cluster, config);
  }
  return config;
}

}  // namespace goodput::kube
