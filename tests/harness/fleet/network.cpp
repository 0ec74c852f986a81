#include "fleet/network.h"

#include <fmt/core.h>

namespace goodput::fleet {

std::string newAddress() {
  static std::atomic<int> count = 0;
  const int n = count++;
  return fmt::format("127.{}.{}.{}", 1 + n / (250 * 250), n / 250 % 250, 1 + n % 250);
}

Exporter::Exporter(const std::string& address, int port, std::function<std::string()> page)
    : endpoint_(fmt::format("{}:{}", address, port)), page_(std::move(page)) {
  set(Monitoring::Up);
}

void Exporter::set(Monitoring state) {
  server_.reset();
  unanswered_.clear();
  state_ = state;
  if (state == Monitoring::Down) return;
  server_.emplace(http::ServerOptions{.listen = endpoint_},
                  [this](const http::Call& call, http::Respond respond) {
                    if (state_ == Monitoring::Hanging) {
                      unanswered_.push_back(std::move(respond));
                    } else if (call.path != "/metrics") {
                      respond({.status = 404});
                    } else {
                      respond({.contentType = "text/plain; version=0.0.4", .body = page_()});
                      ++scrapes_;
                    }
                  });
}

std::optional<int> Exporter::scrapes() const {
  if (state_ != Monitoring::Up) return std::nullopt;
  return scrapes_;
}

}  // namespace goodput::fleet
