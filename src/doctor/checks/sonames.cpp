// A soname does not resolve.
#include "compat/toolkits.hpp"
#include "doctor/checks.hpp"
#include "doctor/libraries.hpp"
#include "model/names.hpp"
#include "verify/plan.hpp"

#include <fmt/format.h>

namespace cudaenv::doctor {
namespace {

using Failures = std::vector<const Lookup*>;

bool has_library(const Toolkit& toolkit, const std::string& name) {
  return std::ranges::any_of(library_folders(toolkit),
                             [&](const Path& folder) { return is_file(folder / name); });
}

struct Copy {
  Path file;
  std::string owner; ///< "CUDA 11.0.3 (registered as 11.0)"; may be empty
};

/// A copy that is on this machine, out of the loader's sight.
std::optional<Copy> find_copy(const Picture& picture, const Subject& subject, const Lookup& lookup) {
  std::vector<Copy> folders;
  const auto add = [&](const Paths& paths, const std::string& owner) {
    for (const Path& path : paths) {
      folders.push_back({path, owner});
    }
  };
  std::vector<Toolkit> toolkits = picture.installed.toolkits;
  std::stable_partition(toolkits.begin(), toolkits.end(),
                        [&](const Toolkit& toolkit) { return toolkit.version.first(2) == subject.cuda; });
  for (const Toolkit& toolkit : toolkits) {
    add(library_folders(toolkit), fmt::format("the toolkit {}", toolkit.name));
  }
  for (const Cudnn& cudnn : picture.installed.cudnns) {
    add({cudnn.library.parent_path()}, fmt::format("cuDNN {}", cudnn.version.text()));
  }
  add(picture.toolkit ? library_folders(*picture.toolkit) : Paths{}, "the toolkit in use");
  add(picture.python ? wheel_folders(*picture.python) : Paths{}, "a wheel");
  for (const ConfiguredFolder& listed : picture.configured) {
    add({listed.folder}, "a folder that the loader cache lacks");
  }
  for (const std::string& entry : picture.shell.list("LD_LIBRARY_PATH")) {
    add({entry}, "this shell's LD_LIBRARY_PATH");
  }
  for (const Assignment& line : picture.startup) {
    add(line.variable == "LD_LIBRARY_PATH" ? Paths(line.entries.begin(), line.entries.end()) : Paths{},
        line.cited());
  }
  add(lookup.user != nullptr ? Paths{lookup.user->real.parent_path()} : Paths{}, "its user's folder");
  for (const Copy& folder : folders) {
    const Path file = folder.file / Path{lookup.name}.filename();
    if (const auto elf = folder.file.is_absolute() ? ElfFile::open(file) : std::nullopt;
        elf && elf->is_native()) {
      return Copy{file, folder.owner};
    }
  }
  return std::nullopt;
}

/// The toolkits that have all the known sonames that the subject asks for, oldest first.
std::vector<Version> toolkits_serving(const Subject& subject, const Failures& failures) {
  std::vector<Version> serving;
  const auto narrow = [&](const std::string& name) {
    const std::vector<Version> having = toolkits_with_soname(name);
    std::vector<Version> both;
    std::ranges::set_intersection(serving, having, std::back_inserter(both));
    serving = serving.empty() ? having : both.empty() ? serving : both;
  };
  for (const Lookup* failure : failures) {
    narrow(failure->name);
  }
  for (const Lookup& lookup : subject.loader.lookups()) {
    narrow(lookup.name);
  }
  return serving;
}

/// The toolkit to select: an installed one that has what is missing, else the best to install.
Version choose_toolkit(const Picture& picture, const Subject& subject, const Failures& failures) {
  const std::vector<Version> serving = toolkits_serving(subject, failures);
  const auto merit = [&](const Version& cuda) {
    const bool installed = std::ranges::any_of(picture.installed.toolkits, [&](const Toolkit& toolkit) {
      return toolkit.version.starts_with(cuda);
    });
    return std::tuple{!subject.build || subject.build->takes_cuda(cuda),
                      installed,
                      subject.build && subject.build->tested && subject.build->cuda == cuda,
                      picture.toolkit && picture.toolkit->version.starts_with(cuda),
                      driver_fit(cuda, picture.driver.version) == DriverFit::full,
                      cuda};
  };
  if (serving.empty()) {
    return subject.cuda.empty() && picture.toolkit ? picture.toolkit->version.first(2) : subject.cuda;
  }
  return *std::ranges::max_element(serving, {}, merit);
}

/// The cuDNN to select with that toolkit; empty if the subject uses none.
Version choose_cudnn(const Picture& picture, const Subject& subject, const Version& cuda) {
  const auto& lookups = subject.loader.lookups();
  const auto asked = std::ranges::find_if(
      lookups, [](const Lookup& lookup) { return library_stem(lookup.name) == "libcudnn"; });
  if (asked == lookups.end()) {
    return {};
  }
  const bool has_floor = subject.build && !subject.build->cudnn.empty();
  return cudnn_from(picture, cuda, has_floor ? subject.build->cudnn : version_in_name(asked->name));
}

std::string cure_for(const Picture& picture, const Subject& subject, const Failures& failures) {
  const Lookup& first = *failures.front();
  const auto copy = find_copy(picture, subject, first);
  const auto is_selectable = [&](const Lookup* failure) {
    const auto has_it = [&](const Toolkit& toolkit) { return has_library(toolkit, failure->name); };
    const auto other = find_copy(picture, subject, *failure);
    return other ? std::ranges::any_of(picture.installed.toolkits, has_it) ||
                       cudnn_of(picture, other->file) != nullptr
                 : is_toolkit_library(failure->name) || is_cudnn_file(failure->name);
  };
  if (subject.build && subject.build->libraries == FrameworkBuild::Libraries::own && !copy) {
    return pip_command(picture, "check  # then install what it says is missing");
  }
  const Version cuda = choose_toolkit(picture, subject, failures);
  if (!cuda.empty() && std::ranges::any_of(failures, is_selectable)) {
    const auto lacks_a_part = [&](const Toolkit& toolkit) {
      return !toolkit.version.starts_with(cuda) || std::ranges::any_of(failures, [&](const Lookup* failure) {
        return is_toolkit_library(failure->name) && !has_library(toolkit, failure->name);
      });
    };
    const Version cudnn = choose_cudnn(picture, subject, cuda);
    const std::string use = use_command(picture, cuda, cudnn);
    const bool only_partial =
        std::ranges::all_of(picture.installed.toolkits, lacks_a_part) && use.starts_with("cudaenv use");
    return only_partial ? fmt::format("cudaenv install {} && {}", cuda.text(), use) : use;
  }
  if (copy) {
    return prepend_command("LD_LIBRARY_PATH", copy->file.parent_path());
  }
  if (library_stem(first.name) == "libcudnn" && !version_in_name(first.name).empty()) {
    return "cudaenv install latest --cudnn " + version_in_name(first.name).text();
  }
  return fmt::format("apt-file search {0} || dnf provides {0}  # then install that package",
                     shell_word(Path{first.name}.filename().native()));
}

std::string whereabouts(const Lookup& lookup, const std::optional<Copy>& copy) {
  if (copy) {
    return fmt::format("installed but unreachable: {}, in {}", copy->file.string(), copy->owner);
  }
  const std::vector<Version> having = toolkits_with_soname(lookup.name);
  return having.empty() ? "not installed"
                        : fmt::format("not installed; it comes with CUDA {}{}", having.front().text(),
                                      having.size() > 1 ? " to " + having.back().text() : " alone");
}

Finding report(const Picture& picture, const Subject& subject, const Failures& failures, Need need) {
  Strings names;
  Strings evidence;
  bool installed = true;
  const Lookup* previous = nullptr;
  for (const Lookup* failure : failures) {
    const auto copy = find_copy(picture, subject, *failure);
    installed = installed && copy;
    names.push_back(Path{failure->name}.filename());
    const bool same_chain = previous != nullptr && previous->user == failure->user;
    evidence.push_back(
        (same_chain ? "... -> " + names.back() : chain_to(subject, failure->user, failure->name)) + ": " +
        whereabouts(*failure, copy));
    previous = failure;
    const std::string stem{library_stem(failure->name)};
    for (const std::string& other :
         copy || stem.empty() ? Strings{} : subject.loader.visible_names(stem + ".so.", failure->user)) {
      if (version_in_name(other).size() <= 2 && other != failure->name) {
        evidence.back() += "; the loader sees " + other;
      }
    }
  }
  const bool required = need == Need::required;
  return {.id = installed ? "library-unreachable" : "library-missing",
          .severity = required    ? Severity::error
                      : installed ? Severity::warning
                                  : Severity::note,
          .summary =
              fmt::format("{} cannot load {}{}", subject.title, join(names, ", "),
                          required                                    ? ""
                          : library_stem(names.front()) == "libcupti" ? ", which its profiler needs"
                                                                      : ", which a part of it may need"),
          .evidence = evidence,
          .fix = cure_for(picture, subject, failures)};
}

Finding report_obstacle(const Picture& picture, const Subject& subject, const Lookup& lookup) {
  Strings evidence = explain_place(picture, *lookup.obstacle);
  evidence.emplace_back("it is empty, cut short or no library at all, and the loader does not look further");
  const std::vector<Place> places = subject.loader.places(lookup.name, lookup.user);
  if (places.size() > 1) {
    evidence.push_back("it shadows " + places[1].path.string());
  }
  const std::string file = lookup.obstacle->path;
  return {.id = "library-damaged",
          .severity = Severity::error,
          .summary = file + " is not a whole library",
          .evidence = evidence,
          .fix = set_aside_command(file)};
}

} // namespace

void check_sonames(const Picture& picture, Findings& findings) {
  for (const Subject& subject : picture.subjects) {
    std::map<Need, Failures> failures;
    Strings seen;
    for (std::size_t i = 0; i < subject.needs.size(); ++i) {
      const Lookup& lookup = subject.loader.lookups()[i];
      if (lookup.obstacle) {
        findings.push_back(report_obstacle(picture, subject, lookup));
      } else if (lookup.found == nullptr && subject.needs[i] != Need::none &&
                 !is_driver_library(lookup.name) && !contains(seen, lookup.name)) {
        failures[subject.needs[i]].push_back(&lookup);
        seen.push_back(lookup.name);
      }
    }
    for (const auto& entry : failures) {
      findings.push_back(report(picture, subject, entry.second, entry.first));
    }
  }
}

} // namespace cudaenv::doctor
