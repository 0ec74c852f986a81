#include "model/scaling/actions/queued.h"

namespace goodput::model::scaling {
namespace {

using Answer = AnswerRequest::Answer;

Answer answerTo(const Outcome& outcome) {
  if (!outcome.admitted.empty()) return Answer::Provisioned;
  const bool lacksRoom = outcome.refused && outcome.refused->lacksRoom;
  return lacksRoom && outcome.request.provisions->noRetry ? Answer::NoCapacity : Answer::Waiting;
}

}  // namespace

std::vector<Action> actOnQueued(const Admission& admission) {
  std::vector<Action> actions;
  for (const Outcome& outcome : admission.outcomes) {
    const Request& request = outcome.request;
    if (request.queued && !outcome.admitted.empty()) {
      actions.emplace_back(LetThrough{request.queued->meta, request.queued->owner, !request.unfit});
    } else if (request.provisions) {
      actions.emplace_back(
          AnswerRequest{request.provisions->meta, answerTo(outcome), request.provisions->scalesUp});
    }
  }
  for (const CapacityRequest* request : admission.fulfilled) {
    actions.emplace_back(AnswerRequest{request->meta, Answer::Provisioned, request->scalesUp});
  }
  return actions;
}

std::vector<Action> endQueued(const Snapshot& snapshot, const PodSet& withheld, Timers& timers) {
  using State = CapacityRequest::State;
  std::vector<Action> actions;
  for (const auto& workload : snapshot.queues.workloads) {
    const auto& sets = workload->templates.sets;
    const bool held = !workload->letThrough && !workload->hasQuota() && !sets.empty() &&
                      withheld.contains(sets.front().pod.get());
    if (workload->gated && !held) actions.emplace_back(LetThrough{workload->meta, workload->owner});
  }
  for (const auto& request : snapshot.capacityRequests) {
    if (request->state == State::Provisioned && timers.due(request->provisionedAt + bookedFor)) {
      actions.emplace_back(AnswerRequest{request->meta, Answer::BookingExpired});
    } else if (request->state == State::Accepted && timers.due(request->meta.created + triedFor)) {
      actions.emplace_back(AnswerRequest{request->meta, Answer::Expired});
    }
  }
  return actions;
}

}  // namespace goodput::model::scaling
