package frugal.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import org.apache.hadoop.net.NetUtils;
import org.apache.hadoop.thirdparty.com.google.common.hash.HashCode;
import org.apache.hadoop.thirdparty.com.google.common.hash.Hashing;
import org.apache.hadoop.yarn.server.api.records.MasterKey;

/**
 * Shows that a post comes from the node that it names.
 *
 * <p>The ResourceManager gives the master key of NM tokens to NodeManagers alone, so a signature by
 * that key tells a node from a user. All nodes hold the same key, so it is the caller's address
 * that tells one node from another.
 */
public final class NodeProof {
  public static final String HEADER = "Frugal-Proof";

  /** Posts are signed with a key of their own, so that no signature can pass for a token's. */
  private static final String PURPOSE = "frugal node post";

  private NodeProof() {}

  public static String sign(MasterKey master, String node, byte[] body) {
    ByteBuffer secret = master.getBytes();
    byte[] bytes = new byte[secret.remaining()];
    secret.get(bytes);
    HashCode key = Hashing.hmacSha256(bytes).hashString(PURPOSE, UTF_8);
    return Hashing.hmacSha256(key.asBytes())
        .newHasher()
        .putInt(body.length)
        .putBytes(body)
        .putString(node, UTF_8)
        .hash()
        .toString();
  }

  /** False if there is no key or no proof. */
  public static boolean isSigned(MasterKey master, String node, byte[] body, String proof) {
    return master != null
        && proof != null
        && MessageDigest.isEqual(sign(master, node, body).getBytes(UTF_8), proof.getBytes(UTF_8));
  }

  /** A node on the ResourceManager's own machine may call from any address of that machine. */
  public static boolean isAddressOf(String host, InetAddress caller) throws IOException {
    for (InetAddress address : InetAddress.getAllByName(host)) {
      if (address.equals(caller)
          || (NetUtils.isLocalAddress(address) && NetUtils.isLocalAddress(caller))) {
        return true;
      }
    }
    return false;
  }
}
