package frugal.yarn;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;

import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.security.KeyStore;
import java.util.Collections;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import org.apache.hadoop.conf.Configuration;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The command against a stand-in for a ResourceManager, with a certificate from keytool. */
class CommandHttpsTest {
  private static final String PASSWORD = "two words";

  private static KeyStore keys;
  private static HttpsServer server;
  private static volatile String redirect;

  @TempDir Path conf;

  @BeforeAll
  static void serve(@TempDir Path folder) throws Exception {
    Path file = folder.resolve("keys.p12");
    ProcessBuilder keytool =
        new ProcessBuilder("-genkeypair -keyalg EC -dname CN=rm -ext san=dns:localhost".split(" "));
    keytool.command().add(0, Paths.get(System.getProperty("java.home"), "bin/keytool").toString());
    Collections.addAll(keytool.command(), "-keystore", file.toString(), "-storepass", PASSWORD);
    assertEquals(0, keytool.start().waitFor());
    keys = KeyStore.getInstance("pkcs12");
    try (InputStream in = Files.newInputStream(file)) {
      keys.load(in, PASSWORD.toCharArray());
    }
    KeyManagerFactory managers = KeyManagerFactory.getInstance("PKIX");
    managers.init(keys, PASSWORD.toCharArray());
    SSLContext tls = SSLContext.getInstance("TLS");
    tls.init(managers.getKeyManagers(), null, null);

    server = HttpsServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.setHttpsConfigurator(new HttpsConfigurator(tls));
    server.createContext(
        "/frugal/v1/nodes",
        exchange -> {
          if (redirect != null) {
            exchange.getResponseHeaders().set("Location", redirect);
          }
          exchange.sendResponseHeaders(redirect == null ? 200 : 307, 0);
          exchange.getResponseBody().write("{\"nodes\": []}".getBytes(UTF_8));
          exchange.close();
        });
    server.start();
  }

  @AfterAll
  static void stop() {
    server.stop(0);
  }

  private void write(String file, String... keysAndValues) throws Exception {
    Configuration settings = new Configuration(false);
    for (int at = 0; at < keysAndValues.length; at += 2) {
      settings.set(keysAndValues[at], keysAndValues[at + 1]);
    }
    try (OutputStream out = Files.newOutputStream(conf.resolve(file))) {
      settings.writeXml(out);
    }
  }

  private void trust(String type, String password) throws Exception {
    KeyStore store = KeyStore.getInstance(type);
    store.load(null, null);
    store.setCertificateEntry("rm", keys.getCertificate("mykey"));
    try (OutputStream out = Files.newOutputStream(conf.resolve("trusted"))) {
      store.store(out, PASSWORD.toCharArray());
    }
    String key = "ssl.client.truststore.";
    write("ssl-client.xml", key + "location", conf + "/trusted", key + "password", password);
  }

  private String nodes(String host) throws Exception {
    write(
        "yarn-site.xml",
        "yarn.http.policy",
        "HTTPS_ONLY",
        "yarn.resourcemanager.webapp.https.address",
        host + ":" + server.getAddress().getPort());
    return new Command(conf, "nodes").output;
  }

  @Test
  void hadoopsTrustStoreVouchesForTheManagerInEitherFormat() throws Exception {
    for (String type : new String[] {"jks", "pkcs12"}) {
      trust(type, PASSWORD);
      assertEquals("No NodeManager is registered.\n", nodes("localhost"));
    }
  }

  @Test
  void aCertificateThatIsNotTrustedIsRefusedWithTheCause() throws Exception {
    Rig.assertContains(nodes("localhost"), "not trusted", "ssl-client.xml");
    trust("jks", "wrong");
    Rig.assertContains(nodes("localhost"), "trust store was not read", "password");
    trust("jks", PASSWORD);
    Rig.assertContains(nodes("127.0.0.1"), "subject alternative name");
  }

  @Test
  void aRedirectToPlainHttpIsNotFollowed() throws Exception {
    trust("jks", PASSWORD);
    redirect = "http://localhost:" + server.getAddress().getPort() + "/";
    try {
      Rig.assertContains(nodes("localhost"), "not encrypted");
    } finally {
      redirect = null;
    }
  }
}
