#include "protocol/install_order.hpp"

namespace cudaenv {
namespace {

Version version_of(const Json& json) {
  return Version::parse(json.text()).value_or(Version{});
}

std::optional<Version> wish_of(const Json& json) {
  return json.is_null() ? std::nullopt : std::optional{version_of(json)};
}

Json json_of(const std::optional<Version>& wish) {
  return wish ? Json(wish->text()) : Json();
}

} // namespace

std::optional<Profile> parse_profile(std::string_view text) {
  for (const Profile profile : {Profile::minimal, Profile::standard, Profile::full}) {
    if (text == name_of(profile)) {
      return profile;
    }
  }
  return std::nullopt;
}

std::string_view name_of(Profile profile) {
  return profile == Profile::minimal ? "minimal" : profile == Profile::standard ? "default" : "full";
}

Json InstallOrder::to_json() const {
  Strings gpus;
  for (const Version& capability : capabilities) {
    gpus.push_back(capability.text());
  }
  return Json::Object{{"list", list},
                      {"cuda", json_of(cuda)},
                      {"cudnn", json_of(cudnn)},
                      {"present_cuda", present_cuda.text()},
                      {"from_conda", from_conda},
                      {"profile", name_of(profile)},
                      {"agreed", agreed},
                      {"driver", driver.text()},
                      {"capabilities", gpus},
                      {"library_path", library_path}};
}

InstallOrder InstallOrder::from_json(const Json& json) {
  InstallOrder order{.list = json["list"].is_true(),
                     .cuda = wish_of(json["cuda"]),
                     .cudnn = wish_of(json["cudnn"]),
                     .present_cuda = version_of(json["present_cuda"]),
                     .from_conda = json["from_conda"].is_true(),
                     .profile = parse_profile(json["profile"].text()).value_or(Profile::standard),
                     .agreed = json["agreed"].is_true(),
                     .driver = version_of(json["driver"])};
  for (const Json& capability : json["capabilities"].items()) {
    order.capabilities.push_back(version_of(capability));
  }
  if (!json["library_path"].is_null()) {
    order.library_path = json["library_path"].text();
  }
  return order;
}

} // namespace cudaenv
