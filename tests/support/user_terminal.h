#pragma once

#include <string>

#include "os/fd.h"
#include "support/lab.h"

namespace gpuq::test {

// A real terminal, of 24 rows and 80 columns, with an interactive bash in it.
class UserTerminal {
 public:
  explicit UserTerminal(const Lab& lab);
  UserTerminal(const UserTerminal&) = delete;
  UserTerminal& operator=(const UserTerminal&) = delete;
  ~UserTerminal() { hang_up(); }

  void type(std::string_view keys) const;
  void resize(unsigned short rows, unsigned short columns) const;
  void hang_up();

  // Waits until the text appears, after the last text that was waited for.
  [[nodiscard]] bool shows(std::string_view text);
  const std::string& screen() const { return screen_; }

 private:
  os::Fd master_;
  pid_t shell_;
  std::string screen_;
  std::size_t seen_ = 0;
};

}  // namespace gpuq::test
