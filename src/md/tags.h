#pragma once

// What a log can show to be wrong. Scripts and stored histories rely on these words.

namespace gpuq::md::tags {

inline constexpr const char* blow_up = "blow_up";
inline constexpr const char* gpu_out_of_memory = "gpu_out_of_memory";
inline constexpr const char* oversubscribed = "oversubscribed";
inline constexpr const char* cpu_only_build = "cpu_only_build";
inline constexpr const char* gpu_not_detected = "gpu_not_detected";
inline constexpr const char* gpu_not_usable = "gpu_not_usable";
inline constexpr const char* no_gpu_flags = "no_gpu_flags";
inline constexpr const char* p2p_disabled = "p2p_disabled";
inline constexpr const char* pme_on_cpu = "pme_on_cpu";
inline constexpr const char* update_on_cpu = "update_on_cpu";
inline constexpr const char* frequent_output = "frequent_output";
inline constexpr const char* run_failed = "run_failed";

}  // namespace gpuq::md::tags
