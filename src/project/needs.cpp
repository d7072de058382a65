#include "project/needs.hpp"

#include "project/clue.hpp"
#include "project/environment_command.hpp"

#include <fmt/format.h>

#include <map>

namespace cudaenv {
namespace {

/// Mentions that count together, with their clues.
struct Reading {
  std::vector<const Mention*> mentions;
  std::vector<Clue> clues;                                      ///< the surest first
  std::map<std::pair<std::string, int>, ProjectOption> options; ///< of the clues, by file and line

  void add(const Mention& mention) {
    mentions.push_back(&mention);
    if (auto clue = clue_in(mention)) {
      if (mention.option) {
        options[{clue->file, clue->line}] = mention.option;
      }
      clues.push_back(std::move(*clue));
    }
  }

  bool names_cuda() const {
    return std::ranges::any_of(clues, [](const Clue& clue) { return clue.rank < Clue::Rank::stray; });
  }
};

/// Locks go before manifests, and both before images and builds.
enum class Tier { lock, manifest, image, build };

Tier tier_of(const ProjectFile& file) {
  if (file.format >= ProjectFormat::dockerfile) {
    return file.format == ProjectFormat::dockerfile ? Tier::image : Tier::build;
  }
  return file.is_lock() ? Tier::lock : Tier::manifest;
}

/// A lock has the last word on its manifest, also where it holds no CUDA.
bool is_locked_by(const ProjectFile& manifest, const ProjectFile& lock) {
  return lock.is_lock() && !lock.is_optional && lock.path.parent_path() == manifest.path.parent_path() &&
         (manifest.format == ProjectFormat::pyproject ||
          (manifest.format == ProjectFormat::pixi_toml && lock.format == ProjectFormat::pixi_lock));
}

/// A manifest that needs PyTorch through other packages gets the newest that they allow, from their index.
void add_implied_torch(Reading& reading) {
  const auto is_torch = [](const Mention* one) { return one->name == "torch" || one->name == "pytorch"; };
  std::vector<const Mention*> users = reading.mentions;
  std::erase_if(users, [](const Mention* one) { return !implies_torch(*one); });
  if (users.empty() || std::ranges::any_of(reading.mentions, is_torch)) {
    return;
  }
  const Mention& by = *std::ranges::min(users, {}, [](const Mention* one) {
    const Version torch = torch_required_by(*one);
    return std::pair{torch.empty(), torch};
  });
  const Version torch = torch_required_by(by);
  if (auto clue = clue_in({.name = "torch",
                           .versions = VersionRange::exactly(torch.text()),
                           .build = by.build,
                           .index = by.index,
                           .file = by.file,
                           .line = by.line})) {
    clue->subject += fmt::format(", which {}{} needs,", by.name, torch.empty() ? "" : by.versions.text());
    if (torch.empty()) {
      clue->framework.reset(); // that package may allow only an older release
    }
    if (by.option) {
      reading.options[{clue->file, clue->line}] = by.option;
    }
    reading.clues.push_back(std::move(*clue));
  }
}

Reading read_tier(const std::vector<const ProjectFile*>& files, Tier tier, bool with_options) {
  Reading reading;
  for (const ProjectFile* file : files) {
    if (tier_of(*file) != tier || (file->is_optional && !with_options)) {
      continue;
    }
    for (const Mention& mention : file->mentions) {
      if (with_options || !mention.option) {
        reading.add(mention);
      }
    }
  }
  if (tier == Tier::manifest) {
    add_implied_torch(reading);
  }
  // Of equals, a framework's own build goes first, and then the newest.
  std::ranges::stable_sort(reading.clues, [](const Clue& a, const Clue& b) {
    return std::tuple{a.rank, !a.framework, b.cuda} < std::tuple{b.rank, !b.framework, a.cuda};
  });
  return reading;
}

Citation evidence_of(const Clue& clue, const Reading& reading) {
  constexpr std::array k_kinds{"", "extra", "group", "environment", "feature"}; // as ProjectOption::Kind
  std::string says = fmt::format("{} means CUDA {}", clue.subject, clue.cuda.text());
  if (clue.cuda.empty()) {
    says = clue.subject + " means CUDA, of no stated version";
  } else if (clue.rank == Clue::Rank::bound) {
    says += " or later";
  } else if (clue.rank == Clue::Rank::guess) {
    says += " in its newest known release";
  }
  if (const auto option = reading.options.find({clue.file, clue.line}); option != reading.options.end()) {
    const auto& [kind, name] = option->second;
    const char* word = k_kinds.at(static_cast<std::size_t>(kind));
    says += name.empty() ? fmt::format(", with an {}", word) : fmt::format(", with the {} '{}'", word, name);
  }
  return {clue.file, clue.line, says};
}

/// The table's word yields to a file's own, and a guess to both.
bool can_contradict(const Clue& other, const Clue& best) {
  const bool names_its_build = other.framework && !other.framework->build.empty();
  const bool is_from_table = other.rank == Clue::Rank::framework && !names_its_build;
  return !other.cuda.empty() && other.rank <= Clue::Rank::major && !(is_from_table && best.rank < other.rank);
}

void decide_version(Needs& needs, const Reading& reading) {
  const Clue& best = reading.clues.front();
  needs.evidence.push_back(evidence_of(best, reading));
  std::vector<Version> majors{best.cuda.first(1)};
  for (const Clue& other : reading.clues) {
    if (can_contradict(other, best) && !contains(majors, other.cuda.first(1))) {
      majors.push_back(other.cuda.first(1));
      needs.evidence.push_back(evidence_of(other, reading));
    }
  }
  needs.has_clash = majors.size() > 1;
  needs.cuda = needs.has_clash ? Version{} : best.cuda;
  needs.cuda_is_stated = needs.cuda.size() == 2 && best.rank <= Clue::Rank::framework;
  needs.cuda_is_from_table = best.rank == Clue::Rank::framework;
}

/// Notes the first clue for each major but the decided one.
void note_dissent(Needs& needs, const Reading& reading) {
  std::vector<Version> majors{needs.cuda.first(1)};
  for (const Clue& clue : reading.clues) {
    const Version major = clue.cuda.first(1);
    const bool is_unserved = clue.framework && clue.brings == Clue::Brings::nothing;
    if (!needs.cuda.empty() && !major.empty() && !contains(majors, major) &&
        (clue.rank <= Clue::Rank::major || is_unserved)) {
      majors.push_back(major);
      needs.dissent.push_back({evidence_of(clue, reading), is_unserved ? major : Version{}});
    }
  }
}

void note_cpu_build(Needs& needs, const Reading& reading) {
  for (const Mention* mention : reading.mentions) {
    if (const auto release = framework_in(*mention); release && release->build == "cpu" && !needs.cpu_build) {
      needs.cpu_build = {mention->file, mention->line,
                         mention->name + " is a build for the CPU, by its version or index"};
    }
  }
}

/// cuBLAS's wheel is named on purpose, for a package such as CTranslate2 that has its runtime built in.
void decide_by_cublas(Needs& needs, const Reading& strays) {
  const auto cublas = std::ranges::find_if(strays.clues, [](const Clue& clue) {
    return clue.rank == Clue::Rank::stray && clue.subject.starts_with("nvidia-cublas-");
  });
  if (cublas != strays.clues.end()) {
    needs.evidence.push_back(evidence_of(*cublas, strays));
    needs.cuda = cublas->cuda;
    needs.has_wheels = true;
    needs.lacking_runtime = "nvidia-cuda-runtime-cu" + cublas->cuda.text();
  }
}

void note_libraries(Needs& needs, const Reading& reading) {
  for (const Clue& clue : reading.clues) {
    needs.has_wheels |= clue.brings == Clue::Brings::wheels;
    needs.has_torch_cuda |= clue.brings == Clue::Brings::torch;
    needs.has_conda_cuda |= clue.brings == Clue::Brings::conda;
    const auto is_it = [&](const FrameworkRelease& one) {
      return one.framework == clue.framework->framework;
    };
    if (clue.framework && clue.cuda.major() == needs.cuda.major() &&
        std::ranges::none_of(needs.frameworks, is_it)) {
      needs.frameworks.push_back(*clue.framework);
    }
  }
  needs.has_conda_nvcc |=
      std::ranges::any_of(reading.mentions, [](const Mention* one) { return brings_nvcc(*one); });
}

void note_components(Needs& needs, const Reading& reading) {
  for (const Mention* mention : reading.mentions) {
    const ComponentKind* kind = component_in(*mention);
    if (kind == nullptr || needs.has_clash || needs.own_components.contains(kind) ||
        needs.named_components.contains(kind)) {
      continue;
    }
    const auto clue = clue_in(*mention);
    const bool is_named = mention->kind == Mention::Kind::component;
    if (is_named ? needs.brings_libraries()
                 : clue && !clue->cuda.empty() && clue->cuda.major() != needs.cuda.major()) {
      continue;
    }
    const Version version = mention->versions.pinned().first(3);
    (is_named ? needs.named_components : needs.own_components)[kind] = version;
    needs.evidence.push_back({mention->file, mention->line,
                              fmt::format("{} {}{}", is_named ? "it names" : mention->name + " brings",
                                          kind->title, version.empty() ? "" : " " + version.text())});
  }
}

/// What holds whichever tier decides: the bounds, and the need for nvcc.
void note_demands(Needs& needs, const Reading& reading, std::vector<Citation>& bounds) {
  for (const Clue& clue : reading.clues) {
    if (clue.rank == Clue::Rank::bound && (bounds.empty() || clue.cuda > needs.least_cuda)) {
      needs.least_cuda = clue.cuda;
      bounds = {evidence_of(clue, reading)};
    }
  }
  for (const Mention* mention : reading.mentions) {
    if (!needs.compiles && needs_nvcc(*mention)) {
      const bool is_cmake = mention->kind == Mention::Kind::cmake;
      needs.compiles = {mention->file, mention->line,
                        is_cmake ? "CMake builds with CUDA" : mention->name + " needs nvcc"};
    }
  }
}

/// A tier below may say which minor of the major is meant, and names components for its own CUDA alone.
void refine(Needs& needs, const Reading& reading) {
  if (reading.names_cuda()) {
    const Clue& best = reading.clues.front();
    if (best.cuda.major() != needs.cuda.major()) {
      return;
    }
    if (needs.cuda.size() == 1 && best.cuda.size() == 2 && !needs.brings_libraries()) {
      needs.cuda = best.cuda;
      needs.cuda_is_stated = true;
      needs.evidence.insert(needs.evidence.begin(), evidence_of(best, reading));
    }
  }
  note_components(needs, reading);
}

std::vector<Version> offered_by_options(const Reading& whole, const Reading& plain) {
  std::vector<Version> offered;
  for (const Clue& clue : whole.clues) {
    const auto is_same = [&](const Clue& usual) { return usual.cuda == clue.cuda; };
    if (clue.rank <= Clue::Rank::framework && !contains(offered, clue.cuda) &&
        std::ranges::none_of(plain.clues, is_same)) {
      offered.push_back(clue.cuda);
    }
  }
  return offered;
}

/// Of the clue that decided.
ProjectOption deciding_option(const Reading& reading) {
  const Clue& best = reading.clues.front();
  const auto found = reading.options.find({best.file, best.line});
  return found != reading.options.end() ? found->second : ProjectOption{};
}

} // namespace

std::string describe(const Citation& evidence, const Path& folder) {
  const Path file =
      is_within(evidence.file, folder) ? evidence.file.lexically_relative(folder) : evidence.file;
  return fmt::format("{}{}: {}", file.string(), evidence.line > 0 ? fmt::format(":{}", evidence.line) : "",
                     evidence.says);
}

Needs weigh_files(const std::vector<ProjectFile>& files) {
  Needs needs;
  std::vector<const ProjectFile*> counted;
  for (const ProjectFile& file : files) {
    needs.files.push_back(file.path);
    if (std::ranges::none_of(files, [&](const ProjectFile& lock) { return is_locked_by(file, lock); })) {
      counted.push_back(&file);
    }
  }
  std::vector<Citation> bounds;
  std::optional<Reading> strays;
  ProjectOption option;
  for (const Tier tier : {Tier::lock, Tier::manifest, Tier::image, Tier::build}) {
    const Reading plain = read_tier(counted, tier, false);
    const Reading whole = read_tier(counted, tier, true);
    // CUDA may come only with an extra.
    const Reading& reading = plain.names_cuda() || !whole.names_cuda() ? plain : whole;
    note_demands(needs, reading, bounds);
    note_cpu_build(needs, reading);
    if (!needs.evidence.empty()) {
      if (tier >= Tier::image) {
        refine(needs, reading);
        note_dissent(needs, reading);
      }
    } else if (reading.names_cuda()) {
      decide_version(needs, reading);
      option = deciding_option(reading);
      note_dissent(needs, reading);
      note_libraries(needs, reading);
      note_components(needs, reading);
      needs.offered = offered_by_options(whole, plain);
    } else if (!strays && !reading.clues.empty()) {
      strays = reading;
    }
  }
  if (needs.evidence.empty() && strays) {
    decide_by_cublas(needs, *strays);
    note_libraries(needs, *strays);
    note_components(needs, *strays);
  }
  if (needs.cuda.empty() && !needs.has_clash) {
    needs.evidence.insert(needs.evidence.begin(), bounds.begin(), bounds.end());
  }
  if (needs.brings_libraries()) {
    needs.cuda = newest_series_of(needs.cuda);
  }
  if (!needs.cuda.empty() && needs.cuda < needs.least_cuda.first(needs.cuda.size())) {
    needs.dissent.push_back({bounds.front()});
  }
  const Path decider = needs.evidence.empty() ? Path{} : needs.evidence.front().file;
  needs.next_command = environment_command(counted, decider, option, needs.lacking_runtime);
  return needs;
}

} // namespace cudaenv
