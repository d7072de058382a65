// pip only downloads. cudaenv unpacks the wheels itself, so it does not matter who manages pip's Python.
#include "installer/download.hpp"
#include "installer/source.hpp"
#include "installer/watchdog.hpp"
#include "installer/wheel_tool.hpp"
#include "util/write.hpp"

#include <fmt/format.h>

namespace cudaenv {
namespace {

class PipTool : public WheelTool {
public:
  using WheelTool::WheelTool;

  std::string name() const override { return "pip"; }

  WheelAnswer newest(const WheelQuery& query) override {
    const Outcome listing = listing_of(query.package);
    const std::vector<ListedWheel> wheels = parse_pip_links(listing.output);
    for (auto wheel = wheels.rbegin(); wheel != wheels.rend(); ++wheel) {
      if (query.allows(wheel->file.version)) {
        return {*wheel};
      }
    }
    return {.complaint =
                listing.status != 0
                    ? listing.errors
                    : fmt::format("it has only: {}",
                                  text_after(listing.output, "Available versions:").value_or("none"))};
  }

  void fetch(std::vector<Artifact>& wheels, StagingFolder& site) const override {
    const Path folder = site.scratch() / "wheels";
    Strings arguments{"download", "--no-deps", "--progress-bar", "off", "--dest", folder};
    std::ranges::transform(wheels, std::back_inserter(arguments), requirement_for);
    Process process = command(arguments);
    process.environment.set("TMPDIR",
                            site.scratch()); // pip puts every wheel there first, and /tmp may be small
    run_to_success(process, name());
    for (Artifact& wheel : wheels) {
      const Path file = file_of(wheel, folder);
      wheel.name = file.filename();
      wheel.size = std::filesystem::file_size(file);
      wheel.sha256 = sha256_of(file);
      unpack(file, site);
      remove_file(file);
    }
  }

private:
  /// `pip install --dry-run` would download the wheels to say which they are. This log names them without
  /// that.
  Outcome listing_of(const std::string& package) {
    if (const std::lock_guard lock{m_mutex}; m_listings.contains(package)) {
      return m_listings.at(package);
    }
    Outcome outcome = run_watched(command({"index", "versions", "-vv", package}), name());
    if (contains_text(outcome.errors, "unknown command")) {
      throw Unavailable{"--from pip needs pip 21.2 or later, and yours is older",
                        Hint{"upgrade it with: python3 -m pip install --user --upgrade pip"}};
    }
    const std::lock_guard lock{m_mutex};
    return m_listings[package] = std::move(outcome);
  }

  static Path file_of(const Artifact& wheel, const Path& folder) {
    for (const std::string& name : list_names(folder)) {
      if (const auto found = wheel_at(name); found && found->file.package == wheel.package) {
        return folder / name;
      }
    }
    throw Error{fmt::format("pip did not download {}", wheel.name),
                Hint{"nothing was installed; 'pip config list' shows the settings that it has"}};
  }

  static void unpack(const Path& file, StagingFolder& site) {
    Meter unseen;
    ArchiveReader reader{file, file.filename()};
    while (const auto member = reader.next()) {
      if (member->kind == Member::Kind::file) {
        site.add(member->path, *member, reader, unseen);
      }
    }
  }

  std::mutex m_mutex;
  std::map<std::string, Outcome> m_listings;
};

} // namespace

std::unique_ptr<WheelTool> pip_tool(Strings command, Environment environment) {
  // These settings are about installing, or would hide the log that is read.
  environment.set("PIP_REQUIRE_VIRTUALENV", "false");
  environment.set("PIP_DISABLE_PIP_VERSION_CHECK", "true");
  environment.set("PIP_QUIET", "0");
  environment.set("PIP_NO_COLOR", "true");
  return std::make_unique<PipTool>(std::move(command), std::move(environment));
}

} // namespace cudaenv
