#include "protocol/install_plan.hpp"

#include "catalog/kinds.hpp"
#include "protocol/json_values.hpp"

namespace cudaenv {
namespace {

constexpr std::array k_profile_names{"minimal", "default", "full"};
constexpr std::array k_source_names{"nvidia", "runfile", "conda", "file", "pip"};

} // namespace

std::optional<Profile> parse_profile(std::string_view text) {
  return enum_named<Profile>(k_profile_names, text);
}

std::string_view name_of(Profile profile) {
  return k_profile_names.at(static_cast<std::size_t>(profile));
}

std::optional<SourceId> parse_source(std::string_view text) {
  return enum_named<SourceId>(k_source_names, text);
}

std::string_view name_of(SourceId source) {
  return k_source_names.at(static_cast<std::size_t>(source));
}

bool has_cublas(const PlannedItem& toolkit) {
  return toolkit.profile > Profile::minimal ||
         std::ranges::any_of(toolkit.artifacts, [](const Artifact& part) {
           return part.package == "libcublas" || part.package == "nvidia-cublas";
         });
}

bool holds_as_much(const PlannedItem& one, const PlannedItem& other) {
  return one.profile >= other.profile && (other.kind != nullptr || has_cublas(one) || !has_cublas(other));
}

std::string key_of(const ComponentKind* kind) {
  return kind != nullptr ? kind->key : "cuda";
}

Json::Object receipt_members(const PlannedItem& item) {
  Json::Array artifacts;
  for (const Artifact& artifact : item.artifacts) {
    artifacts.emplace_back(Json::Object{{"package", artifact.package},
                                        {"version", text_or_null(artifact.version)},
                                        {"name", artifact.name},
                                        {"size", artifact.size},
                                        {"sha256", text_or_null(artifact.sha256)}});
  }
  return {{"source", name_of(item.source)},
          {"profile", name_of(item.profile)},
          {"kind", key_of(item.kind)},
          {"version", text_or_null(item.version)},
          {"built_for", text_or_null(item.built_for)},
          {"artifacts", artifacts}};
}

PlannedItem item_from_receipt(const Json& json) {
  PlannedItem item{.kind = find_kind(json["kind"].text()),
                   .version = version_of(json["version"]),
                   .built_for = version_of(json["built_for"]),
                   .source = parse_source(json["source"].text()).value_or(SourceId::file),
                   .profile = parse_profile(json["profile"].text()).value_or(Profile::full)};
  for (const Json& artifact : json["artifacts"].items()) {
    item.artifacts.push_back({.package = artifact["package"].text(),
                              .version = version_of(artifact["version"]),
                              .name = artifact["name"].text(),
                              .sha256 = artifact["sha256"].text(),
                              .size = static_cast<std::uint64_t>(artifact["size"].integer())});
  }
  return item;
}

} // namespace cudaenv
