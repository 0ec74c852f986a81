#include "api/node_job.h"

#include <nlohmann/json.hpp>

#include "api/node.h"

namespace goodput::api {
namespace {

/// Long enough to read its log. A failed recovery test is run again once its Job has gone.
constexpr int keptSeconds = 3600;

}  // namespace

std::optional<model::JobRecipe> decodeJobRecipe(json::View view, const std::string& field,
                                                model::Duration defaultTimeout,
                                                Problems& problems) {
  if (!view) return std::nullopt;
  const auto jobTemplate = view["jobTemplate"];
  if (jobTemplate["spec"]["template"]["spec"]["containers"].items().empty()) {
    problems.add(field + ".jobTemplate.spec.template.spec.containers", "must list a container");
  }
  model::JobRecipe recipe{jobTemplate.dump()};
  recipe.timeout = problems.duration(view["timeout"], field + ".timeout", DurationForm::Coarse)
                       .value_or(defaultTimeout);
  return recipe;
}

Json encodeJob(const model::JobOrder& order) {
  Json job{{"spec",
            {{"ttlSecondsAfterFinished", keptSeconds},
             {"backoffLimit", 0},
             {"template", {{"spec", {{"restartPolicy", "Never"}}}}}}}};
  job.merge_patch(Json::parse(order.recipe.jobTemplate));
  const auto deadline = std::chrono::ceil<std::chrono::seconds>(order.recipe.timeout);
  // Naming the node passes by the scheduler, and so by its taints and our own gate.
  job.merge_patch({{"apiVersion", "batch/v1"},
                   {"kind", "Job"},
                   {"metadata",
                    {{"name", order.name},
                     {"namespace", nullptr},
                     {"labels", {{nodeJobLabel, "true"}}},
                     {"ownerReferences", ownedBy(*order.node)}}},
                   {"spec",
                    {{"activeDeadlineSeconds", deadline.count()},
                     {"template", {{"spec", {{"nodeName", order.node->meta.name}}}}}}}});
  return job;
}

model::NodeJob decodeJob(json::View object) {
  using enum model::NodeJob::Outcome;
  model::NodeJob job{decodeMeta(object)};
  for (const auto condition : object["status"]["conditions"].items()) {
    if (condition["status"].text() != "True") continue;
    if (condition["type"].text() == "Complete") job.outcome = Passed;
    if (condition["type"].text() == "Failed") job.outcome = Failed;
  }
  return job;
}

}  // namespace goodput::api
