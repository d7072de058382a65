#include "installer/conda.hpp"

#include "catalog/cudnns.hpp"
#include "catalog/toolkits.hpp"
#include "installer/plan/names.hpp"
#include "installer/plan/releases.hpp"
#include "installer/stop.hpp"
#include "installer/tree.hpp"
#include "util/terminal.hpp"
#include "util/write.hpp"

#include <fmt/format.h>

namespace cudaenv {
namespace {

/// Before this major, conda-forge has one package of libraries, and no compiler.
constexpr int k_first_split = 12;

Path find_conda(const Environment& environment) {
  // Their shell hooks define functions, and leave the program's path in these variables.
  for (const auto& [name, variable] : {std::pair{"micromamba", "MAMBA_EXE"}, std::pair{"mamba", "MAMBA_EXE"},
                                       std::pair{"conda", "CONDA_EXE"}}) {
    if (const auto program = find_program(name, environment)) {
      return *program;
    }
    if (Path program = environment.get(variable); is_program(program)) {
      return program;
    }
  }
  throw Error{"--from conda needs micromamba, mamba or conda, and none is on PATH",
              Hint{"install one of them, or leave out --from conda"}};
}

std::string pinned(std::string_view package, const Version& version) {
  return version.empty() ? std::string{package} : fmt::format("{}={}", package, version.text());
}

/// The package that ties the others to one CUDA.
std::string cuda_pin(const Version& cuda) {
  return pinned(cuda.major() < k_first_split ? "cudatoolkit" : "cuda-version", cuda.series());
}

Strings split_packages(const Version& cuda, Profile profile) {
  Strings packages{cuda_pin(cuda), "cuda-nvcc-impl", "cuda-cudart-dev", "cuda-driver-dev"};
  const auto add = [&](std::string_view names) {
    std::ranges::copy(split(names, ' '), std::back_inserter(packages));
  };
  if (profile >= Profile::standard) {
    add("libcublas-dev libcufft-dev libcurand-dev libcusolver-dev libcusparse-dev cuda-nvrtc-dev "
        "cuda-cupti-dev "
        "cuda-nvtx-dev cuda-nvml-dev cuda-cuobjdump cuda-nvdisasm cuda-nvprune cuda-cuxxfilt "
        "cuda-profiler-api");
    packages.push_back(pinned("libnvjitlink-dev", cuda.series())); // left free, it takes the major's newest
    add(cuda >= Version{12, 4} ? "libnvfatbin-dev" : "");
  }
  if (profile == Profile::full) {
    add("libnpp-dev libnvjpeg-dev libcufile-dev cuda-gdb cuda-sanitizer-api");
  }
  return packages;
}

/// "<9.11.0" if that release dropped one of the GPUs and `wanted` leaves an earlier one to take.
std::string cudnn_ceiling(const Version& wanted, const Version& cuda,
                          const std::vector<Version>& capabilities) {
  bool has_earlier = false;
  for (const CudnnBuild& build : cudnn_builds_for(cuda)) {
    if (drops_a_gpu(build.version, cuda, capabilities)) {
      return has_earlier ? '<' + build.version.text() : "";
    }
    has_earlier = has_earlier || build.version.starts_with(wanted);
  }
  return "";
}

/// Moves cuDNN's own files out of an environment, which also holds the toolkit that its package depends on.
void move_cudnn(const Path& prefix, const Path& tree) {
  for (const char* folder : {"lib", "include"}) {
    make_folders(tree / folder);
    for (const std::string& name : list_names(prefix / folder)) {
      if (const Path place = place_in_cudnn(name); !place.empty() && place.parent_path() == folder) {
        std::filesystem::rename(prefix / place, tree / place);
      }
    }
  }
}

} // namespace

CondaSource::CondaSource(const Host& host)
    : m_environment{host.environment}, m_program{find_conda(m_environment)} {
  // The stage is renamed afterwards, so the list of environments would keep a path that is gone.
  // mamba has no such setting, and passes over the stale line.
  m_environment.set("CONDA_REGISTER_ENVS", "false");
}

Job CondaSource::toolkit_job(const Version& wanted, Profile profile) {
  const bool is_split = wanted.empty() || wanted.major() >= k_first_split;
  Version cuda = wanted.series();
  if (is_split && cuda.size() < 2) {
    cuda = solve({pinned("cuda-version", wanted), "cuda-nvcc-impl"}, wanted).versions["cuda-version"];
  }
  const Strings packages =
      is_split ? split_packages(cuda, profile)
               : Strings{pinned("cudatoolkit", release_meant(wanted).first(wanted.major() < 11 ? 2 : 3))};
  Solution solution = solve(packages, cuda);
  const Version build = solution.versions[is_split ? "cuda-cudart" : "cudatoolkit"];
  auto releases = releases_with_build("cudart", build);
  if (releases.empty()) {
    releases = {is_split ? cuda : build};
  }
  // Several releases can share one runtime.
  std::erase_if(releases, [&](const Version& release) {
    return !release.starts_with(wanted) && !build.starts_with(wanted);
  });
  if (releases.empty() || build.empty()) {
    throw Error{fmt::format("conda-forge has CUDA {} with the runtime {}, which is not that of {}",
                            cuda.text(), build.text(), wanted.text()),
                Hint{fmt::format("ask for {}, or leave out --from conda", cuda.text())}};
  }
  const Version release = releases.back();
  if (!is_split) {
    warn(fmt::format("conda-forge has no nvcc for CUDA {}: this toolkit runs programs, and cannot build them",
                     release.series().text()));
  }
  return {.version = release,
          .name = release.text() + "-conda",
          .title = fmt::format("CUDA {} from conda-forge", release.text()),
          .receipt = {"conda", is_split ? profile : Profile::full},
          .other_download = count_downloads(solution),
          .complete = [source = *this, packages, cuda](StagingFolder& stage) {
            std::filesystem::remove(stage.tree()); // conda wants to make it
            source.create(stage.tree(), packages, cuda);
            make_relocatable(stage.tree(), stage.tree());
          }};
}

Job CondaSource::cudnn_job(const Version& wanted, const Version& cuda,
                           const std::vector<Version>& capabilities) {
  std::string package = pinned("cudnn", wanted);
  if (const std::string ceiling = cudnn_ceiling(wanted, cuda, capabilities); !ceiling.empty()) {
    package = wanted.empty() ? "cudnn " + ceiling : fmt::format("cudnn {}.*,{}", wanted.text(), ceiling);
  }
  const Strings packages{cuda_pin(cuda), package};
  Solution solution = solve(packages, cuda);
  const Version release = solution.versions["cudnn"].first(3);
  const Version build = build_serving(cuda);
  return {.product = Product::cudnn,
          .version = release,
          .name = cudnn_folder_name(release, build),
          .title = fmt::format("cuDNN {} for CUDA {} from conda-forge", release.text(), build.text()),
          .receipt = {"conda"},
          .other_download = count_downloads(solution),
          .complete = [source = *this, packages, cuda, build](StagingFolder& stage) {
            const Path prefix = stage.scratch() / "environment";
            source.create(prefix, packages, cuda);
            move_cudnn(prefix, stage.tree());
            finish_cudnn(stage.tree(), build);
          }};
}

Process CondaSource::creation(const Path& prefix, const Strings& packages, const Version& cuda) const {
  Process process{
      {m_program, "create", "--yes", "--prefix", prefix, "--override-channels", "--channel", "conda-forge"},
      m_environment};
  std::ranges::copy(packages, std::back_inserter(process.arguments));
  // Some packages demand a driver, which a login node or an image being built does not have.
  if (!m_environment.find("CONDA_OVERRIDE_CUDA") && !cuda.empty()) {
    process.environment.set("CONDA_OVERRIDE_CUDA", cuda.text());
  }
  return process;
}

CondaSource::Solution CondaSource::solve(const Strings& packages, const Version& cuda) const {
  const Path never_made =
      std::filesystem::temp_directory_path() / fmt::format("cudaenv-dry-run.{}", ::getpid());
  Process process = creation(never_made, packages, cuda);
  process.arguments.insert(process.arguments.end(), {"--dry-run", "--json"});
  // It can take minutes, or wait for another conda, and says nothing meanwhile.
  say(fmt::format("asking {} for {}", m_program.filename().string(), join(packages, " ")));
  const Outcome outcome = run(process);
  const Json answer = Json::parse(outcome.output).value_or(Json{});
  if (outcome.status != 0 || answer["actions"]["LINK"].items().empty()) {
    Strings reasons{answer["message"].text(), outcome.errors};
    for (const Json& problem : answer["solver_problems"].items()) {
      reasons.push_back(problem.text());
    }
    show_excerpt(join(reasons, "\n"));
    throw Error{
        fmt::format("{} cannot get {} from conda-forge", m_program.filename().string(), join(packages, " ")),
        Hint{"try another version or --profile minimal, or leave out --from conda"}};
  }
  Solution solution;
  for (const Json& package : answer["actions"]["LINK"].items()) {
    solution.versions[package["name"].text()] =
        Version::parse_prefix(package["version"].text()).value_or(Version{});
  }
  for (const Json& package : answer["actions"]["FETCH"].items()) {
    solution.downloads[package["name"].text()] = static_cast<std::uint64_t>(package["size"].integer());
  }
  return solution;
}

std::uint64_t CondaSource::count_downloads(const Solution& solution) {
  std::uint64_t bytes = 0;
  for (const auto& [package, size] : solution.downloads) {
    bytes += m_counted.insert(package).second ? size : 0;
  }
  return bytes;
}

void CondaSource::create(const Path& prefix, const Strings& packages, const Version& cuda) const {
  Process process = creation(prefix, packages, cuda);
  const bool watched = is_terminal(Stream::messages); // then it draws its own progress bars
  process.capture_output = process.capture_errors = !watched;
  const Outcome outcome = run(process);
  throw_if_stopped();
  if (outcome.status != 0) {
    show_excerpt(outcome.errors);
    throw Error{fmt::format("{} failed with status {}", m_program.filename().string(), outcome.status),
                Hint{"nothing was installed; its own messages are above"}};
  }
}

} // namespace cudaenv
