// cudaenv-install ORDER [FILE...]: gets toolkits and components into the root's folders. It talks to the user
// on stderr, and answers cudaenv with JSON on stdout. It is a program of its own because its libraries are
// slow to load.

#include "catalog/getting.hpp"
#include "catalog/kinds.hpp"
#include "installer/conda.hpp"
#include "installer/http.hpp"
#include "installer/install.hpp"
#include "installer/local_files.hpp"
#include "installer/nvidia.hpp"
#include "installer/stop.hpp"
#include "registry/store.hpp"
#include "util/terminal.hpp"

#include <fmt/format.h>

#include <csignal>

namespace cudaenv {
namespace {

Json::Object listed(const ComponentKind* kind, const Release& release) {
  const char* without_manifest = kind == nullptr ? "runfile" : "archive";
  return {{"kind", key_of(kind)},
          {"version", release.version.text()},
          {"source", release.url.empty() ? "redist" : without_manifest}};
}

void list_components(const NvidiaSource& source, const Wanted& wanted, const Version& cuda,
                     const InstallOrder& order, Json::Array& releases) {
  const ComponentKind* kind = wanted.kind;
  if (!has_manifests(kind)) {
    say(fmt::format("NVIDIA's redistributables do not list {}; to get it, {}", kind->title,
                    how_to_get(kind, *Spec::parse("latest"), cuda)));
    return;
  }
  for (const Release& release : source.components(wanted, cuda)) {
    // cuDNN's tables spare us its many manifests.
    if (kind == cudnn_kind() || source.has_build(kind, release, cuda)) {
      Json::Object members = listed(kind, release);
      members.emplace_back("drops_gpu",
                           kind == cudnn_kind() && drops_a_gpu(release.version, cuda, order.capabilities));
      releases.emplace_back(std::move(members));
    }
  }
}

/// The order's first item says which toolkits to list.
Json list(const InstallOrder& order, const Host& host) {
  const NvidiaSource source{host};
  const Releases toolkits = source.toolkits(order.wanted.front().prefix);
  const bool takes_newest = order.for_newest_toolkit && !toolkits.empty();
  const Version cuda = takes_newest ? toolkits.front().version : order.present_cuda;
  Json::Array releases;
  for (const Release& release : toolkits) {
    releases.emplace_back(listed(nullptr, release));
  }
  for (const Wanted& wanted : order.wanted) {
    if (wanted.kind != nullptr && !cuda.empty()) {
      list_components(source, wanted, cuda, order, releases);
    }
  }
  return Json::Object{{"releases", releases}, {"components_for", cuda.text()}};
}

std::unique_ptr<Source> source_for(const InstallOrder& order, const Host& host) {
  if (!order.files.empty()) {
    return std::make_unique<FileSource>(host);
  }
  if (order.source == SourceId::conda) {
    return std::make_unique<CondaSource>(host);
  }
  return std::make_unique<NvidiaSource>(host);
}

Json install(const InstallOrder& order, const Host& host) {
  const Path root = Store::of(host).writable_root();
  const std::unique_ptr<Source> source = source_for(order, host);
  Json::Array folders;
  for (const Path& folder :
       install_plan(plan_install(*source, order, root), *source, root, host, order.agreed)) {
    folders.emplace_back(folder.lexically_relative(root));
  }
  return folders;
}

Exit serve(const Strings& arguments) {
  const auto json = arguments.empty() ? std::nullopt : Json::parse(arguments.front());
  if (!json || json->members().empty()) {
    throw Error{"this program is a part of cudaenv", Hint{"run 'cudaenv install'"}, ErrorKind::usage};
  }
  InstallOrder order = InstallOrder::from_json(*json);
  order.files.assign(arguments.begin() + 1, arguments.end());
  Host host = Host::current();
  host.environment.set("LD_LIBRARY_PATH", order.library_path);
  std::signal(SIGXFSZ, SIG_IGN); // a file size limit is then an error like a full disk
  start_transfers(install_timeout(std::chrono::seconds{30}));
  try {
    print_line((order.list ? list(order, host) : install(order, host)).dump());
  } catch (const Stopped&) {
    return Exit::error;
  }
  return Exit::done;
}

} // namespace
} // namespace cudaenv

int main(int argc, char** argv) {
  return cudaenv::run_main([&] { return cudaenv::serve({argv + 1, argv + argc}); });
}
