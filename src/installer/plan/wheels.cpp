#include "installer/plan/wheels.hpp"

#include "installer/plan/locked.hpp"
#include "installer/plan/manifest.hpp"
#include "util/toml.hpp"

#include <fmt/format.h>

namespace cudaenv {
namespace {

/// From a requirement such as "nvidia-nvvm==13.0.88.*" or "nvidia-nvjitlink<14,>=13.5.79". A lower bound is
/// the release's own build.
std::optional<WheelQuery> pin_in(std::string_view requirement) {
  const std::string name = lowercase(requirement.substr(0, requirement.find_first_of(" (<>=!~[")));
  const auto exact = version_after(requirement, "==");
  const auto version = exact ? exact : version_after(requirement, ">=");
  return version ? std::optional{WheelQuery{replace_all(name, "_", "-"), *version}} : std::nullopt;
}

} // namespace

std::string WheelQuery::text() const {
  Strings bounds;
  if (!prefix.empty()) {
    bounds.push_back(fmt::format("=={}.*", prefix.text()));
  }
  if (!below.empty()) {
    bounds.push_back('<' + below.text());
  }
  return package + join(bounds, ",");
}

std::optional<ListedWheel> wheel_at(std::string_view url) {
  const std::string_view path = url.substr(0, url.find_first_of("#?"));
  const std::string name{path.substr(path.rfind('/') + 1)};
  const Strings fields = split(name, '-');
  if (!name.ends_with(".whl") || fields.size() < 5) {
    return std::nullopt;
  }
  const auto version = Version::parse(fields[1].substr(0, fields[1].find(".post")));
  if (!version) {
    return std::nullopt;
  }
  return ListedWheel{{.package = replace_all(lowercase(fields[0]), "_", "-"),
                      .version = *version,
                      .name = name,
                      .sha256 = std::string{text_after(url, "#sha256=").value_or("")}},
                     std::string{url.substr(0, url.find('#'))}};
}

std::string requirement_for(const Artifact& wheel) {
  return fmt::format("{}=={}", wheel.package, split(wheel.name, '-').at(1));
}

std::vector<ListedWheel> parse_pip_links(std::string_view log) {
  std::vector<ListedWheel> wheels;
  for (const std::string_view line : split_views(log, '\n')) {
    const std::string_view link = text_after(line, "Found link ").value_or("");
    if (auto wheel = wheel_at(link.substr(0, std::min(link.find(' '), link.rfind(", version:"))))) {
      wheels.push_back(std::move(*wheel));
    }
  }
  std::ranges::stable_sort(wheels, {}, [](const ListedWheel& wheel) { return wheel.file.version; });
  return wheels;
}

std::optional<ListedWheel> parse_pylock(std::string_view text) try {
  const toml::table lock = toml::parse(text);
  const auto entry = lock["packages"][0]["wheels"][0];
  auto wheel = wheel_at(entry["url"].value_or(entry["path"].value_or(std::string{})));
  if (wheel) {
    wheel->file.size = entry["size"].value_or(std::uint64_t{0});
    wheel->file.sha256 = entry["hashes"]["sha256"].value_or(std::string{});
  }
  return wheel;
} catch (const toml::parse_error&) {
  return std::nullopt;
}

std::optional<std::string> part_in_wheel(std::string_view package) {
  constexpr std::string_view k_maker = "nvidia-";
  if (!package.starts_with(k_maker)) {
    return std::nullopt;
  }
  const std::string name =
      package == "nvidia-cuda-runtime" ? "cudart" : replace_all(package.substr(k_maker.size()), "-", "_");
  for (const char* prefix : {"", "lib", "cuda_"}) {
    if (profile_of(prefix + name)) {
      return prefix + name;
    }
  }
  return std::nullopt;
}

std::vector<WheelQuery> toolkit_wheels(std::string_view metadata, Profile profile, bool with_cublas) {
  std::vector<WheelQuery> wheels;
  const auto has = [&](std::string_view package) {
    return std::ranges::find(wheels, package, &WheelQuery::package) != wheels.end();
  };
  for (const std::string_view line : split_views(metadata, '\n')) {
    const std::string_view requirement = text_after(line, "Requires-Dist:").value_or("");
    const auto pin = pin_in(requirement.substr(0, requirement.find(';')));
    const auto part = pin ? part_in_wheel(pin->package) : std::nullopt;
    if (part && !has(pin->package) &&
        (profile_of(*part) <= profile || (with_cublas && part == "libcublas"))) {
      wheels.push_back(*pin);
    }
  }
  // nvcc's own wheel pins none of these, and fails with those of another release.
  constexpr std::array k_compiler{"nvidia-cuda-nvcc", "nvidia-nvvm", "nvidia-cuda-crt", "nvidia-cuda-runtime",
                                  "nvidia-cuda-cccl"};
  return std::ranges::all_of(k_compiler, has) ? wheels : std::vector<WheelQuery>{};
}

Strings component_wheels(const ComponentKind* kind, const Version& cuda) {
  Strings packages;
  for (const std::string& pattern : kind->packaging.wheels) {
    if (contains(pattern, '*')) { // a name without a CUDA is a placeholder
      packages.push_back(replace_all(replace_all(pattern, "*", std::to_string(cuda.major())), "_", "-"));
    }
  }
  // A longer name is that of a lesser edition, such as TensorRT's lean runtime.
  std::ranges::stable_sort(packages, {}, &std::string::size);
  return packages;
}

void require_toolkit_wheels(const PlannedItem& part, const std::vector<WheelQuery>& parts) {
  for (const Artifact& wheel : part.artifacts) {
    // A later update of the release's own wheel may pin later builds.
    const auto pin = std::ranges::find(parts, wheel.package, &WheelQuery::package);
    if (pin == parts.end() || wheel.version.series() != pin->prefix.series()) {
      throw not_its_package(part, wheel.name);
    }
  }
  for (const WheelQuery& pin : parts) {
    if (std::ranges::find(part.artifacts, pin.package, &Artifact::package) == part.artifacts.end()) {
      throw lacks_package(part, pin.package);
    }
  }
}

void require_component_wheel(const PlannedItem& part) {
  for (const Artifact& wheel : part.artifacts) {
    if (&wheel != &part.artifacts.front() || wheel.version.first(3) != part.version ||
        !contains(component_wheels(part.kind, part.built_for), wheel.package)) {
      throw not_its_package(part, wheel.name);
    }
  }
}

bool tells_of_no_connection(std::string_view messages) {
  return contains_text(messages, "connection broken by") || contains_text(messages, "error sending request");
}

Path place_from_wheel(const Path& member) {
  const Strings parts = split(member.string(), '/');
  if (parts.size() > 2 && parts[0] == "nvidia" && matches_any(parts[1], {"cu[0-9]*"})) {
    return parts.back() == "__init__.py" || contains(parts, ".metadata")
               ? Path{}
               : Path{join({parts.begin() + 2, parts.end()}, "/")};
  }
  if (parts.size() > 1 && parts[0].ends_with(".dist-info") &&
      lowercase(parts.back()).starts_with("license")) {
    return Path{"licenses"} / parts[0].substr(0, parts[0].find('-')) / parts.back();
  }
  return {};
}

} // namespace cudaenv
