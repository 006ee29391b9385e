#include "upload.hpp"

#include <strings.h>

#include <optional>
#include <string_view>

namespace {

constexpr std::size_t largest_upload = std::size_t{32} << 20U;
constexpr std::size_t longest_boundary = 70;

std::string receive_body(const httplib::ContentReader& reader) {
  std::string body;
  std::size_t sent = 0;
  // Some clients read the answer only if all that they sent was read, so a body that is too large is read for a while.
  const bool whole = reader([&](const char* bytes, std::size_t count) {
    sent += count;
    if (sent <= largest_upload) body.append(bytes, count);
    return sent <= 8 * largest_upload;
  });
  if (sent > largest_upload) throw Refusal(413, "the upload is over 32 MiB");
  if (!whole) throw Refusal(400, "the upload broke off");
  return body;
}

std::string boundary_of(const std::string& content_type) {
  const std::size_t at = content_type.find("boundary=");
  std::string boundary = at == std::string::npos ? "" : content_type.substr(at + 9);
  std::erase(boundary, '"');
  boundary = boundary.substr(0, boundary.find(';'));
  if (boundary.empty() || boundary.size() > longest_boundary) throw Refusal(400, "the form has no valid boundary");
  return boundary;
}

/// A form's parts each follow a line break and the boundary, and have headers, an empty line and their content.
std::string_view only_file(std::string_view form, const std::string& boundary) {
  const std::string divider = "\r\n--" + boundary;
  std::optional<std::string_view> file;
  for (std::size_t at = form.find(divider); at != std::string_view::npos;) {
    form.remove_prefix(at + divider.size());
    if (form.starts_with("--")) {
      if (!file) throw Refusal(400, "the form has no file; with curl, write -F image=@photo.jpg");
      return *file;
    }
    at = form.find(divider);
    const std::string_view part = form.substr(0, at);
    const std::size_t gap = part.find("\r\n\r\n");
    if (gap == std::string_view::npos || !part.substr(0, gap).contains("filename")) continue;
    if (file) throw Refusal(400, "the form has several files; send one in each request");
    file = part.substr(gap + 4);
  }
  throw Refusal(400, "the form is damaged: it lacks its last boundary");
}

}  // namespace

std::string receive_file(const httplib::Request& request, const httplib::ContentReader& reader) {
  if (!request.has_header("Content-Length") && !request.has_header("Transfer-Encoding")) {
    throw Refusal(411, "the request has no body; with curl, write --data-binary @photo.jpg");
  }
  const std::string content_type = request.get_header_value("Content-Type");
  // Hidden from cpp-httplib, which would read a form itself: out of reach of the limit above, and only if its names are
  // quoted, as .NET's are not. The request itself is not const.
  const_cast<httplib::Request&>(request).headers.erase("Content-Type");

  std::string body = receive_body(reader);
  if (strncasecmp(content_type.c_str(), "multipart/", 10) != 0) return body;
  return std::string(only_file(body.insert(0, "\r\n"), boundary_of(content_type)));
}
