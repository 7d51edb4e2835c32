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

/** Calls the daemons' REST APIs. They suit every release, and cost no JVM as a command would. */
final class Web {
  private static final Duration TIMEOUT = Duration.ofMinutes(2);
  private static final HttpClient CLIENT =
      HttpClient.newBuilder()
          .version(HttpClient.Version.HTTP_1_1)
          .proxy(HttpClient.Builder.NO_PROXY)
          .build();

  private Web() {}

  static JsonObject json(String method, String url) throws IOException {
    String answer = new String(send(method, url, new byte[0]), UTF_8);
    return JsonParser.parseString(answer).getAsJsonObject();
  }

  static byte[] send(String method, String url, byte[] body) throws IOException {
    HttpRequest request =
        HttpRequest.newBuilder(URI.create(url))
            .method(method, BodyPublishers.ofByteArray(body))
            .header("Accept", "application/json")
            .timeout(TIMEOUT)
            .build();
    try {
      var response = CLIENT.send(request, BodyHandlers.ofByteArray());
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
