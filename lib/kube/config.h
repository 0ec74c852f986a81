#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "http/client.h"
#include "settings/files.h"

namespace goodput::kube {

/// A program that prints credentials, as EKS, GKE and AKS use.
struct ExecPlugin {
  std::string apiVersion;
  std::string command;
  std::vector<std::string> args;
  std::vector<std::pair<std::string, std::string>> env;
  std::string installHint;
  /// Never, IfAvailable or Always: whether it may ask the user on standard input.
  std::string interactiveMode = "IfAvailable";
  bool provideClusterInfo = false;
  /// The cluster's settings for the plugin, as JSON text; empty for none.
  std::string clusterSettings;
};

/// Where an API server is and how to prove who we are. It holds secrets: never log it.
struct Config {
  /// A URL with no trailing slash.
  std::string server;
  std::string defaultNamespace = "default";
  std::string proxyUrl;
  http::Tls tls;
  std::string token;
  /// Files that replace the values above. They are read again while we run, since they rotate.
  std::string caFile;
  std::string certificateFile;
  std::string keyFile;
  std::string tokenFile;
  std::optional<ExecPlugin> exec;
  /// Impersonate-* headers.
  std::vector<std::pair<std::string, std::string>> impersonation;
};

using ConfigError = settings::Error;

struct ConfigSource {
  std::string kubeconfig;
  /// Empty for the kubeconfig's current context.
  std::string context;
  std::string serviceAccountFolder = "/var/run/secrets/kubernetes.io/serviceaccount";
};

/// Reads the given kubeconfig, else the files in KUBECONFIG (the first to define a name wins), else
/// the pod's service account, else ~/.kube/config. Throws ConfigError.
Config loadConfig(const ConfigSource& source = {});

}  // namespace goodput::kube
