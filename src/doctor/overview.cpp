#include "doctor/overview.hpp"

#include "compat/toolkits.hpp"
#include "doctor/advice.hpp"
#include "doctor/libraries.hpp"

#include <fmt/format.h>

namespace cudaenv::doctor {
namespace {

constexpr std::size_t k_longest_command = 60;

/// In the order of `Via`.
constexpr std::array k_via_names{"path",    "mapped", "LD_PRELOAD", "RPATH", "LD_LIBRARY_PATH",
                                 "RUNPATH", "cache",  "default",    "wheel"};

Json text_or_null(const Version& version) {
  return version.empty() ? Json{} : Json{version.text()};
}

Version ceiling_of(const Driver& driver) {
  return driver.cuda_ceiling.empty() ? cuda_ceiling(driver.version).value_or(Version{}) : driver.cuda_ceiling;
}

/// The one that the judged program gets; of an environment's several, the newest.
const Library* cudnn_in_use(const Picture& picture) {
  for (const Subject& subject : picture.subjects) {
    const Library* newest = nullptr;
    for (const Library& library : subject.loader.libraries()) {
      newest = library.linkage.soname.starts_with("libcudnn.") ? &library : newest;
    }
    if (newest != nullptr) {
      return newest;
    }
  }
  return nullptr;
}

const Subject* subject_of(const Picture& picture, const InstalledFramework& framework) {
  const auto found = std::ranges::find_if(picture.subjects, [&](const Subject& subject) {
    return subject.framework && subject.framework->package == framework.package;
  });
  return found != picture.subjects.end() ? &*found : nullptr;
}

std::string framework_line(const Picture& picture, const InstalledFramework& framework) {
  const Subject* const subject = subject_of(picture, framework);
  const std::string title = title_of(framework.release);
  if (subject == nullptr || !subject->build) {
    return title + (framework.uses_cuda ? ", for an unknown CUDA" : ", without CUDA");
  }
  const FrameworkBuild& build = *subject->build;
  return fmt::format(
      "{}, built for CUDA {}{}", title, build.tested ? build.cuda.text() : std::to_string(build.cuda.major()),
      build.libraries == FrameworkBuild::Libraries::own ? ", with its libraries in wheels" : "");
}

std::string gpu_line(const Gpu& gpu) {
  Strings parts{gpu.name};
  if (!gpu.capability.empty()) {
    parts.push_back("compute capability " + gpu.capability.text());
  }
  if (gpu.memory > 0) {
    parts.push_back(fmt::format("{} of {} MiB in use", gpu.memory_used / k_mib, gpu.memory / k_mib));
  }
  if (gpu.persistent) {
    parts.emplace_back(*gpu.persistent ? "persistence mode on" : "persistence mode off");
  }
  return join(parts, ", ");
}

std::string process_line(const Picture& picture, const GpuProcess& process) {
  const std::string memory = process.memory > 0 ? fmt::format("{} MiB", process.memory / k_mib) : "memory";
  const std::string command = join(command_of(picture.host, process.pid), " ").substr(0, k_longest_command);
  // The driver numbers processes as the host does, and inside a container that may be another process or
  // none.
  return command.empty()
             ? fmt::format(
                   "process {0}, not visible from here, holds {1}; on the host, this frees it: kill {0}",
                   process.pid, memory)
             : fmt::format("process {0} ({1}) holds {2}; this frees it: kill {0}", process.pid, command,
                           memory);
}

Json gpu_json(const Picture& picture, const Gpu& gpu) {
  Json::Array processes;
  for (const GpuProcess& process : gpu.processes) {
    processes.emplace_back(Json::Object{{"pid", process.pid},
                                        {"memory", process.memory},
                                        {"command", join(command_of(picture.host, process.pid), " ")}});
  }
  return Json::Object{{"name", gpu.name},
                      {"uuid", gpu.uuid},
                      {"capability", text_or_null(gpu.capability)},
                      {"memory", gpu.memory},
                      {"memory_used", gpu.memory_used},
                      {"persistent", gpu.persistent},
                      {"processes", processes}};
}

Json libraries_json(const Picture& picture) {
  Json::Array libraries;
  for (const Subject& subject : picture.subjects) {
    for (const Library& library : subject.loader.libraries()) {
      if (const std::string name = Path{library.name}.filename(); is_nvidia_library(name)) {
        libraries.emplace_back(
            Json::Object{{"for", subject.title},
                         {"soname", name},
                         {"path", library.real},
                         {"via", k_via_names.at(static_cast<std::size_t>(library.place.via))}});
      }
    }
  }
  return libraries;
}

} // namespace

std::vector<Row> overview_rows(const Picture& picture) {
  std::vector<Row> rows;
  const auto add = [&](std::string label, std::string text) {
    rows.push_back({{std::move(label), Style::bold}, {std::move(text)}});
  };
  const Version ceiling = ceiling_of(picture.driver);
  add("Driver",
      picture.driver.version.empty()
          ? (picture.wsl ? "from Windows" : "none")
          : picture.driver.version.text() +
                (ceiling.empty() ? ""
                                 : fmt::format(", for CUDA up to {} (the number that nvidia-smi shows)",
                                               ceiling.text())));
  add("Toolkit", picture.toolkit ? fmt::format("CUDA {} in {}, by {}", picture.toolkit->version.text(),
                                               picture.toolkit->root.string(), picture.toolkit_source)
                                 : "none; 'cudaenv match' says whether you need one, and which");
  const Library* const cudnn = cudnn_in_use(picture);
  add("cuDNN", cudnn != nullptr ? fmt::format("{} in {}", release_of(picture, cudnn->real).first(3).text(),
                                              cudnn->real.parent_path().string())
                                : "none");
  for (const InstalledFramework& framework : picture.frameworks) {
    add("Framework", framework_line(picture, framework));
  }
  if (const Subject& subject = picture.subjects.front(); subject.kind == Subject::Kind::program) {
    add("Program", subject.title + (subject.cuda.empty() ? "" : ", on CUDA " + subject.cuda.text()));
  } else if (picture.frameworks.empty()) {
    add("Framework", picture.python && !picture.python->sites.empty()
                         ? "none in " + picture.python->program.string()
                         : "none");
  }
  for (const Gpu& gpu : picture.gpus) {
    add("GPU", gpu_line(gpu));
    for (const GpuProcess& process : gpu.processes) {
      add("", process_line(picture, process));
    }
  }
  return rows;
}

Json::Object overview_json(const Picture& picture) {
  const Library* const cudnn = cudnn_in_use(picture);
  Json::Array frameworks;
  for (const InstalledFramework& framework : picture.frameworks) {
    const Subject* const subject = subject_of(picture, framework);
    frameworks.emplace_back(
        Json::Object{{"name", name_of(framework.release.framework)},
                     {"version", text_or_null(framework.release.version)},
                     {"cuda", text_or_null(subject != nullptr ? subject->cuda : Version{})}});
  }
  Json::Array gpus;
  for (const Gpu& gpu : picture.gpus) {
    gpus.push_back(gpu_json(picture, gpu));
  }
  return {{"driver", text_or_null(picture.driver.version)},
          {"cuda_ceiling", text_or_null(ceiling_of(picture.driver))},
          {"cuda", text_or_null(picture.toolkit ? picture.toolkit->version : Version{})},
          {"cudnn", text_or_null(cudnn != nullptr ? release_of(picture, cudnn->real).first(3) : Version{})},
          {"frameworks", frameworks},
          {"gpus", gpus},
          {"libraries", libraries_json(picture)}};
}

} // namespace cudaenv::doctor
