#pragma once

#include <string>
#include <vector>

#include "api/kinds.h"
#include "json/view.h"
#include "model/gpus/devices.h"

/// Dynamic Resource Allocation.
namespace goodput::api::dra {

inline const Kind slices{{"resource.k8s.io", "v1", "resourceslices"}, "ResourceSlice"};
inline const Kind classes{{"resource.k8s.io", "v1", "deviceclasses"}, "DeviceClass"};
inline const Kind claims{{"resource.k8s.io", "v1", "resourceclaims"}, "ResourceClaim"};
inline const Kind templates{{"resource.k8s.io", "v1", "resourceclaimtemplates"},
                            "ResourceClaimTemplate"};
/// What Kubernetes 1.33 and 1.32 serve. The decoders read them all.
inline const std::vector<std::string> olderVersions{"v1beta2", "v1beta1"};

/// A slice of anything but one node's GPUs comes out empty.
model::ResourceSlice decodeSlice(json::View object);
model::DeviceClass decodeClass(json::View object);
model::ResourceClaim decodeClaim(json::View object);
model::ResourceClaim decodeTemplate(json::View object);

}  // namespace goodput::api::dra
