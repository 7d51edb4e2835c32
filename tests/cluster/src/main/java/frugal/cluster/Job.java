package frugal.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * A MapReduce job that succeeded, as its own history file tells it.
 *
 * @param time from submission to the end
 * @param runs all that was started for it, whether that succeeded or not
 */
record Job(Duration time, List<Run> runs) {
  enum Role {
    MASTER("AM"),
    MAP("map"),
    REDUCE("reducer");

    final String noun;

    Role(String noun) {
      this.noun = noun;
    }
  }

  /** An application master or a task attempt. */
  record Run(Role role, String container, String host) {}

  List<Run> runs(Role role) {
    return runs.stream().filter(run -> run.role() == role).toList();
  }

  /** The id of the job that this client has submitted, if it has. */
  static Optional<String> id(Child client) throws IOException {
    return client.log().stream()
        .filter(line -> line.contains("Running job: job_"))
        .map(line -> line.substring(line.lastIndexOf("job_")))
        .findFirst();
  }

  static Job read(Child client, Hdfs hdfs) throws IOException {
    Optional<String> id = id(client);
    if (id.isEmpty()) {
      throw client.failure("submitted no job");
    }
    // Without a history server, a client can take a failed job for a successful one.
    for (String file : hdfs.list("/history/" + Hdfs.USER)) {
      if (file.matches(".*/" + id.get() + "-.*-SUCCEEDED-.*\\.jhist")) {
        return parse(new String(hdfs.read(file), UTF_8).lines().toList());
      }
    }
    throw client.failure("left no record of success");
  }

  private static Job parse(List<String> lines) {
    long submitted = 0;
    long finished = 0;
    var runs = new ArrayList<Run>();
    // After the format's name and its schema, each line is an event.
    for (String line : lines.stream().skip(2).filter(line -> !line.isBlank()).toList()) {
      JsonObject record = JsonParser.parseString(line).getAsJsonObject();
      JsonObject event =
          record.getAsJsonObject("event").asMap().values().iterator().next().getAsJsonObject();
      switch (record.get("type").getAsString()) {
        case "JOB_SUBMITTED" -> submitted = event.get("submitTime").getAsLong();
        case "JOB_FINISHED" -> finished = event.get("finishTime").getAsLong();
        case "AM_STARTED" -> runs.add(run(Role.MASTER, event, "nodeManagerHost"));
        case "MAP_ATTEMPT_STARTED" -> runs.add(run(Role.MAP, event, "trackerName"));
        case "REDUCE_ATTEMPT_STARTED" -> runs.add(run(Role.REDUCE, event, "trackerName"));
        default -> {}
      }
    }
    return new Job(Duration.ofMillis(finished - submitted), runs);
  }

  private static Run run(Role role, JsonObject event, String hostField) {
    return new Run(
        role, event.get("containerId").getAsString(), event.get(hostField).getAsString());
  }
}
