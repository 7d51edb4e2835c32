package frugal.kit;

import com.fasterxml.jackson.databind.JsonNode;
import frugal.kit.results.Json;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;
import java.util.concurrent.CancellationException;
import java.util.function.UnaryOperator;

/**
 * Calls the daemons' REST APIs. They suit every release, and cost no JVM as a command would.
 *
 * @param login adds the caller's credentials to a request
 */
public record Web(String scheme, HttpClient client, UnaryOperator<HttpRequest.Builder> login) {
  public static final Web PLAIN = new Web("http", newClient().build(), UnaryOperator.identity());

  public static HttpClient.Builder newClient() {
    return HttpClient.newBuilder()
        .version(HttpClient.Version.HTTP_1_1)
        .proxy(HttpClient.Builder.NO_PROXY);
  }

  public JsonNode json(String url) throws IOException {
    return Json.MAPPER.readTree(send("GET", url, ""));
  }

  public String send(String method, String url, String body) throws IOException {
    HttpRequest request =
        login
            .apply(HttpRequest.newBuilder(URI.create(url)))
            .method(method, BodyPublishers.ofString(body))
            .header("Accept", "application/json")
            .timeout(Duration.ofMinutes(2))
            .build();
    try {
      var response = client.send(request, BodyHandlers.ofString());
      if (response.statusCode() / 100 != 2) {
        throw new IOException(
            "%s answered %d: %.300s".formatted(url, response.statusCode(), response.body()));
      }
      return response.body();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CancellationException("Interrupted while calling " + url);
    }
  }
}
