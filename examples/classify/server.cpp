#include "server.hpp"

#include <fmt/core.h>

#include <iostream>

#include "upload.hpp"

namespace {

using httplib::Request;
using httplib::Response;
using Routed = httplib::Server::HandlerResponse;

void answer(Response& response, int status, const std::string& json) {
  response.status = status;
  response.set_content(json, "application/json");
}

/// Runs before the body is read: for a path without a handler, cpp-httplib would keep all of it.
Routed refuse_other_routes(const Request& request, Response& response) {
  const bool predict = request.path == "/predict";
  if (!predict && request.path != "/healthz") {
    answer(response, 404, error_json("there are only POST /predict and GET /healthz"));
  } else if (predict ? request.method != "POST" : request.method != "GET" && request.method != "HEAD") {
    response.set_header("Allow", predict ? "POST" : "GET, HEAD");
    answer(response, 405, error_json(predict ? "use POST" : "use GET"));
  } else {
    return Routed::Unhandled;
  }
  return Routed::Handled;
}

/// Gives the port.
int bind(httplib::Server& server, const std::string& host, int port) {
  // By default a second server could share the port, and would get half of the requests.
  server.set_socket_options([](socket_t socket) {
    const int on = 1;
    setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof(on));
  });
  if (port != 0 && server.bind_to_port(host, port)) return port;
  if (const int any = port == 0 ? server.bind_to_any_port(host) : -1; any > 0) return any;
  throw std::runtime_error(
      fmt::format("cannot listen on {} port {}: it is taken, not allowed, or not this machine's", host, port));
}

}  // namespace

void serve(Classifier& classifier, const ReportOptions& options, const std::string& host, int port) {
  httplib::Server server;
  // The rest of a refused body would be read as the connection's next request.
  server.set_keep_alive_max_count(1);
  server.set_tcp_nodelay(true);
  server.set_pre_routing_handler(refuse_other_routes);

  server.Get("/healthz", [&](const Request&, Response& response) { answer(response, 200, health_json(classifier)); });
  server.Post("/predict", [&](const Request& request, Response& response, const httplib::ContentReader& reader) {
    try {
      const std::string file = receive_file(request, reader);
      const Prediction prediction = classifier.classify([&] { return decode_image(file); });
      answer(response, 200, prediction_json(classifier, prediction, options));
    } catch (const Refusal& refusal) {
      answer(response, refusal.status, error_json(refusal.what()));
    } catch (const BadImage& error) {
      const bool too_large = dynamic_cast<const ImageTooLarge*>(&error) != nullptr;
      answer(response, too_large ? 413 : 400, error_json(std::string("cannot use the photo: ") + error.what()));
    } catch (const std::exception& error) {
      std::cerr << "classify: " + printable(error.what()) + '\n';
      answer(response, 500, error_json(error.what()));
      // The weights went with the device. Ending lets a supervisor start again.
      const auto* cause = dynamic_cast<const anydev::Error*>(&error);
      if (cause != nullptr && cause->reason() == anydev::Reason::device_lost) server.stop();
    }
  });

  // So that the first request does not wait for the compiler.
  const auto [width, height] = classifier.config().image;
  Image black{width, height, std::vector<Pixel>(static_cast<std::size_t>(width) * height)};
  classifier.classify([&] { return std::move(black); });

  port = bind(server, host, port);
  const bool ipv6 = host.contains(':');
  std::cout << fmt::format("Listening on http://{}:{}\n", ipv6 ? "[" + host + "]" : host, port) << std::flush;
  server.listen_after_bind();
  throw std::runtime_error("the server has stopped");
}
