package frugal.cluster;

import frugal.kit.Child;
import frugal.kit.Web;
import frugal.kit.local.Setup;
import java.io.Closeable;
import java.io.File;
import java.io.IOException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.PrivilegedExceptionAction;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.minikdc.MiniKdc;
import org.apache.hadoop.security.UserGroupInformation;
import org.ietf.jgss.GSSContext;
import org.ietf.jgss.GSSException;
import org.ietf.jgss.GSSManager;
import org.ietf.jgss.GSSName;

/** A KDC in this process and a self-signed certificate: what a cluster needs to be secured. */
final class Realm implements Closeable {
  private static final String PASSWORD = "for-one-test";
  private static final String HOSTS_AS_GIVEN =
      """
      [libdefaults]
      dns_canonicalize_hostname = false
      dns_lookup_kdc = false
      qualify_shortname = ""
      """;

  private final MiniKdc kdc;
  private final File keytab;
  private final File usersKeytab;
  private final Path keys;
  private final HttpClient client;
  private final UserGroupInformation user;

  /** Its user has the name of this process's, who owns the jobs' local files. */
  Realm(Path folder) throws Exception {
    keys = folder.resolve("keys.p12");
    client = Web.newClient().sslContext(makeCertificate()).build();
    kdc = new MiniKdc(MiniKdc.createConf(), folder.toFile());
    kdc.start();
    keytab = folder.resolve("daemons.keytab").toFile();
    kdc.createPrincipal(keytab, "yarn/localhost", "HTTP/localhost");
    usersKeytab = folder.resolve("user.keytab").toFile();
    kdc.createPrincipal(usersKeytab, Probe.USER);

    var secure = new Configuration(false);
    secure.set("hadoop.security.authentication", "kerberos");
    UserGroupInformation.setConfiguration(secure);
    user = UserGroupInformation.loginUserFromKeytabAndReturnUGI(Probe.USER, usersKeytab.toString());
  }

  private SSLContext makeCertificate() throws IOException, GeneralSecurityException {
    var command = new ArrayList<>(List.of(System.getProperty("java.home") + "/bin/keytool"));
    command.addAll(List.of("-genkeypair", "-keyalg", "RSA", "-dname", "CN=localhost"));
    command.addAll(List.of("-ext", "san=dns:localhost,ip:127.0.0.1"));
    command.addAll(List.of("-keystore", keys.toString(), "-storepass", PASSWORD));
    new Child("keytool", keys.resolveSibling("keytool.log"), command, Map.of()).requireSuccess();

    var trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
    trust.init(KeyStore.getInstance(keys.toFile(), PASSWORD.toCharArray()));
    SSLContext context = SSLContext.getInstance("TLS");
    context.init(null, trust.getTrustManagers(), null);
    return context;
  }

  /** Turns Kerberos and HTTPS on, and logs every client in as this realm's user. */
  void secure(Setup setup) throws IOException {
    setup.with("kerberos").file("core-site").put("cluster.keytab", keytab.toString());
    for (String store : List.of("server.keystore", "server.truststore", "client.truststore")) {
      Map<String, String> file = setup.file("ssl-" + store.substring(0, store.indexOf('.')));
      file.put("ssl." + store + ".location", keys.toString());
      file.put("ssl." + store + ".password", PASSWORD);
    }
    setup.javaOptions.add("-Djava.security.krb5.conf=" + kdc.getKrb5conf());
    setup.environment.put("KRB5PRINCIPAL", Probe.USER);
    setup.environment.put("KRB5KEYTAB", usersKeytab.toString());
    // The same for the system's library, which the frugal command uses. It is to look nothing up.
    Path asGiven = Files.writeString(keys.resolveSibling("names.conf"), HOSTS_AS_GIVEN);
    setup.environment.put("KRB5_CONFIG", asGiven + ":" + kdc.getKrb5conf());
    setup.environment.put("KRB5_CLIENT_KTNAME", usersKeytab.toString());
    setup.environment.put("KRB5CCNAME", "FILE:" + keys.resolveSibling("tickets"));
    setup.web = new Web("https", client, this::negotiate);
  }

  /** A caller who trusts the certificate, but has not logged in. */
  Web anonymous() {
    return new Web("https", client, UnaryOperator.identity());
  }

  private HttpRequest.Builder negotiate(HttpRequest.Builder request) {
    try {
      byte[] ticket = user.doAs((PrivilegedExceptionAction<byte[]>) Realm::ticket);
      return request.header(
          "Authorization", "Negotiate " + Base64.getEncoder().encodeToString(ticket));
    } catch (IOException | InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }

  private static byte[] ticket() throws GSSException {
    GSSManager manager = GSSManager.getInstance();
    GSSName server = manager.createName("HTTP/localhost", GSSName.NT_USER_NAME);
    GSSContext context = manager.createContext(server, null, null, GSSContext.DEFAULT_LIFETIME);
    return context.initSecContext(new byte[0], 0, 0);
  }

  @Override
  public void close() {
    kdc.stop();
    // The next test's clients are in this JVM too.
    UserGroupInformation.reset();
  }
}
