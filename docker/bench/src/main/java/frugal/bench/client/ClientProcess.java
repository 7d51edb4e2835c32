package frugal.bench.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import frugal.bench.results.BenchException;
import frugal.bench.results.Json;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Executors;

/**
 * A {@link Client} in another process, which has Hadoop's jars and can reach the cluster. A call is
 * a line of JSON on that process's input, and its answer a line on its output. One process serves a
 * whole benchmark, which spares each run the start of a JVM.
 */
public final class ClientProcess implements AutoCloseable {
  private record Call(String method, JsonNode arguments) {}

  private record Answer(JsonNode value, String error) {}

  private final Process process;
  private final BufferedReader answers;
  private final Path log;

  /** Starts the process. {@code java} is the command up to its main class. */
  public ClientProcess(List<String> java, Path log) throws IOException {
    var command = new ArrayList<>(java);
    command.add(ClientProcess.class.getName());
    this.log = log;
    process =
        new ProcessBuilder(command)
            .redirectError(ProcessBuilder.Redirect.appendTo(log.toFile()))
            .start();
    answers = process.inputReader(UTF_8);
  }

  public Client client() {
    return (Client)
        Proxy.newProxyInstance(
            Client.class.getClassLoader(),
            new Class<?>[] {Client.class},
            (proxy, method, arguments) -> call(method, arguments));
  }

  private Object call(Method method, Object[] arguments) throws IOException {
    var call = new Call(method.getName(), Json.MAPPER.valueToTree(arguments));
    process.outputWriter(UTF_8).append(Json.MAPPER.writeValueAsString(call)).append('\n').flush();
    String line = answers.readLine();
    if (line == null) {
      throw new IOException("The Hadoop client ended. See " + log);
    }
    Answer answer = Json.MAPPER.readValue(line, Answer.class);
    if (answer.error() != null) {
      throw new BenchException(answer.error() + " See " + log);
    }
    return Json.MAPPER.convertValue(answer.value(), method.getReturnType());
  }

  @Override
  public void close() throws IOException {
    process.getOutputStream().close();
  }

  /** The serving side. When its input ends, even in mid-job, it kills its job and exits. */
  public static void main(String[] args) throws IOException {
    PrintStream answers = System.out;
    // Hadoop's examples print their progress.
    System.setOut(System.err);
    var client = new HadoopClient();
    Runtime.getRuntime()
        .addShutdownHook(new Thread(() -> client.killJob("The benchmark was interrupted.")));
    var worker = Executors.newSingleThreadExecutor();
    var calls = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    for (String line = calls.readLine(); line != null; line = calls.readLine()) {
      Call call = Json.MAPPER.readValue(line, Call.class);
      worker.execute(() -> answers.println(Json.MAPPER.<JsonNode>valueToTree(serve(client, call))));
    }
    System.exit(0);
  }

  private static Answer serve(Client client, Call call) {
    Method method =
        Arrays.stream(Client.class.getMethods())
            .filter(candidate -> candidate.getName().equals(call.method()))
            .findAny()
            .orElseThrow();
    var arguments = new Object[method.getParameterCount()];
    Arrays.setAll(
        arguments,
        i -> Json.MAPPER.convertValue(call.arguments().get(i), method.getParameterTypes()[i]));
    try {
      return new Answer(Json.MAPPER.valueToTree(method.invoke(client, arguments)), null);
    } catch (InvocationTargetException e) {
      Throwable cause = e.getCause();
      cause.printStackTrace();
      return new Answer(null, cause instanceof BenchException ? cause.getMessage() : cause + ".");
    } catch (IllegalAccessException e) {
      throw new LinkageError("Client's methods are public", e);
    }
  }
}
