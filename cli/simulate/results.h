#pragma once

#include "cli/output/table.h"
#include "json/value.h"
#include "sim/study.h"

/// A study, for people and for programs.
namespace goodput::cli {

/// Says that the figures are modelled, and on what.
std::string describeStudy(const sim::Scenario& scenario, const sim::StudyPlan& plan);

Table scalingTable(const sim::Study& study);
Table storageTable(const sim::Scenario& scenario, const sim::Study& study);
Table waitsByAppetite(const sim::Scenario& scenario, const sim::Study& study);
Table waitsByTeam(const sim::Scenario& scenario, const sim::Study& study);
Table placementTable(const sim::Study& study);

Json encodeStudy(const sim::Scenario& scenario, const sim::StudyPlan& plan,
                 const sim::Study& study);

}  // namespace goodput::cli
