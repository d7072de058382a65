#include "cli/installer.hpp"

#include "catalog/toolkits.hpp"
#include "registry/registration.hpp"
#include "util/process.hpp"
#include "util/terminal.hpp"
#include "verify/gpus.hpp"

#include <fmt/format.h>

#include <csignal>

namespace cudaenv {
namespace {

/// The installer notices that we are gone, and clears up after itself.
void on_interrupt(int signal) {
  print_message("\ncudaenv: interrupted; the same command resumes where this one stopped\n");
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

/// A line of `install --list`.
struct Listing {
  std::string version;
  std::string source;
  bool installed = false;
  std::string status;
};

Json json_of(const std::vector<Listing>& listings) {
  Json::Array items;
  for (const Listing& listing : listings) {
    items.emplace_back(Json::Object{{"version", listing.version},
                                    {"source", listing.source},
                                    {"installed", listing.installed},
                                    {"status", listing.status}});
  }
  return items;
}

void print_listings(const std::string& heading, const std::vector<Listing>& listings) {
  std::vector<Row> rows;
  for (auto listing = listings.rbegin(); listing != listings.rend(); ++listing) {
    rows.push_back({{"  " + listing->version},
                    {listing->source, Style::dim},
                    {listing->installed ? "installed" : "", Style::good},
                    {listing->status == "unknown" ? "" : listing->status,
                     listing->status.starts_with("runs") ? Style::plain : Style::warning}});
  }
  print_line(styled(heading, Style::bold));
  print(rows.empty() ? "  none\n" : format_table(rows));
}

} // namespace

std::optional<Json> ask_installer(const Invocation& call, InstallOrder order, const Driver& driver) {
  order.driver = driver.version;
  for (const Gpu& gpu : driver.gpus) {
    order.capabilities.push_back(gpu.capability);
  }
  // A conda environment's libcurl or OpenSSL on this path could keep the installer from starting.
  Environment environment = call.host.environment;
  order.library_path = environment.find("LD_LIBRARY_PATH");
  environment.set("LD_LIBRARY_PATH", std::nullopt);

  Strings arguments{helper_path("cudaenv-install"), order.to_json().dump()};
  arguments.insert(arguments.end(), order.files.begin(), order.files.end());
  const auto previous = std::signal(SIGINT, on_interrupt);
  const Outcome outcome = run({.arguments = arguments, .environment = environment, .capture_errors = false});
  std::signal(SIGINT, previous);
  if (outcome.signal != 0) {
    throw Error{fmt::format("the installer was ended by signal {}", outcome.signal),
                Hint{"the same command resumes where this one stopped"}};
  }
  return outcome.status == 0 ? Json::parse(outcome.output) : std::nullopt;
}

Exit list_releases(const Invocation& call, const InstallOrder& order) {
  const Driver driver = known_driver(call.host, call.store);
  const auto answer = ask_installer(call, order, driver);
  if (!answer) {
    return Exit::error;
  }
  const Registry registry = scan(call.host, call.store, Saving::if_possible).visible;
  const auto version_of = [](const Json& json) { return Version::parse(json.text()).value_or(Version{}); };
  const Version cuda = version_of((*answer)["cudnn_for"]);

  std::vector<Listing> toolkits;
  for (const Json& release : (*answer)["toolkits"].items()) {
    const Version version = version_of(release["version"]);
    const auto is_it = [&](const Toolkit& toolkit) {
      return toolkit.version == version && is_folder(toolkit.root);
    };
    toolkits.push_back({version.text(), release["source"].text(),
                        std::ranges::any_of(registry.toolkits, is_it), run_status(version, driver)});
  }
  std::vector<Listing> cudnns;
  for (const Json& release : (*answer)["cudnn"].items()) {
    const Version version = version_of(release["version"]);
    const auto is_it = [&](const Cudnn& cudnn) {
      return cudnn.version.starts_with(version) && is_built_for(cudnn.cuda, cuda) && is_file(cudnn.library);
    };
    cudnns.push_back({version.text(), release["source"].text(), std::ranges::any_of(registry.cudnns, is_it),
                      release["drops_gpu"].is_true() ? "GPU unsupported" : run_status(cuda, driver)});
  }

  if (call.arguments.has("--json")) {
    print_json({{"toolkits", json_of(toolkits)},
                {"cudnn", json_of(cudnns)},
                {"cudnn_for", cuda.empty() ? Json() : Json(cuda.text())}});
    return Exit::done;
  }
  print_listings("CUDA", toolkits);
  if (!cuda.empty()) {
    print_listings("cuDNN for CUDA " + cuda.series().text(), cudnns);
  }
  return Exit::done;
}

} // namespace cudaenv
