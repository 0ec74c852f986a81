#include "server.h"

namespace goodput::schema {
namespace {

void relax(Json& schema) {
  for (const char* rule : {"x-kubernetes-validations", "pattern"}) schema.erase(rule);
  if (schema.contains("items")) relax(schema["items"]);
  if (!schema.contains("properties")) return;
  for (Json& property : schema["properties"]) relax(property);
}

}  // namespace

Server::Server(Specs specs) : client_(kube::loadConfig({plane_.kubeconfig()})) {
  Json list{{"apiVersion", "v1"}, {"kind", "List"}};
  for (const Crd& crd : crds()) {
    Json& manifest = list["items"].emplace_back(crd.manifest);
    Json& properties = manifest["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"];
    if (specs == Specs::Relaxed && properties.contains("spec")) relax(properties["spec"]);
  }
  plane_.apply(list.dump());
  plane_.awaitCrds();
}

Json Server::dryRun(const Crd& crd, const Json& object) {
  const std::string path = crd.kind.path(crd.ns) + "?dryRun=All&fieldValidation=Strict";
  return Json::parse(client_.create(path, object).root().dump());
}

Json Server::store(const Crd& crd, const Json& status) {
  Json object = Json::parse(client_.create(crd.kind.path(crd.ns), crd.minimal()).root().dump());
  object["status"] = status;
  const std::string path = crd.kind.path(crd.ns, "sample", "status") + "?fieldValidation=Strict";
  return Json::parse(client_.replace(path, object)["status"].dump());
}

}  // namespace goodput::schema
