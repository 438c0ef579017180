#pragma once

// Numbers as people read them, with no more digits than mean something.

#include <cstdint>
#include <string>

namespace gpuq::report {

// "1,204", "32.6" or "0.019": three significant digits, or all of the whole ones.
std::string format_figure(double value);

// "5,000,000".
std::string format_count(std::int64_t count);

// "37%". Only 0 and 1 give "0%" and "100%".
std::string format_share(double share);

// "412 Wh" or "3.1 kWh".
std::string format_energy(double joules);

}  // namespace gpuq::report
