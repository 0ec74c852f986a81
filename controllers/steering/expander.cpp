#include "controllers/steering/expander.h"

#include <protos/expander.pb.h>
#include <spdlog/spdlog.h>

#include <algorithm>

#include "model/scaling/actions/steering.h"

namespace goodput::controllers {
namespace {

using model::scaling::Expansion;

/// Parsed, an empty message takes fifty times its two bytes.
constexpr int mostFields = 200'000;

Expansion decode(const wire::Expansion& option, const Caches& caches) {
  // Some versions send both forms.
  const auto& pods = option.pods().empty() ? option.old_pods() : option.pods();
  const auto mayWantGpus = [&](const wire::Pod& sent) {
    const auto pod = caches.pods.find(sent.metadata().ns(), sent.metadata().name());
    return !pod ||
           model::recounted(pod, caches.devices.devices(), *caches.pools.list())->requests.gpus() >
               0;
  };
  return {option.node_group(), pods.empty() || std::any_of(pods.begin(), pods.end(), mayWantGpus)};
}

}  // namespace

Expander::Expander(kube::Client& client, const Caches& caches, const ExpanderOptions& options)
    : caches_(caches),
      steerings_(client),
      server_(options.listen, options.tls, std::bind_front(&Expander::answer, this)) {}

std::string Expander::answer(const std::string& method, const std::string& request) const {
  if (method != "/grpcplugin.Expander/BestOptions") throw rpc::Unimplemented("no such method");
  rpc::limitFields(request, 2, mostFields);
  const auto asked = rpc::parse<wire::Expansions>(request);
  std::vector<Expansion> options;
  for (const auto& option : asked.options()) options.push_back(decode(option, caches_));

  // A veto that nobody can lift any more must not stand.
  const auto steerings = steerings_.current() ? steerings_.all() : Steerings::List{};
  wire::Expansions kept;
  for (int i = 0; i < asked.options_size(); ++i) {
    if (!model::scaling::permits(steerings, options[i], options)) {
      spdlog::debug("withheld nodeGroup={}", options[i].nodeGroup);
      continue;
    }
    wire::Expansion& option = *kept.add_options();
    option.set_node_group(options[i].nodeGroup);
    option.set_nodes(asked.options(i).nodes());
  }
  return kept.SerializeAsString();
}

}  // namespace goodput::controllers
