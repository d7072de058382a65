// Each is defined in the file of its name in checks/, and adds what it finds.
#pragma once

#include "diagnosis/finding.hpp"
#include "doctor/advice.hpp"

namespace cudaenv::doctor {

void check_build(const SystemSnapshot& snapshot, Findings& findings);
void check_build_headers(const SystemSnapshot& snapshot, Findings& findings);
void check_compiler(const SystemSnapshot& snapshot, Findings& findings);
void check_container(const SystemSnapshot& snapshot, Findings& findings);
void check_copies(const SystemSnapshot& snapshot, Findings& findings);
void check_cuda_start(const SystemSnapshot& snapshot, Findings& findings);
void check_cudnn(const SystemSnapshot& snapshot, Findings& findings);
void check_damage(const SystemSnapshot& snapshot, Findings& findings);
void check_driver_age(const SystemSnapshot& snapshot, Findings& findings);
void check_driver_library(const SystemSnapshot& snapshot, Findings& findings);
void check_extensions(const SystemSnapshot& snapshot, Findings& findings);
void check_gpus(const SystemSnapshot& snapshot, Findings& findings);
void check_jit(const SystemSnapshot& snapshot, Findings& findings);
void check_loader_cache(const SystemSnapshot& snapshot, Findings& findings);
void check_lost(const SystemSnapshot& snapshot, Findings& findings);
void check_notebook_kernels(const SystemSnapshot& snapshot, Findings& findings);
void check_packages(const SystemSnapshot& snapshot, Findings& findings);
void check_process(const SystemSnapshot& snapshot, Findings& findings);
void check_selection(const SystemSnapshot& snapshot, Findings& findings);
void check_sonames(const SystemSnapshot& snapshot, Findings& findings);
void check_symbols(const SystemSnapshot& snapshot, Findings& findings);
void check_variables(const SystemSnapshot& snapshot, Findings& findings);
void check_xla(const SystemSnapshot& snapshot, Findings& findings);

/// The part of check_driver_library for a libcuda of that version in a compat folder. Nothing if cudaenv
/// fitted it and it works. The fix is empty where the user put it there.
std::optional<Finding> judge_compat_folder(const SystemSnapshot& snapshot, const Place& place,
                                           const Version& version);

} // namespace cudaenv::doctor
