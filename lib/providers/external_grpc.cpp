#include "providers/external_grpc.h"

#include <fmt/core.h>
#include <protos/external_grpc.pb.h>

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <span>
#include <thread>
#include <utility>

#include "api/spelling.h"
#include "kube/quantity.h"
#include "kube/time.h"

namespace goodput::providers {
namespace {

using namespace std::chrono_literals;
using model::scaling::Machine;
using model::scaling::NodeGroup;
using model::scaling::Resize;

constexpr auto callTimeout = 20s;
/// A resize that left later could land after its settleTime, beside the one that replaces it.
constexpr auto latestStart = 30s;

model::NodeShape shapeOf(const wire::Node& node) {
  const auto& labels = node.metadata().labels();
  model::NodeShape shape{model::Labels({labels.begin(), labels.end()})};
  for (const auto& taint : node.spec().taints()) {
    const auto effect = api::parseEnum<model::Effect>(taint.effect());
    shape.taints.push_back(
        {taint.key(), taint.value(), effect.value_or(model::Effect::NoSchedule)});
  }
  for (const auto& [name, amount] : node.status().allocatable()) {
    shape.allocatable.add(name, kube::parseQuantity(amount.text()).value_or(0));
  }
  return shape;
}

/// Servers find an instance by any of these. One with no node goes by its id alone.
void describe(wire::Deletion::Victim& victim, const std::string& id, const model::Node* node) {
  victim.set_provider_id(id);
  victim.set_name(node ? node->meta.name : id);
  if (!node) return;
  for (const auto& [key, value] : node->labels.pairs()) {
    (*victim.mutable_labels())[std::string(key)] = value;
  }
  for (const auto& [key, value] : node->annotations.pairs()) {
    (*victim.mutable_annotations())[std::string(key)] = value;
  }
}

class ExternalGrpc final : public Provider {
 public:
  ExternalGrpc(model::ExternalGrpcGroup group, const Access& access, std::function<void()> onChange)
      : id_(std::move(group)),
        nodes_(access.nodes),
        leading_(access.settings.leading),
        channel_(id_.address, access.settings.grpcTls, callTimeout),
        poller_([this, onChange = std::move(onChange),
                 interval = access.interval](const std::stop_token& stop) {
          std::condition_variable_any never;
          std::unique_lock lock(channelMutex_);
          while (!stop.stop_requested()) {
            if (look(stop) && onChange) onChange();
            never.wait_for(lock, stop, interval, [] { return false; });
          }
        }) {}

  std::optional<Right> rightToResize() const override { return std::nullopt; }

  NodeGroup read(Read how) override {
    // Waiting for a silent server is left to the poller, since other pools wait for this call.
    if (const auto known = latest(); !known || (how == Read::Live && known->problem.empty())) {
      const std::lock_guard lock(channelMutex_);
      look();
    }
    return *latest();
  }

  void resize(const Resize& resize) override {
    const auto began = std::chrono::steady_clock::now();
    const std::lock_guard lock(channelMutex_);
    look();
    const NodeGroup group = *latest();
    if (!group.problem.empty()) throw rpc::Error(group.problem);
    if (group.target == resize.to) return;
    if (group.target != resize.from) {
      throw TargetMoved(
          fmt::format("{} has a target of {}, not {}", id_.nodeGroup, group.target, resize.from));
    }
    if (!leading_()) throw rpc::Error("this replica no longer leads");
    if (std::chrono::steady_clock::now() - began > latestStart) {
      throw rpc::Error(id_.address + " answers too slowly to be resized safely");
    }
    const int delta = resize.to - resize.from + deleteMachines(resize, group);
    if (delta != 0) {
      wire::SizeChange change;
      change.set_id(id_.nodeGroup);
      change.set_delta(delta);
      call(delta > 0 ? "NodeGroupIncreaseSize" : "NodeGroupDecreaseTargetSize",
           change.SerializeAsString());
    }
    look();
  }

 private:
  std::string call(const std::string& method, const std::string& request,
                   const std::stop_token& stop = {}) {
    return channel_.call("/clusterautoscaler.cloudprovider.v1.externalgrpc.CloudProvider/" + method,
                         request, stop);
  }

  template <typename Reply>
  Reply ask(const std::string& method, const std::stop_token& stop) {
    wire::GroupId group;
    group.set_id(id_.nodeGroup);
    return rpc::parse<Reply>(call(method, group.SerializeAsString(), stop));
  }

  /// Returns by how much that lowered the target. Each deletion does, so none is repeated.
  int deleteMachines(const Resize& resize, const NodeGroup& group) {
    wire::Deletion deletion;
    deletion.set_id(id_.nodeGroup);
    const auto nodes = nodes_();
    for (const std::string& id : std::span(resize.machines).subspan(resize.earlier)) {
      const auto machine = std::ranges::find(group.machines, id, &Machine::name);
      if (machine == group.machines.end() || machine->deleting) {
        throw TargetMoved("the instance " + id + " is gone");
      }
      const auto node =
          std::ranges::find(nodes, id, [](const auto& each) { return each->providerId; });
      describe(*deletion.add_nodes(), id, node == nodes.end() ? nullptr : node->get());
    }
    if (deletion.nodes_size() > 0) call("NodeGroupDeleteNodes", deletion.SerializeAsString());
    return deletion.nodes_size();
  }

  /// Returns whether the group has changed. The caller holds the channel.
  bool look(const std::stop_token& stop = {}) {
    NodeGroup group;
    try {
      call("Refresh", "", stop);
      group = {.target = ask<wire::TargetSize>("NodeGroupTargetSize", stop).size(),
               .machines = listMachines(stop)};
      if (!latest() || group.target == 0) readTemplate(stop);
      group.shape = shape_;
    } catch (const rpc::Error& error) {
      group = {.problem = error.what()};
    }
    const std::lock_guard lock(latestMutex_);
    return std::exchange(latest_, group) != group;
  }

  std::vector<Machine> listMachines(const std::stop_token& stop) {
    const auto listed = ask<wire::Instances>("NodeGroupNodes", stop);
    std::vector<Machine> machines;
    model::ByName<model::Time> seen;
    for (const auto& instance : listed.instances()) {
      const auto& error = instance.status().error();
      const model::Time* known = model::lookUp(firstSeen_, instance.id());
      machines.push_back(
          {.name = instance.id(),
           .providerId = instance.id(),
           .created = seen[instance.id()] = known ? *known : kube::wallClock(),
           .deleting = instance.status().state() == wire::Instances::DELETING,
           .failure = error.code().empty() ? "" : error.code() + ": " + error.message()});
    }
    firstSeen_ = std::move(seen);
    return machines;
  }

  void readTemplate(const std::stop_token& stop) {
    try {
      const auto reply = ask<wire::NodeTemplate>("NodeGroupTemplateNodeInfo", stop);
      if (reply.has_node() || reply.has_old_node()) {
        shape_ = shapeOf(reply.has_node() ? reply.node() : reply.old_node());
      }
    } catch (const rpc::Error&) {
      // The method is optional, and a pool that needs a template says so.
      return;
    }
  }

  std::optional<NodeGroup> latest() {
    const std::lock_guard lock(latestMutex_);
    return latest_;
  }

  model::ExternalGrpcGroup id_;
  std::function<model::List<model::Node>()> nodes_;
  std::function<bool()> leading_;
  std::mutex channelMutex_;
  rpc::Channel channel_;
  /// The protocol does not say when an instance was made.
  model::ByName<model::Time> firstSeen_;
  std::optional<model::NodeShape> shape_;
  std::mutex latestMutex_;
  std::optional<NodeGroup> latest_;
  std::jthread poller_;
};

}  // namespace

std::unique_ptr<Provider> connectExternalGrpc(model::ExternalGrpcGroup group, const Access& access,
                                              std::function<void()> onChange) {
  return std::make_unique<ExternalGrpc>(std::move(group), access, std::move(onChange));
}

}  // namespace goodput::providers
