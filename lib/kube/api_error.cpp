#include "kube/api_error.h"

#include <fmt/core.h>

#include <algorithm>

namespace goodput::kube {
namespace {

std::string oneLine(std::string text) {
  std::ranges::replace_if(text, [](unsigned char letter) { return letter < ' '; }, ' ');
  return text;
}

}  // namespace

ApiError::ApiError(std::string_view call, int code, std::string reason, std::string message)
    : std::runtime_error(oneLine(fmt::format("{}: {}", call, message))),
      code(code),
      reason(std::move(reason)),
      message(std::move(message)) {}

ApiError::ApiError(std::string_view call, json::View status)
    : ApiError(call, status["code"].integer(), status["reason"].string(),
               status["message"].string()) {
  for (const json::View cause : status["details"]["causes"].items()) {
    causes.push_back(
        {cause["reason"].string(), cause["message"].string(), cause["field"].string()});
  }
}

bool ApiError::hasCause(std::string_view cause) const {
  return std::ranges::find(causes, cause, &Cause::reason) != causes.end();
}

}  // namespace goodput::kube
