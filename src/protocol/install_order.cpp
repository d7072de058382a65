#include "protocol/install_order.hpp"

#include "catalog/kinds.hpp"
#include "protocol/json_values.hpp"

namespace cudaenv {

Json InstallOrder::to_json() const {
  Json::Object prefixes;
  for (const Wanted& one : wanted) {
    prefixes.emplace_back(key_of(one.kind), one.prefix.text());
  }
  return Json::Object{{"list", list},
                      {"for_newest_toolkit", for_newest_toolkit},
                      {"wanted", prefixes},
                      {"present_cuda", present_cuda.text()},
                      {"source", name_of(source)},
                      {"profile", name_of(profile)},
                      {"with_cublas", with_cublas},
                      {"agreed", agreed},
                      {"driver", driver.text()},
                      {"capabilities", texts_of(capabilities)},
                      {"library_path", library_path}};
}

InstallOrder InstallOrder::from_json(const Json& json) {
  InstallOrder order{.list = json["list"].is_true(),
                     .for_newest_toolkit = json["for_newest_toolkit"].is_true(),
                     .present_cuda = version_of(json["present_cuda"]),
                     .source = parse_source(json["source"].text()).value_or(SourceId::nvidia),
                     .profile = parse_profile(json["profile"].text()).value_or(Profile::standard),
                     .with_cublas = json["with_cublas"].is_true(),
                     .agreed = json["agreed"].is_true(),
                     .driver = version_of(json["driver"]),
                     .capabilities = versions_of(json["capabilities"])};
  for (const auto& [key, prefix] : json["wanted"].members()) {
    order.wanted.push_back({find_kind(key), version_of(prefix)});
  }
  if (!json["library_path"].is_null()) {
    order.library_path = json["library_path"].text();
  }
  return order;
}

} // namespace cudaenv
