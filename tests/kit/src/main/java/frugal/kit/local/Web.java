package frugal.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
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
record Web(String scheme, HttpClient client, UnaryOperator<HttpRequest.Builder> login) {
  static final Web PLAIN = new Web("http", newClient().build(), UnaryOperator.identity());

  private static final Duration TIMEOUT = Duration.ofMinutes(2);

  static HttpClient.Builder newClient() {
    return HttpClient.newBuilder()
        .version(HttpClient.Version.HTTP_1_1)
        .proxy(HttpClient.Builder.NO_PROXY);
  }

  JsonObject json(String method, String url) throws IOException {
    return JsonParser.parseString(text(method, url)).getAsJsonObject();
  }

  String text(String method, String url) throws IOException {
    return new String(send(method, url, new byte[0]), UTF_8);
  }

  byte[] send(String method, String url, byte[] body) throws IOException {
    HttpRequest request =
        login
            .apply(HttpRequest.newBuilder(URI.create(url)))
            .method(method, BodyPublishers.ofByteArray(body))
            .header("Accept", "application/json")
            .timeout(TIMEOUT)
            .build();
    try {
      var response = client.send(request, BodyHandlers.ofByteArray());
      if (response.statusCode() / 100 != 2) {
        throw new IOException(
            "%s answered %d: %.300s"
                .formatted(url, response.statusCode(), new String(response.body(), UTF_8)));
      }
      return response.body();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CancellationException("Interrupted while calling " + url);
    }
  }
}
