#include "controllers/permissions.h"

#include <nlohmann/json.hpp>

#include "controllers/clock.h"

namespace goodput::controllers {

bool Permissions::allow(std::string_view verb, const kube::Resource& resource,
                        std::string_view subresource, std::string_view ns) {
  const Json question{{"verb", verb},
                      {"group", resource.group},
                      {"resource", resource.plural},
                      {"subresource", subresource},
                      {"namespace", ns}};
  {
    const std::lock_guard lock(mutex_);
    const Answer* known = model::lookUp(answers_, question.dump());
    if (known && now() - known->at < memory_) return known->allowed;
  }
  const kube::Resource reviews{"authorization.k8s.io", "v1", "selfsubjectaccessreviews"};
  const auto review =
      client_.create(reviews.path(), {{"spec", {{"resourceAttributes", question}}}});
  const bool allowed = review["status"]["allowed"].flag();

  const std::lock_guard lock(mutex_);
  answers_[question.dump()] = {allowed, now()};
  return allowed;
}

}  // namespace goodput::controllers
