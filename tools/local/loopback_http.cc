#include "paddock/tools/loopback_http.h"

#include <utility>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"

namespace paddock::tools {

std::string HttpAnswer::Header(const std::string& name) const {
  for (absl::string_view line : absl::StrSplit(head, "\r\n")) {
    if (absl::ConsumePrefix(&line, name + ": ")) return std::string(line);
  }
  return "";
}

HttpAnswer ReadHttpAnswer(const LoopbackSocket& link) {
  link.SetReadTimeout(60'000);
  std::string bytes;
  for (std::string piece; !(piece = link.Read(4096)).empty();) bytes += piece;
  const std::pair<std::string, std::string> parts =
      absl::StrSplit(bytes, absl::MaxSplits("\r\n\r\n", 1));
  HttpAnswer answer{.head = parts.first, .body = parts.second};
  // "HTTP/1.1 200 OK"
  if (bytes.size() < 12 ||
      !absl::SimpleAtoi(bytes.substr(9, 3), &answer.status))
    answer.status = 0;
  return answer;
}

HttpAnswer AskHttp(uint16_t port, const std::string& request,
                   const std::string& body,
                   const std::vector<std::string>& headers) {
  std::string bytes = absl::StrCat(
      request, " HTTP/1.1\r\nHost: ", LoopbackAddress(port),
      "\r\nConnection: close\r\nContent-Length: ", body.size(), "\r\n");
  for (const std::string& header : headers)
    absl::StrAppend(&bytes, header, "\r\n");
  const LoopbackSocket link = LoopbackSocket::Connect(port);
  link.Write(absl::StrCat(bytes, "\r\n", body));
  return ReadHttpAnswer(link);
}

}  // namespace paddock::tools
