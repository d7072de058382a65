#include "installer/nvidia.hpp"

#include "installer/cudnn_package.hpp"
#include "installer/http.hpp"
#include "installer/plan/names.hpp"
#include "installer/runfile.hpp"
#include "installer/tree.hpp"
#include "util/terminal.hpp"

#include <fmt/format.h>

#include <sys/utsname.h>

namespace cudaenv {
namespace {

std::string mirror_of(const Host& host) {
  std::string mirror = replace_all(host.environment.get("CUDAENV_MIRROR"), " ", "%20");
  if (!mirror.empty() && !starts_with_any(mirror, std::array{"http://", "https://", "file:///"})) {
    throw Error{fmt::format("CUDAENV_MIRROR is not an http, https or file address: {}", shown_url(mirror)),
                Hint{"write it as https://host/folder or file:///folder"}};
  }
  return mirror.ends_with('/') ? mirror.substr(0, mirror.size() - 1) : mirror;
}

Strings platforms_of(const Host& host) {
  utsname system{};
  ::uname(&system);
  if (const std::string machine = system.machine; machine != "aarch64") {
    return {"linux-" + machine};
  }
  // From CUDA 13 a Jetson takes the builds for Arm servers.
  return is_file(host.system("/etc/nv_tegra_release")) ? Strings{"linux-aarch64", "linux-sbsa"}
                                                       : Strings{"linux-sbsa"};
}

void unpack_component(const Download& download, const Path& file, StagingFolder& stage, Meter& meter) {
  ArchiveReader reader{file, shown_url(download.url)};
  while (auto member = reader.next()) {
    if (member->kind == Member::Kind::hard_link) {
      member->target = place_in_toolkit(member->target, download.label);
    }
    if (const Path place = place_in_toolkit(member->path, download.label); !place.empty()) {
      stage.add(place, *member, reader, meter);
    }
  }
}

/// The job of the first release that has one. A mirror, or the tables without an index, may promise too much.
std::optional<Job> first_job(const Releases& releases,
                             const std::function<std::optional<Job>(const Release&)>& job_of) {
  std::optional<TransferError> first_miss;
  for (const Release& release : releases) {
    try {
      if (auto job = job_of(release)) {
        return job;
      }
    } catch (const TransferError& error) {
      if (error.reason() != TransferError::Kind::missing) {
        throw;
      }
      first_miss = first_miss.value_or(error);
    }
  }
  if (first_miss) {
    throw TransferError{*first_miss};
  }
  return std::nullopt;
}

} // namespace

NvidiaSource::NvidiaSource(Host host)
    : m_host{std::move(host)}, m_mirror{mirror_of(m_host)}, m_platforms{platforms_of(m_host)} {}

Releases NvidiaSource::toolkits(const Version& wanted) const {
  const bool before_manifests = !wanted.empty() && wanted < Version{11, 4}.first(wanted.size());
  return toolkit_releases(wanted, before_manifests ? Index{} : index(Product::cuda, wanted), m_platforms);
}

Releases NvidiaSource::cudnns(const Version& wanted, const Version& cuda) const {
  const bool before_manifests = !wanted.empty() && wanted < Version{8, 5}.first(wanted.size());
  return cudnn_releases(wanted, cuda, before_manifests ? Index{} : index(Product::cudnn, wanted),
                        m_platforms);
}

Job NvidiaSource::toolkit_job(const Version& wanted, Profile profile) const {
  auto job = first_job(toolkits(wanted), [&](const Release& release) {
    return release.url.empty() ? redist_job(release.version, profile) : table_runfile_job(release);
  });
  if (!job) {
    throw Error{
        fmt::format("there is no download of CUDA {} for {}", wanted.text(), m_platforms.front()),
        Hint{"see 'cudaenv install --list', try --from conda, or install a runfile: cudaenv install FILE"}};
  }
  return std::move(*job);
}

Job NvidiaSource::cudnn_job(const Version& wanted, const Version& cuda,
                            const std::vector<Version>& capabilities) const {
  Releases releases = cudnns(wanted, cuda);
  const auto dropped = [&](const Release& release) {
    return drops_a_gpu(release.version, cuda, capabilities);
  };
  if (!std::ranges::all_of(releases, dropped) && std::erase_if(releases, dropped) > 0) {
    say("passing over the cuDNN releases that have dropped this GPU");
  }
  auto job = first_job(releases, [&](const Release& release) { return cudnn_release_job(release, cuda); });
  if (!job) {
    throw Error{fmt::format("there is no download of cuDNN{}{} for CUDA {} on {}", wanted.empty() ? "" : " ",
                            wanted.text(), cuda.series().text(), m_platforms.front()),
                Hint{fmt::format("see 'cudaenv install --list {}', try --from conda, or install an archive: "
                                 "cudaenv install FILE",
                                 cuda.series().text())}};
  }
  return std::move(*job);
}

std::string NvidiaSource::folder_url(Product product) const {
  return fmt::format("{}/compute/{}/redist/",
                     m_mirror.empty() ? "https://developer.download.nvidia.com" : m_mirror, name_of(product));
}

std::string NvidiaSource::manifest_url(Product product, const Version& release) const {
  return fmt::format("{}redistrib_{}.json", folder_url(product), release.text());
}

Index NvidiaSource::index(Product product, const Version& wanted) const {
  if (wanted.size() >= 3) {
    return std::nullopt;
  }
  const std::string url = folder_url(product);
  std::string trouble = shown_url(url) + " lists no releases";
  try {
    const auto folder = local_path(url);
    auto releases =
        parse_index(folder ? join(list_names(*folder), " ") : fetch_text(url, k_manifest_limit, BackOff{1}));
    if (!releases.empty()) {
      return releases;
    }
  } catch (const Error& error) {
    trouble = error.what();
  }
  say(trouble + "; going by the releases that this cudaenv knows");
  return std::nullopt;
}

Manifest NvidiaSource::manifest(Product product, const Version& release) const {
  const std::string url = manifest_url(product, release);
  return parse_manifest(fetch_text(url, k_manifest_limit), shown_url(url));
}

Download NvidiaSource::listed_download(Product product, const ListedArchive& archive) const {
  return {archive.component, folder_url(product) + archive.path, archive.sha256, archive.size};
}

Download NvidiaSource::table_download(std::string label, const Release& release) const {
  const std::string url =
      m_mirror.empty() ? release.url : m_mirror + release.url.substr(release.url.find("/compute/"));
  return {std::move(label), url, release.sha256, fetch_size(url), false};
}

Job NvidiaSource::redist_job(const Version& release, Profile profile) const {
  const Manifest archives = toolkit_archives(manifest(Product::cuda, release), m_platforms, profile);
  if (archives.empty()) {
    throw Error{fmt::format("{} holds no toolkit for {}", shown_url(manifest_url(Product::cuda, release)),
                            m_platforms.front()),
                Hint{"name another release of 'cudaenv install --list', or try --from conda"}};
  }
  Job job{.version = release,
          .name = release.text(),
          .title = fmt::format("CUDA {} ({} profile, {} archives)", release.text(), name_of(profile),
                               archives.size()),
          .receipt = {"nvidia", profile},
          .unpack = unpack_component,
          .complete = [=](StagingFolder& stage) {
            stage.make_links();
            finish_redist(stage.tree(), release, archives);
          }};
  for (const ListedArchive& archive : archives) {
    job.downloads.push_back(listed_download(Product::cuda, archive));
  }
  return job;
}

Job NvidiaSource::table_runfile_job(const Release& release) const {
  return {.version = release.version,
          .name = release.version.text(),
          .title = fmt::format("CUDA {} (from its runfile, without the driver)", release.version.text()),
          .receipt = {"runfile"},
          .downloads = {table_download("runfile", release)},
          .unpack = [version = release.version,
                     host = m_host](const Download&, const Path& file, StagingFolder& stage,
                                    Meter&) { run_runfile(file, version, host, stage); },
          .complete = [](StagingFolder&) {}};
}

std::optional<Job> NvidiaSource::cudnn_release_job(const Release& release, const Version& cuda) const {
  Download download;
  if (!release.url.empty()) {
    download = table_download("cudnn", release);
  } else if (const auto archive =
                 cudnn_archive(manifest(Product::cudnn, release.version), m_platforms, cuda)) {
    download = listed_download(Product::cudnn, *archive);
  } else {
    return std::nullopt;
  }
  const Version build = build_serving(cuda);
  return Job{.product = Product::cudnn,
             .version = release.version,
             .name = cudnn_folder_name(release.version, build),
             .title = fmt::format("cuDNN {} for CUDA {}", release.version.text(), build.text()),
             .receipt = {"nvidia"},
             .downloads = {download},
             .unpack = [=](const Download& fetched, const Path& file, StagingFolder& stage,
                           Meter& meter) { unpack_cudnn(file, shown_url(fetched.url), cuda, stage, meter); },
             .complete =
                 [=](StagingFolder& stage) {
                   stage.make_links();
                   finish_cudnn(stage.tree(), build);
                 }};
}

} // namespace cudaenv
