#pragma once

#include <functional>
#include <string>
#include <utility>

#include "http/server.h"
#include "json/view.h"

namespace goodput::app {

inline http::Answer jsonAnswer(std::string body) {
  return {.contentType = "application/json", .body = std::move(body)};
}

/// Hands the call's body to `answer`, or refuses one that is not JSON.
inline http::Answer withJsonBody(const http::Call& call,
                                 const std::function<http::Answer(json::View)>& answer) {
  try {
    return answer(json::Document(call.body).root());
  } catch (const json::ParseError& error) {
    return {.status = 400, .body = std::string("the body is ") + error.what() + '\n'};
  }
}

}  // namespace goodput::app
