#include "protocol/install_order.hpp"

#include "catalog/kinds.hpp"
#include "protocol/json_values.hpp"

namespace cudaenv {

Json InstallOrder::to_json() const {
  Json::Array items;
  for (const Wanted& one : wanted) {
    items.emplace_back(Json::Object{{"kind", key_of(one.kind)},
                                    {"prefix", one.prefix.text()},
                                    {"driver", one.driver.text()},
                                    {"is_repair", one.is_repair},
                                    {"is_from_pin", one.is_from_pin},
                                    {"first_source", one.first_source ? name_of(*one.first_source) : ""},
                                    {"locked", one.locked ? Json(receipt_members(*one.locked)) : Json{}},
                                    {"locked_for", one.locked ? one.locked->toolkit.text() : ""}});
  }
  Json::Array source_names;
  for (const SourceId source : sources) {
    source_names.emplace_back(name_of(source));
  }
  return Json::Object{{"action", static_cast<int>(action)},
                      {"for_newest_toolkit", for_newest_toolkit},
                      {"wanted", items},
                      {"present_cuda", present_cuda.text()},
                      {"present_is_wheels", present_is_wheels},
                      {"gcc_limit", gcc_limit},
                      {"wheels_cuda", wheels_cuda.text()},
                      {"sources", source_names},
                      {"profile", name_of(profile)},
                      {"with_cublas", with_cublas},
                      {"needs_nvcc", needs_nvcc},
                      {"agreed", agreed},
                      {"driver", driver.text()},
                      {"capabilities", texts_of(capabilities)},
                      {"library_path", library_path},
                      {"environment_to_trust", printable(environment_to_trust)}};
}

InstallOrder InstallOrder::from_json(const Json& json) {
  InstallOrder order{.action = static_cast<Action>(json["action"].integer()),
                     .for_newest_toolkit = json["for_newest_toolkit"].is_true(),
                     .present_cuda = version_of(json["present_cuda"]),
                     .present_is_wheels = json["present_is_wheels"].is_true(),
                     .wheels_cuda = version_of(json["wheels_cuda"]),
                     .sources = {},
                     .profile = parse_profile(json["profile"].text()).value_or(Profile::standard),
                     .with_cublas = json["with_cublas"].is_true(),
                     .needs_nvcc = json["needs_nvcc"].is_true(),
                     .agreed = json["agreed"].is_true(),
                     .driver = version_of(json["driver"]),
                     .capabilities = versions_of(json["capabilities"]),
                     .environment_to_trust = json["environment_to_trust"].text()};
  for (const Json& item : json["wanted"].items()) {
    order.wanted.push_back({.kind = find_kind(item["kind"].text()),
                            .prefix = version_of(item["prefix"]),
                            .driver = version_of(item["driver"]),
                            .is_repair = item["is_repair"].is_true(),
                            .is_from_pin = item["is_from_pin"].is_true(),
                            .first_source = parse_source(item["first_source"].text())});
    if (!item["locked"].is_null()) {
      PlannedItem& locked = order.wanted.back().locked.emplace(item_from_receipt(item["locked"]));
      locked.toolkit = version_of(item["locked_for"]);
    }
  }
  for (const Json& name : json["sources"].items()) {
    order.sources.push_back(parse_source(name.text()).value_or(SourceId::nvidia));
  }
  if (!json["gcc_limit"].is_null()) {
    order.gcc_limit = static_cast<int>(json["gcc_limit"].integer());
  }
  if (!json["library_path"].is_null()) {
    order.library_path = json["library_path"].text();
  }
  return order;
}

} // namespace cudaenv
