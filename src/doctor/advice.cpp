#include "doctor/advice.hpp"

#include "catalog/file_names.hpp"
#include "doctor/libraries.hpp"

#include <fmt/format.h>

namespace cudaenv::doctor {
namespace {

std::string reason_for(const Place& place) {
  switch (place.via) {
  case Via::path:
    return "is opened by its path";
  case Via::mapped:
    return "is mapped in the process";
  case Via::preload:
    return "wins through LD_PRELOAD";
  case Via::rpath:
  case Via::runpath:
    return fmt::format("wins through the {} of {}", place.via == Via::rpath ? "RPATH" : "RUNPATH",
                       place.owner->place.path.string());
  case Via::library_path:
    return place.entry.empty() ? "wins through an empty entry of LD_LIBRARY_PATH"
                               : "wins through LD_LIBRARY_PATH";
  case Via::cache:
    return "wins through the loader cache";
  case Via::default_folder:
    return "wins as the copy in a default folder";
  case Via::wheel:
    break;
  }
  return "is taken from a wheel";
}

/// The word by which a wheel's name tells that it holds this library.
std::string wheel_word_for(const std::string& stem) {
  if (stem == "libcudart") {
    return "runtime";
  }
  return stem == "libcublaslt" ? "cublas" : stem.substr(3);
}

} // namespace

void cite_startup(Strings& evidence, const SystemSnapshot& snapshot, std::string_view variable,
                  std::string_view entry) {
  if (const StartupLine* assignment = find_assignment(snapshot.startup, variable, entry)) {
    evidence.push_back("set at " + assignment->cited());
  }
}

Strings explain_place(const SystemSnapshot& snapshot, const Place& place) {
  const auto real = real_path(place.path);
  const bool renamed = real && real->filename() != place.path.filename();
  Strings evidence{fmt::format("{}{} {}", place.path.string(),
                               renamed ? fmt::format(" ({})", real->filename().string()) : "",
                               reason_for(place))};
  if (place.via == Via::library_path || place.via == Via::preload) {
    cite_startup(evidence, snapshot, place.via == Via::preload ? "LD_PRELOAD" : "LD_LIBRARY_PATH",
                 place.entry);
  }
  return evidence;
}

Paths shadowed_by(const SystemSnapshot& snapshot, const SimulatedProcess& process, const Library& library) {
  const std::string name = contains_text(library.name, "/") || library.place.via == Via::mapped
                               ? library.linkage.soname
                               : library.name;
  Paths candidates;
  for (const Place& place : process.loader.places(name, library.user)) {
    candidates.push_back(place.path);
  }
  const bool has_wheels = snapshot.python && process.kind != SimulatedProcess::Kind::environment;
  if (has_wheels) {
    for (const Path& folder : wheel_folders(*snapshot.python)) {
      candidates.push_back(folder / name);
    }
  }
  Paths shadowed;
  Strings seen{change_stamp(library.real)};
  for (const Path& candidate : candidates) {
    if (const std::string stamp = change_stamp(candidate); is_file(candidate) && !contains(seen, stamp)) {
      seen.push_back(stamp);
      shadowed.push_back(contains_text(candidate.native(), "/..") ? *real_path(candidate.parent_path()) / name
                                                                  : candidate);
    }
  }
  return shadowed;
}

Strings explain_winner(const SystemSnapshot& snapshot, const SimulatedProcess& process,
                       const Library& library) {
  Strings evidence = explain_place(snapshot, library.place);
  for (const Path& other : shadowed_by(snapshot, process, library)) {
    evidence.push_back("it shadows " + other.string());
  }
  return evidence;
}

std::string chain_to(const SimulatedProcess& process, const Library* user, const std::string& name) {
  std::string chain = Path{name}.filename();
  for (; user != nullptr && user != process.loader.program(); user = user->user) {
    chain = Path{user->name}.filename().string() + " -> " + chain;
  }
  return process.title + " -> " + chain;
}

Version release_of(const SystemSnapshot& snapshot, const Path& library) {
  const Path real = real_path(library).value_or(library);
  const std::string name = real.filename();
  Version version = version_in_name(name);
  if (version.size() >= 3) {
    return version;
  }
  if (snapshot.python && real.parent_path().parent_path().parent_path().filename() == "nvidia") {
    const std::string stem = lowercase(name.starts_with("libcudnn") ? "libcudnn" : library_stem(name));
    const std::string part = wheel_word_for(stem);
    for (const Package& package : snapshot.python->packages) {
      if (package.name.starts_with("nvidia-") && contains(split_views(package.name, '-'), part) &&
          package.version.major() == version.major() &&
          is_within(real, real_path(package.site()).value_or(Path{}))) {
        return package.version;
      }
    }
  }
  const Component* const cudnn = name.starts_with("libcudnn") ? cudnn_of(snapshot, real) : nullptr;
  return cudnn != nullptr ? cudnn->version : version;
}

const Component* cudnn_of(const SystemSnapshot& snapshot, const Path& library) {
  const Path real = real_path(library).value_or(library);
  const Version version = version_in_name(real.filename().native());
  const auto found = std::ranges::find_if(snapshot.cudnns, [&](const Component& cudnn) {
    return cudnn.library == real ||
           (cudnn.library.parent_path() == real.parent_path() && cudnn.version.starts_with(version));
  });
  return found != snapshot.cudnns.end() ? &*found : nullptr;
}

Version cudnn_from(const SystemSnapshot& snapshot, const Version& cuda, const Version& least) {
  for (const Component& cudnn : snapshot.cudnns) {
    if (cudnn.version.major() == least.major() && cudnn.version >= least && may_suit(cudnn, cuda)) {
      return cudnn.version.series();
    }
  }
  return least;
}

std::string export_command(std::string_view variable, std::string_view value) {
  return value.empty() ? fmt::format("unset {}", variable)
                       : fmt::format("export {}={}", variable, shell_word(value));
}

std::string drop_entry_command(const SystemSnapshot& snapshot, std::string_view variable,
                               std::string_view entry) {
  const std::string list = snapshot.variable(variable);
  Strings entries = split(variable == "LD_PRELOAD" ? replace_all(list, " ", ":") : list, ':');
  std::erase_if(entries, [&](const std::string& other) { return other.empty() || other == entry; });
  return export_command(variable, join(entries, ":"));
}

std::string prepend_command(std::string_view variable, const Path& folder) {
  return fmt::format("export {0}={1}\"${{{0}:+:${0}}}\"", variable, shell_word(folder.native()));
}

std::string set_aside_command(const Path& file) {
  return fmt::format("mv {} {}", shell_word(file.native()),
                     shell_word((file.parent_path() / ("damaged-" + file.filename().string())).native()));
}

std::string prefer_command(const SystemSnapshot& snapshot, const Place& winner, const Path& better) {
  if (winner.via == Via::preload) {
    return drop_entry_command(snapshot, "LD_PRELOAD", winner.entry);
  }
  if (winner.via == Via::rpath || winner.via == Via::path) {
    return export_command("LD_PRELOAD", better.native()); // nothing else beats an RPATH
  }
  const bool is_default = contains(default_library_folders(snapshot.host.sysroot), better.parent_path());
  return winner.via == Via::library_path && is_default
             ? drop_entry_command(snapshot, "LD_LIBRARY_PATH", winner.entry)
             : prepend_command("LD_LIBRARY_PATH", better.parent_path());
}

bool is_installed(const SystemSnapshot& snapshot, const Version& cuda, const Version& cudnn) {
  const bool has_toolkit = std::ranges::any_of(
      snapshot.installed.toolkits, [&](const Toolkit& toolkit) { return toolkit.version.starts_with(cuda); });
  const bool has_cudnn = cudnn.empty() || std::ranges::any_of(snapshot.cudnns, [&](const Component& other) {
                           return other.version.starts_with(cudnn) && may_suit(other, cuda);
                         });
  return has_toolkit && has_cudnn;
}

std::string use_command(const SystemSnapshot& snapshot, const Version& cuda, const Version& cudnn) {
  const std::string spec = cuda.text() + (cudnn.empty() ? "" : " --cudnn " + cudnn.text());
  return (is_installed(snapshot, cuda, cudnn) ? "" : fmt::format("cudaenv install {} && ", spec)) +
         "cudaenv use " + spec;
}

std::string install_driver_command(const SystemSnapshot& snapshot, int branch) {
  if (snapshot.wsl) {
    return fmt::format("wsl.exe --shutdown  # after installing driver {} or later in Windows", branch);
  }
  const std::string system = lowercase(read_head(snapshot.host.system("/etc/os-release"), 4 * k_kib));
  if (contains_text(system, "fedora")) {
    return fmt::format("sudo dnf module install nvidia-driver:{}-dkms && sudo reboot", branch);
  }
  const bool debian = contains_text(system, "debian") && !contains_text(system, "ubuntu");
  return fmt::format("sudo apt install {}-{} && sudo reboot", debian ? "cuda-drivers" : "nvidia-driver",
                     branch);
}

std::string pip_command(const SystemSnapshot& snapshot, std::string_view arguments) {
  return fmt::format("{} -m pip {}", shell_word(snapshot.python->program.native()), arguments);
}

} // namespace cudaenv::doctor
