#include "report/html/markup.h"

#include "syntax/text.h"

namespace gpuq::html {

Markup& Markup::operator+=(const Markup& more) {
  source_ += more.source_;
  return *this;
}

std::string Markup::inert(std::string_view text) {
  std::string escaped;
  for (const char letter : printable(text)) {
    switch (letter) {
      case '&': escaped += "&amp;"; break;
      case '<': escaped += "&lt;"; break;
      case '>': escaped += "&gt;"; break;
      case '"': escaped += "&quot;"; break;
      case '\'': escaped += "&#39;"; break;
      default: escaped += letter;
    }
  }
  return escaped;
}

Markup prose(std::string_view text) {
  const auto parts = split(text, '`');
  if (parts.size() % 2 == 0) return {"{}", text};
  Markup sentence;
  for (std::size_t at = 0; at < parts.size(); ++at)
    sentence += at % 2 == 0 ? Markup("{}", parts[at]) : Markup("<code>{}</code>", parts[at]);
  return sentence;
}

}  // namespace gpuq::html
