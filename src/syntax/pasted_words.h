#pragma once

// Options as they arrive from a web page or a word processor. Only what stands for syntax is restored:
// a typographic dash or quote inside a name, a path or the user's own command stays as it is.

#include <string>
#include <string_view>

#include "syntax/options.h"

namespace gpuq {

struct Character {
  std::string_view written;
  char meant;  // The ASCII that a lookalike stands for, 0 for an invisible one, else the byte itself.

  bool is_lookalike() const { return written.size() > 1; }
  bool is_blank() const { return meant == ' ' || meant == '\t'; }
  bool is_quote() const { return meant == '"' || meant == '\''; }
};

// Takes one byte, or one whole lookalike, off the front of `text`, which is not empty.
Character take_character(std::string_view& text);

// Reads a command line as the shell would have split it, had its quotes and spaces been plain.
class PastedWords {
 public:
  explicit PastedWords(const Words& words) : words_(words) {}

  bool done() const { return current_.empty() && next_ == words_.size(); }
  bool at_option() const;
  std::string take();

  // The words not yet taken, untouched.
  Words rest() const;

  // Whether any word taken so far differed from what was written.
  bool repaired() const { return repaired_; }

 private:
  std::string take_pasted();

  const Words& words_;
  std::size_t next_ = 0;
  std::string_view current_;  // What is left of a word that no-break spaces held together.
  bool repaired_ = false;
};

// The words with their leading options restored. One en dash may stand for two hyphens (`–gres=gpu:2`)
// or for one (`–J name`), so it takes the table to tell.
Words restore_options(const Options& options, const Words& words);

}  // namespace gpuq
