package frugal.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.URI;
import java.net.URLEncoder;
import java.security.GeneralSecurityException;
import java.security.PrivilegedExceptionAction;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.security.authentication.client.AuthenticatedURL;
import org.apache.hadoop.security.authentication.client.AuthenticationException;
import org.apache.hadoop.security.ssl.SSLFactory;
import org.apache.hadoop.thirdparty.com.google.common.io.ByteStreams;
import org.apache.hadoop.yarn.conf.HAUtil;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.util.RMHAUtils;
import org.apache.hadoop.yarn.webapp.util.WebAppUtils;

/** Posts to Frugal's endpoint on whichever ResourceManager is active, for one thread. */
public final class EndpointClient implements AutoCloseable {

  private static final int TIMEOUT_MS = 10_000;
  private static final int LONGEST_ANSWER_BYTES = 300;

  /** Each ResourceManager's scheme, host and port. The one that last took a post is first. */
  private final List<String> managers = new ArrayList<>();

  /** Null without HTTPS. */
  private final SSLFactory tls;

  private AuthenticatedURL.Token login = new AuthenticatedURL.Token();

  public EndpointClient(Configuration conf) throws IOException, GeneralSecurityException {
    List<String> addresses =
        HAUtil.isHAEnabled(conf)
            ? RMHAUtils.getRMHAWebappAddresses(new YarnConfiguration(conf))
            : Collections.singletonList(WebAppUtils.getRMWebAppURLWithoutScheme(conf));
    for (String address : addresses) {
      managers.add(WebAppUtils.getHttpSchemePrefix(conf) + address.trim());
    }
    tls = YarnConfiguration.useHttps(conf) ? new SSLFactory(SSLFactory.Mode.CLIENT, conf) : null;
    if (tls != null) {
      tls.init();
    }
  }

  /** Posts as the calling user, or throws with what each ResourceManager answered. */
  public String post(String path, byte[] body, String proof)
      throws IOException, InterruptedException {
    UserGroupInformation caller = UserGroupInformation.getCurrentUser();
    // One who acts for another has the only Kerberos login. Without Kerberos a name is enough.
    UserGroupInformation user = caller.getRealUser() == null ? caller : caller.getRealUser();
    String named = path + "?user.name=" + URLEncoder.encode(caller.getShortUserName(), "UTF-8");
    user.checkTGTAndReloginFromKeytab();
    return user.doAs((PrivilegedExceptionAction<String>) () -> postToActive(named, body, proof));
  }

  private String postToActive(String path, byte[] body, String proof) throws IOException {
    List<String> failures = new ArrayList<>();
    while (failures.size() < managers.size()) {
      try {
        return exchange(URI.create(managers.get(0) + path), body, proof);
      } catch (FileNotFoundException e) {
        failures.add(managers.get(0) + " runs another scheduler, or another version of Frugal");
      } catch (IOException | AuthenticationException e) {
        failures.add(managers.get(0) + ": " + e.getMessage());
      }
      Collections.rotate(managers, -1);
      login = new AuthenticatedURL.Token();
    }
    throw new IOException(String.join("; ", failures));
  }

  private String exchange(URI uri, byte[] body, String proof)
      throws IOException, AuthenticationException {
    HttpURLConnection connection =
        new AuthenticatedURL(null, this::prepare).openConnection(uri.toURL(), login);
    try {
      connection.setRequestMethod("POST");
      connection.setRequestProperty("Content-Type", "application/json");
      connection.setRequestProperty(NodeProof.HEADER, proof);
      connection.setDoOutput(true);
      try (OutputStream out = connection.getOutputStream()) {
        out.write(body);
      }
      int status = connection.getResponseCode();
      if (status == HttpURLConnection.HTTP_NOT_FOUND) {
        throw new FileNotFoundException(uri.toString());
      } else if (status != HttpURLConnection.HTTP_OK) {
        throw new IOException("status " + status + ", " + complaint(connection));
      }
      try (InputStream answer = connection.getInputStream()) {
        return new String(ByteStreams.toByteArray(answer), UTF_8);
      }
    } finally {
      connection.disconnect();
    }
  }

  private HttpURLConnection prepare(HttpURLConnection connection) throws IOException {
    connection.setConnectTimeout(TIMEOUT_MS);
    connection.setReadTimeout(TIMEOUT_MS);
    // A standby redirects, but a login is good only for the server that gave it.
    connection.setInstanceFollowRedirects(false);
    return tls == null ? connection : tls.configure(connection);
  }

  private static String complaint(HttpURLConnection connection) throws IOException {
    try (InputStream answer = connection.getErrorStream()) {
      if (answer == null) {
        return connection.getResponseMessage();
      }
      byte[] start = ByteStreams.toByteArray(ByteStreams.limit(answer, LONGEST_ANSWER_BYTES));
      return new String(start, UTF_8).trim();
    }
  }

  @Override
  public void close() {
    if (tls != null) {
      tls.destroy();
    }
  }
}
