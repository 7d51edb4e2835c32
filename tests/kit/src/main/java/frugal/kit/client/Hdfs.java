package frugal.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.JsonArray;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.URLEncoder;
import java.util.List;

/** The cluster's files, through the NameNode's web server at this address. */
record Hdfs(String server) {
  static final String USER = System.getProperty("user.name");

  /** Whether a DataNode has joined and can take a block. */
  boolean hasRoom() throws IOException {
    String url = server + "/jmx?qry=Hadoop:service=NameNode,name=FSNamesystem";
    return Web.PLAIN.json("GET", url).getAsJsonArray("beans").asList().stream()
        .anyMatch(bean -> bean.getAsJsonObject().get("CapacityRemaining").getAsLong() > 0);
  }

  /** The paths in a folder, in order. */
  List<String> list(String folder) throws IOException {
    JsonArray entries =
        Web.PLAIN
            .json("GET", url(folder, "LISTSTATUS"))
            .getAsJsonObject("FileStatuses")
            .getAsJsonArray("FileStatus");
    return entries.asList().stream()
        .map(entry -> folder + "/" + entry.getAsJsonObject().get("pathSuffix").getAsString())
        .sorted()
        .toList();
  }

  byte[] read(String file) throws IOException {
    return transfer("GET", file, "OPEN", new byte[0]);
  }

  /** A job's output: the parts in its folder, end to end. */
  byte[] readOutput(String folder) throws IOException {
    var output = new ByteArrayOutputStream();
    for (String file : list(folder)) {
      if (file.startsWith(folder + "/part-")) {
        output.writeBytes(read(file));
      }
    }
    return output.toByteArray();
  }

  void write(String file, byte[] content) throws IOException {
    transfer("PUT", file, "CREATE", content);
  }

  /** The NameNode only says which DataNode to call. */
  private byte[] transfer(String method, String file, String operation, byte[] body)
      throws IOException {
    String url = url(file, operation) + "&noredirect=true";
    return Web.PLAIN.send(method, Web.PLAIN.json(method, url).get("Location").getAsString(), body);
  }

  private String url(String path, String operation) {
    return "%s/webhdfs/v1%s?op=%s&user.name=%s"
        .formatted(server, URLEncoder.encode(path, UTF_8).replace("%2F", "/"), operation, USER);
  }
}
