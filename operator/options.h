#pragma once

#include <string>
#include <variant>
#include <vector>

#include "controllers/context.h"
#include "controllers/steering/expander.h"
#include "controllers/telemetry/collector.h"
#include "kube/config.h"
#include "operator/admission_webhook.h"
#include "operator/certificate_keeper.h"

namespace goodput::app {

struct Options {
  kube::ConfigSource cluster;
  /// Empty for the kubeconfig's or the pod's own.
  std::string ns;
  std::string listen;
  std::string taintKey;
  std::string logLevel;
  model::Duration leaseDuration;
  controllers::CollectorOptions telemetry;
  /// Served only if it has an address.
  AdmissionOptions admission;
  controllers::ExpanderOptions expander;
  /// A server above that has no files gets the operator's own certificate.
  CertificateOptions certificates;
  /// Empty where Cluster API's objects are in this cluster.
  std::string managementKubeconfig;
  rpc::Tls externalGrpcTls;
  std::string jobNamespace;
  controllers::PriceUrls priceUrls;
  std::string schedulerName;
  /// With an address, it is a scheduler extender and nothing else.
  std::string extenderListen;
  bool cleanup = false;
  std::vector<std::string> cleanupLeases;
};

/// Either options to run with, or the status to exit with: help, the version or a one-line
/// complaint has then been printed.
std::variant<Options, int> parseOptions(int argc, char** argv);

}  // namespace goodput::app
