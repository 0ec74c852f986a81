#include "grpc_cloud.h"

#include <algorithm>
#include <utility>

#include "wire.h"

namespace goodput::fleet {

using namespace test::wire;

GrpcCloud::GrpcCloud(Fleet* fleet, int instances) : fleet_(fleet) {
  grow(instances);
  listener_.emplace(address(), rpc::Tls{client_.certificate, server_.certificate, server_.key},
                    std::bind_front(&GrpcCloud::answer, this));
}

std::string GrpcCloud::answer(const std::string& method, const std::string& request) {
  const auto is = [&](const std::string& name) {
    return method == "/clusterautoscaler.cloudprovider.v1.externalgrpc.CloudProvider/" + name;
  };
  if (is("Refresh")) return {};
  const bool writes = is("NodeGroupIncreaseSize") || is("NodeGroupDecreaseTargetSize") ||
                      is("NodeGroupDeleteNodes");
  if (const auto id = bytesOf(request, writes ? 2 : 1); id != "h100") {
    throw rpc::Error("no node group " + id);
  }

  std::unique_lock lock(mutex_);
  if (is("NodeGroupTargetSize")) return integer(1, target_);
  if (is("NodeGroupNodes")) return listInstances();
  if (is("NodeGroupTemplateNodeInfo") && !template_.empty()) return template_;
  if (!writes) throw rpc::Unimplemented(method);

  const int delta = is("NodeGroupDeleteNodes") ? 0 : integerOf(request, 1);
  if (is("NodeGroupIncreaseSize") && delta > 0) {
    if (paused_ && !std::exchange(hanging_, true)) resumed_.wait(lock, [this] { return !paused_; });
    grow(delta);
  } else if (is("NodeGroupDecreaseTargetSize") && delta < 0) {
    if (target_ + delta < std::ssize(instances_)) throw rpc::Error("that would delete instances");
    target_ += delta;
  } else if (is("NodeGroupDeleteNodes")) {
    remove(request);
  } else {
    throw rpc::Error("the delta has the wrong sign");
  }
  resizes_.push_back(target_);
  return {};
}

std::string GrpcCloud::listInstances() const {
  std::string reply;
  for (const auto& [name, failed] : instances_) {
    const auto error = bytes(1, "STOCKOUT") + bytes(2, "no H100s are left") + integer(3, 1);
    const auto status = failed ? integer(1, 2) + bytes(2, error) : integer(1, 1);
    reply += bytes(1, bytes(1, Fleet::providerId(name)) + bytes(2, status));
  }
  return reply;
}

void GrpcCloud::grow(int instances) {
  for (target_ += instances; instances > 0 && !backOrdered_; --instances) {
    instances_.push_back({"h100-" + std::to_string(made_++), soldOut_});
    if (fleet_ && !soldOut_) fleet_->addNode(instances_.back().name);
  }
}

void GrpcCloud::remove(const std::string& request) {
  for (const std::string& node : allOf(request, 1)) {
    const auto instance = std::ranges::find(instances_, bytesOf(node, 1), [](const auto& each) {
      return Fleet::providerId(each.name);
    });
    if (instance == instances_.end()) throw rpc::Error("no such instance");
    if (fleet_ && !instance->failed) fleet_->removeNode(bytesOf(node, 2));
    instances_.erase(instance);
    --target_;
  }
}

void GrpcCloud::pause() {
  const std::lock_guard lock(mutex_);
  paused_ = true;
}

bool GrpcCloud::hanging() const {
  const std::lock_guard lock(mutex_);
  return hanging_;
}

void GrpcCloud::resume() {
  const std::lock_guard lock(mutex_);
  paused_ = hanging_ = false;
  resumed_.notify_all();
}

void GrpcCloud::runOut() {
  const std::lock_guard lock(mutex_);
  soldOut_ = true;
}

void GrpcCloud::backOrder() {
  const std::lock_guard lock(mutex_);
  backOrdered_ = true;
}

void GrpcCloud::setTemplate(std::string reply) {
  const std::lock_guard lock(mutex_);
  template_ = std::move(reply);
}

std::vector<int> GrpcCloud::resizes() const {
  const std::lock_guard lock(mutex_);
  return resizes_;
}

std::vector<std::string> GrpcCloud::nodes() const {
  const std::lock_guard lock(mutex_);
  std::vector<std::string> names;
  for (const auto& [name, failed] : instances_) {
    if (!failed) names.push_back(name);
  }
  return names;
}

}  // namespace goodput::fleet
