#pragma once

#include <string>

#include "api/kinds.h"
#include "json/value.h"
#include "json/view.h"
#include "model/scaling/types/action.h"
#include "model/scaling/types/dataset.h"

/// Fluid's Datasets, and the DataLoads that Goodput makes for them.
namespace goodput::api::fluid {

inline const Kind datasets{{"data.fluid.io", "v1alpha1", "datasets"}, "Dataset"};
inline const Kind dataLoads{{"data.fluid.io", "v1alpha1", "dataloads"}, "DataLoad"};
inline constexpr auto ourLoads = "app.kubernetes.io/managed-by=goodput";

/// With no load.
model::scaling::Dataset decodeDataset(json::View object);

struct DataLoad {
  model::Time created;
  bool ended = false;

  bool operator==(const DataLoad&) const = default;
};
DataLoad decodeDataLoad(json::View object);

/// Each dataset has one name for our load, so that no restart makes a second.
std::string nameOfLoad(const model::Meta& dataset);
Json dataLoadFor(const model::scaling::LoadData& load);

}  // namespace goodput::api::fluid
