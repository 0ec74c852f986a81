#include "controllers/permissions.h"

#include <nlohmann/json.hpp>
#include <spdlog/spdlog.h>

#include "controllers/clock.h"

namespace goodput::controllers {

bool Permissions::allow(std::string_view verb, const kube::Resource& resource,
                        std::string_view subresource, std::string_view ns) {
  const Json question{{"verb", verb},
                      {"group", resource.group},
                      {"resource", resource.plural},
                      {"subresource", subresource},
                      {"namespace", ns}};
  // With no answer at all, the write itself will tell.
  bool allowed = true;
  {
    const std::lock_guard lock(mutex_);
    const Answer* known = model::lookUp(answers_, question.dump());
    if (known && now() - known->at < memory_) return known->allowed;
    if (known) allowed = known->allowed;
  }
  const kube::Resource reviews{"authorization.k8s.io", "v1", "selfsubjectaccessreviews"};
  try {
    allowed = client_
                  .create(reviews.path(), {{"spec", {{"resourceAttributes", question}}}},
                          {.timeout = std::chrono::seconds(5)})["status"]["allowed"]
                  .flag();
  } catch (const kube::ApiError& error) {
    spdlog::warn("cannot check a right resource={} cause=\"{}\"", resource.plural, error.what());
  }

  const std::lock_guard lock(mutex_);
  answers_[question.dump()] = {allowed, now()};
  return allowed;
}

}  // namespace goodput::controllers
