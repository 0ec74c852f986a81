#include "operator/admission_webhook.h"

#include "api/scaling/gate.h"
#include "model/gpus/recount.h"
#include "model/pods.h"
#include "operator/json_call.h"

namespace goodput::app {
namespace {

/// The API server takes objects of up to 3 MiB.
constexpr std::size_t maxReviewBytes = std::size_t{4} << 20;

http::Answer answer(const http::Call& call, const controllers::Caches& caches) {
  if (call.method != "POST" || call.path != "/gate") {
    return {.status = 404, .body = "try POST /gate\n"};
  }
  const bool gates = caches.knowsOfPauses() && !caches.pause();
  // A claim that is not known yet is looked at again when the gate is lifted.
  const auto mayWantGpus = [&](const model::Shared<model::Pod>& pod) {
    const model::Devices devices = caches.devices.devices();
    if (model::hasUnknownClaim(*pod, devices)) return pod->node.empty() && !model::isDaemon(*pod);
    return model::wantsGpus(*model::recounted(pod, devices, *caches.pools.list()));
  };
  return withJsonBody(call, [&](json::View review) {
    return jsonAnswer(api::answerAdmissionReview(review, gates, mayWantGpus));
  });
}

}  // namespace

AdmissionWebhook::AdmissionWebhook(const AdmissionOptions& options,
                                   const controllers::Caches& caches)
    : server_({.listen = options.listen, .maxBodyBytes = maxReviewBytes, .maxConnections = 128},
              options.files, [&caches](const http::Call& call, const http::Respond& respond) {
                respond(answer(call, caches));
              }) {}

}  // namespace goodput::app
