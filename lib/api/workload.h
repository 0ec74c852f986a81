#pragma once

#include <string>

#include "json/view.h"
#include "model/pod.h"

/// Groups pods by what the frameworks write on them, so that no other kind has to be watched.
namespace goodput::api {

/// Empty for a bare pod.
struct Controller {
  std::string kind;
  std::string name;
  std::string uid;
};

Controller controllerOf(json::View metadata);

/// These need the pod's meta, labels and annotations; gangOf also its workload.
model::Workload workloadOf(const model::Pod& pod, const Controller& controller, json::View spec);
model::Shared<model::Gang> gangOf(const model::Pod& pod);

}  // namespace goodput::api
