#pragma once

#include <memory>
#include <string>

namespace goodput::kube {

class Client;

struct ObjectReference {
  std::string apiVersion;
  std::string kind;
  /// Empty for a cluster-scoped object, whose Events go to `kube-system`; a Node's to `default`.
  std::string ns;
  std::string name;
  /// `kubectl describe` finds Events by it.
  std::string uid;
};

enum class EventType { Normal, Warning };

struct Event {
  ObjectReference object;
  EventType type = EventType::Normal;
  /// In PascalCase.
  std::string reason;
  /// Cut at 1 kB.
  std::string message;
};

/// Writes core/v1 Events in the background, as best it can; it needs the rights to create and patch
/// them. A repeat raises a count, many messages with one reason merge, and an object gets a burst
/// of 25 Events of a type, then one in five minutes.
class EventRecorder {
 public:
  /// `component` is shown as the Events' source.
  EventRecorder(Client& client, std::string component);
  /// Spends up to two seconds on what is still queued.
  ~EventRecorder();

  /// Never blocks. Past 1,000 queued Events it drops this one.
  void record(Event event);

 private:
  class Sender;
  std::unique_ptr<Sender> sender_;
};

}  // namespace goodput::kube
