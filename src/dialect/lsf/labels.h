#pragma once

// The keys of JobSpec::labels under which bsub keeps what LSF's queries show and the queue has no use for.
// `slots` is always there; each of the others only if it was given.

namespace gpuq::lsf::label {

inline constexpr const char* slots = "slots";                // As a number.
inline constexpr const char* project = "project";            // -P
inline constexpr const char* requirements = "requirements";  // Each -R, with blanks between.
inline constexpr const char* gpu = "gpu_request";            // The text of -gpu.
inline constexpr const char* dependency = "dependency";      // The text of -w.
inline constexpr const char* hosts = "hosts";                // -m
inline constexpr const char* job_group = "job_group";        // -g
inline constexpr const char* description = "comment";        // -Jd
inline constexpr const char* interactive = "interactive";    // "-I", "-Ip" or "-Is".

}  // namespace gpuq::lsf::label
