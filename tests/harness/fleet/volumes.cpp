#include "fleet/volumes.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <utility>

namespace goodput::fleet {

Volume::Volume(const test::ControlPlane& plane, Spec spec) : plane_(plane), spec_(std::move(spec)) {
  const nlohmann::json first =
      spec_.classes.empty() ? nlohmann::json() : nlohmann::json(spec_.classes.front());
  plane.apply(fmt::format(R"(
apiVersion: v1
kind: PersistentVolume
metadata: {{name: {0}}}
spec:
  capacity: {{storage: 1Ti}}
  accessModes: [ReadOnlyMany]
  storageClassName: {1}
  hostPath: {{path: {2}}}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {{name: {0}, annotations: {{pv.kubernetes.io/bind-completed: "yes"}}}}
spec:
  volumeName: {0}
  volumeAttributesClassName: {3}
  storageClassName: {1}
  accessModes: [ReadOnlyMany]
  resources: {{requests: {{storage: 1Ti}}}}
)",
                          spec_.name, spec_.storageClass, spec_.path, first.dump()));
  patchStatus(R"("phase": "Bound", "currentVolumeAttributesClassName": )" + first.dump());
  for (const std::string& name : spec_.classes) {
    plane.apply(fmt::format(R"(
apiVersion: storage.k8s.io/v1
kind: VolumeAttributesClass
metadata: {{name: {0}}}
driverName: modelled.example.com
parameters: {{size: {0}}}
)",
                            name));
  }
}

std::string Volume::mount() const {
  return fmt::format(
      R"({{"volumes": [{{"name": "data", "persistentVolumeClaim": {{"claimName": "{}"}}}}]}})",
      spec_.name);
}

std::string Volume::asked() const {
  return plane_.kubectl({"get", "pvc", spec_.name, "-o=jsonpath={.spec.volumeAttributesClassName}"})
      .checked();
}

void Volume::ask(const std::string& className) const {
  const auto patch = fmt::format(R"({{"spec": {{"volumeAttributesClassName": "{}"}}}})", className);
  plane_.kubectl({"patch", "pvc", spec_.name, "--type=merge", "-p", patch}).checked();
}

void Volume::finishChange() const {
  patchStatus(fmt::format(
      R"("currentVolumeAttributesClassName": "{}", "modifyVolumeStatus": null, "conditions": null)",
      asked()));
}

void Volume::refuseChange(const std::string& why) const {
  patchStatus(fmt::format(
      R"("modifyVolumeStatus": {{"targetVolumeAttributesClassName": "{}", "status": "Infeasible"}},
         "conditions": [{{"type": "ModifyVolumeError", "status": "True", "message": "{}"}}])",
      asked(), why));
}

void Volume::patchStatus(const std::string& fields) const {
  plane_
      .kubectl({"patch", "pvc", spec_.name, "--subresource=status", "--type=merge", "-p",
                fmt::format(R"({{"status": {{{}}}}})", fields)})
      .checked();
}

bool servesVolumeAttributesClasses(const test::ControlPlane& plane) {
  return plane.kubectl({"get", "--raw=/apis/storage.k8s.io/v1/volumeattributesclasses"}).ok();
}

}  // namespace goodput::fleet
